"""Each statistic against a planted answer or Python's own."""

import random
import statistics

from harness import parse_csv
from planted import moments
from profiles import MS, Profile, ViewCase, simulation


def quantile(samples, fraction):
    ordered, place = sorted(samples), fraction * (len(samples) - 1)
    below = int(place)
    return ordered[below] + (place - below) * (ordered[min(below + 1, len(samples) - 1)] - ordered[below])


class Statistics(ViewCase):
    def test_pooled_samples_agree_with_python(self):
        chance, profile, expected = random.Random(1), Profile("scan"), {}
        for name in map(str, range(40)):
            parts = [[chance.randrange(1, 10**chance.randrange(1, 7)) for _ in range(chance.randrange(2, 30))]
                     for _ in range(chance.randrange(2, 5))]
            for file, part in enumerate(parts):
                profile.add(name, part, first=part[:1], file=file)
            samples = [sample for part in parts for sample in part]
            figures = {"sum": sum(samples), "min": min(samples), "max": max(samples),
                       "median": statistics.median(samples), "p99.9": quantile(samples, 0.999),
                       "p0": min(samples), "rate": statistics.median(1e9 / sample for sample in samples),
                       "spread": (quantile(samples, 0.75) - quantile(samples, 0.25)) / 2 / statistics.median(samples)}
            for prefix, some in ("", samples), ("first.", [part[0] for part in parts]), \
                                ("later.", [sample for part in parts for sample in part[1:]]):
                mean, sd = statistics.mean(some), statistics.stdev(some)
                figures.update({prefix + "count": len(some), prefix + "mean": mean, prefix + "sd": sd,
                                prefix + "cv": sd / mean})
            expected[name] = figures
        rows = parse_csv("\n".join(self.csv(profile, "--unit", "ns", "--stats", ",".join(expected["0"]))))
        self.assertEqual([row["name"] for row in rows], list(expected))
        for row in rows:
            for name, value in expected[row["name"]].items():
                self.assertAlmostEqual(float(row[name]), value, delta=abs(value) * 1e-11, msg=name)

    def test_no_data_is_an_empty_cell(self):
        profile = Profile("scan").add("none", []).add("one", [0])
        self.assertEqual(self.figures(profile, "count,sum,mean,sd,cv,median,min,rate,wall,per_item,first.mean,error"),
                         ["none,time,ms,0,,,,,,,,,,,", "one,time,ms,1,0,0,,,0,0,,0,,,"])
        self.assertEqual(self.figures(profile, "sum", "--missing", "NA")[0], "none,time,ms,NA")

    def test_counts_keep_all_64_bits(self):
        profile = Profile().counter("a", "n", 1, calls=2**63 + 1)
        self.assertEqual(self.figures(profile, "count"), [f"a,n,,{2**63 + 1}"])

    def test_self_share_wall_and_threads(self):
        self.assertEqual(self.figures(simulation(), "count,sum,self,share,wall,threads,imbalance", "--metric", "time"),
                         ["step,time,ms,2,100,70,0.35,100,1,1", "step;waves,time,ms,2,30,30,0.15,30,1,1",
                          "step;work,time,ms,2,100,100,0.5,75,2,1.5"])

    def test_self_and_share_leave_out_the_overhead(self):
        profile = Profile().zone("A", [83 * MS], nested=42 * MS, fields={"overhead": 80 * MS, "self_overhead": 40 * MS})
        profile.zone("A/a", [42 * MS], fields={"overhead": 40 * MS, "self_overhead": 40 * MS}).zone("B", [57 * MS])
        self.assertEqual(self.figures(profile, "sum,self,share,overhead", "--total", "--digits", "3"),
                         ["A,time,ms,83.0,1.00,0.0167,80.0", "A;a,time,ms,42.0,2.00,0.0333,40.0",
                          "B,time,ms,57.0,57.0,0.950,", "total,time,ms,140,60.0,1.00,80.0"])
        self.assertEqual(self.lines(profile, "--format", "folded"), [f"A {MS}", f"A;a {2 * MS}", f"B {57 * MS}"])
        text = self.report(profile).stdout
        self.assertRegex(text, r"A +1 +83.0 ms +~80.0 ms +~1.00 ms .* distorted\n")
        self.assertRegex(text, r"B +1 +57.0 ms +57.0 ms .* ms\n")
        self.assertNotIn("overhead", self.report(profile, "--filter", "B").stdout)

    def test_times_without_children_pool_only_where_every_call_has_one(self):
        profile = Profile()
        for thread, own in enumerate(([1 * MS, 3 * MS], [5 * MS])):
            times = {**moments(own), "min": min(own), "max": max(own)}
            profile.zone("state", [9 * MS] * len(own), thread=thread, fields={"self": times})
            profile.zone("mixed", [9 * MS] * len(own), thread=thread, fields={"self": times if thread else None})
        self.assertEqual(self.figures(profile, "self.min,self.mean,self.max,self.sd"),
                         ["state,time,ms,1,3,5,2", "mixed,time,ms,,,,"])

    def test_a_call_s_own_time_leaves_out_the_overhead_as_self_does(self):
        profile = Profile()
        times = {**moments([3 * MS, 5 * MS]), "min": 3 * MS, "max": 5 * MS}
        profile.zone("state", [9 * MS] * 2, fields={"self": times, "nested": 10 * MS, "overhead": 2 * MS, "self_overhead": 2 * MS})
        self.assertEqual(self.figures(profile, "self,self.min,self.mean,self.max"), ["state,time,ms,6,2,3,4"])

    def test_a_total_has_the_passes_of_its_outermost_rows(self):
        profile = Profile()
        for size, scale in (1, MS), (2, 3 * MS):
            profile.zone("add", [8 * scale, scale, scale], first=[8 * scale], nested=scale, size=size)
            profile.zone("add/carry", [scale], first=[scale], size=size)
            profile.zone("mul", [12 * scale, 4 * scale], first=[12 * scale], size=size)
        rows = self.figures(profile, "sum,first.count,first.mean,later.count,later.mean", "--total")
        self.assertEqual([row for row in rows if "total" in row],
                         ["1,total,time,ms,26,2,10,3,2", "2,total,time,ms,78,2,30,3,6", ",total,time,ms,104,4,20,6,4"])

    def test_items(self):
        self.assertEqual(self.figures(simulation(), "items,items_mean,per_item", "--filter", "waves", "--metric", "time"),
                         ["step;waves,time,ms,3000,1500,0.01"])

    def test_wall_is_the_median_over_runs_of_the_busiest_thread(self):
        profile = Profile()
        for thread in 1, 2:
            for run, times in enumerate([(1, 9), (4, 2), (50, 3)]):
                profile.zone("a", [times[thread - 1] * MS], thread=thread, run=run)
        self.assertEqual(self.figures(profile, "wall,sum"), ["a,time,ms,9,69"])

    def test_pooled_threads_are_not_one_busy_thread(self):
        profile = Profile().zone("a", [3 * MS]).zone("a", [MS] * 100, thread="pooled")
        self.assertEqual(self.figures(profile, "sum,wall,imbalance"), ["a,time,ms,103,3,"])
        self.assertEqual(self.figures(profile, "sum,count,mean,median,max,imbalance", "--across", "thread"),
                         ["a,time,ms,103,,,,,"])

    def test_counters_are_counted_once(self):
        self.assertEqual(self.figures(simulation(), "count,sum,self,mean,median,sd", "--metric", "mul", "--total"),
                         ["step,mul,,2,1300,200,650,,", "step;waves,mul,,2,1000,1000,500,,",
                          "step;work,mul,,2,100,100,50,,", "total,mul,,,1300,1300,,,"])

    def test_a_counters_mean_covers_runs_and_paths_that_counted_nothing(self):
        profile = Profile().zone("a/get", [MS] * 2, run=1).zone("a/get", [MS] * 3, run=2).zone("b/get", [MS] * 5, run=1)
        profile.counter("a/get", "retries", 10, calls=2, run=1)
        for options in [], ["--metric", "retries"]:
            self.assertIn("a;get,retries,,5,10,2", self.figures(profile, "count,sum,mean", *options))
            self.assertIn("get,retries,,10,10,1", self.figures(profile, "count,sum,mean", "--flat", *options))

    def test_flat_takes_only_outermost_calls_into_the_sum(self):
        profile = Profile().zone("f", [10 * MS], nested=8 * MS).zone("f/g", [8 * MS], nested=6 * MS)
        profile.zone("f/g/f", [2 * MS, 4 * MS]).counter("f", "n", 9, nested=7).counter("f/g/f", "n", 7, calls=2)
        self.assertEqual(self.figures(profile, "count,sum,self,wall", "--flat", "--total"),
                         ["f,time,ms,3,10,8,10", "f,n,,3,9,9,9", "g,time,ms,1,8,2,8", "total,time,ms,4,10,10,",
                          "total,n,,,9,9,"])

    def test_an_outer_call_without_time_hides_no_inner_one(self):
        profile = Profile().zone("f", [], fields={"open": 1}).zone("f/f", [2 * MS])
        profile.zone("f", [], thread=2).zone("f/f", [3 * MS], thread=2)
        self.assertEqual(self.figures(profile, "count,sum,open", "--flat"), ["f,time,ms,2,5,1"])

    def test_estimates(self):
        profile = Profile().hot("hot", [MS, 3 * MS], variance=(MS / 1.959963984540054) ** 2).zone("exact", [MS, 2 * MS])
        profile.zone("grid", [MS, 2 * MS, 3 * MS], fields={"estimated": True, "estimates": ["quantiles"]})
        self.assertEqual(self.figures(profile, "sum,min,max,error,estimated", "--digits", "3"),
                         ["hot,time,ms,4.00,,,1.00,1", "exact,time,ms,3.00,1.00,2.00,,0", "grid,time,ms,6.00,1.00,3.00,,1"])

    def test_cycles_use_each_run_s_own_length(self):
        profile = Profile(cycle_ns=0.5, cycle_kind="core cycles").zone("a", [100], run=1).zone("a", [100], run=2)
        profile.add("b", [2], metric="slope", unit="ns/B", main=True).runs["2"]["cycle_ns"] = 0.25
        done = self.report(profile, "--unit", "cycles", "--stats", "sum,min,median", "--format", "csv")
        self.assertEqual(done.stdout.splitlines()[1:], ["a,time,cycles,600,200,300", "b,slope,cycles/B,4,4,4"])
        self.assertIn("core cycles", done.stderr)
        self.refused(Profile("scan").add("a", [1]), ["--unit", "cycles"], "cycle")

    def test_times_per_something_convert_as_times(self):
        profile = Profile("bench").add("crc", [2], metric="slope", unit="ns/B", main=True)
        self.assertEqual(self.csv(profile, "--stats", "median")[1], "crc,slope,s/B,2e-09")

    def test_speedup(self):
        profile = Profile("sweep", cores=4)
        for threads in 8, 1, 2:
            for run, noise in enumerate((-1, 0, 50)):
                profile.add("app", [(20 + 80 // threads + noise) * MS], threads=threads, run=f"{threads}.{run}")
        self.assertEqual(self.figures(profile, "wall,serial_fraction", "--speedup", "threads", "--digits", "3"),
                         ["1,app,time,ms,100,,1.00,1.00", "2,app,time,ms,60.0,0.200,1.67,0.833",
                          "8,app,time,ms,30.0,0.200,3.33,0.417"])
        self.assertEqual(self.figures(profile, "wall", "--speedup", "threads=2")[2], "8,app,time,ms,30,2,0.5")
        self.assertIn("More threads than cores", self.report(profile, "--speedup", "threads").stdout)
        self.assertNotIn("cores", self.report(profile, "--speedup", "threads", "--where", "threads=[12]").stdout)
        self.refused(profile, ["--speedup", "threads=3"], "threads=3")

    def test_a_benchmark_s_speedup_does_not_depend_on_its_number_of_samples(self):
        profile = Profile("bench").add("f", [MS] * 3, threads=1).add("f", [MS // 2] * 50, threads=2)
        self.assertEqual(self.figures(profile, "count", "--speedup", "threads")[1], "2,f,time,ms,50,2,1")

    def test_across_ranks_in_several_files(self):
        for rank, time in enumerate((10, 10, 30, 10)):
            profile = Profile().zone("solve", [time * MS // 2], rank=rank, run=rank)
            self.write(f"p{rank}.json", profile.zone("solve", [time * MS // 2], thread=2, rank=rank, run=rank).text())
        files = [f"p{rank}.json" for rank in range(4)]
        [row] = self.rows("report", *files, "--across", "rank", "--unit", "ms")
        self.assertEqual([row[key] for key in ("count", "sum", "mean", "max", "imbalance", "slowest")],
                         ["4", "60", "15", "30", "2", "2"])
        [row] = self.rows("report", *files, "--across", "thread")
        self.assertEqual((row["count"], row["slowest"]), ("8", "1 of rank 2"))

    def test_a_worker_s_copy_of_its_parent_is_no_sample(self):
        self.assertEqual(self.figures(simulation(), "count,min,slowest", "--across", "thread", "--metric", "time"),
                         ["step,time,ms,1,100,1", "step;waves,time,ms,3,0,1", "step;work,time,ms,2,25,3"])

    def test_the_order_of_files_changes_no_figure(self):
        """A table borrows from the first file, and copies from the others."""
        self.write("a.json", Profile().zone("1/in", [MS], n=1, run="a").zone((("1", "x"),), [2 * MS], n=1, run="a").text())
        self.write("b.json", Profile().zone("1/in", [3 * MS], n=1, run="b").zone("1/in", [5 * MS], n=2, run="b")
                   .zone((("1", "y"),), [7 * MS], n=1, run="b").zone((("1", "x"),), [4 * MS], n=1, run="b").text())
        for files in ["a.json", "b.json"], ["b.json", "a.json"]:
            done = self.stint("report", *files, "--stats", "count,sum,wall,max", "--unit", "ms", "--format", "csv")
            self.assertEqual(sorted(done.stdout.splitlines()[1:]),
                             ["1,1 (x),time,ms,2,6,3,4", "1,1 (y),time,ms,1,7,7,7", "1,1;in,time,ms,2,4,2,3",
                              "2,1;in,time,ms,1,5,5,5"])
