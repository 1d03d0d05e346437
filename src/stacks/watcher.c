#include "stacks/watcher.h"

#include "arena/stacks.h"
#include "base/random.h"
#include "os/control/scheduler.h"
#include "os/loader/newer_system.h"
#include "os/thread_times.h"
#include "snapshot/walk.h"
#include "stacks/other_stack.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

/* It looks once for every two samples of a busy thread, and less often if that would take over a fiftieth of a CPU. */
static const double PERIODS_BETWEEN_LOOKS = 2, LONGEST_PAUSE_NS = 4e6, PAUSE_FOR_EACH_BUSY_NS = 50;
enum { FRAME_LIMIT = 4096, LONGEST_TICK_NS = 10000000 };

struct watched_thread {
    const struct thread *thread;
    uint32_t id;               /* of the thread that had the record at the latest look */
    uint64_t seen_ns;          /* when that was */
    struct thread_times times; /* as they were then */
    arena_offset wait;         /* where it was blocked then, or 0 */
    /* The nodes for standing ready in the zone of the latest look, and of the latest that found it runnable. */
    arena_offset ready, ready_when_runnable;
};

struct watched_process {
    const struct process_record *record;
    ARRAY(struct watched_thread) threads;
    struct other_stack *stack;
};

struct watcher {
    struct arena *arena;
    pthread_t thread;
    sem_t stop;
    struct walk walk;
    const struct process_record *newest;
    ARRAY(struct watched_process) processes;
    uint64_t period_ns; /* of the samples */
    uint64_t gap_ns;    /* since the previous look */
    bool is_denied;
    struct stack_frame frames[FRAME_LIMIT];
};

static struct thread_samples *samples_of(struct watcher *watcher, const struct thread *thread) {
    return (struct thread_samples *)arena_view(watcher->arena, LOAD(thread->samples), sizeof(struct thread_samples));
}

static void give_up_record(struct thread_samples *samples, uint32_t id) {
    __atomic_compare_exchange_n(&samples->id, &id, 0, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

/* After exec, a process has new records, and its old ones must not go on with the same thread. */
static void end_earlier_records(struct watcher *watcher, const struct watched_process *process, uint32_t id) {
    for (const struct watched_process *earlier = watcher->processes.items; earlier < process; earlier++) {
        for (size_t i = 0; earlier->record->pid == process->record->pid && i < earlier->threads.count; i++) {
            struct thread_samples *samples = samples_of(watcher, earlier->threads.items[i].thread);
            if (samples)
                give_up_record(samples, id);
        }
    }
}

static arena_offset find_wait(struct watcher *watcher, struct watched_process *process,
                              const struct watched_thread *watched, struct stack_tree *tree,
                              struct blocked_thread place) {
    struct unwound stack = {0};
    if (process->stack || (process->stack = other_stack_create(watcher->arena)))
        stack = other_stack_unwind(process->stack, (pid_t)watched->id, LOAD(process->record->unloads), &place,
                                   watcher->frames + 1, FRAME_LIMIT - 1);
    watcher->frames[0] = (struct stack_frame){0, PSEUDO_WAIT, (uint32_t)place.call};
    return stack_tree_find(watcher->arena, tree, process->record, watched->thread, watcher->frames, stack.count + 1,
                           stack.is_whole);
}

/*
 * The kernel counts a wait for a CPU when it ends, so it lay in the zone of an earlier look. If the thread has had only
 * one turn since the latest, it was that look's. Otherwise a zone that computes is the likeliest to have been
 * preempted.
 */
static void add_ready_time(struct watcher *watcher, const struct watched_process *process,
                           struct watched_thread *watched, struct thread_samples *samples, bool had_one_turn,
                           bool is_runnable) {
    arena_offset current = stack_tree_find(watcher->arena, &samples->off_cpu, process->record, watched->thread,
                                           &(struct stack_frame){.address = PSEUDO_READY}, 1, true);
    arena_offset node = had_one_turn || !watched->ready_when_runnable ? watched->ready : watched->ready_when_runnable;
    uint64_t ready_ns = LOAD(samples->totals.ready_ns);
    if (ready_ns > samples->watched_ready_ns) {
        stack_tree_add(watcher->arena, node ? node : current, ready_ns - samples->watched_ready_ns, 0);
        STORE(samples->watched_ready_ns, ready_ns);
    }
    watched->ready = current;
    watched->ready_when_runnable = is_runnable ? current : watched->ready_when_runnable;
}

/* Whether it has called exec since this look began, so that the clocks just read may be in a newer record too. */
static bool has_newer_record(struct watcher *watcher, const struct process_record *record) {
    for (const struct process_record *newer = NULL;
         (newer = walk_next_process(&watcher->walk, newer)) && newer != watcher->newest;)
        if (newer->pid == record->pid)
            return true;
    return false;
}

/* A thread that calls exec takes over the first thread's id. Its clock then shows more than that one can have used. */
static bool is_another_thread(const struct watched_thread *watched, const struct thread_samples *samples,
                              double running_ns, uint64_t now) {
    uint64_t known_ns = LOAD(samples->origin.cpu_ns) + LOAD(samples->totals.cpu_ns);
    return running_ns > (double)(known_ns + now - watched->seen_ns + LONGEST_TICK_NS);
}

/*
 * A blocked thread that has not run since the latest look is still in the same wait, which is then no matter of chance.
 * That it has not run is not enough, since it may have woken and be waiting for a CPU.
 */
static bool look_at_thread(struct watcher *watcher, struct watched_process *process, struct watched_thread *watched,
                           struct thread_samples *samples) {
    struct thread_times times;
    struct blocked_thread place;
    if (!thread_times_read((pid_t)watched->id, &times))
        return false;
    enum thread_activity activity = blocked_thread_read((pid_t)watched->id, &place);
    bool is_same_wait = activity == THREAD_IS_BLOCKED && watched->wait && times.running_ns == watched->times.running_ns;
    if (activity == THREAD_IS_GONE)
        return false;
    watcher->is_denied |= activity == THREAD_IS_HIDDEN;
    uint64_t now = clock_read_ns(CLOCK_MONOTONIC);
    if (is_another_thread(watched, samples, times.running_ns, now) || has_newer_record(watcher, process->record))
        return true;
    watched->seen_ns = now;
    stack_tree_follow_reset(watcher->arena, &samples->off_cpu, process->record, thread_samples_off_cpu(samples));
    thread_samples_settle(samples, watched->id,
                          (struct thread_clocks){now, (uint64_t)times.running_ns, (uint64_t)times.waiting_ns});
    if (!is_same_wait)
        watched->wait =
            activity == THREAD_IS_BLOCKED ? find_wait(watcher, process, watched, &samples->off_cpu, place) : 0;
    stack_tree_add(watcher->arena, watched->wait, watcher->gap_ns, is_same_wait ? 0 : watcher->gap_ns);
    if (watched->wait && watcher->arena->header->tracing)
        stack_tree_log(watcher->arena, &samples->off_cpu, watched->wait, watcher->gap_ns, now);
    add_ready_time(watcher, process, watched, samples, times.turns <= watched->times.turns + 1,
                   activity == THREAD_IS_RUNNABLE);
    watched->times = times;
    return true;
}

static void find_new_threads(struct watcher *watcher, struct watched_process *process) {
    const struct thread *thread =
        process->threads.count ? process->threads.items[process->threads.count - 1].thread : NULL;
    while ((thread = walk_next_thread(&watcher->walk, process->record, thread)) &&
           ARRAY_PUSH(&process->threads, (struct watched_thread){.thread = thread}))
        continue;
}

/* False once the process is gone. */
static bool look_at_process(struct watcher *watcher, struct watched_process *process) {
    bool is_alive = false;
    for (struct watched_thread *watched = process->threads.items;
         watched && watched < process->threads.items + process->threads.count; watched++) {
        struct thread_samples *samples = samples_of(watcher, watched->thread);
        uint32_t id = samples ? LOAD(samples->id) : 0;
        if (id && id != watched->id)
            end_earlier_records(watcher, process, id);
        if (id != watched->id)
            *watched = (struct watched_thread){watched->thread, .id = id};
        if (id && look_at_thread(watcher, process, watched, samples)) {
            is_alive = true;
            watcher->period_ns = LOAD(samples->period_ns);
        } else if (id) {
            give_up_record(samples, id);
        }
    }
    return is_alive || kill((pid_t)process->record->pid, 0) == 0;
}

/* The arena's list has the newest first, and this one has it last. */
static void find_new_processes(struct watcher *watcher) {
    size_t first = watcher->processes.count;
    for (const struct process_record *process = NULL;
         (process = walk_next_process(&watcher->walk, process)) && process != watcher->newest;)
        if (!ARRAY_PUSH(&watcher->processes, (struct watched_process){.record = process}))
            break;
    struct watched_process *items = watcher->processes.items;
    if (watcher->processes.count > first)
        watcher->newest = items[first].record;
    for (size_t low = first, high = watcher->processes.count; low + 1 < high; low++, high--) {
        struct watched_process swapped = items[low];
        items[low] = items[high - 1];
        items[high - 1] = swapped;
    }
}

static void process_free(struct watched_process *process) {
    free(process->threads.items);
    other_stack_free(process->stack);
}

/* The newest go first, so that a record which exec has left behind ends before it is looked at. */
static void look(struct watcher *watcher) {
    watcher->walk.status = 0;
    find_new_processes(watcher);
    struct watched_process *items = watcher->processes.items;
    for (size_t i = 0; i < watcher->processes.count; i++) {
        watcher->walk.status = 0;
        find_new_threads(watcher, &items[i]);
    }
    for (size_t i = watcher->processes.count; i-- > 0;) {
        watcher->walk.status = 0;
        if (look_at_process(watcher, &items[i]))
            continue;
        process_free(&items[i]);
        memmove(&items[i], &items[i + 1], (--watcher->processes.count - i) * sizeof *items);
    }
}

/* The pauses are random, so that they keep step with nothing that the program does. */
static void *watch(void *context) {
    struct watcher *watcher = context;
    uint64_t random = random_seed(), looked_ns = clock_read_ns(CLOCK_MONOTONIC), spent_ns = 0;
    /* A look that has to wait tends to get its CPU just as a thread blocks, and so would favour short waits. */
    scheduler_ask_for_short_turns();
    for (double busy_ns = 0;;) {
        double usual_ns = fmin(PERIODS_BETWEEN_LOOKS * (double)watcher->period_ns, LONGEST_PAUSE_NS);
        double pause_ns = fmax(usual_ns, PAUSE_FOR_EACH_BUSY_NS * busy_ns) * (0.5 + random_fraction(&random));
        uint64_t due_ns = looked_ns + (uint64_t)pause_ns;
        struct timespec due = {(time_t)(due_ns / 1000000000), (long)(due_ns % 1000000000)};
        if (sem_clockwait(&watcher->stop, CLOCK_MONOTONIC, &due) == 0)
            return NULL;
        uint64_t now = clock_read_ns(CLOCK_MONOTONIC);
        watcher->gap_ns = now - looked_ns;
        looked_ns = now;
        look(watcher);
        /* A running mean, since the first look at a stack takes many times as long as the rest. */
        uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        busy_ns += ((double)(cpu_ns - spent_ns) - busy_ns) / 32;
        spent_ns = cpu_ns;
    }
}

struct watcher *watcher_start(struct arena *arena) {
    struct watcher *watcher = calloc(1, sizeof *watcher);
    if (!watcher)
        return NULL;
    watcher->walk.arena = watcher->arena = arena;
    watcher->period_ns = (uint64_t)(LONGEST_PAUSE_NS / 4);
    sem_init(&watcher->stop, 0, 0);
    /* The thread inherits this, so all signals stay the main thread's. */
    UNINTERRUPTED;
    if (pthread_create(&watcher->thread, NULL, watch, watcher) == 0)
        return watcher;
    free(watcher);
    return NULL;
}

bool watcher_stop(struct watcher *watcher) {
    if (!watcher)
        return true;
    sem_post(&watcher->stop);
    pthread_join(watcher->thread, NULL);
    bool is_denied = watcher->is_denied;
    for (size_t i = 0; i < watcher->processes.count; i++)
        process_free(&watcher->processes.items[i]);
    free(watcher->processes.items);
    walk_free(&watcher->walk);
    sem_destroy(&watcher->stop);
    free(watcher);
    return !is_denied;
}
