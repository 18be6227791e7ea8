"""Lock-free channels in shared memory, whose signals arrive at exactly their place in the data.

The other ends of a channel or a broadcast may be in Python, C++ or C. An end belongs to one thread
at a time, in the process that opened it. A timeout is in seconds: 0 or less does not wait, and None
has no limit.
"""

from ._errors import ChannelError, Closed, PeerDied, Timeout
from ._items import Publisher, Receiver, Sender, Subscriber, Tap
from ._messages import (MessagePublisher, MessageReceiver, MessageSender, MessageSubscriber,
                        MessageTap)
from ._native import remove_channel, unsubscribe
from ._parts import Gap, Signal

open_sender = Sender
open_receiver = Receiver
open_publisher = Publisher
subscribe = Subscriber
open_tap = Tap

__all__ = ["ChannelError", "Closed", "Gap", "MessagePublisher", "MessageReceiver", "MessageSender",
           "MessageSubscriber", "MessageTap", "PeerDied", "Publisher", "Receiver", "Sender",
           "Signal", "Subscriber", "Tap", "Timeout", "open_publisher", "open_receiver",
           "open_sender", "open_tap", "remove_channel", "subscribe", "unsubscribe"]
