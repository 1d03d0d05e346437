#include "scan/vector.h"

#include "scan/words.h"

static inline bool starts_with_literal(struct span text, const struct filter *filter) {
    for (const struct literal *literal = filter->literals; literal < filter->literals + filter->count; literal++)
        if (literal->text.length <= text.length && text.bytes[0] == literal->text.bytes[0] &&
            memcmp(text.bytes, literal->text.bytes, literal->text.length) == 0)
            return true;
    return false;
}

#if defined(__x86_64__)
#include <immintrin.h>

#define PATH(name) avx512_##name
#define PATH_NAME "AVX-512"
#define TARGET __attribute__((target("avx512bw,bmi,popcnt")))

static bool avx512_supported(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("bmi");
}

TARGET static inline uint64_t avx512_equal(const char *block, char byte) {
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(block), _mm512_set1_epi8(byte));
}

#include "scan/vector_loops.h"

#define PATH(name) avx2_##name
#define PATH_NAME "AVX2"
#define TARGET __attribute__((target("avx2,bmi,popcnt")))

static bool avx2_supported(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}

TARGET static inline uint64_t avx2_equal(const char *block, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)block), wanted);
    __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(block + 32)), wanted);
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

#include "scan/vector_loops.h"

#elif defined(__aarch64__)
#include <arm_neon.h>

#define PATH(name) neon_##name
#define PATH_NAME "NEON"
#define TARGET

static bool neon_supported(void) {
    return true;
}

/* NEON cannot gather a bit from each byte, so each keeps its own bit and neighbours are added up. */
static inline uint64_t neon_equal(const char *block, char byte) {
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    uint8x16_t quarters[4];
    for (int quarter = 0; quarter < 4; quarter++)
        quarters[quarter] =
            vandq_u8(vceqq_u8(vld1q_u8((const uint8_t *)block + 16 * quarter), vdupq_n_u8((uint8_t)byte)), bits);
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(quarters[0], quarters[1]), vpaddq_u8(quarters[2], quarters[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

#include "scan/vector_loops.h"
#endif

#define PATH(name) portable_##name
#define PATH_NAME "portable"
#define TARGET

static bool portable_supported(void) {
    return true;
}

static inline uint64_t portable_equal(const char *block, char byte) {
    uint64_t bits = 0;
    for (int at = 0; at < VECTOR_BLOCK; at += 8) {
        uint64_t differences = word_at(block + at) ^ EACH_BYTE((uint8_t)byte);
        uint64_t zeros = ~(((differences & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f)) | differences) & EACH_BYTE(0x80);
        bits |= (zeros * 0x0002040810204081 >> 56) << at; /* the product gathers the eight top bits */
    }
    return bits;
}

#include "scan/vector_loops.h"

const struct vector_path *const vector_paths[] = {
#if defined(__x86_64__)
    &avx512_path, &avx2_path,
#elif defined(__aarch64__)
    &neon_path,
#endif
    &portable_path, NULL};

const struct vector_path *vector_best(void) {
    const struct vector_path *const *path = vector_paths;
    while (path[1] && !(*path)->supported())
        path++;
    return *path;
}
