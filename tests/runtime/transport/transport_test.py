"""A user's graph on several processes, and the same on several ranks."""

import concurrent.futures
import itertools
import json
import os
import random
import signal
import subprocess
import time
import unittest

import harness
import jobs
from jobs import JOB

ENDLESS = 10**15


def lines(copies=lambda number: 1):
    for number in itertools.count(1):
        yield (f"{number}\n" * copies(number) + f"signal {number}\n" * (number % 7 == 0)
               + "signal 0\n" * (number % 700 == 0))


def expected(count, **options):
    return "".join(itertools.islice(lines(**options), count))


class AnyTransport:
    """What holds however the processes are started."""

    def job(self, count, *arguments, **options):
        return self.run_program(*self.launch(count, JOB, *arguments), **options)

    def start(self, *arguments, stdout=None):
        with open(self.folder / "output", "w") as output:
            return jobs.Running(self, self.launch(3, JOB, *arguments), 3, stdout or output)

    def apart(self):
        return self.write("apart.toml", "format_version = 1\nworker = [{process = 1, nodes = "
                          "['count', 'pass']}, {process = 2, nodes = ['change']}]")

    def output(self):
        return (self.folder / "output").read_text()

    def assert_prefix(self, output):
        self.assertTrue(expected(output.count("\n") + 1).startswith(output), output[-99:])

    def assert_said_once(self, errors, message):
        said = [line for line in errors.splitlines()
                if line.startswith("test_job: ") or line.startswith("weir: ")]
        said = [line for line in said if "warning" not in line]
        self.assertEqual(len(said), 1, errors)
        self.assertIn(message, said[0])

    def test_items_and_signals_keep_their_places(self):
        self.write("idle.toml", "format_version = 1\nbuffer = 7\nworker = [{process = 2, "
                   "nodes = ['count', 'pass']}, {process = 0, nodes = ['change', 'print']}]")
        for count, flags in ((2, []), (3, ["--buffer", 1]), (3, ["--plan", "idle.toml"])):
            done = self.job(count, "chain", 20000, *flags)
            self.assertTrue(done.stdout == expected(20000) + "end\n")
            self.assert_said_once(done.stderr, "returned")

    def test_items_with_a_codec_pass_through_a_region_whatever_their_size(self):
        right = expected(20000, copies=lambda number: number % 3) + "end\n"
        for count, flags in ((2, ["--width", 2]), (3, ["--width", 5, "--buffer", 1])):
            self.assertTrue(self.job(count, "words", 20000, *flags).stdout == right)

    def test_a_type_that_cannot_cross_is_refused_with_its_edge(self):
        self.assert_said_once(self.job(2, "views", 9, status=1).stderr, "edge 'make->drop'")

    def test_a_codec_that_does_not_read_what_it_wrote_ends_the_job(self):
        self.assert_said_once(self.job(2, "lossy", 9, status=1).stderr, "read less than it wrote")

    def test_a_codec_that_throws_ends_the_job_after_all_that_came_before_it(self):
        plan = self.write("plan.toml", "format_version = 1\nworker = [{process = 1, nodes = "
                          "['count']}, {process = 0, nodes = ['measure.deal', 'print']}]")
        done = self.job(2, "unsendable", 500, "--plan", plan, "--width", 1, status=1)
        self.assert_said_once(done.stderr, "'count->measure.deal': no luck")
        self.assertTrue(done.stdout == expected(499, copies=lambda number: number % 3))

    def test_an_exception_ends_the_job_after_all_that_came_before_it(self):
        done = self.job(3, "throw", 5000, "--plan", self.apart(), status=1)
        self.assert_said_once(done.stderr, "node 'change': no luck")
        self.assertTrue(done.stdout == expected(4999))

    def test_what_came_before_a_failure_arrives_however_long_a_sink_stalls(self):
        plan = self.write("plan.toml", "format_version = 1\nworker = [{process = 1, nodes = "
                          "['count', 'change', 'pass']}, {process = 2, nodes = ['print']}]\n"
                          "[buffers]\n'pass->print' = 4")
        done = self.job(3, "stalled-throw", 5000, "--plan", plan, status=1)
        self.assert_said_once(done.stderr, "node 'change': no luck")
        self.assertTrue(done.stdout == expected(4999))

    def test_no_sink_sees_the_end_while_a_branch_in_another_process_can_still_fail(self):
        plan = self.write("plan.toml", "format_version = 1\nworker = [{process = 1, nodes = "
                          "['print']}, {process = 2, nodes = ['change', 'drop']}]")
        done = self.job(3, "fork", 100, "--plan", plan, status=1)
        self.assert_said_once(done.stderr, "node 'change': no luck")
        self.assertEqual(done.stdout, expected(100))

    def test_a_node_that_finishes_at_a_failure_does_not_hide_it_from_another_process(self):
        plan = self.write("plan.toml", "format_version = 1\nworker = [{process = 1, nodes = "
                          "['count', 'relay']}, {process = 0, nodes = ['print']}]")
        done = self.job(2, "relay", 5, "--plan", plan, status=1)
        self.assert_said_once(done.stderr, "node 'count': no luck")
        self.assertEqual(done.stdout, "")

    def test_merges_that_hold_each_other_back_finish(self):
        plan = self.write("plan.toml", "format_version = 1\nworker = [{process = 0, nodes = "
                          "['a2', 'merge1']}, {process = 1, nodes = ['b2', 'merge0']}]")
        done = self.job(2, "crossed", 1000000, "--plan", plan)
        self.assertEqual(sorted(done.stdout.split()), ["1000000", "1000000", "end", "end"])

    def test_random_graphs_side_by_side_equal_their_models(self):
        for count, flags in ((2, ["--width", 2]), (3, ["--width", 3, "--buffer", 50])):
            self.assertEqual(self.job(count, "random", 16, *flags).stdout, "whole\n" * 32)

    def test_a_random_graph_that_fails_gives_a_prefix_and_no_end(self):
        for seed in range(int(os.environ.get("WEIR_FAILING_GRAPHS", 4))):
            done = self.job(2 + seed % 2, "failing-random", seed, status=1)
            self.assert_said_once(done.stderr, "a planted failure")
            self.assertEqual(done.stdout, "", f"seed {seed}")

    def test_a_sink_stops_a_source_in_another_process(self):
        self.write("plan.toml", "format_version = 1\n"
                   "worker = [{process = 1, nodes = ['count']}, {process = 2, nodes = ['print']}]")
        output = self.job(3, "stop", 1000, "--plan", "plan.toml").stdout
        self.assertTrue(output.endswith("\nend\n"))
        self.assert_prefix(output[:-4])

    def test_ctrl_c_ends_a_silent_job_in_order(self):
        running = self.start("silence", 0)
        jobs.wait_until(self.output)
        os.killpg(running.launcher.pid, signal.SIGINT)
        self.assert_said_once(running.wait()[1], "interrupted")
        self.assertEqual(self.output(), "1\nend\n")

    def test_an_interrupt_of_process_0_or_sigterm_to_all_drains_a_busy_job(self):
        for number, count in ((signal.SIGINT, 1), (signal.SIGTERM, 3)):
            running = self.start("slow-count", ENDLESS)
            jobs.wait_until(self.output)
            for pid in reversed(running.pids[:count]):
                os.kill(pid, number)
            self.assert_said_once(running.wait()[1], "interrupted")
            self.assertTrue(self.output().endswith("\nend\n"))
            self.assert_prefix(self.output()[:-4])

    def test_one_profile_covers_the_job_and_names_the_slow_node(self):
        self.job(3, "crawl-change", 210, "--profile", "profile.json")
        profile = json.loads((self.folder / "profile.json").read_text())
        self.assertEqual(profile["bottleneck"]["node"], "change")
        self.assertEqual({node["process"] for node in profile["nodes"]}, {0, 1, 2})
        self.assertEqual([(edge["items"], edge["signals"]) for edge in profile["edges"]],
                         [(210, 30)] * 3)

    def test_a_plan_with_more_processes_than_exist_is_refused(self):
        self.write("plan.toml", "format_version = 1\n[[worker]]\nprocess = 2\nnodes = ['count']")
        done = self.job(2, "chain", 9, "--plan", "plan.toml", status=1)
        self.assert_said_once(done.stderr, "plan.toml, line 3: there is no process 2")

    def test_a_printed_plan_runs(self):
        plan = self.job(3, "chain", 9, "--dry-run").stdout
        self.assertEqual(plan.count("format_version"), 1)
        self.write("plan.toml", plan)
        self.assertEqual(self.job(3, "chain", 9, "--plan", "plan.toml").stdout,
                         expected(9) + "end\n")

    def test_a_silent_job_sleeps_and_its_workers_are_on_allowed_cpus(self):
        running = self.start("silence", 0)
        jobs.wait_until(self.output)
        time.sleep(0.5)
        before = sum(map(jobs.cpu_seconds, running.pids))
        time.sleep(1)
        self.assertLess(sum(map(jobs.cpu_seconds, running.pids)) - before, 0.1)
        for worker in itertools.chain(*map(jobs.workers_of, running.pids)):
            self.assertIn(os.sched_getaffinity(worker), [{cpu} for cpu in harness.CPUS])

    def test_a_paused_process_is_not_dead(self):
        running = self.start("slow-count", 3000)
        os.kill(running.pids[1], signal.SIGSTOP)
        time.sleep(0.6)
        os.kill(running.pids[1], signal.SIGCONT)
        self.assertEqual(running.wait()[0], 0)
        self.assertTrue(self.output() == expected(3000) + "end\n")

    def kill_at_random(self, seed):
        victim = seed % 3
        running = self.start("slow-change" if seed % 4 < 2 else "slow-count", ENDLESS)
        time.sleep(random.Random(seed).uniform(0, 0.3))
        os.kill(running.pids[victim], signal.SIGUSR1 if seed % 2 else signal.SIGKILL)
        status, errors = running.wait(seconds=5)
        self.assertNotEqual(status, 0)
        self.assertRegex(errors, self.death.format(number=victim, pid=running.pids[victim]))
        self.assert_prefix(self.output())

    def test_any_process_killed_ends_the_job_and_is_named(self):
        # Each job waits a second or two before it gives up, so they run side by side.
        cases = [type(self)() for _ in range(int(os.environ.get("WEIR_KILLS", 3)))]
        for case in cases:
            case.setUp()
            self.addCleanup(case.doCleanups)
        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            list(pool.map(type(self).kill_at_random, cases, itertools.count()))


class ProcessTest(AnyTransport, harness.ProgramTest):
    launch = staticmethod(jobs.on_processes)
    death = r"process {number} \(pid {pid}, running [a-z, ]+\) died"

    def test_a_process_that_exits_early_has_died(self):
        done = self.job(3, "exit", 5000, "--plan", self.apart(), status=1)
        self.assert_said_once(done.stderr, "running change) died with exit status 0")
        self.assert_prefix(done.stdout)

    def test_after_a_failure_a_stuck_process_is_killed_but_not_one_that_waits_to_print(self):
        plan = self.write("plan.toml", "format_version = 1\nworker = [{process = 1, nodes = "
                          "['change']}, {process = 2, nodes = ['print']}]")
        command = self.launch(3, JOB, "buffered-throw", 50000, "--plan", plan)
        with subprocess.Popen(map(str, command), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              text=True) as unread:
            first = unread.stdout.read(1)  # the process has come to its last flush
            errors = self.job(3, "stuck", 50, "--plan", plan, status=1, timeout=30).stderr
            time.sleep(0.5)
            output = first + unread.stdout.read()
        self.assert_said_once(errors, "node 'count': no luck")
        self.assertIn("running change) was stuck after the failure, and has been killed", errors)
        self.assertEqual(unread.returncode, 1)
        self.assertTrue(output == expected(49999))

    def test_a_region_has_more_rings_than_a_process_may_have_mappings(self):
        done = self.job(2, "words", 9, "--width", 33000, "--buffer", 1)
        self.assertEqual(done.stdout, expected(9, copies=lambda number: number % 3) + "end\n")

    def test_no_segment_has_a_name_that_could_be_left_behind(self):
        for pid in self.start("silence", 0).pids:
            self.assertNotIn("/dev/shm", jobs.read_proc(pid, "maps"))


@unittest.skipUnless(jobs.HAS_MPI, "built without MPI")
class RankTest(AnyTransport, harness.ProgramTest):
    launch = staticmethod(jobs.on_ranks)

    @property
    def death(self):
        # Under Open MPI 5, a rank that finds the dead one's socket closed may abort first.
        return "rank {number} with PID" + ("" if jobs.has_open_mpi_4() else "|in Socket closed")

    def kill_at_random(self, seed):
        if not jobs.has_open_mpi_4():  # a later mpirun may add an empty line when a rank aborts
            self.launch = lambda count, *command: jobs.on_ranks(
                count, "sh", "-c", 'exec "$@" >> output', "sh", *command)
        super().kill_at_random(seed)

    def test_ctrl_c_ends_a_silent_job_in_order(self):
        if not jobs.has_open_mpi_4():  # whose mpirun is the last to pass output on after Ctrl-C
            self.launch = lambda count, *command: jobs.on_ranks(
                count, "sh", "-c", 'exec "$@" >> output 2>> errors', "sh", *command)
        super().test_ctrl_c_ends_a_silent_job_in_order()

    def pair(self, first, second, status=1):
        return self.run_program(*jobs.MPIRUN, "-np", 1, *first, "--mpi", ":",
                                "-np", 1, *second, "--mpi", status=status)

    def test_ranks_that_disagree_on_the_plan_say_where(self):
        done = self.pair([JOB, "chain", 9, "--buffer", 8], [JOB, "chain", 9, "--buffer", 9])
        self.assert_said_once(done.stderr, "'\"count->change\" = 8' where rank 1 has")

    def test_ranks_that_disagree_on_the_version_name_both(self):
        other = self.write("other", JOB.read_bytes().replace(b", protocol 1", b", protocol 0"))
        other.chmod(0o755)
        done = self.pair([JOB, "chain", 9], [other, "chain", 9])
        self.assert_said_once(done.stderr, "protocol 1', rank 1 is 'weir")

    def test_a_plan_file_that_one_rank_lacks_ends_the_job(self):
        done = self.pair([JOB, "chain", 9], [JOB, "chain", 9, "--plan", "none.toml"])
        self.assert_said_once(done.stderr, "rank 1: cannot read none.toml")

    def test_a_profile_that_cannot_be_written_ends_the_job_before_it_runs(self):
        done = self.job(2, "chain", 9, "--profile", "no/profile.json", status=1)
        self.assert_said_once(done.stderr, "no/profile.json")
        self.assertEqual(done.stdout, "")

    def test_a_silent_rank_is_named_and_ends_the_job_only_at_the_limit(self):
        running = self.start("silence", 0, "--rank-timeout", 4)
        note = "rank 0 has heard nothing from rank 2 on "
        os.kill(running.pids[2], signal.SIGSTOP)
        jobs.wait_until(lambda: note in running.errors.read_text())
        os.kill(running.pids[2], signal.SIGCONT)
        jobs.wait_until(lambda: "rank 0 hears from rank 2 again" in running.errors.read_text())
        os.kill(running.pids[2], signal.SIGSTOP)
        status, errors = running.wait()
        self.assertEqual(status, 1)
        self.assertRegex(errors, "from rank 2 on .* the limit of --rank-timeout")
        self.assertEqual(self.output(), "1\n")

    def test_each_rank_pins_inside_the_cpus_that_it_was_given(self):
        first, last = harness.CPUS[0], harness.CPUS[-1]
        plan = self.pair(*(["taskset", "-c", cpu, JOB, "chain", 9, "--dry-run"]
                           for cpu in (last, first)), status=0).stdout
        self.assertRegex(plan, rf"(?s)process = 0[^\n]*\ncpu = {last}\n"
                               rf".*process = 1[^\n]*\ncpu = {first}\n")


@unittest.skipIf(os.environ.get("WEIR_HAS_MPI", "1") == "1", "built with MPI")
class NoMpiTest(harness.ProgramTest):
    def test_a_build_without_mpi_says_so(self):
        self.assertIn("built without MPI",
                      self.run_program(JOB, "chain", 9, "--mpi", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
