/* Takes one line of pairs apart. */
#ifndef STINT_SCAN_GENERAL_PAIR_LINE_H
#define STINT_SCAN_GENERAL_PAIR_LINE_H

#include "scan/span.h"

#include <stdint.h>

static const bool pair_separators[256] = {[' '] = 1, ['\t'] = 1, [':'] = 1, ['='] = 1, [','] = 1, [';'] = 1, ['|'] = 1};

/* A colon or a comma between digits is part of a number. */
static inline bool joins_digits(const char *separator) {
    return (*separator == ':' || *separator == ',') && is_digit(separator[-1]) && is_digit(separator[1]);
}

struct pair_line {
    struct span name, value; /* absent in a blank line, in a comment, and where there is a problem */
    struct span rate_unit;   /* absent, or what follows the value, such as MB/s */
    const char *problem;     /* NULL, or why the line is bad */
    bool is_row;             /* the name ends in what looks like another cell of a table's row */
    bool is_assigned;        /* a colon, an equals sign or a row of dots stands before the value */
    bool ends_in_number;     /* the name does, so another line with it may be a row */
    bool may_be_cut; /* the name ends as a duration or a date may begin, so another line may be read otherwise */
    bool has_spread; /* that is its problem */
};

struct pair_line pair_line_split(struct span line);

/* With or without a unit, or a percentage. */
bool pair_word_is_number(struct span word);

#endif
