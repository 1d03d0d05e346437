"""Profiles with planted figures, written as stint saves them."""

import json
from collections import Counter

MS = 10**6


def moments(samples):
    return {"count": len(samples), "sum": sum(samples), "squares": sum(sample * sample for sample in samples)}


class Profile:
    def __init__(self, source="zones", **facts):
        self.facts = {"source": source, **facts}
        self.runs, self.paths, self.metrics, self.orders = {}, {}, {}, {}
        self.series, self.notes = [], []

    def path(self, names):
        if names not in self.paths:
            parent = {"parent": self.path(names[:-1])} if len(names) > 1 else {}
            name = {"name": names[-1]} if isinstance(names[-1], str) else dict(zip(("name", "detail"), names[-1]))
            self.paths[names] = len(self.paths), {**name, **parent}
        return self.paths[names][0]

    def add(self, path, samples, metric="time", unit="ns", main=None, auxiliary=False, first=(), fields=None, **labels):
        """`path` is "a/b" or a tuple of names; a name may be (name, detail). `fields` go into the series as they are."""
        labels = {"run": "1", **{key: str(value) for key, value in labels.items()}}
        self.runs.setdefault(labels["run"], {"id": labels["run"], **self.facts})
        main = metric == "time" if main is None else main
        self.metrics[metric, unit] = {"name": metric, "unit": unit, "better": "lower", "main": main, "auxiliary": auxiliary}
        values = sorted(Counter(samples).items())
        series = {"path": self.path(tuple(path.split("/")) if isinstance(path, str) else path), "labels": labels,
                  "metric": metric, "unit": unit, **moments(samples), "values": [value for value, _ in values],
                  "counts": [count for _, count in values], "estimated": False}
        if samples:
            series.update(min=min(samples), max=max(samples))
        if first:
            series["first"] = moments(first)
        self.series.append({key: value for key, value in {**series, **(fields or {})}.items() if value is not None})
        return self

    def zone(self, path, samples, nested=0, thread=1, fields=None, **more):
        return self.add(path, samples, thread=thread, fields={"nested": nested, **(fields or {})}, **more)

    def hot(self, path, samples, variance, **more):
        fields = {"estimated": True, "estimates": ["quantiles", "sum"], "sum_variance": variance, "min": None, "max": None}
        return self.zone(path, samples, fields=fields, **more)

    def counter(self, path, name, total, calls=1, nested=0, **more):
        fields = {"count": calls, "sum": total, "totals_only": True, "values": None, "counts": None}
        return self.zone(path, [], nested, metric=name, unit="", fields=fields, **more)

    def text(self):
        keys = dict.fromkeys(key for series in self.series for key in series["labels"])
        return json.dumps({
            "format": "stint", "version": 1,
            "labels": [{"key": key, **({"order": self.orders[key]} if key in self.orders else {})} for key in keys],
            "metrics": list(self.metrics.values()), "notes": [{"kind": kind, "text": text} for kind, text in self.notes],
            "paths": [path for _, path in self.paths.values()], "runs": list(self.runs.values()), "series": self.series})
