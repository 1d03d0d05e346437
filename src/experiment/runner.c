#include "experiment/runner.h"

#include "experiment/self_timed.h"
#include "process/process.h"
#include "scan/span.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* How one process went. */
struct outcome {
    bool started;
    struct process_result result;
    const char *status; /* NULL, or the label of a failure */
    FILE *printed;      /* NULL unless timings are read from it */
};

bool runner_reads_output(const struct runner_settings *settings) {
    const struct scan_settings *scan = &settings->scan;
    return scan->format || scan->patterns.count || scan->begin || scan->names.count || scan->values.count;
}

static void give(struct process_spec *spec, int ours, int theirs) {
    spec->descriptors[spec->descriptor_count++] = (struct process_descriptor){ours, theirs};
}

static int exit_code(const struct process_result *result) {
    return WIFEXITED(result->status) ? WEXITSTATUS(result->status) : 128 + WTERMSIG(result->status);
}

static void give_output(struct process_spec *spec, const struct runner *runner, const struct job *job) {
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (job->output == OUTPUT_INHERIT)
            give(spec, stream, stream);
        else if (spec->mode == PROCESS_ATTACHED)
            give(spec, runner->nothing, stream);
}

/* `started` is what running it returned. */
static void classify(struct outcome *outcome, int started, const struct ignored_failures *ignored) {
    const struct process_result *result = &outcome->result;
    outcome->started = started == 0;
    bool excused = ignored && !result->timed_out && (WIFEXITED(result->status) || ignored->listed) &&
                   ignored->statuses[exit_code(result)];
    if (!outcome->started || !(process_succeeded(result) || excused))
        outcome->status = result->timed_out ? "timeout" : "failed";
}

static void execute_hook(const struct runner *runner, const struct job *job, const struct invocation *hook,
                         struct outcome *outcome, struct error *cause) {
    /* It stays in the foreground where it can, since sudo may have to ask for a password. */
    double timeout_ns = runner->settings->timeout_ns;
    struct process_spec spec = {.mode = timeout_ns == 0 ? PROCESS_ATTACHED : PROCESS_APART,
                                .arguments = hook->arguments,
                                .environment = hook->environment};
    give(&spec, runner->nothing, STDIN_FILENO);
    give_output(&spec, runner, job);
    classify(outcome, process_run(&spec, timeout_ns, NULL, &outcome->result, cause), NULL);
}

/* `output` is NULL unless what it prints is wanted. */
static int execute_command(const struct runner *runner, const struct job *job, struct text *output,
                           struct process_result *result, struct error *cause) {
    struct process_spec spec = {.mode = PROCESS_APART,
                                .arguments = job->command.arguments,
                                .environment = job->command.environment,
                                .measures_cpu_wait = true};
    const char *path = runner->settings->input;
    int input = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (path && input < 0)
        return error_system(cause, errno, "cannot read %s", path);
    if (path)
        give(&spec, input, STDIN_FILENO);
    if (!output)
        give_output(&spec, runner, job);
    int status = !output && job->output == OUTPUT_PIPE ? process_run_into_pipe(&spec, runner->timeout_ns, result, cause)
                                                       : process_run(&spec, runner->timeout_ns, output, result, cause);
    if (path)
        close(input);
    return status;
}

static bool is_not_found(const struct process_result *result) {
    return WIFEXITED(result->status) && WEXITSTATUS(result->status) == 127;
}

static int fail(struct runner *runner, struct job *job, const char *option, const struct outcome *outcome,
                const struct error *cause, struct profile *profile) {
    struct text message = {0};
    if (option)
        text_printf(&message, "%s of ", option);
    text_printf(&message, "'%s'", job->title);
    for (size_t i = 0; i < job->parameter_count; i++)
        text_printf(&message, "%s%s=%s", i ? ", " : " with ", job->labels[i].key, job->labels[i].value);
    text_add_char(&message, ' ');
    if (outcome->started)
        process_describe_end(&message, &outcome->result);
    else
        text_printf(&message, "failed: %s", cause->message);
    if (outcome->result.timed_out)
        text_printf(&message, " after %.4g s%s", outcome->result.wall_ns / NS_PER_SECOND,
                    runner->settings->timeout_ns > 0 ? "" : "; --timeout sets another limit");
    else if (outcome->started && (option || runner->uses_shell) && is_not_found(&outcome->result))
        text_add(&message, ", as a shell does when it cannot find a program");
    else if (outcome->started && job->output != OUTPUT_INHERIT)
        text_add(&message, "; --show-output shows what it printed");
    job->failed = true;
    error_set(&runner->failure, ECHILD, "%s", text_string(&message));
    text_finish(&message);
    return profile_note(profile, NOTE_WARNING, "%s", runner->failure.message);
}

static int add_figures(struct profile *profile, const struct job *job, const struct label_set *labels,
                       const struct path *path, const struct outcome *outcome) {
    const struct process_result *result = &outcome->result;
    int code = exit_code(result);
    const double values[] = {result->wall_ns, result->user_ns, result->system_ns, result->max_rss_bytes, code};
    const struct metric *metrics[] = {&metric_run_time, &metric_run_user, &metric_run_system, &metric_run_peak,
                                      &metric_run_exit_code};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        if (metrics[i]->role == ROLE_EXIT_CODE ? code == 0 : job->self_timed)
            continue;
        struct series *series = profile_series(profile, labels, path, profile_metric(profile, metrics[i]));
        if (!series || (outcome->started && distribution_add(&series->measures.distribution, values[i], 1) < 0))
            return -ENOMEM;
        /* Under --ignore-failure the times count, but a comparison must still see that the command began to fail. */
        series->failed = metrics[i]->role == ROLE_EXIT_CODE;
    }
    return 0;
}

static int scan_timings(const struct runner *runner, const struct job *job, int descriptor,
                        const struct label_set *labels, struct profile *profile, struct error *error) {
    struct scan_stream stream = {.name = job->title,
                                 .descriptor = &descriptor,
                                 .labels = labels->items,
                                 .label_count = labels->count,
                                 .default_name = "printed"};
    struct scan_settings settings = runner->settings->scan;
    settings.format = job->format ? job->format : settings.format;
    lseek(descriptor, 0, SEEK_SET);
    return scan_stream(profile, &settings, &stream, error);
}

/*
 * Returns 1 if the file has the benchmarks that were printed, 0 if it is that of a script's later program, or a
 * negative errno if its program never finished it.
 */
static int has_same_benchmarks(const struct runner *runner, const struct job *job, FILE *results, FILE *printed,
                               const struct label_set *labels) {
    struct profile saved = {0}, shown = {0};
    struct error cause;
    int status = scan_timings(runner, job, fileno(results), labels, &saved, &cause);
    /* What a benchmark itself prints may break the JSON, or land before its name. */
    bool is_read = status == 0 && scan_timings(runner, job, fileno(printed), labels, &shown, &cause) == 0;
    bool is_same = !is_read || saved.paths.count == shown.paths.count;
    for (size_t i = 0; is_read && is_same && i < saved.paths.count; i++)
        is_same = span_ends(span_of(shown.paths.items[i]->name), saved.paths.items[i]->name);
    profile_free(&saved);
    profile_free(&shown);
    return status < 0 ? status : is_same;
}

static int add_printed(const struct runner *runner, const struct job *job, FILE *printed,
                       const struct label_set *labels, struct profile *profile, struct error *error) {
    FILE *results = job->results_file ? fopen(job->results_file, "re") : NULL;
    struct error cause;
    int has_results = results ? has_same_benchmarks(runner, job, results, printed, labels) : 0;
    int status = has_results < 0
                     ? 0
                     : scan_timings(runner, job, fileno(has_results ? results : printed), labels, profile, &cause);
    if (results)
        fclose(results);
    if (has_results < 0)
        return error_set(
            error, -has_results,
            "a benchmark program in '%s' did not finish its results; it may have crashed behind a pipe or a script",
            job->title);
    if (status < 0 && runner->needs_timings)
        return error_set(error, -status, "no timings from the output: %s%s", cause.message,
                         job->format ? ". To time the command itself, end it with > /dev/null" : "");
    /* The other cells, and this run's own figures, are still good. */
    if (status < 0 && profile_note(profile, NOTE_WARNING, "no timings from the output: %s", cause.message) < 0)
        return error_no_memory(error);
    return 0;
}

/* A program that chooses its iterations runs its zones more often the faster they are, and in another mix. */
static int leave_out_zones(struct runner *runner, struct profile *profile, struct error *error) {
    struct profile zones = {0};
    struct run *run = profile_add_run(&zones, &runner->facts);
    const struct label_set *labels = profile_run_labels(&zones, NULL, run);
    int status = labels ? recording_collect(runner->recording, &zones, labels, run, error) : error_no_memory(error);
    status = status == -RECORDING_LACKS_ZONES ? 0 : status;
    if (status == 0 && zones.series.count &&
        profile_note(profile, NOTE_REMARK,
                     "Zones are left out, since a benchmark program chooses how often they run.") < 0)
        status = error_no_memory(error);
    profile_free(&zones);
    return status;
}

/* A timing that is named like a zone must not be pooled with it. Returns 0 or -ENOMEM. */
static int set_printed_apart(struct profile *profile, size_t first_zone, size_t first_printed) {
    struct series **series = profile->series.items;
    bool *is_zone = calloc(profile->paths.count, sizeof *is_zone), has_moved = false;
    int status = is_zone ? 0 : -ENOMEM;
    for (size_t i = first_zone; i < first_printed && status == 0; i++)
        is_zone[series[i]->path->index] = true;
    for (size_t i = first_printed; i < profile->series.count && status == 0; i++) {
        /* Nothing says where it lies among the zones. */
        series[i]->overlaps = true;
        if (!is_zone[series[i]->path->index])
            continue;
        const struct path *path = profile_path(profile, series[i]->path->parent, series[i]->path->name, "printed");
        series[i]->path = path ? path : series[i]->path;
        status = path ? 0 : -ENOMEM;
        has_moved = true;
    }
    free(is_zone);
    return status == 0 && has_moved ? profile_index_series(profile) : status;
}

/* The program's zones and printed timings. */
static int add_reported(struct runner *runner, const struct job *job, const struct outcome *outcome,
                        const struct label_set *labels, struct run *run, struct profile *profile, struct error *error) {
    if (runner->labels_commands && !(labels = profile_labels(profile, labels, &job->labels[job->parameter_count], 1)))
        return error_no_memory(error);
    size_t first_zone = profile->series.count;
    recording_set_resident(runner->recording, outcome->result.max_rss_bytes);
    int status = job->self_timed ? leave_out_zones(runner, profile, error)
                                 : recording_collect(runner->recording, profile, labels, run, error);
    /* A run that has failed anyway must not stop the other cells. The profile has the warning. */
    if (status == -RECORDING_LACKS_ZONES && outcome->status)
        status = 0;
    size_t first_printed = profile->series.count;
    if (status == 0 && outcome->printed && !outcome->status)
        status = add_printed(runner, job, outcome->printed, labels, profile, error);
    if (status == 0 && outcome->printed && !outcome->status)
        status = self_timed_check_names(job, outcome->printed, profile, first_printed, error);
    if (status == 0 && first_printed > first_zone && profile->series.count > first_printed &&
        set_printed_apart(profile, first_zone, first_printed) < 0)
        return error_no_memory(error);
    return status;
}

static int record(struct runner *runner, const struct job *job, const struct outcome *outcome, struct profile *profile,
                  struct error *error) {
    runner->facts.program = job->program;
    runner->facts.elapsed_ns = outcome->result.wall_ns;
    runner->facts.busy_ns = outcome->result.user_ns + outcome->result.system_ns;
    runner->facts.cpu_wait_ns = outcome->result.cpu_wait_ns;
    if (runner->facts.sweep.id) {
        runner->facts.sweep.cell = job->number;
        runner->facts.sweep.ends_cell = job->failed;
    }
    struct run *run = profile_add_run(profile, &runner->facts);
    const struct label_set *labels = profile_labels(profile, NULL, job->labels, job->parameter_count);
    const struct path *path = profile_path(profile, NULL, job->name, job->detail);
    if (run && labels)
        labels = profile_labels(profile, labels, (struct label[]){{"run", run->id}, {"status", outcome->status}},
                                outcome->status ? 2 : 1);
    if (!run || !labels || !path || profile_label_run(profile, run, job->labels, job->parameter_count) < 0)
        return error_no_memory(error);
    size_t first = profile->series.count;
    int status = outcome->started ? add_reported(runner, job, outcome, labels, run, profile, error) : 0;
    size_t first_own = profile->series.count;
    /* A zone that is named like the command must not be pooled with it. */
    for (size_t i = first; i < first_own && !runner->labels_commands; i++)
        if (profile->series.items[i]->path == path)
            path = profile_path(profile, NULL, job->name, "command");
    if (add_figures(profile, job, labels, path, outcome) < 0)
        return error_no_memory(error);
    /* What the program reports lies within the command's time, so a total can have only one of them. */
    for (size_t i = first; i < profile->series.count; i++) {
        profile->series.items[i]->failed |= outcome->status != NULL;
        profile->series.items[i]->overlaps |= i >= first_own && first_own > first;
    }
    return status;
}

int runner_hook(struct runner *runner, struct job *jobs, size_t count, const struct invocation *hook,
                const char *option, struct profile *profile, struct error *error) {
    if (!hook->arguments)
        return 0;
    struct outcome outcome = {0};
    struct error cause;
    execute_hook(runner, jobs, hook, &outcome, &cause);
    int status = 0;
    for (size_t i = 0; i < count && status == 0 && outcome.status && !process_interrupted(); i++)
        if (fail(runner, &jobs[i], option, &outcome, &cause, profile) < 0)
            status = error_no_memory(error);
        else
            status = record(runner, &jobs[i], &(struct outcome){.status = outcome.status}, profile, error);
    return status;
}

static void echo(FILE *printed) {
    char bytes[BUFSIZ];
    rewind(printed);
    for (size_t length; (length = fread(bytes, 1, sizeof bytes, printed));)
        fwrite(bytes, 1, length, stdout);
    fflush(stdout);
}

/* Warns of what is odd about a run that counts. Returns 0 or -ENOMEM. */
static int note_oddities(const struct job *job, const struct process_result *result, struct profile *profile) {
    int status = 0;
    if (!process_succeeded(result))
        status = profile_note(profile, NOTE_WARNING, "'%s' exited with status %d, but its times are kept", job->title,
                              exit_code(result));
    if (status == 0 && result->left_running)
        status = profile_note(profile, NOTE_WARNING,
                              "'%s' left a process running in the background, which is not timed and may slow later "
                              "runs; end the command with `wait`, and note that /bin/sh may read &> as & and >",
                              job->title);
    return status;
}

static int run_command(struct runner *runner, struct job *job, struct profile *successes, struct profile *failures,
                       struct error *error) {
    struct outcome outcome = {0};
    if (job->results_file && truncate(job->results_file, 0) < 0 && errno != ENOENT)
        return error_system(error, errno, "cannot write %s", job->results_file);
    if (!runner->watch && (runner_reads_output(runner->settings) || job->format) && !(outcome.printed = tmpfile()))
        return error_system(error, errno, "cannot make a temporary file");
    struct text output = {.stream = outcome.printed ? outcome.printed : runner->watch};
    struct error cause;
    int started = execute_command(runner, job, output.stream ? &output : NULL, &outcome.result, &cause), status = 0;
    classify(&outcome, started, &runner->settings->ignored);
    if (output.stream && (text_finish(&output) < 0 || fflush(output.stream) != 0))
        status = error_system(error, errno, "cannot keep the output of '%s'", job->title);
    if (outcome.printed && job->output == OUTPUT_INHERIT)
        echo(outcome.printed);
    if (status == 0 && !process_interrupted()) {
        int noted = outcome.status ? fail(runner, job, NULL, &outcome, &cause, failures)
                                   : note_oddities(job, &outcome.result, successes);
        status = noted < 0 ? error_no_memory(error)
                           : record(runner, job, &outcome, outcome.status ? failures : successes, error);
    }
    if (outcome.printed)
        fclose(outcome.printed);
    return status;
}

static int run_with_hooks(struct runner *runner, struct job *job, struct profile *successes, struct profile *failures,
                          struct error *error) {
    int status = runner_hook(runner, job, 1, &job->prepare, "--prepare", failures, error);
    if (status < 0 || job->failed || process_interrupted())
        return status;
    status = run_command(runner, job, successes, failures, error);
    /* It may have to stop what the preparation started, so it runs after a failure too; but that stays the cause. */
    struct error later, failure = runner->failure;
    bool had_failed = job->failed;
    int concluded = runner_hook(runner, job, 1, &job->conclude, "--conclude", failures, status < 0 ? &later : error);
    if (had_failed)
        runner->failure = failure;
    return status < 0 ? status : concluded;
}

void runner_count_run(struct runner *runner, struct job *job, bool measured) {
    snprintf(runner->iteration, sizeof runner->iteration, "HYPERFINE_ITERATION=%s%" PRIu64, measured ? "" : "warmup-",
             measured ? job->runs++ : job->warm_ups++);
}

int runner_run(struct runner *runner, struct job *job, struct profile *profile, struct error *error) {
    runner_count_run(runner, job, true);
    return run_with_hooks(runner, job, profile, profile, error);
}

int runner_warm_up(struct runner *runner, struct job *job, struct profile *profile, struct error *error) {
    struct profile discarded = {0};
    runner_count_run(runner, job, false);
    int status = run_with_hooks(runner, job, runner->warm_up ? runner->warm_up : &discarded, profile, error);
    profile_free(&discarded);
    return status;
}

int runner_note_interrupt(struct profile *profile) {
    return process_interrupted() ? profile_note(profile, NOTE_WARNING, RUNNER_INTERRUPT_WARNING) : 0;
}
