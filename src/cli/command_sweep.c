#include "base/file_pattern.h"
#include "base/output_file.h"
#include "cli/commands.h"
#include "cli/show.h"
#include "experiment/resume.h"
#include "experiment/sweep.h"
#include "experiment/sweep_summary.h"
#include "export/export.h"
#include "os/descriptors.h"
#include "process/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    bool resume, retry, dry_run;
    uint64_t options_hash;
    struct journal journal;
    enum view_format journal_format; /* of its file, once the sweep has ended */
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

static const struct option_spec long_sweep_options[] = {
    {"resume", 0, NULL, option_set_flag, AT(resume), "go on from the runs in the file of -o FILE.json, if it exists"},
    {"retry", 0, NULL, option_set_flag, AT(retry), "with --resume, also run the cells that failed"},
    {"dry-run", 0, NULL, option_set_flag, AT(dry_run), "list the commands, and run nothing"},
    {0},
};

static const struct option_group groups[] = {
    {"Parameters", grid_options, AT(grid)},
    {"Running", runner_options, AT(runner)},
    {"Long sweeps", long_sweep_options, 0},
    {"Zones without a rebuild", tap_options, AT(runner.recording.taps)},
    {"Reading what the commands print", scan_options, AT(runner.scan)},
    {"From hyperfine", hyperfine_options, 0},
    {"View", view_options, AT(view)},
    {"The reference", reference_options, 0},
    {0},
};

/* Whether a resumed sweep must have it unchanged. The parameters are compared by their values instead. */
static bool changes_runs(const struct option_group *group, const struct option_spec *option) {
    static const char *const limits[] = {"runs", "min-runs", "max-runs", "max-time", "timeout", "jobs"};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (strcmp(option->name, limits[i]) == 0)
            return false;
    return group->options == runner_options || group->options == tap_options || group->options == scan_options;
}

static int read_line(void *settings, int argc, char **argv, struct error *error) {
    return resume_hash_options(groups, argc, argv, changes_runs, &((struct settings *)settings)->options_hash, error);
}

/* Sets `path` as showing would, but once, so that %t does not change. It is NULL for a device or a pipe. */
static int resolve_output(const char **path, const char *given, struct pool *pool, struct error *error) {
    struct text pattern = {0}, expanded = {0};
    file_pattern_set_apart(&pattern, given, "");
    int status = output_path_expand(&expanded, text_string(&pattern), "sweep", getpid(), error);
    *path = pool_copy_text(pool, text_string(&expanded), expanded.length);
    text_finish(&expanded);
    if (text_finish(&pattern) < 0 || !*path)
        return error_no_memory(error);
    struct stat facts;
    if (descriptor_of_path(*path) >= 0 || (stat(*path, &facts) == 0 && !S_ISREG(facts.st_mode)))
        *path = NULL;
    return status;
}

static bool names_new_file(const char *pattern) {
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == 't' || at[1] == 'p')
            return true;
    return false;
}

/* The first profile among the -o files leaves the view, and is written run by run. */
static int take_journal(struct settings *settings, struct error *error) {
    struct view *view = &settings->view;
    for (size_t i = 0; i < view->outputs.count; i++) {
        struct view_output output = view->outputs.items[i];
        if (output.format != FORMAT_JSON && output.format != FORMAT_COMPRESSED_JSON)
            continue;
        if (settings->resume && names_new_file(output.path))
            return error_set(error, EINVAL, "--resume: %s is a new file each time; leave out %%t and %%p", output.path);
        int status = resolve_output(&settings->journal.path, output.path, &view->pool, error);
        if (status < 0)
            return status;
        if (!settings->journal.path)
            continue;
        settings->journal_format = output.format;
        memmove(&view->outputs.items[i], &view->outputs.items[i + 1], (--view->outputs.count - i) * sizeof output);
        return 0;
    }
    return settings->resume ? error_set(error, EINVAL, "--resume needs the file that keeps the runs: -o FILE.json") : 0;
}

static int check_labels(const struct settings *settings, struct error *error) {
    const struct given_labels *labels = &settings->runner.labels;
    size_t parameter;
    for (const struct given_label *label = labels->items; label < labels->items + labels->count; label++)
        if (grid_find_parameter(&settings->grid, label->key, strlen(label->key), &parameter))
            return error_set(error, EINVAL, "--set-label: %s is a parameter, and so a label already", label->key);
    return 0;
}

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

/* After grid_finish. Of a label that the program sets, nothing is known yet. */
static int check_baseline(const struct grid *grid, const struct label *label, struct error *error) {
    for (size_t i = 0; label->value && i < grid->parameters.count; i++) {
        bool is_absent = strcmp(grid->parameters.items[i].label, label->key) == 0;
        for (size_t cell = 0; is_absent && cell < grid_cell_count(grid); cell++)
            is_absent = strcmp(grid_value(grid, cell, i), label->value) != 0;
        if (is_absent)
            return error_set(error, EINVAL, "--speedup: no cell has %s=%s", label->key, label->value);
    }
    return 0;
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
    if (settings->retry && !settings->resume)
        return error_set(error, EINVAL, "--retry needs --resume");
    settings->runner.hides_progress = settings->style == STYLE_COLOR || settings->style >= STYLE_BASIC;
    settings->runner.keeps_placeholders =
        settings->view.speedup || settings->view.model || settings->view.columns.count;
    int status = runner_take_outputs(&settings->runner, &settings->view, error);
    if (status < 0 || (status = take_reference(settings, error)) < 0)
        return status;
    status = show_check(&settings->view, error);
    status = status ? status : show_check_inputs(&settings->view, &settings->runner.input, 1, error);
    for (size_t i = 0; i < EXPORT_COUNT && status == 0; i++)
        if (settings->exports[i] && strcmp(settings->exports[i], "-") != 0)
            status = present_check_file(settings->exports[i], error);
    for (size_t i = 0; i < settings->view.baseline.count && status == 0; i++)
        status = check_label(settings, "--speedup", settings->view.baseline.items[i].key, error);
    if (status == 0)
        status = check_label(settings, "--model", settings->view.model, error);
    if (status < 0 || (status = check_labels(settings, error)) < 0 || (status = take_journal(settings, error)) < 0)
        return status;
    status = grid_finish(&settings->grid, count, error);
    for (size_t i = 0; i < settings->view.baseline.count && status == 0; i++)
        status = check_baseline(&settings->grid, &settings->view.baseline.items[i], error);
    return status;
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

/* A view may name what the runs turn out not to have. That is an error, but must not cost the measurements. */
static int show_or_salvage(FILE *out, const struct view *view, const struct profile *profile, struct error *error) {
    const struct show_extras extras = {.program = "sweep"};
    int status = show_with(out, view, profile, &extras, error);
    struct table table = {0};
    struct error later;
    if (status == -EINVAL && table_build(&table, view, profile, &later) == 0 && table_check_names(&table, &later) < 0) {
        struct view plain = {
            .format = view->format, .outputs = view->outputs, .unit = view->unit, .digits = view->digits};
        if (show_with(out, &plain, profile, &extras, &later) == 0)
            error_set(error, EINVAL, "%s; the results are shown without the view's options", error->message);
    }
    table_free(&table);
    return status;
}

static int show_styled(const struct settings *settings, struct profile *profile, struct error *error) {
    /* The commands have ended, so they do not inherit it. */
    if (settings->style >= STYLE_NOCOLOR && setenv("NO_COLOR", "1", true) < 0)
        return error_no_memory(error);
    FILE *out = settings->style == STYLE_NONE ? fopen("/dev/null", "we") : stdout;
    if (!out)
        return error_system(error, errno, "cannot open /dev/null");
    int status = show_or_salvage(out, &settings->view, profile, error);
    if (out != stdout)
        fclose(out);
    return status;
}

static int write_profile(struct text *out, const void *profile, struct error *error) {
    return profile_write(out, profile, error);
}

static int write_compressed(struct text *out, const void *profile, struct error *error) {
    return export_write(out, FORMAT_COMPRESSED_JSON, profile, &(struct view){0}, NULL, error);
}

/* Replaces the journal with one document. After a failure to save a run, it stays as it is. */
static int finish_journal(const struct settings *settings, const struct profile *profile, struct error *error) {
    const struct journal *journal = &settings->journal;
    if (!journal->path || journal->failed)
        return 0;
    int status = output_file_write(
        journal->path, settings->journal_format == FORMAT_JSON ? write_profile : write_compressed, profile, error);
    if (status < 0 && journal->size)
        return error_set(error, -status, "%s; it keeps all the runs as a journal, which --resume finishes",
                         error->message);
    return status;
}

/* One file that cannot be written does not cost the others. */
static int show_all(const struct settings *settings, struct profile *profile, struct error *error) {
    static output_writer *const writers[] = {write_json, sweep_summary_write_csv, sweep_summary_write_markdown};
    struct sweep_summary summary = {0};
    int status = settings->exports[EXPORT_CSV] || settings->exports[EXPORT_MARKDOWN]
                     ? sweep_summary_make(&summary, profile, &settings->grid, settings->view.reference,
                                          &settings->runner.labels, error)
                     : 0;
    summary.unit = settings->view.unit;
    summary.fastest_first = settings->fastest_first;
    if (status == 0 && runner_note_interrupt(profile) < 0)
        status = error_no_memory(error);
    struct error later;
    if (status == 0) {
        int saved = finish_journal(settings, profile, error);
        status = show_styled(settings, profile, saved < 0 ? &later : error);
        status = saved < 0 ? saved : status;
    }
    for (size_t i = 0; i < EXPORT_COUNT; i++) {
        const void *source = i == EXPORT_JSON ? (const void *)profile : &summary;
        int written = settings->exports[i]
                          ? write_export(settings->exports[i], writers[i], source, status < 0 ? &later : error)
                          : 0;
        status = status < 0 ? status : written;
    }
    sweep_summary_free(&summary);
    return status;
}

static int list_commands(struct sweep_request request, struct error *error) {
    struct text out = {.stream = stdout};
    struct profile profile = {0};
    struct error later;
    request.dry = &out;
    int status = sweep(&profile, &request, &(size_t){0}, error);
    int finished = command_finish_output(&out, status < 0 ? &later : error);
    fflush(stdout);
    for (size_t i = 0; i < profile.notes.count && status == 0; i++) {
        struct error note;
        error_set(&note, EINVAL, "%s: %s", profile.notes.items[i].kind == NOTE_WARNING ? "warning" : "note",
                  profile.notes.items[i].text);
        command_complain(&note);
    }
    profile_free(&profile);
    return status < 0 ? status : finished;
}

static int run(void *context, const char *const *commands, size_t count, struct error *error) {
    struct settings *settings = context;
    struct profile profile = {0};
    size_t failures = 0;
    int status = check(settings, count, error);
    struct sweep_request request = {
        &settings->runner,  &settings->grid,        commands,         count,
        &settings->journal, settings->options_hash, settings->resume, .retries = settings->retry};
    if (status < 0 || settings->dry_run)
        return status < 0 ? status : list_commands(request, error);
    status = sweep(&profile, &request, &failures, error);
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
        "was measured. With -o FILE.json each run is saved as it ends, and --resume goes on from there.\n\n"
        "As in hyperfine, --output null, pipe or inherit says where the commands print. Any other name is a file for "
        "the results, such as ./pipe.",
    .examples =
        "stint sweep 'gzip -k -f big' 'zstd -f big'\n"
        "stint sweep --param threads=1..8 --env OMP_NUM_THREADS={threads} --speedup threads ./simulate\n"
        "stint sweep --param size=1..1024:x4 --param mode=fast,exact -o sweep.html './solve {mode} {size}'\n"
        "stint sweep --resume -o weak.json --param np=1..64:x2 --param 'n=120*{np}' 'mpirun -n {np} ./solve {n}'",
    .options = groups,
    .common =
        (const char *const[]){"param", "runs", "warmup", "prepare", "speedup", "predict", "resume", "output", NULL},
    .settings_size = sizeof(struct settings),
    .read_line = read_line,
    .run = run,
    .release = release,
};
