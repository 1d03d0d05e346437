"""How long each run waited for a CPU."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from harness import BUILD, Case, not_emulated

SPIN = """
import sys, threading, time
def spin():
    while time.thread_time() < 0.2: pass
spin() if sys.argv[1] == "first" else threading.Thread(target=spin).start()
"""


@not_emulated("the emulator's own /proc hides the threads")
class CpuWait(Case):
    def setUp(self):
        """On the CPU of two busy loops, a command runs for about a third of the time."""
        super().setUp()
        self.addCleanup(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        for _ in range(2):
            loop = self.enterContext(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            self.addCleanup(loop.kill)

    def check_own_profile(self, how, waits):
        self.execute(BUILD / "tests/sweep/spinner", how, env={"STINT_OUTPUT": f"{how}.json"})
        [run] = json.loads((self.folder / f"{how}.json").read_text())["runs"]
        self.assertEqual(run.get("cpu_wait_ns", 0) > run["elapsed_ns"] / 3, waits, run)

    def check_command(self, command, waits):
        [run] = json.loads(self.stint("sweep", "-r", "1", "--format", "json", command).stdout)["runs"]
        waited = run.get("cpu_wait_ns", 0)
        self.assertEqual(waited > run["elapsed_ns"] / 3, waits, (command, run))
        self.assertLessEqual(waited, max(run["elapsed_ns"] - run["busy_ns"], 0) + 1)

    def test_commands_and_a_program_that_saves_its_own_profile(self):
        self.write("spin.py", SPIN)
        python = f"'{sys.executable}' spin.py"
        # The loops use a whole core for as long as this lasts, so the sleepers sleep while the others spin.
        with ThreadPoolExecutor() as pool:
            sleepers = pool.submit(self.check_own_profile, "sleep", False), pool.submit(self.check_command, "sleep 2", False)
            self.check_own_profile("spin", True)
            for command in f"{python} first", f"{python} other", f"({python} first; true); true":
                self.check_command(command, True)
        for sleeper in sleepers:
            sleeper.result()
