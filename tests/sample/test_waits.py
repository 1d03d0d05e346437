"""Time off the CPU, against what the program measures itself."""

from support import DENIED, PROGRAMS, SampledCase

WAITS = PROGRAMS / "waits_optimised"


class WithEvents(SampledCase):
    def test_each_wait_lies_under_its_caller(self):
        for build in "optimised", "plain", "framed":
            run = self.sample(PROGRAMS / f"waits_{build}", "kinds")
            for caller, kind in ("takes_lock", "(lock or condition)"), ("reads_pipe", "(read)"), ("sleeps", "(sleep)"):
                with self.subTest(build=build, caller=caller):
                    self.assert_near(run, run.time("waiter", caller, kind, metric="off_cpu"), run.measured(caller), ms=40)

    def test_on_and_off_add_up_to_each_life(self):
        run = self.sample(WAITS, "lives")
        for thread in "busy", "lazy":
            on_cpu, off_cpu = run.time(thread=thread), run.time(metric="off_cpu", thread=thread)
            self.assert_near(run, on_cpu, run.measured(f"{thread}_cpu"), share=0.02, ms=5)
            self.assert_near(run, on_cpu + off_cpu, run.measured(thread), share=0.02, ms=40)

    def test_a_thread_that_has_woken_waits_for_a_cpu(self):
        run = self.sample(WAITS, "crowd")
        self.assert_near(run, run.time("(waiting for a CPU)", metric="off_cpu"), run.measured("ready"), share=0.1)
        self.assert_near(run, run.time("nap_in_crowd", "(sleep)", metric="off_cpu"), run.measured("naps"))


class WithTimers(WithEvents):
    launcher = DENIED
