"""The limit on a run where no --timeout is given. It takes half a minute, asleep, so it runs beside the other tests."""

import re

from harness import Case, needs_plain_build


class Hang(Case):
    @needs_plain_build
    def test_a_side_that_hangs_is_ended_and_named(self):
        done = self.stint("compare", "--run", "true", "sleep 600", status=2)
        seconds = re.search(r"new side.*timed out after ([\d.]+) s; --timeout", done.stderr)
        self.assertGreaterEqual(float(seconds[1]), 30)
