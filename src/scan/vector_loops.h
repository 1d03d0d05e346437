/*
 * The body of one vector path. vector.c includes it once for each, after defining PATH(name), TARGET,
 * PATH(supported) and PATH(equal), which gives a bit for each of 64 bytes that equals a given one.
 */

TARGET static inline void PATH(survey_block)(const char *block, struct survey *survey) {
    survey->newlines += (size_t)__builtin_popcountll(PATH(equal)(block, '\n'));
    uint64_t returns = PATH(equal)(block, '\r'), escapes = PATH(equal)(block, '\033');
    if (returns | escapes)
        survey->dirty |= escapes || (returns & ~PATH(equal)(block + 1, '\n'));
}

TARGET static struct survey PATH(survey)(struct span text) {
    struct survey survey = {0};
    size_t at = 0;
    for (; at + VECTOR_BLOCK < text.length; at += VECTOR_BLOCK)
        PATH(survey_block)(text.bytes + at, &survey);
    char last[VECTOR_BLOCK + 1] = {0};
    memcpy(last, text.bytes + at, text.length - at);
    PATH(survey_block)(last, &survey);
    return survey;
}

/* Writes four at a time whether or not they are there, since a loop for each bit would mispredict in every block. */
TARGET static inline uint32_t *PATH(list_bits)(uint64_t bits, size_t base, uint32_t *out) {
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
    size_t at = 0;
    for (; at + VECTOR_BLOCK + filter->longest <= text.length; at += VECTOR_BLOCK) {
        const char *block = text.bytes + at;
        uint64_t candidates = 0;
        for (const struct literal *literal = filter->literals; literal < filter->literals + filter->count; literal++)
            candidates |= PATH(equal)(block + literal->first, literal->text.bytes[literal->first]) &
                          PATH(equal)(block + literal->second, literal->text.bytes[literal->second]);
        for (; candidates; candidates &= candidates - 1) {
            size_t candidate = at + (size_t)__builtin_ctzll(candidates);
            if (starts_with_literal(span_from(text, candidate), filter))
                return text.bytes + candidate;
        }
    }
    for (; at < text.length; at++)
        if (starts_with_literal(span_from(text, at), filter))
            return text.bytes + at;
    return NULL;
}

static const struct vector_path PATH(path) = {PATH_NAME, PATH(supported), PATH(survey), PATH(index), PATH(find)};

#undef PATH
#undef PATH_NAME
#undef TARGET
