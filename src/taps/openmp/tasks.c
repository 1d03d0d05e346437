/*
 * A task that starts inside another is recorded beside it, while the other's open zones are suspended. Nested, the
 * paths would show only the whims of the scheduler, and a recursive program would make millions of them.
 */
#include "openmp/tasks.h"

#include "base/memory.h"

#include <stdlib.h>

/* What a second call of the same node would overwrite. */
struct suspended_zone {
    struct zone *zone, *timed_into;
    uint64_t frame, start, shown_start;
    uint32_t attention;
};

struct running_task {
    const ompt_data_t *task, *prior;
    struct node *node;        /* NULL if it is not recorded */
    struct node *interrupted; /* the open node of the task that it suspended, or NULL */
    const struct name *prior_next_name;
    size_t first_suspended;
    uint64_t suspended_at;
};

static STINT_THREAD_LOCAL_ struct {
    ARRAY(struct running_task) running; /* the count is omp_self.running_tasks */
    ARRAY(struct suspended_zone) suspended;
    const struct name *next_name; /* the runtime itself makes the parts of a taskloop, also from within those parts */
} tasks;

static bool tasks_are_announced;

/* In the data of an explicit task whose name found no room. Other tasks have NULL. */
static char nameless;

void tasks_announce(uintptr_t place) {
    if (!thread_self())
        return;
    if (UNLIKELY(!LOAD(tasks_are_announced)))
        STORE(tasks_are_announced, true);
    tasks.next_name = site_name(OMP_TASK, place, NULL);
}

void tasks_release(void) {
    free(tasks.running.items);
    free(tasks.suspended.items);
    memset(&tasks, 0, sizeof tasks);
    omp_self.running_tasks = 0;
}

void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags, int has_dependences,
                    const void *return_address) {
    (void)parent, (void)frame, (void)has_dependences;
    task->ptr = NULL;
    struct thread *thread = thread_self();
    if (!thread)
        return;
    uintptr_t place = place_of_call(return_address);
    if (flags & ompt_task_taskwait) {
        state_enter(thread, OMP_TASKWAIT, site_name(OMP_TASKWAIT, place, NULL), thread_ticks(thread));
        return;
    }
    const struct name *name = LOAD(tasks_are_announced) ? tasks.next_name : site_name(OMP_TASK, place, NULL);
    task->ptr = name ? (void *)name : &nameless;
    struct node *region = current_level()->region;
    if (!thread_is_paused(thread))
        state_count(thread, region ? region : current_node(thread), COUNT_TASKS);
}

/* NULL if the thread runs no explicit task in its current region. */
static struct running_task *innermost_task(void) {
    size_t count = omp_self.running_tasks;
    return count > current_level()->outer_tasks ? &tasks.running.items[count - 1] : NULL;
}

static struct node *suspend(struct thread *thread, const struct node *task) {
    size_t count = tasks.suspended.count;
    struct node *open = current_node(thread);
    for (struct node *node = open; node != task->parent; node = node->parent) {
        struct zone *zone = (struct zone *)node;
        if (!node ||
            (kind_is_zone(node->kind) &&
             !ARRAY_PUSH(&tasks.suspended, (struct suspended_zone){zone, zone->timed_into, node->frame, zone->start,
                                                                   zone->shown_start, node->head.attention}))) {
            tasks.suspended.count = count;
            return NULL;
        }
    }
    for (size_t i = count; UNLIKELY(thread->traces) && i < tasks.suspended.count; i++)
        tasks.suspended.items[i].zone->shown_start = 0;
    set_current_node(thread, task->parent);
    return open;
}

static void resume(struct thread *thread, const struct running_task *ended, uint64_t now) {
    for (size_t i = ended->first_suspended; i < tasks.suspended.count; i++) {
        const struct suspended_zone *saved = &tasks.suspended.items[i];
        struct zone *zone = saved->zone;
        zone->timed_into = saved->timed_into;
        zone->node.frame = saved->frame;
        zone->node.head.attention |= saved->attention & ATTEND_TAP;
        zone->start = saved->start + (now - ended->suspended_at);
        if (UNLIKELY(thread->traces)) {
            zone->shown_start = saved->shown_start ? saved->shown_start : saved->start;
            zone->node.head.attention |= ATTEND_TAP;
        }
    }
    tasks.suspended.count = ended->first_suspended;
    set_current_node(thread, ended->interrupted);
}

static void begin_task(struct thread *thread, const ompt_data_t *task, const ompt_data_t *prior, uint64_t now) {
    if (!ARRAY_RESERVE(&tasks.running, omp_self.running_tasks + 1) || !tasks.running.items) {
        recorder_count_drop();
        return;
    }
    const struct running_task *outer = innermost_task();
    const struct name *name = task->ptr == &nameless ? NULL : task->ptr;
    struct running_task *running = &tasks.running.items[omp_self.running_tasks++];
    *running = (struct running_task){.task = task,
                                     .prior = prior,
                                     .prior_next_name = tasks.next_name,
                                     .first_suspended = tasks.suspended.count,
                                     .suspended_at = now};
    running->interrupted = outer && outer->node ? suspend(thread, outer->node) : NULL;
    running->node = state_enter(thread, OMP_TASK, name, now);
    tasks.next_name = name;
}

static void end_task(struct thread *thread, uint64_t now) {
    const struct running_task *ended = &tasks.running.items[--omp_self.running_tasks];
    if (ended->node)
        state_leave(thread, OMP_TASK, now);
    if (ended->interrupted)
        resume(thread, ended, now);
    tasks.next_name = ended->prior_next_name;
}

void tasks_end_inside_slowly(struct thread *thread, const ompt_data_t *task, uint64_t now) {
    if (!tasks.running.items)
        return;
    size_t kept = omp_self.running_tasks, outer = current_level()->outer_tasks;
    while (kept > outer && tasks.running.items[kept - 1].task != task)
        kept--;
    bool is_elsewhere = kept == outer && task && task->ptr;
    while (!is_elsewhere && omp_self.running_tasks > kept)
        end_task(thread, now);
}

void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
    struct thread *thread = thread_self();
    if (!thread || status == ompt_task_early_fulfill || status == ompt_task_late_fulfill)
        return;
    uint64_t now = thread_ticks(thread);
    const struct running_task *running = innermost_task();
    bool prior_runs = running && running->task == prior;
    /* An untied task that pauses switches back to the one that started it. */
    bool begins = (status == ompt_task_switch || status == ompt_task_yield) && next && next->ptr &&
                  !(prior_runs && running->prior == next);
    if (status == ompt_taskwait_complete) {
        state_leave(thread, OMP_TASKWAIT, now);
    } else if (begins) {
        if (!prior_runs)
            tasks_end_inside(thread, prior, now);
        begin_task(thread, next, prior, now);
    } else if (prior_runs) {
        end_task(thread, now);
    }
}
