"""One more allocation is a regression, whatever the times do."""

from harness import parse_csv
from support import PLANTED, PROGRAMS, HeapCase

# No time can change by so much, so only allocations decide.
WIDE = "--threshold", "10000%"


class Commands(HeapCase):
    def compare(self, old, new, *options, status):
        done = self.stint("compare", "--run", "--heap", "-r", "6", *WIDE, "-o", "rows.csv", *options,
                          f"{PLANTED} counted {old}", f"{PLANTED} counted {new}", status=status)
        rows = parse_csv((self.folder / "rows.csv").read_text())
        return done.stdout, {row["name"]: row["verdict"] for row in rows if row["metric"] == "allocations"}

    def test_one_more_in_a_hundred_thousand(self):
        shown, verdicts = self.compare("100000 5 0", "100001 5 0", status=1)
        self.assertEqual(verdicts, {"(whole heap)": "slower", "temporary": "slower"})
        self.assertIn("The allocations of temporary rose by 1, from 100,000 to 100,001.", shown)

    def test_it_says_when_a_shell_is_counted_too(self):
        self.assertIn("those of the shell", self.stint("compare", "--run", "--heap", "-r", "1", ": ;", ": ;", status=3).stdout)

    def test_the_very_first(self):
        shown, verdicts = self.compare("0 0 0", "0 1 0", status=1)
        self.assertEqual(verdicts, {"(whole heap)": "slower", "other": "added"})
        self.assertIn("other is new", shown)

    def test_one_fewer(self):
        self.assertEqual(self.compare("1000 5 0", "1000 4 0", status=0)[1], {"(whole heap)": "faster", "other": "faster"})

    def test_one_that_moves_is_no_change(self):
        self.assertEqual(self.compare("1000 5 0", "999 6 0", status=0)[1], {"(whole heap)": "same"})

    def test_a_function_whose_count_varies_hides_none(self):
        verdicts = self.compare("1000 5 50", "1000 6 50", "-r", "30", status=1)[1]
        self.assertEqual((verdicts["(whole heap)"], verdicts["other"]), ("slower", "slower"))

    def test_metric_leaves_them_out(self):
        self.compare("1000 5 0", "1001 5 0", "--metric", "time", status=0)

    def test_saved_runs(self):
        for count in 5000, 5001:
            self.stint("sweep", "--heap", "-r", "3", "-n", "app", "-o", f"{count}.json", f"{PLANTED} counted {count} 0 0")
        shown = self.stint("compare", "5000.json", "5001.json", "--metric", "allocations", status=1).stdout
        self.assertIn("rose by 1, from 5,000 to 5,001", shown)


class Benchmarks(HeapCase):
    program = PROGRAMS / "benchmarks"

    def test_allocations_of_one_iteration(self):
        arguments = "--processes", "2", "--min-time", "5ms", "--format", "csv"
        rows = parse_csv(self.stint("run", "--heap", self.program, *arguments).stdout)
        self.assertEqual({row["name"]: (row["min"], row["max"]) for row in rows if row["metric"] == "allocations"},
                         {"many": ("200", "200"), "none": ("0", "0"), "threaded": ("2", "2")})
        self.assertNotIn("allocations", self.execute(self.program, *arguments).stdout)

    def test_one_more_in_each_iteration(self):
        command = f"{self.program} --filter many"
        shown = self.stint("compare", "--run", "--heap", "-r", "3", *WIDE, command, f"env EXTRA=1 {command}", status=1).stdout
        self.assertIn("The allocations of many rose by 1, from 200 to 201.", shown)
        self.stint("compare", "--run", "--heap", "-r", "3", *WIDE, command, command)
