"""Uses every public name that release 0.3 added to the Python package.

Every later release must run it, and pass it through `mypy --strict`.
"""

import asyncio
import os

import numpy
import weir

NAME = f"weir-interface-python-{os.getpid()}"


def resuming() -> None:
    with weir.open_sender(NAME, "i4", "u1") as tx:
        tx.send([1, 2, 3])
        tx.signal(4)
        with weir.open_receiver(NAME, "i4", "u1") as rx:
            tx.wait_for_receivers(count=1, timeout=1)
            with rx.borrow(timeout=1, count=2) as part:
                assert isinstance(part, numpy.ndarray) and part.tolist() == [1, 2]
        assert (tx.position, tx.signal_position, tx.size) == (3, 1, 1)
        rx = weir.open_receiver(NAME, "i4", "u1")

    async def rest() -> list[object]:
        return [part if isinstance(part, weir.Signal) else part.tolist() async for part in rx]

    with rx:
        assert (rx.position, rx.signal_position, rx.size) == (2, 0, 1)
        assert asyncio.run(rest()) == [[3], weir.Signal(4)]


def broadcast() -> None:
    tx: weir.Publisher = weir.open_publisher(name=NAME, dtype="i4", signal_dtype="u1", capacity=4)
    rx: weir.Subscriber = weir.subscribe(name=NAME, dtype="i4", id="recorder", signal_dtype="u1")
    tap: weir.Tap = weir.open_tap(name=NAME, dtype="i4", signal_dtype="u1")
    with tap:
        with tx:
            with rx:
                tx.signal(1)
                assert rx.receive() == weir.Signal(1)
                with tap.borrow(timeout=1) as part:
                    assert part == weir.Signal(1)
            assert weir.unsubscribe(name=NAME, id="recorder")
            tx.send(range(5000))
        gap = tap.receive(timeout=1)
        assert gap == weir.Gap(items=5000, signals=0) and list(tap) == []
        assert isinstance(gap, weir.Gap) and gap.items + gap.signals == tap.position


def messages() -> None:
    with weir.MessagePublisher(name=NAME, capacity=64) as tx:
        with weir.MessageSubscriber(name=NAME, id=None) as rx, weir.MessageTap(name=NAME) as tap:
            tx.wait_for_receivers()
            tx.send(b"one")
            assert (tx.position, tx.size, rx.size) == (1, 1, 1)
            with rx.borrow(timeout=1) as message:
                assert bytes(message) == tap.receive(timeout=1) == b"one"


resuming()
broadcast()
messages()
