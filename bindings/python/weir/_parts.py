"""What a reader gets besides items and messages."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy


@dataclasses.dataclass(frozen=True)
class Signal:
    """A signal as it is received. A number is a Python number, and all else a NumPy value."""

    value: Any


@dataclasses.dataclass(frozen=True)
class Gap:
    """How many items, or messages, and how many signals a tap has missed."""

    items: int
    signals: int


def signal_from(dtype: numpy.dtype[Any] | None, raw: bytes) -> Signal:
    value = numpy.frombuffer(bytearray(raw), dtype)[0]
    return Signal(value.item() if isinstance(value, (numpy.number, numpy.bool_))
                  and value.dtype.kind != "m" else value)
