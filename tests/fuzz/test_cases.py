"""The seeds of each fuzz target, and each input that once made it fall."""

from pathlib import Path

from harness import BUILD, Case

CASES = Path(__file__).parent / "cases"


class Cases(Case):
    def test_no_case_falls(self):
        for target in sorted(CASES.iterdir()):
            with self.subTest(target.name):
                files = sorted(target.iterdir())
                done = self.execute(BUILD / "tests/fuzz/fuzz", *files, env={"FUZZ_TARGET": target.name})
                self.assertEqual(done.stderr.count("Running: "), len(files))

    def test_each_format_has_a_target(self):
        formats = {line.split()[0] for line in self.stint("scan", "--list").stdout.splitlines()}
        self.assertEqual({target.name for target in CASES.glob("scan-*")}, {f"scan-{name}" for name in formats})
