/* The values of the options that `compare` and `history` share. */
#ifndef STINT_CLI_JUDGING_H
#define STINT_CLI_JUDGING_H

#include "base/options.h"

/* A size of change. */
struct limit {
    bool given;
    double fraction;
};

int option_set_limit(void *field, const char *const *values, struct error *error);  /* struct limit */
int option_set_figure(void *field, const char *const *values, struct error *error); /* struct statistic */

#endif
