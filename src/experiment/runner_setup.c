/* From options to jobs. */
#include "experiment/runner.h"

#include "os/host.h"
#include "process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int set_run_count(void *field, const char *const *values, struct error *error) {
    int status = option_set_count(field, values, error);
    return status == 0 && *(uint64_t *)field == 0 ? error_set(error, EINVAL, "give at least 1") : status;
}

static int set_time_limit(void *field, const char *const *values, struct error *error) {
    int status = option_set_duration(field, values, error);
    return status == 0 && !(*(double *)field > 0) ? error_set(error, EINVAL, "give a time above 0") : status;
}

static int add_variable(void *field, const char *const *values, struct error *error) {
    if (!strchr(values[0], '=') || values[0][0] == '=')
        return error_set(error, EINVAL, "'%s' is not like KEY=VALUE", values[0]);
    return option_add_text(field, values, error);
}

#define AT(field) offsetof(struct runner_settings, field)

const struct option_spec runner_options[] = {
    {"runs", 'r', "N", set_run_count, AT(runs), "run each command exactly N times"},
    {"min-runs", 'm', "N", set_run_count, AT(min_runs), "at least N times (10)"},
    {"max-runs", 'M', "N", set_run_count, AT(max_runs), "at most N times"},
    {"max-time", 0, "TIME", set_time_limit, AT(max_time_ns), "go beyond --min-runs for no longer than this"},
    {"warmup", 'w', "N", option_set_count, AT(warmup), "first run each command N times without measuring"},
    {"timeout", 0, "TIME", set_time_limit, AT(timeout_ns), "end a run's whole process group after this long"},
    {"env", 0, "KEY=VALUE", add_variable, AT(environment), "set a variable; may be repeated"},
    {"setup", 's', "CMD", option_set_text, AT(setup), "run this before the first run"},
    {"prepare", 'p', "CMD", option_add_text, AT(prepare), "run this before every run; once, or once for each command"},
    {"cleanup", 'c', "CMD", option_set_text, AT(cleanup), "run this after the last run"},
    {"command-name", 'n', "NAME", option_add_text, AT(names), "name the commands, in their order"},
    {"shell", 'S', "SHELL", option_set_text, AT(shell), "always use this shell, or 'none' (/bin/sh, where needed)"},
    {"no-shell", 'N', NULL, option_set_flag, AT(no_shell), "never use a shell"},
    {"ignore-failure", 'i', NULL, option_set_flag, AT(ignore_failure), "keep runs whose exit status is not 0"},
    {"show-output", 0, NULL, option_set_flag, AT(show_output), "let the commands print"},
    {0},
};

bool runner_settings_given(const struct runner_settings *settings) {
    return settings->warmup || settings->runs || settings->min_runs || settings->max_runs ||
           settings->max_time_ns > 0 || settings->timeout_ns > 0 || settings->setup || settings->cleanup ||
           settings->shell || settings->prepare.count || settings->names.count || settings->environment.count ||
           settings->no_shell || settings->ignore_failure;
}

void runner_settings_free(struct runner_settings *settings) {
    free(settings->prepare.items);
    free(settings->names.items);
    free(settings->environment.items);
    scan_settings_free(&settings->scan);
}

static int check_settings(const struct runner_settings *settings, size_t commands, size_t jobs, struct error *error) {
    if (settings->runs && (settings->min_runs || settings->max_runs || settings->max_time_ns > 0))
        return error_set(error, EINVAL, "--runs leaves no room for --min-runs, --max-runs or --max-time");
    if (settings->max_runs && settings->min_runs > settings->max_runs)
        return error_set(error, EINVAL, "--min-runs is above --max-runs");
    if (settings->prepare.count > 1 && settings->prepare.count != commands && settings->prepare.count != jobs)
        return error_set(error, EINVAL, "give --prepare once, or once for each of the %zu commands", commands);
    if (settings->names.count > commands && settings->names.count != jobs)
        return error_set(error, EINVAL, "there are %zu names for %zu commands", settings->names.count, commands);
    return scan_settings_check(&settings->scan, error);
}

/* Either value would silently undo the other. */
static int check_environment(const text_list *given, const char *const *own, struct error *error) {
    for (; *own; own++) {
        size_t length = strcspn(*own, "=");
        for (size_t i = 0; i < given->count; i++)
            if (strncmp(given->items[i], *own, length + 1) == 0)
                return error_set(error, EINVAL,
                                 "--env %.*s: stint needs this variable to record; set it around stint instead",
                                 (int)length, *own);
    }
    return 0;
}

/* What the jobs are made from. */
struct job_inputs {
    const struct grid *grid;
    const char *const *commands;
    size_t count;
    const char *shell, *hook_shell;
};

/* All commands get a shell if one needs it, so that they all pay for it. */
static int choose_shell(struct runner *runner, struct job_inputs *inputs, struct error *error) {
    const char *named = runner->settings->shell;
    bool none = runner->settings->no_shell || (named && strcmp(named, "none") == 0);
    inputs->hook_shell = named && !none && strcmp(named, "default") != 0 ? named : "/bin/sh";
    runner->uses_shell = named && !none;
    for (size_t i = 0; i < runner->job_count && !none && !runner->uses_shell; i++) {
        struct substitution substitution = {inputs->grid, i / inputs->count, &runner->pool};
        const char *command = paste_words(&substitution, inputs->commands[i % inputs->count]);
        errno = 0;
        runner->uses_shell = command && invocation_needs_shell(&substitution, command);
        if (!command || errno == ENOMEM)
            return error_no_memory(error);
    }
    inputs->shell = runner->uses_shell ? inputs->hook_shell : NULL;
    return 0;
}

/* From a list with an item for each command or, as hyperfine has it, for each job. */
static const char *item_for(const text_list *list, const struct job_inputs *inputs, size_t job) {
    size_t index = list->count > inputs->count ? job : job % inputs->count;
    return index < list->count ? list->items[index] : NULL;
}

static int name_job(struct runner *runner, const struct job_inputs *inputs, size_t index, const char *pasted) {
    const struct substitution substitution = {inputs->grid, index / inputs->count, &runner->pool};
    const char *command = inputs->commands[index % inputs->count];
    const char *name = item_for(&runner->settings->names, inputs, index);
    struct job *job = &runner->jobs[index];
    const char *program = invocation_program(&substitution, pasted);
    job->name = name ? name : command;
    job->program = program ? program : job->name;
    size_t duplicates = 0;
    for (size_t i = index - index % inputs->count; i < index; i++)
        duplicates += strcmp(runner->jobs[i].name, job->name) == 0;
    char number[24];
    snprintf(number, sizeof number, "%zu", duplicates + 1);
    job->detail = duplicates ? pool_copy_text(&runner->pool, number, strlen(number)) : NULL;
    job->title = substitute(&substitution, job->name);
    job->labels = pool_allocate(&runner->pool, (runner->parameter_count + 1) * sizeof *job->labels);
    struct text label = {0};
    path_write_element(&label, &(struct path){.name = job->name, .detail = job->detail});
    const char *value = pool_copy_text(&runner->pool, text_string(&label), label.length);
    if (text_finish(&label) < 0 || !value || !job->title || !job->labels || (duplicates && !job->detail))
        return -ENOMEM;
    for (size_t i = 0; i < runner->parameter_count; i++)
        job->labels[i] =
            (struct label){inputs->grid->parameters.items[i].label, grid_value(inputs->grid, substitution.cell, i)};
    job->labels[runner->parameter_count] = (struct label){"command", value};
    return 0;
}

static int make_job(struct runner *runner, const struct job_inputs *inputs, size_t index, struct error *error) {
    const struct runner_settings *settings = runner->settings;
    const struct substitution substitution = {inputs->grid, index / inputs->count, &runner->pool};
    const char *command = paste_words(&substitution, inputs->commands[index % inputs->count]);
    struct job *job = &runner->jobs[index];
    if (!command)
        return error_no_memory(error);
    if (!command[strspn(command, " \t\n")])
        return error_set(error, EINVAL, "a command is empty");
    int status = invocation_make(&job->command, &substitution, command, inputs->shell, &settings->environment, error);
    const char *templates[] = {settings->setup,
                               item_for(&settings->prepare, inputs, settings->prepare.count == 1 ? 0 : index),
                               settings->cleanup};
    struct invocation *hooks[] = {&job->setup, &job->prepare, &job->cleanup};
    for (size_t i = 0; i < COUNT_OF(hooks) && status == 0; i++) {
        if (!templates[i])
            continue;
        const char *hook = paste_words(&substitution, templates[i]);
        status = hook
                     ? invocation_make(hooks[i], &substitution, hook, inputs->hook_shell, &settings->environment, error)
                     : error_no_memory(error);
    }
    if (status == 0 &&
        (name_job(runner, inputs, index, command) < 0 ||
         invocation_add_environment(&job->command, recording_environment(runner->recording), &runner->pool) < 0))
        return error_no_memory(error);
    return status;
}

int runner_open(struct runner *runner, const struct runner_settings *settings, const struct grid *grid,
                const char *const *commands, size_t count, struct error *error) {
    uint64_t most = settings->runs ? settings->runs : settings->max_runs ? settings->max_runs : UINT64_MAX;
    uint64_t least = settings->runs ? settings->runs : settings->min_runs ? settings->min_runs : RUNNER_MIN_RUNS;
    *runner = (struct runner){.settings = settings,
                              .job_count = grid_cell_count(grid) * count,
                              .parameter_count = grid->parameters.count,
                              .min_runs = least < most ? least : most,
                              .max_runs = most,
                              .timeout_ns = settings->timeout_ns,
                              .nothing = open("/dev/null", O_RDWR | O_CLOEXEC)};
    if (runner->nothing < 0)
        return error_system(error, errno, "cannot open /dev/null");
    int status = check_settings(settings, count, runner->job_count, error);
    if (status < 0 || (status = recording_open(&runner->recording, &settings->recording, error)) < 0 ||
        (status = check_environment(&settings->environment, recording_environment(runner->recording), error)) < 0 ||
        (status = process_prepare(error)) < 0)
        return status;
    struct host *host = pool_allocate(&runner->pool, sizeof *host);
    runner->jobs = pool_allocate(&runner->pool, runner->job_count * sizeof *runner->jobs);
    if (!host || !runner->jobs)
        return error_no_memory(error);
    host_describe(host);
    runner->facts = (struct run){.source = "sweep", .host = host->name, .cpu = host->cpu, .cores = host->cores};
    struct job_inputs inputs = {.grid = grid, .commands = commands, .count = count};
    if (status == 0)
        status = choose_shell(runner, &inputs, error);
    for (size_t i = 0; i < runner->job_count && status == 0; i++)
        status = make_job(runner, &inputs, i, error);
    process_catch_interrupts();
    return status;
}

void runner_close(struct runner *runner) {
    if (runner->recording)
        recording_close(runner->recording);
    if (runner->nothing >= 0)
        close(runner->nothing);
    pool_free(&runner->pool);
}
