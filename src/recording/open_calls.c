#include "recording/open_calls.h"

#include "recording/state.h"
#include "snapshot/walk.h"

#include <math.h>
#include <signal.h>

struct search {
    struct open_calls *found;
    struct walk walk;
    struct hash_set running; /* process records, by pid */
    double counter_tick_ns;
};

static bool has_same_pid(const void *item, const void *key) {
    return ((const struct process_record *)item)->pid == ((const struct process_record *)key)->pid;
}

/* The newest record comes first, so an older one of that pid is from before an exec. */
static bool still_runs(struct search *search, const struct process_record *process) {
    uint64_t hash = hash_combine(0, process->pid);
    if (LOAD(process->exited) || (pid_t)process->pid <= 0 || kill((pid_t)process->pid, 0) != 0 ||
        hash_set_find(&search->running, hash, has_same_pid, process))
        return false;
    walk_fail(&search->walk, hash_set_add(&search->running, hash, (void *)process));
    return true;
}

static void search_thread(struct search *search, const struct process_record *process, const struct thread *thread) {
    struct walk *walk = &search->walk;
    bool on_counter = process->clock_kind == CLOCK_KIND_COUNTER;
    double tick_ns = on_counter ? search->counter_tick_ns : 1, child_ns = 0;
    uint64_t now = on_counter ? counter_read() : clock_read_ns(CLOCK_MONOTONIC);
    for (const struct node *node = walk_current(walk, process, thread); node; node = walk_parent(walk, node)) {
        const struct zone *zone = arena_view(walk->arena, arena_offset_of(walk->arena, node), sizeof *zone);
        if (!zone || (node->kind != KIND_ZONE && node->kind != KIND_PHASE))
            continue;
        struct open_call call = {.zone = zone, .calls_before = LOAD(zone->count)};
        uint64_t start = LOAD(zone->start), inner = LOAD(node->inner) - LOAD(zone->totals[call.calls_before & 1].inner);
        /* A replaced clock can be read only from inside the program. */
        if (start && start < now && process->clock_kind != CLOCK_KIND_REPLACED)
            call.ns = (double)(now - start) * tick_ns;
        call.self_ns = fmax(call.ns - child_ns - (double)inner * tick_ns, 0);
        child_ns = call.ns;
        call.path = walk_path(walk, node);
        if (call.path && !ARRAY_PUSH(&search->found->calls, call))
            walk_fail(walk, -ENOMEM);
    }
}

int open_calls_find(struct open_calls *found, struct recording *recording, struct profile *names) {
    found->calls.count = found->processes = found->threads = 0;
    if (!recording->arena.header)
        return 0;
    struct search search = {.found = found,
                            .walk = {.arena = &recording->arena, .profile = names},
                            .counter_tick_ns = counter_tick_ns(recording->arena.header->origin)};
    for (const struct process_record *process = NULL; (process = walk_next_process(&search.walk, process));) {
        if ((recording->process && process != recording->process) || !still_runs(&search, process))
            continue;
        found->processes++;
        for (const struct thread *thread = NULL; (thread = walk_next_thread(&search.walk, process, thread));) {
            if (LOAD(thread->finished) || LOAD(thread->role) >= THREAD_POOLED)
                continue;
            found->threads++;
            search_thread(&search, process, thread);
        }
    }
    hash_set_free(&search.running);
    walk_free(&search.walk);
    /* The snapshot warns of damage. */
    return search.walk.status == -ENOMEM ? -ENOMEM : 0;
}

bool open_call_has_ended(const struct open_call *call) {
    return LOAD(call->zone->count) != call->calls_before;
}
