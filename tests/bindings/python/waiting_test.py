"""Time-outs, event loops, threads, Ctrl-C, and ends and views that outlive each other."""

import asyncio
import concurrent.futures
import os
import select
import signal
import threading
import time

import numpy as np
import weir
from channels import ChannelTest, flat


def is_readable(end, timeout=0):
    return bool(select.select([end], [], [], timeout)[0])


class Waiting(ChannelTest):
    def test_a_call_gives_up_at_its_time_and_says_how_much_was_sent(self):
        tx, rx = self.pair(capacity=4)
        start = time.monotonic()
        self.assertRaises(TimeoutError, rx.receive, 0.12)
        self.assertGreaterEqual(time.monotonic() - start, 0.12)
        for timeout, sent in ((0.01, 4), (0, 0), (-1, 0)):
            with self.assertRaises(weir.Timeout) as caught:
                tx.send(np.zeros(100_000), timeout)
            self.assertEqual(caught.exception.sent, sent)
        self.assertRaisesRegex(ValueError, "timeout", rx.receive, float("nan"))
        rx.close()
        self.assertRaisesRegex(weir.Closed, "other end", tx.send, 1)
        self.assertRaisesRegex(weir.Closed, "this end", rx.receive)

    def test_ctrl_c_interrupts_a_wait_and_the_end_goes_on(self):
        process = self.start_python("""
            import signal
            signal.signal(signal.SIGINT, signal.default_int_handler)
            rx = weir.open_receiver(name, "i4")
            try:
                print(flush=True)
                list(rx)
            except KeyboardInterrupt:
                print("interrupted", flush=True)
            print(rx.receive())""")
        process.stdout.readline()
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        self.assertTrue(is_readable(process.stdout, 60))
        with weir.open_sender(self.name, "i4") as tx:
            tx.send(5)
        self.assertEqual(process.communicate(timeout=60), ("interrupted\n[5]\n", ""))

    def test_a_dead_peer_raises_after_all_that_it_sent(self):
        with weir.open_receiver(self.name, "i4", "u1") as rx:
            self.start_python("""
                import os
                tx = weir.open_sender(name, "i4", "u1")
                tx.send([1, 2]), tx.signal(3), tx.send(4)
                os.kill(os.getpid(), 9)""").wait(60)
            got = []
            with self.assertRaises(weir.PeerDied):
                for part in rx:
                    got += flat([part])
            self.assertEqual(got, [1, 2, weir.Signal(3), 4])
            self.assertFalse(rx.connected)


class EventLoops(ChannelTest):
    def test_a_descriptor_is_readable_exactly_when_a_call_would_not_wait(self):
        for (tx, rx), full in ((self.pair(capacity=2), [1, 2]),
                               (self.message_pair(capacity=2), b"ab")):
            for _ in range(3):
                self.assertEqual((is_readable(tx), is_readable(rx)), (True, False))
                tx.send(full)
                self.assertEqual((is_readable(tx), is_readable(rx)), (False, True))
                self.assertEqual(list(rx.receive(0)), list(full))
            tx.close()
            self.assertTrue(is_readable(rx))
            self.assertRaises(weir.Closed, rx.receive, 0)
            self.assertTrue(is_readable(rx))

    def test_asyncio_gets_a_stream_and_the_death_of_its_sender(self):
        async def read(rx):
            got = []
            with self.assertRaises(weir.PeerDied):
                async for part in rx:
                    got += flat([part])
            return got

        with weir.open_receiver(self.name, "i8", capacity=8) as rx:
            self.start_python("""
                import os
                tx = weir.open_sender(name, "i8", capacity=8)
                tx.send(range(1000))
                os._exit(0)""")
            self.assertEqual(asyncio.run(asyncio.wait_for(read(rx), 60)), list(range(1000)))

    def test_async_for_lets_other_tasks_run_and_loses_nothing_when_it_is_cancelled(self):
        tx, rx = self.message_pair()
        sent, got = [bytes([i]) for i in range(100)], []
        for message in sent:
            tx.send(message)
        tx.close()

        async def read():
            async for message in rx:
                got.append(message)

        async def interrupt():
            for _ in range(10):
                task = asyncio.create_task(read())
                for _ in range(3):
                    await asyncio.sleep(0)
                task.cancel()
            self.assertTrue(0 < len(got) < 100)
            await read()

        asyncio.run(interrupt())
        self.assertEqual(got, sent)

    def test_async_for_sleeps_until_a_part_comes_or_its_end_is_closed(self):
        tx, rx = self.pair()

        async def read():
            loop = asyncio.get_running_loop()
            loop.call_later(0.1, tx.send, 1)
            loop.call_later(0.2, rx.close)
            return flat([part async for part in rx])

        start = time.process_time()
        self.assertEqual(asyncio.run(asyncio.wait_for(read(), 60)), [1])
        self.assertLess(time.process_time() - start, 0.1)


class Lifetimes(ChannelTest):
    def test_views_outlive_their_ends_without_keeping_the_name(self):
        for permissions in (0o600, 0o660):
            with weir.open_sender(self.name, "f8", permissions=permissions) as tx:
                room = tx.reserve(1000)
                room[:] = 3
                tx.commit(1000)
                with weir.open_receiver(self.name, "f8", permissions=permissions) as rx:
                    with rx.borrow() as part:
                        pass
            del tx, rx
            self.assertFalse(os.path.exists(f"/dev/shm/{self.name}"))
            self.assertEqual(part[::-1].sum(), 3000)
            room[:] = 0

    def test_a_waiting_end_refuses_a_second_thread_but_can_be_closed_by_it(self):
        tx, rx = self.pair()
        waiter = concurrent.futures.ThreadPoolExecutor(1).submit(rx.receive, 60)
        with self.assertRaisesRegex(RuntimeError, "another thread"):
            while not waiter.done():
                self.assertRaises(weir.Timeout, rx.receive, 0)
                time.sleep(0.001)
        self.assertEqual((rx.connected, rx.capacity, rx.size, rx.position), (True, 1024, 0, 0))
        rx.close()
        self.assertRaisesRegex(weir.Closed, "this end is closed", waiter.result)
        self.assertFalse(tx.connected)

    def test_threads_that_share_a_sender_lose_and_tear_nothing(self):
        tx, rx = self.pair("i8", None, capacity=64)

        def send(value):
            left = 4
            while left:
                try:
                    tx.send(np.full(10_000, value))
                    left -= 1
                except RuntimeError:
                    time.sleep(0.001)

        threads = [threading.Thread(target=send, args=(i,), daemon=True) for i in range(3)]
        for thread in threads:
            thread.start()
        runs = [set(np.concatenate([rx.receive(60, count=50) for _ in range(200)]))
                for _ in range(12)]
        self.assertEqual(sorted(map(tuple, runs)), 4 * [(0,)] + 4 * [(1,)] + 4 * [(2,)])

    def test_the_interpreter_exits_while_a_daemon_thread_waits(self):
        process = self.start_python("""
            import threading, time
            class SlowExit:
                def __del__(self, sleep=time.sleep):
                    sleep(0.2)
            slow = SlowExit()
            rx = weir.open_receiver(name, "f8")
            threading.Thread(target=rx.receive, daemon=True).start()
            time.sleep(0.1)""")
        self.assertEqual((process.communicate(timeout=60)[1], process.returncode), ("", 0))

    def test_a_forked_child_can_neither_use_nor_close_its_parents_end(self):
        process = self.start_python("""
            import os
            with weir.open_sender(name, "i4") as tx:
                tx.send(1)
                if os.fork() == 0:
                    tx.send(2)
                os.wait()
                tx.send(3)""")
        self.assertIn("before a fork", process.communicate(timeout=60)[1])
        with weir.open_receiver(self.name, "i4") as rx:
            self.assertEqual(flat(rx), [1, 3])
