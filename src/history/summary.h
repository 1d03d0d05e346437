/* A history in words: its headline, its tally, and notes on what it leaves in doubt. */
#ifndef STINT_HISTORY_SUMMARY_H
#define STINT_HISTORY_SUMMARY_H

#include "compare/history.h"

/* Call after a search that found a path. Returns 0 or -ENOMEM. */
int history_summarise(struct history *history);

#endif
