/* The command that would read a file which the scan refuses. */
#ifndef STINT_SCAN_ADVICE_H
#define STINT_SCAN_ADVICE_H

#include "base/text.h"
#include "scan/span.h"

/* Writes "; try: stint scan FILE". */
void advice_start(struct text *out, const char *file_name);
/* Writes a space, the option and its value, quoted for a shell. */
void advice_add_option(struct text *out, const char *option, struct span value);

enum { OTHER_CHOICE_LIMIT = 4 };

/* What else a suggested command could have taken for the value. */
struct other_choices {
    struct span items[OTHER_CHOICE_LIMIT];
    size_t count;
    bool has_more;
};

void other_choices_add(struct other_choices *others, struct span name);
/* Writes "; CHOSEN is one choice, beside ...", unless there is no other. */
void advice_name_choices(struct text *out, struct span chosen, const struct other_choices *others);

/* For text in no known format: the line that is in the way, and a command. Returns that line's number, or 0. */
uint64_t advice_for_text(struct text *out, const char *file_name, struct span head);

#endif
