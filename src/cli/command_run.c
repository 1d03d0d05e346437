#include "base/file_pattern.h"
#include "base/output_file.h"
#include "base/rank.h"
#include "cli/commands.h"
#include "cli/run.h"
#include "cli/show.h"
#include "process/guardian.h"
#include "process/supervise.h"
#include "query/timeline/timeline.h"
#include "recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct execution {
    const struct run_settings *settings;
    const char *const *command;
    struct recording *recording;
    long pid;
    uint64_t intervals;
    struct profile profile; /* of the whole run */
    struct run *run;
    bool lost_output, lacks_stderr, is_outlived;
};

/* A failure here must not cost the user the rest of the results, nor end a program that is still running. */
static void complain(struct execution *execution, int status, const struct error *error) {
    if (status < 0) {
        command_complain(error);
        execution->lost_output = true;
    }
}

static int add_run(struct execution *execution, size_t count, struct error *error) {
    struct text arguments = {0};
    for (size_t i = 1; i < count; i++)
        text_printf(&arguments, "%s%s", i > 1 ? " " : "", execution->command[i]);
    struct run facts = {.source = "zones",
                        .program = execution->command[0],
                        .arguments = execution->settings->save_arguments ? text_string(&arguments) : NULL};
    execution->run = profile_add_run(&execution->profile, &facts);
    return text_finish(&arguments) < 0 || !execution->run ? error_no_memory(error) : 0;
}

static void set_failure(struct execution *execution, const struct process_result *result) {
    struct text failure = {0};
    process_describe_end(&failure, result);
    execution->run->failure = profile_text(&execution->profile, text_string(&failure), failure.length);
    text_finish(&failure);
}

/* `suffix` goes into the name of each file; with NULL no file is written. */
static int show(struct execution *execution, const struct profile *profile, FILE *stream, const char *suffix,
                struct error *error) {
    struct view view = execution->settings->view;
    view.outputs.count = suffix ? view.outputs.count : 0;
    return show_with(stream, &view, profile, &(struct show_extras){.pid = execution->pid, .suffix = suffix}, error);
}

/* With its label kept, the time of day stands above a table for people. */
static int print_interval(const struct execution *execution, const struct profile *profile, struct error *error) {
    struct view view = execution->settings->view;
    view.outputs.count = 0;
    view.keep_intervals = view_format_is_for_people(view.format);
    return show_profile(stderr, &view, profile, error);
}

static void save_interval(struct execution *execution, bool is_last) {
    struct profile profile = {0};
    struct error error;
    char suffix[24];
    snprintf(suffix, sizeof suffix, "-%06" PRIu64, ++execution->intervals);
    int status = recording_collect_interval(execution->recording, &profile, execution->run, is_last, &error);
    status = status < 0 ? status : given_labels_apply(&execution->settings->labels, &profile, &error);
    bool has_files = execution->settings->view.outputs.count > 0;
    if (status == 0 && has_files)
        status = show(execution, &profile, NULL, suffix, &error);
    complain(execution, status, &error);
    if (status < 0 || !has_files)
        complain(execution, print_interval(execution, &profile, &error), &error);
    profile_free(&profile);
}

static int write_trace(struct execution *execution, struct profile *profile, struct error *error) {
    struct text pattern = {0}, path = {0};
    file_pattern_set_apart(&pattern, execution->settings->recording.trace, "");
    int status = output_path_expand(&path, text_string(&pattern), execution->command[0], execution->pid, error);
    bool wants_timeline = view_uses_format(&execution->settings->view, FORMAT_HTML);
    if (status == 0)
        status = pattern.failure || (wants_timeline && timeline_attach(profile) < 0)
                     ? error_no_memory(error)
                     : recording_write_trace(execution->recording, text_string(&path), profile, error);
    text_finish(&pattern);
    text_finish(&path);
    return status;
}

/* What is known of any program, as a sweep would show it. */
static int add_whole_run(const struct execution *execution, struct profile *profile,
                         const struct process_result *result) {
    const struct label_set *labels = profile_run_labels(profile, NULL, execution->run);
    const struct path *path = profile_path(profile, NULL, execution->command[0], NULL);
    const double values[] = {result->wall_ns, result->user_ns, result->system_ns, result->max_rss_bytes};
    const struct metric *metrics[] = {&metric_run_time, &metric_run_user, &metric_run_system, &metric_run_peak};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        struct series *series = profile_series(profile, labels, path, profile_metric(profile, metrics[i]));
        if (!series || distribution_add(&series->measures.distribution, values[i], 1) < 0)
            return -ENOMEM;
    }
    return 0;
}

static int note_outcome(const struct execution *execution, struct profile *profile,
                        const struct process_result *result) {
    int status = 0;
    /* An idle rank is a part of its job like any other. */
    bool is_empty =
        !profile->series.count && !profile->notes.count && !(profile->participants.count && host_rank() >= 0);
    if (is_empty && execution->is_outlived)
        status = profile_note(profile, NOTE_WARNING,
                              "%s has ended with no zones so far, and left a process running; if that records any, it "
                              "reports them itself as it exits",
                              execution->command[0]);
    else if (is_empty && (status = add_whole_run(execution, profile, result)) == 0)
        status = profile_note(profile, NOTE_REMARK,
                              "%s recorded no zones. `stint run --sample` shows where its time goes, with no rebuild.",
                              execution->command[0]);
    if (status == 0 && WIFSIGNALED(result->status))
        status = profile_note(profile, NOTE_WARNING, "%s %s", execution->command[0],
                              execution->run->failure ? execution->run->failure : "was killed");
    return status;
}

static void set_cpu_times(struct run *run, const struct process_result *result) {
    run->elapsed_ns = result->wall_ns;
    run->busy_ns = result->user_ns + result->system_ns;
    run->cpu_wait_ns = result->cpu_wait_ns;
}

static int write_profile(struct text *out, const void *profile, struct error *error) {
    return profile_write(out, profile, error);
}

static void rescue_results(struct execution *execution) {
    struct text path = {0};
    struct error error;
    complain(execution,
             output_file_rescue(&path, NULL, execution->command[0], execution->run->id, write_profile,
                                &execution->profile, &error),
             &error);
    text_finish(&path);
}

/* The tables of a job's ranks would mingle, so one that saves files prints a table only if that fails. */
static int show_whole_run(struct execution *execution, const char *suffix, struct error *error) {
    if (host_rank() < 0 || !execution->settings->view.outputs.count || execution->lost_output)
        return show(execution, &execution->profile, stderr, suffix, error);
    int status = show(execution, &execution->profile, NULL, suffix, error);
    complain(execution, status, error);
    if (status == 0 && host_rank() == 0)
        fputs("stint: note: each rank saves its own results and prints no table; `stint report` merges the profiles\n",
              stderr);
    return status < 0 ? show(execution, &execution->profile, stderr, NULL, error) : 0;
}

static void show_results(struct execution *execution, const struct process_result *result) {
    struct profile *profile = &execution->profile;
    struct error error;
    if (execution->settings->recording.trace)
        complain(execution, write_trace(execution, profile, &error), &error);
    execution->is_outlived = recording_is_awaited(execution->recording);
    recording_set_resident(execution->recording, result->max_rss_bytes);
    int status = recording_collect_run(execution->recording, profile, execution->run, &error);
    /* The profile's warnings say which. */
    if (status == -RECORDING_LACKS_ZONES) {
        execution->lost_output = true;
        status = 0;
    }
    /* Waiting for a CPU does not lengthen the times of a replaced clock. */
    if (execution->run->clock && strcmp(execution->run->clock, "replaced") == 0)
        set_cpu_times(execution->run, &(struct process_result){0});
    if (status == 0 && note_outcome(execution, profile, result) < 0)
        status = error_no_memory(&error);
    status = status < 0 ? status : given_labels_apply(&execution->settings->labels, profile, &error);
    complain(execution, status, &error);
    status = show_whole_run(execution, status < 0 || execution->intervals ? NULL : "", &error);
    complain(execution, status, &error);
    bool is_shown = !execution->lacks_stderr && status != -ENOMEM && (status == -EPIPE || !ferror(stderr));
    if (!is_shown && (!execution->settings->view.outputs.count || execution->lost_output))
        rescue_results(execution);
}

/* Else the next file of stint's would get the messages. The program still finds the descriptor closed. */
static bool fill_closed_stderr(void) {
    if (fcntl(STDERR_FILENO, F_GETFD) >= 0)
        return false;
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nothing >= 0 && nothing != STDERR_FILENO) {
        dup3(nothing, STDERR_FILENO, O_CLOEXEC);
        close(nothing);
    }
    return true;
}

static void watch(struct execution *execution, struct process *process, struct process_result *result) {
    double every_ns = execution->settings->recording.every_ns,
           due_ns = every_ns > 0 ? process->started_ns + every_ns : HUGE_VAL;
    const struct observer *observer = execution->settings->observer;
    for (bool ended = observer && observer->watch(observer->context, execution->recording, process, result); !ended;) {
        double pause_ns = recording_drain(execution->recording);
        ended = supervise_wait(process, fmin(pause_ns > 0 ? pause_ns : HUGE_VAL, due_ns - process_clock_ns()), result);
        if (!ended && process_clock_ns() >= due_ns) {
            save_interval(execution, false);
            due_ns += every_ns * (1 + floor((process_clock_ns() - due_ns) / every_ns));
        }
    }
    if (!process_succeeded(result))
        set_failure(execution, result);
    set_cpu_times(execution->run, result);
    if (every_ns > 0)
        save_interval(execution, true);
}

/* After MPI_Abort or a crash, MPICH's launcher kills each rank's whole process group. Intervals are saved anyway. */
static void guard_rank(struct execution *execution, struct guardian *guardian) {
    const struct run_settings *settings = execution->settings;
    if (host_rank() < 0 || !settings->view.outputs.count || settings->recording.every_ns > 0 ||
        !guardian_start(guardian))
        return;
    struct run_settings plain = *settings;
    plain.recording.trace = NULL;
    execution->settings = &plain;
    const struct process_result killed = {.status = SIGKILL};
    set_failure(execution, &killed);
    recording_leave_parent(execution->recording);
    show_results(execution, &killed);
    _exit(0);
}

static int run_once(void *given, const char *const *operands, size_t count, struct error *error) {
    const struct run_settings *settings = given;
    if (count == 0)
        return error_set(error, EINVAL, "name a program to run, as in `stint run -- ./app`");
    if (settings->recording.trace_over_ns > 0 && !settings->recording.trace)
        return error_set(error, EINVAL, "--trace-over needs --trace FILE");
    /* A file that cannot be made is no reason to stop: the program itself may make its folder. */
    struct view printed = settings->view;
    printed.outputs.count = 0;
    struct execution execution = {.settings = settings, .command = operands, .lacks_stderr = fill_closed_stderr()};
    int status = show_check(&printed, error);
    if (status < 0 || (status = recording_open(&execution.recording, &settings->recording, error)) < 0)
        return status;

    supervise_begin();
    struct process process = {.failure_status = EXIT_RUN_FAILED};
    struct process_result result = {0};
    struct process_spec spec = {.mode = PROCESS_ATTACHED,
                                .measures_cpu_wait = true,
                                .arguments = operands,
                                .environment = recording_environment(execution.recording)};
    status = add_run(&execution, count, error);
    if (status == 0 && settings->observer)
        status = settings->observer->prepare(settings->observer->context, &spec, error);
    if (status == 0)
        status = process_start(&process, &spec, error);
    complain(&execution, status, error);
    if (status == 0) {
        execution.pid = process.pid;
        struct guardian guardian = {0};
        guard_rank(&execution, &guardian);
        watch(&execution, &process, &result);
        guardian_dismiss(&guardian);
        show_results(&execution, &result);
    }
    recording_close(execution.recording);
    profile_free(&execution.profile);
    if (status < 0)
        return process.failure_status;
    return execution.lost_output && process_succeeded(&result) ? EXIT_RUN_FAILED : supervise_pass_on(&result);
}

static void release(void *settings) {
    view_free(&((struct run_settings *)settings)->view);
}

#define AT(field) offsetof(struct run_settings, field)

static const struct option_spec run_options[] = {
    {"every", 0, "DURATION", option_set_duration, AT(recording.every_ns),
     "save a profile of each interval, with no gap between them; each -o file gets the interval's number"},
    {"trace", 0, "FILE", option_set_text, AT(recording.trace),
     "also write a timeline, as Chrome trace JSON for Perfetto; an HTML report then has it too"},
    {"trace-over", 0, "DURATION", option_set_duration, AT(recording.trace_over_ns),
     "put only longer calls on the timeline, so that it can stay on in a server"},
    {"save-args", 0, NULL, option_set_flag, AT(save_arguments), "keep the program's arguments, which may hold secrets"},
    GIVEN_LABELS_OPTION(AT(labels)),
    {0},
};

const struct command command_run = {
    .name = "run",
    .summary = "run a program once and show where its time went",
    .usage = "[OPTION]... [--] PROGRAM [ARGUMENT]...",
    .description = "Runs the program with its own streams, signals and exit status, and then prints the table of its "
                   "zones, and its children's, on standard error. The zones are kept outside the program, so they "
                   "survive a crash or a kill. stint's own failures are 125, 126 (cannot be run) and 127 (not found).",
    .examples = "stint run -- ./app input.txt\n"
                "stint run -o profile.json -o report.html -- ./app\n"
                "stint run --sample -- sqlite3 test.db '.read load.sql'\n"
                "stint run --openmp -- ./solver\n"
                "stint run --slowest 5 -- ./server\n"
                "stint run --trace timeline.json -- ./app\n"
                "stint run --every 60s -o 'server-%t.json' -- ./server",
    .options = (const struct option_group[]){{"Options", run_options, 0},
                                             {"Without a rebuild", tap_options, AT(recording.taps)},
                                             {"View options", view_options, AT(view)},
                                             {0}},
    .common = (const char *const[]){"sample", "heap", "output", "flat", "top", "slowest", "trace", NULL},
    .settings_size = sizeof(struct run_settings),
    .stops_at_operand = true,
    .failure_status = EXIT_RUN_FAILED,
    .run = run_once,
    .release = release,
};
