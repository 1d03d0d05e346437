/*
 * What parsing one chunk gives. Nothing in it is final until the chunk's turn comes, so it needs no lock and can be
 * thrown away. The general readers add readings: a value, and a key that joins the texts of its names and labels.
 */
#ifndef STINT_SCAN_BATCH_H
#define STINT_SCAN_BATCH_H

#include "scan/keys.h"
#include "scan/reader.h"
#include "scan/regex.h"
#include "scan/tallies.h"

enum {
    BATCH_PADDING = 64, /* readable bytes on both sides of a chunk, and after the scratch space */
    FIELD_LIMIT = 32,   /* names, labels and values of one line */
    UNIT_CACHE_SIZE = 16,
    HAS_COMMA = 1 << 8,
};

#define FIELD_SEPARATOR '\xff' /* which no UTF-8 holds */

/* What the fields of a key are: nested names, and then labels. */
struct layout {
    size_t name_count, label_count;
    const char *const *label_keys;
    const char *metric; /* NULL for the default */
    bool main;
};

/* In a reader's `begin`. The layouts are numbered from 0; returns 0 or a negative errno. */
int scan_add_layout(struct scan_file *file, struct layout layout);

struct event {
    struct span line;
    size_t payload; /* offset in the batch's payloads */
};

typedef ARRAY(struct event) event_list;

struct batch {
    struct span text; /* whole lines, each ended by LF */
    struct notation notation;
    bool stamped; /* the lines still have a CI's timestamps */
    bool probing; /* only the evidence of a decimal mark is wanted */

    ARRAY(struct reading) readings;
    event_list events, sections;
    ARRAY(char) payloads;
    const char *unfinished; /* the start of a record that the next chunk ends */
    uint64_t fields_seen;   /* a bit for each wanted field that a record had */
    unsigned marks_seen;    /* a bit for each value_evident_mark, and HAS_COMMA */

    uint64_t bad_count;
    struct span bad_line; /* the first */
    const char *bad_reason;
    int status;
    const char *failed_at;
    struct error error;

    /* Kept from chunk to chunk. */
    struct key_table keys;
    struct matcher *matcher;
    ARRAY(uint32_t) offsets;
    ARRAY(char) scratch, joined;
    struct cached_unit {
        uint64_t word;
        struct unit unit;
    } units[UNIT_CACHE_SIZE];
};

/* Empties it for `text`. */
void batch_start(struct batch *batch, struct span text);
void batch_free(struct batch *batch);

/* Stops the scan, with the message in the batch's error, when the chunk's turn comes. */
void batch_fail(struct batch *batch, struct span line, int status);
void batch_no_memory(struct batch *batch);

/* Returns the event's zeroed payload, which moves at the next call, or NULL. */
void *batch_add_event(struct batch *batch, event_list *list, struct span line, size_t size);

/* Where any of three bytes stand in `lines`; NULL when memory is short. */
const uint32_t *batch_index(struct batch *batch, struct span lines, char first, char second, char third, size_t *count);

/* Room for decoded text, as long as the chunk, in which a key's field may lie. NULL when memory is short. */
char *batch_scratch(struct batch *batch);

/* regex_match with the batch's matcher. A line with a CI's timestamp is tried with it and without. */
bool batch_match(struct batch *batch, const struct regex *regex, struct span line);

/* Each is the rare path of an inline function below. */
const struct unit *batch_learn_unit(struct span word, struct cached_unit *cached);
enum value_status batch_parse_value(struct batch *batch, struct span line, struct span text, struct notation notation,
                                    struct value *value);
uint32_t batch_add_key(struct batch *batch, struct span text, uint32_t tag);
struct span batch_join(struct batch *batch, const struct span *fields, size_t count);

ALWAYS_INLINE uint32_t key_tag(size_t layout, enum dimension dimension) {
    return (uint32_t)layout << 2 | dimension;
}

/* unit_parse for a word in the chunk that is not empty; NULL if it is no unit. */
ALWAYS_INLINE const struct unit *batch_unit(struct batch *batch, struct span word) {
    uint64_t bytes = word_at(word.bytes) & (~0ULL >> (word.length < 8 ? 64 - 8 * word.length : 0));
    struct cached_unit *cached = &batch->units[bytes * 0x9e3779b97f4a7c15 >> 60];
    return LIKELY(cached->word == bytes && bytes) ? &cached->unit : batch_learn_unit(word, cached);
}

/* Moves `end` back over a short unit and a space before it. NULL, with `end` unchanged, if there is none. */
ALWAYS_INLINE const struct unit *batch_take_unit_before(struct batch *batch, const char **end) {
    const char *word = *end;
    while (word > *end - 7 && (is_letter(word[-1]) || (word[-1] & 0x80)))
        word--;
    const struct unit *unit = word < *end ? batch_unit(batch, span_between(word, *end)) : NULL;
    if (unit)
        *end = word - (word[-1] == ' ');
    return unit;
}

/* Up to 15 digits and a power of ten are both exact, so this rounds once, as value_parse does. */
ALWAYS_INLINE double scale_digits(double digits, uint64_t decimals, const struct unit *unit) {
    ptrdiff_t exponent = unit->power - (ptrdiff_t)decimals;
    return (exponent < 0 ? digits / powers_of_ten[-exponent] : digits * powers_of_ten[exponent]) * unit->factor;
}

/* Moves `end` back over digits, of which it reads 16 at most. */
ALWAYS_INLINE unsigned take_digits_before(const char **end, uint64_t *number) {
    unsigned count = word_digits_before(*end, number);
    if (!LIKELY(count < 8)) {
        uint64_t high;
        count += word_digits_before(*end - 8, &high);
        *number += high * 100000000;
    }
    *end -= count;
    return count;
}

/*
 * The common case of value_parse, backwards from `end`: up to 15 digits with or without a decimal mark, and perhaps a
 * short unit. Returns where that starts, which the caller must find to be the value's start, or NULL.
 */
ALWAYS_INLINE const char *batch_value_before(struct batch *batch, const char *end, const struct notation *notation,
                                             struct value *value) {
    const struct unit *unit = &notation->unit;
    if (!is_digit(end[-1]) && !(unit = batch_take_unit_before(batch, &end)))
        return NULL;
    uint64_t last, whole;
    unsigned count = take_digits_before(&end, &last), decimals = 0;
    double digits = (double)(int64_t)last;
    if (count && end[-1] == (notation->mark == MARK_COMMA ? ',' : '.')) {
        end--;
        decimals = count;
        count += take_digits_before(&end, &whole);
        digits += (double)(int64_t)whole * powers_of_ten[decimals];
    }
    if (!LIKELY(count - 1 < 15))
        return NULL;
    *value = (struct value){scale_digits(digits, decimals, unit), unit->dimension};
    return end;
}

/* value_parse for text in the chunk or the scratch space. It counts a bad value, and fails at an ambiguous one. */
ALWAYS_INLINE enum value_status batch_value(struct batch *batch, struct span line, struct span text,
                                            const struct notation *notation, struct value *value) {
    if (LIKELY(text.length && !batch->probing &&
               batch_value_before(batch, span_end(text), notation, value) == text.bytes))
        return VALUE_OK;
    return batch_parse_value(batch, line, text, *notation, value);
}

/* The fields lie in the chunk or the scratch space. An absent one is as an empty one. */
ALWAYS_INLINE void batch_add_reading(struct batch *batch, struct span line, size_t layout, const struct span *fields,
                                     size_t count, struct value value) {
    struct span text = LIKELY(count == 1 && fields[0].bytes) ? fields[0] : batch_join(batch, fields, count);
    uint32_t tag = key_tag(layout, value.dimension), key = key_find(&batch->keys, text, tag);
    if (!LIKELY(key != NO_KEY) && (key = batch_add_key(batch, text, tag)) == NO_KEY)
        return;
    if (!ARRAY_PUSH(&batch->readings, (struct reading){value.number, key, (uint32_t)(line.bytes - batch->text.bytes)}))
        batch_no_memory(batch);
}

#endif
