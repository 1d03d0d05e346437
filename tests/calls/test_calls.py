"""--calls, on programs that make a known number of calls and fail if they can tell that these are timed."""

import json
import platform
import unittest

from harness import BUILD, EMULATED, Case, needs_plain_build, not_emulated, parse_csv

PROGRAMS = BUILD / "tests" / "calls"
IS_AARCH64 = EMULATED or platform.machine() == "aarch64"
BUILDS = "lazy", "now", "no_plt", "fixed"
PLAIN = {"lib_add": 5, "lib_outer": 3, "lib_outer;lib_add": 3, "lib_chosen": 3, "lib_version": 2, "lib_swap_errno": 4}


@needs_plain_build
class CallsCase(Case):
    def profile(self, regex, *command, options=()):
        """Keeps the finished process in self.done and its notes in self.notes, and returns the time rows by their paths."""
        self.done = self.stint("run", "-o", "p.json", "--calls", regex, *options, "--", *command)
        self.notes = str(json.loads((self.folder / "p.json").read_text()).get("notes", ""))
        return self.report()

    def report(self, metric="time"):
        rows = self.rows("report", "p.json", "--unit", "ms", "--metric", metric,
                         *(["--stats", "count,sum,self,overhead"] if metric == "time" else []))
        return {row["name"]: row for row in rows}

    def counts(self, regex, *command, **options):
        return {name: int(row["count"]) for name, row in self.profile(regex, *command, **options).items()}

    def check_all_builds(self, case, expected, regex="^lib_"):
        for build in BUILDS:
            with self.subTest(build):
                self.assertEqual(self.counts(regex, PROGRAMS / build, case), expected)
                self.assertNotIn("warning", self.notes)


class Binding(CallsCase):
    def test_every_way_of_binding_versions_ifuncs_and_errno(self):
        self.check_all_builds("plain", PLAIN)

    def test_only_matching_functions_and_several_regexes(self):
        self.assertEqual(self.counts("add$", PROGRAMS / "lazy", "plain", options=["--calls", "chosen"]),
                         {"lib_add": 8, "lib_chosen": 3})

    def test_plugins_with_their_constructors_and_their_own_dlsym(self):
        self.check_all_builds("plugins", {"lib_open": 1, "lib_open;lib_outer": 1, "lib_outer": 3, "plugin_work": 3, "plugin_work;lib_chosen": 3, "plugin_find_self": 3,
                                          "plugin_find_self;plugin_work": 3, "plugin_find_self;plugin_work;lib_chosen": 3},
                              "^plugin_|lib_(open|outer|chosen|missing)")

    def test_pointers_stay_equal_and_their_calls_count(self):
        self.check_all_builds("pointers", {"lib_add": 3, "lib_chosen": 1, "lib_version": 1, "lib_is_add": 1, "lib_is_pinned": 1})
        self.counts("^lib_", PROGRAMS / "no_plt", "pointers")
        self.assertIn("calls through pointers to some functions of liblibrary.so, such as lib_pinned, are not timed", self.notes)

    @unittest.skipIf(IS_AARCH64, "on AArch64 a call through the GOT looks like any other use of it")
    def test_a_slot_that_is_only_called_is_timed_although_the_library_binds_to_itself(self):
        self.write("own.c", "int own(int x) { return x + 1; }\nvoid *own_address(void) { return own; }\n")
        self.write("app.c", "int own(int);\nint main(void) { return own(own(-2)); }\n")
        self.execute("gcc", "-shared", "-fPIC", "-Wl,-Bsymbolic", "own.c", "-o", "own.so")
        self.execute("gcc", "-fno-plt", "app.c", "./own.so", "-o", "app")
        self.assertEqual(self.counts("^own$", "./app"), {"own": 2})

    def test_a_library_without_start_files_is_found_at_dlsym(self):
        self.write("bare.c", "int getppid(void);\nint bare(void) { return getppid() < 0; }\n")
        self.write("app.c", '#include <dlfcn.h>\nint main(void) { return ((int (*)(void))dlsym(dlopen("./bare.so", 1), "bare"))(); }')
        self.execute("gcc", "-shared", "-fPIC", "-nostartfiles", "bare.c", "-o", "bare.so")
        self.execute("gcc", "app.c", "-o", "app")
        self.assertEqual(self.counts("^(bare|getppid)$", "./app"), {"bare": 1, "bare;getppid": 1})

    @unittest.skipUnless(IS_AARCH64, "it is about AArch64")
    def test_signed_return_addresses_and_the_vector_abi(self):
        self.write("own.c", '''#include <dlfcn.h>
            __attribute__((aarch64_vector_pcs)) int wide(void) { return 0; }
            int found(void) { return 0; }
            void *find(void) { return (char *)dlsym(RTLD_DEFAULT, "found") + 1; }''')
        self.write("app.c", '''__attribute__((aarch64_vector_pcs)) int wide(void);
            char *find(void);
            int main(void) { return wide() + ((int (*)(void))(find() - 1))(); }''')
        self.execute("gcc", "-O2", "-shared", "-fPIC", "-nostartfiles", "-mbranch-protection=standard", "own.c", "-o", "own.so")
        self.execute("gcc", "app.c", "./own.so", "-o", "app")
        self.assertEqual(self.counts("^(wide|found)$", "./app"), {"found": 1})
        self.assertIn("wide is not timed, because it has a calling convention of its own", self.notes)


class Transparency(CallsCase):
    def test_arguments_and_results(self):
        for build, options, env in ("lazy", ["--trace", "t.json"], {}), ("no_plt", [], {}), ("now", [], {"STINT_CLOCK": "monotonic"}):
            self.stint("run", "-o", "p.json", "--calls", "^lib_", *options, "--", PROGRAMS / build, "values", env=env)
            counts = {name: row["count"] for name, row in self.report().items() if not name.startswith("lib_vector_")}
            self.assertEqual(counts, {f"lib_{name}": "600" for name in "reverse mixed four wide long complex vector weigh".split()})

    def test_unsafe_functions_are_left_alone_with_a_note(self):
        self.check_all_builds("unsafe", {"lib_add": 1})
        self.assertIn("lib_caller is not timed, because it looks at who called it", self.notes)
        self.assertIn("lib_last is not timed, because it has more than 256 bytes of arguments on the stack", self.notes)

    def test_longjmp_ends_the_calls_that_it_leaves_at_once(self):
        for build in "now", "no_plt":
            rows = self.profile("^lib_|jmp", PROGRAMS / build, "jumps")
            self.assertEqual({name: int(row["count"]) for name, row in rows.items()},
                             {"lib_call": 4, "lib_call;lib_call": 3, "lib_call;lib_call;lib_call": 3, "lib_call;lib_add": 3})
            self.assertLess(float(rows["lib_call"]["sum"]), 400)
            self.assertIn("__sigsetjmp is not timed, because it may return twice", self.notes)
            self.assertNotIn("switch of stacks", self.notes)

    def test_exceptions_and_the_program_s_own_zones(self):
        self.assertEqual(self.counts("^lib_|^std::runtime_error::(runtime_error|what)\\(", PROGRAMS / "objects"), {
            "round": 3, "round;lib_call": 3, "round;lib_call;lib_call": 3, "round;lib_call;lib_call;failing": 3,
            "round;lib_call;lib_call;failing;std::runtime_error::runtime_error(char const*)": 3,
            "round;lib_call;lib_add": 3, "round;std::runtime_error::what() const": 3, "round;lib_chosen": 3})
        self.assertNotIn("warning", self.notes)

    def test_cancellation(self):
        self.check_all_builds("cancel", {"lib_sleep": 1, "lib_add": 1})

    def test_fork_and_vfork(self):
        self.check_all_builds("forks", {"lib_call": 1, "lib_add": 3})
        self.check_all_builds("forks", {"lib_call": 1, "lib_call;fork": 1, "lib_add": 3}, "^lib_|^v?fork$")

    def test_threads_and_recursion(self):
        self.assertEqual(self.counts("^lib_", PROGRAMS / "lazy", "threads"),
                         {"lib_outer": 4000, "lib_outer;lib_add": 4000, **{";".join(["lib_call"] * n): 1 for n in range(1, 41)}})

    def test_stacks_that_end_near_the_call(self):
        self.counts("^lib_", PROGRAMS / "now", "fibers")
        self.assertEqual({row["name"]: row["count"] for row in self.rows("report", "p.json", "--flat")},
                         {"lib_add": "6", "lib_call": "3", "lib_chosen": "3"})
        if not EMULATED:  # where the fiber's stack may lie above the thread's
            self.assertIn("left by a switch of stacks", self.notes)

    def test_signal_handlers_leave_the_interrupted_calls_exact(self):
        counts = self.counts("^lib_", PROGRAMS / "now", "signals")
        self.assertEqual(counts["lib_add"], int(self.done.stdout.split()[0]))

    def test_a_signal_handler_may_jump_out_of_the_tap(self):
        counts = self.counts("^lib_", PROGRAMS / "lazy", "timeouts")
        self.assertEqual(sum(count for name, count in counts.items() if name.endswith("lib_outer")), 20)

    def test_a_regex_that_matches_everything(self):
        cases = "plain values unsafe pointers plugins cancel forks threads fibers".split()
        for build in BUILDS:
            with self.subTest(build):
                self.assertEqual(self.counts(".", PROGRAMS / build, *cases)["lib_swap_errno"], 4)
                self.assertNotIn("warning", self.notes)
        self.assertEqual(self.counts(".", PROGRAMS / "objects")["round;lib_chosen"], 3)
        self.assertNotIn("warning", self.notes)
        self.counts(".", "sh", "-c", "echo one | cat; echo $(echo two)")
        self.assertTrue(self.done.stdout.startswith("one\ntwo\n"))

    def test_the_tap_s_own_lookups_are_not_the_program_s_calls(self):
        self.execute("gcc", self.write("app.c", "int main(void) { return 0; }"), "-o", "app")
        self.assertEqual([name for name in self.counts(".", "./app") if "_dl_" in name or "tunable" in name], [])

    def test_matching_and_timing_leave_the_program_s_heap_alone(self):
        self.write("app.c", '''#include <dlfcn.h>
            #include <malloc.h>
            int main(void) {
                size_t before = mallinfo2().uordblks;
                return !dlsym(RTLD_DEFAULT, "getpid") || mallinfo2().uordblks != before;
            }''')
        self.execute("gcc", "app.c", "-o", "app")
        self.assertEqual(self.counts("get.id|info", "./app"), {"mallinfo2": 2})


class Figures(CallsCase):
    def test_time(self):
        self.assertGreaterEqual(float(self.profile("sleep$", PROGRAMS / "now", "sleeping")["lib_sleep;nanosleep"]["sum"]), 199)

    def test_the_tap_s_cost_is_declared(self):
        row = self.profile("^lib_", PROGRAMS / "now", "many")["lib_add"]
        self.assertGreater(float(row["overhead"]), 0)
        self.assertLess(float(row["self"]), float(row["sum"]))


class Commands(CallsCase):
    def test_with_functions(self):
        counts = self.counts("^lib_", PROGRAMS / "instrumented", "jumps", options=["--functions"])
        self.assertEqual(counts["main;jumps;lib_call;jump_within;lib_call;jump_from_deeper;lib_call;jump"], 3)
        self.assertEqual(counts["main;jumps;lib_call;jump_within;lib_add"], 3)
        self.assertNotIn("warning", self.notes)

    @not_emulated("qemu's stacks are not the program's")
    def test_samples_pass_through(self):
        self.profile("^lib_", PROGRAMS / "now", "sleeping", options=["--sample"])
        waits = {name: float(row["sum"]) for name, row in self.report("off_cpu").items()}
        whole = sum(time for name, time in waits.items() if name.startswith("lib_sleep") and name.endswith("nanosleep"))
        self.assertGreater(whole, 100, waits)
        self.assertEqual([name for name in waits if "incomplete" in name or "wrapper" in name], [])

    def test_sweep_and_compare(self):
        command = f"{PROGRAMS / 'lazy'} plain"
        self.stint("sweep", "--calls", "^lib_outer", "--runs", "2", "-o", "p.json", command)
        self.assertIn("lib_outer", self.stint("report", "p.json", "--format", "csv").stdout)
        done = self.stint("compare", "--run", "--calls", "^lib_outer", "--runs", "6", "--format", "csv", command, command, status=None)
        self.assertIn("lib_outer", [row["name"] for row in parse_csv(done.stdout)])

    def test_nothing_matches(self):
        self.assertIn("--calls saw nothing in", self.stint("run", "--calls", "^absent$", PROGRAMS / "lazy", "plain").stderr)

    def test_a_bad_regex(self):
        self.assertIn("is not a POSIX extended regex", self.stint("run", "--calls", "(", "true", status=125).stderr)
