"""weir sweep, as its users run it."""

import contextlib
import csv
import io
import itertools
import json
import os
import re
import signal
import statistics
import subprocess
import time
import unittest

from harness import CPUS, ROOT, WEIR, ProgramTest

ONE_POINT = ("--engines", "tuned", "--modes", "credit", "--zeros", 0.5)


class SweepTest(ProgramTest):
    def sweep(self, *flags, repeats=1, **options):
        return self.weir("sweep", "--repeats", repeats, "--duration", 0.0005, *flags, **options)

    def rows(self, *flags, **options):
        return json.loads(self.sweep(*flags, "--format", "json", **options).stdout)["results"]

    def test_each_point_of_the_grid_gets_one_full_row(self):
        rows = self.rows("--zeros", "0,1,0", "--buffers", "7,64", repeats=2)
        self.assertCountEqual(
            [(row["engine"], row["mode"], row["zeros"], row["buffer"]) for row in rows],
            itertools.product(("paper", "tuned"), ("nofilter", "tagging", "credit"), (0, 1),
                              (7, 64)))
        for row in rows:
            self.assertEqual(row["threshold"], row["buffer"] // 4)
            self.assertEqual(row["repeats_kept"] + row["repeats_set_aside"], 2)
            self.assertTrue(
                0 < row["lower_quartile"] <= row["values_per_second"] <= row["upper_quartile"])
            self.assertTrue(0 < row["latency_median_ns"] <= row["latency_p99_ns"])
            self.assertTrue(0 < row["paced_latency_median_ns"] <= row["paced_latency_p99_ns"])
            self.assertGreater(row["one_core_values_per_second"], 0)
            self.assertEqual([repeat["round"] for repeat in row["repeats"]], [1, 2])
            here = [each for each in row["repeats"] if each["distance"] == row["distance"]]
            rates = [each["values_per_second"] for each in here
                     if each["kept"] or not row["repeats_kept"]]
            self.assertAlmostEqual(row["values_per_second"], statistics.median(rates), delta=1)

    def test_the_other_axes_are_swept_too(self):
        rows = self.rows(*ONE_POINT, "--thresholds", "0,63", "--dataset-sizes", "3,5000",
                         "--clustering", "0,0.9", "--seed", 9)
        self.assertCountEqual(
            [(row["threshold"], row["dataset_size"], row["clustering"], row["seed"])
             for row in rows], itertools.product((0, 63), (3, 5000), (0, 0.9), (9,)))

    def test_a_mode_without_a_threshold_is_measured_once(self):
        rows = self.rows("--modes", "tagging,credit", "--zeros", 0.5, "--thresholds", "4,50%")
        self.assertCountEqual([(row["engine"], row["mode"], row["threshold"]) for row in rows], [
            ("paper", "tagging", None), ("paper", "credit", 4), ("paper", "credit", 32),
            *itertools.product(["tuned"], ("tagging", "credit"), (4, 32))])

    def test_all_modes_of_a_setting_are_offered_one_load(self):
        rows = self.rows("--engines", "paper", "--zeros", 0.9, "--thresholds", "4,8")
        [(offered, share)] = {(row["offered_values_per_second"], row["load"]) for row in rows}
        self.assertGreater(offered, 0)
        self.assertEqual(share, 0.5)

    def test_each_rate_has_a_row_and_one_that_cannot_be_carried_is_marked(self):
        flags = ("--engines", "tuned", "--zeros", 0.5, "--dataset-sizes", 16,
                 "--rates", "1k,1000G")
        rows = self.rows(*flags, "--arrivals", "poisson")
        self.assertCountEqual(
            [(row["mode"], (row["offered_values_per_second"], row["overloaded"])) for row in rows],
            itertools.product(("nofilter", "tagging", "credit"), ((1e3, False), (1e12, True))))
        for row in rows:
            self.assertEqual((row["load"], row["arrivals"]), (None, "poisson"))
            self.assertLessEqual(row["paced_values_per_second"], row["offered_values_per_second"])
        self.assertEqual(self.sweep(*flags).stdout.count("overloaded"), 3)

    def test_work_is_done_for_each_item_in_every_mode(self):
        rows = self.rows("--modes", "nofilter,tagging,credit,inband", "--zeros", 0,
                         "--dataset-sizes", 100, "--work", "0,50000", "--cpus", CPUS[0])
        self.assertEqual([row["work_ns"] for row in rows], [0] * 8 + [50000] * 8)
        for row in rows[8:]:  # v and w take turns, so 10,000 at most; a busy machine gives fewer
            self.assertLess(row["values_per_second"], 15_000)
            self.assertIsNone(row["one_core_values_per_second"])

    def test_bytes_follow_from_each_modes_layout(self):
        rows = self.rows("--engines", "tuned", "--zeros", 0.75)
        moved = {row["mode"]: row["bytes_per_value"] for row in rows}
        self.assertAlmostEqual(moved["nofilter"], 16, delta=0.1)
        self.assertAlmostEqual(moved["tagging"], 8, delta=1)
        self.assertAlmostEqual(moved["credit"], 4, delta=0.5)

    def test_ranges_are_written_out_and_shares_follow_the_buffer(self):
        rows = self.rows("--engines", "tuned", "--modes", "credit", "--zeros", "0.1:0.3:0.1",
                         "--buffers", "10:100:x10", "--thresholds", "29%,25%")
        self.assertCountEqual(
            [(row["zeros"], (row["buffer"], row["threshold"])) for row in rows],
            itertools.product((0.1, 0.2, 0.3), ((10, 2), (100, 29), (100, 25))))

    def test_counts_follow_from_each_modes_protocol(self):
        rows = self.rows("--zeros", 0, "--modes", "tagging,credit,inband,equalbytes",
                         "--cpus", CPUS[0])
        for row in rows:
            with self.subTest(row["engine"] + " " + row["mode"]):
                slot = 8 if row["mode"] in ("credit", "inband") else 16
                slots = 32 if row["mode"] == "equalbytes" else 64
                self.assertEqual(row["buffer_bytes"], slots * slot)
                messages = row["credit_messages"]
                if (row["engine"], row["mode"]) == ("paper", "credit"):
                    self.assertEqual(messages, 2 * (1024 // 17 + 1))
                    self.assertEqual(row["ring_lines"], (2 * 1024 * 8 + messages * 24) / 64)
                else:
                    self.assertAlmostEqual(row["ring_lines"], 2 * 1024 * slot / 64, delta=1.1)
                    self.assertEqual(messages > 0, row["engine"] == "tuned")
                if row["engine"] == "paper":  # each of the four ends must look once in a lap
                    self.assertGreaterEqual(row["position_reads"], 4 * 1000 / slots)

    def test_a_ring_of_one_slot_stalls_and_one_that_holds_the_whole_run_does_not(self):
        cpus = f"u={CPUS[0]},v={CPUS[-1]},w={CPUS[-1]},x={CPUS[-1]}"
        rows = self.rows("--engines", "tuned", "--modes", "inband", "--zeros", 0, "--pin", cpus,
                         "--buffers", "1,1000000", repeats=3)
        small, large = (row["sender_stalls"] for row in rows)
        if len(CPUS) > 1 and None not in (small, large):  # or the cores moved before each count
            self.assertGreater(small, 0)
            self.assertGreater(rows[0]["receiver_stalls"], 0)
        self.assertFalse(large)

    @unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
    def test_each_pin_is_a_placement_with_the_distance_of_each_edge_that_crosses(self):
        first, last = CPUS[0], CPUS[-1]
        pins = [f"u={first},v={last},w={first},x={first}", f"u={last},v={last},w={last},x={last}"]
        rows = self.rows(*ONE_POINT, "--pin", pins[0], "--pin", pins[1])
        edges = {row["placement"]: [(edge["sender"], edge["receiver"]) for edge in row["edges"]
                                    if edge["round_trip_ns"] > 0] for row in rows}
        self.assertEqual(edges, {pins[0]: [("u", "v"), ("v", "x")], pins[1]: []})

    def test_nearest_and_farthest_are_placements_too(self):
        rows = self.rows(*ONE_POINT, "--pin", "nearest", "--pin", "farthest")
        self.assertEqual([row["pin"] for row in rows], ["nearest", "farthest"])
        for row in rows:
            self.assertRegex(row["placement"], r"^u=\d+,v=\d+,w=\d+,x=\d+$")

    def test_csv_and_json_hold_the_same_facts(self):
        for name in ("out.CSV", "out.json"):
            self.assertEqual(self.sweep(*ONE_POINT, "--output", name).stdout, "")
        saved = json.loads((self.folder / "out.json").read_text())
        [row] = csv.DictReader(io.StringIO((self.folder / "out.CSV").read_text()))
        facts = {f"{part}.{name}": value for part in ("machine", "build")
                 for name, value in saved[part].items()}
        self.assertEqual(set(row), {*saved["results"][0], *facts, "finished", "rows",
                                    "format_version"})
        self.assertEqual({name: row[name] for name in facts}, facts)
        self.assertEqual((row["format_version"], saved["format_version"]), ("3", 3))
        self.assertRegex(row["repeats"], r"^1:[a-z-]+:\d+:\d+:(true|false)$")

    def test_the_saved_example_of_this_format_has_todays_members_and_opens_whole(self):
        example = ROOT / "tests" / "compatibility" / "results-3.json"
        saved = json.loads(example.read_text())["results"]
        self.assertEqual(list(self.rows(*ONE_POINT)[0]), list(saved[0]))
        done = self.weir("compare", "--format", "json", example, example.with_suffix(".csv"))
        self.assertEqual({(point["a_values_per_second"], point["ratio"])
                          for point in json.loads(done.stdout)["points"]},
                         {(row["values_per_second"], 1) for row in saved})

    def test_the_table_says_where_the_nodes_ran(self):
        cpu = CPUS[-1]
        table = self.sweep(*ONE_POINT, "--cpus", cpu, "--buffer", 32).stdout
        self.assertIn(f"placement: u={cpu},v={cpu},w={cpu},x={cpu}", table)
        self.assertRegex(table, r"tuned +credit +0.5 +32 +8 +1024 .* one-cpu")

    def test_a_dry_run_prints_a_plan_that_a_sweep_follows(self):
        pins = f"u={CPUS[-1]},v={CPUS[0]},w={CPUS[-1]},x={CPUS[0]}"
        self.write("plan.toml", self.weir("sweep", "--dry-run", "--pin", pins).stdout)
        rows = self.rows("--zeros", 0.5, "--plan", "plan.toml", "--buffers", 9)
        self.assertEqual({(row["placement"], row["buffer"]) for row in rows}, {(pins, 9)})

    def test_a_dry_run_counts_the_points_and_their_time(self):
        done = self.weir("sweep", "--dry-run", "--rates", "2M,8M", "--work", "0,200",
                         "--repeats", 100, "--duration", 1)
        self.assertRegex(done.stdout, r"^# 72 points with 100 repeats each: about 4\.\d hours")

    def test_relations_are_an_axis_also_on_a_machine_that_is_not_here(self):
        flags = ("sweep", "--topology", "package:2 l3:1 core:4 pu:1", "--pin")
        text = self.weir(*flags, "same-cache,other-package", "--dry-run").stdout
        head, near, far = text.split("# --pin ")
        self.assertIn("36 points", head)
        for plan, crosses in ((near, False), (far, True)):
            u, v = (int(re.search(rf'cpu = (\d+)\nnodes = \["{node}"', plan)[1]) for node in "uv")
            self.assertEqual(u // 4 != v // 4, crosses)
        self.assertIn("same-core", self.weir(*flags, "same-core", "--dry-run", status=2).stderr)
        self.assertIn("--dry-run", self.weir(*flags, "same-cache", status=2).stderr)

    def test_a_plan_gives_the_buffer_if_all_its_rings_agree(self):
        plan = self.weir("sweep", "--dry-run").stdout
        self.write("plan.toml", plan.replace("= 64", "= 256"))
        self.assertEqual({row["buffer"] for row in self.rows("--zeros", 0, "--plan", "plan.toml")},
                         {256})
        self.write("plan.toml", plan.replace("= 64", "= 256", 1))
        self.assertRegex(self.weir("sweep", "--plan", "plan.toml", status=1).stderr,
                         r"plan.toml, line \d+: .*one size")

    def test_ragged_real_data_is_measured_and_its_name_stays_text(self):
        name = '=HYPERLINK("x"),\x1b.csv'
        self.write(name, "1,0,0,4\n0,0\n5,nan,1,0,2,2\n")
        text = self.sweep("--input", name, "--cut", 2, "--format", "csv").stdout
        rows = list(csv.DictReader(io.StringIO(text)))
        self.assertEqual(len(rows), 6)
        self.assertEqual({(row["zeros"], row["dataset_size"], row["input"]) for row in rows},
                         {("0.5833", "4", "'=HYPERLINK(\"x\"),\\x1b.csv")})

    def test_every_flag_that_changes_the_input_is_saved(self):
        self.write("a.txt", "1 2 3\n4 5 6\n")
        flags = ("--engines", "tuned", "--modes", "credit", "--input", "a.txt")
        for given, saved in [((), ""), (("--cut", 2, "--by", "columns"), "by=columns cut=2"),
                             (("--dataset-size", 2), "dataset-size=2")]:
            self.assertEqual(self.rows(*flags, *given)[0]["input_flags"], saved)
        self.assertIn("input: a.txt, with cut=2", self.sweep(*flags, "--cut", 2).stdout)

    def test_an_input_over_the_limit_is_refused_unless_its_first_datasets_are_asked_for(self):
        self.write("long.bin", b"\0\1" * 2 + b"\1" * 2**20)
        flags = ("--engines", "tuned", "--modes", "credit", "--input", "long.bin",
                 "--dtype", "uint8", "--dataset-size", 1)
        self.assertRegex(self.sweep(*flags, status=1).stderr, "long.bin: .*--datasets 1048576")
        [row] = self.rows(*flags, "--datasets", 4)
        self.assertEqual((row["zeros"], row["input_flags"]),
                         (0.5, "dataset-size=1 datasets=4 dtype=uint8"))

    def test_telescope_data_is_measured(self):
        rows = self.rows("--input", self.real_data("arrays/fact_images.npy"), "--cut", 7)
        self.assertEqual({(round(row["zeros"], 2), row["dataset_size"]) for row in rows},
                         {(0.87, 1440)})

    def test_bad_flags_are_refused_with_the_valid_choices(self):
        for flags, message in [
                (("--zeros", "1.5"), "--zeros.*0 to 1"),
                (("--zeros", "nan"), "--zeros"),
                (("--zeros", "0,,1"), "--zeros"),
                (("--zeros", "0:1"), "--zeros.*range such as 0:0.9:0.1"),
                (("--zeros", "0:2:1"), "--zeros.*0 to 1"),
                (("--thresholds", "100%"), "deadlock"),
                (("--rates", "0"), "--rates.*500k"),
                (("--rates", "2M,-1"), "--rates"),
                (("--rates", "10"), "--rates.*60 seconds: choose 35 or more"),
                (("--rates", "2M", "--load", "0.5"), "--rates or --load, not both"),
                (("--load", "0"), "--load.*0.01 to 0.99"),
                (("--arrivals", "bursts"), "--arrivals.*even or poisson"),
                (("--work", "-1"), "--work.*0 to"),
                (("--work", "1e9"), "--work.*0 to"),
                (("--work", "0:99:1", "--rates", "1M:99M:1M"), "limit of 10000 points"),
                (("--datasets", "3"), "--datasets.*--input"),
                (("--resume",), "--resume needs --output"),
                (("--buffers", "0"), "--buffers.*1 to"),
                (("--buffer", "99999999"), "--buffer.*1 to"),
                (("--buffer", "8", "--buffers", "8"), "not both"),
                (("--buffers", "8,64", "--thresholds", "8"), "deadlock.*0 to 7"),
                (("--modes", "auto"), "nofilter, tagging, credit, inband or equalbytes"),
                (("--engines", "fast"), "paper or tuned"),
                (("--format", "xml"), "table, csv or json"),
                (("--repeats", "0"), "--repeats.*1 to"),
                (("--pin", f"y={CPUS[0]}"), "u, v, w or x"),
                (("--cpus", CPUS[-1] + 1), str(CPUS[0])),
                (("--cut", "3"), "--cut.*--input"),
                (("--input", "a.npy", "--zeros", "0"), "generated data"),
                (("--width", "2"), "--width.*no parallel region"),
                (("--profile", "-"), "--profile"),
                (("--processes", "2"), "--processes.*one process"),
                (("--mpi",), "--mpi.*one process")]:
            with self.subTest(flags=flags):
                self.assertRegex(self.weir("sweep", *flags, status=2).stderr, message)

    def test_a_failed_sweep_keeps_earlier_results(self):
        earlier = self.write("out.csv", "earlier")
        self.write("words.txt", "1 2\n3 4\n5 six\n")
        self.write("empty.txt", "")
        for name, message in [("words.txt", "line 3"), ("empty.txt", "empty.txt"),
                              ("absent.npy", "absent.npy")]:
            done = self.weir("sweep", "--input", name, "--output", "out.csv", status=1)
            self.assertIn(message, done.stderr)
        self.weir("sweep", "--input", "out.csv", "--output", "./out.csv", status=2)
        self.assertEqual(earlier.read_text(), "earlier")

    def test_an_output_that_cannot_be_written_is_found_before_measuring(self):
        done = self.weir("sweep", "--duration", 60, "--output", "absent/out.csv", status=1,
                         timeout=20)
        self.assertIn("absent/out.csv", done.stderr)

    def test_a_full_disk_is_an_error_and_a_closed_pipe_is_not(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space", self.sweep(*ONE_POINT, stdout=full, status=1).stderr)
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer) as pipe:
            self.assertNotIn("pipe", self.sweep(*ONE_POINT, stdout=pipe).stderr)

    def sweep_while(self, disturb, repeats=4):
        """Calls `disturb` with the sweep's process id, over and over until that ends."""
        command = [WEIR, "sweep", *ONE_POINT, "--repeats", repeats, "--duration", 0.1,
                   "--pin", ",".join(f"{node}={CPUS[0]}" for node in "uvwx"), "--output", "a.json"]
        with subprocess.Popen(map(str, command), cwd=self.folder, stderr=subprocess.PIPE,
                              text=True) as sweep:
            while sweep.poll() is None:
                with contextlib.suppress(ProcessLookupError, FileNotFoundError):
                    disturb(sweep.pid)
                time.sleep(0.01)
            return sweep.returncode, sweep.stderr.read()

    @unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
    def test_repeats_in_which_a_worker_was_moved_are_set_aside(self):
        def move_workers(pid):
            for thread in map(int, os.listdir(f"/proc/{pid}/task")):
                with open(f"/proc/{pid}/task/{thread}/stat") as stat:
                    name, fields = stat.read().split(")")
                if "weir/" in name and int(fields.split()[11]) > 0:  # it has begun to work
                    os.sched_setaffinity(thread, CPUS[-1:])

        status, notes = self.sweep_while(move_workers)
        self.assertEqual(status, 0, notes)
        [row] = json.loads((self.folder / "a.json").read_text())["results"]
        self.assertRegex(notes, f"{row['repeats_moved']} repeat.* set aside.* affinity")
        self.assertEqual([each["kept"] for each in row["repeats"] if each["distance"] == "changed"],
                         [False] * row["repeats_moved"])
        self.assertEqual(self.rows(*ONE_POINT)[0]["repeats_moved"], 0)

    @unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
    def test_a_sweep_that_loses_its_cpus_stops_and_keeps_its_rows(self):
        def take_cpu_after_first_save(pid):
            if (self.folder / "a.json").exists():
                os.sched_setaffinity(pid, CPUS[-1:])

        status, notes = self.sweep_while(take_cpu_after_first_save, repeats=1000)
        self.assertEqual(status, 1)
        self.assertRegex(notes, f"affinity from .* to {CPUS[-1]}: kept 1 of 1 rows in a.json")

    def test_ctrl_c_keeps_the_finished_rows_beside_earlier_results(self):
        earlier = self.write("out.json", "earlier")
        command = [WEIR, "sweep", "--repeats", "1000", "--output", earlier]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda:
                              signal.signal(signal.SIGINT, signal.SIG_DFL)) as sweep:
            progress = next(line for line in sweep.stderr if "repeats" in line)
            sweep.send_signal(signal.SIGINT)
            self.assertRegex(sweep.communicate(timeout=60)[1], "interrupted.*out.partial.json")
        self.assertIn("of 18000 repeats", progress)
        self.assertEqual((sweep.returncode, earlier.read_text()), (1, "earlier"))
        rows = json.loads((self.folder / "out.partial.json").read_text())["results"]
        self.assertGreater(min(row["values_per_second"] for row in rows), 0)


if __name__ == "__main__":
    unittest.main()
