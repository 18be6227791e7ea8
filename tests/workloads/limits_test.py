"""Past a limit of plans, sweeps or logs: a quick answer, under a cap on memory and time.

Arrays, tables and saved results have such tests in their own suites.
"""

import contextlib
import gzip
import json
import resource
import signal
import socket
import subprocess
import unittest

from harness import CPUS, WEIR, ProgramTest, sanitized

MIB = 1 << 20
SANITIZED = sanitized()
ONE_CPU = ("--cpus", str(CPUS[0]))
LOGIN = b"Jun  8 10:44:36 box sshd[1]: Accepted password for u from h port 1 ssh2\n"


def cap(memory=128 * MIB):
    resource.setrlimit(resource.RLIMIT_CPU, (60 if SANITIZED else 5,) * 2)
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


class LimitsTest(ProgramTest):
    def capped(self, *arguments, **options):
        return self.weir(*arguments, *ONE_CPU, preexec_fn=cap, **options)

    def test_a_plan_past_a_limit_is_refused_with_its_line(self):
        def numbered(pattern):
            return "".join(pattern.format(number) for number in range(200_000))

        for plan, message in [
                ("#" * (16 * MIB), "plan is larger than the limit of 16777216"),
                ("a = " + "[" * MIB, "line 2: .*maximum nested value depth of 256"),
                ("a." * MIB, "line 2: .*limit of 1000 dots"),
                (numbered("k{0}.a = 1\nk{0}.b = 1\n"), "line 1002: .*limit of 1000 dots"),
                (numbered("[[k{0}]]\n[[k{0}]]\n"), "line 2002: .*limit of 1000 dots"),
                ("[[host]]\ncpus = '" + "0-8191," * MIB + "0'", "line 3: .*limit of 65536 CPUs"),
                ("[[host]]\ncpus = 8192\n" * 999, "line 258: the limit is 16384 hosts"),
                ("[[host]]\ncpus = 1\n" * 20_000, "line 32770: the limit is 16384 hosts"),
                ("processes = 257", "line 2: the limit is 256 processes"),
                ("width = 65537", "line 2: .*from 1 to 65536"),
                (f"buffer = {2**30}\nwidth = 999", "plan: the rings would take .*half its memory")]:
            with self.subTest(message):
                self.write("plan", "format_version = 1\n" + plan)
                done = self.capped("logwatch", "-", "--plan", "plan", "--dry-run", status=1)
                self.assertRegex(done.stderr, message)

    def test_a_flag_past_a_limit_is_refused_before_anything_runs(self):
        axis = ",".join(map(str, range(1, 2001)))
        for command, message in [
                (f"variance - --buffer {2**30} --width 999", "the rings would take"),
                (f"variance - --buffer {2**30 + 1}", "from 1 to 1073741824"),
                ("variance - --width 65537", "from 1 to 65536"),
                ("variance - --processes 257", "from 1 to 256"),
                ("variance - --dry-run --cluster 16384x65", "at most 16384 hosts"),
                (f"sweep --buffers {axis} --dataset-sizes {axis}", "limit of 10000 points"),
                ("sweep --repeats 1001", "from 1 to 1000"),
                (f"sweep --buffers {2**24 + 1}", "from 1 to 16777216"),
                (f"sweep --dataset-sizes {2**24 + 1}", "from 1 to 16777216")]:
            with self.subTest(message):
                self.assertIn(message, self.capped(*command.split(), status=2).stderr)

    def test_a_sweep_reads_no_more_of_an_endless_dataset_than_its_limit(self):
        done = self.weir("sweep", "--input", "/dev/zero", "--dtype", "uint8", *ONE_CPU, status=1,
                         preexec_fn=lambda: cap(512 * MIB))
        self.assertIn("limit of 16777216 values", done.stderr)

    def test_a_line_larger_than_memory_is_skipped_in_a_log_and_refused_in_a_table(self):
        self.write("long", gzip.compress(b"7" * MIB) * 200 + gzip.compress(b"\n" + LOGIN))
        summary = json.loads(self.capped("logwatch", "long", "--format", "json").stdout)["summary"]
        self.assertEqual((summary["unparsed"], summary["successes"]), (1, 1))
        self.assertRegex(self.capped("variance", "long", status=1).stderr, "line 1.*limit of 65536")

    def test_comments_above_a_table_end_at_their_limit(self):
        self.write("long", gzip.compress(b"# " + b"x" * MIB + b"\n") * 200)
        self.assertIn("8 MiB", self.capped("variance", "long", status=1).stderr)

    def test_a_long_run_of_empty_cells_is_refused(self):
        self.write("gap", "1,2\n3" + "," * (2**20 + 2) + "4\n")
        done = self.capped("variance", "gap", "--dataset-size", 2, status=1)
        self.assertRegex(done.stderr, "line 2.*limit of 1048576 empty cells")

    def test_all_connections_may_hold_an_overlong_line_and_one_more_is_turned_away(self):
        with contextlib.ExitStack() as stack:
            server = stack.enter_context(subprocess.Popen(
                [WEIR, "logwatch", "--listen", "0", *ONE_CPU], text=True, preexec_fn=cap,
                stdout=subprocess.PIPE, stderr=subprocess.PIPE))
            stack.callback(server.kill)
            address = ("127.0.0.1", int(server.stderr.readline().rpartition(":")[2]))
            *clients, extra = [stack.enter_context(socket.create_connection(address, 30))
                               for _ in range(257)]
            self.assertEqual(extra.recv(1), b"")
            for client in clients:
                client.sendall(b"x" * 300_000)
            for client in clients:
                client.sendall(b"\n" + LOGIN)
                client.shutdown(socket.SHUT_WR)
                self.assertEqual(client.recv(1), b"")
            server.send_signal(signal.SIGINT)
            self.assertIn("unparsed: 256, failures: 0, successes: 256",
                          server.communicate(timeout=30)[0])


if __name__ == "__main__":
    unittest.main()
