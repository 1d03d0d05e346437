#include "bench/performer.h"

#include "bench/core.h"
#include "bench/crew.h"
#include "bench/stopwatch.h"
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
struct performer_helpers {
    int64_t cpu_ns;
    long faults;
};

struct performer {
    int channel;
    int status; /* once it is negative, nothing more is said */
    struct cue cue;
    struct answer answer;
    struct core_pin pin;
    struct performer_helpers helpers; /* when the loop began */
};

static struct performer_helpers performer_helpers_now(void) {
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    uint64_t process = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID), thread = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    return (struct performer_helpers){process > thread ? (int64_t)(process - thread) : 0, children.ru_minflt};
}

/* Threads and children inherit their parent's CPUs, so pinning code that uses them would make it serial. */
static bool performer_has_helpers(const struct performer *performer) {
    enum { LINKS_WITH_ONE_THREAD = 3, LEAST_THREAD_NS = 2000 };
    struct performer_helpers now = performer_helpers_now();
    struct stat threads;
    return (stat("/proc/self/task", &threads) == 0 && threads.st_nlink > LINKS_WITH_ONE_THREAD) ||
           now.cpu_ns - performer->helpers.cpu_ns > LEAST_THREAD_NS || now.faults != performer->helpers.faults;
}

static bool performer_listen(struct performer *performer) {
    if (performer->status == 0)
        performer->status = cue_receive(performer->channel, &performer->cue);
    if (performer->status == 0)
        core_pin(&performer->pin, performer->cue.cpu);
    return performer->status == 0;
}

static void performer_say(struct performer *performer, const struct answer *answer) {
    if (performer->status == 0)
        performer->status = answer_send(performer->channel, answer);
}

static uint64_t performer_direct(void *context, const struct bench_sample *sample) {
    struct performer *performer = context;
    struct answer *answer = &performer->answer;
    bool is_free = performer->cue.cpu == BENCH_ANY_CPU;
    if (sample) {
        answer->samples[answer->count++] = *sample;
        if (answer->count < performer->cue.count)
            return performer->cue.iterations;
    } else if (is_free) {
        performer->helpers = performer_helpers_now();
    }
    answer->kind = sample ? ANSWER_SAMPLES : ANSWER_READY;
    answer->cpu = sched_getcpu();
    answer->parallel = sample && is_free && performer_has_helpers(performer);
    performer_say(performer, answer);
    answer->count = 0;
    return performer_listen(performer) && performer->cue.kind == CUE_SAMPLE ? performer->cue.iterations : 0;
}

static void performer_obey(struct performer *performer, const struct catalogue *catalogue) {
    const struct cue *cue = &performer->cue;
    struct answer answer = {.kind = ANSWER_READY};
    if (cue->kind == CUE_WARM) {
        core_warm(cue->ns);
    } else if (cue->kind == CUE_CYCLE) {
        bool counted;
        answer.kind = ANSWER_CYCLE;
        answer.cycle_ns = core_cycle_ns(&counted);
        answer.counted = counted;
    } else if (cue->kind == CUE_ENTER && cue->benchmark < catalogue->benchmarks.count) {
        performer->answer.count = 0;
        crew_run(catalogue->benchmarks.items[cue->benchmark], cue->size, performer_direct, performer, &answer);
    } else {
        performer->status = -EPROTO;
    }
    performer_say(performer, &answer);
}

int performer_serve(int channel, const struct catalogue *catalogue, struct error *error) {
    stopwatch_calibrate();
    struct performer performer = {.channel = channel, .status = catalogue_send(channel, catalogue)};
    while (performer_listen(&performer))
        performer_obey(&performer, catalogue);
    core_pin(&performer.pin, BENCH_ANY_CPU);
    close(channel);
    return performer.status == -EPROTO ? error_set(error, EPROTO, "this program was built for another stint") : 0;
}

/* A name in Linux's abstract namespace leaves no file behind, and reaches past wrappers that close descriptors. */
static int performer_connect(const char *name, struct error *error) {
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

static int performer_inherit(const char *number, struct error *error) {
    int channel = (int)strtol(number, NULL, 10);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, program_invocation_short_name); /* or top and perf would call it "exe" */
    return fcntl(channel, F_SETFD, FD_CLOEXEC) == 0 ? channel : error_system(error, errno, BENCH_CHANNEL_VARIABLE);
}

int performer_join(const char *address, const struct catalogue *catalogue, struct error *error) {
    const char *rest = strchr(address, ':');
    if (!rest)
        return error_set(error, EINVAL, BENCH_CHANNEL_VARIABLE " is for stint to set");
    bool is_probe = strncmp(address, "probe:", 6) == 0;
    int channel =
        strncmp(address, "fd:", 3) == 0 ? performer_inherit(rest + 1, error) : performer_connect(rest + 1, error);
    if (channel < 0)
        return channel;
    /* A program that a benchmark starts is not a performer. */
    unsetenv(BENCH_CHANNEL_VARIABLE);
    if (!is_probe)
        return performer_serve(channel, catalogue, error);
    close(channel);
    return 0;
}
