"""The imbalance of a region that several threads start."""

import re

from support import CLANG, GCC, OpenMPCase, build, last, state


class Clang(OpenMPCase):
    compiler = CLANG

    def play(self, scene):
        """Gives the imbalance of the region and of its loop in the tree, and that of the overview."""
        self.record(build(self.compiler, "starters.c", "-pthread"), scene, env={"OMP_SCHEDULE": "static"})
        rows = [row for row in self.report("--metric", "time", "--stats", "imbalance")
                if state(row) in ("omp parallel", "omp loop") and "(job+" in last(row)]
        line = re.search(r"^omp parallel \(job.*?(?:x([\d.]+))?$", self.stint("report", "p.json").stdout, re.MULTILINE)
        self.assertEqual(len(rows), 2)
        return [float(figure) if figure else None for figure in (*(row["imbalance"] for row in rows), line[1])]

    def planted_imbalance(self):
        """From the threads' own rows, so that a late wake-up changes nothing."""
        rows = [row for row in self.report("--metric", "time", "--by", "thread") if state(row) == "omp loop"]
        worker = sum(float(row["self"]) for row in rows if row["thread"].startswith("omp-"))
        starters = sum(float(row["self"]) for row in rows) - worker
        return 2 * max(worker, starters) / (worker + starters)

    def test_starters_in_turn_are_one_member(self):
        for scene in "even", "uneven":
            for figure in self.play(scene):
                self.assertAlmostEqual(figure, self.planted_imbalance(), delta=0.1)
            self.assertNotIn("imbalance is unknown", self.done.stderr)
        self.assertRegex(self.done.stderr, r"worst imbalance is in omp loop \(job.*: the busiest thread works")

    def test_teams_with_different_threads_have_none(self):
        for scene in "together", "growing", "nested":
            self.assertEqual(self.play(scene), [None] * 3, scene)
            self.assertRegex(self.done.stderr, r"the imbalance is unknown in omp parallel \(job.*several teams")
            self.assertNotRegex(self.done.stderr, r"worst imbalance is in omp \w+ \(job")


class Gcc(Clang):
    compiler = GCC
