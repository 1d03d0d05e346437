#include "cli/command.h"
#include "cli/load.h"
#include "cli/show.h"

#include <errno.h>

struct settings {
    struct scan_settings scan;
    struct view view;
};

static const struct option_group options[] = {
    {"View options", view_options, offsetof(struct settings, view)},
    {"Scan options, for logs", scan_options, offsetof(struct settings, scan)},
    {0},
};

static int take(void *show, struct profile *profile, struct error *error) {
    return show_take(show, profile, error);
}

static int run_report(void *untyped, const char *const *operands, size_t count, struct error *error) {
    struct settings *settings = untyped;
    settings->scan.slowest_series = show_slowest_series(&settings->view);
    if (count == 0)
        return error_set(error, EINVAL, "name a profile or a log to report, or - for standard input");
    struct show show;
    int status = show_begin(&show, &settings->view, error);
    if (status == 0)
        status = load_each(&settings->scan, operands, count, take, &show, error);
    if (status == 0)
        status = show_finish(&show, stdout, error);
    show_free(&show);
    return status;
}

static void release(void *untyped) {
    struct settings *settings = untyped;
    scan_settings_free(&settings->scan);
    view_free(&settings->view);
}

const struct command command_report = {
    .name = "report",
    .summary = "merge saved profiles and show them",
    .usage = "[OPTION]... FILE|DIR|TEMPLATE|-...",
    .description = "Shows saved profiles, and any files that `stint scan` recognises, as one. They may be compressed. "
                   "Series with the same labels, path and metric are pooled, over threads, processes and runs too "
                   "unless --by or --across names those. A run that is given twice counts once.",
    .examples = "stint report profile.json\n"
                "stint report profile.json --flat --sort self --top 10\n"
                "stint report profile.json --filter request --slowest 5\n"
                "stint report rank-*.json --across rank\n"
                "stint report nightly/ --by run --format csv\n"
                "stint report a.json b.json -o merged.json -o report.html",
    .options = options,
    .common = (const char *const[]){"output", "stats", "flat", "callers", "filter", "top", "by", "format", NULL},
    .settings_size = sizeof(struct settings),
    .run = run_report,
    .release = release,
};
