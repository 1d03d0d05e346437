/* Puts any number of a trace's intervals in the order of their tree, parents first, in bounded memory. */
#ifndef STINT_SCAN_FORMATS_TRACE_ORDER_H
#define STINT_SCAN_FORMATS_TRACE_ORDER_H

#include "base/error.h"
#include "base/memory.h"

#define NEVER_ENDED INT64_MAX

struct interval {
    uint64_t track;     /* intervals nest only within one */
    int64_t start, end; /* ns */
    uint32_t name;
    uint32_t sequence; /* its place in the file; it may wrap */
};

/* All zeros is an empty one. */
struct trace_order {
    ARRAY(struct interval) held; /* once there are enough, they are sorted and spilled as a run */
    struct interval *scratch;
    struct spiller *spiller; /* NULL before the first run */
    struct interval last;
    uint64_t count;
    /* Of two equal intervals, which is the parent? The file's other neighbours vote, until the first sort. */
    int64_t parent_first_votes;
    bool decided, parents_first;
    bool keeps_file_order; /* among equals, whatever the votes say */
    size_t runs;
};

int trace_order_add(struct trace_order *order, struct interval interval, struct error *error);

/* Whether `one` stands in the file where a parent of `other` would. */
bool trace_order_leads(const struct trace_order *order, const struct interval *one, const struct interval *other);

typedef int interval_visitor(void *context, const struct interval *interval);

/* Shows them all, by track and then by start. Stops at the visitor's first failure. Only freeing may follow. */
int trace_order_visit(struct trace_order *order, interval_visitor *visit, void *context, struct error *error);

void trace_order_free(struct trace_order *order);

#endif
