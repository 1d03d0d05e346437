"""Who is a member of a team, and how much stack the tap takes from recursive tasks."""

from harness import needs_plain_build
from support import CLANG, GCC, OpenMPCase, build, last, state, total


class Members(OpenMPCase):
    def play(self, compiler, *arguments, **keywords):
        return self.record(build(compiler, "teams.c", "-pthread"), *arguments, **keywords)

    def calls(self, name):
        rows = self.report("--metric", "time", "--by", "thread")
        return {row["thread"]: int(row["count"]) for row in rows if last(row).startswith(name)}

    def members(self):
        rows = self.report("--metric", "time", "--across", "thread")
        return [int(row["count"]) for row in rows if state(row) in ("omp parallel", "omp barrier")]

    def test_workers_stay_the_same_when_teams_shrink_and_grow(self):
        for compiler, binding in (CLANG, {}), (GCC, {}), (GCC, {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"}):
            self.play(compiler, "alternate", "150", env=binding)
            self.assertEqual(self.calls("omp parallel (large"), dict.fromkeys(("main", "omp-1", "omp-2", "omp-3"), 150))
            self.assertEqual(self.calls("omp parallel (small"), dict.fromkeys(("main", "omp-1"), 150))
            self.assertEqual(self.members(), [4, 4, 2, 2])

    def test_a_member_is_idle_until_its_next_thread_starts(self):
        self.play(GCC, "alternate", "20", options=("--trace", "t.json"))
        self.assert_lives_are_whole()
        self.assertEqual(self.calls("omp idle")["omp-3"], 2 * 20 - 1)

    def test_nested_teams(self):
        self.play(GCC, "nested", "150")
        self.assertEqual(list(self.calls("omp parallel (nested+4").values()), [150] * 4)
        self.assertCountEqual(self.members(), [2, 2, 4, 4])

    def test_the_program_s_threads_hand_their_workers_on(self):
        self.play(GCC, "threads", "10")
        self.assertEqual(sorted(self.calls("omp parallel").values()), [1] * 10 + [10] * 3)

    @needs_plain_build
    def test_recursive_tasks_take_little_more_stack(self):
        for kind, most_bytes in ("task", 48), ("depend", 112), ("loop", 128):
            alone = int(self.execute(build(GCC, "teams.c", "-pthread"), kind).stdout)
            self.assertEqual(total(self.play(GCC, kind), "omp task", "count"), 2000)
            self.assertLessEqual(int(self.done.stdout) - alone, most_bytes, kind)
