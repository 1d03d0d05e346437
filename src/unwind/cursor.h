/* Reading DWARF's encodings of numbers, within bounds. */
#ifndef STINT_UNWIND_CURSOR_H
#define STINT_UNWIND_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* After a failure it is at its end, and gives zeros. */
struct cursor {
    const uint8_t *at, *end;
    uintptr_t end_address; /* in the target */
    bool failed;
};

static inline uint64_t cursor_fail(struct cursor *cursor) {
    cursor->at = cursor->end;
    cursor->failed = true;
    return 0;
}

static inline uintptr_t cursor_address(const struct cursor *cursor) {
    return cursor->end_address - (uintptr_t)(cursor->end - cursor->at);
}

/* Takes the next bytes as a cursor of their own. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size) {
    if (size > (uint64_t)(cursor->end - cursor->at))
        size = cursor_fail(cursor);
    cursor->at += size;
    return (struct cursor){cursor->at - size, cursor->at, cursor_address(cursor), cursor->failed};
}

static inline uint64_t cursor_unsigned(struct cursor *cursor, unsigned size) {
    if (size > (size_t)(cursor->end - cursor->at))
        return cursor_fail(cursor);
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)*cursor->at++ << 8 * i;
    return value;
}

static inline int64_t cursor_signed(struct cursor *cursor, unsigned size) {
    unsigned spare_bits = (64 - 8 * size) % 64;
    return (int64_t)(cursor_unsigned(cursor, size) << spare_bits) >> spare_bits;
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && byte & 0x40 && shift < 57 ? value | UINT64_MAX << (shift + 7) : value;
    }
    return cursor_fail(cursor);
}

static inline uint64_t cursor_uleb(struct cursor *cursor) {
    return cursor_leb128(cursor, false);
}

static inline int64_t cursor_sleb(struct cursor *cursor) {
    return (int64_t)cursor_leb128(cursor, true);
}

#endif
