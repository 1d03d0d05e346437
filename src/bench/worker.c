#include "bench/worker.h"

#include "bench/core.h"
#include "bench/stopwatch.h"
#include "bench/thread_group.h"
#include "os/counter.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* What threads other than this one, and child processes, have done so far. */
struct other_work {
    int64_t cpu_ns;
    long faults;
};

struct worker {
    int channel;
    int status; /* once it is negative, nothing more is said */
    struct request request;
    struct answer answer;
    struct core_pin pin;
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
    enum { LINKS_WITH_ONE_THREAD = 3, LEAST_THREAD_NS = 2000 };
    struct other_work now = other_work_now();
    struct stat threads;
    return (stat("/proc/self/task", &threads) == 0 && threads.st_nlink > LINKS_WITH_ONE_THREAD) ||
           now.cpu_ns - worker->other_work.cpu_ns > LEAST_THREAD_NS || now.faults != worker->other_work.faults;
}

static bool worker_receive(struct worker *worker) {
    if (worker->status == 0)
        worker->status = request_receive(worker->channel, &worker->request);
    if (worker->status == 0)
        core_pin(&worker->pin, worker->request.cpu);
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
    answer->cpu = sched_getcpu();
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
    core_pin(&worker.pin, BENCH_ANY_CPU);
    close(channel);
    return worker.status == -EPROTO ? error_set(error, EPROTO, "this program was built for another stint") : 0;
}

/* A name in Linux's abstract namespace leaves no file behind, and reaches past wrappers that close descriptors. */
static int worker_connect(const char *name, struct error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof address.sun_path - 1);
    memcpy(address.sun_path + 1, name, length);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
    int channel = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (channel >= 0 && connect(channel, (struct sockaddr *)&address, size) == 0)
        return channel;
    int code = errno;
    if (channel >= 0)
        close(channel);
    return error_system(error, code, "cannot reach the stint that set " BENCH_CHANNEL_VARIABLE);
}

static int worker_inherit(const char *number, struct error *error) {
    int channel = (int)strtol(number, NULL, 10);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, program_invocation_short_name); /* or top and perf would call it "exe" */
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
