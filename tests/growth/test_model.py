"""--model and --predict through the command, on planted laws."""

import json
import math
import random
import xml.etree.ElementTree as tree

from harness import Case
from planted import MS, Profile

SIZES = [1000 * 2**i for i in range(6)]
PHASES = {"read": lambda n: 3 * MS + 4000 * n, "sort": lambda n: 100 * n * math.log2(n), "join": lambda n: n * n / 200}


def program(noise=0.01, **labels):
    """Its smallest phase is the largest at 100 times the size."""
    chance, profile = random.Random(2), Profile()
    for size in SIZES:
        for run in range(5):
            times = {name: round(law(size) * chance.gauss(1, noise)) for name, law in PHASES.items()}
            own = {"size": size, "run": f"{size}.{run}", **{key: value(size) for key, value in labels.items()}}
            profile.zone("main", [sum(times.values())], nested=sum(times.values()), **own)
            for name, time in times.items():
                profile.zone(f"main/{name}", [time], **own)
    return profile


class Model(Case):
    def laws(self, profile, *options):
        rows = self.rows("report", self.write("p.json", profile.text()), *options)
        self.assertEqual(len({row["name"] for row in rows}), len(rows))
        return {row["name"].split(";")[-1]: row for row in rows}

    def logs(self, label, values, law):
        for value in values:
            self.write(f"{value}.log", f"solve {law(value):.3f}ms\n")
        return "scan", f"{{{label}}}.log"

    def assert_covers(self, row, nanoseconds):
        self.assertLessEqual(float(row["predicted.low"]), nanoseconds / 1e9)
        self.assertGreaterEqual(float(row["predicted.high"]), nanoseconds / 1e9)
        self.assertAlmostEqual(float(row["predicted"]) * 1e9 / nanoseconds, 1, delta=0.05)

    def test_each_phase_has_its_law_and_its_future(self):
        rows = self.laws(program(), "--predict", "size=3.2e6", "--total")
        self.assertEqual([(rows[name]["growth"], rows[name]["exponent"], rows[name]["log_exponent"]) for name in PHASES],
                         [("linear", "1", "0"), ("n log n", "1", "1"), ("quadratic", "2", "0")])
        self.assertNotIn("size", rows["main"])
        future = {name: law(3.2e6) for name, law in PHASES.items()}
        for name, time in future.items():
            self.assert_covers(rows[name], time)
            self.assertAlmostEqual(float(rows[name]["predicted.share"]), time / sum(future.values()), delta=0.01)
        for whole in "main", "total":
            self.assert_covers(rows[whole], sum(future.values()))
        self.assertRegex(self.stint("report", "p.json", "--predict", "size=3.2e6").stdout, "'join' leads with 7.%.* had 3%")
        self.assertEqual(list(self.laws(program(), "--predict", "size=3.2e6", "--flat", "--sort", "predicted.share",
                                        "--top", "1")), ["join"])

    def test_pruning_keeps_a_row_that_will_matter(self):
        self.assertNotIn("join", self.laws(program(), "--model", "size", "--min-share", "10%"))
        self.assertIn("join", self.laws(program(), "--predict", "size=3.2e6", "--min-share", "10%"))

    def test_a_label_in_step_goes_with_the_size_and_others_stay_apart(self):
        self.assertEqual(self.laws(program(cells=lambda n: n * n), "--model", "size")["join"]["exponent"], "2")
        profile = Profile()
        for power, size in [(power, size) for power in (1, 3) for size in SIZES]:
            profile.zone("f", [size**power], size=size, mode=f"m{power}", run=f"{power}.{size}")
        rows = self.rows("report", self.write("p.json", profile.text()), "--model", "size")
        self.assertEqual([(row["mode"], row["model"]) for row in rows], [("m1", "1.00 ns * n"), ("m3", "1.00 ns * n^3")])

    def test_laws_that_fall_with_threads(self):
        threads = [1, 2, 4, 8, 16, 32]
        row, = self.rows(*self.logs("threads", threads, lambda n: 200 + 800 / n), "--predict", "threads=128")
        self.assertEqual((row["model"], row["growth"], row["exponent"]), ("200 ms + 800 ms / n", "inverse", "-1"))
        self.assert_covers(row, 206.25 * MS)
        row, = self.rows(*self.logs("threads", threads, lambda n: 800 / n + 5 * n), "--predict", "threads=128")
        self.assertEqual((row["growth"], row["fit"]), ("inverse, then linear", "bends"))
        self.assert_covers(row, 646.25 * MS)

    def test_too_few_points(self):
        scan = self.logs("size", [0, 1, 2, 4], lambda n: n + 1)
        row, = self.rows(*scan, "--predict", "size=9")
        self.assertEqual((row["fit"], row["model"], row["exponent"], row["predicted"]), ("too few points", "", "", ""))
        self.assertRegex(self.stint(*scan, "--model", "size").stdout, r"(?s)not a number above 0.*too few points: a law needs")

    def test_a_bend(self):
        scan = self.logs("size", [2**i for i in range(10)], lambda n: n if n < 32 else 5 * n)
        row, = self.rows(*scan, "--model", "size")
        self.assertEqual((row["fit"], row["model"]), ("bends", "5.00 ms * n for n >= 32"))

    def test_what_no_law_explains_gets_no_prediction_and_no_leader(self):
        doubling, even = [2**i for i in range(1, 7)], range(5, 31, 5)
        for name, sizes, law in [
                ("exponential", doubling, lambda n: 2**(n / 4)), ("slow", even, lambda n: 2**(n / 4)),
                ("fibonacci", even, lambda n: 1 + 1.618**n / 1e4), ("factorial", range(3, 10), math.factorial),
                ("step", doubling, lambda n: 1 if n < 32 else 10), ("last", doubling, lambda n: 1 if n < 64 else 10),
                ("swing", doubling, lambda n: 1 + 4 * (n.bit_length() % 2)), ("saw", range(1, 11), lambda n: 1 + (n - 1) % 5),
                ("line", doubling, lambda n: 200 - n), ("even line", even, lambda n: 75 - n),
                ("zero", doubling, lambda n: max(40 - n, 0)), ("drop", doubling, lambda n: n if n < 64 else 2)]:
            with self.subTest(name):
                for size in sizes:
                    self.write(f"{name}/{size}.log", f"odd {law(size):.4f}ms\nread {50000 + 3000 * size}.001ms\n")
                scan = "scan", name + "/{n}.log", "--predict", "n=80"
                rows = {row["name"]: row for row in self.rows(*scan)}
                self.assertEqual([rows["odd"][key] for key in ("fit", "growth", "predicted", "predicted.high")],
                                 ["no law", "", "", ""])
                self.assertEqual(rows["read"]["growth"], "linear")
                self.assertNotIn("leads", self.stint(*scan).stdout)

    def test_a_variant_that_stops_at_a_smaller_size_ends_early(self):
        profile = Profile()
        for mode, count in ("long", 6), ("short", 4):
            for size in [2**i for i in range(count)]:
                profile.zone("f", [size * MS], size=size, mode=mode, run=f"{mode}{size}")
        rows = self.rows("report", self.write("p.json", profile.text()), "--model", "size")
        self.assertEqual({row["mode"]: row["fit"] for row in rows}, {"long": "good", "short": "ends early"})

    def test_a_setting_whose_values_share_no_size_keeps_its_own_law(self):
        profile = Profile()
        for size in [2**i for i in range(8)]:
            cost = 3 if size <= 8 else 1
            profile.zone("f", [size * cost * MS], size=size, cost=cost, run=size)
        rows = self.rows("report", self.write("p.json", profile.text()), "--predict", "size=1000", "--digits", "2")
        self.assertEqual({row["cost"]: row["predicted"] for row in rows}, {"1": "1.0", "3": "3.0"})

    def test_a_whole_is_not_predicted_past_an_exponential_part(self):
        profile = Profile()
        for size in range(5, 31, 5):
            profile.zone("main", [size * 1000 * MS], nested=2**(size // 2), size=size, run=size)
            profile.zone("main/search", [2**(size // 2)], size=size, run=size)
        main = self.laws(profile, "--predict", "size=100", "--all")["main"]
        self.assertEqual((main["growth"], main["fit"], main["predicted"]), ("linear", "open-ended", ""))

    def test_measured_is_the_figure_and_no_trimmed_mean(self):
        for source in "zones", "sweep", "bench":
            profile = Profile(source)
            for size in SIZES:
                for run, factor in enumerate([100, 100, 101, 106, 107]):
                    profile.add("f", [size * factor * 1000], size=size, run=f"{size}.{run}")
            rows = self.laws(profile, "--model", "size", "--stats", "measured", *["--total"] * (source == "zones"))
            self.assertEqual({row["measured"] for row in rows.values()}, {"3.232"}, source)

    def test_a_whole_is_never_predicted_below_a_part(self):
        """The part bends, so its interval reaches below the whole's own law. It may run beside another."""
        steep = lambda n: 70 * n + n * n / 100
        for beside, flat in (0, []), (1, []), (0, ["--flat"]):
            profile = Profile("sweep")
            for size in SIZES:
                labels, whole = {"size": size, "run": size}, 900 * MS + 30_000 * size
                profile.add(("./app",), [whole], **labels).add(("./app",), [whole], metric="user", **labels)
                profile.zone("steep", [round(steep(size))], **labels)
                profile.zone("level", [whole if beside else MS], thread=1 + beside, **labels)
            rows = self.laws(profile, "--predict", "size=3.2e7", "--metric", "time", "--all", *flat)
            self.assertLess(float(rows["steep"]["predicted.low"]), 900)
            self.assertGreater(float(rows["steep"]["predicted"]), 9000)
            self.assertGreaterEqual(float(rows["./app"]["predicted"]), float(rows["steep"]["predicted"]))
            self.assertEqual((rows["./app"]["growth"], rows["./app"]["fit"]), ("linear", "outgrown"))

    def test_a_wide_interval_is_not_good(self):
        scan = self.logs("size", SIZES, lambda n: n)
        near, far = (self.rows(*scan, "--predict", f"size={size}")[0] for size in (1e5, 1e30))
        self.assertGreater(float(far["predicted.high"]), 10 * float(far["predicted.low"]))
        self.assertEqual((near["fit"], far["fit"]), ("good", "too far"))

    def test_a_label_computed_from_two_follows_them(self):
        profile = Profile()
        for p, b in [(p, b) for p in (1, 2, 4, 8) for b in (100, 200)]:
            profile.zone("f", [b * p * MS], n=b * p, m=(b * p)**2, p=p, b=b, run=f"{p}.{b}")
        report = "report", self.write("p.json", profile.text())
        self.assertEqual([(row["b"], row["predicted"]) for row in self.rows(*report, "--predict", "p=10", "--digits", "2")],
                         [("100", "1.0"), ("200", "2.0")])
        self.assertEqual([float(row["efficiency"]) * int(row["p"]) for row in self.rows(*report, "--speedup", "p", "--weak")],
                         [1] * 8)

    def test_a_rate_counts_the_added_work_once(self):
        for ranks in 1, 4:
            self.write(f"{ranks}.log", f"copy: {100 * ranks} MB/s\nfps: {100 * ranks}\nown: 5 MiB/s/rank\n")
        rows = self.rows("scan", "{np}.log", "--as", "pairs", "--speedup", "np", "--weak")
        self.assertEqual([(row["speedup"], row["efficiency"]) for row in rows], [("1", "1")] * 3 + [("4", "1")] * 3)

    def test_a_wrong_baseline_costs_no_measurements(self):
        sweep = "sweep", "-r", "2", "--param", "n=1..2", "--as", "pairs", "touch ran; echo solve {n}ms", "--speedup"
        self.assertIn("no cell has n=5", self.stint(*sweep, "n=5", status=2).stderr)
        self.assertFalse((self.folder / "ran").exists())
        done = self.stint(*sweep, "zz", status=2)
        self.assertIn("no label 'zz'", done.stderr)
        self.assertRegex(done.stdout, r"solve .*2.00 ms")

    def test_a_sweep_fits_what_its_command_prints(self):
        self.write("work", 'test $1 -lt 500 && echo "solve took $(($1 * $1))us"')
        done = self.stint("sweep", "-r", "2", "--param", "n=10..640:x2", "--pattern", r"(?<name>\w+) took (?<value>\d+us)",
                          "--predict", "n=1000", "-o", "s.json", "sh work {n}", status=2)
        self.assertRegex(done.stdout, r"solve +quadratic +1.00 us \* n\^2 +2 +good +102 ms +1.00 s")
        self.assertIn("Failed runs are left out", done.stdout)
        self.assertIn("such as n", self.stint("sweep", "--param", "n=1,2", "--model", "m", "true", status=2).stderr)

    def test_benchmarks(self):
        profile = Profile("bench")
        for size in SIZES:
            profile.add("sort", [round(7 * size * math.log2(size) * factor) for factor in (0.99, 1, 1, 3)], size=size)
        self.assertRegex(self.laws(profile, "--model", "size")["sort"]["model"], r"^7.00 ns \* n \* log2\(n\)$")

    def test_rows_that_are_missing_at_the_largest_size(self):
        profile = program()
        for size in SIZES[:5]:
            profile.zone("fading", [size], size=size, run=f"{size}.0")
        profile.zone("stray", [5], size=SIZES[0], run=f"{SIZES[0]}.0")
        rows = self.laws(profile, "--model", "size")
        self.assertEqual((rows["fading"]["fit"], "stray" in rows), ("ends early", False))
        self.assertIn("smaller values are left out", self.stint("report", "p.json", "--model", "size").stdout)

    def test_the_picture_has_the_laws_and_the_predictions(self):
        self.write("p.json", program().text())
        options = "report", "p.json", "--predict", "size=3.2e6", "--format"
        texts = [node.text or "" for node in tree.fromstring(self.stint(*options, "svg", "--plot", "scaling").stdout).iter()]
        self.assertIn("main › join: quadratic", texts)
        self.assertRegex("\n".join(texts), r"size=3200000: 51\.\d s, predicted")
        self.assertIn("size=1000: 7.", "\n".join(texts))
        self.assertIn("main › join: quadratic", self.stint(*options, "html").stdout)

    def test_refusals(self):
        self.write("p.json", program(mode=lambda n: "fast").text())
        for options, words in [("--model weight", "no label 'weight'"), ("--model mode", "such as 'fast'"),
                               ("--predict size", "LABEL=VALUE"), ("--predict size=-1", "above 0"),
                               ("--model size=5", "--predict"), ("--model size --predict mode=1", "one label"),
                               ("--model size --merge size", "kept apart"), ("--stats exponent", "needs --model"),
                               ("--model size --stats predicted", "needs --predict"),
                               ("--model size --column a=main:sum", "--column")]:
            self.assertIn(words, self.stint("report", "p.json", *options.split(), status=2).stderr)
        self.assertIn("does not apply", self.stint("compare", "p.json", "p.json", "--model", "size", status=2).stderr)
