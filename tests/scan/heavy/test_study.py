"""A grid of runs becomes one wide table, which R computes too."""

import random

from harness import Case

R = """
for (path in Sys.glob("profile/*/*/*.log")) {
    samples <- read.table(path)
    kept <- lapply(split(as.numeric(samples$V2), samples$V1), function(times) times[-(1:300)])
    cat(path, sprintf("%.17g", c(median(1e6 / kept$step), median(1e6 / kept$render), median(kept$waves) / 1e3)), "\n")
}
"""


class Study(Case):
    def test_a_row_for_each_file_agrees_with_r(self):
        numbers = random.Random(1)
        short, wanted = "profile/aurora/node2/profile-opencl.log", []
        for ship in "sphere", "aurora":
            for node in "node1", "node2", "node3", "node10", "node11", "node20":
                for profile, threads in [("opencl", ""), *(("openmp", f"-{n}") for n in (1, 2, 4, 8, 10, 16)), ("sequential", "")] + [("x", "")]:
                    path = f"profile/{ship}/{node}/profile-{profile}{threads}.log"
                    self.write(path, "".join(f"{name} {numbers.randrange(1, 90000)}\n" for frame in range(numbers.randrange(320, 340))
                                             for name in ("step", "render", "waves") if (path, name) != (short, "waves") or frame < 300))
                    wanted.append((path, [ship, node, profile, threads[1:] or "1"]))

        done = self.stint("scan", "profile/{ship:sphere,aurora}/{node}/profile-{profile}[-{nthreads=1}].log",
                          "--input-unit", "us", "--skip", "300", "--unit", "ms", "--column", "fps=step:rate",
                          "--column", "drawn=render:rate", "--column", "waves=waves:median", "--format", "csv",
                          "--delimiter", "|")
        header, *rows = (line.split("|") for line in done.stdout.splitlines())
        self.assertEqual(header, ["ship", "node", "profile", "nthreads", "fps", "drawn", "waves"])
        self.assertEqual([row[:4] for row in rows], [labels for _, labels in wanted])
        self.assertIn(f"{short}: too few samples for --skip 300: waves (300)", done.stderr)

        from_r = {path: figures for path, *figures in map(str.split, self.execute("Rscript", "-e", R).stdout.splitlines())}
        for (path, _), row in zip(wanted, rows):
            for ours, theirs in zip(row[4:], from_r[path], strict=True):
                if theirs == "NA":
                    self.assertEqual((path, ours), (short, ""))
                else:
                    self.assertAlmostEqual(float(ours) / float(theirs), 1, places=12)
