"""Each run is saved as it ends, and --resume goes on from there."""

import collections
import json
import shlex

from harness import STINT, Case, parse_csv

# Logs its argument, and sends stint the signal in `signal` at the start that `at` names.
STEP = """#!/bin/sh
echo "$1" >> started
if [ -e at ] && [ "$(wc -l < started)" = "$(cat at)" ]; then kill -"$(cat signal)" "$(cat pid)"; exec sleep 60; fi
echo "part took $1ms"
[ ! -e "fails-$1" ]
"""
SWEEP = ["--param", "n=1..3", "-o", "s.json", "./step {n}"]


class Resume(Case):
    def setUp(self):
        super().setUp()
        self.write("step", STEP).chmod(0o755)

    def started(self):
        return (self.folder / "started").read_text().split()

    def stop(self, at, *options, signal="KILL"):
        self.write("at", str(at))
        self.write("signal", signal)
        self.execute("sh", "-c", 'echo $$ > pid; exec "$@"', "sh", STINT, "sweep", *options,
                     status=-9 if signal == "KILL" else 143)

    def counts(self, path="s.json", name="./step {n}"):
        rows = self.rows("report", path, "--metric", "time", "--stats", "count")
        return [int(row["count"]) for row in rows if row["name"] == name]

    def test_a_kill_loses_only_the_run_in_progress(self):
        options = ["--resume", "-r", "4", "--pattern", r"(?<name>\w+) took (?<value>.*)", *SWEEP]
        for kills, at in enumerate([3, 4, 9, 12], 1):
            self.stop(at, *options)
            self.assertEqual(sum(self.counts()), at - kills)
            self.assertIn("has not finished", self.stint("report", "s.json").stderr)
        done = self.stint("sweep", *options)
        self.assertEqual(len(self.started()), 12 + 4)
        self.assertEqual((self.counts(), self.counts(name="part")), ([4, 4, 4], [4, 4, 4]))
        self.assertNotIn("finished", done.stderr)
        self.assertEqual(len(json.loads((self.folder / "s.json").read_text())["runs"]), 12)

    def test_after_an_interrupt_and_compressed(self):
        options = ["-r", "2", "--param", "n=1..3", "-o", "s.json.zst", "./step {n}"]
        self.stop(2, *options)
        self.stop(5, "--resume", *options, signal="TERM")
        self.assertIn("interrupted", self.stint("report", "s.json.zst").stderr)
        self.assertNotIn("interrupted", self.stint("sweep", "--resume", *options).stderr)
        self.assertEqual((self.counts("s.json.zst"), len(self.started())), ([2, 2, 2], 8))
        self.assertEqual((self.folder / "s.json.zst").read_bytes()[:4], b"\x28\xb5\x2f\xfd")

    def test_a_journal_may_end_anywhere_in_its_last_run(self):
        self.stop(4, "-r", "2", *SWEEP)
        whole = (self.folder / "s.json").read_bytes()
        last = whole.rindex(b'{"format"')
        for length in range(last, len(whole) - 1):
            self.write(f"cut/{length}.json", whole[:length])
        done = self.stint("report", "cut", "--metric", "time", "--stats", "count", "--format", "csv")
        self.assertEqual([row["count"] for row in parse_csv(done.stdout)], ["1", "1"])
        self.write("s.json", whole[:last + 300] + bytes(100))
        self.assertRegex(self.stint("report", "s.json").stderr, r"s.json:\d+:\d+: .* left out")
        self.stint("sweep", "--resume", "-r", "2", *SWEEP)
        self.assertEqual(self.counts(), [2, 2, 2])

    def test_each_run_only_adds_to_the_file(self):
        self.stint("sweep", "-r", "40", "-o", "s.json", "-p", "stat -c '%i %s' s.json >> sizes || :", "true")
        inodes, sizes = zip(*(map(int, line.split()) for line in (self.folder / "sizes").read_text().splitlines()))
        steps = [after - before for before, after in zip(sizes, sizes[1:])]
        self.assertEqual((len(set(inodes)), len(steps)), (1, 38))
        self.assertLess(max(steps), min(steps) * 1.2)

    def test_a_file_that_a_hook_removes_is_made_again(self):
        self.stop(5, "-r", "2", "-C", "rm -f s.json", *SWEEP)
        self.assertEqual(sum(self.counts()), 4)

    def test_it_stops_when_another_sweep_writes_to_its_file(self):
        self.write("other", '{"format":"stint","version":2,"journal":true}\n')
        done = self.stint("sweep", "-r", "5", "-C", "test $HYPERFINE_ITERATION != 2 || cp other s.json", "-o", "s.json", "true", status=2)
        self.assertIn("another sweep is writing to s.json", done.stderr)
        self.assertEqual((self.folder / "s.json").read_text(), (self.folder / "other").read_text())

    def test_a_finished_sweep_runs_nothing_unless_more_runs_are_asked_for(self):
        hooks = ["-s", "echo setup >> started", "-w", "1", "-p", "echo $HYPERFINE_ITERATION >> rounds"]
        self.write("s.json", "")
        self.stint("sweep", "--resume", "-r", "2", *hooks, *SWEEP)
        self.stint("sweep", "--resume", "-r", "2", *hooks, *SWEEP)
        self.assertEqual(len(self.started()), 10)
        self.stint("sweep", *SWEEP, "--warmup=1", *hooks[4:], *hooks[:2], "--resume", "-r", "3", "--timeout", "1m")
        self.assertEqual((self.counts(), self.started()[10]), ([3, 3, 3], "setup"))
        self.assertEqual(collections.Counter((self.folder / "rounds").read_text().split()),
                         {"warmup-0": 6, "0": 3, "1": 3, "2": 3})

    def test_the_time_that_was_spent_counts(self):
        options = ["sweep", "--resume", "-m", "1", "--max-time", "100ms", *SWEEP]
        self.stint(*options)
        before = self.started()
        self.stint(*options)
        self.assertEqual(self.started(), before)

    def test_a_set_up_whose_cells_are_done_is_not_repeated(self):
        options = ["--resume", "-r", "2", "-s", "echo {n} >> built", *SWEEP]
        self.stop(4, *options)
        self.assertEqual(self.stint("sweep", "--dry-run", *options).stdout.count("./step"), 2)
        self.stint("sweep", *options)
        self.assertEqual((self.folder / "built").read_text().split(), ["1", "2", "2", "3"])

    def test_a_failed_cell_stays_failed_until_it_is_retried(self):
        options = ["sweep", "--resume", "-r", "2", *SWEEP]
        failing = self.write("fails-2", "")
        self.stint(*options, status=2)
        failing.unlink()
        self.assertIn("n=2 exited with status 1", self.stint(*options, status=2).stderr)
        self.assertEqual(self.started().count("2"), 1)
        self.stint(*options, "--retry")
        self.stint(*options)
        self.assertEqual(collections.Counter(self.started()), {"1": 2, "2": 3, "3": 2})

    def test_another_sweep_is_refused_and_its_file_is_kept(self):
        self.stop(3, "-r", "2", *SWEEP)
        self.stint("run", "-o", "run.json", "true")
        self.write("log.json", "step 1ms\n")
        self.write("words.json", "some words\n")
        self.write("other.json", '{"a": [1, 2]}')
        self.write("bad.json", '{"format":"stint","version":2,"ser')
        files = {path: path.read_bytes() for path in self.folder.glob("*.json")}
        same = "-o s.json --param n=1..3 './step {n}'"
        for options, cause in [
            ("-o s.json --param n=1..4 './step {n}'", "other parameters"),
            (f"{same} --exclude n=2", "other parameters"),
            ("-o s.json --param n=1..3 './step {n} x'", "other commands"),
            (f"{same} --reference true", "other commands"),
            *((f"{same} {other}", "other hooks") for other in
              ["-p true", "--env A=1", "--set-label a=b", "--sample", "--pattern '(?<value>1)'", "--output pipe", "-n x"]),
            ("-o run.json true", "no sweep"),
            ("-o log.json true", "not a sweep's"),
            ("-o words.json true", "not a sweep's"),
            ("-o other.json true", "not a sweep's"),
            ("-o bad.json true", "ends too soon"),
            ("-o s.csv true", "-o FILE.json"),
            ("-o s-%t.json true", "new file each time"),
        ]:
            with self.subTest(options):
                self.assertIn(cause, self.stint("sweep", "--resume", *shlex.split(options), status=2).stderr)
        self.assertEqual(len(self.started()), 3)
        self.assertEqual({path: path.read_bytes() for path in self.folder.glob("*.json")}, files)

    def test_a_full_disk_stops_the_sweep_and_loses_nothing_saved(self):
        options = ["sweep", "--resume", "-r", "100", *SWEEP]
        done = self.execute("prlimit", "--fsize=200000", STINT, *options, status=2)
        self.assertRegex(done.stderr, "cannot write s.json: File too large; the sweep stops here, and --resume")
        saved = sum(self.counts())
        self.assertEqual(saved, len(self.started()) - 1)
        self.execute("prlimit", "--fsize=100000", STINT, *options, status=2)
        self.assertEqual(sum(self.counts()), saved)
        self.stint(*options)
        self.assertEqual(self.counts(), [100, 100, 100])
