#include "taps/openmp/gnu_threads.h"

#include "os/pages.h"
#include "taps/openmp/runtime.h"

#include <pthread.h>
#include <sys/queue.h>
#include <time.h>

/* In a worker's region_end, once its last states have been ended under the lock. */
#define TAKEN_OVER UINT64_MAX

enum { POLL_NS = 20000 };

/*
 * libgomp ends its workers when a team shrinks or is nested, and starts new ones for the next. All threads that have
 * the same number under the same primary thread are one member, and one thread in the profile. The program's own
 * threads are members with no primary, and keep their own records. One that comes later inherits the workers of one
 * that ended.
 */
struct member {
    struct member *primary, *first_worker, *next;
    unsigned depth, number;
    struct worker *holder;       /* NULL if it has no thread now */
    struct probe_thread *record; /* of its first thread */
    uint64_t idle_since;         /* where the states of its last thread end; 0 if it has had none */
};

struct worker {
    LIST_ENTRY(worker) link;
    struct omp_thread *self; /* NULL in a thread that is not listed */
    struct probe_thread *record;
    struct member *member; /* it may have been handed to a successor */
    bool is_resting;
};

static STINT_THREAD_LOCAL_ struct worker own;
static LIST_HEAD(, worker) workers;
static struct member *own_threads;
static pthread_mutex_t workers_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t end_key;
static bool has_end_key, is_exiting;

static void leave_last_region(void) {
    uint64_t end = __atomic_exchange_n(&omp_self.region_end, 0, __ATOMIC_ACQ_REL);
    own.is_resting = false;
    if (UNLIKELY(end == TAKEN_OVER)) {
        pthread_mutex_lock(&workers_lock);
        pthread_mutex_unlock(&workers_lock);
    } else {
        regions_leave_as_worker(&omp_self, probe_thread(), end);
    }
}

/*
 * It does nothing unless the worker has been told of its region's end, and has not joined another. Returns the time at
 * which its states end.
 */
static uint64_t end_states_locked(const struct worker *worker) {
    uint64_t end = LOAD(worker->self->region_end);
    bool is_ours = end && end != TAKEN_OVER &&
                   __atomic_compare_exchange_n(&worker->self->region_end, &end, TAKEN_OVER, false, __ATOMIC_ACQ_REL,
                                               __ATOMIC_RELAXED);
    if (is_ours)
        regions_leave_as_worker(worker->self, worker->record, end);
    uint64_t now = worker->record ? probe_now(worker->record) : 0;
    if (is_ours && worker->record)
        state_leave(worker->record, OMP_IDLE, now);
    return now;
}

static bool holds_member(void) {
    return own.member && LOAD(own.member->holder) == &own;
}

static void vacate_locked(uint64_t now) {
    if (!holds_member())
        return;
    own.member->idle_since = now;
    STORE(own.member->holder, NULL);
}

static bool has_place(const struct member *member, const struct gnu_team *team, unsigned number) {
    return member->primary == team->primary && member->depth == team->depth && member->number == number;
}

/* NULL if memory is short. It does not use malloc, which would reserve a heap of 64 MiB for a worker. */
static struct member *add_member(struct member **list, struct member like) {
    struct member *member = pages_allocate(sizeof *member);
    if (!member)
        return NULL;
    like.next = *list;
    *member = like;
    return *list = member;
}

/* The predecessor may not have run since its region ended, so nothing here waits for it. */
static void become_member_locked(const struct gnu_team *team, unsigned number) {
    uint64_t now = own.record ? probe_now(own.record) : 0;
    if (own.record)
        state_leave(own.record, OMP_IDLE, now);
    vacate_locked(now);
    struct member *member = team->primary->first_worker;
    while (member && !has_place(member, team, number))
        member = member->next;
    if (!member)
        member = add_member(&team->primary->first_worker,
                            (struct member){team->primary, .depth = team->depth, .number = number});
    if (!(own.member = member))
        return;
    uint64_t since = member->holder ? end_states_locked(member->holder) : member->idle_since;
    STORE(member->holder, &own);
    own.record = probe_succeed(member->record);
    member->record = member->record ? member->record : own.record;
    omp_self.is_named = false;
    if (own.record && since)
        state_enter(own.record, OMP_IDLE, omp_names.states[OMP_IDLE],
                    (int64_t)(probe_reset_time() - since) > 0 ? probe_reset_time() : since);
}

/* The workers of a nested team end with it, maybe before the primary thread has written to their variables. */
static void end_thread(void *unused) {
    (void)unused;
    while (own.is_resting && omp_self.is_told_of_end && !LOAD(omp_self.region_end))
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    pthread_mutex_lock(&workers_lock);
    vacate_locked(own.self ? end_states_locked(&own) : 0);
    if (own.self)
        LIST_REMOVE(&own, link);
    pthread_mutex_unlock(&workers_lock);
    own = (struct worker){0};
    omp_self.is_met = false;
    regions_release_thread();
}

static void forget_parent(void) {
    LIST_INIT(&workers);
    own_threads = NULL;
    pthread_mutex_init(&workers_lock, NULL);
    own = (struct worker){0};
    omp_self.is_met = false;
}

static void set_up(void) {
    has_end_key = pthread_key_create(&end_key, end_thread) == 0;
    pthread_atfork(NULL, NULL, forget_parent);
}

/* False if the thread's end will go unnoticed. */
static bool watch_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    omp_self.is_met = true;
    return has_end_key && pthread_setspecific(end_key, &own) == 0;
}

void gnu_meet_thread(void) {
    watch_thread();
    if (runtime_start_recording() && !omp_self.level)
        regions_begin_serial(probe_thread());
}

static void become_own_thread(void) {
    pthread_mutex_lock(&workers_lock);
    own.member = own_threads;
    while (own.member && own.member->holder)
        own.member = own.member->next;
    if (own.member || (own.member = add_member(&own_threads, (struct member){0})))
        STORE(own.member->holder, &own);
    pthread_mutex_unlock(&workers_lock);
}

void gnu_lead_team(struct level *level) {
    if (UNLIKELY(!own.member))
        become_own_thread();
    unsigned depth = 0;
    const struct level *outer = level->outer;
    if (outer && !outer->is_worker)
        depth = outer->team->gnu.depth + (outer->team_size > 1);
    CHANGE(level->own_team.gnu.primary, own.member);
    CHANGE(level->own_team.gnu.depth, depth);
}

void gnu_worker_wake(const struct gnu_team *team, unsigned thread_number) {
    if (own.is_resting)
        leave_last_region();
    if (UNLIKELY(!holds_member() || !has_place(own.member, team, thread_number)) && (own.self || watch_thread())) {
        pthread_mutex_lock(&workers_lock);
        if (!own.self)
            LIST_INSERT_HEAD(&workers, &own, link);
        own.self = &omp_self;
        if (team->primary)
            become_member_locked(team, thread_number);
        own.record = probe_thread();
        pthread_mutex_unlock(&workers_lock);
    }
    /* Only the key's destructor makes it safe for the primary thread to write here. */
    omp_self.is_unreachable = !own.self;
}

void gnu_worker_rest(void) {
    own.is_resting = true;
}

/* libgomp leaves its workers asleep at exit, so their last states are ended for them. */
__attribute__((destructor)) static void end_resting_workers(void) {
    STORE(is_exiting, true);
    pthread_mutex_lock(&workers_lock);
    for (struct worker *worker = LIST_FIRST(&workers); worker; worker = LIST_NEXT(worker, link))
        end_states_locked(worker);
    pthread_mutex_unlock(&workers_lock);
}

/* Other libraries' destructors run after this module's, and may have regions too. */
void gnu_workers_settle(void) {
    if (UNLIKELY(LOAD(is_exiting)))
        end_resting_workers();
}
