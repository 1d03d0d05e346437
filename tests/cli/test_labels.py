"""--set-label on each command that measures, and how runs are shown."""

import json
import re

from harness import BUILD, Case, parse_csv

ZONED, BENCHMARKED = BUILD / "tests/faults/zoned", BUILD / "tests/faults/benchmarked"
LABELS = ["--set-label", "commit=a=1", "--set-label", "os=b c"]
QUICK = ["--min-time", "1ms", "--warmup", "1ms", "--cpu-mhz", "1000", "--processes", "2"]
RUN_ID = r"\d{16}-\w{8}"


class SetLabel(Case):
    def check(self, name):
        profile = json.loads((self.folder / name).read_text())
        self.assertTrue(profile["series"])
        for item in profile["series"] + profile["runs"] + profile["participants"]:
            self.assertEqual((item["labels"]["commit"], item["labels"]["os"]), ("a=1", "b c"))

    def test_everything_that_is_saved_has_the_labels(self):
        self.write("a.log", "step 1ms\n")
        for command, *words in [["run", ZONED], ["run", "true"], ["top", "--once", "--interval", "10ms", ZONED],
                                ["sweep", "-r", "2", "--param", "n=1,2", f"{ZONED}"], ["scan", "a.log"]]:
            with self.subTest(command):
                self.stint(command, *LABELS, "-o", "a.json", *words)
                self.check("a.json")
        self.stint("run", *LABELS, "--every", "1h", "-o", "b.json", ZONED)
        self.check("b-000001.json")
        self.execute(BENCHMARKED, *LABELS, *QUICK, "-o", "c.json")
        self.check("c.json")

    def test_a_paired_comparison(self):
        rows = self.rows("compare", "--run", "-r", "2", *LABELS, ZONED, ZONED, status=None)
        self.assertEqual({(row["commit"], row["os"]) for row in rows}, {("a=1", "b c")})

    def test_a_sweep_keeps_its_ranking_and_its_exports(self):
        done = self.stint("sweep", "-r", "2", *LABELS, "--export-csv", "h.csv", "true", "true 2")
        self.assertIn("times as long as", done.stdout)
        self.assertEqual([row["command"] for row in parse_csv((self.folder / "h.csv").read_text())], ["true", "true 2"])

    def test_a_label_of_the_data_is_kept_beside_it(self):
        self.write("a.csv", "name,os,time (ms)\nstep,x,1\nstep,y,2\n")
        rows = self.rows("scan", "a.csv", "--label", "os", "--unit", "ms", *LABELS)
        self.assertEqual([(row["os"], row["label.os"], row["sum"]) for row in rows], [("b c", "x", "1"), ("b c", "y", "2")])

    def test_as_many_labels_as_are_allowed(self):
        labels = [f"--set-label=k{n}={n}" for n in range(33)]
        self.assertEqual(self.rows("sweep", "-r", "1", *labels[:32], "true")[0]["k31"], "31")
        self.assertIn("at most 32", self.stint("sweep", *labels, "true", status=2).stderr)

    def test_files_of_two_commits_are_compared_under_merge(self):
        self.write("a.log", "step 1ms\n")
        for commit in "ab":
            self.stint("scan", "a.log", "--set-label", f"commit={commit}", "-o", f"{commit}.json")
        self.assertIn("--merge LABEL", self.stint("compare", "a.json", "b.json", status=3).stderr)
        self.assertEqual(self.rows("compare", "a.json", "b.json", "--merge", "commit", status=3)[0]["change"], "0")

    def test_refusals(self):
        for words, cause in [(["a"], "KEY=VALUE"), (["=a"], "KEY=VALUE"), (["a="], "empty"), (["run=1"], "itself"),
                             (["a=1", "--set-label", "a=2"], "twice"), (["n=1", "--param", "n=1,2"], "is a parameter")]:
            with self.subTest(words):
                self.assertIn(cause, self.stint("sweep", "--set-label", *words, "true", status=2).stderr)
        self.assertIn("need --run", self.stint("compare", *LABELS, "a", "b", status=2).stderr)


class RunNames(Case):
    def setUp(self):
        super().setUp()
        self.stint("sweep", "-r", "3", "-o", "s.json", "true")
        self.ids = [run["id"] for run in json.loads((self.folder / "s.json").read_text())["runs"]]

    def test_people_see_numbers_and_programs_see_ids(self):
        for view in ["--by", "run"], ["--by", "run", "--histogram"], ["--by", "run", "--column", "t=true:mean"], ["--across", "run"]:
            with self.subTest(view):
                shown = self.stint("report", "s.json", "--metric", "time", *view, "-o", "a.csv", "-o", "a.md", "-o", "a.html")
                for text in shown.stdout, (self.folder / "a.md").read_text(), (self.folder / "a.html").read_text():
                    self.assertNotRegex(text, RUN_ID)
                numbers = list(dict.fromkeys(re.findall(r"#(\d)", shown.stdout)))
                self.assertEqual([self.ids[int(number) - 1] for number in numbers],
                                 re.findall(RUN_ID, (self.folder / "a.csv").read_text()))
                self.assertTrue(numbers)

    def test_a_picture(self):
        picture = self.stint("report", "s.json", "--by", "run", "--plot", "flame", "--format", "svg").stdout
        self.assertIn("run=#3", picture)
        self.assertNotRegex(picture, RUN_ID)

    def test_runs_far_apart_have_their_dates(self):
        profile = json.loads((self.folder / "s.json").read_text().replace(self.ids[1], "1700000000000000-00000000"))
        profile["runs"][1]["date"] = "2023-11-14T22:13:20Z"
        self.write("s.json", json.dumps(profile))
        self.assertIn("#1 2023-11-14 22:13Z", self.stint("report", "s.json", "--by", "run").stdout)
