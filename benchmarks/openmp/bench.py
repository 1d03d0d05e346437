"""What `stint run --openmp` adds to each event, and to a program of short regions."""

import functools
from pathlib import Path

from harness import DATA, Command, main, output, printed_medians, show, under_stint

HERE = Path(__file__).parent

# The events of one construct: the tool interface's callbacks, and the two edges of each call that fetches a chunk.
EVENTS = {"critical": 3, "lock": 3, "barrier": 2, "master": 2, "task": 3, "static": 3, "chunk": 2, "region": 4}
# gcc compiles these without a call to the runtime.
INLINE_IN_GCC = {"master", "static"}
CLANG, GCC = "clang-19", "gcc"


@functools.cache
def build(compiler: str, source: str, *flags: str) -> Path:
    built = DATA / f"openmp-{compiler}-{Path(source).stem}"
    output([compiler, "-O2", "-g", *flags, HERE / source, "-o", built])
    return built


def constructs(compiler: str, *arguments: str) -> list[str | Path]:
    return [build(compiler, "constructs.c", "-fopenmp"), *arguments]


def with_empty_tool(command: Command) -> Command:
    return ["env", f"OMP_TOOL_LIBRARIES={build(CLANG, 'empty_tool.c', '-shared', '-fPIC')}", *command]


def show_event(case: str, name: str, peer: Command, command: Command) -> None:
    [clock], [theirs], [ours] = printed_medians([constructs(CLANG, "clock"), peer, under_stint("--openmp", command)], 5)
    show(f"{case}: {name}", (ours - theirs) / EVENTS[name] / clock, "x a clock read", at_most=1.5,
         detail=f"{EVENTS[name]} events: {ours:.0f} ns against {theirs:.0f} ns; a clock read takes {clock:.1f} ns")


def events() -> None:
    for name in EVENTS:
        command = constructs(CLANG, name)
        show_event("OpenMP event beyond an empty tool", name, with_empty_tool(command), command)


def gcc_events() -> None:
    for name in EVENTS:
        if name not in INLINE_IN_GCC:
            command = constructs(GCC, name)
            show_event("OpenMP event on libgomp, beyond no tool", name, command, command)


def show_regions(compiler: str) -> None:
    steps = round(100_000 * 100_000 / printed_medians([constructs(compiler, "spin", "100000")], 3)[0][0])
    command = constructs(compiler, "work", str(steps))
    [plain], [ours] = printed_medians([command, under_stint("--openmp", command)], 15)
    show(f"OpenMP program of 100 µs regions from {compiler}, slowed by", 100 * (ours / plain - 1), "%", at_most=2,
         detail=f"{ours / 1000:.1f} µs a region against {plain / 1000:.1f} µs with no tool")


def regions() -> None:
    show_regions(CLANG)


def gcc_regions() -> None:
    show_regions(GCC)


if __name__ == "__main__":
    main(events, gcc_events, regions, gcc_regions)
