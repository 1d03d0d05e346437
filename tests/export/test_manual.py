"""docs/pictures.md against the command."""

import os
import re

from harness import ROOT, STINT, Case

PAGE = (ROOT / "docs" / "pictures.md").read_text()


class Manual(Case):
    def test_examples_print_what_the_page_shows(self):
        environment = {"PATH": f"{STINT.parent}:{os.environ['PATH']}"}
        steps = [step.partition("\n") for block in re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL)
                 for step in re.split(r"(?m)^\$ ", block)[1:]]
        self.assertEqual([self.execute("sh", "-c", command, env=environment).stdout for command, _, _ in steps],
                         [printed for _, _, printed in steps])
        self.assertGreater(len(steps), 3)

    def test_every_plot_is_described(self):
        message = self.stint("report", "-o", "p.svg", "--plot", "?", "p.json", status=2).stderr
        plots = re.split(", | or ", re.search(r"use (.*)", message)[1])
        self.assertEqual(plots, re.findall(r"(?m)^\| `(\w+)` \|", PAGE.split("| `--plot` |")[1].split("\n\n")[0]))
