"""Time off the CPU, against what the program measures itself."""

import shutil

from harness import BUILD, needs_other_users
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

    def test_short_threads_that_were_seen_stand_for_those_that_were_not(self):
        """About one in four is seen, and on a busy machine perhaps none."""
        run = self.sample(WAITS, "brief")
        sleepers = {row["thread"] for row in run.rows if row["name"].endswith("nap_briefly;usleep;(sleep)")}
        self.assertTrue(len(sleepers) > 150 or len(sleepers) < 5, len(sleepers))

    def test_a_process_that_has_ended_waits_no_more(self):
        run = self.sample(WAITS, "zombie")
        self.assert_near(run, run.time(metric="off_cpu") + run.time(), run.measured("life"), share=0.1, ms=60)


class WithTimers(SampledCase):
    """The other tests do not depend on the thread's own clock."""

    launcher = DENIED
    test_on_and_off_add_up_to_each_life = WithEvents.test_on_and_off_add_up_to_each_life


@needs_other_users
class OrdinaryUser(SampledCase):
    def play(self, scene):
        if not (self.folder / "bin").exists():
            for folder in BUILD / "bin", next(BUILD.glob("lib*/stint")):
                shutil.copytree(folder, self.folder / folder.relative_to(BUILD))
            for program in WAITS, DENIED[0]:
                shutil.copy(program, self.folder)
        self.folder.chmod(0o777)
        self.command = self.folder / "bin" / "stint"
        return self.sample(f"./{WAITS.name}", scene, user=65534, group=65534, extra_groups=[])

    def test_time_on_and_off_the_cpu_is_seen(self):
        for self.launcher in (), ("./confined", "deny"):
            run = self.play("lives")
            self.assert_sampled(run, run.time("live", "burn", thread="busy"), run.measured("busy_cpu"))
            self.assertGreater(run.time("live", "usleep", "(sleep)", metric="off_cpu"), 0, run)

    def test_a_process_that_has_ended_is_not_taken_for_a_hidden_one(self):
        run = self.play("zombie")
        self.assertNotIn("does not let stint see", run.done.stderr)
        self.assert_near(run, run.time(metric="off_cpu") + run.time(), run.measured("life"), share=0.1, ms=60)

    def test_a_hidden_process_gets_a_note(self):
        run = self.play("hidden")
        self.assertIn("does not let stint see", run.done.stderr)
        self.assertGreater(run.time("(not sampled)", metric="off_cpu"), 50, run)
