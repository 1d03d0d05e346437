"""Planted answers, through each compiler. A sleep can only run long, so times are checked from below or by their sums."""

import re
import signal
from collections import Counter

from support import CLANG, GCC, OpenMPCase, build, last, line_of, state, total

STATES = {"serial", "parallel", "overhead", "loop", "scheduling", "barrier", "critical", "critical wait", "lock wait",
          "single", "master", "task", "taskwait", "idle"}


class Clang(OpenMPCase):
    compiler, flags, is_on_libomp = CLANG, (), True

    def play(self, *scenes, **keywords):
        return self.record(build(self.compiler, "planted.c", *self.flags), *scenes, **keywords)

    def test_every_life_is_divided_among_the_states(self):
        rows = self.play("schedules", "exclusion", "tasks", "recursion", "regions", options=("--trace", "t.json"))
        hidden = {"master"} if self.compiler == GCC else set()
        self.assertEqual({state(row) for row in rows}, {f"omp {name}" for name in STATES - hidden})
        self.assert_lives_are_whole()

    def test_each_call_has_its_time_without_its_children(self):
        self.play("schedules", "exclusion", "tasks", "recursion", "regions")
        for row in self.report("--metric", "time", "--stats", "count,self,max,self.min,self.mean,self.max,self.sd"):
            if last(row).startswith("omp ") and int(row["count"] or 0):
                least, mean, most = (float(row[f"self.{name}"]) for name in ("min", "mean", "max"))
                self.assertAlmostEqual(mean * int(row["count"]), float(row["self"]), delta=1e-5, msg=row)
                self.assertTrue(least <= mean <= most <= float(row["max"]), row)
                self.assertLessEqual(float(row["self.sd"] or 0), most - least + 1e-12, row)

    def test_serial_time_is_idle_time_for_workers_and_the_summary_agrees(self):
        self.play("imbalance")
        rows = self.report("--metric", "time", "--by", "thread")
        threads = {name: [row for row in rows if row["thread"] == name] for name in ("main", "omp-1", "omp-2", "omp-3")}
        serial = total(threads["main"], "omp serial")
        region = total(threads["main"], "omp parallel", "sum")
        self.assertGreaterEqual(serial, 0.45)
        for worker in ("omp-1", "omp-2", "omp-3"):
            self.assertGreaterEqual(total(threads[worker], "omp idle"), 0.3)
            self.assertLessEqual(total(threads[worker], "omp parallel", "sum"), region)
        work = {name: total(own, "omp parallel") for name, own in threads.items()}
        self.assertGreaterEqual(work["omp-2"], 0.2)
        self.assertGreater(total(threads["main"], "omp barrier"), 0)

        said = re.search(r"([\d.]+)% of the time is serial.* at most ([\d.]+)x", self.done.stderr)
        self.assertAlmostEqual(float(said[1]), 100 * serial / (serial + region), delta=0.06)
        self.assertAlmostEqual(float(said[2]), 1 + sum(work.values()) / serial, delta=0.006)
        said = re.search(r"imbalance is in omp parallel \(imbalance\+2\) at planted.c:(\d+): the busiest thread, (.*), "
                         r"works .*, (\d+)% above", self.done.stderr)
        self.assertEqual((int(said[1]), said[2]), (line_of("uneven"), max(work, key=work.get)))
        self.assertAlmostEqual(int(said[3]), 100 * (max(work.values()) / (sum(work.values()) / 4) - 1), delta=0.6)

    def test_iterations_of_each_schedule(self):
        rows = self.play("schedules", env={"OMP_SCHEDULE": "dynamic,1"})
        found = {int(float(row["sum"])): row for row in self.report("--metric", "iterations")}
        planted = {100: ("dynamic", 15, 2, 7), 30: ("dynamic", 6, 5, 5), 700: ("runtime: dynamic", 700, 1, 1),
                   3: ("sections", 3, 1, 1), 22: ("dynamic", 11, 2, 2)}
        if self.compiler == CLANG:
            planted |= {102: ("static", 4, 25, 26), 101: ("static", 4, 24, 29)}
        self.assertRegex(last(found.pop(1000)), r"^omp loop \(schedules\+\d+, guided\)$")
        self.assertEqual({iterations: (re.fullmatch(r"omp loop \(schedules\+[\d#]+, (.*)\)", last(row))[1], int(row["count"]),
                                       float(row["min"]), float(row["max"])) for iterations, row in found.items()}, planted)
        self.assertEqual(self.count("loops"), len(planted) + 1)
        sleeping = next(row for row in rows if row["name"] == found[100]["name"])
        scheduling = next(row for row in rows if row["name"] == sleeping["name"] + ";omp scheduling")
        self.assertGreaterEqual(float(sleeping["self"]), 0.1)
        self.assertEqual((sleeping["count"], scheduling["count"]), ("4", str(15 + 4)))

    def test_two_loops_stay_apart(self):
        self.play("twins")
        self.assertEqual(sorted(float(row["sum"]) for row in self.report("--metric", "iterations")), [7, 20])

    def test_waiting_is_apart_from_holding(self):
        rows = self.play("exclusion")
        self.assertGreaterEqual(total(rows, "omp critical"), 0.1)
        self.assertGreaterEqual(total(rows, "omp critical wait"), 0.1)
        self.assertGreaterEqual(total(rows, "omp lock wait"), 0.05)
        self.assertGreaterEqual(total(rows, "omp single"), 0.03)
        self.assertEqual((self.count("criticals"), self.count("barriers")), (6, 4))
        self.assertEqual(total(rows, "omp lock wait", "count"), 3)
        self.assertRegex(self.done.stderr, rf"most contended .* \(exclusion\+\d+\) at planted.c:{line_of('busy')}:")
        self.assertEqual(total(rows, "omp master") >= 0.04, self.compiler == CLANG)

    def test_tasks_are_not_counted_as_waiting(self):
        rows = self.play("tasks")
        self.assertEqual(self.count("tasks"), 11)
        self.assertGreaterEqual(total(rows, "omp task"), 0.16)
        self.assertEqual(len({last(row) for row in rows if re.fullmatch(r"omp task \(tasks\+\d+\)", last(row))}), 4)

    def test_recursive_tasks_make_few_rows(self):
        rows = self.play("recursion")
        self.assertEqual(self.done.stdout, "2584\n")
        self.assertEqual((self.count("tasks"), total(rows, "omp task", "count")), (8360, 8360))
        self.assertEqual(total(rows, "omp taskwait", "count"), 4180)
        self.assertLess(len(rows), 25)

    def test_stolen_tasks(self):
        self.play("stolen")
        self.assertEqual((self.count("tasks"), self.count("stolen_tasks")), (4, 3))
        self.assertIn("3 stolen tasks", self.done.stderr)

    def test_a_task_that_waits_for_another_is_waiting(self):
        self.assertEqual(total(self.play("dependence"), "omp taskwait", "count"), 1)

    def test_reductions_where_the_runtime_shows_them(self):
        self.play("reductions")
        if self.compiler == GCC and self.is_on_libomp:
            self.assertNotIn("omp_reductions", (self.folder / "p.json").read_text())
        else:
            self.assertEqual(self.count("reductions"), 7 if self.compiler == CLANG else 1)

    def test_turns_in_ordered_loops(self):
        waits = [int(row["count"]) for row in self.play("in_order") if state(row) == "omp lock wait"]
        # gcc leaves out the wait of the first iteration.
        self.assertCountEqual(waits, [6, 5 if self.compiler == CLANG else 4])

    def test_kinds_of_region(self):
        rows = self.play("regions")
        # libgomp runs `teams` as one region of one thread.
        self.assertEqual([self.count(f"{kind}_regions") for kind in ("parallel", "serial", "nested")], [9, 3, 2] if self.is_on_libomp else [8, 4, 2])
        self.assertNotIn("still in", self.done.stderr)
        nested = [row for row in rows if re.fullmatch(r"(omp parallel \(regions\+\d+\);?){2}", row["name"])]
        self.assertEqual([row["count"] for row in nested], ["4"])
        self.assertGreaterEqual(float(nested[0]["self"]), 0.04)

    def test_a_forked_child_starts_anew(self):
        self.play("forks")
        rows = self.report("--metric", "iterations", "--by", "pid")
        self.assertEqual(sorted(float(row["sum"]) for row in rows), [7, 7, 20, 20])

    def test_a_kill_leaves_the_rows_and_no_false_summary(self):
        self.play("crash", status=-signal.SIGKILL)
        self.assertEqual(sum(float(row["sum"]) for row in self.report("--metric", "iterations")), 27)
        self.assertRegex(self.done.stderr, r"this zone was open: .*omp critical \(crash")
        self.assertIn("the serial share is unknown", self.done.stderr)

    def test_regions_that_another_thread_starts(self):
        rows = self.play("late_thread")
        work = sum(float(row["self"]) for row in rows if state(row) in ("omp parallel", "omp loop"))
        self.assertLess(float(re.search(r"at most ([\d.]+)x", self.done.stderr)[1]), 1.01 + work / 0.1)
        self.play("twins", "late_thread")
        self.assertIn("several threads of one process start regions", self.done.stderr)

    def test_regions_after_a_shutdown_are_not_taken_for_serial_time(self):
        self.play("shut_down")
        self.assertEqual("the serial share is unknown" in self.done.stderr, self.is_on_libomp)
        self.assertEqual(self.count("parallel_regions"), 3 if self.is_on_libomp else 6)

    def test_skipped_regions_give_no_false_summary(self):
        self.play("twins", "regions", env={"STINT_SKIP": "1"})
        self.assertIn("the serial share is unknown", self.done.stderr)

    def test_a_cancelled_loop_ends(self):
        rows = self.play("cancelled", env={"OMP_CANCELLATION": "true"})
        self.assertEqual(total(rows, "omp loop", "count"), 2)
        self.assertGreaterEqual(total(rows, "omp parallel"), 0.06)

    def test_no_region(self):
        self.assertEqual([row["name"] for row in self.play("nothing")], ["omp serial"])
        self.assertIn("no parallel region ran", self.done.stderr)


class Gcc(Clang):
    compiler, is_on_libomp = GCC, False

    def test_binding_does_not_shrink_the_machine(self):
        alone = self.execute(build(GCC), "processors").stdout
        self.play("processors", env={"OMP_PROC_BIND": "true"})
        self.assertEqual(self.done.stdout, alone)


class GccOnLibomp(Clang):
    compiler, flags = GCC, ("-l:libomp.so.5",)

    def test_a_preloaded_libomp_gives_the_same_calls(self):
        def calls(rows):
            """Where threads contend for a critical section, libomp now and then gives a call no address."""
            counts = Counter()
            for row in rows:
                counts[state(row) if "(exclusion+" in row["name"] else row["name"]] += int(row["count"])
            return counts

        scenes = "twins", "exclusion", "in_order"
        self.assertEqual(calls(self.record(build(GCC), *scenes, env={"LD_PRELOAD": "libomp.so.5"})), calls(self.play(*scenes)))


class Fortran(OpenMPCase):
    def test_planted(self):
        rows = self.record(build("gfortran", "planted.f90"))
        self.assertEqual(self.done.stdout, "3\n")
        [loop] = self.report("--metric", "iterations")
        self.assertRegex(loop["name"], r"^omp parallel \(relax\+8\);omp loop \(relax\+\d+, dynamic\)$")
        self.assertEqual([float(loop[statistic]) for statistic in ("count", "sum", "min", "max")], [11, 42, 2, 4])
        self.assertGreaterEqual(total(rows, "omp loop"), 0.042)
        self.assertEqual((self.count("criticals"), total(rows, "omp lock wait", "count")), (3, 6))

    def test_a_main_program_that_uses_a_module(self):
        source = self.write("main.f90", "program solver\nuse omp_lib\ninteger :: n\n!$omp parallel\nn = omp_get_thread_num()\n!$omp end parallel\nend\n")
        self.execute("gfortran", "-g", "-fopenmp", source, "-o", "app")
        self.assertIn("omp parallel (solver+3)", [row["name"] for row in self.record("./app")])

    def test_wide_integers_however_it_is_linked(self):
        for linking in ("-no-pie", "-fno-plt"):
            rows = self.record(build("gfortran", "planted.f90", "-fdefault-integer-8", linking), env={"OMP_NUM_THREADS": "5"})
            self.assertEqual((self.done.stdout, total(rows, "omp parallel", "count")), ("3\n", 3))
