"""Every table of the report, in a browser, against the command's own for the same seeded profile."""

import json
import random
import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlencode

import profiles
import stacks
from harness import Case, parse_csv

HERE = Path(__file__).resolve().parent
KEYS = "size", "rank", "thread", "name", "metric", "unit"


def steps_of(row):
    return tuple(re.findall(r"(?:\\.|[^;])+", row["name"].removeprefix("'")))


def add_up(rows, paths_of, statistics):
    """Rows in the form of the command's, each with the sums of those that `paths_of` leads to it."""
    groups = defaultdict(list)
    for row in rows:
        for path in paths_of(row):
            groups[row.get("size"), ";".join(path)].append(row)
    for (_, name), group in groups.items():
        power = {statistic: 2 if "error" in statistic else 1 for statistic in statistics}
        yield {**group[0], "name": "'" * name.startswith("=") + name,
               **{key: sum(float(row[key] or 0) ** power[key] for row in group) ** (1 / power[key]) for key in statistics}}


class Numbers(Case):
    def ask(self, file, check, **address):
        self.requests.append((file, f"#{urlencode(address)}", check))

    def expect(self, file, rows, **address):
        """The page's CSV has these rows, with the same figure in each of its columns."""
        def check(answer):
            shown = parse_csv(answer["csv"])
            self.assertTrue(shown)
            key_of = lambda row: tuple(row.get(key) for key in KEYS)
            wanted = {key_of(row): row for row in rows}
            self.assertCountEqual(map(key_of, shown), wanted)
            columns = (shown[0].keys() & rows[0].keys()) - set(KEYS)
            self.assertLessEqual(shown[0].keys() - columns, {*KEYS, "part", "note", "room", "most"})
            for row, column in [(row, column) for row in shown for column in columns]:
                figure = wanted[key_of(row)][column]
                if "" in (figure, row[column]):
                    self.assertEqual(row[column], figure, (row, column))
                else:
                    self.assertAlmostEqual(float(row[column]), float(figure), delta=1e-12 * float(figure), msg=(row, column))
        self.ask(file, check, **address)

    def expect_views(self, file, metric, member=None):
        key, value = member or (None, None)
        statistics = "count,sum,self,share,error,self.error,median,p99,max,threads,imbalance"
        options = [f"{file}.json", "--metric", metric, "--stats", statistics]
        options += ["--by", key, "--where", f"{key}={value}"] if member else []
        page, address = f"{file}.html", {"metric": metric, "of": f"{key}={value}" if member else ""}
        tree = self.rows("report", *options)
        self.expect(page, tree, **address)
        flat = self.rows("report", *options, "--flat")
        self.expect(page, flat, view="flat", **address)
        self.expect(page, [row for row in flat if float(row["self"])], view="bottom", **address)
        for name in () if "size" in tree[0] else ("lex", "a;b"):
            step = name.replace(";", "\\;")
            calls = [row for row in tree if step in steps_of(row)]
            self.expect(page, self.rows("report", *options, "--callers", name), view="callers", name=name, **address)
            summed = [key for key in ("count", "sum", "error") if tree[0][key]]
            below = add_up(calls, lambda row: [steps_of(row)[steps_of(row).index(step):]], summed)
            self.expect(page, list(below), view="callees", name=name, **address)

    def expect_callers_in_bottom_up(self):
        rows = self.rows("report", "sampled.json", "--metric", "ran", "--stats", "self,self.error,share")
        outward = lambda row: [steps_of(row)[::-1][:length] for length in range(1, len(steps_of(row)) + 1)]
        sums = list(add_up([row for row in rows if float(row["self"])], outward, ["self", "self.error", "share"]))
        ids = [f"{node}.{depth}" for node in range(len(rows)) for depth in range(1, 25)]
        self.expect("sampled.html", sums, view="bottom", metric="ran", open="_".join(ids))

    def expect_lines(self):
        table = self.stint("report", "sampled.json", "--metric", "where", "--stats", "sum", "--where", "thread=main", "--filter", "^lex;").stdout
        lines = re.findall(r"(a\.c:\d+) +where +(~.*)", table)
        self.assertTrue(lines)
        self.ask("sampled.html", lambda answer: self.assertCountEqual([tuple(line[:2]) for line in answer["lists"]["Source lines"]], lines),
                 metric="ran", of="thread=main", name="lex")

    def expect_same_texts(self):
        """The script writes numbers as the command does but for commas, also at the edges between prefixes."""
        draw, profile = random.Random(5), profiles.Profile("scan")
        for number, unit in enumerate(["ns", "B", "", "ns/B", "B/s", "/s", "items/s", "cycles", "frames"]):
            for index in range(60):
                size = draw.choice([1, 9.995, 99.95, 999.4999, 999.5, 1023.9, draw.uniform(1, 10)]) * 10.0 ** draw.randrange(-6, 16)
                profile.add((f"n{index}",), [size, round(size * 3), draw.choice([0, -size, size])], metric=f"m{number}", unit=unit)
        profile.add(("whole",), [2**60 + 2**10, 1], metric="m0")
        self.write("units.json", profile.text())
        for number, options in enumerate([[], ["--unit", "ms"], ["--digits", "5"]]):
            options = ["units.json", "--all", "--stats", "count,sum,min,max,cv,spread", *options]
            table = self.stint("report", *options, "-o", f"units{number}.html", "-o", "units.csv").stdout
            lines = [re.split(r"  +", line) for line in table.splitlines() if re.match(r"n\d|whole", line)]
            figures = [[float(cell or 0) for cell in list(row.values())[3:]] for row in parse_csv((self.folder / "units.csv").read_text())]

            def check(answer, lines=lines, figures=figures):
                self.assertEqual([[cell.replace(",", "") for cell in row[:8] if cell] for row in answer["printed"][1:]],
                                 [[cell.replace(",", "") for cell in line[:8]] for line in lines])
                self.assertFalse([cell for row in answer["printed"] for cell in row if re.fullmatch(r"-?\d{4,}", cell)])
                self.assertEqual([[float(cell or 0) for cell in list(row.values())[3:9]] for row in parse_csv(answer["csv"])], figures)
            self.ask(f"units{number}.html", check)

    def test_every_view_agrees_with_the_command(self):
        self.requests = []
        files = {"sampled": stacks.profile(3, ["ran", "slept", "where"]), "heap": stacks.profile(4, ["blocks", "room"]),
                 "zones": stacks.profile(5, ["took", "most"]), "sizes": stacks.profile(6, ["took"], 30, ["4", "16"])}
        for name, text in files.items():
            self.stint("report", self.write(f"{name}.json", text), "-o", f"{name}.html")
        self.expect_callers_in_bottom_up()
        self.expect_lines()
        for case in [("sampled", "ran"), ("sampled", "slept", ("thread", "io")), ("heap", "room"), ("heap", "blocks", ("rank", "1")),
                     ("zones", "took"), ("zones", "took", ("thread", "main")), ("sizes", "took")]:
            self.expect_views(*case)
        self.expect_same_texts()
        self.write("requests.json", json.dumps([request[:2] for request in self.requests]))
        done = json.loads(self.execute("node", HERE / "tables.js").stdout)
        self.assertEqual((done["complaints"], len(done["answers"])), ([], len(self.requests)))
        for (file, address, check), answer in zip(self.requests, done["answers"]):
            with self.subTest(file + address[:80]):
                check(answer)
