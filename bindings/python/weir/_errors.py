"""The exceptions, which the native module raises by their names."""


class ChannelError(RuntimeError):
    """A channel cannot be opened or used."""

    __module__ = "weir"
    sent: int = 0
    """How many items a failed `send` has sent."""


class Closed(ChannelError):
    """One of the ends was closed. If it was the sender, all that it sent has been received."""

    __module__ = "weir"


class PeerDied(ChannelError):
    """The other end died, failed or was dropped unclosed. All that it sent has been received."""

    __module__ = "weir"


class Timeout(ChannelError, TimeoutError):
    """The channel was still full or empty when the time was up. The call may be made again."""

    __module__ = "weir"
