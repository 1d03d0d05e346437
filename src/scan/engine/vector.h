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

struct vector_path {
    const char *name;
    bool (*supported)(void);
    struct survey (*survey)(struct span text);
    /* Lists where any of three bytes stand, and returns how often. `offsets` needs room for VECTOR_BLOCK more. */
    size_t (*index)(struct span text, char first, char second, char third, uint32_t *offsets);
    /* The first window of one of the filter's literals that is there in whole, or NULL. */
    const char *(*find)(struct span text, const struct filter *filter);
    /* It reads and writes whole vectors, so the lanes after the first `count` must be initialised too. */
    void (*read_numbers)(struct numbers *numbers, size_t count, char mark);
};

/* The fastest first, and ended by NULL. The last is portable. */
extern const struct vector_path *const vector_paths[];

/* The fastest that this CPU has. */
const struct vector_path *vector_best(void);

#endif
