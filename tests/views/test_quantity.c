#include "unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "profile/quantity.h"
#include "profile/units.h"

#include <stdlib.h>
#include <string.h>

static void assert_written(double value, const char *unit, struct quantity_style style, const char *expected) {
    struct text text = {0};
    quantity_write(&text, value, unit, style);
    assert_string_equal(text_string(&text), expected);
    text_finish(&text);
}

TEST(prefixes_are_chosen_after_rounding) {
    static const struct {
        double value;
        const char *unit, *expected;
    } cases[] = {
        {999996, "ns", "1.00 ms"},
        {999500, "ns", "1.00 ms"},
        {999499, "ns", "999 us"},
        {99.96, "ns", "100 ns"},
        {9.996, "ns", "10.0 ns"},
        {0, "ns", "0 ns"},
        {0.25, "ns", "250 ps"},
        {-1500, "ns", "-1.50 us"},
        {86400e9, "ns", "86400 s"},
        {0.0312, "ns/B", "0.0312 ns/B"},
        {512, "B", "512 B"},
        {1010, "B", "0.986 KiB"},
        {3 << 20, "B/s", "3.00 MiB/s"},
        {12345, "", "12345"},
        {2.5e9, "", "2.50 G"},
        {0.5, "", "0.500"},
        {1500, "1/s", "1.50 k/s"},
        {2e6, "items/s", "2.00 M items/s"},
        {5000, "MB", "5000 MB"},
        {1e300, "ns", "1.00e+291 s"},
        {1e-300, "", "1.00e-300"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_written(cases[i].value, cases[i].unit, (struct quantity_style){0}, cases[i].expected);
    assert_written(1500, UNIT_TIME, (struct quantity_style){.utf8 = true}, "1.50 µs");
    assert_written(1500, UNIT_TIME, (struct quantity_style){.unit = VIEW_UNIT_MS}, "0.00150 ms");
    assert_written(999996, UNIT_TIME, (struct quantity_style){.digits = 6}, "999.996 us");
}

TEST(times_read_back_within_their_last_digit) {
    static const char *const units[] = {" ns", " us", " ms", " s"};
    uint64_t seed = 1;
    struct text text = {0};
    for (int trial = 0; trial < 100000; trial++) {
        double near_a_step = pow(10, (double)(1 + random_below(&seed, 10))) * (1 - random_fraction(&seed) / 500);
        double value = trial % 2 ? near_a_step : pow(10, random_fraction(&seed) * 11);
        unsigned digits = 3 + (unsigned)random_below(&seed, 8);
        text_clear(&text);
        quantity_write(&text, value, UNIT_TIME, (struct quantity_style){.digits = digits});
        char *unit;
        double number = strtod(text_string(&text), &unit), size = NAN;
        for (size_t i = 0; i < COUNT_OF(units); i++)
            size = strcmp(unit, units[i]) == 0 ? pow(1000, (double)i) : size;
        assert_true(number >= 1 && number < 1000);
        assert_int_equal(unit - text.bytes - (strchr(text.bytes, '.') != NULL), digits);
        assert_near(number * size, value, value * 0.5001 * pow(10, 1.0 - digits));
    }
    text_finish(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(prefixes_are_chosen_after_rounding),
                                       cmocka_unit_test(times_read_back_within_their_last_digit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
