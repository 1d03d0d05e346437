"""Writes reports and figures, and has page_checks.js use them in Chromium and Firefox."""

import json
import random
from pathlib import Path

import profiles
import stacks
from harness import BUILD, ROOT, Case

HERE = Path(__file__).resolve().parent


def awkward_profiles():
    draw = random.Random(3)
    deep = profiles.Profile()
    for depth in range(1, 1000):
        deep.add(("recurse",) * depth, [1001 - depth], nested=1000 - depth)
    deep.add((*("recurse",) * 999, "bottom"), [1])
    adopted = profiles.Profile()
    adopted.add("job", [9], thread="main")
    adopted.add("job/job", [5], thread="worker")
    return {
        "one": profiles.flat({"only": [5]}),
        "zeros": profiles.flat({"a": [0, 0], "b": [0]}),
        "many": profiles.flat({f"name {index}": [draw.randrange(1, 10**6), 10**6 + index + 10**6 * (index == 2345)]
                               for index in range(3000)}),
        "extremes": profiles.flat({"wide": [1e-9, 1, 1e100], "narrow": [1e9, 1e9 + 1], "close": [123456, 123457],
                                   "signed": [-1e6, 3], "tiny": [1e-200, 2e-200]}, unit=""),
        "skewed": profiles.flat({"large": [60_000], **{f"s{index}": [100] for index in range(20)}}),
        "bytes": profiles.flat({"small": [3, 900], "large": [5 << 20, 7 << 30]}, unit="B"),
        "crowd": profiles.simulation(threads=100, zones=2, calls=3),
        "deep": deep,
        "adopted": adopted,
        "wide": profiles.sweep([1, 2, 4, 8, 16, 32, 64, 128]),
        "long": profiles.sweep(range(1, 71)),
        "team": profiles.openmp(96),
    }


class Page(Case):
    def test_in_browsers(self):
        cases = {"tree": profiles.tree(), "simulation": profiles.simulation(zones=80, calls=30), "sweep": profiles.sweep(),
                 "slope": profiles.slope(["crc", "sha"]), "openmp": profiles.openmp(), "hostile": profiles.hostile(),
                 "compiler": profiles.compiler(), "anew": profiles.compiler(anew=True), **awkward_profiles()}
        for name, profile in cases.items():
            self.write(f"{name}.json", profile.text())
            self.stint("report", f"{name}.json", "-o", f"{name}.html", "-o", f"{name}.svg")
        for name, plot in ("hostile", "flame"), ("hostile", "histogram"), ("simulation", "histogram"), \
                          ("crowd", "threads"), ("zeros", "phases"):
            self.stint("report", f"{name}.json", "--plot", plot, "-o", f"{name}-{plot}.svg")
        self.assertIn("no total", self.stint("report", "zeros.json", "--plot", "flame", "-o", "no.svg", status=2).stderr)
        for plot in "histogram", "threads":
            self.stint("report", "tree.json", "--filter", "solve;fft", "--plot", plot, "-o", f"fft-{plot}.svg")
        self.stint("report", "tree.json", "-o", "tree.speedscope.json")
        self.stint("report", "tree.json", "-o", "tree.folded")
        self.stint("report", "tree.json", "--filter", "nothing", "-o", "empty.html")
        for extra in 0, 100:
            for name, profile in profiles.changes(extra).items():
                self.write(name, profile.text())
            self.stint("compare", "old.json", "new.json", "-o", f"changes{extra}.html", status=1)
        for side, times in ("old", (900, 70_000, 4000)), ("new", (100, 74_000, 4000)):
            self.write(f"{side}.txt", "".join(f"Benchmark{name} 100 {time} ns/op {1e6 / time:.2f} MB/s\n" for name, time in zip("ABC", times)))
        self.stint("compare", "old.txt", "new.txt", "-o", "unclear.html", status=None)
        self.write("hostile-names.json", json.dumps(profiles.HOSTILE))
        for name, text in ("sampled", stacks.profile(1, ["ran", "slept", "where", "blocks", "room"], 250)), \
                          ("zones", stacks.profile(2, ["took", "most"], sizes=["4", "16"])):
            self.stint("report", self.write(f"{name}.json", text), "-o", f"{name}.html")
        self.stint("run", "--slowest", 2, "--trace", "t.json", "-o", "traced.html", "--", BUILD / "tests/export/calls")
        self.assertLess((self.folder / "simulation.html").stat().st_size, 300_000)
        for browser in "chromium", "firefox":
            with self.subTest(browser):
                done = self.execute("node", "--test-reporter=tap", HERE / "page_checks.js", browser, status=None)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                self.assertRegex(done.stdout, r"# pass [1-9]")

    def test_scripts_are_clean(self):
        self.folder = ROOT
        self.execute(HERE.parent / "node_modules/.bin/eslint", "--config", HERE.parent / "eslint.config.js",
                     "src/export/assets", "tests/export", "benchmarks/pictures")
