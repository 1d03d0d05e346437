/* A name and then a value on each line: `step 1234`, `load mesh: 1.5 ms`, `fft = 22393us`. */
#include "scan/engine/rows.h"
#include "scan/engine/scanner.h"

enum { WORD_LIMIT = 8, LINES_TO_RECOGNISE = 200 };

/* A name such as `sleep 1m` has a layout of its own, so that the quick path never takes `sleep 1m 30s` for it. */
enum { USUAL_NAME, NAME_ENDING_IN_DURATION };

static const bool separators[256] = {[' '] = 1, ['\t'] = 1, [':'] = 1, ['='] = 1, [','] = 1, [';'] = 1, ['|'] = 1};

static struct span trim_name(struct span name) {
    while (name.length && separators[(uint8_t)span_end(name)[-1]])
        name.length--;
    return name;
}

static bool is_value(struct span text) {
    struct value value;
    return value_parse(text, (struct notation){PLAIN_NUMBER, MARK_UNKNOWN}, &value) != VALUE_BAD;
}

/* A colon or a comma between digits is part of a number. */
static bool joins_digits(const char *separator) {
    return (*separator == ':' || *separator == ',') && is_digit(separator[-1]) && is_digit(separator[1]);
}

static bool may_start_value(struct span line, size_t at) {
    return at > 1 && separators[(uint8_t)line.bytes[at - 1]] && !is_blank(line.bytes[at]) &&
           !joins_digits(line.bytes + at - 1);
}

/* A word such as 1m: more of a duration may follow it. */
static bool ends_in_duration(struct span name) {
    size_t start = name.length;
    for (int words = 0; words < 2; words++) {
        start -= start > 0;
        while (start && !separators[(uint8_t)name.bytes[start - 1]])
            start--;
        if (name.length && is_letter(span_end(name)[-1]) && is_digit(name.bytes[start]) &&
            is_value(span_from(name, start)))
            return true;
    }
    return false;
}

/* After a colon or an equals sign, or in days, hours and minutes, the parts of a duration may stand apart. */
static bool continues_duration(struct span line, size_t at) {
    struct span before = span_trim((struct span){line.bytes, at}), text = span_from(line, at);
    struct span first = span_take_word(&text), second = span_take_word(&text);
    size_t digits = 0;
    while (digits < first.length && !is_letter(first.bytes[digits]))
        digits++;
    struct span unit = digits < first.length ? span_from(first, digits) : second;
    if (!unit.length || !is_letter(unit.bytes[0]))
        return false;
    return span_ends(before, ":") || span_ends(before, "=") ||
           (strchr("dhm", unit.bytes[0]) && !span_starts(unit, "ms"));
}

/* Returns the offset of the value in a trimmed line, or 0. */
static size_t find_value(struct span line) {
    size_t found = 0;
    int words = 0;
    for (size_t at = line.length - 1; at > 0 && words < WORD_LIMIT; at--) {
        if (!may_start_value(line, at))
            continue;
        words++;
        if (is_value(span_from(line, at)) && trim_name((struct span){line.bytes, at}).length &&
            (!found || continues_duration(line, at)))
            found = at;
    }
    if (found)
        return found;
    /* As in `stage2:15` and `stage2,15`, where the last word is no number as a whole. */
    size_t at = line.length;
    while (at && !separators[(uint8_t)line.bytes[at - 1]])
        at--;
    size_t word = at ? at - 1 : 0;
    while (word && is_digit(line.bytes[word - 1]))
        word--;
    bool named = word && !separators[(uint8_t)line.bytes[word - 1]] && line.bytes[word - 1] != '.';
    return named && at < line.length && is_value(span_from(line, at)) ? at : 0;
}

/* As in `step,1,5`: where a bare comma ends the name, the next may as well end a cell. */
static bool has_more_cells(struct span line, size_t value) {
    return line.bytes[value - 1] == ',' && memchr(line.bytes + value, ',', line.length - value);
}

static void parse_slowly(struct batch *batch, struct span line) {
    struct span text = span_trim(line);
    if (!text.length || text.bytes[0] == '#')
        return;
    size_t start = find_value(text);
    struct span name = trim_name(span_between(line.bytes, text.bytes + start));
    if (!start || !name.length)
        batch_bad_line(batch, line, "is not a name and then a value");
    else if (span_ends(name, "\u00b1") || span_ends(name, "+/-") || span_ends(name, "+-"))
        batch_bad_line(batch, line, "ends with a spread, not a value; --pattern can pick the value");
    else if (has_more_cells(text, start))
        batch_bad_line(batch, line, "has more cells than a name and a value; as CSV, it needs a header that fits");
    else
        batch_add_value(batch, line, ends_in_duration(name) ? NAME_ENDING_IN_DURATION : USUAL_NAME, name,
                        span_from(text, start), batch->notation);
}

/* As in rows.h, but here a name ends wherever its number proves to start. */
struct pairs {
    struct numbers numbers;
    const char *starts[NUMBER_ROWS + 1], *number_ends[NUMBER_ROWS];
    struct unit units[NUMBER_ROWS];
    char decimal_mark;
};

static void find_numbers(struct pairs *rows, struct batch *batch, const char *text, const uint32_t *newlines,
                         size_t count) {
    const struct unit plain = batch->notation.unit;
    for (size_t row = 0; row < count; row++) {
        const char *end = text + newlines[row];
        rows->starts[row + 1] = end + 1;
        rows->units[row] = plain;
        if (!LIKELY(is_digit(end[-1]))) {
            while (end[-1] == '\r' || is_blank(end[-1]))
                end--;
            const struct unit *unit = is_digit(end[-1]) ? NULL : take_unit_before(batch, &end);
            if (unit)
                rows->units[row] = *unit;
        }
        rows->number_ends[row] = end;
        numbers_set(&rows->numbers, row, end);
    }
    vector_best()->read_numbers(&rows->numbers, count, batch_decimal_mark(batch));
}

/* Absent unless the row has a simple value. */
ALWAYS_INLINE struct span find_name(const struct pairs *rows, size_t row) {
    const char *end = rows->number_ends[row] - rows->numbers.lengths[row] - 1;
    if (!LIKELY(rows->numbers.lengths[row]) ||
        (!LIKELY(*end == ' ') && (!separators[(uint8_t)*end] || joins_digits(end) || *end == rows->decimal_mark)))
        return (struct span){0};
    while (!LIKELY(!separators[(uint8_t)end[-1]])) /* the LF before the line stops it */
        end--;
    return span_between(rows->starts[row], end);
}

static void prefetch_keys(const struct key_table *keys, const struct pairs *rows, size_t count) {
    const uint32_t *slots[NUMBER_ROWS];
    for (size_t row = 0; row < count; row++) {
        struct span name = find_name(rows, row);
        slots[row] =
            name.bytes ? key_prefetch_slot(keys, name, key_tag(USUAL_NAME, rows->units[row].dimension)) : keys->slots;
    }
    key_prefetch(keys, slots, count);
}

/* Stops at the first row that is not quick, and returns its number. */
static __attribute__((noinline)) size_t add_quick_rows(const struct pairs *rows, size_t row, size_t count,
                                                       struct batch *batch) {
    const struct key_table keys = batch->keys;
    const char *chunk = batch->text.bytes;
    struct parsed_sample *out = batch->samples.items + batch->samples.count;
    for (; row < count; row++) {
        struct span name = find_name(rows, row);
        uint32_t key = name.bytes ? key_find(&keys, name, key_tag(USUAL_NAME, rows->units[row].dimension)) : NO_KEY;
        if (!LIKELY(key != NO_KEY))
            break;
        *out++ = (struct parsed_sample){scale_digits(&rows->numbers, row, &rows->units[row]), key,
                                        (uint32_t)(name.bytes - chunk)};
    }
    batch->samples.count = (size_t)(out - batch->samples.items);
    return row;
}

static void parse_lines(struct batch *batch, const void *state, struct span lines) {
    (void)state;
    size_t total;
    const uint32_t *newlines = batch_find_newlines(batch, lines, &total);
    if (!ARRAY_RESERVE(&batch->samples, total + 1)) {
        batch_no_memory(batch);
        return;
    }
    struct pairs rows;
    memset(&rows.numbers, 0, sizeof rows.numbers);
    rows.starts[0] = lines.bytes;
    rows.decimal_mark = batch_decimal_mark(batch);
    for (size_t done = 0; done < total; done += NUMBER_ROWS) {
        size_t count = total - done < NUMBER_ROWS ? total - done : NUMBER_ROWS;
        find_numbers(&rows, batch, lines.bytes, newlines + done, count);
        if (key_table_is_large(&batch->keys))
            prefetch_keys(&batch->keys, &rows, count);
        for (size_t row = 0; (row = add_quick_rows(&rows, row, count, batch)) < count; row++) {
            const char *end = rows.starts[row + 1] - 1;
            parse_slowly(batch, span_between(rows.starts[row], end - (end[-1] == '\r')));
        }
        rows.starts[0] = rows.starts[count];
    }
}

static int begin(struct scan_file *file, void *state, struct span head) {
    (void)state;
    (void)head;
    struct layout layout = {.name_count = 1, .metric = file->plan->metric, .main = true};
    scan_add_layout(file, layout);
    return scan_add_layout(file, layout);
}

/* Prose has lines that end in a number too, so most must. */
static enum confidence recognise(struct span head) {
    size_t pairs = 0, others = 0;
    for (struct span line; pairs + others < LINES_TO_RECOGNISE && span_take_line(&head, &line);) {
        line = span_trim(line);
        if (!line.length || line.bytes[0] == '#')
            continue;
        size_t start = memchr(line.bytes, 0, line.length) ? 0 : find_value(line);
        if (start && (is_digit(line.bytes[start]) || line.length > start + 1))
            pairs++;
        else if (!start)
            others++;
        if (pairs > 8 + 4 * others)
            break;
    }
    return pairs && pairs >= others ? CONFIDENCE_GENERAL : CONFIDENCE_NONE;
}

const struct reader reader_pairs = {
    .name = "pairs",
    .summary = "a name and then a value on each line: `step 1234`, `load mesh: 1.5 ms`",
    .recognise = recognise,
    .begin = begin,
    .parse_lines = parse_lines,
    .skips_section_lines = true,
};
