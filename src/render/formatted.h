/* Formatted rows: a sheet as people will read it, before it is aligned or made Markdown or LaTeX. It is much smaller
 * than the cells. */
#ifndef STINT_RENDER_FORMATTED_H
#define STINT_RENDER_FORMATTED_H

#include "render/sheet.h"

enum {
    FORMATTED_WIDEST = 160
}; /* with no limit on a line, one longer cell sticks out rather than pad every other row */

struct formatted_column {
    struct sheet_column given;
    const char *header; /* printable, and with its prefix */
    size_t width, header_width;
    bool has_values, numeric;
    bool dropped; /* for want of room */
};

/* Start with only the first three set. A failure is remembered in `cells`, and formatted_write passes it on. */
struct formatted {
    enum view_format format; /* one for people */
    const struct view *view;
    const struct terminal *terminal;
    ARRAY(struct formatted_column) columns;
    struct text cells;     /* row by row: a byte of depth and tone, the text, and a NUL */
    ARRAY(uint8_t) depths; /* of each row's name */
    struct pool pool;
};

/* Adds the sheet's rows. Every sheet must have the same columns. */
void formatted_add(struct formatted *formatted, const struct sheet *sheet);
/* Whether the terminal has room for the text of all columns up to that `drop_order`. */
bool formatted_has_room(const struct formatted *formatted, unsigned drop_order);
void formatted_write(struct text *out, struct formatted *formatted);
/* Leaves it empty, for another sheet. */
void formatted_clear(struct formatted *formatted);

/* For the writers. */

struct formatted_cell {
    const char *text;
    size_t length;
    enum cell_tone tone;
    unsigned depth; /* at most SHEET_DEEPEST_INDENT */
};

enum { FORMATTED_INDENT = 3 }; /* columns for each level of a tree */

/* Moves `*at`, which starts at the bytes of `cells`, past the cell that it returns. */
struct formatted_cell formatted_next_cell(const char **at);

/* For each row, a bit for each level of the tree that goes on below it. The caller frees it; NULL if memory is short.
 */
uint32_t *formatted_find_guides(const struct formatted *formatted);

static inline bool formatted_shows(const struct formatted_column *column) {
    return (column->has_values || !column->given.optional) && !column->dropped;
}

void aligned_write(struct text *out, struct formatted *formatted);
void aligned_write_prose(struct text *out, const char *line, enum cell_tone tone, const struct terminal *terminal);
void markdown_write(struct text *out, const struct formatted *formatted);
void markdown_write_prose(struct text *out, const char *line);

#endif
