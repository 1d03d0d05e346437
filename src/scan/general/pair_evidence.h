/* Judges whether lines are names and measurements at all. */
#ifndef STINT_SCAN_GENERAL_PAIR_EVIDENCE_H
#define STINT_SCAN_GENERAL_PAIR_EVIDENCE_H

#include "scan/span.h"

enum pair_kind {
    PAIR_BLANK,   /* or a comment, or another line that is evidence of nothing */
    PAIR_NONE,    /* it does not end in a value */
    PAIR_SETTING, /* a key and text, as in a list of properties, whose numbers are no measurements either */
    PAIR_CELLS,   /* it has several numbers, as a table's row has */
    PAIR_MESSAGE, /* what comes before the value has a timestamp, many numbers or many words */
    PAIR_PLAIN,
    PAIR_MEASURED, /* its unit or its name says that it is a time or a rate */
    PAIR_TIMED,    /* a name, a colon or an equals sign, and a time with its unit */
    PAIR_KIND_COUNT
};

enum pair_kind pair_line_classify(struct span line);

/* That the lines at the start of a text are pairs. */
enum pair_evidence {
    NO_EVIDENCE,
    ENOUGH_WITH_UNIT, /* most end in a number, but only the user can say that those are measurements */
    ENOUGH_EVIDENCE,
};

/* Unless it `is_start` of a file, it takes more: in megabytes of prose, some piece will have many lines that end in a
 * number. */
enum pair_evidence pair_lines_weigh(struct span text, bool is_start);
/* Whether it has lines of PAIR_TIMED, and few others like them that could not be read. */
bool pair_lines_are_timed(struct span text);
/* Whether a pair at the start of `text` has a unit of time. */
bool pair_lines_have_times(struct span text);
/* Whether the first line only looks like a pair, as `Results of run 3` does above a rule or above lines with colons. */
bool pair_lines_have_title(struct span text);

#endif
