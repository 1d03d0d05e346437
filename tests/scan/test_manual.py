"""The examples in the manual print what it says."""

import os
import re

from harness import ROOT, STINT, Case


class Manual(Case):
    def test_the_examples_run_as_one_session(self):
        lines = "".join(re.findall(r"```console\n(.*?)```", (ROOT / "docs" / "scan.md").read_text(), re.DOTALL)).splitlines(True)
        script = "".join(line[2:] for line in lines if line.startswith(("$ ", "> ")))
        done = self.execute("sh", "-ec", "exec 2>&1\n" + script, env={"PATH": f"{STINT.parent}:{os.environ['PATH']}"})
        self.assertEqual(done.stdout, "".join(line for line in lines if not line.startswith(("$ ", "> "))))
