"""--fail-if-slower, which passes a comparison only if it rules the slowdown out."""

import math
from typing import Optional

from .compare import Comparison, Ratio


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def worst_loss(ratios: list[Ratio]) -> str:
    return percent(max(math.ceil(1000 * (1 - min(each.low for each in ratios))) / 1000, 0))


def remedy(comparison: Comparison) -> str:
    if comparison.rounds:
        return "give more --repeats"
    return (f"{percent(comparison.drift)} is allowed for --drift between saved runs, so compare "
            "the programs with --builds" if comparison.drift else "measure more repeats")


def objection(comparison: Comparison, tolerance: float) -> Optional[str]:
    """Why B does not pass, or None if it is surely within `tolerance` of A.

    Between saved runs that must hold at every point. Between builds it must hold overall, which is
    what a minute of turns can resolve, and at every point that shows any slowdown."""
    ratios, floor = [each.ratio for each in comparison.changes], 1 - tolerance
    if slower := sum(each.verdict == "slower" and each.high < floor for each in ratios):
        return f"{slower} of {len(ratios)} points are slower by more than {percent(tolerance)}"
    if comparison.overall.high < floor:
        return (f"B is {percent(1 - comparison.overall.value)} slower overall, which is more than "
                f"{percent(tolerance)}")

    refusal = f"cannot rule out a slowdown of {percent(tolerance)}"
    if comparison.lost:
        return f"{refusal}: B lacks {comparison.lost} of A's points"
    if doubts := [each.doubt for each in ratios if each.doubt]:
        return (f"{refusal}: nothing can be resolved at {len(doubts)} of {len(ratios)} points, "
                f"since {doubts[0]}; measure again")
    held = [each for each in ratios if not comparison.rounds or each.verdict == "slower"]
    unsure = [each for each in held if each.low < floor]
    where = f"at {len(unsure)} of {len(ratios)} points" if unsure else "overall"
    if unsure := unsure or [comparison.overall] * (comparison.overall.low < floor):
        resolution = max(1 - each.low / each.value for each in unsure)
        return (f"{refusal} {where}: this comparison can resolve {percent(resolution)}, and B may "
                f"be up to {worst_loss(unsure)} slower; {remedy(comparison)}")
    return None


def assurance(comparison: Comparison) -> str:
    """What a comparison that passed has shown."""
    return (f"B is at most {worst_loss([comparison.overall])} slower overall, and at most "
            f"{worst_loss([each.ratio for each in comparison.changes])} at any one point")
