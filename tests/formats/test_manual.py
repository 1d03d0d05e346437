"""The examples in the manual print what it says."""

import os
import re

from harness import ROOT, STINT, Case

EXAMPLE = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ |```).*\n)*)", re.MULTILINE)


class Manual(Case):
    def check(self, page):
        examples = EXAMPLE.findall((ROOT / "docs" / page).read_text())
        self.assertTrue(examples)
        for command, printed in examples:
            done = self.execute(
                "sh", "-c", command.replace("\n> ", "\n"), env={"PATH": f"{STINT.parent}:{os.environ['PATH']}"}
            )
            self.assertEqual((done.stdout, done.stderr), (printed, ""))

    def test_formats(self):
        self.check("formats.md")

    def test_split(self):
        self.check("split.md")
