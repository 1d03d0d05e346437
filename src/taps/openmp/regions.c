#include "taps/openmp/regions.h"

#include "os/pages.h"
#include "taps/openmp/loops.h"
#include "taps/openmp/tasks.h"

#include <stdlib.h>

STINT_THREAD_LOCAL_ struct omp_thread omp_self;
static bool is_runtime_lost;

/* The main thread's life began with the process, even if OpenMP came later with dlopen. */
void regions_begin_serial(struct probe_thread *thread) {
    if (omp_self.has_serial || probe_current(thread) != probe_root(thread))
        return;
    uint64_t start = probe_unrecorded_since(thread);
    omp_self.has_serial = state_enter(thread, OMP_SERIAL, omp_names.states[OMP_SERIAL], start) != NULL;
}

void on_thread_begin(ompt_thread_t type, ompt_data_t *data) {
    (void)data;
    struct probe_thread *thread = probe_thread();
    if (thread && type == ompt_thread_worker)
        state_enter(thread, OMP_IDLE, omp_names.states[OMP_IDLE], probe_now(thread));
    else if (thread)
        regions_begin_serial(thread);
}

/* The last state ends with the thread, as any block does. */
void regions_release_thread(void) {
    if (omp_self.level)
        return;
    for (struct level *level = omp_self.outermost.inner, *next = NULL; level; level = next) {
        next = level->inner;
        free(level->own_team.end_times);
        if (level->has_own_page)
            pages_free(level, sizeof *level);
        else
            free(level);
    }
    omp_self.outermost.inner = NULL;
    tasks_release();
    sites_release();
}

void on_thread_end(ompt_data_t *data) {
    (void)data;
    regions_release_thread();
}

/* The child's tree starts empty, and the nodes that the levels know are still the parent's to write. */
void regions_forget_parent(void) {
    omp_self.has_serial = false;
    omp_self.running_tasks = 0;
    for (struct level *level = &omp_self.outermost; level; level = level->inner) {
        level->region = level->loop = level->adoption.adopted = NULL;
        level->outer_tasks = 0;
    }
}

/* For a worker, malloc would reserve a heap of 64 MiB, which the program's limits may not allow. */
static struct level *push_level(bool is_worker) {
    struct level *outer = current_level();
    if (UNLIKELY(!outer->inner) && (outer->inner = is_worker ? pages_allocate(sizeof *outer)
                                                             : aligned_alloc(_Alignof(struct level), sizeof *outer)))
        *outer->inner = (struct level){.outer = omp_self.level, .has_own_page = is_worker};
    struct level *level = outer->inner;
    if (UNLIKELY(!level)) {
        probe_remark("memory ran short, so some OpenMP regions are missing");
        return NULL;
    }
    level->is_worker = level->is_forking = level->is_league = level->is_hidden = false;
    level->interrupts_serial = level->is_ending = level->in_single = level->awaits_loop = false;
    level->doacross_depth = level->unrecorded_regions = 0;
    level->region = level->loop = NULL;
    level->outer_tasks = omp_self.running_tasks;
    return omp_self.level = level;
}

static void describe_team(struct team *team, const struct level *level, struct region_facts facts, unsigned size) {
    if (UNLIKELY(size > team->capacity)) {
        free(team->end_times);
        team->end_times = calloc(size, sizeof *team->end_times);
        team->capacity = team->end_times ? size : 0;
    }
    CHANGE(team->name, level->region ? probe_name_of(level->region) : NULL);
    CHANGE(team->context, level->region ? probe_parent(level->region) : NULL);
    CHANGE(team->facts.place, facts.place);
    CHANGE(team->facts.loop.schedule, facts.loop.schedule);
    CHANGE(team->facts.loop.step, facts.loop.step);
    const struct level *outer = level->outer;
    CHANGE(team->is_outermost, !outer || (outer->is_league && outer->team_size == 1 && !outer->outer));
}

void regions_lose_runtime(void) {
    STORE(is_runtime_lost, true);
}

void regions_announce(uintptr_t place, struct loop_facts loop) {
    if (UNLIKELY(LOAD(is_runtime_lost)) && probe_thread()) {
        state_count(probe_thread(), probe_root(probe_thread()), COUNT_MISSED_REGIONS);
        probe_remark("Regions that ran after the runtime was shut down are missing, and show as `omp serial`.");
    }
    struct probe_thread *thread = omp_self.has_serial || omp_self.level ? probe_thread() : NULL;
    omp_self.next_region = (struct region_facts){place, loop};
    omp_self.next_region_start = thread ? probe_now(thread) : 0;
}

/* With no zone of the user's around it, a region lies beside `omp serial`, whose total is then the serial time. */
static void enter_region(struct probe_thread *thread, struct level *level, uintptr_t place) {
    if (!level->outer)
        regions_begin_serial(thread);
    uint64_t now = omp_self.next_region_start ? omp_self.next_region_start : probe_now(thread);
    if (UNLIKELY(probe_is_paused(thread))) {
        state_count(thread, probe_root(thread), COUNT_MISSED_REGIONS);
        return;
    }
    const struct probe_name *name = site_name(OMP_PARALLEL, place, level->is_league ? "teams" : NULL);
    level->interrupts_serial = state_is_current(thread, OMP_SERIAL);
    if (level->interrupts_serial)
        state_leave(thread, OMP_SERIAL, now);
    level->region = state_enter(thread, OMP_PARALLEL, name, now);
    if (!level->region)
        return;
    if (UNLIKELY(probe_is_skipped(level->region)))
        state_count(thread, probe_root(thread), COUNT_MISSED_REGIONS);
    state_enter(thread, OMP_OVERHEAD, omp_names.states[OMP_OVERHEAD], now);
}

struct level *regions_fork(struct region_facts facts, unsigned most_threads, bool is_league,
                           const void *return_address) {
    struct probe_thread *thread = probe_thread();
    struct level *level = push_level(false);
    if (!level)
        return NULL;
    level->team = &level->own_team;
    level->is_forking = true;
    level->is_league = is_league;
    /* libomp wraps the body of `teams` in a region of its own. */
    level->is_hidden = level->outer && level->outer->is_league && !level->outer->team->gnu.callee && !return_address;
    if (thread && !level->is_hidden)
        enter_region(thread, level, facts.place);
    omp_self.next_region_start = 0;
    describe_team(&level->own_team, level, facts, most_threads);
    CHANGE(level->own_team.return_address, return_address);
    return level;
}

__attribute__((flatten)) void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                                                unsigned requested, int flags, const void *return_address) {
    (void)task, (void)frame;
    struct region_facts facts = omp_self.next_region;
    omp_self.next_region = (struct region_facts){0};
    facts.place = facts.place ? facts.place : place_of_call(return_address);
    struct level *level =
        omp_self.has_given_up ? NULL : regions_fork(facts, requested, flags & ompt_parallel_league, return_address);
    omp_self.has_given_up = !level;
    parallel->ptr = level ? &level->own_team : NULL;
    if (level)
        CHANGE(level->own_team.gnu.callee, NULL);
}

static void end_fork(struct probe_thread *thread, struct level *level) {
    if (!level->region)
        return;
    state_leave(thread, OMP_OVERHEAD, probe_now(thread));
    state_count(thread, level->region, level->team_size > 1 ? COUNT_PARALLEL_REGIONS : COUNT_SERIAL_REGIONS);
    if (level->outer && !level->outer->is_hidden && !level->outer->is_league)
        state_count(thread, level->region, COUNT_NESTED_REGIONS);
}

/* The recorder numbers threads as they come, which differs from run to run. */
static void name_worker(struct probe_thread *thread, const struct level *level) {
    omp_self.is_named = true;
    if (!level->team->is_outermost)
        return;
    char name[24];
    snprintf(name, sizeof name, "omp-%u", level->thread_number);
    probe_name_thread(thread, name);
}

static void join_team(struct probe_thread *thread, struct level *level) {
    const struct team *team = level->team;
    if (!thread || !team->name)
        return;
    uint64_t now = probe_now(thread);
    if (UNLIKELY(!omp_self.is_named))
        name_worker(thread, level);
    state_leave(thread, OMP_IDLE, now);
    probe_adopt(thread, team->context, &level->adoption);
    level->region = state_enter(thread, OMP_PARALLEL, team->name, now);
}

/* A region that ended before the latest stint_reset is forgotten along with the rest. */
static void leave_team(struct probe_thread *thread, struct level *level, uint64_t end) {
    uint64_t reset = probe_reset_time();
    if (UNLIKELY((int64_t)(reset - end) > 0)) {
        probe_cancel_all(thread);
        end = reset;
    }
    if (level->region)
        state_leave(thread, OMP_PARALLEL, end);
    probe_end_adoption(thread, end);
    if (probe_current(thread) == probe_root(thread))
        state_enter(thread, OMP_IDLE, omp_names.states[OMP_IDLE], end);
}

static uint64_t end_for_worker(const struct probe_thread *thread, uint64_t told) {
    uint64_t start = probe_start_of(probe_current(thread));
    bool was_reset = start == probe_reset_time();
    return told && ((int64_t)(told - start) >= 0 || was_reset) ? told : probe_now(thread);
}

static void leave_last_barrier(struct probe_thread *thread, uint64_t end) {
    if (state_is_current(thread, OMP_BARRIER) && (int64_t)(end - probe_start_of(probe_current(thread))) >= 0)
        state_leave(thread, OMP_BARRIER, end);
}

static void tell_workers(const struct level *level, uint64_t end) {
    for (uint32_t i = 1; i < level->team_size && i < level->team->capacity; i++)
        if (level->team->end_times[i])
            STORE(*level->team->end_times[i], end);
}

void regions_pass_last_barrier(struct probe_thread *thread) {
    struct level *level = omp_self.level;
    if (!level || level->is_ending || omp_self.has_given_up)
        return;
    level->is_ending = true;
    uint64_t end = level->is_worker ? end_for_worker(thread, LOAD(omp_self.region_end)) : probe_now(thread);
    if (!level->is_worker)
        tell_workers(level, end);
    tasks_end_inside(thread, NULL, end);
    work_end(thread, level, end);
    leave_last_barrier(thread, end);
    if (level->is_worker)
        leave_team(thread, level, end);
    else if (level->region)
        state_enter(thread, OMP_OVERHEAD, omp_names.states[OMP_OVERHEAD], end);
}

void regions_leave_as_worker(struct omp_thread *worker, struct probe_thread *thread, uint64_t end) {
    struct level *level = worker->level;
    if (!level)
        return;
    worker->level = level->outer;
    if (!thread)
        return;
    end = end_for_worker(thread, end);
    leave_last_barrier(thread, end);
    leave_team(thread, level, end);
}

/* NULL if memory is short. */
static struct level *push_worker_level(const struct team *team, unsigned team_size, unsigned thread_number) {
    bool has_slot = thread_number > 0 && thread_number < team_size && thread_number < team->capacity;
    if (has_slot)
        CHANGE(team->end_times[thread_number], omp_self.is_unreachable ? NULL : &omp_self.region_end);
    omp_self.is_told_of_end = has_slot && !omp_self.is_unreachable;
    struct level *level = push_level(true);
    if (level) {
        level->is_worker = true;
        level->team = team;
    }
    return level;
}

void regions_begin_part(const struct team *team, unsigned team_size, unsigned thread_number) {
    struct level *level = omp_self.level;
    bool is_primary = level && level->is_forking;
    if (!is_primary && !(team && (level = push_worker_level(team, team_size, thread_number)))) {
        omp_self.has_given_up |= team && !team->gnu.callee;
        return;
    }
    level->is_forking = false;
    level->team_size = team_size;
    level->thread_number = thread_number;
    level->awaits_loop = level->team->gnu.callee && level->team->facts.loop.schedule;
    struct probe_thread *thread = probe_thread();
    if (!is_primary)
        join_team(thread, level);
    else if (thread)
        end_fork(thread, level);
}

/* In `teams`, each team's primary thread has the number 0. */
void regions_count_for_team(struct probe_thread *thread, enum count count) {
    const struct level *level = current_level();
    if ((level->is_hidden ? level->outer : level)->thread_number == 0)
        regions_count(thread, count);
}

__attribute__((flatten)) void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                                               unsigned team_size, unsigned thread_number, int flags) {
    struct level *level = omp_self.level;
    if (endpoint == ompt_scope_begin) {
        task->ptr = NULL;
        if (!omp_self.has_given_up)
            regions_begin_part(parallel ? parallel->ptr : NULL, team_size, thread_number);
        if (omp_self.level && flags & ompt_task_initial)
            omp_self.level->is_league = true;
    } else if (level && !omp_self.has_given_up) {
        /* A team of one has nothing to join, so its region's end is the next change. */
        bool is_alone = level->team_size == 1 && !level->loop && !level->in_single && !omp_self.running_tasks;
        struct probe_thread *thread = level->is_ending || is_alone ? NULL : probe_thread();
        if (thread)
            regions_pass_last_barrier(thread);
        if (level->is_worker)
            omp_self.level = level->outer;
    }
}

static void leave_region(struct probe_thread *thread, const struct level *level, uint64_t now) {
    if (level->region)
        state_leave(thread, OMP_PARALLEL, now);
    if (level->interrupts_serial)
        omp_self.has_serial = state_enter(thread, OMP_SERIAL, omp_names.states[OMP_SERIAL], now) != NULL;
}

void regions_join_at_once(void) {
    struct level *level = omp_self.level;
    struct probe_thread *thread = probe_thread();
    /* Workers wait to be told, and 0 would say nothing. */
    uint64_t now = thread ? probe_now(thread) : 1;
    tell_workers(level, now);
    omp_self.level = level->outer;
    if (!thread)
        return;
    work_end(thread, level, now);
    if (level->region)
        leave_last_barrier(thread, now);
    leave_region(thread, level, now);
}

__attribute__((flatten)) void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags,
                                              const void *return_address) {
    (void)parallel, (void)task, (void)flags, (void)return_address;
    struct level *level = omp_self.level;
    if (!level || omp_self.has_given_up)
        return;
    omp_self.level = level->outer;
    struct probe_thread *thread = level->region || level->interrupts_serial ? probe_thread() : NULL;
    if (!thread)
        return;
    uint64_t now = probe_now(thread);
    if (level->region && state_is_current(thread, OMP_OVERHEAD))
        state_leave(thread, OMP_OVERHEAD, now);
    leave_region(thread, level, now);
}
