#include "scan/spill.h"

#include "scan/scratch.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WRITE_SIZE = 256 << 10, REGROUP_MEMORY = 8 << 20, SMALL_BLOCK = 256 };

struct place {
    uint64_t offset : 51, count : 13; /* a count of 0 ends a chain */
};

/* Before each block's tallies, and as large as one. */
struct block_header {
    struct place previous;
    uint32_t owner, count;
};

struct chain {
    struct stored_tallies stored;
    const struct spill *spill;
    struct place last;
    struct moments moments;
    double min, max;
};

struct range {
    uint64_t start, end;
};

struct spill {
    pthread_mutex_t lock;
    int descriptor;
    uint64_t size, blocks;
    ARRAY(struct chain) chains;
    ARRAY(struct range) runs;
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
    free(spill->chains.items);
    free(spill->runs.items);
    free(spill);
}

bool spill_is_used(const struct spill *spill) {
    return spill->descriptor >= 0;
}

static int visit_chain(const struct stored_tallies *stored, tally_visitor *visitor, void *context) {
    const struct chain *chain = (const struct chain *)stored;
    struct {
        struct block_header header;
        struct tally tallies[SPILL_BLOCK_LIMIT];
    } block;
    for (struct place place = chain->last; place.count; place = block.header.previous) {
        int status =
            scratch_read(chain->spill->descriptor, &block, (place.count + 1U) * sizeof(struct tally), place.offset);
        if (status < 0)
            return status;
        visitor(context, block.tallies, place.count);
    }
    return 0;
}

static int reserve_run(struct spill *spill, size_t owners, uint64_t size) {
    if (spill->descriptor < 0 && (spill->descriptor = scratch_open(scratch_folder())) < 0)
        return spill->descriptor;
    if (!ARRAY_RESERVE(&spill->chains, owners) ||
        !ARRAY_PUSH(&spill->runs, (struct range){spill->size, spill->size + size}))
        return -ENOMEM;
    while (spill->chains.count < owners)
        spill->chains.items[spill->chains.count++] =
            (struct chain){.stored = {visit_chain}, .spill = spill, .min = INFINITY, .max = -INFINITY};
    spill->size += size;
    return 0;
}

void spill_begin_run(struct spill *spill, struct spill_run *run, size_t owners, size_t blocks, size_t tallies) {
    pthread_mutex_lock(&spill->lock);
    *run = (struct spill_run){.spill = spill, .offset = spill->size};
    run->status = reserve_run(spill, owners, (blocks + tallies) * sizeof(struct tally));
    spill->blocks += blocks;
    pthread_mutex_unlock(&spill->lock);
}

static void drain(struct spill_run *run) {
    if (run->status == 0)
        run->status = scratch_write(run->spill->descriptor, run->buffer.items, run->buffer.count, run->offset);
    run->offset += run->buffer.count;
    run->buffer.count = 0;
}

/* Makes the run's next block the chain's last, and returns its header. */
static struct block_header link_block(const struct spill_run *run, uint32_t owner, size_t count) {
    struct chain *chain = &run->spill->chains.items[owner];
    struct block_header header = {chain->last, owner, (uint32_t)count};
    chain->last = (struct place){(run->offset + run->buffer.count) & ((1ULL << 51) - 1), count & 0x1fff};
    return header;
}

static void write_block(struct spill_run *run, struct block_header header, const struct tally *tallies) {
    size_t size = header.count * sizeof *tallies;
    if (!ARRAY_RESERVE(&run->buffer, run->buffer.count + sizeof header + size)) {
        run->status = -ENOMEM;
        return;
    }
    memcpy(mempcpy(run->buffer.items + run->buffer.count, &header, sizeof header), tallies, size);
    run->buffer.count += sizeof header + size;
    if (run->buffer.count >= WRITE_SIZE)
        drain(run);
}

void spill_add_block(struct spill_run *run, uint32_t owner, const struct tally *tallies, size_t count) {
    if (run->status < 0)
        return;
    struct moments moments = {0};
    double min = INFINITY, max = -INFINITY;
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        moments_add(&moments, tally->value, tally->count);
        min = tally->value < min ? tally->value : min;
        max = tally->value > max ? tally->value : max;
    }
    pthread_mutex_lock(&run->spill->lock);
    struct chain *chain = &run->spill->chains.items[owner];
    moments_merge(&chain->moments, &moments);
    chain->min = min < chain->min ? min : chain->min;
    chain->max = max > chain->max ? max : chain->max;
    struct block_header header = link_block(run, owner, count);
    pthread_mutex_unlock(&run->spill->lock);
    write_block(run, header, tallies);
}

int spill_end_run(struct spill_run *run) {
    drain(run);
    free(run->buffer.items);
    return run->status;
}

/* Reads a run from its start, a header or a tally at a time. */
struct cursor {
    struct range unread;
    struct tally *buffer;
    size_t next, count, capacity;
};

/* NULL at the end of the run, or after a failure, which goes to `out`. */
static const void *cursor_peek(struct cursor *cursor, struct spill_run *out) {
    if (cursor->next == cursor->count && out->status == 0) {
        uint64_t left = (cursor->unread.end - cursor->unread.start) / sizeof(struct tally);
        cursor->next = 0;
        cursor->count = left < cursor->capacity ? left : cursor->capacity;
        if (left)
            out->status = scratch_read(out->spill->descriptor, cursor->buffer, cursor->count * sizeof(struct tally),
                                       cursor->unread.start);
        cursor->unread.start += cursor->count * sizeof(struct tally);
    }
    return cursor->next < cursor->count && out->status == 0 ? &cursor->buffer[cursor->next] : NULL;
}

static void regroup_chain(struct spill_run *out, struct cursor *cursors, size_t cursor_count, uint32_t owner) {
    struct tally tallies[SPILL_BLOCK_LIMIT];
    size_t count = 0;
    out->spill->chains.items[owner].last = (struct place){0};
    for (struct cursor *cursor = cursors; cursor < cursors + cursor_count; cursor++)
        for (const void *next; (next = cursor_peek(cursor, out));) {
            struct block_header header;
            memcpy(&header, next, sizeof header);
            if (header.owner != owner)
                break;
            for (cursor->next++; header.count-- && cursor_peek(cursor, out);) {
                tallies[count++] = cursor->buffer[cursor->next++];
                if (count == SPILL_BLOCK_LIMIT) {
                    write_block(out, link_block(out, owner, count), tallies);
                    count = 0;
                }
            }
        }
    if (count)
        write_block(out, link_block(out, owner, count), tallies);
}

/* With many series, each run holds a few tallies of each. Merging the runs saves a system call for every few. */
static int regroup(struct spill *spill) {
    size_t count = spill->runs.count, capacity = REGROUP_MEMORY / sizeof(struct tally) / count + 16;
    struct cursor *cursors = calloc(count, sizeof *cursors);
    struct tally *buffers = calloc(count * capacity, sizeof *buffers);
    struct spill_run out = {.spill = spill, .offset = spill->size, .status = cursors && buffers ? 0 : -ENOMEM};
    for (size_t run = 0; run < count && out.status == 0; run++)
        cursors[run] = (struct cursor){spill->runs.items[run], buffers + run * capacity, .capacity = capacity};
    for (uint32_t owner = 0; owner < spill->chains.count && out.status == 0; owner++)
        regroup_chain(&out, cursors, count, owner);
    free(cursors);
    free(buffers);
    return spill_end_run(&out);
}

int spill_hand_over(struct spill *spill, struct series *const *series) {
    bool scattered =
        spill->blocks > 4 * spill->chains.count && spill->size / sizeof(struct tally) < spill->blocks * SMALL_BLOCK;
    int status = scattered ? regroup(spill) : 0;
    for (size_t owner = 0; owner < spill->chains.count && status == 0; owner++) {
        const struct chain *chain = &spill->chains.items[owner];
        if (!chain->moments.count)
            continue;
        struct distribution *distribution = &series[owner]->measures.distribution;
        bool first = !distribution->moments.count;
        distribution->min = first ? chain->min : fmin(distribution->min, chain->min);
        distribution->max = first ? chain->max : fmax(distribution->max, chain->max);
        moments_merge(&distribution->moments, &chain->moments);
        status = distribution_add_stored(distribution, &chain->stored);
    }
    return status;
}
