"""weir reproduce, weir plot and weir compare, from measuring to the report."""

import csv
import json
import os
import re
import shutil
import sys
import unittest

from harness import CPUS, ROOT, WEIR, ProgramTest

QUICK = ("--repeats", 1, "--duration", 0.0001)
SAVED = ROOT / "tests" / "compatibility" / "results-1.csv"


class ReproduceTest(ProgramTest):
    def python_without_matplotlib(self):
        (self.folder / "bare").mkdir()
        self.write("bare/matplotlib.py", "raise ImportError")
        python = self.write("bare/python3", f'#!/bin/sh\nPYTHONPATH="{self.folder}/bare" '
                                            f'exec "{sys.executable}" "$@"\n')
        python.chmod(0o755)
        return python

    def test_one_cpu_without_matplotlib_saves_measurements_that_are_drawn_later(self):
        python = self.python_without_matplotlib()
        done = self.weir("reproduce", *QUICK, "--output-dir", "a/b",
                         env={**os.environ, "WEIR_PYTHON": str(python)},
                         preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:1]))
        self.assertRegex(done.stderr, "python3-matplotlib.*weir plot a/b/results.csv a/b/basel")
        folder = self.folder / "a" / "b"
        self.assertCountEqual(os.listdir(folder), ["results.csv", "results.json", "baselines.csv"])
        with open(folder / "results.csv") as file:
            figure2 = [row for row in csv.DictReader(file) if row["buffer"] == "64"]
        self.assertEqual(len(figure2), 2 * 3 * 10)

        # The first python3 on PATH cannot draw, so the next is taken.
        path = os.pathsep.join([str(python.parent), os.path.dirname(sys.executable)])
        done = self.weir("plot", "a/b/results.csv", "a/b/baselines.csv",
                         env={**os.environ, "PATH": path, "WEIR_PYTHON": ""})
        self.assertEqual(done.stdout.count(" engine: Inconclusive."), 4)
        settling = re.search("machine: weir (sweep .*)", done.stdout)[1]
        self.weir(*settling.split(), "--dry-run")
        self.assertCountEqual(os.listdir(folder), [
            "results.csv", "results.json", "baselines.csv", "figure2.svg", "figure2.png",
            "figure2.pdf", "lead.svg", "buffers.svg", "lead_buffers.svg", "zeros_by_buffers.svg",
            "counts.svg", "latency.svg", "report.html"])
        self.assertTrue((folder / "figure2.png").read_bytes().startswith(b"\x89PNG"))
        figure = (folder / "figure2.svg").read_text()
        for words in ("NoFilter", "Filter_Tagging", "Filter_CM", "four nodes share 1 CPU",
                      "own scale"):
            self.assertIn(words, figure)
        report = (folder / "report.html").read_text()
        for words in ("one core, no channels", "Over in-band tags", "Credit messages",
                      "as buffers grow"):
            self.assertIn(words, report)
        self.assertNotRegex(report, r'(src|href)="(?!data:)')

    def test_plot_without_matplotlib_says_what_to_install(self):
        environment = {**os.environ, "WEIR_PYTHON": str(self.python_without_matplotlib())}
        done = self.weir("plot", SAVED, "--output-dir", "out", status=1, env=environment)
        self.assertIn("python3-matplotlib", done.stderr)

    def test_piped_results_are_read_once_whatever_the_locale_and_backend(self):
        path = os.pathsep.join([str(self.python_without_matplotlib().parent),
                                os.path.dirname(sys.executable)])
        environment = {**os.environ, "PATH": path, "WEIR_PYTHON": "", "MPLBACKEND": "unknown",
                       "LC_ALL": "C", "PYTHONUTF8": "0"}
        done = self.weir("plot", "-", "--output-dir", "Zo\u00eb", input=SAVED.read_text(),
                         env=environment, encoding="utf-8")
        self.assertIn("Report: Zo\u00eb/report.html", done.stdout)

    def test_verdicts_on_a_full_disk_are_an_error(self):
        self.write("least.json", '{"format_version": 1, "results": [{"engine": "tuned", "mode": '
                                 '"credit", "zeros": 0, "buffer": 1, "values_per_second": 1}]}')
        with open("/dev/full", "w") as full:
            done = self.weir("plot", "least.json", stdout=full, status=1)
        self.assertRegex(done.stderr, "^weir: cannot write to standard output: No space left")

    def test_damaged_results_are_named_and_replace_nothing(self):
        earlier = self.write("report.html", "earlier")
        self.write("cut.csv", SAVED.read_text()[:-40])
        done = self.weir("plot", "cut.csv", status=1)
        self.assertRegex(done.stderr, r"^weir: cut.csv: line \d+: .*truncated\n$")
        self.assertEqual(earlier.read_text(), "earlier")

    def test_a_command_without_its_plotting_package_says_where_it_looked(self):
        (self.folder / "bin").mkdir()
        moved = shutil.copy(WEIR, self.folder / "bin")
        done = self.run_program(moved, "plot", SAVED, "--output-dir", "out", status=1)
        self.assertRegex(done.stderr, "missing from .*weir/plot")

    def test_a_slowdown_fails_only_the_comparison_that_asks_for_it(self):
        halved = json.loads(SAVED.with_suffix(".json").read_text())
        for row in halved["results"]:
            for name in ("values_per_second", "lower_quartile", "upper_quartile"):
                row[name] /= 2
        self.write("-b.json", json.dumps(halved))
        done = self.weir("compare", "--format", "json", "--picture", "change.svg", "--",
                         SAVED, "-b.json")
        points = json.loads(done.stdout)["points"]
        self.assertEqual([(round(point["ratio"], 9), point["verdict"]) for point in points],
                         [(0.5, "slower")] * 12)
        self.assertIn("12 slower", (self.folder / "change.svg").read_text())
        done = self.weir("compare", SAVED, "./-b.json", "--fail-if-slower", "5%", status=1)
        self.assertRegex(done.stdout, r"tuned +credit +90% zeros .* 0.500 .* slower")
        self.assertIn("12 of 12 points are slower", done.stderr)
        self.weir("compare", SAVED, "./-b.json", "--fail-if-slower", "70%")

    def test_two_builds_take_turns_with_the_sweeps_flags(self):
        halved = self.write("halved", f"""#!{sys.executable} -S
import json, subprocess, sys
saved = json.loads(subprocess.check_output([{str(WEIR)!r}, *sys.argv[1:]]))
for row in saved["results"]:
    row["values_per_second"] = 5e8 if sys.argv[0].endswith("halved") else 1e9
json.dump(saved, sys.stdout)
""")
        halved.chmod(0o755)
        shutil.copy(halved, self.folder / "whole")
        done = self.weir("compare", "--builds", "whole", "halved", "--engines", "tuned", "--modes",
                         "credit", "--zeros", "0,0.5", "--duration", 0.0001, "--repeats", 3,
                         "--format", "json", "--fail-if-slower", "5%", status=1)
        self.assertIn("2 of 2 points are slower", done.stderr)
        saved = json.loads(done.stdout)
        self.assertEqual((saved["rounds"], [point["zeros"] for point in saved["points"]]),
                         (3, [0, 0.5]))
        for name in ("ratio", "low", "high"):
            self.assertAlmostEqual(saved["overall"][name], 0.5)

    def test_a_build_that_fails_is_named_with_its_own_words(self):
        self.write("old", "#!/bin/sh\necho 'weir: unknown flag' >&2; exit 2").chmod(0o755)
        for program, message in (("old", "old: unknown flag"), ("./none", "cannot run ./none")):
            done = self.weir("compare", "--builds", program, program, status=1)
            self.assertIn(message, done.stderr)

    def test_one_figure_is_drawn_from_the_flags_that_choose_it(self):
        self.weir("plot", SAVED, "--x", "zeros", "--series", "engine", "--where", "mode=credit",
                  "--size", "3x2", "--output-dir", ".")
        self.assertEqual(os.listdir(self.folder), ["values_per_second_by_zeros.svg"])
        figure = (self.folder / "values_per_second_by_zeros.svg").read_text()
        self.assertRegex(figure, '(?s)width="216pt" height="144pt".*>paper<.*>tuned<')
        self.assertIn("--x: ", self.weir("plot", SAVED, "--x", "zeroes", status=2).stderr)

    def test_flags_that_make_no_sense_are_refused_by_name(self):
        for words in (("plot", "a", "--size", "0x3"), ("plot", "a", "--size", "3"),
                      ("plot", "a", "--where", "mode"), ("compare", "a", "b", "--zeros", "0"),
                      ("compare", "--builds", "a", "b", "--zeros", "2"),
                      ("compare", "--builds", "a", "b", "--drift", "5%")):
            self.assertIn(words[-2], self.weir(*words, status=2).stderr)

    def test_bad_flags_and_folders_are_refused_before_measuring(self):
        self.weir("reproduce", "--pin", "y=0", status=2)
        self.assertIn("weir sweep", self.weir("reproduce", "--buffer", 8, status=2).stderr)
        self.assertEqual(os.listdir(self.folder), [])
        self.write("file", "")
        done = self.weir("reproduce", "--output-dir", "file/report", status=1)
        self.assertIn("file/report", done.stderr)


if __name__ == "__main__":
    unittest.main()
