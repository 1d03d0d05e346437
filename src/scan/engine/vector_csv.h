/* The part of a vector path that indexes CSV; vector_loops.h includes it. */

/* What one block hands to the next. Each is 0 or 1. */
struct PATH(csv_carries) {
    uint64_t quoted, after_separator, after_closing;
};

/* Where the bytes that matter stand in a block. */
struct PATH(csv_block) {
    uint64_t newlines, separators, quotes;
    uint64_t after_odd_quotes;
};

/* Returns the quoted bytes, from each opening quote to just before the closing one. `at` is the block's offset. */
TARGET ALWAYS_INLINE uint64_t PATH(find_quoted)(struct span text, size_t at, char delimiter,
                                                struct PATH(csv_block) * block,
                                                const struct PATH(csv_carries) * carry) {
    uint64_t quoted = block->after_odd_quotes ^ -carry->quoted;
    for (uint64_t unchecked = UINT64_MAX;;) {
        uint64_t usual =
            (block->separators | (block->quotes & ~quoted)) << 1 | carry->after_separator | carry->after_closing;
        uint64_t unusual = block->quotes & quoted & ~usual & unchecked, first = unusual & -unusual;
        if (LIKELY(!unusual))
            return quoted;
        unchecked = -first ^ first;
        if (!starts_cell(text, at + (size_t)__builtin_ctzll(first), delimiter)) {
            block->quotes ^= first;
            quoted ^= -first;
        }
    }
}

/* Takes what is quoted out of the block's newlines and separators. Returns the quotes that are doubled. */
TARGET ALWAYS_INLINE uint64_t PATH(apply_quotes)(struct span text, size_t at, char delimiter,
                                                 struct PATH(csv_block) * block, struct PATH(csv_carries) * carry) {
    uint64_t quoted = PATH(find_quoted)(text, at, delimiter, block, carry);
    uint64_t closing = block->quotes & ~quoted, after = closing << 1 | carry->after_closing;
    block->separators &= ~quoted;
    block->newlines &= ~quoted;
    for (uint64_t left = after & ~(block->quotes | block->separators); !LIKELY(!left); left &= left - 1)
        if (!ends_cell(text, at + (size_t)__builtin_ctzll(left), delimiter))
            block->newlines |= left & -left;
    carry->quoted = quoted >> 63;
    carry->after_closing = closing >> 63;
    return after & block->quotes;
}

/* Moving bits out of vectors is slow, and a core overlaps it only in a loop of its own. */
TARGET static bool PATH(index_csv)(struct span text, char delimiter, struct csv_index index) {
    struct PATH(csv_carries) carry = {.after_separator = 1};
    struct PATH(csv_block) blocks[64];
    uint64_t doubled = 0;
    char last[VECTOR_BLOCK];
    size_t whole = copy_last_block(text, last);
    for (size_t first = 0, count; first <= whole; first += count) {
        count = whole - first < COUNT_OF(blocks) ? whole - first + 1 : COUNT_OF(blocks);
        for (size_t at = 0; at < count; at++) {
            const char *bytes = LIKELY(first + at < whole) ? text.bytes + (first + at) * VECTOR_BLOCK : last;
            uint64_t newlines = PATH(equal)(bytes, '\n'), quotes = PATH(equal)(bytes, '"'), odd = quotes;
            WORD_PREFIX_XOR(odd);
            blocks[at] = (struct PATH(csv_block)){newlines, newlines | PATH(equal)(bytes, delimiter), quotes, odd};
        }
        for (size_t at = 0; at < count; at++) {
            struct PATH(csv_block) block = blocks[at];
            if (block.quotes | carry.quoted | carry.after_closing)
                doubled |= PATH(apply_quotes)(text, (first + at) * VECTOR_BLOCK, delimiter, &block, &carry);
            carry.after_separator = block.separators >> 63;
            index.separators[first + at] = block.separators;
            index.ends[first + at] = block.newlines;
        }
    }
    return doubled;
}
