"""Channels and broadcasts of byte messages, which meet those of weir/message_channel.hpp."""

from __future__ import annotations

from typing import Any, ContextManager, Union

import numpy

from . import _native
from ._end import End, Native, ReadingEnd, SendingEnd, checked, seconds
from ._parts import Gap

BYTE = numpy.dtype("u1")


class MessageEnd(End[Native]):
    def __init__(self, name: str, *, capacity: int = 1024, signal_capacity: int | None = None,
                 schema: str = "", any_capacity: bool = False, resident: bool = False,
                 spin: bool = False, permissions: int = 0o600) -> None:
        """Claims this end of the channel `name`, which the first end to come creates.

        `capacity` is in bytes, and bounds a message's length. `signal_capacity` is the number of
        messages that fit.
        """
        self._open(name, BYTE, None, (), capacity, signal_capacity, schema, any_capacity, resident,
                   spin, permissions)


class MessageSender(MessageEnd[_native.Sender], SendingEnd):
    """A message is sent whole or not at all. The calls raise Timeout, Closed or PeerDied."""

    def send(self, message: bytes | bytearray | memoryview, timeout: float | None = None) -> None:
        """Copies in the bytes of anything that has a buffer."""
        view = memoryview(message)
        if view.format != "B" and numpy.asarray(view).dtype.hasobject:
            raise TypeError("the message holds objects, which mean nothing to another process")
        raw = view if view.c_contiguous else view.tobytes()
        self._end.send(numpy.frombuffer(raw, BYTE), seconds(timeout))

    def reserve(self, size: int, timeout: float | None = None) -> memoryview:
        """`size` bytes of the ring, to write a message in place and `commit` it."""
        return self._end.reserve(checked("size", size, 0), seconds(timeout)).data

    def commit(self, size: int) -> None:
        """Sends the first `size` reserved bytes as one message."""
        self._end.commit(checked("size", size, 0))


class MessageReceiver(MessageEnd[_native.Reader], ReadingEnd[bytes]):
    """It starts with the first message that no earlier receiver has taken."""

    def receive(self, timeout: float | None = None) -> bytes:
        """Takes the next message. Raises Timeout, Closed or PeerDied."""
        message: bytes = self._end.receive(0, seconds(timeout))
        return message

    def borrow(self, timeout: float | None = None) -> ContextManager[memoryview]:
        """For `with`: a read-only view of the next message, good until the block ends.

        Only then is the message taken. If the block raises or the process dies, it comes again.
        """
        return self._end.borrow(0, seconds(timeout))


class MessagePublisher(MessageSender):
    """A `Publisher` of messages."""

    _kind = _native.Kind.publisher


class MessageSubscriber(MessageReceiver):
    """A `Subscriber` to messages."""

    _kind = _native.Kind.subscriber

    def __init__(self, name: str, id: str | None = None, **options: Any) -> None:
        self._id = id
        super().__init__(name, **options)


class MessageTap(MessageEnd[_native.Reader], ReadingEnd[Union[bytes, Gap]]):
    """A `Tap` on messages."""

    _kind = _native.Kind.tap

    def receive(self, timeout: float | None = None) -> bytes | Gap:
        """The next message, or a gap whose `items` are the messages that it has missed."""
        part: bytes | Gap = self._end.receive(0, seconds(timeout))
        return part
