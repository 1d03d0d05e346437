#include "record/phases.h"

#include "os/resident.h"
#include "record/counters.h"
#include "record/log.h"
#include "record/names.h"
#include "record/nesting.h"
#include "record/nodes.h"
#include "record/threads.h"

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
static struct process_metric mark_time_since_start = PEAK_METRIC("time_since_start", UNIT_TIME);
static struct process_metric mark_cpu_since_start = PEAK_METRIC("cpu_since_start", UNIT_TIME);

static void add_process_value(struct thread *thread, struct zone *zone, struct process_metric *of, double number) {
    if (!LOAD(of->name))
        STORE(of->name, name_of_metric(KIND_VALUE, &of->metric));
    node_add_value(thread, &zone->node, LOAD(of->name), number);
}

/* Such a counter reaches the phase's row by being summed up the tree. */
static bool is_shown_under(const struct node *node, const struct node *phase) {
    while (node && node->name != phase->name)
        node = node_shown_parent(node);
    return node != NULL;
}

static void add_counters_to_windows(struct thread *thread, struct node *zone, int64_t sign) {
    for (const struct counter *counter = LOAD(recorder->newest_counter); counter; counter = counter->older) {
        int64_t tally = sign * LOAD(counter->node.head.tally);
        struct window *window = tally ? (struct window *)node_child(thread, zone, counter->window_name) : NULL;
        if (window) {
            window->all += tally;
            window->foreign += is_shown_under(&counter->node, zone) ? 0 : tally;
        }
    }
}

static void empty_windows(struct node *zone) {
    uint32_t cursor = 0;
    for (struct window *window = NULL; (window = node_next_window(zone, &cursor));)
        window->all = window->foreign = 0;
}

void phase_open_windows(struct thread *thread, struct zone *phase) {
    empty_windows(&phase->node);
    add_counters_to_windows(thread, &phase->node, -1);
}

static void record_process_figures(struct thread *thread, struct zone *zone, uint64_t ticks, uint64_t cpu_ns) {
    struct process_figures figures = {(double)cpu_ns, (double)resident_peak_bytes()};
    add_process_value(thread, zone, &phase_cpu, figures.cpu_ns);
    if (figures.peak_bytes > 0)
        add_process_value(thread, zone, &phase_peak_memory, figures.peak_bytes);
    uint32_t cursor = 0;
    for (struct window *window = NULL;
         !(zone->node.head.attention & ATTEND_SKIP) && (window = node_next_window(&zone->node, &cursor));)
        STORE(window->node.head.tally, window->node.head.tally + window->foreign);
    log_end(zone, ticks, &figures);
}

void phase_finish(struct thread *thread, struct zone *phase, uint64_t ticks) {
    uint64_t cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - phase->start_cpu_ns;
    add_counters_to_windows(thread, &phase->node, 1);
    record_process_figures(thread, phase, ticks, cpu_ns);
}

static struct stint_node *phase_open(struct thread *thread, const struct name *name, struct call call) {
    struct node *node = nesting_open(thread, name, call);
    if (node && node != thread->sink) {
        struct zone *phase = (struct zone *)node;
        log_begin(node);
        phase_open_windows(thread, phase);
        phase->start_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
        zone_set_start(phase, thread_ticks(thread));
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
        nesting_reach(thread, open);
        nesting_close(thread, now);
    } else if (!recorder->forked || current_node(thread) != thread->root) {
        thread_warn(thread, "extra end: stint_phase_end(\"%.200s\") found no open phase of that name",
                    wanted ? wanted->text : "");
    }
}

/* The windows under the marks' root remember where the counters stood at the previous mark. */
static void close_mark_windows(struct thread *marks, struct zone *mark) {
    empty_windows(&mark->node);
    add_counters_to_windows(marks, &mark->node, 1);
    uint32_t cursor = 0;
    for (struct window *window = NULL; (window = node_next_window(&mark->node, &cursor));) {
        struct window *previous = (struct window *)node_child(marks, marks->root, node_name(&window->node));
        window->all = window->foreign = previous ? window->all - previous->all : 0;
        if (previous)
            previous->all += window->all;
    }
}

static void record_mark(struct thread *marks, const char *text) {
    uint64_t now = recorder_ticks(), cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    thread_catch_up(marks);
    struct zone *mark = (struct zone *)node_child(marks, marks->root, name_of(KIND_MARK, text));
    if (mark) {
        close_mark_windows(marks, mark);
        record_process_figures(marks, mark, now - recorder->mark_ticks, cpu_ns - recorder->mark_cpu_ns);
        add_process_value(marks, mark, &mark_time_since_start,
                          (double)(now - recorder->start_ticks) * recorder_tick_ns());
        add_process_value(marks, mark, &mark_cpu_since_start, (double)(cpu_ns - recorder->start_cpu_ns));
        span_add(marks, mark, recorder->mark_ticks, now);
    }
    recorder->mark_ticks = now;
    recorder->mark_cpu_ns = cpu_ns;
}

/* NULL if there is no room. */
static struct thread *marks_record_locked(void) {
    if (!recorder->marks)
        recorder->marks = thread_create_detached(THREAD_MARKS);
    return recorder->marks;
}

void stint_mark(const char *text) {
    if (!thread_recording() || !lock_take(&recorder->marks_lock))
        return;
    if (marks_record_locked())
        record_mark(recorder->marks, text);
    lock_release(&recorder->marks_lock);
}

void marks_restart(void) {
    if (!lock_take(&recorder->marks_lock))
        return;
    recorder->mark_ticks = LOAD(recorder->reset_ticks);
    recorder->mark_cpu_ns = LOAD(recorder->reset_cpu_ns);
    if (LOAD(recorder->newest_counter) && marks_record_locked()) {
        empty_windows(recorder->marks->root);
        add_counters_to_windows(recorder->marks, recorder->marks->root, 1);
    }
    lock_release(&recorder->marks_lock);
}
