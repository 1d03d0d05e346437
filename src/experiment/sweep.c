#include "experiment/sweep.h"

#include "base/progress.h"
#include "base/random.h"
#include "process/process.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { PROGRESS_STEPS = 1000 }; /* for each job */

struct sweeper {
    struct runner runner;
    struct profile *profile;
    struct progress progress;
    size_t *order; /* room for every job */
    uint64_t random;
};

/* Neighbouring jobs with one set-up. Only their runs are interleaved, since another set-up may undo theirs. */
struct group {
    struct job *jobs;
    size_t count;
    double started_ns, budget_ns;
};

static struct group group_from(const struct runner *runner, size_t first) {
    struct job *jobs = &runner->jobs[first];
    size_t count = 1;
    while (first + count < runner->job_count && invocation_equals(&jobs[0].setup, &jobs[count].setup) &&
           invocation_equals(&jobs[0].cleanup, &jobs[count].cleanup))
        count++;
    double limit_ns = runner->settings->max_time_ns;
    return (struct group){jobs, count, 0,
                          (double)count * (limit_ns > 0 ? limit_ns / (double)runner->job_count : NS_PER_SECOND)};
}

/* From 0 to 1, when the group is done. */
static double completion(const struct runner *runner, const struct group *group, double rounds) {
    double of_time = (process_clock_ns() - group->started_ns) / group->budget_ns;
    return fmax(fmin(rounds / (double)runner->min_runs, of_time), rounds / (double)runner->max_runs);
}

static size_t count_failures(const struct job *jobs, size_t count) {
    size_t failures = 0;
    for (size_t i = 0; i < count; i++)
        failures += jobs[i].failed;
    return failures;
}

/* Each job once. The first round keeps the user's order, so the rows have that order too. */
static int run_round(struct sweeper *sweeper, const struct group *group, uint64_t round, bool measured,
                     struct error *error) {
    struct runner *runner = &sweeper->runner;
    for (size_t i = 0; i < group->count; i++)
        sweeper->order[i] = i;
    if (round > 0)
        random_shuffle(&sweeper->random, sweeper->order, group->count);
    int status = 0;
    for (size_t i = 0; i < group->count && status == 0 && !process_interrupted(); i++) {
        struct job *job = &group->jobs[sweeper->order[i]];
        if (job->failed)
            continue;
        double part = measured ? completion(runner, group, (double)round + (double)i / (double)group->count) : 0;
        double jobs_done = (double)(group->jobs - runner->jobs) + fmin(part, 1) * (double)group->count;
        progress_update(&sweeper->progress, job->title, (uint64_t)(jobs_done * PROGRESS_STEPS),
                        runner->job_count * PROGRESS_STEPS);
        status = (measured ? runner_run : runner_warm_up)(runner, job, sweeper->profile, error);
    }
    return status;
}

static bool can_go_on(const struct group *group) {
    return !process_interrupted() && count_failures(group->jobs, group->count) < group->count;
}

static int run_group(struct sweeper *sweeper, struct group *group, struct error *error) {
    struct runner *runner = &sweeper->runner;
    struct job *jobs = group->jobs;
    progress_clear(&sweeper->progress);
    int status = runner_hook(runner, jobs, group->count, &jobs->setup, "--setup", sweeper->profile, error);
    for (uint64_t round = 0; status == 0 && can_go_on(group) && round < runner->settings->warmup; round++)
        status = run_round(sweeper, group, round, false, error);
    group->started_ns = process_clock_ns();
    for (uint64_t round = 0; status == 0 && can_go_on(group) && completion(runner, group, (double)round) < 1; round++)
        status = run_round(sweeper, group, round, true, error);
    progress_clear(&sweeper->progress);
    struct error later;
    int cleaned = runner_hook(runner, jobs, group->count, &jobs->cleanup, "--cleanup", sweeper->profile,
                              status < 0 ? &later : error);
    return status < 0 ? status : cleaned;
}

static int order_labels(struct profile *profile, const struct grid *grid) {
    for (size_t i = 0; i < grid->parameters.count; i++) {
        const struct parameter *parameter = &grid->parameters.items[i];
        for (size_t value = 0; value < parameter->values.count; value++)
            if (profile_order_label(profile, parameter->label, parameter->values.items[value]) < 0)
                return -ENOMEM;
    }
    profile_name_thread_counts(profile);
    return 0;
}

static bool jobs_run_alike(const struct job *left, const struct job *right) {
    return invocation_equals(&left->command, &right->command) && invocation_equals(&left->setup, &right->setup) &&
           invocation_equals(&left->prepare, &right->prepare) && invocation_equals(&left->conclude, &right->conclude);
}

/* A forgotten or mistyped {NAME} would pass for a program that does not scale. */
static int note_idle_parameters(struct profile *profile, const struct runner *runner, const struct grid *grid) {
    size_t references = runner->settings->reference != NULL, count = runner->job_count - references;
    const struct job *jobs = runner->jobs + references;
    size_t stride = count; /* from a job to the one with the parameter's next value */
    for (size_t i = 0; i < grid->parameters.count; i++) {
        const struct parameter *parameter = &grid->parameters.items[i];
        size_t values = parameter->values.count;
        stride /= values;
        bool idle = values > 1;
        for (size_t job = 0; job < count && idle; job++)
            idle = job / stride % values == 0 || jobs_run_alike(&jobs[job], &jobs[job - stride]);
        if (idle && profile_note(profile, NOTE_WARNING,
                                 "every value of %s runs the same command; put {%s} in it, or in --env KEY={%s}",
                                 parameter->name, parameter->name, parameter->name) < 0)
            return -ENOMEM;
    }
    return 0;
}

int sweep(struct profile *profile, const struct runner_settings *settings, const struct grid *grid,
          const char *const *commands, size_t count, size_t *failures, struct error *error) {
    struct sweeper sweeper = {.profile = profile, .random = random_seed()};
    struct runner *runner = &sweeper.runner;
    int status = runner_open(runner, settings, grid, commands, count, error);
    runner->labels_commands = count > 1 || settings->reference;
    sweeper.order = pool_allocate(&runner->pool, runner->job_count * sizeof *sweeper.order);
    if (status == 0 &&
        (!sweeper.order || order_labels(profile, grid) < 0 || note_idle_parameters(profile, runner, grid) < 0))
        status = error_no_memory(error);
    if (!runner_shows_output(settings) && !settings->hides_progress)
        progress_start(&sweeper.progress);
    for (size_t first = 0; status == 0 && first < runner->job_count && !process_interrupted();) {
        struct group group = group_from(runner, first);
        status = run_group(&sweeper, &group, error);
        *failures += count_failures(group.jobs, group.count);
        first += group.count;
    }
    if (status == 0 && runner->uses_shell && profile_note(profile, NOTE_REMARK, "Times include starting a shell.") < 0)
        status = error_no_memory(error);

    runner_close(runner);
    return status;
}
