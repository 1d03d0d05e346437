"""--mpi on real jobs, with Open MPI and with MPICH."""

import json
import re
from collections import Counter
from pathlib import Path

from harness import LOCAL_MPI, ROOT, STINT, Case, needs_plain_build, not_emulated

HERE = Path(__file__).parent
# MPICH's UCX would also open the network's devices, and its launcher would go by the host's name.
LOCAL = {**LOCAL_MPI, "OMPI_MCA_mpi_yield_when_idle": "1", "OMPI_MCA_osc": "sm", "UCX_TLS": "self,sm",
         "UCX_LOG_LEVEL": "error"}


class Calls:
    def environment(self, **extra):
        return super().environment(**{**LOCAL, "TMPDIR": str(self.folder), **extra})

    def build(self, source, *options, output="app"):
        compiler = {"c": "mpicc", "cpp": "mpicxx", "F90": "mpifort"}[source.split(".")[1]]
        self.execute(f"{compiler}.{self.library}", "-g", "-O2", *options, HERE / source, "-o", output)

    def job(self, ranks, *command, options=(), **settings):
        return self.stint("run", "--mpi", *options, "-o", "p.json", "--", *self.launcher, "-n", ranks, *command, **settings)

    def totals(self, statistic, metric, *files):
        """By function, over all sites and ranks."""
        totals = Counter()
        for row in self.rows("report", *(files or ["p.json"]), "--metric", metric, "--stats", statistic):
            totals[row["name"].split(" (")[0]] += int(row[statistic])
        return dict(totals)

    def test_each_call_has_its_line_and_its_bytes(self):
        self.build("bytes.c")
        expected = Counter()
        for rank, function, line, size in map(str.split, self.job(3, "./app").stdout.splitlines()):
            expected[rank, function.removesuffix("_c"), int(line)] += int(size)
        profile, found = json.loads((self.folder / "p.json").read_text()), Counter()
        for series in profile["series"]:
            path = profile["paths"][series["path"]]
            if series["metric"] == "bytes":
                found[series["labels"]["rank"], path["name"], path["line"]] += series.get("sum", 0)
        self.assertGreater(len(expected), 120)
        self.assertEqual({key: found.get(key) for key in expected}, dict(expected))
        self.assertNotRegex(str(profile["paths"]), r"#\d|\.so")

    def test_fortran_s_calls_count_once(self):
        for binding in "-DHEADER", "-DMODULE", "-DF08":
            self.build("bindings.F90", binding, "-fallow-argument-mismatch", "-ffree-line-length-none")
            self.job(2, "./app")
            once = "Init Allgather Recv_init Start Send Wait Alltoallw File_open File_close Ssend Finalize".split()
            self.assertEqual(self.totals("count", "time"), {"MPI_Allreduce": 10, **{f"MPI_{name}": 2 for name in once}}, binding)
            self.assertEqual(self.totals("sum", "bytes"),
                             {"MPI_Allreduce": 120, "MPI_Allgather": 16, "MPI_Start": 32, "MPI_Send": 16, "MPI_Alltoallw": 32}, binding)
            self.assertIn("MPI_Allreduce (bindings+25)", [row["name"] for row in self.rows("report", "p.json")])
            (self.folder / "a name").unlink()

    def test_the_program_behaves_as_without_the_tap(self):
        self.build("scenes.cpp", "-fopenmp", "-DOMPI_SKIP_MPICXX")
        with self.subTest("an error handler runs once for each error"):
            self.assertEqual(self.job(1, "./app", "fail").stdout, "2 errors, 1 1\n")
            self.assertEqual(self.totals("count", "time"), {"MPI_Init_thread": 1, "MPI_Send": 1, "MPI_Bcast": 1, "MPI_Finalize": 1})
        with self.subTest("it may leave by an exception or longjmp"):
            done = self.job(1, "./app", "leave")
            self.assertEqual(done.stdout, "caught 7\n")
            self.assertEqual(self.totals("count", "time"), {"MPI_Init_thread": 1, "MPI_Barrier": 2, "MPI_Finalize": 1})
            self.assertIn("left by an exception or longjmp", done.stderr)
        with self.subTest("a call before MPI_Init"):
            plain = self.execute("./app", "early", status=None)
            self.assertNotEqual(plain.returncode, 0)
            done = self.stint("run", "--mpi", "./app", "early", status=plain.returncode)
            self.assertIn(plain.stderr.splitlines()[0], done.stderr)
        with self.subTest("threads"):
            done = self.job(2, "./app", "threads")
            self.assertEqual((self.totals("count", "time")["MPI_Sendrecv"], self.totals("sum", "bytes")), (1200, {"MPI_Sendrecv": 4800}))
            self.assertIn("added up over the threads of a rank", done.stderr)
        with self.subTest("another tool"):
            self.build("tool.c", "-shared", "-fPIC", output="tool.so")
            done = self.job(1, "./app", "fail", env={"LD_PRELOAD": str(self.folder / "tool.so")})
            self.assertEqual(done.stdout, "the tool saw it\n2 errors, 1 1\n")
            self.assertEqual(self.totals("count", "time"), {"MPI_Init_thread": 1, "MPI_Send": 1, "MPI_Bcast": 1, "MPI_Finalize": 1})

    def check_uneven(self, printed):
        first, second = map(float, re.search(r"MPI: communication takes .*: (\S+)% on rank 0, (\S+)% on rank 1\.", printed).groups())
        self.assertTrue(first > 50 and second < 30, printed)
        self.assertRegex(printed, r"MPI: the most costly call.* MPI_Allreduce \(be_uneven\+4\) at scenes.cpp:\d+")
        self.assertIn("MPI: the others wait for rank 1,", printed)

    def test_the_summary(self):
        self.build("scenes.cpp", "-fopenmp", "-DOMPI_SKIP_MPICXX")
        printed = self.job(2, "./app", "uneven", options=["--openmp"]).stderr
        self.check_uneven(printed)
        rows = self.rows("report", "p.json", "--where", "rank=0", "--unit", "ms", "--stats", "sum")
        times = [(row["name"].split(";"), float(row["sum"])) for row in rows if row["metric"] == "time"]
        # From the sums, since `self` leaves out stint's own cost and the summary does not.
        serial = sum(time if len(path) == 1 else -time for path, time in times if path[0] == "omp serial" and len(path) <= 2)
        serial *= 100 / sum(time for path, time in times if len(path) == 1)
        self.assertAlmostEqual(float(re.search(r"rank=0: (\S+)% of the time is serial", printed)[1]), serial, delta=0.1)

        done = self.execute(*self.launcher, "-n", 2, STINT, "run", "--mpi", "-o", "r.json", "--", "./app", "uneven")
        self.assertRegex(done.stderr, r"^stint: note: each rank saves its own results.*\n$")
        self.check_uneven(self.stint("report", "r-0.json", "r-1.json").stdout)

    def test_a_library_that_comes_by_dlopen(self):
        self.build("bindings.F90", "-DMODULE", "-shared", "-fPIC", "-ffree-line-length-none", output="app.so")
        self.job(2, "python3", "-Sc", "import ctypes; ctypes.CDLL('./app.so').main(0, None)")
        self.assertEqual(self.totals("sum", "bytes")["MPI_Allgather"], 16)

    def test_a_module_that_comes_late_and_tests_for_a_function(self):
        for name in "first.so", "late.so":
            self.build("weak.c", "-shared", "-fPIC", "-Wl,-z,now", output=name)
        self.job(1, "python3", "-Sc", "from ctypes import CDLL; CDLL('./first.so').start(); "
                 "CDLL('./late.so').broadcast(); CDLL('./first.so').finish()")
        self.assertEqual(self.totals("count", "time"), {"MPI_Init": 1, "MPI_Bcast": 1, "MPI_Finalize": 1})

    def test_the_table_of_functions_agrees_with_the_header(self):
        self.write("header.c", "#include <mpi.h>\n")
        header = self.execute(f"mpicc.{self.library}", "-E", "header.c").stdout
        declared = {name: text.split(",") for name, text in re.findall(r"\bint MPI_(\w+)\(([^)]*)\)", header)}
        rows = re.findall(r"X\((\w+), (\w+), ([A-Z_]+), (\d+)\)", (ROOT / "src/taps/mpi/functions.h").read_text())
        known = [row for row in rows if row[0] in declared]
        self.assertGreaterEqual(len(known), len(rows) if self.library == "mpich" else 140)
        for name, fortran_name, layout, parameters in known:
            self.assertEqual((fortran_name, int(parameters)), (name.lower(), 0 if layout == "NONE" else len(declared[name])), name)
            self.assertLess(len(declared[name]), 14)


@needs_plain_build
@not_emulated("Open MPI is this machine's own")
class OpenMpi(Calls, Case):
    library, launcher = "openmpi", ["mpirun.openmpi"]

    def test_python(self):
        script = "from mpi4py import MPI; MPI.COMM_WORLD.Allgather(MPI.IN_PLACE, bytearray(10))"
        self.job(2, "/usr/bin/python3", "-c", script)
        self.assertEqual(self.totals("sum", "bytes"), {"MPI_Allgather": 10})

    def test_a_comparison_has_a_summary_for_each_side(self):
        self.build("scenes.cpp", "-fopenmp", "-DOMPI_SKIP_MPICXX")
        command = "mpirun.openmpi -n 1 ./app threads"
        done = self.stint("compare", "--mpi", "--runs", "2", "--run", command, command, status=None)
        self.assertRegex(done.stdout, r"(?s)MPI_Sendrecv.*MPI, old: communication takes .*MPI, new: communication takes")

    def test_a_sweep_has_a_summary_for_each_cell(self):
        self.build("scenes.cpp", "-fopenmp", "-DOMPI_SKIP_MPICXX")
        done = self.stint("sweep", "--mpi", "--param", "ranks=1,2", "--runs", "1", "mpirun.openmpi -n {ranks} ./app threads")
        self.assertRegex(done.stdout, r"MPI, ranks=1: communication takes .* on rank 0\b")
        self.assertRegex(done.stdout, r"MPI, ranks=2: communication takes .* on rank 0, .* on rank 1\.\n")


@needs_plain_build
@not_emulated("MPICH is this machine's own")
class Mpich(Calls, Case):
    library, launcher = "mpich", ["mpiexec.mpich", "-launcher", "fork", "-localhost", "127.0.0.1"]
