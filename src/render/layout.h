/* From a finished table to sheets: which columns are shown, and how. */
#ifndef STINT_RENDER_LAYOUT_H
#define STINT_RENDER_LAYOUT_H

#include "query/overview.h"
#include "render/sheet.h"

/* As text, Markdown, LaTeX, CSV, TSV or gbench, without the notes. It may add warnings to them. */
int table_write(struct text *out, struct table *table, enum view_format format, const struct terminal *terminal,
                struct error *error);

/* The functions below return 0 or a negative errno. */

/* The table of --column. */
int wide_fill_sheet(struct sheet *sheet, struct table *table);
/* Adds no columns for a row without samples. */
int histogram_fill_sheet(struct sheet *sheet, struct row *row, const struct terminal *terminal);

/* `follows` says that something has been written above it. */
int readable_write(struct text *out, struct table *table, bool follows, enum view_format format,
                   const struct terminal *terminal);
void overview_write(struct text *out, const struct overview *overview, const struct table *table,
                    enum view_format format, const struct terminal *terminal);
int hot_spots_write(struct text *out, struct table *table, bool follows, enum view_format format,
                    const struct terminal *terminal);
/* Only its lines of totals, as plain UTF-8. A table with several sets of labels gets none. */
int hot_spots_write_titles(struct text *out, struct table *table);
/* The calls of --slowest: for people below the table, and for programs in its place. */
int slowest_write(struct text *out, struct table *table, enum view_format format, const struct terminal *terminal);
/* The same for some rows, without the remarks. */
void slowest_write_rows(struct text *out, const struct table *table, struct row *const *rows, size_t count,
                        enum view_format format, const struct terminal *terminal);
int gbench_write(struct text *out, struct table *table);

struct statistic_list {
    struct statistic items[STATISTIC_LIMIT];
    size_t count;
};

/* Adds those of the comma-separated names that are not there yet. */
void statistic_list_add(struct statistic_list *list, const char *names);
/* Those that --stats names, or CSV's default ones; and what --speedup adds. */
void table_statistics(const struct table *table, struct statistic_list *list);
/* A statistic's `value` with its type and unit. */
struct cell row_cell(struct sheet *sheet, const struct table *table, const struct row *row,
                     const struct statistic *statistic, double value);
struct cell label_cell(const struct label_set *labels, const char *key);
/* "threads=4 node=storm". */
void labels_write(struct text *out, const struct label_set *labels);

#endif
