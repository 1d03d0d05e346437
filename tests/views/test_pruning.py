"""Long tables leave rows out, and account for them."""

import re

from harness import BUILD
from profiles import MS, Profile, ViewCase, simulation


def requests(count, **labels):
    """Of 1,000 ms, `serve` has 100 itself, `big` has 600, and 300 are in `count` equal requests."""
    profile = Profile().zone("serve", [1000 * MS], 900 * MS, **labels).zone("serve/big", [600 * MS], **labels)
    for index in range(count):
        profile.zone(f"serve/request {index}", [300 * MS // count], **labels)
    return profile


class Pruning(ViewCase):
    def cells(self, profile, *options):
        return [re.split(r"  +", line.lstrip("│├└─ ")) for line in self.lines(profile, *options)]

    def test_a_long_table_prunes_itself_and_its_shares_still_add_up(self):
        cells = self.cells(requests(1000), "--stats", "sum,self,share", "--total", "--unit", "ms", "--digits", "4")
        self.assertEqual(cells[1:3], [["serve", "1000 ms", "100.0 ms", "10.00%"], ["big", "600.0 ms", "600.0 ms", "60.00%"]])
        self.assertEqual(cells[-3:-1], [["(952 more)", "285.6 ms", "285.6 ms", "28.56%"], ["total", "1000 ms", "1000 ms", "100.0%"]])
        self.assertAlmostEqual(sum(float(line[3][:-1]) for line in cells[1:-2]), 100)
        self.assertRegex(cells[-1][0], "^952 of 1,002 rows are left out.*--all")

    def test_what_never_prunes_itself(self):
        for options in ["--all"], ["--min-share", "0"], ["--sort", "max"], ["--depth", "2"], ["--format", "csv"], ["--format", "tsv"]:
            self.assertEqual(len(self.lines(requests(300), *options)), 303, options)
        self.assertEqual(len(self.lines(requests(198))), 201)
        levels = self.write("a.log", "".join(f"queue_{index // 2} {index}\n" for index in range(600)))
        self.assertEqual(self.stint("scan", levels, "--combine", "level").stdout.count("queue_"), 300)

    def test_one_format_takes_no_rows_from_another(self):
        self.report(requests(300), "-o", "a.md", "-o", "b.csv", "-o", "c.txt")
        self.assertIn("(252 more)", (self.folder / "a.md").read_text())
        self.assertEqual(len((self.folder / "b.csv").read_text().splitlines()), 303)
        self.assertIn("(252 more)", (self.folder / "c.txt").read_text())

    def test_the_options_change_no_figure(self):
        whole = self.figures(requests(100), "sum,self,share", "--total")
        self.assertEqual(self.figures(requests(100), "sum,self,share", "--total", "--depth", "1"), [whole[0], whole[-1]])
        self.assertEqual(self.figures(requests(100), "sum,self,share", "--min-share", "60%"), whole[:2])
        self.assertEqual(self.figures(requests(100), "sum,self,share", "--min-share", "61%"), whole[:1])
        self.assertIn("101 of 102 rows are left out", self.report(requests(100), "--depth", "1", "--format", "csv").stderr)

    def test_a_share_includes_the_workers_below_and_the_rest_has_each_metric(self):
        cells = self.cells(simulation(), "--min-share", "30%")
        self.assertEqual([line[0] for line in cells[1:4]], ["step", "work", "(1 more)"])
        self.assertEqual(cells[3], ["(1 more)", "30.0 ms", "30.0 ms", "15.0%", "1,000"])

    def test_a_name_is_kept_under_all_its_labels(self):
        profile = Profile()
        for size, time in (1, 1), (2, 100):
            profile.zone("a", [100 * MS], size=size).zone("b", [time * MS], size=size).zone("c", [MS], size=size)
        self.assertEqual([line[:2] for line in self.cells(profile, "--min-share", "10%")[1:7]],
                         [[size, name] for size in "12" for name in ("a", "b", "(1 more)")])

    def test_a_zone_that_never_ended_is_kept(self):
        self.assertRegex(self.report(requests(300).zone("stuck", [], fields={"open": 1})).stdout, "stuck .* still open")

    def test_names_that_never_repeat_at_a_program_s_exit(self):
        words = [f"request{index}:1" for index in range(5000)]
        printed = self.execute(BUILD / "tests/model/scenes", "script", *words).stderr
        self.assertRegex(printed, r"\(4,950 more\) +~?4.95 s .* ~?99.0%")
        self.assertLess(len(printed.splitlines()), 60)

    def test_bad_options(self):
        self.refused(simulation(), ["--depth", "0"], "at least 1")
        self.refused(simulation(), ["--min-share", "5"], "write 5%")
        self.refused(simulation(), ["--min-share", "101%"], "at most 100%")
        self.refused(simulation(), ["--depth", "1", "--column", "a=step:sum"], "does not go with --depth")


class DefaultTable(ViewCase):
    def test_max_is_shown_where_it_is_far_beyond_p99(self):
        profile = Profile().zone("even", [MS] * 999 + [9 * MS])
        self.assertNotIn("max", self.lines(profile)[0])
        self.assertEqual(self.lines(profile, "--sort", "max")[1].split()[-2:], ["9.00", "ms"])
        lines = self.lines(profile.zone("hitch", [MS] * 999 + [500 * MS]))
        self.assertEqual([line.split()[-2:] for line in lines], [["p99", "max"], ["1.00", "ms"], ["500", "ms"]])

    def test_a_name_with_several_metrics_is_one_branch(self):
        self.assertEqual([line[:14].rstrip() for line in self.lines(simulation(), "--stats", "sum")[1:]],
                         ["step      time", "│         mul", "├─ waves  time", "│         mul", "└─ work   time", "          mul"])
