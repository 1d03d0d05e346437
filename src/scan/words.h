/* Eight bytes of text at a time, in an ordinary register. */
#ifndef STINT_SCAN_WORDS_H
#define STINT_SCAN_WORDS_H

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte of a word must be its lowest");

#define EACH_BYTE(byte) (0x0101010101010101ULL * (byte))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE uint64_t word_at(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Every bit of the result depends on every bit of both. */
ALWAYS_INLINE uint64_t word_mix(uint64_t left, uint64_t right) {
    unsigned __int128 product = (unsigned __int128)left * right;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#endif
