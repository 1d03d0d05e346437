/* A header and rows, with a comma, semicolon, tab or bar between cells. Quoted cells may span lines. */
#include "scan/general/csv_header.h"

#include <errno.h>
#include <stdlib.h>

struct csv {
    struct fields fields;
    char delimiter;
    size_t column_count;
    size_t needed_count;              /* a row may leave out the cells after the last wanted one */
    struct span header;               /* without its line end */
    uint64_t header_end, header_mask; /* its last bytes, as a word */
};

/* Walks the places of a chunk's delimiters, quotes and line ends. */
struct walk {
    const char *text;
    const uint32_t *next, *end;
    char *scratch;
};

/* Returns the closing quote, with the walk just past it, or NULL if the chunk ends first. */
ALWAYS_INLINE const char *skip_quoted(struct walk *walk, bool *doubled) {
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

/* Joined files repeat the header, perhaps after a byte-order mark. */
ALWAYS_INLINE bool repeats_header(const struct csv *csv, struct span row) {
    return (word_at(span_end(row) - 8) & csv->header_mask) == csv->header_end && is_no_data(csv, row);
}

/* Takes a row of any kind. `columns` has room for one more than are needed. False if the chunk ends inside it. */
static bool take_any_row(const struct csv *csv, struct rows *rows, struct walk *walk, const char *row,
                         struct span *columns) {
    const char *start = row, *mark;
    size_t count = 0, filled = 0, needed = csv->needed_count;
    bool broken = false;
    do {
        mark = walk->text + *walk->next++;
        struct span *cell = &columns[count < needed ? count : needed];
        *cell = span_between(start, mark - (mark[-1] == '\r'));
        if (*mark == '"' && !(mark = take_quoted_cell(walk, start, mark, cell, &broken)))
            return false;
        count++;
        filled = cell->length ? count : filled;
        start = mark + 1;
    } while (*mark != '\n');

    struct span line = span_between(row, mark - (mark[-1] == '\r')), cells[FIELD_LIMIT];
    if (count < needed || filled > csv->column_count || broken) {
        if (!is_no_data(csv, line) && row[0] != '#')
            batch_bad_line(rows->batch, line,
                           broken           ? "has text after a closing quote"
                           : count < needed ? "has fewer cells than the header"
                                            : "has more cells than the header");
    } else if (!repeats_header(csv, line)) {
        for (size_t field = 0; field < csv->fields.count; field++)
            cells[field] = columns[csv->fields.offers[field]];
        fields_add_record(&csv->fields, rows, line, cells, 0);
    }
    return true;
}

/* Takes rows while they have no quotes and as many cells as the header, so that the marks say where each cell is. */
static const char *take_plain_rows(const struct csv *csv, struct rows *rows, struct walk *walk, const char *row) {
    const char *text = walk->text, delimiter = csv->delimiter;
    const uint32_t *marks = walk->next;
    while (marks < walk->end) {
        size_t last = 0;
        while (text[marks[last]] == delimiter)
            last++;
        const char *newline = text + marks[last], *end = newline - (newline[-1] == '\r');
        if (!LIKELY(*newline == '\n' && last + 1 == csv->column_count && !repeats_header(csv, span_between(row, end))))
            break;
        struct span cells[FIELD_LIMIT];
        for (size_t field = 0; field < csv->fields.count; field++) {
            size_t column = csv->fields.offers[field];
            cells[field] =
                span_between(column ? text + marks[column - 1] + 1 : row, column < last ? text + marks[column] : end);
        }
        fields_add_record(&csv->fields, rows, span_between(row, end), cells, 0);
        row = newline + 1;
        marks += last + 1;
    }
    walk->next = marks;
    return row;
}

static void parse_lines(struct batch *batch, const void *state, struct span lines) {
    const struct csv *csv = state;
    size_t count;
    const uint32_t *marks = batch_index(batch, lines, csv->delimiter, '"', '\n', &count);
    char *scratch = batch_scratch(batch);
    struct span *columns = calloc(csv->needed_count + 1, sizeof *columns);
    if (!marks || !scratch || !columns) {
        batch_no_memory(batch);
        free(columns);
        return;
    }
    struct rows rows;
    rows_start(&rows, batch);
    struct walk walk = {lines.bytes, marks, marks + count, scratch};
    for (const char *row = lines.bytes; (row = take_plain_rows(csv, &rows, &walk, row)) < span_end(lines);
         row = lines.bytes + walk.next[-1] + 1)
        if (!take_any_row(csv, &rows, &walk, row, columns)) {
            batch->unfinished = row;
            break;
        }
    rows_flush(&rows);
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
    csv->header_mask = csv->header.length < 8 ? ~(~0ULL >> 8 * csv->header.length) : ~0ULL;
    csv->header_end = word_at(span_end(csv->header) - 8) & csv->header_mask;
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
        scan_fail(file, EINVAL, "found no header with %s in the first %d lines and %d KiB; the first line is: %.*s",
                  plan_has_fields(file->plan) ? "the columns asked for" : "rows of values below it",
                  CSV_TITLE_LINE_LIMIT, HEAD_SIZE >> 10, SPAN_SHOWN(first));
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
    return found ? CONFIDENCE_GENERAL : CONFIDENCE_NONE; /* short of memory, `begin` tries again or fails */
}

const struct reader reader_csv = {
    .name = "csv",
    .summary = "a header and rows, split by comma, semicolon, tab or bar; takes --name, --value and --label",
    .recognise = recognise,
    .state_size = sizeof(struct csv),
    .begin = begin,
    .parse_lines = parse_lines,
    .has_long_records = true,
    .skips_section_lines = true,
};
