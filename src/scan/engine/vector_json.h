/*
 * The part of a vector path that indexes JSON Lines; vector_loops.h includes it.
 *
 * Each block of 64 bytes is transposed into eight words, one for each bit of a byte. From then on a word has a bit for
 * each byte, and plain logic classifies 64 bytes at once. The grammar of an object is followed by markers: a shift
 * moves them all on by a byte, and an addition carries them over a run of spaces, digits or text. This is the method of
 * Parabix (Cameron and others, 2011). Each lane of a vector works on its own part of the text. A line end resets all
 * state, so a part can start at any.
 */

#define LANE_COUNT (WIDTH / 8)

struct PATH(json_classes) {
    WORDS control, space, quote, backslash, colon, comma, opening, closing, digit, zero, point, minus;
};

/* What one block hands to the next. Each is 0 or 1. */
struct PATH(json_carries) {
    WORDS escape, string, value, string_end, bare_end, separator, key, key_end, colon;
    WORDS minus, zero, whole, point, fraction;
};

#ifndef HAS_OWN_TRANSPOSE
/* A round of a transposition. It swaps the pieces of `size` bits between the words that are `distance` apart. */
TARGET ALWAYS_INLINE void PATH(swap_pieces)(WORDS *words, int distance, int size) {
    const uint64_t low_pieces = UINT64_MAX / ((1ULL << size) + 1);
#pragma GCC unroll 8
    for (int at = 0; at < 8; at++)
        if (!(at & distance)) {
            WORDS changes = (words[at] >> size ^ words[at + distance]) & low_pieces;
            words[at] ^= changes << size;
            words[at + distance] ^= changes;
        }
}

#ifndef HAS_OWN_DEAL
/* Deals out the bytes of each lane's block, so that word n has the bytes n, n + 8, n + 16 and so on. */
TARGET ALWAYS_INLINE void PATH(deal)(const char *const *blocks, WORDS *words) {
#pragma GCC unroll 8
    for (int at = 0; at < 8; at++) {
        WORDS gathered = {0};
#pragma GCC unroll 8
        for (int lane = 0; lane < LANE_COUNT; lane++)
            gathered[lane] = word_at(blocks[lane] + 8 * at);
        words[at] = gathered;
    }
    PATH(swap_pieces)(words, 1, 8);
    PATH(swap_pieces)(words, 2, 16);
    PATH(swap_pieces)(words, 4, 32);
}
#endif

/* Gives word n the bit n of each byte of the lane's block. */
TARGET ALWAYS_INLINE void PATH(transpose)(const char *const *blocks, WORDS *words) {
    PATH(deal)(blocks, words);
    PATH(swap_pieces)(words, 1, 1);
    PATH(swap_pieces)(words, 2, 2);
    PATH(swap_pieces)(words, 4, 4);
}
#endif

TARGET ALWAYS_INLINE struct PATH(json_classes) PATH(classify)(const WORDS *bit) {
    WORDS below_40 = ~(bit[7] | bit[6]), row_2 = below_40 & bit[5] & ~bit[4], row_3 = below_40 & bit[5] & bit[4];
    WORDS rows_5_and_7 = ~bit[7] & bit[6] & bit[4];
    WORDS xx00 = ~(bit[1] | bit[0]), xx01 = ~bit[1] & bit[0], xx10 = bit[1] & ~bit[0], xx11 = bit[1] & bit[0];
    WORDS from_0 = ~(bit[3] | bit[2]), from_8 = bit[3] & ~bit[2], from_c = bit[3] & bit[2];
    return (struct PATH(json_classes)){
        .control = below_40 & ~bit[5],
        .space = row_2 & from_0 & xx00,
        .quote = row_2 & from_0 & xx10,
        .backslash = rows_5_and_7 & ~bit[5] & from_c & xx00,
        .colon = row_3 & from_8 & xx10,
        .comma = row_2 & from_c & xx00,
        .opening = rows_5_and_7 & from_8 & xx11,
        .closing = rows_5_and_7 & from_c & xx01,
        .digit = row_3 & ~(bit[3] & (bit[2] | bit[1])),
        .zero = row_3 & from_0 & xx00,
        .point = row_2 & from_c & xx10,
        .minus = row_2 & from_c & xx01,
    };
}

TARGET ALWAYS_INLINE WORDS PATH(advance)(WORDS markers, WORDS *carry) {
    WORDS moved = markers << 1 | *carry;
    *carry = markers >> 63;
    return moved;
}

/* Moves each marker that is at the start of a run to the byte after that run. The others stay. */
TARGET ALWAYS_INLINE WORDS PATH(scan_through)(WORDS markers, WORDS run, WORDS *carry) {
    WORDS sum = (markers | *carry) + run;
    *carry = (run & ~sum) >> 63;
    return sum & ~run;
}

/* Moves each marker on by a byte, and then over any run that starts there. */
TARGET ALWAYS_INLINE WORDS PATH(scan_after)(WORDS markers, WORDS run, WORDS *carry) {
    WORDS moved = PATH(scan_through)(markers << 1, run, carry);
    *carry |= markers >> 63;
    return moved;
}

/* The bytes after an odd number of backslashes: where a run starts at an even place and ends at an odd, or the reverse.
 */
TARGET ALWAYS_INLINE WORDS PATH(find_escaped)(WORDS backslashes, WORDS *carry) {
    const uint64_t even = EACH_BYTE(0x55);
    WORDS first = *carry, runs = backslashes & ~first, starts = runs & ~(runs << 1);
    WORDS from_even = runs + (starts & even), from_odd = runs + (starts & ~even);
    *carry = (runs & ~from_odd) >> 63;
    return first | (((from_even & ~even) | (from_odd & even)) & ~runs);
}

/* From each opening quote to just before the closing one, or before a control character if that comes first. */
TARGET ALWAYS_INLINE WORDS PATH(find_strings)(WORDS quotes, WORDS controls, WORDS *carry) {
    WORDS strings = quotes ^ *carry;
    PREFIX_XOR(strings);
    for (WORDS cut = strings & controls; !LIKELY(!ANY(cut)); cut = strings & controls)
        strings ^= cut | -cut;
    *carry = strings >> 63;
    return strings;
}

/* The places that follow one of the endings, as far as the low half of each byte within this block tells. */
TARGET ALWAYS_INLINE WORDS PATH(find_endings)(const WORDS *bit, const struct key_endings *endings) {
    WORDS found = {0};
    for (const struct key_ending *ending = endings->items; ending < endings->items + endings->count; ending++) {
        WORDS differences = {0};
#pragma GCC unroll 4
        for (int place = 0; place < KEY_ENDING_LENGTH; place++) {
            const uint64_t *wanted = ending->bits[place];
            differences |= (bit[0] ^ wanted[0]) | (bit[1] ^ wanted[1]) | (bit[2] ^ wanted[2]) | (bit[3] ^ wanted[3]);
            differences = (differences & ending->counts[place]) << 1;
        }
        found |= ~differences;
    }
    return found;
}

/* Where true, false or null starts, if what follows it lies in the same block and can end a value. */
TARGET ALWAYS_INLINE WORDS PATH(find_words)(const WORDS *bit, WORDS ends) {
    WORDS lower = ~bit[7] & bit[6] & bit[5], row_6 = lower & ~bit[4], row_7 = lower & bit[4];
    WORDS xx00 = ~(bit[1] | bit[0]), xx01 = ~bit[1] & bit[0], xx10 = bit[1] & ~bit[0], xx11 = bit[1] & bit[0];
    WORDS from_0 = ~(bit[3] | bit[2]), from_4 = ~bit[3] & bit[2], from_c = bit[3] & bit[2];
    WORDS a = row_6 & from_0 & xx01, e = row_6 & from_4 & xx01, f = row_6 & from_4 & xx10, l = row_6 & from_c & xx00;
    WORDS n = row_6 & from_c & xx10, r = row_7 & from_0 & xx10, s = row_7 & from_0 & xx11, t = row_7 & from_4 & xx00;
    WORDS u = row_7 & from_4 & xx01, last_e = e & ends >> 1;
    return (t & r >> 1 & u >> 2 & last_e >> 3) | (f & a >> 1 & l >> 2 & s >> 3 & last_e >> 4) |
           (n & u >> 1 & l >> 2 & l >> 3 & ends >> 4);
}

/* Marks a byte in or just after each value that is not of the form -12.5. */
TARGET ALWAYS_INLINE WORDS PATH(check_numbers)(WORDS starts, WORDS bare, const struct PATH(json_classes) * is,
                                               struct PATH(json_carries) * carry) {
    WORDS first = (starts & ~is->minus) | PATH(advance)(starts & is->minus, &carry->minus);
    WORDS after_zero = PATH(advance)(first & is->zero, &carry->zero);
    WORDS after_whole = PATH(scan_through)(first & is->digit, is->digit, &carry->whole);
    WORDS fraction = PATH(advance)(after_whole & is->point, &carry->point);
    WORDS after_fraction = PATH(scan_through)(fraction & is->digit, is->digit, &carry->fraction);
    return ((first | fraction) & ~is->digit) | (after_zero & is->digit) |
           (((after_whole & ~is->point) | after_fraction) & bare);
}

/* One step's blocks, between the stages. */
struct PATH(json_step) {
    WORDS bits[8];
    struct PATH(json_classes) is;
    WORDS quotes, strings, after_endings, words;
    WORDS events, errors, stops;
};

TARGET ALWAYS_INLINE void PATH(mark_strings)(struct PATH(json_step) * step, const struct key_endings *endings,
                                             struct PATH(json_carries) * carry) {
    step->is = PATH(classify)(step->bits);
    step->after_endings = PATH(find_endings)(step->bits, endings);
    step->words = PATH(find_words)(step->bits, step->is.comma | step->is.closing | step->is.space);
    step->quotes = step->is.quote & ~PATH(find_escaped)(step->is.backslash, &carry->escape);
    step->strings = PATH(find_strings)(step->quotes, step->is.control, &carry->string);
}

TARGET ALWAYS_INLINE void PATH(follow_grammar)(struct PATH(json_step) * step, struct PATH(json_carries) * carry) {
    const struct PATH(json_classes) is = step->is;
    WORDS quotes = step->quotes, strings = step->strings, text = strings & ~quotes;
    WORDS opening = is.opening & ~strings, closing = is.closing & ~strings, space = is.space;
    WORDS marks = quotes | ((is.opening | is.closing | is.colon | is.comma | is.space | is.control) & ~strings);
    WORDS bare = ~(marks | strings);

    WORDS value = PATH(scan_after)(is.colon & ~strings, space, &carry->value);
    WORDS string_end = PATH(scan_after)(value & quotes, text, &carry->string_end) & quotes;
    WORDS after_bare = PATH(scan_through)(value & bare, bare, &carry->bare_end), last = string_end | closing;
    WORDS separator = PATH(scan_through)(after_bare | last << 1, space, &carry->separator);
    carry->separator |= last >> 63;
    WORDS key = PATH(scan_after)((separator & is.comma) | opening, space, &carry->key);
    WORDS key_end = PATH(scan_after)(key & quotes, text & ~is.backslash, &carry->key_end);
    WORDS colon = PATH(scan_after)(key_end & quotes, space, &carry->colon);
    WORDS unusual = PATH(check_numbers)(value & bare & ~step->words, bare, &is, carry);

    step->errors = (value & ~(quotes | bare | opening)) | (separator & ~(is.comma | closing)) |
                   ((key | key_end) & ~quotes) | (colon & ~is.colon) | (unusual & ~bare);
    step->events = step->errors | unusual | opening | closing | is.control | (key_end & step->after_endings);
    step->stops = marks | is.backslash;
}

/*
 * Chooses the block at which each lane starts, and returns the number of steps. A lane starts at or before a line end.
 * What it writes before that is wrong, and the lane before writes it again. All take the same number of steps, so none
 * runs past the end and only the last step can meet the last block.
 */
TARGET static size_t PATH(place_lanes)(struct span text, size_t *starts) {
    size_t whole = text.length / VECTOR_BLOCK, steps = 0;
    for (size_t lane = LANE_COUNT, next = whole; lane--; next = starts[lane]) {
        size_t from = text.length / LANE_COUNT * lane;
        const char *newline = lane ? memchr(text.bytes + from, '\n', text.length - from) : text.bytes;
        starts[lane] = newline ? (size_t)(newline - text.bytes) / VECTOR_BLOCK : whole;
        steps = next - starts[lane] < steps ? steps : next - starts[lane] + 1;
    }
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        starts[lane] = starts[lane] + steps <= whole ? starts[lane] : whole + 1 - steps;
    return steps;
}

/* A step is one long chain of dependent instructions. A core overlaps several steps only if they go stage by stage. */
TARGET INTERLEAVED static void PATH(index_json)(struct span text, const struct key_endings *endings,
                                                struct json_index index) {
    char last[VECTOR_BLOCK];
    size_t whole = copy_last_block(text, last), starts[LANE_COUNT], total = PATH(place_lanes)(text, starts);
    struct PATH(json_carries) carries = {0};
    struct PATH(json_step) steps[8];
    for (size_t done = 0, count; done < total; done += count) {
        count = total - done < COUNT_OF(steps) ? total - done : COUNT_OF(steps);
        for (size_t step = 0; step < count; step++) {
            const char *blocks[LANE_COUNT];
#pragma GCC unroll 8
            for (size_t lane = 0; lane < LANE_COUNT; lane++)
                blocks[lane] = text.bytes + (starts[lane] + done + step) * VECTOR_BLOCK;
            for (size_t lane = 0; !LIKELY(done + step + 1 < total) && lane < LANE_COUNT; lane++)
                blocks[lane] = starts[lane] + done + step < whole ? blocks[lane] : last;
            WORDS bits[8];
            PATH(transpose)(blocks, bits);
#pragma GCC unroll 8
            for (int bit = 0; bit < 8; bit++)
                steps[step].bits[bit] = bits[bit];
        }
        for (size_t step = 0; step < count; step++)
            PATH(mark_strings)(&steps[step], endings, &carries);
        for (size_t step = 0; step < count; step++)
            PATH(follow_grammar)(&steps[step], &carries);
        for (size_t step = 0; step < count; step++)
#pragma GCC unroll 8
            for (int lane = LANE_COUNT - 1; lane >= 0; lane--) {
                index.events[starts[lane] + done + step] = steps[step].events[lane];
                index.errors[starts[lane] + done + step] = steps[step].errors[lane];
                index.stops[starts[lane] + done + step] = steps[step].stops[lane];
            }
    }
}

#undef HAS_OWN_DEAL
#undef HAS_OWN_TRANSPOSE
#undef LANE_COUNT
