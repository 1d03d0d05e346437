/* What a table must know about the place where it is shown. */
#ifndef STINT_RENDER_TERMINAL_H
#define STINT_RENDER_TERMINAL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The columns that a character takes, as utf8proc_charwidth gives them. */
typedef int character_width(int32_t code_point);

struct terminal {
    size_t columns; /* 0 for no limit */
    bool interactive, colour, utf8;
    character_width *width;
};

/* `stream` is NULL for a file. `width` is NULL for libc's widths, which then do not depend on the program's locale. */
struct terminal terminal_of(FILE *stream, character_width *width);

/* The columns that UTF-8 text takes. */
size_t terminal_measure(const struct terminal *terminal, const char *bytes, size_t length);
/* How many leading bytes fit in `columns`. */
size_t terminal_fit(const struct terminal *terminal, const char *bytes, size_t length, size_t columns);

#endif
