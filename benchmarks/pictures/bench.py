"""How long reports take to write and to open, how large they are, and the flame graph beside flamegraph.pl."""

import collections
import json
import random
import subprocess
from pathlib import Path

from harness import DATA, ROOT, STINT, main, output, peak_megabytes, printed_medians, race, show
from profiles import save_profile, time_series

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
SHAPES = {"100,000 zones": (100_000, 1), "12,500 zones on 8 threads": (12_500, 8)}


def profile(zones: int, threads: int, calls: int = 12) -> Path:
    """A random tree of zones with long-tailed calls."""
    file = DATA / f"zones-{zones}-{threads}-{calls}.json"
    if file.exists():
        return file
    draw = random.Random(zones)
    paths: list[dict[str, object]] = [{"name": "main"}]
    paths += [{"name": f"function_{index}", "parent": draw.randrange(index)} for index in range(1, zones)]
    scales = [draw.uniform(5, 14) for _ in paths]
    series = []
    for thread in range(threads):
        for index, scale in enumerate(scales):
            samples = [int(float(f"{draw.lognormvariate(scale, 0.6):.2e}")) for _ in range(calls)]
            series.append(time_series(index, {"run": "r", "thread": f"worker {thread}"}, collections.Counter(samples),
                                      first={"count": 1, "sum": samples[0], "squares": samples[0] ** 2}))
    save_profile(file, "r", paths, series)
    return file


def sampled(stacks: int) -> Path:
    """Stacks some 30 calls deep, of 5,000 functions."""
    file = DATA / f"stacks-{stacks}.json"
    if file.exists():
        return file
    draw = random.Random(stacks)
    calls = {(-1, 0): None}
    while len(calls) < stacks:
        calls[int(len(calls) * draw.random() ** (1 / 3)), draw.randrange(5000)] = None
    own = [int(draw.paretovariate(1.2)) * 10**6 for _ in calls]
    sums = own.copy()
    for index, (parent, _) in reversed(list(enumerate(calls))[1:]):
        sums[parent] += sums[index]
    metric = {"name": "on_cpu", "unit": "ns", "better": "lower", "combine": "sum", "each": "weight", "figure": "sum",
              "role": "on_cpu", "main": True}
    file.write_text(json.dumps({
        "format": "stint", "version": 2, "metrics": [metric],
        "paths": [{"name": f"Class{name % 300}::method{name}", **({"parent": parent} if parent >= 0 else {})}
                  for parent, name in calls],
        "series": [{"path": index, "labels": {}, "metric": "on_cpu", "unit": "ns", "count": 0, "sum": total,
                    "nested": total - self, "sum_variance": total * 1e6, "self_variance": self * 1e6, "values": [],
                    "estimated": True, "estimates": ["sum"]} for index, (total, self) in enumerate(zip(sums, own))]}))
    return file


def sources() -> dict[str, Path]:
    return {**{name: profile(*shape) for name, shape in SHAPES.items()}, "100,000 stacks": sampled(100_000)}


def report(source: Path) -> Path:
    page = source.with_suffix(".html")
    output([STINT, "report", source, "-o", page, "--format", "folded"])
    return page


def writing() -> None:
    for name, source in sources().items():
        command = [str(STINT), "report", str(source), "--format"]
        page, table = race([[*command, "html"], [*command, "table"]], 3)
        show(f"report of {name}: written", page, "s", at_most=2,
             detail=f"{page / table:.1f}x the text table, {peak_megabytes([*command, 'html']):.0f} MB of memory")


def opening() -> None:
    tests = ROOT / "tests" / "export"
    if not (tests / "node_modules").exists():
        subprocess.run(["npm", "ci"], cwd=tests, check=True, stdout=subprocess.DEVNULL)
    script = ["node", str(Path(__file__).with_name("open.js"))]
    for name, source in sources().items():
        page, other = report(source), source.with_suffix(".speedscope.json")
        output([STINT, "report", source, "-o", other, "--format", "folded"])
        (usable, sort, search, bottom, flat), (peer,) = printed_medians([[*script, page], [*script, other]], 3)
        show(f"report of {name}: usable", usable, "s", at_most=2,
             detail=f"{page.stat().st_size / 1e6:.0f} MB; speedscope takes {peer:.2f} s. A sort takes {sort:.2f} s, "
                    f"a search {search:.2f} s, bottom up {bottom:.2f} s and flat {flat:.2f} s")


def size() -> None:
    show("report of 100 zones on 8 threads", report(profile(100, 8, 2000)).stat().st_size / 1000, "KB", at_most=300)


def flame() -> None:
    source = profile(*SHAPES["100,000 zones"])
    folded = source.with_suffix(".folded")
    folded.write_text(output([STINT, "report", source, "--format", "folded"]))
    ours, peer = race([[STINT, "report", source, "--format", "svg"], ["perl", FLAMEGRAPH, folded]], 3)
    show("flame graph of 100,000 zones", peer / ours, "x flamegraph.pl", at_least=2, detail=f"{ours:.2f} s")


main(writing, opening, size, flame)
