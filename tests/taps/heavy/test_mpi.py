"""Profiles from the ranks of a real MPI job."""

import json
from pathlib import Path

from harness import BUILD, LOCAL_MPI, ROOT, STINT, not_emulated
from support import RankCase

MPIRUN = "mpirun", "-n", "4"
RANKS = "./ranks"


@not_emulated("Open MPI is this machine's own")
class OpenMpi(RankCase):
    def setUp(self):
        super().setUp()
        self.execute("mpicc", f"-I{ROOT}/include", Path(__file__).with_name("ranks.c"), f"-L{BUILD}/lib",
                     f"-Wl,-rpath,{BUILD}/lib", "-lstint", "-o", RANKS)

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

    def test_spawned_ranks_have_files_of_their_own(self):
        # Open MPI 4 does not share memory between two jobs.
        over_loopback = "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"
        self.execute(*MPIRUN, *over_loopback, RANKS, "spawn", env={"STINT_OUTPUT": "p.json"})
        self.check(self.files("p-?.json"))
        self.assertEqual(self.figures(self.files("p-?-spawned-*.json"), "sum,wall,threads"), ["10", "5", "2"])

    def test_one_run_around_the_launcher(self):
        self.stint("run", "-o", "p.json", "--", *MPIRUN, RANKS)
        self.check(["p.json"])
