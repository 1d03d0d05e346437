/* --slowest: each row's slowest calls, with the slow calls that lay inside them. */
#ifndef STINT_QUERY_SLOWEST_LISTING_H
#define STINT_QUERY_SLOWEST_LISTING_H

#include "query/table.h"

/* The labels that say who made a call. */
enum { CALLER_THREAD, CALLER_PID, CALLER_RANK, CALLER_RUN, CALLER_LABELS };
extern const char *const listing_caller_keys[CALLER_LABELS];

/* It lasts as long as its table. Its times are in the unit of its row. */
struct listed_call {
    struct slow_call call;
    const char *caller[CALLER_LABELS]; /* NULL where the label is missing */
    const char *name;                  /* of a call inside another: its path from there on */
    struct listed_call *inside;        /* the first of those directly inside it */
    struct listed_call *next;          /* a faster one */
};

/* Whether the view lists calls of rows with this metric. */
bool listing_wants(const struct view *view, const struct metric *metric);

struct mapping;
struct mapped_set;

/* Offers the calls of the set's series to their rows, which exist already. Returns 0 or -ENOMEM. */
int listing_add_set(struct mapping *mapping, const struct mapped_set *set);

#endif
