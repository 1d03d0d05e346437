/* This process's results, for the program itself and at its exit. */
#ifndef STINT_RUNTIME_RESULTS_H
#define STINT_RUNTIME_RESULTS_H

#include "record/recorder.h"
#include "snapshot/snapshot.h"

#include <strings.h>

static inline bool results_are_shown(bool command_reports) {
    return recorder->output ? strcasecmp(recorder->output, "none") != 0 : !command_reports;
}

/* Whether results_report_at_exit has anything to do. */
static inline bool results_are_due(void) {
    bool is_read = recorder->has_reader && !LOAD(recorder->arena.header->closed);
    return recorder->handover.id || (LOAD(recorder->process) && results_are_shown(is_read));
}

void results_report_at_exit(void);

/* Calls `work` with enough stack, and so that its I/O cannot harm the program. */
int results_make(int (*work)(void *context), void *context);
/* Adds a run, and all that the process has recorded, or only the `selection` if there is one. */
int results_take(struct profile *profile, enum open_zones open_zones, const struct node_selection *selection,
                 struct error *error);
/* The file that this process writes for a name with % escapes, or with NULL for STINT_OUTPUT. */
int results_write_path(struct text *path, const char *name, struct error *error);

/* An output_writer. */
int results_write_profile(struct text *out, const void *profile, struct error *error);
/* Saves the profile as a new file, and tries to say where and why. */
void results_rescue(const struct profile *profile, const char *cause);

/* The full library defines the rest in tables.c, and a build that only records in minimal/profile_file.c. */

extern const bool results_have_tables;
/* For stint_save. */
int results_save(const char *name, const struct profile *profile, struct error *error);
/* At exit, where STINT_OUTPUT is set or no `stint run` reports. */
void results_show(struct profile *profile);

#endif
