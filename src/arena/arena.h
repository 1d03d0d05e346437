/* The recorder's memory: one mapping that only grows. All processes under one `stint run` share it. */
#ifndef STINT_ARENA_ARENA_H
#define STINT_ARENA_ARENA_H

#include "arena/header.h"
#include "os/shared_file.h"

#define ARENA_VARIABLE "STINT_RUN_ARENA" /* TOKEN:PATH */
#define ARENA_FILE_NAME "stint-arena"

struct arena {
    struct arena_header *header;
    size_t size; /* the most that it may grow to */
    struct mapping_growth growth;
};

/* Each returns 0 or a negative errno. */
int arena_create_private(struct arena *arena);
/* In a file with no name, whose descriptor goes to `*file`. */
int arena_create_shared(struct arena *arena, uint64_t token, int *file);
/* Maps another process's arena; -EPROTO if it is none, or has another layout. */
int arena_open(struct arena *arena, const char *path, bool writable);
void arena_close(struct arena *arena);

/* The path in TOKEN:PATH. NULL if `value` is, or has another form. */
const char *arena_parse_variable(const char *value, uint64_t *token);

/* Zeroed and aligned to a cache line; NULL when the arena is full. Keeps errno. */
void *arena_allocate(struct arena *arena, size_t size);

/* For readers: the record at `offset`, or NULL if `size` bytes there are not within what has been allocated. */
const void *arena_view(struct arena *arena, uint64_t offset, size_t size);

static inline arena_offset arena_offset_of(const struct arena *arena, const void *record) {
    return record ? (arena_offset)((const char *)record - (const char *)arena->header) : 0;
}

/* For the writer, who trusts its own offsets. */
static inline void *arena_at(const struct arena *arena, arena_offset offset) {
    return offset ? (char *)arena->header + offset : NULL;
}

#endif
