#include "cli/commands.h"
#include "cli/run.h"
#include "cli/show.h"
#include "process/supervise.h"
#include "top/top.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utf8proc.h>

extern const struct command command_run, command_top;

static const double SHORTEST_INTERVAL_NS = 0.01e9;

struct settings {
    struct run_settings run;
    double interval_ns;
    bool once;
};

struct watcher {
    const struct settings *settings;
    struct top top;
    FILE *terminal; /* NULL if there is none */
    struct relay relay;
    bool has_relay;
    const char *program;
    struct recording *attached; /* of a process that is not our child */
};

static int write_interval(struct text *out, enum view_format format, const struct terminal *terminal,
                          const void *context, struct error *error) {
    const struct top *top = context;
    if (format == FORMAT_JSON)
        return profile_write(out, &top->interval.profile, error);
    if (format == FORMAT_GBENCH)
        return error_set(error, EINVAL, "--once has no gbench format; use csv or json");
    outline_write(out, &top->outline, format, terminal);
    return 0;
}

static int show_interval(struct top *top, FILE *stream, const struct view *view, struct error *error) {
    struct show_extras extras = {.pid = top->target.pid, .write = write_interval, .context = top};
    int status = top_refresh(top, error);
    if (status == 0 && top->interval.zones.count == 0 &&
        profile_note(&top->interval.profile, NOTE_WARNING, "%s has recorded no zones yet", top->target.program) < 0)
        status = error_no_memory(error);
    return status < 0 ? status : show_with(stream, view, &top->interval.profile, &extras, error);
}

static int show_whole(struct target *target, FILE *stream, const struct view *view, struct error *error) {
    struct profile profile = {0};
    int status = recording_snapshot(target->recording, target->program, NULL, &profile, error);
    if (status == 0)
        status = show_with(stream, view, &profile, &(struct show_extras){.pid = target->pid}, error);
    profile_free(&profile);
    return status;
}

static int open_display(struct watcher *watcher, struct error *error) {
    watcher->top.display.terminal = terminal_of(watcher->terminal, utf8proc_charwidth);
    /* ncurses goes by the locale that could really be loaded. */
    watcher->top.display.terminal.utf8 = MB_CUR_MAX > 1;
    return display_open(&watcher->top.display, watcher->terminal, error);
}

static int watch_process(struct watcher *watcher, pid_t pid, struct error *error) {
    const struct view *view = &watcher->settings->run.view;
    struct top *top = &watcher->top;
    int status = show_check(view, error);
    if (status < 0 || (status = recording_attach(&watcher->attached, pid, error)) < 0)
        return status;
    top->target = (struct target){watcher->attached, pid, recording_program(watcher->attached)};
    if (watcher->settings->once) {
        status = top_open(top, view, error);
        while (status == 0 && process_clock_ns() < top->due_ns)
            usleep((useconds_t)fmin(fmax(top->due_ns - process_clock_ns(), 0) / 1000, 999999));
        return status < 0 ? status : show_interval(top, stdout, view, error);
    }
    if (!watcher->terminal)
        return error_set(error, ENOTTY, "there is no terminal for a live view; use --once");
    supervise_begin();
    if ((status = top_open(top, view, error)) < 0 || (status = open_display(watcher, error)) < 0)
        return status;
    bool has_ended = false;
    int signal = top_watch(top, &has_ended, error);
    if (signal < 0)
        return signal;
    status = has_ended || view->outputs.count ? show_whole(&top->target, has_ended ? stdout : NULL, view, error) : 0;
    return status < 0 || !signal ? status
                                 : supervise_pass_on(&(struct process_result){.status = W_EXITCODE(0, signal)});
}

static int prepare_child(void *context, struct process_spec *spec, struct error *error) {
    struct watcher *watcher = context;
    watcher->has_relay = watcher->terminal != NULL;
    return watcher->has_relay ? relay_open(&watcher->relay, fileno(watcher->terminal), spec, error) : 0;
}

static int print_first_interval(struct watcher *watcher, struct process *process, struct process_result *result,
                                struct error *error) {
    while (process_clock_ns() < watcher->top.due_ns &&
           !supervise_wait(process, watcher->top.due_ns - process_clock_ns(), result))
        continue;
    struct view printed = watcher->settings->run.view;
    printed.outputs.count = 0;
    return show_interval(&watcher->top, stderr, &printed, error);
}

/* Whatever fails here, the program runs on and gets its table. */
static bool watch_child(void *context, struct recording *recording, struct process *process,
                        struct process_result *result) {
    struct watcher *watcher = context;
    struct top *top = &watcher->top;
    struct error error;
    top->target = (struct target){recording, process->pid, watcher->program};
    int status = top_open(top, &watcher->settings->run.view, &error);
    if (status == 0 && watcher->settings->once)
        status = print_first_interval(watcher, process, result, &error);
    else if (status == 0)
        status = watcher->has_relay ? open_display(watcher, &error)
                                    : error_set(&error, ENOTTY, "there is no terminal, so there is no live view");
    if (status < 0)
        command_complain(&error);
    if (watcher->has_relay) {
        if (top_supervise(top, process, &watcher->relay, result, &error) < 0)
            command_complain(&error);
        relay_close(&watcher->relay);
        watcher->has_relay = false;
    }
    return !process->pid;
}

static int watch_program(struct watcher *watcher, const char *const *operands, size_t count, struct error *error) {
    struct run_settings settings = watcher->settings->run;
    settings.observer = &(struct observer){prepare_child, watch_child, watcher};
    watcher->program = operands[0];
    int status = command_run.run(&settings, operands, count, error);
    if (watcher->has_relay)
        relay_close(&watcher->relay);
    if (status < 0)
        command_complain(error);
    return status < 0 ? EXIT_RUN_FAILED : status;
}

static bool shapes_rows(const struct view *view) {
    return view->flat || view->total || view->histogram || view->by.count || view->merge.count || view->metrics.count ||
           view->where.count || view->across || view->columns.count || view->speedup || view->model || view->slowest;
}

static int run(void *given, const char *const *operands, size_t count, struct error *error) {
    const struct settings *settings = given;
    uint64_t pid = 0;
    bool names_process = count > 0 && operands[0][0] && !operands[0][strspn(operands[0], "0123456789")];
    if (count == 0)
        return error_set(error, EINVAL, "name a process or a program, as in `stint top 1234` or `stint top -- ./app`");
    if (names_process && (option_set_count(&pid, operands, error) < 0 || pid == 0 || pid > INT32_MAX))
        return error_set(error, ESRCH, "there is no process %s", operands[0]);
    /* Parsing stopped at the process id, as it would have at a program. */
    text_list extra = {0};
    int status = names_process
                     ? options_parse(command_top.options, given, (int)count, (char **)operands, false, &extra, error)
                     : 0;
    free(extra.items);
    if (status < 0 || extra.count)
        return status < 0 ? status : error_set(error, EINVAL, "name only one process");
    if (names_process && taps_are_wanted(&settings->run.recording.taps))
        return error_set(error, EINVAL, "zones without a rebuild need `stint top -- PROGRAM`");
    if (names_process && settings->run.labels.count)
        return error_set(error, EINVAL, "--set-label needs `stint top -- PROGRAM`");
    if (settings->interval_ns > 0 && settings->interval_ns < SHORTEST_INTERVAL_NS)
        return error_set(error, EINVAL, "--interval: the shortest is 10ms");
    if (settings->once && names_process && shapes_rows(&settings->run.view))
        return error_set(
            error, EINVAL,
            "--once shows one tree of all threads; for other views, pipe `--format json` to `stint report -`");

    struct watcher watcher = {.settings = settings, .terminal = settings->once ? NULL : fopen("/dev/tty", "r+e")};
    watcher.top.interval_ns = settings->once && settings->interval_ns == 0 ? NS_PER_SECOND : settings->interval_ns;
    status =
        names_process ? watch_process(&watcher, (pid_t)pid, error) : watch_program(&watcher, operands, count, error);
    top_close(&watcher.top);
    recording_close(watcher.attached);
    if (watcher.terminal)
        fclose(watcher.terminal);
    return status;
}

static void release(void *settings) {
    view_free(&((struct settings *)settings)->run.view);
}

#define AT(field) offsetof(struct settings, field)

static const struct option_spec top_options[] = {
    {"interval", 0, "DURATION", option_set_duration, AT(interval_ns),
     "between refreshes; by default 1s, and longer where that would take 2% of a core"},
    {"once", 0, NULL, option_set_flag, AT(once), "print one interval, with no live view"},
    GIVEN_LABELS_OPTION(AT(run.labels)),
    {0},
};

const struct command command_top = {
    .name = "top",
    .summary = "watch the zones of a running program",
    .usage = "[OPTION]... PID\n[OPTION]... [--] PROGRAM [ARGUMENT]...",
    .description =
        "Shows a live tree of zones: each one's share of the last interval, its calls per second and its percentiles. "
        "It only reads, and never stops the program. A process has to be yours, and to have been started with "
        "STINT=live or by `stint run`.\n\n"
        "Given a program, it works as `stint run` does. The program's output shows at the foot of the view, and is "
        "written out in full when the view closes.\n\n"
        "Keys: up and down choose a zone, left and right fold it, - and + fold all, < and > pick the column to sort "
        "by, "
        "r reverses, / filters, p pauses, s saves a profile, o shows more output, and q closes the view.",
    .examples = "stint top -- ./server --port 8080\n"
                "stint top \"$(pidof server)\"\n"
                "stint top --once --format csv 1234",
    .options = (const struct option_group[]){{"Options", top_options, 0},
                                             {"Zones without a rebuild", tap_options, AT(run.recording.taps)},
                                             {"View options", view_options, AT(run.view)},
                                             {0}},
    .common = (const char *const[]){"sample", "heap", "interval", "once", NULL},
    .settings_size = sizeof(struct settings),
    .stops_at_operand = true,
    .run = run,
    .release = release,
};
