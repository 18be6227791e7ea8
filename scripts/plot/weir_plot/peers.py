"""One picture of the channel beside its peers, from the standings of the channel's suite."""

import collections
import math
from typing import Any, Optional

from . import canvas
from .suite import Standing, Suite, draw_bar, scale_of
from .text import Failure, shortened

POLLED = "calls, 24 bytes, capacity 1024"
# Fixed beforehand, so that the picture shows the same cases whoever wins them.
TITLES = {
    "push and pop, 8 bytes, capacity 64": "8-byte items, capacity 64",
    "push and pop, 8 bytes, capacity 1024": "8-byte items",
    "push and pop, 8 bytes, capacity 65536": "8-byte items, capacity 65,536",
    "push and pop, 32 bytes, capacity 1024": "32-byte items",
    "push and pop, 256 bytes, capacity 1024": "256-byte items",
    "push and pop, 1024 bytes, capacity 1024": "1 KiB items",
    POLLED: "24-byte items, polled",
    "round trip, 8 bytes": "8 bytes there and back",
    "round trip, 48 bytes": "48 bytes there and back",
    "signals, one in 1 items": "A signal with every item",
    "signals, one in 16 items": "A signal with every 16th item",
    "bulk/capacity 1024": "8-byte items, 256 at a time",
}
FILES = ("push-and-pop.json", "calls.json", "round-trip.json", "signals.json", "bulk.json")
COLUMNS = 3
WEIR, PEER, AHEAD, BEHIND = canvas.COLOURS[0], "#b5b5b5", canvas.COLOURS[0], canvas.COLOURS[5]


def own_bars(contest: str) -> tuple[str, ...]:
    """The forms of weir that a case shows. The first is compared with the fastest peer."""
    if contest == POLLED:
        return ("weir, try_pop", "weir, try_receive", "weir, peek")
    return ("weir",)


def bar_of(standing: Standing) -> Optional[str]:
    """A peer's forms share a bar, as do the two loops around a polling call of weir's."""
    if not standing.contender.startswith("weir"):
        return standing.contender.partition(",")[0]
    form = standing.contender.removesuffix(", pause")
    return form if form in own_bars(standing.contest) else None


def fastest_forms(standings: list[Standing]) -> dict[str, Standing]:
    """By bar, fastest first."""
    forms: dict[str, Standing] = {}
    for each in sorted(standings, key=lambda each: -each.per_second):
        if bar := bar_of(each):
            forms.setdefault(bar, each)
    return forms


def draw_ratio(panel: Any, own: Standing, peer: Standing) -> None:
    low = own.lower_quartile / peer.upper_quartile
    high = own.upper_quartile / peer.lower_quartile
    call = "try_pop: " * (own.contest == POLLED)
    panel.annotate(f"{call}{own.per_second / peer.per_second:.2f}× ({low:.2f} to {high:.2f})",
                   (0, 1), xycoords="axes fraction", xytext=(0, 4), textcoords="offset points",
                   fontweight="bold", fontsize=9.5,
                   color=AHEAD if low > 1 else BEHIND if high < 1 else canvas.FAINT)


def draw_case(panel: Any, contest: str, forms: dict[str, Standing]) -> None:
    length_of, label = scale_of(list(forms.values()), as_costs=False)
    own = own_bars(contest)
    for place, (bar, each) in enumerate(forms.items()):
        draw_bar(panel, place, each, length_of, WEIR if bar in own else PEER)
    names = [shortened(bar.replace(" with a ", ", ")) for bar in forms]
    panel.set_yticks(range(len(forms)), names, fontsize=9)
    panel.set_ylim(max(len(forms), 6) - 0.4, -0.6)
    panel.set_xlim(0, 1.2 * max(length_of(each.upper_quartile) for each in forms.values()))
    panel.set_xticks([])
    panel.tick_params(length=0)
    panel.grid(False)
    panel.spines[["left", "bottom"]].set_visible(False)
    panel.set_xlabel(label, fontsize=8.5, color=canvas.FAINT, loc="left")
    panel.set_title(TITLES[contest], loc="left", pad=17, fontsize=10, fontweight="bold")
    draw_ratio(panel, forms[own[0]], next(each for bar, each in forms.items() if bar not in own))


def chart(suites: list[Suite]) -> Any:
    """Shows the distance between the cores at which most turns were kept."""
    standings = [each for suite in suites for panel in suite.panels.values() for each in panel
                 if each.contest in TITLES and min(each.lower_quartile, each.upper_quartile) > 0]
    kept: dict[str, float] = collections.defaultdict(float)
    for each in standings:
        kept[each.distance] += each.rounds_kept
    distance = max(kept, key=lambda name: kept[name], default="")
    cases = {contest: fastest_forms([each for each in standings
                                     if (each.contest, each.distance) == (contest, distance)])
             for contest in TITLES}
    cases = {contest: forms for contest, forms in cases.items()
             if own_bars(contest)[0] in forms and forms.keys() - own_bars(contest)}
    if not cases:
        raise Failure("these standings have no case with weir and a peer")

    rows = math.ceil(len(cases) / COLUMNS)
    figure = canvas.new_figure(11.5, 2.15 * rows + 1.3)
    figure.get_layout_engine().set(hspace=0.07)
    for index, (contest, forms) in enumerate(cases.items()):
        draw_case(figure.add_subplot(rows, COLUMNS, index + 1), contest, forms)
    processors = " and ".join(dict.fromkeys(suite.processor for suite in suites))
    figure.suptitle(f"weir's channel beside its peers, between two threads\n"
                    f"{processors}, {distance} cores", fontweight="bold")
    disturbed = any(not each.rounds_kept for forms in cases.values() for each in forms.values())
    figure.supxlabel("Bars are medians, with lines from quartile to quartile; longer is faster. "
                     "Capacity 1,024 unless stated. Each peer is in its fastest form.\n"
                     "A ratio is weir over the fastest peer. Its range sets each one's lower "
                     "quartile against the other's upper, and is grey if it includes 1.\n"
                     "A tag bit leaves a value 63 bits; the other peers send signals as 16-byte "
                     "tokens." + " Hatched: every round was disturbed." * disturbed,
                     fontsize=8.5, color=canvas.FAINT)
    return figure
