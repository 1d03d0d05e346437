"""docs/views.md against the command."""

import os
import re

from harness import ROOT, STINT, Case

PAGE = (ROOT / "docs" / "views.md").read_text()


class Manual(Case):
    def test_examples(self):
        examples = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", PAGE, re.MULTILINE)
        self.assertGreater(len(examples), 4)
        for command, printed in examples:
            done = self.execute("sh", "-c", command, env={"PATH": f"{STINT.parent}:{os.environ['PATH']}"})
            self.assertEqual(done.stdout, printed)

    def test_every_statistic_is_described(self):
        message = self.stint("report", "--stats", "?", status=2).stderr
        names = re.search(r"use (.*), or p0", message)[1].split(", ")
        self.assertEqual([name for name in names if f"`{name}`" not in PAGE], [])
