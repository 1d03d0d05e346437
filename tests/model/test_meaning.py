"""Views obey what a source declares, and a user's own words mean nothing to them."""

import itertools
import json
import random
import re

from harness import BUILD, ROOT, Case, needs_plain_build, not_emulated
from planted import MS, Profile

SCENES = BUILD / "tests/model/scenes"


class Model(Case):
    def record(self, name, *words, **variables):
        self.execute(SCENES, *words, env={"STINT_OUTPUT": name, **variables})
        return name

    def table(self, statistics, *arguments, command="report"):
        """Each row's labels and name, and its statistics in ms."""
        count = len(statistics.split(","))
        rows = [list(row.values()) for row in self.rows(command, *arguments, "--stats", statistics, "--unit", "ms")]
        return {" ".join(row[:-count - 2]): ",".join(row[-count:]) for row in rows}

    def bars(self, *arguments, command="report"):
        return re.findall(r"<title>([^<]*: [^<]*)</title>",
                          self.stint(command, *arguments, "--format", "svg", "--plot", "phases").stdout)


class Words(Model):
    def test_a_label_named_status_hides_no_regression(self):
        for status in "warm", "failed":
            with self.subTest(status):
                old, new = ([self.record(f"{side}{run}.json", "script", f"status={status}", "setup:5", f"~request:{time + run}")
                             for run in range(6)] for side, time in (("old", 2000), ("new", 8000)))
                rows = self.rows("compare", *old, "--vs", *new, status=1)
                self.assertEqual({row["name"]: row["verdict"] for row in rows}, {"setup": "same", "request": "slower"})

    def test_a_program_s_label_adds_no_empty_line_to_a_sweep_s_columns(self):
        done = self.stint("sweep", "-r", 1, "--param", "n=1,2", "--column", "file=file:sum", "--unit", "ms", "--format", "csv",
                          f"{SCENES} script codec=zlib file:{{n}}")
        self.assertEqual(done.stdout.splitlines(), ["n,codec,file", "1,zlib,1", "2,zlib,2"])
        self.assertNotIn("no samples", done.stderr)

    def test_a_thread_named_pooled_is_one_thread(self):
        self.assertEqual(self.table("wall,threads", self.record("p.json", "jobs", 2, 2, 50, "pooled")), {"job": "50,2"})
        self.record("many.json", "jobs", 300, 1, 10, "pooled")
        series = json.loads((self.folder / "many.json").read_text())["series"]
        self.assertEqual([each["count"] for each in series if each.get("pooled")], [44])

    def test_labels_named_like_stint_s_own_keep_rows_apart(self):
        for key, column in ("file", "file"), ("rank", "rank"), ("run", "label.run"), ("thread", "label.thread"):
            with self.subTest(key):
                files = [self.record(f"{value}.json", "script", f"{key}={value}", f"work:{value}") for value in (32, 64)]
                self.assertEqual([(row[column], row["wall"]) for row in self.rows("report", *files, "--stats", "wall")],
                                 [("32", "0.032"), ("64", "0.064")])

    def test_a_label_that_repeats_the_launcher_s_rank_is_that_rank(self):
        for rank in 0, 1:
            self.record("p-%r.json", "script", f"rank={rank}", "work:5", PMI_RANK=str(rank))
        self.assertEqual(self.table("count,wall", *self.folder.glob("p-*"), "--across", "rank"), {"work": "2,5"})

    def test_a_sweep_keeps_a_program_s_label_of_the_same_name(self):
        rows = self.rows("sweep", "-r", "1", "--param", "mode=a", "--filter", "^k$", "--stats", "sum",
                         f"{SCENES} script mode=x k:10; {SCENES} script mode=a k:20; {SCENES} script mode=y k:30")
        self.assertEqual(sorted((row["mode"], row["label.mode"], row["sum"]) for row in rows),
                         [("a", "", "0.02"), ("a", "x", "0.01"), ("a", "y", "0.03")])

    def test_a_counter_and_a_value_of_one_name_do_not_depend_on_their_order(self):
        files = [self.record(f"{index}.json", "script", "+a", *words, "-")
                 for index, words in enumerate(itertools.permutations(["#queue:5", "%queue:7"]))]
        rows = self.rows("report", *files, "--metric", "queue", "--stats", "sum")
        self.assertEqual(sorted((row["unit"], row["sum"]) for row in rows), [("", "10"), ("", "14")])

    def test_a_column_does_not_choose_between_metrics_of_one_name(self):
        self.record("p.json", "script", "+a", "#n:3", "%n:7", "x:1", "-")
        done = self.stint("report", "p.json", "--column", "n=a:sum@n", "--format", "csv")
        self.assertIn("'a' has two metrics named n", done.stderr)
        self.assertNotRegex(done.stdout, r"\d")

    def test_a_flat_table_keeps_a_zone_apart_from_a_state_of_its_name(self):
        for first, second in itertools.permutations([["omp idle:10"], ["+a", "omp idle:30", "-"]]):
            document = json.loads((self.folder / self.record("p.json", "script", *first, *second)).read_text())
            [state] = (path for path in document["paths"] if path["name"] == "omp idle" and "parent" not in path)
            state["category"] = "waiting"
            self.write("p.json", json.dumps(document))
            self.assertEqual(self.table("sum", "p.json", "--flat", "--filter", "omp"), {"omp idle": "10", "omp idle (the program's)": "30"})

    def test_zones_named_like_openmp_s_states_get_no_summary(self):
        done = self.stint("run", "--", SCENES, "script", "omp serial:5", "omp parallel:5")
        self.assertIn("omp parallel", done.stderr)
        self.assertNotIn("OpenMP", done.stderr)

    def test_a_log_s_metric_named_like_a_tool_s_has_no_meaning_of_its_own(self):
        for side, count in ("old", 2), ("new", 4):
            self.write(f"{side}.log", "a 10ms\n" * count)
        for name in "compile", "max_rss", "other":
            row, = self.rows("compare", "old.log", "new.log", "--metric-name", name, "--fail-above", "10%")
            self.assertEqual(row["change"], "0")


class Wall(Model):
    def test_a_thread_for_each_job(self):
        for at_once, wall in (1, 200), (4, 50), (20, 10):
            self.assertEqual(self.table("wall,imbalance,estimated", self.record("p.json", "jobs", 20, at_once, 10)),
                             {"job": f"{wall},1,0"})

    def test_the_main_thread_lives_from_its_first_zone_to_its_last(self):
        for words in ("&k:40", "k:40"), ("k:40", "&k:40"):
            self.assertEqual(self.table("wall", self.record("p.json", "script", *words)), {"k": "80"})

    def test_spans_that_ran_at_once_are_not_chained(self):
        for threads, step, wall in (8, 1, "50"), (8, 50, "400"), (300, 0, "50"):
            self.record("p.json", "threads", *(word for job in range(threads) for word in ("~request", job * step, 50)))
            self.assertEqual(self.table("wall", "p.json"), {"request": wall})

    def test_a_trace_says_when_its_threads_lived(self):
        for step, wall in (10000, "80"), (5000, "40"), (0, "10"):
            self.write("t.json", json.dumps([{"name": "job", "ph": "X", "pid": 1, "tid": job, "ts": job * step, "dur": 10000}
                                             for job in range(8)]))
            self.stint("scan", "t.json", "-o", "p.json")
            self.assertEqual([self.table("wall", file) for file in ("t.json", "p.json")], [{"job": wall}] * 2)

    def test_a_baseline_without_lifetimes_is_not_set_against_a_chain(self):
        for run in range(5):
            self.record(f"new-{run}.json", "jobs", "20", "4", "20")
            old = Profile()
            for thread in range(20):
                old.zone("job", [20 * MS], thread=thread, run=run)
            self.write(f"old-{run}.json", old.text())
        files = *(f"old-{run}.json" for run in range(5)), "--vs", *(f"new-{run}.json" for run in range(5))
        self.assertIn("the old side does not say when its threads lived", self.stint("compare", *files, status=3).stderr)
        self.stint("compare", *files, "--stat", "sum")

    def test_the_speedup_of_such_jobs(self):
        rows = self.rows("sweep", "-r", "2", "--param", "threads=1,4", "--speedup", "threads", "--filter", "^job$",
                         f"{SCENES} jobs 20 {{threads}} 10")
        self.assertEqual([row["speedup"] for row in rows], ["1", "4"])

    def test_a_counter_s_mean_includes_the_call_that_never_ended(self):
        self.record("p.json", "script", "+job", "#out:10", "-", "+job", "#out:10", "-", "+job", "#out:1000")
        self.assertEqual(self.table("count,open,sum,mean", "p.json", "--metric", "out"), {"job": "2,1,1020,340"})

    def test_recursion_counts_once_across_intervals(self):
        whole = json.loads((self.folder / self.record("p.json", "script", "+walk", "walk:10", "-")).read_text())
        for number, name in enumerate(("walk;walk", "walk")):
            run = {"id": str(number), "whole": "all", "interval_ns": 1e9}
            series = [{**each, "labels": {**each["labels"], "run": run["id"]}} for each in whole["series"] if each["name"] == name]
            self.write(f"{number}.json", json.dumps({**whole, "runs": [run], "series": series, "participants": []}))
        rows = self.rows("report", "0.json", "1.json", "--flat", "--by", "run", "--stats", "sum", "--unit", "ms")
        self.assertEqual([row["sum"] for row in rows], ["0", "10"])
        self.assertEqual(self.table("count,sum", "0.json", "1.json", "--callers", "walk"), {"walk": "1,10"})

    def test_the_note_on_an_estimate_names_its_cause(self):
        self.record("p.json", "script", "+walk", "walk:10", "other:5", "-", "+walk", "walk:10", "other:5")
        self.assertRegex(self.stint("report", "p.json", "--flat").stdout, "An outer call of a recursion is missing")

    def test_the_files_that_one_process_saves_are_one_run(self):
        self.execute(SCENES, "script", "job:10", ">a.json", "job:20", ">b.json", "job:40", ">c.json")
        self.assertEqual(self.table("count,wall", "a.json", "b.json", "c.json"), {"job": "3,70"})

    def test_pooled_threads_make_it_an_estimate(self):
        for at_once in 1, 4:
            self.record("p.json", "jobs", 1000, at_once, 10)
            self.assertAlmostEqual(float(self.table("wall", "p.json")["job"]), 10000 / at_once, delta=20)
            self.assertRegex(self.stint("report", "p.json", "--stats", "wall").stdout, r"job +~")

    def test_it_is_the_best_of_all_chains(self):
        for seed in range(20):
            generator = random.Random(seed)
            lives = [(generator.randrange(40), generator.randrange(1, 20)) for _ in range(8)]
            chains = (chain for size in range(1, 9) for chain in itertools.combinations(sorted(lives), size)
                      if all(start + length <= later for (start, length), (later, _) in zip(chain, chain[1:])))
            self.record("p.json", "threads", *(word for life in lives for word in ("job", *life)))
            self.assertEqual(self.table("wall", "p.json"), {"job": str(max(sum(length for _, length in chain) for chain in chains))})

    def test_the_intervals_of_a_run_are_one_run(self):
        # The clock of each process starts anew, so their lives overlap.
        self.stint("run", "--every", "100ms", "-o", "p.json", "--", "sh", "-c",
                   f"{SCENES} script work:10; sleep 0.5; {SCENES} script work:30")
        files = sorted(self.folder.glob("p-*.json"))
        self.assertGreater(len(files), 2)
        for order in files, files[::-1]:
            self.assertEqual(self.table("sum,wall,threads", *order), {"work": "40,30,2"})
        document = json.loads(self.stint("compare", *files, "--vs", *files, "--format", "json", status=3).stdout)
        self.assertEqual(document["rows"][0]["runs"], [1, 1])


class Recursion(Model):
    def test_a_flat_sum_has_the_calls_that_ended_inside_one_that_did_not(self):
        profile = Profile().zone("walk", [20 * MS], nested=20 * MS, fields={"open": 1}).zone("walk/walk", [10 * MS] * 3)
        self.write("p.json", profile.text())
        for options in [], ["--across", "thread"]:
            self.assertEqual(self.table("sum,self,error", "p.json", "--flat", *options), {"walk": "30,30,"})

    def test_a_sum_that_the_profile_leaves_open_is_an_estimate(self):
        self.record("p.json", "script", "+walk", "read:1", "walk:20", "-", "+walk", "walk:10", "read:2")
        figure, error = map(float, self.table("sum,error", "p.json", "--flat")["walk"].split(","))
        self.assertTrue(0 < abs(figure - 31) <= error <= 12, (figure, error))

    def test_jobs_that_adopt_a_path_lie_in_none_of_its_calls(self):
        profile = Profile().zone("read", [10 * MS]).zone("read/read", [10 * MS]).zone("read/read/pack", [200 * MS])
        self.assertEqual(self.table("sum,wall,error", self.write("p.json", profile.text()), "--flat"),
                         {"read": "20,20,", "pack": "200,200,"})

    def test_skipped_outer_calls_lose_no_inner_ones(self):
        inner = "+walk", "#files:1", "walk:10", "walk:10", "-"
        self.record("p.json", "script", "+walk", *inner, *inner, "-", STINT_SKIP="1")
        self.assertEqual(self.table("sum,self,wall", "p.json", "--flat", "--metric", "time"), {"walk": "30,30,30"})

    def test_values_do_not_hold_each_other(self):
        self.record("p.json", "script", "+walk", "%size:1", "+walk", "%size:2", "+read", "%size:4", "-", "-", "-")
        self.assertEqual(self.table("count,sum", "p.json", "--flat", "--metric", "size"), {"walk": "2,3", "read": "1,4"})

    def test_intervals_add_up_to_the_whole_run(self):
        parts = [Profile(whole="w").zone("walk/read", [5 * MS], run="a"),
                 Profile(whole="w").zone("walk/walk", [10 * MS], run="b"),
                 Profile(whole="w").zone("walk", [17 * MS], nested=15 * MS, run="c")]
        files = [self.write(f"{index}.json", part.text()) for index, part in enumerate(parts)]
        for order in files, files[::-1]:
            self.assertEqual(self.table("count,sum,self,wall", *order, "--flat"), {"walk": "2,17,12,17", "read": "1,5,5,5"})
            self.assertEqual(self.rows("report", *order, "--column", "w=walk:sum", "--unit", "ms"), [{"w": "17"}])
        self.assertEqual(self.table("sum", *files, "--flat", "--where", "run=b"), {"walk": "10"})
        self.assertEqual(self.table("sum", *files, "--flat", "--by", "run"), {"a read": "5", "b walk": "10", "c walk": "17"})


class Across(Model):
    def jobs(self, *jobs):
        """Each job is a script for each rank."""
        for step, ranks in enumerate(jobs):
            for rank, words in enumerate(ranks):
                self.record(f"p-{step}-%r.json", "script", *words.split(), SLURM_JOB_ID="5", SLURM_STEP_ID=str(step),
                            SLURM_STEP_NUM_TASKS=str(len(ranks)), SLURM_PROCID=str(rank))
        return sorted(self.folder.glob("p-*.json"))

    def test_idle_ranks_count_and_repetitions_do_not(self):
        files = self.jobs(*[("solve:50 write:40", "solve:50")] * 4)
        self.assertEqual(self.table("count,sum,min,max,imbalance,slowest", *files, "--across", "rank", "--total"),
                         {"solve": "2,100,50,50,1,0", "write": "2,40,0,40,2,0", "total": ",140,,,,"})

    def test_a_rank_without_the_library_is_an_idle_process(self):
        for rank, command in enumerate(([SCENES, "script", "solve:50"], ["true"])):
            self.stint("run", "-o", "p-%r.json", "--", *command,
                       env={"OMPI_COMM_WORLD_SIZE": "2", "OMPI_COMM_WORLD_RANK": str(rank), "PMIX_NAMESPACE": "job"})
        for label in "rank", "pid":
            self.assertEqual(self.table("count,imbalance", "p-0.json", "p-1.json", "--across", label), {"solve": "2,2"})

    def test_the_slow_rank_may_change_from_run_to_run(self):
        files = self.jobs(("a:30", "a:10", "a:11"), ("a:12", "a:34", "a:13"), ("a:14", "a:15", "a:32"))
        self.assertEqual(self.table("min,max,wall,slowest", *files, "--across", "rank"), {"a": "12,32,32,1"})

    def test_the_slowest_rank_is_the_one_that_usually_is(self):
        files = self.jobs(*((f"a:{zero}", f"a:{one}", "a:50") for zero, one in ((100, 10), (101, 11), (60, 102), (103, 10), (104, 10))))
        self.assertEqual(self.table("max,slowest", *files, "--across", "rank"), {"a": "102,0"})

    def test_runs_of_different_sizes_get_a_warning(self):
        files = self.jobs(["k:100"] * 2, ["k:50"] * 4)
        self.assertIn("the runs differ in how many took part", self.stint("report", *files, "--across", "rank").stderr)
        self.assertEqual(self.stint("report", *files[:2], "--across", "rank").stderr, "")

    def test_the_only_processes_of_several_runs_are_no_team(self):
        self.stint("sweep", "-r", "3", "-o", "p.json", f"{SCENES} script work:30")
        self.assertEqual(self.table("count,sum", "p.json", "--across", "pid", "--filter", "work"), {"work": "1,30"})

    def test_a_process_that_ended_before_an_interval_is_not_idle_in_it(self):
        self.stint("run", "--every", "100ms", "-o", "p.json", "--", "sh", "-c",
                   f"{SCENES} script work:10; sleep 1; {SCENES} script work:30")
        last = [file for file in sorted(self.folder.glob("p-*.json")) if json.loads(file.read_text())["series"]][-1]
        self.assertEqual(self.table("count,sum", last, "--across", "pid"), {"work": "1,30"})

    def test_the_traces_of_ranks_are_one_job(self):
        for rank, time in enumerate((10, 20, 60)):
            self.stint("run", "--trace", "t.json", "--", SCENES, "script", f"solve:{time}",
                       env={"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": "3"})
        self.assertEqual(self.table("wall,imbalance", *sorted(self.folder.glob("t-*.json")), "--across", "rank"), {"solve": "60,2"})

    def test_the_slowest_thread_is_named_with_its_rank(self):
        files = self.jobs(["io:5", "solve:5"])
        self.assertEqual(self.table("slowest", *files, "--across", "thread"), {"io": "main of rank 0", "solve": "main of rank 1"})

    def test_ranks_are_not_set_against_the_cores_of_one(self):
        for size in "1", "9999":
            self.record(f"{size}.json", "script", f"ranks={size}", "k:5", OMPI_COMM_WORLD_RANK="0", OMPI_COMM_WORLD_SIZE=size)
        done = self.stint("report", *self.folder.glob("*.json"), "--speedup", "ranks")
        self.assertEqual(("cores" in done.stdout, "x1.00" in done.stdout), (False, True))

    def test_pooled_threads_leave_the_number_of_idle_ones_unknown(self):
        for jobs, expected in (200, "5,201"), (300, "5,"):
            self.record("p.json", "script", "setup:5", *["&job:1"] * jobs)
            for view in [], ["--flat"]:
                self.assertEqual(self.table("sum,count", "p.json", "--across", "thread", *view)["setup"], expected)

    def test_a_group_without_labels_is_called_all_only_where_it_is_alone(self):
        files = self.record("a.json", "script", "work:1"), self.record("b.json", "script", "kind=b", "work:2")
        self.assertEqual(sorted(self.stint("report", *files, "--format", "folded").stdout.splitlines()),
                         ["(no labels);work 1000000", "kind=b;work 2000000"])

    def test_a_plot_of_threads_says_that_pooled_ones_are_left_out(self):
        plot = self.stint("report", self.record("p.json", "jobs", 300, 1, 10), "--plot", "threads", "--format", "svg").stdout
        self.assertEqual(("pooled as they ended" in plot, "the largest" in plot), (True, False))
        self.assertEqual(self.table("slowest", "p.json", "--across", "thread"), {"job": ""})

    def test_the_cores_that_ranks_are_bound_to_do_not_tell_machines_apart(self):
        for cores in 1, 2:
            self.write(f"{cores}.json", Profile(host="h", cores=cores, job=f"j{cores}").zone("a", [MS], rank=0).text())
        self.assertIn("the same machine", self.stint("compare", "1.json", "2.json", status=None).stdout)

    def test_where_leaves_ranks_out(self):
        files = self.jobs(("a:10", "b:1", "b:1"))
        self.assertEqual(self.table("count", *files, "--across", "rank", "--where", "rank=[01]")["a"], "2")

    def test_threads_count_where_they_recorded_under_the_same_parent(self):
        profile = Profile().zone("other", [MS], thread="main")
        for thread in 1, 2, 3:
            profile.zone("worker", [9 * MS], thread=thread)
        profile.zone("worker/write", [6 * MS], thread=1)
        self.assertEqual(self.table("count,imbalance", self.write("p.json", profile.text()), "--across", "thread"),
                         {"other": "4,4", "worker": "4,1.3333333333333333", "worker;write": "3,3"})

    def test_a_thread_that_only_hands_out_work_is_not_idle_in_it(self):
        profile = Profile().zone("solve", [9 * MS], thread="main")
        for thread in 1, 2:
            profile.zone("solve/work", [8 * MS], thread=thread)
        self.assertEqual(self.table("count,imbalance", self.write("p.json", profile.text()), "--across", "thread"),
                         {"solve": "1,1", "solve;work": "2,1"})

    def test_another_label_s_members_have_their_median_over_the_runs(self):
        for day, time in enumerate((1, 5, 3)):
            self.write(f"{day}/a.log", f"step {time}ms\nstep 10ms\n")
        self.write("0/b.log", "step 4ms\n")
        self.assertEqual(self.table("count,min,max", "{run}/{node}.log", "--across", "node", command="scan"),
                         {"step": "2,4,13"})


class Figures(Model):
    def test_a_speedup_of_logs_is_that_of_their_medians(self):
        self.write("t-1.log", "step 10ms\n" * 100)
        self.write("t-2.log", "step 5ms\n" * 300)
        speedup = ("t-{threads}.log", "--speedup", "threads")
        self.assertEqual([row["speedup"] for row in self.rows("scan", *speedup)], ["1", "2"])
        self.assertAlmostEqual(float(self.rows("scan", *speedup, "--figure", "sum")[1]["speedup"]), 2 / 3)

    def test_each_run_has_one_say_however_many_samples_it_has(self):
        for run, (time, count) in enumerate(((1, 1), (2, 1), (9, 50))):
            self.write(f"{run}.log", f"step {time}ms\n" * count)
        self.assertEqual(self.table("median,figure", "0.log", "1.log", "2.log"), {"step": "9,2"})

    def test_a_failed_row_is_no_baseline_and_has_no_speedup(self):
        for threads in 1, 2, 4:
            self.write(f"f-{threads}.log", f"solve {40 // threads} ms\n")
        for failed, speedups in ("1", ["", "", ""]), ("2", ["1", "", "4"]):
            rows = self.rows("scan", "f-{threads}.log", "--failed", f"threads={failed}", "--speedup", "threads")
            self.assertEqual([row["speedup"] for row in rows], speedups)

    def test_a_failed_series_stays_out_of_totals_when_it_is_pooled(self):
        self.write("c.csv", "name,status,node,ms\na,ok,0,10\na,ok,1,30\na,failed,1,100\nb,ok,0,5\n")
        self.stint(*"scan c.csv --name name --value ms --label status --label node --failed status=failed -o c.json".split())
        for pooling in "--by none", "--across status --merge node", "--merge status --across node":
            rows = self.table("sum", "c.json", "--total", *pooling.split())
            self.assertEqual((rows["a"], round(float(rows["total"]), 9)), ("140", 45), pooling)
        self.assertIn("45.0 ms in all", self.stint("report", "c.json", "--by", "none", "--plot", "flame", "--format", "svg").stdout)
        self.assertIn("partly in total", self.stint("report", "c.json", "--by", "none").stdout)

    def test_top_chooses_names(self):
        for size in 1, 10, 100:
            self.write(f"s-{size}.log", f"a {size * 3}ms\nb {size * 2}ms\nc 4ms\n")
        self.assertEqual(set(self.table("sum", "s-{size}.log", "--top", "2", command="scan")),
                         {f"{size} {name}" for size in (1, 10, 100) for name in "ab"})

    def test_the_flat_top_is_by_self(self):
        self.record("p.json", "script", "+outer", "leaf:20", "-")
        self.assertEqual(self.table("self", "p.json", "--flat", "--top", "1"), {"leaf": "20"})

    def test_printed_timings_are_not_stacked_on_zones(self):
        bars = self.bars("-r", "1", "--pattern", r"(?<name>elapsed) (?<value>\S+)",
                         f"{SCENES} script a:100000 b:90000 && echo elapsed 200s", command="sweep")
        self.assertEqual([bar.split(":")[0] for bar in bars], ["a", "b"])

    def test_phases_that_ran_side_by_side_are_not_stacked(self):
        for start, is_stacked in (0, False), (50, True):
            self.record("p.json", "threads", "a", 0, 50, "b", start, 40)
            picture = self.stint("report", "p.json", "--format", "svg", "--plot", "phases").stdout
            self.assertEqual((">90.0 ms<" in picture, "meanwhile" in picture), (is_stacked, not is_stacked))

    def test_flat_phases_are_self_times(self):
        self.record("p.json", "script", "+outer", "leaf:20", "inner:5", "-", "+inner", "leaf:1", "-")
        self.assertEqual(sorted(self.bars("p.json", "--flat")), ["inner: 5.00 ms", "leaf: 21.0 ms"])

    def test_commands_are_ranked_when_they_are_shown(self):
        self.write("h.json", json.dumps({"results": [{"command": name, "mean": time, "times": [time] * 3}
                                                     for name, time in (("a", 1), ("b", 2), ("c", 6))]}))
        self.stint("scan", "h.json", "-o", "p.json")
        self.assertNotIn("as long as", (self.folder / "p.json").read_text())
        self.assertIn("'c' took 6.00 times as long as 'a'", self.stint("report", "p.json").stdout)
        self.assertIn("'c' took 3.00 times as long as 'b'", self.stint("report", "p.json", "--filter", "[bc]").stdout)


class Summary(Model):
    def openmp(self, name, serial, whole=None, **labels):
        profile = Profile(**({"whole": whole} if whole else {}))
        if serial:
            profile.zone("omp serial", [serial * MS], thread="main", run=name, **labels)
        for thread in "main", 1:
            profile.zone("omp parallel", [100 * MS], thread=thread, run=name, **labels)
        profile.zone("omp idle", [MS], thread=1, run=name, **labels)
        profile.notes.append(("remark", "OpenMP: 99.9% of the time is serial."))
        return self.write(f"{name}.json", profile.text())

    def shares(self, *arguments):
        return re.findall(r"([\d.]+)% of the time is serial", self.stint("report", *arguments).stdout)

    def test_it_describes_the_rows_that_are_shown(self):
        files = self.openmp("a", 100, size=1), self.openmp("b", 500, size=2)
        self.assertEqual(self.shares(*files), ["50.0", "83.3"])
        self.assertEqual(self.shares(*files, "--merge", "size"), ["75.0"])
        self.assertEqual(self.shares(*files, "--where", "size=2"), ["83.3"])

    def test_it_joins_the_intervals_of_a_run(self):
        self.assertEqual(self.shares(self.openmp("a", 200, whole="a"), self.openmp("b", 0, whole="a")), ["50.0"])


class Declarations(Model):
    def setUp(self):
        super().setUp()
        self.write("a.log", "x 10\nx 30\nx 80\ny 40\n")

    def declared(self, *options):
        """The table after saving, to show that the profile keeps what was declared."""
        self.stint("scan", "a.log", *options, "-o", "p.json")
        return self.table("count,share,figure", "p.json")["x"]

    def test_each_option(self):
        for options, expected in (((), "3,0.75,30"), (("--figure", "mean"), "3,0.75,40"), (("--combine", "peak"), "3,,80"),
                                  (("--combine", "level"), "3,,30"), (("--better", "higher"), "3,,30"),
                                  (("--each", "call"), "3,0.75,120"), (("--each", "weight"), ",0.75,120"),
                                  (("--each", "time=batch"), "3,,30"), (("--overlaps", "^y"), "3,1,30")):
            with self.subTest(options):
                self.assertEqual(self.declared(*options), expected)

    def test_a_recipe_declares_and_an_option_overrides_it(self):
        self.write("my.recipe", "pattern (?<name>\\w+) (?<value>\\d+)\nfigure sum\noverlaps ^y\noverlaps ^never\n")
        self.assertEqual(self.declared("--as", "my.recipe"), "3,1,120")
        self.assertEqual(self.declared("--as", "my.recipe", "--figure", "max"), "3,1,80")

    def test_direction_and_failure_decide_verdicts(self):
        self.write("b.log", "x 5\nx 15\nx 40\ny 40\n")
        self.stint("compare", "a.log", "b.log", "--fail-above", "10%")
        self.stint("compare", "a.log", "b.log", "--fail-above", "10%", "--better", "higher", status=1)
        for side, result in ("old", "good"), ("new", "bad"):
            self.write(f"{side}.csv", f"name,result,time\na,good,1ms\nb,{result},1ms\n")
        gate = "compare", "old.csv", "new.csv", "--fail-above", "10%", "--name", "name", "--value", "time", "--label", "result"
        self.stint(*gate)
        self.assertIn("newly fails", self.stint(*gate, "--failed", "result=b*", status=2).stderr)

    def test_a_row_that_contains_others_makes_the_total_gate(self):
        for run in range(5):
            log = f"forces 30.0{run} ms\nstep 50.0{run} ms\n"
            self.write(f"o{run}.log", log)
            self.write(f"n{run}.log", f"{log}verify 100.0{run} ms\n")
        done = self.stint("compare", *(f"o{run}.log" for run in range(5)), "--vs", *(f"n{run}.log" for run in range(5)),
                          "--contains", "step=forces", status=1)
        self.assertIn("The total got 200% slower", done.stdout)

    def test_the_shares_of_categories_add_up_where_one_is_negative(self):
        self.write("log", "solve 30 ms\nboot -10 ms\n")
        self.assertIn("150.0% work, -50.0% overhead", self.stint("scan", "log", "--category", "boot=overhead", "--combine", "sum").stdout)

    def test_what_applies_to_nothing_is_refused(self):
        for option, value, words in (("--figure", "size=sum", "metric size"), ("--overlaps", "z", "matches z"),
                                     ("--failed", "code=5*", "label code"), ("--each", "thing", "not one of"),
                                     ("--category", "waiting", "REGEX="), ("--overlaps", "(", "--overlaps")):
            self.assertIn(words, self.stint("scan", "a.log", option, value, status=2).stderr)


@needs_plain_build
@not_emulated("it compiles a program for this machine")
class Phases(Model):
    def test_the_cpu_of_phases_has_a_total_only_on_one_thread(self):
        self.write("p.c", """#include <pthread.h>
            #include <stint/stint.h>
            void *work(void *p) { STINT_PHASE("task"); return p; }
            int main(int n, char **v) {
                STINT_PHASE("all");
                pthread_t t;
                n > 1 ? (void)(pthread_create(&t, 0, work, v), pthread_join(t, 0)) : (void)work(v);
            }""")
        self.execute("cc", f"-I{ROOT}/include", "p.c", BUILD / "lib/libstint.a", "-lm", "-o", "p")
        for arguments in [], ["thread"]:
            self.execute("./p", *arguments, env={"STINT_OUTPUT": "p.json"})
            rows = self.rows("report", "p.json", "--metric", "cpu", "--total", "--stats", "share")
            self.assertEqual([bool(row["share"]) for row in rows], [False] * 2 if arguments else [True] * 3)
        self.assertIn("no total", self.stint("report", "p.json", "--metric", "cpu", "--format", "svg", "--plot", "flame", status=2).stderr)
        self.assertEqual({row["wall"] for row in self.rows("report", "p.json", "--metric", "max_rss", "--stats", "wall")}, {""})
