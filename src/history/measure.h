/* `stint history`: builds and runs the commits that the search asks for, unless the cache has the answer. */
#ifndef STINT_HISTORY_MEASURE_H
#define STINT_HISTORY_MEASURE_H

#include "compare/evidence.h"
#include "history/cache.h"

struct history_settings {
    const char *range, *build, *command;
    uint64_t every;
    struct cache_settings cache;
    const struct runner_settings *runner;
    struct evidence_settings evidence;
};

/* Fills a history that has only its threshold. Call history_free whether or not this succeeds. */
int history_measure(struct history *history, const struct history_settings *settings, struct error *error);

#endif
