/* The estimates of hot zones, from figures that are given and not measured. */
#include "unit.h"

#include "snapshot/node_figures.h"
#include "snapshot/overhead.h"

static struct node_figures calls_of(uint64_t count, double ticks) {
    double sum = (double)count * ticks;
    return (struct node_figures){
        .measures.distribution = {.moments = {count, wide_of(sum), wide_of(sum * ticks)}, .min = ticks, .max = ticks}};
}

TEST(only_timings_that_crowd_into_the_first_calls_are_early) {
    struct hot_counts outer = {2560, 256};
    assert_near(hot_early_timings(outer, (struct hot_counts){2560, 256}), 256, 1e-9);
    assert_near(hot_early_timings(outer, (struct hot_counts){256000, 256}), 256, 1e-9);
    assert_near(hot_early_timings(outer, (struct hot_counts){2560, 2560}), 0, 1e-9);
    assert_near(hot_early_timings(outer, (struct hot_counts){100, 100}), 0, 1e-9);
    assert_near(hot_early_timings((struct hot_counts){200, 200}, (struct hot_counts){2560, 256}), 0, 1e-9);
}

/* A call takes 10 ticks, and 200 more while its children are timed. */
TEST(untimed_calls_do_not_inherit_the_cost_of_early_timings) {
    for (uint64_t samples = 0; samples <= 40; samples += 20) {
        struct node_figures certain = calls_of(256, 210), by_chance = calls_of(samples, 10);
        struct hot_figures hot = {
            &certain, &by_chance, 3000, .early_ticks = 256 * 200, .tick_ns = 1, .elapsed_ns = HUGE_VAL};
        struct measures measures = {0};
        assert_int_equal(hot_figures_estimate(&measures, &hot), 0);
        assert_near(measures.distribution.moments.sum.high, 3000 * 10 + 256 * 200, 1e-6);
        distribution_free(&measures.distribution);
    }
}

TEST(rounding_is_neither_overhead_nor_self_time) {
    struct series series = {.measures = calls_of(1000, 5000).measures};
    series.measures.nested = wide_of(5e6 - 1e-9);
    overhead_share_out(&(struct zone_entry){&series, .inside = 100, .children = &(struct child_costs){0}});
    assert_near(series.measures.overhead, 0, 0);
    assert_near(series.measures.nested.high, 5e6, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_timings_that_crowd_into_the_first_calls_are_early),
                                       cmocka_unit_test(untimed_calls_do_not_inherit_the_cost_of_early_timings),
                                       cmocka_unit_test(rounding_is_neither_overhead_nor_self_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
