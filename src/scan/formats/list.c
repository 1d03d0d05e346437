#include "scan/formats/formats.h"

const struct reader *const tool_readers[] = {
    &reader_trace,  &reader_gbench,      &reader_hyperfine,
    &reader_junit,  &reader_spec,        &reader_optsched,
    &reader_libff,  &reader_ninja,       &reader_gcc,
    &reader_strace, &reader_gobench,     &reader_gbench_text,
    &reader_catch2, &reader_cargo_bench, &reader_bench_slope,
    &reader_ctest,  &reader_perf_script, &reader_perf_stat,
    &reader_folded, &reader_time,        NULL,
};
