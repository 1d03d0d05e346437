#include "experiment/turns.h"

#include "base/random.h"
#include "experiment/self_timed.h"
#include "process/process.h"

#include <errno.h>
#include <math.h>

/* Without --timeout, a side hangs once it has taken this much longer than the longest run before it. */
static const double PATIENCE_FACTOR = 20, PATIENCE_NS = 30e9;
/* Nothing is known before the first run. Ten pairs of this length would take all of a working day. */
static const double FIRST_PATIENCE_NS = 1800e9;

static int check_side(struct turns *turns, size_t side, int status, struct error *error) {
    if (status < 0 || !turns->runner.jobs[side].failed)
        return status;
    return error_set(error, ECHILD, "the %s side failed: %s", side ? "new" : "old", turns->runner.failure.message);
}

static int run_hook(struct turns *turns, size_t side, const struct invocation *hook, const char *option,
                    struct error *error) {
    struct job job = turns->runner.jobs[side];
    struct profile discarded = {0};
    job.failed = false;
    int status = runner_hook(&turns->runner, &job, 1, hook, option, &discarded, error);
    profile_free(&discarded);
    return status == 0 && job.failed ? error_set(error, ECHILD, "%s", turns->runner.failure.message) : status;
}

static int run_side(struct turns *turns, size_t side, struct profile *profile, struct error *error) {
    struct runner *runner = &turns->runner;
    double started_ns = process_clock_ns();
    if (runner->settings->timeout_ns == 0)
        runner->timeout_ns =
            turns->longest_ns > 0 ? turns->longest_ns * PATIENCE_FACTOR + PATIENCE_NS : FIRST_PATIENCE_NS;
    int status = runner_run(runner, &runner->jobs[side], profile, error);
    turns->longest_ns = fmax(turns->longest_ns, process_clock_ns() - started_ns);
    return check_side(turns, side, status, error);
}

static int warm_up(struct turns *turns, size_t side, struct error *error) {
    struct profile discarded = {0};
    int status = run_side(turns, side, &discarded, error);
    profile_free(&discarded);
    return status;
}

/* The first warm-up run, which a benchmark program cuts short to say what it is. */
static int probe(struct turns *turns, size_t side, bool *is_benchmark, struct error *error) {
    struct invocation *command = &turns->runner.jobs[side].command, plain = *command;
    const char *const variable[] = {duet_probe_variable(turns->duet), NULL};
    struct self_timed watch = {.echo = turns->runner.settings->show_output};
    if (!(turns->runner.watch = self_timed_open(&watch)))
        return error_no_memory(error);
    int status = invocation_add_environment(command, variable, &turns->runner.pool) < 0 ? error_no_memory(error)
                                                                                        : warm_up(turns, side, error);
    fclose(turns->runner.watch);
    turns->runner.watch = NULL;
    *command = plain;
    *is_benchmark = duet_probe_answered(turns->duet);
    if (status == 0 && watch.cure && !*is_benchmark && !process_interrupted())
        return error_set(error, EINVAL,
                         "'%s' prints benchmark results, and such a program runs equally long however slow its code: "
                         "%s. To time the command itself, end it with > /dev/null",
                         turns->runner.jobs[side].title, watch.cure);
    return status;
}

int turns_open(struct turns *turns, const struct runner_settings *settings, const char *const commands[2],
               struct error *error) {
    *turns = (struct turns){.random = random_seed(), .runner.nothing = -1};
    int status = duet_open(&turns->duet, error);
    if (status < 0 || (status = runner_open(&turns->runner, settings, &(struct grid){0}, commands, 2, error)) < 0)
        return status;
    struct job *jobs = turns->runner.jobs;
    turns->set_up = true;
    status = run_hook(turns, 0, &jobs->setup, "--setup", error);
    bool is_benchmark[2] = {false, false};
    for (size_t side = 0; side < 2 && status == 0; side++) {
        jobs[side].name = TURNS_COMMAND_NAME;
        jobs[side].detail = NULL;
        status = probe(turns, side, &is_benchmark[side], error);
    }
    if (status < 0 || process_interrupted())
        return status;
    if (is_benchmark[0] != is_benchmark[1])
        return error_set(error, EINVAL, "'%s' is a benchmark program and '%s' is not, so they have nothing in common",
                         jobs[is_benchmark[1]].title, jobs[is_benchmark[0]].title);
    turns->benchmarks = is_benchmark[0];
    for (uint64_t i = 2; i / 2 < settings->warmup && status == 0 && !turns->benchmarks && !process_interrupted(); i++)
        status = warm_up(turns, i % 2, error);
    return status;
}

static int play_duet(struct turns *turns, struct duet_round round, struct profile profiles[2], struct error *error) {
    int status = 0;
    for (size_t side = 0; side < 2 && status == 0; side++) {
        const struct job *job = &turns->runner.jobs[side];
        round.sides[side] =
            (struct duet_side){job->title, job->command.arguments, job->command.environment, &profiles[side]};
        status = run_hook(turns, side, &job->prepare, "--prepare", error);
    }
    if (status == 0 && !process_interrupted())
        status = duet_play(turns->duet, &round, error);
    return process_interrupted() ? 0 : status;
}

int turns_play(struct turns *turns, struct profile profiles[2],
               bool (*wanted)(void *context, const struct path *path, const struct label_set *labels), void *context,
               struct error *error) {
    if (turns->benchmarks) {
        struct duet_round round = {
            .timeout_ns = turns->runner.settings->timeout_ns, .wanted = wanted, .context = context};
        return play_duet(turns, round, profiles, error);
    }
    /* Going second may be a steady gain or loss, so each side begins one of every two pairs. */
    turns->first = turns->pairs++ % 2 ? 1 - turns->first : random_below(&turns->random, 2);
    int status = run_side(turns, turns->first, &profiles[turns->first], error);
    return status < 0 ? status : run_side(turns, 1 - turns->first, &profiles[1 - turns->first], error);
}

int turns_close(struct turns *turns, int status, struct error *error) {
    struct error later;
    int cleaned =
        turns->set_up ? run_hook(turns, 0, &turns->runner.jobs->cleanup, "--cleanup", status < 0 ? &later : error) : 0;
    runner_close(&turns->runner);
    if (turns->duet)
        duet_close(turns->duet);
    return status < 0 ? status : cleaned;
}
