"""Seeded profiles of call trees with recursion, on several threads and ranks."""

import json
import random

NAMES = ["parse", "lex", "Tree::insert", "malloc", "eval", "a;b", "=cmd()", "std::sort<int>", "hash", "read"]
WEIGHT = {"better": "lower", "combine": "sum", "each": "weight", "figure": "sum"}
METRICS = [
    {"name": "ran", "unit": "ns", **WEIGHT, "role": "on_cpu", "main": True},
    {"name": "slept", "unit": "ns", **WEIGHT, "role": "off_cpu"},
    {"name": "where", "unit": "ns", **WEIGHT, "role": "by_line", "auxiliary": True},
    {"name": "blocks", "unit": "", **WEIGHT, "role": "allocations", "main": True},
    {"name": "room", "unit": "B", **WEIGHT, "role": "allocated"},
    {"name": "took", "unit": "ns", "better": "lower", "combine": "sum", "each": "call", "figure": "wall", "main": True},
    {"name": "most", "unit": "B", "better": "lower", "combine": "peak", "each": "value", "figure": "max"},
]


def random_paths(draw, count):
    """Each follows its parent."""
    paths = {("main",): None}
    while len(paths) < count:
        parent = draw.choice(list(paths)[-12:] if draw.random() < 0.7 else list(paths))
        paths[(*parent, draw.choice(NAMES))] = None
    return list(paths)


def measures(draw, metric, nested):
    own = int(draw.lognormvariate(12, 2)) * (draw.random() < 0.8) + (not nested)
    total = own + nested
    if metric["each"] == "weight":
        errors = {"estimates": ["sum"], "sum_variance": total * 1e5, "self_variance": own * 1e5}
        is_sampled = metric["unit"] == "ns"
        return {"count": 0, "sum": total, "nested": nested, "values": [], "estimated": is_sampled, **(errors if is_sampled else {})}
    cuts = sorted(draw.randrange(total + 1) for _ in range(draw.randrange(5)))
    samples = [end - start for start, end in zip([0, *cuts], [*cuts, total])]
    values = sorted(set(samples))
    return {"count": len(samples), "sum": total, "squares": sum(sample**2 for sample in samples), "min": values[0],
            "max": values[-1], "values": values, "counts": [samples.count(value) for value in values], "estimated": False,
            "nested": nested if metric["combine"] == "sum" else 0}


def profile(seed, metrics, count=60, sizes=(None,)):
    """The metrics' names say nothing of what they are, so the page has to go by what they declare."""
    draw = random.Random(seed)
    paths = random_paths(draw, count)
    lines = [path for name in NAMES[:4] for path in [(name,), (name, "a.c:1"), (name, "a.c:20")]]
    chosen, series = [metric for metric in METRICS if metric["name"] in metrics], []
    numbers = {path: number for number, path in enumerate(paths + lines)}
    for size, rank, thread in [(size, rank, thread) for size in sizes for rank in "01" for thread in ("main", "io")]:
        labels = {"run": rank, "rank": rank, "thread": thread, **({"size": size} if size else {})}
        for metric in chosen:
            nested = {}
            for path in reversed(lines if metric.get("role") == "by_line" else paths):
                if path in nested or draw.random() < 0.6:
                    entry = measures(draw, metric, nested.get(path, 0))
                    nested[path[:-1]] = nested.get(path[:-1], 0) + entry["sum"]
                    series.append({"path": numbers[path], "labels": labels, "metric": metric["name"], "unit": metric["unit"], **entry})
    return json.dumps({
        "format": "stint", "version": 2, "metrics": chosen, "series": series,
        "labels": [{"key": key} for key in series[0]["labels"]],
        "runs": [{"id": rank, "source": "seeded", "program": "solver", "job": "j"} for rank in "01"],
        "paths": [{"name": path[-1], **({"parent": numbers[path[:-1]]} if len(path) > 1 else {})} for path in numbers]})
