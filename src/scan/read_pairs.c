/* A name and then a value on each line: `step 1234`, `load mesh: 1.5 ms`, `fft = 22393us`. */
#include "scan/scanner.h"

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
static bool may_start_value(struct span line, size_t at) {
    char before = line.bytes[at - 1];
    if (!separators[(uint8_t)before] || is_blank(line.bytes[at]))
        return false;
    return (before != ':' && before != ',') || at < 2 || !is_digit(line.bytes[at - 2]) || !is_digit(line.bytes[at]);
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
    size_t number = 0;
    while (number < text.length && !is_letter(text.bytes[number]))
        number++;
    return span_ends(before, ":") || span_ends(before, "=") ||
           (number < text.length && strchr("dhm", text.bytes[number]) && !span_starts(span_from(text, number), "ms"));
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

static void parse_slowly(struct batch *batch, struct span line) {
    struct span text = span_trim(line);
    if (!text.length || text.bytes[0] == '#')
        return;
    size_t start = find_value(text);
    struct span name = trim_name(span_between(line.bytes, text.bytes + start));
    struct value value;
    if (!start || !name.length)
        batch_bad_line(batch, line, "is not a name and then a value");
    else if (batch_value(batch, line, span_from(text, start), &batch->notation, &value) == VALUE_OK)
        batch_add_reading(batch, line, ends_in_duration(name) ? NAME_ENDING_IN_DURATION : USUAL_NAME, &name, 1, value);
}

/* A name that parse_slowly has met, and a simple value. */
ALWAYS_INLINE bool parse_quickly(struct batch *batch, const struct notation *notation, const char *start,
                                 const char *end, struct reading *reading) {
    struct value value;
    const char *name_end = batch_value_before(batch, end, notation, &value);
    if (!LIKELY(name_end > start && separators[(uint8_t)name_end[-1]]))
        return false;
    if ((name_end[-1] == ':' || name_end[-1] == ',') && is_digit(name_end[-2]))
        return false;
    do
        name_end--;
    while (separators[(uint8_t)name_end[-1]]); /* the LF before the line stops it */
    reading->owner = key_find(&batch->keys, span_between(start, name_end), key_tag(USUAL_NAME, value.dimension));
    reading->value = value.number;
    return reading->owner != NO_KEY;
}

static void parse_lines(struct batch *batch, const void *state, struct span lines) {
    (void)state;
    size_t count;
    const uint32_t *newlines = batch_index(batch, lines, '\n', '\n', '\n', &count);
    if (!ARRAY_RESERVE(&batch->readings, count + 1)) {
        batch_no_memory(batch);
        return;
    }
    const struct notation notation = batch->notation;
    const char *start = lines.bytes, *text = batch->text.bytes;
    struct reading *out = batch->readings.items;
    for (size_t index = 0; index < count; index++) {
        const char *newline = lines.bytes + newlines[index], *end = newline - (newline[-1] == '\r');
        if (LIKELY(parse_quickly(batch, &notation, start, end, out))) {
            out++->offset = (uint32_t)(start - text);
        } else {
            batch->readings.count = (size_t)(out - batch->readings.items);
            parse_slowly(batch, span_between(start, end));
            out = batch->readings.items + batch->readings.count;
        }
        start = newline + 1;
    }
    batch->readings.count = (size_t)(out - batch->readings.items);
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
