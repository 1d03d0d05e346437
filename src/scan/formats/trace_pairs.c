#include "scan/formats/trace_pairs.h"

#include <errno.h>
#include <stdlib.h>

/* The search is cut short so that begins which never end cannot make it quadratic. */
enum { OPEN_LIMIT = 1 << 20, SEARCH_LIMIT = 1024 };

#define END_FLAG (NO_NAME + 1)

static int refuse_open_events(struct trace *trace) {
    return scan_fail(trace->file, E2BIG, "more than %d events lack their begin or end, which is the limit", OPEN_LIMIT);
}

/* An edge is sorted as an interval whose `end` holds its process, and whose `name` also has END_FLAG. */
int trace_add_edge(struct trace *trace, struct edge edge) {
    trace->open_count += edge.is_end ? -1 : 1;
    if (abs(trace->open_count) > OPEN_LIMIT)
        return refuse_open_events(trace);
    if (edge.is_end && edge.name != NO_NAME && !(edge.track & ASYNCHRONOUS_TRACK))
        trace->names.items[edge.name]->has_end = true;
    struct interval packed = {edge.track, edge.time, (int64_t)edge.process, edge.name | (edge.is_end ? END_FLAG : 0),
                              trace->event_count++};
    trace->edges.keeps_file_order = true;
    return trace_order_add(&trace->edges, packed, scan_error(trace->file));
}

struct pairing {
    struct trace *trace;
    uint64_t track;
    ARRAY(struct interval) begins;
    struct interval early_end; /* it found no begin, but one with the same time may yet come */
    bool has_early_end;
};

/* A call nests among those of the process that began it. It stands in the file where its last edge does. */
static int add_call(struct pairing *pairing, const struct interval *begin, const struct interval *end) {
    struct interval call = {begin->track, begin->start, end ? end->start : NEVER_ENDED, begin->name,
                            end ? end->sequence : pairing->trace->event_count++};
    if (begin->end)
        call.track = hash_combine(begin->track, (uint64_t)begin->end) | ASYNCHRONOUS_TRACK;
    return trace_add_interval(pairing->trace, call);
}

static void report_early_end(struct pairing *pairing) {
    struct trace *trace = pairing->trace;
    uint32_t name = pairing->early_end.name & NO_NAME;
    if (pairing->has_early_end)
        scan_bad_line(trace->file, 0, name == NO_NAME ? span_of("E") : trace->names.items[name]->text,
                      "is an end with no begin");
    pairing->has_early_end = false;
}

enum fit { NO_FIT, LOOSE_FIT, EXACT_FIT };

/*
 * An end prefers a begin of its own name and process. Off a thread the process may differ. On one the name may, but
 * not where the begin's name has ends of its own.
 */
static enum fit fit_of(const struct trace *trace, const struct interval *begin, const struct interval *end) {
    uint32_t name = end->name & NO_NAME;
    if (name == NO_NAME || name == begin->name)
        return begin->end == end->end ? EXACT_FIT : LOOSE_FIT;
    return end->track & ASYNCHRONOUS_TRACK || trace->names.items[begin->name]->has_end ? NO_FIT : LOOSE_FIT;
}

static int take_end(struct pairing *pairing, const struct interval *end) {
    struct interval *begins = pairing->begins.items;
    size_t count = pairing->begins.count, found = count;
    enum fit best = NO_FIT;
    for (size_t index = count; index-- > 0 && count - index <= SEARCH_LIMIT && best != EXACT_FIT;) {
        enum fit fit = fit_of(pairing->trace, &begins[index], end);
        found = fit > best ? index : found;
        best = fit > best ? fit : best;
    }
    if (best == NO_FIT) {
        report_early_end(pairing);
        pairing->early_end = *end;
        pairing->has_early_end = true;
        return 0;
    }
    int status = add_call(pairing, &begins[found], end);
    memmove(&begins[found], &begins[found + 1], (--pairing->begins.count - found) * sizeof *begins);
    return status;
}

static int take_begin(struct pairing *pairing, const struct interval *begin) {
    const struct interval *end = &pairing->early_end;
    if (pairing->has_early_end && end->start == begin->start && (end->name & NO_NAME) == begin->name) {
        pairing->has_early_end = false;
        return add_call(pairing, begin, end);
    }
    if (pairing->begins.count == OPEN_LIMIT)
        return refuse_open_events(pairing->trace);
    return ARRAY_PUSH(&pairing->begins, *begin) ? 0 : error_no_memory(scan_error(pairing->trace->file));
}

static int end_track(struct pairing *pairing) {
    report_early_end(pairing);
    int status = 0;
    while (status == 0 && pairing->begins.count)
        status = add_call(pairing, &pairing->begins.items[--pairing->begins.count], NULL);
    return status;
}

static int take_edge(void *context, const struct interval *edge) {
    struct pairing *pairing = context;
    int status = edge->track == pairing->track ? 0 : end_track(pairing);
    pairing->track = edge->track;
    return status < 0 ? status : edge->name & END_FLAG ? take_end(pairing, edge) : take_begin(pairing, edge);
}

int trace_pair_edges(struct trace *trace) {
    struct pairing pairing = {.trace = trace};
    int status = trace_order_visit(&trace->edges, take_edge, &pairing, scan_error(trace->file));
    if (status == 0)
        status = end_track(&pairing);
    free(pairing.begins.items);
    return status;
}
