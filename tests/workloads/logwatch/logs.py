"""Small logs, and a base class that runs `weir logwatch` on them."""

import json

import harness


def line(second, message, program="sshd[71]", date="Jun  8"):
    clock = f"{10 + second // 3600}:{second // 60 % 60:02}:{second % 60:02}"
    return f"{date} {clock} box {program}: {message}\n"


def failure(second, host="192.0.2.9", user="root", **header):
    return line(second, "pam_unix(sshd:auth): authentication failure; logname= uid=0 euid=0 "
                        f"tty=ssh ruser= rhost={host}  user={user}", **header)


def accepted(second, host="192.0.2.9", user="root", **header):
    return line(second, f"Accepted password for {user} from {host} port 4025 ssh2", **header)


def session(second, user="root", **header):
    return line(second, f"pam_unix(sshd:session): session opened for user {user} by (uid=0)",
                **header)


def attack(second=0, **who):
    """Six lines, of which the last is a break-in under both rules."""
    return failure(second, **who) * 5 + session(second + 1, who.get("user", "root"))


class LogTest(harness.ProgramTest):
    def watch(self, *arguments, **options):
        """The break-ins and the summary. What went to standard error is in `self.notes`."""
        done = self.weir("logwatch", "--format", "json", *arguments, **options)
        self.notes = done.stderr
        *found, last = map(json.loads, done.stdout.splitlines())
        return found, last["summary"]

    def lines_found(self, log, *arguments):
        return [each["line"] for each in self.watch(self.write("log", log), *arguments)[0]]
