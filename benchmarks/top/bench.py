"""What `stint top` takes of a core, with its default refresh, while it draws on a terminal of 200 by 50."""

import os
import pty
import select
import subprocess
import termios
import time
from pathlib import Path

import harness
from harness import BUILD, STINT, show

QUIET_SECONDS = 0.1


def next_refresh(terminal: int, pid: int) -> tuple[float, float]:
    """The time and stint's CPU time, both in seconds, just after its next drawing."""
    os.read(terminal, 1 << 16)
    while select.select([terminal], [], [], QUIET_SECONDS)[0]:
        os.read(terminal, 1 << 16)
    return time.monotonic(), int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def measure(zones: int, threads: int, refreshes: int) -> None:
    command = [str(BUILD / "benchmarks/top/crowd"), str(zones), str(threads)]
    with subprocess.Popen(command, env={**os.environ, "STINT": "live"}, stdout=subprocess.PIPE) as crowd:
        assert crowd.stdout and crowd.stdout.readline()
        pid, terminal = pty.fork()
        if pid == 0:
            termios.tcsetwinsize(0, (50, 200))
            os.execve(STINT, ["stint", "top", str(crowd.pid)], {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
        try:
            # The first two drawings come at once, whatever they cost, so that the screen is never empty.
            marks = [next_refresh(terminal, pid) for _ in range(refreshes + 2)][1:]
        finally:
            crowd.kill()
            os.close(terminal)
            os.waitpid(pid, 0)
    wall, cpu = (marks[-1][part] - marks[0][part] for part in (0, 1))
    show(f"top: {zones} zones on each of {threads} threads", 100 * cpu / wall, "% of a core", at_most=2,
         detail=f"{1e3 * cpu / refreshes:.1f} ms every {wall / refreshes:.1f} s")


def typical() -> None:
    measure(50, 8, 4)


def many_zones() -> None:
    measure(5000, 1, 4)


def many_threads() -> None:
    measure(50, 256, 4)


def many_of_both() -> None:
    measure(2000, 32, 2)


harness.main(typical, many_zones, many_threads, many_of_both)
