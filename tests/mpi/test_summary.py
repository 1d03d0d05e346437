"""The summary of ranks' calls, from planted profiles. It follows from what they declare, whatever the names."""

import json
import random
import re

from harness import Case

MS = 10**6
TIME = {"name": "time", "unit": "ns", "better": "lower", "combine": "sum", "each": "call", "figure": "sum"}
METRICS = [{**TIME, "role": "time", "main": True}, {**TIME, "name": "gap", "role": "between", "auxiliary": True}]
CALLS = {"hello": "overhead", "swap": "communication", "meet": "communication", "save": "waiting"}
STATES = {**{name: {"category": category, "construct": "call", "runtime": "Mail"} for name, category in CALLS.items()},
          "alone": {"category": "work", "construct": "serial", "runtime": "Teams"},
          "team": {"category": "work", "construct": "region", "runtime": "Teams"}}


def thread(rank, gap, times, **labels):
    """`times` has the milliseconds of each path, with its children. `gap` is the time between its calls."""
    return {"rank": str(rank), "pid": str(100 + rank), "thread": "main", "run": "1", **labels}, gap, times


class Summary(Case):
    def save(self, threads, name="p.json", whole=None, is_open=False):
        names = sorted({path for *_, times in threads for path in times})
        paths = [{"name": path.split("/")[-1], **STATES[path.split("/")[-1]],
                  **({"parent": names.index(path.rpartition("/")[0])} if "/" in path else {})} for path in names]
        series = []
        for labels, gap, times in threads:
            for path, time in times.items():
                inner = sum(other for child, other in times.items() if child.rpartition("/")[0] == path)
                series.append({"path": names.index(path), "labels": labels, "metric": "time", "unit": "ns", "count": 1,
                               "sum": time * MS, "squares": (time * MS)**2, "min": time * MS, "max": time * MS,
                               "values": [time * MS], "nested": inner * MS, "open": int(is_open), "estimated": False})
            if gap:
                series.append({"path": series[-1]["path"], "labels": labels, "metric": "gap", "unit": "ns", "count": 1,
                               "sum": gap * MS, "totals_only": True, "estimated": False})
        runs = [{"id": run, "source": "zones", **({"whole": whole} if whole else {})}
                for run in sorted({labels["run"] for labels, *_ in threads})]
        return self.write(name, json.dumps({"format": "stint", "version": 2, "labels": [{"key": key} for key in threads[0][0]],
                                            "metrics": METRICS, "paths": paths, "runs": runs, "series": series}))

    def sentences(self, *arguments):
        return re.findall(r"(?m)^(?:Mail|Teams|Time by category)\b.*", self.stint("report", *arguments).stdout)

    UNEVEN = [thread(0, 20, {"hello": 900, "swap": 60, "meet": 20}), thread(1, 60, {"hello": 5, "swap": 10, "save": 30})]
    SAID = ["Mail: communication takes 45.0% of 100 ms: 80.0% on rank 0, 10.0% on rank 1.",
            "Mail: the most costly calls are swap, 35.0 ms for each rank; save, 15.0 ms; meet, 10.0 ms.",
            "Mail: the others wait for rank 1, which works 90.0 ms, 64% above the mean."]

    def test_shares_calls_and_the_rank_that_is_waited_for(self):
        self.assertEqual(self.sentences(self.save(self.UNEVEN)), self.SAID)
        for option in "rank", "thread", "pid":
            self.assertEqual(self.sentences("p.json", "--by", option), self.SAID)
        self.assertEqual(self.sentences("p.json", "--where", "rank=1"),
                         ["Mail: communication takes 10.0% of 100 ms on rank 1.",
                          "Mail: the most costly calls are save, 30.0 ms; swap, 10.0 ms."])

    def test_it_is_the_same_from_files_of_ranks_and_from_several_runs(self):
        files = [self.save([({**labels, "run": f"{run}-{labels['rank']}"}, *rest)], f"{run}-{labels['rank']}.json")
                 for run in range(3) for labels, *rest in self.UNEVEN]
        self.assertEqual(self.sentences(*files), self.SAID)

    def test_intervals_add_up(self):
        files = [self.save([({**labels, "run": str(part)}, gap // 5, {path: time // 5 for path, time in times.items()})
                            for labels, gap, times in self.UNEVEN], f"{part}.json", whole="w") for part in range(5)]
        self.assertEqual(self.sentences(*files), self.SAID)

    def test_labels_keep_cases_apart(self):
        said = self.sentences(self.save([thread(0, 75, {"swap": 25}, size="1"), thread(0, 10, {"swap": 10}, size="2", run="2")]))
        self.assertEqual(said[::2], ["Mail, size=1: communication takes 25.0% of 100 ms on rank 0.",
                                     "Mail, size=2: communication takes 50.0% of 20.0 ms on rank 0."])

    def test_no_rank_is_blamed_without_cause(self):
        even = [thread(0, 50, {"swap": 50}), thread(1, 51, {"swap": 49})]
        self.assertEqual(self.sentences(self.save(even))[-1],
                         "Mail: no one rank holds up the others: each works within 5% of the busiest.")
        self.assertRegex(self.sentences(self.save([*even, thread(2, 1, {"swap": 99})]))[-1],
                         r"rank 1, which works 51.0 ms, 50% above the mean, and for 1 more within 5% of it\.$")
        said = self.sentences(self.save(self.UNEVEN, is_open=True))
        self.assertEqual((len(said), "without the calls that never returned" in said[0]), (2, True))

    def test_a_rank_s_threads_add_up(self):
        threads = [thread(0, 100, {"hello": 1}), thread(0, 10, {"swap": 30}, thread="a"), thread(0, 10, {"swap": 40}, thread="b")]
        self.assertRegex(self.sentences(self.save(threads))[0], "takes 70.0% of 100 ms on rank 0, added up over the threads")
        self.assertEqual(self.sentences(self.save([*threads, thread(1, 50, {"swap": 50})]))[-1], "Mail: the others wait for rank 1.")

    def test_many_ranks(self):
        for seed in range(5):
            shares = random.Random(seed).sample(range(1, 100), 21)
            self.save([thread(rank, 100 - share, {"swap": share}) for rank, share in enumerate(shares)])
            least, most, said = min(shares), max(shares), self.sentences("p.json")
            self.assertIn(f"takes {sum(shares) / 21:.1f}% of 100 ms: from {least}.0% on rank {shares.index(least)} to {most}.0% "
                          f"on rank {shares.index(most)}, with a median of {sorted(shares)[10]}.0%;", said[0])
            self.assertIn(f"wait for rank {shares.index(least)},", said[2])
            self.assertEqual(re.findall(r"(\d+)\.0% on rank (\d+)", self.sentences("p.json", "--by", "rank")[0]),
                             [(str(share), str(rank)) for rank, share in enumerate(shares)])

    def test_calls_are_never_serial_work(self):
        times = {"alone": 80, "alone/hello": 15, "alone/swap": 60, "team": 20, "team/meet": 5}
        self.assertEqual(self.sentences(self.save([thread(0, 20, times)]))[-1],
                         "Teams, rank=0: 5.0% of the time is serial, which is 25.0% of the work and allows a speedup of at most 4.00x.")
        self.assertEqual(self.sentences(self.save([thread(0, 0, {"alone": 80, "team": 20})])),
                         ["Teams, rank=0: 80.0% of the time is serial, which is 80.0% of the work and allows a speedup of at most "
                          "1.25x; but any time in MPI counts as serial here, unless you add --mpi."])
