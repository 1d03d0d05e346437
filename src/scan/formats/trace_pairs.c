#include "scan/formats/trace_pairs.h"

#include <errno.h>
#include <stdlib.h>

/* The search is cut short so that halves which never pair cannot make it quadratic. */
enum { BUCKET_COUNT = 1 << 16, WAITING_LIMIT = 1 << 20, SEARCH_LIMIT = 1024 };

static void report_end(struct trace *trace, const struct interval *end) {
    struct span name = end->name == ANY_NAME ? span_of("E") : trace->names.items[end->name]->text;
    scan_bad_line(trace->file, 0, name, "is an end with no begin");
}

static int keep_half(struct trace *trace, struct trace_pairs *pairs, struct interval half) {
    if (!pairs->first_free) {
        if (pairs->halves.count == WAITING_LIMIT)
            return scan_fail(trace->file, E2BIG, "more than %d events lack their begin or end, which is the limit",
                             WAITING_LIMIT);
        if (!ARRAY_PUSH(&pairs->halves, (struct half){0}))
            return error_no_memory(scan_error(trace->file));
        pairs->first_free = (uint32_t)pairs->halves.count;
    }
    uint32_t index = pairs->first_free, *bucket = &pairs->buckets[half.track % BUCKET_COUNT];
    pairs->first_free = pairs->halves.items[index - 1].next;
    pairs->halves.items[index - 1] = (struct half){half, *bucket};
    *bucket = index;
    return 0;
}

static bool are_partners(const struct interval *begin, const struct interval *end) {
    return begin->end == NEVER_ENDED && end->start == NEVER_BEGAN && begin->track == end->track &&
           (end->name == ANY_NAME || end->name == begin->name) &&
           (begin->start <= end->end || !(end->track & ASYNCHRONOUS_TRACK));
}

/* Threads write their events in blocks, so an asynchronous end can stand before its begin. A thread's own cannot. */
int trace_add_half(struct trace *trace, struct trace_pairs *pairs, struct interval half) {
    if (!pairs->buckets && !(pairs->buckets = calloc(BUCKET_COUNT, sizeof *pairs->buckets)))
        return error_no_memory(scan_error(trace->file));
    bool is_end = half.start == NEVER_BEGAN, is_asynchronous = half.track & ASYNCHRONOUS_TRACK;
    uint32_t *link = &pairs->buckets[half.track % BUCKET_COUNT];
    for (int step = 0; (is_end || is_asynchronous) && *link && step < SEARCH_LIMIT; step++) {
        uint32_t index = *link;
        struct half *other = &pairs->halves.items[index - 1];
        struct interval *begin = is_end ? &other->interval : &half, *end = is_end ? &half : &other->interval;
        if (are_partners(begin, end)) {
            *link = other->next;
            other->next = pairs->first_free;
            pairs->first_free = index;
            begin->end = end->end;
            return trace_add_interval(trace, *begin);
        }
        link = &other->next;
    }
    if (!is_end || is_asynchronous)
        return keep_half(trace, pairs, half);
    report_end(trace, &half);
    return 0;
}

int trace_add_unpaired(struct trace *trace, const struct trace_pairs *pairs) {
    int status = 0;
    for (size_t bucket = 0; pairs->buckets && bucket < BUCKET_COUNT; bucket++) {
        for (uint32_t index = pairs->buckets[bucket]; index && status == 0;) {
            const struct half *half = &pairs->halves.items[index - 1];
            if (half->interval.start == NEVER_BEGAN)
                report_end(trace, &half->interval);
            else
                status = trace_add_interval(trace, half->interval);
            index = half->next;
        }
    }
    return status;
}

void trace_pairs_free(struct trace_pairs *pairs) {
    free(pairs->halves.items);
    free(pairs->buckets);
}
