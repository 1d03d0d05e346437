#include "base/output_file.h"
#include "cli/commands.h"
#include "cli/show.h"
#include "experiment/sweep.h"
#include "experiment/sweep_summary.h"
#include "export/export.h"
#include "process/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { EXPORT_JSON, EXPORT_CSV, EXPORT_MARKDOWN, EXPORT_COUNT };

enum style { STYLE_AUTO, STYLE_FULL, STYLE_COLOR, STYLE_NOCOLOR, STYLE_BASIC, STYLE_NONE };
#define STYLE_WORDS "auto|full|color|nocolor|basic|none"
#define SORT_WORDS "auto|command|mean-time"
#define TIME_UNIT_WORDS "microsecond|millisecond|second"

struct settings {
    enum style style;
    bool fastest_first; /* in the Markdown export */
    struct grid grid;
    struct runner_settings runner;
    const char *exports[EXPORT_COUNT];
    struct view view;
};

#define AT(field) offsetof(struct settings, field)

static int set_time_unit(void *field, const char *const *values, struct error *error) {
    static const enum view_unit units[] = {VIEW_UNIT_US, VIEW_UNIT_MS, VIEW_UNIT_S};
    int choice = option_choose(values[0], TIME_UNIT_WORDS, error);
    if (choice < 0)
        return choice;
    *(enum view_unit *)field = units[choice];
    return 0;
}

static int set_style(void *field, const char *const *values, struct error *error) {
    int choice = option_choose(values[0], STYLE_WORDS, error);
    if (choice < 0)
        return choice;
    *(enum style *)field = (enum style)choice;
    return 0;
}

/* hyperfine's words order only its summary and its exported table. Any other word is the view's. */
static int set_sort(void *field, const char *const *values, struct error *error) {
    struct settings *settings = field;
    struct error ignored;
    settings->fastest_first = strcmp(values[0], "mean-time") == 0;
    if (option_choose(values[0], SORT_WORDS, &ignored) >= 0)
        return 0;
    const struct option_spec *option = view_options;
    while (strcmp(option->name, "sort") != 0)
        option++;
    return option->set((char *)&settings->view + option->offset, values, error);
}

static int refuse_export(void *field, const char *const *values, struct error *error) {
    (void)field, (void)values;
    return error_set(
        error, EINVAL,
        "stint does not write this format; use --export-markdown FILE, which pandoc converts, or --export-csv FILE");
}

static const struct option_spec hyperfine_options[] = {
    {"time-unit", 'u', TIME_UNIT_WORDS, set_time_unit, AT(view.unit), "as --unit us, ms or s"},
    {"style", 0, STYLE_WORDS, set_style, AT(style), "turn off the progress bar, colour, both (basic) or the table too"},
    {"sort", 0, SORT_WORDS, set_sort, 0, "the order of --export-markdown; or a STAT, as below"},
    {"export-json", 0, "FILE", option_set_text, AT(exports[EXPORT_JSON]), "write the results as hyperfine's JSON"},
    {"export-csv", 0, "FILE", option_set_text, AT(exports[EXPORT_CSV]), "as hyperfine's CSV"},
    {"export-markdown", 0, "FILE", option_set_text, AT(exports[EXPORT_MARKDOWN]), "as hyperfine's Markdown table"},
    {"export-asciidoc", 0, "FILE", refuse_export, 0, "is refused; convert the Markdown"},
    {"export-orgmode", 0, "FILE", refuse_export, 0, "likewise"},
    {0},
};

static const struct option_spec reference_options[] = {
    {"reference-name", 0, "NAME", option_set_text, AT(runner.reference_name), "name the command of --reference"},
    {0},
};

static const struct option_group groups[] = {
    {"Parameters", grid_options, AT(grid)},
    {"Running", runner_options, AT(runner)},
    {"Zones without a rebuild", tap_options, AT(runner.recording.taps)},
    {"Reading what the commands print", scan_options, AT(runner.scan)},
    {"From hyperfine", hyperfine_options, 0},
    {"View", view_options, AT(view)},
    {"The reference", reference_options, 0},
    {0},
};

/* A label that the program sets or prints can serve too, but only where rows differ in nothing else. */
static int check_label(const struct settings *settings, const char *option, const char *label, struct error *error) {
    const struct view *view = &settings->view;
    const struct grid *grid = &settings->grid;
    if (!label || view->merge.count || view->by.count || runner_reads_output(&settings->runner) ||
        grid->parameters.count == 0)
        return 0;
    for (size_t i = 0; i < grid->parameters.count; i++)
        if (strcmp(grid->parameters.items[i].label, label) == 0)
            return 0;
    return error_set(error, EINVAL, "%s %s: give the label of a parameter, such as %s", option, label,
                     grid->parameters.items[0].label);
}

/* In a sweep, --reference is a command to run as well as a row to set the others against. */
static int take_reference(struct settings *settings, struct error *error) {
    settings->runner.reference = settings->view.reference;
    if (!settings->runner.reference_name)
        return 0;
    settings->view.reference = settings->runner.reference_name;
    return settings->runner.reference ? 0 : error_set(error, EINVAL, "--reference-name needs --reference");
}

static int check(struct settings *settings, size_t count, struct error *error) {
    if (count == 0)
        return error_set(error, EINVAL, "give a command to run, in quotes: stint sweep 'CMD ARGUMENT...'");
    settings->runner.hides_progress = settings->style == STYLE_COLOR || settings->style >= STYLE_BASIC;
    settings->runner.keeps_placeholders =
        settings->view.speedup || settings->view.model || settings->view.columns.count;
    int status = runner_take_outputs(&settings->runner, &settings->view, error);
    if (status < 0 || (status = take_reference(settings, error)) < 0)
        return status;
    status = show_check(&settings->view, error);
    for (size_t i = 0; i < EXPORT_COUNT && status == 0; i++)
        if (settings->exports[i] && strcmp(settings->exports[i], "-") != 0)
            status = present_check_file(settings->exports[i], error);
    for (size_t i = 0; i < settings->view.baseline.count && status == 0; i++)
        status = check_label(settings, "--speedup", settings->view.baseline.items[i].key, error);
    if (status == 0)
        status = check_label(settings, "--model", settings->view.model, error);
    return status < 0 ? status : grid_finish(&settings->grid, count, error);
}

static int write_json(struct text *out, const void *profile, struct error *error) {
    return export_write(out, FORMAT_HYPERFINE, profile, &(struct view){0}, NULL, error);
}

static int write_export(const char *path, output_writer *writer, const void *context, struct error *error) {
    if (strcmp(path, "-") != 0)
        return output_file_write(path, writer, context, error);
    struct text out = {.stream = stdout};
    struct error later;
    int status = writer(&out, context, error), finished = command_finish_output(&out, status < 0 ? &later : error);
    return status < 0 ? status : finished;
}

static int show_styled(const struct settings *settings, struct profile *profile, struct error *error) {
    /* The commands have ended, so they do not inherit it. */
    if (settings->style >= STYLE_NOCOLOR && setenv("NO_COLOR", "1", true) < 0)
        return error_no_memory(error);
    FILE *out = settings->style == STYLE_NONE ? fopen("/dev/null", "we") : stdout;
    if (!out)
        return error_system(error, errno, "cannot open /dev/null");
    int status = show_with(out, &settings->view, profile, &(struct show_extras){.program = "sweep"}, error);
    if (out != stdout)
        fclose(out);
    return status;
}

/* One file that cannot be written does not cost the others. */
static int show_all(const struct settings *settings, struct profile *profile, struct error *error) {
    static output_writer *const writers[] = {write_json, sweep_summary_write_csv, sweep_summary_write_markdown};
    struct sweep_summary summary = {0};
    int status = settings->exports[EXPORT_CSV] || settings->exports[EXPORT_MARKDOWN]
                     ? sweep_summary_make(&summary, profile, &settings->grid, settings->view.reference, error)
                     : 0;
    summary.unit = settings->view.unit;
    summary.fastest_first = settings->fastest_first;
    if (status == 0 && runner_note_interrupt(profile) < 0)
        status = error_no_memory(error);
    if (status == 0)
        status = show_styled(settings, profile, error);
    for (size_t i = 0; i < EXPORT_COUNT; i++) {
        struct error later;
        const void *source = i == EXPORT_JSON ? (const void *)profile : &summary;
        int written = settings->exports[i]
                          ? write_export(settings->exports[i], writers[i], source, status < 0 ? &later : error)
                          : 0;
        status = status < 0 ? status : written;
    }
    sweep_summary_free(&summary);
    return status;
}

static int run(void *context, const char *const *commands, size_t count, struct error *error) {
    struct settings *settings = context;
    struct profile profile = {0};
    size_t failures = 0;
    int status = check(settings, count, error);
    if (status == 0)
        status = sweep(&profile, &settings->runner, &settings->grid, commands, count, &failures, error);
    /* What was measured is kept whatever ended the sweep. With nothing, older files stay as they are. */
    struct error later;
    int shown = profile.series.count ? show_all(settings, &profile, status < 0 ? &later : error) : 0;
    profile_free(&profile);
    if (status < 0 || shown < 0)
        return status < 0 ? status : shown;
    return process_interrupted() ? 128 + process_interrupted() : failures ? EXIT_BAD_INPUT : 0;
}

static void release(void *context) {
    struct settings *settings = context;
    grid_free(&settings->grid);
    runner_settings_free(&settings->runner);
    view_free(&settings->view);
}

const struct command command_sweep = {
    .name = "sweep",
    .summary = "run commands many times over a grid of parameters",
    .usage = "[OPTION]... 'CMD {NAME}'...",
    .description =
        "Runs each command with each combination of the parameters' values, in shuffled rounds: at least 10, and for "
        "about a second a cell. Each run gives time, user, system and max_rss, the program's zones if it has any, and "
        "with --as or --pattern the timings that it prints.\n\n"
        "{NAME} stands for a parameter's value in the commands, in --env and in the hooks, as text within one "
        "word; with -L it may also be several plain words, or the whole command. A cell that fails or hangs is marked, "
        "the others finish, and the exit status is 2. Ctrl-C keeps what "
        "was measured.\n\n"
        "As in hyperfine, --output null, pipe or inherit says where the commands print. Any other name is a file for "
        "the results, such as ./pipe.",
    .examples = "stint sweep 'gzip -k -f big' 'zstd -f big'\n"
                "stint sweep --param threads=1..8 --env OMP_NUM_THREADS={threads} --speedup threads ./simulate\n"
                "stint sweep --param size=1..1024:x4 --param mode=fast,exact -o sweep.html './solve {mode} {size}'",
    .options = groups,
    .settings_size = sizeof(struct settings),
    .run = run,
    .release = release,
};
