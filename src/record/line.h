/* The library's own lines of text. They take no memory from malloc, whose lock the caller may hold. */
#ifndef STINT_RECORD_LINE_H
#define STINT_RECORD_LINE_H

#include "base/text.h"

/* A line that fits is one write, so that it does not mix with another thread's. */
struct line {
    struct text text; /* after each call below, it has room for a few hundred bytes more */
    FILE *stream;
    char bytes[2048];
};

void line_begin(struct line *line, FILE *stream);
/* As text_add_printable, for a string of any length. */
void line_add_printable(struct line *line, const char *string);
void line_end(struct line *line);

/* Prints "stint: CAUSE; CONSEQUENCE" on standard error. */
void line_complain(const char *cause, const char *consequence);
/* The same with "stint: warning: ". */
void line_warn(const char *cause, const char *consequence);

/* Takes whatever descriptor 2 is now for standard error. */
void standard_error_note(void);
/* False once the program has closed it, since the next file that it opens gets the same number. */
bool standard_error_is_kept(void);

#endif
