#include "scan/engine/vector.h"

#include "base/memory.h"

static bool is_window_of_literal(struct span text, size_t at, const struct filter *filter) {
    for (const struct literal *literal = filter->literals; literal < filter->literals + filter->count; literal++)
        if (text.bytes[at] == literal->text.bytes[literal->window] && at >= literal->window &&
            at - literal->window + literal->text.length <= text.length &&
            memcmp(text.bytes + at - literal->window, literal->text.bytes, literal->text.length) == 0)
            return true;
    return false;
}

void key_endings_add(struct key_endings *endings, struct span key) {
    struct key_ending *ending = &endings->items[endings->count++];
    *ending = (struct key_ending){0};
    for (size_t place = KEY_ENDING_LENGTH; place-- && key.length--;) {
        ending->counts[place] = UINT64_MAX;
        for (int bit = 0; bit < 4; bit++)
            ending->bits[place][bit] = key.bytes[key.length] >> bit & 1 ? UINT64_MAX : 0;
    }
}

/* Whether only blanks stand between `at` and the start of its cell. */
static bool starts_cell(struct span text, size_t at, char delimiter) {
    while (at && text.bytes[at - 1] != delimiter && is_blank(text.bytes[at - 1]))
        at--;
    return !at || text.bytes[at - 1] == delimiter || text.bytes[at - 1] == '\n';
}

/* The same for the end. A CR is always part of a line end. */
ALWAYS_INLINE bool ends_cell(struct span text, size_t at, char delimiter) {
    while (at < text.length && text.bytes[at] != delimiter && is_blank(text.bytes[at]))
        at++;
    return at == text.length || text.bytes[at] == delimiter || text.bytes[at] == '\n' || text.bytes[at] == '\r';
}

/* Fills `last` with what follows the whole blocks, and then zeros. Returns the number of whole blocks. */
static size_t copy_last_block(struct span text, char *last) {
    size_t whole = text.length / VECTOR_BLOCK;
    memcpy(memset(last, 0, VECTOR_BLOCK), text.bytes + whole * VECTOR_BLOCK, text.length % VECTOR_BLOCK);
    return whole;
}

/* On x86, GCC leaves long chains of vector instructions in the order of the source, and a core cannot overlap them. */
#if defined(__x86_64__) && !defined(__clang__)
#define INTERLEAVED __attribute__((optimize("schedule-insns", "sched-pressure")))
#else
#define INTERLEAVED
#endif

/* Sets each bit that has an odd number of set bits at or below it, in a word or in each lane of a vector. */
#define PREFIX_XOR(bits)                                                                         \
    ((bits) ^= (bits) << 1, (bits) ^= (bits) << 2, (bits) ^= (bits) << 4, (bits) ^= (bits) << 8, \
     (bits) ^= (bits) << 16, (bits) ^= (bits) << 32)

#if defined(__x86_64__)
#include <immintrin.h>

/* A product without carries. */
__attribute__((target("pclmul"))) static inline uint64_t x86_prefix_xor(uint64_t bits) {
    return (uint64_t)_mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0));
}

#define PATH(name) avx512_##name
#define PATH_NAME "AVX-512"
#define WIDTH 64
#define TARGET __attribute__((target("avx512bw,avx512vbmi,avx512vbmi2,gfni,bmi,popcnt,pclmul")))
#define WORD_PREFIX_XOR(bits) ((bits) = x86_prefix_xor(bits))
#define LOWEST_BIT _tzcnt_u64
#define ANY(words) _mm512_test_epi64_mask((__m512i)(words), (__m512i)(words))

static bool avx512_supported(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
           __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("gfni") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("pclmul");
}

TARGET static inline uint64_t avx512_equal(const char *block, char byte) {
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(block), _mm512_set1_epi8(byte));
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

TARGET static inline uint32_t *avx512_list_bits(const uint64_t *word, size_t base, uint32_t *out) {
    const __m512i rising =
        _mm512_set_epi64(0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
                         0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    /* The form that zeroes the rest would wait, on AMD's cores, for the block before. */
    __m512i places = _mm512_mask_compress_epi8(rising, *word, rising), bases = _mm512_set1_epi32((int)base);
    uint32_t *end = out + __builtin_popcountll(*word);
    do {
        _mm512_storeu_si512(out, _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(places)), bases));
        places = _mm512_alignr_epi32(places, places, 4);
        out += 16;
    } while (out < end);
    return end;
}

/*
 * As in vector_json.h. An affine map transposes the bits of each eight bytes, which it takes from last to first. Each
 * block's bytes are then put in order, and the square of words is transposed.
 */
#define HAS_OWN_TRANSPOSE
TARGET ALWAYS_INLINE void avx512_transpose(const char *const *blocks, void *transposed) {
    const __v8du lanes = {0, 1, 2, 3, 4, 5, 6, 7}, order = lanes * EACH_BYTE(1) + 0x3830282018100800;
    const __m512i reversed = _mm512_broadcast_i32x4(_mm_set_epi64x(0x08090a0b0c0d0e0f, 0x0001020304050607));
    const __m512i each_bit = _mm512_set1_epi64((int64_t)0x8040201008040201);
    __m512i *words = transposed;
#pragma GCC unroll 8
    for (int at = 0; at < 8; at++) {
        __m512i bytes = _mm512_shuffle_epi8(_mm512_loadu_si512(blocks[at]), reversed);
        words[at] = _mm512_permutexvar_epi8((__m512i)order, _mm512_gf2p8affine_epi64_epi8(each_bit, bytes, 0));
    }
#pragma GCC unroll 3
    for (unsigned distance = 1; distance < 8; distance *= 2) {
        __v8du low = (lanes & ~distance) + (lanes & distance) * (8 / distance);
#pragma GCC unroll 8
        for (unsigned at = 0; at < 8; at++)
            if (!(at & distance)) {
                __m512i first = words[at], second = words[at + distance];
                words[at] = _mm512_permutex2var_epi64(first, (__m512i)low, second);
                words[at + distance] = _mm512_permutex2var_epi64(first, (__m512i)(low + distance), second);
            }
    }
}

#include "scan/engine/vector_loops.h"

#define PATH(name) avx2_##name
#define PATH_NAME "AVX2"
#define WIDTH 32
#define TARGET __attribute__((target("avx2,bmi,popcnt,pclmul")))
#define WORD_PREFIX_XOR(bits) ((bits) = x86_prefix_xor(bits))
#define LOWEST_BIT _tzcnt_u64
#define ANY(words) (!_mm256_testz_si256((__m256i)(words), (__m256i)(words)))

static bool avx2_supported(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("pclmul");
}

TARGET static inline uint64_t avx2_equal(const char *block, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)block), wanted);
    __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(block + 32)), wanted);
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

/* As in vector_json.h, by shuffles. These work within halves of a vector, so each half takes two of the blocks. */
#define HAS_OWN_DEAL
TARGET ALWAYS_INLINE void avx2_deal(const char *const *blocks, void *dealt) {
    const __m256i pairs =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
    __m256i words[2][4], *out = dealt;
#pragma GCC unroll 2
    for (int side = 0; side < 2; side++) {
        __m256i quarters[4];
#pragma GCC unroll 4
        for (int at = 0; at < 4; at++)
            quarters[at] = _mm256_shuffle_epi8(
                _mm256_loadu2_m128i((const void *)(blocks[side + 2] + 16 * at), (const void *)(blocks[side] + 16 * at)),
                pairs);
        __m256i low_front = _mm256_unpacklo_epi16(quarters[0], quarters[1]);
        __m256i low_back = _mm256_unpacklo_epi16(quarters[2], quarters[3]);
        __m256i high_front = _mm256_unpackhi_epi16(quarters[0], quarters[1]);
        __m256i high_back = _mm256_unpackhi_epi16(quarters[2], quarters[3]);
        words[side][0] = _mm256_unpacklo_epi32(low_front, low_back);
        words[side][1] = _mm256_unpackhi_epi32(low_front, low_back);
        words[side][2] = _mm256_unpacklo_epi32(high_front, high_back);
        words[side][3] = _mm256_unpackhi_epi32(high_front, high_back);
    }
#pragma GCC unroll 4
    for (int at = 0; at < 4; at++) {
        out[2 * at] = _mm256_unpacklo_epi64(words[0][at], words[1][at]);
        out[2 * at + 1] = _mm256_unpackhi_epi64(words[0][at], words[1][at]);
    }
}

/* For each byte, the places of its set bits, in a byte each. */
#define PLACE(byte, bit) ((uint64_t)((byte) >> (bit)&1) * (bit) << 8 * __builtin_popcount((byte) & ((1 << (bit)) - 1)))
#define PLACES(byte)                                                                                       \
    (PLACE(byte, 1) | PLACE(byte, 2) | PLACE(byte, 3) | PLACE(byte, 4) | PLACE(byte, 5) | PLACE(byte, 6) | \
     PLACE(byte, 7))
#define PLACES_4(byte) PLACES(byte), PLACES((byte) + 1), PLACES((byte) + 2), PLACES((byte) + 3)
#define PLACES_16(byte) PLACES_4(byte), PLACES_4((byte) + 4), PLACES_4((byte) + 8), PLACES_4((byte) + 12)
#define PLACES_64(byte) PLACES_16(byte), PLACES_16((byte) + 16), PLACES_16((byte) + 32), PLACES_16((byte) + 48)

TARGET static inline uint32_t *avx2_list_bits(const uint64_t *word, size_t base, uint32_t *out) {
    static const uint64_t places[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};
    __m256i bases = _mm256_set1_epi32((int)base);
#pragma GCC unroll 8
    for (int at = 0; at < 8; at++, bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8))) {
        uint64_t byte = ((const uint8_t *)word)[at];
        __m256i offsets = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&places[byte]));
        _mm256_storeu_si256((void *)out, _mm256_add_epi32(offsets, bases));
        out += __builtin_popcountll(byte);
        __asm__("" : "+x"(bases)); /* or the compiler makes each afresh, in three instructions */
    }
    return out;
}

TARGET static inline __m256i avx2_table(const uint8_t *table) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
}

/* The low halves alone rule out most blocks. A shuffle gives 0 for a byte above 127, which here rules out nothing. */
TARGET static inline bool avx2_may_have_candidates(const char *block, const struct filter *filter) {
    __m256i ruled_out[2] = {0};
#pragma GCC unroll 8
    for (int step = 0; step < 2 * FILTER_WINDOW; step++)
        ruled_out[step % 2] |=
            _mm256_shuffle_epi8(~avx2_table(filter->low_halves[step / 2]),
                                _mm256_loadu_si256((const void *)(block + step % 2 * WIDTH + step / 2)));
    return !_mm256_testc_si256(ruled_out[0] & ruled_out[1], _mm256_set1_epi8(-1));
}

TARGET static inline __m256i avx2_look_up(const uint8_t *table, __m256i indices) {
    return _mm256_shuffle_epi8(avx2_table(table), indices & _mm256_set1_epi8(15));
}

TARGET static inline uint64_t avx2_candidates(const char *block, const struct filter *filter) {
    if (LIKELY(!avx2_may_have_candidates(block, filter)))
        return 0;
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

#define neon_list_bits(word, base, out) neon_list_in_steps(*(word), base, out, 4)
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

/* A test widens it, to run on any CPU what the widest path shares with it. */
#ifndef PORTABLE_WIDTH
#define PORTABLE_WIDTH 16
#endif

#define portable_list_bits(word, base, out) portable_list_in_steps(*(word), base, out, 4)
#define PATH(name) portable_##name
#define PATH_NAME "portable"
#define WIDTH PORTABLE_WIDTH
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
