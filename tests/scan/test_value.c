#include "base/random.h"
#include "scan/value.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

static enum value_status parse(const char *text, enum decimal_mark mark, struct value *value) {
    return value_parse(span_of(text), (struct notation){PLAIN_NUMBER, .mark = mark}, value);
}

static void expect(const char *text, enum decimal_mark mark, double number, enum dimension dimension) {
    struct value value = {0};
    if (parse(text, mark, &value) != VALUE_OK || value.number != number || value.dimension != dimension)
        fail_msg("'%s' is %.17g of dimension %d", text, value.number, value.dimension);
}

TEST(durations_as_programs_print_them) {
    static const struct {
        const char *text;
        double nanoseconds;
    } cases[] = {
        {"12ms", 12e6},       {" 3.2 s ", 3.2e9},   {"68 micros", 68e3},   {"129 msecs", 129e6},
        {"1.4\u00b5s", 1400}, {"1.4\u03bcs", 1400}, {"1m30.5s", 90.5e9},   {"0m1,393s", 1.393e9},
        {"1:02:03", 3723e9},  {"0:01.50", 1.5e9},   {"15d", 15 * 86400e9}, {"1h 2min 3s", 3723e9},
        {"2 Seconds", 2e9},   {"1.5e-3s", 1.5e6},   {"500ps", 0.5},        {"-2ms", -2e6},
        {".5s", 5e8},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
        expect(cases[index].text, MARK_UNKNOWN, cases[index].nanoseconds, DIMENSION_TIME);
    expect("4 KiB", MARK_UNKNOWN, 4096, DIMENSION_BYTES);
    expect("1.5MB", MARK_UNKNOWN, 1.5e6, DIMENSION_BYTES);
}

TEST(a_comma_is_read_only_where_it_has_one_meaning) {
    struct value value;
    expect("1,5", MARK_UNKNOWN, 1.5, DIMENSION_NONE);
    expect("0,125", MARK_UNKNOWN, 0.125, DIMENSION_NONE);
    expect("1234,567", MARK_UNKNOWN, 1234.567, DIMENSION_NONE);
    expect("1,234,567", MARK_UNKNOWN, 1234567, DIMENSION_NONE);
    expect("1,234.5", MARK_UNKNOWN, 1234.5, DIMENSION_NONE);
    expect("1.234,5", MARK_UNKNOWN, 1234.5, DIMENSION_NONE);
    expect("1 234,5", MARK_UNKNOWN, 1234.5, DIMENSION_NONE);
    expect("1'234.5", MARK_UNKNOWN, 1234.5, DIMENSION_NONE);
    assert_int_equal(parse("1,234", MARK_UNKNOWN, &value), VALUE_AMBIGUOUS);
    assert_int_equal(parse("12,345 ms", MARK_UNKNOWN, &value), VALUE_AMBIGUOUS);
    expect("1,234", MARK_POINT, 1234, DIMENSION_NONE);
    expect("1,234", MARK_COMMA, 1.234, DIMENSION_NONE);
    assert_int_equal(parse("1,5", MARK_POINT, &value), VALUE_BAD);
}

TEST(other_text_is_missing_or_bad) {
    struct value value;
    for (const char *const *text = (const char *const[]){"", " ", "-", "NA", "n/a", "null", NULL}; *text; text++)
        assert_int_equal(parse(*text, MARK_UNKNOWN, &value), VALUE_MISSING);
    const char *const bad[] = {"nan",  "inf", "1e999", "12M", "1.2.3", "30s1m", "1:99",
                               "0x10", "5%",  "ms",    ".",   "1m30",  "1 2",   NULL};
    for (const char *const *text = bad; *text; text++)
        if (parse(*text, MARK_UNKNOWN, &value) != VALUE_BAD)
            fail_msg("'%s' was taken", *text);
}

TEST(numbers_round_as_strtod_rounds_them) {
    uint64_t seed = 1;
    for (int round = 0; round < 100000; round++) {
        char digits[32], plain[48], shifted[48];
        double number = random_fraction(&seed) * pow(10, (double)random_below(&seed, 24) - 12);
        snprintf(digits, sizeof digits, "%.*g", 1 + (int)random_below(&seed, 18), number);
        expect(digits, MARK_UNKNOWN, strtod(digits, NULL), DIMENSION_NONE);
        if (strchr(digits, 'e'))
            continue;
        snprintf(plain, sizeof plain, "%s ms", digits);
        snprintf(shifted, sizeof shifted, "%se6", digits);
        expect(plain, MARK_UNKNOWN, strtod(shifted, NULL), DIMENSION_TIME);
    }
}

static double nanoseconds_between(const char *start, const char *end) {
    struct instant first = {0}, second = {0};
    struct notation notation = {SECONDS, .mark = MARK_UNKNOWN};
    assert_true(instant_parse(span_of(start), notation, &first) && instant_parse(span_of(end), notation, &second));
    return (double)((long double)(second.billionths - first.billionths) / 1e9L);
}

TEST(instants_keep_their_nanoseconds) {
    assert_near(nanoseconds_between("1716723772.601480701", "1716723772.601480704"), 3, 0);
    assert_near(nanoseconds_between("2024-02-28T23:59:59.999999999Z", "2024-03-01T00:00:00Z"), 86400e9 + 1, 0);
    assert_near(nanoseconds_between("2023-12-31 23:00:00,5+02:00", "2023-12-31T21:00:01Z"), 5e8, 0);
    assert_near(nanoseconds_between("0", "20010909T014640Z"), 1e18, 0);
    assert_near(nanoseconds_between("09:59:59.750", "10:00:00.250"), 5e8, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_as_programs_print_them),
        cmocka_unit_test(a_comma_is_read_only_where_it_has_one_meaning),
        cmocka_unit_test(other_text_is_missing_or_bad),
        cmocka_unit_test(numbers_round_as_strtod_rounds_them),
        cmocka_unit_test(instants_keep_their_nanoseconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
