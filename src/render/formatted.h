/* A sheet as people will read it, before it is aligned or made Markdown. It is much smaller than the cells. */
#ifndef STINT_RENDER_FORMATTED_H
#define STINT_RENDER_FORMATTED_H

#include "render/sheet.h"

enum { DRAFT_WIDEST = 160 }; /* with no limit on a line, one longer cell sticks out rather than pad every other row */

struct draft_column {
    struct sheet_column given;
    const char *header; /* printable, and with its prefix */
    size_t width, header_width;
    bool has_values, numeric;
    bool dropped; /* for want of room */
};

/* Start with only the first three set. A failure is remembered in `cells`, and draft_write passes it on. */
struct draft {
    enum view_format format; /* table or Markdown */
    const struct view *view;
    const struct terminal *terminal;
    ARRAY(struct draft_column) columns;
    struct text cells;     /* row by row: a byte of depth and tone, the text, and a NUL */
    ARRAY(uint8_t) depths; /* of each row's name */
    struct pool pool;
};

/* Adds the sheet's rows. Every sheet must have the same columns. */
void draft_add(struct draft *draft, const struct sheet *sheet);
/* Whether the terminal has room for the text of all columns up to that `dispense`. */
bool draft_has_room(const struct draft *draft, unsigned dispense);
void draft_write(struct text *out, struct draft *draft);
/* Leaves it empty, for another sheet. */
void draft_clear(struct draft *draft);

/* For the two writers. */

struct draft_cell {
    const char *text;
    size_t length;
    enum cell_tone tone;
    unsigned depth; /* at most SHEET_DEEPEST_INDENT */
};

enum { DRAFT_INDENT = 3 }; /* columns for each level of a tree */

/* Moves `*at`, which starts at the bytes of `cells`, past the cell that it returns. */
struct draft_cell draft_next_cell(const char **at);

static inline bool draft_shows(const struct draft_column *column) {
    return (column->has_values || !column->given.optional) && !column->dropped;
}

void aligned_write(struct text *out, struct draft *draft);
void aligned_write_prose(struct text *out, const char *line, enum cell_tone tone, const struct terminal *terminal);
void markdown_write(struct text *out, const struct draft *draft);
void markdown_write_prose(struct text *out, const char *line);

#endif
