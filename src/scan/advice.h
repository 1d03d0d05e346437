/* The command that would read a file which the scan refuses. */
#ifndef STINT_SCAN_ADVICE_H
#define STINT_SCAN_ADVICE_H

#include "base/text.h"
#include "scan/span.h"

/* Writes "; try: stint scan FILE". */
void advice_start(struct text *out, const char *file_name);
/* Writes a space, the option and its value, quoted for a shell. */
void advice_add_option(struct text *out, const char *option, struct span value);

/* For text in no known format: the line that is in the way, and a command. Returns that line's number, or 0. */
uint64_t advice_for_text(struct text *out, const char *file_name, struct span head);

#endif
