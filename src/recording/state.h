/* What the files of this folder share. */
#ifndef STINT_RECORDING_STATE_H
#define STINT_RECORDING_STATE_H

#include "recording/first_release.h"
#include "recording/handovers.h"
#include "recording/recording.h"
#include "recording/trace.h"
#include "stacks/watcher.h"

/* Where a program's zones go: that depends on the version of its copy of the library. */
enum recording_file { FILE_ARENA, FILE_HANDOVER, FILE_FIRST_RELEASE, FILE_COUNT };

struct recording {
    struct arena arena;    /* without one, programs report for themselves */
    int files[FILE_COUNT]; /* negative for none; an attached arena has none */
    int arena_failure;
    uint64_t token;
    const struct process_record *process; /* the one that is attached to; NULL for all */
    char *program;                        /* its name */
    double tick_ns;                       /* once a timeline has fixed it */
    double resident_bytes;                /* 0 if unknown */
    struct snapshot_history history;
    uint64_t interval_start_ns;
    struct trace_spool *spool;
    struct taps taps;
    bool takes_samples;
    struct watcher *watcher;
    struct function_index functions;
    text_list environment;
    struct pool pool;
};

/* One with no files. NULL when memory is short. */
struct recording *recording_create(void);

#endif
