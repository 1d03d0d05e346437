#include "unit.h"

#include "base/random.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define assert_writes(function, value, expected)               \
    do {                                                       \
        struct text written_ = {0};                            \
        function(&written_, value);                            \
        assert_string_equal(text_string(&written_), expected); \
        assert_int_equal(text_finish(&written_), 0);           \
    } while (0)

TEST(numbers_have_the_layout_of_printf) {
    static const char *const numbers[] = {"0",
                                          "1",
                                          "-17",
                                          "0.1",
                                          "0.30000000000000004",
                                          "123456.789",
                                          "0.0001",
                                          "1e-05",
                                          "1.5e-09",
                                          "1e-10",
                                          "9007199254740992",
                                          "1e+300",
                                          "5e-324",
                                          "-2.5e-20",
                                          "4503599627370495.5",
                                          "1.7976931348623157e+308"};
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++)
        assert_writes(text_add_number, strtod(numbers[index], NULL), numbers[index]);
}

static int significant_digits(const char *number) {
    int digits = 0;
    for (number += strspn(number, "-0."); *number && *number != 'e'; number++)
        digits += *number != '.';
    return digits;
}

TEST(numbers_read_back_and_no_shorter_ones_do) {
    uint64_t seed = 1;
    struct text text = {0};
    for (int round = 0; round < 200000; round++) {
        double mantissa = round % 3 == 0 ? random_fraction(&seed) : round % 3 == 1 ? 1 : 0;
        double number = mantissa > 0 ? ldexp(mantissa, (int)random_below(&seed, 130) - 65)
                                     : (double)random_below(&seed, 1000000) / pow(10, (double)random_below(&seed, 16));
        text_clear(&text);
        text_add_number(&text, number);
        assert_true(strtod(text_string(&text), NULL) == number);
        int digits = significant_digits(text_string(&text));
        char shorter[320];
        snprintf(shorter, sizeof shorter, "%.*g", digits - 1, number);
        assert_true(digits < 2 || number == floor(number) || strtod(shorter, NULL) != number);
    }
    text_finish(&text);
}

TEST(text_is_made_safe_for_where_it_goes) {
    assert_writes(text_add_printable, "a\x1b[0m\n\xff µ\\ \xc2\x9b", "a\\x1b[0m\\n\\xff µ\\ \\u009b");
    assert_writes(text_add_printable, "cut \xe2\x82", "cut \\xe2\\x82");
    assert_writes(text_add_json, "</script>\"\\\x01\xff\xe2\x80\xa8",
                  "\"\\u003c/script>\\\"\\\\\\u0001\\\\xff\\u2028\"");
}

TEST(only_proper_utf8_is_valid) {
    static const char *const bad[] = {"\x80",         "\xc0\xaf",         "\xe0\x80\xaf",
                                      "\xed\xa0\x80", "\xf4\x90\x80\x80", "12345678\xc3"};
    for (size_t index = 0; index < sizeof bad / sizeof *bad; index++)
        assert_false(utf8_is_valid(bad[index], strlen(bad[index])));
    assert_true(utf8_is_valid("plain text, µ€𝄞", strlen("plain text, µ€𝄞")));
}

TEST(natural_order_goes_by_value) {
    static const char *const sorted[] = {"-10",
                                         "-1",
                                         "0.25",
                                         "0.5",
                                         "02",
                                         "2",
                                         "10",
                                         "1e3",
                                         "",
                                         "1.2.9",
                                         "1.2.10",
                                         "a",
                                         "a2",
                                         "a2b",
                                         "a10",
                                         "a99999999999999999999",
                                         "a100000000000000000000",
                                         "b"};
    int count = sizeof sorted / sizeof *sorted;
    for (int left = 0; left < count; left++)
        for (int right = 0; right < count; right++) {
            int order = natural_compare(sorted[left], sorted[right]);
            assert_int_equal((order > 0) - (order < 0), (left > right) - (left < right));
        }
}

TEST(natural_keys_agree_with_natural_order) {
    static const char *const pieces[] = {"0", "00", "7", "19", "1234567", "a", "name ", ".", "-", "e", "/", ":", "é"};
    uint64_t seed = 1;
    int decided = 0, trials = 200000;
    for (int trial = 0; trial < trials; trial++) {
        struct text texts[2] = {{0}, {0}};
        for (uint64_t shared = random_below(&seed, 4), piece = 0; piece < shared + 3; piece++) {
            const char *next = pieces[random_below(&seed, sizeof pieces / sizeof *pieces)];
            for (int side = 0; side < 2; side++)
                text_add(&texts[side], piece < shared || random_below(&seed, 2) ? next : "");
        }
        const char *left = text_string(&texts[0]), *right = text_string(&texts[1]);
        if (natural_key(left) != natural_key(right)) {
            assert_int_equal(natural_key(left) < natural_key(right), natural_compare(left, right) < 0);
            decided++;
        }
        text_finish(&texts[0]);
        text_finish(&texts[1]);
    }
    assert_true(decided > trials / 2);
}

TEST(text_drains_into_its_stream_in_little_memory) {
    char *bytes;
    size_t length;
    FILE *stream = open_memstream(&bytes, &length);
    struct text text = {.stream = stream};
    for (int line = 0; line < 100000; line++)
        text_printf(&text, "%9d\n", line);
    assert_in_range(text.capacity, 1, 1 << 17);
    assert_int_equal(text_finish(&text), 0);
    fclose(stream);
    assert_int_equal(length, 1000000);
    for (int line = 0; line < 100000; line++)
        assert_int_equal(strtol(bytes + 10 * line, NULL, 10), line);
    free(bytes);
}

TEST(a_full_disk_is_remembered) {
    FILE *stream = fopen("/dev/full", "w");
    struct text text = {.stream = stream};
    text_add(&text, "short");
    assert_int_equal(text_finish(&text), -ENOSPC);
    fclose(stream);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_have_the_layout_of_printf),
        cmocka_unit_test(numbers_read_back_and_no_shorter_ones_do),
        cmocka_unit_test(text_is_made_safe_for_where_it_goes),
        cmocka_unit_test(only_proper_utf8_is_valid),
        cmocka_unit_test(natural_order_goes_by_value),
        cmocka_unit_test(natural_keys_agree_with_natural_order),
        cmocka_unit_test(text_drains_into_its_stream_in_little_memory),
        cmocka_unit_test(a_full_disk_is_remembered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
