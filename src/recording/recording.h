/* The one way from running programs to a profile: the shared memory that they record into, which outlives them. */
#ifndef STINT_RECORDING_RECORDING_H
#define STINT_RECORDING_RECORDING_H

#include "base/options.h"
#include "profile/profile.h"
#include "snapshot/snapshot.h"
#include "taps/taps.h"

#include <sys/types.h>

struct recording_settings {
    struct tap_settings taps; /* filled by the option table `tap_options` */
    const char *trace;        /* where the timeline goes, or NULL */
    double trace_over_ns;     /* it has only longer calls; 0 for all */
    double every_ns;          /* how often recording_collect_interval is called; 0 for never */
};

struct recording;

/* For children that are yet to start. */
int recording_open(struct recording **recording, const struct recording_settings *settings, struct error *error);
/*
 * For a process that runs already, under STINT=live or `stint run`. It is only read, so use it only with
 * recording_snapshot and open_calls_find. Refuses another user's process, also for root.
 */
int recording_attach(struct recording **recording, pid_t pid, struct error *error);
/* The name of that process's program. */
const char *recording_program(const struct recording *recording);

/* NAME=VALUE entries to put in a child's environment, ending with NULL. They hold until recording_close. */
const char *const *recording_environment(const struct recording *recording);
/* What a child's own LD_PRELOAD must start with; NULL if nothing is preloaded. */
const char *recording_preloaded(const struct recording *recording);

/* Some program has another version of the library, and its zones did not come. The profile has all the rest. */
enum { RECORDING_LACKS_ZONES = ENODATA };

/* Before collecting: the most memory that any of the finished children had resident. */
void recording_set_resident(struct recording *recording, double bytes);
/*
 * Adds what the finished children recorded to `profile`, with `labels` (which name the run) on every series, fills in
 * the clock's facts of `run`, and empties the recording for the next child. Costs little if no child had zones.
 * May return -RECORDING_LACKS_ZONES.
 */
int recording_collect(struct recording *recording, struct profile *profile, const struct label_set *labels,
                      struct run *run, struct error *error);
/* The same where `run` is all that the command measures. If the command is a rank, that rank takes part in it. */
int recording_collect_run(struct recording *recording, struct profile *profile, struct run *run, struct error *error);
/* Whether nothing is recorded yet, and a descendant that may record is still running. */
bool recording_is_awaited(const struct recording *recording);

/*
 * Adds a run that is a part of `whole`, which is of another profile, with what the children recorded since the previous
 * interval. The last one also has open zones, and what was handed over.
 */
int recording_collect_interval(struct recording *recording, struct profile *profile, const struct run *whole,
                               bool is_last, struct error *error);

/* Adds a run with the zones of programs that still run: all so far, or with a history those since its previous use. */
int recording_snapshot(struct recording *recording, const char *program, struct snapshot_history *history,
                       struct profile *profile, struct error *error);

/* Takes the timeline's events from the children. Returns how soon to call it again, in ns; 0 without a timeline. */
double recording_drain(struct recording *recording);
/* Writes the timeline, before recording_collect. What it lacks goes into the notes of `profile`. */
int recording_write_trace(struct recording *recording, const char *path, struct profile *profile, struct error *error);

/* For a child of fork, which lacks the recording's thread, before it collects the run. */
void recording_leave_parent(struct recording *recording);
void recording_close(struct recording *recording);

#endif
