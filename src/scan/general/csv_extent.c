#include "scan/general/csv_extent.h"

#include <inttypes.h>

enum line_kind {
    DATA_ROW, /* which is no event */
    GAP,      /* an empty line */
    TITLE,    /* or a comment; it prolongs a gap, and starts one only in a ruled table */
    RULE,
    OWN_HEADER,
    OTHER_HEADER,  /* only text, with one of the table's own headings */
    TEXT_ROW,      /* a header if it follows a gap or stands above a rule, and else a run that failed */
    ROW_ABOVE_RULE /* a header if it follows a gap, since headings may be numbers */
};

int csv_extent_begin(struct csv_extent *extent, struct scan_file *file, const struct csv_header *header,
                     const struct fields *fields) {
    *extent = (struct csv_extent){header->delimiter, header->text, header->is_ruled, header->is_double_spaced,
                                  .given_fields = file->plan->settings.values.count ? fields : NULL};
    extent->header.bytes = pool_copy_text(&file->pool, header->text.bytes, header->text.length);
    return extent->header.bytes ? 0 : scan_no_memory(file);
}

static bool is_empty(struct span line, char delimiter) {
    size_t at = 0;
    while (at < line.length && (line.bytes[at] == delimiter || line.bytes[at] == '"' || is_blank(line.bytes[at])))
        at++;
    return at == line.length;
}

/* Columns may be wider in one table than in the next. */
static bool has_same_cells(struct span left, struct span right, char delimiter) {
    for (bool last; left.length || right.length;)
        if (!span_equal(csv_take_cell(&left, delimiter, &last), csv_take_cell(&right, delimiter, &last)))
            return false;
    return true;
}

static bool has_fields_in_place(const struct fields *fields, struct span line, char delimiter) {
    size_t found = 0;
    bool last = false;
    for (size_t column = 0; !last; column++) {
        struct span cell = csv_take_cell(&line, delimiter, &last);
        for (size_t field = 0; field < fields->count; field++)
            found += fields->candidates[field] == column && span_equal(cell, fields->wanted[field]);
    }
    return found == fields->count;
}

static bool shares_heading(const struct csv_extent *extent, struct span line) {
    for (bool last; line.length;) {
        struct span cell = csv_take_cell(&line, extent->delimiter, &last);
        for (struct span header = extent->header; cell.length && header.length;)
            if (span_equal(cell, csv_take_cell(&header, extent->delimiter, &last)))
                return true;
    }
    return false;
}

static enum line_kind classify(const struct csv_extent *extent, struct span line, struct span rest, bool is_sound) {
    char delimiter = extent->delimiter;
    if (is_empty(line, delimiter))
        return GAP;
    if (csv_is_rule(line))
        return RULE;
    if (has_same_cells(line, extent->header, delimiter))
        return OWN_HEADER;
    if (csv_is_text_row(line, delimiter)) {
        if (extent->given_fields && has_fields_in_place(extent->given_fields, line, delimiter))
            return OWN_HEADER;
        if (is_sound && shares_heading(extent, line))
            return OTHER_HEADER;
        return line.bytes[0] == '#' ? TITLE : TEXT_ROW;
    }
    if (!memchr(line.bytes, delimiter, line.length))
        return memchr(extent->header.bytes, delimiter, extent->header.length) ? TITLE : DATA_ROW;
    struct span next;
    return extent->is_ruled && span_take_line(&rest, &next) && csv_is_rule(next) ? ROW_ABOVE_RULE : DATA_ROW;
}

bool csv_extent_inspect(const struct csv_extent *extent, struct batch *batch, struct span line, struct span rest,
                        bool is_sound) {
    struct span text = line;
    span_skip(&text, "\xef\xbb\xbf"); /* of a file that was joined to another */
    if (!text.length && extent->is_double_spaced)
        return false;
    enum line_kind kind = classify(extent, text, rest, is_sound);
    enum line_kind *event = kind == DATA_ROW ? NULL : batch_add_event(batch, &batch->events, line, sizeof *event);
    if (event)
        *event = kind;
    return kind != GAP && kind != RULE && kind != OWN_HEADER;
}

static void end_table(struct csv_extent *extent, struct scan_file *file, uint64_t header_number) {
    if (!extent->has_other_table)
        scan_note(file, NOTE_WARNING, "line %" PRIu64 " heads a table with other columns, which is not read",
                  header_number);
    extent->has_other_table = file->ignores_samples = true;
}

void csv_extent_apply(struct csv_extent *extent, struct scan_file *file, const void *event) {
    enum line_kind kind = *(const enum line_kind *)event;
    uint64_t number = scan_line_number(file);
    bool follows_gap = number == extent->last_gap + 1;
    if (kind == GAP || (kind == TITLE && extent->is_ruled) || ((kind == RULE || kind == TITLE) && follows_gap)) {
        extent->last_gap = number;
    } else if (kind == RULE) {
        if (number == extent->last_text_row + 1)
            end_table(extent, file, number - 1);
    } else if (kind == OWN_HEADER) {
        file->ignores_samples = false;
        extent->repeats++;
    } else if (kind == OTHER_HEADER || follows_gap) {
        end_table(extent, file, number);
    } else if (kind == TEXT_ROW) {
        extent->last_text_row = number;
    }
}

/* Files that were joined repeat their header too, but a report's tables are usually about different things. */
void csv_extent_end(const struct csv_extent *extent, struct scan_file *file) {
    if (extent->is_ruled && extent->repeats && !file->plan->section)
        fields_report_pooled_tables(file, extent->repeats + 1);
}
