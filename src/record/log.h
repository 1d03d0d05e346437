/* STINT_LOG: an indented line as each phase starts and ends. Nothing is printed unless there is a log. */
#ifndef STINT_RECORD_LOG_H
#define STINT_RECORD_LOG_H

#include "arena/layout.h"

struct process_figures {
    double cpu_ns, peak_bytes;
};

void log_begin(const struct node *node);
/* `figures` is NULL for a plain zone. */
void log_end(struct zone *zone, uint64_t ticks, const struct process_figures *figures);

#endif
