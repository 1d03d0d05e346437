"""Folders and path templates."""

from harness import Case


class Templates(Case):
    def files(self, *paths):
        for path in paths:
            self.write(path, "step 1ms\n")

    def labels(self, operand, *keys):
        return [tuple(row[key] for key in keys) for row in self.rows("scan", operand, "--stats", "count")]

    def count(self, operand):
        (row,) = self.rows("scan", operand, "--by", "none", "--stats", "count")
        return int(row["count"])

    def test_optional_parts_defaults_and_natural_order(self):
        self.files("p/a/run-omp-10.log", "p/a/run-omp-2.log", "p/a/run-serial.log", "p/a/notes.txt", "p/a/b/run-x.log")
        self.assertEqual(
            self.labels("p/{node}/run-{kind}[-{threads=1}].log", "node", "kind", "threads"),
            [("a", "omp", "2"), ("a", "omp", "10"), ("a", "serial", "1")],
        )

    def test_listed_values_choose_and_order(self):
        self.files("aurora/x.log", "sphere/x.log", "other/x.log")
        self.assertEqual(self.labels("{ship:sphere,aurora}/x.log", "ship"), [("sphere",), ("aurora",)])

    def test_values_that_are_listed_twice_cost_nothing(self):
        self.files("a.log", "b.log")
        empty = "".join(f"{{p{index}:,,,,,,,}}" for index in range(20))
        self.assertEqual(self.labels(empty + "{n:b,b}.log", "n"), self.labels("{n:b}.log", "n"))

    def test_a_placeholder_matches_as_little_as_it_can(self):
        self.files("a-b-c.log")
        self.assertEqual(self.labels("{one}-{two}.log", "one", "two"), [("a", "b-c")])

    def test_an_optional_folder_and_a_repeated_label(self):
        self.files("a/a.log", "a/b.log", "b/old/b.log")
        self.assertEqual(self.labels("{node}[/{age=new}]/{node}.log", "node", "age"), [("a", "new"), ("b", "old")])

    def test_a_path_that_exists_is_literal_and_a_backslash_escapes(self):
        self.files("{x}.log", "y.log", "[1]-z.log")
        self.assertEqual(self.count("{x}.log"), 1)
        self.assertEqual(self.labels(r"\[1\]-{key}.log", "key"), [("z",)])

    def test_a_template_may_name_folders_and_be_absolute(self):
        self.files("t/4/a.log", "t/4/deep/b.log", "t/.hidden/c.log")
        self.assertEqual(self.labels(f"{self.folder}/t/{{threads}}/", "threads", "count"), [("4", "2")])

    def test_a_folder_counts_each_file_once(self):
        self.files("logs/a.log", "logs/sub/b.log", "logs/.git/c.log", "elsewhere.log")
        (self.folder / "logs/latest.log").symlink_to("a.log")
        (self.folder / "logs/loop").symlink_to(".")
        (self.folder / "logs/outside.log").symlink_to("../elsewhere.log")
        self.assertEqual(self.count("logs"), 3)

    def test_mistakes_are_named(self):
        self.files("a.log")
        (self.folder / "empty").mkdir()
        for operand, message in [
            ("{x}.txt", "no file matches"),
            ("{x.log", "a placeholder is"),
            ("{}.log", "a placeholder is"),
            ("[{x}.log", "do not pair up"),
            ("empty", "holds no files"),
            ("b.log", "cannot open b.log"),
        ]:
            self.assertIn(message, self.stint("scan", operand, status=2).stderr)
