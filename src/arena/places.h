/*
 * A zone is named after code by having a place as its detail. A place is a name of KIND_TEXT whose `address` is one
 * in a module's file, whose `text` is a remark such as a loop's schedule, and whose own detail is the module: a name
 * with the file's path, and the file's stamp as its `address`. A zone with no text of its own is the function there.
 */
#ifndef STINT_ARENA_PLACES_H
#define STINT_ARENA_PLACES_H

#include "base/hash.h"

#include <sys/stat.h>

/* Tells a file from the one that a later build puts in its place. */
static inline uint64_t module_stamp(const struct stat *file) {
    uint64_t changed = hash_combine((uint64_t)file->st_mtim.tv_sec, (uint64_t)file->st_mtim.tv_nsec);
    return hash_combine(hash_combine(changed, (uint64_t)file->st_size), file->st_ino);
}

struct place {
    const char *module;
    uint64_t stamp, address;
    bool is_function; /* the address is a function's entry, not a statement within one */
};

#endif
