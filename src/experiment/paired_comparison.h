/* Takes pairs of runs of two commands until the comparison has its verdicts. */
#ifndef STINT_EXPERIMENT_PAIRED_COMPARISON_H
#define STINT_EXPERIMENT_PAIRED_COMPARISON_H

#include "compare/stopping.h"
#include "experiment/runner.h"

struct paired_comparison {
    const struct runner_settings *settings;
    const char *commands[SIDE_COUNT];
    const char *folders[SIDE_COUNT]; /* NULL, or where each side runs */
    const char *title;               /* NULL, or the start of the line that shows the progress */
    struct stopping stopping;        /* gets its limits from the settings, and ends with the risks for `conclude` */
    bool is_thorough;                /* a regression in one row does not cut the others short */
    bool failed[SIDE_COUNT];         /* after a failure: whether it is known to be that side's */
};

/* Refuses, before long work, the options that a comparison of this command would. */
int paired_comparison_check(const struct runner_settings *settings, const char *command, struct error *error);

/* The limit of --max-time, or its default. */
double paired_comparison_max_time(const struct runner_settings *settings);

/* Fills the evidence and the names of its sides. After an interrupt it has the pairs so far. */
int paired_comparison_run(struct paired_comparison *paired, struct evidence *evidence, struct error *error);

#endif
