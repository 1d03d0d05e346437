"""Computed parameters, parameters in step, cells that are left out, and --dry-run."""

import itertools
import random
import shlex
from fractions import Fraction

from harness import Case


class Cells(Case):
    def cells(self, options, words="{a} {b}"):
        listed = self.stint("sweep", "--dry-run", *shlex.split(options), f"echo {words}").stdout
        return [" ".join(shlex.split(line)[1:]) for line in listed.splitlines()]

    def test_a_computed_parameter_reaches_the_command_and_is_a_label(self):
        rows = self.rows("sweep", "-r", "1", "--metric", "time", "--param", "n=120*{np}", "--param", "np=1..16:x4",
                         "--param", "half={n}/2", "echo {np} {n} {half} >> seen")
        self.assertEqual((self.folder / "seen").read_text(), "1 120 60\n4 480 240\n16 1920 960\n")
        self.assertEqual([(row["np"], row["n"]) for row in rows], [("1", "120"), ("4", "480"), ("16", "1920")])

    def test_formulas(self):
        for formula, expected in [
            ("1+{a}*2", "17"), ("(1 + {a}) * 2", "18"), ("{a}-2-1", "5"), ("2^{a}", "256"), ("-{a}^2", "-64"),
            ("2^3^2+0*{a}", "512"), ("{a}/3", "2.66666666666667"), ("floor({a}/3)", "2"), ("ceil({a}/3)", "3"),
            ("{a}%3", "2"), ("100*cbrt({a})", "200"), ("round(100*sqrt({a}))", "283"), ("log2({a})", "3"),
            ("0.1*3*{a}", "2.4"), ("floor(0.29*100)+{a}", "37"), ("1e15*{a}", "8000000000000000"), ("-0*{a}", "0"),
            ("{a}/1e7", "0.0000008"), ("{a}-7.9", "0.1"), ("{a}/3*3", "8"),
        ]:
            with self.subTest(formula):
                self.assertEqual(self.cells(f"--param a=8 --param 'b={formula}'", "{b}"), [expected])

    def test_decimal_arithmetic_is_exact(self):
        generator = random.Random(1)
        values = sorted({f"{generator.uniform(-99, 99):.2f}" for _ in range(25)})
        cells = self.cells(f"--param a={','.join(values)} --param b={','.join(values)} --param 'c={{a}}*{{b}}-3*{{a}}+0.7'",
                           "{a} {b} {c}")
        self.assertEqual(len(cells), len(values) ** 2)
        for a, b, c in (map(Fraction, cell.split()) for cell in cells):
            self.assertEqual(c, a * b - 3 * a + Fraction("0.7"))

    def test_any_other_value_stays_text(self):
        for option, value, warns in [("--param ", "2*{x}", False), ("--param ", "2*{b}", False), ("--param ", "2*3", False),
                                     ("--param ", "{a}x", True), ("--param ", "{a}+$(touch bad)", True),
                                     ("--param ", "(" * 9999 + "{a}", True), ("-L b ", "2*{a}", False)]:
            with self.subTest(value[:20]):
                given = ["-L", "b", value] if option == "-L b " else ["--param", f"b={value}"]
                done = self.stint("sweep", "-r", "1", "--param", "a=4", *given, "echo {b} > seen")
                self.assertEqual((self.folder / "seen").read_text(), value + "\n")
                self.assertEqual("taken as it is" in done.stderr, warns)
        self.assertFalse((self.folder / "bad").exists())

    def test_in_step(self):
        self.assertEqual(self.cells("--param a=1,1,2 --param c=x,y -P b 5 7 --zip b,a", "{a}{b}{c}"),
                         "15x 15y 16x 16y 27x 27y".split())
        self.assertEqual(self.cells("--param a=1,2 --param b=3,4 --param c=5,6 --zip b,c --zip a,c", "{a}{b}{c}"),
                         ["135", "246"])
        self.assertEqual(len(self.cells("--param a=1..1000 --param b=1..1000 --zip a,b")), 1000)

    def test_cells_left_out(self):
        for options, is_left_out in [
            ("--exclude a=2", lambda a, b: a == 2),
            ("--exclude a=2,b=3 --exclude 'b=[12]'", lambda a, b: (a, b) == (2, 3) or b < 3),
            ("--exclude 'a*b>6'", lambda a, b: a * b > 6),
            ("--exclude '{a} >= {b}, a!=4'", lambda a, b: a >= b and a != 4),
            ("--exclude '{a}!={b}'", lambda a, b: a != b),
            ("--exclude a=b", lambda a, b: a == b),
            ("--exclude a==2.0", lambda a, b: a == 2),
            ("--param 'c=6/({a}-1)' --exclude a=1 --exclude 'c<3'", lambda a, b: a in (1, 4)),
        ]:
            with self.subTest(options):
                self.assertEqual(self.cells(f"--param a=1..4 --param b=1..4 {options}"),
                                 [f"{a} {b}" for a, b in itertools.product(range(1, 5), repeat=2) if not is_left_out(a, b)])

    def test_lists_for_each_cell_skip_those_left_out(self):
        rows = self.rows("sweep", "-r", "1", "--metric", "time", "--param", "a=1,2", "--param", "b=1,2", "--exclude",
                         "a=1,b=1", "-n", "x", "-n", "y", "-n", "z", "true {a} {b}")
        self.assertEqual([row["a"] + row["b"] + row["name"] for row in rows], ["12y", "21x", "22z"])

    def test_warnings(self):
        for options, warning in [("--exclude b=z 'true {a} {b}'", "'b=z' leaves out no cell"),
                                 ("--exclude a=2 'true {b}'", "every value of a"),
                                 ("--zip a,b 'true {b}'", None), ("--param 'c=2*{a}' 'true {b} {c}'", None)]:
            with self.subTest(options):
                done = self.stint("sweep", "--dry-run", "--param", "a=1..3", "--param", "b=1..3", *shlex.split(options))
                self.assertIn(warning, done.stderr) if warning else self.assertNotIn("warning", done.stderr)

    def test_refusals(self):
        for options, cause in [
            ("--param 'c=2*{b}'", "'x' of b is no number"), ("--param 'c=1/({a}-2)'", "undefined, or 2^53 or more, for a=2"),
            ("--param 'c=10^(10*{a})'", "2^53"), ("--param 'c={d}' --param 'd={c}'", "computed before"),
            ("--zip a,b", "a has 3 values, but b has 2"), ("--zip a,z", "no parameter 'z'"), ("--zip a", "two parameters"),
            ("--param c=1,1 --param d=2,2 --zip c,d", "twice"), ("--exclude z=1", "not a condition"),
            ("--exclude a=9,b", "'b' is not a condition"), ("--exclude 'a>0'", "every cell"), ("--retry", "needs --resume"),
        ]:
            with self.subTest(options):
                done = self.stint("sweep", "--param", "a=1..3", "--param", "b=x,y", *shlex.split(options), "touch ran", status=2)
                self.assertIn(cause, done.stderr)
                self.assertFalse((self.folder / "ran").exists())

    def test_a_dry_run_lists_what_the_sweep_would_run(self):
        options = ["-r", "1", "--param", "a=x,it's $(touch bad)", "--env", "A={a}", "-o", "s.json", "-s", "echo s >> seen",
                   "-p", "echo p >> seen", "-C", "echo C >> seen", "-c", "echo c >> seen", 'echo {a} "$A" >> seen']
        done = self.stint("sweep", "--dry-run", *options)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertIn("Cells to run: 2 of 2", done.stderr)
        self.execute("sh", "-c", done.stdout)
        listed = (self.folder / "seen").read_text()
        self.stint("sweep", *options)
        self.assertEqual((self.folder / "seen").read_text(), listed * 2)
        self.assertIn("it's $(touch bad) it's $(touch bad)", listed)
