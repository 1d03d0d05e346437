/* From a function's address to its zone's name. Finding one takes no lock. */
#ifndef STINT_TAPS_FUNCTIONS_DIRECTORY_H
#define STINT_TAPS_FUNCTIONS_DIRECTORY_H

#include "record/probe.h"

struct directory_entry {
    uintptr_t function;            /* 0 in a free entry; set once */
    const struct probe_name *name; /* NULL where it has to be looked up again */
    size_t frame_words;            /* for stack_find_caller */
};

struct directory {
    size_t mask, count;
    struct directory_entry *entries;
};

#pragma GCC visibility push(hidden)
extern struct directory *directory;
extern const char filtered_out_marker;
#pragma GCC visibility pop

/* The name of every function that the filters leave out. */
#define FILTERED_OUT ((const struct probe_name *)&filtered_out_marker)

/* The function's entry, or the free one where it belongs. */
static inline struct directory_entry *directory_entry(const struct directory *within, uintptr_t function) {
    for (size_t at = function * UINT64_C(0x9e3779b97f4a7c15) >> 32;; at++) {
        struct directory_entry *entry = &within->entries[at & within->mask];
        uintptr_t known = LOAD(entry->function);
        if (!UNLIKELY(known != function) || !known)
            return entry;
    }
}

/* NULL if the function is new. */
static inline const struct probe_name *directory_find(uintptr_t function) {
    const struct directory_entry *entry = directory_entry(LOAD(directory), function);
    return LOAD(entry->function) == function ? LOAD(entry->name) : NULL;
}

static inline size_t *directory_frame_words(uintptr_t function) {
    struct directory_entry *entry = directory_entry(LOAD(directory), function);
    return LOAD(entry->function) == function ? &entry->frame_words : NULL;
}

/* Names a new function; NULL when the arena is full. The recorder must have started. Keeps errno. */
const struct probe_name *directory_add(uintptr_t function);
/* From now on it is FILTERED_OUT. */
void directory_leave_out(uintptr_t function);

#endif
