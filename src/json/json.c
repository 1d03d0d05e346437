/* Containers, strings and words. */
#include "json/scanner.h"

#include <errno.h>

enum json_type json_peek(struct json *json) {
    int first = json_look(json);
    if (json->allows_non_finite && json_non_finite_length(json))
        return JSON_NUMBER;
    switch (first) {
    case '{':
        return JSON_OBJECT;
    case '[':
        return JSON_ARRAY;
    case '"':
        return JSON_STRING;
    case '-':
    case '0' ... '9':
        return JSON_NUMBER;
    case 't':
        return JSON_TRUE;
    case 'f':
        return JSON_FALSE;
    case 'n':
        return JSON_NULL;
    default:
        return JSON_NONE;
    }
}

static inline bool enter(struct json *json, char opening, const char *problem) {
    if (json_look(json) != opening)
        return json_fail_at(json, json->at, problem);
    if (json->depth == JSON_DEPTH_LIMIT)
        return json_fail(json, E2BIG, JSON_TOO_DEEP);
    json->at++;
    json->depth++;
    json->is_first = true;
    return true;
}

bool json_enter_object(struct json *json) {
    return enter(json, '{', "expected an object");
}

bool json_enter_array(struct json *json) {
    return enter(json, '[', "expected an array");
}

static inline bool pass_separator(struct json *json, char closing, const char *problem) {
    int next = json_look(json);
    bool is_first = json->is_first;
    json->is_first = false;
    if (LIKELY(next == ',' && !is_first)) {
        json->at++;
        return true;
    }
    if (next == closing) {
        json->at++;
        json->depth--;
        return false;
    }
    return (is_first && next >= 0) || json_fail_at(json, json->at, problem);
}

bool json_next_item(struct json *json) {
    return pass_separator(json, ']', "expected ',' or ']'");
}

/* The first quote, backslash or control character; or a place at or after the end. */
static inline const char *find_special(const struct json *json, const char *at) {
    for (; LIKELY(json->readable_end - at >= 16) && at < json->end; at += 16) {
        json_vector bytes = json_load(at);
        uint64_t found = json_bits((bytes == '"') | (bytes == '\\') | (bytes <= 0x1f));
        if (LIKELY(found))
            return at + __builtin_ctzll(found);
    }
    while (at < json->end && *at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
        at++;
    return at;
}

static int hex_value(char digit) {
    int letter = digit | 0x20;
    return digit >= '0' && digit <= '9' ? digit - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* What the letter after a backslash stands for, or 0. */
static char unescape(char letter) {
    static const char meanings[256] = {
        ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};
    return meanings[(unsigned char)letter];
}

/* The first byte that ends or spoils the string whose text starts at `at`; `*closed` tells which. */
static const char *scan_string(const struct json *json, const char *at, bool *escaped, bool *closed) {
    *closed = false;
    while ((at = find_special(json, at)) < json->end && *at == '\\') {
        *escaped = true;
        if (++at == json->end || (*at != 'u' && !unescape(*at)))
            return at;
        for (int digits = *at++ == 'u' ? 4 : 0; digits > 0; digits--, at++)
            if (at == json->end || hex_value(*at) < 0)
                return at;
    }
    *closed = at < json->end && *at == '"';
    return at < json->end ? at : json->end;
}

static bool take_any_string(struct json *json, struct json_text *raw, bool *escaped) {
    bool closed;
    const char *stop = scan_string(json, json->at + 1, escaped, &closed);
    while (stop == json->end && json->source && !json->failure) {
        json_refill(json);
        stop = json->failure ? json->at : scan_string(json, json->at + 1, escaped, &closed);
    }
    if (!closed)
        return json_fail_at(json, stop, "a string holds a control character or a bad escape");
    *raw = (struct json_text){json->at + 1, (size_t)(stop - json->at - 1)};
    json->at = stop + 1;
    return true;
}

static inline bool take_string(struct json *json, struct json_text *raw, bool *escaped) {
    const char *text = json->at + 1, *stop = find_special(json, text);
    *escaped = false;
    if (!LIKELY(stop < json->end && *stop == '"'))
        return take_any_string(json, raw, escaped);
    *raw = (struct json_text){text, (size_t)(stop - text)};
    json->at = stop + 1;
    return true;
}

/* Above 0xffff unless a whole \u escape starts at `at`. */
static uint32_t read_code_unit(const char *at, const char *end) {
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return UINT32_MAX;
    uint32_t unit = 0;
    for (int index = 2; index < 6; index++)
        unit = unit << 4 | (uint32_t)hex_value(at[index]);
    return unit;
}

static char *put_utf8(char *out, uint32_t code) {
    int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)(following ? 0xff80U >> following | code >> 6 * following : code);
    while (following-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * following & 0x3f));
    return out;
}

size_t json_decode(struct json_text raw, char *out) {
    char *start = out;
    for (const char *at = raw.bytes, *end = at + raw.length; at < end;) {
        uint32_t code;
        if (*at == '\\' && end - at > 1 && unescape(at[1])) {
            *out++ = unescape(at[1]);
            at += 2;
        } else if (*at != '\\' || (code = read_code_unit(at, end)) > 0xffff) {
            *out++ = *at++;
        } else {
            at += 6;
            uint32_t next = read_code_unit(at, end);
            if (code >> 10 == 0xd800 >> 10 && next >> 10 == 0xdc00 >> 10) {
                code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
                at += 6;
            }
            /* Half a surrogate pair is no character. */
            out = put_utf8(out, code >> 11 == 0xd800 >> 11 ? 0xfffd : code);
        }
    }
    return (size_t)(out - start);
}

/* Moves raw text, decoded, to where a refill leaves it alone. */
static bool keep_decoded(struct json *json, struct json_text *text) {
    bool has_room = ARRAY_RESERVE(&json->decoded, text->length + JSON_BLOCK);
    if (has_room)
        *text = (struct json_text){json->decoded.items, json_decode(*text, json->decoded.items)};
    return has_room || json_fail(json, ENOMEM, "out of memory");
}

bool json_next_member(struct json *json, struct json_text *key) {
    bool escaped;
    *key = (struct json_text){"", 0};
    if (!pass_separator(json, '}', "expected ',' or '}'"))
        return false;
    if (json_look(json) != '"')
        return json_fail_at(json, json->at, "expected a key in double quotes");
    if (!take_string(json, key, &escaped))
        return false;
    if (!LIKELY(!escaped && json->at < json->end && *json->at == ':')) {
        if ((escaped || json->source) && !keep_decoded(json, key))
            return false;
        if (json_look(json) != ':')
            return json_fail_at(json, json->at, "expected ':'");
    }
    json->at++;
    return true;
}

bool json_read_string(struct json *json, struct json_text *text) {
    bool escaped;
    *text = (struct json_text){"", 0};
    if (json_look(json) != '"')
        return json_fail_at(json, json->at, "expected a string");
    return take_string(json, text, &escaped) && (!escaped || keep_decoded(json, text));
}

static bool take_word(struct json *json, const char *word, struct json_text *text) {
    size_t length = strlen(word), same = 0;
    json_have(json, length);
    while (same < length && json->at + same < json->end && json->at[same] == word[same])
        same++;
    if (same < length)
        return json_fail_at(json, json->at + same == json->end ? json->end : json->at, "expected a value");
    *text = (struct json_text){json->at, length};
    json->at += length;
    return true;
}

bool json_read_bool(struct json *json, bool *value) {
    struct json_text text;
    int first = json_look(json);
    *value = first == 't' && take_word(json, "true", &text);
    return *value ||
           (first == 'f' ? take_word(json, "false", &text) : json_fail_at(json, json->at, "expected true or false"));
}

static inline bool take_scalar(struct json *json, int first, struct json_text *text, bool *escaped) {
    if (first == '"')
        return take_string(json, text, escaped);
    if (first == '-' || (first >= '0' && first <= '9') || (json->allows_non_finite && json_non_finite_length(json)))
        return json_take_number(json, text);
    if (first == '{' || first == '[')
        return json_fail_at(json, json->at, "expected a string, a number, true, false or null");
    return take_word(json, first == 't' ? "true" : first == 'f' ? "false" : "null", text);
}

bool json_read_raw(struct json *json, struct json_text *text, bool *escaped) {
    bool has_escapes = false;
    *text = (struct json_text){"", 0};
    bool taken = take_scalar(json, json_look(json), text, &has_escapes);
    if (escaped)
        *escaped = has_escapes;
    return taken;
}

bool json_skip(struct json *json) {
    int first = json_look(json);
    if (first == '"') {
        const char *stop = find_special(json, json->at + 1);
        if (!LIKELY(stop < json->end && *stop == '"'))
            return json_skip_blocks(json);
        json->at = stop + 1;
        return true;
    }
    struct json_text text;
    bool escaped;
    return first == '{' || first == '[' ? json_skip_blocks(json) : take_scalar(json, first, &text, &escaped);
}

bool json_at_end(struct json *json) {
    return json_look(json) < 0 && !json->failure;
}

bool json_expect_end(struct json *json) {
    return json_at_end(json) || json_fail(json, EINVAL, "more follows the end of the JSON");
}
