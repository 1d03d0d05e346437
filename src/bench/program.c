/* A benchmark program's `main`. */
#include "base/name_filter.h"
#include "bench/output.h"
#include "bench/protocol.h"
#include "bench/single_run.h"
#include "bench/worker.h"
#include "os/control/self.h"
#include "os/guards.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BENCH_EXIT_FAILURE = 2 };

static struct registry bench_defined;
/* A constructor cannot report an error, so the first bad definition is kept for `main`. */
static int bench_definition_status;
static struct error bench_definition_error;

int stint_bench_add(const struct stint_bench_definition *definition) {
    struct error error;
    int status = registry_define(&bench_defined, definition, &error);
    if (status < 0 && bench_definition_status == 0) {
        bench_definition_status = status;
        bench_definition_error = error;
    }
    return status;
}

static int bench_choose(struct registry *chosen, const struct bench_settings *settings, struct error *error) {
    regex_t filter;
    int status = settings->filter ? name_filter_compile(&filter, settings->filter, error) : 0;
    if (status < 0)
        return error_set(error, -status, "--filter: %s", error->message);
    for (size_t i = 0; i < bench_defined.benchmarks.count && status == 0; i++) {
        const struct benchmark *benchmark = bench_defined.benchmarks.items[i];
        if ((!settings->filter || regexec(&filter, benchmark->full_name, 0, NULL, 0) == 0) != settings->filter_excludes)
            status = registry_add(chosen, benchmark, error);
    }
    if (settings->filter)
        regfree(&filter);
    registry_sort(chosen);
    return status;
}

static int bench_list(const struct registry *chosen, struct error *error) {
    struct text out = {.stream = stdout};
    for (size_t i = 0; i < chosen->benchmarks.count; i++) {
        text_add_printable(&out, chosen->benchmarks.items[i]->full_name);
        text_add_char(&out, '\n');
    }
    return bench_output_finish(&out, error);
}

/* Turns a negative errno into an exit status, and says why. */
static int bench_exit_status(int status, const struct error *error) {
    if (status >= 0)
        return status;
    struct text out = {.stream = stderr};
    text_add_printable(&out, program_invocation_short_name);
    text_add(&out, ": ");
    text_add_printable(&out, error->message);
    text_add_char(&out, '\n');
    text_finish(&out);
    return BENCH_EXIT_FAILURE;
}

static int bench_measure(const struct registry *chosen, const struct bench_settings *settings, int channel,
                         struct error *error) {
    GUARDED_FLOATS;
    struct profile profile = {0};
    int failures = single_run_measure(&profile, chosen, settings, channel, error);
    int status = failures < 0 ? failures : given_labels_apply(&settings->labels, &profile, error);
    status = status < 0 ? status : bench_output_write(settings, &profile, error);
    profile_free(&profile);
    return status < 0 ? status : failures ? BENCH_EXIT_FAILURE : 0;
}

/* The controller is a child, not a thread: a second thread would take malloc and others off their fastest paths. */
static int bench_measure_in_place(const struct registry *chosen, const struct bench_settings *settings,
                                  struct error *error) {
    int ends[2];
    if (channel_pair(ends) < 0)
        return error_system(error, errno, "cannot make a channel");
    fflush(NULL);
    pid_t controller = fork();
    if (controller == 0) {
        close(ends[0]);
        self_die_with_parent();
        signal(SIGINT, SIG_IGN); /* it is meant for the debugger */
        int status = bench_exit_status(bench_measure(chosen, settings, ends[1], error), error);
        fflush(NULL);
        _exit(status);
    }
    int status = controller < 0 ? error_system(error, errno, "cannot fork") : 0, ending = 0;
    close(ends[1]);
    if (status < 0) {
        close(ends[0]);
        return status;
    }
    status = worker_serve(ends[0], chosen, error);
    while (waitpid(controller, &ending, 0) < 0 && errno == EINTR)
        continue;
    return status < 0 ? status : ending == 0 ? 0 : BENCH_EXIT_FAILURE;
}

static int bench_act(const struct registry *chosen, const struct bench_settings *settings, struct error *error) {
    if (settings->list)
        return bench_list(chosen, error);
    const char *address = getenv(BENCH_CHANNEL_VARIABLE);
    if (address)
        return worker_join(address, chosen, error);
    if (bench_defined.benchmarks.count == 0)
        return error_set(error, ENOENT, "this program has no benchmarks");
    if (chosen->benchmarks.count == 0)
        return error_set(error, ENOENT, "the filter %s leaves no benchmark; --list shows them all", settings->filter);
    int status = bench_output_check(settings, error);
    if (status < 0)
        return status;
    /* Where SIGCHLD is ignored, children's exit statuses are thrown away. */
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);
    return settings->processes == 1 ? bench_measure_in_place(chosen, settings, error)
                                    : bench_measure(chosen, settings, -1, error);
}

static int bench_dispatch(const struct bench_settings *settings, struct error *error) {
    if (settings->help) {
        struct text out = {.stream = stdout};
        bench_settings_describe(&out, program_invocation_short_name);
        return bench_output_finish(&out, error);
    }
    if (bench_definition_status < 0) {
        *error = bench_definition_error;
        return bench_definition_status;
    }
    struct registry chosen = {0};
    int status = bench_choose(&chosen, settings, error);
    if (status == 0)
        status = bench_act(&chosen, settings, error);
    registry_free(&chosen);
    return status;
}

int stint_bench_main(int argc, char **argv) {
    struct error error;
    struct bench_settings settings;
    int status = bench_settings_parse(&settings, argc, argv, &error);
    if (status == 0)
        status = bench_dispatch(&settings, &error);
    view_free(&settings.view);
    return bench_exit_status(status, &error);
}
