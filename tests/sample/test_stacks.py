"""Time on the CPU, against what the program measures itself."""

from support import DENIED, PROGRAMS, SampledCase

PLANTED = PROGRAMS / "planted"


class WithEvents(SampledCase):
    def assert_planted(self, run, *names):
        for name in names:
            self.assert_sampled(run, run.time(name), run.measured(name))

    def test_shares_and_whole_stacks(self):
        run = self.sample(PLANTED, "shares")
        self.assert_planted(run, "large", "small", "in_kernel")
        self.assertGreater(run.time("_start", "main", "shares", "in_kernel", "read"), run.time("in_kernel") / 2, run)
        self.assertEqual(run.time("(incomplete stack)"), 0, run)

    def test_threads_and_children(self):
        run = self.sample(PLANTED, "family")
        self.assert_planted(run, "large", "small")
        for caller in "work_in_thread", "only_small":
            self.assert_sampled(run, run.time(caller, "small"), 60)
        self.assertEqual(run.time("fork_from_thread", "large"), run.time("large"))

    def test_nothing_counts_twice_across_exec(self):
        for scene in "chain", "chain_through_thread":
            with self.subTest(scene):
                run = self.sample(PLANTED, scene)
                self.assert_planted(run, "large", "small")
                self.assert_near(run, run.time(), run.measured("process"), share=0.05)

    def test_short_threads_are_pooled(self):
        run = self.sample(PLANTED, "short_threads")
        self.assertLess(len({row["thread"] for row in run.rows}), 300)
        self.assert_near(run, run.time(), run.measured("process"), share=0.1)
        self.assertLess(run.time("brief"), run.measured("process"), run)
        self.assertGreater(run.time("brief"), 0, run)

    def test_libraries_that_take_turns_at_one_address(self):
        run = self.sample(PLANTED, "plugins", PROGRAMS / "first.so", PROGRAMS / "other.so")
        self.assert_planted(run, "first_work", "other_work")
        self.assertEqual(run.time("main", "plugins", "enter", "other_work"), run.time("other_work"), run)

    def test_memory_does_not_grow_with_time(self):
        run = self.sample(PLANTED, "recursion", rate=10000)
        self.assertLess(run.measured("growth"), 200)
        self.assertLess(max(map(len, run.stacks("on_cpu"))), 30)

    def test_a_reset_forgets_all_threads(self):
        run = self.sample(PLANTED, "reset")
        self.assert_planted(run, "small")
        self.assertEqual(run.time("forgotten") + run.time("forgotten", metric="off_cpu"), 0, run)
        self.assert_near(run, run.time() + run.time(metric="off_cpu"), run.measured("life"), ms=50)

    def test_nothing_counts_while_recording_is_off(self):
        run = self.sample(PLANTED, "pause_recording")
        self.assert_planted(run, "small")
        self.assertEqual(run.time("forgotten") + run.time("forgotten", metric="off_cpu"), 0, run)
        self.assert_sampled(run, run.time(), run.measured("small"))

    def test_samples_keep_real_time_under_a_replaced_clock(self):
        run = self.sample(PLANTED, "fake_clock")
        self.assert_sampled(run, run.time("zone", "small"), run.measured("small"))


class WithTimers(WithEvents):
    launcher = DENIED

    def test_the_rate_is_explained(self):
        self.assertIn("perf events are denied here", self.sample("true", rate=10000).done.stderr)


class Unsampled(SampledCase):
    def test_a_static_program_is_sent_to_perf(self):
        self.write("alone.c", "int main(void) { return 3; }")
        self.execute("cc", "-static", "alone.c", "-o", "alone")
        self.assertRegex(self.stint("run", "--sample", "--", "./alone", status=3).stderr, r"(?s)static.*perf record")

    def test_a_child_without_the_sampler_still_counts(self):
        for start in "env -u LD_PRELOAD", "LD_PRELOAD=libc.so.6:$LD_PRELOAD":
            run = self.sample("sh", "-c", f"{start} {PLANTED} only_small; true")
            self.assert_near(run, run.time("(not sampled)"), run.measured("small"))
