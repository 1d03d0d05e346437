/* A header and rows that are aligned with blanks, among other output. The header may be in a # comment. */
#include "scan/general/aligned_header.h"
#include "scan/general/fields.h"

#include <errno.h>
#include <inttypes.h>

struct aligned {
    struct fields fields;
    struct aligned_shape shape, later_columns;
    ptrdiff_t first_heading_end;
    struct span header;
    uint64_t section; /* scan_file.section_number, when the header last came */
    uint64_t last_empty_line;
    bool has_given_fields; /* so another table with those in the same places is read too */
    bool has_unread_table;
    size_t pooled_tables; /* that came in the same section as the one before */
};

/* An event: a line that is no row. */
enum other_line { OWN_HEADER, REARRANGED_HEADER, OTHER_HEADER, EMPTY_LINE, TEXT_LINE };

/* Columns may be wider in one table than in the next. */
static bool has_same_words(struct span left, struct span right) {
    for (;;) {
        struct span word = span_take_word(&left);
        if (!span_equal(word, span_take_word(&right)))
            return false;
        if (!word.length)
            return true;
    }
}

static bool mentions_all_fields(const struct fields *fields, struct span line) {
    for (size_t field = 0; field < fields->count; field++)
        if (!span_find(line, fields->wanted[field].bytes))
            return false;
    return true;
}

static enum other_line classify(const struct aligned *table, struct span line) {
    span_skip(&line, "\xef\xbb\xbf");
    line = span_trim(line);
    if (has_same_words(line, table->header))
        return OWN_HEADER;
    const struct fields *fields = &table->fields;
    if (table->has_given_fields && mentions_all_fields(fields, line)) {
        if (aligned_has_headings(line, table->shape.column_count, fields->candidates, fields->wanted, fields->count))
            return OWN_HEADER;
        if (aligned_heads_table(&(struct aligned_shape){.column_count = fields->count}, line))
            return REARRANGED_HEADER;
    }
    if (aligned_heads_table(&table->shape, line))
        return OTHER_HEADER;
    return aligned_is_rule(line) || line.bytes[0] == '#' ? EMPTY_LINE : TEXT_LINE;
}

static void parse_other_line(const struct aligned *table, struct batch *batch, struct span line) {
    enum other_line kind = classify(table, line), *event = batch_add_event(batch, &batch->events, line, sizeof *event);
    if (event)
        *event = kind;
    if (kind == TEXT_LINE)
        batch_bad_line(batch, line, "is not a row of the table");
}

/* As in nvprof's tables, a first column of text may be left empty where it would repeat. */
static bool take_indented_cells(const struct aligned *table, struct span line, const struct aligned_words *words,
                                struct span *cells) {
    cells[0] = (struct span){line.bytes, 0};
    return !table->shape.numeric[0] && table->later_columns.column_count > 2 && words->count &&
           words->items[0].text.bytes - line.bytes > table->first_heading_end &&
           aligned_take_cells(&table->later_columns, words, cells + 1);
}

static void parse_lines(struct batch *batch, const void *state, struct span lines) {
    const struct aligned *table = state;
    const struct fields *fields = &table->fields;
    struct rows rows;
    fields_start_rows(fields, &rows, batch);
    struct aligned_words words;
    struct span columns[ALIGNED_COLUMN_LIMIT], cells[FIELD_LIMIT] = {0};
    for (struct span line; span_take_line(&lines, &line);) {
        aligned_split(&words, line);
        if (!(aligned_take_cells(&table->shape, &words, columns) ||
              take_indented_cells(table, line, &words, columns)) ||
            words.items[0].text.bytes[0] == '#') {
            parse_other_line(table, batch, line);
            continue;
        }
        for (size_t field = 0; field < fields->count; field++)
            cells[field] = columns[fields->candidates[field]];
        fields_add_record(fields, &rows, line, cells, 0);
    }
    rows_flush(&rows);
}

/* The table goes on past a stray line, but ends at another's header, or at a title that stands apart. */
static int apply(struct scan_file *file, void *state, struct span line, const void *event) {
    struct aligned *table = state;
    uint64_t number = scan_line_number(file);
    switch (*(const enum other_line *)event) {
    case OWN_HEADER:
        file->ignores_samples = false;
        table->pooled_tables += table->section == file->section_number;
        table->section = file->section_number;
        break;
    case REARRANGED_HEADER:
        if (!table->has_unread_table)
            scan_note(file, NOTE_WARNING,
                      "the table at line %" PRIu64
                      " has these columns in other places, and is not read; `stint split` can cut it out",
                      number);
        table->has_unread_table = file->ignores_samples = true;
        break;
    case OTHER_HEADER:
        file->ignores_samples = true;
        break;
    case EMPTY_LINE:
        table->last_empty_line = span_trim(line).length ? table->last_empty_line : number;
        break;
    case TEXT_LINE:
        file->ignores_samples |= table->section == file->section_number &&
                                 (number == table->last_empty_line + 1 || span_ends(span_trim(line), ":"));
        break;
    }
    return 0;
}

static int begin(struct scan_file *file, void *state, struct span head) {
    struct aligned *table = state;
    struct aligned_header header;
    if (!aligned_header_find(&header, head, &file->plan->settings))
        return scan_fail(file, EINVAL, "found no header above a row of values in the first %d KiB", HEAD_SIZE >> 10);
    candidate_list columns = aligned_header_columns(&header);
    table->shape = header.shape;
    table->has_given_fields = file->plan->settings.values.count;
    table->later_columns.column_count = header.shape.column_count - 1;
    memcpy(table->later_columns.numeric, header.shape.numeric + 1, sizeof header.shape.numeric - sizeof(bool));
    struct span headings = header.line;
    table->first_heading_end = span_end(span_take_word(&headings)) - header.line.bytes;
    table->header =
        (struct span){pool_copy_text(&file->pool, header.line.bytes, header.line.length), header.line.length};
    file->preamble_lines = header.lines_above;
    return table->header.bytes ? fields_choose(&table->fields, file, &columns, true) : scan_no_memory(file);
}

static int end(struct scan_file *file, void *state) {
    const struct aligned *table = state;
    if (table->pooled_tables)
        fields_report_pooled_tables(file, table->pooled_tables + 1);
    return file->status;
}

static enum confidence recognise(struct span head) {
    struct aligned_header header;
    bool fits = aligned_header_find(&header, head, NULL) && aligned_header_is_convincing(&header, head);
    return fits ? CONFIDENCE_GENERAL : CONFIDENCE_NONE;
}

const struct reader reader_aligned = {
    .name = "aligned",
    .summary = "a header and rows, aligned with blanks; takes --name, --value and --label",
    .recognise = recognise,
    .state_size = sizeof(struct aligned),
    .takes_fields = true,
    .begin = begin,
    .parse_lines = parse_lines,
    .apply = apply,
    .end = end,
    .skips_section_lines = true,
};
