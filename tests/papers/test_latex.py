"""The LaTeX that each command writes. heavy/test_papers.py compiles it."""

import re

from harness import Case
from planted import MS, Profile


def rows_of(text):
    return [line.removesuffix(r" \\").split(" & ") for line in text.splitlines() if line.endswith(r" \\")]


class Latex(Case):
    def latex(self, profile, *options, **more):
        self.write("p.json", profile.text())
        return self.stint("report", "p.json", "--format", "latex", *options, **more).stdout

    def test_a_tree_with_numbers_in_one_unit(self):
        profile = Profile().zone("main", [120 * MS], 61 * MS).zone("main/a_b", [60 * MS]).zone("main/c", [MS])
        self.assertEqual(rows_of(self.latex(profile, "--stats", "sum,share")), [
            ["name", "sum", "share"], ["main", r"120\phantom{.00}\,ms", r"49.2\%"],
            [r"\stinttee a\_b", r"60.0\phantom{0}\,ms", r"50.0\%"], [r"\stintend c", r"1.00\,ms", r"0.8\%"]])

    def test_the_locale_changes_nothing(self):
        profile = Profile().zone("main", [1200, 1900], 500).zone("main/a", [500])
        self.assertEqual(self.latex(profile, "--histogram", env={"LC_ALL": "C"}), self.latex(profile, "--histogram"))

    def test_a_long_table_is_cut_into_even_pieces(self):
        profile = Profile()
        for index in range(75):
            profile.zone(f"n{index}", [MS])
        pieces = re.findall(r"(?s)\\begin\{tabular\}.*?\\end\{tabular\}", self.latex(profile, "--all"))
        self.assertEqual([len(rows_of(piece)) for piece in pieces], [26, 26, 26])

    def test_a_cut_keeps_the_rows_of_a_name_together(self):
        profile = Profile().zone("main", [100 * MS], 25 * MS)
        for index in range(25):
            profile.zone(f"main/n{index}", [MS]).counter(f"main/n{index}", "a", 1).counter(f"main/n{index}", "b", 2)
        pieces = re.findall(r"(?s)\\midrule.*?\\bottomrule", self.latex(profile, "--all", "--stats", "sum", "--metric", "time,a,b"))
        self.assertEqual([len(rows_of(piece)) for piece in pieces], [28, 27, 21])

    def test_laws_are_mathematics_and_quotes_open(self):
        profile = Profile()
        for size in 1, 2, 4, 8, 16:
            profile.zone("sh -c 'it's'", [5000 + 3000 * size * size], size=size, run=size)
        self.assertEqual(rows_of(self.latex(profile, "--model", "size", "--stats", "model"))[1],
                         ["sh -c `it's'", r"5.00 $\mu$s + 3.00 $\mu$s $\cdot$ $n^{2}$"])

    def test_warnings_reach_the_reader_and_a_refusal_prints_nothing(self):
        profile = Profile().zone("a", [MS])
        profile.notes = [("warning", "3 zones & more were dropped")]
        self.assertIn(r"\stintnote{Warning: 3 zones \& more were dropped}", self.latex(profile))
        self.assertEqual(self.latex(profile, "--by", "nothing", status=2), "")

    def test_a_sweep_and_a_comparison_have_the_columns_of_their_tables(self):
        self.stint("sweep", "--runs", "2", "--param", "n=1,2", "true {n}", "-o", "s.tex", "-o", "s.md", "-o", "s.json")
        self.stint("compare", "s.json", "s.json", "-o", "c.tex", "-o", "c.md", status=None)
        for name in "sc":
            header = next(line for line in (self.folder / f"{name}.md").read_text().splitlines() if line.startswith("|"))
            self.assertEqual(rows_of((self.folder / f"{name}.tex").read_text().replace("\\_", "_"))[0],
                             header.strip("| ").split(" | "))
