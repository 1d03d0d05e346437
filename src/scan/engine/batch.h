/*
 * What parsing one chunk gives. Nothing in it is final until the chunk's turn comes, so it needs no lock and can be
 * thrown away. The general readers add samples: a value, and a key that joins the texts of its names and labels.
 */
#ifndef STINT_SCAN_ENGINE_BATCH_H
#define STINT_SCAN_ENGINE_BATCH_H

#include "scan/engine/regex.h"
#include "scan/meaning.h"
#include "scan/reader.h"
#include "scan/store/keys.h"
#include "scan/store/tallies.h"

enum {
    BATCH_PADDING = 64, /* readable bytes on both sides of a chunk, and after the scratch space */
    FIELD_LIMIT = 32,   /* names, labels and values of one line */
    UNIT_CACHE_SIZE = 16,
    HAS_COMMA = 1 << 8,
    HAS_POINT = 1 << 9,
    HAS_NO_MARK = 1 << 10,
};

/* How many bad lines are searched for a time or a rate. Most lines of a log may be bad, and it would slow them down. */
enum { BAD_LINES_SEARCHED = 200 };

#define FIELD_SEPARATOR '\xff' /* which no UTF-8 holds */

/* What the fields of a key are: nested names, and then labels. */
struct layout {
    size_t name_count, label_count;
    const char *const *label_keys;
    const char *metric; /* NULL for the default */
    bool main;
    bool keys_have_units; /* as one more field, which takes the place of `unit` */
    bool is_unscaled;     /* --input-unit is not for its values */
    bool keeps_name;      /* plain times are not the metric `time`, since their field's name may hold a unit */
    bool has_times;       /* its main values carry units of time, so those with no unit are something else */
    bool is_statistic;    /* its field is called `Avg`, `p99` or the like */
    bool is_open;         /* its field's name does not say what it holds, so its rows may differ in that */
    bool assumes_time;    /* only the --input-unit for all fields says that its values are times */
    const char *unit_key; /* NULL, or the label that holds the unit of plain numbers */
    const char *field;    /* NULL, or the metric where there is none and the values are no times */
    const char *unit;     /* NULL, or that of plain numbers, such as MB/s */
    enum field_kind kind;
};

/* In a reader's `begin`. The layouts are numbered from 0; returns 0 or a negative errno. */
int scan_add_layout(struct scan_file *file, struct layout layout);
/* After the others, a twin of each of the first `count` layouts, for values with the unit of a rate. */
void scan_add_rate_layouts(struct scan_file *file, size_t count);

struct event {
    struct span line;
    size_t payload; /* offset in the batch's payloads */
};

typedef ARRAY(struct event) event_list;

struct batch {
    struct span text; /* whole lines, each ended by LF */
    struct notation notation;
    unsigned prefixes; /* that the lines still have; see clean.h */
    bool probing;      /* only the evidence of a decimal mark is wanted */

    ARRAY(struct parsed_sample) samples;
    event_list events, sections;
    ARRAY(char) payloads;
    const char *unfinished; /* the start of a record that the next chunk ends */
    uint64_t fields_seen;   /* a bit for each wanted field that a record had */
    unsigned marks_seen;    /* a bit for each value_evident_mark, and the three above */

    struct span short_clock; /* the first line with a value such as 09:26 */

    uint64_t bad_count;
    struct span bad_line; /* the first */
    const char *last_bad;
    const char *bad_reason;
    struct span lost_line; /* absent, or the first bad one that has a time or a rate */
    const char *lost_reason;
    uint64_t bad_before_lost;
    int status;
    const char *failed_at;
    struct error error;

    /* Kept from chunk to chunk. */
    struct key_table keys;
    struct matcher *matcher;
    ARRAY(uint32_t) offsets;
    ARRAY(uint64_t) bitmaps;
    ARRAY(char) scratch, joined;
    struct cached_unit {
        uint64_t word;
        struct unit unit;
    } units[UNIT_CACHE_SIZE];
};

/* Empties it for `text`, which may be known to be `ascii`. */
void batch_start(struct batch *batch, struct span text, bool ascii);
void batch_free(struct batch *batch);

/* Stops the scan, with the message in the batch's error, when the chunk's turn comes. */
void batch_fail(struct batch *batch, struct span line, int status);
void batch_no_memory(struct batch *batch);

/* Returns the event's zeroed payload, which moves at the next call, or NULL. */
void *batch_add_event(struct batch *batch, event_list *list, struct span line, size_t size);

/* Where the LFs stand in `lines`; NULL when memory is short. */
const uint32_t *batch_find_newlines(struct batch *batch, struct span lines, size_t *count);

/* Room for `count` bitmaps of `lines`, each of bitmap_words words, and a spare word. NULL when memory is short. */
uint64_t *batch_bitmaps(struct batch *batch, struct span lines, size_t count);
/*
 * Where the bits of one of those are set, after an offset of -1. Lists last until the next call for bitmaps, and hold
 * two offsets for each byte in all.
 */
const uint32_t *batch_list(struct batch *batch, struct span lines, const uint64_t *bitmap, size_t *count);

static inline size_t bitmap_words(struct span lines) {
    return lines.length / 64 + 1;
}

/* Room for decoded text, as long as the chunk, in which a key's field may lie. NULL when memory is short. */
char *batch_scratch(struct batch *batch);

/* regex_match with the batch's matcher. A line with a prefix, such as a CI's timestamp, is tried with it and without.
 */
bool batch_match(struct batch *batch, const struct regex *regex, struct span line);

/* value_parse, which counts a bad value and fails at an ambiguous one. True if it gave a value. */
bool batch_parse_value(struct batch *batch, struct span line, struct span text, struct notation notation,
                       struct value *value);
/* Adds a sample, if `text` is a value. rows.h has the quick way. The key lies in the chunk or the scratch space. */
void batch_add_value(struct batch *batch, struct span line, size_t layout, struct span key, struct span text,
                     struct notation notation);
/* The same for a number with a unit such as MB/s, and a layout with `keys_have_units`. */
void batch_add_rate(struct batch *batch, struct span line, size_t layout, struct span key, struct span text,
                    struct span unit);

static inline char batch_decimal_mark(const struct batch *batch) {
    return batch->notation.mark == MARK_COMMA ? ',' : '.';
}

/* The rare path of batch_unit. */
const struct unit *batch_learn_unit(struct span word, struct cached_unit *cached);

ALWAYS_INLINE uint32_t key_tag(size_t layout, enum dimension dimension) {
    return (uint32_t)layout << 2 | dimension;
}

/* unit_parse for a word in the chunk that is not empty; NULL if it is no unit. */
ALWAYS_INLINE const struct unit *batch_unit(struct batch *batch, struct span word) {
    uint64_t bytes = word_at(word.bytes) & (~0ULL >> (word.length < 8 ? 64 - 8 * word.length : 0));
    struct cached_unit *cached = &batch->units[bytes * 0x9e3779b97f4a7c15 >> 60];
    return LIKELY(cached->word == bytes && bytes) ? &cached->unit : batch_learn_unit(word, cached);
}

#endif
