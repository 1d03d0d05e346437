#include "unit.h"

#include "base/doubles.h"
#include "base/random.h"
#include "profile/distribution.h"

#include <errno.h>
#include <float.h>
#include <stdlib.h>

enum { SHAPES = 7 };

static double draw(uint64_t *seed, int shape) {
    double fraction = random_fraction(seed);
    switch (shape) {
    case 0:
        return floor(fraction * 20);
    case 1:
        return fraction - 0.5;
    case 2:
        return exp(80 * fraction - 40);
    case 3:
        return 1e15 + floor(fraction * 1e5);
    case 4: /* one heavy value, with close neighbours and far outliers */
        return fraction < 0.6 ? 1 : fraction < 0.99 ? 1 + fraction * 1e-11 : (fraction - 0.995) * 1e100;
    case 5:
        return fraction < 0.3 ? 0.0 : fraction < 0.6 ? -0.0 : floor(fraction * 1e9) / 1000;
    default:
        return 0.1;
    }
}

struct shelf {
    struct stored_tallies stored;
    const double *values;
    size_t count;
    int passes, failure;
};

static int visit_shelf(const struct stored_tallies *stored, tally_visitor *visitor, void *context) {
    struct shelf *shelf = (struct shelf *)stored;
    shelf->passes++;
    for (size_t index = 0; index < shelf->count; index++)
        visitor(context, &(struct tally){shelf->values[index], 1}, 1);
    return shelf->failure;
}

/* The first `shelf->count` samples are stored, and the others in memory. */
static double *fill(struct distribution *distribution, struct shelf *shelf, size_t count, int shape, uint64_t *seed) {
    double *samples = calloc(count, sizeof *samples);
    struct distribution shelved = {0};
    for (size_t index = 0; index < count; index++) {
        samples[index] = draw(seed, shape);
        assert_int_equal(distribution_add(index < shelf->count ? &shelved : distribution, samples[index], 1), 0);
    }
    shelved.tallies.count = shelved.settled = 0;
    shelf->values = samples;
    shelf->stored.visit = visit_shelf;
    if (shelf->count > 0)
        assert_int_equal(distribution_add_stored(&shelved, &shelf->stored), 0);
    assert_int_equal(distribution_merge(distribution, &shelved), 0);
    distribution_free(&shelved);
    return samples;
}

TEST(ranks_agree_with_sorted_samples) {
    static const size_t sizes[] = {1, 2, 13, 100, 3000, 60000};
    uint64_t seed = 1;
    for (int round = 0; round < SHAPES * (int)COUNT_OF(sizes) * 3; round++) {
        size_t count = sizes[round / SHAPES / 3], wanted = round % 2 ? 5 : 300;
        struct distribution distribution = {0};
        struct shelf shelf = {.count = count * (size_t)(round / SHAPES % 3) / 2};
        double *samples = fill(&distribution, &shelf, count, round % SHAPES, &seed), values[300];
        uint64_t ranks[300] = {count - 1, 0};
        for (size_t index = 2; index < wanted; index++)
            ranks[index] = random_below(&seed, count);
        assert_int_equal(distribution_select(&distribution, ranks, wanted, values), 0);
        assert_in_range(shelf.passes, 0, 8);
        doubles_sort(samples, count);
        for (size_t index = 0; index < wanted; index++)
            assert_near(values[index], samples[ranks[index]], 0);
        assert_true(distribution.min == samples[0] && distribution.max == samples[count - 1]);
        free(samples);
        distribution_free(&distribution);
    }
}

TEST(all_quantiles_share_two_passes_and_a_failure_is_reported) {
    uint64_t seed = 2;
    struct distribution distribution = {0};
    struct shelf shelf = {.count = 300000};
    double *samples = fill(&distribution, &shelf, shelf.count, 2, &seed), values[4];
    assert_int_equal(distribution_quantiles(&distribution, (double[]){0.5, 0.9, 0.99, 0.999}, 4, values), 0);
    assert_int_equal(shelf.passes, 2);
    shelf.failure = -EIO;
    assert_int_equal(distribution_quantiles(&distribution, (double[]){0.5}, 1, values), -EIO);
    free(samples);
    distribution_free(&distribution);
}

/* From R 4.2: x <- c(12.5, 3, 3, 47, 0.25, 8, 1000, 8, 8, 19); quantile(x, fractions); mean(x); sd(x) */
TEST(statistics_agree_with_r) {
    static const double samples[] = {12.5, 3, 3, 47, 0.25, 8, 1000, 8, 8, 19};
    static const double fractions[] = {0, 0.1, 0.25, 0.5, 0.75, 0.9, 0.999, 1};
    static const double expected[] = {0.25, 2.725, 4.25, 8, 17.375, 142.2999999999997, 991.4229999999997, 1000};
    struct distribution distribution = {0};
    double values[COUNT_OF(fractions)];
    assert_int_equal(distribution_quantiles(&distribution, fractions, 1, values), 0);
    assert_true(isnan(values[0]) && isnan(moments_mean(&distribution.moments)));
    for (size_t index = 0; index < COUNT_OF(samples); index++)
        assert_int_equal(distribution_add(&distribution, samples[index], 1), 0);
    assert_int_equal(distribution_quantiles(&distribution, fractions, COUNT_OF(fractions), values), 0);
    for (size_t index = 0; index < COUNT_OF(fractions); index++)
        assert_near(values[index], expected[index], 1e-12);
    assert_near(moments_mean(&distribution.moments), 110.875, 1e-13);
    assert_near(moments_sd(&distribution.moments), 312.6950335834866, 1e-12);
    assert_int_equal(distribution_add(&distribution, NAN, 1), -EDOM);
    distribution_free(&distribution);
}

TEST(moments_are_stable) {
    struct moments far = {0}, equal = {0}, cancelling = {0}, huge = {0};
    for (int step = 0; step < 3; step++)
        moments_add(&far, 1e14 + step, 1);
    assert_near(moments_sd(&far), 1, 0);
    for (int step = 0; step < 100000; step++)
        moments_add(&equal, 0.1, 1);
    assert_true(moments_mean(&equal) == 0.1 && moments_sd(&equal) == 0 && equal.sum.high == 10000);
    moments_add(&cancelling, 1e16, 1);
    assert_true(isnan(moments_sd(&cancelling)));
    moments_add(&cancelling, 1, 3);
    moments_add(&cancelling, -1e16, 1);
    assert_near(cancelling.sum.high, 3, 0);
    moments_add(&huge, 1e200, 2);
    assert_true(moments_mean(&huge) == 1e200 && isnan(moments_sd(&huge)));
}

TEST(the_order_of_merging_does_not_matter) {
    enum { PARTS = 20 };
    uint64_t seed = 3;
    for (int shape = 0; shape < SHAPES; shape++) {
        struct distribution parts[PARTS] = {0}, wholes[2] = {0};
        size_t order[PARTS];
        for (size_t part = 0; part < PARTS; part++) {
            order[part] = part;
            for (uint64_t count = random_below(&seed, 300); count > 0; count--)
                assert_int_equal(distribution_add(&parts[part], draw(&seed, shape), 1 + random_below(&seed, 3)), 0);
        }
        for (int side = 0; side < 2; side++) {
            random_shuffle(&seed, order, PARTS);
            for (size_t part = 0; part < PARTS; part++)
                assert_int_equal(distribution_merge(&wholes[side], &parts[order[part]]), 0);
            assert_int_equal(distribution_settle(&wholes[side]), 0);
        }
        assert_near(wholes[0].moments.sum.high, wholes[1].moments.sum.high, 0);
        assert_near(moments_mean(&wholes[0].moments), moments_mean(&wholes[1].moments), 0);
        assert_near(moments_sd(&wholes[0].moments), moments_sd(&wholes[1].moments),
                    moments_sd(&wholes[0].moments) * 1e-9);
        assert_int_equal(wholes[0].tallies.count, wholes[1].tallies.count);
        assert_memory_equal(wholes[0].tallies.items, wholes[1].tallies.items, wholes[0].settled * sizeof(struct tally));
        for (size_t part = 0; part < PARTS + 2; part++)
            distribution_free(part < PARTS ? &parts[part] : &wholes[part - PARTS]);
    }
}

TEST(memory_follows_the_distinct_values) {
    uint64_t seed = 4;
    struct distribution distribution = {0};
    for (int sample = 0; sample < 200000; sample++)
        assert_int_equal(distribution_add(&distribution, draw(&seed, 0), 1), 0);
    assert_in_range(distribution.tallies.capacity, 20, 256);
    distribution_free(&distribution);
}

TEST(past_the_limit_quantiles_stay_within_the_grid) {
    uint64_t seed = 5;
    for (size_t count = 1000; count <= 1001; count++) {
        struct distribution exact = {0}, condensed = {0};
        struct shelf shelf = {.count = count / 2};
        double *samples = fill(&exact, &shelf, count, 2, &seed);
        assert_int_equal(distribution_condense(&condensed, &exact, 1000), 0);
        assert_int_equal(condensed.flags, count > 1000 ? ESTIMATED_QUANTILES : 0);
        condensed.moments = exact.moments;
        condensed.min = exact.min;
        condensed.max = exact.max;
        doubles_sort(samples, count);
        for (uint64_t rank = 0; rank < count; rank++) {
            double value;
            assert_int_equal(distribution_select(&condensed, &rank, 1, &value), 0);
            assert_near(value, samples[rank], count > 1000 && rank % 1000 ? samples[rank] / 512 : 0);
        }
        free(samples);
        distribution_free(&exact);
        distribution_free(&condensed);
    }
    assert_true(grid_round(511) == 511 && grid_round(1025) == 1024 && grid_round(-1026) == -1028);
    assert_true(grid_round(0) == 0 && grid_round(DBL_MAX) == DBL_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_agree_with_sorted_samples),
        cmocka_unit_test(all_quantiles_share_two_passes_and_a_failure_is_reported),
        cmocka_unit_test(statistics_agree_with_r),
        cmocka_unit_test(moments_are_stable),
        cmocka_unit_test(the_order_of_merging_does_not_matter),
        cmocka_unit_test(memory_follows_the_distinct_values),
        cmocka_unit_test(past_the_limit_quantiles_stay_within_the_grid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
