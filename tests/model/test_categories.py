"""Imbalance and the overview follow from the categories that paths declare, whatever their names."""

import json
import re

from harness import Case
from planted import MS, Profile

STATES = {"team": {"category": "work", "construct": "region", "runtime": "Teams"},
          "sync": {"category": "waiting"}, "send": {"category": "communication"}, "fork": {"category": "overhead"}}


def region(profile, site, works, under=(), **labels):
    """Each thread forks for 2 ms, sends for 3 ms, works, and waits until 100 ms have passed."""
    path = *under, ("team", site)
    for thread, work in enumerate(works):
        profile.zone(path, [100 * MS], (100 - work) * MS, thread=thread, **labels)
        for name, time in ("fork", 2), ("send", 3), ("sync", 95 - work):
            profile.zone((*path, name), [time * MS], thread=thread, **labels)
    return profile


class Categories(Case):
    def save(self, profile):
        document = json.loads(self.stint("report", self.write("p.json", profile.text()), "--format", "json").stdout)
        for path in document["paths"]:
            path.update(STATES.get(path["name"], {}))
        return self.write("p.json", json.dumps(document))

    def lines(self, profile, *options):
        printed = self.stint("report", self.save(profile), *options).stdout
        return ["|".join(re.split(r"  +", line.lstrip("│├└─ "))) for line in printed.splitlines()]

    def test_imbalance_is_that_of_the_work(self):
        self.save(region(Profile(), "a", (20, 80)))
        for options in [], ["--flat"], ["--across", "thread"]:
            rows = {row["name"].split(";")[-1]: row for row in self.rows("report", "p.json", "--stats", "imbalance,wall", *options)}
            self.assertAlmostEqual(float(rows["team (a)"]["imbalance"]), 1.6)
            self.assertAlmostEqual(float(rows["sync"]["imbalance"]), 75 / 45)
            self.assertEqual(rows["team (a)"]["wall"], "0.1")

    def test_the_slowest_rank_is_the_one_that_the_others_wait_for(self):
        profile = Profile()
        for rank, work in enumerate((10, 70, 10)):
            profile.zone("step", [(101 - rank) * MS], (101 - rank - work) * MS, rank=rank)
            profile.zone("step/send", [(101 - rank - work) * MS], rank=rank)
        row = self.rows("report", self.save(profile), "--across", "rank")[0]
        self.assertEqual(row["slowest"], "1")
        self.assertAlmostEqual(float(row["imbalance"]), 7 / 3)

    def test_a_line_for_each_region_and_state_as_means_for_one_run(self):
        profile = Profile()
        for run in 1, 2:
            region(profile, "a", (20, 80), run=run)
            region(profile, "b", (50, 50), run=run)
            region(profile, "b", (30, 70), under=("step",), run=run)
        lines = self.lines(profile)
        self.assertEqual(lines[:3], ["region|calls|wall|share|work|waiting|communication|overhead|imbalance",
                                     "team (b)|4|200 ms|66.7%|200 ms|180 ms|12.0 ms|8.00 ms|x1.20",
                                     "team (a)|2|100 ms|33.3%|100 ms|90.0 ms|6.00 ms|4.00 ms|x1.60"])
        self.assertEqual(lines[5:10], ["team|6|work|300 ms|50.0%|50.0 ms", "sync|6|waiting|270 ms|45.0%|45.0 ms",
                                       "send|6|communication|18.0 ms|3.0%|3.00 ms", "fork|6|overhead|12.0 ms|2.0%|2.00 ms",
                                       "These calls and sums are means for one run. Those of the tree are totals over all runs."])
        self.assertTrue(any(line.startswith("sync|4|180 ms") for line in lines), "a short tree follows")

    def test_mean_calls_are_not_rounded_up(self):
        profile = region(Profile(), "a", (20, 80), under=("first",), run=0)
        for run in range(10):
            region(profile, "a", (20, 80), run=run)
        self.assertEqual(self.lines(profile)[1].split("|")[:2], ["team (a)", "2.20"])

    def test_the_summary_has_the_table_s_imbalance_where_teams_differ(self):
        profile = Profile()
        for thread, calls in enumerate((3, 2, 1, 1)):
            profile.zone((("team", "a"),), [50 * MS] * calls, thread=thread)
        lines = self.lines(profile)
        self.assertEqual(lines[1].split("|")[-1], "x1.71")
        self.assertIn("the busiest thread, 0, works 150 ms, 71% above the mean", lines[-1])

    def test_many_regions_leave_only_the_program_s_own_rows_of_the_tree(self):
        profile = Profile()
        for site in range(30):
            region(profile, str(site), (20, 80))
        lines = self.lines(profile)
        self.assertEqual(lines[11], "(20 more)|40|66.7%|2.00 s|1.80 s|120 ms|80.0 ms")
        self.assertEqual(lines[18], "--all shows the whole tree of 120 rows.")
        self.assertEqual(len([line for line in self.lines(profile, "--all") if line.startswith("sync")]), 30)
        profile.zone("mine", [MS], thread=0).counter((("team", "7"),), "flops", 5, thread=0)
        names = [line.split("|")[0] for line in self.lines(profile)]
        self.assertEqual(names[19:23], ["name", "team (7)", "mine", "(119 more)"])

    def test_a_sweep_is_short(self):
        profile = Profile()
        for threads in range(1, 6):
            for site in range(30):
                region(profile, str(site), (90 - site,) * threads, threads=threads, run=threads)
        lines = self.lines(profile)
        self.assertEqual([line.split("|")[:2] for line in lines[1:6]], [[str(count), "team (0)"] for count in range(1, 6)])
        self.assertLess(len(lines), 50)

    def test_names_alone_get_no_overview(self):
        self.assertRegex(self.stint("report", self.write("p.json", region(Profile(), "a", (20, 80)).text())).stdout, r"^name .*\n.* x1.00\n")


class Members(Case):
    def test_a_thread_that_hands_out_work_and_waits_for_it_is_not_idle_in_it(self):
        profile = Profile().zone("solve", [9 * MS], 8 * MS, thread="main").zone("solve/join", [8 * MS], thread="main")
        profile.zone("solve/work", [8 * MS], thread=1).zone("solve/work", [8 * MS], thread=2).zone("solve/rare", [MS], thread=2)
        rows = self.rows("report", self.write("p.json", profile.text()), "--across", "thread", "--filter", "work|rare")
        self.assertEqual([(row["count"], row["imbalance"]) for row in rows], [("2", "1"), ("2", "2")])

    def test_the_slowest_has_the_lowest_rate(self):
        for node, rate in ("a", 50), ("b", 10), ("c", 90):
            self.write(f"{node}.log", f"copy {rate}\n")
        self.assertEqual(self.rows("scan", "{node}.log", "--combine", "level", "--better", "higher", "--across", "node")[0]["slowest"], "b")


class Scaling(Case):
    def legend(self, inner):
        profile = Profile()
        for threads in 1, 2:
            labels = {"threads": threads, "run": threads}
            for path, time in ("all", 100), ("all/step", 99), ("all/step/solve", inner[threads - 1]):
                profile.zone(path, [time * MS], **labels)
        picture = self.stint("report", self.write("p.json", profile.text()), "--format", "svg", "--plot", "scaling").stdout
        return [name for name in ("all", "step", "solve") if re.search(rf"{name}</text>", picture)]

    def test_a_child_is_not_drawn_in_place_of_its_parent(self):
        self.assertEqual(self.legend((99, 99)), ["all"])

    def test_a_child_that_scales_unlike_its_parent_is_drawn(self):
        self.assertEqual(self.legend((99, 50)), ["all", "solve"])
