#include "record/log.h"

#include "profile/quantity.h"
#include "profile/units.h"
#include "record/line.h"
#include "record/nodes.h"
#include "record/recorder.h"

#include <inttypes.h>

enum { DEEPEST_INDENT = 40 };

/* Writing to a stream in memory may call an allocator that has zones of its own. */
static STINT_THREAD_LOCAL_ volatile bool is_logging;

static size_t logged_depth(const struct node *node) {
    bool logs_all = STINT_LOAD_(recorder->thread_state) & STATE_LOG_ALL;
    size_t depth = 0;
    while ((node = node_shown_parent(node)) && depth < DEEPEST_INDENT)
        depth += node->kind == KIND_PHASE || (logs_all && node->kind == KIND_ZONE);
    return depth;
}

static void log_add_figures(struct line *line, struct zone *zone, double ns, const struct process_figures *figures) {
    struct text *text = &line->text;
    text_add(text, "  ");
    quantity_write(text, ns, UNIT_TIME, (struct quantity_style){0});
    if (!figures)
        return;
    if (ns > 0)
        text_printf(text, "  x%.2f", figures->cpu_ns / ns);
    if (figures->peak_bytes > 0) {
        text_add(text, "  peak ");
        quantity_write(text, figures->peak_bytes, UNIT_BYTES, (struct quantity_style){0});
    }
    uint32_t cursor = 0;
    for (const struct window *window = NULL; (window = node_next_window(&zone->node, &cursor));) {
        if (!window->all)
            continue;
        text_add(text, "  ");
        line_add_printable(line, node_name(&window->node)->text);
        text_printf(text, "=%" PRId64, window->all);
    }
}

static void log_line(const struct node *node, struct zone *ended, uint64_t ticks,
                     const struct process_figures *figures) {
    FILE *stream = LOAD(recorder->log);
    if (!stream || is_logging)
        return;
    is_logging = true;
    GUARDED_IO;
    double tick_ns = recorder_tick_ns();
    struct line line;
    line_begin(&line, stream);
    text_printf(&line.text, "[%11.6f s] ",
                (double)(recorder_ticks() - recorder->start_ticks) * tick_ns / NS_PER_SECOND);
    text_repeat(&line.text, "  ", logged_depth(node));
    text_add(&line.text, node->kind == KIND_MARK ? "mark  " : ended ? "end   " : "begin ");
    line_add_printable(&line, node_name(node)->text);
    if (ended)
        log_add_figures(&line, ended, (double)ticks * tick_ns, figures);
    line_end(&line);
    is_logging = false;
}

void log_begin(const struct node *node) {
    log_line(node, NULL, 0, NULL);
}

void log_end(struct zone *zone, uint64_t ticks, const struct process_figures *figures) {
    log_line(&zone->node, zone, ticks, figures);
}

void stint_log(FILE *stream) {
    if (!recorder_start())
        return;
    GUARDED_IO;
    if (stream == stderr)
        standard_error_note();
    STORE(recorder->log, stream);
}
