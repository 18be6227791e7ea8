"""Ratios of rates, with 95% intervals.

All sums are of logarithms. Each estimate has a standard error, and Student's t turns that into an
interval. A bootstrap's own percentiles would never reach past the repeats at hand: with three of
them, they would show a lead between equals one time in eight.
"""

import collections
import functools
import math
import statistics
from typing import Any, NamedTuple, Optional, Sequence

from .rows import Row

RESAMPLES = 1000
TRIMMED = 0.2  # of the paired rounds, at each end, so that one wild round moves nothing
ENOUGH_REPEATS = 5  # for a row's own repeats to show its spread
FEWEST_FOR_QUARTILES = 3  # is assumed of quartiles that come without their number of repeats
DEFAULT_DRIFT = 0.2  # what a shared virtual machine needs


def scipy_stats() -> Any:
    """Slow to load, so only once a file has been read."""
    import scipy.stats  # type: ignore[import]
    return scipy.stats


@functools.lru_cache(maxsize=None)
def students_t(freedom: float, among: int) -> float:
    return float(scipy_stats().t.ppf(1 - 0.025 / among, freedom))


class Estimate(NamedTuple):
    log: float
    error: Optional[float] = None  # the standard error of `log`, if the data can give one
    freedom: float = 1  # the degrees of freedom of that error
    drift: float = 0  # by how much separate runs may differ, however often each repeats
    among: int = 1  # so many intervals are to hold all at once, by Bonferroni's correction

    @property
    def value(self) -> float:
        return math.exp(self.log)

    @property
    def factor(self) -> float:
        """The interval is from `value / factor` to `value * factor`."""
        if self.error is None:
            return math.inf
        margin = math.hypot(students_t(round(self.freedom, 1), self.among) * self.error,
                            math.log1p(self.drift))
        return math.exp(min(margin, 100))

    @property
    def low(self) -> float:
        return self.value / self.factor

    @property
    def high(self) -> float:
        return self.value * self.factor

    def __str__(self) -> str:
        return f"{self.value:.2f}x ({self.interval()})"

    def interval(self) -> str:
        if self.factor > 10:
            return "too few repeats" if self.error is None else "give or take over tenfold"
        return f"{self.low:.2f} to {self.high:.2f}"


def weighted_sum(terms: Sequence[tuple[float, Estimate]]) -> Estimate:
    """Of independent estimates, with Welch and Satterthwaite's degrees of freedom."""
    log = sum(weight * each.log for weight, each in terms)
    drift = max(each.drift for _, each in terms)
    parts = [((weight * each.error) ** 2, each.freedom) for weight, each in terms
             if each.error is not None]
    if len(parts) < len(terms):
        return Estimate(log, drift=drift)
    variance = sum(part for part, _ in parts)
    doubt = sum(part ** 2 / freedom for part, freedom in parts)
    return Estimate(log, math.sqrt(variance), variance ** 2 / doubt if doubt else 1, drift)


def error_of_median(logs: list[float]) -> float:
    import numpy
    result = scipy_stats().bootstrap((logs,), numpy.median, vectorized=True, method="percentile",
                                     n_resamples=RESAMPLES, random_state=1)
    # Resamples vary less than samples do, by this factor.
    return float(result.standard_error) * math.sqrt(len(logs) / (len(logs) - 1))


def untrimmed(logs: dict[float, float]) -> list[float]:
    """The rounds that are left after trimming, from the lowest ratio to the highest."""
    cut = int(TRIMMED * len(logs))
    return sorted(logs, key=logs.__getitem__)[cut:len(logs) - cut]


def trimmed_mean(*points: dict[float, float]) -> Estimate:
    """The mean of the points' trimmed means, from the logarithm of each one's ratio by round.

    The error is Yuen's, from the winsorised values. The points of one round shared a process and
    a moment, so their deviations are added up before they are squared."""
    means, counts = [], []
    deviations: dict[float, float] = collections.defaultdict(float)
    for logs in points:
        middle = [logs[number] for number in untrimmed(logs)]
        means.append(statistics.fmean(middle))
        counts.append(len(middle))
        winsorised = {number: min(max(log, middle[0]), middle[-1]) for number, log in logs.items()}
        centre = statistics.fmean(winsorised.values())
        for number, log in winsorised.items():
            deviations[number] += (log - centre) / math.sqrt(len(middle) * (len(middle) - 1) or 1)
    if min(counts) == 1:
        return Estimate(statistics.fmean(means))
    return Estimate(statistics.fmean(means), math.hypot(*deviations.values()) / len(points),
                    min(counts) - 1)


def repeat_count(row: Row) -> int:
    """How many repeats are behind a row's median, as far as its file tells."""
    if row.repeats or row.repeats_kept:
        return len(row.used_repeats()) or int(row.repeats_kept or 1)
    return FEWEST_FOR_QUARTILES if row.high > row.low else 1


@functools.lru_cache(maxsize=None)
def usual_quartile_gap(count: int) -> float:
    """Between the quartiles of so many normal values, by Blom's approximation."""
    count = min(count, 1000)
    scores = [statistics.NormalDist().inv_cdf((rank + 0.625) / (count + 0.25))
              for rank in range(count)]
    lower, _, upper = statistics.quantiles(scores, method="inclusive")
    return upper - lower


def noise(row: Row) -> Optional[float]:
    """The standard deviation of one repeat, as the quartiles show it."""
    count = repeat_count(row)
    if count == 1 or not (row.lower_quartile and row.upper_quartile):
        return None
    return math.log(row.high / row.low) / usual_quartile_gap(count)


def median_rate(row: Row, usual_noise: Optional[float] = None) -> Estimate:
    """A row with few repeats is taken to be at least as noisy as `usual_noise`, if given."""
    log, count, deviation = math.log(row.values_per_second), repeat_count(row), noise(row)
    freedom = min(count - 1, 1 + 0.37 * count)  # quartiles have 37% of the deviation's efficiency
    logs = [math.log(repeat.values_per_second) for repeat in row.used_repeats()]
    if len(logs) >= ENOUGH_REPEATS:
        return Estimate(log, error_of_median(logs), freedom)
    if usual_noise is not None and count < ENOUGH_REPEATS:
        deviation, freedom = max(deviation or 0, usual_noise), ENOUGH_REPEATS
    if deviation is None:
        return Estimate(log)
    return Estimate(log, deviation * math.sqrt(math.pi / (2 * count + math.pi - 2)), freedom)


def unpaired(top: Estimate, bottom: Estimate, drift: float) -> Estimate:
    return weighted_sum([(1, top), (-1, bottom)])._replace(drift=drift)


@functools.lru_cache(maxsize=None)
def ratio(row: Row, base: Row) -> Estimate:
    """From the rounds that both kept, so that what slowed a whole round cancels."""
    if row.run != base.run:
        return unpaired(median_rate(row), median_rate(base), DEFAULT_DRIFT)
    mine, theirs = ({repeat.round: repeat.values_per_second for repeat in each.used_repeats()}
                    for each in (row, base))
    logs = {number: math.log(rate / theirs[number])
            for number, rate in mine.items() if number in theirs}
    if logs and len(logs) >= min(len(mine), len(theirs), ENOUGH_REPEATS):
        return trimmed_mean(logs)
    return unpaired(median_rate(row), median_rate(base), 0)


def overall(ratios: Sequence[Estimate]) -> Estimate:
    """The geometric mean. Without an error for each ratio, their scatter is taken for noise."""
    mean = weighted_sum([(1 / len(ratios), each) for each in ratios])
    if mean.error is not None or len(ratios) == 1:
        return mean
    scatter = statistics.stdev(each.log for each in ratios) / math.sqrt(len(ratios))
    known = math.hypot(*(each.error or 0 for each in ratios)) / len(ratios)
    return mean._replace(error=max(scatter, known), freedom=len(ratios) - 1)
