"""Profiles that stint 0.1.0 wrote give the rows that it printed for them. version1/README.md describes the files."""

from pathlib import Path

from harness import Case, parse_csv

FIXTURES = Path(__file__).with_name("version1")
STATISTICS = "count,sum,self,min,median,p90,p99,max,wall"
PEAKS = "max_rss", "time_since_start", "cpu_since_start"


def options(table):
    """The options that a table's name stands for."""
    kind, _, argument = table.stem.partition("-")
    return {"report": [], "by": ["--by", argument.replace("-", ",")], "metric": ["--metric", argument]}[kind]


def in_any_order(rows):
    """A peak no longer has a wall."""
    return sorted(sorted({**row, **({"wall": ""} if row["metric"] in PEAKS else {})}.items()) for row in rows)


class Version1(Case):
    def assert_same_rows(self, files, table):
        expected = parse_csv(table.read_text())
        self.assertTrue(expected)
        rows = self.rows("report", *files, "--stats", STATISTICS, *options(table))
        self.assertEqual(in_any_order(rows), in_any_order(expected))

    def check(self, fixture):
        files = sorted(fixture.glob("*.json"))
        self.stint("report", *files, "-o", "again.json")
        for table in fixture / "report.csv", *sorted(fixture.glob("*-*.csv")):
            with self.subTest(table.name):
                self.assert_same_rows(files, table)
            with self.subTest(table.name, saved="again"):
                self.assert_same_rows(["again.json"], table)

    def test_a_program_s_counter_named_max_rss_adds_up(self):
        rows = self.rows("report", FIXTURES / "zones-counter/profile.json", "--metric", "max_rss", "--stats", "share")
        self.assertEqual([row["share"] for row in rows], ["0.75", "0.25"])


for each in FIXTURES.iterdir():
    if each.is_dir():
        setattr(Version1, f"test_{each.name.replace('-', '_')}", lambda self, fixture=each: self.check(fixture))
