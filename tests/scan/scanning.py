"""What the tests of `stint scan` share."""

import math
import re
import statistics

from harness import Case, parse_csv


def summary(groups):
    """What `ScanCase.table` gives for these lists of samples."""
    return {key: (len(values), math.fsum(values), statistics.median(values)) for key, values in groups.items()}


class ScanCase(Case):
    def table(self, *arguments, keys=(), warning=None, **options):
        """The count, sum and median, with times in nanoseconds, by name or by name and `keys`."""
        done = self.stint("scan", *arguments, "--format", "csv", "--unit", "ns", "--stats", "count,sum,median", **options)
        if warning:
            self.assertRegex(done.stderr, warning)
        else:
            self.assertEqual(re.sub(r"stint: note: The values are from .*\n", "", done.stderr), "")
        return {(row["name"], *(row[key] for key in keys)) if keys else row["name"]:
                (int(row["count"]), float(row["sum"] or 0), float(row["median"] or 0)) for row in parse_csv(done.stdout)}

    def expect(self, content, groups, *arguments, **options):
        self.write("log", content)
        self.assertEqual(self.table("log", *arguments, **options), summary(groups))

    def refuse(self, content, message, *arguments, **options):
        self.write("log", content)
        done = self.stint("scan", "log", *arguments, status=2, **options)
        self.assertRegex(done.stderr, message)
        self.assertEqual(done.stdout, "")
