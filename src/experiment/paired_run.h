/* Two benchmark programs whose short samples alternate, on one CPU and with one iteration count. */
#ifndef STINT_EXPERIMENT_PAIRED_RUN_H
#define STINT_EXPERIMENT_PAIRED_RUN_H

#include "profile/profile.h"

#include <sys/types.h>

struct paired_run;

int paired_run_open(struct paired_run **paired, struct error *error);
void paired_run_close(struct paired_run *paired);

/*
 * A NAME=VALUE entry for the environment of one ordinary run of a command. A benchmark program that sees it, behind
 * any wrapper that keeps the environment, answers and exits with 0 at once. Any other program runs as it always does.
 */
const char *paired_run_probe_variable(const struct paired_run *paired);
typedef ARRAY(pid_t) pid_list;
/* Adds the benchmark programs that have answered since the last call. Returns 0 or -ENOMEM. */
int paired_run_probe_answers(struct paired_run *paired, pid_list *programs);

struct paired_side {
    const char *name;               /* for messages: the command as the user gave it */
    const char *const *arguments;   /* as in process_spec */
    const char *const *environment; /* as in process_spec */
    struct profile *profile;
    const char *folder; /* in which it runs; NULL for stint's own */
};

struct paired_round {
    struct paired_side sides[2]; /* old, new */
    double timeout_ns;           /* how long a side may take over one set-up or one sample; 0 for a minute */
    /* NULL for all. `labels` are the benchmark's arguments; they and `path` belong to the old side's profile. */
    bool (*wanted)(void *context, const struct path *path, const struct label_set *labels);
    void *context;
};

/*
 * Starts a fresh process of each side and adds one run to each profile, so that runs of equal index are a pair. Which
 * side starts first varies by itself. A benchmark that only one side has is only in that profile, and one that is
 * skipped leaves a note. Fails, naming the side and the benchmark, if a side crashes, hangs or fails, or if the new
 * one skips what the old one measured.
 */
int paired_run_round(struct paired_run *paired, const struct paired_round *round, struct error *error);

#endif
