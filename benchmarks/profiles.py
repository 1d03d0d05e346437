"""Writes profiles of zones, for the benchmarks that read them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

Entry = dict[str, object]


def time_series(path: int, labels: Mapping[str, str], tallies: Mapping[float, int], **more: object) -> Entry:
    """`tallies` says how often each time came."""
    values = sorted(tallies)
    counts = [tallies[value] for value in values]
    return {"path": path, "labels": labels, "metric": "time", "unit": "ns", "count": sum(counts),
            "sum": sum(value * tallies[value] for value in values),
            "squares": sum(value * value * tallies[value] for value in values),
            "min": values[0], "max": values[-1], "estimated": False, "values": values,
            **({"counts": counts} if max(counts) > 1 else {}), **more}


def save_profile(file: Path, run: str, paths: Sequence[Entry], series: Sequence[Entry]) -> None:
    document = {"format": "stint", "version": 1,
                "metrics": [{"name": "time", "unit": "ns", "better": "lower", "main": True}], "paths": paths,
                "runs": [{"id": run, "source": "zones", "program": "example"}], "series": series}
    file.write_text(json.dumps(document, separators=(",", ":")))
