"""How long each run waited for a CPU."""

import json
import os
import subprocess
import sys

from harness import Case, not_emulated

SPIN = """
import sys, threading, time
def spin():
    while time.thread_time() < 0.2: pass
spin() if sys.argv[1] == "first" else threading.Thread(target=spin).start()
"""


def on_one_cpu():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


@not_emulated("the emulator's own /proc hides the threads")
class CpuWait(Case):
    def test_beside_two_busy_loops(self):
        """On their CPU, a command runs for about a third of the time."""
        for _ in range(2):
            loop = self.enterContext(subprocess.Popen(["sh", "-c", "while :; do :; done"], preexec_fn=on_one_cpu))
            self.addCleanup(loop.kill)
        self.write("spin.py", SPIN)
        python = f"'{sys.executable}' spin.py"
        for command, waits in [(f"{python} first", True), (f"{python} other", True), (f"({python} first; true); true", True),
                               ("sleep 2", False)]:
            with self.subTest(command):
                done = self.stint("sweep", "-r", "1", "--format", "json", command, preexec_fn=on_one_cpu)
                [run] = json.loads(done.stdout)["runs"]
                waited = run.get("cpu_wait_ns", 0)
                self.assertEqual(waited > run["elapsed_ns"] / 3, waits, run)
                self.assertLessEqual(waited, max(run["elapsed_ns"] - run["busy_ns"], 0) + 1)
