"""The examples, the manual, the benchmark, and a program of each release."""

import pathlib
import re
import sys
import time

import numpy as np
import weir
from channels import ChannelTest
from harness import BIN, ROOT
from pages import blocks


class Programs(ChannelTest):
    def start_example(self, script, *arguments):
        return self.start(sys.executable, ROOT / "examples" / script, self.name, *arguments)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def test_the_recorder_misses_nothing_of_the_camera_though_it_is_killed(self):
        recorder = self.start_example("record_events.py", self.folder / "night")
        camera = self.start(BIN / "example_camera", self.name, 600)
        ends = self.folder / "night.events"
        self.wait_until(lambda: ends.exists() and ends.stat().st_size > 0)
        recorder.kill()
        recorder.wait()
        recorder = self.start_example("record_events.py", self.folder / "night")
        self.assertEqual((camera.wait(60), recorder.communicate(timeout=60)[1]), (0, ""))

        with weir.subscribe(self.name, "f4", signal_dtype=("u4", 2), schema="camera/1") as rx:
            self.start(BIN / "example_camera", self.name, 600)
            pixels, events = [], []
            for part in rx:
                if isinstance(part, weir.Signal):
                    events.append((*part.value, len(pixels)))
                else:
                    pixels += part.tolist()
        self.assertEqual(len(events), 600)
        self.assertEqual(np.fromfile(ends, "u4,u4,u8").tolist(), events)
        self.assertEqual(np.fromfile(self.folder / "night.pixels", "f4").tolist(), pixels)

        self.start(BIN / "example_camera", self.name, 600)
        self.assertEqual(self.run_program(BIN / "example_count_pixels", self.name).stdout,
                         f"{len(pixels)} of {600 * 1024} pixels were sent\n")

        again = self.start_example("record_events.py", self.folder / "night")
        self.assertIn("another recording", again.communicate(timeout=60)[1])

    def test_the_plot_shows_whole_events_from_wherever_it_joins(self):
        picture = self.folder / "variances.png"
        with weir.open_publisher(self.name, "f4", [("number", "u4"), ("pixels", "u4")],
                                 schema="camera/1") as tx:
            tx.send([100])
            plot = self.start_example("plot_variances.py", picture)
            self.wait_until(picture.exists)
            for number, pixels in enumerate(([100], [2, 2], [4])):
                tx.send(pixels)
                tx.signal((number, 4))
        self.assertEqual(plot.communicate(timeout=60),
                         ("2 events, with variances from 1.00 to 3.00\n", ""))
        self.assertGreater(picture.stat().st_size, 10_000)

    def test_the_manuals_code_prints_what_its_comments_say(self):
        code = "".join(blocks(ROOT / "docs" / "python.md", "python"))
        code = re.sub(r'(open_\w+|Message\w+|subscribe)\("\w+"', r"\1(name", code)
        printed, errors = self.start_python(code).communicate(timeout=60)
        self.assertEqual((printed.splitlines(), errors), (re.findall("# prints (.*)", code), ""))

    def test_a_program_of_each_release_runs(self):
        for release in ("0.2", "0.3"):
            with self.subTest(release):
                self.run_program(sys.executable,
                                 ROOT / "tests" / "compatibility" / f"interface-{release}.py")

    def test_the_type_hints_are_installed(self):
        for name in ("py.typed", "_native.pyi"):
            self.assertTrue(pathlib.Path(weir.__file__).with_name(name).exists())

    def test_the_benchmarks_contenders_all_get_the_right_sum(self):
        if not (BIN / "bench_bindings").exists():
            self.skipTest("the benchmarks are not built")
        printed = self.run_program(sys.executable, ROOT / "bench" / "bindings" / "python_bench.py",
                                   BIN / "bench_bindings", "--rounds", 1, "--mib", 4).stdout
        self.assertEqual(printed.count("times as fast"), 7)
