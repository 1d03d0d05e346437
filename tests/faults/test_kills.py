"""A recording program that is killed at any instruction leaves figures that agree, and every finished zone."""

import json

from harness import BUILD, EMULATED, Case

KILLS = 1000
WITHIN_NS = 20_000_000 if EMULATED else 600_000


class Kills(Case):
    def test_a_thousand_kills(self):
        done = self.stint("run", "-o", "all.json", "--", BUILD / "tests/faults/killed", KILLS, WITHIN_NS)
        self.assertNotIn("overwrote", done.stderr)
        self.stint("report", "all.json")
        series = {(one["labels"]["pid"], one["name"], one["metric"]): one
                  for one in json.loads((self.folder / "all.json").read_text())["series"]}
        children = [line.split() for line in done.stdout.splitlines()]
        self.assertEqual(len(children), KILLS)
        self.assertGreater(sum(int(outer) > 0 for _, outer, _ in children), KILLS / 10)
        for pid, outer_finished, inner_finished in children:
            outer, inner, queue = (series.get((pid, *key), {"count": 0, "sum": 0}) for key in
                                   (("outer", "time"), ("outer;inner", "time"), ("outer;inner", "queue")))
            with self.subTest(outer=outer, inner=inner, queue=queue):
                # The kill may come between a zone's end and the program's note of it.
                self.assertIn(outer["count"] - int(outer_finished), (0, 1))
                self.assertIn(inner["count"] - int(inner_finished), (0, 1))
                self.assertIn(queue["count"] - inner["count"], (0, 1))
                self.assertEqual(inner.get("items", 0), 3 * inner["count"])
                self.assertEqual(queue["sum"], sum(call % 7 for call in range(queue["count"])))
                if outer["count"] == inner["count"]:
                    self.assertAlmostEqual(outer.get("nested", 0), inner["sum"], delta=1e-9 * inner["sum"])
                for zone in outer, inner:
                    self.check_histogram(zone)

    def test_the_slowest_calls_are_exactly_those_of_the_calls_that_count(self):
        self.stint("run", "-o", "all.json", "--", BUILD / "tests/faults/killed_slow", 300, WITHIN_NS // 10)
        series = json.loads((self.folder / "all.json").read_text())["series"]
        self.assertEqual(len(series), 300)
        for one in series:
            self.assertEqual([(call["value"], call["start"], call["tag"]) for call in one["slowest"]],
                             [((20 + n) * 1000, n * 10**6, chr(ord("a") + n % 26) * 55)
                              for n in range(one["count"], max(one["count"] - 16, 0), -1)])

    def check_histogram(self, zone):
        values = zone.get("values", [])
        counts = zone.get("counts", [1] * len(values))
        self.assertEqual(sum(counts), zone["count"])
        self.assertAlmostEqual(sum(map(lambda value, count: value * count, values, counts)), zone["sum"],
                               delta=0.01 * zone["sum"])
        if values:
            self.assertAlmostEqual(values[0], zone["min"], delta=0.01 * zone["min"])
            self.assertAlmostEqual(values[-1], zone["max"], delta=0.01 * zone["max"])
