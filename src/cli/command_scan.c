#include "cli/commands.h"
#include "cli/show.h"
#include "profile/given_labels.h"
#include "scan/scan.h"

#include <errno.h>
#include <unistd.h>

struct settings {
    bool list;
    struct given_labels labels;
    struct scan_settings scan;
    struct view view;
};

static const struct option_spec own_options[] = {
    {"list", 0, NULL, option_set_flag, offsetof(struct settings, list), "describe the formats"},
    GIVEN_LABELS_OPTION(offsetof(struct settings, labels)),
    {0},
};

static const struct option_group options[] = {
    {"Options", own_options, 0},
    {"Scan options", scan_options, offsetof(struct settings, scan)},
    {"View options", view_options, offsetof(struct settings, view)},
    {0},
};

static int list_formats(struct error *error) {
    struct text out = {.stream = stdout};
    int status = scan_list_formats(&out, error), written = command_finish_output(&out, error);
    return status < 0 ? status : written;
}

static int run(void *untyped, const char *const *operands, size_t count, struct error *error) {
    static const char *const standard_input[] = {"-"};
    struct settings *settings = untyped;
    settings->scan.slowest_series = show_slowest_series(&settings->view);
    if (settings->list)
        return list_formats(error);
    if (!count && isatty(STDIN_FILENO))
        return error_set(error, EINVAL,
                         "name a file, a folder or a template, or pipe a log in; see `stint scan --help`");
    struct profile profile = {0};
    int status = show_check(&settings->view, error);
    status = status ? status : show_check_inputs(&settings->view, operands, count, error);
    if (status == 0)
        status = scan_paths(&profile, &settings->scan, count ? operands : standard_input, count ? count : 1, error);
    if (status == 0)
        status = given_labels_apply(&settings->labels, &profile, error);
    if (status == 0)
        status = show_profile(stdout, &settings->view, &profile, error);
    profile_free(&profile);
    return status;
}

static void release(void *untyped) {
    struct settings *settings = untyped;
    scan_settings_free(&settings->scan);
    view_free(&settings->view);
}

const struct command command_scan = {
    .name = "scan",
    .summary = "turn timing logs and other tools' files into one exact table",
    .usage = "[OPTION]... FILE|DIR|TEMPLATE|-...\n--list",
    .description =
        "Reads logs of any size, plain or compressed with gzip, zstd or xz, on all cores and in bounded memory. "
        "The format is recognised from the content. Counts, sums and quantiles are exact.\n\n"
        "A template such as 'logs/{node}/run[-{threads=1}].log' takes labels from paths. "
        "A recipe, which --as names, is a text file with a scan option on each line.\n\n"
        "Lines that should have given a sample and did not are counted in a warning; --strict stops at the first.",
    .examples = "stint scan timings.log --input-unit us\n"
                "stint scan access.jsonl.gz --name route --value duration --input-unit s --stats count,median,p99\n"
                "stint scan app.log --pattern '(?<name>\\S+) took (?<value>\\S+)'\n"
                "stint scan 'runs/{threads}.log' --skip 300 --speedup threads",
    .options = options,
    .common =
        (const char *const[]){"as", "name", "value", "label", "pattern", "input-unit", "stats", "top", "output", NULL},
    .settings_size = sizeof(struct settings),
    .run = run,
    .release = release,
};
