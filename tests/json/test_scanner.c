#include "drip.h"
#include "unit.h"

#include "base/random.h"
#include "base/text.h"
#include "json/json.h"

#include <errno.h>
#include <stdlib.h>

/* Both name their types alike. */
#define json_type jansson_type
#define JSON_OBJECT JANSSON_OBJECT
#define JSON_ARRAY JANSSON_ARRAY
#define JSON_STRING JANSSON_STRING
#define JSON_TRUE JANSSON_TRUE
#define JSON_FALSE JANSSON_FALSE
#define JSON_NULL JANSSON_NULL
#include <jansson.h>
#undef JSON_OBJECT
#undef JSON_ARRAY
#undef JSON_STRING

/* A step of 0 scans the memory itself. */
static void open_drip(struct json *json, struct drip *drip) {
    if (drip->step == 0)
        json_open(json, drip->bytes, drip->length);
    else
        json_open_stream(json, drip_give, drip);
}

static json_t *build(struct json *json) {
    struct json_text text;
    json_t *value;
    double number;
    switch (json_peek(json)) {
    case JSON_OBJECT:
        value = json_object();
        for (json_enter_object(json); json_next_member(json, &text);) {
            json_t *key = json_stringn_nocheck(text.bytes, text.length);
            json_object_setn_new_nocheck(value, json_string_value(key), json_string_length(key), build(json));
            json_decref(key);
        }
        return value;
    case JSON_ARRAY:
        value = json_array();
        for (json_enter_array(json); json_next_item(json);)
            json_array_append_new(value, build(json));
        return value;
    case JSON_STRING:
        json_read_string(json, &text);
        return json_stringn_nocheck(text.bytes, text.length);
    case JSON_NUMBER:
        json_read_number(json, &number);
        return json_real(number);
    default:
        json_read_raw(json, &text, NULL);
        return json_text_is(text, "null") ? json_null() : json_boolean(json_text_is(text, "true"));
    }
}

#define PICK(seed, choices) (choices)[random_below(seed, COUNT_OF(choices))]

static void make_digits(struct text *out, uint64_t *seed, uint64_t most) {
    for (uint64_t count = 1 + random_below(seed, most); count > 0; count--)
        text_add_char(out, (char)('0' + random_below(seed, 10)));
}

static void make_number(struct text *out, uint64_t *seed) {
    static const char *const starts[] = {"0", "-0", "1", "-7", "9", "3"}, *const exponents[] = {"e", "E+", "e-"};
    const char *start = PICK(seed, starts);
    text_add(out, start);
    if (!strchr(start, '0') && random_below(seed, 4))
        make_digits(out, seed, 19);
    if (random_below(seed, 2)) {
        text_add_char(out, '.');
        make_digits(out, seed, 20);
    }
    if (random_below(seed, 3) == 0) {
        text_add(out, PICK(seed, exponents));
        make_digits(out, seed, 2);
    }
}

static void make_string(struct text *out, uint64_t *seed) {
    static const char *const pieces[] = {"a",
                                         "name",
                                         " ",
                                         "\\\\",
                                         "\\\"",
                                         "\\\\\\\\",
                                         "\\n",
                                         "\\/",
                                         "]",
                                         "{",
                                         "µ",
                                         "\\u00e9",
                                         "\\u20AC",
                                         "\\ud834\\udd1e",
                                         "a rather long piece of plain text"};
    text_add_char(out, '"');
    for (uint64_t count = random_below(seed, 8); count > 0; count--)
        text_add(out, PICK(seed, pieces));
    text_add_char(out, '"');
}

static void make_value(struct text *out, uint64_t *seed, int depth) {
    static const char *const spaces[] = {"", "", "", " ", "\r\n\t", "\n                    "};
    static const char *const words[] = {"true", "false", "null"};
    text_add(out, PICK(seed, spaces));
    uint64_t kind = random_below(seed, depth > 0 ? 6 : 3);
    if (kind == 0) {
        text_add(out, PICK(seed, words));
    } else if (kind < 3) {
        (kind == 1 ? make_number : make_string)(out, seed);
    } else {
        text_add_char(out, kind == 3 ? '[' : '{');
        for (uint64_t count = random_below(seed, 5); count > 0; count--) {
            if (kind != 3) {
                make_string(out, seed);
                text_printf(out, "%s:", PICK(seed, spaces));
            }
            make_value(out, seed, depth - 1);
            text_add(out, count > 1 ? "," : "");
        }
        text_add_char(out, kind == 3 ? ']' : '}');
    }
    text_add(out, PICK(seed, spaces));
}

static void check_against_jansson(const char *bytes, size_t length) {
    json_error_t why;
    json_t *expected = json_loadb(bytes, length, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &why);
    /* The scanner leaves UTF-8 to its callers, and mends half a surrogate pair. */
    if (!expected &&
        (!utf8_is_valid(bytes, length) || strstr(why.text, "invalid Unicode") || strstr(why.text, "NUL byte")))
        return;
    static const size_t steps[] = {0, 1, 7, 100};
    for (size_t index = 0; index < COUNT_OF(steps); index++) {
        struct json json;
        struct drip drip = {bytes, length, steps[index]}, again = drip;
        open_drip(&json, &drip);
        json_t *found = build(&json);
        if (json_expect_end(&json) != (expected != NULL) || (expected && !json_equal(found, expected)))
            fail_msg("step %zu: %s: %.*s", steps[index], json.problem, (int)length, bytes);
        json_decref(found);
        json_close(&json);
        open_drip(&json, &again);
        bool skipped = json_skip(&json) && json_expect_end(&json);
        assert_true(skipped || !expected);
        json_close(&json);
    }
    json_decref(expected);
}

TEST(whole_and_damaged_documents_read_as_in_jansson) {
    static const char damage[] = "\"\\{}[],:-.e0 \n\x01xu";
    uint64_t seed = 2;
    for (int round = 0; round < 12000; round++) {
        struct text document = {0};
        make_value(&document, &seed, 3);
        size_t length = round % 4 == 1 ? 1 + random_below(&seed, document.length) : document.length;
        /* Of just its own size, so that a sanitizer sees any read past the end. */
        char *bytes = memcpy(malloc(length), document.bytes, length);
        if (round % 4 >= 2)
            bytes[random_below(&seed, length)] = damage[random_below(&seed, sizeof damage - 1)];
        check_against_jansson(bytes, length);
        free(bytes);
        text_finish(&document);
    }
}

static double number_of(const char *text, int power) {
    struct json json;
    double number;
    json_open(&json, text, strlen(text));
    json.allows_non_finite = true;
    assert_int_equal(json_peek(&json), JSON_NUMBER);
    assert_true(json_read_scaled(&json, power, &number) && json_at_end(&json));
    return number;
}

TEST(numbers_are_rounded_as_by_strtod) {
    uint64_t seed = 3;
    struct text text = {0};
    for (int round = 0; round < 200000; round++) {
        text_clear(&text);
        make_number(&text, &seed);
        assert_true(number_of(text_string(&text), 0) == strtod(text_string(&text), NULL));
    }
    text_finish(&text);
    assert_true(number_of("9007199254740993", 0) == 9007199254740992.0);
    assert_true(number_of("4503599627370497.5", 0) == 4503599627370498.0);
    assert_true(number_of("1.005", 3) == 1005);
    assert_true(number_of("1e-999999999999999999999", 0) == 0);
    assert_true(isnan(number_of("NaN", 0)) && isnan(number_of("-nan", 0)));
    assert_true(number_of("-Infinity", 0) == -INFINITY && number_of("inf", 0) == INFINITY);
}

TEST(counts_are_exact_or_refused) {
    static const char *const cases[] = {
        "18446744073709551615", "3.0", "1e+05", "18446744073709551616", "-1", "1.5", "1e16", "NaN"};
    static const uint64_t counts[COUNT_OF(cases)] = {UINT64_MAX, 3, 100000};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct json json;
        uint64_t count;
        json_open(&json, cases[index], strlen(cases[index]));
        assert_int_equal(json_read_count(&json, &count), counts[index] != 0);
        assert_int_equal(count, counts[index]);
    }
}

static void assert_refused(const struct text *document, bool skips, const char *message) {
    for (size_t step = 0; step < 2000; step += 1000) {
        struct json json;
        struct error error;
        struct drip drip = {document->bytes, document->length, step};
        open_drip(&json, &drip);
        if (skips)
            json_skip(&json);
        else
            json_decref(build(&json));
        assert_true(json_report(&json, "f", &error) < 0);
        assert_string_equal(error.message, message);
        json_close(&json);
    }
}

TEST(failures_give_line_and_column) {
    struct text document = {0};
    text_add(&document, "[");
    text_repeat(&document, "12345,\n", 50000);
    text_repeat(&document, "1,", 100000);
    assert_refused(&document, false, "f:50001:200001: the JSON ends too soon");
    assert_refused(&document, true, "f:50001:200001: the JSON ends too soon");
    text_add(&document, "1}");
    assert_refused(&document, false, "f:50001:200002: expected ',' or ']'");
    assert_refused(&document, true, "f:50001:200002: the brackets do not match");
    text_clear(&document);
    text_repeat(&document, "[", 1000000);
    assert_refused(&document, false, "f:1:4097: the JSON is nested deeper than the limit of 4096");
    assert_refused(&document, true, "f:1:4097: the JSON is nested deeper than the limit of 4096");
    text_finish(&document);
}

/* A string of twice the limit. */
static ssize_t give_long_string(void *context, char *buffer, size_t size) {
    size_t *given = context;
    memset(buffer, 'x', size);
    if (*given == 0 || *given > 2 * JSON_TOKEN_LIMIT)
        buffer[0] = '"';
    *given += size;
    return (ssize_t)size;
}

TEST(a_huge_string_is_refused_but_can_be_skipped) {
    struct json json;
    struct json_text text;
    size_t given = 0;
    json_open_stream(&json, give_long_string, &given);
    assert_false(json_read_string(&json, &text));
    assert_int_equal(json.failure, -E2BIG);
    json_close(&json);
    given = 0;
    json_open_stream(&json, give_long_string, &given);
    assert_true(json_skip(&json));
    assert_in_range(json.buffer.count, 1, 1 << 20);
    json_close(&json);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_and_damaged_documents_read_as_in_jansson),
        cmocka_unit_test(numbers_are_rounded_as_by_strtod),
        cmocka_unit_test(counts_are_exact_or_refused),
        cmocka_unit_test(failures_give_line_and_column),
        cmocka_unit_test(a_huge_string_is_refused_but_can_be_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
