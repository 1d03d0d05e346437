"""`stint report` on one large profile and on many small ones, beside Python's parser on the same files."""

import random
import sys
from pathlib import Path

from harness import DATA, STINT, Command, main, peak_megabytes, race, show
from profiles import save_profile, time_series


def write_profile(path: Path, run: int, paths: int, threads: int, values: int) -> None:
    """Zones ten to a parent, with times of full precision as a cycle counter gives them."""
    generator = random.Random(run)
    series = []
    for thread in range(threads):
        for index in range(paths):
            ticks = {round(generator.lognormvariate(5, 0.3)) << index % 12 for _ in range(values)}
            tallies = {tick / 2.7: generator.randint(1, 500) for tick in sorted(ticks)}
            series.append(time_series(index, {"run": str(run), "thread": str(thread)}, tallies, name=f"zone_{index}",
                                      estimated=True, estimates=["quantiles"]))
    save_profile(path, str(run), [{"name": f"zone_{index}", **({"parent": index // 10 - 1} if index >= 10 else {})}
                                  for index in range(paths)], series)


def parse_in_python(files: list[Path]) -> Command:
    return [sys.executable, "-c", "import json, sys\nfor name in sys.argv[1:]: json.load(open(name))", *files]


def large_profile() -> None:
    path = DATA / "report-large.json"
    if not path.exists():
        write_profile(path, 0, paths=100_000, threads=1, values=16)
    formats = ["table", "csv", "json"]
    reports: list[Command] = [[STINT, "report", path, "--all", "--format", name] for name in formats]
    *times, python = race([*reports, parse_in_python([path])], 3)
    for name, time in zip(formats, times):
        show(f"report: 100,000 series as {name}", time, "s", at_most=1,
             detail=f"{path.stat().st_size / 1e6:.0f} MB; Python's json.load alone takes {python / time:.1f}x as long")


def many_profiles() -> None:
    folder = DATA / "report-many"
    files = [folder / f"{run}.json" for run in range(10_000)]
    if not files[-1].exists():
        folder.mkdir(exist_ok=True)
        for run, file in enumerate(files):
            if run < 100:
                write_profile(file, run, paths=100, threads=1, values=8)
            else:
                text = files[run % 100].read_text()
                file.write_text(text.replace(f'"run":"{run % 100}"', f'"run":"{run}"')
                                .replace(f'"id":"{run % 100}"', f'"id":"{run}"'))
    time, python = race([[STINT, "report", *files], parse_in_python(files)], 1)
    show("report: 10,000 profiles of 100 series", time, "s", at_most=10,
         detail=f"Python's json.load alone takes {python / time:.1f}x as long")
    show("report: 10,000 profiles of 100 series, peak memory", peak_megabytes([STINT, "report", *files]), "MB",
         at_most=50)


def small_profile() -> None:
    path = DATA / "report-small.json"
    write_profile(path, 0, paths=20, threads=4, values=50)
    time, nothing = race([[STINT, "report", path], ["true"]], 100)
    show("report: 80 series", time * 1e3, "ms", detail=f"`true` takes {nothing * 1e3:.2f} ms")


if __name__ == "__main__":
    main(large_profile, many_profiles, small_profile)
