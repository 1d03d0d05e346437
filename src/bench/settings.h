/* A benchmark program's command line. */
#ifndef STINT_BENCH_SETTINGS_H
#define STINT_BENCH_SETTINGS_H

#include "profile/given_labels.h"
#include "query/view.h"

enum { BENCH_RUN_LIMIT = 10000 };

/* How long a benchmark is sampled: a time, a number of iterations, or neither for the default. */
struct bench_length {
    double ns;
    uint64_t iterations;
};

/* Google Benchmark's names for what it prints. */
enum bench_google_format { GOOGLE_UNSET, GOOGLE_CONSOLE, GOOGLE_JSON, GOOGLE_CSV };
#define BENCH_GOOGLE_FORMATS "console|json|csv"

struct bench_settings {
    bool help, list, dry_run, shuffles;
    const char *filter;
    bool filter_excludes;
    struct bench_length length;
    uint64_t repetitions, processes; /* 0 where not given */
    double warmup_ns;                /* negative for "until steady" */
    double body_warmup_ns, timeout_ns, cpu_mhz;
    const char *google_filter, *google_out;
    enum bench_google_format google_format, google_out_format;
    bool prints_aggregates, reports_aggregates; /* and nothing else; the second also in google_out */
    struct given_labels labels;
    struct view view;
};

/* The settings point into `argv`. Free their view whether or not this succeeds. */
int bench_settings_parse(struct bench_settings *settings, int argc, char **argv, struct error *error);
void bench_settings_describe(struct text *help, const char *program);

#endif
