"""What `weir logwatch` finds."""

import datetime
import gzip
import unittest

import harness
import model
from logs import LogTest, accepted, attack, failure, line, session


class AgainstTheModel(LogTest):
    def test_both_rules_agree_with_the_model_on_generated_logs(self):
        starts = [(2023, 12, 31, 22), (2023, 2, 28, 22), (2024, 2, 28, 22), (2024, 2, 29, 22)]
        settings = [(5, 60), (2, 9), (1, 1), (9, 150)]
        for seed, (start, (needed, seconds)) in enumerate(zip(starts, settings)):
            for dated in (False, True):
                log, attempts = model.generate(seed, 8000, datetime.datetime(*start), dated)
                path = self.write("log", log)
                for name, rule in model.RULES.items():
                    with self.subTest(seed=seed, dated=dated, rule=name):
                        expected, counts = rule(attempts, needed, seconds)
                        self.assertGreater(len(expected), 10)
                        found, summary = self.watch(path, "--rule", name, "--attempts", needed,
                                                    "--seconds", seconds, "--width", seed + 1)
                        self.assertEqual(found, expected)
                        self.assertEqual(summary, {"lines": 8000, "unparsed": 0,
                                                   "breakins": len(expected), **counts})


class Edges(LogTest):
    def test_a_window_must_span_less_than_the_seconds_and_a_login_may_come_at_them(self):
        for rule in model.RULES:
            for last, login, found in ((59, 119, [6]), (60, 60, []), (59, 120, []), (59, 58, [])):
                log = failure(0) * 4 + failure(last) + session(login)
                self.assertEqual(self.lines_found(log, "--rule", rule), found)

    def test_only_the_sample_rule_uses_a_suspect_up(self):
        log = attack() + session(2)
        self.assertEqual(self.lines_found(log, "--rule", "sample"), [6])
        self.assertEqual(self.lines_found(log), [6, 7])

    def test_an_attempt_that_logs_both_kinds_of_failure_counts_once(self):
        both = failure(0) + line(0, "Failed password for root from 192.0.2.9 port 1 ssh2")
        self.assertEqual(self.lines_found(both * 4 + accepted(1)), [])
        self.assertEqual(self.lines_found(both * 5 + accepted(1)), [11])

    def test_an_accepted_excuses_only_the_next_session_of_its_process(self):
        log = (failure(0) * 5 + accepted(1, host="198.51.100.1") + session(1, program="sshd[72]")
               + session(1) + session(2))
        self.assertEqual(self.lines_found(log), [7, 9])

    def test_failures_from_before_a_clock_was_set_back_make_no_window(self):
        for rule in model.RULES:
            log = failure(500) * 4 + failure(0) + session(1)
            self.assertEqual(self.lines_found(log, "--rule", rule), [])

    def test_any_line_on_29_february_makes_it_a_leap_year(self):
        before = failure(13 * 3600 + 3590, date="Feb 28") * 5
        after = session(0, date="Mar  1").replace("10:00:00", "00:00:10")
        self.assertEqual(self.lines_found(before + after), [6])
        self.assertEqual(self.lines_found(before + line(0, "tick", "cron", "Feb 29") + after), [])

    def test_a_huge_repeat_count_costs_no_time(self):
        repeated = line(0, "message repeated 1000000000000 times: "
                           "[ Failed password for root from 192.0.2.9 port 1 ssh2]")
        found, summary = self.watch(self.write("log", repeated * 1000 + accepted(1)), timeout=30)
        self.assertEqual((len(found), summary["failures"]), (1, 10**15))


class Placements(LogTest):
    def test_every_placement_prints_the_same_bytes(self):
        log, _ = model.generate(9, 20000, datetime.datetime(2024, 5, 5), False)
        path = self.write("log.gz", gzip.compress(log.encode(), 1))
        for rule in model.RULES:
            expected = self.weir("logwatch", path, "--rule", rule).stdout
            for flags in (["--cpus", harness.CPUS[0]], ["--width", 5, "--buffer", 1],
                          ["--processes", 2], ["--processes", 3, "--width", 3]):
                with self.subTest(rule=rule, flags=flags):
                    done = self.weir("logwatch", path, "--rule", rule, *flags)
                    self.assertEqual(done.stdout, expected)

    def test_the_real_log_has_its_three_break_ins_at_every_width(self):
        path = self.real_data("logs/messages.gz")
        expected = [(10151, "203.0.113.1", "ftp"), (16366, "203.0.113.7", "root"),
                    (19698, "host11.example.net", "root")]
        for cpus in (harness.CPUS[:1], harness.CPUS[:2]):
            for width in range(1, 8):
                for rule in ("host", "sample"):
                    found, summary = self.watch(path, "--rule", rule, "--width", width,
                                                "--cpus", ",".join(map(str, cpus)))
                    self.assertEqual([(f["line"], f["host"], f["user"]) for f in found], expected)
                self.assertEqual(summary, {"lines": 19855, "unparsed": 0, "failures": 11323,
                                           "successes": 26, "suspects": 2231, "breakins": 3})


if __name__ == "__main__":
    unittest.main()
