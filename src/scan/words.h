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

/* Reads the digits that end at `end`, eight at most, without a branch. Returns how many they are. */
ALWAYS_INLINE unsigned word_digits_before(const char *end, uint64_t *number) {
    uint64_t digits = word_at(end - 8) ^ EACH_BYTE('0');
    uint64_t others = (((digits & EACH_BYTE(0x7f)) + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
    unsigned bits = (unsigned)__builtin_clzll(others | 1) + 1; /* 8 times the count, plus 1 unless it is 64 */
    digits &= ~(~0ULL >> (bits - 1) >> 1) & EACH_BYTE(0x0f);
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    *number = (digits * 10000 + (digits >> 32)) & 0xffffffff;
    return bits / 8;
}

#endif
