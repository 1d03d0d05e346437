/* Turns measurements into the series and notes of a profile. */
#ifndef STINT_BENCH_RESULTS_H
#define STINT_BENCH_RESULTS_H

#include "bench/controller.h"

struct results_run {
    struct profile *profile;
    struct run *run;
    double given_cycle_ns; /* 0 to use what was measured */
    bool keeps_first_pass;
};

/* One run's line. */
struct results_slope {
    struct line_fit fit;
    struct line_point points[LINE_POINT_LIMIT];
    size_t count;
    bool per_item;
};

/* Each returns 0 or -ENOMEM. */
int results_begin_run(struct results_run *results, const char *program);
/* Adds a measurement whose outcome is MEASUREMENT_DONE. If it is of a slope, fills `slope`. */
int results_add(const struct results_run *results, const struct measurement *measurement, struct results_slope *slope);
/* Adds new/old for each pair of samples, as an auxiliary metric of the new side. */
int results_add_ratios(const struct results_run *results, const struct measurement *old, const struct measurement *new);
/* Adds what needs all the runs of a slope: its interval, and a warning if it is not straight. */
int results_finish_slope(struct profile *profile, const struct benchmark *benchmark, const struct results_slope *runs,
                         size_t count);
/* Adds only that warning. */
int results_check_slope(struct profile *profile, const struct benchmark *benchmark, const struct results_slope *runs,
                        size_t count);

#endif
