"""examples/tcp_suspects.cpp on loopback."""

import signal
import socket
import subprocess
import unittest

import harness

PROGRAM = harness.BIN / "example_tcp_suspects"
PATIENCE = 30


class TcpSuspects(harness.ProgramTest):
    def start(self, *flags):
        """The program, a client of its source, and the lines that reach its server."""
        server = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        server.settimeout(PATIENCE)
        process = self.enterContext(subprocess.Popen(
            [PROGRAM, "0", f"localhost:{server.getsockname()[1]}", *flags],
            stderr=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        port = next(int(line.split(":")[-1]) for line in process.stderr if "listening" in line)
        client = self.enterContext(socket.create_connection(("127.0.0.1", port), PATIENCE))
        reports = self.enterContext(server.accept()[0])
        reports.settimeout(PATIENCE)
        return process, client, self.enterContext(reports.makefile())

    def test_a_suspect_is_reported_though_the_stream_has_fallen_silent(self):
        process, client, reports = self.start("1")
        client.sendall(b"7 mail hello\n" * 500 + b"8 mail hello\n" * 100)
        uid, total = reports.readline().split()
        self.assertEqual(uid, "7")
        self.assertGreater(int(total), 100)  # a window may close among the 500
        process.send_signal(signal.SIGINT)
        self.assertNotIn("8", [line.split()[0] for line in reports])
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_ctrl_c_reports_the_open_window_exactly(self):
        process, client, reports = self.start("100000000")
        client.sendall(b"7 mail a\n8 mail b\r\n" * 100 + b"7 mail c")
        client.shutdown(socket.SHUT_WR)
        self.assertEqual(client.recv(1), b"")
        process.send_signal(signal.SIGINT)
        self.assertEqual(reports.read(), "7 101\n")

    def test_a_server_that_is_not_there_is_named(self):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            port = closed.getsockname()[1]
            done = self.run_program(PROGRAM, 0, port, status=1)
        self.assertIn(f"cannot connect to {port}: Connection refused", done.stderr)


if __name__ == "__main__":
    unittest.main()
