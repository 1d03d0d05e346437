#include "bench/worker.h"

#include "bench/core.h"
#include "bench/stopwatch.h"
#include "bench/thread_group.h"
#include "os/clock.h"
#include "os/control/affinity.h"
#include "os/control/self.h"

#include <errno.h>
#include <fcntl.h>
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
};

static struct other_work other_work_now(void) {
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    uint64_t process = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID), thread = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    return (struct other_work){process > thread ? (int64_t)(process - thread) : 0, children.ru_minflt};
}

/* Threads and children inherit their parent's CPUs, so pinning code that uses them would make it serial. */
static bool worker_is_parallel(const struct worker *worker) {
    enum { LEAST_THREAD_NS = 2000 };
    struct other_work now = other_work_now();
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

static uint64_t worker_handle_sample(void *context, const struct bench_sample *sample) {
    struct worker *worker = context;
    struct answer *answer = &worker->answer;
    bool is_unpinned = worker->request.cpu == BENCH_ANY_CPU;
    if (sample) {
        answer->samples[answer->count++] = *sample;
        if (answer->count < worker->request.count)
            return worker->request.iterations;
    } else if (is_unpinned) {
        worker->other_work = other_work_now();
    }
    answer->kind = sample ? ANSWER_SAMPLES : ANSWER_READY;
    answer->cpu = affinity_current_cpu();
    answer->parallel = sample && is_unpinned && worker_is_parallel(worker);
    worker_send(worker, answer);
    answer->count = 0;
    return worker_receive(worker) && worker->request.kind == REQUEST_SAMPLE ? worker->request.iterations : 0;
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
        thread_group_run(registry->benchmarks.items[request->benchmark], request->size, worker_handle_sample, worker,
                         &answer);
    } else {
        worker->status = -EPROTO;
    }
    worker_send(worker, &answer);
}

int worker_serve(int channel, const struct registry *registry, struct error *error) {
    stopwatch_calibrate();
    struct worker worker = {.channel = channel, .status = registry_send(channel, registry)};
    while (worker_receive(&worker))
        worker_handle_request(&worker, registry);
    affinity_pin(&worker.pin, BENCH_ANY_CPU);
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
