"""Channels and broadcasts of NumPy items, with signals."""

from __future__ import annotations

from typing import Any, ContextManager, Union

import numpy
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._dtypes import describe, is_packed, shareable
from ._end import End, Native, ReadingEnd, SendingEnd, checked, seconds
from ._errors import ChannelError
from ._parts import Gap, Signal
from ._values import converted

Part = Union[NDArray[Any], Signal]
TapPart = Union[Part, Gap]


class ItemEnd(End[Native]):
    def __init__(self, name: str, dtype: DTypeLike, signal_dtype: DTypeLike | None = None, *,
                 capacity: int = 1024, signal_capacity: int | None = None, schema: str = "",
                 any_capacity: bool = False, resident: bool = False, spin: bool = False,
                 permissions: int = 0o600, alignment: int | None = None,
                 signal_alignment: int | None = None) -> None:
        """Claims this end of the channel `name`, which the first end to come creates.

        All ends must give the same types and schema, and a channel's the same capacities. None
        waits for another. An alignment is needed only to meet a C++ struct with `alignas` or
        `#pragma pack`.
        """
        self._dtype = shareable("dtype", dtype)
        self._signal_dtype = None
        types = [(self._dtype, alignment)]
        if signal_dtype is not None:
            self._signal_dtype = shareable("signal_dtype", signal_dtype)
            types.append((self._signal_dtype, signal_alignment))
        described = tuple(describe(each, given and checked("an alignment", given, 1))
                          for each, given in types)
        try:
            self._open(name, self._dtype, self._signal_dtype, described, capacity, signal_capacity,
                       schema, any_capacity, resident, spin, permissions)
        except ChannelError as error:
            if "size" in str(error) and any(is_packed(each) for each, _ in types):
                error.args = (f"{error}; numpy.dtype(fields, align=True) pads as C++ does",)
            raise

    @property
    def dtype(self) -> numpy.dtype[Any]:
        return self._dtype

    @property
    def signal_dtype(self) -> numpy.dtype[Any] | None:
        return self._signal_dtype

    @property
    def signal_position(self) -> int:
        """As `position`, for signals."""
        return self._end.signal_position()


class Sender(ItemEnd[_native.Sender], SendingEnd):
    """The sending end. Its calls raise Timeout, Closed or PeerDied."""

    def send(self, items: object, timeout: float | None = None) -> None:
        """Copies in an array of any length, in C order, or Python values.

        If a value would change, nothing is sent. If the channel fails, the exception's `sent` says
        how many items have gone.
        """
        self._end.send(converted(items, self._dtype), seconds(timeout))

    def reserve(self, count: int, timeout: float | None = None) -> NDArray[Any]:
        """A view of `count` free slots of the ring, to fill and `commit`."""
        return self._end.reserve(checked("count", count, 0), seconds(timeout))

    def commit(self, count: int) -> None:
        """Sends the first `count` reserved slots, and gives up the rest."""
        self._end.commit(checked("count", count, 0))

    def signal(self, value: object, timeout: float | None = None) -> None:
        """Sends a signal that arrives after every item so far, and before every later one."""
        if self._signal_dtype is None:
            raise ValueError("this end was opened without a signal_dtype")
        array = converted(value, self._signal_dtype)
        if array.nbytes != self._signal_dtype.itemsize:
            raise ValueError(f"a signal is one value of {self._signal_dtype}, "
                             f"but this is {array.nbytes // self._signal_dtype.itemsize}")
        self._end.signal(array, seconds(timeout))


class Receiver(ItemEnd[_native.Reader], ReadingEnd[Part]):
    """The receiving end. It starts with the first item or signal that no earlier one has taken."""

    _last_borrowing: tuple[object, ContextManager[Part] | None] = (None, None)

    def receive(self, timeout: float | None = None, *, count: int | None = None) -> Part:
        """Takes the next signal, or a copy of the items that have come.

        With a `count` it has that many, or fewer only before a signal or the end of the stream.
        Raises Timeout, Closed or PeerDied.
        """
        part: Part = self._end.receive(0 if count is None else checked("count", count, 1),
                                       seconds(timeout))
        return part

    def borrow(self, timeout: float | None = None, *,
               count: int | None = None) -> ContextManager[Part]:
        """For `with`: as `receive`, but the items are a read-only view, good until the block ends.

        Only then is the part taken. If the block raises or the process dies, it comes again.
        """
        # To make one takes a tenth of the time of a run of 64 KiB, so a loop uses its last again.
        arguments, borrowing = self._last_borrowing
        if borrowing is None or arguments != (timeout, count):
            borrowing = self._end.borrow(0 if count is None else checked("count", count, 1),
                                         seconds(timeout))
            self._last_borrowing = (timeout, count), borrowing
        return borrowing


class Publisher(Sender):
    """A sender whose room ends at its slowest subscriber. With none it never waits."""

    _kind = _native.Kind.publisher


class Subscriber(Receiver):
    """A reader of a broadcast that misses nothing. If it comes late, it starts after a signal."""

    _kind = _native.Kind.subscriber

    def __init__(self, name: str, dtype: DTypeLike, id: str | None = None, *,
                 signal_dtype: DTypeLike | None = None, **options: Any) -> None:
        """Takes a receiver's options, but has the publisher's capacities.

        With an `id`, its place is kept when it closes or dies, and holds the publisher up, until
        that `id` subscribes again or is unsubscribed.
        """
        self._id = id
        super().__init__(name, dtype, signal_dtype, **options)


class Tap(ItemEnd[_native.Reader], ReadingEnd[TapPart]):
    """A reader of a broadcast that never holds the publisher up, and is told what it has missed."""

    _kind = _native.Kind.tap

    def receive(self, timeout: float | None = None) -> TapPart:
        """Items, a signal or a gap. After a gap it goes on just after a signal."""
        part: TapPart = self._end.receive(0, seconds(timeout))
        return part

    def borrow(self, timeout: float | None = None) -> ContextManager[TapPart]:
        """As a receiver's, but with a copy, since the publisher may overwrite the ring."""
        return self._end.borrow(0, seconds(timeout))
