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

static int ignore_all_failures(void *field, const char *const *values, struct error *error) {
    (void)values, (void)error;
    struct ignored_failures *ignored = field;
    ignored->listed = false;
    memset(ignored->statuses, true, sizeof ignored->statuses);
    return 0;
}

static int ignore_failures(void *field, const char *const *values, struct error *error) {
    if (!values[0] || !values[0][0] || strcmp(values[0], "all-non-zero") == 0)
        return ignore_all_failures(field, values, error);
    struct ignored_failures *ignored = field;
    *ignored = (struct ignored_failures){.listed = true};
    for (const char *item = values[0];;) {
        char *end;
        unsigned long status = strtoul(item, &end, 10);
        const char *next = end + strspn(end, " ");
        if (end == item || status >= COUNT_OF(ignored->statuses) || (*next && *next != ','))
            return error_set(error, EINVAL, "'%s' is not a list of exit statuses up to 255, such as 1,2", values[0]);
        ignored->statuses[status] = true;
        if (!*next)
            return 0;
        item = next + 1;
    }
}

/* A second one would be meant for the second command. */
static int set_once(void *field, const char *const *values, struct error *error) {
    return *(const char **)field
               ? error_set(error, EINVAL, "it holds for all commands, so give it once; --prepare may be given for each")
               : option_set_text(field, values, error);
}

static int set_input(void *field, const char *const *values, struct error *error) {
    return strcmp(values[0], "null") == 0 ? 0 : set_once(field, values, error);
}

#define AT(field) offsetof(struct runner_settings, field)

const struct option_spec runner_options[] = {
    {"runs", 'r', "N", set_run_count, AT(runs), "run each command exactly N times"},
    {"min-runs", 'm', "N", set_run_count, AT(min_runs), "at least N times (10)"},
    {"max-runs", 'M', "N", set_run_count, AT(max_runs), "at most N times"},
    {"max-time", 0, "TIME", set_time_limit, AT(max_time_ns), "go beyond --min-runs for no longer than this"},
    {"warmup", 'w', "N", option_set_count, AT(warmup), "first run each command N times without measuring"},
    {"timeout", 0, "TIME", set_time_limit, AT(timeout_ns), "end a run's whole process group after this long"},
    {"env", 0, "KEY=VALUE", add_variable, AT(environment),
     "set a variable for all commands; of two values the last counts"},
    {"setup", 's', "CMD", set_once, AT(setup), "run this before the first run"},
    {"prepare", 'p', "CMD", option_add_text, AT(prepare), "run this before every run; once, or once for each command"},
    {"conclude", 'C', "CMD", option_add_text, AT(conclude), "run this after every run; once, or once for each command"},
    {"cleanup", 'c', "CMD", set_once, AT(cleanup), "run this after the last run"},
    {"command-name", 'n', "NAME", option_add_text, AT(names), "name the commands, in their order"},
    {"shell", 'S', "SHELL", option_set_text, AT(shell), "always use this shell, or 'none' (/bin/sh, where needed)"},
    {"no-shell", 'N', NULL, option_set_flag, AT(no_shell), "never use a shell"},
    {"ignore-failure", 0, "[=STATUS,...]", ignore_failures, AT(ignored), "keep runs with these exit statuses, or any"},
    {"ignore-all-failures", 'i', NULL, ignore_all_failures, AT(ignored), "keep runs whatever their exit status"},
    {"input", 0, "FILE", set_input, AT(input), "the standard input of every run, or 'null' (the default)"},
    {"show-output", 0, NULL, option_set_flag, AT(show_output), "let the commands print; see also --output pipe"},
    GIVEN_LABELS_OPTION(AT(labels)),
    {0},
};

int runner_take_outputs(struct runner_settings *settings, struct view *view, struct error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < view->outputs.count; i++) {
        int choice = option_choose(view->outputs.items[i].path, "null|pipe|inherit", error);
        if (choice < 0)
            view->outputs.items[kept++] = view->outputs.items[i];
        else if (!ARRAY_PUSH(&settings->outputs, (enum runner_output)choice))
            return error_no_memory(error);
    }
    view->outputs.count = kept;
    return 0;
}

bool runner_shows_output(const struct runner_settings *settings) {
    for (size_t i = 0; i < settings->outputs.count; i++)
        if (settings->outputs.items[i] == OUTPUT_INHERIT)
            return true;
    return settings->show_output;
}

bool runner_settings_given(const struct runner_settings *settings) {
    return settings->warmup || settings->runs || settings->min_runs || settings->max_runs ||
           settings->max_time_ns > 0 || settings->timeout_ns > 0 || settings->setup || settings->cleanup ||
           settings->shell || settings->prepare.count || settings->names.count || settings->environment.count ||
           settings->no_shell || settings->conclude.count || settings->input || settings->labels.count;
}

void runner_settings_free(struct runner_settings *settings) {
    free(settings->prepare.items);
    free(settings->conclude.items);
    free(settings->outputs.items);
    free(settings->names.items);
    free(settings->environment.items);
    scan_settings_free(&settings->scan);
}

/* What the jobs are made from. */
struct job_inputs {
    const struct grid *grid;
    const char *const *commands;
    size_t count;
    size_t references; /* 0 or 1 */
    const char *shell, *hook_shell;
};

static bool is_read_once(const char *path) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool once = lseek(descriptor, 0, SEEK_CUR) < 0;
    close(descriptor);
    return once;
}

static int check_lists(const struct runner_settings *settings, const struct job_inputs *inputs, struct error *error) {
    const struct {
        const char *option;
        size_t count;
    } lists[] = {{"--prepare", settings->prepare.count},
                 {"--conclude", settings->conclude.count},
                 {"--output null, pipe or inherit", settings->outputs.count}};
    size_t commands = inputs->count, jobs = grid_cell_count(inputs->grid) * commands, more = inputs->references;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i].count > 1 && lists[i].count != commands + more && lists[i].count != jobs + more)
            return error_set(error, EINVAL, "give %s once, or once for each of the %zu commands%s", lists[i].option,
                             commands + more, more ? ", the reference first" : "");
    if (settings->names.count > commands && settings->names.count != jobs)
        return error_set(error, EINVAL, "there are %zu names for %zu commands", settings->names.count, commands);
    return 0;
}

static int check_settings(const struct runner_settings *settings, struct error *error) {
    if (settings->runs && (settings->min_runs || settings->max_runs || settings->max_time_ns > 0))
        return error_set(error, EINVAL, "--runs leaves no room for --min-runs, --max-runs or --max-time");
    if (settings->max_runs && settings->min_runs > settings->max_runs)
        return error_set(error, EINVAL, "--min-runs is above --max-runs");
    if (settings->show_output && settings->outputs.count)
        return error_set(error, EINVAL, "--show-output is --output inherit; give one of the two");
    /* A set-up or a preparation may be what makes the file. */
    if (settings->input && !settings->setup && !settings->prepare.count && access(settings->input, R_OK) < 0)
        return error_system(error, errno, "--input: cannot read %s", settings->input);
    if (settings->input && is_read_once(settings->input))
        return error_set(
            error, ESPIPE,
            "--input: %s is a pipe or a terminal, so only the first run would get the data; save it in a file",
            settings->input);
    return scan_settings_check(&settings->scan, error);
}

#define PRELOAD_ENTRY "LD_PRELOAD="

/* Either value would silently undo the other, except where join_preloads joins them. */
static int check_environment(const text_list *given, const char *const *own, struct error *error) {
    for (; *own; own++) {
        size_t length = strcspn(*own, "=");
        for (size_t i = 0; i < given->count; i++)
            if (strncmp(given->items[i], *own, length + 1) == 0 && strncmp(*own, PRELOAD_ENTRY, length + 1) != 0)
                return error_set(error, EINVAL,
                                 "--env %.*s: stint needs this variable to record; set it around stint instead",
                                 (int)length, *own);
    }
    return 0;
}

/* Which command a job runs, and in which cell. */
struct job_origin {
    const char *command;
    struct substitution substitution;
    bool is_reference;
    size_t position; /* of the command among the others */
};

static struct job_origin origin_of(struct runner *runner, const struct job_inputs *inputs, size_t job) {
    static const struct grid no_parameters;
    if (job < inputs->references)
        return (struct job_origin){runner->settings->reference, {&no_parameters, 0, &runner->pool}, true, 0};
    size_t cell = (job - inputs->references) / inputs->count, position = (job - inputs->references) % inputs->count;
    return (struct job_origin){inputs->commands[position], {inputs->grid, cell, &runner->pool}, false, position};
}

/* All commands get a shell if one needs it, so that they all pay for it. */
static int choose_shell(struct runner *runner, struct job_inputs *inputs, struct error *error) {
    const char *named = runner->settings->shell;
    bool none = runner->settings->no_shell || (named && strcmp(named, "none") == 0);
    inputs->hook_shell = named && !none && strcmp(named, "default") != 0 ? named : "/bin/sh";
    runner->uses_shell = named && !none;
    for (size_t i = 0; i < runner->job_count && !none && !runner->uses_shell; i++) {
        struct job_origin origin = origin_of(runner, inputs, i);
        const char *command = paste_words(&origin.substitution, origin.command);
        errno = 0;
        runner->uses_shell = command && invocation_needs_shell(&origin.substitution, command);
        if (!command || errno == ENOMEM)
            return error_no_memory(error);
    }
    inputs->shell = runner->uses_shell ? inputs->hook_shell : NULL;
    return 0;
}

/* In a list of `length` items, one for each command or, as hyperfine has it, for each command in each cell. */
static size_t position_in(size_t length, const struct job_inputs *inputs, const struct job_origin *origin) {
    size_t cell = length > inputs->count ? grid_transpose(inputs->grid, origin->substitution.cell) : 0;
    return cell * inputs->count + origin->position;
}

/* The same for a list that may also have one item for all, and otherwise starts with one for the reference. */
static size_t index_in(size_t length, const struct job_inputs *inputs, const struct job_origin *origin) {
    if (length == 1 || origin->is_reference)
        return 0;
    return inputs->references + position_in(length - inputs->references, inputs, origin);
}

static const char *hook_for(const text_list *hooks, const struct job_inputs *inputs, const struct job_origin *origin) {
    return hooks->count ? hooks->items[index_in(hooks->count, inputs, origin)] : NULL;
}

static const char *name_for(const struct runner_settings *settings, const struct job_inputs *inputs,
                            const struct job_origin *origin) {
    if (origin->is_reference)
        return settings->reference_name ? settings->reference_name : origin->command;
    const text_list *names = &settings->names;
    /* With its own options for parameters, hyperfine gives a single name to all commands. */
    const struct parameter *first = inputs->grid->parameters.count ? inputs->grid->parameters.items : NULL;
    bool is_shared = names->count == 1 && first && (first->pasted || first->first);
    size_t index = is_shared ? 0 : position_in(names->count, inputs, origin);
    return index < names->count ? names->items[index] : origin->command;
}

static int name_job(struct runner *runner, const struct job_inputs *inputs, struct job *job,
                    const struct job_origin *origin, const char *pasted) {
    const struct substitution *substitution = &origin->substitution;
    const char *program = invocation_program(substitution, pasted);
    job->name = name_for(runner->settings, inputs, origin);
    if (job->name != origin->command && !runner->settings->keeps_placeholders &&
        !(job->name = substitute(substitution, job->name)))
        return -ENOMEM;
    job->title = job->name == origin->command || runner->settings->keeps_placeholders
                     ? substitute(substitution, job->name)
                     : job->name;
    job->program = program ? program : job->name;
    size_t duplicates = inputs->references && !origin->is_reference && strcmp(runner->jobs->name, job->name) == 0;
    for (const struct job *earlier = job - origin->position; earlier < job; earlier++)
        duplicates += strcmp(earlier->name, job->name) == 0;
    char number[24];
    snprintf(number, sizeof number, "%zu", duplicates + 1);
    job->detail = duplicates ? pool_copy_text(&runner->pool, number, strlen(number)) : NULL;
    job->parameter_count = substitution->grid->parameters.count;
    job->labels = pool_allocate(&runner->pool, (job->parameter_count + 1) * sizeof *job->labels);
    struct text label = {0};
    path_write_element(&label, &(struct path){.name = job->name, .detail = job->detail});
    const char *value = pool_copy_text(&runner->pool, text_string(&label), label.length);
    if (text_finish(&label) < 0 || !value || !job->title || !job->labels || (duplicates && !job->detail))
        return -ENOMEM;
    for (size_t i = 0; i < job->parameter_count; i++)
        job->labels[i] =
            (struct label){inputs->grid->parameters.items[i].label, grid_value(inputs->grid, substitution->cell, i)};
    job->labels[job->parameter_count] = (struct label){"command", value};
    return 0;
}

/* Puts the taps' modules before the LD_PRELOAD in `given`, if it has one. Returns 0 or -ENOMEM. */
static int join_preloads(struct runner *runner, struct invocation *command, const char *const *given) {
    const char *modules = recording_preloaded(runner->recording), *own = NULL;
    for (; *given; given++)
        own = strncmp(*given, PRELOAD_ENTRY, strlen(PRELOAD_ENTRY)) == 0 ? *given + strlen(PRELOAD_ENTRY) : own;
    if (!modules || !own)
        return 0;
    struct text entry = {0};
    text_printf(&entry, PRELOAD_ENTRY "%s%s", modules, own);
    const char *const entries[] = {pool_copy_text(&runner->pool, text_string(&entry), entry.length), NULL};
    return text_finish(&entry) < 0 || !entries[0] ? -ENOMEM
                                                  : invocation_add_environment(command, entries, &runner->pool);
}

/* Returns 0 or -ENOMEM. */
static int add_own_variables(struct runner *runner, struct job *job) {
    const char *const iteration[] = {runner->iteration, NULL};
    struct invocation *numbered[] = {&job->prepare, &job->command, &job->conclude};
    for (size_t i = 0; i < COUNT_OF(numbered); i++)
        if (numbered[i]->arguments && invocation_add_environment(numbered[i], iteration, &runner->pool) < 0)
            return -ENOMEM;
    const char *const *given = job->command.environment;
    int status = invocation_add_environment(&job->command, recording_environment(runner->recording), &runner->pool);
    return status < 0 ? status : join_preloads(runner, &job->command, given);
}

static int make_job(struct runner *runner, const struct job_inputs *inputs, size_t index, struct error *error) {
    const struct runner_settings *settings = runner->settings;
    const struct job_origin origin = origin_of(runner, inputs, index);
    const struct substitution *substitution = &origin.substitution;
    const char *command = paste_words(substitution, origin.command);
    struct job *job = &runner->jobs[index];
    if (!command)
        return error_no_memory(error);
    if (!command[strspn(command, " \t\n")])
        return error_set(error, EINVAL, "a command is empty");
    job->number = index;
    job->output = settings->show_output ? OUTPUT_INHERIT
                  : settings->outputs.count
                      ? settings->outputs.items[index_in(settings->outputs.count, inputs, &origin)]
                      : OUTPUT_NULL;
    int status = invocation_make(&job->command, substitution, command, inputs->shell, &settings->environment, error);
    const char *templates[] = {settings->setup, hook_for(&settings->prepare, inputs, &origin),
                               hook_for(&settings->conclude, inputs, &origin), settings->cleanup};
    struct invocation *hooks[] = {&job->setup, &job->prepare, &job->conclude, &job->cleanup};
    for (size_t i = 0; i < COUNT_OF(hooks) && status == 0; i++) {
        if (!templates[i])
            continue;
        const char *hook = paste_words(substitution, templates[i]);
        status = hook ? invocation_make(hooks[i], substitution, hook, inputs->hook_shell, &settings->environment, error)
                      : error_no_memory(error);
    }
    if (status == 0 && (name_job(runner, inputs, job, &origin, command) < 0 || add_own_variables(runner, job) < 0))
        return error_no_memory(error);
    return status;
}

int runner_open(struct runner *runner, const struct runner_settings *settings, const struct grid *grid,
                const char *const *commands, size_t count, struct error *error) {
    uint64_t most = settings->runs ? settings->runs : settings->max_runs ? settings->max_runs : UINT64_MAX;
    uint64_t least = settings->runs ? settings->runs : settings->min_runs ? settings->min_runs : RUNNER_MIN_RUNS;
    struct job_inputs inputs = {
        .grid = grid, .commands = commands, .count = count, .references = settings->reference != NULL};
    *runner = (struct runner){.settings = settings,
                              .job_count = inputs.references + grid_cell_count(grid) * count,
                              .min_runs = least < most ? least : most,
                              .max_runs = most,
                              .timeout_ns = settings->timeout_ns,
                              .nothing = open("/dev/null", O_RDWR | O_CLOEXEC)};
    if (runner->nothing < 0)
        return error_system(error, errno, "cannot open /dev/null");
    int status = check_lists(settings, &inputs, error);
    if (status < 0 || (status = check_settings(settings, error)) < 0 ||
        (status = recording_open(&runner->recording, &settings->recording, error)) < 0 ||
        (status = check_environment(&settings->environment, recording_environment(runner->recording), error)) < 0 ||
        (status = process_prepare(error)) < 0)
        return status;
    struct host *host = pool_allocate(&runner->pool, sizeof *host);
    runner->jobs = pool_allocate(&runner->pool, runner->job_count * sizeof *runner->jobs);
    if (!host || !runner->jobs)
        return error_no_memory(error);
    host_describe(host);
    runner->facts = (struct run){.source = "sweep", .host = host->name, .cpu = host->cpu, .cores = host->cores};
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
