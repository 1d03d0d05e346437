"""How long each run waited for a CPU."""

import json
import os
import subprocess
import sys

from harness import BUILD, Case, not_emulated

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
    def setUp(self):
        """On the CPU of two busy loops, a command runs for about a third of the time."""
        super().setUp()
        for _ in range(2):
            loop = self.enterContext(subprocess.Popen(["sh", "-c", "while :; do :; done"], preexec_fn=on_one_cpu))
            self.addCleanup(loop.kill)

    def test_a_program_that_saves_its_own_profile(self):
        for how, waits in ("spin", True), ("sleep", False):
            self.execute(BUILD / "tests/sweep/spinner", how, env={"STINT_OUTPUT": f"{how}.json"}, preexec_fn=on_one_cpu)
            [run] = json.loads((self.folder / f"{how}.json").read_text())["runs"]
            self.assertEqual(run.get("cpu_wait_ns", 0) > run["elapsed_ns"] / 3, waits, run)

    def test_commands(self):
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
