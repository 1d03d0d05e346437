/* Tables as LaTeX that a paper can \input. They need booktabs, and no font beyond the Computer Modern of any TeX. */
#ifndef STINT_RENDER_LATEX_H
#define STINT_RENDER_LATEX_H

#include "render/formatted.h"

/* The macros that the rest uses. It goes first. */
void latex_write_start(struct text *out);
void latex_write(struct text *out, const struct formatted *formatted);
void latex_write_prose(struct text *out, const char *line, enum cell_tone tone, bool is_heading);

/* Printable text, so that it prints as it is. With `may_break`, a line may end inside a long word. */
void latex_escape(struct text *out, const char *text, size_t length, bool may_break);
/* A law of growth, such as "1.20 us * n^2 * log2(n)", as mathematics. */
void latex_write_law(struct text *out, const char *law);

#endif
