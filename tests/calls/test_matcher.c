/* The tap's matcher agrees with the C library's, on seeded patterns and texts. */
#include "base/name_filter.h"
#include "taps/calls/matcher.h"
#include "unit.h"

#include <stdio.h>

static uint64_t seed = 1;

static size_t draw(size_t choices) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (seed >> 33) % choices;
}

static void compose(char *text, size_t size, const char *const *pieces, size_t choices, size_t count) {
    *text = '\0';
    for (size_t length = 0; count; count--)
        length += (size_t)snprintf(text + length, size - length, "%s", pieces[draw(choices)]);
}

static void check_pieces(const char *const *pieces, size_t choices) {
    static const char *const letters[] = {"a", "a", "b", "b", "_", " ", "-", "]", ")", "7", ".", "Z", "\xc3"};
    size_t valid = 0, found = 0;
    for (int round = 0; round < 10000; round++) {
        char pattern[256], text[16];
        compose(pattern, sizeof pattern, pieces, choices, 1 + draw(8));
        regex_t regex;
        struct matcher matcher;
        if (name_filter_compile(&regex, pattern, &(struct error){0}) != 0)
            continue;
        assert_true(matcher_compile(&matcher, pattern));
        for (int i = 0; i < 20; i++, valid++) {
            compose(text, sizeof text, letters, sizeof letters / sizeof *letters, draw(7));
            bool is_found = regexec(&regex, text, 0, NULL, 0) == 0;
            if (matcher_finds(&matcher, text) != is_found)
                fail_msg("'%s' %s '%s'", pattern, is_found ? "matches" : "does not match", text);
            found += is_found;
        }
        matcher_free(&matcher);
        regfree(&regex);
    }
    assert_in_range(found, 5000, valid - 5000);
}

TEST(test_groups_and_repeats) {
    static const char *const pieces[] = {"a",    "a",    "b",   "b",   ".",   "(",   "(a",  ")",
                                         "b)",   "|",    "*",   "+",   "?",   "{2}", "{0}", "{1,2}",
                                         "{,2}", "{2,}", "\\.", "\\)", "\\w", "\\W", "\\s", "\\S"};
    check_pieces(pieces, sizeof pieces / sizeof *pieces);
}

TEST(test_anchors) {
    static const char *const pieces[] = {"a", "b", ".",   ".",   " ",   "(a|^)", "($|b)", "|",
                                         "^", "$", "\\b", "\\B", "\\<", "\\>",   "\\`",   "\\'"};
    check_pieces(pieces, sizeof pieces / sizeof *pieces);
}

TEST(test_brackets) {
    static const char *const pieces[] = {"[",         "[",         "[^",    "]",     "]",  "]",  "a",
                                         "b",         "-",         "-",     "_",     "^",  "\\", "[:digit:]",
                                         "[:upper:]", "[:punct:]", "[.-.]", "[=a=]", "0-9"};
    check_pieces(pieces, sizeof pieces / sizeof *pieces);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_groups_and_repeats), cmocka_unit_test(test_anchors),
                                       cmocka_unit_test(test_brackets)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
