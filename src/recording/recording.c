#include "recording/recording.h"

#include "base/random.h"
#include "recording/trace.h"
#include "snapshot/snapshot.h"
#include "symbols/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct recording {
    struct arena arena; /* without one, programs report for themselves */
    int file;
    int arena_failure;
    double tick_ns; /* once a timeline has fixed it */
    struct snapshot_history history;
    struct trace_spool *spool;
    struct taps taps;
    text_list environment;
    struct pool pool;
};

/* By path and not by descriptor, so that programs keep their own descriptors and may close all that they find. */
static bool announce_arena(struct recording *recording) {
    char entry[96];
    int length = snprintf(entry, sizeof entry, ARENA_VARIABLE "=%" PRIx64 ":/proc/%ld/fd/%d",
                          recording->arena.header->token, (long)getpid(), recording->file);
    const char *copy = pool_copy_text(&recording->pool, entry, (size_t)length);
    return copy && ARRAY_PUSH(&recording->environment, copy);
}

static int set_up(struct recording *recording, const struct recording_settings *settings, struct error *error) {
    recording->file = -1;
    recording->arena_failure = -arena_create_shared(&recording->arena, random_seed(), &recording->file);
    if (recording->arena.header && !announce_arena(recording))
        return error_no_memory(error);
    if (taps_open(&recording->taps, &settings->taps, &recording->environment, &recording->pool) < 0 ||
        !ARRAY_PUSH(&recording->environment, NULL))
        return error_no_memory(error);
    symbols_enable();
    if (!settings->trace)
        return 0;
    if (!recording->arena.header)
        return error_system(error, recording->arena_failure, "a timeline needs shared memory");
    recording->arena.header->tracing = 1;
    return trace_spool_open(&recording->spool, &recording->arena, settings->trace, error);
}

int recording_open(struct recording **recording, const struct recording_settings *settings, struct error *error) {
    *recording = calloc(1, sizeof **recording);
    int status = *recording ? set_up(*recording, settings, error) : error_no_memory(error);
    if (status < 0) {
        recording_close(*recording);
        *recording = NULL;
    }
    return status;
}

const char *const *recording_environment(const struct recording *recording) {
    return recording->environment.items;
}

/* A process that outlives its run keeps the old arena, and so cannot add to the next run's figures. */
static int renew_arena(struct recording *recording, struct error *error) {
    struct arena fresh = {0};
    int file = -1, status = arena_create_shared(&fresh, recording->arena.header->token, &file);
    if (status < 0)
        return error_system(error, -status, "cannot make shared memory");
    fresh.header->origin = recording->arena.header->origin;
    dup3(file, recording->file, O_CLOEXEC);
    close(file);
    STORE(recording->arena.header->closed, 1);
    arena_close(&recording->arena);
    recording->arena = fresh;
    return 0;
}

static int take(struct recording *recording, struct profile *profile, struct snapshot_request request,
                struct error *error) {
    request.arena = &recording->arena;
    request.tick_ns = recording->tick_ns;
    int status = recording->arena.header ? snapshot_take(&request, profile)
                                         : profile_note(profile, NOTE_WARNING,
                                                        "there is no shared memory (%s), so each process reports "
                                                        "for itself as it exits",
                                                        strerror(recording->arena_failure));
    status = status < 0 ? status : version1_declare_openmp(profile);
    if (status == 0 && recording->arena.header && request.open_zones == OPEN_ZONES_NAMED)
        status = taps_add_notes(&recording->taps, &recording->arena, request.run->program, profile);
    return status < 0 ? error_no_memory(error) : 0;
}

int recording_collect(struct recording *recording, struct profile *profile, const struct label_set *labels,
                      struct run *run, struct error *error) {
    const struct arena_header *header = recording->arena.header;
    if (header && !LOAD(header->newest_process) && !LOAD(header->full))
        return taps_add_notes(&recording->taps, &recording->arena, run->program, profile) < 0 ? error_no_memory(error)
                                                                                              : 0;
    struct snapshot_request request = {.labels = labels, .run = run, .open_zones = OPEN_ZONES_NAMED};
    int status = take(recording, profile, request, error);
    return status < 0 || !header ? status : renew_arena(recording, error);
}

int recording_collect_interval(struct recording *recording, struct profile *profile, const struct label_set *labels,
                               struct run *run, bool is_last, struct error *error) {
    struct snapshot_request request = {.labels = labels,
                                       .run = run,
                                       .history = &recording->history,
                                       .open_zones = is_last ? OPEN_ZONES_NAMED : OPEN_ZONES_IGNORED};
    return take(recording, profile, request, error);
}

double recording_drain(struct recording *recording) {
    return recording->spool ? trace_spool_drain(recording->spool) : 0;
}

int recording_write_trace(struct recording *recording, const char *path, struct profile *profile, struct error *error) {
    trace_spool_finish(recording->spool);
    recording->tick_ns = counter_tick_ns(recording->arena.header->origin);
    return trace_write(path, recording->spool, recording->tick_ns, profile, error);
}

void recording_close(struct recording *recording) {
    if (!recording)
        return;
    if (recording->arena.header)
        STORE(recording->arena.header->closed, 1);
    if (recording->file >= 0)
        close(recording->file);
    trace_spool_close(recording->spool);
    taps_close(&recording->taps);
    arena_close(&recording->arena);
    snapshot_history_free(&recording->history);
    free(recording->environment.items);
    pool_free(&recording->pool);
    free(recording);
}
