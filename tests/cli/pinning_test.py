"""Relations and other machines, as the command takes them."""

import ctypes.util
import json
import os
import sys
import tomllib
import unittest

from harness import CPUS, ROOT, WEIR, ProgramTest, sanitized

sys.path.append(str(ROOT / "tests" / "runtime" / "transport"))
from jobs import HAS_MPI, on_ranks  # noqa: E402

SERVER = "package:2 l3:2 core:16 pu:2"


def hybrid_xml():
    """As lstopo describes two fast cores, which are CPUs 4 and 5, and four slow ones."""
    def part(kind, mask, inside="", more=""):
        return (f'<object type="{kind}" {more} cpuset="{mask:#x}" complete_cpuset="{mask:#x}" '
                f'nodeset="0x1" complete_nodeset="0x1">\n{inside}</object>\n')

    cores = "".join(part("Core", 1 << cpu, part("PU", 1 << cpu, more=f'os_index="{cpu}"'))
                    for cpu in range(6))
    memory = part("NUMANode", 0x3f, more='os_index="0" local_memory="8589934592"')
    return ('<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE topology SYSTEM "hwloc2.dtd">\n'
            '<topology version="2.0">\n'
            + part("Machine", 0x3f, memory + part("Package", 0x3f, cores),
                   'allowed_cpuset="0x3f" allowed_nodeset="0x1"')
            + '<cpukind cpuset="0x0f" forced_efficiency="0"/>\n'
              '<cpukind cpuset="0x30" forced_efficiency="1"/>\n</topology>\n')


def setting(**variables):
    return {"env": {**os.environ, **variables}}


class Pinning(ProgramTest):
    def variance(self, *flags, **options):
        data = self.write("data.txt", "1 3\n0 4\n")
        return self.weir("variance", data, "--mode", "credit", *flags, **options)

    def planned_cpus(self, *flags, **options):
        plan = tomllib.loads(self.variance("--dry-run", *flags, **options).stdout)
        cpus = {node: worker["cpu"] for worker in plan["worker"] for node in worker["nodes"]}
        return [cpus[node] for node in "uvwx"]

    def test_a_dry_run_plans_for_the_machine_of_the_flag_or_of_hwlocs_variable(self):
        self.assertEqual(self.planned_cpus("--topology", SERVER, "--pin", "other-package"),
                         [0, 64, 66, 2])
        self.assertEqual(self.planned_cpus("--pin", "u=64", **setting(HWLOC_SYNTHETIC=SERVER)),
                         [64, 66, 68, 70])
        self.assertEqual(self.planned_cpus("--topology", "core:1 pu:1",
                                           **setting(HWLOC_SYNTHETIC=SERVER)), [0, 0, 0, 0])

    def test_the_kinds_of_core_come_from_an_xml_file_however_it_was_saved(self):
        text = hybrid_xml()
        for content in (text, text.replace("\n", "\r\n").encode("utf-16"), "\ufeff" + text):
            path = self.write("lab: 2.xml", content)
            self.assertEqual(self.planned_cpus("--topology", path), [4, 0, 1, 5])
        self.assertEqual(self.planned_cpus(**setting(HWLOC_XMLFILE=str(path))), [4, 0, 1, 5])
        self.assertIn("Fastest first  4-5, then 0-3\n",
                      self.weir("topology", "--topology", path).stdout)

    def test_topology_shows_another_machine_but_cannot_measure_it(self):
        shown = json.loads(self.weir("topology", "--topology", SERVER, "--format=json").stdout)
        self.assertEqual(shown["caches"], [cpu // 32 for cpu in range(128)])
        self.assertIn("0-127", self.weir("topology", **setting(HWLOC_SYNTHETIC=SERVER)).stdout)
        refusal = self.weir("topology", "--topology", SERVER, "--measure", status=2)
        self.assertIn("--topology", refusal.stderr)

    def test_a_machine_that_cannot_be_read_is_refused_with_its_source(self):
        for content in ("", "{}", hybrid_xml()[:500]):
            self.write("bad.xml", content)
            self.assertIn("bad.xml: expected the XML",
                          self.weir("topology", "--topology", "bad.xml", status=1).stderr)
        self.write("deep.xml", '<topology version="2.0">' + '<object type="Group">' * 200_000)
        self.assertIn("nested deeper", self.weir("topology", "--topology=deep.xml", status=1,
                                                 **setting(HWLOC_LIBXML="0")).stderr)
        self.assertIn("absent.xml", self.weir("topology", "--topology=absent.xml", status=1).stderr)
        refusal = self.variance("--dry-run", status=2, **setting(HWLOC_SYNTHETIC="socks:2"))
        self.assertIn("HWLOC_SYNTHETIC: expected a description", refusal.stderr)

    def test_a_graph_runs_in_each_relation_that_this_machine_has(self):
        here = json.loads(self.weir("topology", "--format=json").stdout)
        levels = [here["cpus"], here["cores"], here["caches"], here["packages"], [0] * len(CPUS)]
        relations = ("same-core", "same-cache", "other-cache", "other-package")
        for relation, apart, shared in zip(relations, levels, levels[1:]):
            if len(set(zip(apart, shared))) > len(set(shared)):
                self.assertEqual(self.variance("--pin", relation).stdout.split(), ["1", "4"])
            else:
                refusal = self.variance("--pin", relation, status=2)
                self.assertIn(f"{relation} needs", refusal.stderr)

    @unittest.skipIf(len(CPUS) < 2 or not HAS_MPI, "needs two CPUs and Open MPI")
    def test_ranks_tell_each_other_what_their_cpus_share(self):
        packages = f"HWLOC_SYNTHETIC=package:2 core:1 pu:1(indexes={CPUS[0]},{CPUS[1]})"
        command = ["env", packages, WEIR, "variance", self.write("data.txt", "1 3\n0 4\n"),
                   "--mode", "credit", "--pin"]
        done = self.run_program(*on_ranks(2, *command, "other-package"))
        self.assertEqual(done.stdout.split(), ["1", "4"])
        refusal = self.run_program(*on_ranks(2, *command, "same-cache"), status=2)
        self.assertIn("choose from other-package", refusal.stderr)

    @unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
    def test_openmp_is_named_when_it_has_taken_the_other_cpus(self):
        library = ctypes.util.find_library("gomp")
        if not library or sanitized():
            self.skipTest("needs to preload libgomp")
        bound = setting(LD_PRELOAD=library, OMP_PROC_BIND="true")
        self.assertIn("OMP_PROC_BIND is set", self.variance(**bound).stderr)
        self.assertIn("OMP_PROC_BIND is set",
                      self.variance("--pin", f"u={CPUS[-1]}", status=2, **bound).stderr)
        for harmless in (setting(LD_PRELOAD=library, OMP_PROC_BIND="false"),
                         setting(OMP_PROC_BIND="true")):
            self.assertNotIn("OMP_PROC_BIND", self.variance(**harmless).stderr)


if __name__ == "__main__":
    unittest.main()
