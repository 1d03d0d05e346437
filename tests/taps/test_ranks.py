"""Profiles from the ranks of a job."""

import json

from harness import LOCAL_MPI, STINT, not_emulated
from support import PROGRAMS, TapCase

MPIRUN = "mpirun", "-n", "4"
RANKS = PROGRAMS / "ranks"


class RankCase(TapCase):
    def environment(self, **extra):
        given = super().environment().items()
        return {**{key: value for key, value in given if not key.startswith(("SLURM_", "PMI", "OMPI_"))}, **extra}

    def files(self, pattern):
        return sorted(path.name for path in self.folder.glob(pattern))

    def figures(self, files, statistics, *options):
        [row] = self.rows("report", *files, "--metric", "time", "--unit", "ms", "--stats", statistics, *options)
        return [row[statistic] for statistic in statistics.split(",")]


@not_emulated("Open MPI is this machine's own")
class OpenMpi(RankCase):
    def environment(self, **extra):
        return super().environment(**LOCAL_MPI, TMPDIR=str(self.folder), **extra)

    def check(self, files):
        self.assertEqual(self.figures(files, "count,imbalance,slowest", "--across", "rank"), ["4", "2.8", "2"])
        self.assertEqual(self.figures(files, "sum,wall,threads,imbalance"), ["100", "70", "4", "2.8"])
        rows = self.rows("report", *files, "--metric", "own_rank", "--by", "rank")
        self.assertEqual([(row["rank"], row["mean"]) for row in rows], [(rank, rank) for rank in "0123"])

    def test_a_run_for_each_rank(self):
        self.execute(*MPIRUN, STINT, "run", "-o", "p-%r.json", "--", RANKS)
        self.assertEqual(self.files("p-*"), [f"p-{rank}.json" for rank in range(4)])
        self.check(self.files("p-*"))
        jobs = {json.loads((self.folder / name).read_text())["runs"][0]["job"] for name in self.files("p-*")}
        self.assertEqual(len(jobs), 1)
        self.stint("report", *self.files("p-*"), "-o", "all.json")
        self.check(["all.json"])

    def test_the_variable_alone(self):
        self.execute(*MPIRUN, RANKS, env={"STINT_OUTPUT": "p.json"})
        self.assertEqual(self.files("p*.json"), [f"p-{rank}.json" for rank in range(4)])
        self.check(self.files("p-*"))

    def test_one_run_around_the_launcher(self):
        self.stint("run", "-o", "p.json", "--", *MPIRUN, RANKS)
        self.check(["p.json"])


class Launchers(RankCase):
    def scan(self, output, milliseconds, **env):
        self.stint("scan", self.write("node.log", f"solve {milliseconds} ms\n").name, "-o", output, env=env)

    def test_whose_number_is_the_rank(self):
        step = {"SLURM_PROCID": "1", "SLURM_STEP_NUM_TASKS": "2"}
        for env, name in [({}, "p.json"), ({"SLURM_PROCID": "0"}, "p.json"), ({"PMI_RANK": "x"}, "p.json"),
                          ({"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "1", "SLURM_PTY_PORT": "9"}, "p.json"),
                          (step, "p-1.json"), ({**step, "SLURM_PTY_PORT": "9"}, "p-1.json"),
                          ({**step, "OMPI_COMM_WORLD_RANK": "5"}, "p-5.json"), ({"PMI_ID": "6"}, "p-6.json"),
                          ({**step, "PMIX_RANK": "1", "PMI_RANK": "7"}, "p-7.json"), ({"PMIX_RANK": "8"}, "p-8.json")]:
            self.stint("run", "--functions", "-o", "p.json", PROGRAMS / "calls", "tree", env=env)
            self.assertEqual(self.files("p*.json"), [name], env)
            labels = json.loads((self.folder / name).read_text())["series"][0]["labels"]
            self.assertEqual(labels.get("rank", ""), name[2:-5])
            (self.folder / name).unlink()

    def test_a_process_id_does_not_tell_machines_apart(self):
        self.stint("run", "-o", "p-%p.json", "true", env={"PMI_RANK": "3"})
        self.assertRegex(self.files("p-*")[0], r"^p-\d+-3\.json$")

    def test_logs_scanned_under_srun(self):
        for rank, milliseconds in enumerate((10, 40, 10)):
            self.scan("p.json", milliseconds, SLURM_PROCID=str(rank), SLURM_STEP_NUM_TASKS="3")
        self.assertEqual(self.figures(self.files("p-*"), "max,imbalance,slowest", "--across", "rank"), ["40", "2", "1"])

    def test_wall_is_the_median_over_jobs_of_the_busiest_rank(self):
        for step, times in enumerate([(1, 2, 30), (20, 3), (4, 5, 6, 10)]):
            for rank, milliseconds in enumerate(times):
                self.scan(f"p-%r-{step}.json", milliseconds, SLURM_PROCID=str(rank), SLURM_JOB_ID="7",
                          SLURM_STEP_ID=str(step), SLURM_STEP_NUM_TASKS=str(len(times)))
        for files in self.files("p-*"), self.files("p-*")[::-1]:
            self.assertEqual(self.figures(files, "wall,threads"), ["20", "4"])

    def test_jobs_with_no_name_are_told_apart_by_order(self):
        for launch, times in enumerate([(1, 30), (20, 3), (4, 10)]):
            for rank, milliseconds in enumerate(times):
                self.scan(f"p-%r-{launch}.json", milliseconds, PMI_RANK=str(rank), PMI_SIZE="2")
        self.assertEqual(self.figures(self.files("p-*"), "wall,threads"), ["20", "2"])

    def test_the_ranks_of_one_job_are_no_evidence_of_a_change(self):
        for side, milliseconds in ("old", 10), ("new", 20):
            for rank in range(8):
                self.scan(f"{side}.json", milliseconds + rank / 100, PMI_RANK=str(rank), PMI_SIZE="8")
        [row] = self.rows("compare", *self.files("old-*"), "--vs", *self.files("new-*"), status=3)
        self.assertEqual(row["verdict"], "unclear")
