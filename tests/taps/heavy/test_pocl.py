"""stint run --opencl, on PoCL."""

import json
import tempfile
import unittest
from pathlib import Path

from harness import needs_plain_build, not_emulated
from support import PROGRAMS, TapCase

KERNELS = PROGRAMS / "kernels"
CACHE = tempfile.TemporaryDirectory()
unittest.addModuleCleanup(CACHE.cleanup)


# The loader then takes no layer, just as NVIDIA's never does.
NO_LAYERS = "env", "-u", "OPENCL_LAYERS"
# clFinish refuses a null queue in the loader itself.
PLUGIN = "int clFinish(void *queue);\nint main(void) { return clFinish(0); }\n"


@not_emulated("PoCL is this machine's own")
class OnPocl(TapCase):
    def environment(self, **extra):
        return super().environment(**{"OCL_ICD_VENDORS": "pocl.icd", "POCL_CACHE_DIR": CACHE.name, **extra})

    def scene(self, name, *options):
        """Counts by path. The program has to get the same answers as it does alone."""
        counts = self.counts("--opencl", *options, KERNELS, name)
        self.assertEqual(self.done.stdout, self.execute(KERNELS, name).stdout)
        self.assertNotIn("stint:", self.done.stderr)
        return counts

    def bytes_moved(self):
        return {name.rpartition(";")[2]: float(row["sum"]) for name, row in self.report(metric="bytes").items()}

    def test_kernels_lie_under_the_zone_that_launched_them(self):
        self.assertEqual(self.scene("steps", "--trace", "t.json"), {
            "opencl compile": 1, "opencl compile;clBuildProgram": 1, "clEnqueueWriteBuffer": 1, "step": 8,
            "step;clEnqueueNDRangeKernel": 8, "step;opencl kernels": 8, "step;opencl kernels;plus": 5,
            "step;opencl kernels;twice": 3, "opencl wait": 2, "opencl wait;clFinish": 1,
            "opencl wait;clEnqueueReadBuffer": 1, "opencl transfers": 2, "opencl transfers;write": 1,
            "opencl transfers;read": 1})
        self.assertIn("numbers[0] = 40\n", self.done.stdout)
        read = self.report()["opencl transfers;read"]
        rate = self.report(metric="bytes_per_second")["opencl transfers;read"]
        self.assertEqual(rate["unit"], "B/s")
        self.assertAlmostEqual(float(rate["mean"]) * float(read["sum"]) / 1e3 / 2048, 1, delta=0.1)

        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
        kernels = [event for event in events if event["name"] == "plus" and event["ph"] == "b"]
        launches = [event for event in events if event["name"] == "clEnqueueNDRangeKernel"]
        [finish] = [event for event in events if event["name"] == "clFinish"]
        self.assertEqual(len(kernels), 5)
        for kernel, launch in zip(kernels, launches):
            self.assertRegex(tracks[kernel["tid"]], "^opencl ")
            self.assertTrue(launch["ts"] <= kernel["ts"] <= finish["ts"] + finish["dur"] + 1000)

    def test_bytes_of_each_kind_of_transfer(self):
        self.assertEqual(self.scene("transfers")["opencl transfers;unmap"], 1)
        self.assertEqual({row["unit"] for row in self.report(metric="bytes").values()}, {"B"})
        self.assertEqual(self.bytes_moved(), {"fill": 4096, "copy": 1000, "write": 128, "read": 32, "map": 400,
                                              "opencl transfers": 5656})

    def test_the_compiler_and_its_total(self):
        counts = self.scene("builds")
        self.assertEqual([counts[f"opencl compile;cl{verb}Program"] for verb in ("Build", "Compile", "Link")], [4, 1, 1])
        self.assertIn("callback", counts)
        rows = self.report()
        parts = sum(float(row["sum"]) for name, row in rows.items() if name.startswith("opencl compile;"))
        self.assertAlmostEqual(float(rows["opencl compile"]["sum"]) / parts, 1)

    def test_the_program_cannot_tell(self):
        self.assertEqual(self.scene("questions")["opencl transfers;write"], 6)

    def test_device_time_is_not_taken_off_the_host(self):
        self.scene("gated")
        rows = self.report()
        self.assertGreaterEqual(float(rows["gated;opencl kernels;(native)"]["sum"]), 39.9)
        host = ("gated;opencl wait", "gated;clEnqueueNativeKernel")
        overhead = {name: float(row["overhead"] or 0) for name, row in self.report("--stats", "overhead").items()}
        self.assertAlmostEqual(float(rows["gated"]["self"]) + sum(float(rows[name]["sum"]) - overhead[name] for name in host),
                               float(rows["gated"]["sum"]) - overhead["gated"])

    def test_threads_that_share_queues(self):
        self.assertEqual(self.scene("threads")["opencl transfers;write"], 2000)
        self.assertEqual(self.bytes_moved()["write"], 16000)

    def test_a_group_skips_what_its_members_skip(self):
        counts = self.counts("--opencl", KERNELS, "steps", env={"STINT_SKIP": "1"})
        self.assertEqual(counts, {"step": 7, "step;clEnqueueNDRangeKernel": 7, "step;opencl kernels": 6,
                                  "step;opencl kernels;plus": 4, "step;opencl kernels;twice": 2})

    def test_a_loader_without_layers_gives_the_same_rows(self):
        for scene in "steps", "transfers", "builds", "questions", "gated", "threads":
            with_layers = self.counts("--opencl", KERNELS, scene), self.done.stdout
            self.assertEqual((self.counts("--opencl", *NO_LAYERS, KERNELS, scene), self.done.stdout), with_layers)

    def test_dlopen(self):
        for prefix in (), NO_LAYERS:
            self.profile("--opencl", *prefix, PROGRAMS / "late_loader")
            self.assertEqual(self.bytes_moved()["write"], 4096)

    @needs_plain_build
    def test_lookups_are_answered_as_without_the_tap(self):
        self.execute("cc", "-D_GNU_SOURCE", Path(__file__).with_name("lookups.c"), "-o", "lookups", "-ldl")
        self.execute("cc", "-shared", "-fPIC", self.write("plugin.c", PLUGIN), "-o", "plugin.so", "-lOpenCL")
        alone = self.execute("./lookups", "./plugin.so").stdout
        self.assertIn("weak 0\ndefault 0\nerror 1\nnext 1\nerror 0\nfinish -36\nmain -36\n", alone)
        for prefix in (), NO_LAYERS:
            self.assertEqual(self.counts("--opencl", *prefix, "./lookups", "./plugin.so")["opencl wait;clFinish"], 4)
            self.assertEqual(self.done.stdout, alone)

    def test_no_driver(self):
        done = self.stint("run", "--opencl", KERNELS, "steps", env={"OCL_ICD_VENDORS": str(self.folder)}, status=3)
        self.assertIn("used no OpenCL device", done.stderr)

    def test_own_layers_are_kept(self):
        done = self.stint("run", "--opencl", "printenv", "OPENCL_LAYERS", env={"OPENCL_LAYERS": "mine.so"})
        self.assertRegex(done.stdout, r"^[^:]+:mine\.so$")

    def test_clpeak(self):
        counts = self.counts("--opencl", "clpeak", "--kernel-latency")
        self.assertIn("Kernel launch latency", self.done.stdout)
        self.assertGreater(counts["clEnqueueNDRangeKernel"], 1000)
        self.assertEqual(counts["opencl kernels"], counts["clEnqueueNDRangeKernel"])
