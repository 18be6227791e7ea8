"""`weir channels` lists, watches and removes named channels, and disturbs no end."""

import json
import os
import pathlib
import signal
import subprocess
import unittest

from harness import BIN, ROOT, WEIR, ProgramTest

PREFIX = f"weir-test-list-{os.getpid()}-"


class Channels(ProgramTest):
    def path(self, name):
        path = pathlib.Path("/dev/shm", PREFIX + name)
        self.addCleanup(path.unlink, missing_ok=True)
        return path

    def saved(self, version):
        return (ROOT / "tests" / "compatibility" / f"segment-{version}.bin").read_bytes()

    def listed(self):
        rows = map(json.loads, self.weir("channels", "--format", "json").stdout.splitlines())
        return {row["name"][len(PREFIX):]: row for row in rows if row["name"].startswith(PREFIX)}

    def hold_ends(self):
        for name in ("lone", "feed", "log", "busy"):
            self.path(name)
        holder = self.start(BIN / "channel_holder", PREFIX)
        self.assertEqual(holder.stdout.readline(), "ready\n")
        return holder

    def start(self, *command):
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def test_a_stream_that_waits_is_listed_and_left_as_it_is(self):
        for version in (1, 2, 3):
            path = self.path(f"v{version}")
            path.write_bytes(self.saved(version))
            self.assertEqual(self.listed()[f"v{version}"], {
                "name": path.name, "kind": "channel", "sent": 3, "taken": 0,
                "schema": "", "version": version, "item_size": 4, "capacity": 8,
                "items": 3, "signal_capacity": 8, "signals": 2, "sender": "closed",
                "sender_pid": None, "receiver": "absent", "receiver_pid": None})
            self.assertEqual(path.read_bytes(), self.saved(version))

    def test_an_end_has_its_process_until_that_dies(self):
        holder = self.hold_ends()
        self.assertEqual(self.listed()["lone"]["receiver_pid"], holder.pid)
        self.assertRegex(self.weir("channels").stdout,
                         rf"lone +8 +0 / 256 +0 / 0 +0 +0 +absent +pid {holder.pid} +Tick/1")
        holder.kill()
        holder.wait()
        row = self.listed()["lone"]
        self.assertEqual((row["receiver"], row["receiver_pid"]), ("died", None))

    def test_a_broadcast_shows_who_holds_its_publisher_up(self):
        holder = self.hold_ends()

        def subscribers():
            return [(each["id"], each["state"], each["pid"], each["taken"], each["behind"])
                    for each in self.listed()["feed"]["subscribers"]]

        self.assertEqual(subscribers(), [("recorder", "open", holder.pid, 30, 10),
                                         (None, "open", holder.pid, 5, 35),
                                         ("away", "closed", None, 0, 40)])
        row = self.listed()["feed"]
        self.assertEqual([row[key] for key in ("kind", "sent", "taken", "items", "has_taps")],
                         ["broadcast", 40, 0, 40, True])
        self.assertRegex(self.weir("channels").stdout,
                         r"subscribers: 3, tapped\n  recorder +10 / 64 .*\n"
                         r"  \(no id\) +35 / 64 .*\n  away +40 / 64 .* closed\n")
        holder.kill()
        holder.wait()
        self.assertEqual(subscribers(), [("recorder", "died", None, 30, 10),
                                         ("away", "closed", None, 0, 40)])
        self.assertFalse(self.listed()["feed"]["has_taps"])
        self.weir("channels", "--unsubscribe", PREFIX + "feed/away")
        self.assertEqual(subscribers(), [("recorder", "died", None, 30, 10)])
        self.assertIn("no place for 'away'",
                      self.weir("channels", "--unsubscribe", PREFIX + "feed/away", status=1).stderr)
        self.weir("channels", "--unsubscribe", "feed", status=2)

    def test_the_totals_of_a_message_channel_count_messages(self):
        self.hold_ends()
        row = self.listed()["log"]
        self.assertEqual([row[key] for key in ("sent", "taken", "items")], [3, 0, 96])

    def test_a_watch_gives_rates_until_it_is_interrupted(self):
        self.hold_ends()
        watch = self.start(WEIR, "channels", "--watch", "--format", "json")
        rows = {}
        while PREFIX + "lone" not in rows:
            row = json.loads(watch.stdout.readline())
            rows[row["name"]] = row
        # It pauses for a millisecond between items.
        for key in ("sent_per_second", "taken_per_second"):
            self.assertTrue(0 < rows[PREFIX + "busy"][key] < 1100, rows)
            self.assertEqual(rows[PREFIX + "feed"][key], 0)
        watch.send_signal(signal.SIGINT)
        self.assertEqual(watch.wait(60), 0)

    def test_a_watch_ends_quietly_when_its_reader_has_gone(self):
        watch = self.start(WEIR, "channels", "--watch")
        self.assertIn("SENT/S", watch.stdout.readline())
        watch.stdout.close()
        self.assertEqual(watch.wait(60), 0)

    def test_remove_frees_the_names_of_channels_and_of_nothing_else(self):
        first, second, foreign = map(self.path, ("first", "second", "foreign"))
        first.write_bytes(self.saved(2))
        second.write_bytes(self.saved(3))
        foreign.write_text("not a channel")
        self.assertEqual(self.weir("channels", "--remove", first.name).stdout, "")
        done = self.weir("channels", "--remove", first.name, "--remove", foreign.name,
                         "--remove", second.name, status=1)
        self.assertRegex(done.stderr, f"{first.name}.*no channel of this name")
        self.assertRegex(done.stderr, f"{foreign.name}.*not a weir segment")
        self.assertEqual([path.exists() for path in (first, second, foreign)], [False, False, True])
        self.weir("channels", "--remove", "a/b", status=2)

    def test_foreign_and_damaged_files_are_passed_over_and_names_stay_text(self):
        self.path("foreign").write_text("not a channel")
        self.path("empty").touch()
        self.path("cut").write_bytes(self.saved(2)[:5000])
        self.path("new-cut").write_bytes(self.saved(3)[:5000])
        self.path("old-cut").write_bytes(self.saved(1)[:100])
        os.mkfifo(self.path("fifo"))
        odd = self.path("\x1b[2J\n")
        odd.write_bytes(self.saved(2))
        self.path("link").symlink_to(odd)
        self.assertEqual(list(self.listed()), ["\x1b[2J\n"])
        self.assertIn(PREFIX + r"\x1b[2J\x0a ", self.weir("channels").stdout)


if __name__ == "__main__":
    unittest.main()
