#include "unit.h"

#include "base/options.h"

#include <stdlib.h>
#include <string.h>

struct settings {
    bool quiet;
    const char *output, *mode;
    text_list range;
    uint64_t runs;
    double threshold, every;
    size_t divider;
};

#define AT(member) offsetof(struct settings, member)

static const struct option_spec options[] = {
    {"quiet", 'q', NULL, option_set_flag, AT(quiet), "say less"},
    {"output", 'o', "FILE", option_set_text, AT(output), "where"},
    {"functions", 0, "[=hot]", option_set_text, AT(mode), "how"},
    {"range", 0, "MIN MAX", option_add_text, AT(range), "between"},
    {"runs", 0, "N", option_set_count, AT(runs), "how often"},
    {"threshold", 0, "X", option_set_fraction, AT(threshold), "how much"},
    {"every", 0, "TIME", option_set_duration, AT(every), "when"},
    {"vs", 0, NULL, option_set_position, AT(divider), "against"},
    {0},
};
static const struct option_group groups[] = {{"Options", options, 0}, {0}};

TEST(options_and_operands_mix) {
    char *argv[] = {"x", "a",           "-qoout", "--range=-1",     "-2",      "-",    "--vs", "--runs",
                    "3", "--functions", "b",      "--threshold=2%", "--every", "1.5m", "--",   "--runs"};
    struct settings settings = {.mode = "unset"};
    text_list operands = {0};
    struct error error;
    assert_int_equal(options_parse(groups, &settings, COUNT_OF(argv), argv, false, &operands, &error), 0);
    assert_true(settings.quiet && settings.runs == 3 && settings.threshold == 0.02 && settings.every == 90e9);
    assert_string_equal(settings.output, "out");
    assert_null(settings.mode);
    assert_int_equal(settings.range.count, 2);
    assert_string_equal(settings.range.items[1], "-2");
    assert_int_equal(settings.divider, 3);
    assert_int_equal(operands.count, 4);
    assert_string_equal(operands.items[3], "--runs");
    free(operands.items);
    free(settings.range.items);
}

TEST(another_programs_options_are_left_alone) {
    char *argv[] = {"x", "-q", "program", "--runs", "--"};
    struct settings settings = {0};
    text_list operands = {0};
    struct error error;
    assert_int_equal(options_parse(groups, &settings, COUNT_OF(argv), argv, true, &operands, &error), 0);
    assert_int_equal(operands.count, 3);
    free(operands.items);
}

TEST(mistakes_are_explained) {
    static const char *const cases[][2] = {
        {"--ouptut=x", "unknown option --ouptut; did you mean --output?"},
        {"--thresh 1%", "unknown option --thresh; did you mean --threshold?"},
        {"-output x", "unknown option -output; did you mean --output?"},
        {"--zebra", "unknown option --zebra"},
        {"--=q", "unknown option --"},
        {"-z", "unknown option -z"},
        {"--runs", "--runs needs N"},
        {"--quiet=yes", "--quiet takes no value"},
        {"--runs -1", "--runs: '-1' is not a whole number of 0 or more"},
        {"--runs 18446744073709551616", "--runs: 18446744073709551616 is too large"},
        {"--threshold 5", "--threshold: '5' is ambiguous; for a percentage write 5%"},
        {"--every nan", "--every: 'nan' is not a duration such as 500ms, 60s or 5m"},
        {"-o 'open", "a quote is not closed in: -o 'open"},
        {"-o a b", "'b' is not an option; quote a value that holds spaces"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct settings settings = {0};
        struct pool pool = {0};
        struct error error;
        assert_true(options_parse_text(groups, &settings, cases[index][0], &pool, &error) < 0);
        assert_string_equal(error.message, cases[index][1]);
        pool_free(&pool);
    }
}

TEST(words_are_split_as_by_a_shell) {
    static const char *const expected[] = {"a b", "c\\d\"", "", "e f$", "it's\\"};
    struct pool pool = {0};
    text_list words = {0};
    struct error error;
    assert_int_equal(words_split(" a\\ b\t\"c\\d\\\"\" '' \\\n e' 'f$ \"it's\"'\\'", &pool, &words, &error), 0);
    assert_int_equal(words.count, COUNT_OF(expected));
    for (size_t index = 0; index < COUNT_OF(expected); index++)
        assert_string_equal(words.items[index], expected[index]);
    free(words.items);
    pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_and_operands_mix),
        cmocka_unit_test(another_programs_options_are_left_alone),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(words_are_split_as_by_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
