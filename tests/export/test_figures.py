"""What the SVG figures show, measured against planted figures."""

import random
import re
import shutil
import xml.etree.ElementTree as ElementTree

import profiles
from harness import STINT, Case
from planted import Profile
from profiles import MS

SVG = "{http://www.w3.org/2000/svg}"


class Figure:
    def __init__(self, text):
        self.root = ElementTree.fromstring(text)
        self.texts = [node.text for node in self.root.iter(SVG + "text")]
        self.prose = " ".join(self.texts)
        self.paths = list(self.root.iter(SVG + "path"))
        self.tips = [path[0].text for path in self.paths if len(path)]

    def numbers(self, style):
        return [[float(number) for number in re.findall(r"-?[\d.]+", path.get("d").split("m")[0])]
                for path in self.paths if path.get("class") == style]

    def span(self, tip):
        """The left and right of the box that has this tip."""
        [path] = [path for path in self.paths if len(path) and path[0].text == tip]
        return tuple(map(float, re.match(r"M([\d.]+) [\d.]+H([\d.]+)", path.get("d")).groups()))

    def length(self, tip):
        """That of the box, on the horizontal axis."""
        (left, right), last = self.span(tip), [node.text for node in self.root.iter(SVG + "text")
                                               if node.get("class") == "faint middle"][-1]
        return (right - left) / (self.tick(last) - self.tick("0")) * float(last)

    def tick(self, label, axis="x"):
        style = "faint middle" if axis == "x" else "faint end"
        node = next(node for node in self.root.iter(SVG + "text") if (node.text, node.get("class")) == (label, style))
        return float(node.get(axis)) - (4 if axis == "y" else 0)


class Drawing(Case):
    def draw(self, profile, *options):
        self.write("p.json", profile.text())
        return Figure(self.stint("report", "p.json", "--format", "svg", *options).stdout)


class Figures(Drawing):
    def assert_span(self, figure, tip, low, high):
        for found, label in zip(figure.span(tip), (low, high)):
            self.assertAlmostEqual(found, figure.tick(label), delta=1.1, msg=tip)

    def test_frames_lie_where_the_axis_says(self):
        figure = self.draw(profiles.tree(), "--plot", "flame", "--where", "thread=main")
        self.assertIn("time (ms)", figure.texts)
        self.assert_span(figure, "main · 100 ms", "0", "100")
        self.assert_span(figure, "load · 30.0 ms", "0", "30")
        self.assert_span(figure, "solve · 60.0 ms", "30", "90")
        self.assert_span(figure, "fft · 20.0 ms", "30", "50")

    def test_hidden_children_leave_a_frame_as_wide_as_it_was(self):
        for options in [], ["--top", "2"], ["--filter", "solve$"]:
            figure = self.draw(profiles.tree(), "--plot", "flame", *options)
            self.assertAlmostEqual(figure.length("solve · 60.0 ms"), 70, delta=0.2)

    def test_hidden_rows_count_on_whichever_thread_they_ran(self):
        profile = Profile().zone("main", [150 * MS], 150 * MS).zone("main/load", [100 * MS]).zone("main/team", [50 * MS])
        profile.zone("main/team/job", [200 * MS], thread=2)
        for options in ["--top", "2"], ["--top", "3"], ["--filter", "^main$"]:
            self.assertAlmostEqual(self.draw(profile, "--plot", "flame", *options).length("main · 150 ms"), 350, delta=0.2)

    def test_thin_frames_become_one(self):
        figure = self.draw(profiles.flat({f"n{index}": [1000] for index in range(3000)}), "--plot", "flame")
        self.assertIn("3,000 small rows", figure.texts)

    def test_a_flame_graph_of_a_given_height_has_the_rows_that_fit(self):
        profile = Profile()
        for depth in range(1, 31):
            profile.zone(("f",) * depth, [MS * (31 - depth)], MS * (30 - depth))
        figure = self.draw(profile, "--plot", "flame", "--plot-size", "600x320")
        self.assertEqual((figure.root.get("height"), len(figure.tips)), ("320", 10))
        self.assertIn("Deeper frames are left out.", figure.texts)

    def test_a_command_is_not_added_to_its_zones(self):
        figure = self.draw(profiles.sweep([1]), "--plot", "flame")
        self.assertIn("2.73 s in all, summed over runs", figure.texts)

    def test_histogram_has_a_logarithmic_axis_and_percentiles(self):
        figure = self.draw(profiles.flat({"a": [1000] * 80 + [10_000] * 15 + [100_000] * 5}), "--plot", "histogram")
        ticks = [figure.tick(label) for label in ("1 µs", "10 µs", "100 µs")]
        self.assertAlmostEqual(ticks[1] - ticks[0], ticks[2] - ticks[1], delta=0.2)
        self.assertLessEqual({"time, log scale", "p50 1.00 µs", "p90 10.0 µs", "p99 100 µs"}, set(figure.texts))
        for mark, tick in zip(figure.numbers("mark")[0][::5], ticks, strict=True):
            self.assertAlmostEqual(mark, tick, delta=0.5)
        base, top = figure.tick("0", "y"), figure.tick("80", "y")
        heights = [(base - y) / (base - top) * 80 for y in figure.numbers("fill sky")[0][3::4]]
        self.assertEqual([round(height) for height in heights], [80, 15, 5])

    def test_histogram_keeps_zeros_and_negative_samples(self):
        figure = self.draw(profiles.flat({"a": [0, 0, 0, 10, 5000]}), "--plot", "histogram")
        left, top = figure.numbers("fill sky")[0][-5:-3]
        self.assertLess(left, figure.tick("10 ns"))
        self.assertEqual(top, figure.tick("3", "y"))
        figure = self.draw(profiles.flat({"a": [-40, 0, 40]}, unit=""), "--plot", "histogram")
        self.assertAlmostEqual(figure.tick("−40") + figure.tick("40"), 2 * figure.tick("0"), delta=0.2)

    def test_first_calls_stand_against_later_ones(self):
        texts = self.draw(profiles.tree(), "--plot", "histogram", "--filter", "solve;fft").texts
        self.assertLessEqual({"1 first: mean 11.0 ms", "19 later: mean 1.00 ms, sd 0 ns"}, set(texts))

    def test_a_bar_for_each_thread_or_rank(self):
        self.assertIn("Sum by thread; the largest, main, is 2.00 × the mean (dashed); 1 did nothing here",
                      self.draw(profiles.tree(), "--plot", "threads", "--filter", "load$").texts)
        figure = self.draw(profiles.tree(), "--plot", "threads", "--filter", "solve;fft")
        bars = figure.numbers("fill sky")[0]
        self.assertEqual([bars[2], bars[7]], [round(figure.tick("20")), round(figure.tick("10"))])
        self.assertIn("Sum by thread; the largest, main, is 1.33 × the mean (dashed)", figure.texts)
        ranks = profiles.Profile()
        for rank, time in enumerate([10, 10, 40]):
            ranks.add("step", [time * MS], run=f"r{rank}", rank=rank, thread="main")
        self.assertIn("Sum by rank; the largest, 2, is 2.00 × the mean (dashed)",
                      self.draw(ranks, "--plot", "threads").texts)

    def test_scaling_follows_amdahl(self):
        figure = self.draw(profiles.sweep(), "--plot", "scaling", "--filter", "solver")
        self.assertEqual([tip for tip in figure.tips if tip.startswith("threads=8")],
                         ["threads=8: 220 ms", "threads=8: 4.18", "threads=8: 52.3%"])
        time, speedup, efficiency = figure.numbers("ideal")[1:]
        self.assertEqual(len(time), 8)
        self.assertEqual(speedup[-1], figure.tick("8", "y"))
        self.assertEqual(set(efficiency[1::2]), {figure.tick("100%", "y")})

    def test_no_speedup_against_a_size_and_no_point_for_a_failed_run(self):
        profile = profiles.Profile("sweep")
        for size in 1, 2, 3:
            profile.add("sort", [size * MS], size=size, run=f"r{size}")
        profile.add("sort", [MS], size=4, run="r4", status="failed", outside=True)
        self.assertEqual(self.draw(profile).tips, ["size=1: 1.00 ms", "size=2: 2.00 ms", "size=3: 3.00 ms"])
        self.assertIn("speedup", self.draw(profile, "--speedup", "size").texts)

    def test_a_side_metric_has_no_speedup_and_says_so(self):
        self.stint("sweep", "-r", "1", "--param", "threads=1,2", "true {threads}", "-o", "s.json")
        done = self.stint("report", "s.json", "--speedup", "threads", "--metric", "max_rss", "-o", "s.svg")
        self.assertIn("max_rss has no speedup", done.stdout)
        self.assertNotIn(">speedup<", (self.folder / "s.svg").read_text())

    def test_a_code_in_a_log_is_no_parameter_unless_asked_for(self):
        profile = profiles.Profile("scan")
        for code in 200, 404:
            profile.add("get", [code * MS], code=code)
        self.assertNotIn("Scaling with code", self.draw(profile).texts)
        self.assertIn("Scaling with code", self.draw(profile, "--plot", "scaling").texts)

    def test_phases_add_up_to_the_command(self):
        figure = self.draw(profiles.sweep([1, 4]), "--plot", "phases")
        self.assertEqual(figure.tips, ["read: 101 ms", "solve: 808 ms", "other: 20.0 ms",
                                       "read: 101 ms", "solve: 202 ms", "other: 20.0 ms"])
        for found, mark in zip(figure.span("solve: 202 ms"), ("100", "300")):
            self.assertAlmostEqual(found - figure.tick("0"), 1.01 * (figure.tick(mark) - figure.tick("0")), delta=1.2)

    def test_phases_past_the_colours_are_pooled(self):
        figure = self.draw(profiles.flat({f"n{index}": [index * MS] for index in range(1, 12)}), "--plot", "phases")
        self.assertEqual((len(figure.tips), figure.tips[-1]), (9, "other: 6.00 ms"))

    def test_a_users_zone_belongs_to_the_state_above_it(self):
        figure = self.draw(profiles.openmp(2), "--plot", "states", "--top", "1")
        self.assertEqual(figure.tips, ["omp serial: 30.0 ms", "omp loop: 20.0 ms", "omp barrier: 50.0 ms",
                                       "omp loop: 30.0 ms", "omp barrier: 40.0 ms", "omp idle: 30.0 ms"])

    def test_the_fit_runs_through_the_points(self):
        figure = self.draw(profiles.slope())
        self.assertIn("fit: 2.50 ns/B + 40.0 ns (95%: 2.40 ns/B to 2.60 ns/B)", figure.texts)
        points = figure.numbers("fill blue")[1:]
        self.assertEqual(len(points), 16)
        self.assertEqual(figure.numbers("line orange")[-1], min(points) + max(points))
        self.assertEqual(max(points)[0], figure.tick("4.0"))

    def test_a_slope_is_drawn_from_the_chosen_runs_alone(self):
        profile = profiles.slope()
        profile.add("crc", [9.5], metric="slope", unit="ns/B", main=True, run="other")
        profile.add("crc", [9000], metric="point", auxiliary=True, point_size=256, run="other")
        figure, alone = self.draw(profile, "--where", "run=r"), self.draw(profiles.slope())
        self.assertEqual((figure.texts, figure.numbers("fill blue")), (alone.texts, alone.numbers("fill blue")))

    def test_every_export_refuses_a_mistyped_label_or_metric(self):
        self.write("p.json", profiles.tree().text())
        for name in "html", "svg", "folded", "speedscope", "pprof", "hyperfine":
            for option, value in ("--where", "tread=main"), ("--by", "tread"), ("--metric", "tread"):
                done = self.stint("report", "p.json", "--format", name, option, value, status=2)
                self.assertRegex(done.stderr, f"{option}: there is no (label|metric) 'tread'")
                self.assertEqual(done.stdout, "")

    def test_changes_have_their_intervals_and_the_threshold(self):
        for name, profile in profiles.changes().items():
            self.write(name, profile.text())
        compare = ["compare", "old.json", "new.json"]
        [row] = [row for row in self.rows(*compare, status=1) if row["name"] == "main;solve"]
        figure = Figure(self.stint(*compare, "--format", "svg", status=1).stdout)
        change_at = lambda x: (x - figure.tick("0%")) / (figure.tick("+20%") - figure.tick("0%")) * 0.2
        low, _, high, _ = max(figure.numbers("line vermilion"))
        band = figure.numbers("band")[-1]
        for x, wanted in (low, float(row["low"])), (high, float(row["high"])), (band[0], -0.05), (band[2], 0.05):
            self.assertAlmostEqual(change_at(x), wanted, delta=0.001)
        self.assertLessEqual({"+50.0%", "slower", "faster", "same", "added", "removed"}, set(figure.texts))
        flame = Figure(self.stint(*compare, "--format", "svg", "--plot", "flame", status=1).stdout)
        styles = {path[0].text.split()[0]: path.get("class") for path in flame.paths if len(path)}
        self.assertEqual([styles[name] for name in ("solve", "load", "save", "check")],
                         ["frame worse3", "frame better2", "frame plain", "frame added"])

    def test_one_run_a_side_is_coloured_by_change_and_dashed(self):
        for name, time in ("old.json", 100), ("new.json", 120):
            profile = profiles.Profile()
            profile.add("solve", [time * MS], run=name)
            self.write(name, profile.text())
        done = self.stint("compare", "old.json", "new.json", "--format", "svg", "--plot", "flame", status=3)
        flame = Figure(done.stdout)
        self.assertEqual([path.get("class") for path in flame.paths if len(path)], ["frame worse2 unclear"])

    def test_names_have_only_the_labels_that_differ(self):
        profile = profiles.Profile("bench")
        for mode in "fast", "safe":
            profile.add("copy", [50], mode=mode, package="strings")
        self.assertLessEqual({"Medians", "copy [mode=fast]", "copy [mode=safe]"}, set(self.draw(profile).texts))

    def test_units_follow_the_view(self):
        figure = self.draw(profiles.tree(), "--unit", "s", "--digits", "2")
        self.assertIn("time (s)", figure.texts)
        self.assertIn("load · 0.030 s", figure.tips)

    def test_names_stay_text(self):
        for plot in "flame", "histogram", "threads", "scaling", "phases":
            figure = self.draw(profiles.hostile(), "--plot", plot)
            self.assertLessEqual({node.tag.removeprefix(SVG) for node in figure.root.iter()},
                                 {"svg", "style", "rect", "g", "path", "text", "title"})
            self.assertNotRegex("".join(figure.texts + figure.tips), "[\x00-\x1f\u202e]")
        self.assertIn(profiles.HOSTILE[0] + " · 40.0 ms", self.draw(profiles.hostile(), "--plot", "flame").tips)

    def test_refusals_name_the_cure_and_write_nothing(self):
        self.write("p.json", profiles.flat({"a": [1]}).text())
        for plot, cure in [("pie", "use flame"), ("scaling", "stint sweep"), ("slope", "STINT_BENCH_SLOPE"),
                           ("change", "stint compare"), ("states", "--openmp"), ("threads", "--across")]:
            self.assertIn(cure, self.stint("report", "p.json", "-o", "p.svg", "--plot", plot, status=2).stderr)
            self.assertFalse((self.folder / "p.svg").exists())
        self.assertIn("-o FILE.svg", self.stint("report", "p.json", "--plot", "flame", status=2).stderr)


class NothingIsHidden(Drawing):
    FAILED = {"status": "failed", "fields": {"outside_total": True}}

    def warnings(self, profile, *options):
        return self.stint("report", self.write("p.json", profile.text()), "-o", "f.svg", *options).stderr

    @staticmethod
    def lines(count, threads=(1, 2, 4, 8)):
        """The slowest takes the least memory."""
        profile = Profile("sweep")
        for index in range(count):
            for number in threads:
                labels = {"threads": number, "run": f"{index}.{number}"}
                profile.add(f"c{index}", [(index + 1) * time * MS for time in (100, 100, 160)], **labels)
                profile.add(f"c{index}", [(count - index) << 20], metric="max_rss", unit="B", **labels)
        return profile

    def test_without_remarks_the_terminal_says_what_is_missing(self):
        many = profiles.flat({f"n{index}": [MS, 2 * MS] for index in range(13)})
        failed = self.lines(2).add("c0", [MS], threads=3, run="f", **self.FAILED)
        for profile, options, words in [
                (self.lines(12), "scaling", "8 of 12 rows are drawn, the outermost and largest"),
                (failed, "scaling", "Failed runs are left out"), (failed, "phases", "Failed runs are left out"),
                (many, "histogram", "The first 12 of 13 rows"), (many, "phases --top 2", "only the chosen rows"),
                (many, "flame --top 2", "in the chosen rows")]:
            options = "--plot", *options.split()
            self.assertIn(words, self.draw(profile, *options).prose)
            self.assertEqual(self.warnings(profile, *options), "")
            self.assertNotIn(words, self.draw(profile, *options, "--no-remarks").prose)
            self.assertEqual(self.warnings(profile, *options, "--no-remarks", "--plot-size", "900x2000").count(words), 1)
        self.assertEqual(self.warnings(self.lines(2), "--no-remarks"), "")

    def test_a_bar_of_some_rows_is_not_called_all(self):
        profile = profiles.flat({name: [MS] for name in "abc"})
        self.assertIn("all", self.draw(profile, "--plot", "phases").texts)
        self.assertEqual({"all", "chosen rows"} & set(self.draw(profile, "--plot", "phases", "--top", "2").texts),
                         {"chosen rows"})

    def test_a_line_breaks_where_all_runs_failed(self):
        profile = self.lines(2, (1, 2, 4)).add("c1", [MS], threads=3, run="ok")
        for name, threads in ("c0", 3), ("c1", 2):
            profile.add(name, [MS], threads=threads, run=f"f{name}", **self.FAILED)
        paths = self.draw(profile, "--stats", "figure").paths
        self.assertEqual({path.get("class"): re.sub("[^ML]", "", path.get("d")) for path in paths
                          if path.get("class") in ("line blue", "line orange")}, {"line blue": "MLM", "line orange": "MLLL"})

    def test_the_ideal_line_reaches_the_last_point(self):
        ideals = self.draw(self.lines(1, (1, 2, 4, 8, 16, 32, 64))).numbers("ideal")[1:]
        self.assertEqual([len(numbers) for numbers in ideals], [14] * 3)

    def test_the_ideal_of_a_rate_rises(self):
        for threads in 1, 4:
            self.write(f"{threads}.log", f"copy: {100 + threads} MB/s\n")
        figure = Figure(self.stint("scan", "{threads}.log", "--as", "pairs", "--format", "svg").stdout)
        _, first, _, last = figure.numbers("ideal")[1]
        self.assertAlmostEqual((figure.tick("0", "y") - last) / (figure.tick("0", "y") - first), 4, delta=0.05)

    def test_a_line_keeps_its_colour_for_another_metric(self):
        def colours(metric):
            figure = self.draw(self.lines(3), "--metric", metric)
            nodes = list(figure.root)
            return {node.text: before.get("class") for before, node in zip(nodes, nodes[1:]) if node.text in ("c0", "c1", "c2")}
        self.assertEqual(colours("time"), {"c0": "fill blue", "c1": "fill orange", "c2": "fill green"})
        self.assertEqual(colours("max_rss"), colours("time"))

    def test_a_statistic_that_is_not_drawn(self):
        for plot in "scaling", "phases":
            self.assertIn("ignores --stats mean, and draws each row's median",
                          self.warnings(self.lines(2), "--plot", plot, "--stats", "count,mean"))
            for names in "mean,median", "figure", "count":
                self.assertEqual(self.warnings(self.lines(2), "--plot", plot, "--stats", names), "")

    def test_a_figure_higher_than_a_page(self):
        many = profiles.flat({f"n{index}": [MS, 2 * MS] for index in range(12)})
        self.assertRegex(self.warnings(many, "--plot-size", "8.5cm"), r"is \d+ cm high, which is more than a page")
        self.assertEqual(self.warnings(many, "--plot-size", "8.5cm", "--top", "2") + self.warnings(many), "")

    def test_a_logarithmic_axis_has_the_unit_that_was_asked_for(self):
        for options in "--plot scaling --y-scale log", "--plot phases --x-scale log", "--plot histogram":
            for unit in "s", "ns":
                texts = self.draw(self.lines(8), "--unit", unit, *options.split()).texts
                self.assertEqual(set(re.findall(r"\b[mµn]?s\b(?<!'s)", " ".join(texts))), {unit}, options)

    def test_a_title_is_english_for_any_metric(self):
        self.assertIn("Where the time goes", self.draw(profiles.tree()).texts)
        profile = Profile().zone("a", [MS]).counter("a", "misses", 5)
        self.assertIn("Breakdown of misses", self.draw(profile, "--plot", "flame", "--metric", "misses").texts)


class AgreementWithTheTable(Drawing):
    DIFFER = "The table's totals add up all threads and runs."

    def test_a_part_is_its_rows_total_or_the_figure_says_why(self):
        exact = "--unit", "ms", "--digits", "6"
        for seed in range(12):
            draw, profile = random.Random(seed), Profile()
            threads, runs = draw.choice([1, 1, 3]), draw.choice([1, 1, 4])
            for size, run, thread in [(s, r, t) for s in (1, 2) for r in range(runs) for t in range(threads)]:
                labels = {"size": size, "run": f"{size}.{run}", "thread": thread}
                times = {name: [draw.randrange(1, 90) * MS for _ in range(3)] for name in "ab"}
                for name, samples in times.items():
                    profile.zone(f"main/{name}", samples, **labels)
                if thread == 0:
                    inner = sum(map(sum, times.values()))
                    profile.zone("main", [inner + 5 * MS], inner, **labels)
            flame = self.draw(profile, "--plot", "flame", "--where", "size=1", *exact)
            totals = {(row["size"], row["name"].split(";")[-1]): float(row["sum"])
                      for row in self.rows("report", "p.json", *exact)}
            number = lambda tip: float(tip.split()[-2])
            self.assertEqual({tip.split()[0]: number(tip) for tip in flame.tips},
                             {name: total for (size, name), total in totals.items() if size == "1"})
            self.assertEqual("wider than its number" in flame.prose, threads > 1)
            for plot, options in ("phases", ["--where", "size=1"]), ("scaling", ["--filter", "a$"]):
                figure = self.draw(profile, "--plot", plot, *options, *exact)
                [tip] = [tip for tip in figure.tips if tip.startswith(("a: ", "size=1: ")) and tip.endswith("ms")]
                self.assertEqual(self.DIFFER in figure.prose, number(tip) != totals["1", "a"], (seed, plot))

    def test_a_flat_frame_is_the_rows_self(self):
        figure = self.draw(profiles.tree(), "--plot", "flame", "--flat")
        self.assertIn("solve · 40.0 ms", figure.tips)
        self.assertIn("A frame is a row's self", figure.prose)

    def test_the_largest_thread_says_why_it_is_not_the_imbalance(self):
        profile = Profile().zone("a", [30 * MS], thread=1).zone("a", [10 * MS], thread=2).zone("b", [MS], thread=3)
        figure = self.draw(profile, "--plot", "threads", "--filter", "a")
        self.assertEqual(self.rows("report", "p.json", "--stats", "imbalance")[0]["imbalance"], "1.5")
        self.assertRegex(figure.prose, "is 2.25 × the mean.*The table's imbalance is of the threads that worked here")
        self.assertNotIn("imbalance", self.draw(profile, "--plot", "threads", "--across", "thread").prose)

    def test_the_bars_of_threads_say_that_they_are_of_one_run(self):
        for runs in 1, 3:
            profile = Profile()
            for run in range(runs):
                profile.zone("a", [30 * MS], thread=1, run=run).zone("a", [10 * MS], thread=2, run=run)
            self.assertEqual(self.DIFFER in self.draw(profile, "--plot", "threads").prose, runs > 1)

    def test_all_bars_are_divided_at_one_level(self):
        profile = Profile()
        for case, zones in ("cold", {"load": 30, "solve": 50}), ("warm", {"solve": 50}):
            profile.zone("main", [sum(zones.values()) * MS], sum(zones.values()) * MS, case=case)
            for name, time in zones.items():
                profile.zone(f"main/{name}", [time * MS], time * MS * (name == "solve"), case=case)
            profile.zone("main/solve/lu", [20 * MS], case=case).zone("main/solve/fft", [30 * MS], case=case)
        self.assertEqual(self.draw(profile, "--plot", "phases").tips, ["load: 30.0 ms", "solve: 50.0 ms", "solve: 50.0 ms"])


class Options(Drawing):
    def test_titles_keep_their_units(self):
        figure = self.draw(profiles.sweep(), "--title", "<Strong> scaling", "--x-title", "cores", "--y-title", "elapsed",
                           "--y-title", "gain")
        self.assertLessEqual({"<Strong> scaling", "cores", "elapsed (ms)", "gain", "efficiency"}, set(figure.texts))
        self.assertFalse({"threads", "Scaling with threads"} & set(figure.texts))

    def test_a_figure_for_a_caption_has_no_sentences(self):
        for plot in "scaling", "phases", "flame", "histogram":
            figure = self.draw(profiles.sweep(), "--plot", plot, "--title", "", "--no-remarks", "--filter", "solve$",
                               "--where", "threads=1" if plot == "histogram" else "threads=*")
            self.assertFalse({"heading", "faint"} & {node.get("class") for node in figure.root.iter(SVG + "text")
                                                     if not node.text[0].isdigit()}, plot)

    def test_logarithmic_axes_make_a_power_law_straight(self):
        profile = Profile("sweep")
        for size in 2, 3, 5, 8:
            profile.add("sort", [size ** 3 * MS], size=size, run=size)
        points = self.draw(profile, "--x-scale", "log", "--y-scale", "log").numbers("fill blue")[1:]
        slopes = [(y - points[0][1]) / (x - points[0][0]) for x, y in points[1:]]
        self.assertAlmostEqual(min(slopes), max(slopes), delta=0.005)

    def test_scales_can_be_turned_either_way(self):
        samples = profiles.flat({"a": [1000] * 80 + [100_000], "b": [10]})
        figure = self.draw(samples, "--plot", "histogram", "--filter", "a", "--x-scale", "linear", "--y-scale", "log")
        self.assertLessEqual({"time (µs)", "samples, log scale"}, set(figure.texts))
        bars = Profile("bench").add("a", [1000]).add("b", [100_000])
        figure = self.draw(bars, "--plot", "phases", "--x-scale", "log")
        for tip, tick in ("time: 1.00 µs", "1 µs"), ("time: 100 µs", "100 µs"):
            self.assertAlmostEqual(figure.span(tip)[1], figure.tick(tick), delta=1.1)

    def test_stats_choose_the_panels_of_scaling(self):
        figure = self.draw(profiles.sweep(), "--speedup", "threads", "--stats", "speedup")
        self.assertEqual([node.text for node in figure.root.iter(SVG + "text") if "turned" in node.get("class")], ["speedup"])

    def test_sizes_are_exact(self):
        for size, wanted in ("3.5x3in", ("252.00pt", "216.00pt")), ("700x500px", ("700", "500")), ("6cmx90mm", ("170.08pt", "255.12pt")):
            for plot in "scaling", "phases", "flame":
                root = self.draw(profiles.sweep(), "--plot", plot, "--plot-size", size, "--no-remarks", "--speedup",
                                 "threads", "--stats", "speedup").root
                self.assertEqual((root.get("width"), root.get("height")), wanted)

    def test_a_legend_adds_to_the_height_and_leaves_the_plot_its_room(self):
        profile = Profile("sweep")
        for size, line in [(size, line) for size in (1, 2) for line in range(8)]:
            profile.add(f"a long name of a line, which fills the width {line}", [size * MS * (line + 1)], size=size, run=size)
        self.write("p.json", profile.text())
        done = self.stint("report", "p.json", "--format", "svg", "--plot-size", "8x4cm")
        self.assertRegex(done.stderr, r"warning: the figure is \d+% higher than --plot-size says")
        _, bottom, top = Figure(done.stdout).numbers("axis")[0][:3]
        self.assertAlmostEqual(bottom - top, 70, delta=0.2)

    def test_an_option_that_cannot_be_obeyed_is_refused(self):
        self.write("p.json", profiles.tree().text())
        for options, message in [(["--x-scale", "log"], "parts of a whole"), (["--y-title", "t"], "no vertical axis"),
                                 (["--y-scale", "loglog"], "linear"), (["--plot-size", "5cm"], "a width of 6cm"),
                                 (["--plot-size", "8cmx300px"], "not a size"), (["--plot-size", "1e9"], "at most"),
                                 (["--plot-size", "nan"], "not a size"), (["--plot-size", "400x"], "not a size")]:
            self.assertIn(message, self.stint("report", "p.json", "-o", "p.svg", *options, status=2).stderr)
            self.assertFalse((self.folder / "p.svg").exists())
        self.assertIn("--title needs -o FILE.svg", self.stint("report", "p.json", "--title", "t", status=2).stderr)

    def test_without_its_module_pdf_is_refused_before_the_work(self):
        (self.folder / "bin").mkdir()
        done = self.execute(shutil.copy(STINT, self.folder / "bin"), "sweep", "-o", "a.pdf", "touch ran", status=2)
        self.assertIn("libcairo2-dev and libpango1.0-dev", done.stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["bin"])
