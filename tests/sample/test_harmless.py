"""A program does the same with the sampler as without. Each scene checks that itself, and is still sampled afterwards."""

import os
import signal

from harness import CLANG, STINT
from support import DENIED, PROGRAMS, SampledCase

SIGNALS, HABITS, CONFINED = PROGRAMS / "signals", PROGRAMS / "habits", PROGRAMS / "confined"

SANITIZED_PROGRAM = """
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
static void *afterwards(void *unused) {
    for (struct timespec now = {0}; !now.tv_sec && now.tv_nsec < 60000000; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now))
        for (int i = 0; i < 100; i++) free(memset(malloc(100), 0, 100));
    return unused;
}
int main(void) {
    pthread_t thread;
    return pthread_create(&thread, 0, afterwards, 0) || pthread_join(thread, 0);
}
"""


class WithEvents(SampledCase):
    def play(self, *command, rate=10000, **options):
        run = self.sample(*command, rate=rate, **options)
        self.assertGreater(run.time("afterwards"), 0, f"{command}\n{run}")
        return run

    def play_all(self, program, *scenes):
        for scene in scenes:
            with self.subTest(scene):
                self.play(program, scene)

    def test_no_blocking_call_is_interrupted(self):
        self.sample(SIGNALS, "blocking_calls", 12000, rate=10000)

    def test_actions_are_the_programs(self):
        self.play_all(SIGNALS, "actions", "default_action", "resets", "timers", "handler_and_short_threads")

    def test_masks_are_the_programs(self):
        self.play_all(SIGNALS, "masks", "waiting", "work_in_handler", "pending_in_fork_and_exec")

    def test_stacks_for_signals_are_the_programs(self):
        self.play_all(SIGNALS, "own_stack", "tiny_stack")

    def test_the_program_sees_no_descriptor(self):
        self.assertEqual(self.play(HABITS, "descriptors").done.stdout, self.execute(HABITS, "descriptors").stdout)

    def test_stacks_may_be_small_or_very_deep(self):
        self.play_all(HABITS, "small_stack", "fibers", "deep_stack")

    def test_threads_may_end_in_any_way(self):
        self.play_all(HABITS, "cancel", "main_thread_leaves")

    def test_limits_may_be_low(self):
        self.play_all(HABITS, "no_descriptors", "no_queued_signals", "little_memory", "locked_memory")
        self.sample(HABITS, "no_memory")

    def test_a_program_may_confine_itself(self):
        self.play_all(HABITS, "sandbox", "strict_sandbox")

    def test_a_filter_may_kill_for_opening_an_event(self):
        self.play(CONFINED, "kill", HABITS, "work_in_both")
        run = self.play(HABITS, "work_in_both", before=(CONFINED, "kill"))
        self.assertIn("perf events are denied here", run.done.stderr)

    def test_a_filter_that_allows_events_changes_nothing(self):
        runs = [self.sample("true", rate=10000, before=before) for before in ((), (CONFINED, "allow"))]
        self.assertEqual(*("perf events are denied" in run.done.stderr for run in runs))

    def test_a_crash_loses_nothing(self):
        for number in signal.SIGSEGV, signal.SIGKILL:
            run = self.play(HABITS, "crash", int(number), status=-number)
            self.assert_sampled(run, run.time("afterwards"), 60)

    def test_a_daemon_outlives_the_command(self):
        os.mkfifo(self.folder / "pipe")
        self.play(HABITS, "outlive", "pipe")
        self.assertEqual(self.execute("cat", "pipe").stdout, "alive\n")

    def test_everything_at_once(self):
        self.sample(PROGRAMS / "stress", 0.5, PROGRAMS / "first.so", rate=10000)

    def test_a_program_with_address_sanitizer_is_sampled(self):
        self.write("program.c", SANITIZED_PROGRAM)
        for compiler in "gcc", CLANG:
            self.execute(compiler, "-fsanitize=address", "program.c", "-o", "program")
            self.assertNotIn("Sanitizer", self.play("./program").done.stderr)


class WithTimers(WithEvents):
    launcher = DENIED


class Unsampled(SampledCase):
    def test_a_program_with_thread_sanitizer_is_left_alone(self):
        self.write("program.c", SANITIZED_PROGRAM)
        for compiler in "gcc", CLANG:
            self.execute(compiler, "-fsanitize=thread", "program.c", "-o", "program")
            # It fails by itself where the kernel spreads addresses widely.
            done = self.execute("setarch", "-R", STINT, "run", "--sample", "--", "./program")
            self.assertRegex(done.stderr, "program has ThreadSanitizer.*perf record")

    def test_a_program_under_a_debugger_or_valgrind_is_left_alone(self):
        self.execute("gcc", self.write("spin.c", "int main(void) { for (volatile int i = 0; i < 20000000; i++) {} }"))
        done = self.stint("run", "--sample", "--", "gdb", "-q", "-nx", "-batch", "-ex", "run", "./a.out")
        self.assertIn("exited normally", done.stdout)
        self.assertIn("a.out runs under a debugger", done.stderr)
        self.stint("run", "--sample", "--", "sh", "-c", "valgrind -q --error-exitcode=9 ./a.out")
