"""Chrome traces, and the JSON of Google Benchmark and hyperfine."""

import json
import random
from collections import Counter, defaultdict

from harness import CLANG
from scanning import FormatCase


def complete(name, start, duration, tid=1):
    return {"name": name, "ph": "X", "ts": start, "dur": duration, "pid": 1, "tid": tid}


def event(phase, name, time, **rest):
    return {"name": name, "ph": phase, "ts": time, "pid": 1, "tid": 1, **rest}


def trace(events):
    return json.dumps({"traceEvents": events})


def random_calls(generator, tid, count):
    """One thread's calls as (path, start, end) in nanoseconds, children before parents. Some fill their parent."""
    calls, clock = [], 0

    def call(parent):
        nonlocal clock
        path, start = (*parent, generator.choice("abc")), clock
        clock += generator.choice([0, 7, 1500])
        for _ in range(generator.randrange(4) if len(path) < 4 else 0):
            call(path)
            clock += generator.choice([0, 3])
        clock += clock == start
        calls.append((tid, path, start, clock))

    while len(calls) < count:
        call(())
    return calls


def as_json(call):
    tid, path, start, end = call
    return f'{{"ph":"X","name":"{path[-1]}","ts":{start / 1000:.3f},"dur":{(end - start) / 1000:.3f},"tid":{tid}}}'


def expected_tree(calls):
    sums = defaultdict(lambda: [0, 0, 0])
    for _, path, start, end in calls:
        sums[path] = [sums[path][0] + 1, sums[path][1] + end - start, sums[path][2] + end - start]
        sums[path[:-1]][2] -= end - start
    return {";".join(path): (count, total / 1e6, own / 1e6) for path, (count, total, own) in sums.items() if path}


class Trace(FormatCase):
    def test_random_trees_in_the_orders_that_writers_use(self):
        generator = random.Random(1)
        threads = [random_calls(generator, tid, 500) for tid in range(3)]
        blocks = [call for start in range(0, 600, 50) for calls in threads for call in calls[start : start + 50]]
        by_start = sorted(blocks, key=lambda call: (call[0], call[2], len(call[1])))
        for calls in blocks, by_start:
            text = '{"traceEvents":[' + ",".join(map(as_json, calls)) + "]}"
            self.assertEqual(self.scan(text, stats="count,sum,self"), expected_tree(calls))

    def test_a_shuffled_trace(self):
        calls = random_calls(random.Random(2), 1, 500)
        spans = [call[2:] for call in calls]
        calls = [call for call in calls if spans.count(call[2:]) == 1]
        text = self.scan("[" + ",".join(map(as_json, calls)) + "]")
        random.Random(3).shuffle(calls)
        self.assertEqual(self.scan("[" + ",".join(map(as_json, calls)) + "]"), text)

    def test_more_events_than_memory_holds(self):
        calls = random_calls(random.Random(4), 0, 3000)
        text = ",".join(map(as_json, calls))
        threads = ",".join(text.replace('"tid":0', f'"tid":{tid}') for tid in range(200))
        outermost = ",".join(f'{{"ph":"X","name":"main","ts":0,"dur":1e7,"tid":{tid}}}' for tid in range(200))
        table = self.scan(f"[{threads},{outermost}]", stats="count")
        expected = {f"main;{path}": (row[0] * 200,) for path, row in expected_tree(calls).items()}
        self.assertEqual(table, {"main": (200,), **expected})
        failed = self.stint("scan", "input.log", status=2, env={"TMPDIR": str(self.folder / "missing")})
        self.assertIn("TMPDIR", failed.stderr)

    def test_begins_and_ends_mix_with_complete_events(self):
        events = [
            event("B", "outer", 0),
            complete("x", 1000, 1000),
            event("B", "inner", 3000),
            event("i", "mark", 3500),
            event("C", "queue", 3600, args={"depth": 3}),
            {"ph": "E", "ts": 5000, "pid": 1, "tid": 1},
            event("E", "outer", 10000),
        ]
        self.assertEqual(
            self.scan(trace(events), stats="sum,self"), {"outer": (10, 7), "outer;x": (1, 1), "outer;inner": (2, 2)}
        )

    def test_shuffled_begins_and_ends(self):
        calls = random_calls(random.Random(5), 1, 100000)
        times = [time for call in calls for time in call[2:]]
        shared = {time for time, count in Counter(times).items() if count > 1}
        calls = [call for call in calls if shared.isdisjoint(call[2:])]
        edges = [
            event(phase, path[-1], time / 1000, tid=tid)
            for _, path, *ends in calls
            for phase, time in zip("BE", ends)
            for tid in range(4)
        ]
        random.Random(6).shuffle(edges)
        self.assertGreater(len(edges), 131072)
        spans = [
            complete(path[-1], start / 1000, (end - start) / 1000, tid)
            for _, path, start, end in calls
            for tid in range(4)
        ]
        self.assertEqual(self.scan(trace(edges)), self.scan(trace(spans)))

    def test_an_end_prefers_the_begin_of_its_name(self):
        events = [event("B", "a", 0), event("B", "b", 1000), event("E", "a", 1000), event("E", "end", 4000)]
        self.assertEqual(self.scan(trace(events)), {"a": (1, 1), "b": (1, 3)})

    def test_a_stray_end_closes_no_begin_that_has_its_own(self):
        around = [event("B", "a", 0), event("E", "a", 9000)]
        self.assertEqual(self.scan(trace([*around, event("E", "stray", 2000)]), warns="no begin: stray"), {"a": (1, 9)})
        instant = [event("E", "c", 2000), event("B", "c", 2000)]
        self.assertEqual(self.scan(trace(around + instant)), {"a": (1, 9), "a;c": (1, 0)})

    def test_ids_are_global_unless_they_say_otherwise(self):
        for identity in {"id": 1}, {"id2": {"global": "0x1"}}:
            events = [event("e", "rpc", 5000, pid=2, **identity), event("b", "rpc", 1000, **identity)]
            self.assertEqual(self.scan(trace(events)), {"rpc": (1, 4)})
        local = {"id2": {"local": "0x1"}}
        events = [complete("x", 0, 1), event("b", "rpc", 1000, **local), event("e", "rpc", 5000, pid=2, **local)]
        self.assertEqual(self.scan(trace(events), stats="count", warns="end with no begin")["rpc"], (0,))

    def test_processes_that_repeat_an_id_keep_their_own_calls(self):
        edges = ("b", 0, 1), ("b", 1000, 2), ("e", 2000, 1), ("e", 8000, 2)
        events = [event(phase, "a", time, pid=pid, id=0) for phase, time, pid in edges]
        self.assertEqual(self.scan(trace(events), stats="min,max"), {"a": (2, 7)})

    def test_an_unfinished_call_keeps_its_children(self):
        table = self.scan(
            trace([complete("step", 10, 2000), complete("step", 3000, 1000), event("B", "main", 0)]), warns="^"
        )
        self.assertEqual(table["main;step"], (2, 3))
        self.assertEqual(self.total(), 3)

    def test_asynchronous_spans_pair_by_id_and_stay_out_of_the_total(self):
        events = [
            complete("work", 0, 1000),
            event("b", "request", 0, id=1, cat="c"),
            event("b", "request", 1000, id=2, cat="c"),
            event("e", "request", 2000, id=2, cat="c"),
            event("e", "request", 5000, cat="c", id=1),
            event("b", "work", 0, id2={"local": "0x1"}),
            event("e", "work", 4000, id2={"local": "0x1"}),
        ]
        self.assertEqual(
            self.scan(trace(events), stats="count,min,max"),
            {"work": (1, 1, 1), "request": (2, 1, 5), "work (async)": (1, 4, 4)},
        )
        self.assertEqual(self.total(), 1)

    def test_clang_totals_are_dropped_and_its_sources_nest(self):
        def source(start, end):
            return [event("b", "Source", start, id=0, cat="Source"), event("e", "Source", end, id=0, cat="Source")]

        total = {**complete("Total Frontend", 0, 9000, tid=2), "args": {"count": 1, "avg ms": 9}}
        events = [
            *source(2000, 3000),
            *source(1000, 5000),
            complete("Frontend", 5, 9000),
            total,
            complete("Total cost", 0, 1000, 3),
        ]
        self.assertEqual(
            self.scan(trace(events)),
            {"Frontend": (1, 9), "Source": (1, 4), "Source;Source": (1, 1), "Total cost": (1, 1)},
        )

    def test_threads_have_their_names(self):
        names = [
            {"ph": "M", "name": "thread_name", "pid": 1, "tid": tid, "args": {"name": name}}
            for tid, name in [(1, "main"), (2, "pool"), (3, "pool")]
        ]
        table = self.scan(
            trace([complete("a", 0, 1000, tid) for tid in range(1, 5)] + names), "--by", "thread", labels=("thread",)
        )
        self.assertEqual(set(table), {("main", "a"), ("pool 2", "a"), ("pool 3", "a"), ("4", "a")})

    def test_times_since_1970_keep_their_nanoseconds(self):
        text = '[{"ph":"B","name":"a","ts":1700000000000000.001},{"ph":"E","ts":"1700000000000000.0040000"}]'
        self.assertEqual(self.scan(text), {"a": (1, 0.000003)})

    def test_rounding_is_forgiven_and_a_real_overlap_is_reported(self):
        events = [complete("a", 0, 1000), complete("b", 500, 501), complete("c", 2000, 1000), complete("d", 2500, 1000)]
        self.assertEqual(set(self.scan(trace(events), warns="1 time an event begins inside")), {"a", "a;b", "c", "d"})

    def test_a_bare_array_may_lack_its_end_but_an_object_may_not(self):
        one = json.dumps(complete("a", 0, 1000))
        for text in f"[{one}", f"[\n{one},\n", f"[{one},]", f"{one}\n":
            self.assertEqual(self.scan(text), {"a": (1, 1)})
        self.assertIn("input.log:1:", self.refusal(f'{{"traceEvents":[{one},'))
        self.assertIn("input.log:1:", self.refusal(f"[{one},{one[:20]}"))

    def test_events_of_no_length_go_where_their_names_belong(self):
        def step(start, first, inner):
            return [
                complete("a", start, first),
                complete("inner", start + first, inner),
                complete("b", start + first, 10),
                complete("c", start + first + 10, 0),
                complete("step", start, first + 10),
            ]

        events = step(0, 5, 5) + step(100, 0, 5) + step(200, 0, 0) + [complete("main", 0, 1000)]
        self.assertEqual(
            self.scan(trace(events), stats="count"),
            {
                "main": (1,),
                "main;step": (3,),
                "main;step;a": (3,),
                "main;step;b": (3,),
                "main;step;b;inner": (3,),
                "main;step;c": (3,),
            },
        )
        first = [complete("a", 5, 0), complete("b", 5, 10), complete("step", 0, 20)]
        self.assertEqual(set(self.scan(trace(first))), {"step", "step;a", "step;b"})

    def test_dropped_events_are_reported(self):
        text = json.dumps({"traceEvents": [complete("a", 0, 1)], "otherData": {"dropped_events": 12}})
        self.scan(text, warns="dropped 12 events")

    def test_an_end_with_no_begin_is_reported(self):
        self.assertEqual(
            self.scan(trace([event("E", "lost", 5), complete("a", 9, 1000)]), warns="no begin"), {"a": (1, 1)}
        )

    def test_an_asynchronous_end_may_precede_its_begin_in_the_file(self):
        events = [event("e", "a", 500, id=7), event("e", "a", 3000, id=7), event("b", "a", 1000, id=7)]
        self.assertEqual(self.scan(trace(events), warns="1 line.*no begin: a"), {"a": (1, 2)})

    def test_real_output(self):
        self.write("a.c", '#include <stdio.h>\nint main(void) { return puts(""); }\n')
        self.execute(CLANG, "-O2", "-ftime-trace", "-ftime-trace-granularity=0", "-c", "a.c")
        events = [
            item
            for item in json.loads((self.folder / "a.json").read_text())["traceEvents"]
            if item["ph"] in "Xb" and not item["name"].startswith("Total ")
        ]
        table = self.scan(None, name="a.json")
        self.assertEqual(sum(count for count, _ in table.values()), len(events))
        self.assertEqual({name.split(";")[0] for name in table} - {"Source"}, {"ExecuteCompiler"})
        (whole,) = (item["dur"] for item in events if item["name"] == "ExecuteCompiler")
        self.assertEqual(self.total(name="a.json"), whole / 1000)


class GoogleBenchmark(FormatCase):
    def document(self, *rows):
        return json.dumps({"context": {"num_cpus": 2}, "benchmarks": rows}, indent=2)

    def row(self, name, time, **rest):
        return {"name": name, "iterations": 10, "real_time": time, "cpu_time": time / 2, "time_unit": "us", **rest}

    def test_repetitions_without_aggregates_and_errors(self):
        text = self.document(
            self.row("a", 1000),
            self.row("a", 3, time_unit="ms"),
            self.row("a_mean", 2000),
            self.row("running_mean", 5000, run_type="iteration", ratio=float("nan"), rate=float("-inf")),
            self.row("b_max", 9, run_type="aggregate"),
            self.row("c", 0, error_occurred=True),
            self.row("d", 0, skipped=True),
        )
        self.assertEqual(self.scan(text, warns="c failed"), {"a": (2, 4), "running_mean": (1, 5)})
        self.assertEqual(self.scan(text, metric="cpu", warns="c failed"), {"a": (2, 2), "running_mean": (1, 2.5)})

    def test_a_benchmark_with_only_aggregates_has_its_median_or_else_its_mean(self):
        aggregates = {"a_mean": 1000, "b_mean": 7000, "b_median": 6000, "b_stddev": 9, "b_max": 9, "c_mean": 2000}
        text = self.document(
            self.row("a", 1000), *(self.row(name, time, run_type="aggregate") for name, time in aggregates.items())
        )
        self.assertEqual(self.scan(text, warns="only aggregates"), {"a": (1, 1), "b": (1, 6), "c": (1, 2)})

    def test_benchmarks_of_one_name_stay_apart(self):
        rows = [self.row("a", time, repetition_index=index) for time in (1000, 2000) for index in range(3)]
        self.assertEqual(self.scan(self.document(*rows)), {"a": (3, 3), "a #2": (3, 6)})
        self.assertEqual(self.scan(self.document({**rows[0], "skipped": True}, rows[3])), {"a #2": (1, 2)})
        text = "".join(json.dumps({"context": {"executable": program}, "benchmarks": [row]}) + "\n"
                       for program, row in (("x", rows[0]), ("y", rows[3])))
        self.assertEqual(self.scan(text * 2), {"a": (2, 2), "a #2": (2, 4)})

    def test_a_document_from_a_container(self):
        lines = json.dumps(json.loads(self.document(self.row("a", 1000))), indent=2).splitlines()
        for prefix in "web-1  | ", "bench  | ", "[pod/web-5d/app] ", "web-1  | 2024-05-06T07:08:09.1234567Z ":
            self.assertEqual(self.scan("".join(f"{prefix}{line}\n" for line in lines)), {"a": (1, 1)})

    def test_documents_inside_a_ci_log(self):
        document = self.document(self.row("a", 1000))
        lines = f"[1/2] Running ./bench\n{document}\ndone\n{document}\n".splitlines()
        log = "".join(f"2024-05-06T07:08:09.1234567Z \033[32m{line}\033[0m\r\n" for line in lines)
        self.assertEqual(self.scan(log), {"a": (2, 2)})


class Hyperfine(FormatCase):
    def test_parameters_and_failed_runs(self):
        text = json.dumps(
            {
                "results": [
                    {
                        "command": "x 1",
                        "times": [0.1, 0.2, 0.004],
                        "exit_codes": [0, 0, None],
                        "parameters": {"n": "1"},
                    },
                    {"command": "x 2", "times": [0.5], "parameters": {"n": "2"}},
                ]
            }
        )
        self.assertEqual(
            self.scan(text, labels=("n", "status")),
            {("1", "", "x 1"): (2, 300), ("1", "failed", "x 1"): (1, 4), ("2", "", "x 2"): (1, 500)},
        )

    def test_a_command_given_twice_stays_apart_within_one_export(self):
        text = json.dumps({"results": [{"command": "x", "times": [0.1]}, {"command": "x", "times": [0.5]}]})
        self.assertEqual(self.scan(f"{text}\n{text}\n", warns="5.00 times"), {"x": (2, 200), "x #2": (2, 1000)})

    def test_parameters_named_like_labels_or_columns_are_kept(self):
        for key in "file", "run", "thread", "pid", "rank", "status", "name", "metric", "unit":
            results = [{"command": "x", "times": [n], "parameters": {key: str(n)}} for n in (1, 2)]
            table = self.scan(json.dumps({"results": results}), labels=(f"parameter_{key}",))
            self.assertEqual(table, {("1", "x"): (1, 1000), ("2", "x"): (1, 2000)})

    def test_a_peak_that_is_only_an_earlier_commands_is_left_out(self):
        peaks = {"big": [8192, 12288], "small": [12288, 12288], "bigger": [16384, 16384]}
        results = [{"command": name, "times": [1, 1], "memory_usage_byte": used} for name, used in peaks.items()]
        table = self.scan(json.dumps({"results": results}), metric="max_rss", stats="max", warns="an earlier one")
        self.assertEqual(table, {"big": (12288,), "bigger": (16384,)})

    def test_each_run_is_a_run_of_its_own(self):
        text = json.dumps({"results": [{"command": "x", "times": [9, 0.1, 0.2, 0.6]}]})
        self.assertEqual(self.scan(text, "--skip", "1", stats="count,wall"), {"x": (3, 200)})

    def test_version_2(self):
        run = {
            "time_wall_clock": {"value": 0.25, "unit": "second"},
            "instructions": {"value": 7},
            "memory_peak_resident": {"value": 4096.0, "unit": "byte"},
            "exit_code": 0,
        }
        text = json.dumps(
            {"schema_version": 2, "results": [{"command": "./x", "name": "fast", "measurements": [run, run]}]}
        )
        self.assertEqual(self.scan(text), {"fast": (2, 500)})
        self.assertEqual(self.scan(text, metric="max_rss"), {"fast": (2, 8192)})

    def test_real_output(self):
        self.execute(
            "hyperfine", "-N", "--runs", "3", "-L", "pause", "0.001,0.002", "--export-json", "h.json", "sleep {pause}"
        )
        table = self.scan(None, name="h.json", stats="count,mean", labels=("pause",))
        for result in json.loads((self.folder / "h.json").read_text())["results"]:
            count, mean = table[result["parameters"]["pause"], result["command"]]
            self.assertEqual(count, 3)
            self.assertAlmostEqual(mean, result["mean"] * 1000)
