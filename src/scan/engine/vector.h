/* The loops that look at every byte, once for each kind of vector instruction. None reads outside its text. */
#ifndef STINT_SCAN_ENGINE_VECTOR_H
#define STINT_SCAN_ENGINE_VECTOR_H

#include "scan/engine/filter.h"
#include "scan/words.h"

enum { VECTOR_BLOCK = 64, NUMBER_ROWS = 128 };

/* The numbers with which some texts end, each in a lane of its own. */
struct numbers {
    uint64_t near[NUMBER_ROWS], far[NUMBER_ROWS]; /* see numbers_set */
    double digits[NUMBER_ROWS];                   /* without the decimal mark */
    /* Of the digits and the mark; 0 unless they are at most 15, with one mark at most, and end in a digit. */
    uint64_t lengths[NUMBER_ROWS];
    uint64_t decimals[NUMBER_ROWS];
} __attribute__((aligned(VECTOR_BLOCK)));

/* Takes the 16 bytes before `end`. The last becomes the lowest, so that a carry runs the way that they are read. */
static inline void numbers_set(struct numbers *numbers, size_t row, const char *end) {
    numbers->near[row] = __builtin_bswap64(word_at(end - 8));
    numbers->far[row] = __builtin_bswap64(word_at(end - 16));
}

struct survey {
    size_t newlines;
    bool ascii;
    bool dirty; /* it holds an escape, a no-break space, or a CR with no LF after it */
};

enum { KEY_ENDING_LENGTH = 3, KEY_ENDING_LIMIT = 32 };

/* The last bytes of the keys that are wanted from JSON objects. */
struct key_endings {
    size_t count;
    struct key_ending {
        uint64_t bits[KEY_ENDING_LENGTH][4]; /* the low four bits of each byte, each as a word of zeros or ones */
        uint64_t counts[KEY_ENDING_LENGTH];  /* zeros for a place before the start of a short key */
    } items[KEY_ENDING_LIMIT];
};

void key_endings_add(struct key_endings *endings, struct span key);

/* Bitmaps of JSON Lines, with a bit for each byte. Each takes a word for every whole block, and one more. */
struct json_index {
    /*
     * Brackets outside strings, control characters, errors, the closing quotes of keys that may have a wanted ending,
     * and a byte of each unquoted value that is not of the form -12.5, except for most of the words true, false and
     * null.
     */
    uint64_t *events;
    /* Where the text would not fit an object whose keys have no escapes. In an array they mean nothing. */
    uint64_t *errors;
    /* Backslashes, the quotes round strings, and the spaces and punctuation outside them. */
    uint64_t *stops;
};

/* Bitmaps of CSV, as large as those above. A quote is only text unless it starts a cell, perhaps after blanks. */
struct csv_index {
    uint64_t *separators; /* the delimiters and LFs outside quotes */
    uint64_t *ends;       /* those LFs, and the byte after a closing quote if its cell has more text */
};

struct vector_path {
    const char *name;
    bool (*supported)(void);
    struct survey (*survey)(struct span text);
    /* Lists where `byte` stands, and returns how often. `offsets` needs room for VECTOR_BLOCK more. */
    size_t (*index)(struct span text, char byte, uint32_t *offsets);
    /* The same for the bits that are set in `count` words. */
    size_t (*list)(const uint64_t *bitmap, size_t count, uint32_t *offsets);
    void (*index_json)(struct span text, const struct key_endings *endings, struct json_index index);
    /* Returns whether any quote is doubled. */
    bool (*index_csv)(struct span text, char delimiter, struct csv_index index);
    /* The first window of one of the filter's literals that is there in whole, or NULL. */
    const char *(*find)(struct span text, const struct filter *filter);
    /* Sets the bit of each LF whose line has the window of one of the filter's literals, in a bitmap as above. */
    void (*mark_lines)(struct span text, const struct filter *filter, uint64_t *bitmap);
    /* It reads and writes whole vectors, so the lanes after the first `count` must be initialised too. */
    void (*read_numbers)(struct numbers *numbers, size_t count, char mark);
};

/* The fastest first, and ended by NULL. The last is portable. */
extern const struct vector_path *const vector_paths[];

/* The fastest that this CPU has. */
const struct vector_path *vector_best(void);

#endif
