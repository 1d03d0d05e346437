/* A header and rows, with a comma, semicolon, tab or bar between cells. Quoted cells may span lines. */
#include "scan/general/csv_extent.h"

#include <errno.h>
#include <stdlib.h>

struct csv {
    struct fields fields;
    char delimiter;
    size_t column_count;
    size_t needed_count;    /* a row may leave out the cells after the last wanted one */
    uint8_t trusted_digits; /* 10, or 0 if a line whose value starts with a digit may still be a header */
    struct csv_extent extent;
};

/* A chunk, as it is being read. */
struct table {
    const struct csv *csv;
    const char *text;
    bool has_doubled_quotes;
    char *scratch;
};

/* The result takes the cell's own place in the scratch space, so a cell may be wanted twice. */
static struct span undouble_quotes(const struct table *table, struct span cell) {
    char *start = table->scratch + (cell.bytes - table->text), *out = start;
    start[-1] = '\n'; /* so that no value is read backwards into older text */
    for (size_t at = 0; at < cell.length; at += 1U + (cell.bytes[at] == '"'))
        *out++ = cell.bytes[at];
    return span_between(start, out);
}

/* Drops any quotes, and the blanks round them. The cell has no text after a closing quote. */
ALWAYS_INLINE struct span unquote(struct span cell) {
    struct span text = LIKELY(cell.bytes[0] == '"' && span_end(cell)[-1] == '"') ? cell : span_trim(cell);
    return text.length && text.bytes[0] == '"' ? (struct span){text.bytes + 1, text.length - 2} : cell;
}

/* `marks` are the separators after the cells of its row. */
ALWAYS_INLINE struct span cell_at(const struct table *table, const uint32_t *marks, size_t column) {
    const char *end = table->text + marks[column];
    return span_between(table->text + (uint32_t)((marks + column)[-1] + 1), end - (end[-1] == '\r'));
}

ALWAYS_INLINE struct span take_cell(const struct table *table, const uint32_t *marks, size_t column) {
    struct span cell = cell_at(table, marks, column);
    if ((uint8_t)cell.bytes[0] > '"') /* neither a quote nor a blank */
        return cell;
    struct span text = unquote(cell);
    bool doubled = table->has_doubled_quotes && text.bytes != cell.bytes && memchr(text.bytes, '"', text.length);
    return doubled ? undouble_quotes(table, text) : text;
}

/* Nearly every line is a row by this test, which spares it csv_extent_inspect. */
ALWAYS_INLINE bool starts_with_digit(const struct csv *csv, struct span value) {
    if (LIKELY((uint8_t)(value.bytes[0] - '0') < csv->trusted_digits))
        return true;
    while (value.length && (value.bytes[0] == ' ' || value.bytes[0] == '-'))
        value = span_from(value, 1);
    return value.length && (uint8_t)(value.bytes[0] - '0') < csv->trusted_digits;
}

static __attribute__((noinline, cold)) bool may_be_row(const struct csv *csv, struct batch *batch, struct span line,
                                                       bool is_sound) {
    const char *next = span_end(line) + 1 + (*span_end(line) == '\r');
    return csv_extent_inspect(&csv->extent, batch, line, span_between(next, span_end(batch->text)), is_sound);
}

/* What is wrong with a row of `count` cells, or NULL. */
static const char *check_cell_count(const struct table *table, const uint32_t *marks, size_t count) {
    for (size_t column = table->csv->column_count; column < count; column++)
        if (unquote(cell_at(table, marks, column)).length)
            return "has more cells than the header";
    return count < table->csv->needed_count ? "has fewer cells than the header" : NULL;
}

ALWAYS_INLINE void add_row(const struct table *table, struct rows *rows, const uint32_t *marks, struct span line) {
    const struct fields *fields = &table->csv->fields;
    if (LIKELY(fields->is_pair)) {
        struct span name = take_cell(table, marks, fields->candidates[0]);
        struct span value = take_cell(table, marks, fields->candidates[1]);
        if (starts_with_digit(table->csv, value) || may_be_row(table->csv, rows->batch, line, true))
            fields_add_pair(rows, line, name, value, false);
        return;
    }
    struct span cells[FIELD_LIMIT];
    for (size_t field = 0; field < fields->count; field++)
        cells[field] = take_cell(table, marks, fields->candidates[field]);
    if (starts_with_digit(table->csv, cells[fields->key_count]) || may_be_row(table->csv, rows->batch, line, true))
        fields_add_record(fields, rows, line, cells, 0);
}

static void parse_lines(struct batch *batch, const void *state, struct span lines) {
    const struct csv *csv = state;
    uint64_t *bitmaps = batch_bitmaps(batch, lines, 2);
    struct table table = {csv, lines.bytes, .scratch = batch_scratch(batch)};
    if (!bitmaps || !table.scratch)
        return;
    struct csv_index index = {bitmaps, bitmaps + bitmap_words(lines)};
    table.has_doubled_quotes = vector_best()->index_csv(lines, csv->delimiter, index);
    size_t mark_count, end_count;
    const uint32_t *marks = batch_list(batch, lines, index.separators, &mark_count), *marks_end = marks + mark_count;
    const uint32_t *ends = batch_list(batch, lines, index.ends, &end_count);
    while (end_count && lines.bytes[ends[end_count - 1]] != '\n')
        end_count--;
    struct rows rows;
    fields_start_rows(&csv->fields, &rows, batch);
    const char *start = lines.bytes;
    for (const uint32_t *end = ends; end < ends + end_count; end++) {
        size_t count = csv->column_count;
        const char *problem = NULL;
        if (!LIKELY((size_t)(marks_end - marks) >= count && marks[count - 1] == *end)) {
            for (; lines.bytes[*end] != '\n'; end++)
                problem = "has text after a closing quote";
            for (count = 1; marks[count - 1] != *end;)
                count++;
            problem = problem ? problem : check_cell_count(&table, marks, count);
        }
        const char *newline = lines.bytes + *end;
        struct span line = span_between(start, newline - (newline[-1] == '\r'));
        if (LIKELY(!problem))
            add_row(&table, &rows, marks, line);
        else if (may_be_row(csv, batch, line, false) && start[0] != '#')
            batch_bad_line(batch, line, problem);
        marks += count;
        start = newline + 1;
    }
    rows_flush(&rows);
    batch->unfinished = start < span_end(lines) ? start : NULL;
}

static void use_header(struct csv *csv, struct scan_file *file, struct csv_header *header) {
    if (fields_choose(&csv->fields, file, &header->columns, true) < 0)
        return;
    csv->delimiter = header->delimiter;
    csv->column_count = header->columns.count;
    for (size_t field = 0; field < csv->fields.count; field++)
        if (csv->fields.candidates[field] >= csv->needed_count)
            csv->needed_count = csv->fields.candidates[field] + 1;
    struct span heading = csv->fields.wanted[csv->fields.key_count];
    csv->trusted_digits = header->is_ruled || is_digit(heading.bytes[strspn(heading.bytes, "-")]) ? 0 : 10;
    csv_extent_begin(&csv->extent, file, header, &csv->fields);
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

static int apply(struct scan_file *file, void *state, struct span line, const void *event) {
    (void)line;
    csv_extent_apply(&((struct csv *)state)->extent, file, event);
    return file->status;
}

static int end_file(struct scan_file *file, void *state) {
    csv_extent_end(&((struct csv *)state)->extent, file);
    return file->status;
}

static enum confidence recognise(struct span head) {
    struct csv_header header = {0};
    int found = csv_header_find(&header, head, NULL);
    bool fits = found < 0 || (found && csv_header_is_convincing(&header, head)); /* short of memory, `begin` fails */
    free(header.columns.items);
    return fits ? CONFIDENCE_GENERAL : CONFIDENCE_NONE;
}

const struct reader reader_csv = {
    .name = "csv",
    .summary = "a header and rows, split by comma, semicolon, tab or bar; takes --name, --value and --label",
    .recognise = recognise,
    .state_size = sizeof(struct csv),
    .takes_fields = true,
    .begin = begin,
    .parse_lines = parse_lines,
    .apply = apply,
    .end = end_file,
    .has_long_records = true,
    .skips_section_lines = true,
};
