"""`weir logwatch` on feeds that stay open: pipes, followed files and TCP."""

import contextlib
import gzip
import json
import os
import pathlib
import select
import signal
import socket
import struct
import subprocess
import time
import unittest

import harness
from logs import accepted, attack, failure, line, session

PATIENCE = 30


class LiveTest(harness.ProgramTest):
    def start(self, *arguments, **options):
        self.process = subprocess.Popen(
            [harness.WEIR, "logwatch", "--format", "json", *arguments], cwd=self.folder, bufsize=0,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.addCleanup(self.process.__exit__, None, None, None)
        self.addCleanup(self.process.kill)

    def next_line(self, stream):
        self.assertTrue(select.select([stream], [], [], PATIENCE)[0], "nothing was printed")
        return stream.readline().decode()

    def expect_alert(self, user):
        self.assertEqual(json.loads(self.next_line(self.process.stdout)).get("user"), user)

    def interrupt(self, number=signal.SIGINT):
        """The summary that Ctrl-C brings."""
        self.process.send_signal(number)
        summary = json.loads(self.next_line(self.process.stdout))["summary"]
        self.process.wait(PATIENCE)
        return summary

    def assert_idle(self):
        def cpu_seconds():
            fields = pathlib.Path(f"/proc/{self.process.pid}/stat").read_text().split()
            return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

        # Loading a library is not idling, and some builds of Open MPI take 0.4 s.
        threads = pathlib.Path(f"/proc/{self.process.pid}/task")
        deadline = time.monotonic() + PATIENCE
        while not any(name.read_text().startswith("weir/") for name in threads.glob("*/comm")):
            self.assertLess(time.monotonic(), deadline, "no worker started")
            time.sleep(0.005)
        before = cpu_seconds()
        time.sleep(0.4)
        self.assertLess(cpu_seconds() - before, 0.05)


class Pipes(LiveTest):
    def test_an_alert_needs_no_later_line_and_ctrl_c_prints_the_summary(self):
        self.start("-", "--width", "3")
        for second, user in enumerate(("one", "two")):
            self.process.stdin.write(attack(second, user=user).encode())
            self.expect_alert(user)
        self.assert_idle()
        summary = self.interrupt()
        self.assertEqual((summary["lines"], summary["breakins"]), (12, 2))

    def test_every_thread_stays_inside_taskset(self):
        allowed = set(harness.CPUS[-1:])
        self.start(self.write("log", attack()), "--follow", "--width", "3",
                   preexec_fn=lambda: os.sched_setaffinity(0, allowed))
        self.expect_alert("root")
        for thread in os.listdir(f"/proc/{self.process.pid}/task"):
            with contextlib.suppress(ProcessLookupError):  # io_uring's helpers come and go
                self.assertEqual(os.sched_getaffinity(int(thread)), allowed)

    def test_ctrl_c_reaches_every_process(self):
        self.start("-", "--processes", "2")
        self.process.stdin.write(attack().encode())
        self.expect_alert("root")
        self.assertEqual(self.interrupt()["lines"], 6)

    def test_sigterm_and_sighup_bring_the_summary_too_also_when_every_process_gets_them(self):
        for number in (signal.SIGTERM, signal.SIGHUP):
            for processes in ("1", "2"):
                self.start("-", "--processes", processes, start_new_session=True,
                           preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
                self.process.stdin.write(attack().encode())
                self.expect_alert("root")
                os.killpg(self.process.pid, number)
                self.assertIn('"lines": 6', self.next_line(self.process.stdout))
                self.assertEqual(self.process.wait(PATIENCE), 0)
                self.assertIn(b"interrupted", self.process.stderr.read())

    def test_a_file_that_ctrl_c_cuts_short_is_a_failure(self):
        self.write("long.gz", gzip.compress(attack().encode() * 2000) * 1000)
        self.start("long.gz")
        self.expect_alert("root")  # and nobody reads the later ones yet
        self.process.send_signal(signal.SIGINT)
        rest, errors = self.process.communicate(timeout=PATIENCE)
        self.assertIn(b'"summary"', rest)
        self.assertIn(b"interrupted", errors)
        self.assertEqual(self.process.returncode, 1)

    def test_ctrl_c_leaves_an_earlier_profile_as_it_was(self):
        self.write("p.json", "whole")
        self.start("-", "--profile", "p.json")
        self.process.stdin.write(attack().encode())
        self.expect_alert("root")
        self.interrupt()
        self.assertEqual((self.folder / "p.json").read_text(), "whole")
        self.assertIn("nodes", json.loads((self.folder / "p.partial.json").read_text()))


class Following(LiveTest):
    def append(self, text, name="log"):
        with open(self.folder / name, "a") as log:
            log.write(text)

    def test_it_ends_when_its_reader_leaves_though_it_has_nothing_to_print(self):
        self.start("--follow", self.write("log", attack()))
        self.expect_alert("root")
        self.process.stdout.close()
        self.assertEqual(self.process.wait(PATIENCE), 0)

    def test_growth_rotation_and_truncation_lose_and_repeat_no_line(self):
        self.write("log.2", failure(0, user="grown") * 5)
        self.write("log", "")
        self.start("--follow", "log.2", "log")
        login = session(1, "grown")
        self.append(login[:40])
        self.assert_idle()
        self.append(login[40:])
        self.expect_alert("grown")

        (self.folder / "log").rename(self.folder / "log.1")
        self.write("log", "")
        time.sleep(0.25)
        self.append(attack(2, user="late"), "log.1")
        self.append(attack(4, user="rotated"))
        self.expect_alert("late")
        self.expect_alert("rotated")

        self.write("log", attack(6, user="s"))
        self.expect_alert("s")
        self.write("log", line(8, "longer than what was read") * 9 + attack(8, user="regrown"))
        self.expect_alert("regrown")
        summary = self.interrupt()
        self.assertEqual((summary["lines"], summary["unparsed"]), (39, 0))


class Listening(LiveTest):
    def listen(self, **options):
        self.start("--listen", "0", **options)
        host, _, port = self.next_line(self.process.stderr).split()[-1].partition(":")
        self.assertEqual(host, "127.0.0.1")
        self.address = (host, int(port))

    def connect(self):
        client = socket.create_connection(self.address, PATIENCE)
        self.addCleanup(client.close)
        return client

    def test_lines_of_clients_never_mix_and_a_client_that_drops_does_no_harm(self):
        self.listen()
        slow, dropping, other = self.connect(), self.connect(), self.connect()
        wire = "".join(f"<38>{each}\n" for each in attack(user="slow").splitlines()).encode()
        slow.sendall(wire[:50])
        dropping.sendall(attack(user="dropping").encode() + b"Jun  8 10:0")
        self.expect_alert("dropping")
        dropping.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        dropping.close()
        other.sendall(b"x" * 1_000_000 + b"\n" + attack(user="other").encode())
        other.close()
        self.expect_alert("other")
        slow.sendall(wire[50:])
        self.expect_alert("slow")
        self.assert_idle()
        summary = self.interrupt()
        self.assertEqual((summary["lines"], summary["unparsed"]), (19, 1))

    def test_a_client_past_the_limit_is_turned_away_and_the_others_go_on(self):
        self.listen()
        clients = [self.connect() for _ in range(257)]
        self.assertEqual(clients[-1].recv(1), b"")
        clients[-2].sendall(attack().encode())
        self.expect_alert("root")
        for _ in range(2):
            self.assertEqual(self.connect().recv(1), b"")
        self.interrupt()
        self.assertRegex(self.process.stderr.read().decode(),
                         "refused at the limit of 256 connections: 1 so far\n.*: 3 in all")

    def test_the_fragment_that_a_client_leaves_is_unparsed_and_no_break_in(self):
        self.listen()
        client = self.connect()
        client.sendall((failure(0) * 5 + accepted(1, "192.0.2.95").split("5 port")[0]).encode())
        client.close()
        self.assertIn("line 6 could not be parsed", self.next_line(self.process.stderr))
        summary = self.interrupt()
        self.assertEqual((summary["lines"], summary["unparsed"], summary["breakins"]), (6, 1, 0))

    def test_syslog_with_octet_counts_is_read(self):
        self.listen()
        frames = [f"<38>{each}".encode() for each in attack(user="framed").splitlines()]
        self.connect().sendall(b"".join(b"%d %s" % (len(each), each) for each in frames))
        self.expect_alert("framed")

    def test_the_first_line_that_cannot_be_parsed_is_named_before_the_end(self):
        self.listen()
        self.connect().sendall((failure(0) + "junk " + failure(0)).encode())
        self.assertIn("line 2 could not be parsed", self.next_line(self.process.stderr))

    def test_a_port_in_use_is_named(self):
        self.listen()
        done = self.weir("logwatch", "--listen", self.address[1], status=1)
        self.assertIn(f"cannot listen on {self.address[1]}: Address already in use", done.stderr)


if __name__ == "__main__":
    unittest.main()
