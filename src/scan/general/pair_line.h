/* Takes one line of pairs apart, and judges whether lines are pairs at all. */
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
    const char *problem;     /* NULL, or why the line is bad */
    bool is_row;             /* the name ends in what looks like another cell of a table's row */
    bool is_assigned;        /* a colon or an equals sign stands before the value */
    bool ends_in_number;     /* the name does, so another line with it may be a row */
    bool ends_in_duration;   /* the name does, so another line with it may have to be cut elsewhere */
};

struct pair_line pair_line_split(struct span line);

enum pair_kind {
    PAIR_BLANK,   /* or a comment, or another line that is evidence of nothing */
    PAIR_NONE,    /* it does not end in a value */
    PAIR_CELLS,   /* it has several numbers, as a table's row has */
    PAIR_MESSAGE, /* what comes before the value has a time of day or many numbers, so it never recurs */
    PAIR_PLAIN,
    PAIR_TIMED, /* a name, a colon or an equals sign, and a time with its unit */
    PAIR_KIND_COUNT
};

enum pair_kind pair_line_classify(struct span line);

/* Of the lines at the start of `text`. */
enum pair_share { FEW_PAIRS, MOSTLY_PAIRS, NEARLY_ALL_PAIRS };

enum pair_share pair_lines_share(struct span text);
/* Whether it has lines of PAIR_TIMED, and few others like them that could not be read. */
bool pair_lines_are_timed(struct span text);
/* Whether a pair at the start of `text` has a unit of time. */
bool pair_lines_have_times(struct span text);

#endif
