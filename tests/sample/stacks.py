"""Sampled profiles with planted figures."""

import json
from collections import Counter

MS = 10**6
WEIGHT = {"unit": "ns", "better": "lower", "combine": "sum", "each": "weight", "figure": "sum"}
METRICS = [{"name": "on_cpu", "role": "on_cpu", "main": True, **WEIGHT}, {"name": "off_cpu", "role": "off_cpu", **WEIGHT},
           {"name": "on_cpu_by_line", "role": "by_line", "auxiliary": True, **WEIGHT}]


def sampled(threads, run="1", whole=None, **labels):
    """`threads` has, for each thread and each metric, the self time in ms of stacks such as "main;parse"."""
    paths, series = {}, []

    def path(names):
        if names not in paths:
            parent = {"parent": path(names[:-1])} if names[:-1] else {}
            name, _, detail = names[-1].partition(" [")
            paths[names] = len(paths), {"name": name, **({"detail": detail[:-1]} if detail else {}), **parent}
        return paths[names][0]

    for thread, metrics in threads.items():
        for metric, stacks in metrics.items():
            own = {tuple(stack.split(";")): time for stack, time in stacks.items()}
            sums = Counter()
            for names, time in own.items():
                sums.update({names[:depth + 1]: time for depth in range(len(names))})
            series += [{"path": path(names), "labels": {"run": run, "thread": thread, **labels}, "metric": metric, "unit": "ns",
                        "count": 0, "sum": time * MS, "nested": (time - own.get(names, 0)) * MS, "values": [],
                        "sum_variance": time * MS * MS, "self_variance": own.get(names, 0) * MS * MS,
                        "estimated": True, "estimates": ["sum"]} for names, time in sums.items()]
    return json.dumps({"format": "stint", "version": 2, "labels": [{"key": key} for key in ("run", "thread", *labels)],
                       "metrics": METRICS, "paths": [entry for _, entry in paths.values()], "runs": [{"id": run, **({"whole": whole} if whole else {})}],
                       "series": series})
