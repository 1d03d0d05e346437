/* The cells of a row in a table that is aligned with blanks. */
#ifndef STINT_SCAN_GENERAL_ALIGNED_ROW_H
#define STINT_SCAN_GENERAL_ALIGNED_ROW_H

#include "scan/span.h"

enum { ALIGNED_COLUMN_LIMIT = 64, ALIGNED_WORD_LIMIT = 192 };

struct aligned_words {
    size_t count, number_count;
    struct aligned_word {
        struct span text;  /* a number has its unit with it */
        bool is_number;    /* by its first characters */
        bool stands_apart; /* more than one space comes before it, or a tab or a colon */
    } items[ALIGNED_WORD_LIMIT];
};

/* A lone colon is no word. A line with too many words has none. */
void aligned_split(struct aligned_words *words, struct span line);

struct aligned_shape {
    size_t column_count;
    bool numeric[ALIGNED_COLUMN_LIMIT];
};

/* False unless the words are a row of this shape. One cell of text may have several words. */
bool aligned_take_cells(const struct aligned_shape *shape, const struct aligned_words *words, struct span *cells);

/* A number, or a word such as N/A in its place. */
bool aligned_is_value(const struct aligned_word *word);

/* A line with no letter and no digit, such as an empty one or a rule. */
bool aligned_is_rule(struct span line);

#endif
