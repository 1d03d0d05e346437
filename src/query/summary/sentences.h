/* The summary's sentences that are not in notes.c, and the parts that they share with those. */
#ifndef STINT_QUERY_SUMMARY_SENTENCES_H
#define STINT_QUERY_SUMMARY_SENTENCES_H

#include "query/summary.h"

/* It writes nothing where there is nothing to say. */
typedef void sentence_writer(struct text *out, const struct summary_case *sums);

void sentence_add_time(struct text *out, const char *before, double ns);
void sentence_add_construct(struct text *out, const struct path *element);

/* These are for a case that has ranks. The first names each rank only if there are few. */
void sentence_of_ranks(struct text *out, const struct summary_case *sums);
void sentence_of_each_rank(struct text *out, const struct summary_case *sums);
void sentence_of_costly_calls(struct text *out, const struct summary_case *sums);
void sentence_of_awaited_rank(struct text *out, const struct summary_case *sums);

#endif
