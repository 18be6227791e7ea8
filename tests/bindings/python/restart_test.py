"""Nothing that was sent is lost when an end leaves, and a broken stream never looks whole."""

import os
import random
import signal
import time

import numpy as np
import weir
from channels import ChannelTest, flat
from harness import LONG


class Resuming(ChannelTest):
    def test_the_next_receiver_gets_what_a_block_that_raised_had_in_hand(self):
        with weir.open_sender(self.name, "i4", "u1") as tx:
            tx.send([1, 2, 3])
            tx.signal(4)
            for position, expected in ((0, [1]), (1, [2]), (2, [3]), (3, [weir.Signal(4)])):
                with self.assertRaises(KeyError), weir.open_receiver(self.name, "i4", "u1") as rx:
                    with rx.borrow(0, count=1):
                        raise KeyError
                with weir.open_receiver(self.name, "i4", "u1") as rx:
                    self.assertEqual(rx.position, position)
                    with rx.borrow(0, count=1) as part:
                        rx.close()
                        self.assertEqual(flat([part]), expected)
                self.assertRaises(weir.Closed, tx.signal, 0)
            self.assertEqual((rx.position, rx.signal_position, tx.size), (3, 1, 0))

    def test_the_same_receiver_gets_it_again_too(self):
        tx, rx = self.message_pair()
        tx.send(b"one")
        with self.assertRaises(KeyError), rx.borrow():
            raise KeyError
        self.assertEqual(rx.receive(0), b"one")

    def test_a_receiver_that_fails_after_its_sender_has_closed_leaves_the_rest(self):
        with weir.MessageSender(self.name) as tx:
            tx.send(b"one")
            tx.send(b"two")
        with self.assertRaises(KeyError), weir.MessageReceiver(self.name) as rx:
            raise KeyError(rx.receive())
        with weir.MessageReceiver(self.name) as rx:
            self.assertEqual((rx.position, rx.size, list(rx)), (1, 1, [b"two"]))

    def test_a_receiver_reads_one_senders_stream_after_another(self):
        with weir.open_receiver(self.name, "i4", any_capacity=True) as rx:
            for items in ([1, 2], [3]):
                with weir.open_sender(self.name, "i4", capacity=5000) as tx:
                    tx.send(items)
            self.assertEqual((flat(rx), flat(rx), rx.capacity, tx.position), ([1, 2], [3], 5000, 3))

    def test_a_sender_can_wait_for_the_next_receiver(self):
        with weir.open_sender(self.name, "i4") as tx:
            weir.open_receiver(self.name, "i4").close()
            self.assertRaises(weir.Timeout, tx.wait_for_receivers, 1, 0.01)
            self.assertRaisesRegex(ValueError, "2 receivers", tx.wait_for_receivers, 2)
            receiver = self.start_python("print(weir.open_receiver(name, 'i4').receive())")
            tx.wait_for_receivers(timeout=60)
            tx.send(7)
            self.assertEqual(receiver.communicate(timeout=60), ("[7]\n", ""))
            weir.remove_channel(self.name)
            self.assertRaises(weir.PeerDied, tx.wait_for_receivers)


class Killing(ChannelTest):
    def record_through_kills(self, tx, open_reader):
        """Each recorder writes a part at its position, and is killed at a random moment."""
        rng, sent = random.Random(1), 0
        with tx, open(self.folder / "record", "w+b") as file:
            def record():
                with open_reader() as rx:
                    while True:
                        with rx.borrow() as part:
                            os.pwrite(file.fileno(), part, 8 * rx.position)

            for is_last in [False] * (1000 if LONG else 40) + [True]:
                if (child := os.fork()) == 0:
                    try:
                        record()
                    finally:
                        os._exit(0)
                if rng.random() < 0.8:  # the others are killed while they open
                    tx.wait_for_receivers(timeout=60)
                end = time.monotonic() + rng.random() * 0.003
                while time.monotonic() < end:
                    try:
                        tx.send(np.array([sent]), timeout=0.001)
                        sent += 1
                    except (weir.Timeout, weir.PeerDied):
                        pass
                end = time.monotonic() + 60
                while is_last and tx.size and time.monotonic() < end:
                    time.sleep(0.001)
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
        self.assertGreater(sent, 0)
        np.testing.assert_array_equal(np.fromfile(self.folder / "record", "i8"), np.arange(sent))

    def test_a_recorder_of_items_misses_none(self):
        self.record_through_kills(weir.open_sender(self.name, "i8", capacity=64),
                                  lambda: weir.open_receiver(self.name, "i8", capacity=64))

    def test_nor_does_one_of_messages(self):
        self.record_through_kills(weir.MessageSender(self.name),
                                  lambda: weir.MessageReceiver(self.name))

    def test_nor_does_a_subscriber_with_an_id(self):
        tx = weir.open_publisher(self.name, "i8", capacity=64)
        weir.subscribe(self.name, "i8", "recorder").close()
        self.record_through_kills(tx, lambda: weir.subscribe(self.name, "i8", "recorder"))


class BrokenStreams(ChannelTest):
    def assert_broken_after(self, rx, expected):
        self.assertEqual(flat([rx.receive(60)]), expected)
        self.assertRaises(weir.PeerDied, rx.receive, 60)

    def test_a_block_that_raises_ends_its_stream_as_a_death_unless_it_had_closed(self):
        with self.assertRaises(KeyError), weir.open_sender(self.name, "i4") as tx:
            tx.send(1)
            raise KeyError
        with weir.open_receiver(self.name, "i4") as rx:
            self.assert_broken_after(rx, [1])
            with self.assertRaises(KeyError), weir.open_sender(self.name, "i4") as tx:
                tx.send(2)
                tx.close()
                raise KeyError
            self.assertEqual(flat(rx), [2])

    def test_so_does_an_exception_that_ends_a_senders_function_or_its_interpreter(self):
        def send():
            tx = weir.open_sender(self.name, "i4")
            tx.send(1)
            raise KeyError

        with weir.open_receiver(self.name, "i4") as rx:
            self.assertRaises(KeyError, send)
            self.assert_broken_after(rx, [1])
            for error in ("KeyError", "SystemExit(1)"):
                self.start_python(f"tx = weir.open_sender(name, 'i4'); tx.send(2); raise {error}"
                                  ).wait(60)
                self.assert_broken_after(rx, [2])
