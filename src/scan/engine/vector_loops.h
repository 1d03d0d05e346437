/*
 * The body of one vector path. vector.c includes it once for each, after defining PATH(name), TARGET, WIDTH in bytes,
 * PATH(supported), PATH(list_bits) for words with many bits, and two functions that give a bit for each of 64 bytes:
 * PATH(equal) for those equal to a given one, and PATH(candidates) for those where a filter's window may start.
 * A path may also define its own instructions for the next three macros.
 */

#ifndef WORD_PREFIX_XOR
#define WORD_PREFIX_XOR PREFIX_XOR
#endif
#ifndef LOWEST_BIT /* its place, or anything if there is none */
#define LOWEST_BIT(bits) __builtin_ctzll((bits) | 1ULL << 63)
#endif
#ifndef ANY
#define ANY PATH(any)
#endif

typedef uint8_t PATH(of_uint8_t) __attribute__((vector_size(WIDTH), may_alias));
typedef int8_t PATH(of_int8_t) __attribute__((vector_size(WIDTH)));
typedef uint16_t PATH(of_uint16_t) __attribute__((vector_size(WIDTH)));
typedef uint32_t PATH(of_uint32_t) __attribute__((vector_size(WIDTH)));
typedef uint64_t PATH(of_uint64_t) __attribute__((vector_size(WIDTH), may_alias));
typedef double PATH(of_double) __attribute__((vector_size(WIDTH), may_alias));

#define LANES(type) PATH(of_##type)
#define WORDS LANES(uint64_t)
#define BYTES LANES(uint8_t)

TARGET static inline bool PATH(any)(WORDS words) {
    uint64_t any = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < WIDTH / 8; lane++)
        any |= words[lane];
    return any;
}

TARGET ALWAYS_INLINE BYTES PATH(load)(const char *bytes) {
    BYTES vector;
    memcpy(&vector, bytes, WIDTH);
    return vector;
}

/* It reads a byte more than `length`. */
TARGET static void PATH(survey_closely)(const char *bytes, size_t length, struct survey *survey) {
    BYTES all = {0}, dirt = {0};
    for (size_t at = 0; at < length; at += WIDTH) {
        BYTES these = PATH(load)(bytes + at), next = PATH(load)(bytes + at + 1);
        all |= these;
        dirt |= (BYTES)((these == '\033') | ((these == '\r') & (next != '\n')) | ((these == 0xc2) & (next == 0xa0)));
    }
    survey->ascii &= !ANY((WORDS)all & EACH_BYTE(0x80));
    survey->dirty |= ANY((WORDS)dirt);
}

/* Takes whole vectors, and so few that a byte can count them. */
TARGET ALWAYS_INLINE void PATH(survey_part)(const char *bytes, size_t length, struct survey *survey) {
    BYTES newlines = {0}, unprintable = {0};
#pragma GCC unroll 4
    for (size_t at = 0; at < length; at += WIDTH) {
        LANES(int8_t) these = (LANES(int8_t))PATH(load)(bytes + at), ends = these == '\n';
        newlines -= (BYTES)ends;
        unprintable |= (BYTES)((these < ' ') ^ ends);
    }
    WORDS sums = ((WORDS)newlines & 0x00ff00ff00ff00ff) + ((WORDS)newlines >> 8 & 0x00ff00ff00ff00ff);
    for (int lane = 0; lane < WIDTH / 8; lane++)
        survey->newlines += sums[lane] * 0x0001000100010001 >> 48;
    if (ANY((WORDS)unprintable))
        PATH(survey_closely)(bytes, length, survey);
}

TARGET static struct survey PATH(survey)(struct span text) {
    enum { PART = 128 * WIDTH };
    struct survey survey = {.ascii = true};
    size_t whole = text.length ? (text.length - 1) / WIDTH * WIDTH : 0;
    for (size_t at = 0; at < whole; at += PART)
        PATH(survey_part)(text.bytes + at, whole - at < PART ? whole - at : PART, &survey);
    char last[WIDTH + 1] = {0};
    memcpy(last, text.bytes + whole, text.length - whole);
    PATH(survey_part)(last, WIDTH, &survey);
    return survey;
}

/* How many bits all but a few of the words have at most, by a sample. */
TARGET static int PATH(usual_bit_count)(const uint64_t *bitmap, size_t count) {
    uint8_t words_with[VECTOR_BLOCK + 1] = {0};
    size_t sampled = count < 64 ? count : 64;
    for (size_t block = 0; block < sampled; block++)
        words_with[__builtin_popcountll(bitmap[block])]++;
    int bits = 0;
    for (size_t covered = words_with[0]; covered < sampled - sampled / 16;)
        covered += words_with[++bits];
    return bits;
}

/* Writes `steps` at a time whether or not they are there, since a loop for each bit would mispredict in every block. */
TARGET ALWAYS_INLINE uint32_t *PATH(list_in_steps)(uint64_t bits, size_t base, uint32_t *out, int steps) {
    uint32_t *end = out + __builtin_popcountll(bits);
    do {
#pragma GCC unroll 8
        for (int step = 0; step < steps; step++) {
            *out++ = (uint32_t)base + (uint32_t)LOWEST_BIT(bits);
            bits &= bits - 1;
        }
    } while (bits);
    return end;
}

/* `steps` is 0 for the path's own way. */
TARGET ALWAYS_INLINE uint32_t *PATH(list_words)(const uint64_t *bitmap, size_t count, size_t base, uint32_t *out,
                                                int steps) {
    for (size_t block = 0; block < count; block++, base += VECTOR_BLOCK)
        out = steps ? PATH(list_in_steps)(bitmap[block], base, out, steps) : PATH(list_bits)(&bitmap[block], base, out);
    return out;
}

/* Takes the way of listing that suits the number of bits. `base` is the offset of the first word's block. */
TARGET static uint32_t *PATH(list_part)(const uint64_t *bitmap, size_t count, size_t base, uint32_t *out) {
    int usual = PATH(usual_bit_count)(bitmap, count);
    usual = WIDTH == VECTOR_BLOCK && usual > 2 ? VECTOR_BLOCK : usual;
    return usual <= 1   ? PATH(list_words)(bitmap, count, base, out, 1)
           : usual <= 2 ? PATH(list_words)(bitmap, count, base, out, 2)
           : usual <= 4 ? PATH(list_words)(bitmap, count, base, out, 4)
           : usual <= 6 ? PATH(list_words)(bitmap, count, base, out, 6)
                        : PATH(list_words)(bitmap, count, base, out, 0);
}

TARGET static size_t PATH(list)(const uint64_t *bitmap, size_t count, uint32_t *offsets) {
    return (size_t)(PATH(list_part)(bitmap, count, 0, offsets) - offsets);
}

TARGET static size_t PATH(index)(struct span text, char byte, uint32_t *offsets) {
    uint64_t bitmap[1024];
    uint32_t *out = offsets;
    size_t whole = text.length / VECTOR_BLOCK;
    for (size_t first = 0, count; first < whole; first += count) {
        count = whole - first < COUNT_OF(bitmap) ? whole - first : COUNT_OF(bitmap);
        for (size_t block = 0; block < count; block++)
            bitmap[block] = PATH(equal)(text.bytes + (first + block) * VECTOR_BLOCK, byte);
        out = PATH(list_part)(bitmap, count, first * VECTOR_BLOCK, out);
    }
    for (size_t at = whole * VECTOR_BLOCK; at < text.length; at++)
        if (text.bytes[at] == byte)
            *out++ = (uint32_t)at;
    return (size_t)(out - offsets);
}

#include "scan/engine/vector_csv.h"
#include "scan/engine/vector_json.h"

TARGET static const char *PATH(find)(struct span text, const struct filter *filter) {
    for (size_t at = 0; at < text.length; at += VECTOR_BLOCK) {
        uint64_t candidates = 0;
        while (at + VECTOR_BLOCK + FILTER_WINDOW <= text.length &&
               !(candidates = PATH(candidates)(text.bytes + at, filter)))
            at += VECTOR_BLOCK;
        if (!candidates) {
            char last[VECTOR_BLOCK + FILTER_WINDOW] = {0};
            memcpy(last, text.bytes + at, text.length - at);
            candidates = PATH(candidates)(last, filter);
        }
        for (; candidates; candidates &= candidates - 1) {
            size_t candidate = at + (size_t)__builtin_ctzll(candidates);
            if (candidate < text.length && is_window_of_literal(text, candidate, filter))
                return text.bytes + candidate;
        }
    }
    return NULL;
}

/* Unlike PATH(candidates), it has no branch that depends on the text. */
TARGET ALWAYS_INLINE uint64_t PATH(find_window)(const char *block, const BYTES *window, const size_t *places) {
    BYTES found[VECTOR_BLOCK / WIDTH];
#pragma GCC unroll 4
    for (int part = 0; part < VECTOR_BLOCK / WIDTH; part++) {
        BYTES differences = {0};
#pragma GCC unroll 4
        for (int place = 0; place < FILTER_WINDOW; place++)
            differences |= PATH(load)(block + part * WIDTH + places[place]) ^ window[place];
        found[part] = differences;
    }
    return PATH(equal)((const char *)found, 0);
}

/* An addition carries each window's bit on to the end of its line. */
TARGET static void PATH(mark_lines)(struct span text, const struct filter *filter, uint64_t *bitmap) {
    size_t count = text.length / VECTOR_BLOCK + 1, whole = count > 2 ? count - 2 : 0;
    char last[2 * VECTOR_BLOCK + FILTER_WINDOW] = {0};
    memcpy(last, text.bytes + whole * VECTOR_BLOCK, text.length - whole * VECTOR_BLOCK);
    memset(bitmap, 0, count * sizeof *bitmap);
    for (const struct literal *literal = filter->literals; literal < filter->literals + filter->count; literal++) {
        BYTES window[FILTER_WINDOW];
        size_t places[FILTER_WINDOW];
#pragma GCC unroll 4
        for (size_t place = 0; place < FILTER_WINDOW; place++) {
            places[place] = place < literal->text.length ? place : 0;
            window[place] = (BYTES){0} + (uint8_t)literal->text.bytes[literal->window + places[place]];
        }
        unsigned __int128 sum = 0;
        const char *bytes = text.bytes;
        for (size_t block = 0; block < count; block++, bytes += VECTOR_BLOCK) {
            bytes = LIKELY(block != whole) ? bytes : last;
            uint64_t newlines = PATH(equal)(bytes, '\n');
            sum = (sum >> 64) + ~newlines + (PATH(find_window)(bytes, window, places) & ~newlines);
            bitmap[block] |= (uint64_t)sum & newlines;
        }
    }
}

/* Sets every byte above one that is set. */
TARGET static inline WORDS PATH(spread)(WORDS marks) {
    return marks | -marks;
}

TARGET static inline WORDS PATH(count_clear_bytes)(WORDS near, WORDS far) {
    WORDS sums = (~near & EACH_BYTE(1)) + (~far & EACH_BYTE(1));
    sums += sums >> 32;
    sums += sums >> 16;
    return (sums + (sums >> 8)) & 0xff;
}

/* Leaves in `near` and `far` the digits alone, as numbers from 0 to 9. */
TARGET ALWAYS_INLINE void PATH(isolate_digits)(struct numbers *numbers, size_t row, char mark, bool is_short) {
    BYTES near = *(BYTES *)&numbers->near[row] - '0', far = *(BYTES *)&numbers->far[row] - '0';
    WORDS digit_near = (WORDS)(near < 10), mark_near = (WORDS)(near == (uint8_t)(mark - '0'));
    WORDS digit_far = (WORDS)(far < 10), mark_far = (WORDS)(far == (uint8_t)(mark - '0'));

    WORDS outside_near = PATH(spread)(~(digit_near | mark_near));
    WORDS outside_far = is_short ? ~(WORDS){0} : PATH(spread)(~(digit_far | mark_far) | outside_near >> 56);
    mark_near &= ~outside_near;
    mark_far &= ~outside_far;
    WORDS whole_near = PATH(spread)(mark_near),
          whole_far = is_short ? (WORDS)(whole_near != 0) : PATH(spread)(mark_far | whole_near >> 56);
    WORDS second_mark = (mark_near & whole_near << 8) | (mark_far & (whole_far << 8 | whole_near >> 56));
    WORDS sound = (WORDS)((second_mark | ~outside_far >> 56 | (~digit_near & 0xff)) == 0);
    *(WORDS *)&numbers->lengths[row] = PATH(count_clear_bytes)(outside_near, outside_far) & sound;
    *(WORDS *)&numbers->decimals[row] = PATH(count_clear_bytes)(whole_near, whole_far) & 15;

    /* The whole part moves by a byte, into the place of the mark. */
    WORDS low = (WORDS)near & digit_near & ~outside_near, high = (WORDS)far & digit_far & ~outside_far;
    *(WORDS *)&numbers->near[row] = (low & ~whole_near) | ((low >> 8 | high << 56) & whole_near);
    *(WORDS *)&numbers->far[row] = (high & ~whole_far) | (high >> 8 & whole_far);
}

/* Neighbours are joined three times over. The bits of 2^52 then make a double, which AVX2 has no instruction for. */
TARGET static inline LANES(double) PATH(join_digits)(const uint64_t *digits) {
    LANES(uint16_t) pairs = (LANES(uint16_t)) * (const WORDS *)digits;
    LANES(uint32_t) fours = (LANES(uint32_t))((pairs >> 8) * 10 + (pairs & 0xff));
    fours = (fours >> 16) * 100 + (fours & 0xffff);
    WORDS eights = ((WORDS)(fours * 10000) >> 32) + ((WORDS)fours & 0xffffffff);
    return (LANES(double))(eights | 0x4330000000000000) - 0x1p52;
}

/* Whether every number ends within `near`. Most logs have only such, and then half of the work falls away. */
TARGET static inline bool PATH(all_short)(const struct numbers *numbers, size_t count, char mark) {
    WORDS lengthy = {0};
    for (size_t row = 0; row < count; row += WIDTH / 8) {
        BYTES near = *(const BYTES *)&numbers->near[row] - '0';
        lengthy |= (WORDS)(~(WORDS)((near < 10) | (near == (uint8_t)(mark - '0'))) == 0);
    }
    return !ANY(lengthy);
}

TARGET static void PATH(read_numbers)(struct numbers *numbers, size_t count, char mark) {
    if (PATH(all_short)(numbers, count, mark)) {
        for (size_t row = 0; row < count; row += WIDTH / 8)
            PATH(isolate_digits)(numbers, row, mark, true);
        for (size_t row = 0; row < count; row += WIDTH / 8)
            *(LANES(double) *)&numbers->digits[row] = PATH(join_digits)(&numbers->near[row]);
        return;
    }
    for (size_t row = 0; row < count; row += WIDTH / 8)
        PATH(isolate_digits)(numbers, row, mark, false);
    for (size_t row = 0; row < count; row += WIDTH / 8)
        *(LANES(double) *)&numbers->digits[row] =
            PATH(join_digits)(&numbers->far[row]) * 1e8 + PATH(join_digits)(&numbers->near[row]);
}

static const struct vector_path PATH(path) = {PATH_NAME,        PATH(supported),   PATH(survey),    PATH(index),
                                              PATH(list),       PATH(index_json),  PATH(index_csv), PATH(find),
                                              PATH(mark_lines), PATH(read_numbers)};

#undef PATH
#undef PATH_NAME
#undef TARGET
#undef WIDTH
#undef WORDS
#undef BYTES
#undef WORD_PREFIX_XOR
#undef LOWEST_BIT
#undef ANY
