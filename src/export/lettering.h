/* Users' text in pictures: how wide it is, and how it is written in markup. */
#ifndef STINT_EXPORT_LETTERING_H
#define STINT_EXPORT_LETTERING_H

#include "base/text.h"

/* In ems, for printable UTF-8. The reader's font is unknown, so this errs on the wide side. */
double lettering_width(const char *bytes, size_t length);

/* Replaces the middle of printable `text` with an ellipsis, or all of it with nothing, until it is `room` ems wide. */
void lettering_shorten(struct text *text, double room);

/* The length of the first line of printable text, where lines are `room` ems wide. It has at least one character. */
size_t lettering_break(const char *bytes, size_t length, double room);

/* Any text, safe in an XML or HTML element and in a quoted attribute. */
void lettering_write_markup(struct text *out, const char *string);

#endif
