/*
 * What the page's script reads. Every figure of a table is computed here, by the code that makes the command's own
 * tables. They go into blocks of gzipped JSON, which the script unpacks when it first needs them.
 */
#ifndef STINT_EXPORT_PAGE_PAGE_H
#define STINT_EXPORT_PAGE_PAGE_H

#include "export/plots/plots.h"
#include "render/sections.h"

enum { DRAWING_WIDTH = 368, DRAWING_BLOCK_ROWS = 256 };

/* Gives each different key the next number. All zeros is empty. */
struct numbering {
    struct hash_set index;
    struct pool pool;
    struct text entries; /* JSON for each key, with a comma before all but the first */
    bool failed;
};

bool numbering_find(const struct numbering *numbering, const void *key, size_t size, size_t *number);
/* Returns true for a new key, whose entry the caller then adds. */
bool numbering_add(struct numbering *numbering, const void *key, size_t size, size_t *number);
/* Returns 0 or -ENOMEM. */
int numbering_free(struct numbering *numbering);

/* A failure is remembered. */
struct page {
    struct text *out;
    const struct subject *subject;
    struct text block, packed; /* the block that is being filled */
    struct text words, printable;
    size_t block_count;
    struct numbering names;
    struct canvas canvas;
    struct text drawings, drawing_blocks;
    size_t drawing_count;
    bool has_mixed_sheet; /* so all later tables name theirs alike, whatever is in it */
    int failure;
};

static inline void page_check(struct page *page, int status) {
    page->failure = page->failure ? page->failure : status;
}

/* blocks.c */

/* Moves `content` into the page, and returns the block's number. */
size_t page_add_block(struct page *page, struct text *content);
/* A JSON string that shows control characters as escapes; null for NULL. */
void page_write_text(struct page *page, struct text *out, const char *text);
/* A comma and a JSON number. */
void page_write_number(struct text *out, double number);

/* names.c */

/* The number of the path's last name, which is the same in all tables. */
size_t page_name(struct page *page, const struct path *path);
/* Adds those of the names whose callers cannot be told from pooled rows, as a JSON list. */
void page_write_tangled_names(struct page *page, struct text *out);

/* drawings.c */

/* Returns the number of the row's drawings, or NaN if it has none. */
double page_draw_row(struct page *page, struct members *members, struct row *row);
void page_finish_drawings(struct page *page);

/* rows.c */

/* One block's tables share their paths, their labels, and the ways in which their cells are written. */
struct page_table {
    struct page *page;
    struct numbering nodes, labels, shapes;
    size_t sheet_count, item_count;
};

struct page_cell {
    struct cell cell;
    bool is_hidden; /* it is there for the script's sums */
};

enum { PAGE_COLUMN_LIMIT = STATISTIC_LIMIT + SECTION_SIDE_LIMIT + 8 };

/* Each adds to page->block. A sheet has its columns first, then its rows, and is left open for more members. */
struct page_table page_begin_table(struct page *page);
void page_begin_sheet(struct page_table *table, const char *title);
/* People do not see a column whose header is NULL. */
void page_add_column(struct page_table *table, const char *key, const char *header);
void page_begin_rows(struct page_table *table);
/* The row is left open too, for its slowest calls. */
void page_begin_row(struct page_table *table, const struct label_set *labels, const struct path *path,
                    const struct metric *metric, const struct page_cell *cells, size_t count, double drawing);
/* Returns the block's number. */
size_t page_end_table(struct page_table *table);

/* sheets.c */

struct page_table_choice {
    struct members *members; /* NULL where the rows get no drawings */
    const bool *draws;       /* which of them do, by their paths; NULL for all */
    bool are_lines;          /* they are source lines */
};

/* Each returns the block's number. The first takes `table->rows`, which may be a part of them. */
size_t page_write_table(struct page *page, const struct table *table, struct page_table_choice choice);
size_t page_write_changes(struct page *page);

/* timeline.c */

/* Returns the block's number, or NaN if the profile has no timeline. */
double page_write_timeline(struct page *page);

/* data.c */

int page_write_data(struct text *out, const struct subject *subject, struct error *error);

#endif
