"""The host rule counts attempts, in whatever lines sshd, PAM and syslog write them down."""

import itertools
import random
import unittest

from logs import LogTest, accepted, failure, line, session

ADDRESS = "198.51.100.23"
NAME = "gate.example.org"


def connection(start, number, wrong, right, directory=None, interactive=False, rhost=ADDRESS):
    """The timed lines of a client that gives `wrong` passwords, and then perhaps the right one."""
    method = "keyboard-interactive/pam" if interactive else "password"
    fields = f"logname= uid=0 euid=0 tty=ssh ruser= rhost={rhost}  user=kim"
    lines = []

    def log(second, message, process=number):
        lines.append((second, line(second, message, f"sshd[{process}]")))

    unix_failures = wrong + (right and directory is not None)
    for attempt in range(wrong + right):
        now, good = start + 3 * attempt, attempt == wrong
        child = number + 1 + attempt if interactive else number
        if attempt < unix_failures and (interactive or attempt == 0):
            log(now, f"pam_unix(sshd:auth): authentication failure; {fields}", child)
        if directory == "sss":
            log(now, f"pam_sss(sshd:auth): authentication {'success' if good else 'failure'}; "
                + fields, child)
        if good:
            log(now, f"Accepted {method} for kim from {ADDRESS} port 50022 ssh2")
            log(now, "pam_unix(sshd:session): session opened for user kim by (uid=0)")
            continue
        if interactive:
            log(now + 2, f"error: PAM: Authentication failure for kim from {rhost}")
        if not interactive or attempt >= 2:
            log(now + 2, f"Failed {method} for kim from {ADDRESS} port 50022 ssh2")
    end = start + 3 * wrong + 900 * right
    if not right:
        log(end, f"Connection closed by authenticating user kim {ADDRESS} port 50022 [preauth]")
    if unix_failures > 1 and not interactive:
        log(end, f"PAM {unix_failures - 1} more authentication failures; {fields}")
    return lines


def merged(*connections):
    return "".join(text for _, text in sorted(sum(connections, []), key=lambda each: each[0]))


class AttemptsTest(LogTest):
    def counts(self, log, *flags):
        summary = self.watch(self.write("log", log), *flags)[1]
        return summary["failures"], summary["suspects"], summary["breakins"]


class Servers(AttemptsTest):
    SETUPS = [dict(directory=directory, interactive=interactive, rhost=rhost)
              for directory, interactive, rhost
              in itertools.product((None, "sss", "ldap"), (False, True), (ADDRESS, NAME))]

    def test_every_wrong_password_counts_once_and_no_right_one_counts(self):
        stories = {"good logins": ([(0, True)] * 7, (0, 0, 0)),
                   "typos": ([(3, False), (1, True), (0, True), (0, True)], (4, 0, 0)),
                   "an attack": ([(3, False), (2, False), (0, True)], (5, 1, 1)),
                   "one connection": ([(5, True)], (5, 1, 1))}
        for setup, (name, (story, expected)) in itertools.product(self.SETUPS, stories.items()):
            with self.subTest(name, **setup):
                starts = itertools.accumulate((3 * wrong + 4 for wrong, _ in story), initial=0)
                log = merged(*(connection(start, 100 + 10 * start, wrong, right, **setup)
                               for start, (wrong, right) in zip(starts, story)))
                self.assertEqual(self.counts(log), expected)

    def test_overlapping_connections_count_their_wrong_passwords(self):
        choose = random.Random(1).randrange
        for setup in self.SETUPS[:8]:
            with self.subTest(**setup):
                story = [(choose(200), 100 + 10 * n, choose(4), choose(2) == 1) for n in range(40)]
                log = merged(*(connection(*each, **setup) for each in story))
                self.assertEqual(self.counts(log)[0], sum(each[2] for each in story))

    def test_good_logins_at_the_same_moment_are_no_attack(self):
        for directory in ("sss", "ldap"):
            logins = [connection(0, 100 + n, 0, True, directory) for n in range(8)]
            log = "".join(text for step in zip(*logins) for _, text in step)
            self.assertEqual(self.counts(log), (0, 0, 0))

    def test_a_client_that_tries_both_methods_makes_the_sum_of_its_attempts(self):
        log = merged(connection(0, 100, 3, False, interactive=True), connection(9, 100, 2, True))
        self.assertEqual(self.counts(log), (5, 1, 1))

    def test_a_log_of_sshd_alone_or_of_the_modules_alone_is_enough(self):
        for setup, modules in itertools.product(self.SETUPS[:8], (False, True)):
            log = merged(connection(0, 100, 3, False, **setup),
                         connection(9, 200, 2, False, **setup),
                         connection(20, 300, 0, True, **setup))
            kept = [each for each in log.splitlines(True)
                    if ("logname=" in each or "session" in each) == modules]
            with self.subTest(modules=modules, **setup):
                self.assertEqual(self.counts("".join(kept)), (5, 1, 1))


class Hosts(AttemptsTest):
    ERRORS = "".join(line(n, f"error: PAM: Authentication failure for kim from {NAME}",
                          f"sshd[{100 + n}]") for n in range(5))

    def test_the_user_ties_an_address_to_a_suspect_that_has_only_a_name(self):
        found, _ = self.watch("-", input=self.ERRORS + accepted(9, ADDRESS, "kim"))
        self.assertEqual([(each["host"], each["user"]) for each in found], [(NAME, "kim")])
        by_key = accepted(9, ADDRESS, "kim").replace("password", "publickey")
        self.assertEqual(self.lines_found(self.ERRORS + accepted(9, ADDRESS, "lee") + by_key), [])

    def test_a_suspect_whose_address_is_known_is_no_other_host(self):
        log = self.ERRORS + line(5, f"Disconnected from authenticating user kim {ADDRESS} port 9",
                                 "sshd[104]")
        self.assertEqual(
            self.lines_found(log + accepted(9, "192.0.2.1", "kim") + accepted(9, ADDRESS)), [8])

    def test_an_address_is_the_same_host_when_it_is_mapped_to_ipv6(self):
        self.assertEqual(self.lines_found(failure(0) * 5 + accepted(1, "::ffff:192.0.2.9")), [6])


class Repeats(AttemptsTest):
    FAILED = line(0, "Failed password for root from 192.0.2.9 port 7 ssh2")

    def test_a_repeated_last_message_counts_under_any_header(self):
        for text in ("box last message repeated 4 times", "last message repeated 4 times",
                     "box rsyslogd[3]: last message repeated 4 times",
                     "box sshd[71]:  last message repeated 4 times",
                     "--- last message repeated 4 times ---"):
            log = f"{self.FAILED}Jun  8 10:00:20 {text}\n{accepted(21)}"
            self.assertEqual(self.counts(log), (5, 1, 1), text)

    def test_only_a_failure_on_the_last_line_of_that_machine_is_repeated(self):
        repeat = line(9, "last message repeated 2 times", "syslogd")
        self.assertEqual(self.counts(self.FAILED + repeat * 2), (5, 1, 0))
        for log in (line(1, "tick", "cron") + repeat, repeat.replace("box", "other"),
                    repeat.replace("syslogd", "kim")):
            self.assertEqual(self.counts(self.FAILED + log), (1, 0, 0))
        self.assertEqual(self.counts(failure(0) + repeat * 2 + session(9), "--rule", "sample"),
                         (1, 0, 0))

    def test_machines_repeat_their_own_lines_wherever_the_log_is_cut(self):
        def on(machine, text):
            return text.replace("box", machine)

        def repeat(times):
            return f"Jun  8 10:00:00 box last message repeated {times} times\n"

        tick = line(0, "tick", "cron")
        lines = [self.FAILED, on("two", self.FAILED), on("three", tick), on("three", repeat(1000)),
                 repeat(10), on("two", tick), on("two", repeat(1000)), repeat(20),
                 on("", repeat(100)).replace("  last", " last"), tick, repeat(1000)]
        for cut in range(len(lines)):
            _, summary = self.watch(self.write("a", "".join(lines[:cut])),
                                    self.write("b", "".join(lines[cut:])))
            self.assertEqual(summary["failures"], 132, cut)

    def test_the_line_before_may_be_in_another_file(self):
        self.write("old", self.FAILED)
        log = line(9, "last message repeated 4 times", "syslogd") + accepted(10)
        self.assertEqual(self.watch("old", "-", input=log)[1]["breakins"], 1)


if __name__ == "__main__":
    unittest.main()
