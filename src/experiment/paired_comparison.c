#include "experiment/paired_comparison.h"

#include "base/progress.h"
#include "experiment/command_pair.h"
#include "process/process.h"

#include <math.h>
#include <string.h>

static const double MAX_TIME_NS = 20e9;
/* A tenth more time in a function that has a third of the samples takes about this long to prove. */
static const double SAMPLED_MAX_TIME_NS = 55e9;

static bool is_wanted(void *evidence, const struct path *path, const struct label_set *labels) {
    return evidence_wants(evidence, path, labels);
}

static int run_pairs(struct command_pair *pair, struct paired_comparison *paired, struct evidence *evidence,
                     struct error *error) {
    struct stopping *stopping = &paired->stopping;
    struct progress progress = {0};
    if (!runner_shows_output(pair->runner.settings))
        progress_start(&progress);
    double started_ns = process_clock_ns();
    int status = 0;
    for (uint64_t index = 0; status == 0; index++) {
        char title[160];
        snprintf(title, sizeof title, "%spair %llu", paired->title ? paired->title : "", (unsigned long long)index + 1);
        progress_update(&progress, title, index, stopping->min_pairs == stopping->max_pairs ? stopping->max_pairs : 0);
        struct profile profiles[SIDE_COUNT] = {0};
        if (!process_interrupted())
            status = command_pair_run(pair, profiles, is_wanted, evidence, error);
        for (enum side side = SIDE_OLD; side < SIDE_COUNT && status == 0; side++)
            status = given_labels_apply(&pair->runner.settings->labels, &profiles[side], error);
        bool interrupted = process_interrupted();
        if (status == 0 && !interrupted)
            status = evidence_add_pair(evidence, index, profiles, error);
        profile_free(&profiles[SIDE_OLD]);
        profile_free(&profiles[SIDE_NEW]);
        if (paired->is_thorough)
            stopping->looks_since_slower = 0;
        double elapsed_ns = interrupted ? INFINITY : process_clock_ns() - started_ns;
        if (status == 0 && (status = stopping_check(stopping, evidence, index + 1, elapsed_ns)) < 0)
            error_no_memory(error);
    }
    progress_clear(&progress);
    return status < 0 ? status : 0;
}

int paired_comparison_check(const struct runner_settings *settings, const char *command, struct error *error) {
    struct runner runner;
    int status =
        runner_open(&runner, settings, &(struct grid){0}, (const char *[]){command, command}, SIDE_COUNT, error);
    runner_close(&runner);
    return status;
}

double paired_comparison_max_time(const struct runner_settings *settings) {
    return settings->max_time_ns > 0                      ? settings->max_time_ns
           : taps_take_samples(&settings->recording.taps) ? SAMPLED_MAX_TIME_NS
                                                          : MAX_TIME_NS;
}

int paired_comparison_run(struct paired_comparison *paired, struct evidence *evidence, struct error *error) {
    struct command_pair pair;
    int status = command_pair_open(&pair, paired->settings, paired->commands,
                                   paired->folders[0] ? paired->folders : NULL, error);
    paired->stopping.min_pairs = pair.runner.min_runs;
    paired->stopping.max_pairs = pair.runner.max_runs;
    paired->stopping.max_time_ns = paired_comparison_max_time(paired->settings);
    evidence->settings.trades_samples = pair.benchmarks;
    if (status == 0)
        status = run_pairs(&pair, paired, evidence, error);
    struct comparison *comparison = &evidence->comparison;
    if (status == 0 && pair.runner.uses_shell && taps_are_wanted(&paired->settings->recording.taps) &&
        profile_note(&comparison->profile, NOTE_REMARK,
                     "The figures include those of the shell that runs the commands; -N runs them without one.") < 0)
        status = error_no_memory(error);
    for (enum side side = SIDE_OLD; side < SIDE_COUNT && pair.runner.jobs; side++) {
        const struct job *job = &pair.runner.jobs[side];
        paired->failed[side] = job->failed;
        if (status == 0 &&
            !(comparison->names[side] = profile_text(&comparison->profile, job->title, strlen(job->title))))
            status = error_no_memory(error);
    }
    return command_pair_close(&pair, status, error);
}
