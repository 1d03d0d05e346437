"""Who took part in a run, and which runs are parts of one."""

import time

from harness import STINT
from planted import Profile
from zones import LIVES, ZoneCase


class IdleRanks(ZoneCase):
    def assert_three_ranks(self, pattern):
        files = sorted(self.folder.glob(pattern))
        self.expect(self.table("--across", "rank", files=files, stats="count,sum,min")["child"], count=3, sum=50, min=0)

    def test_each_saves_its_own_file(self):
        for rank, scenario in enumerate(("nothing", "child", "nothing")):
            self.assertEqual(self.execute(LIVES, scenario, env={"PMI_RANK": str(rank), "STINT_OUTPUT": "p.json"}).stderr, "")
        self.assert_three_ranks("p-*.json")

    def test_the_command_is_around_the_launcher(self):
        self.record("sh", "-c", 'PMI_RANK=0 "$0" nothing; PMI_RANK=1 "$0" child; PMI_RANK=2 "$0" nothing', LIVES)
        self.assert_three_ranks("profile.json")

    def test_the_launcher_is_around_the_command(self):
        for options, pattern in (([], "p-?.json"), (["--every", "1h"], "p-?-*.json")):
            for rank, command in enumerate((["true"], [LIVES, "child"], [LIVES, "nothing"])):
                self.execute(STINT, "run", *options, "-o", "p.json", *command, env={"PMI_RANK": str(rank)})
            self.assert_three_ranks(pattern)

    def test_it_prints_no_table(self):
        self.assertEqual(self.execute(LIVES, "nothing", env={"PMI_RANK": "1"}).stderr, "")


class Wholes(ZoneCase):
    def wholes(self, pattern):
        return [self.load(file)["runs"][0]["whole"] for file in self.folder.glob(pattern)]

    def test_children_are_parts_of_their_parents_run(self):
        for name, how in (("forked", []), ("executed", ["exec"])):
            self.execute(LIVES, "forks", *how, env={"STINT_OUTPUT": f"{name}.json"})
            first, second = self.wholes(f"{name}*")
            self.assertEqual(first, second)
            row = self.table("--across", "pid", files=self.folder.glob(f"{name}*"), stats="count,sum")["child"]
            self.expect(row, count=2, sum=50)
        self.assertEqual(len(set(self.wholes("*"))), 2)

    def test_a_shell_loop_makes_separate_runs(self):
        self.execute("sh", "-c", 'for i in 1 2 3 4 5; do "$0" child; done', LIVES, env={"STINT_OUTPUT": "p-%p.json"})
        self.assertEqual(len(set(self.wholes("*"))), 5)
        self.expect(self.table(files=self.folder.glob("*"))["child"], sum=250, wall=50)

    def test_intervals_are_the_parts_of_the_last_table(self):
        process, _ = self.start("--every", "20ms", "-o", "part.json", "--format", "json", LIVES, "serves")
        for wanted in (2, 4):
            process.stdin.write("x")
            process.stdin.flush()
            while len(list(self.folder.glob("part-*"))) < wanted:
                time.sleep(0.01)
        self.write("all.json", process.communicate()[1])
        (whole,) = self.load("all.json")["runs"]
        self.assertNotIn("whole", whole)
        self.assertEqual(set(self.wholes("part-*")), {whole["id"]})
        self.assertEqual(self.table(files=sorted(self.folder.glob("part-*")), stats="count,sum,wall")["request"],
                         self.table(files=["all.json"], stats="count,sum,wall")["request"])

    def test_the_total_of_intervals_has_no_passes_of_inner_zones(self):
        self.write("part.json", Profile(whole="w").zone("main/request", [5, 7], first=[5]).text())
        self.expect(self.table("--total", files=["part.json"], stats="sum,first.count")["total"], **{"sum": 12, "first.count": None})
