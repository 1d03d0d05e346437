#include "record/log.h"

#include "profile/units.h"
#include "record/nodes.h"
#include "record/recorder.h"
#include "table/quantity.h"

#include <inttypes.h>

enum { DEEPEST_INDENT = 40 };

/* Writing a line may call an allocator that has zones of its own. */
static STINT_THREAD_LOCAL_ volatile bool is_logging;

static size_t logged_depth(const struct node *node) {
    bool logs_all = STINT_LOAD_(recorder->thread_state) & STATE_LOG_ALL;
    size_t depth = 0;
    while ((node = node_shown_parent(node)) && depth < DEEPEST_INDENT)
        depth += node->kind == KIND_PHASE || (logs_all && node->kind == KIND_ZONE);
    return depth;
}

static void log_add_figures(struct text *line, struct zone *zone, double ns, const struct process_figures *figures) {
    text_add(line, "  ");
    quantity_write(line, ns, UNIT_TIME, (struct quantity_style){0});
    if (!figures)
        return;
    if (ns > 0)
        text_printf(line, "  x%.2f", figures->cpu_ns / ns);
    if (figures->peak_bytes > 0) {
        text_add(line, "  peak ");
        quantity_write(line, figures->peak_bytes, UNIT_BYTES, (struct quantity_style){0});
    }
    uint32_t cursor = 0;
    for (struct node *child = NULL; (child = node_next_child(&zone->node, &cursor));) {
        if (child->kind != KIND_WINDOW || !((struct window *)child)->all)
            continue;
        text_add(line, "  ");
        text_add_printable(line, node_name(child)->text);
        text_printf(line, "=%" PRId64, ((struct window *)child)->all);
    }
}

static void log_line(const struct node *node, struct zone *ended, uint64_t ticks,
                     const struct process_figures *figures) {
    FILE *stream = LOAD(recorder->log);
    if (!stream || is_logging)
        return;
    is_logging = true;
    SHELTERED;
    double tick_ns = recorder_tick_ns();
    struct text line = {.stream = stream};
    text_printf(&line, "[%11.6f s] ", (double)(recorder_ticks() - recorder->start_ticks) * tick_ns / NS_PER_SECOND);
    text_repeat(&line, "  ", logged_depth(node));
    text_add(&line, node->kind == KIND_MARK ? "mark  " : ended ? "end   " : "begin ");
    text_add_printable(&line, node_name(node)->text);
    if (ended)
        log_add_figures(&line, ended, (double)ticks * tick_ns, figures);
    text_add_char(&line, '\n');
    text_finish(&line);
    fflush(stream);
    is_logging = false;
}

void log_begin(const struct node *node) {
    log_line(node, NULL, 0, NULL);
}

void log_end(struct zone *zone, uint64_t ticks, const struct process_figures *figures) {
    log_line(&zone->node, zone, ticks, figures);
}

void stint_log(FILE *stream) {
    if (recorder_start())
        STORE(recorder->log, stream);
}
