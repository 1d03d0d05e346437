#include "scan/general/csv_header.h"

#include <errno.h>

enum { ROWS_SAMPLED = 20 };

static const char delimiters[] = "\t;,|";

/* Takes a cell, without its quotes, and says whether it ends the row. */
static struct span take_cell(struct span *rest, char delimiter, bool *last) {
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

static void sample_rows(struct csv_header *header, struct span rest) {
    header->rows = header->fitting_rows = 0;
    header->leads_rows = true;
    while (rest.length && header->rows < ROWS_SAMPLED) {
        size_t count = 0, filled = 0;
        bool numeric = false, comment = span_starts(rest, "#");
        for (bool last = false; !last; count++) {
            struct span cell = take_cell(&rest, header->delimiter, &last);
            struct candidate seen = {.name = count < header->columns.count ? header->columns.items[count].name
                                                                           : span_of("")};
            candidate_note_cell(&seen, cell);
            numeric |= seen.numeric;
            filled = cell.length ? count + 1 : filled;
            if (count < header->columns.count && !comment) {
                header->columns.items[count].numeric |= seen.numeric;
                header->columns.items[count].textual |= seen.textual;
                header->columns.items[count].unit |= seen.unit;
            }
        }
        bool fits = numeric && count >= header->columns.count && filled <= header->columns.count;
        header->leads_rows &= filled <= header->columns.count && (header->rows || !filled || (numeric && count > 1));
        header->rows += filled && (fits || !comment);
        header->fitting_rows += fits;
    }
}

/* Reads the row at the start of `rest` as a header. Returns how many of its cells are text, or -ENOMEM. */
static ssize_t read_header(struct csv_header *header, struct span *rest, bool *has_number) {
    const char *start = rest->bytes;
    ssize_t texts = 0;
    header->columns.count = 0;
    *has_number = false;
    for (bool last = false; !last;) {
        struct candidate column = {.name = take_cell(rest, header->delimiter, &last)}, seen = {0};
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
    return texts;
}

static bool has_all(const struct csv_header *header, const text_list *names) {
    for (size_t index = 0; index < names->count; index++)
        if (candidates_find(&header->columns, span_trim(span_of(names->items[index]))) == SIZE_MAX)
            return false;
    return true;
}

/* A comment, or a line above an empty one, is a title if a row of nothing but text, and no narrower, comes next. */
static bool is_title(const struct csv_header *header, struct span rest) {
    bool stands_apart = span_starts(header->text, "#");
    while (span_skip(&rest, "\n") || span_skip(&rest, "\r\n"))
        stands_apart = true;
    size_t count = 0;
    for (bool last = false; stands_apart && !last; count++) {
        struct candidate seen = {0};
        candidate_note_cell(&seen, take_cell(&rest, header->delimiter, &last));
        if (!seen.textual)
            return false;
    }
    return count >= header->columns.count;
}

/* Above 0 for a header; the higher, the likelier it is that the delimiter is right. */
static ssize_t rate(struct csv_header *header, struct span rest, const struct scan_settings *settings) {
    bool has_number;
    ssize_t texts = read_header(header, &rest, &has_number);
    if (texts < 0)
        return texts;
    if (settings ? !has_all(header, &settings->names) || !has_all(header, &settings->values) ||
                       !has_all(header, &settings->labels)
                 : texts < 2 || has_number || is_title(header, rest))
        return 0;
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
        char chosen = 0;
        for (const char *delimiter = delimiters; *delimiter; delimiter++) {
            header->delimiter = *delimiter;
            ssize_t rating = settings || memchr(line.bytes, *delimiter, line.length) ? rate(header, row, settings) : 0;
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
        if (rate(header, row, settings) < 0)
            return -ENOMEM;
        header->lines = 0;
        for (struct span above = span_between(start, span_end(header->text)); span_take_line(&above, &line);)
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
