/*
 * Matches a POSIX extended regex as regexec does in the C locale, with GNU's escapes. regexec itself would use the
 * program's heap, which --heap counts, and whose allocator may be the very caller. For one thread at a time.
 */
#ifndef STINT_TAPS_CALLS_MATCHER_H
#define STINT_TAPS_CALLS_MATCHER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct matcher {
    struct matcher_step *steps;
    size_t count;
    uint64_t round;
};

/* The pattern must be one that name_filter_compile accepts. False if memory is short. */
bool matcher_compile(struct matcher *matcher, const char *pattern);
bool matcher_finds(struct matcher *matcher, const char *text);
void matcher_free(struct matcher *matcher);

#endif
