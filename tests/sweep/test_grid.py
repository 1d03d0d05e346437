"""Parameters, and how their values reach a command."""

import itertools
import random
import re
import shlex

from harness import STINT, Case, needs_own_memory


class Grid(Case):
    def values(self, *options):
        self.stint("sweep", "-r", "1", *options, "echo {x} >> seen")
        seen = (self.folder / "seen").read_text().splitlines()
        (self.folder / "seen").unlink()
        return seen

    def test_ranges_and_lists(self):
        for options, expected in [
            ("--param x=1..3", "1 2 3"),
            ("--param x=-2..2:2", "-2 0 2"),
            ("--param x=0..0.3:0.1", "0 0.1 0.2 0.3"),
            ("--param x=-0.5..0.5:0.5", "-0.5 0 0.5"),
            ("--param x=1..100:x4", "1 4 16 64"),
            ("--param x=0..10:4", "0 4 8"),
            ("--param x=0..10+4", "0 4 8 10"),
            ("--param x=8..100*4", "8 32 100"),
            ("--param x=0..1+0.4", "0 0.4 0.8 1"),
            ("--param x=0.05..1:x10", "0.05 0.5"),
            ("--param x=1.2.3..1.2.4", "1.2.3..1.2.4"),
            ("-P x 1 9 -D x2", "1 2 4 8"),
            ("--param x=9007199254740992..9007199254740993", "9007199254740992 9007199254740993"),
            ("--param x=b,a,../c", "b a ../c"),
            (r"--param 'x=a\,b,c'", "a,b c"),
            ("-L x 1..2,3", "1..2 3"),
            ("-P x 2 4", "2 3 4"),
            ("-P x -1 1", "-1 0 1"),
            ("-P x 0.3 0.7 -D 0.2", "0.3 0.5 0.7"),
            ("--param x=0.5..1.5:0.5", "0.5 1 1.5"),
            # What hyperfine 1.15 substitutes.
            ("-P x 0.5 1.5 -D 0.5", "0.5 1.0 1.5"),
            ("-P x 0.020 0.06 -D 0.02", "0.020 0.040 0.060"),
            ("-P x 0 1 -D 0.25", "0 0.25 0.50 0.75 1.00"),
            ("-P x 1 3.0 -D 1", "1 2 3"),
            ("-P x -1.00 1 -D 0.5", "-1.00 -0.50 0.00 0.5 1.0"),
        ]:
            with self.subTest(options):
                self.assertEqual(self.values(*shlex.split(options)), expected.split())

    def test_bad_grids_are_refused_before_any_run(self):
        for options, cause in [
            ("--param x", "NAME=1..8"),
            ("--param x=3..1", "empty"),
            ("--param x=1..z", "not a range"),
            ("--param x=10000000000000000000..2", "not a range"),
            ("--param x=1..5+", "no step"),
            ("--param x=1..5:0", "no step"),
            ("--param x=0..8:x2", "above 0"),
            ("--param x=0.5..2", "needs a step"),
            ("--param x=a,b,a", "twice"),
            ("--param x=1 -L x 2", "twice"),
            ("--param 'a b=1'", "no name"),
            ("-P x one 2", "two numbers"),
            ("--param x=1..4 -D 2", "-D"),
            ("--param x=1..999999999999", "at most 100000"),
            ("--param x=1..1000 --param y=1..1000", "at most 100000"),
            ("--param threads=1,2 --speedup thread", "such as threads"),
            ("-r 0", "at least 1"),
            ("-m 5 -M 2", "above"),
            ("-r 2 -m 3", "--runs"),
            ("--env NAME", "KEY=VALUE"),
            ("--env OMP_TOOL=disabled --openmp", "needs this variable"),
            ("-n a -n b", "2 names"),
            ("--pattern '('", "("),
            ("-o nowhere/out.json", "nowhere"),
            ("--export-csv nowhere/out.csv", "nowhere"),
        ]:
            with self.subTest(options):
                self.assertIn(cause, self.stint("sweep", *shlex.split(options), "touch ran", status=2).stderr)
                self.assertFalse((self.folder / "ran").exists())
        self.assertIn("give a command", self.stint("sweep", status=2).stderr)
        self.assertIn("empty", self.stint("sweep", " ", status=2).stderr)

    @needs_own_memory
    def test_a_huge_grid_is_refused_in_little_memory(self):
        done = self.execute("sh", "-c", 'ulimit -v 200000; exec "$@"', "sh", STINT, "sweep", "-P", "x", "1", "9" * 18,
                            "true", status=2)
        self.assertIn("at most 100000", done.stderr)

    def test_product_in_the_order_given(self):
        rows = self.rows("sweep", "-r", "2", "--metric", "time", "--stats", "count", "--param", "a=z,y", "--param",
                         "b=9..10", "true {a}", "true {b}")
        self.assertEqual([(row["a"], row["b"], row["name"], row["count"]) for row in rows],
                         list(itertools.product("zy", ["9", "10"], ["true {a}", "true {b}"], "2")))

    def test_a_parameter_named_like_a_pooled_label_keeps_its_rows(self):
        rows = self.rows("sweep", "-r", "1", "--metric", "time", "-L", "file", "a,b", "true {file}")
        self.assertEqual([row["param.file"] for row in rows], ["a", "b"])

    def test_values_stay_text_in_every_kind_of_quoting(self):
        generator = random.Random(1)
        pieces = ["'", '"', "`touch bad`", "$(touch bad)", "; touch bad", " ", "*", "$HOME", "\\", "{x}", "é", "#", "a"]
        values = sorted({"".join(generator.choices(pieces, k=4)) for _ in range(25)} | {"", "plain"})
        listed = ",".join(value.replace("\\", "\\\\") for value in values)
        self.write("show", '#!/bin/sh\nprintf "%s:%s\\n" $# "$1" >> seen\n').chmod(0o755)
        for command in ["./show L{x}R", "./show L{x}R;", "./show 'L{x}R';",
                        './show "L{x}R";', """./show "$(printf %s L{x}'R')";""", './show "`printf %s L{x}`R"',
                        r": \' \"; ./show L{x}R", './show "L${V}R"']:
            with self.subTest(command):
                self.stint("sweep", "-r", "1", "--param", f"x={listed}", "--env", "V={x}", command)
                self.assertEqual((self.folder / "seen").read_text().splitlines(), [f"1:L{value}R" for value in values])
                (self.folder / "seen").unlink()
        self.stint("sweep", "-r", "1", "-L", "x", listed, "-s", ": {x}", "-p", ": {x}", "-c", ": {x}", "true {x}")
        self.assertFalse((self.folder / "bad").exists())

    def test_a_list_pastes_plain_words_and_whole_commands_as_hyperfine_does(self):
        self.write("show", '#!/bin/sh\necho "$#:$*" >> seen\n').chmod(0o755)
        flags = ",-a --b=1,c; d"
        for options, seen in [([flags, "./show {x}"], ["0:", "2:-a --b=1", "1:c; d"]),
                              ([flags, "./show {x} | cat"], ["0:", "2:-a --b=1", "1:c; d"]),
                              ([flags, "-N", "./show '{x}'"], ["1:", "1:-a --b=1", "1:c; d"]),
                              ([flags, "-p", "./show {x}", "true"], ["0:", "2:-a --b=1", "1:c; d"]),
                              (["./show a,A=1 ./show", "{x} z"], ["2:a z", "1:z"]),
                              (["./show a b,./show 'c d' | cat", "{x}"], ["2:a b", "1:c d"])]:
            with self.subTest(options):
                self.stint("sweep", "-r", "1", "-L", "x", *options)
                self.assertEqual((self.folder / "seen").read_text().splitlines(), seen)
                (self.folder / "seen").unlink()

    def test_a_parameter_that_reaches_no_command_is_named(self):
        grid = ["sweep", "-r", "1", "--param", "a=1,2", "--param", "b=1..3", "--param", "c=1"]
        for options, idle in [(["true {a}"], ["b"]), (["true {b}", "true"], ["a"]), (["true {A}"], ["a", "b"]),
                              (["--env", "B={b}", "true", "true {a}"], []), (["-s", ": {a}", "-p", ": {b}", "true"], [])]:
            with self.subTest(options):
                self.assertEqual(re.findall(r"every value of (\w+)", self.stint(*grid, *options).stderr), idle)

    def test_the_shell_keeps_its_own_braces(self):
        self.stint("sweep", "-r", "1", "--param", "x=4", "x=9; echo ${x} $(({x} * 2)) {y} > seen")
        self.assertEqual((self.folder / "seen").read_text(), "9 8 {y}\n")

    def test_a_shell_only_where_needed(self):
        for options, shell in [(["true 'a b'"], False), (["A=1 true"], True), (["exit 0"], True),
                               (["true", "true | true"], True), (["-N", "true | false"], False),
                               (["--shell", "bash -e", "[[ a ]]"], True), (["--shell=none", "true ;"], False)]:
            with self.subTest(options):
                done = self.stint("sweep", "-r", "1", *options)
                self.assertEqual("starting a shell" in done.stdout + done.stderr, shell)
