#include "work.h"

#include <benchmark/benchmark.h>
#include <cstdlib>

static void tiny(benchmark::State &loop) {
    uint64_t state = 3;
    for ([[maybe_unused]] auto iteration : loop)
        state = work_step(work_step(state));
    benchmark::DoNotOptimize(state);
}
BENCHMARK(tiny);

static void compute(benchmark::State &loop) {
    uint64_t state = 3;
    const size_t steps = work_steps();
    for ([[maybe_unused]] auto iteration : loop)
        state = work_compute(state, steps);
    benchmark::DoNotOptimize(state);
}
BENCHMARK(compute);

/* The function is called again for each try at an iteration count, so the links are kept. */
static void chase(benchmark::State &loop) {
    static const work_link *link = work_make_cycle();
    const size_t steps = work_steps();
    for ([[maybe_unused]] auto iteration : loop)
        link = work_chase(link, steps);
}
BENCHMARK(chase);

BENCHMARK_MAIN();
