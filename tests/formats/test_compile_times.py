"""SPEC, OptSched, PlaidML and SHOC."""

from scanning import FormatCase


def build(name, seconds, tune="base", failed=False):
    text = f"  Building {name} {tune} gcc default: (build_{tune}_gcc.0000)\ngcc -c -O2 a.c\n"
    if seconds is not None:
        text += f"  Elapsed compile for '{name}': 00:{seconds // 60:02}:{seconds % 60:02} ({seconds})\n"
    return text + (f"*** Error building {name} {tune}\n" if failed else "")


def start(tool="runcpu"):
    return f'{tool} v6612 started at 2021-03-04 10:00:00 on "host"\n'


def finish(seconds, tool="runcpu"):
    return f"{tool} finished at 2021-03-04 10:05:00; {seconds} total seconds elapsed\n"


def block(begin, end, name="f:0"):
    text = f'EVENT: {{"event_id": "ProcessDag", "name": "{name}", "num_instructions": 9, "time": {begin}}}\n'
    text += f'INFO: text (Time = {begin} ms)\nEVENT: {{"event_id": "HeuristicResult", "cost": 3, "time": {begin}}}\n'
    return text + (f'EVENT: {{"event_id": "ScheduleVerifiedSuccessfully", "time": {end}}}\n' if end is not None else "")


class Spec(FormatCase):
    def test_builds_by_tune_and_status_and_failures_stay_out_of_the_total(self):
        log = (
            start()
            + build("502.gcc_r", 74)
            + "  Building CXX object a.o\n  Up to date 505.mcf_r base x\n"
            + build("502.gcc_r", 90, "peak")
            + build("557.xz_r", 7, failed=True)
            + finish(180)
            + finish(182)
        )
        self.assertEqual(
            self.scan(log, metric="compile", labels=("tune", "status")),
            {
                ("base", "ok", "502.gcc_r"): (1, 74000),
                ("peak", "ok", "502.gcc_r"): (1, 90000),
                ("base", "failed", "557.xz_r"): (1, 7000),
            },
        )
        self.assertEqual(self.total(metric="compile"), 164000)

    def test_only_the_last_elapsed_line_of_each_invocation_counts(self):
        two_suites = start() + build("502.gcc_r", 1) + finish(10) + build("519.lbm_r", 2) + finish(20) + finish(31)
        log = two_suites + start() + finish(3) + finish(4) + build("403.gcc", 5) + finish(6, "runspec")
        self.assertEqual(self.scan(two_suites, metric="elapsed"), {"runcpu": (1, 31000)})
        self.assertEqual(
            self.scan(two_suites + start() + finish(3) + finish(4), metric="elapsed"), {"runcpu": (2, 35000)}
        )
        self.assertEqual(len(self.scan(log, metric="compile")), 3)

    def test_elapsed_stands_in_for_a_lone_untimed_build(self):
        log = (
            build("401.bzip2", None)
            + finish(12, "runspec")
            + build("505.mcf_r", None)
            + finish(3)
            + finish(4)
            + build("557.xz_r", None, failed=True)
            + finish(9)
        )
        self.assertEqual(
            self.scan(log, metric="compile", labels=("status",), warns="401.bzip2 .*whole invocation"),
            {("ok", "401.bzip2"): (1, 12000), ("ok", "505.mcf_r"): (1, 4000), ("failed", "557.xz_r"): (1, 9000)},
        )

    def test_the_first_release_of_cpu2006_names_the_workload_before_the_tune(self):
        log = 'runspec started at Mon Apr 14 22:14:38 2014 on "host"\n'
        log += build("401.bzip2", 4, "ref base") + build("401.bzip2", 6, "test peak") + finish(30, "runspec")
        self.assertEqual(
            self.scan(log, metric="compile", labels=("tune",)),
            {("base", "401.bzip2"): (1, 4000), ("peak", "401.bzip2"): (1, 6000)},
        )
        self.assertEqual(self.stint("split", "input.log", "--into", "pieces").stdout.count("401.bzip2"), 2)

    def test_several_untimed_builds_are_reported(self):
        log = start() + build("502.gcc_r", None) + build("505.mcf_r", None) + finish(40)
        self.assertEqual(self.scan(log, metric="compile", warns=r"input.log:2: 2 lines .*Building 502.gcc_r"), {})

    def test_a_cut_time_is_no_sample(self):
        log = build("403.gcc", 74) + build("429.mcf", 125)[:-3]
        self.assertEqual(self.scan(log, metric="compile", warns="gave no sample"), {"403.gcc": (1, 74000)})

    def test_builds_across_chunks_with_any_number_of_jobs(self):
        noise = "gcc -c -o x.o -O2 x.c\n" * 700
        log = "".join(
            build("403.gcc", n).replace("gcc -c", noise + "gcc -c")
            + noise
            + ("*** Error building 403.gcc\n" if n % 3 == 0 else "")
            for n in range(120)
        )
        for jobs in "1", "3":
            self.assertEqual(
                self.scan(log, "--jobs", jobs, metric="compile", labels=("status",)),
                {("ok", "403.gcc"): (80, 4800000), ("failed", "403.gcc"): (40, 2340000)},
            )


class OptSched(FormatCase):
    def test_blocks_belong_to_the_benchmark_that_is_being_built(self):
        log = (
            build("403.gcc", None)
            + block(17, 20)
            + block(0, 5, 'op"<, \\"time": 9}')
            + build("429.mcf", 1)
            + block(1, 1)
        )
        self.assertEqual(self.scan(log, "--as", "optsched", metric="schedule"), {"403.gcc": (2, 8), "429.mcf": (1, 0)})

    def test_blocks_by_the_fields_of_their_events(self):
        def described(name, size, time, extra=""):
            return (
                f'EVENT: {{"event_id": "ProcessDag", "name": "{name}", "num_instructions": {size}, "time": 0}}\n'
                f'EVENT: {{"event_id": "ScheduleVerifiedSuccessfully", "time": {time}}}\n{extra}'
            )

        best = 'EVENT: {"event_id": "BestResult", "name": "other", "optimal": true, "time": 9}\n'
        log = build("403.gcc", None) + described("f:0", 12, 3)
        log += described('op"<, a:1', 90, 45, best) + described("g:0", 90, 5)

        def scan(*options, **rest):
            return self.scan(log, "--as", "optsched", *options, metric="schedule", **rest)

        self.assertEqual(scan("--name", "name", "--top", "1"), {'403.gcc;op"<, a:1': (1, 45)})
        self.assertEqual(scan("--label", "num_instructions", "--where", "num_instructions=90"), {"403.gcc": (2, 50)})
        self.assertEqual(
            scan("--label", "BestResult", "--label", "BestResult.optimal", labels=("BestResult", "BestResult.optimal")),
            {("yes", "true", "403.gcc"): (1, 45), ("", "", "403.gcc"): (2, 8)},
        )
        self.assertEqual(scan("--label", "size", warns="no event is called 'size'"), {"403.gcc": (3, 53)})

    def test_without_spec_the_file_is_the_name(self):
        self.assertEqual(self.scan(block(2, 9), name="logs/kernel.log", metric="schedule"), {"kernel.log": (1, 7)})

    def test_unended_blocks_and_broken_events_are_counted(self):
        torn = 'EVENT: {"event_id": "ProcessDag", "name": "g' + block(50, 90)
        log = block(1, 2) + block(3, None) + torn + block(10, 14) + block(7, None)
        self.assertEqual(
            self.scan(log, metric="schedule", warns="input.log:5: 3 lines .*has no end"), {"input.log": (2, 5)}
        )
        self.assertIn("--strict", self.refusal(log, "--strict"))


class PlaidML(FormatCase):
    LOG = (
        "Running 1024 examples with resnet50, batch size 1, on backend plaid\n"
        "\033[36m\033[1mExample finished, elapsed: 2.500s (compile), 40.125s (execution)\n\033[0m\n"
        " Running 64 examples with vgg16, batch size 16\n"
        " Example finished, elapsed: 7.25 (compile), 3.5 (execution), 0.05 (execution per example)\n"
    )

    def test_both_wordings(self):
        self.assertEqual(self.scan(self.LOG, metric="compile"), {"resnet50": (1, 2500), "vgg16": (1, 7250)})
        self.assertEqual(self.scan(self.LOG, metric="execution"), {"resnet50": (1, 40125), "vgg16": (1, 3500)})
        self.assertEqual(self.total(metric="compile"), 9750)

    def test_it_wins_over_the_scheduler_that_writes_into_its_log(self):
        self.assertEqual(len(self.scan(block(1, 2) + self.LOG, metric="compile")), 2)


class Shoc(FormatCase):
    def test_each_file_is_one_sum(self):
        line = "Finished compiling; total ns = {}\n".format
        self.write("Logs/dev0_FFT.err", line(1500000) + block(1, 2) + line(2500000))
        self.write("Logs/dev0_Stencil2D.err", line(7000000))
        self.write("Logs/dev0_FFT.log", "Chose device: name='gfx906' index=0\n")
        self.assertEqual(
            self.scan(None, "--as", "shoc", name="Logs/*.err", metric="compile"), {"FFT": (1, 4), "Stencil2D": (1, 7)}
        )
        self.assertEqual(
            self.scan(None, name="Logs", metric="compile", warns="^$|left out"), {"FFT": (1, 4), "Stencil2D": (1, 7)}
        )

    def test_it_wins_however_much_the_scheduler_wrote_first(self):
        self.write("Logs/dev0_FFT.err", block(1, 2) * 3000 + "Finished compiling; total ns = 2000000\n")
        self.assertEqual(self.scan(None, name="Logs/dev0_FFT.err", metric="compile"), {"FFT": (1, 2)})
