"""Choosing, pooling and ordering rows."""

import json

from profiles import MS, Profile, ViewCase, simulation


def study():
    profile = Profile("scan")
    for ship, threads, step in ("sphere", 10, 10), ("aurora", 2, 50), ("sphere", 2, 20):
        labels = {"ship": ship, "threads": threads, "file": f"{ship}-{threads}.log"}
        profile.add("step", [step * MS] * 2, **labels).add("a:b", [MS] if ship == "sphere" else [], **labels)
    profile.orders["ship"] = ["sphere", "aurora"]
    return profile


class Options(ViewCase):
    def names(self, profile, *options):
        return [line.split(",time,")[0] for line in self.figures(profile, "count", "--metric", "time", *options)]

    def test_a_label_named_threads_keeps_its_header_in_a_table(self):
        profile = Profile().zone("work", [MS], threads=1).zone("work", [MS], threads=2).zone("work", [MS], thread=2, threads=2)
        header = self.lines(profile)[0].split()
        self.assertEqual((header[0], header.count("threads"), "imbalance" in header), ("threads", 1, True))

    def test_labels_follow_the_given_order_or_else_the_natural_one(self):
        self.assertEqual(self.names(study(), "--filter", "step"), ["sphere,2,step", "sphere,10,step", "aurora,2,step"])
        profile = Profile("scan")
        for value in "n10", "0.5", "n2", "1e3", "0.25", "-1":
            profile.add("a", [1], size=value)
        self.assertEqual(self.names(profile), ["-1,a", "0.25,a", "0.5,a", "1e3,a", "n2,a", "n10,a"])

    def test_by_and_merge(self):
        step = ["--filter", "step"]
        self.assertEqual(self.names(study(), *step, "--merge", "threads"), ["sphere,step", "aurora,step"])
        self.assertEqual(self.figures(study(), "count,sum", *step, "--by", "none"), ["step,time,ms,6,160"])
        self.assertEqual(self.names(study(), *step, "--by", "none,threads"), ["2,step", "10,step"])
        self.assertEqual(self.names(simulation(), "--by", "thread", "--filter", "work"), ["2,step;work", "3,step;work"])

    def test_where(self):
        self.assertEqual(self.names(study(), "--where", "ship=s*", "--where", "threads=2"), ["sphere,2,a:b", "sphere,2,step"])
        self.assertEqual(len(self.names(study(), "--where", "ship=sphere", "--where", "ship=aurora")), 6)
        self.assertEqual(self.names(simulation(), "--where", "thread=1"), ["step", "step;waves"])

    def test_where_takes_bounds(self):
        profile = Profile("scan")
        for size in "-1", "5", "10", "1e2", "large":
            profile.add("step", [MS], size=size, **{"pair<int>": "yes"})
        profile.add("step", [MS], **{"pair<int>": "no"})
        for conditions, sizes in ((["size>=10"], "10 1e2"), (["size>10"], "1e2"), (["size<5"], "-1"), (["size<=5.0"], "-1 5"),
                                  (["size>-1", "size<100"], "5 10"), (["size=5", "size=1*", "size>5"], "10 1e2"),
                                  (["pair<int>=yes", "size<0"], "-1")):
            options = [word for condition in conditions for word in ("--where", condition)]
            found = [name.split(",")[0] for name in self.names(profile, *options, "--merge", "pair<int>")]
            self.assertCountEqual(found, sizes.split(), conditions)

    def test_filter_keeps_shares_and_totals_what_it_covers(self):
        self.assertEqual(self.figures(simulation(), "sum,share", "--metric", "time", "--filter", "^wa(ves)?$", "--total"),
                         ["step;waves,time,ms,30,0.15", "total,time,ms,30,0.15"])
        profile = Profile().zone("a", [5 * MS], nested=2 * MS).zone("a/b", [2 * MS]).zone("c", [MS])
        self.assertEqual(self.figures(profile, "sum", "--filter", "^a$", "--total"), ["a,time,ms,5", "total,time,ms,5"])

    def test_patterns_match_characters_and_not_bytes(self):
        profile = Profile().zone("é", [1], node="ü").zone("ab", [1], node="ü").zone("é", [1], node="xy")
        self.assertEqual(self.names(profile, "--filter", "^.$", "--where", "node=?"), ["ü,é"])

    def test_sort_and_top(self):
        self.assertEqual(self.names(simulation(), "--sort", "self"), ["step", "step;work", "step;waves"])
        self.assertEqual(self.names(simulation(), "--sort", "self", "--top", "1"), ["step;work"])
        self.assertEqual(self.names(simulation(), "--flat"), ["work", "step", "waves"])
        self.assertEqual(self.names(simulation(), "--flat", "--sort", "name"), ["step", "waves", "work"])
        self.assertEqual(self.names(study(), "--top", "1"), ["aurora,2,step", "sphere,2,step", "sphere,10,step"])

    def test_totals_leave_out_what_is_outside(self):
        profile = Profile("scan").add("gcc", [30 * MS], tune="base").add("mcf", [10 * MS], tune="base")
        profile.add("gcc", [5 * MS], tune="peak", fields={"outside_total": True}).add("mcf", [20 * MS], tune="peak")
        self.assertEqual(self.figures(profile, "sum,share", "--total"),
                         ["base,gcc,time,ms,30,0.75", "base,mcf,time,ms,10,0.25", "base,total,time,ms,40,1",
                          "peak,gcc,time,ms,5,", "peak,mcf,time,ms,20,1", "peak,total,time,ms,20,1", ",total,time,ms,60,1"])
        self.assertEqual(self.figures(profile, "sum,share", "--total", "--by", "none"),
                         ["gcc,time,ms,35,0.5", "mcf,time,ms,30,0.5", "total,time,ms,60,1"])

    def test_peaks_and_values_have_no_total(self):
        profile = Profile().zone("a", [7], metric="max_rss", unit="B").zone("b", [9], metric="max_rss", unit="B")
        self.assertEqual(self.figures(profile, "max,share", "--total"), ["a,max_rss,B,7,", "b,max_rss,B,9,"])

    def test_auxiliary_metrics_are_shown_only_by_name(self):
        profile = Profile("bench").add("a", [MS]).add("a", [2 * MS], metric="point", auxiliary=True, point_size=8)
        self.assertEqual(self.figures(profile, "max"), ["a,time,ms,1"])
        self.assertEqual(self.figures(profile, "max", "--metric", "point"), ["8,a,point,ms,2"])

    def test_columns(self):
        done = self.report(study(), "--column", "fps=step:rate", "--column", "ship=a:b:median", "--unit", "ms",
                           "--format", "csv", "--delimiter", "|")
        self.assertEqual(done.stdout.splitlines(),
                         ["label.ship|threads|fps|ship", "sphere|2|50|1", "sphere|10|100|1", "aurora|2|20|"])
        self.assertRegex(done.stderr, r"^stint: warning: 'a:b' has no samples in aurora-2.log \(ship=aurora threads=2\).*\n$")
        self.assertEqual(self.csv(study(), "--column", "t=step:sum", "--unit", "ms", "--top", "1", "--total"),
                         ["ship,threads,t", "aurora,2,100", "total,,160"])

    def test_an_absent_column_has_one_warning_and_none_under_missing(self):
        self.write("a.csv", "name,n,time (ms)\nrare,0,1\n" + "".join(f"step,{n},1\n" for n in range(100)))
        options = ["scan", "a.csv", "--label", "n", "--column", "a=step:sum", "--column", "b=rare:sum", "--column", "c=rare:max"]
        self.assertRegex(self.stint(*options).stderr, r"^stint: warning: 'rare' has no .*\(n=1\) and in 98 more lines.*\n$")
        self.assertEqual(self.stint(*options, "--missing", "").stderr, "")

    def test_a_column_names_a_last_name_a_detail_or_a_path(self):
        profile = Profile().zone(("a", ("loop", "static")), [MS]).zone(("b", ("loop", "dynamic")), [2 * MS])
        profile.counter("b", "n", 7)
        columns = ["all=loop:sum", "one=loop (static):sum", "path=b;loop (dynamic):sum", "n=b:sum@n"]
        self.assertEqual(self.csv(profile, "--unit", "ms", *(f"--column={column}" for column in columns)),
                         ["all,one,path,n", "3,1,2,7"])

    def test_mistakes_name_the_cause_and_the_choices(self):
        for options, *words in [
                (["--stats", "count,medain"], "medain", "median"), (["--stats", "p101"], "p101"),
                (["--format", "xml"], "csv"), (["--unit", "h"], "ms"), (["--filter", "("], "regex"),
                (["--by", "shp"], "shp", "ship"), (["--where", "node=a"], "node", "threads"), (["--where", "a"], "LABEL=GLOB"),
                (["--where", "threads>many"], "LABEL=GLOB"),
                (["--metric", "cpu"], "cpu", "time"), (["--across", "rank"], "rank"), (["--column", "a=b"], "NAME:STAT"),
                (["--stats", "speedup"], "--speedup"), (["--top", "0"], "at least 1"), (["--digits", "18"], "17"),
                (["--delimiter", "ab"], "one"), (["--column", "a=b:sum", "--stats", "sum"], "--stats"),
                (["--by", "ship", "--merge", "ship"], "both"), (["-o", "no/such/folder.csv"], "no/such/folder.csv"),
                (["-o", "."], "directory"), (["-o", "%z"], "%")]:
            with self.subTest(options):
                self.refused(study(), options, *words)

    def test_files_take_their_format_from_the_extension(self):
        profile = simulation()
        profile.facts["program"] = profile.runs["1"]["program"] = "/bin/sim"
        self.report(profile, "--top", "1", "-o", "%e.CSV", "-o", "a.md", "-o", "a.tsv", "-o", "a.out", "-o", "a.gbench.json")
        for name, start in ("sim.CSV", "name,"), ("a.md", "| name"), ("a.tsv", "name\t"), ("a.out", "name  "):
            self.assertTrue((self.folder / name).read_text().startswith(start), name)
        self.assertIn("benchmarks", json.loads((self.folder / "a.gbench.json").read_text()))

    def test_a_view_never_changes_the_saved_profile(self):
        self.report(simulation(), "-o", "plain.json")
        self.report(simulation(), "-o", "viewed.json", "--flat", "--by", "none", "--top", "1", "--unit", "cycles",
                    "--filter", "work", "--metric", "time", "--total")
        self.assertIn("no metric 'tim'", self.report(simulation(), "-o", "mistaken.json", "--metric", "tim", status=2).stderr)
        self.assertEqual(len({(self.folder / f"{name}.json").read_text() for name in ("plain", "viewed", "mistaken")}), 1)

    def test_a_regex_that_would_exhaust_memory_is_refused(self):
        for regex in "((a{200}){200}){200}", "a{1,32767}", "(" * 60000 + ")" * 60000:
            self.refused(study(), ["--filter", regex], "a regex may have")
        self.assertEqual(self.names(simulation(), "--filter", "^(w[a-z]{2,100}){1,10}k$"), ["step;work"])

    def test_deep_recursion(self):
        profile = Profile()
        for depth in range(1, 1025):
            profile.zone(("f",) * depth, [(1025 - depth) * MS], nested=(1024 - depth) * MS)
        self.assertEqual(self.figures(profile, "count,sum,self", "--flat"), ["f,time,ms,1024,1024,1024"])
        lines = self.lines(profile, "--all")
        self.assertIn("[1024] f", lines[1024])
        self.assertLess(max(map(len, lines)), 160)

    def test_report_takes_scan_options_for_logs_beside_profiles(self):
        self.write("a.log", "step 1500\n")
        self.assertEqual(self.figures(Profile("scan").add("step", [2 * MS]), "count,sum", "a.log", "--input-unit", "us"),
                         ["step,time,ms,2,3.5"])

    def test_a_sweep_s_command_brings_no_empty_column_of_notes(self):
        profile = Profile("sweep").add("make", [MS], fields={"outside_total": True})
        self.assertEqual(self.lines(profile, "--stats", "count")[0].split(), ["name", "count"])
        self.assertIn("not in total", self.lines(profile, "--stats", "count", "--total")[1])
