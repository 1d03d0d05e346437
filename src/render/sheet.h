/* Columns of typed cells, and their text, Markdown, LaTeX, CSV and TSV. Users' text stays text in each. */
#ifndef STINT_RENDER_SHEET_H
#define STINT_RENDER_SHEET_H

#include "profile/profile.h"
#include "query/view.h"
#include "render/terminal.h"

/* What people see; CSV and TSV have the plain number. A number that is not finite is an empty cell. */
enum cell_kind {
    CELL_EMPTY,
    CELL_BLANK,    /* empty, and people see no --missing text in it. With a `depth`, a tree's lines run through it */
    CELL_TEXT,     /* `text`; NULL is empty */
    CELL_PATH,     /* `path`: all of it, or with a `depth` its last name in a tree */
    CELL_UNIT,     /* `unit`, as the view converts it */
    CELL_COUNT,    /* `count`: 1,234 */
    CELL_QUANTITY, /* `number` in the model's `unit`: 1.23 ms */
    CELL_PERCENT,  /* `number` is a fraction: 12.3% */
    CELL_CHANGE,   /* the same with a sign: +2.0% */
    CELL_RATIO,    /* `number`: x1.97 */
};

enum {
    SHEET_DEEPEST_INDENT = 24, /* deeper names say their depth instead */
    SHEET_BATCH = 1 << 13,     /* cells that a long table keeps at a time */
};

enum cell_tone { TONE_PLAIN, TONE_FAINT, TONE_STRONG, TONE_GOOD, TONE_BAD, TONE_WARNING };

struct cell {
    uint8_t kind;   /* enum cell_kind */
    uint8_t tone;   /* enum cell_tone */
    bool estimated; /* people see a ~ before it */
    bool spread;    /* people see a ± before it */
    uint16_t depth; /* of a text or path in a tree, from 1; 0 outside one */
    union {
        const char *text;
        const struct path *path;
        uint64_t count;
        double number;
    };
    union {
        const char *unit;
        const char *shown; /* NULL, or what people see in place of `text` */
    };
    double low; /* with `number`, the 106 bits of a sum */
};

bool cell_is_empty(const struct cell *cell);
bool cell_is_number(const struct cell *cell);
/* The cell as people read it, safe for a terminal and without its indent. `scratch` is overwritten. */
void cell_write(struct text *out, const struct cell *cell, const struct view *view, bool utf8, struct text *scratch);

struct sheet_column {
    const char *header;
    bool is_label;       /* gets the prefix `label.` where another column has its name */
    bool optional;       /* people do not see it when all its cells are empty */
    bool has_laws;       /* of growth, which LaTeX sets as mathematics */
    unsigned drop_order; /* on a narrow terminal the highest goes first; 0 stays */
};

/* All zeros is empty. It borrows texts and paths. A failure is remembered, and the writer passes it to its text. */
struct sheet {
    ARRAY(struct sheet_column) columns;
    ARRAY(struct cell) cells; /* row by row */
    bool continued;           /* CSV and TSV leave out the header */
    int failure;
    struct pool pool;
};

/* Add all columns first, then each row's cells from left to right. */
void sheet_add_column(struct sheet *sheet, struct sheet_column column);
void sheet_add(struct sheet *sheet, struct cell cell);
/* A copy that lives as long as the sheet; never NULL. */
const char *sheet_keep(struct sheet *sheet, const char *text);
void sheet_free(struct sheet *sheet);
/* Replaces `header` with the column's. */
const char *sheet_header(const struct sheet *sheet, size_t column, struct text *header);

/* `format` is one for people, CSV or TSV. The view gives the unit, digits, delimiter and text for empty cells. */
void sheet_write(struct text *out, const struct sheet *sheet, enum view_format format, const struct view *view,
                 const struct terminal *terminal);
/* A line of prose above or below a sheet, made safe for the format; nothing in CSV and TSV. */
void sheet_write_line(struct text *out, const char *line, enum cell_tone tone, enum view_format format,
                      const struct terminal *terminal);

/* The same for a line that says what the sheet below it holds. It is data, so LaTeX sets it apart from the prose. */
void sheet_write_heading(struct text *out, const char *line, enum cell_tone tone, enum view_format format,
                         const struct terminal *terminal);

/* Frees scratch text, and passes a failure of it on to `out`. */
void sheet_drop_scratch(struct text *out, struct text *scratch);

#endif
