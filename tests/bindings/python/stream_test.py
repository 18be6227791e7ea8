"""What is sent is what arrives, in Python and through C++."""

import concurrent.futures
import random

import numpy as np
import weir
from channels import ChannelTest, flat

HIT = np.dtype([("time", "u8"), ("position", "f4", 3), ("channel", "u2")], align=True)
MARK = [("number", "u8"), ("weights", "f8", 3)]


def in_background(tx, send):
    def run():
        with tx:
            send()
    return concurrent.futures.ThreadPoolExecutor(1).submit(run)


class ThroughCpp(ChannelTest):
    def echo(self, kind, capacity, make_items, make_signal, *types, **options):
        """Sends random runs and signals to C++, and checks what comes back."""
        rng = random.Random(capacity)
        script = [make_signal(i) if rng.random() < 0.4
                  else make_items(i, rng.choice([0, 1, rng.randrange(2 * capacity + 3)]))
                  for i in range(300)]
        back = self.new_name()
        tx = weir.open_sender(self.name, *types, capacity=capacity, **options)
        rx = self.enterContext(weir.open_receiver(back, *types, capacity=capacity, **options))
        peer = self.start_peer(kind, self.name, back, capacity)

        def send():
            for step in script:
                if isinstance(step, weir.Signal):
                    tx.signal(step.value, timeout=60)
                elif len(step) == 1:
                    tx.reserve(1, timeout=60)[:] = step
                    tx.commit(1)
                else:
                    tx.send(step, timeout=60)

        def receive():
            while True:
                try:
                    yield rx.receive(60, count=rng.choice([None, 1, 1 + rng.randrange(capacity)]))
                except weir.Closed:
                    return

        def summary(parts):
            items, signals, place = [], [], 0
            for part in parts:
                if isinstance(part, weir.Signal):
                    signals.append((place, np.array(part.value, rx.signal_dtype).tobytes()))
                else:
                    items.append(part)
                    place += len(part)
            return np.concatenate(items), signals

        sender = in_background(tx, send)
        (items, signals), (expected_items, expected_signals) = summary(receive()), summary(script)
        sender.result()
        self.assertEqual(peer.wait(60), 0)
        np.testing.assert_array_equal(items, expected_items)
        self.assertEqual(signals, expected_signals)

    def test_numbers_come_back_with_each_signal_at_its_place(self):
        for capacity in (1, 7, 1000):
            with self.subTest(capacity):
                self.echo("numbers", capacity, lambda i, n: np.arange(n) + 1e4 * i,
                          lambda i: weir.Signal(2**64 - 1 - i), "f8", "u8")

    def test_so_do_structs_whose_size_divides_no_page(self):
        def hits(i, n):
            return np.array([(i, (j, -j, 0.5), j) for j in range(n)], HIT)

        self.echo("structs", 100, hits, lambda i: weir.Signal((i, (1, 2, i))), HIT, MARK,
                  signal_alignment=32)

    def test_messages_come_back_whole(self):
        rng = random.Random(1)
        sent = [rng.randbytes(rng.choice([0, 1, 15, 16, 300, rng.randrange(301)]))
                for _ in range(1000)]
        back = self.new_name()
        tx = weir.MessageSender(self.name, capacity=300)
        with weir.MessageReceiver(back, capacity=300) as rx:
            self.start_peer("messages", self.name, back, 300)
            sender = in_background(tx, lambda: [tx.send(message, 60) for message in sent])
            self.assertEqual([rx.receive(60) for _ in sent], sent)
            self.assertEqual(list(rx), [])
        sender.result()


class InPython(ChannelTest):
    def test_both_ends_see_the_ring_itself(self):
        tx, rx = self.pair()
        room = tx.reserve(3)
        room[:] = 1, 2, 3
        tx.commit(2)
        with rx.borrow() as part:
            room[0] = 9
            self.assertEqual(part.tolist(), [9, 2])
            self.assertFalse(part.flags.writeable)
        self.assertRaises(ValueError, tx.commit, 1)

    def test_a_received_array_is_the_callers_own_and_its_room_is_free(self):
        for capacity in (4, 200_000):
            tx, rx = self.pair(capacity=capacity)
            parts = []
            for lap in range(200 if capacity == 4 else 3):
                tx.send(np.full(capacity, lap), timeout=0)
                parts.append(next(rx) if lap % 2 else rx.receive())
            for lap, part in enumerate(parts):
                np.testing.assert_array_equal(part, np.full(capacity, lap))
                self.assertTrue(part.flags.owndata and part.flags.writeable)

    def test_a_borrowed_part_keeps_its_room_until_its_block_ends(self):
        for (tx, rx), full in ((self.pair("u1", capacity=4), 4),
                               (self.message_pair(capacity=4), 1)):
            tx.send(b"abcd")
            with rx.borrow() as part:
                self.assertRaises(weir.Timeout, tx.send, b"e", timeout=0)
                self.assertRaisesRegex(RuntimeError, "still borrowed", rx.receive, 0)
                self.assertEqual((bytes(part), rx.position, rx.size), (b"abcd", 0, full))
            self.assertEqual((rx.position, rx.size, tx.position, tx.size), (full, 0, full, 0))
            tx.send(b"e", timeout=0)

    def test_each_borrow_has_its_own_count_and_timeout(self):
        tx, rx = self.pair()
        tx.send(range(6))
        for count, expected in ((1, [0]), (1, [1]), (2, [2, 3]), (None, [4, 5])):
            with rx.borrow(count=count) as part:
                self.assertEqual(part.tolist(), expected)
        with self.assertRaises(weir.Timeout), rx.borrow(-1):
            pass

    def test_a_run_is_short_of_its_count_only_before_a_signal_or_the_end(self):
        tx, rx = self.pair(capacity=16)
        tx.send(range(2))
        self.assertRaises(weir.Timeout, rx.receive, 0, count=3)
        tx.send(range(2, 4))
        tx.signal(0)
        tx.send(range(4, 6))
        tx.close()
        self.assertEqual([flat([rx.receive(count=3)]) for _ in range(4)],
                         [[0, 1, 2], [3], [weir.Signal(0)], [4, 5]])
        self.assertRaises(weir.Closed, rx.receive)
        self.assertRaisesRegex(ValueError, "17 items .* 16", rx.receive, count=17)

    def test_an_array_is_sent_in_c_order_whatever_its_layout(self):
        tx, rx = self.pair("i8", None)
        table = np.arange(6).reshape(2, 3)
        for array in (table.T, table[:, ::-2], table.astype(">i2"), table[:0], np.array(7)):
            tx.send(array)
        tx.close()
        self.assertEqual(flat(rx), [0, 3, 1, 4, 2, 5, 2, 0, 5, 3, 0, 1, 2, 3, 4, 5, 7])

    def test_every_kind_of_dtype_is_an_item_and_a_signal(self):
        for dtype, value in [("?", True), ("u1", 255), (">i4", -5), ("f2", 0.5), ("c16", 1j),
                             ("S3", b"ab"), ("U2", "é"), ("M8[s]", np.datetime64("2020-01-02")),
                             ("m8[ms]", np.timedelta64(3, "s")),
                             (("f4", (2, 3)), np.eye(2, 3, 0, "f4"))]:
            with self.subTest(dtype):
                tx, rx = self.pair(dtype, dtype, capacity=3)
                for _ in range(3):
                    tx.send([value, value])
                    tx.signal(value)
                    part = rx.receive()
                    signal = rx.receive()
                np.testing.assert_array_equal(part, [value, value])
                np.testing.assert_array_equal(signal.value, value)

    def test_a_message_is_anything_with_a_buffer(self):
        tx, rx = self.message_pair(capacity=64)
        for message in (b"", bytearray(b"ab"), memoryview(b"abcd")[::2], np.ones((1, 2), "<u2")):
            tx.send(message)
        tx.reserve(20)[:3] = b"xyz"
        tx.commit(3)
        self.assertRaisesRegex(ValueError, "65 bytes .* 64", tx.send, bytes(65))
        self.assertRaises(TypeError, tx.send, "text")
        self.assertRaises(TypeError, tx.send, np.array([None]))
        tx.close()
        self.assertEqual(list(rx), [b"", b"ab", b"ac", b"\1\0\1\0", b"xyz"])
