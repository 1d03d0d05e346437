/* A header and rows, with a comma, semicolon, tab or bar between cells. Quoted cells may span lines. */
#include "scan/csv_header.h"

#include <errno.h>
#include <stdlib.h>

struct csv {
    struct fields fields;
    char delimiter;
    size_t column_count;
    size_t needed_count; /* a row may leave out the cells after the last wanted one */
    struct span header;  /* without its line end */
};

/* Walks the places of a chunk's delimiters, quotes and line ends. */
struct walk {
    const char *text;
    const uint32_t *next, *end;
    char *scratch;
};

/* Returns the closing quote, with the walk just past it, or NULL if the chunk ends first. */
static const char *skip_quoted(struct walk *walk, bool *doubled) {
    while (walk->next < walk->end) {
        const char *mark = walk->text + *walk->next++;
        if (mark[0] != '"')
            continue;
        if (mark[1] != '"')
            return mark;
        *doubled = true;
        walk->next++;
    }
    return NULL;
}

static struct span undouble_quotes(struct walk *walk, struct span cell) {
    char *start = walk->scratch;
    for (size_t at = 0; at < cell.length; at += 1U + (cell.bytes[at] == '"'))
        *walk->scratch++ = cell.bytes[at];
    struct span plain = span_between(start, walk->scratch);
    *walk->scratch++ = '\n'; /* so that no value is read backwards into the cell before */
    return plain;
}

/*
 * Takes the rest of a cell whose first mark is a quote, which is only text unless it leads. Returns the mark that ends
 * the cell, or NULL if the chunk ends first. `broken` is set where text follows the closing quote.
 */
static const char *take_quoted_cell(struct walk *walk, const char *start, const char *quote, struct span *cell,
                                    bool *broken) {
    bool leads = !span_trim(span_between(start, quote)).length, doubled = false;
    const char *closing = leads ? skip_quoted(walk, &doubled) : quote, *mark;
    if (!closing)
        return NULL;
    do
        mark = walk->text + *walk->next++;
    while (*mark == '"');
    const char *end = mark - (mark[-1] == '\r');
    *cell = leads ? span_between(quote + 1, closing) : span_between(start, end);
    *broken |= leads && span_trim(span_between(closing + 1, end)).length;
    if (doubled)
        *cell = undouble_quotes(walk, *cell);
    return mark;
}

static bool is_no_data(const struct csv *csv, struct span row) {
    span_skip(&row, "\xef\xbb\xbf");
    size_t at = 0;
    while (at < row.length && (row.bytes[at] == csv->delimiter || row.bytes[at] == '"' || is_blank(row.bytes[at])))
        at++;
    return at == row.length || span_equal(row, csv->header);
}

/* `columns` has the first cells of the row. The last cell that is not empty is number `filled`. */
ALWAYS_INLINE void add_row(const struct csv *csv, struct batch *batch, struct span row, const struct span *columns,
                           size_t count, size_t filled, bool broken) {
    if (!LIKELY(count >= csv->needed_count && filled <= csv->column_count && !broken)) {
        if (!is_no_data(csv, row) && row.bytes[0] != '#')
            batch_bad_line(batch, row,
                           broken                      ? "has text after a closing quote"
                           : count < csv->needed_count ? "has fewer cells than the header"
                                                       : "has more cells than the header");
        return;
    }
    /* Joined files repeat the header, perhaps after a byte-order mark. */
    if (row.length - csv->header.length <= 3 && is_no_data(csv, row))
        return;
    struct span cells[FIELD_LIMIT];
    for (size_t field = 0; field < csv->fields.count; field++)
        cells[field] = columns[csv->fields.offers[field]];
    fields_add_record(&csv->fields, batch, row, cells, 0);
}

static void parse_rows(const struct csv *csv, struct batch *batch, struct walk walk, struct span *columns) {
    char *scratch = walk.scratch;
    const size_t needed = csv->needed_count;
    for (const char *start = walk.text; walk.next < walk.end;) {
        const char *row = start, *mark;
        size_t count = 0, filled = 0;
        bool broken = false;
        do {
            mark = walk.text + *walk.next++;
            struct span cell = span_between(start, mark - (mark[-1] == '\r'));
            if (!LIKELY(*mark != '"')) {
                struct walk quoted = walk;
                struct span inside;
                if (!(mark = take_quoted_cell(&quoted, start, mark, &inside, &broken))) {
                    batch->unfinished = row;
                    return;
                }
                walk = quoted;
                cell = inside;
            }
            columns[count < needed ? count : needed] = cell;
            count++;
            filled = cell.length ? count : filled;
            start = mark + 1;
        } while (*mark != '\n');
        add_row(csv, batch, span_between(row, mark - (mark[-1] == '\r')), columns, count, filled, broken);
        walk.scratch = scratch;
    }
}

static void parse_lines(struct batch *batch, const void *state, struct span lines) {
    const struct csv *csv = state;
    size_t count;
    const uint32_t *marks = batch_index(batch, lines, csv->delimiter, '"', '\n', &count);
    char *scratch = batch_scratch(batch);
    struct span *columns = calloc(csv->needed_count + 1, sizeof *columns);
    if (marks && scratch && columns)
        parse_rows(csv, batch, (struct walk){lines.bytes, marks, marks + count, scratch}, columns);
    else
        batch_no_memory(batch);
    free(columns);
}

static void use_header(struct csv *csv, struct scan_file *file, struct csv_header *header) {
    if (fields_choose(&csv->fields, file, &header->columns, true) < 0)
        return;
    csv->delimiter = header->delimiter;
    csv->column_count = header->columns.count;
    for (size_t field = 0; field < csv->fields.count; field++)
        if (csv->fields.offers[field] >= csv->needed_count)
            csv->needed_count = csv->fields.offers[field] + 1;
    csv->header = header->text;
    csv->header.length -= span_ends(csv->header, "\n");
    csv->header.length -= span_ends(csv->header, "\r");
    if (!(csv->header.bytes = pool_copy_text(&file->pool, csv->header.bytes, csv->header.length)))
        scan_no_memory(file);
    file->preamble_lines = header->lines;
    /* Spreadsheets write semicolons just where the comma is the decimal mark. */
    file->likely_mark = csv->delimiter == ';' ? MARK_COMMA : MARK_UNKNOWN;
}

static int begin(struct scan_file *file, void *state, struct span head) {
    struct csv_header header = {0};
    int found = csv_header_find(&header, head, &file->plan->settings);
    struct span rest = head, first = {0};
    span_take_line(&rest, &first);
    if (found < 0)
        scan_no_memory(file);
    else if (!found)
        scan_fail(file, EINVAL, "found no header with %s; the first line is: %.*s",
                  plan_has_fields(file->plan) ? "the columns asked for" : "rows of values below it", SPAN_SHOWN(first));
    else if (head.length > HEAD_SIZE / 2 && !span_ends(header.text, "\n"))
        scan_fail(file, E2BIG, "the header does not end within the limit of %d KiB", HEAD_SIZE >> 10);
    else
        use_header(state, file, &header);
    free(header.columns.items);
    return file->status;
}

static enum confidence recognise(struct span head) {
    struct csv_header header = {0};
    int found = csv_header_find(&header, head, NULL);
    free(header.columns.items);
    return found > 0 ? CONFIDENCE_GENERAL : CONFIDENCE_NONE;
}

const struct reader reader_csv = {
    .name = "csv",
    .summary = "a header and rows, split by comma, semicolon, tab or bar; takes --name, --value and --label",
    .recognise = recognise,
    .state_size = sizeof(struct csv),
    .begin = begin,
    .parse_lines = parse_lines,
    .skips_section_lines = true,
};
