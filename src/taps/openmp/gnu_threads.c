#include "taps/openmp/gnu_threads.h"

#include "taps/openmp/runtime.h"

#include <pthread.h>
#include <sys/queue.h>
#include <time.h>

/* In a worker's region_end, once its last states have been ended under the lock. */
#define TAKEN_OVER UINT64_MAX

enum { POLL_NS = 20000 };

struct worker {
    LIST_ENTRY(worker) link;
    struct omp_thread *self; /* NULL in a thread that is not listed */
    struct probe_thread *record;
    bool is_resting;
};

static STINT_THREAD_LOCAL_ struct worker own;
static LIST_HEAD(, worker) workers;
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

/* It does nothing unless the worker has been told of its region's end, and has not joined another. */
static void end_states_locked(const struct worker *worker) {
    uint64_t end = LOAD(worker->self->region_end);
    if (!end || end == TAKEN_OVER ||
        !__atomic_compare_exchange_n(&worker->self->region_end, &end, TAKEN_OVER, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_RELAXED))
        return;
    regions_leave_as_worker(worker->self, worker->record, end);
    if (worker->record)
        state_leave(worker->record, OMP_IDLE, probe_now(worker->record));
}

/* The workers of a nested team end with it, maybe before the primary thread has written to their variables. */
static void end_thread(void *unused) {
    (void)unused;
    while (own.is_resting && omp_self.is_told_of_end && !LOAD(omp_self.region_end))
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    if (own.self) {
        pthread_mutex_lock(&workers_lock);
        end_states_locked(&own);
        LIST_REMOVE(&own, link);
        pthread_mutex_unlock(&workers_lock);
    }
    own = (struct worker){0};
    omp_self.is_met = false;
    regions_release_thread();
}

static void forget_parent(void) {
    LIST_INIT(&workers);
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

void gnu_worker_wake(void) {
    if (own.is_resting) {
        leave_last_region();
    } else if (!own.self && watch_thread()) {
        own = (struct worker){.self = &omp_self, .record = probe_thread()};
        pthread_mutex_lock(&workers_lock);
        LIST_INSERT_HEAD(&workers, &own, link);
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
