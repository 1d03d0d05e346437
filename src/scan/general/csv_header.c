#include "scan/general/csv_header.h"

#include <errno.h>
#include <strings.h>

enum { ROWS_SAMPLED = 20, HEADING_WORD_LIMIT = 8, TITLE_LINES_FOR_EACH_ROW = 5 };

static const char delimiters[] = "\t;,|";

struct span csv_take_cell(struct span *rest, char delimiter, bool *last) {
    const char *at = rest->bytes, *end = span_end(*rest);
    while (at < end && *at == ' ')
        at++;
    const char *opening = at < end && *at == '"' ? at : NULL, *closing = NULL;
    for (at += opening != NULL; opening && !closing && at < end; at++)
        if (*at == '"' && at + 1 < end && at[1] == '"')
            at++;
        else if (*at == '"')
            closing = at;
    while (at < end && *at != delimiter && *at != '\n')
        at++;
    struct span cell = closing ? span_between(opening + 1, closing) : span_between(rest->bytes, at);
    cell.length -= span_ends(cell, "\r");
    *last = at == end || *at == '\n';
    *rest = span_between(at + (at < end), end);
    return span_trim(cell);
}

/* Code and prose have commas too, but their pieces are long, or end a statement, or open a bracket for a later one. */
static bool is_heading(struct span cell) {
    size_t opened = 0, closed = 0;
    for (size_t at = 0; at < cell.length; at++) {
        opened += strchr("([{", cell.bytes[at]) != NULL;
        closed += strchr(")]}", cell.bytes[at]) != NULL;
    }
    return count_words(cell) <= HEADING_WORD_LIMIT && opened == closed && !span_ends(cell, ";") &&
           !span_find(cell, " = ") && !span_find(cell, ": ");
}

static bool is_not_finite(struct span cell) {
    span_skip(&cell, "-");
    return cell.length == 3 && (!strncasecmp(cell.bytes, "nan", 3) || !strncasecmp(cell.bytes, "inf", 3));
}

bool csv_is_rule(struct span line) {
    return consists_of(line, "|+-=: ") && (span_find(line, "---") || span_find(line, "===") || span_find(line, ":-") ||
                                           span_find(line, "-:") || span_find(line, "|--"));
}

bool csv_is_text_row(struct span line, char delimiter) {
    size_t headings = 0;
    for (bool last = false; !last;) {
        struct span cell = csv_take_cell(&line, delimiter, &last);
        if (!cell.length)
            continue;
        if (value_parse(cell, (struct notation){PLAIN_NUMBER, .mark = MARK_UNKNOWN}, &(struct value){0}) != VALUE_BAD ||
            is_not_finite(cell) || !is_heading(cell) || span_find(cell, "\""))
            return false;
        headings++;
    }
    return headings > 1;
}

static bool names_measurement(struct span text) {
    struct candidate candidate = {.name = text};
    enum field_kind kind = meaning_of(text, (struct span){0}).kind;
    return kind == FIELD_TIME || kind == FIELD_RATE || candidate_is_usual_value(&candidate);
}

/* What a run that failed leaves in place of its value: NaN, or a word such as `timeout` below the heading `time`. */
static bool is_failed_value(struct span heading, struct span cell) {
    if (is_not_finite(cell))
        return true;
    return count_words(cell) == 1 && names_measurement(heading) &&
           meaning_of(cell, (struct span){0}).kind == FIELD_UNKNOWN && !names_measurement(cell);
}

static void sample_rows(struct csv_header *header, struct span rest) {
    header->rows = header->fitting_rows = 0;
    header->leads_rows = true;
    bool follows_gap = false;
    for (size_t undivided = 0; rest.length && header->rows < ROWS_SAMPLED;) {
        struct span after = rest, line = {0};
        span_take_line(&after, &line);
        if (header->is_ruled && csv_is_rule(line)) {
            rest = after;
            continue;
        }
        bool is_gap = !memchr(line.bytes, header->delimiter, line.length);
        if (header->fitting_rows &&
            (header->is_ruled ? is_gap : follows_gap && csv_is_text_row(line, header->delimiter)))
            break; /* what follows may be another table's */
        follows_gap = is_gap && !header->is_double_spaced;
        size_t count = 0, filled = 0;
        bool numeric = false, has_failed = false, comment = span_starts(rest, "#");
        for (bool last = false; !last; count++) {
            struct span cell = csv_take_cell(&rest, header->delimiter, &last);
            struct candidate ignored = {0};
            bool is_noted = count < header->columns.count && !comment;
            numeric |= candidate_note_cell(is_noted ? &header->columns.items[count] : &ignored, cell);
            has_failed |=
                is_noted && !header->rows && !numeric && is_failed_value(header->columns.items[count].name, cell);
            filled = cell.length ? count + 1 : filled;
        }
        bool fits = numeric && count >= header->columns.count && filled <= header->columns.count;
        undivided += count == 1 && filled && !comment;
        header->leads_rows &=
            filled <= header->columns.count && (header->rows || !filled || ((numeric || has_failed) && count > 1));
        header->rows += filled && (fits || !comment);
        header->fitting_rows += fits;
        header->leads_rows &= undivided <= header->fitting_rows;
    }
}

/* Takes a row such as `,%,ms,,ms` off `rest`, as nvprof and many instruments write one below the header. */
static void take_unit_row(struct csv_header *header, struct span *rest) {
    struct span row = *rest;
    size_t count = 0, units = 0, others = 0;
    for (bool last = false; !last; count++) {
        struct span cell = csv_take_cell(&row, header->delimiter, &last);
        struct candidate seen = {0};
        candidate_note_cell(&seen, cell);
        bool is_unit = meaning_of(span_of(""), cell).kind != FIELD_UNKNOWN;
        units += is_unit;
        others += seen.textual && !is_unit;
        if (seen.numeric)
            return;
    }
    if (count != header->columns.count || others >= units)
        return;
    bool last;
    for (size_t column = 0; column < count; column++)
        header->columns.items[column].stated_unit = csv_take_cell(rest, header->delimiter, &last);
    header->end = rest->bytes;
}

/* R's write.table gives its rows' names no heading, not even an empty one. Returns false when out of memory. */
static bool add_row_names(struct csv_header *header, struct span rest) {
    struct span row = rest;
    bool last;
    bool is_first = span_is(csv_take_cell(&row, header->delimiter, &last), "1");
    if (last || !span_starts(header->text, "\"") || !span_starts(rest, "\"") || !(is_first || span_starts(row, "\"")))
        return true;
    size_t count = 0;
    struct span cell = {0}, before = {0};
    for (; !last; count++) {
        before = cell;
        cell = csv_take_cell(&row, header->delimiter, &last);
    }
    bool may_be_decimal = header->delimiter == ',' && is_count(before) && is_count(cell);
    if (count != header->columns.count || !cell.length || may_be_decimal)
        return true;
    if (!ARRAY_PUSH(&header->columns, (struct candidate){0}))
        return false;
    memmove(header->columns.items + 1, header->columns.items, count * sizeof *header->columns.items);
    header->columns.items[0] = (struct candidate){.name = span_of("")};
    return true;
}

/* Markdown has one such as `|:---|--:|` below the header. */
static void take_rule(struct csv_header *header, struct span *rest) {
    struct span after = *rest, line;
    header->is_ruled = header->delimiter == '|' && span_take_line(&after, &line) && csv_is_rule(line);
    if (header->is_ruled)
        header->end = (*rest = after).bytes;
}

static bool is_double_spaced(struct span rest) {
    struct span first, row, second;
    return span_take_line(&rest, &first) && !first.length && span_take_line(&rest, &row) &&
           span_take_line(&rest, &second) && !second.length;
}

/* Reads the row at the start of `rest` as a header. Returns how many of its cells are text, or -ENOMEM. */
static ssize_t read_header(struct csv_header *header, struct span *rest, bool *has_number) {
    const char *start = rest->bytes;
    ssize_t texts = 0;
    header->columns.count = 0;
    *has_number = false;
    for (bool last = false; !last;) {
        struct candidate column = {.name = csv_take_cell(rest, header->delimiter, &last)}, seen = {0};
        if (!header->columns.count && span_skip(&column.name, "#"))
            column.name = span_trim(column.name);
        candidate_note_cell(&seen, column.name);
        *has_number |= seen.numeric;
        texts += seen.textual;
        if (!ARRAY_PUSH(&header->columns, column))
            return -ENOMEM;
    }
    while (header->columns.count && !header->columns.items[header->columns.count - 1].name.length)
        header->columns.count--;
    header->text = span_between(start, rest->bytes);
    header->end = rest->bytes;
    return texts;
}

/* A line is a title if a row of nothing but text, and no narrower, comes next; and if it is a comment, or stands above
 * an empty line, or that row has a heading with a unit. */
static bool is_title(const struct csv_header *header, struct span rest) {
    bool gives_way = span_starts(header->text, "#");
    while (span_skip(&rest, "\n") || span_skip(&rest, "\r\n"))
        gives_way = true;
    size_t count = 0;
    for (bool last = false; !last; count++) {
        struct candidate seen = {.name = csv_take_cell(&rest, header->delimiter, &last)};
        candidate_note_cell(&seen, seen.name);
        if (!seen.textual)
            return false;
        gives_way |= count && candidate_meaning(&seen).stem[0];
    }
    return gives_way && count >= header->columns.count;
}

/* Above 0 for a header; the higher, the likelier it is that the delimiter is right. */
static ssize_t rate(struct csv_header *header, struct span rest, const struct scan_settings *settings) {
    bool has_number;
    ssize_t texts = read_header(header, &rest, &has_number);
    if (texts < 0)
        return texts;
    if (settings ? !candidates_have_all(&header->columns, settings) : texts < 2 || has_number || is_title(header, rest))
        return 0;
    if (!add_row_names(header, rest))
        return -ENOMEM;
    take_rule(header, &rest);
    take_unit_row(header, &rest);
    header->is_double_spaced = is_double_spaced(rest);
    sample_rows(header, rest);
    if (!settings && header->fitting_rows * 2 <= header->rows && !(header->leads_rows && header->fitting_rows))
        return 0;
    return (ssize_t)(header->fitting_rows * 1000 + header->columns.count);
}

static int find_header(struct csv_header *header, struct span rest, const struct scan_settings *settings) {
    const char *start = rest.bytes;
    for (int tried = 0; tried < CSV_TITLE_LINE_LIMIT && rest.length; tried++) {
        struct span row = rest, line;
        span_take_line(&rest, &line);
        ssize_t best = 0;
        char chosen = 0, last_rated = 0;
        for (const char *delimiter = delimiters; *delimiter; delimiter++) {
            header->delimiter = *delimiter;
            if (!settings && !memchr(line.bytes, *delimiter, line.length))
                continue;
            last_rated = *delimiter;
            ssize_t rating = rate(header, row, settings);
            if (rating < 0)
                return (int)rating;
            if (rating > best) {
                best = rating;
                chosen = *delimiter;
            }
        }
        if (!best)
            continue;
        header->delimiter = chosen;
        if (chosen != last_rated && rate(header, row, settings) < 0)
            return -ENOMEM;
        header->lines = 0;
        for (struct span above = span_between(start, header->end); span_take_line(&above, &line);)
            header->lines++;
        return 1;
    }
    return 0;
}

int csv_header_find(struct csv_header *header, struct span head, const struct scan_settings *settings) {
    bool named = settings && (settings->names.count || settings->values.count || settings->labels.count);
    int found = named ? find_header(header, head, settings) : 0;
    return found ? found : find_header(header, head, NULL);
}

bool csv_header_is_convincing(const struct csv_header *header, struct span head) {
    size_t headings = 0, titles = 0;
    for (size_t column = 0; column < header->columns.count; column++)
        headings += is_heading(header->columns.items[column].name);
    for (struct span above = span_between(head.bytes, header->text.bytes), line; span_take_line(&above, &line);)
        titles += span_trim(line).length && line.bytes[0] != '#';
    /* `Release:`, a tab and some text are a key and its value. */
    if (header->columns.count == 2 && span_ends(header->columns.items[0].name, ":") &&
        !span_ends(header->columns.items[1].name, ":"))
        return false;
    /* So are `Migrations|False` and the lines below it, where text comes before the first number. */
    if (header->columns.count == 2 && !header->leads_rows && !names_measurement(header->columns.items[1].name))
        return false;
    bool is_wide = header->columns.count > 3 && (header->fitting_rows > 1 || header->is_ruled);
    return headings * 4 > header->columns.count * 3 &&
           (is_wide || titles <= header->fitting_rows * TITLE_LINES_FOR_EACH_ROW);
}
