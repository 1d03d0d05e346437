"""Numbers share a total or a direction only where the log gives reason for it."""

import json

from scanning import ScanCase


class MixedUnits(ScanCase):
    def declared(self, log, *arguments):
        """The unit, the direction and whether it adds up, for each name."""
        self.write("log", log)
        profile = json.loads(self.stint("scan", "log", *arguments, "--format", "json").stdout)
        found = {}
        for series in profile["series"]:
            namesakes = [one for one in profile["metrics"] if (one["name"], one["unit"]) == (series["metric"], series["unit"])]
            metric = profile["metrics"][series["metric_index"]] if "metric_index" in series else namesakes[0]
            found[series["name"]] = (metric["unit"], metric["better"], metric["combine"])
        return found

    def test_each_unit_of_a_column_is_a_metric(self):
        log = "name,value,unit\nsent,30,bytes\nheld,5,MB\nlost,1,n\nserved,9,n\nwait,2,ms\n"
        self.assertEqual(self.declared(log), {
            "sent": ("bytes", "lower", "sum"), "held": ("MB", "lower", "sum"), "lost": ("n", "neither", "level"),
            "served": ("n", "neither", "level"), "wait": ("ns", "lower", "sum")})
        self.assertEqual(self.declared(log, "--label", "unit")["held"], ("MB", "lower", "sum"))

    def test_a_unit_that_a_view_would_rescale_has_no_total(self):
        self.assertEqual(self.declared("name,value,unit\na,3,ns/op\nb,5,ns/day\n"),
                         {"a": ("", "lower", "level"), "b": ("", "neither", "level")})

    def test_a_label_that_may_be_the_unit_stops_totals(self):
        found = self.declared("a 3 J\nb 5 W\n" * 2, "--pattern", r"(?<name>\w+) (?<value>\d+) (?<units>\w+)")
        self.assertEqual(set(found.values()), {("", "neither", "level")})

    def test_a_column_of_units_is_meant_for_statistics(self):
        log = "Name,Avg,99%,Units\nping,2,3,usec\nring BW,4,5,MiB/s/rank\nexchange,6,7,MiB/s/rank\n"
        rate = ("MiB/s/rank", "higher", "level")
        for value in "Avg", "99%":
            self.assertEqual(self.declared(log, "--name", "Name", "--value", value),
                             {"ping": ("ns", "lower", "level"), "ring BW": rate, "exchange": rate})
        self.assertEqual(self.table("log", "--name", "Name", "--value", "Avg")["ping"][2], 2000)

    def test_the_unit_goes_before_the_rows_name(self):
        self.assertEqual(self.declared("name,value,unit\nfps,3,ms/op\nlatency,5,ops/s\n"),
                         {"fps": ("ms/op", "lower", "sum"), "latency": ("ops/s", "higher", "level")})

    def test_a_unit_may_be_spelled_out(self):
        self.assertEqual(self.declared("name,value,unit\na,3,requests per second\n")["a"][1:], ("higher", "level"))

    def test_a_rate_may_be_divided_further(self):
        for unit in "MiB/s/rank", "tokens/s/GPU", "ops/sec/node", "tokens/s/request":
            for log in (f"name,value,unit\na,3,{unit}\n", f"name,sent ({unit})\na,3\n", f"name,{unit}\na,3\n",
                        f"name,value\na,3 {unit}\n", f"a: 3 {unit}\n", f"{unit}: 3\n"):
                with self.subTest(log):
                    self.assertEqual([found[1:] for found in self.declared(log).values()], [("higher", "level")])

    def test_a_size_by_a_time_is_neither_a_rate_nor_a_time(self):
        for field in "GB-s", "Cost (GB-s)", "gb_seconds", "MB-ms", "GB*s", "GB-hours":
            with self.subTest(field):
                self.assertEqual(self.declared(f"name,{field}\na,3\n"), {"a": ("", "neither", "sum")})
        self.assertEqual(self.declared("name,bandwidth-gb-s\na,3\n")["a"][1], "higher")

    def test_unwanted_rates_have_no_direction(self):
        for log in ("name,alloc_rate_mb_s\na,3\n", "name,Allocation rate (MB/s)\na,3\n", "name,value\nalloc rate,3 MB/s\n",
                    "errors/s: 3\n", "name,value,unit\na,3,errors/s\n", "name,score,unit\ngc.alloc.rate,3,MB/sec\n"):
            with self.subTest(log):
                self.assertEqual([found[1:] for found in self.declared(log).values()], [("neither", "level")])
        self.assertEqual(self.declared("name,value\nalloc,60 ops/s\n")["alloc"][1], "higher")

    def test_a_statistic_is_no_part_of_a_total(self):
        statistics, steps = ["p99.9 latency", "p5 latency", "Min", "p50", "mean response time"], ["max_pool", "p1", "io time"]
        log = "".join(f"{name}: 2 ms\n" for name in statistics + steps)
        self.assertEqual({name: found[2] for name, found in self.declared(log).items()},
                         dict.fromkeys(statistics, "level") | dict.fromkeys(steps, "sum"))
        self.assertEqual(self.declared(log, "--combine", "sum")["Min"][2], "sum")

    def test_plain_numbers_need_a_reason_to_add_up(self):
        report = "Served: 7\nRefused: 2\nRuntime: 3.5\n"
        for log, arguments, combine in [(report, (), "level"), (report, ("--combine", "sum"), "sum"), (report * 2, (), "sum"),
                                        ("io time: 2\nsolve time: 3\n", (), "sum"), ("name,calls\na,1\nb,2\n", (), "sum")]:
            with self.subTest(log):
                self.assertEqual({found[2] for found in self.declared(log, *arguments).values()}, {combine})

    def test_levels_of_both_origins_are_saved_as_one_metric(self):
        for log in "a: 3\nb: 2\nmax: 5\n", "a: -3 ms\nb: 2 ms\nmax: 5 ms\n":
            self.write("log", log)
            self.stint("scan", "log", "-o", "saved.json")
            self.assertEqual({row["name"] for row in self.rows("scan", "saved.json")}, {"a", "b", "max"})

    def test_a_rate_in_a_column_of_times(self):
        log = "Stats,Avg\nLatency,2ms\nReq/Sec,25\n"
        self.assertEqual(self.declared(log, "--value", "Avg")["Req/Sec"], ("", "higher", "level"))
        self.refuse(log, "'Req/Sec' is named as a rate", "--value", "Avg", "--input-unit", "ms")
        self.assertEqual(self.declared(log, "--value", "Avg", "--input-unit", "Avg=ms")["Req/Sec"][0], "ns")

    def test_a_first_heading_may_be_given_with_its_mark(self):
        for log in "#bytes  time(us)\n8       2\n16      3\n", "#bytes,time(us)\n8,2\n16,3\n":
            self.expect(log, {"8": [2000], "16": [3000]}, "--name", "#bytes", "--value", "time(us)")
