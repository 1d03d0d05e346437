#include "base/random.h"
#include "bench/range.h"

#include <errno.h>
#include <stdlib.h>

#include "unit.h"

static int expand(const char *text, size_t limit, text_list *values, struct pool *pool) {
    struct range range;
    struct error error;
    assert_true(range_is_intended(text));
    assert_int_equal(range_parse(&range, text, &error), 0);
    return range_expand(&range, values, limit, pool);
}

/* In quarters, which doubles hold exactly. */
static void every_spelling_agrees_with_a_plain_loop(void **state) {
    (void)state;
    static const char *const operators[] = {":", "+", ":x", "*"};
    uint64_t random = 1;
    for (size_t trial = 0; trial < 4000; trial++) {
        bool includes_last = trial % 2, multiplies = trial % 4 >= 2;
        double first = (double)(1 + random_below(&random, 80)) / 4 - (multiplies ? 0 : 10);
        double last = first + (double)random_below(&random, 200) / 4;
        double step = (double)(2 + random_below(&random, 9)) / (multiplies ? 1 : 4);
        char text[64];
        snprintf(text, sizeof text, "%g..%g%s%g", first, last, operators[trial % 4], step);
        struct pool pool = {0};
        text_list values = {0};
        assert_int_equal(expand(text, 1000, &values, &pool), 0);
        double expected = first, previous = first;
        for (size_t i = 0; i < values.count; i++) {
            assert_true(i == 0 || previous < last);
            assert_true(expected <= last || includes_last);
            previous = expected < last ? expected : last;
            snprintf(text, sizeof text, "%g", previous);
            assert_string_equal(values.items[i], text);
            expected = multiplies ? expected * step : expected + step;
        }
        assert_true(values.count > 0 && (includes_last ? previous == last : expected > last));
        free(values.items);
        pool_free(&pool);
    }
}

static void the_longest_numbers_are_exact(void **state) {
    (void)state;
    struct pool pool = {0};
    text_list values = {0};
    assert_int_equal(expand("-.0000000000000000001..9999999999999999999+9999999999999999999", 3, &values, &pool), 0);
    assert_int_equal(values.count, 3);
    assert_string_equal(values.items[0], "-0.0000000000000000001");
    assert_string_equal(values.items[1], "9999999999999999998.9999999999999999999");
    assert_string_equal(values.items[2], "9999999999999999999");
    assert_int_equal(expand("1..2", 4, &values, &pool), -E2BIG);
    free(values.items);
    pool_free(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_agrees_with_a_plain_loop),
        cmocka_unit_test(the_longest_numbers_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
