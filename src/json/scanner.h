/* What the scanner's files share. */
#ifndef STINT_JSON_SCANNER_H
#define STINT_JSON_SCANNER_H

#include "json/json.h"

#ifdef __SSE2__
#include <emmintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

#define JSON_TOO_DEEP "the JSON is nested deeper than the limit of 4096"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

/* Every CPU that we build for has vectors of 16 bytes, so nothing is chosen at run time. */
typedef unsigned char json_vector __attribute__((vector_size(16)));
typedef signed char json_matches __attribute__((vector_size(16)));

static inline json_vector json_load(const char *bytes) {
    json_vector vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/* A bit for each byte that matched. */
static inline uint64_t json_bits(json_matches matches) {
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)matches);
#elif defined(__ARM_NEON)
    uint8x16_t bits = (uint8x16_t)matches & (uint8x16_t){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
#else
    uint64_t bits = 0;
    for (int index = 0; index < 16; index++)
        bits |= (uint64_t)(matches[index] & 1) << index;
    return bits;
#endif
}

/* Reads more of a stream, keeping the bytes from `at` on, which may move. False if there is no more. */
bool json_refill(struct json *json);

/* Brings `length` bytes from `at` on to hand, if the input has them. */
static inline void json_have(struct json *json, size_t length) {
    while ((size_t)(json->end - json->at) < length && json_refill(json))
        continue;
}

/* Fails with `problem`, or for being cut short if `place` is the end of the input. */
bool json_fail_at(struct json *json, const char *place, const char *problem);

/* Moves to the next byte that is not white space and returns it, or returns -1 at the end. */
int json_pass_space(struct json *json);

static inline int json_look(struct json *json) {
    if (LIKELY(json->at < json->end && (unsigned char)*json->at > ' '))
        return (unsigned char)*json->at;
    if (json->end - json->at > 1 && json->at[0] == ' ' && (unsigned char)json->at[1] > ' ')
        return (unsigned char)*++json->at;
    return json_pass_space(json);
}

/* Of the word for NaN or an infinity that starts at `at`, or 0. */
size_t json_non_finite_length(struct json *json);

/* Takes the number that starts at `at`. */
bool json_take_number(struct json *json, struct json_text *raw);

/* Passes over the string or container that starts at `at`. */
bool json_skip_blocks(struct json *json);

#endif
