#include "scan/engine/vector.h"

static bool is_window_of_literal(struct span text, size_t at, const struct filter *filter) {
    for (const struct literal *literal = filter->literals; literal < filter->literals + filter->count; literal++)
        if (text.bytes[at] == literal->text.bytes[literal->window] && at >= literal->window &&
            at - literal->window + literal->text.length <= text.length &&
            memcmp(text.bytes + at - literal->window, literal->text.bytes, literal->text.length) == 0)
            return true;
    return false;
}

/* Writes four at a time whether or not they are there, since a loop for each bit would mispredict in every block. */
ALWAYS_INLINE uint32_t *list_bits(uint64_t bits, size_t base, uint32_t *out) {
    uint32_t *end = out + __builtin_popcountll(bits);
    do {
#pragma GCC unroll 4
        for (int step = 0; step < 4; step++) {
            *out++ = (uint32_t)base + (uint32_t)__builtin_ctzll(bits | 1ULL << 63);
            bits &= bits - 1;
        }
    } while (bits);
    return end;
}

#if defined(__x86_64__)
#include <immintrin.h>

#define PATH(name) avx512_##name
#define PATH_NAME "AVX-512"
#define WIDTH 64
#define TARGET __attribute__((target("avx512bw,avx512vbmi,avx512vbmi2,bmi,popcnt")))

static bool avx512_supported(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
           __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("bmi");
}

TARGET static inline uint64_t avx512_equal(const char *block, char byte) {
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(block), _mm512_set1_epi8(byte));
}

/* One comparison for three: the permutation finds each suspect by its low six bits. */
TARGET static inline bool avx512_may_be_dirty(const char *block) {
    static const uint8_t suspects[64] = {['\r'] = '\r', ['\033'] = '\033', [0xc2 % 64] = 0xc2};
    __m512i bytes = _mm512_loadu_si512(block);
    return _mm512_cmpeq_epi8_mask(_mm512_permutexvar_epi8(bytes, _mm512_loadu_si512(suspects)), bytes);
}

TARGET static inline uint64_t avx512_candidates(const char *block, const struct filter *filter) {
    __m512i literals = _mm512_set1_epi8(-1);
#pragma GCC unroll 4
    for (int place = 0; place < FILTER_WINDOW; place++) {
        const uint8_t *table = filter->seven_bits[place];
        literals &= _mm512_permutex2var_epi8(_mm512_loadu_si512(table), _mm512_loadu_si512(block + place),
                                             _mm512_loadu_si512(table + 64));
    }
    return _mm512_test_epi8_mask(literals, literals);
}

TARGET static inline uint32_t *avx512_list_bits(uint64_t bits, size_t base, uint32_t *out) {
    const __m512i rising =
        _mm512_set_epi64(0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
                         0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    /* The form that zeroes the rest would wait, on AMD's cores, for the block before. */
    __m512i places = _mm512_mask_compress_epi8(rising, bits, rising), bases = _mm512_set1_epi32((int)base);
    uint32_t *end = out + __builtin_popcountll(bits);
    do {
        _mm512_storeu_si512(out, _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(places)), bases));
        places = _mm512_alignr_epi32(places, places, 4);
        out += 16;
    } while (out < end);
    return end;
}

#include "scan/engine/vector_loops.h"

#define avx2_list_bits list_bits
#define avx2_may_be_dirty(block) true
#define PATH(name) avx2_##name
#define PATH_NAME "AVX2"
#define WIDTH 32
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

TARGET static inline __m256i avx2_look_up(const uint8_t *table, __m256i indices) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table)),
                               indices & _mm256_set1_epi8(15));
}

TARGET static inline uint64_t avx2_candidates(const char *block, const struct filter *filter) {
    uint64_t none = 0;
#pragma GCC unroll 4
    for (int at = 0; at < VECTOR_BLOCK; at += WIDTH) {
        __m256i literals = _mm256_set1_epi8(-1);
#pragma GCC unroll 4
        for (int place = 0; place < FILTER_WINDOW; place++) {
            __m256i bytes = _mm256_loadu_si256((const void *)(block + at + place));
            literals &= avx2_look_up(filter->low_halves[place], bytes) &
                        avx2_look_up(filter->high_halves[place], _mm256_srli_epi16(bytes, 4));
        }
        none |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(literals, _mm256_setzero_si256())) << at;
    }
    return ~none;
}

#include "scan/engine/vector_loops.h"

#elif defined(__aarch64__)
#include <arm_neon.h>

#define neon_list_bits list_bits
#define neon_may_be_dirty(block) true
#define PATH(name) neon_##name
#define PATH_NAME "NEON"
#define WIDTH 16
#define TARGET

static bool neon_supported(void) {
    return true;
}

/* NEON cannot gather a bit from each byte, so each keeps its own bit and neighbours are added up. */
static inline uint64_t neon_gather(uint8x16_t *quarters) {
#pragma GCC unroll 4
    for (int quarter = 0; quarter < 4; quarter++)
        quarters[quarter] &= vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(quarters[0], quarters[1]), vpaddq_u8(quarters[2], quarters[3]));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

static inline uint64_t neon_equal(const char *block, char byte) {
    uint8x16_t quarters[4];
#pragma GCC unroll 4
    for (int quarter = 0; quarter < 4; quarter++)
        quarters[quarter] = vceqq_u8(vld1q_u8((const uint8_t *)block + WIDTH * quarter), vdupq_n_u8((uint8_t)byte));
    return neon_gather(quarters);
}

static inline uint64_t neon_candidates(const char *block, const struct filter *filter) {
    uint8x16_t quarters[4];
#pragma GCC unroll 4
    for (int quarter = 0; quarter < 4; quarter++) {
        uint8x16_t literals = vdupq_n_u8(0xff);
#pragma GCC unroll 4
        for (int place = 0; place < FILTER_WINDOW; place++) {
            uint8x16_t bytes = vld1q_u8((const uint8_t *)block + WIDTH * quarter + place);
            literals &= vqtbl1q_u8(vld1q_u8(filter->low_halves[place]), bytes & 15) &
                        vqtbl1q_u8(vld1q_u8(filter->high_halves[place]), bytes >> 4);
        }
        quarters[quarter] = vtstq_u8(literals, literals);
    }
    return neon_gather(quarters);
}

#include "scan/engine/vector_loops.h"
#endif

#define portable_list_bits list_bits
#define portable_may_be_dirty(block) true
#define PATH(name) portable_##name
#define PATH_NAME "portable"
#define WIDTH 16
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

static inline uint64_t portable_candidates(const char *block, const struct filter *filter) {
    uint64_t bits = 0;
    for (int at = 0; at < VECTOR_BLOCK; at++) {
        uint8_t literals = 0xff;
        for (int place = 0; place < FILTER_WINDOW; place++) {
            uint8_t byte = (uint8_t)block[at + place];
            literals &= filter->low_halves[place][byte % 16] & filter->high_halves[place][byte / 16];
        }
        bits |= (uint64_t)(literals != 0) << at;
    }
    return bits;
}

#include "scan/engine/vector_loops.h"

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
