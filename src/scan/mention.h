/* Times in running text, such as `took 12 ms` or `time: 0.25`, and the pattern that would read them. */
#ifndef STINT_SCAN_MENTION_H
#define STINT_SCAN_MENTION_H

#include "scan/span.h"

enum { MENTION_PATTERN_SIZE = 160 };

struct mention {
    struct span keyword; /* the word before the number */
    struct span lead;    /* the word before a keyword that says nothing itself, as `in` does */
    char mark;           /* the last colon or equals sign before the number, or 0 */
    bool is_named;       /* the keyword is one such as `time` or `median` */
    bool has_other_word; /* one that is no unit follows the number */
};

/* Takes the next one off `rest`, which is the end of `line`. False if there is none. */
bool mention_take(struct span line, struct span *rest, struct mention *mention);
/* The line's first that is named, or else its only time. Its keyword is empty if there is none. */
struct mention mention_find(struct span line);

/* False unless a pattern for this one passes pattern_reads_durations. */
bool mention_make_pattern(const struct mention *mention, struct span text, char pattern[MENTION_PATTERN_SIZE]);
/* Whether it matches in `text`, and each `value` is whole, can be read, could be a duration, and is of one kind. */
bool pattern_reads_durations(const char *pattern, struct span text);

#endif
