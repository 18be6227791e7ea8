"""A long sweep that is cut short, and weir sweep --resume."""

import csv
import json
import subprocess
import time
import unittest

from harness import WEIR, ProgramTest

GRID = ("--engines", "tuned", "--modes", "tagging,credit", "--duration", 0.0005)


class ResumeTest(ProgramTest):
    def sweep(self, output, *flags, zeros=0.5, repeats=2, **options):
        return self.weir("sweep", *GRID, "--zeros", zeros, "--repeats", repeats,
                         "--output", output, *flags, **options)

    def rows(self, name):
        with open(self.folder / name) as file:
            return list(csv.DictReader(file)) if ".csv" in name else json.load(file)["results"]

    def kill_once_there_is(self, name, output):
        command = [WEIR, "sweep", *GRID, "--zeros", "0:1:0.25", "--repeats", 1000,
                   "--output", output]
        with subprocess.Popen(map(str, command), cwd=self.folder,
                              stderr=subprocess.DEVNULL) as sweep:
            while sweep.poll() is None and not (self.folder / name).exists():
                time.sleep(0.01)
            sweep.kill()

    def test_a_killed_sweep_leaves_its_repeats_and_a_resume_adds_to_them(self):
        earlier = self.write("out.csv", "earlier")
        self.kill_once_there_is("out.partial.csv", "out.csv")
        self.assertEqual(earlier.read_text(), "earlier")
        before = self.rows("out.partial.csv")
        self.assertEqual({row["finished"] for row in before}, {"false"})

        repeats = max(len(row["repeats"].split()) for row in before) + 1
        self.sweep("out.csv", "--resume", zeros="0:1:0.25", repeats=repeats)
        after = self.rows("out.csv")
        self.assertEqual([len(row["repeats"].split()) for row in after], [repeats] * 10)
        for old, new in zip(before, after):
            self.assertTrue(new["repeats"].startswith(old["repeats"] + f" {repeats}:"))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["out.csv"])

    def test_a_killed_sweep_saves_into_an_output_that_is_new(self):
        self.kill_once_there_is("out.json", "out.json")
        self.assertGreater(min(row["values_per_second"] for row in self.rows("out.json")), 0)

    def test_finished_rows_stay_as_they_are_while_the_grid_grows(self):
        for name in ("out.csv", "out.json"):
            self.sweep(name, "--resume")
            saved = (self.folder / name).read_text()
            self.sweep(name, "--resume")
            self.assertEqual((self.folder / name).read_text(), saved)
            before = self.rows(name)
            done = self.sweep(name, "--resume", zeros="0.5,1")
            self.assertIn("4 points, 2 are finished", done.stderr)
            self.assertEqual([row["repeats"] for row in self.rows(name)[:2]],
                             [row["repeats"] for row in before])

    def test_a_sweep_ends_by_saying_whether_the_machine_was_busy_and_what_it_wrote(self):
        self.sweep("out.json")
        saved = json.loads((self.folder / "out.json").read_text())
        for kept, warnings in ((1, []), (0, ["weir: warning: 1 of 2 rows had no undisturbed "
                                             "repeat: the machine was busy"])):
            saved["results"][0]["repeats_kept"], saved["results"][1]["repeats_kept"] = 1, kept
            self.write("out.json", json.dumps(saved))
            lines = self.sweep("out.json", "--resume").stderr.splitlines()
            self.assertEqual([line for line in lines if "busy" in line], warnings)
            self.assertEqual(lines[-1], "weir: wrote 2 rows to out.json")

    def test_real_data_under_an_awkward_name_resumes(self):
        self.write('=1,"2\x1b', "1 0 3\n")
        for _ in range(2):
            done = self.weir("sweep", *GRID, "--repeats", 1, "--input", '=1,"2\x1b',
                             "--output", "out.csv", "--resume")
        self.assertIn("2 are finished", done.stderr)

    def test_the_same_file_read_in_another_way_is_another_grid(self):
        self.write("a.txt", "1 0 3\n")
        flags = ("sweep", *GRID, "--repeats", 1, "--input", "a.txt", "--output", "out.csv")
        self.weir(*flags, "--cut", 2)
        self.assertIn("2 are finished", self.weir(*flags, "--cut", 2, "--resume").stderr)
        self.assertIn("input_flags cut=2, where this sweep has cut=3",
                      self.weir(*flags, "--cut", 3, "--resume", status=1).stderr)

    def test_new_repeats_and_new_rivals_get_the_load_that_was_saved(self):
        flags = ("sweep", "--engines", "paper", "--zeros", 0.5, "--duration", 0.0005,
                 "--output", "out.json", "--resume")
        self.weir(*flags, "--repeats", 1, "--modes", "tagging")
        saved = json.loads((self.folder / "out.json").read_text())
        saved["results"][0]["offered_values_per_second"] = 1234567
        self.write("out.json", json.dumps(saved))
        self.weir(*flags, "--repeats", 2, "--modes", "tagging,credit", "--thresholds", "4,8")
        self.assertEqual([row["offered_values_per_second"] for row in self.rows("out.json")],
                         [1234567] * 3)

    def test_rates_and_work_can_be_added_to(self):
        self.sweep("out.csv", "--rates", "2M", "--work", "0.5")
        done = self.sweep("out.csv", "--rates", "2M,4M", "--work", "0.5,1", "--resume")
        self.assertIn("8 points, 2 are finished", done.stderr)

    def test_a_sweep_that_forgot_to_resume_loses_no_partial_file(self):
        self.write("out.partial.csv", "a night's work")
        self.assertIn("out.partial.old.csv", self.sweep("out.csv").stderr)
        self.assertEqual((self.folder / "out.partial.old.csv").read_text(), "a night's work")
        self.write("out.partial.csv", "another night's")
        self.assertIn("out.partial.old2.csv", self.sweep("out.csv").stderr)
        self.assertEqual((self.folder / "out.partial.old.csv").read_text(), "a night's work")

    def test_what_does_not_belong_to_this_sweep_is_named_and_left_alone(self):
        self.sweep("out.json")
        saved = (self.folder / "out.json").read_text()
        for text, flags, message in [
                (saved, ("--buffers", 32), "another grid: it has buffer 64, where .* has 32"),
                (saved, ("--work", 5), "another grid: it has work_ns 0"),
                (saved, ("--rates", "1M"), "another grid: it has load 0.5"),
                (saved, ("--seed", 2), "another grid: it has seed 1"),
                (saved.replace('"cores": "', '"cores": "9'), (), "another machine: its cores"),
                (saved.replace('"fingerprint": "', '"fingerprint": "9'), (), "another build"),
                (saved.replace('"format_version": 3', '"format_version": 1'), (), "version 1"),
                (saved.replace('"round"', '"turn"'), (), "row 1 is damaged"),
                (saved.replace('"seed"', '"note": 1, "seed"'), (), "'note' was added"),
                (saved[:-20], (), "damaged.*line"),
                ('{"a":' * 100_000, (), "nested"),
                ("a,b\n1\n", (), "line 2 has 1 cells"),
                ("earlier", (), "no results")]:
            with self.subTest(message):
                path = self.write("out.json", text)
                done = self.sweep("out.json", "--resume", *flags, status=1)
                self.assertRegex(done.stderr, "cannot resume out.json: .*" + message)
                self.assertEqual(path.read_text(), text)


if __name__ == "__main__":
    unittest.main()
