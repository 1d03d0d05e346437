"""Regressions that no single row's verdict shows."""

import json
import random
import re

from harness import BUILD, Case
from planted import MS, Profile

SCENES = BUILD / "tests/model/scenes"


class Gate(Case):
    def zones(self, old, new, scene="script"):
        """Five runs of each scene, whose times are in seconds and vary by a few milliseconds."""
        for side, words in ("old", old), ("new", new):
            for run in range(5):
                (self.folder / side).mkdir(exist_ok=True)
                self.execute(SCENES, scene, *words.replace("s", f"00{run}").split(), env={"STINT_OUTPUT": f"{side}/{run}.json"})

    def logs(self, runs, old, new, noise=0.003):
        generator = random.Random(1)
        for side, rows in ("old", old), ("new", new):
            for run in range(runs):
                self.write(f"{side}/{run}.log",
                           "".join(f"{name} {time * generator.lognormvariate(0, noise):.4f}ms\n" for name, time in rows))

    def compare(self, *options, status):
        document = json.loads(self.stint("compare", "old", "new", "--format", "json", *options, status=status).stdout)
        document["by_name"] = {row["name"]: row for row in document["rows"]}
        return document

    def test_a_new_zone_counts_in_the_total(self):
        self.zones("load:10s", "load:10s check:100s")
        document = self.compare(status=1)
        self.assertEqual([document["by_name"][name]["verdict"] for name in ("load", "check", "total")], ["same", "added", "slower"])
        self.assertEqual(document["headline"], "The total got 1000% slower, from 10.0 s to 110 s; check is new and takes 100 s.")
        self.assertEqual(self.rows("compare", "old", "new", status=1)[-1]["name"], "total")
        self.compare("--filter", "load", status=0)

    def test_a_time_that_is_printed_as_0_is_not_the_same(self):
        self.logs(5, [("a", 0), ("b", 10)], [("a", 0), ("b", 10)])
        rows = self.compare("--fail-unclear", status=3)["by_name"]
        self.assertEqual((rows["a"]["verdict"], rows["b"]["verdict"]), ("unclear", "same"))

    def test_a_row_with_one_run_does_not_pass_beside_others(self):
        self.logs(5, [("a", 10)], [("a", 10)])
        for time, status in (10.5, 0), (13, 3):
            self.write("old/once.log", "b 10.000ms\n")
            self.write("new/once.log", f"b {time:.3f}ms\n")
            self.compare(status=status)

    def test_namesakes_of_two_kinds_of_benchmark_program_are_refused(self):
        self.write("g.json", json.dumps({"context": {"executable": "g"},
                                         "benchmarks": [{"name": "call", "real_time": 5, "cpu_time": 5, "time_unit": "ns"}]}))
        self.execute(BUILD / "tests/compare/hiccups", "--processes", "1", "--warmup", "0", "-o", "h.json")
        self.assertIn("both have a benchmark named call", self.stint("compare", "g.json", "h.json", "--vs", "g.json", "h.json", status=2).stderr)

    def test_a_command_s_user_time_speaks_for_its_noisy_time(self):
        for side, user in ("old", 20), ("new", 28):
            profile = Profile("sweep")
            for run in range(10):
                profile.add("app", [(user + run * 7 % 10 * 8) * MS], run=f"{side}{run}")
                profile.add("app", [user * MS + run], metric="user", run=f"{side}{run}")
            self.write(f"{side}/p.json", profile.text())
        self.assertIn("CPU time", " ".join(self.compare(status=3)["notes"]))

    def test_what_holds_for_both_sides_is_given_once(self):
        self.write("in", "")
        for option, one, other in ("-s", "true", "false"), ("-c", "true", "true"), ("--input", "in", "in"):
            self.assertIn("holds for all commands", self.stint("compare", "--run", option, one, option, other, "true", "true", status=2).stderr)

    def test_an_output_never_replaces_an_input(self):
        log = self.write("a.txt", "parse 1ms\n")
        for words in ("compare", "a.txt", "a.txt"), ("scan", "a.txt"), ("sweep", "--input", "a.txt", "true"):
            self.assertIn("would replace the input a.txt", self.stint(*words, "-o", "./a.txt", status=2).stderr)
        self.assertEqual(log.read_text(), "parse 1ms\n")

    def test_a_worker_s_zone_that_was_renamed_and_grew_is_no_pass(self):
        self.zones("load:40s &worker:45s keep:40s", "load:40s &worker2:75s keep:40s")
        for side, length in ("old", 125e9), ("new", 155e9):
            for file in (self.folder / side).iterdir():
                profile = json.loads(file.read_text())
                profile["runs"][0]["elapsed_ns"] = length
                file.write_text(json.dumps(profile))
        self.assertIn("worker2 is new and the runs got 24% longer", " ".join(self.compare(status=3)["notes"]))

    def test_two_formats_that_spell_arguments_differently_are_no_pass(self):
        bench = BUILD / "tests/bench/exact", "--filter", "plain|grid/order:random/size:400", "--min-time", "0", "--processes", "3"
        self.execute(*bench, "-o", "old.json", "--benchmark_out=new.json")
        self.assertIn("save both in one format", self.stint("compare", "old.json", "new.json", "--fail-above", "10%", status=3).stderr)

    def test_nothing_but_times_of_0_is_no_pass(self):
        self.logs(5, [("a", 0)], [("a", 0)])
        self.compare(status=3)

    def test_a_row_that_went_with_an_empty_log_is_no_pass(self):
        self.logs(5, [("a", 10), ("b", 10)], [("a", 10)])
        self.compare(status=0)
        self.write("new/crashed.log", "")
        self.assertIn("may have lost results", " ".join(self.compare(status=3)["notes"]))

    def test_a_sum_of_a_benchmark_s_samples_is_refused(self):
        self.write("b.txt", "BenchmarkA \t100\t5.000 ns/op\n" * 4)
        self.assertIn("does not apply to benchmarks", self.stint("compare", "b.txt", "--vs", "b.txt", "--stat", "sum", status=2).stderr)

    def test_a_renamed_command_does_not_pass_by_its_zones(self):
        for side, pause in ("old", 0), ("new", 0.05):
            self.stint("sweep", "-r", "4", "-o", f"{side}.json", f"{SCENES} script load:10; sleep {pause}")
        self.assertIn("one name with sweep's -n", self.stint("compare", "old.json", "new.json", status=3).stderr)

    def test_a_renamed_row_passes_with_a_warning_if_it_is_slower(self):
        old = [("kept", 5), ("parse", 10), ("emit", 40)]
        harmless = ([("read", 10), ("write", 40)], [("read", 8), ("write", 30)], [("parse", 10)],
                    [("parse", 10), ("emit", 40), ("huge", 99)])
        slower = [("read", 13), ("write", 40)], [("read", 10), ("write", 50)], [("parse", 10), ("tiny", 1), ("write", 50)]
        for new in harmless + slower:
            with self.subTest(new=new):
                self.logs(5, old, [("kept", 5), *new])
                self.assertEqual("is new and worse" in " ".join(self.compare(status=0)["notes"]), new in slower)

    def test_an_export_keeps_the_failure_of_a_hook(self):
        self.stint("sweep", "-r", "4", "--export-json", "old.json", "true")
        for hook in "false", "test $HYPERFINE_ITERATION -lt 3":
            self.stint("sweep", "-r", "4", "-p", hook, "--export-json", "new.json", "true", status=2)
            self.assertIn("newly fails", self.stint("compare", "old.json", "new.json", status=2).stderr)

    def test_a_command_that_prints_saved_results_is_timed(self):
        self.write("log", "BenchmarkParse-2   1000   1234 ns/op\n")
        rows = self.rows("compare", "--run", "-r", "5", "cat log", "cat log; sleep 0.2", status=1)
        self.assertEqual([row["name"] for row in rows if row["verdict"] == "slower"][0], "(command)")

    def test_a_renamed_zone_is_judged_by_the_total(self):
        for time, status in (10, 0), (30, 1):
            self.zones("old:10s", f"new:{time}s")
            self.compare(status=status)

    def test_work_that_moves_to_more_threads_is_no_regression(self):
        self.zones("a 0 100s", "a 0 60s b 0 60s c 0 60s", scene="threads")
        self.assertEqual(self.compare(status=0)["by_name"]["total"]["verdict"], "faster")

    def test_an_added_test_or_set_of_labels_does_not_gate(self):
        self.logs(5, [("a", 10), ("b", 10)], [("a", 10), ("b", 10), ("c", 500)])
        self.compare("--figure", "sum", status=0)
        for log in self.folder.glob("*/*.log"):
            log.unlink()
        self.zones("n=1 a:10s b:10s", "n=1 a:10s b:10s")
        self.execute(SCENES, "script", "n=2", "a:90000", env={"STINT_OUTPUT": "new/more.json"})
        self.compare(status=0)

    def test_a_doubling_that_few_runs_cannot_prove_is_no_pass(self):
        others = [(f"step{i}", 100) for i in range(19)]
        self.logs(2, [("big", 100), *others], [("big", 300), *others], noise=0.1)
        self.assertIn("big looks at least twice as bad", " ".join(self.compare(status=3)["notes"]))
        self.logs(2, [("tiny", 1), *others], [("tiny", 3), *others], noise=0.1)
        self.compare(status=0)

    def test_an_interval_never_goes_below_all_of_it(self):
        for run, (old, new) in enumerate(((5, 0), (90, 40))):
            self.write(f"old/{run}.log", f"a {old}ms\n")
            self.write(f"new/{run}.log", f"a {new}ms\n")
        self.assertEqual(self.compare(status=0)["by_name"]["a"]["low"], -1)

    def test_many_more_calls_are_named(self):
        self.logs(3, [("query", 12)] * 10, [("query", 12)] * 1000)
        self.assertIn("query occurs at least 1,000 times in each new run, and at most 10 in an old one", self.compare(status=0)["notes"])

    def test_an_assumed_direction_is_said(self):
        self.logs(3, [("a", 10)], [("a", 10)])
        self.assertIn("lower was assumed", " ".join(self.compare("--better", "neither", status=0)["notes"]))
        self.assertNotIn("assumed", " ".join(self.compare(status=0)["notes"]))

    def test_an_option_that_matches_nothing_is_an_error(self):
        self.logs(3, [("a", 10)], [("a", 10)])
        for option, value in ("--higher-is-better", "b"), ("--metric", "b"), ("--filter", "b"), ("--where", "file=b"):
            self.assertIn(option, self.stint("compare", "old", "new", option, value, status=2).stderr)

    def test_the_first_line_is_a_sentence(self):
        for time, status, sentence in ((10, 0, "Nothing got slower."), (15, 1, "a got 50% slower, from 10.0 ms to 15.0 ms."),
                                       (5, 0, "Nothing got slower. a got 50% faster, from 10.0 ms to 5.00 ms.")):
            self.logs(5, [("a", 10), ("b", 10)], [("a", time), ("b", 10)], noise=0.0001)
            self.assertEqual(self.stint("compare", "old", "new", status=status).stdout.splitlines()[0], sentence)

    def test_the_sentence_begins_with_the_largest_new_row(self):
        self.logs(5, [("a", 10)], [("a", 10), ("b", 5), ("c", 3000)], noise=0.0001)
        self.assertEqual(self.stint("compare", "old", "new").stdout.splitlines()[0],
                         "c is new and takes 3.00 s, and other rows are new too. Nothing else got slower.")

    def test_the_rate_of_a_zones_items_gates_where_its_time_does_not_show_the_loss(self):
        def write(side, time, items):
            for run in range(5):
                profile = Profile().zone("a", [time * MS + run], run=f"{side}{run}", fields={"items": items})
                self.write(f"{side}/{run}.json", profile.text())

        write("old", 10, 3000)
        for time, items, status, shown in ((10, 1000, 1, [("time", "same"), ("items_per_second", "slower")]),
                                           (10, 3000, 0, [("time", "same")]), (5, 1500, 0, [("time", "faster")]),
                                           (20, 3000, 1, [("time", "slower")])):
            write("new", time, items)
            rows = [row for row in self.compare(status=status)["rows"] if row["name"] == "a"]
            self.assertEqual([(row["metric"], row["verdict"]) for row in rows], shown)

    def test_the_sentence_names_a_row_that_looks_slower(self):
        for side, times in ("old", (100, 101, 102, 103)), ("new", (106, 107, 109, 110)):
            self.write(f"{side}.log", "".join(f"a {time}.01ms\n" for time in times))
        self.assertEqual(self.stint("compare", "old.log", "new.log", "--independent").stdout.splitlines()[0],
                         "Nothing was shown to be slower, but a looks 6.4% worse.")

    def test_a_rare_slow_run_earns_pairs_until_it_is_settled(self):
        self.write("app", 'echo x >> $1; [ $(($(wc -l < $1) % $2)) = 5 ] && echo "a 2870.03s" || echo "a 300.01s"\n')
        for period, options, status in (10, ["--max-time", "200s"], 1), (10, ["-r", "10"], 3), (10**6, ["--max-time", "200s"], 0):
            for name in "old", "new":
                self.write(name, "")
            done = self.stint("compare", "--run", "sh app old 2", f"sh app new {period}", "--as", "pairs", "--filter", "^a$",
                              "--format", "json", *options, status=status)
            row = json.loads(done.stdout)["rows"][0]
            self.assertAlmostEqual(row["change"], 0.9 if status == 1 else 0, delta=0.1)
            self.assertEqual(row["runs"][1] > 30, status != 3)

    def test_a_row_whose_unit_changed_does_not_pass(self):
        for side, value in ("old", "90.5ms"), ("new", "900 MB"):
            for run in range(5):
                self.write(f"{side}/{run}.log", f"copy {value}\nfill 50{run}.5ms\n")
        for side, unit in ("old", "MB/s"), ("new", "GB/s"):
            self.write(f"{side}.csv", f"name,Bandwidth ({unit})\ncopy,900\nfill,800\n")
        self.assertIn("in MB/s on the old side and Bandwidth in GB/s on the new side",
                      self.stint("compare", "old.csv", "new.csv", status=3).stderr)
        self.assertIn("copy has time in ns on the old side", " ".join(self.compare(status=3)["notes"]))

    def test_a_new_zone_on_another_thread_is_in_doubt_if_the_runs_got_longer(self):
        def write(side, elapsed):
            for run in range(5):
                profile = Profile(elapsed_ns=elapsed * MS).zone("a", [60 * MS + run], run=f"{side}{run}", thread="main")
                if side == "new":
                    profile.zone("b", [20 * MS], run=f"{side}{run}", thread="1")
                self.write(f"{side}/{run}.json", profile.text())

        write("old", 60)
        for elapsed, status in (61, 0), (80, 3):
            write("new", elapsed)
            for options in (), ("--filter", "a|b"):
                notes = " ".join(self.compare(*options, status=status)["notes"])
                self.assertEqual("b is new and the runs got 33% longer" in notes, status == 3)
        self.compare("--filter", "a", status=0)

    def test_a_run_that_lacks_a_rate_handled_nothing(self):
        for side in "old", "new":
            for run in range(20):
                rate = f"\t{500 + run % 3}.5 MB/s" if side == "old" or run % 10 == 0 else ""
                self.write(f"{side}/{run}.txt", f"BenchmarkA-2\t100\t{5000 + run} ns/op{rate}\n")
        self.assertIn("MB/s", self.compare(status=1)["headline"])

    def test_a_go_benchmark_without_a_time_gates_among_others(self):
        for side, cost in ("old", 1000), ("new", 2000):
            for run in range(5):
                self.write(f"{side}/{run}.txt", f"BenchmarkA-2\t100\t50{run} ns/op\t{cost} ns/item\n"
                                                f"BenchmarkB-2\t100\t{cost + run} ns/item\n")
        self.assertRegex(self.compare(status=1)["headline"], "^BenchmarkB")

    def test_rare_slow_runs_in_saved_results(self):
        for old, new, status, warning in (([100] * 10, [100] * 9 + [1000], 0, "1 of 10 new runs of a took over 300 ms"),
                                          ([100] * 29 + [350], [100] * 27 + [1000] * 3, 3, "3 of 30 new runs of a took over 700 ms"),
                                          ([100] * 90 + [400] * 10, [100] * 90 + [4000] * 10, 1, "that of the plain means")):
            for side, times in ("old", old), ("new", new):
                self.write(f"{side}.log", "".join(f"a {time}.0{run % 9}1ms\n" for run, time in enumerate(times)))
            self.assertIn(warning, self.stint("compare", "old.log", "new.log", "--independent", status=status).stderr)

    def planted(self, side, runs):
        """Each run is a dictionary of zones and their milliseconds."""
        for file in self.folder.glob(f"{side}/*"):
            file.unlink()
        for run, zones in enumerate(runs):
            profile = Profile(elapsed_ns=sum(time for name, time in zones.items() if "/" not in name) * MS)
            for name, time in zones.items():
                nested = sum(inner for path, inner in zones.items() if path.rpartition("/")[0] == name)
                profile.zone(name, [time * MS + run], nested=nested * MS, run=f"{side}{run}")
            self.write(f"{side}/{run}.json", profile.text())

    def test_a_rare_stall_in_a_new_zone_is_seen_by_the_total(self):
        for stalls, runs, status in (1, 12, 0), (2, 22, 3), (4, 24, 3), (8, 48, 1):
            self.planted("old", [{"a": 10}] * runs)
            self.planted("new", [{"a": 10, "gc": 150}] * stalls + [{"a": 10}] * (runs - stalls))
            document = self.compare(status=status)
            self.assertIn(f"{stalls} of {runs} new runs of the total took over 30.0 ms", " ".join(document["notes"]))
            self.assertAlmostEqual(document["by_name"]["gc"]["new"] / MS, 150 * stalls / runs, places=3)
            self.assertEqual(f"gc is new and takes 150 ms in {stalls} of {runs} runs" in document["headline"], status != 3)

    def test_a_rare_new_zone_earns_pairs_where_the_total_gates(self):
        self.write("app", f'echo x >> $1; [ $(($(wc -l < $1) % 6)) = $2 ] && gc=gc:9000; exec {SCENES} script a:1000 $gc\n')
        done = self.stint("compare", "--run", "sh app old 9", "sh app new 5", "--filter", "^(a|gc)$", "--max-time", "200s", status=1)
        self.assertRegex(done.stdout, r"^The total got .*; gc is new and takes 9.00 s in \d+ of \d+ runs")

    def test_a_rare_zone_that_got_slower_is_no_pass(self):
        self.planted("old", [{"a": 1000, "gc": 1}] * 4 + [{"a": 1000}] * 20)
        self.planted("new", [{"a": 1000, "gc": 900}] * 4 + [{"a": 1000}] * 20)
        self.assertIn("4 of 24 new runs of gc took over", " ".join(self.compare(status=3)["notes"]))
        self.stint("compare", "new", "new")

    def test_summaries_are_as_uncertain_as_a_row_of_plain_means(self):
        generator = random.Random(1)
        for side in "old", "new":
            for run in range(60):
                slow = 1000 if side == "new" and run % 6 == 0 else 100
                self.write(f"{side}/{run}.log", f"a {generator.gauss(100, 0.1):.4f}ms\nb {generator.gauss(slow, 0.1):.4f}ms\n")
        rows = self.compare("--total", status=1)["by_name"]
        for end in "low", "high":
            self.assertAlmostEqual(rows["geomean"][end], (1 + rows["b"][end]) ** 0.5 - 1, delta=0.07)
            self.assertAlmostEqual(rows["total"][end], rows["b"][end] / 2, delta=0.12)

    def test_rare_bad_runs_of_figures_that_are_no_durations(self):
        for line, usual, bad in ("BenchmarkA-2 1000 {} ns/op\n", 3000, 19000), ("fps {}\n", 600, 100):
            for count, status in (0, 0), (1, 0), (3, 3), (8, 1):
                for run in range(40):
                    self.write(f"old/{run}.log", line.format(usual + run / 100))
                    self.write(f"new/{run}.log", line.format((bad if run < count else usual) + run / 100))
                self.assertEqual(f"{count} of 40 new runs" in " ".join(self.compare(status=status)["notes"]), status != 0)

    def test_the_sentence_goes_inwards_only_where_that_explains_the_loss(self):
        self.planted("old", [{"block": 12, "block/zip": 10, "block/hash": 1}] * 5)
        block = "block got 167% slower, from 12.0 ms to 32.0 ms"
        for zones, sentence in (
                ({"block": 32, "block/zip": 29, "block/hash": 2}, "block;zip got 190% slower, from 10.0 ms to 29.0 ms."),
                ({"block": 32, "block/zip": 10, "block/hash": 2}, f"{block}."),
                ({"block": 32, "block/zip": 10, "block/hash": 2, "block/check": 19}, f"{block}; block;check is new and takes 19.0 ms."),
                ({"block": 32, "block/zip2": 29, "block/hash": 2}, f"{block}; block;zip2 is new and takes 29.0 ms; block;zip is gone."),
                ({"block": 32, "block/zip2": 10, "block/hash": 2}, f"{block}."),
                ({"block": 13, "block/zip": 10, "block/hash": 2, "check": 23},
                 "The total got 200% slower, from 12.0 ms to 36.0 ms; check is new and takes 23.0 ms.")):
            self.planted("new", [zones] * 5)
            self.assertEqual(self.compare(status=1)["headline"], sentence)

    def test_a_whole_run_whose_interval_lies_beyond_the_threshold_is_no_pass(self):
        """One disturbed old run makes the sides overlap."""
        old, new = (153, 126, 128, 129, 130, 131), (151, 144, 145, 146, 147, 148)
        self.planted("old", [{"a": time} for time in old])
        for name, runs in ("total", [{"a": time - 16, "b": 16} for time in new]), ("a", [{"a": time} for time in new]):
            self.planted("new", runs)
            document = self.compare(status=3)
            self.assertEqual(document["by_name"][name]["verdict"], "unclear")
            self.assertIn(f"{name} looks worse over its whole interval", " ".join(document["notes"]))
        self.stint("compare", "new", "old")

    def test_the_sentence_does_not_contradict_a_warning(self):
        for unit, old, new, clause in (("ms", [100] * 10, [100] * 9 + [1000], "Rare runs of a look worse"),
                                       ("ms", [100] * 60, [100] * 50 + [200] * 10, "The tail of a looks worse"),
                                       ("", [100] * 60, [100] * 50 + [50] * 10, "The tail of a looks worse")):
            for side, figures in ("old", old), ("new", new):
                self.write(f"{side}.log", "".join(f"a {figure}.0{run % 9}1{unit}\n" for run, figure in enumerate(figures)))
            done = self.stint("compare", "old.log", "new.log", "--independent", *([] if unit else ["--higher-is-better", "a"]))
            self.assertEqual(done.stdout.splitlines()[0], f"{clause}, but that does not gate. Nothing else got slower.")

    def test_paired_runs_wait_for_a_total_that_gates(self):
        self.write("app", f'echo x >> $1; exec {SCENES} script $1:$(($2 + $(wc -l < $1) * $3 % 7 * 100))\n')
        done = self.stint("compare", "--run", "sh app parse 1000 2", "sh app parse2 1150 5", "--filter", "^parse", "--format", "json",
                          "--max-time", "200s", status=1)
        total = json.loads(done.stdout)["rows"][-1]
        self.assertEqual((total["name"], total["verdict"], total["runs"][0] > 10), ("total", "slower", True))

    def test_a_total_that_looks_twice_as_slow_is_no_pass(self):
        for side, name, times in ("old", "parse", (10, 20)), ("new", "parse2", (30, 90)):
            for run, time in enumerate(times):
                self.write(f"{side}/{run}.json", Profile().zone(name, [time * MS], run=f"{side}{run}")
                           .zone("load", [MS + run], run=f"{side}{run}").text())
        self.assertIn("total looks at least twice as bad", " ".join(self.compare(status=3)["notes"]))

    def test_longer_runs_that_no_row_explains_get_a_warning(self):
        def write(side, zone, elapsed, wait=0):
            for run in range(5):
                profile = Profile(elapsed_ns=elapsed * MS + run, cpu_wait_ns=wait * MS)
                self.write(f"{side}/{run}.json", profile.zone("a", [zone * MS + run], run=f"{side}{run}").text())

        write("old", 10, 12)
        for zone, elapsed, wait, status, warns in (10, 60, 0, 0, True), (10, 12, 0, 0, False), (10, 60, 48, 0, False), (58, 60, 0, 1, False):
            write("new", zone, elapsed, wait)
            self.assertEqual(self.stint("compare", "old", "new", status=status).stdout.startswith("The runs got 400% longer"), warns)
            self.assertEqual("400% longer, which no row explains" in " ".join(self.compare(status=status)["notes"]), warns)

    def test_the_waits_of_several_threads_are_not_taken_from_the_length(self):
        for new, warning in (100, ""), (150, "50% longer"):
            for side, elapsed, wait in ("old", 100, 90), ("new", new, 10):
                for run in range(5):
                    profile = Profile(elapsed_ns=elapsed * MS + run, cpu_wait_ns=wait * MS)
                    self.write(f"{side}/{run}.json", profile.zone("a", [10 * MS + run], run=f"{side}{run}").text())
            self.assertEqual("".join(re.findall(r"\d+% longer", " ".join(self.compare(status=0)["notes"]))), warning)

    def test_a_large_unclear_loss_on_a_busy_machine_is_no_pass(self):
        for wait, factor, status in (100, 1.3, 3), (1, 1.3, 0), (100, 1, 0):
            for side, scale in ("old", 1), ("new", factor):
                for run, time in enumerate((60, 80, 100, 130, 170)):
                    profile = Profile(elapsed_ns=300 * MS, busy_ns=100 * MS, cpu_wait_ns=wait * MS, cores=2)
                    self.write(f"{side}/{run}.json", profile.zone("a", [time * scale * MS], run=f"{side}{run}").text())
            self.assertEqual("a looks worse, but the machine was too busy" in " ".join(self.compare(status=status)["notes"]),
                             status == 3)

    def test_the_sentence_names_a_larger_loss_that_is_unclear(self):
        for side, scale in ("old", 1), ("new", 1.3):
            for run, time in enumerate((60, 80, 100, 130, 170)):
                profile = Profile().zone("big", [time * scale * MS], run=f"{side}{run}")
                self.write(f"{side}/{run}.json", profile.zone("tiny", [scale * MS + run], run=f"{side}{run}").text())
        self.assertRegex(self.compare(status=1)["headline"], "^tiny got 30% slower, .*; big may have lost more, from 101 ms to 132 ms")

    def test_threads_tell_the_length_of_runs_that_do_not_record_it(self):
        for side, life in ("old", 12), ("new", 60):
            for run in range(5):
                document = json.loads(Profile().zone("a", [10 * MS + run], run=f"{side}{run}").text())
                thread = {"labels": document["series"][0]["labels"], "start": MS, "end": (1 + life) * MS + run}
                self.write(f"{side}/{run}.json", json.dumps({**document, "participants": [thread]}))
        self.assertIn("the runs got 400% longer", " ".join(self.compare(status=0)["notes"]))

    def test_a_crash_is_a_new_failure_where_failures_are_ignored(self):
        def export(name, code):
            result = {"command": "job", "times": [0.02 + run * 1e-6 for run in range(5)], "exit_codes": [code] * 5}
            return self.write(name, json.dumps({"results": [result]}))

        for old, new, status in (1, 139, 2), (1, None, 2), (1, 127, 2), (1, 2, 0), (139, 139, 0):
            done = self.stint("compare", "-i", export("old.json", old), export("new.json", new), status=status)
            self.assertEqual("newly fails" in done.stderr, status == 2)
        done = self.stint("compare", "--run", "-i", "-r", "2", "exit 1", "exit 127", status=2)
        self.assertIn("exit_code=127 newly fails", done.stderr)

    def test_the_total_of_whole_runs_gates_under_any_figure(self):
        for side, names in ("old", ()), ("new", ("check",)):
            for run in range(5):
                profile = Profile().zone("load", [10 * MS, 10 * MS + run], nested=8 * MS, run=f"{side}{run}")
                for name, time in ("load/read", 8), *((name, 10) for name in names):
                    profile.zone(name, [time * MS], run=f"{side}{run}")
                self.write(f"{side}/{run}.json", profile.text())
        for options in ["--flat"], *(["--stat", name] for name in ("wall", "sum", "self", "median", "p99")):
            for more in [], ["--total"]:
                total = self.compare(*options, *more, status=1)["by_name"]["total"]
                self.assertEqual((round(total["old"] / MS), round(total["new"] / MS), total["verdict"]), (20, 30, "slower"))
            self.stint("compare", "old", "old", *options)
        self.compare("--stat", "count", status=0)

    def test_the_total_of_paired_runs_has_a_new_zone(self):
        sides = f"{SCENES} script a:1000", f"{SCENES} script a:1000 b:500"
        for options, status in (["--filter", "^[ab]$"], 1), (["--total", "--threshold", "100000%"], None):
            done = self.stint("compare", "--run", "-r", "3", *sides, "--flat", "--format", "json", *options, status=status)
            [total] = [row for row in json.loads(done.stdout)["rows"] if row["name"] == "total"]
            self.assertAlmostEqual(total["change"], 0.5)

    def items(self, side, **zones):
        for run in range(5):
            profile = Profile()
            for name, items in zones.items():
                profile.zone(name, [10 * MS + run], run=f"{side}{run}", fields={"items": items})
            self.write(f"{side}/{run}.json", profile.text())

    def test_a_rate_that_is_gone_from_a_row_that_stays_is_no_pass(self):
        self.items("old", a=1000, b=1000)
        self.items("new", a=None, b=1000)
        for options in [], ["--stat", "median"], ["--metric", "items_per_second"]:
            self.assertIn("the items_per_second of a is missing", " ".join(self.compare(*options, status=3)["notes"]))
        self.compare("--metric", "time", status=0)
        self.stint("compare", "new", "old")
        self.items("new", b=1000)
        self.compare(status=0)

    def rates(self, side, runs):
        """Each run is a dictionary of zones and their microseconds and items."""
        for file in self.folder.glob(f"{side}/*"):
            file.unlink()
        for run, zones in enumerate(runs):
            profile = Profile()
            for name, (time, items) in zones.items():
                profile.zone(name, [time * 1000 + run], run=f"{side}{run}", fields={"items": items or None})
            self.write(f"{side}/{run}.json", profile.text())

    def test_a_rate_that_collapses_in_some_runs_is_no_pass(self):
        for items, bad, runs, status in (100, 10, 40, 1), (0, 8, 40, 1), (500, 10, 20, 1), (700, 20, 40, 1), (0, 2, 10, 3), (0, 1, 10, 0):
            self.rates("old", [{"a": (100, 1000), "b": (100, 50)}] * runs)
            self.rates("new", [{"a": (100, items if run < bad else 1000), "b": (100, 50)} for run in range(runs)])
            document = self.compare(status=status)
            self.assertIn(f"{bad} of {runs} new runs of a, by their items_per_second, were under", " ".join(document["notes"]))
            self.assertFalse(document["headline"].startswith("Nothing"))
            if status == 1:
                self.assertAlmostEqual(document["by_name"]["a"]["change"], (items / 1000 - 1) * bad / runs, places=2)
            self.stint("compare", "new", "new")
            self.stint("compare", "new", "old")

    def test_a_benchmarks_rate_that_collapses_is_no_pass(self):
        for side in "old", "new":
            for run in range(40):
                rate = 50 if side == "new" and run % 4 == 0 else 500
                self.write(f"{side}/{run}.txt", f"BenchmarkA-2\t100\t{5000 + run} ns/op\t{rate}.{run:02} MB/s\n")
        for options in [], ["--stat", "median"], ["--independent"]:
            self.assertIn("MB/s", self.compare(*options, status=1)["headline"])

    def test_a_rate_that_collapses_earns_pairs(self):
        self.write("app", 'echo x >> $1; [ $(($(wc -l < $1) % 5)) = $2 ] && rate=50 || rate=500\n'
                          'printf "BenchmarkA-2\\t100\\t5000.01 ns/op\\t$rate.01 MB/s\\n"\n')
        done = self.stint("compare", "--run", "sh app old 9", "sh app new 4", "--max-time", "200s", status=1)
        self.assertRegex(done.stdout, "^The MB/s of BenchmarkA")

    def test_stalls_of_the_machine_are_no_collapse_of_a_rate(self):
        self.rates("old", [{"a": (100, 1000)}] * 40)
        self.rates("new", [{"a": (900, 1000)}] * 4 + [{"a": (100, 1000)}] * 36)
        self.assertEqual(self.compare(status=0)["headline"], "Nothing got slower.")

    def test_rates_that_always_vary_raise_no_alarm(self):
        generator = random.Random(1)
        for spread in (0.1, 0.3, 0.8) * 3:
            for side in "old", "new":
                self.rates(side, [{f"z{zone}": (100, round(1000 * generator.lognormvariate(0, spread))) for zone in range(20)}
                                  for _ in range(10)])
            self.compare(status=0)

    def test_a_rate_that_looks_clearly_worse_is_shown_and_in_doubt(self):
        self.rates("old", [{"a": (100, 1000)}] * 6)
        self.rates("new", [{"a": (100, items)} for items in (820, 840, 860, 900, 920, 940)])
        document = self.compare(status=3)
        self.assertEqual([document["by_name"]["a"][key] for key in ("metric", "verdict")], ["items_per_second", "unclear"])
        self.assertIn("a looks over 10% worse by its rate", " ".join(document["notes"]))

    def test_a_rate_is_held_against_the_time_of_its_own_labels(self):
        for side in "old", "new":
            for run in range(5):
                profile = Profile().zone("a", [100 * MS + run], run=f"{side}{run}", n=1, fields={"items": 600 if side == "new" else 1000})
                profile.zone("a", [(1, 9, 2, 7, 3)[run] * (15 if side == "new" else 10) * MS], run=f"{side}{run}", n=2)
                self.write(f"{side}/{run}.json", profile.text())
        self.assertRegex(self.compare(status=1)["headline"], "^The items_per_second of a with n=1")

    def test_the_rate_of_a_zones_items_can_be_named(self):
        self.items("old", a=1000)
        self.items("new", a=920)
        self.compare(status=0)
        for metrics in ["items_per_second"], ["time", "items_per_second"]:
            rows = self.compare(*(f"--metric={name}" for name in metrics), status=1)["rows"]
            self.assertEqual([row["metric"] for row in rows], metrics)
            self.assertAlmostEqual(rows[-1]["change"], -0.08)

    def test_a_single_longer_run_is_named_under_a_plain_limit(self):
        for elapsed, warns in (30, True), (21, False):
            for side, length in ("old", 20), ("new", elapsed):
                self.write(f"{side}/0.json", Profile(elapsed_ns=length * MS).zone("a", [10 * MS], run=side).text())
            document = self.compare("--fail-above", "10%", status=0)
            self.assertEqual(document["headline"].startswith("The runs got 50% longer outside all rows"), warns)
            self.assertEqual("which no row explains" in " ".join(document["notes"]), warns)

    def test_paired_runs_that_are_often_somewhat_slow(self):
        self.write("app", 'echo x >> $1; [ $(($(wc -l < $1) % $2)) = $3 ] && echo "a 720.03s" || echo "a 300.01s"\n')
        for old, options, status in ("6 9", ["--max-time", "200s"], 1), ("6 2", ["-r", "60"], 0), ("6 9", ["-r", "60"], 1):
            for name in "old", "new":
                self.write(name, "")
            done = self.stint("compare", "--run", f"sh app old {old}", "sh app new 6 5", "--as", "pairs", "--filter", "^a$",
                              "--format", "json", *options, status=status)
            self.assertAlmostEqual(json.loads(done.stdout)["rows"][0]["change"], 0.23 * status, delta=0.03)

    def test_names_of_rates(self):
        for name, status in ("MBps", 1), ("net_Gbps", 1), ("GFLOPS", 1), ("tps", 1), ("Mpps", 1), ("https", 0), ("FLOPs", 0):
            for side, value in ("old", 800), ("new", 400):
                self.write(f"{side}.log", "".join(f"{name} {value}.{run}1\n" for run in range(5)))
            done = self.stint("compare", "old.log", "new.log", "--independent", status=status)
            self.assertEqual(f"--higher-is-better {name} says otherwise" in done.stdout + done.stderr, status == 0)

    def timed(self, side, time, wait):
        for run in range(5):
            profile = Profile(elapsed_ns=time * MS, busy_ns=(time - wait) * MS, cpu_wait_ns=wait * MS, cores=2)
            self.write(f"{side}/{run}.json", profile.zone("a", [time * MS + run], run=f"{side}{run}").text())

    def test_a_change_that_waiting_explains_is_unclear(self):
        self.timed("old", 100, 1)
        for time, wait, status in (200, 100, 3), (200, 1, 1), (600, 100, 1):
            self.timed("new", time, wait)
            notes = " ".join(self.compare(status=status)["notes"])
            self.assertEqual("the new runs waited for a CPU 50%" in notes, status == 3)

    def test_a_sweep_that_waited_says_so(self):
        for wait, busy, warns in (900, 100, True), (10, 990, False), (2000, 2000, False):
            profile = Profile("sweep", elapsed_ns=1000 * MS, busy_ns=busy * MS, cpu_wait_ns=wait * MS, cores=2)
            done = self.stint("report", self.write("p.json", profile.add("app", [1000 * MS]).text()))
            self.assertEqual("waited for a CPU 90%" in done.stderr if warns else done.stderr, warns or "")
