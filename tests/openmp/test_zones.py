"""OpenMP's states together with the user's zones."""

import re

from support import CLANG, GCC, SHARED_LIBRARY, STATIC_LIBRARY, OpenMPCase, build, state, total


def bare(row):
    return re.sub(r" \([^)]*\)", "", row["name"])


class ClangAndSharedLibrary(OpenMPCase):
    built = (CLANG, "zones.c", *SHARED_LIBRARY)

    def play(self, scene, **keywords):
        return self.record(build(*self.built), scene, **keywords)

    def test_zones_lie_under_the_one_that_opened_the_region(self):
        counts = {bare(row): row["count"] for row in self.play("steps", options=("--trace", "t.json"))}
        self.assertEqual(counts["omp serial;step"], "2")
        self.assertEqual(counts["omp serial;step;omp parallel;inside"], "6")
        self.assertEqual(counts["omp serial;step;omp parallel;inside;omp loop;cell"], "24")
        self.assert_lives_are_whole()

    def test_items_belong_to_the_users_zones(self):
        rows = self.play("items")
        self.assertEqual({bare(row): row["items"] for row in rows if row["items"] and "step" not in row["name"]},
                         {"omp serial;outer": "4000", "omp serial;outer;omp parallel;omp loop": "4",
                          "omp serial;outer;omp parallel;omp loop;inner": "28"})
        self.assertIn("omp serial;step", map(bare, rows))

    def test_zones_may_cross_constructs(self):
        rows = self.play("crossing")
        self.assertEqual([total(rows, name, "count") for name in ("timed by master", "until inside", "around single")], [2, 4, 4])
        self.assertGreaterEqual(total(rows, "timed by master", "sum"), 0.02)
        self.assertFalse([row for row in rows if bare(row).count("omp master") > 2 or bare(row).count("omp critical;")])

    def test_zones_in_recursive_tasks(self):
        rows = self.play("divide", options=("--trace", "t.json"))
        self.assertEqual(total(rows, "divide", "count"), 2047)
        self.assertLess(len(rows), 30)
        self.assert_lives_are_whole()

    def test_a_zone_goes_with_its_untied_task(self):
        rows = self.play("untied", options=("--trace", "t.json"))
        self.assertEqual([total(rows, name, "count") for name in ("whole", "child")], [6, 6])
        self.assertGreaterEqual(total(rows, "whole", "sum"), 0.06)
        self.assertNotIn("warning", self.done.stderr)
        self.assert_lives_are_whole(zones_move=True)

    def test_an_exit_inside_a_region_gives_no_false_summary(self):
        self.play("exit")
        if self.built[0] == CLANG:
            self.assertIn("the serial share is unknown", self.done.stderr)
        else:
            self.assertEqual(total(self.report(), "cell", "count"), 12)

    def test_reset_forgets_the_region_before_it_on_workers_too(self):
        rows = self.play("reset")
        self.assertEqual({row["count"] for row in rows if state(row) in ("omp parallel", "omp loop", "omp barrier")}, {"3"})
        self.assertEqual(total(rows, "cell", "count"), 12)

    def test_a_childs_life_does_not_begin_at_its_parents_reset(self):
        self.play("fork")
        serial = [float(row["sum"]) for row in self.report("--metric", "time", "--by", "pid") if row["name"] == "omp serial"]
        self.assertEqual(len(serial), 2)
        self.assertLess(min(serial), float(self.done.stdout))

    def test_a_pause_is_not_taken_for_serial_time(self):
        self.assertEqual(total(self.play("pause"), "omp parallel", "count"), 3)
        self.assertIn("the serial share is unknown", self.done.stderr)

    def test_the_users_names_mean_nothing(self):
        self.play("namesakes")
        self.assertRegex(self.done.stderr, r"OpenMP.*(\n.*)*\b1 loop\b")
        own, *others = [path.get("category") for path in self.positions() if path["name"] == "omp barrier"]
        self.assertEqual((own, set(others)), (None, {"waiting"}))

        overheads = [(path.get("detail"), path.get("category")) for path in self.positions() if path["name"] == "omp overhead"]
        self.assertEqual(set(overheads), {(None, "overhead"), ("the program's", None)})

        done = self.stint("run", "-o", "p.json", build(*self.built), "namesakes")
        self.assertIn("omp_loops", done.stderr)
        self.assertNotIn("OpenMP", done.stderr)
        self.assertEqual([path for path in self.positions() if "category" in path], [])


class Functions(OpenMPCase):
    def test_functions_and_states_nest(self):
        rows = self.record(build(GCC, "planted.c", "-finstrument-functions"), "recursion", options=("--functions",))
        self.assertEqual(total(rows, "fibonacci", "count"), 8361)
        inside = [bare(row) for row in rows if state(row) == "fibonacci"]
        self.assertEqual([name for name in inside if not name.startswith("omp serial;main;recursion;omp parallel;")], [])
        self.assertLess(len(rows), 60)

    def test_untied_tasks_lose_no_calls(self):
        for hooks in "-finstrument-functions", "-finstrument-functions-after-inlining":
            for threads, option in ("1", "--functions"), ("3", "--functions"), ("3", "--functions=hot"):
                with self.subTest(hooks=hooks, threads=threads, option=option):
                    self.record(build(CLANG, "untied.c", hooks, *SHARED_LIBRARY), threads, options=(option,))
                    self.assertEqual(self.done.stdout, "127 726\n")
                    self.assertNotIn("longjmp", self.done.stderr)
                    rows = self.report("--metric", "time", "--stats", "count,open")
                    self.assertEqual([total(rows, name, "count") for name in ("branch", "leaf", "across")], [127, 726, 63])
                    self.assertEqual([row["name"] for row in rows if row["open"] not in ("", "0")], [])


class GccAndStaticLibrary(ClangAndSharedLibrary):
    built = (GCC, "zones.c", *STATIC_LIBRARY)
