"""What a view costs beyond reading the profile, on shapes that would show anything quadratic."""

from collections.abc import Iterable
from pathlib import Path

from harness import DATA, STINT, main, peak_megabytes, race, show
from profiles import save_profile, time_series

Shape = tuple[list[dict[str, object]], Iterable[tuple[int, dict[str, str]]]]


def write_profile(name: str, shape: Shape) -> Path:
    """A profile of zones with these paths, and a series of three calls for each path number and set of labels."""
    file = DATA / f"views-{name}.json"
    if file.exists():
        return file
    paths, places = shape
    series = []
    for number, (path, labels) in enumerate(places):
        values = [1000 + number % 977, 2000 + number % 5003, 90000 + number]
        series.append(time_series(path, {"run": "1", **labels}, dict.fromkeys(values, 1)))
    save_profile(file, "1", paths, series)
    return file


def bushy(count: int) -> Shape:
    paths: list[dict[str, object]] = [{"name": "main"}]
    paths += [{"name": f"zone {index}", "parent": (index - 1) // 10} for index in range(1, count)]
    return paths, ((index, {"thread": "1"}) for index in range(count))


def views_against_reading(title: str, file: Path, views: Iterable[str], rounds: int) -> None:
    """With a label that nothing matches, the command reads the file and makes no rows."""
    for options in views:
        reading, viewing = race([[STINT, "report", file, "--where", "run=none"],
                                 [STINT, "report", file, *options.split()]], rounds)
        show(f"{title}: {options}", viewing / reading, "x reading alone",
             detail=f"{viewing:.3f} s, of which {reading:.3f} s reading")


def hundred_thousand() -> None:
    views_against_reading("100,000 series", write_profile("100k", bushy(100_000)),
                          ["--format table", "--all", "--format csv", "--flat --sort p99 --top 20"], 3)


def million() -> None:
    file = write_profile("1m", bushy(1_000_000))
    views_against_reading("1,000,000 series", file, ["--all"], 1)
    show("1,000,000 series: peak memory", peak_megabytes([STINT, "report", file, "--all"]), "MB", at_most=900)


def deep_and_threaded() -> None:
    paths: list[dict[str, object]] = [{"name": "f"}]
    paths += [{"name": "f", "parent": index} for index in range(1023)]
    places = ((path, {"thread": str(thread)}) for thread in range(256) for path in range(1024))
    views_against_reading("1,024 deep on 256 threads", write_profile("deep", (paths, places)),
                          ["--flat", "--across thread", "--by thread"], 1)


main(hundred_thousand, million, deep_and_threaded)
