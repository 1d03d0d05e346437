#include "base/random.h"
#include "base/text.h"
#include "scan/engine/regex.h"
#include "unit.h"

static void add_random(struct text *text, uint64_t *seed, const char *const *parts, size_t count, size_t longest) {
    text_clear(text);
    for (size_t left = 1 + random_below(seed, longest); left--;)
        text_add(text, parts[random_below(seed, count)]);
}

TEST(the_filter_passes_every_line_that_the_regex_matches) {
    static const char *const syntax[] = {
        "a",   "b",     "ab",    "c",      "\u00b5", "?",   "*", "+",    "{0,2}", "{2}",          "{",   "}",   "|",
        "(",   ")",     "(?:",   "(?i)",   "(?!",    "[",   "]", "[^a]", "[]a]",  "[[:alpha:]|]", "\\.", "\\|", ".",
        "\\d", "\\x61", "\\141", "\\p{L}", "\\Q",    "\\E", "^", "$",    "\\b"};
    static const char *const letters[] = {"a", "a", "b", "b", "c", "A", "1", ".", "|", "]", "{", "\u00b5"};
    struct text pattern = {0}, line = {0};
    struct matcher *matcher = matcher_new();
    uint64_t seed = 1;
    size_t filtered = 0, matched = 0;
    for (int round = 0; round < 10000; round++) {
        struct regex *regex;
        struct error error;
        add_random(&pattern, &seed, syntax, sizeof syntax / sizeof *syntax, 6);
        if (regex_compile(&regex, text_string(&pattern), "test", &error) < 0)
            continue;
        struct filter filter = {0};
        regex_add_to_filter(regex, &filter);
        for (int tries = 0; tries < 40 && !filter.passes_all; tries++) {
            add_random(&line, &seed, letters, sizeof letters / sizeof *letters, 8);
            struct span rest = span_of(text_string(&line)), taken;
            bool matches = regex_match(regex, matcher, rest, &error) > 0,
                 passes = filter_take_line(&filter, &rest, &taken);
            if (matches && !passes)
                fail_msg("'%s' matches '%s'", text_string(&pattern), text_string(&line));
            filtered += !passes;
            matched += matches;
        }
        regex_free(regex);
    }
    assert_true(filtered > 10000 && matched > 1000);
    matcher_free(matcher);
    text_finish(&pattern);
    text_finish(&line);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_filter_passes_every_line_that_the_regex_matches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
