/* A JSON object on each line. The field a.b is the member b of the member a, or a member with that dotted name. */
#include "scan/general/fields.h"
#include "scan/general/json_shape.h"
#include "json/json.h"

#include <errno.h>
#include <stdlib.h>

enum { LINES_SAMPLED = 200, OFFER_DEPTH_LIMIT = 8, SHAPE_LIMIT = 16 };

/* One line, as it is being read. */
struct record {
    struct json json;
    const struct fields *fields;
    struct span cells[FIELD_LIMIT];
    uint64_t seen, numbers, containers; /* a bit for each field */
    char *scratch;
};

static void read_cell(struct record *record, uint64_t takers) {
    enum json_type type = json_peek(&record->json);
    struct json_text text = {0};
    bool escaped = false, container = type == JSON_OBJECT || type == JSON_ARRAY;
    if (container)
        json_skip(&record->json);
    else
        json_read_raw(&record->json, &text, &escaped);
    struct span cell = {text.bytes, type == JSON_NULL ? 0 : text.length};
    if (escaped)
        cell = fields_unescape(cell, &record->scratch);
    record->seen |= takers;
    record->numbers |= type == JSON_NUMBER ? takers : 0;
    record->containers |= container ? takers : 0;
    for (; takers; takers &= takers - 1)
        record->cells[__builtin_ctzll(takers)] = cell;
}

/* `candidates` are the fields whose first `prefix` bytes lead to this object. */
static void read_object(struct record *record, uint64_t candidates, size_t prefix) {
    struct json_text key;
    for (json_enter_object(&record->json); json_next_member(&record->json, &key);) {
        uint64_t takers = 0, deeper = 0;
        for (uint64_t left = candidates; left; left &= left - 1) {
            struct span wanted = span_from(record->fields->wanted[__builtin_ctzll(left)], prefix);
            if (wanted.length < key.length || (wanted.length > key.length && wanted.bytes[key.length] != '.') ||
                memcmp(wanted.bytes, key.bytes, key.length) != 0)
                continue;
            *(wanted.length == key.length ? &takers : &deeper) |= left & -left;
        }
        if (takers)
            read_cell(record, takers);
        else if (deeper && json_peek(&record->json) == JSON_OBJECT)
            read_object(record, deeper, prefix + key.length + 1);
        else
            json_skip(&record->json);
    }
}

/* An array that is written with a record on each line is as good as JSON Lines. */
static struct span trim_record(struct span line) {
    span_skip(&line, "\xef\xbb\xbf");
    line = span_trim(line);
    if (span_starts(line, "[{") || span_is(line, "["))
        line = span_from(line, 1);
    line.length -= span_ends(line, "},") || span_ends(line, "}]") || span_is(line, "]");
    return line;
}

/* Returns whether it was a sound record. */
static bool parse_line(struct record *record, struct rows *rows, struct span line) {
    const struct fields *fields = record->fields;
    struct batch *batch = rows->batch;
    struct span text = trim_record(line);
    if (!text.length)
        return false;
    json_open(&record->json, text.bytes, text.length);
    record->json.readable_end = span_end(batch->text) + BATCH_PADDING;
    record->json.allows_non_finite = true;
    record->seen = record->numbers = record->containers = 0;
    memset(record->cells, 0, fields->count * sizeof *record->cells);
    read_object(record, (1ULL << fields->count) - 1, 0);
    bool whole = json_expect_end(&record->json);
    json_close(&record->json);
    batch->fields_seen |= record->seen;
    if (!whole)
        batch_bad_line(batch, line, "is not a whole JSON object");
    else if (record->containers)
        batch_bad_line(batch, line, "has an object or an array in a wanted field (a.b reaches inside an object)");
    else
        fields_add_record(fields, rows, line, record->cells, record->numbers);
    return whole && !record->containers;
}

/* Those learnt in one chunk. */
struct shapes {
    struct json_shape items[SHAPE_LIMIT];
    size_t count, tries_left;
};

/* Returns how many marks the line has, or 0 if it has no known shape. */
ALWAYS_INLINE size_t parse_known_shape(const struct shapes *shapes, const struct fields *fields, struct rows *rows,
                                       const struct marked_line *line, size_t marks_left) {
    struct span cells[FIELD_LIMIT];
    for (const struct json_shape *shape = shapes->items; shape < shapes->items + shapes->count; shape++)
        if (shape->mark_count <= marks_left && json_shape_match(shape, line, cells, fields->count)) {
            const char *end = line->text + line->marks[shape->mark_count - 1];
            fields_add_record(fields, rows, span_between(line->text + line->start, end - (end[-1] == '\r')), cells,
                              shape->bare);
            return shape->mark_count;
        }
    return 0;
}

static size_t parse_new_shape(struct shapes *shapes, struct record *record, struct rows *rows,
                              struct marked_line line) {
    size_t last = 0;
    bool escapes = false;
    for (; line.text[line.marks[last]] != '\n'; last++)
        escapes |= line.text[line.marks[last]] == '\\';
    const char *end = line.text + line.marks[last];
    if (parse_line(record, rows, span_between(line.text + line.start, end - (end[-1] == '\r'))) && !escapes &&
        shapes->count < SHAPE_LIMIT && shapes->tries_left) {
        shapes->tries_left--;
        shapes->count += json_shape_learn(&shapes->items[shapes->count], line, record->cells, record->fields->count);
    }
    return last + 1;
}

static void parse_lines(struct batch *batch, const void *state, struct span lines) {
    size_t count;
    struct marked_line line = {lines.bytes, batch_index(batch, lines, '"', '\\', '\n', &count), 0};
    struct record record = {.fields = state, .scratch = batch_scratch(batch)};
    struct shapes shapes;
    shapes.count = 0;
    shapes.tries_left = 4 * SHAPE_LIMIT;
    struct rows rows;
    rows_start(&rows, batch);
    while (count && record.scratch) {
        size_t taken = parse_known_shape(&shapes, record.fields, &rows, &line, count);
        if (!taken)
            taken = parse_new_shape(&shapes, &record, &rows, line);
        count -= taken;
        line.marks += taken;
        line.start = line.marks[-1] + 1;
    }
    rows_flush(&rows);
}

static void offer_members(struct scan_file *file, struct json *json, offer_list *offers, struct span prefix) {
    struct json_text key, cell;
    for (json_enter_object(json); json_next_member(json, &key);) {
        char dotted[256];
        snprintf(dotted, sizeof dotted, "%.*s%s%.*s", SPAN_SHOWN(prefix), prefix.length ? "." : "", SPAN_SHOWN(key));
        enum json_type type = json_peek(json);
        if (type == JSON_OBJECT && json->depth < OFFER_DEPTH_LIMIT) {
            offer_members(file, json, offers, span_of(dotted));
        } else if (type == JSON_OBJECT || type == JSON_ARRAY) {
            json_skip(json);
        } else if (json_read_raw(json, &cell, NULL) &&
                   !offers_add(offers, &file->pool, span_of(dotted), (struct span){cell.bytes, cell.length})) {
            scan_no_memory(file);
        }
    }
}

static int begin(struct scan_file *file, void *state, struct span head) {
    offer_list offers = {0};
    struct span line, rest = head, first = head;
    span_take_line(&rest, &first);
    for (int count = 0; count < LINES_SAMPLED && span_take_line(&head, &line); count++) {
        struct json json;
        line = trim_record(line);
        json_open(&json, line.bytes, line.length);
        offer_members(file, &json, &offers, span_of(""));
        json_close(&json);
    }
    if (!offers.count && (span_is(first, "[") || span_is(first, "{") || span_starts(first, "[{")))
        scan_fail(file, EINVAL, "this is one JSON document; `jq -c '.[]'` turns an array into a record on each line");
    fields_choose(state, file, &offers, false);
    free(offers.items);
    return file->status;
}

static enum confidence recognise(struct span head) {
    size_t records = 0, lines = 0;
    bool cut = head.length > HEAD_SIZE / 2;
    for (struct span line; lines < LINES_SAMPLED && span_take_line(&head, &line);) {
        line = trim_record(line);
        lines += line.length > 0;
        records += span_starts(line, "{") && span_find(line, "\"") && (span_ends(line, "}") || (cut && !head.length));
    }
    return records && records * 4 >= lines ? CONFIDENCE_GENERAL : CONFIDENCE_NONE;
}

const struct reader reader_jsonl = {
    .name = "jsonl",
    .summary = "a JSON object on each line; takes --name, --value and --label, where a.b reaches inside",
    .recognise = recognise,
    .state_size = sizeof(struct fields),
    .begin = begin,
    .parse_lines = parse_lines,
};
