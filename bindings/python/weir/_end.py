"""What all kinds of end have in common, and what all that send or read have."""

from __future__ import annotations

import functools
import math
import operator
import os
import sys
from typing import Any, AsyncIterator, Callable, Generic, Iterator, TypeVar

import numpy

from . import _native
from ._errors import Closed, Timeout
from ._parts import signal_from

Native = TypeVar("Native", _native.Sender, _native.Reader)
Part = TypeVar("Part")
Self = TypeVar("Self", bound="End[Any]")


def seconds(timeout: float | None) -> float:
    return math.inf if timeout is None else float(timeout)


def checked(what: str, number: int, least: int, most: int = sys.maxsize, form: str = "d") -> int:
    try:
        number = operator.index(number)
    except TypeError:
        raise TypeError(f"{what} is {number!r}, but must be an integer") from None
    if not least <= number <= most:
        raise ValueError(f"{what} is {number:{form}}, but must be from {least} to {most:{form}}")
    return number


class End(Generic[Native]):
    _native_class: type[Native]
    _kind: _native.Kind
    _id: str | None = None

    def _open(self, name: str, dtype: numpy.dtype[Any], signal_dtype: numpy.dtype[Any] | None,
              types: tuple[tuple[int, int, str], ...], capacity: int, signal_capacity: int | None,
              schema: str, any_capacity: bool, resident: bool, spin: bool,
              permissions: int) -> None:
        if self._id == "":
            raise ValueError("id is empty: for none, pass None")
        place = "" if self._id is None else self._id
        for what, text in (("name", name), ("schema", schema), ("id", place)):
            if not isinstance(text, str):
                raise TypeError(f"{what} is of type {type(text).__name__}, but must be a str")
        self._wake_ups: list[Callable[[], object]] = []  # of the tasks that wait for this end
        self._end: Native = self._native_class(
            name, self._kind, dtype, types, functools.partial(signal_from, signal_dtype),
            checked("capacity", capacity, 1),
            0 if signal_capacity is None else checked("signal_capacity", signal_capacity, 1),
            schema, place, any_capacity, resident, spin,
            checked("permissions", permissions, 0, 0o777, "#o"))

    @property
    def capacity(self) -> int:
        """How many items fit, or how many bytes of messages.

        A reader that takes the sender's capacity, and came first, sees it change once.
        """
        return self._end.capacity()

    @property
    def size(self) -> int:
        """How many items or messages are in the channel, with any that are borrowed."""
        return self._end.size()

    @property
    def position(self) -> int:
        """The items or messages sent, or taken, since the ring was made, also by earlier ends.

        In a `borrow` block that is the number of the part's first item.
        """
        return self._end.position()

    @property
    def closed(self) -> bool:
        """Whether `close` was called on this end."""
        return self._end.closed()

    @property
    def connected(self) -> bool:
        """Whether the other end is attached and alive."""
        return self._end.connected()

    def fileno(self) -> int:
        """For `select`: readable whenever the next call would not wait, for a sender too."""
        return self._end.fileno()

    def close(self) -> None:
        """Ends cleanly. All that was sent is still delivered. A call that waits elsewhere fails.

        An end has failed if it is dropped without this, or if its `with` block raises. A sender's
        stream then ends as PeerDied, and what a receiver has not taken waits for the next one.
        """
        self._close(has_failed=False)

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, error_type: object, error: object, traceback: object) -> None:
        self._close(has_failed=error_type is not None)

    def __reduce__(self) -> str:
        raise TypeError("an end cannot be copied or pickled: pass the channel's name instead")

    def _close(self, has_failed: bool) -> None:
        self._end.close(has_failed)
        for wake_up in self._wake_ups.copy():
            wake_up()


class SendingEnd(End[_native.Sender]):
    _native_class = _native.Sender
    _kind = _native.Kind.sender

    def wait_for_receivers(self, count: int = 1, timeout: float | None = None) -> None:
        """Waits until `count` are attached: 1 for a channel, or a publisher's subscribers."""
        self._end.wait_for_receivers(checked("count", count, 0), seconds(timeout))


class ReadingEnd(End[_native.Reader], Generic[Part]):
    """`for` and `async for` give what `receive` does, until the stream ends."""

    _native_class = _native.Reader
    _kind = _native.Kind.receiver

    def __iter__(self) -> Iterator[Part]:
        return self

    def __next__(self) -> Part:
        try:
            part: Part = self._end.receive(0, math.inf)
        except Closed:
            raise StopIteration from None
        return part

    def __aiter__(self) -> AsyncIterator[Part]:
        return self

    async def __anext__(self) -> Part:
        import asyncio  # only here, since that takes as long as importing the rest

        # Other tasks run before a part is taken, and never after, so a cancellation loses nothing.
        await asyncio.sleep(0)
        while True:
            try:
                part: Part = self._end.receive(0, 0.0)
                return part
            except Closed:
                raise StopAsyncIteration from None
            except Timeout:
                pass
            await self._until_readable()

    async def _until_readable(self) -> None:
        import asyncio

        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        wake_up = functools.partial(loop.call_soon_threadsafe, readable.set)
        # The loop gets a copy, since `close` frees the end's own number for any other file.
        descriptor = os.dup(self.fileno())
        try:
            self._wake_ups.append(wake_up)
            loop.add_reader(descriptor, readable.set)
            if not self.closed:
                await readable.wait()
        finally:
            self._wake_ups.remove(wake_up)
            loop.remove_reader(descriptor)
            os.close(descriptor)
