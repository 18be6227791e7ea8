"""Records all that camera.cpp publishes. It may be killed and started again, and misses nothing.

Usage: record_events.py NAME STEM

STEM.pixels has the pixels that are not zero. STEM.events has each event's number, its size with the
zeros, and where it ends in the pixels. Read them with numpy.fromfile, as "f4" and "u4,u4,u8".
"""

import os
import struct
import sys
from typing import BinaryIO

import weir

EVENT = struct.Struct("=IIQ")


def open_to_update(path: str) -> BinaryIO:
    return open(os.open(path, os.O_RDWR | os.O_CREAT, 0o666), "r+b")


def write_at(file: BinaryIO, offset: int, data: bytes) -> None:
    file.seek(offset)
    file.write(data)
    file.flush()


def record(name: str, pixels: BinaryIO, events: BinaryIO) -> None:
    with weir.subscribe(name, "f4", id="recorder", schema="camera/1",
                        signal_dtype=[("number", "u4"), ("pixels", "u4")]) as rx:
        if pixels.seek(0, os.SEEK_END) > 4 * (rx.position + rx.size):
            sys.exit("those files hold another recording")
        # A part is taken only once it is written. One that comes again overwrites itself.
        while True:
            with rx.borrow() as part:
                if isinstance(part, weir.Signal):
                    write_at(events, EVENT.size * rx.signal_position,
                             EVENT.pack(*part.value, rx.position))
                else:
                    write_at(pixels, 4 * rx.position, part.tobytes())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    _, broadcast, stem = sys.argv
    try:
        record(broadcast, open_to_update(f"{stem}.pixels"), open_to_update(f"{stem}.events"))
    except weir.Closed:
        weir.unsubscribe(broadcast, "recorder")
    except weir.PeerDied as error:
        sys.exit(f"the recording is cut short: {error}")
