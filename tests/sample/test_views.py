"""What people see of sampled stacks."""

import itertools
import json
import re

from harness import BUILD, ROOT, Case, needs_plain_build, not_emulated
from stacks import sampled

MAIN = {"on_cpu": {"main;parse;lex": 400, "main;parse;expr;parse;lex": 100, "main;check;lex": 225, "main;check": 275},
        "off_cpu": {"main;load;read;(read)": 800, "main;usleep;(sleep)": 200},
        "on_cpu_by_line": {"lex;lex.c:7": 25, "lex;lex.c:9": 500, "lex;ctype.h:3": 150, "lex;lex.c:2": 50}}
POOL = {"on_cpu": {"worker": 1}, "off_cpu": {"worker;pthread_cond_wait;(lock or condition)": 1999}}


def sheets(text):
    """The lines of each sheet, by its first header, and each line as its cells."""
    parts = [[re.split(r"  +", line.strip(" ")) for line in part.splitlines()] for part in text.split("\n\n")]
    return {lines[0][0]: lines[1:] for lines in parts}


class Planted(Case):
    def report(self, *options, threads=None):
        self.write("p.json", sampled(threads or {"main": MAIN}))
        return self.stint("report", "p.json", *options).stdout

    def sums(self, *options):
        self.report()
        return {row["name"]: float(row["sum"]) for row in self.rows("report", "p.json", "--unit", "ms", *options)}

    def test_functions_by_self_time_with_errors_and_lines(self):
        self.assertEqual(sheets(self.report())["function"],
                         [["lex", "725 ms", "72.5%", "±5.3%", "725 ms", "lex.c:9, ctype.h:3, lex.c:2"],
                          ["check", "275 ms", "27.5%", "±3.3%", "500 ms"]])

    def test_long_names_are_cut_and_stay_apart(self):
        stacks = {f"main;sort [<{'é' * 150}... #{mark}]": 500 for mark in ("aaaaaa", "bbbbbb")}
        text = self.report(threads={"main": {"on_cpu": stacks}})
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        self.assertEqual([line[0][-8:] for line in sheets(text)["function"]], ["#aaaaaa)", "#bbbbbb)"])

    def test_a_recursive_function_has_each_moment_once_in_its_total(self):
        threads = {"main": {"on_cpu": {"main;a": 10, "main;a;b;a": 30, "main;a;b": 20}}}
        self.assertEqual([(line[0], line[1], line[4]) for line in sheets(self.report(threads=threads))["function"]],
                         [("a", "40.0 ms", "60.0 ms"), ("b", "20.0 ms", "50.0 ms")])

    def test_hot_paths_join_a_chain_and_leave_out_small_branches(self):
        threads = {"main": {"on_cpu": {"start;main;a;b;c": 600, "start;main;d": 390, "start;main;e": 10}}}
        self.assertEqual([line[:3] for line in sheets(self.report(threads=threads))["hot path"][:-1]],
                         [["start > main", "1.00 s", "100.0%"], ["├─ a > b > c", "600 ms", "60.0%"], ["└─ d", "390 ms", "39.0%"]])

    def test_idle_threads_are_set_apart(self):
        text = self.report(threads={"main": MAIN, "1": POOL, "2": POOL})
        self.assertIn("1.00 s on the CPU and 5.00 s off it, of which 4.00 s in 2 idle threads.", text)
        self.assertEqual([line[:2] for line in sheets(text)["wait"]],
                         [["main > load > read > (read)", "800 ms"], ["main > usleep > (sleep)", "200 ms"]])
        self.assertEqual(sheets(text)["wait of idle threads"][0][:3],
                         ["worker > pthread_cond_wait > (lock or condition)", "4.00 s", "100.0%"])

    def test_a_thread_is_idle_or_not_for_all_its_intervals(self):
        parts = [self.write(f"{number}.json", sampled({"main": main, "1": POOL}, str(number), "whole"))
                 for number, main in enumerate((POOL, MAIN, POOL))]
        self.assertIn("1.00 s on the CPU and 11.0 s off it, of which 6.00 s in 1 idle thread.", self.stint("report", *parts).stdout)

    def test_thousands_of_paths_fit_a_screen(self):
        stacks = {";".join(f"function_with_a_long_name_{i * k % 97}" for k in range(1, 30)) + f";leaf{i}": i for i in range(1, 300)}
        waits = {f"{stack};(read)": 100 * time for stack, time in stacks.items()}
        lines = self.report(threads={"main": {"on_cpu": stacks, "off_cpu": waits}, "1": POOL}).splitlines()
        self.assertLessEqual(len(lines), 40)
        self.assertLessEqual(max(map(len, lines)), 100)

    def test_each_cell_of_a_sweep_has_its_own_functions(self):
        self.write("a.json", sampled({"main": {"on_cpu": {"main;small": 5}}}, run="a", size="1"))
        self.write("b.json", sampled({"main": {"on_cpu": {"main;large": 50}}}, run="b", size="2"))
        self.assertRegex(self.stint("report", "a.json", "b.json").stdout,
                         r"(?s)size=1: 5.00 ms on.*small +5.00 ms +100.0%.*size=2: 50.0 ms on.*large +50.0 ms +100.0%")

    def test_callers_divide_a_function_s_time(self):
        self.assertEqual(self.sums("--callers", "lex", "--depth", "3"),
                         {"lex": 725, "lex;parse": 500, "lex;parse;main": 400, "lex;parse;expr": 100, "lex;check": 225,
                          "lex;check;main": 225})
        self.assertEqual(self.sums("--callers", "parse"), {"parse": 500, "parse;main": 500})
        self.assertEqual(self.sums("--callers", "(read)", "--depth", "3"),
                         {"(read)": 800, "(read);read": 800, "(read);read;load": 800})

    def test_callers_as_a_flame_graph_hold_the_time_once(self):
        lines = self.report("--callers", "lex", "--format", "folded").splitlines()
        self.assertEqual(sum(int(line.split()[-1]) for line in lines), 725 * 10**6)

    def test_an_overload_that_calls_another_is_no_recursion(self):
        self.write("o.json", sampled({"main": {"on_cpu": {"main;put [a]": 10, "main;put [a];put [b]": 100, "main;put [b]": 30}}}))
        rows = self.rows("report", "o.json", "--callers", "put", "--depth", "1", "--unit", "ms")
        self.assertEqual({row["name"]: row["sum"] for row in rows}, {"put (a)": "110", "put (b)": "130"})

    def test_callers_of_nothing(self):
        self.report()
        self.assertIn("nothing is named 'le'", self.stint("report", "p.json", "--callers", "le", status=2).stderr)

    def test_csv_has_errors_and_no_counts(self):
        self.report()
        row = next(row for row in self.rows("report", "p.json", "--flat", "--unit", "ms") if row["name"] == "check")
        self.assertEqual((row["count"], row["mean"], row["sum"], row["self"]), ("", "", "500", "275"))
        self.assertAlmostEqual(float(row["error"]), 1.96 * 500**0.5, places=2)
        self.assertAlmostEqual(float(row["self.error"]), 1.96 * 275**0.5, places=2)

    def test_a_compressed_profile_is_the_same_profile(self):
        self.report("-o", "q.json", "-o", "q.json.zst")
        self.assertEqual((self.folder / "q.json.zst").read_bytes()[:4], b"\x28\xb5\x2f\xfd")
        self.assertEqual(self.stint("report", "q.json.zst", "--format", "json").stdout, (self.folder / "q.json").read_text())

    def test_stacks_are_saved_only_as_a_tree(self):
        self.report("-o", "q.json")
        saved = json.loads((self.folder / "q.json").read_text())
        self.assertEqual({series["metric"] for series in saved["series"] if "name" not in series}, {"on_cpu", "off_cpu"})
        self.assertEqual(self.rows("report", "q.json"), self.rows("report", "p.json"))

    def test_a_compressed_profile_does_not_grow_with_depth_and_its_names_come_back(self):
        names = [f"{index * 2654435761:x}" * 100 for index in range(1, 201)]
        self.stint("scan", self.write("deep.folded", ";".join(names) + " 5\n"), "--as", "folded", "-o", "deep.json.zst")
        packed = (self.folder / "deep.json.zst").read_bytes()
        self.assertEqual(packed[4] & 0xe0, 0xa0, "one segment, with four bytes for the content's size")
        self.assertLess(int.from_bytes(packed[5:9], "little"), 2 * len("".join(names)))
        saved = json.loads(self.stint("report", "deep.json.zst", "--format", "json").stdout)
        self.assertIn(";".join(names), [series["name"] for series in saved["series"]])


ZONES = """
#include <stint/stint.h>
#include <time.h>
#include <unistd.h>
static volatile unsigned long sink;
#define SPIN(name) __attribute__((noinline)) void name(double seconds) { \\
    for (clock_t end = clock() + seconds * CLOCKS_PER_SEC; clock() < end;) for (int i = 0; i < 200000; i++) sink += i; }
SPIN(hash) SPIN(lex)
int main(void) {
    {
        STINT_ZONE("step");
        hash(0.1);
        STINT_ZONE("parse");
        lex(0.2);
        usleep(200000);
    }
#pragma omp parallel num_threads(2)
    hash(0.1);
    return 0;
}
"""

# Four threads on one CPU, which compute for 1.2 s and sleep for 0.6 s in all.
CONTENDED = """
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stint/stint.h>
#include <time.h>
#include <unistd.h>
static long cpu_us(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec * 1000000 + t.tv_nsec / 1000; }
static void *run(void *nothing) {
    for (int i = 0; i < 50; i++) {
        STINT_ZONE("work");
        for (long end = cpu_us() + 6000; cpu_us() < end;) for (volatile int j = 0; j < 10000; j++) {}
        STINT_NEXT("nap");
        usleep(3000);
    }
    return nothing;
}
int main(void) {
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, run, 0);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
}
"""


@needs_plain_build
@not_emulated("qemu-user has its own threads and stacks")
class Live(Case):
    def setUp(self):
        super().setUp()
        self.execute("gcc", "-O1", "-g", "-fopenmp", self.write("z.c", ZONES), f"-I{ROOT}/include", BUILD / "lib" / "libstint.a", "-lm")

    def sums(self, metric, *files):
        return {row["name"]: float(row["sum"]) for row in self.rows("report", *files, "--metric", metric)}

    def test_samples_lie_under_zones_and_add_up_to_their_time(self):
        shown = self.stint("run", "--sample", "-o", "p.json", "./a.out").stderr
        self.assertRegex(shown, r"^name .* on_cpu +off_cpu\nstep .*\n└─ parse ")
        time, on, off = (self.sums(metric, "p.json") for metric in ("time", "on_cpu", "off_cpu"))
        lex = sum(value for name, value in on.items() if re.fullmatch("step;parse;.*;main;lex", name))
        self.assertAlmostEqual(lex, 0.2, delta=0.05)
        self.assertAlmostEqual(on["step"], 0.3, delta=0.06)
        self.assertAlmostEqual(on["step;parse"] + off["step;parse"], time["step;parse"], delta=0.3 * time["step;parse"])
        self.assertRegex(self.stint("report", "p.json", "--format", "folded").stdout, r"(?m)^step;parse;.*;lex \d+$")

    def test_under_openmp_they_lie_under_regions_and_change_no_summary(self):
        shown = self.stint("run", "--sample", "--openmp", "-o", "p.json", "./a.out").stderr
        names = self.sums("on_cpu", "p.json")
        self.assertTrue([name for name in names if re.fullmatch(r"omp parallel \(main\+\d+\);.*;hash", name)], names)
        self.assertFalse([name for name in names if "(stint);" in name or "run_body" in name], names)
        document = json.loads((self.folder / "p.json").read_text())
        document["series"] = [series for series in document["series"] if "cpu" not in series["metric"]]
        without = self.stint("report", self.write("q.json", json.dumps(document))).stdout
        self.assertEqual(*(re.findall(r"OpenMP: .*serial.*", text) for text in (shown, without)))

    def test_intervals_add_up_to_the_run(self):
        whole = self.stint("run", "--sample", "--every", "100ms", "-o", "p.json", "--flat", "--format", "csv", "./a.out").stderr
        parts = self.sums("on_cpu", *sorted(self.folder.glob("p-*.json")), "--flat")
        self.assertGreater(len(list(self.folder.glob("p-*.json"))), 3)
        self.assertAlmostEqual(parts["lex"], float(re.search(r"(?m)^lex,on_cpu,s,,([^,]+)", whole)[1]), delta=0.03)

    def test_the_last_interval_has_the_cpu_time_that_escaped(self):
        self.execute("gcc", "-static", "-o", "spin", self.write("s.c", "#include <time.h>\nint main(void) { while (clock() < 200000); }"))
        done = self.stint("run", "--sample", "--every", "100ms", "-o", "p.json", "sh", "-c", "./spin; true")
        self.assertIn("another namespace", done.stderr)
        self.assertGreater(self.sums("on_cpu", *sorted(self.folder.glob("p-*.json")))["(not sampled)"], 0.19)

    def test_the_timeline_has_the_stacks_in_order(self):
        self.stint("run", "--sample", "--trace", "t.json", "./a.out")
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        [track] = [event["tid"] for event in events if event.get("args", {}).get("name") == "main (samples)"]
        spans = [event for event in events if event.get("tid") == track and event["ph"] == "X"]
        # A viewer takes the first of two spans with the same times for the outer one.
        names = [span["name"] for span in spans]
        self.assertLess(names.index("usleep"), names.index("(sleep)"))
        self.assertEqual([name for name in dict.fromkeys(span["name"] for span in spans) if name in ("hash", "lex", "(sleep)")],
                         ["hash", "lex", "(sleep)"])
        ends = []
        for span in spans:
            ends = [end for end in ends if end > span["ts"] + 0.01] + [span["ts"] + span["dur"]]
            self.assertLessEqual(ends[-1], min(ends) + 0.01, span)

    def test_a_brief_run_between_waits_takes_none_of_them_off_the_timeline(self):
        self.execute("gcc", "-O1", self.write("n.c", """#include <time.h>
            #include <unistd.h>
            int main(void) { for (int i = 0; i < 20; i++) { usleep(30000); for (clock_t end = clock() + 300; clock() < end;) {} } }"""))
        self.stint("run", "--sample=5000", "--trace", "t.json", "-o", "p.json", "./a.out")
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        self.assertGreater(sum(event["dur"] for event in events if event["name"] == "(sleep)"), 0.6 * 20 * 30000)

    def test_the_sampler_s_own_calls_in_short_threads_lie_under_its_row(self):
        self.execute("gcc", "-O1", self.write("t.c", """#include <pthread.h>
            static void *run(void *unused) { for (volatile int i = 0; i < 50000; i++) {} return unused; }
            int main(void) { for (int i = 0; i < 2000; i++) { pthread_t t; pthread_create(&t, 0, run, 0); pthread_join(t, 0); } }"""))
        self.stint("run", "--sample=10000", "-o", "p.json", "./a.out")
        names = self.sums("on_cpu", "p.json")
        self.assertTrue(any(name.endswith(";run") for name in names))
        self.assertEqual([name for name in names if re.match(r"\(incomplete stack\);(fesetenv|pthread_sigmask|read|open)", name)], [])

    def test_scan_leaves_a_timeline_s_samples_out(self):
        self.stint("run", "--sample", "--trace", "t.json", "./a.out")
        self.assertEqual({row["name"]: row["count"] for row in self.rows("scan", "t.json")}, {"step": "1", "step;parse": "1"})

    def test_waiting_for_a_cpu_lies_in_the_zone_that_was_preempted(self):
        self.execute("gcc", "-O1", self.write("c.c", CONTENDED), f"-I{ROOT}/include", BUILD / "lib" / "libstint.a", "-lm")
        self.stint("run", "--sample", "-o", "p.json", "./a.out")
        time, off = (self.sums(metric, "p.json") for metric in ("time", "off_cpu"))
        self.assertGreater(off["work;(waiting for a CPU)"], 0.6 * (time["work"] - 1.2))
        self.assertLess(off.get("nap;(waiting for a CPU)", 0), time["nap"] - 0.6 + 0.3 * (time["work"] - 1.2))

    def test_an_exec_at_once_counts_nothing_twice(self):
        for _ in range(10):
            self.stint("run", "--sample", "-o", "p.json", "env", "env", "sleep", "0.1")
            waits = sum(time for name, time in self.sums("off_cpu", "p.json").items() if ";" not in name)
            self.assertLess(waits, json.loads((self.folder / "p.json").read_text())["runs"][0]["elapsed_ns"] / 1e9 * 1.1)

    def test_top_shows_the_functions_of_a_running_program(self):
        script = f"({BUILD}/bin/stint top --once --interval 0.3s --format csv $$ > top.csv; kill $$) & while :; do :; done"
        self.stint("run", "--sample", "sh", "-c", script, status=None)
        self.assertRegex((self.folder / "top.csv").read_text(), r"__libc_start_main;")
        self.assertNotIn("hottest", (self.folder / "top.csv").read_text())
        self.stint("run", "--sample", "sh", "-c", script.replace("csv", "table"), status=None)
        header, first, *rest = (self.folder / "top.table").read_text().splitlines()
        self.assertEqual((header.split(), first.strip()), (["name", "share", "self%", "busy"], "(hottest functions)"))
        shares = [float(line.split()[-2].strip("~%")) for line in itertools.takewhile(lambda line: line[0] in "├└|`", rest)]
        self.assertTrue(0 < len(shares) <= 8 and shares == sorted(shares, reverse=True), rest)


class Plain(Case):
    def test_a_program_without_zones_gets_its_times_and_a_hint(self):
        done = self.stint("run", "-o", "p.json", "sleep", "0.1")
        self.assertIn("stint run --sample", done.stderr)
        figures = {row["metric"]: float(row["median"]) for row in self.rows("report", "p.json")}
        self.assertEqual(list(figures), ["time", "user", "system", "max_rss"])
        self.assertGreaterEqual(figures["time"], 0.1)
        self.assertGreater(figures["max_rss"], 10**5)

    def test_bad_rates(self):
        for rate in "0", "10001", "fast":
            self.assertIn("--sample", self.stint("run", f"--sample={rate}", "true", status=125).stderr)
