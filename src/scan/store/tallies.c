#include "scan/store/tallies.h"

#include <errno.h>
#include <stdlib.h>

enum {
    STRIDE = 1024,
    MISSES_BEFORE_REFIT = 256,
    MARKS_FOR_EACH_MISS = 64,
    BYTES_FOR_EACH_SERIES = 192,
    CACHED_RULERS = 4096
};

/* A ruler may grow in step with the values that it has missed. */
static void refit(struct tally_table *table, struct ruler *ruler, double value) {
    table->marks -= ruler->size;
    size_t room = table->set.byte_limit / sizeof *ruler->counts - table->marks;
    size_t earned = (size_t)ruler->misses * MARKS_FOR_EACH_MISS;
    ruler_refit(ruler, value, earned < room ? earned : room);
    table->marks += ruler->size;
}

static int add_stride(struct tally_table *table, const struct reading *readings, size_t count) {
    struct weighed_value others[STRIDE], *other = others;
    struct ruler *rulers = table->rulers.items;
    size_t first_owner = table->first_owner;
    for (size_t index = 0; table->rulers.count > CACHED_RULERS && index < count; index++)
        __builtin_prefetch(&rulers[readings[index].owner - first_owner]);
    for (const struct reading *reading = readings; reading < readings + count; reading++) {
        struct ruler *ruler = &rulers[reading->owner - first_owner];
        uint16_t *counted = ruler_count(ruler, reading->value);
        if (LIKELY(counted && ++*counted))
            continue;
        *other++ = (struct weighed_value){reading->value, reading->owner, counted ? UINT16_MAX + 1 : 1};
        if (!counted && ++ruler->misses % MISSES_BEFORE_REFIT == 0)
            refit(table, ruler, reading->value);
    }
    return tally_set_add(&table->set, others, (size_t)(other - others));
}

static int list_stride(struct tally_table *table, const struct reading *readings, size_t count) {
    struct weighed_value values[STRIDE];
    for (size_t index = 0; index < count; index++)
        values[index] = (struct weighed_value){readings[index].value, readings[index].owner, 1};
    return tally_set_add(&table->set, values, count);
}

int tally_table_add(struct tally_table *table, const struct reading *readings, size_t count, size_t owner_count) {
    if (!count)
        return 0;
    if (!ARRAY_RESERVE(&table->rulers, owner_count - table->first_owner))
        return -ENOMEM;
    while (table->first_owner + table->rulers.count < owner_count)
        table->rulers.items[table->rulers.count++] = (struct ruler){0};
    if (table->set.byte_limit < owner_count * BYTES_FOR_EACH_SERIES) /* or each spill would hold just a few of each */
        table->set.byte_limit = owner_count * BYTES_FOR_EACH_SERIES;
    int status = 0;
    for (size_t done = 0; done < count && status == 0; done += STRIDE) {
        size_t stride = count - done < STRIDE ? count - done : STRIDE;
        table->set.offered += stride;
        status = (table->set.lists_left ? list_stride : add_stride)(table, readings + done, stride);
    }
    return status;
}

/* Adds the counts on a ruler to `table`: to its own ruler for that owner where they fit, or else to its set. */
static int add_ruler(struct tally_table *table, const struct ruler *from, size_t owner) {
    size_t index = owner - table->first_owner;
    const struct ruler *own = index < table->rulers.count ? &table->rulers.items[index] : from;
    int status = 0;
    for (uint32_t mark = 0; mark < from->size && status == 0;) {
        struct weighed_value others[STRIDE];
        size_t count = 0;
        for (; mark < from->size && count < STRIDE; mark++) {
            uint16_t times = from->counts[mark];
            uint16_t *counted = times && own != from ? ruler_count(own, ruler_value(from, mark)) : NULL;
            if (counted && *counted <= UINT16_MAX - times)
                *counted += times;
            else if (times)
                others[count++] = (struct weighed_value){ruler_value(from, mark), (uint32_t)owner, times};
        }
        status = tally_set_add(&table->set, others, count);
    }
    return status;
}

static int move_rulers(struct tally_table *table, struct tally_table *from) {
    int status = 0;
    for (size_t index = 0; index < from->rulers.count; index++) {
        if (status == 0)
            status = add_ruler(table, &from->rulers.items[index], from->first_owner + index);
        free(from->rulers.items[index].counts);
    }
    from->rulers.count = from->marks = 0;
    return status;
}

int tally_table_retire(struct tally_table *table, size_t owner_count) {
    int status = move_rulers(table, table);
    table->first_owner = owner_count;
    return status;
}

int tally_table_merge(struct tally_table *table, struct tally_table *from) {
    int status = move_rulers(table, from);
    if (status == 0)
        status = tally_set_merge(&table->set, &from->set);
    tally_table_free(from);
    return status;
}

size_t tally_table_count(const struct tally_table *table) {
    size_t count = table->set.count;
    for (size_t index = 0; index < table->rulers.count; index++)
        for (uint32_t mark = 0; mark < table->rulers.items[index].size; mark++)
            count += table->rulers.items[index].counts[mark] != 0;
    return count;
}

int tally_table_spill(struct tally_table *table) {
    int status = move_rulers(table, table);
    return status < 0 ? status : tally_set_spill(&table->set);
}

/* The rulers go first, since a distribution need not sort what comes in order. */
int tally_table_hand_over(const struct tally_table *table, struct series *const *series) {
    int status = 0;
    for (size_t index = 0; index < table->rulers.count; index++) {
        const struct ruler *ruler = &table->rulers.items[index];
        struct distribution *distribution = &series[table->first_owner + index]->measures.distribution;
        for (uint32_t mark = 0; mark < ruler->size && status == 0; mark++)
            if (ruler->counts[mark])
                status = distribution_add(distribution, ruler_value(ruler, mark), ruler->counts[mark]);
    }
    return status < 0 ? status : tally_set_hand_over(&table->set, series);
}

void tally_table_free(struct tally_table *table) {
    tally_set_free(&table->set);
    for (size_t index = 0; index < table->rulers.count; index++)
        free(table->rulers.items[index].counts);
    free(table->rulers.items);
    *table = (struct tally_table){.set = {.spill = table->set.spill, .byte_limit = table->set.byte_limit}};
}
