/* Means for one run. Unlike medians, those of the parts add up to that of the whole. */
#include "query/table_state.h"

#include <math.h>

static double means_total(const double *values, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

struct run_means summary_group_means(const struct table *table, const struct row *row) {
    const struct table_sum *sum = table_sum((struct table *)table, row->labels, row->metric);
    const struct thread_sums *threads = sum ? sum->threads : NULL;
    size_t runs = threads ? threads->walls.count : 0;
    if (runs == 0)
        return (struct run_means){NAN, NAN, 1, 1};
    return (struct run_means){means_total(threads->walls.items, runs) / (double)runs,
                              threads->total.high / (double)runs, runs, threads->most};
}

struct run_means summary_row_means(const struct table *table, const struct row *row) {
    const struct thread_sums *threads = &row->parts->threads;
    size_t runs = summary_group_means(table, row).runs, own = threads->walls.count;
    runs = own > runs ? own : runs;
    if (row_is_undivided(row))
        return (struct run_means){row->sum.high / (double)runs, row->sum.high / (double)runs, runs, 1};
    return (struct run_means){means_total(threads->walls.items, own) / (double)runs, threads->total.high / (double)runs,
                              runs, threads->most};
}
