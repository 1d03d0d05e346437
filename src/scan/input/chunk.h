/* Cuts an input into chunks of whole lines. Threads read a plain file side by side, and one of them decodes anything
 * else ahead for all. */
#ifndef STINT_SCAN_INPUT_CHUNK_H
#define STINT_SCAN_INPUT_CHUNK_H

#include "base/memory.h"
#include "scan/engine/event_count.h"
#include "scan/input/input.h"

enum { CHUNKS_AHEAD = 4 };

/* One thread's. All zeros is an empty one; release it with free(chunk.buffer.items). */
struct chunk {
    uint64_t number;
    uint64_t position; /* in the source, for the progress bar */
    char *text;        /* each line ends with LF, and BATCH_PADDING bytes on both sides are readable */
    size_t length;
    int status; /* a failure to report in the chunk's turn */
    bool too_long;
    struct error error;
    ARRAY(char) buffer;
};

struct chunk_source {
    pthread_mutex_t lock;
    struct input *input;
    const char *name;
    struct input_extent extent;
    bool seekable;
    bool quoted;    /* a record may go on over several lines, inside quotes */
    bool exhausted; /* only the producer knows */
    bool stopped;
    uint64_t next_number;
    struct chunk ahead[CHUNKS_AHEAD]; /* by number, round and round */
    struct event_count made;          /* UINT64_MAX once no more will be */
    uint64_t made_count;
    ARRAY(char) remainder; /* the start of a line, left by the chunk before */
};

void chunk_source_open(struct chunk_source *source, struct input *input, const char *name, bool quoted);
void chunk_source_close(struct chunk_source *source);
/* Gives no more chunks. */
void chunk_source_stop(struct chunk_source *source);
/* At most so many chunks are left, or SIZE_MAX where that is unknown. */
size_t chunk_source_estimate(const struct chunk_source *source);

/* False at the end. Exactly one thread is the `producer`, so that a decoder's state stays in one core's cache. */
bool chunk_next(struct chunk_source *source, struct chunk *chunk, bool producer);

/* Puts `before` in front of the chunk's text. False when memory is short. */
bool chunk_prepend(struct chunk *chunk, struct span before);

#endif
