#include "base/random.h"
#include "bench/statistics.h"
#include "unit.h"

static double noise(uint64_t *random) {
    return sqrt(-2 * log(1 - random_fraction(random))) * cos(2 * M_PI * random_fraction(random));
}

static void make_line(struct line_point *points, uint64_t *random, double spread) {
    for (size_t i = 0; i < LINE_POINT_LIMIT; i++) {
        double x = 100 * (double)(i + 1);
        points[i] = (struct line_point){x, 500 + 3 * x + spread * noise(random)};
    }
}

TEST(wild_points_do_not_move_the_line) {
    uint64_t random = 1;
    struct line_point points[LINE_POINT_LIMIT];
    make_line(points, &random, 0);
    for (size_t i = 0; i < 6; i++)
        points[random_below(&random, LINE_POINT_LIMIT)].y *= 10;
    struct line_fit fit = line_fit(points, LINE_POINT_LIMIT);
    assert_near(fit.slope, 3, 1e-12);
    assert_near(fit.intercept, 500, 1e-9);
    assert_true(fit.quality < 0.9);
}

TEST(a_slopes_interval_covers_the_truth) {
    enum { TRIALS = 2000 };
    uint64_t random = 2;
    double covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct line_point points[LINE_POINT_LIMIT];
        make_line(points, &random, 50);
        struct line_fit fit = line_fit(points, LINE_POINT_LIMIT);
        covered += fit.low <= 3 && 3 <= fit.high;
    }
    assert_near(covered / TRIALS, 0.95, 0.02);
}

/* The ranks are R's qbinom(0.025, n, 0.5). */
TEST(a_medians_interval_has_the_binomial_ranks) {
    static const size_t counts[] = {6, 8, 9, 20, 100, 10000}, ranks[] = {1, 1, 2, 6, 40, 4902};
    static double values[10000];
    double low, high;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        for (size_t j = 0; j < counts[i]; j++)
            values[j] = (double)(counts[i] - j);
        assert_true(median_interval(values, counts[i], &low, &high));
        assert_near(low, (double)ranks[i], 0);
        assert_near(high, (double)(counts[i] + 1 - ranks[i]), 0);
    }
    assert_false(median_interval(values, 5, &low, &high));
}

TEST(a_bend_is_found_and_noise_is_not_one) {
    uint64_t random = 3;
    for (int trial = 0; trial < 50; trial++) {
        struct line_point points[LINE_POINT_LIMIT];
        struct line_bend bend;
        make_line(points, &random, 60);
        assert_false(line_find_bend(points, LINE_POINT_LIMIT, &bend));
        double corner = 1000 + 1200 * random_fraction(&random);
        for (size_t i = 0; i < LINE_POINT_LIMIT; i++)
            points[i].y += 3 * fmax(0, points[i].x - corner);
        assert_true(line_find_bend(points, LINE_POINT_LIMIT, &bend));
        assert_near(bend.x, corner, 400);
    }
}

TEST(sizes_rise_from_end_to_end_in_whole_blocks) {
    uint64_t random = 4;
    for (int trial = 0; trial < 5000; trial++) {
        size_t block = (size_t)1 << random_below(&random, 7), sizes[LINE_POINT_LIMIT];
        size_t smallest = block * random_below(&random, 100);
        size_t largest = smallest + block * (2 + random_below(&random, (uint64_t)1 << random_below(&random, 56)));
        size_t count = line_choose_sizes(smallest, largest, sizes);
        assert_in_range(count, 3, LINE_POINT_LIMIT);
        assert_true(sizes[0] == smallest && sizes[count - 1] == largest);
        for (size_t i = 1; i < count; i++)
            assert_true(sizes[i] > sizes[i - 1] && sizes[i] % block == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wild_points_do_not_move_the_line),
        cmocka_unit_test(a_slopes_interval_covers_the_truth),
        cmocka_unit_test(a_medians_interval_has_the_binomial_ranks),
        cmocka_unit_test(a_bend_is_found_and_noise_is_not_one),
        cmocka_unit_test(sizes_rise_from_end_to_end_in_whole_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
