/* A progress bar on standard error. It shows only on a terminal, and only once the work has proved long. */
#ifndef STINT_BASE_PROGRESS_H
#define STINT_BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is one that never shows. One thread at a time may use it. */
struct progress {
    bool enabled, shown;
    double started, next_draw; /* seconds */
};

void progress_start(struct progress *progress);
/* Cheap enough to call for every step. With a `total` of 0, only the title and the time so far are shown. */
void progress_update(struct progress *progress, const char *title, uint64_t done, uint64_t total);
/* Wipes the bar, before other output or at the end. A later update draws it again. */
void progress_clear(struct progress *progress);

#endif
