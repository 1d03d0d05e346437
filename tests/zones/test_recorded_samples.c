/* Seeded properties of what the recorder keeps, read back through the public interface. */
#include "unit.h"

#include <stint/stint.h>

#include <stdlib.h>

enum { MOST_SAMPLES = 3000 };

static uint64_t now_ns = 1;

static uint64_t read_clock(void) {
    return now_ns;
}

static int by_size(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static double sorted_quantile(const double *sorted, size_t count, double fraction) {
    double rank = fraction * (double)(count - 1);
    size_t below = (size_t)rank;
    return sorted[below] + (below + 1 < count ? (rank - (double)below) * (sorted[below + 1] - sorted[below]) : 0);
}

static struct stint_stats record(const double *samples, size_t count) {
    stint_reset();
    for (size_t i = 0; i < count; i++) {
        STINT_ZONE("zone");
        now_ns += (uint64_t)samples[i];
    }
    struct stint_stats stats;
    assert_int_equal(stint_read("zone", &stats, sizeof stats), 0);
    return stats;
}

TEST(figures_agree_with_sorted_samples) {
    static double samples[MOST_SAMPLES];
    srand48(2027);
    for (int trial = 0; trial < 300; trial++) {
        size_t count = 1 + (size_t)lrand48() % (trial % 2 ? 6 : MOST_SAMPLES);
        double lowest = drand48() * 30, octaves = drand48() * 10, sum = 0, squares = 0;
        for (size_t i = 0; i < count; i++)
            sum += samples[i] = floor(exp2(lowest + drand48() * octaves));
        struct stint_stats stats = record(samples, count);
        qsort(samples, count, sizeof *samples, by_size);
        for (size_t i = 0; i < count; i++)
            squares += (samples[i] - sum / (double)count) * (samples[i] - sum / (double)count);
        assert_int_equal(stats.count, count);
        assert_near(stats.sum, sum / 1e9, 0);
        assert_near(stats.min, samples[0] / 1e9, 0);
        assert_near(stats.max, samples[count - 1] / 1e9, 0);
        if (count > 1)
            assert_near(stats.sd * 1e9, sqrt(squares / (double)(count - 1)), sum * 1e-12);
        double fractions[] = {0.5, 0.9, 0.99}, quantiles[] = {stats.median, stats.p90, stats.p99};
        for (size_t i = 0; i < 3; i++)
            assert_near(quantiles[i] * 1e9 / sorted_quantile(samples, count, fractions[i]), 1, 0.01);
    }
}

TEST(a_tiny_spread_on_a_huge_mean_is_kept) {
    struct stint_stats stats = record((const double[]){1e13 + 4, 1e13 + 7, 1e13 + 13, 1e13 + 16}, 4);
    assert_near(stats.sd * 1e9, sqrt(30), 1e-4);
}

TEST(full_buckets_carry_over) {
    stint_reset();
    for (int i = 0; i < 400000; i++) {
        STINT_ZONE("zone");
        now_ns += i < 199000 ? 50U : i < 359000 ? 60U : 70U;
    }
    struct stint_stats stats;
    assert_int_equal(stint_read("zone", &stats, sizeof stats), 0);
    assert_near(stats.median, 60e-9, 1e-15);
    assert_near(stats.p90, 70e-9, 1e-15);
}

TEST(a_hot_zones_error_covers_its_sum) {
    int covered = 0, trials = 200;
    srand48(1);
    for (int trial = 0; trial < trials; trial++) {
        stint_reset();
        uint64_t start = now_ns;
        double spread = trial % 2 ? 1 : 5;
        for (int call = 0; call < 30000; call++) {
            STINT_HOT("hot");
            now_ns += (uint64_t)(10 * exp(spread * drand48() * drand48()));
        }
        struct stint_stats stats;
        assert_int_equal(stint_read("hot", &stats, sizeof stats), 0);
        assert_int_equal(stats.count, 30000);
        assert_true(stats.error < stats.sum * 0.5);
        covered += fabs(stats.sum - (double)(now_ns - start) / 1e9) <= stats.error;
    }
    assert_in_range(covered, trials * 92 / 100, trials);
}

int main(void) {
    stint_set_clock(read_clock);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_agree_with_sorted_samples), cmocka_unit_test(a_tiny_spread_on_a_huge_mean_is_kept),
        cmocka_unit_test(full_buckets_carry_over), cmocka_unit_test(a_hot_zones_error_covers_its_sum)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    stint_reset();
    return failures;
}
