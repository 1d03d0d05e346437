"""The parts of a picture add up, and neither a picture nor a summary claims what the profile does not know."""

import random
import re

from harness import BUILD, Case
from planted import MS, Profile


class Parts(Case):
    def save(self, profile, name="p.json"):
        return self.write(name, profile.text())

    def draw(self, *arguments, command="report", plot="phases"):
        """The parts' tips, and all other texts."""
        picture = self.stint(command, *arguments, "--format", "svg", "--plot", plot).stdout
        return re.findall(r"<title>([^<]*: [^<]*)</title>", picture), re.findall(r">([^<]*)</text>", picture)


class Phases(Parts):
    def test_a_log_s_parts_are_sums(self):
        self.write("a.log", "solve 30 ms\nexchange 10 ms\n" * 2 + "all 81 ms\n")
        self.assertEqual(self.draw("a.log", "--contains", "all", command="scan")[0],
                         ["solve: 60.0 ms", "exchange: 20.0 ms", "other: 1.00 ms"])

    def test_other_is_the_mean_self_time_of_the_whole(self):
        draw = random.Random(4)
        for _ in range(10):
            profile, times = Profile(), [[draw.randrange(1, 200) * MS for _ in range(3)] for _ in range(5)]
            for run, (a, b, rest) in enumerate(times):
                profile.zone("all", [a + b + rest], a + b, run=run).zone("all/a", [a], run=run).zone("all/b", [b], run=run)
            tips, texts = self.draw(self.save(profile), "--unit", "ms", "--digits", "6")
            self.assertEqual([float(tip.split()[1]) for tip in tips], [sum(part) / (5 * MS) for part in zip(*times)])
            self.assertIn("Means of the runs", texts)

    def test_a_run_that_lacks_a_zone_spent_nothing_in_it(self):
        files = [self.save(Profile().zone(name, [time * MS], run=name), f"{name}.json") for name, time in (("a", 50), ("b", 90))]
        tips, texts = self.draw(*files)
        self.assertEqual(tips, ["a: 25.0 ms", "b: 45.0 ms"])
        self.assertIn("70.0 ms", texts)

    def test_only_what_is_known_to_be_in_sequence_shares_a_bar(self):
        for start, bars in (20, ["all", "all, continued"]), (50, ["all"]):
            self.execute(BUILD / "tests/model/scenes", "threads", "a", 0, 50, "b", start, 40, env={"STINT_OUTPUT": "p.json"})
            texts = self.draw("p.json")[1]
            self.assertEqual([text for text in texts if text.startswith("all")], bars)
            self.assertEqual(any("is not known" in text for text in texts), len(bars) > 1)

    def test_a_worker_s_zone_is_not_taken_out_of_its_parent_s_self_time(self):
        profile = Profile().zone("main", [200 * MS], 50 * MS).zone("main/a", [50 * MS]).zone("main/b", [40 * MS], thread=2)
        self.assertEqual(self.draw(self.save(profile))[0], ["a: 50.0 ms", "other: 150 ms", "b: 40.0 ms"])

    def test_a_span_inside_a_zone_leaves_it_a_phase(self):
        self.execute(BUILD / "tests/model/scenes", "script", "+main", "+request", "~latency:50", "-", "-", env={"STINT_OUTPUT": "p.json"})
        self.assertEqual(self.draw("p.json")[0], ["request: 50.0 ms"])

    def test_idle_workers_are_no_phase(self):
        profile = Profile()
        for threads in 1, 2:
            labels = {"threads": threads, "run": threads}
            profile.zone("omp serial", [31 * MS], 30 * MS, **labels)
            profile.zone("omp serial/init", [10 * MS], **labels).zone("omp serial/step", [20 * MS], **labels)
        profile.zone("omp idle", [5 * MS], thread=2, **labels)
        self.assertEqual(self.draw(self.save(profile))[0], ["init: 10.0 ms", "step: 20.0 ms", "other: 1.00 ms"] * 2)

    def test_the_heading_names_the_figure(self):
        self.write("a.log", "x 10\nx 30\nx 80\ny 40\n")
        for options, heading, length in ((["peak"], "Maxima", 80), (["level"], "Medians", 30),
                                         (["level", "--figure", "mean"], "Means", 40)):
            tips, texts = self.draw("a.log", "--combine", *options, command="scan")
            self.assertEqual((texts[0], float(tips[0].split()[1])), (heading, length))


class OpenMP(Parts):
    def process(self, profile, main, worker, **labels):
        """It is serial for 10 ms, and its two threads work for so many of a region's 100 ms."""
        profile.zone("omp serial", [10 * MS], thread="main", **labels).zone("omp idle", [10 * MS], thread="omp-1", **labels)
        for thread, work in ("main", main), ("omp-1", worker):
            wait = round((100 - work) * MS)
            profile.zone("omp parallel", [100 * MS], wait, thread=thread, **labels)
            profile.zone("omp parallel/omp barrier", [wait], thread=thread, **labels)
        return profile

    def summary(self, *arguments):
        return "\n".join(re.findall(r"^OpenMP.*", self.stint("report", *arguments).stdout, re.MULTILINE))

    def test_processes_of_one_run_are_not_added(self):
        self.save(self.process(self.process(Profile(), 100, 10, pid=1), 40, 60, pid=2))
        self.assertIn("the busiest thread, main, works 100 ms, 82% above the mean", self.summary("p.json"))
        self.assertEqual(self.draw("p.json", plot="states")[1].count("110 ms"), 4)

    def test_runs_are_averaged(self):
        self.save(self.process(self.process(Profile(), 100, 10, pid=1, run=1), 60, 30, pid=2, run=2))
        self.assertIn("the busiest thread, main, works 80.0 ms, 60% above the mean", self.summary("p.json"))
        self.assertEqual(self.draw("p.json", plot="states")[1].count("110 ms"), 2)

    def test_a_serial_share_needs_all_threads(self):
        for facts in {}, {"whole": "w"}:
            self.save(self.process(self.process(Profile(**facts), 100, 10, pid=1), 40, 60, pid=2))
            for thread in "main", "omp-*":
                self.assertIn("the serial share is unknown, since --where", self.summary("p.json", "--where", f"thread={thread}"))
            for condition in "thread=*", "pid=2":
                self.assertIn("9.1% of the time is serial", self.summary("p.json", "--where", condition))

    def test_a_pool_of_workers_and_of_the_program_s_threads_has_no_serial_share(self):
        profile = self.process(Profile(), 100, 10).zone("omp serial", [MS], thread="omp-1")
        self.assertIn("the serial share is unknown", self.summary(self.save(profile)))

    def test_an_even_team_has_no_worst_imbalance(self):
        for worker, is_reported in (99.9, False), (90, True):
            self.assertEqual("imbalance" in self.summary(self.save(self.process(Profile(), 100, worker))), is_reported)

    def test_a_trivial_region_is_not_the_worst_beside_an_even_one(self):
        profile = self.process(Profile(), 100, 99)
        profile.zone((("omp parallel", "tiny"),), [900], thread="main").zone((("omp parallel", "tiny"),), [100], thread="omp-1")
        self.assertNotIn("imbalance", self.summary(self.save(profile)))

    def test_a_negligible_excess_is_not_named(self):
        for busiest, is_reported in (MS // 2, False), (10 * MS, True):
            profile = self.process(Profile(), 100, 100)
            profile.zone((("omp parallel", "tiny"),), [busiest], thread="main").zone((("omp parallel", "tiny"),), [100], thread="omp-1")
            self.assertEqual("imbalance" in self.summary(self.save(profile)), is_reported)

    def test_several_starters_are_the_reason_even_where_one_has_no_serial_state(self):
        profile = self.process(Profile(), 100, 100).zone((("omp parallel", "other"),), [MS], thread="1")
        self.assertIn("since several threads of one process start regions", self.summary(self.save(profile)))

    def test_only_its_own_loop_is_named_for_a_region(self):
        def region(profile, name, work, loop=None):
            for thread, part in ("main", work), ("omp-1", 1):
                profile.zone((("omp parallel", name),), [part * MS], part * MS if loop else 0, thread=thread)
                if loop:
                    profile.zone((("omp parallel", name), ("omp loop", loop)), [part * MS], thread=thread)
            return profile

        for big, worst in (460, "omp parallel (big)"), (390, "omp loop (inner)"):
            profile = region(region(Profile().zone("omp serial", [MS], thread="main"), "big", big), "small", 400, "inner")
            self.assertIn(f"the worst imbalance is in {worst}", self.summary(self.save(profile)))

    def test_intervals_with_their_times_of_day_have_one_summary(self):
        profile = self.process(self.process(Profile(whole="w", interval_ns=1e9), 100, 10, run="a"), 100, 10, run="b")
        for series in profile.series:
            series["labels"]["interval"] = series["labels"]["run"]
        self.assertRegex(self.summary(self.save(profile)), r"\AOpenMP: 9.1% .*\nOpenMP: .* works 200 ms.*\Z")

    def test_the_summary_of_intervals_names_no_run(self):
        self.save(self.process(self.process(Profile(whole="w"), 100, 10, run="a"), 100, 10, run="b"))
        self.assertRegex(self.summary("p.json", "--by", "run"), r"\AOpenMP, whole runs: 9.1% .*\nOpenMP, whole runs: .* works 200 ms.*\Z")
