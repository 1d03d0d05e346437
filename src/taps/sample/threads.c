#include "taps/sample/threads.h"

#include "os/loader/stand_in.h"
#include "os/pages.h"
#include "os/sampling/own_process.h"
#include "os/sampling/sample_clock.h"
#include "os/thread_times.h"
#include "record/probe.h"
#include "taps/sample/signal_stack.h"
#include "taps/sample/signals.h"
#include "taps/sample/variables.h"
#include "unwind/own_stack.h"

#include <stdlib.h>
#include <threads.h>

/* The program's handlers run on it too, if they ask for a stack of their own and the program has set none. */
enum { SIGNAL_STACK_SIZE = 256 << 10, LARGEST_PAGE = 64 << 10 };
/* So many are soon unwound, whatever their rules. */
enum { QUICK_FRAMES = 128 };

/* It comes straight from the system, since glibc reserves 64 MiB for a thread that calls malloc. */
struct sampled_thread {
    char event_page[LARGEST_PAGE], signal_stack[SIGNAL_STACK_SIZE];
    void *(*run)(void *);
    int (*run_c11)(void *);
    void *argument;
    bool blocks_signal;
    struct probe_samples *samples; /* NULL unless it is being sampled */
    struct sample_clock clock;
    uint64_t rests_until_ns; /* on its CPU clock */
    struct own_stack stack;
};

static uint64_t period_ns;
static bool is_sampling, is_confined, may_open_events;
static STINT_THREAD_LOCAL_ struct sampled_thread *self;
static STINT_THREAD_LOCAL_ uint64_t recorded_cpu_ns; /* when it gave up its previous record */

/* The kernel's file is right for a thread that is not running, and a tick behind for one that is. */
static bool read_clocks(uint32_t id, struct probe_clocks *clocks) {
    struct thread_times times = {0};
    bool is_read = !LOAD(is_confined) && thread_times_read((pid_t)id, &times);
    *clocks = (struct probe_clocks){own_time_ns(), (uint64_t)times.running_ns, (uint64_t)times.waiting_ns};
    return is_read;
}

static struct probe_clocks own_clocks(uint32_t id) {
    struct probe_clocks clocks;
    read_clocks(id, &clocks);
    clocks.cpu_ns = sample_clock_cpu_ns();
    return clocks;
}

static uint32_t own_id(void) {
    return LOAD(is_confined) ? 0 : (uint32_t)own_thread_in_proc();
}

void sampler_suspend(void) {
    if (self && self->samples)
        sample_clock_stop(&self->clock);
}

void sampler_resume(void) {
    if (!self || !self->samples || self->clock.has_timer || self->clock.has_event || signals_have_yielded())
        return;
    self->clock = (struct sample_clock){.signal = signals_own(),
                                        .period_ns = period_ns,
                                        .event_page = LOAD(may_open_events) ? self->event_page : NULL,
                                        .random = counter_read()};
    sample_clock_start(&self->clock);
}

static uint32_t number_module(const char *path) {
    return probe_stack_module(path, false);
}

static void begin_thread(void) {
    if ((self && self->samples) || (!self && !(self = pages_allocate(sizeof *self))))
        return;
    GUARDED_IO;
    SAMPLES_HELD;
    /* After fork the thread is the first one, but still has the stack that it had. */
    if (!self->stack.known.size)
        own_stack_prepare(&self->stack, own_stack_top(), number_module);
    signal_stack_lend(self->signal_stack, sizeof self->signal_stack);
    uint32_t id = own_id();
    struct probe_clocks clocks = own_clocks(id);
    /* The first thread answers for all time before exec, since the reader cannot tell which thread called that. */
    uint64_t unsampled_ns = LOAD(is_sampling) ? clocks.cpu_ns - recorded_cpu_ns : own_process_cpu_ns();
    self->samples = probe_samples_begin(id, clocks, unsampled_ns, period_ns);
    sampler_resume();
}

static void end_thread(void) {
    if (!self)
        return;
    GUARDED_IO;
    SAMPLES_HELD;
    sampler_suspend();
    signals_discard_samples(NULL);
    struct probe_clocks clocks = own_clocks(own_id());
    recorded_cpu_ns = clocks.cpu_ns;
    if (self->samples)
        probe_samples_end(self->samples, clocks);
    self->samples = NULL;
    if (signal_stack_take_back())
        pages_free(self, sizeof *self);
    self = NULL;
}

bool sampler_has_sent(const siginfo_t *signal, bool may_be_programs) {
    return sample_clock_has_sent(self && self->samples ? &self->clock : NULL, signal, may_be_programs);
}

/* After a slow sample the program gets as long for itself, or at a high rate it would never run again. */
void sampler_take(const siginfo_t *signal, const void *context) {
    struct sampled_thread *thread = self;
    if (!thread || !thread->samples)
        return;
    struct sample_weight weight = sample_clock_take(&thread->clock, signal, LOAD(may_open_events));
    if (!weight.cpu_ns)
        return;
    if (weight.cpu_ns < thread->rests_until_ns)
        weight.ns = 0;
    struct registers registers;
    registers_from_context(&registers, context);
    struct own_conditions conditions = {probe_unloads(), !LOAD(is_confined)};
    struct unwound stack = weight.ns ? own_stack_unwind(&thread->stack, &registers, conditions) : (struct unwound){0};
    struct probe_sample sample = {thread->stack.frames, stack.count,  stack.is_whole, weight.ns,
                                  weight.step_ns,       weight.cpu_ns};
    if (!probe_samples_add(thread->samples, &sample))
        sampler_suspend();
    if (stack.count > QUICK_FRAMES)
        thread->rests_until_ns = 2 * sample_clock_cpu_ns() - weight.cpu_ns;
}

/* The child goes on with the memory of the thread that forked, whose stack for signals it may be running on. */
static void begin_child(void) {
    recorded_cpu_ns = 0;
    signals_note_fork();
    if (self) {
        self->samples = NULL;
        self->rests_until_ns = 0;
        sample_clock_disown(&self->clock);
        unwinder_forget(&self->stack.unwinder);
    }
    probe_thread();
}

extern void __tsan_acquire(void *address) __attribute__((weak, visibility("default"))); // NOLINT

static const char *find_obstacle(void) {
    if (__tsan_acquire)
        return "has ThreadSanitizer, which holds signals back until the stack has changed";
    if (own_process_is_traced())
        return "runs under a debugger or tracer, which would stop it at each sample";
    return own_program_is_go() ? "is a Go program, whose stacks and signals only its own runtime knows" : NULL;
}

static void start_once(void) {
    const char *rate = getenv(RATE_VARIABLE);
    long hertz = rate ? strtol(rate, NULL, 10) : 0;
    if (hertz < 1 || hertz > HIGHEST_RATE || own_process_is_under_valgrind() || stand_in_follows_libc())
        return;
    period_ns = 1000000000 / (uint64_t)hertz;
    const char *obstacle = find_obstacle();
    if (obstacle) {
        probe_announce("sample");
        probe_warn(
            "%s %s, so it is not sampled. Use `perf record -g -- PROGRAM`, and then `perf script | stint scan -`",
            program_invocation_short_name, obstacle);
        return;
    }
    if (!probe_follow_threads(begin_thread, end_thread))
        return;
    const char *filters = getenv(FILTERS_VARIABLE);
    STORE(may_open_events, filters && sample_clock_events_are_safe((int)strtol(filters, NULL, 10)));
    own_module_names_prepare();
    signals_take_own();
    pthread_atfork(NULL, NULL, begin_child);
    probe_announce("sample");
    begin_thread();
    if (self && self->samples && !self->clock.has_event && period_ns < self->clock.tick_ns)
        probe_remark("%s, so the rate is the kernel's %u Hz, and work that keeps step with its "
                     "ticks can be missed.",
                     filters && sample_clock_queue_is_short()
                         ? "`ulimit -i` allows too few pending signals for perf events"
                         : "perf events are denied here",
                     (unsigned)(1000000000 / self->clock.tick_ns));
    STORE(is_sampling, true);
}

/* Another library's constructor may start threads before this module's has run. */
bool sampler_start(void) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_once);
    return LOAD(is_sampling);
}

__attribute__((constructor)) static void start_with_program(void) {
    int saved_errno = errno;
    if (sampler_start())
        probe_thread();
    errno = saved_errno;
}

static bool read_clocks_at_exit(uint32_t id, struct probe_clocks *clocks) {
    bool is_read = read_clocks(id, clocks);
    if (id == own_id())
        clocks->cpu_ns = sample_clock_cpu_ns();
    return is_read;
}

__attribute__((destructor)) static void settle_at_exit(void) {
    GUARDED_IO;
    if (LOAD(is_sampling))
        probe_samples_settle(read_clocks_at_exit);
}

static struct sampled_thread *prepare_thread(void *argument) {
    int saved_errno = errno;
    struct sampled_thread *thread = sampler_start() ? pages_allocate(sizeof *thread) : NULL;
    if (thread) {
        thread->argument = argument;
        thread->blocks_signal = signals_program_blocks();
    }
    errno = saved_errno;
    return thread;
}

static void enter_thread(struct sampled_thread *thread) {
    self = thread;
    signals_begin_thread(thread->blocks_signal);
    probe_thread();
}

/* Each ends with a jump, and so leaves no frame of its own in the stacks. */
static void *run_thread(void *thread) {
    enter_thread(thread);
    return self->run(self->argument);
}

static int run_c11_thread(void *thread) {
    enter_thread(thread);
    return self->run_c11(self->argument);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones

TAP_EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*run)(void *),
                              void *argument) {
    struct sampled_thread *thread = prepare_thread(argument);
    if (!thread)
        return NEXT(pthread_create)(handle, attributes, run, argument);
    thread->run = run;
    int failure = NEXT(pthread_create)(handle, attributes, run_thread, thread);
    if (failure)
        pages_free(thread, sizeof *thread);
    return failure;
}

TAP_EXPORT int thrd_create(thrd_t *handle, thrd_start_t run, void *argument) {
    struct sampled_thread *thread = prepare_thread(argument);
    if (!thread)
        return NEXT(thrd_create)(handle, run, argument);
    thread->run_c11 = run;
    int outcome = NEXT(thrd_create)(handle, run_c11_thread, thread);
    if (outcome != thrd_success)
        pages_free(thread, sizeof *thread);
    return outcome;
}

/* Another module may get the same addresses, so what is known of them must go. Destructors may be sampled meanwhile. */
TAP_EXPORT int dlclose(void *library) {
    if (LOAD(is_sampling))
        probe_count_unload();
    int failure = NEXT(dlclose)(library);
    if (LOAD(is_sampling))
        probe_count_unload();
    return failure;
}

/* The other threads' events run out by themselves. */
static void give_up_events(void) {
    STORE(may_open_events, false);
    if (!self || !self->samples)
        return;
    GUARDED_IO;
    SAMPLES_HELD;
    sample_clock_end_event(&self->clock);
}

/* A program that confines itself may be killed for opening a file or an event, so from then on it gets only timers. */
static void note_option(intptr_t option, intptr_t argument) {
    enum confinement confinement = own_option_confinement((int)option, (int)argument);
    if (confinement == CONFINEMENT_NONE)
        return;
    STORE(is_confined, true);
    STORE(may_open_events, false);
    if (confinement == CONFINEMENT_STRICT && self) {
        GUARDED_IO;
        SAMPLES_HELD;
        sampler_suspend();
    }
}

FORWARD(prctl, note_option((intptr_t)a1, (intptr_t)a2); return NEXT_ADDRESS(prctl));

static void note_limit(intptr_t resource, const void *limit) {
    if (limit && sample_clock_events_depend_on((int)resource))
        give_up_events();
}

FORWARD(setrlimit, note_limit((intptr_t)a1, a2); return NEXT_ADDRESS(setrlimit));
FORWARD(setrlimit64, note_limit((intptr_t)a1, a2); return NEXT_ADDRESS(setrlimit64));
FORWARD(prlimit, note_limit((intptr_t)a2, a3); return NEXT_ADDRESS(prlimit));
FORWARD(prlimit64, note_limit((intptr_t)a2, a3); return NEXT_ADDRESS(prlimit64));

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
