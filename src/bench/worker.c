#include "bench/worker.h"

#include "bench/core.h"
#include "bench/stopwatch.h"
#include "bench/thread_group.h"
#include "os/clock.h"
#include "os/control/affinity.h"
#include "os/control/scheduler.h"
#include "os/control/self.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* What threads other than this one, and child processes, have done so far. */
struct other_work {
    int64_t cpu_ns;
    long faults;
};

struct worker {
    int channel;
    int status; /* once it is negative, nothing more is sent or received */
    struct request request;
    struct answer answer;
    struct affinity_pin pin;
    struct other_work other_work; /* when the loop began */
    bool is_group;                /* the benchmark's function runs on several threads */
    int scheduler;
    struct scheduler_counts counts; /* when the sample began */
};

/* This thread runs on between the two clock reads, so their order decides which way the result errs. */
static struct other_work other_work_now(bool errs_high) {
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    uint64_t thread = errs_high ? clock_read_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    uint64_t process = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    thread = errs_high ? thread : clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    return (struct other_work){(int64_t)(process - thread), children.ru_minflt};
}

/* Threads and children inherit their parent's CPUs, so pinning code that uses them would make it serial. */
static bool worker_is_parallel(const struct worker *worker) {
    enum { LEAST_THREAD_NS = 2000 };
    struct other_work now = other_work_now(false);
    return self_has_threads() || now.cpu_ns - worker->other_work.cpu_ns > LEAST_THREAD_NS ||
           now.faults != worker->other_work.faults;
}

static bool worker_receive(struct worker *worker) {
    if (worker->status == 0)
        worker->status = request_receive(worker->channel, &worker->request);
    if (worker->status == 0)
        affinity_pin(&worker->pin, worker->request.cpu);
    return worker->status == 0;
}

static void worker_send(struct worker *worker, const struct answer *answer) {
    if (worker->status == 0)
        worker->status = answer_send(worker->channel, answer);
}

static struct scheduler_counts worker_count(const struct worker *worker) {
    return worker->request.cpu == BENCH_ANY_CPU ? scheduler_count_process() : scheduler_count_thread(worker->scheduler);
}

/*
 * A thread that never blocked was off its CPU against its will, which includes what a hypervisor took. Otherwise only
 * the time on a run queue was. Where the body has threads of its own, the CPU clock is their sum and says nothing.
 */
static float worker_waited_share(struct worker *worker, const struct bench_sample *sample, double off_cpu_ns) {
    struct scheduler_counts before = worker->counts;
    worker->counts = worker_count(worker);
    double waited_ns = (double)(worker->counts.waited_ns - before.waited_ns);
    if (worker->is_group || worker->request.cpu != BENCH_ANY_CPU)
        waited_ns = worker->counts.blocks == before.blocks ? off_cpu_ns : fmin(waited_ns, off_cpu_ns);
    double timed_ns = sample->time * (double)worker->request.iterations;
    return waited_ns > 0 ? (float)(waited_ns / fmax(timed_ns, waited_ns)) : 0;
}

static uint64_t worker_handle_sample(void *context, const struct bench_sample *sample, double off_cpu_ns) {
    struct worker *worker = context;
    struct answer *answer = &worker->answer;
    if (sample) {
        answer->waited[answer->count] = worker_waited_share(worker, sample, off_cpu_ns);
        answer->samples[answer->count++] = *sample;
        if (answer->count < worker->request.count)
            return worker->request.iterations;
    } else {
        worker->other_work = other_work_now(true);
    }
    answer->kind = sample ? ANSWER_SAMPLES : ANSWER_READY;
    answer->cpu = affinity_current_cpu();
    answer->counted = true;
    answer->parallel = sample && worker_is_parallel(worker);
    if (answer->parallel)
        affinity_release_threads(&worker->pin);
    worker_send(worker, answer);
    answer->count = 0;
    if (!worker_receive(worker) || worker->request.kind != REQUEST_SAMPLE)
        return 0;
    worker->counts = worker_count(worker);
    return worker->request.iterations;
}

static void worker_handle_request(struct worker *worker, const struct registry *registry) {
    const struct request *request = &worker->request;
    struct answer answer = {.kind = ANSWER_READY};
    if (request->kind == REQUEST_WARM) {
        core_warm(request->ns);
    } else if (request->kind == REQUEST_CYCLE) {
        bool counted;
        answer.kind = ANSWER_CYCLE;
        answer.cycle_ns = core_cycle_ns(&counted);
        answer.counted = counted;
    } else if (request->kind == REQUEST_ENTER && request->benchmark < registry->benchmarks.count) {
        worker->answer.count = 0;
        worker->is_group = registry->benchmarks.items[request->benchmark]->threads > 1;
        thread_group_run(registry->benchmarks.items[request->benchmark], request->size, worker_handle_sample, worker,
                         &answer);
    } else {
        worker->status = -EPROTO;
    }
    worker_send(worker, &answer);
}

int worker_serve(int channel, const struct registry *registry, struct error *error) {
    stopwatch_calibrate();
    struct worker worker = {
        .channel = channel, .status = registry_send(channel, registry), .scheduler = scheduler_open()};
    while (worker_receive(&worker))
        worker_handle_request(&worker, registry);
    affinity_pin(&worker.pin, BENCH_ANY_CPU);
    if (worker.scheduler >= 0)
        close(worker.scheduler);
    close(channel);
    return worker.status == -EPROTO ? error_set(error, EPROTO, "this program was built for another stint") : 0;
}

static int worker_connect(const char *name, struct error *error) {
    int channel = channel_connect(name);
    return channel >= 0 ? channel
                        : error_system(error, errno, "cannot reach the stint that set " BENCH_CHANNEL_VARIABLE);
}

static int worker_inherit(const char *number, struct error *error) {
    int channel = (int)strtol(number, NULL, 10);
    self_die_with_parent();
    self_restore_name();
    return fcntl(channel, F_SETFD, FD_CLOEXEC) == 0 ? channel : error_system(error, errno, BENCH_CHANNEL_VARIABLE);
}

int worker_join(const char *address, const struct registry *registry, struct error *error) {
    const char *rest = strchr(address, ':');
    if (!rest)
        return error_set(error, EINVAL, BENCH_CHANNEL_VARIABLE " is for stint to set");
    bool is_probe = strncmp(address, "probe:", 6) == 0;
    int channel = strncmp(address, "fd:", 3) == 0 ? worker_inherit(rest + 1, error) : worker_connect(rest + 1, error);
    if (channel < 0)
        return channel;
    /* A program that a benchmark starts is not a worker. */
    unsetenv(BENCH_CHANNEL_VARIABLE);
    if (!is_probe)
        return worker_serve(channel, registry, error);
    close(channel);
    return 0;
}
