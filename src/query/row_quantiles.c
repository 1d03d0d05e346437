/* The statistics that need a row's samples in order. */
#include "query/table_state.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { FRACTION_LIMIT = 3 * STATISTIC_LIMIT };

struct fractions {
    size_t count;
    double items[FRACTION_LIMIT];
};

struct known_quantiles {
    size_t count;   /* 0 until they are found */
    double items[]; /* the fractions, and then their values */
};

/* Threads take the rows one at a time. */
struct quantile_search {
    struct row *const *rows;
    size_t count;
    const struct fractions *fractions;
    _Atomic size_t next;
};

static void fractions_list(struct fractions *fractions, const struct statistic *statistics, size_t count) {
    fractions->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (statistics[i].kind == STATISTIC_QUANTILE)
            fractions->items[fractions->count++] = statistics[i].fraction;
        for (int quartile = 1; statistics[i].kind == STATISTIC_SPREAD && quartile <= 3; quartile++)
            fractions->items[fractions->count++] = quartile / 4.0;
    }
}

static bool quantiles_are_known(const struct known_quantiles *known, const struct fractions *fractions) {
    return known && known->count == fractions->count &&
           memcmp(known->items, fractions->items, known->count * sizeof *known->items) == 0;
}

/* All quantiles are found together, since each search may read a file again. */
int row_quantiles(struct row *row, const struct statistic *statistics, size_t count, double *values) {
    struct fractions fractions;
    fractions_list(&fractions, statistics, count);
    if (fractions.count == 0 || !row_has_samples(row))
        return 0;
    struct distribution *distribution = &row->measures->distribution;
    double found[FRACTION_LIMIT];
    bool known = quantiles_are_known(row->known, &fractions);
    int status = known ? 0 : distribution_quantiles(distribution, fractions.items, fractions.count, found);
    const double *next = known ? row->known->items + fractions.count : found;
    for (size_t i = 0; !status && i < count; i++) {
        if (statistics[i].kind == STATISTIC_QUANTILE) {
            values[i] = *next++;
        } else if (statistics[i].kind == STATISTIC_SPREAD) {
            if (distribution->moments.count > 1 && next[1] != 0)
                values[i] = (next[2] - next[0]) / 2 / fabs(next[1]);
            next += 3;
        }
    }
    return status;
}

/* A row that fails here is tried again by row_quantiles, which reports it. */
static void quantile_search_run(void *argument) {
    struct quantile_search *search = argument;
    const struct fractions *fractions = search->fractions;
    for (size_t i; (i = search->next++) < search->count;) {
        struct row *row = search->rows[i];
        rows_prefetch(search->rows, i, search->count);
        if (!row->known || row->known->count)
            continue;
        double *values = mempcpy(row->known->items, fractions->items, fractions->count * sizeof *values);
        if (distribution_quantiles(&row->measures->distribution, fractions->items, fractions->count, values) == 0)
            row->known->count = fractions->count;
        else
            row->known = NULL;
    }
}

void rows_prepare_quantiles(struct table *table, struct row *const *rows, size_t row_count,
                            const struct statistic *statistics, size_t count) {
    struct fractions fractions;
    fractions_list(&fractions, statistics, count);
    const struct stored_tallies *source = NULL;
    size_t stored = 0;
    for (size_t i = 0; fractions.count && i < row_count; i++) {
        rows_prefetch(rows, i, row_count);
        const struct distribution *distribution = &rows[i]->measures->distribution;
        if (!distribution->stored || !distribution->stored->items[0]->run_threads || !row_has_samples(rows[i]))
            continue;
        rows[i]->known =
            pool_allocate(&table->names.pool, sizeof(struct known_quantiles) + 2 * fractions.count * sizeof(double));
        source = distribution->stored->items[0];
        stored++;
    }
    /* In the order in which they were made, the rows and their tallies lie side by side. */
    bool most = stored > table->state->rows.count / 2;
    struct quantile_search search = {most ? table->state->rows.items : rows,
                                     most ? table->state->rows.count : row_count, &fractions, 0};
    if (source)
        source->run_threads(source, quantile_search_run, &search, stored);
}
