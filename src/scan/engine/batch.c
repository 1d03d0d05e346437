#include "scan/engine/batch.h"

#include "scan/engine/cell.h"
#include "scan/engine/vector.h"
#include "scan/input/clean.h"

#include <errno.h>
#include <stdalign.h>
#include <stdlib.h>

enum { RATE_KEY_LIMIT = 1024 };

void batch_start(struct batch *batch, struct span text, bool ascii) {
    batch->text = text;
    batch->samples.count = batch->events.count = batch->sections.count = batch->payloads.count = 0;
    batch->unfinished = batch->last_bad = NULL;
    batch->fields_seen = batch->bad_count = batch->marks_seen = 0;
    batch->short_clock = batch->lost_line = (struct span){0};
    batch->status = 0;
    if (batch->matcher)
        batch->matcher->only_ascii = ascii;
}

void batch_free(struct batch *batch) {
    free(batch->samples.items);
    free(batch->events.items);
    free(batch->sections.items);
    free(batch->payloads.items);
    free(batch->offsets.items);
    free(batch->bitmaps.items);
    free(batch->scratch.items);
    free(batch->joined.items);
    key_table_free(&batch->keys);
    matcher_free(batch->matcher);
}

void batch_fail(struct batch *batch, struct span line, int status) {
    batch->status = status;
    batch->failed_at = line.bytes;
}

void batch_no_memory(struct batch *batch) {
    batch_fail(batch, batch->text, error_no_memory(&batch->error));
}

static int compare_lines(const void *start, const void *event) {
    const char *line = ((const struct event *)event)->line.bytes;
    return ((const char *)start > line) - ((const char *)start < line);
}

static bool starts_section(const struct batch *batch, struct span line) {
    return batch->sections.count &&
           bsearch(line.bytes, batch->sections.items, batch->sections.count, sizeof(struct event), compare_lines);
}

/* As `12 ms`, `3 seconds` and `5 MB/s` are. */
static bool has_time_or_rate(struct span line) {
    for (size_t at = 1; at < line.length; at++) {
        struct span rest = span_from(line, at);
        if (!span_skip(&rest, "s") ||
            (rest.length && (is_letter(rest.bytes[0]) || is_digit(rest.bytes[0])) && !span_starts(rest, "ec")))
            continue;
        struct span before = {line.bytes, at};
        if (span_ends(before, "/"))
            for (before.length--; before.length && is_letter(span_end(before)[-1]);)
                before.length--;
        else if (span_ends(before, "\u00b5") || span_ends(before, "\u03bc"))
            before.length -= strlen("\u00b5");
        else
            before.length -= span_ends(before, "m") || span_ends(before, "u") || span_ends(before, "n");
        while (span_ends(before, " "))
            before.length--;
        if (before.length && is_digit(span_end(before)[-1]))
            return true;
    }
    return false;
}

void batch_bad_line(struct batch *batch, struct span line, const char *why) {
    if (line.bytes == batch->last_bad || starts_section(batch, line))
        return;
    batch->last_bad = line.bytes;
    if (batch->bad_count < BAD_LINES_SEARCHED && (!batch->lost_line.bytes || line.bytes < batch->lost_line.bytes) &&
        has_time_or_rate(line)) {
        batch->lost_line = line;
        batch->lost_reason = why;
        batch->bad_before_lost = batch->bad_count;
    }
    if (batch->bad_count++ && line.bytes > batch->bad_line.bytes)
        return;
    batch->bad_line = line;
    batch->bad_reason = why;
}

void *batch_add_event(struct batch *batch, event_list *list, struct span line, size_t size) {
    size_t start = batch->payloads.count, end = start + ((size + alignof(max_align_t) - 1) & -alignof(max_align_t));
    if (!ARRAY_RESERVE(&batch->payloads, end + 1) || !ARRAY_PUSH(list, (struct event){line, start})) {
        batch_no_memory(batch);
        return NULL;
    }
    batch->payloads.count = end;
    return memset(batch->payloads.items + start, 0, size);
}

const uint32_t *batch_find_newlines(struct batch *batch, struct span lines, size_t *count) {
    *count = 0;
    if (!ARRAY_RESERVE(&batch->offsets, lines.length + VECTOR_BLOCK)) {
        batch_no_memory(batch);
        return NULL;
    }
    *count = vector_best()->index(lines, '\n', batch->offsets.items);
    return batch->offsets.items;
}

uint64_t *batch_bitmaps(struct batch *batch, struct span lines, size_t count) {
    size_t words = count * bitmap_words(lines), offsets = 2 * (lines.length + VECTOR_BLOCK);
    if (batch->offsets.capacity < offsets) { /* a long record makes it so large that it should not double */
        free(batch->offsets.items);
        memset(&batch->offsets, 0, sizeof batch->offsets);
    }
    if (!ARRAY_RESERVE(&batch->bitmaps, words + 1) || !ARRAY_RESERVE(&batch->offsets, offsets)) {
        batch_no_memory(batch);
        return NULL;
    }
    batch->offsets.count = 0;
    batch->bitmaps.items[words] = 0;
    return batch->bitmaps.items;
}

const uint32_t *batch_list(struct batch *batch, struct span lines, const uint64_t *bitmap, size_t *count) {
    uint32_t *offsets = batch->offsets.items + batch->offsets.count + 1;
    offsets[-1] = UINT32_MAX;
    *count = vector_best()->list(bitmap, bitmap_words(lines), offsets);
    batch->offsets.count += *count + 1;
    return offsets;
}

char *batch_scratch(struct batch *batch) {
    if (!ARRAY_RESERVE(&batch->scratch, batch->text.length + 2 * BATCH_PADDING)) {
        batch_no_memory(batch);
        return NULL;
    }
    memset(batch->scratch.items, 0, BATCH_PADDING);
    return batch->scratch.items + BATCH_PADDING;
}

static bool match_once(struct batch *batch, const struct regex *regex, struct span line) {
    if (!batch->matcher && !(batch->matcher = matcher_new()))
        batch_no_memory(batch);
    if (batch->status < 0)
        return false;
    int result = regex_match(regex, batch->matcher, line, &batch->error);
    if (result < 0)
        batch_fail(batch, line, result);
    return result > 0;
}

/* A regex is written for the lines as its author saw them, so those come first; but a timestamp is no one's name. */
bool batch_match(struct batch *batch, const struct regex *regex, struct span line) {
    bool matched = match_once(batch, regex, line);
    size_t stamp = batch->prefixes ? clean_prefix_length(line, batch->prefixes) : 0;
    if (!stamp)
        return matched;
    struct span name = matched ? regex_name_text(regex, batch->matcher) : (struct span){0};
    bool stamp_in_name = name.bytes && name.bytes < line.bytes + stamp - 1;
    if (matched && !stamp_in_name)
        return true;
    return match_once(batch, regex, span_from(line, stamp)) || (matched && match_once(batch, regex, line));
}

const struct unit *batch_learn_unit(struct span word, struct cached_unit *cached) {
    if (!unit_parse(word, &cached->unit))
        return NULL;
    cached->word = 0;
    if (word.length < 8)
        memcpy(&cached->word, word.bytes, word.length);
    return &cached->unit;
}

/* For batch.marks_seen. */
static unsigned find_marks(struct span text) {
    unsigned evident = 1U << value_evident_mark(text);
    if (memchr(text.bytes, ',', text.length))
        return evident | HAS_COMMA;
    if (memchr(text.bytes, '.', text.length))
        return evident | HAS_POINT;
    return is_digit(text.bytes[0]) ? evident | HAS_NO_MARK : evident;
}

bool batch_parse_value(struct batch *batch, struct span line, struct span text, struct notation notation,
                       struct value *value) {
    if (batch->probing) {
        batch->marks_seen |= text.length ? find_marks(text) : 0;
        return false;
    }
    enum value_status status = value_parse(text, notation, value);
    if (status == VALUE_OK && value->may_be_hours && !batch->short_clock.bytes)
        batch->short_clock = line;
    if (status == VALUE_BAD)
        batch_bad_line(batch, line, "has a value that is not a number or a duration");
    if (status == VALUE_TIMELESS)
        batch_bad_line(batch, line, "has a size or a count, but `m` stands for minutes");
    if (status == VALUE_AMBIGUOUS && batch->status == 0 && !starts_section(batch, line))
        batch_fail(batch, line,
                   error_set(&batch->error, EINVAL,
                             "the comma in '%.*s' could be a decimal mark or a thousands mark; "
                             "give --decimal-mark comma or --decimal-mark point",
                             SPAN_SHOWN(text)));
    return status == VALUE_OK;
}

void batch_add_value(struct batch *batch, struct span line, size_t layout, struct span key, struct span text,
                     struct notation notation) {
    struct value value;
    if (!batch_parse_value(batch, line, text, notation, &value))
        return;
    uint32_t tag = key_tag(layout, value.dimension), number = key_find(&batch->keys, key, tag);
    if ((number == NO_KEY && (number = key_add(&batch->keys, key, tag)) == NO_KEY) ||
        !ARRAY_PUSH(&batch->samples,
                    (struct parsed_sample){value.number, number, (uint32_t)(line.bytes - batch->text.bytes)}))
        batch_no_memory(batch);
}

void batch_add_rate(struct batch *batch, struct span line, size_t layout, struct span key, struct span text,
                    struct span unit) {
    if (key.length > RATE_KEY_LIMIT) {
        batch_bad_line(batch, line, "has a rate with too long a name");
        return;
    }
    char joined[RATE_KEY_LIMIT + 1 + RATE_UNIT_LIMIT + KEY_PREFIX_SIZE] = {0};
    char *end = mempcpy(joined, key.bytes, key.length);
    *end++ = FIELD_SEPARATOR;
    end = mempcpy(end, unit.bytes, unit.length);
    batch_add_value(batch, line, layout, span_between(joined, end), text,
                    (struct notation){PLAIN_NUMBER, .mark = batch->notation.mark});
}
