/* The processes and threads of a snapshot: their labels, their clock, and what went wrong in them. */
#include "snapshot/snapshot.h"

#include "snapshot/gather.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct snapshot {
    struct gathering gathering;
    const struct label_set *process_labels;
    uint64_t too_deep, clock_steps;
    bool has_skipped;
    double counter_tick_ns;
};

/* A user's label whose key is needed for one of stint's own, or for a sweep's, gets a prefix. NULL on failure. */
static const char *key_of_own_label(struct snapshot *snapshot, const char *key) {
    const struct gathering *gathering = &snapshot->gathering;
    if (strcmp(key, "thread") != 0 && strcmp(key, "pid") != 0 && strcmp(key, "run") != 0 &&
        (strcmp(key, "rank") != 0 || gathering->process->rank < 0) && !label_set_value(gathering->request->labels, key))
        return key;
    size_t size = strlen(key) + sizeof "label.";
    char *prefixed = pool_allocate(&gathering->walk.profile->pool, size);
    if (prefixed)
        snprintf(prefixed, size, "label.%s", key);
    return prefixed;
}

static const struct label_set *labels_of_process(struct snapshot *snapshot) {
    struct walk *walk = &snapshot->gathering.walk;
    const struct snapshot_request *request = snapshot->gathering.request;
    const struct process_record *process = snapshot->gathering.process;
    char rank[24], pid[16];
    bool has_rank = process->rank >= 0;
    snprintf(rank, sizeof rank, "%" PRId64, process->rank);
    snprintf(pid, sizeof pid, "%" PRIu32, process->pid);
    struct label labels[PROCESS_LABEL_LIMIT + 2] = {{"rank", rank}}, *own = labels + has_rank, *next = own;
    for (size_t i = 0; i < PROCESS_LABEL_LIMIT; i++) {
        struct label label = {walk_text(walk, LOAD(process->labels.items[i].key)),
                              walk_text(walk, LOAD(process->labels.items[i].value))};
        if (!label.key || !label.value)
            continue;
        const char *given =
            has_rank && strcmp(label.key, "rank") == 0 ? rank : label_set_value(request->labels, label.key);
        if (given && strcmp(label.value, given) == 0)
            continue;
        if (!(label.key = key_of_own_label(snapshot, label.key)))
            return NULL;
        *next++ = label;
    }
    walk_fail(walk, profile_label_run(walk->profile, request->run, own, (size_t)(next - own)));
    *next++ = (struct label){"pid", pid};
    return profile_labels(walk->profile, request->labels, labels, (size_t)(next - labels));
}

static void warn_at(struct walk *walk, enum note_kind kind, const char *what, const struct node *node,
                    bool whole_path) {
    const struct path *path = walk_path(walk, node);
    if (!path)
        return;
    struct text place = {0};
    (whole_path ? path_write : path_write_element)(&place, path);
    text_add_char(&place, '"');
    if (path->position)
        text_printf(&place, " at %s:%" PRIu32, path->position->file, path->position->line);
    walk_fail(walk, profile_note(walk->profile, kind, "%s \"%s", what, text_string(&place)));
    walk_fail(walk, text_finish(&place));
}

static void note_messages(struct gathering *gathering) {
    struct walk *walk = &gathering->walk;
    bool is_final = gathering->request->open_zones == OPEN_ZONES_NAMED;
    for (const struct node *node = NULL; (node = walk_next_node(walk, gathering->thread, node));) {
        bool is_warning = node->kind == KIND_WARNING;
        const char *text = is_warning || (is_final && node->kind == KIND_REMARK) ? walk_text(walk, node->name) : NULL;
        if (text)
            walk_fail(walk, profile_note(walk->profile, is_warning ? NOTE_WARNING : NOTE_REMARK, "%s", text));
    }
}

static void note_faults(struct snapshot *snapshot) {
    struct gathering *gathering = &snapshot->gathering;
    struct walk *walk = &gathering->walk;
    for (const struct node *node = NULL; (node = walk_next_node(walk, gathering->thread, node));) {
        const struct zone *zone = walk_zone(walk, node);
        snapshot->has_skipped |= zone && LOAD(zone->skipped);
        if (zone && LOAD(node->has_crossed))
            warn_at(walk, NOTE_WARNING,
                    "zones cross, as those of fibers do without stint_suspend and stint_resume: times are left out of",
                    node, false);
        else if (LOAD(node->abandoned))
            warn_at(walk, NOTE_WARNING, "missing end: calls are left out of", node, false);
    }
    snapshot->too_deep += LOAD(gathering->thread->too_deep);
    snapshot->clock_steps += LOAD(gathering->thread->clock_steps);
    const struct node *open = walk_current(walk, gathering->process, gathering->thread);
    /* A worker that has only adopted a zone is not in it. */
    if (!open || open->kind == KIND_ADOPTED || gathering->request->open_zones != OPEN_ZONES_NAMED)
        return;
    if (LOAD(gathering->process->exited))
        warn_at(walk, NOTE_REMARK, "at exit, a thread was still in", open, true);
    else
        warn_at(walk, NOTE_WARNING, "when the program stopped, this zone was open:", open, true);
}

/*
 * A thread that has left its last zone delays no other, so its life ends there. A process that was killed, or left by
 * _exit, does not say when a zone that is still open ended. Of a hot zone, the last call that was timed has to do.
 */
static uint64_t end_of_life(struct gathering *gathering) {
    const struct thread *thread = gathering->thread;
    uint64_t last = 0;
    const struct node *open = walk_current(&gathering->walk, gathering->process, thread);
    bool is_last_known = open && open->kind == KIND_ROOT;
    for (const struct node *node = NULL; (node = walk_next_node(&gathering->walk, thread, node));) {
        const struct zone *zone = walk_zone(&gathering->walk, node);
        uint64_t start = zone && node->kind != KIND_HOT_SAMPLE ? LOAD(zone->start) : 0;
        uint64_t end = start ? start + LOAD(zone->totals[LOAD(zone->count) & 1].parked) : 0;
        const struct hot_zone *hot =
            start && node->kind == KIND_HOT
                ? walk_record(&gathering->walk, arena_offset_of(gathering->walk.arena, node), sizeof *hot)
                : NULL;
        end = hot ? LOAD(hot->stretch_start) : end;
        last = end > last ? end : last;
    }
    uint64_t end = LOAD(thread->finished)             ? LOAD(thread->end_ticks)
                   : LOAD(gathering->process->exited) ? LOAD(gathering->process->exit_ticks)
                                                      : gathering->request->now_ticks;
    return last && (is_last_known || last > end) ? last : end;
}

static bool has_ended(const struct gathering *gathering) {
    return LOAD(gathering->thread->finished) || LOAD(gathering->process->exited) ||
           (kill((pid_t)gathering->process->pid, 0) < 0 && errno == ESRCH);
}

static void add_participant(struct gathering *gathering) {
    const struct node *root = walk_next_node(&gathering->walk, gathering->thread, NULL);
    uint64_t first = LOAD(gathering->thread->start_ticks), last = end_of_life(gathering),
             busy = root ? LOAD(root->inner) : 0;
    /* A tap may date its first zone back. */
    first = last > busy && last - busy < first ? last - busy : first;
    uint64_t start = gather_monotonic_ns(gathering, first), end = gather_monotonic_ns(gathering, last);
    walk_fail(&gathering->walk,
              profile_add_participant(gathering->walk.profile,
                                      (struct participant){gathering->labels, start, end > start ? end : start}));
}

static void snapshot_thread(struct snapshot *snapshot) {
    struct gathering *gathering = &snapshot->gathering;
    struct text name = {0};
    gathering->role = LOAD(gathering->thread->role);
    walk_write_thread_name(&gathering->walk, gathering->thread, &name);
    struct label label = {"thread", text_string(&name)};
    gathering->labels = profile_labels(gathering->walk.profile, snapshot->process_labels, &label, 1);
    walk_fail(&gathering->walk, text_finish(&name));
    note_messages(gathering);
    size_t before = gathering->walk.profile->series.count;
    if (!(LOAD(gathering->thread->head.state) & STATE_RESET_DUE)) {
        gather_thread(gathering);
        note_faults(snapshot);
    }
    if (gathering->request->add_to_thread)
        gathering->request->add_to_thread(gathering);
    /* A thread that ended in an earlier interval is not idle in this one. */
    bool is_gone =
        gathering->request->history && gathering->walk.profile->series.count == before && has_ended(gathering);
    if (gathering->role != THREAD_MARKS && !is_gone)
        add_participant(gathering);
}

static void describe_clock(struct snapshot *snapshot) {
    struct gathering *gathering = &snapshot->gathering;
    struct run *run = gathering->request->run;
    uint32_t clock = gathering->process->clock_kind;
    if (clock == CLOCK_KIND_COUNTER && snapshot->counter_tick_ns == 0)
        snapshot->counter_tick_ns = counter_tick_ns(gathering->walk.arena->header->origin);
    gathering->tick_ns = clock == CLOCK_KIND_COUNTER ? snapshot->counter_tick_ns : 1;
    if (run->clock)
        return;
    run->clock = clock == CLOCK_KIND_COUNTER     ? counter_name
                 : clock == CLOCK_KIND_MONOTONIC ? "CLOCK_MONOTONIC"
                                                 : "replaced";

    if (clock == CLOCK_KIND_COUNTER) {
        run->cycle_kind = counter_cycle_kind;
        run->cycle_ns = gathering->tick_ns;
    }
}

/* Damage to one process's records, or one thread's, does not hide the others. */
static bool warn_of_damage(struct walk *walk) {
    if (walk->status != -EBADMSG)
        return false;
    walk->status = profile_note(walk->profile, NOTE_WARNING,
                                "the program overwrote the recorder's memory, so figures are missing and may be wrong");
    return true;
}

static void snapshot_process(struct snapshot *snapshot) {
    struct gathering *gathering = &snapshot->gathering;
    describe_clock(snapshot);
    snapshot->process_labels = labels_of_process(snapshot);
    if (!snapshot->process_labels)
        walk_fail(&gathering->walk, -ENOMEM);
    if (!LOAD(gathering->process->first_thread))
        walk_fail(&gathering->walk, profile_add_participant(gathering->walk.profile,
                                                            (struct participant){.labels = snapshot->process_labels}));
    gathering->thread = NULL;
    while ((gathering->thread = walk_next_thread(&gathering->walk, gathering->process, gathering->thread))) {
        snapshot_thread(snapshot);
        warn_of_damage(&gathering->walk);
    }
    warn_of_damage(&gathering->walk);
}

static int note_losses(const struct snapshot *snapshot, struct profile *profile) {
    const struct arena *arena = snapshot->gathering.walk.arena;
    uint64_t dropped = LOAD(arena->header->dropped);
    int status = 0;
    if (LOAD(arena->header->full))
        status = profile_note(profile, NOTE_WARNING,
                              "the recorder's arena of %zu KiB is full: %" PRIu64 " calls were dropped, and quantiles "
                              "may lack samples; use fewer names, or raise STINT_ARENA_MB or the ulimit",
                              LOAD(arena->growth.reached) >> 10, dropped);
    else if (dropped)
        status = profile_note(profile, NOTE_WARNING,
                              "%" PRIu64 " calls were dropped because they interrupted the recorder itself", dropped);
    if (status == 0 && snapshot->too_deep)
        status = profile_note(profile, NOTE_WARNING, "%" PRIu64 " calls were dropped, past the depth limit of %d zones",
                              snapshot->too_deep, ZONE_DEPTH_LIMIT);
    if (status == 0 && snapshot->clock_steps)
        status =
            profile_note(profile, NOTE_WARNING,
                         "the clock stepped back during %" PRIu64 " calls, which count as 0; STINT_CLOCK=monotonic "
                         "avoids the CPU's counter",
                         snapshot->clock_steps);
    return status;
}

int snapshot_take(const struct snapshot_request *request, struct profile *profile) {
    struct snapshot snapshot = {
        .gathering = {.walk = {.arena = request->arena, .profile = profile, .selection = request->selection},
                      .request = request},
        .counter_tick_ns = request->tick_ns};
    struct gathering *gathering = &snapshot.gathering;
    size_t first = profile->series.count;
    struct snapshot_history *history = request->history;
    gathering->since_ns = history && history->taken_ns ? history->taken_ns : request->arena->header->origin.ns;
    gathering->unix_offset_ns = clock_read_ns(CLOCK_REALTIME) - clock_read_ns(CLOCK_MONOTONIC);
    if (history)
        history->taken_ns = clock_read_ns(CLOCK_MONOTONIC);
    /* The list has the newest first, and a table reads best in the order in which things began. */
    ARRAY(const struct process_record *) processes = {0};
    for (const struct process_record *process = NULL; (process = walk_next_process(&gathering->walk, process));)
        if ((!request->process || process == request->process) && !ARRAY_PUSH(&processes, process))
            walk_fail(&gathering->walk, -ENOMEM);
    warn_of_damage(&gathering->walk);
    for (size_t i = processes.count; i-- > 0;) {
        gathering->process = processes.items[i];
        snapshot_process(&snapshot);
    }
    free(processes.items);
    gather_finish(gathering, first);
    profile_name_thread_counts(profile);
    if (snapshot.has_skipped && profile->series.count == first && !history)
        walk_fail(&gathering->walk, profile_note(profile, NOTE_WARNING, "STINT_SKIP left out every call"));
    walk_free(&gathering->walk);
    return gathering->walk.status < 0 ? gathering->walk.status : note_losses(&snapshot, profile);
}
