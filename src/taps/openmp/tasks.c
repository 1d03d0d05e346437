/*
 * A task that starts inside another is recorded beside it, while the other's open zones are suspended. Nested, the
 * paths would show only the whims of the scheduler, and a recursive program would make millions of them.
 */
#include "taps/openmp/tasks.h"

#include "base/memory.h"
#include "taps/openmp/waits.h"

#include <stdlib.h>

struct running_task {
    const void *task, *prior;
    struct probe_zone *zone; /* NULL if it is not recorded */
    const struct probe_name *prior_next_name;
    struct probe_suspension interrupted; /* the zones of the task that it started in */
};

static STINT_THREAD_LOCAL_ struct {
    ARRAY(struct running_task) running; /* the count is omp_self.running_tasks */
    probe_suspended_zones suspended;
    const struct probe_name
        *next_name; /* the runtime itself makes the parts of a taskloop, also from within those parts */
    uint16_t maker; /* the thread's number in origins; 0 until it has one */
} tasks;

static bool tasks_are_announced;

/* libomp keeps one word for the tool in each task. The addresses of names fit below these bits, as mmap gives them. */
enum { MAKER_SHIFT = 48 };
#define NAME_BITS ((UINT64_C(1) << MAKER_SHIFT) - 1)
/* Added to the origin of an untied task, which may go on elsewhere without counting as stolen again. */
#define HAS_BEGUN UINT64_C(1)
/* Added to the address of a struct paused_task, which then stands in place of the origin. */
#define IS_PAUSED UINT64_C(2)

/* An untied task between two stretches, with the zones of the user's that are open in it. */
struct paused_task {
    uint64_t origin;
    void *zones;
};

uint64_t task_origin(const struct probe_name *name) {
    static uint16_t makers;
    while (UNLIKELY(!tasks.maker))
        tasks.maker = __atomic_add_fetch(&makers, 1, __ATOMIC_RELAXED);
    return (uint64_t)tasks.maker << MAKER_SHIFT | (uintptr_t)name;
}

static const struct probe_name *name_in(uint64_t origin) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it shares its word
    return (const struct probe_name *)(uintptr_t)(origin & NAME_BITS & ~HAS_BEGUN);
}

void tasks_announce(uintptr_t place) {
    if (!probe_thread())
        return;
    if (UNLIKELY(!LOAD(tasks_are_announced)))
        STORE(tasks_are_announced, true);
    tasks.next_name = site_name(OMP_TASK, place, NULL);
}

void tasks_release(void) {
    free(tasks.running.items);
    free(tasks.suspended.items);
    free(omp_self.spare_wrapping);
    omp_self.spare_wrapping = NULL;
    memset(&tasks, 0, sizeof tasks);
    omp_self.running_tasks = 0;
}

void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags, int has_dependences,
                    const void *return_address) {
    (void)parent, (void)frame, (void)has_dependences;
    task->value = 0;
    struct probe_thread *thread = probe_thread();
    if (!thread)
        return;
    uintptr_t place = place_of_call(return_address);
    if (flags & ompt_task_taskwait) {
        taskwait_begin(thread, place, NULL, probe_now(thread));
        return;
    }
    const struct probe_name *name = LOAD(tasks_are_announced) ? tasks.next_name : site_name(OMP_TASK, place, NULL);
    task->value = task_origin(name);
    regions_count(thread, COUNT_TASKS);
}

/* NULL if the thread runs no explicit task in its current region. */
static struct running_task *innermost_task(void) {
    size_t count = omp_self.running_tasks;
    return count > current_level()->outer_tasks ? &tasks.running.items[count - 1] : NULL;
}

static bool begin_task(struct probe_thread *thread, const void *task, const void *prior, uint64_t origin,
                       uint64_t now) {
    if (!ARRAY_RESERVE(&tasks.running, omp_self.running_tasks + 1) || !tasks.running.items) {
        probe_count_drop();
        return false;
    }
    if (origin >> MAKER_SHIFT != tasks.maker && !(origin & HAS_BEGUN))
        regions_count(thread, COUNT_STOLEN_TASKS);
    const struct running_task *outer = innermost_task();
    const struct probe_name *name = name_in(origin);
    struct running_task *running = &tasks.running.items[omp_self.running_tasks++];
    *running = (struct running_task){.task = task, .prior = prior, .prior_next_name = tasks.next_name};
    if (outer && outer->zone)
        running->interrupted = probe_suspend(thread, &tasks.suspended, outer->zone, now);
    running->zone = state_enter(thread, OMP_TASK, name, now);
    tasks.next_name = name;
    return true;
}

static void end_task(struct probe_thread *thread, uint64_t now) {
    const struct running_task *ended = &tasks.running.items[--omp_self.running_tasks];
    if (ended->zone)
        state_leave(thread, OMP_TASK, now);
    probe_resume(thread, &tasks.suspended, &ended->interrupted, now);
    tasks.next_name = ended->prior_next_name;
}

bool task_begin(struct probe_thread *thread, const void *task, uint64_t origin) {
    return begin_task(thread, task, NULL, origin, probe_now(thread));
}

/* In the child of a fork, the task is forgotten. */
void task_end(const void *task) {
    struct probe_thread *thread = probe_thread();
    const struct running_task *running = innermost_task();
    if (thread && running && running->task == task)
        end_task(thread, probe_now(thread));
}

void tasks_end_inside_slowly(struct probe_thread *thread, const ompt_data_t *task, uint64_t now) {
    if (!tasks.running.items)
        return;
    size_t kept = omp_self.running_tasks, outer = current_level()->outer_tasks;
    while (kept > outer && tasks.running.items[kept - 1].task != task)
        kept--;
    bool is_elsewhere = kept == outer && task && task->value;
    while (!is_elsewhere && omp_self.running_tasks > kept)
        end_task(thread, now);
}

/* libomp reports the pause before it queues the task again, so no other thread has it yet. */
static void pause_zones(ompt_data_t *task) {
    void *zones = stint_suspend();
    struct paused_task *paused = zones ? malloc(sizeof *paused) : NULL;
    if (paused) {
        *paused = (struct paused_task){task->value, zones};
        task->value = (uintptr_t)paused | IS_PAUSED;
    } else {
        stint_resume(zones);
    }
}

/*
 * clang's wrapper of an untied task reports the pause before it returns, and is entered anew for each stretch, so its
 * calls can nest neither with the task nor with the user's zones. The first stretch runs nothing else.
 */
static void leave_out_wrapper(struct probe_thread *thread, const struct running_task *running) {
    if (running->zone && UNLIKELY(probe_current(thread) != running->zone))
        probe_take_back_calls(thread, running->zone);
}

/* Gives the task its origin back. NULL if it has no zones. */
static void *take_paused_zones(ompt_data_t *task) {
    if (!UNLIKELY(task->value & IS_PAUSED))
        return NULL;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it shares its word
    struct paused_task *paused = (struct paused_task *)(uintptr_t)(task->value & ~IS_PAUSED);
    void *zones = paused->zones;
    task->value = paused->origin;
    free(paused);
    return zones;
}

void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
    struct probe_thread *thread = probe_thread();
    if (!thread || status == ompt_task_early_fulfill || status == ompt_task_late_fulfill)
        return;
    const struct running_task *running = innermost_task();
    bool prior_runs = running && running->task == prior;
    bool switches = status == ompt_task_switch || status == ompt_task_yield;
    /* An untied task that pauses switches back to the one that started it. */
    bool pauses = switches && prior_runs && running->prior == next, begins = switches && next && next->value && !pauses;
    if (UNLIKELY(pauses)) {
        pause_zones(prior);
        leave_out_wrapper(thread, running);
    }
    uint64_t now = probe_now(thread);
    if (status == ompt_taskwait_complete) {
        state_leave(thread, OMP_TASKWAIT, now);
    } else if (begins) {
        if (!prior_runs)
            tasks_end_inside(thread, prior, now);
        void *zones = take_paused_zones(next);
        begin_task(thread, next, prior, next->value, now);
        next->value |= HAS_BEGUN;
        if (zones)
            stint_resume(zones);
    } else if (prior_runs) {
        end_task(thread, now);
    }
}
