#include "bench/settings.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int bench_set_length(void *field, const char *const *values, struct error *error) {
    struct bench_length *length = field;
    *length = (struct bench_length){0};
    size_t digits = strspn(values[0], "0123456789");
    if (digits > 0 && strcmp(values[0] + digits, "x") == 0) {
        length->iterations = digits < 19 ? strtoull(values[0], NULL, 10) : 0;
        return length->iterations ? 0 : error_set(error, EINVAL, "%s is not a usable number of iterations", values[0]);
    }
    int status = option_set_duration(&length->ns, values, error);
    length->ns = fmax(length->ns, 1); /* 0 asks for as little as can be, not for the default */
    return status;
}

static int bench_set_runs(void *field, const char *const *values, struct error *error) {
    int status = option_set_count(field, values, error);
    uint64_t count = *(uint64_t *)field;
    if (status == 0 && (count < 1 || count > BENCH_RUN_LIMIT))
        return error_set(error, EINVAL, "give a number from 1 to %d", BENCH_RUN_LIMIT);
    return status;
}

static int bench_set_frequency(void *field, const char *const *values, struct error *error) {
    int status = option_set_number(field, values, error);
    double mhz = *(double *)field;
    if (status == 0 && !(mhz >= 10 && mhz <= 1e5))
        return error_set(error, EINVAL, "give the frequency in MHz, such as 3200");
    return status;
}

/* Google Benchmark takes any value for true but these. */
static int bench_set_truth(void *field, const char *const *values, struct error *error) {
    (void)error;
    static const char *const false_words[] = {"0", "f", "n", "false", "no", "off"};
    bool truth = true;
    for (size_t i = 0; values[0] && i < COUNT_OF(false_words); i++)
        truth = truth && strcasecmp(values[0], false_words[i]) != 0;
    *(bool *)field = truth;
    return 0;
}

static int bench_set_google_format(void *field, const char *const *values, struct error *error) {
    int choice = option_choose(values[0], BENCH_GOOGLE_FORMATS, error);
    if (choice >= 0)
        *(enum bench_google_format *)field = (enum bench_google_format)(GOOGLE_CONSOLE + choice);
    return choice < 0 ? choice : 0;
}

static int bench_set_time_unit(void *field, const char *const *values, struct error *error) {
    int choice = values[0][0] ? option_choose(values[0], "ns|us|ms|s", error) : 0;
    if (choice >= 0 && values[0][0])
        *(enum view_unit *)field = (enum view_unit)(VIEW_UNIT_NS + choice);
    return choice < 0 ? choice : 0;
}

static int bench_set_context(void *field, const char *const *values, struct error *error) {
    for (const char *pair = values[0]; *pair; pair += *pair == ',') {
        size_t length = strcspn(pair, ",");
        if (!memchr(pair, '=', length))
            return error_set(error, EINVAL, "give KEY=VALUE, not '%.*s'", (int)length, pair);
        pair += length;
    }
    return option_set_text(field, values, error);
}

static int bench_refuse_counters(void *field, const char *const *values, struct error *error) {
    (void)field;
    return values[0][0] ? error_set(error, ENOTSUP, "hardware counters are not read; use perf stat") : 0;
}

static int bench_ignore(void *field, const char *const *values, struct error *error) {
    (void)field, (void)values, (void)error;
    return 0;
}

#define BENCH_FIELD(name) offsetof(struct bench_settings, name)

static const struct option_spec bench_own_options[] = {
    {"list", 0, NULL, option_set_flag, BENCH_FIELD(list), "print the names that --filter chooses, and measure nothing"},
    {"min-time", 0, "TIME", bench_set_length, BENCH_FIELD(length),
     "sample each benchmark this long (0.1s; a slope, 0.4s); 100x is so many iterations in each run"},
    {"repetitions", 0, "N", bench_set_runs, BENCH_FIELD(repetitions),
     "measure N times, each for all of --min-time and in a fresh process"},
    {"processes", 0, "N", bench_set_runs, BENCH_FIELD(processes),
     "share the time among N fresh processes (6); 1 stays in this one, for a debugger"},
    {"warmup", 0, "TIME", option_set_duration, BENCH_FIELD(warmup_ns),
     "warm the CPU this long, instead of until its speed is steady"},
    {"timeout", 0, "TIME", option_set_duration, BENCH_FIELD(timeout_ns),
     "fail a benchmark that takes this long over its set-up or one batch of samples"},
    {"cpu-mhz", 0, "MHZ", bench_set_frequency, BENCH_FIELD(cpu_mhz), "the core's frequency, instead of measuring it"},
    GIVEN_LABELS_OPTION(BENCH_FIELD(labels)),
    {"help", 'h', NULL, option_set_flag, BENCH_FIELD(help), "print this help"},
    {0},
};

static const struct option_spec bench_google_options[] = {
    {"benchmark_filter", 0, "REGEX", option_set_text, BENCH_FIELD(google_filter), "--filter; a leading - excludes"},
    {"benchmark_list_tests", 0, "[=true]", bench_set_truth, BENCH_FIELD(list), "--list"},
    {"benchmark_repetitions", 0, "N", bench_set_runs, BENCH_FIELD(repetitions), "--repetitions"},
    {"benchmark_min_time", 0, "TIME", bench_set_length, BENCH_FIELD(length), "--min-time"},
    {"benchmark_format", 0, BENCH_GOOGLE_FORMATS, bench_set_google_format, BENCH_FIELD(google_format),
     "what is printed; json and csv are Google Benchmark's"},
    {"benchmark_out", 0, "FILE", option_set_text, BENCH_FIELD(google_out), "also write this file"},
    {"benchmark_out_format", 0, BENCH_GOOGLE_FORMATS, bench_set_google_format, BENCH_FIELD(google_out_format),
     "that file's format (json)"},
    {"benchmark_time_unit", 0, "ns|us|ms|s", bench_set_time_unit, BENCH_FIELD(view.unit), "--unit"},
    {"benchmark_min_warmup_time", 0, "TIME", option_set_duration, BENCH_FIELD(body_warmup_ns),
     "run each benchmark this long in each process before it is sampled"},
    {"benchmark_dry_run", 0, "[=true]", bench_set_truth, BENCH_FIELD(dry_run),
     "one sample of one iteration, whatever else is asked for"},
    {"benchmark_enable_random_interleaving", 0, "[=true]", bench_set_truth, BENCH_FIELD(shuffles),
     "shuffle the benchmarks in each repetition after the first"},
    {"benchmark_report_aggregates_only", 0, "[=true]", bench_set_truth, BENCH_FIELD(reports_aggregates),
     "its JSON has the mean, median, stddev and cv in place of the repetitions"},
    {"benchmark_display_aggregates_only", 0, "[=true]", bench_set_truth, BENCH_FIELD(prints_aggregates),
     "the same, but not in --benchmark_out"},
    {"benchmark_context", 0, "KEY=VALUE,...", bench_set_context, BENCH_FIELD(view.gbench_context),
     "add to the context in its JSON"},
    {"benchmark_perf_counters", 0, "NAMES", bench_refuse_counters, 0, "refused, unless it is empty"},
    {"benchmark_color", 0, "WHEN", bench_ignore, 0, "ignored: the table has no colours"},
    {"benchmark_counters_tabular", 0, "[=true]", bench_ignore, 0, "ignored: counters are always columns"},
    {"v", 0, "LEVEL", bench_ignore, 0, "ignored: there is no log"},
    {0},
};

static const struct option_group bench_option_groups[] = {
    {"Measuring", bench_own_options, 0},
    {"View options", view_options, BENCH_FIELD(view)},
    {"As in Google Benchmark", bench_google_options, 0},
    {0},
};

/* The filter chooses what is measured, by its full name, so the view has nothing left to filter. */
static void bench_move_filter(struct bench_settings *settings) {
    settings->filter = settings->view.filter;
    settings->view.filter = NULL;
    const char *google = settings->google_filter;
    if (google && *google && strcmp(google, "all") != 0) {
        settings->filter_excludes = *google == '-';
        settings->filter = google + settings->filter_excludes;
    }
}

static void bench_apply_google_modes(struct bench_settings *settings) {
    if (settings->dry_run) {
        settings->length = (struct bench_length){.iterations = 1};
        settings->repetitions = 1;
        settings->processes = settings->processes == 1;
        settings->warmup_ns = settings->body_warmup_ns = 0;
    }
    /* Google Benchmark has aggregates only of repetitions that were asked for. */
    settings->reports_aggregates &= settings->repetitions > 1;
    settings->prints_aggregates =
        settings->reports_aggregates || (settings->prints_aggregates && settings->repetitions > 1);
}

int bench_settings_parse(struct bench_settings *settings, int argc, char **argv, struct error *error) {
    *settings = (struct bench_settings){.warmup_ns = -1};
    text_list operands = {0};
    int status = options_parse(bench_option_groups, settings, argc, argv, false, &operands, error);
    if (status == 0 && operands.count > 0)
        status = error_set(error, EINVAL, "%s is not an option; to choose benchmarks, use --filter", operands.items[0]);
    free(operands.items);
    if (status == 0 && settings->processes == 1 && settings->timeout_ns > 0)
        status = error_set(error, EINVAL, "--timeout needs a process to end, so it does not go with --processes 1");
    bench_move_filter(settings);
    bench_apply_google_modes(settings);
    return status;
}

void bench_settings_describe(struct text *help, const char *program) {
    text_add(help, "Usage: ");
    text_add_printable(help, program);
    text_add(help, " [OPTION]...\n\nMeasures this program's benchmarks. To compare two builds of it, use\n"
                   "  stint compare --run OLD NEW\n");
    options_describe(bench_option_groups, (const char *const[]){"filter", "list", "output", NULL}, help);
}
