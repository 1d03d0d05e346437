/*
 * A line is read by walking the few events that the vector code has found in it. Where the walk meets an error, or an
 * oddity such as a tab or an escape in a key, the JSON scanner reads the line again and has the last word.
 */
#include "scan/general/json_records.h"

#include "json/json.h"

_Static_assert((int)FIELD_LIMIT <= (int)KEY_ENDING_LIMIT, "each field has an ending");

enum { WALK_DEPTH_LIMIT = 8 };

/* One line's wanted cells. */
struct record {
    const struct fields *fields;
    uint64_t seen, numbers, containers; /* a bit for each field */
    char *scratch;
    struct span cells[FIELD_LIMIT];
};

/* The fields whose first `prefix` bytes lead to an object. */
struct field_set {
    uint64_t fields;
    size_t prefix;
};

struct span json_record_trim(struct span line) {
    span_skip(&line, "\xef\xbb\xbf");
    line = span_trim(line);
    if (span_starts(line, "[{") || span_is(line, "["))
        line = span_from(line, 1);
    line.length -= span_ends(line, "},") || span_ends(line, "}]") || span_is(line, "]");
    return line;
}

/* The candidates that go on with `key` and then with `next`, which is NUL at their end or a dot. */
ALWAYS_INLINE uint64_t match_key(const struct fields *fields, struct field_set candidates, struct span key, char next) {
    uint64_t matches = 0;
    for (uint64_t left = candidates.fields; left; left &= left - 1) {
        struct span wanted = span_from(fields->wanted[__builtin_ctzll(left)], candidates.prefix);
        if ((next ? wanted.length > key.length && wanted.bytes[key.length] == next : wanted.length == key.length) &&
            bytes_equal(wanted.bytes, key.bytes, key.length))
            matches |= left & -left;
    }
    return matches;
}

ALWAYS_INLINE struct field_set look_inside(const struct fields *fields, struct field_set outer, struct span key) {
    return (struct field_set){match_key(fields, outer, key, '.'), outer.prefix + key.length + 1};
}

ALWAYS_INLINE void set_cell(struct record *record, uint64_t takers, struct span cell, bool number) {
    record->seen |= takers;
    record->numbers |= number ? takers : 0;
    do
        record->cells[(unsigned)__builtin_ctzll(takers)] = cell;
    while (!LIKELY(!(takers &= takers - 1)));
}

static void scan_cell(struct record *record, struct json *json, uint64_t takers) {
    enum json_type type = json_peek(json);
    struct json_text text = {0};
    bool escaped = false, container = type == JSON_OBJECT || type == JSON_ARRAY;
    if (container)
        json_skip(json);
    else
        json_read_raw(json, &text, &escaped);
    struct span cell = {text.bytes, type == JSON_NULL ? 0 : text.length};
    record->containers |= container ? takers : 0;
    set_cell(record, takers, escaped ? fields_unescape(cell, &record->scratch) : cell, type == JSON_NUMBER);
}

static void scan_object(struct record *record, struct json *json, struct field_set candidates) {
    struct json_text text;
    for (json_enter_object(json); json_next_member(json, &text);) {
        struct span key = {text.bytes, text.length};
        uint64_t takers = match_key(record->fields, candidates, key, 0);
        struct field_set inner = look_inside(record->fields, candidates, key);
        if (takers)
            scan_cell(record, json, takers);
        else if (inner.fields && json_peek(json) == JSON_OBJECT)
            scan_object(record, json, inner);
        else
            json_skip(json);
    }
}

/* `text` lies in a chunk. */
static void open_scanner(struct json *json, struct span text) {
    json_open(json, text.bytes, text.length);
    json->readable_end = span_end(text) + BATCH_PADDING;
    json->allows_non_finite = true;
}

/* Returns whether the line is a sound record. */
static bool scan_line(struct record *record, struct batch *batch, struct span line) {
    struct span text = json_record_trim(line);
    if (!text.length)
        return false;
    struct json json;
    open_scanner(&json, text);
    scan_object(record, &json, (struct field_set){(1ULL << record->fields->count) - 1, 0});
    bool whole = json_expect_end(&json);
    json_close(&json);
    if (!whole)
        batch_bad_line(batch, line, "is not a whole JSON object");
    else if (record->containers)
        batch_bad_line(batch, line, "has an object or an array in a wanted field (a.b reaches inside an object)");
    return whole && !record->containers;
}

/* Each step of a walk takes the event at which it starts, and returns the last that it used, or NULL to give up. */
struct walk {
    struct span text;
    struct json_index index;
    struct record *record;
    const struct json_records *records;
};

/* The first stop after `at`. */
ALWAYS_INLINE size_t next_stop(const struct walk *walk, size_t at) {
    uint64_t bits;
    for (at++; !LIKELY(bits = word_at((const char *)walk->index.stops + at / 8) >> at % 8);)
        at += 56;
    return at + (size_t)__builtin_ctzll(bits);
}

/* The text between the stop before `end`, and `end`. */
ALWAYS_INLINE struct span token_before(const struct walk *walk, size_t end) {
    uint64_t bits;
    size_t at = end;
    while (!LIKELY(bits = word_at((const char *)walk->index.stops + at / 8 - 7) << 1 << (7 - at % 8)))
        at -= 56;
    return span_between(walk->text.bytes + at - __builtin_clzll(bits), walk->text.bytes + end);
}

static bool is_number(struct span token) {
    struct json json;
    open_scanner(&json, token);
    return json_skip(&json) && json_at_end(&json);
}

/* Whether the unquoted value around `at` is a word or a number. */
ALWAYS_INLINE bool is_scalar(const struct walk *walk, size_t at) {
    size_t end = next_stop(walk, at);
    struct span token = token_before(walk, end);
    return walk->text.bytes[at] != '\\' && walk->text.bytes[end] != '\\' &&
           (span_is(token, "true") || span_is(token, "false") || span_is(token, "null") || is_number(token));
}

static bool take_unusual_cell(struct span text, struct record *record, size_t start, uint64_t takers) {
    struct json json;
    open_scanner(&json, span_from(text, start));
    if (strchr("{[", text.bytes[start]) || (uint8_t)text.bytes[start] < ' ')
        return false;
    scan_cell(record, &json, takers);
    return !json.failure;
}

/* Takes the value of the key that ends at `at`. If that is not sound, a later event of the line says so. */
ALWAYS_INLINE bool take_cell(const struct walk *walk, size_t at, uint64_t takers) {
    const char *text = walk->text.bytes;
    while (!LIKELY(text[++at] == ':'))
        if (text[at] != ' ')
            return false;
    for (at++; text[at] == ' ';)
        at++;
    size_t end = next_stop(walk, at);
    if (text[at] == '"' && LIKELY(text[end] == '"'))
        set_cell(walk->record, takers, span_between(text + at + 1, text + end), false);
    else if (LIKELY(is_digit(text[at])))
        set_cell(walk->record, takers, span_between(text + at, text + end), true);
    else
        return take_unusual_cell(walk->text, walk->record, at, takers);
    return true;
}

/* A square bracket and a brace differ in one bit, so the open ones make a stack of bits, under a leading 1. */
ALWAYS_INLINE const uint32_t *skip_container(const struct walk *walk, const uint32_t *event) {
    for (uint64_t open = 1;; event++) {
        uint8_t byte = (uint8_t)walk->text.bytes[*event];
        if ((byte | 0x20) == '{') {
            if (open >> 63)
                return NULL;
            open = open << 1 | (byte >> 5 & 1);
        } else if ((byte | 0x20) == '}') {
            if ((open ^ byte >> 5) & 1)
                return NULL;
            if ((open >>= 1) == 1)
                return event;
        } else if (byte < ' ') {
            return NULL;
        }
    }
}

ALWAYS_INLINE size_t hash_key_end(const char *end) {
    uint16_t bytes;
    memcpy(&bytes, end - sizeof bytes, sizeof bytes);
    return bytes * 0x9e3779b1U >> 24;
}

/* As look_inside, for the member whose value starts at `at`. */
ALWAYS_INLINE struct field_set look_inside_at(const struct walk *walk, struct field_set outer, size_t at) {
    if (!(outer.fields &= walk->records->dotted) || walk->text.bytes[at] != '{')
        return (struct field_set){0};
    for (at -= 2; walk->text.bytes[at] != '"';)
        at--;
    outer.fields &= walk->records->going_on[hash_key_end(walk->text.bytes + at)];
    return outer.fields ? look_inside(&walk->records->fields, outer, token_before(walk, at)) : outer;
}

/* As match_key, for a key with no escapes that ends at `end`. It need not find where the key starts. */
ALWAYS_INLINE uint64_t match_key_before(const struct walk *walk, struct field_set candidates, size_t end) {
    const char *text = walk->text.bytes;
    uint64_t matches = candidates.fields & walk->records->ending_with[hash_key_end(text + end)];
    for (uint64_t left = matches; left; left &= left - 1) {
        unsigned field = (unsigned)__builtin_ctzll(left);
        struct span wanted = span_from(walk->records->fields.wanted[field], candidates.prefix);
        if (!LIKELY(wanted.length < end && text[end - wanted.length - 1] == '"' &&
                    (wanted.length - 1 < 8
                         ? !((word_at(text + end - 8) ^ walk->records->last_words[field]) >> (64 - 8 * wanted.length))
                         : bytes_equal(wanted.bytes, text + end - wanted.length, wanted.length))))
            matches ^= 1ULL << field;
    }
    return matches;
}

ALWAYS_INLINE const uint32_t *walk_object(const struct walk *walk, const uint32_t *event) {
    const char *text = walk->text.bytes;
    struct field_set candidates = {UINT64_MAX, 0}, outer[WALK_DEPTH_LIMIT];
    for (size_t depth = 0;;) {
        size_t at = *++event;
        char byte = text[at];
        if (!LIKELY(!(walk->index.errors[at / 64] >> at % 64 & 1)) && (byte != '}' || text[at - 1] != '{'))
            return NULL;
        if (byte == '"') {
            uint64_t takers = match_key_before(walk, candidates, at);
            if (takers && !take_cell(walk, at, takers))
                return NULL;
        } else if (byte == '}') {
            if (!depth)
                return event;
            candidates = outer[--depth];
        } else if ((byte | 0x20) == '{') {
            struct field_set inner = look_inside_at(walk, candidates, at);
            if (inner.fields && depth < WALK_DEPTH_LIMIT) {
                outer[depth++] = candidates;
                candidates = inner;
            } else if (inner.fields || !(event = skip_container(walk, event))) {
                return NULL;
            }
        } else if (byte == ']' || (uint8_t)byte < ' ' || !is_scalar(walk, at)) {
            return NULL;
        }
    }
}

ALWAYS_INLINE void clear_cells(struct record *record) {
    record->seen = record->numbers = record->containers = 0;
}

void json_records_parse(struct batch *batch, const void *state, struct span lines) {
    const struct json_records *records = state;
    const struct fields *fields = &records->fields;
    uint64_t *bitmaps = batch_bitmaps(batch, lines, 3);
    struct record record = {.fields = fields, .scratch = batch_scratch(batch)};
    if (!bitmaps || !record.scratch)
        return;
    size_t words = bitmap_words(lines), count;
    const struct walk walk = {lines, {bitmaps, bitmaps + words, bitmaps + 2 * words}, &record, records};
    vector_best()->index_json(lines, &records->endings, walk.index);
    const uint32_t *event = batch_list(batch, lines, walk.index.events, &count);
    struct rows rows;
    fields_start_rows(fields, &rows, batch);
    for (const char *start = lines.bytes; start < span_end(lines); start = lines.bytes + *event++ + 1) {
        char *scratch = record.scratch;
        const char *opening = lines.bytes + *event;
        clear_cells(&record);
        const uint32_t *closing = *opening == '{' ? walk_object(&walk, event) : NULL;
        for (event = closing ? closing + 1 : event; lines.bytes[*event] != '\n';)
            event++;
        const char *newline = lines.bytes + *event;
        struct span line = span_between(start, newline - (newline[-1] == '\r'));
        size_t length = closing ? (size_t)(lines.bytes + *closing + 1 - opening) : 0;
        bool sound = closing && (LIKELY(length == line.length) || length == json_record_trim(line).length);
        if (!LIKELY(sound)) {
            record.scratch = scratch;
            clear_cells(&record);
            sound = scan_line(&record, batch, line);
        }
        batch->fields_seen |= record.seen;
        for (uint64_t absent = ((1ULL << fields->count) - 1) & ~record.seen; absent; absent &= absent - 1)
            record.cells[__builtin_ctzll(absent)] = (struct span){0};
        if (sound)
            fields_add_record(fields, &rows, line, record.cells, record.numbers);
    }
    rows_flush(&rows);
}

/* Enters the key with which `name` ends. It may be all of the name, or stand after any dot. */
static void enter_key_end(uint32_t *table, struct span name, size_t field) {
    char end[2] = {'"', '"'};
    for (size_t back = 1; back <= 2 && back <= name.length; back++)
        end[2 - back] = name.bytes[name.length - back];
    bool may_be_empty = end[1] == '.' || !name.length;
    for (size_t hash = 0; may_be_empty && hash < KEY_HASHES; hash++)
        table[hash] |= 1U << field;
    table[hash_key_end(end + 2)] |= 1U << field;
    if (end[0] == '.')
        table[hash_key_end((char[]){'"', end[1]} + 2)] |= 1U << field;
}

static void enter_field(struct json_records *records, struct span name, size_t field) {
    enter_key_end(records->ending_with, name, field);
    for (size_t at = 0; at < name.length; at++) {
        records->last_words[field] = records->last_words[field] >> 8 | (uint64_t)(uint8_t)name.bytes[at] << 56;
        if (name.bytes[at] == '.') {
            records->dotted |= 1ULL << field;
            enter_key_end(records->going_on, (struct span){name.bytes, at}, field);
        }
    }
}

void json_records_prepare(struct json_records *records) {
    for (size_t field = 0; field < records->fields.count; field++) {
        struct span name = records->fields.wanted[field];
        const char *dot = memrchr(name.bytes, '.', name.length);
        if (!memchr(name.bytes, '"', name.length))
            enter_field(records, name, field);
        key_endings_add(&records->endings, dot ? span_between(dot + 1, span_end(name)) : name);
    }
}
