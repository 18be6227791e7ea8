"""Plots the variance of each event that camera.cpp publishes, as it comes.

Usage: plot_variances.py NAME [PICTURE]

It is a tap, so it can be started, stopped and killed without the camera noticing. With PICTURE it
keeps that file up to date, in place of a window.
"""

from __future__ import annotations

import collections
import sys
import time

import weir
from matplotlib import pyplot  # type: ignore[import]


class Events:
    """The latest events' numbers and variances."""

    def __init__(self) -> None:
        self.latest: collections.deque[tuple[int, float]] = collections.deque(maxlen=3000)
        self.missed = 0
        self.total = self.squares = 0.0

    def read(self, tap: weir.Tap, seconds: float) -> bool:
        """False once the camera has closed or died."""
        deadline = time.monotonic() + seconds
        try:
            while (left := deadline - time.monotonic()) > 0:
                part = tap.receive(left)
                if isinstance(part, weir.Gap):  # the event in hand will never be whole
                    self.missed += part.signals
                    self.total = self.squares = 0.0
                elif isinstance(part, weir.Signal):
                    number, pixels = part.value.item()
                    self.latest.append((number, self.squares / pixels - (self.total / pixels) ** 2))
                    self.total = self.squares = 0.0
                else:  # the zeros would add nothing to either sum
                    values = part.astype("f8")
                    self.total += values.sum()
                    self.squares += values @ values
        except (weir.Timeout, weir.Closed, weir.PeerDied) as reason:
            return isinstance(reason, weir.Timeout)
        return True


def plot(name: str, picture: str | None = None) -> None:
    figure, axes = pyplot.subplots(figsize=(8, 3.5), layout="constrained")
    events, is_live = Events(), True
    with weir.open_tap(name, "f4", [("number", "u4"), ("pixels", "u4")], schema="camera/1") as tap:
        while is_live and pyplot.fignum_exists(figure.number):
            is_live = events.read(tap, 0.2)
            axes.clear()
            axes.plot(*zip(*events.latest), marker=".", markersize=3, linestyle="")
            axes.set(title="Showers stand out from the night sky", ylabel="Variance of its pixels",
                     xlabel=f"Event ({events.missed:,} missed while drawing)", ylim=(0, None))
            figure.savefig(picture) if picture else pyplot.pause(0.01)
    if variances := [variance for _, variance in events.latest]:
        print(f"{len(variances)} events, with variances from {min(variances):.2f} "
              f"to {max(variances):.2f}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    plot(*sys.argv[1:])
