"""`weir logwatch` on files as people have them, bad ones too."""

import gzip
import os
import pathlib
import select
import subprocess
import unittest

import harness
from logs import LogTest, accepted, attack, failure, line, session


class Forms(LogTest):
    def test_a_log_gives_the_same_answer_however_it_was_saved(self):
        log = attack(user="zo\u00eb") + attack(200)
        expected = self.watch(self.write("log", log))
        self.assertEqual([each["user"] for each in expected[0]], ["zo\u00eb", "root"])
        windows = log.replace("\n", "\r\n")
        for stored in (windows.encode(), windows.encode("utf-16"), log.encode("utf-8-sig"),
                       ("\ufeff" + log).encode("utf-16-be"),
                       log.rstrip().encode(), log.replace("\n", "\r"),
                       gzip.compress(log.encode())):
            self.assertEqual(self.watch(self.write("LOG.TXT", stored)), expected)
        self.assertEqual(self.watch("-", input=log), expected)
        without_io_uring = {**os.environ, "WEIR_IO": "read"}
        self.assertEqual(self.watch("-", input=log, env=without_io_uring), expected)

    def test_several_files_are_one_log_even_if_one_lacks_its_last_newline_or_is_empty(self):
        first = self.write("log.1.gz", gzip.compress((failure(0) * 3).rstrip().encode()))
        found, summary = self.watch(first, self.write("log", ""), "-",
                                    input=failure(0) * 2 + session(1))
        self.assertEqual(([each["line"] for each in found], summary["lines"]), ([6], 6))
        self.assertIn("log is empty", self.notes)

    def test_lines_that_cannot_be_parsed_are_counted_and_the_first_is_named(self):
        junk = b"x" * 3_000_000 + b"\n\0\0\xff\xfe\n" + failure(0).encode()[:9] + b"\n"
        found, summary = self.watch(self.write("a", failure(0) * 3),
                                    self.write("b", failure(0).encode() + junk + attack().encode()))
        self.assertEqual([each["line"] for each in found], [13])
        self.assertEqual((summary["lines"], summary["unparsed"]), (13, 3))
        self.assertRegex(self.notes, r"3 lines could not be parsed.* line 5 \(line 2 of .*/b\)")

    def test_files_or_lines_that_come_newest_first_are_refused(self):
        self.write("log.1", failure(0) * 5)
        self.write("log", line(900, "noise") + session(60))
        self.assertEqual((len(self.watch("log.1", "log")[0]), self.notes), (1, ""))
        self.write("reversed", session(5) + "".join(map(failure, range(4, -1, -1))))
        for arguments, cause in ((["log", "log.1"], "log.1 is older than log: .*oldest first"),
                                 (["log", "log.1", "log", "--follow"], "log.1 is older"),
                                 (["reversed"], "reversed has its newest lines first")):
            done = self.weir("logwatch", *arguments, status=1)
            self.assertRegex(done.stderr, cause)
            self.assertNotIn("break-ins", done.stdout)

    def test_a_clock_that_is_set_back_is_pointed_out_and_stops_nothing(self):
        found, _ = self.watch("-", input=attack(3590) + attack(0))
        self.assertEqual(len(found), 2)
        self.assertIn("backwards at line 7 of standard input", self.notes)

    def test_the_line_behind_a_hole_of_nuls_counts(self):
        for size in (100, 100_000, 200_000, 2_000_000):
            self.assertEqual(self.lines_found("\0" * size + attack()), [6])

    def test_a_log_with_nothing_from_sshd_is_pointed_out(self):
        self.watch("-", input=attack().replace("sshd[", "dropbear["))
        self.assertIn("no line is a failure or a login of sshd", self.notes)

    def test_an_empty_log_has_no_break_ins(self):
        for content, lines in ((b"", 0), (gzip.compress(b""), 0), (b"\n\n", 2),
                               (b"-- No entries --\n", 1)):
            self.assertEqual(self.watch(self.write("log", content)),
                             ([], {"lines": lines, "unparsed": 0, "failures": 0, "successes": 0,
                                   "suspects": 0, "breakins": 0}))

    def test_months_in_another_language_get_their_remedy(self):
        remedy = "LC_ALL=C.*journalctl -o short-iso"
        for date in ("Dez 24", "M\u00e4r  3", "janv. 08", "10\u6708 08"):
            self.write("log", failure(0, date=date))
            self.assertRegex(self.weir("logwatch", "log", status=1).stderr, remedy)
        self.write("log", failure(0, date="Apr 30") + failure(0, date="Mai 01") * 2)
        self.assertRegex(self.weir("logwatch", "log", status=1).stderr, "line 2 .*" + remedy)
        self.assertEqual(self.lines_found(failure(0)[1:] + attack()), [7])
        self.watch("-", input=failure(0) + failure(0, date="Jun 31"))
        self.assertNotRegex(self.notes, remedy)

    def test_names_stay_plain_text(self):
        log = attack(user='\x1b[2J"\\<b>\r\0#').encode().replace(b"#", b"\xff")
        found, _ = self.watch(self.write("log", log))
        self.assertEqual(found[0]["user"], '\x1b[2J"\\<b>\r\0\ufffd')
        self.assertIn('\\x1b[2J"\\<b>\\x0d\\x00\\xff\n', self.weir("logwatch", "log").stdout)


class Failures(LogTest):
    def test_a_file_without_a_readable_line_is_an_error_and_no_summary(self):
        self.write("good", attack())
        for content in (b"hello\n", bytes(range(256)) * 99, attack().encode("utf-16-le")):
            self.write("bad", content)
            done = self.weir("logwatch", "bad", status=1)
            self.assertEqual(done.stdout, "")
            self.assertRegex(done.stderr, "bad has no line that starts with a timestamp")
        done = self.weir("logwatch", "bad", "good", status=1)
        self.assertIn("192.0.2.9", done.stdout)
        self.assertNotIn("break-ins", done.stdout)

    def test_a_missing_file_is_named_before_any_other_is_read(self):
        done = self.weir("logwatch", self.write("log", attack()), "absent", status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("cannot read absent: No such file or directory", done.stderr)

    def test_break_ins_before_damage_are_printed_and_the_damage_is_named(self):
        stored = gzip.compress((attack() + line(9, "noise") * 50_000).encode())[:-20]
        self.write("log.gz", stored)
        done = self.weir("logwatch", "log.gz", "--format", "json", status=1)
        self.assertRegex(done.stdout, r'\A{"line": 6, .*}\n\Z')
        self.assertIn(f"log.gz: gzip data is truncated at offset {len(stored)}", done.stderr)

    def test_bad_flags_are_refused_with_the_valid_choices(self):
        self.write("log", attack())
        for flags, hint in (("log --rule x", "sample"), ("log --attempts 0", "1000"),
                            ("log --seconds 0", "--seconds"), ("", "--listen"),
                            ("--listen 70000", "65535"), ("log --listen 0", "not both"),
                            ("log --pin nobody=0", "rule")):
            self.assertIn(hint, self.weir("logwatch", *flags.split(), status=2).stderr)

    def test_a_closed_standard_stream_is_an_error_and_no_hang(self):
        self.write("log", "junk\n" + attack())
        for stream, name, message in ((0, "-", "read standard input"),
                                      (1, "log", "write to standard output")):
            done = self.weir("logwatch", name, status=1, timeout=20,
                             preexec_fn=lambda: os.close(stream))
            self.assertRegex(done.stderr, f"cannot {message}.*: Bad file descriptor")
        self.assertEqual(self.watch("log", preexec_fn=lambda: os.close(2))[1]["breakins"], 1)

    def test_a_full_disk_is_an_error_and_a_closed_pipe_a_quiet_end(self):
        self.write("log", failure(0) * 5 + accepted(1) * 20_000)
        with open("/dev/full", "w") as full:
            done = self.weir("logwatch", "log", stdout=full, status=1)
        self.assertIn("No space left", done.stderr)
        unread, pipe = os.pipe()
        os.close(unread)
        self.addCleanup(os.close, pipe)
        self.assertEqual(self.weir("logwatch", "log", "--follow", stdout=pipe).stderr, "")


class Limits(LogTest):
    def watch_flood(self, log, *flags):
        """As `watch`, and checks the peak memory, which is read once the last alert is out."""
        command = [harness.WEIR, "logwatch", "-", "--format", "json", "--width", "2", *flags]
        with subprocess.Popen(command, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            process.stdin.write(log)
            process.stdin.flush()
            self.assertTrue(select.select([process.stdout], [], [], 30)[0], "no alert came")
            self.assertIn('"user": "last"', process.stdout.readline())
            proc = pathlib.Path(f"/proc/{process.pid}")
            peak_kib = int((proc / "status").read_text().split("VmHWM:")[1].split()[0])
            if not harness.sanitized():
                self.assertLess(peak_kib, 64 << 10)
            notes = process.communicate(timeout=60)[1]
            self.assertEqual(process.returncode, 1 if notes else 0)
            return notes

    def test_hosts_that_fall_silent_expire_unnoticed(self):
        log = "".join(failure(n // 3 % 36_000, f"h{n}", date=f"Jun {8 + n // 108_000}")
                      for n in range(250_000))
        last = attack(user="last").replace("Jun  8", "Jun 11")
        self.assertEqual(self.watch_flood(log + last), "")

    def test_a_flood_of_names_is_bounded_and_an_error_and_spares_an_active_host(self):
        flood = [failure(0, f"h{n}", f"u{n}") for n in range(250_000)]
        for place in range(0, len(flood), 50_000):
            flood[place] = failure(0, user="last")
        log = "".join(flood)
        for rule in ("host", "sample"):
            self.assertIn("100000", self.watch_flood(log + session(1, "last"), "--rule", rule))
            self.assertIn("100000", self.watch_flood(log + attack(user="last"), "--rule", rule,
                                                     "--attempts", "1"))


if __name__ == "__main__":
    unittest.main()
