"""stint run --opencl, on a driver with planted answers."""

from support import PROGRAMS, TapCase

KERNELS = PROGRAMS / "kernels"


class Planted(TapCase):
    KERNEL = "outer;opencl kernels;planted"

    def environment(self, **extra):
        return super().environment(OCL_ICD_VENDORS=str(PROGRAMS / "driver.so"), **extra)

    def test_device_times(self):
        kernel = self.profile("--opencl", KERNELS, "planted")[self.KERNEL]
        self.assertEqual((kernel["count"], kernel["share"]), ("10001", ""))
        for statistic, planted in ("sum", 1005), ("min", 0.1), ("max", 5):
            self.assertAlmostEqual(float(kernel[statistic]) / planted, 1, delta=0.002)

    def test_no_waiting_and_no_leak(self):
        self.profile("--opencl", KERNELS, "planted")
        self.assertEqual(self.done.stdout, "alive 0 most 64 waits 0\n")

    def test_a_build_lasts_until_its_callback(self):
        self.profile("--opencl", KERNELS, "planted")
        build = self.report("--by", "thread")["outer;opencl compile;clBuildProgram"]
        self.assertEqual((build["thread"], build["count"]), ("opencl compiler", "1"))
        self.assertGreaterEqual(float(build["sum"]), 49.9)

    def test_a_failed_command_is_said(self):
        self.assertEqual(self.counts("--opencl", KERNELS, "failing")[self.KERNEL], 10000)
        self.assertIn("ended with an error", self.done.stderr)
        self.assertRegex(self.done.stdout, "^alive 0 ")

    def test_a_stuck_command_holds_back_no_other(self):
        self.assertEqual(self.counts("--opencl", KERNELS, "stuck")[self.KERNEL], 10000)
        self.assertIn("had not finished", self.done.stderr)
        self.assertEqual(self.done.stdout, "alive 1 most 65 waits 0\n")
