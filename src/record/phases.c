#include "record/phases.h"

#include "os/resident.h"
#include "record/calibration.h"
#include "record/counters.h"
#include "record/fibers.h"
#include "record/log.h"
#include "record/names.h"
#include "record/nesting.h"
#include "record/nodes.h"
#include "record/threads.h"

#include <math.h>

/* A figure of the whole process, and its name once there is one. */
struct process_metric {
    struct metric metric;
    const struct name *name;
};

#define PEAK_METRIC(name, unit) \
    { {name, unit, BETTER_LOWER, COMBINE_PEAK, SAMPLE_CALL, .figure = FIGURE_MAX}, NULL }

static struct process_metric phase_cpu = {
    {"cpu", UNIT_TIME, BETTER_LOWER, COMBINE_SUM, SAMPLE_CALL, FIGURE_SUM, .role = ROLE_CPU}, NULL};
static struct process_metric phase_peak_memory = PEAK_METRIC("max_rss", UNIT_BYTES);
/* A phase may free what one inside it has added, so there is no total. */
static struct process_metric phase_added_memory = {
    {"rss_added", UNIT_BYTES, BETTER_LOWER, COMBINE_LEVEL, SAMPLE_CALL, .figure = FIGURE_SUM}, NULL};
static struct process_metric mark_time_since_start = PEAK_METRIC("time_since_start", UNIT_TIME);
static struct process_metric mark_cpu_since_start = PEAK_METRIC("cpu_since_start", UNIT_TIME);

static void add_process_value(struct thread *thread, struct zone *zone, struct process_metric *of, double number) {
    if (!LOAD(of->name))
        STORE(of->name, name_of_metric(KIND_VALUE, &of->metric));
    node_add_value(thread, &zone->node, LOAD(of->name), number);
}

/* Such a counter is summed up the tree into a row of the phase's name, which --flat must not get twice. */
static bool is_shown_under(const struct node *node, const struct node *phase) {
    while (node && node->name != phase->name)
        node = node_shown_parent(node);
    return node != NULL;
}

static void add_to_windows(struct thread *thread, struct node *zone, const struct watched *counters) {
    for (const struct watched *each = counters; each; each = each->next) {
        struct window *window =
            each->amount ? (struct window *)node_child(thread, zone, each->counter->window_name) : NULL;
        if (!window)
            continue;
        window->all = (int64_t)((uint64_t)window->all + (uint64_t)each->amount);
        if (!(zone->head.attention & ATTEND_SKIP) && !is_shown_under(&each->counter->node, zone))
            STORE(window->node.head.tally, (int64_t)((uint64_t)window->node.head.tally + (uint64_t)each->amount));
    }
}

/* Releases the counters. */
static void empty_windows(struct node *zone, struct watched *counters) {
    for (const struct watched *each = counters; each; each = each->next) {
        const struct name *name = each->counter->window_name;
        struct window *window = name ? (struct window *)node_find_child(zone, name) : NULL;
        if (window)
            window->all = 0;
    }
    watch_release(counters);
}

static void record_process_figures(struct thread *thread, struct zone *zone, struct watch *watch, uint64_t ticks,
                                   struct process_figures figures) {
    struct watched *counters = watch_end(watch);
    add_to_windows(thread, &zone->node, counters);
    add_process_value(thread, zone, &phase_cpu, figures.cpu_ns);
    if (figures.peak_bytes > 0)
        add_process_value(thread, zone, &phase_peak_memory, figures.peak_bytes);
    log_end(zone, ticks, &figures);
    empty_windows(&zone->node, counters);
}

/*
 * The two readings of CPU time lie outside the phase, and take some themselves. Linux also adds other threads' time in
 * lumps. Neither may give a short phase more than its threads can have used.
 */
static double phase_cpu_ns(const struct thread *thread, const struct phase *phase, uint64_t ticks) {
    double cpu_ns = (double)(clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - phase->zone.start_cpu_ns);
    if (thread->clock_kind == CLOCK_KIND_REPLACED)
        return cpu_ns;
    uint64_t outside = phase->lead_ticks + (thread_ticks(thread) - phase->zone.start - ticks);
    double tick_ns = recorder_tick_ns(), wall_ns = (double)ticks * tick_ns;
    if (cpu_ns > wall_ns)
        cpu_ns = fmax(cpu_ns - (double)outside * tick_ns, wall_ns);
    static long cores;
    if (cpu_ns > wall_ns && !LOAD(cores))
        STORE(cores, sysconf(_SC_NPROCESSORS_ONLN));
    return floor(cpu_ns > wall_ns && LOAD(cores) > 0 ? fmin(cpu_ns, wall_ns * (double)LOAD(cores)) : cpu_ns);
}

void phase_finish(struct thread *thread, struct phase *phase, uint64_t ticks) {
    double cpu_ns = phase_cpu_ns(thread, phase, ticks);
    struct resident resident = resident_read();
    record_process_figures(thread, &phase->zone, &phase->watch, ticks,
                           (struct process_figures){cpu_ns, (double)resident.peak_bytes});
    if (resident.bytes && phase->start_resident)
        add_process_value(thread, &phase->zone, &phase_added_memory, (double)(resident.bytes - phase->start_resident));
    overhead_add(thread, phase->zone.node.parent,
                 phase->lead_ticks + overhead_begin(thread) - phase->zone.start - ticks);
}

struct phase_usage phase_suspend(struct thread *thread, struct phase *phase, uint64_t ticks) {
    double cpu_ns = phase_cpu_ns(thread, phase, ticks);
    struct watched *counters = watch_end(&phase->watch);
    add_to_windows(thread, &phase->zone.node, counters);
    empty_windows(&phase->zone.node, counters);
    return (struct phase_usage){(uint64_t)cpu_ns, resident_read().bytes - phase->start_resident};
}

uint64_t phase_start(struct thread *thread, struct phase *phase, struct phase_usage usage) {
    watch_begin(&phase->watch);
    counters_put_to_sleep(thread);
    STORE(recorder->has_phases, true);
    uint64_t reading = overhead_begin(thread);
    phase->start_resident = resident_read().bytes - usage.resident;
    uint64_t before = thread_ticks(thread);
    overhead_add(thread, phase->zone.node.parent, before - reading);
    phase->zone.start_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - usage.cpu_ns;
    uint64_t now = thread_ticks(thread);
    phase->lead_ticks = now - before;
    return now;
}

static struct stint_node *phase_open(struct thread *thread, const struct name *name, struct call call) {
    struct node *node = nesting_open(thread, name, call);
    if (node && node != thread->sink) {
        log_begin(node);
        zone_set_start((struct zone *)node, phase_start(thread, (struct phase *)node, (struct phase_usage){0}));
    }
    return (struct stint_node *)node;
}

struct stint_node *stint_enter_phase_v1(struct stint_site *site, const void *frame) {
    struct thread *thread = thread_self();
    return thread ? phase_open(thread, name_of_site(KIND_PHASE, site), CALL_FROM(frame_token(frame), true)) : NULL;
}

void stint_phase_begin(const char *name) {
    struct thread *thread = thread_self();
    if (thread)
        phase_open(thread, name_of(KIND_PHASE, name), CALL_FROM(frame_token(STINT_FRAME_), false));
}

void stint_phase_end(const char *name) {
    struct thread *thread = thread_self();
    if (!thread)
        return;
    uint64_t now = thread_ticks(thread);
    struct node *open = current_node(thread);
    if (node_take_ignored_end(open))
        return;
    const struct name *wanted = name_of(KIND_PHASE, name);
    while (open && open != thread->sink && (!wanted || node_name(open) != wanted || open->frame))
        open = open->parent;
    if (open) {
        crossing_check_end(open, (uintptr_t)STINT_FRAME_);
        nesting_reach(thread, open);
        nesting_close(thread, now);
    } else if (!recorder->forked || current_node(thread) != thread->root) {
        thread_warn(thread, "extra end: stint_phase_end(\"%.200s\") found no open phase of that name",
                    wanted ? wanted->text : "");
    }
}

static void record_mark(struct thread *marks, const char *text) {
    uint64_t now = recorder_ticks(), cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    thread_catch_up(marks);
    struct zone *mark = (struct zone *)node_child(marks, marks->root, name_of(KIND_MARK, text));
    if (mark) {
        record_process_figures(
            marks, mark, &recorder->watches.marks, now - recorder->mark_ticks,
            (struct process_figures){(double)(cpu_ns - recorder->mark_cpu_ns), (double)resident_read().peak_bytes});
        add_process_value(marks, mark, &mark_time_since_start,
                          (double)(now - recorder->start_ticks) * recorder_tick_ns());
        add_process_value(marks, mark, &mark_cpu_since_start, (double)(cpu_ns - recorder->start_cpu_ns));
        span_add(marks, mark, recorder->mark_ticks, now);
    }
    recorder->mark_ticks = now;
    recorder->mark_cpu_ns = cpu_ns;
}

void stint_mark(const char *text) {
    if (!thread_recording() || !lock_take(&recorder->marks_lock))
        return;
    if (!recorder->marks)
        recorder->marks = thread_create_detached(THREAD_MARKS);
    if (recorder->marks)
        record_mark(recorder->marks, text);
    lock_release(&recorder->marks_lock);
}

void marks_restart(void) {
    if (!lock_take(&recorder->marks_lock))
        return;
    recorder->mark_ticks = LOAD(recorder->reset_ticks);
    recorder->mark_cpu_ns = LOAD(recorder->reset_cpu_ns);
    watch_release(watch_end(&recorder->watches.marks));
    lock_release(&recorder->marks_lock);
}
