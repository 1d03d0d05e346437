#include "experiment/command_pair.h"

#include "base/random.h"
#include "experiment/self_timed.h"
#include "process/process.h"

#include <errno.h>
#include <math.h>

/* Without --timeout, a side hangs once it has taken this much longer than the longest run before it. */
static const double HANG_FACTOR = 20, HANG_MARGIN_NS = 30e9;
/* Nothing is known before the first run. Ten pairs of this length would take all of a working day. */
static const double FIRST_TIMEOUT_NS = 1800e9;

static int check_side(struct command_pair *pair, size_t side, int status, struct error *error) {
    if (status < 0 || !pair->runner.jobs[side].failed)
        return status;
    return error_set(error, ECHILD, "the %s side failed: %s", side ? "new" : "old", pair->runner.failure.message);
}

static int run_hook(struct command_pair *pair, size_t side, const struct invocation *hook, const char *option,
                    struct error *error) {
    struct job job = pair->runner.jobs[side];
    struct profile discarded = {0};
    job.failed = false;
    int status = runner_hook(&pair->runner, &job, 1, hook, option, &discarded, error);
    profile_free(&discarded);
    return status == 0 && job.failed ? error_set(error, ECHILD, "%s", pair->runner.failure.message) : status;
}

static int run_side(struct command_pair *pair, size_t side, struct profile *profile, struct error *error) {
    struct runner *runner = &pair->runner;
    double started_ns = process_clock_ns();
    if (runner->settings->timeout_ns == 0)
        runner->timeout_ns = pair->longest_ns > 0 ? pair->longest_ns * HANG_FACTOR + HANG_MARGIN_NS : FIRST_TIMEOUT_NS;
    int status = runner_run(runner, &runner->jobs[side], profile, error);
    pair->longest_ns = fmax(pair->longest_ns, process_clock_ns() - started_ns);
    return check_side(pair, side, status, error);
}

static int warm_up(struct command_pair *pair, size_t side, struct error *error) {
    struct profile discarded = {0};
    int status = run_side(pair, side, &discarded, error);
    profile_free(&discarded);
    return status;
}

/* The first warm-up run. A benchmark program answers the probe instead, and exits at once. */
static int probe(struct command_pair *pair, size_t side, bool *is_benchmark, struct error *error) {
    struct invocation *command = &pair->runner.jobs[side].command, plain = *command;
    const char *const variable[] = {paired_run_probe_variable(pair->paired), NULL};
    struct self_timed watch = {.echo = pair->runner.settings->show_output};
    if (!(pair->runner.watch = self_timed_open(&watch)))
        return error_no_memory(error);
    int status = invocation_add_environment(command, variable, &pair->runner.pool) < 0 ? error_no_memory(error)
                                                                                       : warm_up(pair, side, error);
    fclose(pair->runner.watch);
    pair->runner.watch = NULL;
    *command = plain;
    *is_benchmark = paired_run_probe_answered(pair->paired);
    if (status == 0 && watch.advice && !*is_benchmark && !process_interrupted())
        return error_set(error, EINVAL,
                         "'%s' prints benchmark results, and such a program runs equally long however slow its code: "
                         "%s. To time the command itself, end it with > /dev/null",
                         pair->runner.jobs[side].title, watch.advice);
    return status;
}

int command_pair_open(struct command_pair *pair, const struct runner_settings *settings, const char *const commands[2],
                      struct error *error) {
    *pair = (struct command_pair){.random = random_seed(), .runner.nothing = -1};
    int status = paired_run_open(&pair->paired, error);
    if (status < 0 || (status = runner_open(&pair->runner, settings, &(struct grid){0}, commands, 2, error)) < 0)
        return status;
    struct job *jobs = pair->runner.jobs;
    pair->set_up = true;
    status = run_hook(pair, 0, &jobs->setup, "--setup", error);
    bool is_benchmark[2] = {false, false};
    for (size_t side = 0; side < 2 && status == 0; side++) {
        jobs[side].name = COMMAND_PAIR_COMMAND_NAME;
        jobs[side].detail = NULL;
        status = probe(pair, side, &is_benchmark[side], error);
    }
    if (status < 0 || process_interrupted())
        return status;
    if (is_benchmark[0] != is_benchmark[1])
        return error_set(error, EINVAL, "'%s' is a benchmark program and '%s' is not, so they have nothing in common",
                         jobs[is_benchmark[1]].title, jobs[is_benchmark[0]].title);
    pair->benchmarks = is_benchmark[0];
    for (uint64_t i = 2; i / 2 < settings->warmup && status == 0 && !pair->benchmarks && !process_interrupted(); i++)
        status = warm_up(pair, i % 2, error);
    return status;
}

static int run_benchmarks(struct command_pair *pair, struct paired_round round, struct profile profiles[2],
                          struct error *error) {
    int status = 0;
    for (size_t side = 0; side < 2 && status == 0; side++) {
        const struct job *job = &pair->runner.jobs[side];
        round.sides[side] =
            (struct paired_side){job->title, job->command.arguments, job->command.environment, &profiles[side]};
        status = run_hook(pair, side, &job->prepare, "--prepare", error);
    }
    if (status == 0 && !process_interrupted())
        status = paired_run_round(pair->paired, &round, error);
    return process_interrupted() ? 0 : status;
}

int command_pair_run(struct command_pair *pair, struct profile profiles[2],
                     bool (*wanted)(void *context, const struct path *path, const struct label_set *labels),
                     void *context, struct error *error) {
    if (pair->benchmarks) {
        struct paired_round round = {
            .timeout_ns = pair->runner.settings->timeout_ns, .wanted = wanted, .context = context};
        return run_benchmarks(pair, round, profiles, error);
    }
    /* Going second may be a steady gain or loss, so each side begins one of every two pairs. */
    pair->first = pair->pairs++ % 2 ? 1 - pair->first : random_below(&pair->random, 2);
    int status = run_side(pair, pair->first, &profiles[pair->first], error);
    return status < 0 ? status : run_side(pair, 1 - pair->first, &profiles[1 - pair->first], error);
}

int command_pair_close(struct command_pair *pair, int status, struct error *error) {
    struct error later;
    int cleaned =
        pair->set_up ? run_hook(pair, 0, &pair->runner.jobs->cleanup, "--cleanup", status < 0 ? &later : error) : 0;
    runner_close(&pair->runner);
    if (pair->paired)
        paired_run_close(pair->paired);
    return status < 0 ? status : cleaned;
}
