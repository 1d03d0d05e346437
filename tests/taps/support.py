"""What the tests of the taps share."""

from harness import BUILD, Case, parse_csv

PROGRAMS = BUILD / "tests" / "taps"


class TapCase(Case):
    def profile(self, *arguments, **options):
        """Runs `stint run`, keeps the finished process in self.done, and returns the time rows by their paths."""
        self.done = self.stint("run", "-o", "p.json", *arguments, **options)
        return self.report()

    def report(self, *options, metric="time"):
        rows = parse_csv(self.stint("report", "p.json", "--format", "csv", "--unit", "ms", *options).stdout)
        return {row["name"]: row for row in rows if row["metric"] == metric}

    def counts(self, *arguments, **options):
        return {name: int(row["count"]) for name, row in self.profile(*arguments, **options).items()}


class RankCase(TapCase):
    def environment(self, **extra):
        launchers = "SLURM_", "PMI", "OMPI_", "MV2_", "FLUX_", "PALS_", "ALPS_"
        given = super().environment().items()
        return {**{key: value for key, value in given if not key.startswith(launchers)}, **extra}

    def files(self, pattern):
        return sorted(path.name for path in self.folder.glob(pattern))

    def figures(self, files, statistics, *options):
        [row] = self.rows("report", *files, "--metric", "time", "--unit", "ms", "--stats", statistics, *options)
        return [row[statistic] for statistic in statistics.split(",")]
