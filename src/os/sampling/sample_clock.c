#include "os/sampling/sample_clock.h"

#include "os/sampling/own_process.h"
#include "os/this_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

/* A thread's clocks as the kernel's ticks count them: all its time, and that outside the kernel. glibc names neither.
 */
enum { CLOCK_OF_TICKS = -4, CLOCK_OF_USER_TICKS = -3 };
/* In a timer's signal, to tell it from one of the program's. */
enum { TIMER_MARK = 0x5717a3e1 };
/*
 * An event ends after so many signals, and the next has another period. So it cannot keep step with periodic work, and
 * cannot fill the queue of a thread that has blocked the signal behind the C library's back.
 */
enum { SIGNALS_OF_EVENT = 50 };
/* The kernel's shortest. */
enum { SHORTEST_PERIOD_NS = 10000 };
/* A timer's signal that is later by so many ticks has been held back, and comes at a place that means nothing. */
enum { LATE_TICKS = 3 };
/* If the queue of signals is full, an event sends SIGIO instead, which kills. A timer has its place reserved. */
enum { SHORTEST_SAFE_QUEUE = 1024 };
/* Among the flags that follow read_format in an event's attributes. */
enum { REMOVE_ON_EXEC_BIT = 36 };

/* The system calls are made directly, since a sanitizer or libfaketime may stand in for the C library's functions. */
static uint64_t ask_clock(long call, clockid_t clock) {
    struct timespec time = {0};
    syscall(call, clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t sample_clock_cpu_ns(void) {
    return ask_clock(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID);
}

/* An event that sampled the kernel would interrupt system calls. One that outlived exec would kill the new program. */
static int open_event(uint64_t period_ns) {
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = period_ns,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    /* Headers before Linux 5.13 have no name for this bit, and such a kernel refuses it. */
    unsigned char *flags = (unsigned char *)&attributes + offsetof(struct perf_event_attr, read_format) + 8;
    flags[REMOVE_ON_EXEC_BIT / 8] |= 1 << REMOVE_ON_EXEC_BIT % 8;
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* A filter may kill whoever asks, as systemd's do. The child leaves no core file, and sends no SIGCHLD. */
static bool child_can_open_event(void) {
    pid_t child = (pid_t)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
    if (child == 0) {
        syscall(SYS_prctl, PR_SET_DUMPABLE, 0L, 0L, 0L, 0L);
        _exit(open_event(0) < 0);
    }
    int status = -1;
    return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, __WALL)) == child && status == 0;
}

int sample_clock_hold_event(void) {
    return own_filter_count() == 0 || child_can_open_event() ? open_event(0) : -1;
}

bool sample_clock_queue_is_short(void) {
    struct rlimit queue;
    return getrlimit(RLIMIT_SIGPENDING, &queue) != 0 || queue.rlim_cur < SHORTEST_SAFE_QUEUE;
}

bool sample_clock_events_are_safe(int tried_filters) {
    return tried_filters >= 0 && own_filter_count() == tried_filters && !sample_clock_queue_is_short();
}

bool sample_clock_events_depend_on(int resource) {
    return resource == RLIMIT_SIGPENDING;
}

static uint64_t draw_below(struct sample_clock *clock, uint64_t limit) {
    clock->random = clock->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (clock->random >> 24) % limit;
}

/* Ends the event that the page holds, and leaves the addresses taken. */
static void drop_event(struct sample_clock *clock) {
    syscall(SYS_mmap, clock->event_page, 1L, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0L);
    clock->has_event = false;
}

/* Its mapping keeps the event alive, so the program never has a descriptor of ours to count, close or inherit. */
static void start_event(struct sample_clock *clock, uint64_t period_ns, long signals) {
    int event = clock->event = open_event(period_ns < SHORTEST_PERIOD_NS ? SHORTEST_PERIOD_NS : period_ns);
    struct f_owner_ex owner = {F_OWNER_TID, this_thread_id()};
    clock->has_event = event >= 0 && syscall(SYS_fcntl, event, F_SETOWN_EX, &owner) == 0 &&
                       syscall(SYS_fcntl, event, F_SETSIG, (long)clock->signal) == 0 &&
                       syscall(SYS_fcntl, event, F_SETFL, (long)O_ASYNC) == 0 &&
                       syscall(SYS_mmap, clock->event_page, 1L, PROT_READ, MAP_SHARED | MAP_FIXED, event, 0L) != -1 &&
                       syscall(SYS_ioctl, event, PERF_EVENT_IOC_REFRESH, signals) == 0;
    if (!clock->has_event)
        drop_event(clock);
    if (event >= 0)
        syscall(SYS_close, event);
}

/* Beside an event it comes at every tick, so that each tick in the kernel is seen where it fell. */
static void set_timer(struct sample_clock *clock) {
    uint64_t ns = clock->has_event || clock->period_ns <= clock->tick_ns ? clock->tick_ns : clock->period_ns;
    uint64_t first_ns = 1 + draw_below(clock, ns);
    struct itimerspec times = {{(time_t)(ns / 1000000000), (long)(ns % 1000000000)},
                               {(time_t)(first_ns / 1000000000), (long)(first_ns % 1000000000)}};
    clock->ticked_ns = ask_clock(SYS_clock_gettime, CLOCK_OF_TICKS);
    clock->ticked_user_ns = ask_clock(SYS_clock_gettime, CLOCK_OF_USER_TICKS);
    syscall(SYS_timer_settime, clock->timer, 0, &times, NULL);
}

bool sample_clock_start(struct sample_clock *clock) {
    /* The first sample comes at a random part of the period, so that short threads get their fair number. */
    clock->event_ns = clock->period_ns;
    clock->event_cpu_ns = 0;
    if (clock->event_page)
        start_event(clock, draw_below(clock, clock->period_ns), 1);
    struct sigevent request = {.sigev_value.sival_int = TIMER_MARK,
                               .sigev_signo = clock->signal,
                               .sigev_notify = SIGEV_THREAD_ID,
                               ._sigev_un._tid = this_thread_id()};
    clock->tick_ns = ask_clock(SYS_clock_getres, CLOCK_OF_TICKS);
    clock->has_timer = clock->tick_ns && syscall(SYS_timer_create, CLOCK_OF_TICKS, &request, &clock->timer) == 0;
    if (clock->has_timer)
        set_timer(clock);
    return clock->has_timer || clock->has_event;
}

void sample_clock_stop(struct sample_clock *clock) {
    if (clock->has_timer)
        syscall(SYS_timer_delete, clock->timer);
    if (clock->has_event)
        drop_event(clock);
    clock->has_timer = false;
}

void sample_clock_end_event(struct sample_clock *clock) {
    if (!clock->has_event)
        return;
    drop_event(clock);
    if (clock->has_timer)
        set_timer(clock);
}

/* The event's page is not inherited, and would be a hole for the program to fill. */
void sample_clock_disown(struct sample_clock *clock) {
    clock->has_timer = false;
    sample_clock_stop(clock);
}

bool sample_clock_has_sent(const struct sample_clock *clock, const siginfo_t *signal, bool may_be_programs) {
    if (signal->si_code == POLL_IN || signal->si_code == POLL_HUP)
        return !may_be_programs || (clock && clock->event_page && signal->si_fd == clock->event);
    return signal->si_code == SI_TIMER && signal->si_value.sival_int == TIMER_MARK;
}

static struct sample_weight take_tick(struct sample_clock *clock) {
    uint64_t all = ask_clock(SYS_clock_gettime, CLOCK_OF_TICKS),
             user = ask_clock(SYS_clock_gettime, CLOCK_OF_USER_TICKS);
    uint64_t ticked = all - clock->ticked_ns, ticked_user = user - clock->ticked_user_ns;
    clock->ticked_ns = all;
    clock->ticked_user_ns = user;
    uint64_t step_ns = clock->has_event || clock->period_ns < clock->tick_ns ? clock->tick_ns : clock->period_ns;
    if (ticked_user > step_ns + LATE_TICKS * clock->tick_ns || ticked_user > ticked)
        return (struct sample_weight){0, step_ns, sample_clock_cpu_ns()};
    uint64_t ns = clock->has_event ? ticked - ticked_user : ticked;
    return (struct sample_weight){ns, step_ns, ns ? sample_clock_cpu_ns() : 0};
}

/* From 4% to 24% off the period that was asked for, since programs choose round periods too. */
static uint64_t draw_period(struct sample_clock *clock) {
    uint64_t offset = clock->period_ns / 25 + draw_below(clock, clock->period_ns / 5);
    return draw_below(clock, 2) ? clock->period_ns + offset : clock->period_ns - offset;
}

static struct sample_weight take_event(struct sample_clock *clock, bool is_last, bool may_renew) {
    struct sample_weight weight = {clock->event_ns, clock->event_ns, sample_clock_cpu_ns()};
    /* Signals that were held back come all at once. */
    if (clock->event_cpu_ns && weight.cpu_ns - clock->event_cpu_ns < clock->event_ns / 4)
        weight.ns = 0;
    clock->event_cpu_ns = weight.cpu_ns;
    if (!is_last)
        return weight;
    clock->event_ns = draw_period(clock);
    if (may_renew)
        start_event(clock, clock->event_ns, SIGNALS_OF_EVENT);
    else
        clock->has_event = false;
    if (!clock->has_event && clock->has_timer && clock->period_ns > clock->tick_ns)
        set_timer(clock);
    return weight;
}

struct sample_weight sample_clock_take(struct sample_clock *clock, const siginfo_t *signal, bool may_renew) {
    if (signal->si_code == SI_TIMER)
        return clock->has_timer ? take_tick(clock) : (struct sample_weight){0};
    return clock->has_event ? take_event(clock, signal->si_code == POLL_HUP, may_renew) : (struct sample_weight){0};
}
