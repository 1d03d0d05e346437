"""What the SVG figures show, measured against planted figures."""

import re
import xml.etree.ElementTree as ElementTree

import profiles
from harness import Case
from planted import Profile
from profiles import MS

SVG = "{http://www.w3.org/2000/svg}"


class Figure:
    def __init__(self, text):
        self.root = ElementTree.fromstring(text)
        self.texts = [node.text for node in self.root.iter(SVG + "text")]
        self.paths = list(self.root.iter(SVG + "path"))
        self.tips = [path[0].text for path in self.paths if len(path)]

    def numbers(self, style):
        return [[float(number) for number in re.findall(r"-?[\d.]+", path.get("d").split("m")[0])]
                for path in self.paths if path.get("class") == style]

    def span(self, tip):
        """The left and right of the box that has this tip."""
        [path] = [path for path in self.paths if len(path) and path[0].text == tip]
        return tuple(map(float, re.match(r"M([\d.]+) [\d.]+H([\d.]+)", path.get("d")).groups()))

    def tick(self, label, axis="x"):
        style = "faint middle" if axis == "x" else "faint end"
        node = next(node for node in self.root.iter(SVG + "text") if (node.text, node.get("class")) == (label, style))
        return float(node.get(axis)) - (4 if axis == "y" else 0)


class Figures(Case):
    def draw(self, profile, *options):
        self.write("p.json", profile.text())
        return Figure(self.stint("report", "p.json", "--format", "svg", *options).stdout)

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
            self.assertIn("solve · 70.0 ms", self.draw(profiles.tree(), "--plot", "flame", *options).tips)

    def test_hidden_rows_count_on_whichever_thread_they_ran(self):
        profile = Profile().zone("main", [150 * MS], 150 * MS).zone("main/load", [100 * MS]).zone("main/team", [50 * MS])
        profile.zone("main/team/job", [200 * MS], thread=2)
        for options in ["--top", "2"], ["--top", "3"], ["--filter", "^main$"]:
            self.assertIn("main · 350 ms", self.draw(profile, "--plot", "flame", *options).tips)

    def test_thin_frames_become_one(self):
        figure = self.draw(profiles.flat({f"n{index}": [1000] for index in range(3000)}), "--plot", "flame")
        self.assertIn("3,000 small rows", figure.texts)

    def test_a_command_is_not_added_to_its_zones(self):
        figure = self.draw(profiles.sweep([1]), "--plot", "flame")
        self.assertIn("2.73 s in all, summed over runs", figure.texts)

    def test_histogram_has_a_logarithmic_axis_and_percentiles(self):
        figure = self.draw(profiles.flat({"a": [1000] * 80 + [10_000] * 15 + [100_000] * 5}), "--plot", "histogram")
        ticks = [figure.tick(label) for label in ("1 µs", "10 µs", "100 µs")]
        self.assertAlmostEqual(ticks[1] - ticks[0], ticks[2] - ticks[1], delta=0.2)
        self.assertLessEqual({"time, log scale", "p50 1.00 µs", "p90 10.0 µs", "p99 100 µs"}, set(figure.texts))
        self.assertEqual(figure.numbers("mark")[0][::5], ticks)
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
