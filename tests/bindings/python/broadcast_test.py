"""Subscribers miss nothing, and taps are told exactly what they have missed."""

import asyncio
import select

import numpy as np
import weir
from channels import ChannelTest, flat

TYPES = {"dtype": "i8", "signal_dtype": "u8"}


class Subscribers(ChannelTest):
    def test_each_gets_all_from_the_first_signal_after_it_came(self):
        early = self.enterContext(weir.subscribe(self.name, **TYPES))
        with weir.open_publisher(self.name, **TYPES, capacity=5000) as tx:
            tx.send([1, 2])
            late = self.enterContext(weir.subscribe(self.name, **TYPES))
            tx.wait_for_receivers(2, timeout=0)
            tx.signal(3)
            tx.send(4)
        self.assertEqual((flat(early), flat(late)), ([1, 2, weir.Signal(3), 4], [4]))
        self.assertEqual((early.capacity, late.capacity), (5000, 5000))

    def test_only_one_with_an_id_holds_the_publisher_up_while_it_is_away(self):
        with weir.MessagePublisher(self.name, capacity=4) as tx:
            weir.MessageSubscriber(self.name).close()
            tx.send(b"lost", timeout=0)
            weir.MessageSubscriber(self.name, id="recorder").close()
            tx.send(b"kept", timeout=0)
            self.assertRaises(weir.Timeout, tx.send, b"more", timeout=0)
            with weir.MessageSubscriber(self.name, id="recorder") as rx:
                self.assertRaisesRegex(weir.ChannelError, "'recorder' is already claimed",
                                       weir.MessageSubscriber, self.name, id="recorder")
                self.assertEqual((rx.position, rx.receive(0)), (1, b"kept"))
            tx.send(b"more", timeout=0)
            self.assertEqual([weir.unsubscribe(self.name, "recorder") for _ in "12"], [True, False])
            tx.send(b"free", timeout=0)

    def test_a_reader_that_disagrees_is_refused(self):
        with weir.open_publisher(self.name, "i8"):
            for open_reader in (weir.subscribe, weir.open_tap):
                self.assertRaisesRegex(weir.ChannelError, "int64.*float64", open_reader, self.name,
                                       "f8")
            self.assertRaisesRegex(weir.ChannelError, "broadcast", weir.open_receiver, self.name,
                                   "i8")
            self.assertRaisesRegex(ValueError, "id is empty", weir.subscribe, self.name, "i8", "")
            self.assertRaisesRegex(TypeError, "id is", weir.subscribe, self.name, "i8", 0)

    def test_descriptors_follow_each_reader_and_the_slowest(self):
        tx = self.enterContext(weir.open_publisher(self.name, "i8", capacity=2))
        readers = [self.enterContext(open_reader(self.name, "i8"))
                   for open_reader in (weir.subscribe, weir.subscribe, weir.open_tap)]

        def is_readable(end):
            return bool(select.select([end], [], [], 0)[0])

        for _ in range(3):
            self.assertEqual(list(map(is_readable, [tx, *readers])), [True, False, False, False])
            tx.send([1, 2])
            for rx in readers:
                if rx is not readers[2]:
                    self.assertRaises(weir.Timeout, tx.send, 3, timeout=0)
                self.assertEqual((is_readable(tx), is_readable(rx)), (rx is readers[2], True))
                self.assertEqual(flat([rx.receive(0)]), [1, 2])


class Taps(ChannelTest):
    def test_a_slow_taps_frames_are_whole_and_add_up_with_its_gaps(self):
        async def watch(tap):
            items = signals = gaps = 0
            async for part in tap:
                if isinstance(part, weir.Gap):
                    items, signals, gaps = items + part.items, signals + part.signals, gaps + 1
                    self.assertEqual(items, 100 * signals)
                elif isinstance(part, weir.Signal):
                    self.assertEqual((part.value, items), (signals, 100 * (signals + 1)))
                    signals += 1
                    await asyncio.sleep(0.001)
                else:
                    np.testing.assert_array_equal(part, np.arange(items, items + len(part)))
                    items += len(part)
                self.assertEqual((tap.position, tap.signal_position), (items, signals))
            return items, signals, gaps > 0

        with weir.open_tap(self.name, **TYPES) as tap:
            self.start_python("""
                with weir.open_publisher(name, "i8", "u8", capacity=1000) as tx:
                    for frame in range(5000):
                        tx.send(np.arange(100 * frame, 100 * frame + 100))
                        tx.signal(frame)""")
            self.assertEqual(asyncio.run(asyncio.wait_for(watch(tap), 60)), (500_000, 5000, True))

    def test_a_gap_in_messages_counts_messages(self):
        sent = [b"%d" % i * (i % 9) for i in range(2000)]
        with weir.MessageTap(self.name) as tap:
            with weir.MessagePublisher(self.name, capacity=256) as tx:
                for message in sent:
                    tx.send(message, timeout=0)
            gap, *rest = tap
        self.assertEqual((gap.signals, rest), (0, sent[gap.items:]))
        self.assertTrue(rest)
