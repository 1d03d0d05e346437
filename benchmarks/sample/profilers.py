"""How to run a program under stint, perf and gperftools, and how to read what each of them saved."""

import csv
import struct
import subprocess
from pathlib import Path

from harness import BUILD, DATA, STINT, Command

PROGRAMS = BUILD / "benchmarks" / "sample"
FOLDER = DATA / "sample"
PROFILE, PERF_DATA, GPERFTOOLS_DATA = FOLDER / "profile.json", FOLDER / "perf.data", FOLDER / "gperftools.prof"
EVENTS, TIMERS = CLOCKS = "perf events", "timers"
# perf would otherwise keep copies of the programs in the home folder.
PERF: Command = ["perf", "--buildid-dir", FOLDER / "build-ids"]


def stint(command: Command, *options: str | Path, rate: int = 1000, clock: str = EVENTS) -> Command:
    launcher = [PROGRAMS / "no_perf_events"] if clock == TIMERS else []
    return [*launcher, STINT, "run", f"--sample={rate}", *options, "--", *command]


def perf(command: Command, rate: int = 1000) -> Command:
    """Only the program's own code, which is all that an ordinary user may sample."""
    return [*PERF, "record", "-q", "-e", "cpu-clock:u", "-F", str(rate), "--call-graph", "dwarf", "-o", PERF_DATA, "--",
            *command]


def gperftools(command: Command, rate: int = 1000) -> Command:
    return ["env", "LD_PRELOAD=libprofiler.so.0", f"CPUPROFILE={GPERFTOOLS_DATA}", f"CPUPROFILE_FREQUENCY={rate}",
            *command]


def run(command: Command) -> subprocess.CompletedProcess[str]:
    """Keeps the profilers' messages from between the figures, unless the command fails."""
    done = subprocess.run(command, check=False, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stderr}")
    return done


def sample(command: Command, clock: str) -> str:
    """Saves PROFILE, and gives what the program printed."""
    done = run(stint(command, "-o", PROFILE, clock=clock))
    if ("perf events are denied" in done.stderr) != (clock == TIMERS):
        raise RuntimeError(f"stint did not sample by {clock}:\n{done.stderr}")
    return done.stdout


def profile_rows(*options: str) -> list[dict[str, str]]:
    return list(csv.DictReader(run([STINT, "report", PROFILE, "--format", "csv", *options]).stdout.splitlines()))


def perf_whole_share() -> float:
    """For a program with one thread."""
    stacks = run([*PERF, "script", "-i", PERF_DATA, "--no-inline", "-F", "tid,ip,sym"]).stdout.strip().split("\n\n")
    return sum("__libc_start_" in stack for stack in stacks) / len(stacks)


def gperftools_stacks() -> tuple[list[tuple[int, int]], str]:
    """Each stack's samples and outermost address, and the process's mappings."""
    data = GPERFTOOLS_DATA.read_bytes()
    words = memoryview(data)[:len(data) // 8 * 8].cast("Q")
    stacks, at = [], 5
    while words[at]:
        count, depth = words[at], words[at + 1]
        at += 2 + depth
        stacks.append((count, words[at - 1]))
    return stacks, data[8 * (at + 3):].decode()


def gperftools_whole_share(program: Path) -> float:
    """For a program with one thread, whose whole stacks end in the few instructions at its entry point."""
    stacks, mappings = gperftools_stacks()
    with program.open("rb") as file:
        kind, entry = struct.unpack("16xH6xQ", file.read(32))
    position_independent = 3
    if kind == position_independent:
        entry += min(int(line.split("-")[0], 16) for line in mappings.splitlines() if line.endswith(str(program.resolve())))
    return sum(count for count, outermost in stacks if 0 <= outermost - entry < 64) / sum(count for count, _ in stacks)
