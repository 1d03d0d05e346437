"""Profiles from the ranks of a job."""

import json

from support import PROGRAMS, RankCase


class Launchers(RankCase):
    def scan(self, output, milliseconds, **env):
        self.stint("scan", self.write("node.log", f"solve {milliseconds} ms\n").name, "-o", output, env=env)

    def test_whose_number_is_the_rank(self):
        step = {"SLURM_PROCID": "1", "SLURM_STEP_NUM_TASKS": "2"}
        for env, name in [({}, "p.json"), ({"SLURM_PROCID": "0"}, "p.json"), ({"PMI_RANK": "x"}, "p.json"),
                          ({"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "1", "SLURM_PTY_PORT": "9"}, "p.json"),
                          (step, "p-1.json"), ({**step, "SLURM_PTY_PORT": "9"}, "p-1.json"),
                          ({**step, "OMPI_COMM_WORLD_RANK": "5"}, "p-5.json"), ({"PMI_ID": "6"}, "p-6.json"),
                          ({**step, "PMIX_RANK": "1", "PMI_RANK": "7"}, "p-7.json"), ({"PMIX_RANK": "8"}, "p-8.json"),
                          ({**step, "PALS_RANKID": "3"}, "p-3.json"), ({**step, "FLUX_TASK_RANK": "3"}, "p-3.json"),
                          ({**step, "ALPS_APP_PE": "3"}, "p-3.json"), ({**step, "MV2_COMM_WORLD_RANK": "3"}, "p-3.json"),
                          ({"PMI_RANK": "2", "PMI_SPAWNED": "0"}, "p-2.json")]:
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

    def test_each_launcher_names_its_jobs(self):
        """Both jobs are even, and their files come in mixed order."""
        pmi = {"PMI_SIZE": "2", "SLURM_JOB_ID": "5"}
        for rank_variable, job_variable, shared in [
                ("PMI_RANK", "PMI_JOBID", pmi), ("PMI_RANK", "FLUX_JOB_ID", pmi), ("PMI_RANK", "PALS_APID", pmi),
                ("FLUX_TASK_RANK", "FLUX_JOB_ID", {}), ("FLUX_TASK_RANK", "FLUX_JOB_ID_PATH", {"FLUX_JOB_ID": "f1"}),
                ("PALS_RANKID", "PALS_APID", {}), ("ALPS_APP_PE", "ALPS_APP_ID", {}),
                ("MV2_COMM_WORLD_RANK", "MPIRUN_ID", {"PMI_ID": "0"})]:
            for name, job, rank in ("a", 1, 0), ("b", 9, 1), ("c", 9, 0), ("d", 1, 1):
                self.scan(f"{name}-%r.json", 10 * job, **shared, **{rank_variable: str(rank), job_variable: f"5.{job}"})
            self.assertEqual(self.figures(self.files("*.json"), "imbalance,wall"), ["1", "50"], job_variable)

    def test_spawned_ranks_replace_no_file(self):
        for spawned in "0", "1", "1":
            self.scan("p-%r.json", 10, PMI_RANK="0", PMI_SIZE="1", PMI_SPAWNED=spawned)
        self.assertEqual((len(self.files("p-0-spawned-*.json")), self.files("p-?.json")), (2, ["p-0.json"]))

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
