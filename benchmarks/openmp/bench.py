"""What `stint run --openmp` adds to each event, and to a program of short regions."""

import functools
from pathlib import Path

from harness import DATA, Command, main, output, printed_medians, show, under_stint

HERE = Path(__file__).parent

# The events of one construct: the tool interface's callbacks, and the two edges of each call that fetches a chunk.
EVENTS = {"critical": 3, "lock": 3, "barrier": 2, "master": 2, "task": 3, "static": 3, "chunk": 2, "region": 4}


@functools.cache
def build(source: str, *flags: str) -> Path:
    built = DATA / f"openmp-{Path(source).stem}"
    output(["clang-19", "-O2", "-g", *flags, HERE / source, "-o", built])
    return built


def constructs(*arguments: str) -> list[str | Path]:
    return [build("constructs.c", "-fopenmp"), *arguments]


def with_empty_tool(command: Command) -> Command:
    return ["env", f"OMP_TOOL_LIBRARIES={build('empty_tool.c', '-shared', '-fPIC')}", *command]


def events() -> None:
    for name, count in EVENTS.items():
        command = constructs(name)
        [clock], [empty], [ours] = printed_medians([constructs("clock"), with_empty_tool(command),
                                                    under_stint("--openmp", command)], 5)
        show(f"OpenMP event beyond an empty tool: {name}", (ours - empty) / count / clock, "x a clock read", at_most=1.5,
             detail=f"{count} events: {ours:.0f} ns against {empty:.0f} ns; a clock read takes {clock:.1f} ns")


def regions() -> None:
    steps = round(100_000 * 100_000 / printed_medians([constructs("spin", "100000")], 3)[0][0])
    command = constructs("work", str(steps))
    [plain], [ours] = printed_medians([command, under_stint("--openmp", command)], 15)
    show("OpenMP program of 100 µs regions, slowed by", 100 * (ours / plain - 1), "%", at_most=2,
         detail=f"{ours / 1000:.1f} µs a region against {plain / 1000:.1f} µs with no tool")


if __name__ == "__main__":
    main(events, regions)
