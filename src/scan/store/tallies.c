#include "scan/store/tallies.h"

#include <errno.h>
#include <stdlib.h>

enum {
    STRIDE = 1024,
    MISSES_BEFORE_REFIT = 256,
    CACHED_COUNTS = 1 << 20, /* of all series together */
    STRIDES_PER_TRY = 8,
    SORTED_LIMIT = 16 << 10, /* a distribution sorts its own tallies, but only selects among spilled ones */
    SORTED_FOR_EACH_SERIES = 64,
    BYTES_FOR_EACH_SERIES = 192,
    CACHED_SERIES = 4096
};

/* Dense counts may grow in step with the values that they have missed, and faster while they fit the cache. */
static void refit(struct tally_table *table, struct dense_counts *dense, double value) {
    table->dense_size -= dense->size;
    size_t room = table->set.byte_limit / sizeof *dense->counts - table->dense_size;
    size_t misses = dense->misses, cached = CACHED_COUNTS / table->dense.count;
    size_t earned = 2 * misses + (32 * misses < cached ? 32 * misses : cached);
    dense_refit(dense, value, earned < room ? earned : room);
    table->dense_size += dense->size;
}

static int add_stride(struct tally_table *table, const struct parsed_sample *samples, size_t count) {
    struct weighted_value others[STRIDE], *other = others;
    struct dense_counts *all = table->dense.items;
    size_t first_owner = table->first_owner;
    for (size_t index = 0; table->dense.count > CACHED_SERIES && index < count; index++)
        __builtin_prefetch(&all[samples[index].owner - first_owner]);
    for (const struct parsed_sample *sample = samples; sample < samples + count; sample++) {
        struct dense_counts *dense = &all[sample->owner - first_owner];
        uint16_t *counted = dense_find(dense, sample->value);
        if (LIKELY(counted && ++*counted))
            continue;
        *other++ = (struct weighted_value){sample->value, sample->owner, counted ? UINT16_MAX + 1 : 1};
        if (!counted && ++dense->misses % MISSES_BEFORE_REFIT == 0)
            refit(table, dense, sample->value);
    }
    size_t missed = (size_t)(other - others);
    if (table->dense.count > CACHED_SERIES && missed == STRIDE)
        table->strides_to_skip = STRIDES_PER_TRY - 1;
    return tally_set_add(&table->set, others, missed);
}

/* Among very many series, looking for a dense count misses the cache. That is seldom tried while none is found. */
static int skip_dense(struct tally_table *table, const struct parsed_sample *samples, size_t count) {
    struct weighted_value values[STRIDE];
    for (size_t index = 0; index < count; index++)
        values[index] = (struct weighted_value){samples[index].value, samples[index].owner, 1};
    table->strides_to_skip--;
    return tally_set_add(&table->set, values, count);
}

int tally_table_add(struct tally_table *table, const struct parsed_sample *samples, size_t count, size_t owner_count) {
    if (!count)
        return 0;
    if (!ARRAY_RESERVE(&table->dense, owner_count - table->first_owner))
        return -ENOMEM;
    while (table->first_owner + table->dense.count < owner_count)
        table->dense.items[table->dense.count++] = (struct dense_counts){0};
    if (table->set.byte_limit < owner_count * BYTES_FOR_EACH_SERIES) /* or each spill would hold just a few of each */
        table->set.byte_limit = owner_count * BYTES_FOR_EACH_SERIES;
    int status = 0;
    for (size_t done = 0; done < count && status == 0; done += STRIDE)
        status = (table->strides_to_skip ? skip_dense : add_stride)(table, samples + done,
                                                                    count - done < STRIDE ? count - done : STRIDE);
    return status;
}

/* Lists up to STRIDE values with their counts, from `*next` on, and returns how many. */
static size_t list_dense(const struct dense_counts *dense, size_t owner, uint32_t *next,
                         struct weighted_value *values) {
    size_t count = 0;
    uint32_t index = *next, indices[STRIDE];
    for (; index < dense->size && count < STRIDE; index++) {
        indices[count] = index;
        count += dense->counts[index] != 0;
    }
    *next = index;
    for (size_t at = 0; at < count; at++)
        values[at] =
            (struct weighted_value){dense_value(dense, indices[at]), (uint32_t)owner, dense->counts[indices[at]]};
    return count;
}

/* Whether the table's dense counts took it. */
static bool add_to_dense(struct tally_table *table, struct weighted_value value) {
    size_t index = value.owner - table->first_owner;
    uint16_t *counted = index < table->dense.count ? dense_find(&table->dense.items[index], value.value) : NULL;
    if (!counted || value.count > UINT16_MAX - (uint32_t)*counted)
        return false;
    *counted += (uint16_t)value.count;
    return true;
}

/* Moves the dense counts of `from` to those of another table where they fit, and else to the set. */
static int move_dense(struct tally_table *table, struct tally_table *from) {
    int status = 0;
    for (size_t index = 0; index < from->dense.count; index++) {
        const struct dense_counts *dense = &from->dense.items[index];
        for (uint32_t next = 0; next < dense->size && status == 0;) {
            struct weighted_value values[STRIDE];
            size_t count = list_dense(dense, from->first_owner + index, &next, values), left = 0;
            for (size_t at = 0; at < count; at++)
                if (table == from || !add_to_dense(table, values[at]))
                    values[left++] = values[at];
            status = tally_set_add(&table->set, values, left);
        }
        free(dense->counts);
    }
    from->dense.count = from->dense_size = 0;
    return status;
}

int tally_table_retire(struct tally_table *table, size_t owner_count) {
    int status = move_dense(table, table);
    table->first_owner = owner_count;
    return status;
}

int tally_table_merge(struct tally_table *table, struct tally_table *from) {
    int status = move_dense(table, from);
    size_t count;
    const struct weighted_value *values = tally_set_finish(&from->set, &count);
    for (size_t index = 0; index < count && status == 0; index++)
        if (!add_to_dense(table, values[index]))
            status = tally_set_add(&table->set, &values[index], 1);
    tally_table_free(from);
    return status;
}

size_t tally_table_count(const struct tally_table *table) {
    size_t count = tally_set_count(&table->set);
    for (size_t owner = 0; owner < table->dense.count; owner++)
        for (uint32_t index = 0; index < table->dense.items[owner].size; index++)
            count += table->dense.items[owner].counts[index] != 0;
    return count;
}

int tally_table_spill(struct tally_table *table) {
    int status = tally_set_spill(&table->set); /* first, so that the dense counts are only listed, not hashed */
    if (status == 0)
        status = move_dense(table, table);
    return status < 0 ? status : tally_set_spill(&table->set);
}

static int hand_over_dense(const struct dense_counts *dense, struct distribution *distribution) {
    int status = 0;
    for (uint32_t next = 0; next < dense->size && status == 0;) {
        struct weighted_value values[STRIDE];
        size_t count = list_dense(dense, 0, &next, values);
        struct block_summary summary = block_summarise(values, count);
        block_summary_add(&summary, &distribution->moments, &distribution->min, &distribution->max);
        for (size_t index = 0; index < count && status == 0; index++)
            status = distribution_add_tally(distribution, values[index].value, values[index].count);
    }
    return status;
}

/* The dense counts take all that they can and go first, since a distribution need not sort what comes in order. */
int tally_table_hand_over(struct tally_table *table, struct series *const *series) {
    size_t count;
    struct weighted_value *values = tally_set_finish(&table->set, &count);
    size_t left = 0;
    for (size_t index = 0; index < count; index++)
        if (!add_to_dense(table, values[index]))
            values[left++] = values[index];
    int status = 0;
    if (left > SORTED_LIMIT + SORTED_FOR_EACH_SERIES * (table->first_owner + table->dense.count)) {
        status = spill_write(table->set.spill, values, left);
        left = 0;
    }
    for (size_t index = 0; index < table->dense.count && status == 0; index++)
        status =
            hand_over_dense(&table->dense.items[index], &series[table->first_owner + index]->measures.distribution);
    for (size_t i = 0; i < left && status == 0; i++)
        status = distribution_add(&series[values[i].owner]->measures.distribution, values[i].value, values[i].count);
    tally_table_free(table);
    return status;
}

void tally_table_free(struct tally_table *table) {
    tally_set_free(&table->set);
    for (size_t index = 0; index < table->dense.count; index++)
        free(table->dense.items[index].counts);
    free(table->dense.items);
    table->dense = (typeof(table->dense)){0};
    table->first_owner = table->dense_size = 0;
}
