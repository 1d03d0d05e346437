#include "cli/commands.h"
#include "cli/judging.h"
#include "cli/load.h"
#include "cli/show.h"
#include "compare/conclude.h"
#include "compare/write.h"
#include "history/revisions.h"
#include "process/process.h"

#include <errno.h>
#include <stdlib.h>

static const double PAIRED_THRESHOLD = 0.01, UNPAIRED_THRESHOLD = 0.05;

struct settings {
    bool run, git, fail_unclear, independent;
    const char *build;
    size_t versus; /* 1 + the operands before --vs */
    struct limit threshold, fail_above;
    struct statistic statistic;
    text_list higher_is_better;
    struct runner_settings runner;
    struct view view;
};

#define AT(field) offsetof(struct settings, field)

static const struct option_spec options[] = {
    {"run", 0, NULL, option_set_flag, AT(run), "OLD and NEW are commands: run them in pairs"},
    {"git", 0, NULL, option_set_flag, AT(git), "OLD and NEW are revisions: run CMD in a copy of each, as --run does"},
    {"build", 0, "CMD", option_set_text, AT(build), "with --git, first run this in each copy"},
    {"vs", 0, NULL, option_set_position, AT(versus), "stands between the old files and the new ones"},
    {"threshold", 0, "CHANGE", option_set_limit, AT(threshold), "smaller changes are 'same' (1%, or 5% for files)"},
    {"stat", 0, "STAT", option_set_figure, AT(statistic), "the figure to take from each run, such as p99"},
    {"higher-is-better", 0, "NAME", option_add_text, AT(higher_is_better),
     "a row or metric that is a score; may be repeated"},
    {"fail-above", 0, "CHANGE", option_set_limit, AT(fail_above),
     "also exit with 1 where the plain change is above this"},
    {"fail-unclear", 0, NULL, option_set_flag, AT(fail_unclear), "exit with 3 where a row is unclear"},
    {"independent", 0, NULL, option_set_flag, AT(independent), "each sample in the files came from its own process"},
    {0},
};

static const struct option_group groups[] = {
    {"Comparing", options, 0},
    {"Running, with --run or --git", runner_options, AT(runner)},
    {"Zones without a rebuild, with --run or --git", tap_options, AT(runner.recording.taps)},
    {"Reading the files, or what the commands print", scan_options, AT(runner.scan)},
    {"View", view_options, AT(view)},
    {0},
};

static const char *join(struct profile *owner, const char *const *names, size_t count) {
    struct text text = {0};
    text_add(&text, names[0]);
    if (count > 1)
        text_printf(&text, " and %zu more", count - 1);
    const char *joined = profile_text(owner, text_string(&text), text.length);
    return text_finish(&text) < 0 ? NULL : joined;
}

struct loaded_side {
    struct evidence_side runs;
    struct profile *origins; /* only the runs' facts */
};

static int add_profile(void *context, struct profile *profile, struct error *error) {
    struct loaded_side *loaded = context;
    for (size_t i = 0; i < profile->runs.count; i++)
        if (!profile_import_run(loaded->origins, profile->runs.items[i])) {
            profile_free(profile);
            return error_no_memory(error);
        }
    return evidence_side_take(&loaded->runs, profile, error);
}

static int compare_files(const struct settings *settings, const char *const *operands, size_t count,
                         struct evidence *evidence, struct error *error) {
    size_t old_count = settings->versus ? settings->versus - 1 : 1;
    if (old_count == 0 || old_count >= count || (!settings->versus && count != 2))
        return error_set(error, EINVAL, "give OLD NEW, or OLD... --vs NEW..., or --run 'OLD CMD' 'NEW CMD'");
    if (runner_settings_given(&settings->runner))
        return error_set(error, EINVAL, "options for running commands need --run or --git");
    struct comparison *comparison = &evidence->comparison;
    struct scan_settings scan = settings->runner.scan;
    scan.ignored_statuses = settings->runner.ignored.statuses;
    struct profile profiles[SIDE_COUNT] = {0};
    int status = 0;
    for (enum side side = SIDE_OLD; side < SIDE_COUNT && status == 0; side++) {
        const char *const *files = side == SIDE_OLD ? operands : operands + old_count;
        size_t file_count = side == SIDE_OLD ? old_count : count - old_count;
        struct loaded_side loaded = {.origins = &profiles[side]};
        status = evidence_side_begin(&loaded.runs, evidence, side, error);
        if (status == 0 && !(comparison->names[side] = join(&comparison->profile, files, file_count)))
            status = error_no_memory(error);
        if (status == 0)
            status = load_each(&scan, files, file_count, add_profile, &loaded, error);
        status = evidence_side_end(&loaded.runs, status, error);
    }
    if (status == 0 && (conclude_origins(comparison, profiles) < 0 || judge(evidence, RISKS_FIXED) < 0))
        status = error_no_memory(error);
    profile_free(&profiles[SIDE_OLD]);
    profile_free(&profiles[SIDE_NEW]);
    return status;
}

static int compare_runs(const struct settings *settings, const char *const *operands, size_t count,
                        struct evidence *evidence, struct risks *risks, struct error *error) {
    if (count != 2 || (settings->versus && settings->versus != 2))
        return error_set(error, EINVAL, "--run takes two commands, each in quotes: --run 'OLD CMD' 'NEW CMD'");
    struct paired_comparison paired = {
        &settings->runner, {operands[0], operands[1]}, .stopping.every_row_matters = settings->fail_unclear};
    int status = paired_comparison_run(&paired, evidence, error);
    *risks = paired.stopping.risks;
    return status;
}

static int compare_revisions(const struct settings *settings, const char *const *operands, size_t count,
                             struct evidence *evidence, struct risks *risks, struct error *error) {
    if (count != 3 || settings->run || settings->versus)
        return error_set(error, EINVAL,
                         "--git takes two revisions and one command in quotes: --git OLD NEW --build 'CMD' 'CMD'");
    struct paired_comparison paired = {
        &settings->runner, {operands[2], operands[2]}, .stopping.every_row_matters = settings->fail_unclear};
    int status = revisions_compare(operands, settings->build, &paired, evidence, error);
    *risks = paired.stopping.risks;
    return status;
}

struct shown {
    const struct comparison *comparison;
    const struct view *view;
};

static int write_shown(struct text *out, enum view_format format, const struct terminal *terminal, const void *context,
                       struct error *error) {
    const struct shown *shown = context;
    return comparison_write(out, shown->comparison, format, shown->view, terminal, error);
}

static int finish(const struct settings *settings, struct evidence *evidence, struct risks risks, struct error *error) {
    static const int statuses[] = {
        [OUTCOME_UNCLEAR] = EXIT_UNCLEAR, [OUTCOME_REGRESSION] = EXIT_REGRESSION, [OUTCOME_FAILURE] = EXIT_BAD_INPUT};
    struct comparison *comparison = &evidence->comparison;
    struct gate gate = {settings->fail_above.given ? &settings->fail_above.fraction : NULL, settings->fail_unclear};
    enum outcome outcome;
    if (conclude(evidence, risks, gate, &outcome) < 0 || runner_note_interrupt(&comparison->profile) < 0)
        return error_no_memory(error);
    struct show_extras extras = {.program = "compare",
                                 .comparison = comparison,
                                 .write = write_shown,
                                 .context = &(struct shown){comparison, &settings->view}};
    int status = show_with(stdout, &settings->view, &comparison->profile, &extras, error);
    return status < 0 ? status : process_interrupted() ? 128 + process_interrupted() : statuses[outcome];
}

static int run(void *context, const char *const *operands, size_t count, struct error *error) {
    struct settings *settings = context;
    if (settings->view.reference)
        return error_set(error, EINVAL, "--reference does not apply to a comparison, whose reference is OLD");
    if (settings->view.slowest)
        return error_set(error, EINVAL, "--slowest does not apply to a comparison");
    bool paired = settings->run || settings->git;
    if (settings->build && !settings->git)
        return error_set(error, EINVAL, "--build needs --git OLD NEW");
    if (paired && settings->independent)
        return error_set(error, EINVAL, "--independent is for files; under --run each process is one run");
    int status = paired ? runner_take_outputs(&settings->runner, &settings->view, error) : 0;
    if (status < 0 || (status = comparison_check_view(&settings->view, error)) < 0 ||
        (status = show_check(&settings->view, error)) < 0 ||
        (status = show_check_inputs(&settings->view, paired ? &settings->runner.input : operands, paired ? 1 : count,
                                    error)) < 0)
        return status;
    double usual_threshold = paired ? PAIRED_THRESHOLD : UNPAIRED_THRESHOLD;
    struct evidence evidence = {
        .settings = {.view = &settings->view,
                     .statistic = settings->statistic,
                     .higher_is_better = settings->higher_is_better,
                     .independent = settings->independent},
        .comparison = {.paired = paired,
                       .threshold = settings->threshold.given ? settings->threshold.fraction : usual_threshold}};
    struct risks risks = RISKS_FIXED;
    status = settings->git   ? compare_revisions(settings, operands, count, &evidence, &risks, error)
             : settings->run ? compare_runs(settings, operands, count, &evidence, &risks, error)
                             : compare_files(settings, operands, count, &evidence, error);
    if (status == 0 && !process_interrupted())
        status = evidence_check_options(&evidence, error);
    if (status == 0)
        status = finish(settings, &evidence, risks, error);
    evidence_free(&evidence);
    return settings->git ? command_report_interrupt(status, error) : status;
}

static void release(void *context) {
    struct settings *settings = context;
    free(settings->higher_is_better.items);
    runner_settings_free(&settings->runner);
    view_free(&settings->view);
}

const struct command command_compare = {
    .name = "compare",
    .summary = "say whether a change made things slower",
    .usage = "[OPTION]... OLD NEW\n"
             "[OPTION]... OLD... --vs NEW...\n"
             "[OPTION]... --run 'OLD CMD' 'NEW CMD'\n"
             "[OPTION]... --git OLD NEW [--build 'CMD'] 'CMD'",
    .description =
        "Gives each row a change, a 95% interval and a verdict: slower or faster where the interval lies beyond the "
        "threshold, same where it lies within, and otherwise unclear.\n\n"
        "With --run the two commands take turns until each row has a verdict, or for 20 s. Their zones are rows too, "
        "and two benchmark programs trade short samples. Otherwise OLD and NEW are profiles, or any files that scan "
        "recognises; each process is one piece of evidence, so a side needs several runs.\n\n"
        "With --git, each revision is built in a temporary copy, and CMD runs in both. NEW may be `.`, the working "
        "tree.\n\n"
        "The exit status is 1 for a regression, 2 for bad input or a side that fails, and 3 if a regression cannot be "
        "ruled out.",
    .examples = "stint compare --run 'old/simulate 100' 'new/simulate 100'\n"
                "stint compare --run old/benchmarks new/benchmarks --threshold 0.5% -o comment.md\n"
                "stint compare --git main . --build make './simulate 100'\n"
                "stint compare before/*.json --vs after/*.json\n"
                "stint compare old-build.log new-build.log --fail-above 10%",
    .options = groups,
    .common = (const char *const[]){"run", "git", "build", "threshold", "sample", "max-time", "filter", "output", NULL},
    .settings_size = sizeof(struct settings),
    .run = run,
    .release = release,
};
