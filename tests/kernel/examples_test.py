"""The channel's example programs do what the manual says."""

import os
import pathlib
import socket
import subprocess
import threading
import time
import unittest

from harness import BIN, ProgramTest


class ExamplesTest(ProgramTest):
    def test_signals_keep_the_boundaries_of_events_between_threads(self):
        self.assertEqual(self.run_program(BIN / "example_threads").stdout,
                         "event 1: 3.5\nevent 2: 5\nevent 3: 6.5\n")

    def test_a_child_process_sends_every_square(self):
        self.assertEqual(self.run_program(BIN / "example_processes").stdout,
                         f"sum: {sum(i * i for i in range(1, 1001))}\n")

    def test_a_batch_reaches_a_loop(self):
        self.assertEqual(self.run_program(BIN / "example_batches").stdout, "sum: 500000500000\n")

    def test_the_logger_writes_each_line_once_and_in_its_threads_order(self):
        lines = self.run_program(BIN / "example_logger").stdout.splitlines()
        self.assertEqual(sorted(lines, key=lambda line: line.split(",")[0]),
                         [f"thread {t}, step {s}" for t in range(8) for s in range(1000)])

    def start(self, *command, **options):
        process = subprocess.Popen([str(word) for word in command], **options)
        self.addCleanup(lambda: (process.kill(), process.communicate()))
        return process

    def test_the_gateway_answers_a_client_that_is_faster_than_its_worker(self):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        requests = [f"{i} ".encode() * (1 + i % 290) for i in range(5000)]

        def ask():
            for request in requests:
                ours.send(request)
            ours.shutdown(socket.SHUT_WR)

        with ours:
            with theirs:
                gateway = self.start(BIN / "example_gateway", stdin=theirs)
            ours.settimeout(60)
            threading.Thread(target=ask).start()
            replies = list(iter(lambda: ours.recv(2000), b""))
        self.assertEqual(replies, [request[::-1] for request in requests])
        self.assertEqual(gateway.wait(60), 0)

    def test_the_feeds_recorder_has_each_tick_once_however_often_it_is_killed(self):
        name = f"weir-test-feed-{os.getpid()}"
        self.addCleanup(pathlib.Path("/dev/shm", name).unlink, missing_ok=True)
        ticks = self.write("ticks", "")
        record = [BIN / "example_feed", "record", name, ticks]
        feed = self.start(BIN / "example_feed", "send", name, 5000)
        for _ in range(5):
            size = ticks.stat().st_size
            recorder = self.start(*record)
            while ticks.stat().st_size == size and recorder.poll() is None:
                time.sleep(0.001)
            recorder.kill()
            if recorder.wait() == 0 or ticks.stat().st_size == 8 * 5000:
                break
        else:
            self.assertEqual(self.run_program(*record).stdout, "")
        self.assertEqual(feed.wait(60), 0)
        self.assertEqual(list(memoryview(ticks.read_bytes()).cast("Q")), list(range(5000)))


if __name__ == "__main__":
    unittest.main()
