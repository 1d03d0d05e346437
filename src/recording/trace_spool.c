#include "recording/trace.h"

#include "os/scratch.h"
#include "snapshot/walk.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* A thread that does nothing but zones fills its ring in 3 ms. */
enum { IDLE_PAUSE_NS = 1000000, BUSY_PAUSE_NS = 1, COUNTER_PERIOD_NS = 10000000 };
/* Where only long calls leave events, a pause may last for so many of them. */
enum { CALLS_PER_PAUSE = 32, LONGEST_PAUSE_NS = 100000000 };

struct followed_counter {
    const struct node *node;
    int64_t tally;
};

/* Counting is too cheap to leave events, so a thread's counters are looked at now and then. */
struct followed_thread {
    const struct thread *thread;
    const struct node *newest_node;
    ARRAY(struct followed_counter) counters;
    uint64_t latest_ticks;
};

int trace_spool_open(struct trace_spool **spool, struct arena *arena, const char *path, struct error *error) {
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    bool is_device = strncmp(path, "/dev/", 5) == 0;
    int file = scratch_open(is_device ? P_tmpdir : folder);
    if (file < 0)
        return error_system(error, -file, "cannot write %s", path);
    *spool = malloc(sizeof **spool);
    if (!*spool) {
        close(file);
        return error_no_memory(error);
    }
    **spool = (struct trace_spool){.arena = arena, .file = file};
    uint64_t age_ns = clock_read_ns(CLOCK_MONOTONIC) - arena->header->origin.ns;
    (*spool)->start_unix_ns = clock_read_ns(CLOCK_REALTIME) - age_ns;
    return 0;
}

static void spool_events(struct trace_spool *spool, struct trace_block block, const struct trace_event *events) {
    struct iovec parts[] = {{&block, sizeof block}, {(void *)events, block.count * sizeof *events}};
    ssize_t size = (ssize_t)(parts[0].iov_len + parts[1].iov_len);
    if (pwritev(spool->file, parts, COUNT_OF(parts), spool->whole_bytes) == size)
        spool->whole_bytes += size;
    else
        spool->unspooled += block.count;
}

/* Takes a part at a time, so that the thread has room again sooner. Gives how full it was, of TRACE_RING_EVENTS. */
static uint64_t drain_ring(struct trace_spool *spool, struct trace_block block, struct followed_thread *followed) {
    struct trace_ring *ring =
        (struct trace_ring *)arena_view(spool->arena, followed->thread->ring_offset, sizeof *ring);
    if (!ring)
        return 0;
    uint64_t size = LOAD(ring->mask) + 1, part = size / 8;
    uint64_t taken = LOAD(ring->taken), waiting = LOAD(ring->written) - taken;
    if (part == 0 || size > TRACE_RING_EVENTS || size % part != 0 || waiting > size ||
        !arena_view(spool->arena, followed->thread->ring_offset, sizeof *ring + size * sizeof *ring->events))
        return 0;
    for (uint64_t end = taken + waiting; taken != end; taken += block.count) {
        uint64_t room = part - taken % part;
        block.count = (uint32_t)(end - taken < room ? end - taken : room);
        const struct trace_event *events = &ring->events[taken % size];
        spool_events(spool, block, events);
        followed->latest_ticks = events[block.count - 1].start;
        STORE(ring->taken, taken + block.count);
    }
    return waiting * (TRACE_RING_EVENTS / size);
}

static void sample_counters(struct trace_spool *spool, struct walk *walk, struct trace_block block,
                            struct followed_thread *followed) {
    const struct thread *thread = followed->thread;
    for (const struct node *node = NULL; (node = walk_next_node(walk, thread, followed->newest_node));) {
        if (node->kind == KIND_COUNTER && !ARRAY_PUSH(&followed->counters, (struct followed_counter){node, 0})) {
            spool->lacked_memory = true;
            break;
        }
        followed->newest_node = node;
    }
    uint64_t now = thread->clock_kind == CLOCK_KIND_COUNTER     ? counter_read()
                   : thread->clock_kind == CLOCK_KIND_MONOTONIC ? clock_read_ns(CLOCK_MONOTONIC)
                                                                : followed->latest_ticks;
    block.count = 1;
    for (size_t i = 0; i < followed->counters.count; i++) {
        struct followed_counter *counter = &followed->counters.items[i];
        int64_t tally = LOAD(counter->node->head.tally);
        struct trace_event added = {now, (uint64_t)tally - (uint64_t)counter->tally,
                                    arena_offset_of(spool->arena, counter->node), LOAD(thread->id)};
        if (added.end)
            spool_events(spool, block, &added);
        counter->tally = tally;
    }
}

static bool follows_thread(const void *followed, const void *thread) {
    return ((const struct followed_thread *)followed)->thread == thread;
}

static struct followed_thread *follow(struct trace_spool *spool, const struct thread *thread) {
    uint64_t hash = hash_pointer(thread);
    struct followed_thread *followed = hash_set_find(&spool->followed, hash, follows_thread, thread);
    if (followed)
        return followed;
    followed = pool_allocate(&spool->pool, sizeof *followed);
    if (!followed || hash_set_add(&spool->followed, hash, followed) < 0)
        return NULL;
    followed->thread = thread;
    return followed;
}

double trace_spool_drain(struct trace_spool *spool) {
    uint64_t now = clock_read_ns(CLOCK_MONOTONIC), most = 0;
    double over_ns = (double)spool->arena->header->trace_over_ns;
    bool counters_due = now >= spool->counters_due_ns && over_ns == 0;
    if (counters_due)
        spool->counters_due_ns = now + COUNTER_PERIOD_NS;
    spool->lacked_memory = false;
    struct walk walk = {.arena = spool->arena};
    for (const struct process_record *process = NULL; (process = walk_next_process(&walk, process));) {
        for (const struct thread *thread = NULL; (thread = walk_next_thread(&walk, process, thread));) {
            struct trace_block block = {arena_offset_of(spool->arena, process), arena_offset_of(spool->arena, thread),
                                        0};
            struct followed_thread *followed = follow(spool, thread);
            spool->lacked_memory |= !followed;
            uint64_t taken = followed ? drain_ring(spool, block, followed) : 0;
            most = taken > most ? taken : most;
            if (followed && counters_due)
                sample_counters(spool, &walk, block, followed);
        }
    }
    walk_free(&walk);
    return most > TRACE_RING_EVENTS / 2    ? BUSY_PAUSE_NS
           : most > TRACE_RING_EVENTS / 64 ? IDLE_PAUSE_NS / 4.0
                                           : fmax(IDLE_PAUSE_NS, fmin(CALLS_PER_PAUSE * over_ns, LONGEST_PAUSE_NS));
}

void trace_spool_finish(struct trace_spool *spool) {
    spool->counters_due_ns = 0;
    trace_spool_drain(spool);
}

void trace_spool_close(struct trace_spool *spool) {
    if (!spool)
        return;
    for (size_t i = 0; i < spool->followed.capacity; i++)
        if (spool->followed.slots[i].item)
            free(((struct followed_thread *)spool->followed.slots[i].item)->counters.items);
    hash_set_free(&spool->followed);
    pool_free(&spool->pool);
    close(spool->file);
    free(spool);
}
