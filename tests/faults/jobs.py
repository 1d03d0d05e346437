"""Each way to have stint read something and write a file, on a small input whose results are always the same."""

import gzip
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from harness import BUILD, ROOT, STINT, Case

PROGRAMS = BUILD / "tests/faults"
VERDICTS = 0, 1, 3
OLD = b"the old file\n"

LOG = "== a\n" + "".join(f"step {n} ms\nload {n * n} us\n" for n in range(1, 9)) + "== b\nstep 9 ms\n"


@dataclass
class Job:
    """The words of a command that writes `out/FILE`."""

    file: str
    words: list
    env: dict = field(default_factory=dict)
    is_users_program: bool = False  # whose exit status is its own
    varies: bool = False  # its figures are measured


def stint(file, *words, **options):
    return Job(file, ["./stint", words[0], "-o", f"out/{file}", *words[1:]], **options)


JOBS = {
    "scan": stint("a.json", "scan", "a.log"),
    "scan a template": stint("a.csv", "scan", "logs/{n}.csv.gz", "--speedup", "n"),
    "scan a pattern": stint("a.md", "scan", "a.log", "--pattern", r"(?<name>\w+) (?<value>.*)", "--section",
                            "== (?<part>.)"),
    "scan a trace": stint("a.folded", "scan", "trace.json"),
    "report": stint("a.tsv", "report", "profile.json", "--histogram", "--total"),
    "report a page": stint("a.html", "report", "profile.json"),
    "report a figure": stint("a.svg", "report", "profile.json"),
    "report pprof": stint("a.pprof", "report", "profile.json"),
    "compare": stint("a.md", "compare", "--independent", "a.log", "b.log"),
    "compare runs": stint("a.csv", "compare", "--run", "--runs", "2", "true", "true", varies=True),
    "sweep": stint("a.csv", "sweep", "--runs", "1", "--stats", "count", "--param", "n=1", "./zoned"),
    "run": stint("a.csv", "run", "./zoned"),
    "run with a timeline": Job("a.json", ["./stint", "run", "--trace", "out/a.json", "./zoned"], varies=True),
    "top": stint("a.csv", "top", "--once", "--interval", "10ms", "--sort", "name", "PID"),
    "split": Job("000001-a.log", ["./stint", "split", "a.log", "--section", "== (?<name>.)", "--into", "out"]),
    "library": Job("a.json", ["./zoned"], {"STINT_OUTPUT": "out/a.json"}, is_users_program=True),
    "library's table": Job("a.csv", ["./zoned"], {"STINT_VIEW": "--flat -o out/a.csv"}, is_users_program=True),
    "benchmarks": Job("a.csv", ["./benchmarked", "--min-time", "1ms", "--warmup", "1ms", "--cpu-mhz", "1000", "--processes", "2", "-o", "out/a.csv"], varies=True),
}


def steady(content, job):
    """Without what differs from run to run: ids, dates, and all numbers and verdicts where they are measured."""
    if content[:2] == b"\x1f\x8b":
        content = gzip.decompress(content)
    # A timeline looks at a counter now and then, so only its final total is the same in every run.
    content = re.sub(rb',\n\{"name":"cells",[^\n]*"ph":"C"[^\n]*"value":(?!240\})\d+\}\}', b"", content)
    content, totals = re.subn(rb',\n\{"name":"cells",[^\n]*"ph":"C"[^\n]*\}\}', b"", content)
    content += b"total" * totals
    content = re.sub(rb'\d{16}-\w{8}|\d{4}-\d\d-\d\dT[\d:]+Z|"[pt]id":"?\d+|,"(elapsed|busy|cpu_wait)_ns":[\d.e+]+', b"", content)
    return re.sub(rb"[-+]?\d[-+\d.e]*|same|slower|faster|unclear", b"", content) if job.varies else content


class JobCase(Case):
    def setUp(self):
        super().setUp()
        self.write("a.log", LOG)
        self.write("b.log", LOG)
        for n in 1, 2:
            self.write(f"logs/{n}.csv.gz", gzip.compress(f"name,time (ms)\nstep,{4 / n}\n".encode()))
        self.write("trace.json", '[{"name":"a","ph":"X","ts":1,"dur":9,"pid":1,"tid":1},'
                                 '{"name":"b","ph":"B","ts":2,"pid":1,"tid":1},{"ph":"E","ts":4,"pid":1,"tid":1}]')
        shutil.copy(ROOT / "tests/profile/version1/handwritten/profile.json", self.folder / "profile.json")
        # Copies, since another user may not reach the build folder.
        for program in STINT, PROGRAMS / "zoned", PROGRAMS / "benchmarked":
            shutil.copy(program, self.folder)
        self.folder.chmod(0o755)
        self.out = self.folder / "out"
        self.live = None

    def live_pid(self, user):
        if not self.live:
            self.live = self.enterContext(subprocess.Popen(
                ["./zoned", "wait"], cwd=self.folder, env=self.environment(STINT="live", STINT_OUTPUT="none"),
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, user=user))
            self.live.stdout.readline()
        return str(self.live.pid)

    def each_job(self, check, leave_out=()):
        for name, job in JOBS.items():
            if name not in leave_out:
                with self.subTest(name):
                    check(job)

    def put_old_file(self, job):
        """`stint split` refuses to replace files, so it gets an empty folder."""
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()
        if "split" not in job.words:
            (self.out / job.file).write_bytes(OLD)
        return self.files()

    def files(self):
        return {path.name: path.read_bytes() for path in self.out.iterdir()}

    def perform(self, job, prefix=(), env=None, **options):
        words = [self.live_pid(options.get("user")) if word == "PID" else word for word in job.words]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run([*prefix, *words], cwd=self.folder, env=self.environment(**job.env, **(env or {})),
                              stdin=subprocess.DEVNULL, timeout=120, **options)

    def perform_with_fault(self, job, **orders):
        env = {"LD_PRELOAD": str(PROGRAMS / "shim.so"), "FAULT_PROGRAM": os.path.basename(job.words[0]), **orders}
        return self.perform(job, env=env)

    def rehearse(self, job):
        """A run with no fault: its result, its files, and how often it allocates and writes."""
        old = self.put_old_file(job)
        done = self.perform_with_fault(job, FAULT_COUNTS="counts")
        self.assertIn(done.returncode, VERDICTS, done.stderr)
        self.assertNotEqual(self.files(), old)
        allocations, writes = map(int, Path(self.folder / "counts").read_text().split())
        return done, {name: steady(content, job) for name, content in self.files().items()}, allocations, writes
