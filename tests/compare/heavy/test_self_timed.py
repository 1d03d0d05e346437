"""Paired runs of real benchmark programs of other kinds. Where they can, they report times that the test chose."""

import json

from harness import Case

GOOGLE = """
#include <benchmark/benchmark.h>
#include <cstdio>
#include <cstdlib>
static void count(benchmark::State &state) {
    std::puts("noise {");
    for (auto _ : state)
        state.SetIterationTime(std::atof(std::getenv("COST")));
    if (state.range(0) == 2 && std::getenv("CRASH"))
        std::abort();
    state.SetLabel(std::getenv("BENCHMARK_MIN_TIME"));
}
BENCHMARK(count)->UseManualTime()->Arg(1)->Arg(2);
BENCHMARK_MAIN();
"""

GO = """
package m
import ("flag"; "fmt"; "os"; "testing")
func TestNothing(t *testing.T) {}
func BenchmarkCount(b *testing.B) {
    os.WriteFile(os.Getenv("LOG"), []byte(fmt.Sprint(flag.Lookup("test.benchtime").Value)), 0o644)
    for i := 0; i < b.N; i++ { os.Getwd() }
    b.ReportMetric(%d, "ns/op")
}
"""

CATCH = """
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
TEST_CASE("sums") { BENCHMARK("count") { return std::string(100, 'x'); }; }
"""


class SelfTimed(Case):
    def gating(self, *arguments, status, **options):
        done = self.stint("compare", "--run", "--format", "json", *arguments, status=status, **options)
        return [row for row in json.loads(done.stdout)["rows"] if row["gates"] and row["kind"] not in ("total", "geomean")]

    def assert_idle(self, command, **options):
        self.assertIn("runs no benchmark", self.stint("compare", "--run", command, command, status=2, **options).stderr)

    def test_google_benchmark(self):
        self.execute("c++", self.write("b.cc", GOOGLE), "-lbenchmark", "-o", "b")
        (self.folder / "tmp").mkdir()
        two = "./b --benchmark_filter=/1; ./b --benchmark_filter=/2"
        for command, options in [("./b", []), ("./b", ["--as", "gbench"]), ("./b --benchmark_format=json", []),
                                 ("./b --benchmark_format=csv", []), ("./b --benchmark_out=own.json", []), (two, [])]:
            with self.subTest(command=command, options=options):
                rows = self.gating(f"export COST=0.0100123; {command}", f"export COST=0.0200456; {command}", "-r", "2",
                                   *options, status=1, env={"TMPDIR": "tmp"})
                self.assertEqual([(row["name"], row["verdict"], round(row["new"])) for row in rows],
                                 [(f"count/{size}/manual_time", "slower", 20045600) for size in (1, 2)])
        for end in "> /dev/null", "| tail -n 1":
            old, new = (f"COST={cost} ./b --benchmark_filter=/1; COST=0.01 ./b --benchmark_filter=/2 {end}" for cost in (0.01, 0.02))
            self.assertEqual(self.gating(old, new, "-r", "4", status=1)[0]["name"], "count/1/manual_time")
        for new, message in ("CRASH=1 ./b | cat", "did not finish its results"), ("./b > log", "hides the output"):
            self.assertIn(message, self.stint("compare", "--run", "--env", "COST=0.01", "./b | cat", new, status=2).stderr)
        self.assert_idle("./b --benchmark_filter=absent")
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_google_benchmark_gives_all_digits_and_keeps_the_users_time(self):
        self.execute("c++", self.write("b.cc", GOOGLE), "-lbenchmark", "-o", "b")
        command = "./b --benchmark_time_unit=ms >> log; tail -n 20 log"
        self.stint("compare", "--run", "-r", "1", "--env", "COST=0.0100123", "--env", "BENCHMARK_MIN_TIME=0.03", command,
                   command, "-p", ": > log", "-o", "out.json", status=3)
        self.assertEqual(round(json.loads((self.folder / "out.json").read_text())["rows"][0]["new"]), 10012300)
        self.assertRegex((self.folder / "log").read_text(), r" 10\.0 ms .* 0\.03\n")

    def test_go(self):
        environment = {"GOCACHE": str(self.folder / "cache"), "GOPROXY": "off", "GOFLAGS": "-vet=off", "GOMAXPROCS": "1",
                       "LOG": str(self.folder / "log")}
        for side, cost in ("old", 1234), ("new", 2345):
            self.write(f"{side}/go.mod", "module m\n")
            self.write(f"{side}/m_test.go", GO % cost)
            self.execute("sh", "-c", f"cd {side} && go test -c", env=environment)
        for command, length in [("{}/m.test", "50ms"), ("{}/m.test -test.bench=. -test.benchtime=3x", "3x"),
                                ("cd {} && go test -bench .", "50ms")]:
            with self.subTest(command):
                rows = self.gating(command.format("old"), command.format("new"), "-r", "2", status=1, env=environment)
                self.assertEqual([(row["name"], row["old"], row["new"]) for row in rows], [("BenchmarkCount", 1234, 2345)])
                self.assertEqual((self.folder / "log").read_text(), length)
        self.assert_idle("old/m.test -test.bench absent", env=environment)
        self.assert_idle("cd old && go test -bench absent", env=environment)
        rows = self.gating(*["old/m.test -test.run=."] * 2, "-r", "1", status=3)
        self.assertEqual([row["name"] for row in rows], ["(command)"])

    def test_catch2(self):
        self.execute("c++", self.write("c.cc", CATCH), "-o", "c")
        self.assertEqual([row["name"] for row in self.gating("./c", "./c", "-r", "1", status=3)], ["count"])
        self.assert_idle("./c absent")
