"""Spin searches the protocol's models in full, and finds each fault that is put into them."""

import os
import pathlib
import re
import unittest

from harness import LONG, ProgramTest

HERE = pathlib.Path(__file__).resolve().parent
DEADLOCK = "invalid end state"


class ProtocolTest(ProgramTest):
    def search(self, fault):
        """What the search finds first, or None if it was complete and found nothing."""
        report = self.run_program("./pan", "-n", "-w24" if LONG else "-w20", timeout=1200,
                                  env={**os.environ, "FAULT": fault}).stdout
        if found := re.search(r"^pan:1: (.*)", report, re.MULTILINE):
            return found[1]
        self.assertIn("errors: 0", report)
        self.assertNotRegex(report, "too small|not completed")
        return None

    def check(self, model, usual_symptom, **symptoms):
        """The model is right as written, and each of the faults that it lists has its symptom."""
        listing = (HERE / model).read_text().split('#include "fault.pml"')[1].split("\n\n")[0]
        faults = dict(re.findall(r"#define (\w+) (\d+)", listing))
        self.assertTrue(faults and symptoms.keys() <= faults.keys())
        self.run_program("spin", *(["-DLONG"] if LONG else []), "-a", HERE / model)
        self.run_program("gcc", "-O1" if LONG else "-O0", "-w", "-DSAFETY", "pan.c", "-o", "pan")
        self.assertIsNone(self.search("0"))
        for name, number in faults.items():
            with self.subTest(name):
                self.assertIn(symptoms.get(name, usual_symptom), self.search(number) or "no fault")

    def test_the_channel_keeps_order_and_capacity_and_never_hangs(self):
        self.check("channel.pml", DEADLOCK, CONTROL_FIRST="signals_before",
                   CREDIT_FIRST="signals_before", CLOSED_LAST="position[1]==position[0]")

    def test_no_wake_up_is_lost_to_a_store_buffer_a_nap_or_a_second_sleeper(self):
        self.check("notices.pml", DEADLOCK)

    def test_a_lone_item_is_never_torn_or_stale(self):
        self.check("lone_item.pml", "is_whole")

    def test_a_subscriber_that_joins_gets_whole_frames_and_is_never_overrun(self):
        self.check("joining.pml", "frame_start", STARTS_BEFORE_SEAT="assertion violated",
                   COUNTS_JOINING="is_counted")

    def test_the_papers_edge_is_right_only_while_its_threshold_is_below_the_capacity(self):
        self.check("paper.pml", DEADLOCK)


if __name__ == "__main__":
    unittest.main()
