"""Each zone's slowest calls, the timeline's threshold, the times of intervals, and the memory that a phase adds."""

import json
import re
import time
from datetime import datetime
from xml.etree import ElementTree

import jsonschema
from harness import BUILD, ROOT, needs_own_memory, needs_plain_build, parse_csv
from report_page import Page
from zones import PROGRAMS, REAL_CLOCK, ZoneCase

SLOWEST = PROGRAMS / "slowest"
REQUESTS = sorted(((100 + n * 37 % 100, n) for n in range(100)), reverse=True)


def seconds_of(date):
    return datetime.fromisoformat(date.replace("Z", "+00:00")).timestamp()


class SlowestCase(ZoneCase):
    def calls(self, *options, files=("profile.json",), count=16):
        """The listed calls by name, with times in µs."""
        found = {}
        for row in self.rows("report", *files, "--unit", "us", "--slowest", count, *options):
            found.setdefault(row["name"], []).append(row)
        return found

    def cells(self, calls, *columns):
        return [tuple(call[column] for column in columns) for call in calls]


class Zones(SlowestCase):
    def test_a_zone_keeps_its_16_slowest_with_their_starts_and_tags(self):
        self.record(SLOWEST, "requests")
        calls = self.calls()
        self.assertEqual(list(calls["request"][0])[:5], ["name", "duration", "start", "thread", "tag"])
        self.assertEqual(
            [(float(call["duration"]), round(float(call["start"])), call["thread"], call["tag"]) for call in calls["request"]],
            [(us, sum(earlier for earlier, m in REQUESTS if m < n), "main", "" if n % 2 else str(n)) for us, n in REQUESTS[:16]])
        self.assertEqual(self.cells(calls["request"], "inside", "inside.duration"), [("db", str(us - 60)) for us, _ in REQUESTS[:16]])
        self.assertEqual(self.cells(calls["request;db;lock"], "tag"), self.cells(calls["request"], "tag"))
        self.assertNotIn("request;parse", calls)
        self.assertEqual(self.calls(count=100), calls)
        self.assertEqual(self.calls("--flat", "--filter", "^db$", count=2), {"db": [{**call, "name": "db"} for call in calls["request;db"][:2]]})
        jsonschema.validate(self.load("profile.json"), json.loads((ROOT / "docs/profile.schema.json").read_text()))

    def test_people_get_the_table_and_then_a_tree_of_each_call(self):
        done = self.execute(SLOWEST, "requests", env={"STINT_VIEW": "--slowest 2 --filter ^request$ --stats count"})
        self.assertEqual(done.stderr, """name     count
request    100

Slowest calls, with the slow calls inside them
name        duration    start  thread  tag
request       199 µs  3.99 ms  main
└─ db         139 µs  4.00 ms
   └─ lock    104 µs  4.03 ms
request       198 µs  8.05 ms  main    54
└─ db         138 µs  8.06 ms
   └─ lock    104 µs  8.09 ms
""")

    def test_tags(self):
        self.record(SLOWEST, "tags")
        self.assertEqual({name: [call["tag"] for call in calls] for name, calls in self.calls().items()}, {
            "copy": ["copied"], "long": ["123456789 " * 5 + "1234"], "null": ["(null)"], "empty": [""], "over": [""],
            "hostile": ["'=1+1,\"\033[2J"], "largest": [str(2**64 - 1)], "largest;span": [str(2**64 - 1)],
            "largest;own": ["0"], "hot": ["5", ""]})
        text = self.stint("report", "profile.json", "--slowest", 1).stdout
        self.assertNotIn("\033", text)
        self.assertIn("the calls that were timed", text)

    @needs_plain_build
    def test_a_taps_zones_keep_theirs(self):
        self.write("naps.c", "#include <unistd.h>\nvoid nap(int n) { if (n == 50) usleep(20000); }\n"
                             "void work(int n) { nap(n); }\nint main(void) { for (int n = 0; n < 99; n++) work(n); }\n")
        self.execute("cc", "-finstrument-functions", "naps.c", "-o", "naps")
        self.record("./naps", options=["--functions"])
        self.assertIn("nap", [call["inside"] for call in self.calls()["main;work"] if float(call["duration"]) > 19900])

    def test_stint_off_ignores_tags(self):
        self.assertEqual(self.execute(SLOWEST, "tags", env={"STINT": "off"}).stderr, "")

    def test_the_real_clock(self):
        before = time.time()
        self.record(SLOWEST, "stalls", env=REAL_CLOCK, options=["--trace", "trace.json", "--trace-over", "20ms"])
        calls = [call for call in self.calls()["request"] if float(call["duration"]) > 20000]
        stalls = [call for call in calls if call["tag"] in ("", "1000")]
        self.assertEqual(sorted(self.cells(stalls, "tag", "inside")), [("", "db"), ("1000", "db")])
        for call in stalls:
            self.assertTrue(before - 1 < seconds_of(call["time"]) < time.time() + 1)
        self.assertEqual(calls[0]["duration"], self.rows("report", "profile.json", "--unit", "us", "--stats", "max")[0]["max"])

        events = [event for event in self.load("trace.json")["traceEvents"] if event["ph"] != "M"]
        self.assertEqual({event["name"] for event in events}, {"request", "db"})
        self.assertGreater(min(event["dur"] for event in events), 19900)
        starts = [event["ts"] for event in events if event["name"] == "request"]
        for call in stalls:
            self.assertLess(min(abs(float(call["start"]) - start) for start in starts), 0.01)
        self.assertEqual(self.table()["request"]["count"], "3000")
        self.assertIn("only the calls of over 20000 us", self.stint("scan", "trace.json").stderr)

    def test_the_threshold_of_a_timeline_is_exact(self):
        self.record(SLOWEST, "requests", options=["--trace", "trace.json", "--trace-over", "190us"])
        self.assertEqual(sorted(event["dur"] for event in self.load("trace.json")["traceEvents"] if event["ph"] == "X"), list(range(191, 200)))
        self.assertIn("needs --trace", self.stint("run", "--trace-over", "1ms", "true", status=125).stderr)

    def test_a_scanned_timeline_has_the_same_calls(self):
        self.record(SLOWEST, "requests", options=["--trace", "trace.json"])
        columns = "duration", "start", "inside", "inside.duration"
        self.assertEqual(self.cells(self.calls(files=["trace.json"])["request"], *columns), self.cells(self.calls()["request"], *columns))

    def test_pooled_threads_keep_their_calls_apart(self):
        self.record(SLOWEST, "many_threads")
        self.assertEqual(self.cells(self.calls()["request"], "tag", "thread", "inside.duration"),
                         [(str(n), "pooled", str(100 + n)) for n in range(299, 283, -1)])
        self.assertEqual(len(self.calls("--where", "thread=1")["request"]), 1)

    def test_runs_merge(self):
        for name in ("a.json", "b.json"):
            self.execute(SLOWEST, "requests", env={"STINT_OUTPUT": name})
        self.stint("report", "a.json", "b.json", "-o", "profile.json")
        calls = self.calls()
        self.assertEqual(self.calls(files=["a.json", "b.json"]), calls)
        self.assertEqual([call["duration"] for call in calls["request"]], [str(199 - i // 2) for i in range(16)])
        self.assertEqual(len({call["run"] for call in calls["request"]}), 2)
        self.assertEqual(len(self.calls("--by", "run")["request"]), 32)

    def test_a_reset_forgets_them_and_an_open_call_keeps_its_tag(self):
        self.record(SLOWEST, "reset")
        self.assertEqual({name: self.cells(calls, "duration", "tag") for name, calls in self.calls().items()},
                         {"open": [("30", "7")], "open;work": [("30", "7")]})

    def test_skipped_calls_are_left_out(self):
        self.record(SLOWEST, "requests", env={"STINT_SKIP": "98"})
        self.assertEqual(self.cells(self.calls()["request"], "duration"), [("163",), ("126",)])

    def test_a_suspended_call_keeps_its_start_and_tag_and_takes_no_others_calls(self):
        self.record(SLOWEST, "suspended")
        self.assertEqual(self.cells(self.calls()["request"], "duration", "start", "tag", "inside"),
                         [("120", "0.001", "1", ""), ("60", "100.001", "", "db")])

    def test_the_report_has_them_at_the_end_of_a_row(self):
        self.record(SLOWEST, "requests", options=["--slowest", 2, "-o", "page.html"])
        page = Page(self.folder / "page.html")
        row = page.block(page.contents["scopes"][0][2])["sheets"][0]["rows"][0]
        calls = [(call[2], round(call[3], -4), call[5], call[7]) for call in row if isinstance(call, list) and call[0] == 0]
        self.assertEqual(calls[1:], [(198_000, 8_050_000, "main", "54")])

    def test_refusals(self):
        self.assertIn("--slowest does not apply", self.stint("compare", "--slowest", 1, "a", "b", status=2).stderr)
        for options in (["--callers", "db"], ["--column", "a=db:sum"]):
            self.assertIn("--slowest lists", self.stint("run", "--slowest", 1, *options, "true", status=125).stderr)


class Intervals(SlowestCase):
    def serve(self, *options):
        """Three bursts of calls, in different intervals. Gives what stint printed."""
        process, _ = self.start("--every", "20ms", "-o", "part.json", *options, SLOWEST, "serves")
        for _ in range(3):
            process.stdin.write("x")
            process.stdin.flush()
            process.stdout.readline()
            wanted = len(list(self.folder.glob("part-*.json"))) + 2
            while len(list(self.folder.glob("part-*.json"))) < wanted:
                time.sleep(0.01)
        printed = process.communicate()[1]
        self.files = sorted(self.folder.glob("part-*.json"))
        return printed

    def test_each_has_its_own_slowest_calls_and_its_time_of_day(self):
        before = time.time()
        whole = parse_csv(self.serve("--slowest", "16", "--format", "csv"))
        slowest = [str(us) for us in range(1000, 984, -1)]
        self.assertEqual([call["tag"] for call in whole], slowest)
        for options in ([], ["--flat"]):
            self.assertEqual([call["tag"] for call in self.calls(*options, files=self.files)["request"]], slowest)
            self.assertEqual(self.counts(self.table(*options, files=self.files)), {"request": 60})
            rows = self.rows("report", *self.files, *options, "--by", "interval", "--stats", "count")
            self.assertGreaterEqual(len(rows), 3)
            calls = self.calls(*options, "--by", "interval", files=self.files)["request"]
            first = 1000
            for row in rows:
                self.assertTrue(before - 1 < seconds_of(row["interval"]) < time.time() + 1)
                tags = [int(call["tag"]) for call in calls if call["interval"] == row["interval"]]
                # Where a cut falls within a burst, the calls just after it compete with those before it.
                if row["count"] == "20":
                    self.assertEqual(tags, list(range(first, first - 16, -1)))
                self.assertLessEqual(set(tags), set(range(first, first - int(row["count"]), -1)))
                first -= int(row["count"])

    def test_the_plot_has_a_point_for_each_interval_with_calls(self):
        self.serve()
        rows = self.rows("report", *self.files, "--by", "interval", "--stats", "count")
        picture = ElementTree.fromstring(self.stint("report", *self.files, "--plot", "time", "--stats", "count", "--format", "svg").stdout)
        self.assertEqual([title.text for title in picture.findall(".//{*}path/{*}title")],
                         [f"{row['interval']}: {row['count']}" for row in rows])
        self.assertTrue(any(re.fullmatch(r"\d\d:\d\d:\d\d(\.\d{3})?", text.text or "") for text in picture.findall(".//{*}text")))
        self.assertIn("time of day", self.stint("report", *self.files, "--format", "html").stdout)
        self.assertIn("several intervals", self.stint("report", self.files[0], "--plot", "time", "--format", "svg", status=2).stderr)

    def test_runs_side_by_side_get_their_own_lines(self):
        run = f"{BUILD}/bin/stint run --every 50ms -o $1-$2.json sh -c 'for i in 1 2 3; do {SLOWEST} requests; sleep 0.15; done'"
        self.write("one", run)
        for name, ranks, status in ("ranks", ("PMI_RANK=0", "PMI_RANK=1"), 0), ("plain", (), 2):
            first, second = ranks or ("", "")
            self.execute("sh", "-c", f"{first} sh one {name} a & sleep 0.01; {second} sh one {name} b; wait")
            done = self.stint("report", *self.folder.glob(f"{name}*.json"), "--plot", "time", "--format", "svg", status=status)
            self.assertIn("rank=1" if ranks else "cut at different moments", done.stdout + done.stderr)

    def test_a_printed_interval_is_headed_by_its_time(self):
        self.assertRegex(self.stint("run", "--every", "1h", SLOWEST, "requests").stderr, r"^interval=\d{4}-\d\d-\d\dT[\d:.]+Z\nname ")


class Phases(ZoneCase):
    @needs_own_memory
    def test_a_phase_shows_the_resident_memory_that_it_added(self):
        rows = self.record(SLOWEST, "memory")
        self.assertEqual(self.table("--across", "pid", "--flat")["load@rss_added"]["sum"], rows["all;load@rss_added"]["sum"])
        for name, mebibytes in (("all", 0), ("all;load", 32), ("all;idle", 0), ("all;free", -32)):
            self.assertAlmostEqual(float(rows[name + "@rss_added"]["sum"]) / 2**20, mebibytes, delta=4, msg=name)
        self.assertRegex(self.done.stderr, r"(?s)rss_added.*load[^\n]* 3\d\.\d MiB")
