/* Eight bytes of text at a time, in an ordinary register. */
#ifndef STINT_SCAN_WORDS_H
#define STINT_SCAN_WORDS_H

#include <stdbool.h>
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

/* For texts too short to be worth a call of memcmp. The last piece that it compares overlaps the one before. */
ALWAYS_INLINE bool bytes_equal(const char *left, const char *right, size_t length) {
    if (length < 4)
        return !length ||
               (left[0] == right[0] && left[length / 2] == right[length / 2] && left[length - 1] == right[length - 1]);
    if (length < 8)
        return memcmp(left, right, 4) == 0 && memcmp(left + length - 4, right + length - 4, 4) == 0;
    uint64_t differences = word_at(left + length - 8) ^ word_at(right + length - 8);
    for (size_t at = 0; at + 8 < length; at += 8)
        differences |= word_at(left + at) ^ word_at(right + at);
    return !differences;
}

/* Every bit of the result depends on every bit of both. */
ALWAYS_INLINE uint64_t word_mix(uint64_t left, uint64_t right) {
    unsigned __int128 product = (unsigned __int128)left * right;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#endif
