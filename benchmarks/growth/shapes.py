"""Profiles that are large in one way each. A shape's size is its number of series, unless it says otherwise."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from profiles import time_series


@dataclass
class Series:
    path: int
    labels: dict[str, str] = field(default_factory=dict)
    metric: str = "time"
    samples: int = 3


Paths = list[dict[str, object]]
Shape = Callable[[int], tuple[Paths, Iterable[Series]]]


def siblings(count: int, width: int = 1) -> Paths:
    return [{"name": f"zone {index:0{width}}"} for index in range(count)]


def on_two_settings(paths: Paths) -> tuple[Paths, Iterable[Series]]:
    return paths, (Series(path, {"n": n}) for n in "12" for path in range(len(paths)))


def wide(size: int) -> tuple[Paths, Iterable[Series]]:
    return on_two_settings(siblings(size // 2))


def long_names(size: int) -> tuple[Paths, Iterable[Series]]:
    """The size is the length of the names, which differ only at their ends."""
    return on_two_settings(siblings(100, size))


def deep(size: int) -> tuple[Paths, Iterable[Series]]:
    """The size is the depth of 3,000 recursive zones."""
    return on_two_settings([{"name": f"zone {index // size + index % size % 7}",
                             **({"parent": index - 1} if index % size else {})} for index in range(3000)])


def threads(size: int) -> tuple[Paths, Iterable[Series]]:
    return siblings(80), (Series(path, {"n": n, "thread": str(thread)})
                          for n in "12" for thread in range(size // 160) for path in range(80))


def label_values(size: int) -> tuple[Paths, Iterable[Series]]:
    return siblings(2), (Series(path, {"n": str(n + 1)}) for n in range(size // 2) for path in range(2))


def label_keys(size: int) -> tuple[Paths, Iterable[Series]]:
    """The size is the number of labels on each series."""
    common = {f"key{key}": "same" for key in range(size)}
    return siblings(2), (Series(path, {**common, "n": str(n + 1)}) for n in range(500) for path in range(2))


def sparse(size: int) -> tuple[Paths, Iterable[Series]]:
    """Each name has a label value of its own, so that a grid of names by labels would be nearly empty."""
    return siblings(size // 2), (Series(path, {"n": n, "case": f"case {path}"})
                                 for path in range(size // 2) for n in "12")


def runs(size: int) -> tuple[Paths, Iterable[Series]]:
    return siblings(2), (Series(path, {"n": str(run % 2 + 1), "run": str(run)})
                         for run in range(size // 2) for path in range(2))


def metrics(size: int) -> tuple[Paths, Iterable[Series]]:
    return siblings(1), (Series(0, {"n": n}, f"metric {index}" if index else "time")
                         for index in range(size // 2) for n in "12")


def distinct(size: int) -> tuple[Paths, Iterable[Series]]:
    """Series of 1,000 samples, no two alike."""
    return siblings(1), (Series(0, {"n": str(index % 2 + 1), "thread": str(index)}, samples=1000)
                         for index in range(size))


def omp_threads(size: int) -> tuple[Paths, Iterable[Series]]:
    """Each thread has a loop and a barrier in one region."""
    paths: Paths = [{"name": "omp parallel"}, {"name": "omp loop", "parent": 0}, {"name": "omp barrier", "parent": 0}]
    return paths, (Series(path, {"thread": str(thread)}) for thread in range(size // 3) for path in range(3))


def omp_depth(size: int) -> tuple[Paths, Iterable[Series]]:
    """The size is the depth of a user's zones below an OpenMP state, on each of 32 threads."""
    paths: Paths = [{"name": "omp loop"}]
    paths += [{"name": "zone", "parent": index} for index in range(size - 1)]
    return paths, (Series(path, {"thread": str(thread)}) for thread in range(32) for path in range(size))


def slopes_of(benchmarks: int, points: int) -> tuple[Paths, Iterable[Series]]:
    figures: list[tuple[str, dict[str, str]]] = [("slope", {}), ("intercept", {})]
    figures += [("point", {"point_size": str(n + 1)}) for n in range(points)]
    return siblings(benchmarks), (Series(path, labels, metric) for path in range(benchmarks) for metric, labels in figures)


def slopes(size: int) -> tuple[Paths, Iterable[Series]]:
    return slopes_of(size // 18, 16)


def slope_points(size: int) -> tuple[Paths, Iterable[Series]]:
    return slopes_of(24, size // 24)


def series_members(all_series: Iterable[Series], name: str) -> Iterator[dict[str, object]]:
    for number, series in enumerate(all_series):
        first = 1000 + number * 7919 % 9973 + sum(name.encode()) % 17
        labels = {"thread": "1", **series.labels, "run": name + series.labels.get("run", "")}
        yield time_series(series.path, labels, {first + 9973 * index: 1 for index in range(series.samples)},
                          metric=series.metric)


def write_profile(file: Path, shape: Shape, size: int) -> Path:
    """Its runs are named after the file, so that two files never hold the same run."""
    if not file.exists():
        paths, generated = shape(size)
        series = list(generated)
        file.write_text(json.dumps({
            "format": "stint", "version": 1, "paths": paths,
            "metrics": [{"name": name, "unit": "ns", "better": "lower", "main": name in ("time", "slope")}
                        for name in dict.fromkeys(one.metric for one in series)],
            "runs": [{"id": file.stem + run, "source": "zones"}
                     for run in dict.fromkeys(one.labels.get("run", "") for one in series)],
            "series": list(series_members(series, file.stem))}))
    return file
