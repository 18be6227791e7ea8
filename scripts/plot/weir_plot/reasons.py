"""What was counted in each mode, and where the lead of one over another ends."""

from typing import Iterator, Optional

from .cuts import Cut, Pair
from .rows import Row

# The members of a row's details, for each dataset.
COUNTS = {"ring_lines": "Ring lines written", "credit_messages": "Credit messages",
          "position_reads": "Position reads", "sender_stalls": "Stalls of u",
          "receiver_stalls": "Stalls of v and w"}
HARDWARE_COUNTS = {"cycles": "Cycles", "instructions": "Instructions",
                   "cache_misses": "L1 misses", "branch_misses": "Branch misses"}
NOTICEABLE = 1.1


def count(row: Row, name: str) -> Optional[float]:
    value: Optional[float] = getattr(row.details, name)
    return value


def is_counted(row: Row) -> bool:
    return all(count(row, name) is not None for name in COUNTS)


def amount(value: Optional[float]) -> str:
    if value is None:
        return "\u2013"
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def end_of_lead(pairs: list[Pair]) -> str:
    """From credit over tagging at growing buffers."""
    def at(pair: Pair) -> str:
        return f"{pair.ratio} at buffer {pair.row.buffer:,.0f}"

    clear = [index for index, pair in enumerate(pairs) if pair.ratio.low > 1]
    if not clear:
        best = max(pairs, key=lambda pair: pair.ratio.value)
        return f"Filter_CM has no clear lead at these buffers. Its best is {at(best)}."
    last = pairs[clear[-1]]
    gaps = [pair for pair in pairs[clear[0]:clear[-1]] if pair.ratio.low <= 1]
    if last is pairs[-1]:
        return (f"The lead breaks off, to {at(gaps[0])}, but is back at {at(last)}." if gaps else
                f"The lead does not end within these buffers: it is {at(last)}.")
    later = pairs[clear[-1] + 1:]
    after = next((pair for pair in later if pair.ratio.high < NOTICEABLE), None)
    if not after:
        return (f"The lead is still {at(last)}. Beyond that the data cannot tell: it is "
                f"{at(later[-1])}.")
    return (f"The lead ends between buffers {last.row.buffer:,.0f} and {after.row.buffer:,.0f}: "
            f"it is {at(last)}, and {at(after)}.")


def ends_of_lead(buffers: Cut) -> Iterator[tuple[str, str]]:
    """For each engine and distance: where, and what becomes of the lead there."""
    for engine, distance in buffers.panels():
        pairs = buffers.pairs(engine, "credit", "tagging", distance)
        trusted = [pair for pair in pairs if pair.is_trusted]
        weak = (f"Too few undisturbed repeats to tell at {len(pairs) - len(trusted)} of "
                f"{len(pairs)} buffers.") * (len(trusted) < len(pairs))
        if len(pairs) > 1:
            ending = end_of_lead(trusted) if len(trusted) > 1 else ""
            yield buffers.where(engine, distance), f"{ending} {weak}".strip()
