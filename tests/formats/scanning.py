"""What the tests of the formats share."""

from harness import Case, parse_csv


class FormatCase(Case):
    def scan(self, content, *options, name="input.log", stats="count,sum", metric="time", labels=(), warns=None):
        """Maps each row of `metric` to its statistics, with times in milliseconds. The format is never named."""
        if content is not None:
            self.write(name, content)
        done = self.stint("scan", name, "--format", "csv", "--unit", "ms", "--stats", stats, *options)
        if warns:
            self.assertRegex(done.stderr, warns)
        else:
            self.assertEqual(done.stderr, "")
        table = {}
        for row in parse_csv(done.stdout):
            if row["metric"] == metric:
                key = (*(row.get(label, "") for label in labels), row["name"]) if labels else row["name"]
                self.assertNotIn(key, table)
                table[key] = tuple(round(float(row[stat]), 9) if row[stat] else None for stat in stats.split(","))
        return table

    def total(self, *options, name="input.log", metric="time"):
        """The sum in the last row that --total adds, in milliseconds."""
        rows = self.rows("scan", name, "--total", "--metric", metric, "--unit", "ms", "--stats", "sum", *options)
        return round(float(rows[-1]["sum"]), 9)

    def refusal(self, content, *options):
        self.write("input.log", content)
        return self.stint("scan", "input.log", *options, status=2).stderr
