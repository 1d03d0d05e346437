#include "scan/store/spill.h"

#include "os/pages.h"
#include "os/parallel.h"
#include "os/scratch.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MEMORY_SIZE = 10 << 20,
    WRITE_SIZE = 256 << 10,
    GROUP_BITS = 8,    /* the owners in a shared chain differ in so many */
    SMALL_BLOCK = 128, /* values that are worth a system call */
    SEPARATING_LIMIT = 128 << 10,
    SIZE_BITS = 17,
    LOOK_AHEAD = 32,
};

/* A link has a block's offset above its size, or is 0 at the end of a chain. The file's offsets follow the memory's. */
struct chain {
    struct stored_tallies stored;
    const struct spill *spill;
    uint64_t last;
    struct block_summary summary; /* empty for a group's */
};

typedef ARRAY(struct chain) chain_list;

struct spill {
    pthread_mutex_t lock;
    int descriptor;
    char *memory;
    uint64_t memory_used, file_size;
    chain_list owners, groups;
    size_t thread_count;
    _Atomic size_t next_group; /* to be separated */
};

/* One thread's. It fills a piece of the file at a time. A failure is remembered. */
struct writer {
    struct spill *spill;
    uint64_t offset;
    ARRAY(char) piece;
    int status;
};

struct spill *spill_new(void) {
    struct spill *spill = malloc(sizeof *spill);
    if (spill)
        *spill = (struct spill){.lock = PTHREAD_MUTEX_INITIALIZER, .descriptor = -1};
    return spill;
}

void spill_free(void *resource) {
    struct spill *spill = resource;
    if (!spill)
        return;
    if (spill->descriptor >= 0)
        close(spill->descriptor);
    pages_free(spill->memory, MEMORY_SIZE);
    free(spill->owners.items);
    free(spill->groups.items);
    free(spill);
}

bool spill_is_used(const struct spill *spill) {
    return spill->memory;
}

static int read_block(const struct spill *spill, uint64_t link, struct block *block) {
    uint64_t size = link % (1 << SIZE_BITS), offset = link >> SIZE_BITS;
    if (offset >= MEMORY_SIZE)
        return scratch_read(spill->descriptor, block, size, offset - MEMORY_SIZE);
    memcpy(block, spill->memory + offset, size);
    return 0;
}

static int visit_chain(const struct stored_tallies *stored, tally_visitor *visitor, void *context) {
    const struct chain *chain = (const struct chain *)stored;
    struct block block;
    struct tally tallies[BLOCK_LIMIT];
    for (uint64_t link = chain->last; link; link = block.link) {
        int status = read_block(chain->spill, link, &block);
        if (status < 0)
            return status;
        block_unpack_tallies(&block, tallies);
        visitor(context, tallies, block.count);
    }
    return 0;
}

static void run_threads(const struct stored_tallies *stored, void (*job)(void *context), void *context, size_t most) {
    size_t count = ((const struct chain *)stored)->spill->thread_count;
    threads_run(job, context, count < most ? count : most, 0);
}

static void drain(struct writer *writer) {
    if (writer->status == 0 && writer->piece.count)
        writer->status =
            scratch_write(writer->spill->descriptor, writer->piece.items, writer->piece.count, writer->offset);
    writer->piece.count = 0;
}

static int writer_finish(struct writer *writer) {
    drain(writer);
    free(writer->piece.items);
    return writer->status;
}

/* Called with the lock held. Says where a block goes, both now and for good. */
static int place_block(struct writer *writer, size_t size, char **place, uint64_t *offset) {
    struct spill *spill = writer->spill;
    if (!spill->memory && !(spill->memory = pages_allocate(MEMORY_SIZE)))
        return -ENOMEM;
    if (spill->memory_used + size <= MEMORY_SIZE) {
        *place = spill->memory + (*offset = spill->memory_used);
        spill->memory_used += size;
        return 0;
    }
    if (spill->descriptor < 0 && (spill->descriptor = scratch_open(scratch_folder())) < 0)
        return spill->descriptor;
    if (!ARRAY_RESERVE(&writer->piece, WRITE_SIZE))
        return -ENOMEM;
    if (!writer->piece.count) {
        writer->offset = spill->file_size;
        spill->file_size += WRITE_SIZE;
    }
    *place = writer->piece.items + writer->piece.count;
    *offset = MEMORY_SIZE + writer->offset + writer->piece.count;
    writer->piece.count += size;
    return 0;
}

/* Called with the lock held. NULL when memory is short. */
static struct chain *find_chain(struct spill *spill, chain_list *chains, size_t index) {
    if (!ARRAY_RESERVE(chains, index + 1))
        return NULL;
    while (chains->count <= index)
        chains->items[chains->count++] = (struct chain){.stored = {visit_chain, run_threads}, .spill = spill};
    return &chains->items[index];
}

/* The values' owners are equal but for their lowest `bits`. */
static void write_block(struct writer *writer, const struct weighted_value *values, size_t count, int bits) {
    struct spill *spill = writer->spill;
    struct block block;
    uint32_t index = values->owner >> bits;
    size_t size = block_pack(&block, values, count, index << bits);
    struct block_summary summary = bits ? (struct block_summary){0} : block_summarise(values, count);
    if (writer->piece.count + size > WRITE_SIZE)
        drain(writer);
    if (writer->status < 0)
        return;
    pthread_mutex_lock(&spill->lock);
    struct chain *chain = find_chain(spill, bits ? &spill->groups : &spill->owners, index);
    char *place = NULL;
    uint64_t offset = 0;
    writer->status = chain ? place_block(writer, size, &place, &offset) : -ENOMEM;
    if (place) {
        block.link = chain->last;
        chain->last = offset << SIZE_BITS | size;
        block_summary_add(&summary, &chain->summary.moments, &chain->summary.min, &chain->summary.max);
    }
    pthread_mutex_unlock(&spill->lock);
    if (place)
        memcpy(place, &block, size);
}

struct owner_range {
    uint32_t first, last;
};

/* Lists the values in `order`, by their owners less the lowest `bits`. Returns where each such part ends, or NULL. */
static uint32_t *order_values(const struct weighted_value *values, size_t count, uint32_t *order, uint32_t first,
                              size_t parts, int bits) {
    uint32_t *places = calloc(parts + 1, sizeof *places);
    if (!places)
        return NULL;
    for (size_t at = 0; at < count; at++)
        places[(values[at].owner >> bits) - first + 1]++;
    for (size_t part = 1; part < parts; part++)
        places[part] += places[part - 1];
    for (size_t at = 0; at < count; at++)
        order[places[(values[at].owner >> bits) - first]++] = (uint32_t)at;
    return places;
}

static void write_values(struct writer *writer, const struct weighted_value *values, size_t count, uint32_t *order,
                         struct owner_range range, int bits) {
    size_t parts = (range.last >> bits) - (range.first >> bits) + 1;
    uint32_t *ends = order_values(values, count, order, range.first >> bits, parts, bits);
    if (!ends)
        writer->status = -ENOMEM;
    struct weighted_value gathered[BLOCK_LIMIT];
    for (size_t part = 0, at = 0; ends && part < parts; part++)
        while (at < ends[part]) {
            size_t size = ends[part] - at < BLOCK_LIMIT ? ends[part] - at : BLOCK_LIMIT;
            for (size_t index = 0; index < size; index++, at++) {
                __builtin_prefetch(&values[order[at + LOOK_AHEAD < count ? at + LOOK_AHEAD : at]]);
                gathered[index] = values[order[at]];
            }
            write_block(writer, gathered, size, bits);
        }
    free(ends);
}

int spill_write(struct spill *spill, const struct weighted_value *values, size_t count) {
    if (!count)
        return 0;
    struct owner_range range = {UINT32_MAX, 0};
    for (size_t at = 0; at < count; at++) {
        range.first = values[at].owner < range.first ? values[at].owner : range.first;
        range.last = values[at].owner > range.last ? values[at].owner : range.last;
    }
    uint32_t *order = malloc(count * sizeof *order);
    if (!order)
        return -ENOMEM;
    struct writer writer = {.spill = spill};
    write_values(&writer, values, count, order, range, count / SMALL_BLOCK > range.last - range.first ? 0 : GROUP_BITS);
    free(order);
    return writer_finish(&writer);
}

/* Writes a shared chain's values again, into the chains of their own series. */
static void separate_group(struct writer *writer, uint32_t group, struct weighted_value *values, uint32_t *order) {
    struct owner_range range = {group << GROUP_BITS, ((group + 1) << GROUP_BITS) - 1};
    struct block block;
    size_t count = 0;
    for (uint64_t link = writer->spill->groups.items[group].last; link && writer->status == 0; link = block.link) {
        if ((writer->status = read_block(writer->spill, link, &block)) < 0)
            return;
        block_unpack(&block, range.first, values + count);
        count += block.count;
        if (!block.link || count + BLOCK_LIMIT > SEPARATING_LIMIT) {
            write_values(writer, values, count, order, range, 0);
            count = 0;
        }
    }
}

static void separate_groups(void *argument) {
    struct writer *writer = argument;
    struct spill *spill = writer->spill;
    struct weighted_value *values = malloc(SEPARATING_LIMIT * (sizeof *values + sizeof(uint32_t)));
    if (!values)
        writer->status = -ENOMEM;
    for (size_t group; values && (group = spill->next_group++) < spill->groups.count;)
        separate_group(writer, (uint32_t)group, values, (uint32_t *)(values + SEPARATING_LIMIT));
    free(values);
    writer_finish(writer);
}

int spill_hand_over(struct spill *spill, struct series *const *series, size_t thread_count) {
    spill->thread_count = thread_count;
    struct writer writers[THREAD_LIMIT];
    size_t count = thread_count < spill->groups.count ? thread_count : spill->groups.count;
    for (size_t index = 0; index < count; index++)
        writers[index] = (struct writer){.spill = spill};
    if (count)
        threads_run(separate_groups, writers, count, sizeof *writers);
    int status = 0;
    for (size_t index = 0; index < count && status == 0; index++)
        status = writers[index].status;
    for (size_t owner = 0; owner < spill->owners.count && status == 0; owner++) {
        const struct chain *chain = &spill->owners.items[owner];
        if (!chain->last)
            continue;
        struct distribution *distribution = &series[owner]->measures.distribution;
        block_summary_add(&chain->summary, &distribution->moments, &distribution->min, &distribution->max);
        status = distribution_add_stored(distribution, &chain->stored);
    }
    return status;
}
