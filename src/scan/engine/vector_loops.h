/*
 * The body of one vector path. vector.c includes it once for each, after defining PATH(name), TARGET, WIDTH in bytes,
 * PATH(supported), PATH(list_bits), PATH(may_be_dirty), and two functions that give a bit for each of 64 bytes:
 * PATH(equal) for those equal to a given one, and PATH(candidates) for those where a filter's window may start.
 */

typedef uint8_t PATH(of_uint8_t) __attribute__((vector_size(WIDTH), may_alias));
typedef uint16_t PATH(of_uint16_t) __attribute__((vector_size(WIDTH)));
typedef uint32_t PATH(of_uint32_t) __attribute__((vector_size(WIDTH)));
typedef uint64_t PATH(of_uint64_t) __attribute__((vector_size(WIDTH), may_alias));
typedef double PATH(of_double) __attribute__((vector_size(WIDTH), may_alias));

#define LANES(type) PATH(of_##type)
#define WORDS LANES(uint64_t)
#define BYTES LANES(uint8_t)

TARGET static inline void PATH(survey_block)(const char *block, struct survey *survey, WORDS *bits) {
    for (int at = 0; at < VECTOR_BLOCK; at += WIDTH) {
        WORDS words;
        memcpy(&words, block + at, WIDTH);
        *bits |= words;
    }
    survey->newlines += (size_t)__builtin_popcountll(PATH(equal)(block, '\n'));
    if (!PATH(may_be_dirty)(block))
        return;
    uint64_t returns = PATH(equal)(block, '\r'), escapes = PATH(equal)(block, '\033');
    uint64_t latin = PATH(equal)(block, '\xc2');
    if (returns | escapes | latin)
        survey->dirty |=
            escapes || (returns & ~PATH(equal)(block + 1, '\n')) || (latin & PATH(equal)(block + 1, '\xa0'));
}

TARGET static struct survey PATH(survey)(struct span text) {
    struct survey survey = {.ascii = true};
    WORDS bits = {0};
    size_t at = 0;
    for (; at + VECTOR_BLOCK < text.length; at += VECTOR_BLOCK)
        PATH(survey_block)(text.bytes + at, &survey, &bits);
    char last[VECTOR_BLOCK + 1] = {0};
    memcpy(last, text.bytes + at, text.length - at);
    PATH(survey_block)(last, &survey, &bits);
    for (int lane = 0; lane < WIDTH / 8; lane++)
        survey.ascii &= !(bits[lane] & EACH_BYTE(0x80));
    return survey;
}

TARGET static size_t PATH(index)(struct span text, char first, char second, char third, uint32_t *offsets) {
    uint32_t *out = offsets;
    size_t at = 0;
    for (; at + VECTOR_BLOCK <= text.length; at += VECTOR_BLOCK) {
        const char *block = text.bytes + at;
        uint64_t bits = PATH(equal)(block, first) | PATH(equal)(block, second) | PATH(equal)(block, third);
        out = PATH(list_bits)(bits, at, out);
    }
    for (; at < text.length; at++)
        if (text.bytes[at] == first || text.bytes[at] == second || text.bytes[at] == third)
            *out++ = (uint32_t)at;
    return (size_t)(out - offsets);
}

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
    uint64_t any = 0;
    for (int lane = 0; lane < WIDTH / 8; lane++)
        any |= lengthy[lane];
    return !any;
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

static const struct vector_path PATH(path) = {PATH_NAME,   PATH(supported), PATH(survey),
                                              PATH(index), PATH(find),      PATH(read_numbers)};

#undef PATH
#undef PATH_NAME
#undef TARGET
#undef WIDTH
#undef WORDS
#undef BYTES
