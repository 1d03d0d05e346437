#include "cli/commands.h"
#include "cli/judging.h"
#include "compare/write.h"
#include "export/export.h"
#include "export/history_plot.h"
#include "history/measure.h"
#include "history/spans.h"
#include "history/write.h"
#include "render/present.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* Any commit may move a program's code, and that alone often changes its time by 1%. */
static const double THRESHOLD = 0.02;

struct settings {
    struct history_settings history;
    struct limit threshold;
    struct runner_settings runner;
    struct view view;
};

static int set_spacing(void *field, const char *const *values, struct error *error) {
    int status = option_set_count(field, values, error);
    return status == 0 && *(uint64_t *)field == 0 ? error_set(error, EINVAL, "give 1 for all commits, or more")
                                                  : status;
}

#define AT(field) offsetof(struct settings, field)

static const struct option_spec options[] = {
    {"build", 0, "CMD", option_set_text, AT(history.build), "first run this in the copy of each commit"},
    {"every", 0, "N", set_spacing, AT(history.every), "start from every Nth commit; 1 measures all (12 to 24 commits)"},
    {"threshold", 0, "CHANGE", option_set_limit, AT(threshold), "smaller changes are no steps (2%)"},
    {"stat", 0, "STAT", option_set_figure, AT(history.evidence.statistic),
     "the figure to take from each run, such as p99"},
    {"higher-is-better", 0, "NAME", option_add_text, AT(history.evidence.higher_is_better),
     "a row or metric that is a score; may be repeated"},
    {"cache", 0, "FOLDER", option_set_text, AT(history.cache.place),
     "keep builds and results here (~/.cache/stint/history)"},
    {"fresh", 0, NULL, option_set_flag, AT(history.cache.is_fresh), "first drop all that was kept for this --build"},
    {0},
};

static const struct option_group groups[] = {
    {"Searching", options, 0},
    {"Running", runner_options, AT(runner)},
    {"Zones without a rebuild", tap_options, AT(runner.recording.taps)},
    {"Reading what the command prints", scan_options, AT(runner.scan)},
    {"View", view_options, AT(view)},
    {0},
};

/* Any option does unless it is known not to, so that a new one cannot make stale results look good. */
static bool bears_on_results(const char *option) {
    static const char *const others[] = {"every",   "all",     "cache",     "fresh",     "show-output",
                                         "format",  "output",  "unit",      "top",       "delimiter",
                                         "missing", "digits",  "title",     "x-title",   "y-title",
                                         "x-scale", "y-scale", "plot-size", "no-remarks"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(option, others[i]) == 0)
            return false;
    return true;
}

static int check(const struct settings *settings, struct error *error) {
    const struct view *view = &settings->view;
    const struct runner_settings *runner = &settings->runner;
    static const enum view_format fit[] = {FORMAT_TABLE, FORMAT_CSV,  FORMAT_TSV, FORMAT_MARKDOWN,
                                           FORMAT_LATEX, FORMAT_JSON, FORMAT_SVG, FORMAT_PDF};
    for (size_t i = 0; i <= view->outputs.count; i++) {
        enum view_format format = i < view->outputs.count ? view->outputs.items[i].format : view->format;
        bool is_fit = false;
        for (size_t k = 0; k < COUNT_OF(fit); k++)
            is_fit |= format == fit[k];
        if (!is_fit)
            return error_set(error, EINVAL, "the format %s cannot hold a history; its picture is svg or pdf",
                             view_format_name(format));
    }
    const char *option = view->reference       ? "--reference"
                         : view->slowest       ? "--slowest"
                         : view->plot          ? "--plot"
                         : view->sort.name[0]  ? "--sort"
                         : runner->names.count ? "--command-name"
                                               : NULL;
    if (option)
        return error_set(error, EINVAL, "%s does not apply to a history", option);
    if (runner->prepare.count > 1 || runner->conclude.count > 1 || runner->outputs.count > 1)
        return error_set(error, EINVAL,
                         "a history has one command, so give --prepare, --conclude and --output pipe once");
    if (runner->runs == 1 || runner->max_runs == 1)
        return error_set(error, EINVAL, "a verdict needs at least two pairs of runs");
    int status = comparison_check_view(view, error);
    status = status ? status : export_check(view, error);
    return status ? status : present_check_outputs(view, error);
}

struct shown {
    const struct history *history;
    const struct view *view;
};

static int write_shown(struct text *out, enum view_format format, const struct terminal *terminal, const void *context,
                       struct error *error) {
    const struct shown *shown = context;
    if (format == FORMAT_SVG || format == FORMAT_PDF)
        return history_plot_write(out, format, shown->history, shown->view, error);
    history_write(out, shown->history, format, shown->view, terminal);
    return 0;
}

static int run(void *context, const char *const *operands, size_t count, struct error *error) {
    struct settings *settings = context;
    struct history_settings *own = &settings->history;
    if (count != 2)
        return error_set(error, EINVAL, "give a range and one command in quotes: OLD..NEW --build 'CMD' 'CMD'");
    own->range = operands[0], own->command = operands[1];
    own->runner = &settings->runner, own->evidence.view = &settings->view;
    own->every = settings->view.all && settings->view.min_share == 0 ? 1 : own->every;
    int status = runner_take_outputs(&settings->runner, &settings->view, error);
    own->cache.options_key = settings->runner.outputs.count ? settings->runner.outputs.items[0] : OUTPUT_NULL;
    status = status ? status : check(settings, error);
    status = status ? status : command_hash_options(&own->cache.options_key, bears_on_results, error);
    struct history history = {.threshold = settings->threshold.given ? settings->threshold.fraction : THRESHOLD};
    status = status ? status : history_measure(&history, own, error);
    struct presentation presentation = {&settings->view,
                                        &history.profile,
                                        .width = utf8proc_charwidth,
                                        .program = "history",
                                        .write_other = write_shown,
                                        .writes_all = true,
                                        .context = &(struct shown){&history, &settings->view}};
    status = status ? status : present(stdout, &presentation, error);
    history_free(&history);
    return command_report_interrupt(status, error);
}

static void release(void *context) {
    struct settings *settings = context;
    free(settings->history.evidence.higher_is_better.items);
    runner_settings_free(&settings->runner);
    view_free(&settings->view);
}

const struct command command_history = {
    .name = "history",
    .summary = "find the commits that made things slower or faster",
    .usage = "[OPTION]... OLD..NEW [--build 'CMD'] 'CMD'",
    .description =
        "Builds evenly spaced commits apart from the checkout, and compares neighbours by paired runs, as `compare "
        "--run` does. "
        "Where a row has moved it bisects, and confirms the step against the commit's parent with fresh runs. "
        "It also finds small steps that add up, and skips commits that do not build or run.\n\n"
        "--max-time limits each comparison (5 s), and a confirmation has four times as long. Builds and results are "
        "kept, so "
        "an interrupted or extended history costs only what is new.\n\n"
        "The exit status is 0 whatever it finds, and 2 if it cannot finish.",
    .examples = "stint history v1.0..HEAD --build make './simulate 100'\n"
                "stint history v1.0..HEAD --build make --sample './simulate 100' -o history.svg\n"
                "stint history HEAD~20..HEAD --every 1 --build 'make benchmarks' ./benchmarks",
    .options = groups,
    .common = (const char *const[]){"build", "threshold", "max-time", "filter", "output", NULL},
    .settings_size = sizeof(struct settings),
    .run = run,
    .release = release,
};
