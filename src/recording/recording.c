#include "recording/recording.h"

#include "arena/handover_format.h"
#include "base/random.h"
#include "base/rank.h"
#include "os/control/other_process.h"
#include "os/shared_file.h"
#include "profile/quantity.h"
#include "recording/state.h"
#include "symbols/symbols.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct recording *recording_create(void) {
    struct recording *recording = calloc(1, sizeof *recording);
    for (size_t i = 0; recording && i < FILE_COUNT; i++)
        recording->files[i] = -1;
    symbols_enable();
    return recording;
}

static int make_arena(struct recording *recording) {
    struct arena fresh = {0};
    int file = -1, status = arena_create_shared(&fresh, recording->token, &file);
    if (status < 0)
        return status;
    if (recording->arena.header) {
        fresh.header->origin = recording->arena.header->origin;
        STORE(recording->arena.header->closed, 1);
    }
    arena_close(&recording->arena);
    recording->arena = fresh;
    return file;
}

static bool is_used(const struct recording *recording, enum recording_file which) {
    if (which == FILE_ARENA)
        return LOAD(recording->arena.header->newest_process) || LOAD(recording->arena.header->full);
    return which == FILE_HANDOVER ? handovers_have_begun(recording->files[which])
                                  : first_release_has_recorded(recording->files[which]);
}

/*
 * Makes those that are missing or used. A process that outlives its run keeps the old ones, and so cannot add to the
 * next run's figures.
 */
static int make_files(struct recording *recording) {
    for (enum recording_file which = FILE_ARENA; which < FILE_COUNT; which++) {
        int *kept = &recording->files[which];
        if (*kept >= 0 && !is_used(recording, which))
            continue;
        int file = which == FILE_ARENA      ? make_arena(recording)
                   : which == FILE_HANDOVER ? handovers_create(recording->token)
                                            : first_release_create(&recording->arena);
        if (file < 0)
            return file;
        if (*kept < 0) {
            *kept = file;
            continue;
        }
        /* With the old descriptor it gets the old path. */
        dup3(file, *kept, O_CLOEXEC);
        close(file);
    }
    return 0;
}

/* By path and not by descriptor, so that programs keep their own descriptors and may close all that they find. */
static bool announce_files(struct recording *recording) {
    static const char *const variables[FILE_COUNT] = {ARENA_VARIABLE, HANDOVER_VARIABLE, FIRST_RELEASE_VARIABLE};
    for (size_t i = 0; i < FILE_COUNT && recording->files[i] >= 0; i++) {
        char path[SHARED_FILE_PATH_SIZE], entry[128];
        shared_file_path(path, recording->files[i]);
        int length = snprintf(entry, sizeof entry, "%s=%" PRIx64 ":%s", variables[i], recording->token, path);
        const char *copy = pool_copy_text(&recording->pool, entry, (size_t)length);
        if (!copy || !ARRAY_PUSH(&recording->environment, copy))
            return false;
    }
    return true;
}

static int start_watcher(struct recording *recording, struct error *error) {
    bool is_wanted = recording->takes_samples && recording->arena.header;
    recording->watcher = is_wanted ? watcher_start(&recording->arena) : NULL;
    return is_wanted && !recording->watcher ? error_system(error, EAGAIN, "cannot start a thread to watch for waits")
                                            : 0;
}

/* Returns 0 or -ENOMEM. */
static int stop_watcher(struct recording *recording, struct profile *notes) {
    bool has_seen_all = watcher_stop(recording->watcher);
    recording->watcher = NULL;
    return has_seen_all || !notes
               ? 0
               : profile_note(
                     notes, NOTE_REMARK,
                     "The system does not let stint see where some threads wait, so that time is (not sampled).");
}

void recording_leave_parent(struct recording *recording) {
    recording->watcher = NULL;
}

static int set_up(struct recording *recording, const struct recording_settings *settings, struct error *error) {
    recording->token = random_seed();
    recording->arena_failure = -make_files(recording);
    if (recording->arena.header && recording->arena_failure)
        return error_system(error, recording->arena_failure, "cannot make shared memory");
    if (!announce_files(recording))
        return error_no_memory(error);
    if (taps_open(&recording->taps, &settings->taps, &recording->environment, &recording->pool) < 0 ||
        !ARRAY_PUSH(&recording->environment, NULL))
        return error_no_memory(error);
    recording->takes_samples = taps_take_samples(&settings->taps);
    recording->interval_start_ns = clock_read_ns(CLOCK_MONOTONIC);
    if (recording->arena.header)
        recording->arena.header->has_intervals = recording->history.takes_slow_calls = settings->every_ns > 0;
    if (!settings->trace)
        return 0;
    if (!recording->arena.header)
        return error_system(error, recording->arena_failure, "a timeline needs shared memory");
    recording->arena.header->tracing = 1;
    recording->arena.header->trace_over_ns = (uint64_t)fmin(ceil(settings->trace_over_ns), 0x1p53);
    return trace_spool_open(&recording->spool, &recording->arena, settings->trace, error);
}

int recording_open(struct recording **recording, const struct recording_settings *settings, struct error *error) {
    *recording = recording_create();
    int status = *recording ? set_up(*recording, settings, error) : error_no_memory(error);
    if (status == 0 && *recording)
        status = start_watcher(*recording, error);
    if (status < 0) {
        recording_close(*recording);
        *recording = NULL;
    }
    return status;
}

const char *const *recording_environment(const struct recording *recording) {
    return recording->environment.items;
}

const char *recording_preloaded(const struct recording *recording) {
    return recording->taps.modules;
}

/* Each of these two returns 0, -ENOMEM or -RECORDING_LACKS_ZONES, and fills `error` only for the last. */
static int take_other_versions(struct recording *recording, struct profile *profile,
                               const struct snapshot_request *request, struct error *error) {
    int status = handovers_collect(recording->files[FILE_HANDOVER], request, profile, error);
    if (status == -ENOMEM)
        return status;
    int old = first_release_explain(recording->files[FILE_FIRST_RELEASE], profile, error);
    return old < 0 ? old : status;
}

static int take_all(struct recording *recording, struct profile *profile, const struct snapshot_request *request,
                    struct error *error) {
    if (!recording->arena.header)
        return profile_note(profile, NOTE_WARNING,
                            "there is no shared memory (%s), so each process reports for itself as it exits",
                            strerror(recording->arena_failure));
    bool is_empty = !is_used(recording, FILE_ARENA);
    int status = is_empty && !request->history
                     ? 0
                     : stacks_take_snapshot(&recording->functions, request, recording->resident_bytes, profile);
    if (status == 0 && request->open_zones == OPEN_ZONES_NAMED)
        status = taps_add_notes(&recording->taps, &recording->arena, (struct run *)request->run, profile);
    return status < 0 ? status : take_other_versions(recording, profile, request, error);
}

/* `request` needs a run, and may have labels, a history and what to do about open zones. */
static int take(struct recording *recording, struct profile *profile, struct snapshot_request request,
                struct error *error) {
    request.arena = &recording->arena;
    request.process = recording->process;
    request.tick_ns = recording->tick_ns;
    if (!request.labels && !(request.labels = profile_run_labels(profile, NULL, request.run)))
        return error_no_memory(error);
    int status = request.open_zones == OPEN_ZONES_NAMED ? stop_watcher(recording, profile) : 0;
    status = status ? status : take_all(recording, profile, &request, error);
    return status < 0 && status != -RECORDING_LACKS_ZONES ? error_no_memory(error) : status;
}

/* A part of a run has the warning about missing zones, but only the whole fails for them. */
static int take_part(struct recording *recording, struct profile *profile, struct snapshot_request request,
                     struct error *error) {
    int status = take(recording, profile, request, error);
    return status == -RECORDING_LACKS_ZONES ? 0 : status;
}

/* Under `mpirun stint run`, a program without the library leaves no record of its rank. */
static int add_idle_rank(struct profile *profile, const struct run *run) {
    if (profile->participants.count || host_rank() < 0)
        return 0;
    char rank[24], pid[16];
    snprintf(rank, sizeof rank, "%ld", host_rank());
    snprintf(pid, sizeof pid, "%d", getpid());
    struct label labels[] = {{"run", run->id}, {"rank", rank}, {"pid", pid}};
    return profile_add_participant(
        profile, (struct participant){.labels = profile_labels(profile, NULL, labels, COUNT_OF(labels))});
}

void recording_set_resident(struct recording *recording, double bytes) {
    recording->resident_bytes = bytes;
}

int recording_collect(struct recording *recording, struct profile *profile, const struct label_set *labels,
                      struct run *run, struct error *error) {
    struct snapshot_request request = {
        .labels = labels, .run = run, .busy_ns = run->busy_ns, .open_zones = OPEN_ZONES_NAMED};
    int status = take(recording, profile, request, error);
    stop_watcher(recording, NULL);
    int renewal = recording->arena.header ? make_files(recording) : 0;
    renewal =
        renewal < 0 ? error_system(error, -renewal, "cannot make shared memory") : start_watcher(recording, error);
    return renewal < 0 ? renewal : status;
}

/* The first sign lasts where a daemon overwrites its environment, and the second holds before the library starts. */
bool recording_is_awaited(const struct recording *recording) {
    return recording->arena.header && !is_used(recording, FILE_ARENA) &&
           (shared_file_has_other_writer(recording->files[FILE_ARENA]) ||
            other_process_has_inherited(recording->environment.items[FILE_ARENA]));
}

int recording_collect_run(struct recording *recording, struct profile *profile, struct run *run, struct error *error) {
    /* First, so that a process which exits too late for the snapshot reports by itself. */
    if (recording->arena.header)
        STORE(recording->arena.header->closed, 1);
    int status =
        take(recording, profile,
             (struct snapshot_request){.run = run, .busy_ns = run->busy_ns, .open_zones = OPEN_ZONES_NAMED}, error);
    return add_idle_rank(profile, run) < 0 ? error_no_memory(error) : status;
}

/* NULL when memory is short. */
static const struct label_set *label_interval(struct profile *profile, const struct run *run, uint64_t start_unix_ns) {
    struct text start = {0};
    quantity_write_date(&start, start_unix_ns / 1000, 3);
    const struct label_set *labels =
        profile_labels(profile, NULL, &(struct label){INTERVAL_LABEL, text_string(&start)}, 1);
    return text_finish(&start) == 0 && labels ? profile_run_labels(profile, labels, run) : NULL;
}

int recording_collect_interval(struct recording *recording, struct profile *profile, const struct run *whole,
                               bool is_last, struct error *error) {
    struct run facts = *whole;
    facts.whole = whole->id;
    facts.id = facts.date = NULL;
    uint64_t start_ns = recording->interval_start_ns;
    uint64_t length = clock_read_ns(CLOCK_MONOTONIC) - start_ns, start_unix_ns = clock_read_ns(CLOCK_REALTIME) - length;
    facts.interval_ns = (double)length;
    facts.elapsed_ns = facts.busy_ns = facts.cpu_wait_ns = 0;
    struct run *run = profile_add_run(profile, &facts);
    struct snapshot_request request = {.run = run,
                                       .history = &recording->history,
                                       .busy_ns = whole->busy_ns,
                                       .open_zones = is_last ? OPEN_ZONES_NAMED : OPEN_ZONES_IGNORED};
    if (!(request.labels = label_interval(profile, request.run, start_unix_ns)))
        return error_no_memory(error);
    int status = take_part(recording, profile, request, error);
    /* Naming new functions comes first and can take long, and the interval ends only when it is read. */
    recording->interval_start_ns =
        recording->history.taken_ns > start_ns ? recording->history.taken_ns : start_ns + length;
    run->interval_ns = (double)(recording->interval_start_ns - start_ns);
    return status == 0 && add_idle_rank(profile, request.run) < 0 ? error_no_memory(error) : status;
}

int recording_snapshot(struct recording *recording, const char *program, struct snapshot_history *history,
                       struct profile *profile, struct error *error) {
    struct snapshot_request request = {
        .run = profile_add_run(profile, &(struct run){.source = "zones", .program = program}),
        .history = history,
        .open_zones = history ? OPEN_ZONES_IGNORED : OPEN_ZONES_COUNTED};
    return take_part(recording, profile, request, error);
}

double recording_drain(struct recording *recording) {
    return recording->spool ? trace_spool_drain(recording->spool) : 0;
}

int recording_write_trace(struct recording *recording, const char *path, struct profile *profile, struct error *error) {
    if (stop_watcher(recording, profile) < 0)
        return error_no_memory(error);
    trace_spool_finish(recording->spool);
    recording->tick_ns = counter_tick_ns(recording->arena.header->origin);
    return trace_write(path, recording->spool, recording->tick_ns, &recording->functions, profile, error);
}

void recording_close(struct recording *recording) {
    if (!recording)
        return;
    stop_watcher(recording, NULL);
    function_index_free(&recording->functions);
    if (recording->files[FILE_ARENA] >= 0)
        STORE(recording->arena.header->closed, 1);
    for (size_t i = 0; i < FILE_COUNT; i++)
        if (recording->files[i] >= 0)
            close(recording->files[i]);
    trace_spool_close(recording->spool);
    taps_close(&recording->taps);
    arena_close(&recording->arena);
    snapshot_history_free(&recording->history);
    free(recording->program);
    free(recording->environment.items);
    pool_free(&recording->pool);
    free(recording);
}
