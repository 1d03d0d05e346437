#include "experiment/command_pair.h"

#include "base/random.h"
#include "experiment/self_timed.h"
#include "os/scratch.h"
#include "process/process.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Without --timeout, a side hangs once it has taken this much longer than the longest run before it. */
static const double HANG_FACTOR = 20, HANG_MARGIN_NS = 30e9;
/* Nothing is known before the first run. Ten pairs of this length would take all of a working day. */
static const double FIRST_TIMEOUT_NS = 1800e9;

static int check_side(struct command_pair *pair, size_t side, int status, struct error *error) {
    if (status < 0 || !pair->runner.jobs[side].failed)
        return status;
    return error_set(error, ECHILD, "the %s side failed: %s", side ? "new" : "old", pair->runner.failure.message);
}

static const char *folder_of(const struct command_pair *pair, size_t side) {
    return pair->folders ? pair->folders[side] : NULL;
}

static int run_hook(struct command_pair *pair, size_t side, const struct invocation *hook, const char *option,
                    struct error *error) {
    struct job job = pair->runner.jobs[side];
    struct profile discarded = {0};
    job.failed = false;
    process_set_folder(folder_of(pair, side));
    int status = runner_hook(&pair->runner, &job, 1, hook, option, &discarded, error);
    process_set_folder(NULL);
    profile_free(&discarded);
    return status == 0 && job.failed ? error_set(error, ECHILD, "%s", pair->runner.failure.message) : status;
}

/* `profile` is NULL for a warm-up run. */
static int run_side(struct command_pair *pair, size_t side, struct profile *profile, struct error *error) {
    struct runner *runner = &pair->runner;
    double started_ns = process_clock_ns();
    if (runner->settings->timeout_ns == 0)
        runner->timeout_ns = pair->longest_ns > 0 ? pair->longest_ns * HANG_FACTOR + HANG_MARGIN_NS : FIRST_TIMEOUT_NS;
    struct profile discarded = {0};
    process_set_folder(folder_of(pair, side));
    int status = profile ? runner_run(runner, &runner->jobs[side], profile, error)
                         : runner_warm_up(runner, &runner->jobs[side], &discarded, error);
    process_set_folder(NULL);
    profile_free(&discarded);
    pair->longest_ns = fmax(pair->longest_ns, process_clock_ns() - started_ns);
    return check_side(pair, side, status, error);
}

/* A warm-up run whose output is searched. One of stint's benchmark programs answers the probe, and exits at once. */
static int run_watched(struct command_pair *pair, size_t side, struct self_timed *watch, struct error *error) {
    struct job *job = &pair->runner.jobs[side];
    struct invocation plain = job->command;
    const char *const variable[] = {paired_run_probe_variable(pair->paired), NULL};
    *watch = (struct self_timed){.echo = job->output == OUTPUT_INHERIT};
    if (!(pair->runner.watch = self_timed_open(watch)))
        return error_no_memory(error);
    int status = invocation_add_environment(&job->command, variable, &pair->runner.pool) < 0
                     ? error_no_memory(error)
                     : run_side(pair, side, NULL, error);
    fclose(pair->runner.watch);
    pair->runner.watch = NULL;
    job->command = plain;
    return status;
}

/* A benchmark program may have zones of its own. */
static bool has_other_zones(const struct profile *profile, const pid_list *benchmarks) {
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = profile->series.items[i];
        const char *pid = label_set_value(series->labels, "pid");
        bool is_other = pid && series->metric->each == SAMPLE_CALL;
        for (size_t k = 0; k < benchmarks->count && is_other; k++)
            is_other = benchmarks->items[k] != strtol(pid, NULL, 10);
        if (is_other)
            return true;
    }
    return false;
}

/* While benchmark programs trade samples, nothing else that the command runs is measured. */
static int check_only_benchmarks(const struct job *job, const struct self_timed *watch, const struct profile *profile,
                                 const pid_list *benchmarks, struct error *error) {
    if (!watch->signature && !has_other_zones(profile, benchmarks))
        return 0;
    return error_set(error, EINVAL,
                     "'%s' runs one of stint's benchmark programs and also %s, which would not be judged; compare each "
                     "kind of program by itself, or %s to leave it out",
                     job->title,
                     watch->signature ? "a program that prints its benchmark results" : "a program with zones",
                     watch->signature ? "end that one with > /dev/null" : "run that one with STINT=off");
}

/* Finds out what kind of program a side is. */
static int probe(struct command_pair *pair, size_t side, bool *trades_samples, uint64_t *hash, struct error *error) {
    struct runner *runner = &pair->runner;
    struct job *job = &runner->jobs[side];
    struct invocation plain = job->command;
    struct self_timed watch;
    if (self_timed_prepare(job, pair->results_file, &runner->pool) < 0)
        return error_no_memory(error);
    struct profile profile = {0};
    pid_list benchmarks = {0};
    runner->warm_up = &profile;
    int status = run_watched(pair, side, &watch, error);
    runner->warm_up = NULL;
    if (status == 0 && paired_run_probe_answers(pair->paired, &benchmarks) < 0)
        status = error_no_memory(error);
    *trades_samples = benchmarks.count > 0;
    if (status == 0 && *trades_samples)
        status = check_only_benchmarks(job, &watch, &profile, &benchmarks, error);
    profile_free(&profile);
    free(benchmarks.items);
    int asked = status == 0 ? self_timed_ask_go(job, &watch, &runner->pool) : 0;
    if (asked)
        status = asked < 0 ? error_no_memory(error) : run_watched(pair, side, &watch, error);
    if (status < 0 || process_interrupted())
        return status;
    *hash = watch.hash;
    if (watch.signature && !*trades_samples)
        return self_timed_adopt(runner, job, &watch, error);
    job->command = plain;
    status = *trades_samples ? 0 : self_timed_check_idle(job, &watch, error);
    job->results_file = NULL;
    return status;
}

/* Most commands never need it, so they run even where it cannot be made. */
static char *make_results_file(void) {
    char *path;
    if (asprintf(&path, "%s/stint-results-XXXXXX", scratch_folder()) < 0)
        return NULL;
    int descriptor = mkstemp(path);
    /* The command may change its working directory. */
    char *absolute = descriptor < 0 ? NULL : realpath(path, NULL);
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    return absolute;
}

static int refuse_mixed(const struct job *jobs, size_t benchmark, struct error *error) {
    return error_set(error, EINVAL,
                     "'%s' runs benchmarks and '%s' ran none, so they have nothing in common. If it is a benchmark "
                     "program too, it may have failed behind a pipe or a script; --show-output shows what it printed",
                     jobs[benchmark].title, jobs[1 - benchmark].title);
}

/* stint looks into the program's file too, so its path must hold in any folder. Returns 0 or -ENOMEM. */
static int move_job(struct job *job, const char *folder, struct pool *pool) {
    const char *const *given = job->command.arguments;
    struct text path = {0};
    text_printf(&path, "PWD=%s", folder);
    const char *const variable[] = {pool_copy_text(pool, text_string(&path), path.length), NULL};
    text_printf(&path, "/%s", given[0]);
    const char *entry = pool_copy_text(pool, text_string(&path), path.length);
    if (text_finish(&path) < 0 || !variable[0] || !entry)
        return -ENOMEM;
    if (given[0][0] != '/' && strchr(given[0], '/')) {
        job->command.arguments = (const char *[]){entry + strlen("PWD="), NULL};
        if (invocation_add_arguments(&job->command, given + 1, pool) < 0)
            return -ENOMEM;
    }
    return invocation_add_environment(&job->command, variable, pool);
}

static int set_up(struct command_pair *pair, struct error *error) {
    int status = 0;
    for (size_t side = 0; side < (pair->folders ? 2 : 1) && status == 0; side++) {
        struct job *job = &pair->runner.jobs[side];
        if (pair->folders && move_job(job, pair->folders[side], &pair->runner.pool) < 0)
            return error_no_memory(error);
        pair->set_up++;
        status = run_hook(pair, side, &job->setup, "--setup", error);
    }
    return status;
}

int command_pair_open(struct command_pair *pair, const struct runner_settings *settings, const char *const commands[2],
                      const char *const folders[2], struct error *error) {
    *pair = (struct command_pair){.folders = folders, .random = random_seed(), .runner.nothing = -1};
    int status = paired_run_open(&pair->paired, error);
    if (status < 0 || (status = runner_open(&pair->runner, settings, &(struct grid){0}, commands, 2, error)) < 0)
        return status;
    struct job *jobs = pair->runner.jobs;
    pair->runner.needs_timings = true;
    pair->results_file = make_results_file();
    status = set_up(pair, error);
    bool is_benchmark[2] = {false, false};
    uint64_t hashes[2] = {0, 0};
    for (size_t side = 0; side < 2 && status == 0; side++) {
        jobs[side].name = COMMAND_PAIR_COMMAND_NAME;
        jobs[side].detail = NULL;
        status = probe(pair, side, &is_benchmark[side], &hashes[side], error);
    }
    if (status < 0 || process_interrupted())
        return status;
    if (is_benchmark[0] != is_benchmark[1])
        return refuse_mixed(jobs, is_benchmark[1], error);
    /* Two measurements seldom agree to the byte, so such commands may only pass on results that were saved. */
    if (hashes[0] == hashes[1] && !runner_reads_output(settings) && !jobs[0].results_file)
        jobs[0].self_timed = jobs[1].self_timed = false;
    if (jobs[0].self_timed != jobs[1].self_timed && !runner_reads_output(settings))
        return refuse_mixed(jobs, jobs[1].self_timed, error);
    jobs[0].self_timed = jobs[1].self_timed = jobs[0].self_timed || jobs[1].self_timed;
    pair->benchmarks = is_benchmark[0];
    if (pair->benchmarks && settings->input)
        return error_set(error, EINVAL, "--input does not apply to benchmark programs that trade samples");
    for (uint64_t i = 2; i / 2 < settings->warmup && status == 0 && !pair->benchmarks && !process_interrupted(); i++)
        status = run_side(pair, i % 2, NULL, error);
    return status;
}

static int run_benchmarks(struct command_pair *pair, struct paired_round round, struct profile profiles[2],
                          struct error *error) {
    int status = 0;
    runner_count_run(&pair->runner, pair->runner.jobs, true);
    for (size_t side = 0; side < 2 && status == 0; side++) {
        const struct job *job = &pair->runner.jobs[side];
        round.sides[side] = (struct paired_side){job->title, job->command.arguments, job->command.environment,
                                                 &profiles[side], folder_of(pair, side)};
        status = run_hook(pair, side, &job->prepare, "--prepare", error);
    }
    if (status == 0 && !process_interrupted())
        status = paired_run_round(pair->paired, &round, error);
    for (size_t side = 0; side < 2; side++) {
        struct error later;
        int concluded =
            run_hook(pair, side, &pair->runner.jobs[side].conclude, "--conclude", status < 0 ? &later : error);
        status = status < 0 ? status : concluded;
    }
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
    for (size_t side = 0; side < pair->set_up; side++) {
        struct error later;
        int cleaned = run_hook(pair, side, &pair->runner.jobs[side].cleanup, "--cleanup", status < 0 ? &later : error);
        status = status < 0 ? status : cleaned;
    }
    runner_close(&pair->runner);
    if (pair->results_file)
        unlink(pair->results_file);
    free(pair->results_file);
    if (pair->paired)
        paired_run_close(pair->paired);
    return status;
}
