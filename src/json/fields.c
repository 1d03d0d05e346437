#include "json/fields.h"

#include "base/options.h"
#include "json/scanner.h"

bool field_fail(struct field_reader *reader, const char *format, ...) {
    if (reader->json.failure)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->problem.message, sizeof reader->problem.message, format, arguments);
    va_end(arguments);
    return json_fail(&reader->json, EINVAL, reader->problem.message);
}

/* `span` has a bit for each byte of the key. */
static bool is_named(const struct field *field, json_vector key, uint64_t span) {
    json_vector name = json_load(field->name);
    return (json_bits(name == key) & span) == span && json_bits(name != 0) == span;
}

static const struct field *find_field(const struct field *fields, const struct field *likely, struct json_text text) {
    if (text.length >= sizeof fields->name)
        return NULL;
    json_vector key = json_load(text.bytes);
    uint64_t span = (1ULL << text.length) - 1;
    for (const struct field *field = likely; field->name[0]; field++)
        if (is_named(field, key, span))
            return field;
    for (const struct field *field = fields; field < likely; field++)
        if (is_named(field, key, span))
            return field;
    return NULL;
}

static uint64_t required_bits(struct field_reader *reader, const struct field *fields) {
    struct field_requirements *known = &reader->required[reader->json.depth % COUNT_OF(reader->required)];
    if (known->fields != fields) {
        *known = (struct field_requirements){fields, 0};
        for (unsigned i = 0; fields[i].name[0]; i++)
            known->bits |= fields[i].flags & FIELD_REQUIRED ? 1ULL << i : 0;
    }
    return known->bits;
}

bool field_object(struct field_reader *reader, const struct field *fields, void *object) {
    struct json *json = &reader->json;
    const struct field *likely = fields;
    uint64_t seen = 0;
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);) {
        const struct field *field = find_field(fields, likely, key);
        if (!field) {
            json_skip(json);
            continue;
        }
        if (seen >> (field - fields) & 1)
            return field_fail(reader, "\"%s\" is given twice", field->name);
        seen |= 1ULL << (field - fields);
        likely = field + 1;
        if (!(field->flags & FIELD_LIST))
            field->read(reader, (char *)object + field->offset);
        else
            for (json_enter_array(json); json_next_item(json);)
                field->read(reader, (char *)object + field->offset);
    }
    uint64_t missing = required_bits(reader, fields) & ~seen;
    if (missing)
        return field_fail(reader, "the object that ends here lacks \"%s\"", fields[__builtin_ctzll(missing)].name);
    return !json->failure;
}

bool field_ignore(struct field_reader *reader, void *place) {
    (void)place;
    return json_skip(&reader->json);
}

/* Names are short, so this beats strlen and memcmp. */
static bool text_is_string(struct json_text text, const char *string) {
    size_t same = 0;
    while (same < text.length && string[same] && string[same] == text.bytes[same])
        same++;
    return same == text.length && !string[same];
}

const char *field_intern(struct field_reader *reader, struct json_text text, const char *likely) {
    return likely && text_is_string(text, likely) ? likely : profile_text(reader->profile, text.bytes, text.length);
}

bool field_likely_text(struct field_reader *reader, void *place) {
    const char **interned = place;
    struct json_text text;
    if (!json_read_string(&reader->json, &text))
        return false;
    *interned = field_intern(reader, text, *interned);
    return field_allocated(reader, *interned);
}

bool field_text(struct field_reader *reader, void *place) {
    *(const char **)place = NULL;
    return field_likely_text(reader, place);
}

bool field_flag(struct field_reader *reader, void *place) {
    return json_read_bool(&reader->json, place);
}

bool field_count(struct field_reader *reader, void *place) {
    return json_read_count(&reader->json, place);
}

bool field_small_count(struct field_reader *reader, void *place) {
    uint64_t count;
    bool good = json_read_count(&reader->json, &count);
    *(uint32_t *)place = (uint32_t)count;
    return good && (count <= UINT32_MAX || field_fail(reader, "the number is too large"));
}

bool field_number(struct field_reader *reader, void *place) {
    return json_read_number(&reader->json, place);
}

bool field_amount(struct field_reader *reader, void *place) {
    return field_number(reader, place) && (*(double *)place >= 0 || field_fail(reader, "the number is negative"));
}

int field_choice(struct field_reader *reader, const char *choices) {
    const char *word;
    if (!field_text(reader, &word))
        return 0;
    struct error error;
    int index = option_choose(word, choices, &error);
    return index >= 0 ? index : field_fail(reader, "%s", error.message);
}
