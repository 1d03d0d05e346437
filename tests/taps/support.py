"""What the tests of the taps share."""

import os
import re

from harness import BUILD, ROOT, STINT, Case, parse_csv

PROGRAMS = BUILD / "tests" / "taps"


class TapCase(Case):
    def profile(self, *arguments, **options):
        """Runs `stint run`, keeps the finished process in self.done, and returns the time rows by their paths."""
        self.done = self.stint("run", "-o", "p.json", *arguments, **options)
        return self.report()

    def report(self, *options, metric="time"):
        rows = parse_csv(self.stint("report", "p.json", "--format", "csv", "--unit", "ms", *options).stdout)
        return {row["name"]: row for row in rows if row["metric"] == metric}

    def counts(self, *arguments, **options):
        return {name: int(row["count"]) for name, row in self.profile(*arguments, **options).items()}

    def check_manual(self, page, **env):
        """Runs each console block. A command that shows its output has to print just that."""
        blocks = re.findall(r"^```console\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)
        example = r"^\$ (.*<<'END'\n(?:.*\n)*?END|.*)\n((?:(?!\$ ).*\n)*)"
        examples = re.findall(example, "".join(blocks), re.MULTILINE)
        self.assertTrue(any(printed for _, printed in examples))
        for command, printed in examples:
            done = self.execute("sh", "-c", command, env={"PATH": f"{STINT.parent}:{os.environ['PATH']}", **env})
            if printed:
                self.assertEqual(done.stdout, printed, command)
