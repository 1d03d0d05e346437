#include "scan/input/chunk.h"

#include "scan/engine/batch.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * A chunk and what is made of it stay in a core's own cache. The first holds all of the head. The size is no power of
 * two, or the parts that vector lanes work on side by side would all fall into one set of the cache.
 */
enum { CHUNK_SIZE = 250 << 10, OVERLAP = 2 << 10 };

void chunk_source_open(struct chunk_source *source, struct input *input, const char *name, bool quoted) {
    *source = (struct chunk_source){
        .lock = PTHREAD_MUTEX_INITIALIZER, .made = EVENT_COUNT_ZERO, .input = input, .name = name, .quoted = quoted};
    source->seekable = input_extent(input, &source->extent);
}

void chunk_source_close(struct chunk_source *source) {
    free(source->remainder.items);
    for (size_t index = 0; index < CHUNKS_AHEAD; index++)
        free(source->ahead[index].buffer.items);
}

void chunk_source_stop(struct chunk_source *source) {
    pthread_mutex_lock(&source->lock);
    source->stopped = true;
    pthread_mutex_unlock(&source->lock);
    event_count_raise(&source->made, UINT64_MAX);
}

size_t chunk_source_estimate(const struct chunk_source *source) {
    if (source->seekable)
        return (source->extent.end - source->extent.start + CHUNK_SIZE - 1) / CHUNK_SIZE;
    return input_head(source->input).length < HEAD_SIZE ? 1 : SIZE_MAX;
}

/* Makes room for `size` bytes at the start of the buffer, and returns that start. */
static char *reserve(struct chunk *chunk, size_t size) {
    if (!ARRAY_RESERVE(&chunk->buffer, size + 2 * BATCH_PADDING + 1)) {
        chunk->status = error_no_memory(&chunk->error);
        return NULL;
    }
    memset(chunk->buffer.items, '\n', BATCH_PADDING);
    return chunk->buffer.items + BATCH_PADDING;
}

static void set_text(struct chunk *chunk, char *start, char *end) {
    if (end > start && end[-1] != '\n')
        *end++ = '\n';
    memset(end, 0, BATCH_PADDING);
    chunk->text = start;
    chunk->length = (size_t)(end - start);
}

/* Adds `size` bytes to the `*filled` that were read from `offset`. False at the end of the file or a failure. */
static bool read_more(const struct chunk_source *source, struct chunk *chunk, uint64_t offset, size_t *filled,
                      size_t size) {
    size_t wanted = *filled + size;
    char *bytes = reserve(chunk, wanted);
    if (!bytes)
        return false;
    ssize_t length;
    do
        length = TEMP_FAILURE_RETRY(
            pread(source->extent.descriptor, bytes + *filled, wanted - *filled, (off_t)(offset + *filled)));
    while (length > 0 && (*filled += (size_t)length) < wanted);
    if (length < 0)
        chunk->status = error_system(&chunk->error, errno, "cannot read %s", source->name);
    else if (length == 0 && offset + *filled < source->extent.end)
        chunk->status = error_at(&chunk->error, EIO, source->name, 0,
                                 "the file shrank during the scan; scan a copy, or wait until nothing writes to it");
    return length > 0;
}

/*
 * Guesses at which line a record starts. A lone quote before a separator ends a cell, which began on an earlier line
 * if no quote came before it. A wrong guess only costs time, since the chunk is then parsed again in its turn.
 */
static char *skip_to_record(char *line, const char *limit) {
    for (char *at = line; at < limit && (at = memchr(at, '"', (size_t)(limit - at))) && ++at < limit; at++) {
        if (*at == '"')
            continue;
        if (!strchr(",;\t|\r\n", *at) || !(at = memchr(at, '\n', (size_t)(limit - at))))
            break;
        line = at + 1;
    }
    return line;
}

/*
 * Where two chunks meet, given the first line that starts in a part of the file and its offset. Both must come to the
 * same answer, so it depends only on the part's first OVERLAP bytes, which both have read.
 */
static char *find_cut(const struct chunk_source *source, char *line, uint64_t offset) {
    uint64_t limit = offset - (offset - source->extent.start) % CHUNK_SIZE + OVERLAP;
    limit = limit < source->extent.end ? limit : source->extent.end;
    return source->quoted && offset < limit ? skip_to_record(line, line + (limit - offset)) : line;
}

/* A chunk has the lines that start in its part of the file, so it reads from a byte early to the end of its last. */
static void read_part(const struct chunk_source *source, struct chunk *chunk) {
    size_t early = chunk->number > 0, filled = 0;
    uint64_t offset = source->extent.start + chunk->number * CHUNK_SIZE - early;
    size_t own = source->extent.end - offset < CHUNK_SIZE + early ? source->extent.end - offset : CHUNK_SIZE + early;
    chunk->position = offset + own;
    bool more = read_more(source, chunk, offset, &filled, own + OVERLAP);
    if (chunk->status < 0)
        return;
    char *bytes = chunk->buffer.items + BATCH_PADDING;
    const char *before = early ? memchr(bytes, '\n', own - 1) : bytes - 1;
    if (!before)
        return;
    size_t start = (size_t)(before + 1 - bytes), searched = own - 1;
    char *last;
    while (!(last = memchr(bytes + searched, '\n', filled - searched)) && more && filled - own < LINE_LENGTH_LIMIT) {
        searched = filled;
        more = read_more(source, chunk, offset, &filled, CHUNK_SIZE);
        if (chunk->status < 0)
            return;
        bytes = chunk->buffer.items + BATCH_PADDING;
    }
    set_text(chunk, early ? find_cut(source, bytes + start, offset + start) : bytes,
             last ? find_cut(source, last + 1, offset + (size_t)(last + 1 - bytes)) : bytes + filled);
}

static void read_stream(struct chunk_source *source, struct chunk *chunk) {
    size_t filled = source->remainder.count;
    size_t size = chunk_source_estimate(source) == 1 ? input_head(source->input).length + 1 : CHUNK_SIZE;
    char *bytes = reserve(chunk, filled + size), *last = NULL;
    if (bytes && filled)
        memcpy(bytes, source->remainder.items, filled);
    while (bytes && !last && !source->exhausted) {
        ssize_t length = input_read(source->input, bytes + filled, size, &chunk->error);
        if (length < 0) {
            chunk->status = (int)length;
            return;
        }
        filled += (size_t)length;
        source->exhausted = (size_t)length < size;
        last = source->exhausted ? NULL : memrchr(bytes + filled - size, '\n', size);
        source->exhausted |= !last && filled > LINE_LENGTH_LIMIT;
        if (!last && !source->exhausted)
            bytes = reserve(chunk, filled + size);
    }
    if (!bytes)
        return;
    char *end = last ? last + 1 : bytes + filled;
    source->remainder.count = (size_t)(bytes + filled - end);
    if (!ARRAY_RESERVE(&source->remainder, source->remainder.count + 1)) {
        chunk->status = error_no_memory(&chunk->error);
        return;
    }
    memcpy(source->remainder.items, end, source->remainder.count);
    chunk->position = input_position(source->input);
    set_text(chunk, bytes, end);
}

/* Only a chunk that grew to take in a long line can hold one past the limit. It is cut off before that line. */
static void check_line_lengths(struct chunk *chunk) {
    struct span rest = {chunk->text, chunk->length}, line;
    while (rest.length > LINE_LENGTH_LIMIT && span_take_line(&rest, &line))
        if (line.length >= LINE_LENGTH_LIMIT) {
            chunk->length = (size_t)(line.bytes - chunk->text);
            chunk->too_long = true;
            return;
        }
}

static void make_chunk(struct chunk_source *source, struct chunk *chunk, uint64_t number) {
    chunk->number = number;
    chunk->length = 0;
    chunk->status = 0;
    chunk->too_long = false;
    if (source->seekable)
        read_part(source, chunk);
    else
        read_stream(source, chunk);
    if (chunk->length)
        check_line_lengths(chunk);
    else if ((chunk->text = reserve(chunk, 0)))
        set_text(chunk, chunk->text, chunk->text);
}

/* Called and left with the lock held. It makes chunks until the others have enough, or there are no more. */
static void produce(struct chunk_source *source) {
    while (!source->exhausted && !source->stopped && source->made_count - source->next_number < CHUNKS_AHEAD) {
        struct chunk *chunk = &source->ahead[source->made_count % CHUNKS_AHEAD];
        pthread_mutex_unlock(&source->lock);
        make_chunk(source, chunk, source->made_count);
        source->exhausted |= chunk->status < 0;
        pthread_mutex_lock(&source->lock);
        source->made_count++;
        event_count_raise(&source->made, source->exhausted ? UINT64_MAX : source->made_count);
    }
}

static bool take_made(struct chunk_source *source, struct chunk *chunk, bool producer) {
    pthread_mutex_lock(&source->lock);
    if (producer)
        produce(source);
    while (source->next_number == source->made_count && source->made.value != UINT64_MAX && !source->stopped) {
        uint64_t wanted = source->next_number + 1;
        pthread_mutex_unlock(&source->lock);
        event_count_await(&source->made, wanted);
        pthread_mutex_lock(&source->lock);
    }
    bool more = !source->stopped && source->next_number < source->made_count;
    if (more) {
        struct chunk *made = &source->ahead[source->next_number++ % CHUNKS_AHEAD], used = *chunk;
        *chunk = *made;
        *made = used;
    }
    pthread_mutex_unlock(&source->lock);
    return more;
}

bool chunk_next(struct chunk_source *source, struct chunk *chunk, bool producer) {
    if (!source->seekable)
        return take_made(source, chunk, producer);
    pthread_mutex_lock(&source->lock);
    uint64_t number = source->next_number++;
    bool more = !source->stopped && number < chunk_source_estimate(source);
    pthread_mutex_unlock(&source->lock);
    if (more)
        make_chunk(source, chunk, number);
    return more;
}

bool chunk_prepend(struct chunk *chunk, struct span before) {
    size_t start = chunk->length ? (size_t)(chunk->text - chunk->buffer.items) : 0;
    char *bytes = reserve(chunk, before.length + chunk->length);
    if (!bytes)
        return false;
    memmove(bytes + before.length, chunk->buffer.items + start, chunk->length);
    memcpy(bytes, before.bytes, before.length);
    set_text(chunk, bytes, bytes + before.length + chunk->length);
    return true;
}
