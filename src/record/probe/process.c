/* What a tap asks of the whole process: its clock, its lock and its messages. */
#include "record/probe.h"

#include "os/loader/load_time.h"
#include "record/names.h"

void probe_name_thread(struct probe_thread *thread, const char *name) {
    if (!THREAD(thread)->name)
        STORE(THREAD(thread)->name, recorder_offset(name_of(KIND_TEXT, name)));
}

struct probe_thread *probe_succeed(struct probe_thread *first) {
    return (struct probe_thread *)thread_succeed(THREAD(first));
}

/* Measuring it takes a microsecond, and gains little before the process is twice as old. */
double probe_tick_ns(void) {
    static double known_ns;
    static uint64_t good_until;
    uint64_t now = recorder_ticks(), until = LOAD(good_until);
    double tick_ns = 0;
    __atomic_load(&known_ns, &tick_ns, __ATOMIC_RELAXED);
    if (!until || (int64_t)(now - until) > 0) {
        tick_ns = recorder_tick_ns();
        __atomic_store(&known_ns, &tick_ns, __ATOMIC_RELAXED);
        STORE(good_until, now + (now - recorder->start_ticks));
    }
    return tick_ns;
}

uint64_t probe_unrecorded_since(const struct probe_thread *thread) {
    if (THREAD(thread)->role != THREAD_MAIN || THREAD(thread)->root->inner)
        return probe_now(thread);
    uint64_t reset = probe_reset_time(), loaded_ns = module_load_ns();
    if (reset || recorder->forked || recorder->clock_kind == CLOCK_KIND_REPLACED || !loaded_ns)
        return reset ? reset : recorder->start_ticks;
    /* Other libraries' constructors ran before the recorder started. */
    uint64_t age = (uint64_t)((double)(clock_read_ns(CLOCK_MONOTONIC) - loaded_ns) / recorder_tick_ns());
    return probe_now(thread) - age;
}

const void *probe_process(void) {
    return LOAD(recorder->process);
}

bool probe_lock(void) {
    return lock_take(&recorder->lock);
}

void probe_unlock(void) {
    lock_release(&recorder->lock);
}

void probe_announce(const char *tap) {
    struct thread *thread = thread_self();
    if (thread)
        node_child(thread, thread->root, name_of(KIND_TAP, tap));
}

static void leave_message(enum name_kind kind, const char *format, va_list arguments) {
    struct thread *thread = thread_self();
    if (thread)
        thread_leave_message(thread, kind, format, arguments);
}

void probe_remark(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    leave_message(KIND_REMARK, format, arguments);
    va_end(arguments);
}

void probe_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    leave_message(KIND_WARNING, format, arguments);
    va_end(arguments);
}

void probe_count_drop(void) {
    if (recorder && LOAD(recorder->process))
        recorder_count_drop();
}
