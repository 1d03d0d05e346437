#include "scan/formats/formats.h"

const struct reader *const tool_readers[] = {
    &reader_trace, &reader_gbench, &reader_hyperfine, &reader_spec,    &reader_optsched,    &reader_libff,
    &reader_ninja, &reader_gcc,    &reader_strace,    &reader_gobench, &reader_bench_slope, &reader_time,
    NULL,
};
