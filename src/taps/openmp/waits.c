#include "taps/openmp/waits.h"

#include "taps/openmp/loops.h"
#include "taps/openmp/tasks.h"

/* Before version 19, libomp gives this kind, now deprecated, to a loop's barrier and to a region's alike. */
enum { BARRIER_IMPLICIT = 2 };

static STINT_THREAD_LOCAL_ struct {
    uintptr_t place;
    uint64_t start;
} request;

static bool closes_region(const struct level *level, ompt_sync_region_t kind, const void *return_address) {
    if ((int)kind == BARRIER_IMPLICIT)
        return level->team && (!return_address || return_address == level->team->return_address);
    return kind == ompt_sync_region_barrier_implicit_parallel || kind == ompt_sync_region_barrier_teams;
}

static void enter_barrier(struct probe_thread *thread, const struct probe_name *name, uint64_t now) {
    const struct level *level = current_level();
    struct probe_zone *barrier = state_enter(thread, OMP_BARRIER, name, now);
    if (barrier && level->thread_number == 0)
        state_count(thread, level->region ? level->region : probe_parent(barrier), COUNT_BARRIERS);
}

void barrier_begin(struct probe_thread *thread, uintptr_t place, uint64_t now) {
    work_end(thread, current_level(), now);
    enter_barrier(thread, site_name(OMP_BARRIER, place, NULL), now);
}

void barrier_begin_last(struct probe_thread *thread, uint64_t now) {
    work_end(thread, current_level(), now);
    if (current_level()->region)
        enter_barrier(thread, site_name(OMP_BARRIER, 0, "end of region"), now);
}

void taskwait_begin(struct probe_thread *thread, uintptr_t place, const char *remark, uint64_t now) {
    state_enter(thread, OMP_TASKWAIT, site_name(OMP_TASKWAIT, place, remark), now);
}

void possible_wait_begin(struct probe_thread *thread, struct possible_wait *wait, enum state state, uintptr_t place) {
    *wait = (struct possible_wait){state, place, probe_now(thread), false};
    omp_self.possible_wait = wait;
}

void possible_wait_confirm(struct probe_thread *thread) {
    struct possible_wait *wait = omp_self.possible_wait;
    omp_self.possible_wait = NULL;
    wait->is_confirmed = true;
    if (wait->state == OMP_BARRIER)
        barrier_begin(thread, wait->place, wait->start);
    else
        taskwait_begin(thread, wait->place, NULL, wait->start);
}

void possible_wait_end(const struct possible_wait *wait, bool has_waited) {
    if (has_waited && omp_self.possible_wait && probe_thread())
        possible_wait_confirm(probe_thread());
    omp_self.possible_wait = NULL;
    if (wait->is_confirmed)
        wait_end(wait->state);
}

void on_sync_region_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                         ompt_data_t *task, const void *return_address) {
    struct probe_thread *thread = probe_thread();
    if (!thread || kind == ompt_sync_region_reduction)
        return;
    bool is_for_tasks = kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup;
    if (endpoint == ompt_scope_begin && is_for_tasks) {
        const char *remark = kind == ompt_sync_region_taskgroup ? "taskgroup" : NULL;
        taskwait_begin(thread, place_of_call(return_address), remark, probe_now(thread));
    } else if (endpoint == ompt_scope_begin && closes_region(current_level(), kind, return_address)) {
        barrier_begin_last(thread, probe_now(thread));
    } else if (endpoint == ompt_scope_begin) {
        barrier_begin(thread, place_of_call(return_address), probe_now(thread));
    } else if (!parallel && !is_for_tasks) {
        regions_pass_last_barrier(thread);
    } else {
        uint64_t now = probe_now(thread);
        tasks_end_inside(thread, task, now);
        state_leave(thread, is_for_tasks ? OMP_TASKWAIT : OMP_BARRIER, now);
    }
}

static bool is_test(ompt_mutex_t kind) {
    return kind == ompt_mutex_test_lock || kind == ompt_mutex_test_nest_lock;
}

/*
 * The wait for a lock is recorded only once it is over, because it may never end with an event: a thread may hold a
 * nested lock already, and older runtimes report a test, which may fail, as a wait.
 */
void mutex_request(struct probe_thread *thread, ompt_mutex_t kind, uintptr_t place) {
    request.start = probe_now(thread);
    request.place = place;
    if (kind == ompt_mutex_critical)
        state_enter(thread, OMP_CRITICAL_WAIT, site_name(OMP_CRITICAL_WAIT, request.place, NULL), request.start);
}

void mutex_acquire(ompt_mutex_t kind) {
    struct probe_thread *thread = probe_thread();
    if (!thread)
        return;
    uint64_t now = probe_now(thread);
    if (kind == ompt_mutex_critical) {
        state_leave(thread, OMP_CRITICAL_WAIT, now);
        struct probe_zone *critical =
            state_enter(thread, OMP_CRITICAL, site_name(OMP_CRITICAL, request.place, NULL), now);
        struct probe_zone *region = current_level()->region;
        if (critical)
            state_count(thread, region ? region : probe_parent(critical), COUNT_CRITICALS);
        return;
    }
    const char *remark = kind == ompt_mutex_ordered ? "ordered" : kind == ompt_mutex_atomic ? "atomic" : NULL;
    if (state_enter(thread, OMP_LOCK_WAIT, site_name(OMP_LOCK_WAIT, request.place, remark), request.start))
        state_leave(thread, OMP_LOCK_WAIT, now);
}

void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation, ompt_wait_id_t mutex,
                      const void *return_address) {
    (void)hint, (void)implementation, (void)mutex;
    struct probe_thread *thread = is_test(kind) ? NULL : probe_thread();
    if (thread)
        mutex_request(thread, kind, place_of_call(return_address));
}

void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *return_address) {
    (void)mutex, (void)return_address;
    if (!is_test(kind))
        mutex_acquire(kind);
}

void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *return_address) {
    (void)mutex, (void)return_address;
    if (kind == ompt_mutex_critical)
        wait_end(OMP_CRITICAL);
}

void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task, const void *return_address) {
    (void)parallel, (void)task;
    struct probe_thread *thread = probe_thread();
    if (thread && endpoint == ompt_scope_begin)
        state_enter(thread, OMP_MASTER, site_name(OMP_MASTER, place_of_call(return_address), NULL), probe_now(thread));
    else if (thread)
        state_leave(thread, OMP_MASTER, probe_now(thread));
}
