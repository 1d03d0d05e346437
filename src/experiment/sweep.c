#include "experiment/sweep.h"

#include "base/progress.h"
#include "base/random.h"
#include "experiment/resume.h"
#include "process/process.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { PROGRESS_STEPS = 1000 }; /* for each job */

struct sweeper {
    const struct sweep_request *request;
    struct sweep_id id;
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
    double budget_ns, spent_ns; /* in measured rounds, also before the sweep was resumed */
    double started_ns;          /* as if it had never been stopped */
};

static struct group group_from(const struct runner *runner, size_t first) {
    struct job *jobs = &runner->jobs[first];
    size_t count = 1;
    while (first + count < runner->job_count && invocation_equals(&jobs[0].setup, &jobs[count].setup) &&
           invocation_equals(&jobs[0].cleanup, &jobs[count].cleanup))
        count++;
    double limit_ns = runner->settings->max_time_ns;
    double each_ns = limit_ns > 0 ? limit_ns / (double)runner->job_count : NS_PER_SECOND;
    struct group group = {jobs, count, .budget_ns = (double)count * each_ns};
    for (size_t i = 0; i < count; i++)
        group.spent_ns = fmax(group.spent_ns, jobs[i].spent_ns);
    return group;
}

/* From 0 to 1, when the group is done. */
static double completion(const struct runner *runner, const struct group *group, double rounds) {
    double of_time = group->spent_ns / group->budget_ns;
    return fmax(fmin(rounds / (double)runner->min_runs, of_time), rounds / (double)runner->max_runs);
}

static size_t count_failures(const struct job *jobs, size_t count) {
    size_t failures = 0;
    for (size_t i = 0; i < count; i++)
        failures += jobs[i].failed;
    return failures;
}

/* `round` is the one that comes next: the fewest runs of any job that has not failed. */
static bool can_go_on(const struct runner *runner, const struct group *group, uint64_t *round) {
    uint64_t most = 0;
    *round = UINT64_MAX;
    for (const struct job *job = group->jobs; job < group->jobs + group->count; job++) {
        *round = job->failed || job->runs > *round ? *round : job->runs;
        most = job->failed || job->runs < most ? most : job->runs;
    }
    return !process_interrupted() && *round < runner->max_runs &&
           (*round < most || completion(runner, group, (double)*round) < 1);
}

/* Saves what one step added to `part`, and moves it to the sweep's profile. `status` is that of the step. */
static int keep(struct sweeper *sweeper, const struct group *group, struct profile *part, int status,
                struct error *error) {
    struct error later;
    struct error *own = status < 0 ? &later : error;
    for (size_t i = 0; i < part->runs.count; i++)
        part->runs.items[i]->sweep.spent_ns = round(group->spent_ns);
    int kept = given_labels_apply(&sweeper->request->settings->labels, part, own);
    if (kept == 0) {
        kept = journal_add(sweeper->request->journal, sweeper->profile, part, own);
        if (profile_absorb(sweeper->profile, part, NULL, 0) < 0)
            kept = error_no_memory(own);
    }
    profile_free(part);
    return status < 0 ? status : kept;
}

/* Each job once, unless it has had this round. The first keeps the user's order, so the rows have that order too. */
static int run_round(struct sweeper *sweeper, struct group *group, uint64_t round, bool measured, struct error *error) {
    struct runner *runner = &sweeper->runner;
    for (size_t i = 0; i < group->count; i++)
        sweeper->order[i] = i;
    if (round > 0)
        random_shuffle(&sweeper->random, sweeper->order, group->count);
    int status = 0;
    for (size_t i = 0; i < group->count && status == 0 && !process_interrupted(); i++) {
        struct job *job = &group->jobs[sweeper->order[i]];
        if (job->failed || job->runs >= (measured ? round + 1 : runner->max_runs))
            continue;
        double share = measured ? completion(runner, group, (double)round + (double)i / (double)group->count) : 0;
        double jobs_done = (double)(group->jobs - runner->jobs) + fmin(share, 1) * (double)group->count;
        progress_update(&sweeper->progress, job->title, (uint64_t)(jobs_done * PROGRESS_STEPS),
                        runner->job_count * PROGRESS_STEPS);
        struct profile part = {0};
        status = (measured ? runner_run : runner_warm_up)(runner, job, &part, error);
        group->spent_ns = measured ? process_clock_ns() - group->started_ns : group->spent_ns;
        status = keep(sweeper, group, &part, status, error);
    }
    return status;
}

static int run_hook(struct sweeper *sweeper, const struct group *group, const struct invocation *hook,
                    const char *option, struct error *error) {
    struct profile part = {0};
    progress_clear(&sweeper->progress);
    int status = runner_hook(&sweeper->runner, group->jobs, group->count, hook, option, &part, error);
    return keep(sweeper, group, &part, status, error);
}

static int run_group(struct sweeper *sweeper, struct group *group, struct error *error) {
    const struct runner *runner = &sweeper->runner;
    uint64_t round;
    int status = run_hook(sweeper, group, &group->jobs->setup, "--setup", error);
    for (uint64_t i = 0; status == 0 && i < runner->settings->warmup && can_go_on(runner, group, &round); i++)
        status = run_round(sweeper, group, i, false, error);
    group->started_ns = process_clock_ns() - group->spent_ns;
    while (status == 0 && can_go_on(runner, group, &round))
        status = run_round(sweeper, group, round, true, error);
    struct error later;
    int cleaned = run_hook(sweeper, group, &group->jobs->cleanup, "--cleanup", status < 0 ? &later : error);
    return status < 0 ? status : cleaned;
}

/* `hook` is NULL for a command that is measured. */
static void list_command(struct text *out, const struct invocation *invocation, const char *hook) {
    if (!invocation->arguments)
        return;
    struct text line = {0};
    invocation_write(&line, invocation);
    text_add_printable(out, text_string(&line));
    text_printf(out, "%s%s\n", hook ? "  # " : "", hook ? hook : "");
    out->failure = text_finish(&line) < 0 ? -ENOMEM : out->failure;
}

/* Returns how many of its jobs are still to be run. */
static size_t list_group(struct text *out, const struct runner *runner, const struct group *group) {
    size_t count = 0;
    list_command(out, &group->jobs->setup, "--setup");
    for (const struct job *job = group->jobs; job < group->jobs + group->count; job++) {
        if (job->failed || job->runs >= runner->max_runs)
            continue;
        list_command(out, &job->prepare, "--prepare");
        list_command(out, &job->command, NULL);
        list_command(out, &job->conclude, "--conclude");
        count++;
    }
    list_command(out, &group->jobs->cleanup, "--cleanup");
    return count;
}

static int order_labels(struct profile *profile, const struct grid *grid) {
    for (size_t i = 0; i < grid->parameters.count; i++) {
        const struct parameter *parameter = &grid->parameters.items[i];
        for (size_t value = 0; value < parameter->values.count; value++)
            if (profile_order_label(profile, parameter->label,
                                    parameter->formula ? NULL : parameter->values.items[value]) < 0)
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
static bool is_idle(const struct sweeper *sweeper, size_t parameter) {
    const struct sweep_request *request = sweeper->request;
    const struct job *jobs = sweeper->runner.jobs + (request->settings->reference != NULL);
    size_t count = request->count, neighbour;
    bool varies = false;
    for (size_t cell = 0; cell < grid_cell_count(request->grid); cell++) {
        if (!grid_find_neighbour(request->grid, cell, parameter, &neighbour))
            continue;
        for (size_t i = 0; i < count; i++)
            if (!jobs_run_alike(&jobs[cell * count + i], &jobs[neighbour * count + i]))
                return false;
        varies = true;
    }
    return varies;
}

/* Returns 0 or -ENOMEM. */
static int describe_grid(const struct sweeper *sweeper) {
    const struct grid *grid = sweeper->request->grid;
    struct profile *profile = sweeper->profile;
    int status = order_labels(profile, grid);
    for (size_t i = 0; i < grid->warnings.count && status == 0; i++)
        status = profile_note(profile, NOTE_WARNING, "%s", grid->warnings.items[i]);
    for (size_t i = 0; i < grid->parameters.count && status == 0; i++) {
        const char *name = grid->parameters.items[i].name;
        if (is_idle(sweeper, i))
            status = profile_note(profile, NOTE_WARNING,
                                  "every value of %s runs the same command; put {%s} in it, or in --env KEY={%s}", name,
                                  name, name);
    }
    return status == 0 && sweeper->runner.uses_shell
               ? profile_note(profile, NOTE_REMARK, "Times include starting a shell.")
               : status;
}

static int resume(struct sweeper *sweeper, struct error *error) {
    const struct sweep_request *request = sweeper->request;
    struct runner *runner = &sweeper->runner;
    int status = journal_load(request->journal, sweeper->profile, error);
    if (status == 0)
        status = resume_jobs(runner, sweeper->profile, request->journal->path, error);
    for (size_t i = 0; i < runner->job_count && request->retries; i++)
        runner->jobs[i].failed = false;
    if (status < 0)
        profile_free(sweeper->profile);
    return status < 0 ? error_set(error, -status, "--resume: %s", error->message) : 0;
}

static int prepare(struct sweeper *sweeper, struct error *error) {
    const struct sweep_request *request = sweeper->request;
    struct runner *runner = &sweeper->runner;
    int status = runner_open(runner, request->settings, request->grid, request->commands, request->count, error);
    if (status < 0)
        return status;
    runner->labels_commands = request->count > 1 || request->settings->reference;
    sweeper->id = resume_identify(runner, request->commands, request->count, request->options);
    runner->facts.sweep.id = sweeper->id.text;
    sweeper->order = pool_allocate(&runner->pool, runner->job_count * sizeof *sweeper->order);
    if (!sweeper->order || describe_grid(sweeper) < 0)
        return error_no_memory(error);
    return request->resumes ? resume(sweeper, error) : 0;
}

static int note_size(const struct sweeper *sweeper, size_t listed) {
    const struct runner *runner = &sweeper->runner;
    return profile_note(sweeper->profile, NOTE_REMARK,
                        "Cells to run: %zu of %zu. Runs of each: %s%" PRIu64 ". Runs saved so far: %zu.", listed,
                        runner->job_count, runner->min_runs < runner->max_runs ? "at least " : "", runner->min_runs,
                        sweeper->profile->runs.count);
}

int sweep(struct profile *profile, const struct sweep_request *request, size_t *failures, struct error *error) {
    struct sweeper sweeper = {request, .profile = profile, .random = random_seed()};
    struct runner *runner = &sweeper.runner;
    int status = prepare(&sweeper, error);
    if (!runner_shows_output(request->settings) && !request->settings->hides_progress)
        progress_start(&sweeper.progress);
    size_t listed = 0;
    for (size_t first = 0; status == 0 && first < runner->job_count && !process_interrupted();) {
        struct group group = group_from(runner, first);
        bool has_work = can_go_on(runner, &group, &(uint64_t){0});
        if (has_work && request->dry)
            listed += list_group(request->dry, runner, &group);
        else if (has_work)
            status = run_group(&sweeper, &group, error);
        *failures += count_failures(group.jobs, group.count);
        first += group.count;
    }
    if (status == 0 && request->dry && note_size(&sweeper, listed) < 0)
        status = error_no_memory(error);
    runner_close(runner);
    return status;
}
