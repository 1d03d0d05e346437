/* The part of a vector path that indexes CSV; vector_loops.h includes it. */

/* What one block hands to the next. Each is 0 or 1. */
struct PATH(csv_carries) {
    uint64_t quoted, after_separator, after_closing;
};

/* Returns the quoted bytes, from each opening quote to just before the closing one. `at` is the block's offset. */
TARGET ALWAYS_INLINE uint64_t PATH(find_quoted)(struct span text, size_t at, char delimiter, uint64_t *quotes,
                                                uint64_t separators, const struct PATH(csv_carries) * carry) {
    uint64_t quoted = *quotes;
    WORD_PREFIX_XOR(quoted);
    quoted ^= -carry->quoted;
    for (uint64_t unchecked = UINT64_MAX;;) {
        uint64_t usual = (separators | (*quotes & ~quoted)) << 1 | carry->after_separator | carry->after_closing;
        uint64_t unusual = *quotes & quoted & ~usual & unchecked, first = unusual & -unusual;
        if (LIKELY(!unusual))
            return quoted;
        unchecked = -first ^ first;
        if (!starts_cell(text, at + (size_t)__builtin_ctzll(first), delimiter)) {
            *quotes ^= first;
            quoted ^= -first;
        }
    }
}

TARGET static bool PATH(index_csv)(struct span text, char delimiter, struct csv_index index) {
    struct PATH(csv_carries) carry = {.after_separator = 1};
    uint64_t doubled = 0;
    char last[VECTOR_BLOCK];
    size_t whole = copy_last_block(text, last);
    for (size_t block = 0; block <= whole; block++) {
        size_t at = block * VECTOR_BLOCK;
        const char *bytes = LIKELY(block < whole) ? text.bytes + at : last;
        uint64_t ends = PATH(equal)(bytes, '\n'), separators = ends | PATH(equal)(bytes, delimiter);
        uint64_t quotes = PATH(equal)(bytes, '"');
        if (quotes | carry.quoted | carry.after_closing) {
            uint64_t quoted = PATH(find_quoted)(text, at, delimiter, &quotes, separators, &carry);
            uint64_t closing = quotes & ~quoted, after = closing << 1 | carry.after_closing;
            separators &= ~quoted;
            ends &= ~quoted;
            doubled |= after & quotes;
            for (uint64_t left = after & ~(quotes | separators); left; left &= left - 1)
                if (!ends_cell(text, at + (size_t)__builtin_ctzll(left), delimiter))
                    ends |= left & -left;
            carry.quoted = quoted >> 63;
            carry.after_closing = closing >> 63;
        }
        carry.after_separator = separators >> 63;
        index.separators[block] = separators;
        index.ends[block] = ends;
    }
    return doubled;
}
