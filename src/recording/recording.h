/* Shared memory that child processes record their zones into, and that outlives them. */
#ifndef STINT_RECORDING_RECORDING_H
#define STINT_RECORDING_RECORDING_H

#include "base/options.h"
#include "profile/profile.h"
#include "taps/taps.h"

struct recording_settings {
    struct tap_settings taps; /* filled by the option table `tap_options` */
    const char *trace;        /* where the timeline goes, or NULL */
};

struct recording;

int recording_open(struct recording **recording, const struct recording_settings *settings, struct error *error);

/* NAME=VALUE entries to put in a child's environment, ending with NULL. They hold until recording_close. */
const char *const *recording_environment(const struct recording *recording);

/*
 * Adds what the finished children recorded to `profile`, with `labels` (which name the run) on every series, fills in
 * the clock's facts of `run`, and empties the recording for the next child. Costs nothing if no child had zones.
 */
int recording_collect(struct recording *recording, struct profile *profile, const struct label_set *labels,
                      struct run *run, struct error *error);

/* The same while the children run: what they recorded since the previous interval. The last also has open zones. */
int recording_collect_interval(struct recording *recording, struct profile *profile, const struct label_set *labels,
                               struct run *run, bool is_last, struct error *error);

/* Takes the timeline's events from the children. Returns how soon to call it again, in ns; 0 without a timeline. */
double recording_drain(struct recording *recording);
/* Writes the timeline, before recording_collect. What it lacks goes into the notes of `profile`. */
int recording_write_trace(struct recording *recording, const char *path, struct profile *profile, struct error *error);

void recording_close(struct recording *recording);

#endif
