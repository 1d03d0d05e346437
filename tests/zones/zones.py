"""Running the scenario programs."""

import json
import subprocess

from harness import BUILD, STINT, Case

PROGRAMS = BUILD / "tests" / "zones"
FIGURES, FAULTS, LIVES = (PROGRAMS / name for name in ("figures", "faults", "lives"))
STATS = "count,sum,self,min,max,mean,sd,median,p99,items,per_item,open,error,wall,estimated"
REAL_CLOCK = {"REAL_CLOCK": "1"}


class ZoneCase(Case):
    def record(self, *command, options=(), **keywords):
        """Runs a program under `stint run`, into profile.json."""
        self.done = self.stint("run", "-o", "profile.json", *options, "--", *command, **keywords)
        return self.table()

    def table(self, *options, files=("profile.json",), stats=STATS):
        """The rows by name, or by name@metric, with times in ns."""
        rows = self.rows("report", *files, "--unit", "ns", "--stats", stats, *options)
        return {row["name"] + ("" if row["metric"] == "time" else "@" + row["metric"]): row for row in rows}

    def expect(self, row, /, **figures):
        self.assertEqual({key: float(row[key]) if row[key] else None for key in figures}, figures)

    def counts(self, rows):
        return {name: int(row["count"] or 0) for name, row in rows.items() if "@" not in name}

    def warnings(self):
        return [line for line in self.done.stderr.splitlines() if line.startswith("stint: ")]

    def load(self, name):
        return json.loads((self.folder / name).read_text())

    def start(self, *arguments, env=None, **options):
        """Starts `stint run`, and returns it with the pid that the program prints once it is ready."""
        process = subprocess.Popen([STINT, "run", *arguments], cwd=self.folder, env=self.environment(**(env or {})),
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                                   **options)
        self.addCleanup(process.kill)
        return process, int(process.stdout.readline())
