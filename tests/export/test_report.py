"""What the HTML report holds. heavy/test_page.py uses it in browsers."""

import json
import re
from itertools import accumulate

import profiles
import stacks
from exporting import Exports
from harness import BUILD
from report_page import Page

CALLS = BUILD / "tests" / "export" / "calls"
SPAN_LIMIT = 100_000


class Timeline(Exports):
    def record(self, rounds, *options):
        """The trace's finished calls as (tid, name, start, length), and the page's spans with their counts too."""
        self.stint("run", "--trace", "t.json", "-o", "r.html", *options, "--", CALLS, rounds)
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        calls = [(event["tid"], event["name"], round(event["ts"] * 1000), round(event["dur"] * 1000))
                 for event in events if event["ph"] == "X"]
        page = Page(self.folder / "r.html")
        self.timeline, spans = page.block(page.contents["timeline"]), []
        for lane in self.timeline["lanes"]:
            for start, (_, length, path, *merged) in zip(accumulate(span[0] for span in lane["spans"]), lane["spans"]):
                spans.append((lane["tid"], page.names[self.timeline["paths"][2 * path + 1]], start, length, *merged))
        self.assertEqual([span[1] for span in spans if span[3] is None], ["life"])
        return calls, [span for span in spans if span[3] is not None]

    def test_a_short_trace_is_whole(self):
        calls, spans = self.record(2)
        self.assertEqual((len(calls), self.timeline["grain"]), (4008, 0))
        self.assertEqual(sorted(spans), sorted(calls))

    def test_a_long_trace_keeps_its_long_calls_and_counts_the_others(self):
        calls, spans = self.record(100)
        self.assertGreater(len(calls), SPAN_LIMIT)
        self.assertLessEqual(len(spans), SPAN_LIMIT)
        single, merged = {span for span in spans if len(span) == 4}, [span for span in spans if len(span) > 4]
        self.assertLessEqual({call for call in calls if call[3] >= self.timeline["grain"] or call[1] == "nap"}, single)
        self.assertLessEqual(single, set(calls))
        self.assertEqual(len(spans) - len(merged) + sum(span[4] for span in merged), len(calls))
        self.assertEqual(sum(span[5] if len(span) > 4 else span[3] for span in spans), sum(call[3] for call in calls))
        self.assertLess((self.folder / "r.html").stat().st_size, 1_500_000)

    def test_it_says_what_the_trace_lacks(self):
        self.record(1, "--trace-over", "1ms")
        self.assertEqual(self.timeline["over"], 10**6)

    def test_there_is_none_without_a_trace(self):
        self.stint("run", "-o", "r.html", "--", CALLS)
        self.assertIsNone(Page(self.folder / "r.html").contents["timeline"])


class Heading(Exports):
    def heading(self):
        text = (self.folder / "r.html").read_text()
        heading = re.search(r"<body>\s*<header>\s*<h1>(.*)</h1>", text)[1]
        self.assertIn(f"<title>{heading} · stint</title>", text)
        return heading

    def test_a_scan_names_its_files(self):
        for name in "a.log", "b.log":
            self.write(name, "parse 12ms\nparse 15ms\nload 3ms\n")
        self.stint("scan", "a.log", "-o", "r.html")
        self.assertEqual(self.heading(), "a.log")
        self.stint("scan", "a.log", "b.log", "-o", "r.html")
        self.assertEqual(self.heading(), "a.log and other files")
        self.assertIn("<dd>a.log, b.log</dd>", (self.folder / "r.html").read_text())

    def test_a_comparison_starts_with_its_sentence(self):
        for name, profile in profiles.changes().items():
            self.write(name, profile.text())
        self.stint("compare", "old.json", "new.json", "-o", "r.html", status=1)
        self.assertEqual(self.heading(), "main;solve got 50% slower, from 100 ms to 150 ms.")

    def test_a_comparison_opens_on_the_row_of_its_sentence_and_not_on_a_larger_change(self):
        for side, times in ("old", (900, 1000)), ("new", (100, 1200)):
            self.write(side, "".join(f"Benchmark{name} 100 {time + run} ns/op\n" for run in range(8) for name, time in zip("AB", times)))
        self.stint("compare", "old", "new", "--independent", "-o", "r.html", status=1)
        page = Page(self.folder / "r.html")
        table = page.block(page.contents["scopes"][0][2])
        node = table["sheets"][0]["rows"][page.contents["namedRow"]][0]
        self.assertEqual(page.names[table["nodes"][3 * node + 1]], "BenchmarkB")

    def test_samples_and_the_heap_have_the_terminals_totals_and_no_source(self):
        for metrics in ["ran", "slept"], ["blocks", "room"]:
            self.write("p.json", stacks.profile(1, metrics))
            line = self.stint("report", "p.json", "-o", "r.html").stdout.splitlines()[0]
            self.assertRegex(line, "on the CPU and|allocations of")
            header = (self.folder / "r.html").read_text().split("</header>")[0]
            self.assertIn(f"<p>{line}</p>", header.replace("µs", "us"))
            self.assertNotIn("<dt>source", header)

    def test_arguments_are_shown_only_if_they_were_saved(self):
        for options in [], ["--save-args"]:
            self.stint("run", *options, "-o", "r.html", "--", CALLS, "001")
            self.assertEqual("<dd>001</dd>" in (self.folder / "r.html").read_text(), bool(options))

    def test_a_notes_backticks_become_code(self):
        profile = profiles.tree()
        profile.notes = [("remark", "run `a <b>` or ` alone")]
        self.assertIn("<li>run <code>a &#60;b&#62;</code> or ` alone</li>", self.export(profile, "r.html").read_text())


class Figures(Exports):
    def test_each_kind_of_profile_gets_its_own_at_three_widths(self):
        for profile, names in [(profiles.sweep(), ["Scaling", "Stacked bars of the phases"]),
                               (profiles.slope(["crc", "sha"]), ["Stacked bars of the phases", "Points and fitted lines"]),
                               (profiles.openmp(), ["Threads by state"]), (profiles.tree(), [])]:
            text = self.export(profile, "r.html").read_text()
            for layout, limit in ("wide", 1164), ("medium", 700), ("narrow", 368):
                part = re.search(rf'<div class="{layout}">(.*?)</div>', text, re.S)[1]
                figures = re.findall(r'<svg [^>]*? width="(\d+)"[^>]* aria-label="(.*?)"', part)
                self.assertEqual([name for width, name in figures if int(width) <= limit], names)


class Scopes(Exports):
    def test_too_many_threads_are_not_listed(self):
        for threads, scopes, unoffered in (1024, 1025, []), (1025, 1, ["thread"]):
            contents = Page(self.export(profiles.simulation(threads, 1, 1), "r.html")).contents
            self.assertEqual((len(contents["scopes"]), contents["unoffered"]), (scopes, unoffered))
