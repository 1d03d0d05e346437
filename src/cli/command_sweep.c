#include "base/output_file.h"
#include "cli/command.h"
#include "cli/show.h"
#include "launch/process.h"
#include "launch/sweep.h"
#include "launch/sweep_summary.h"

#include <errno.h>

struct settings {
    struct grid grid;
    struct runner_settings runner;
    const char *json, *csv, *markdown;
    struct view view;
};

#define AT(field) offsetof(struct settings, field)

static const struct option_spec export_options[] = {
    {"export-json", 0, "FILE", option_set_text, AT(json), "write the results as hyperfine's JSON"},
    {"export-csv", 0, "FILE", option_set_text, AT(csv), "as hyperfine's CSV"},
    {"export-markdown", 0, "FILE", option_set_text, AT(markdown), "as hyperfine's Markdown table"},
    {0},
};

static const struct option_group groups[] = {
    {"Parameters", grid_options, AT(grid)},
    {"Running", runner_options, AT(runner)},
    {"Zones without a rebuild", tap_options, AT(runner.recording.taps)},
    {"Reading what the commands print", scan_options, AT(runner.scan)},
    {"hyperfine's files", export_options, 0},
    {"View", view_options, AT(view)},
    {0},
};

static int check(struct settings *settings, size_t count, struct error *error) {
    if (count == 0)
        return error_set(error, EINVAL, "give a command to run, in quotes: stint sweep 'CMD ARGUMENT...'");
    if (settings->json && view_add_output(&settings->view, settings->json, FORMAT_HYPERFINE) < 0)
        return error_no_memory(error);
    struct view_output tables[] = {{settings->csv, FORMAT_CSV}, {settings->markdown, FORMAT_MARKDOWN}};
    int status = show_check(&settings->view, error);
    for (size_t i = 0; i < COUNT_OF(tables) && status == 0; i++)
        if (tables[i].path)
            status = present_check_outputs(&(struct view){.outputs = {&tables[i], 1, 1}}, error);
    return status < 0 ? status : grid_finish(&settings->grid, count, error);
}

static int show_all(const struct settings *settings, size_t commands, struct profile *profile, struct error *error) {
    struct sweep_summary summary = {0};
    bool ranks = commands > 1 && settings->grid.parameters.count == 0;
    int status = ranks || settings->csv || settings->markdown
                     ? sweep_summary_make(&summary, profile, &settings->grid, error)
                     : 0;
    if (status == 0 && ((ranks && sweep_summary_note(&summary, profile) < 0) || runner_note_interrupt(profile) < 0))
        status = error_no_memory(error);
    if (status == 0)
        status = show_with(stdout, &settings->view, profile, &(struct show_extras){.program = "sweep"}, error);
    if (status == 0 && settings->csv)
        status = output_file_write(settings->csv, sweep_summary_write_csv, &summary, error);
    if (status == 0 && settings->markdown)
        status = output_file_write(settings->markdown, sweep_summary_write_markdown, &summary, error);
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
    int shown = profile.series.count ? show_all(settings, count, &profile, status < 0 ? &later : error) : 0;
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
        "{NAME} stands for a parameter's value in the commands, in --env and in the hooks, always as text within one "
        "word. A cell that fails or hangs is marked, the others finish, and the exit status is 2. Ctrl-C keeps what "
        "was measured.",
    .examples = "stint sweep 'gzip -k -f big' 'zstd -f big'\n"
                "stint sweep --param threads=1..8 --env OMP_NUM_THREADS={threads} --speedup threads ./simulate\n"
                "stint sweep --param size=1..1024:x4 --param mode=fast,exact -o sweep.html './solve {mode} {size}'",
    .options = groups,
    .settings_size = sizeof(struct settings),
    .run = run,
    .release = release,
};
