"""What other programs read: CSV, TSV, Markdown and Google Benchmark's JSON."""

import csv
import html
import io
import json
import re

from profiles import MS, Profile, ViewCase, simulation

AWKWARD = ['a,"b"', "two\nlines", "=1+2", "@SUM(A1)", "-2+3", " +x", "a|b", "a\\|b", "<script>x</script>", "*a* _b_ `c`",
           "[a](b)", "a_b_c", "\x1b[2J", "&amp;", "www.example.org", "https://example.org", "a@example.org", "~~a~~", "$x$"]


def awkward():
    profile = Profile()
    for name in AWKWARD:
        profile.zone((name,), [MS])
    return profile


class Formats(ViewCase):
    def test_csv_has_seconds_at_full_precision(self):
        profile = Profile("scan").add(("a;b", "c\\"), [1234567891, 1], count="x")
        header, row = self.csv(profile)
        self.assertEqual(header, "label.count,name,metric,unit,count,sum,self,share,mean,sd,min,median,p90,p99,max,estimated")
        self.assertTrue(row.startswith("x,a\\;b;c\\\\,time,s,2,1.234567892,1.234567892,1,0.617283946,"), row)

    def test_sums_above_2_to_the_53_have_every_digit(self):
        def profile(totals, **more):
            made = Profile()
            for thread, total in enumerate(totals):
                made.zone("f", [], thread=thread, n=thread, **more, fields={
                    "count": 1, "sum": float(total), "sum_low": total - int(float(total)), "totals_only": True,
                    "items": float(abs(total)), "items_low": abs(total) - int(float(abs(total))),
                    "values": None, "counts": None})
            return made

        for totals in [2**53 + 1], [2**53, 1], [-2**63 + 1, -2], [2**63 - 2, 2**63 - 1], [2**63 - 1] * 5, [2**63] * 2:
            with self.subTest(totals):
                counter, whole = profile(totals, metric="mul", unit=""), sum(totals)
                self.assertEqual(self.csv(counter, "--by", "none", "--stats", "sum,self,items", "--total")[1:],
                                 [f"f,mul,,{whole},{whole},{abs(whole)}", f"total,mul,,{whole},{whole},"])
                self.assertEqual(self.csv(counter, "--across", "n", "--stats", "min,max,slowest")[1],
                                 f"f,mul,,{min(totals)},{max(totals)},{totals.index(max(totals))}")
                self.assertTrue(self.csv(counter, "--column", "a=f:sum", "--total")[-1].endswith(f",{whole}"))
        self.assertIn("9,007,199,254,740,993", self.report(profile([2**53, 1], metric="mul", unit=""), "--by", "none").stdout)
        times = Profile("scan").add("f", [2**53], file=1).add("f", [9], file=2)
        for unit, figure in ("s", "9007199.254741001"), ("us", "9007199254741.001"), ("ns", "9007199254741001"):
            self.assertEqual(self.csv(times, "--stats", "sum", "--unit", unit)[1], f"f,time,{unit},{figure}")

    def test_a_large_sample_gains_no_digits(self):
        figures = self.csv(Profile("scan").add("f", [6.02214e21], metric="value", unit=""), "--stats", "sum,max")[1]
        self.assertRegex(figures, r"^f,value,,(6\.02214e\+21|6022140{16}),\1$")

    def test_csv_keeps_text_and_disarms_formulas(self):
        rows = csv.DictReader(io.StringIO(self.report(awkward(), "--format", "csv").stdout, newline=""))
        self.assertEqual([row["name"] for row in rows],
                         ["'" * (name.strip()[0] in "=+-@") + re.sub(r"([\\;])", r"\\\1", name) for name in AWKWARD])

    def test_tsv_has_a_line_for_each_row(self):
        lines = self.lines(awkward().zone(("a\tb",), [1]), "--format", "tsv", "--stats", "count")
        self.assertEqual([line.count("\t") for line in lines], [3] * (len(AWKWARD) + 2))

    def test_a_delimiter_inside_a_number_is_quoted(self):
        self.assertEqual(self.figures(Profile().zone("a", [1500000]), "sum", "--delimiter", "."), ['a.time.ms."1.5"'])

    def test_markdown_renders_names_as_they_are(self):
        page = self.execute("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough",
                            input=self.report(awkward(), "--format", "markdown").stdout).stdout.replace("<!-- -->", "")
        self.assertEqual(set(re.findall(r"<(\w+)", page)), {"table", "thead", "tbody", "tr", "th", "td"})
        names = [html.unescape(name) for name in re.findall(r'<tr>\n<td align="left">(.*)</td>', page)]
        plain = [line.split("  ")[0] for line in self.lines(awkward())[1:]]
        self.assertEqual(names, [name.strip() for name in plain])

    def test_notes_stay_out_of_what_programs_read(self):
        profile = simulation()
        profile.notes = [("warning", "3 zones \x1b[2J dropped"), ("remark", "A remark.")]
        done = self.report(profile, "--format", "csv")
        self.assertNotIn("dropped", done.stdout)
        self.assertRegex(done.stderr, r"stint: note: A remark.\nstint: warning: 3 zones \\\S+2J dropped\n")
        done = self.report(profile, "-o", "table.txt")
        self.assertIn("A remark.", done.stdout)
        self.assertIn("dropped", done.stderr)
        self.assertIn("dropped", (self.folder / "table.txt").read_text())

    def test_a_full_device_is_an_error(self):
        self.assertIn("No space", self.report(simulation(), "-o", "/dev/full", status=2).stderr)

    def benchmark(self, time):
        profile = Profile("bench", cores=2, host="storm")
        for run in range(9):
            profile.add("parse", [time + run, time + run, 9000], size=16, run=run)
            profile.add("parse", [time - 1], metric="cpu", size=16, run=run)
            profile.add("parse", [5000], metric="iterations", unit="", auxiliary=True, size=16, run=run)
            profile.add("parse", [64], metric="bytes_per_second", unit="B/s", size=16, run=run)
        return profile

    def test_gbench_has_a_repetition_for_each_run(self):
        document = json.loads(self.report(self.benchmark(100), "--format", "gbench").stdout)
        self.assertEqual((document["context"]["host_name"], document["context"]["caches"]), ("storm", []))
        self.assertEqual(document["benchmarks"], [
            {"name": "parse/size:16", "run_name": "parse/size:16", "run_type": "iteration", "repetitions": 9,
             "repetition_index": run, "threads": 1, "iterations": 5000, "real_time": 100 + run, "cpu_time": 99,
             "bytes_per_second": 64, "time_unit": "ns"} for run in range(9)])

    def test_gbench_loses_no_counter_to_its_name(self):
        profile = Profile()
        profile.zone("step", [100])
        profile.counter("step", "iterations", 7)
        profile.counter("step", "sent", 8)
        profile.add("step", [9], metric="sent", unit="B")
        [entry] = json.loads(self.report(profile, "--format", "gbench").stdout)["benchmarks"]
        self.assertEqual((entry["iterations"], entry["counter.iterations"], {entry["sent"], entry["sent (2)"]}), (1, 7, {8, 9}))

    def test_callers_count_a_worker_s_call_inside_the_path_that_it_adopted(self):
        profile = Profile()
        profile.zone("solve", [40], nested=10)
        profile.zone("solve/solve", [10])
        profile.zone("solve", [], thread=2)
        profile.zone("solve/solve", [30], thread=2)
        self.assertEqual(self.csv(profile, "--callers", "solve", "--stats", "count,sum", "--unit", "ns")[1], "solve,time,ns,2,70")
