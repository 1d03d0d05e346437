/* Joins a trace's begins and ends into intervals, in whatever order the file has them. */
#ifndef STINT_SCAN_FORMATS_TRACE_PAIRS_H
#define STINT_SCAN_FORMATS_TRACE_PAIRS_H

#include "scan/formats/trace_tree.h"

#define NO_NAME (UINT32_MAX >> 1)

/* A begin or an end. */
struct edge {
    uint64_t track;
    uint64_t process; /* a hash, where a track has events of several; else 0 */
    int64_t time;
    uint32_t name; /* an end may have NO_NAME */
    bool is_end;
};

int trace_add_edge(struct trace *trace, struct edge edge);

/* After the last edge. Begins with no end become unfinished calls, and ends with no begin are reported. */
int trace_pair_edges(struct trace *trace);

#endif
