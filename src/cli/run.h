/* What `stint top -- PROGRAM` shares with `stint run`. */
#ifndef STINT_CLI_RUN_H
#define STINT_CLI_RUN_H

#include "process/process.h"
#include "query/view.h"
#include "recording/recording.h"

/* Something that watches the program while it runs. Both are called with signals blocked by supervise_begin. */
struct observer {
    /* Before the program starts; it may give it other streams. */
    int (*prepare)(void *context, struct process_spec *spec, struct error *error);
    /* Returns whether the program has ended. */
    bool (*watch)(void *context, struct recording *recording, struct process *process, struct process_result *result);
    void *context;
};

struct run_settings {
    struct view view;
    struct recording_settings recording;
    bool save_arguments;
    const struct observer *observer; /* may be NULL */
};

#endif
