/* Laws and predictions on seeded data. */
#include "laws.h"
#include "unit.h"

#include "base/memory.h"

enum { TRIALS = 100 };

static struct scores run_trials(uint64_t seed, const struct shape *shape, struct conditions conditions) {
    struct scores scores = {0};
    while (scores.trials < TRIALS)
        run_trial(&scores, &seed, shape, conditions);
    return scores;
}

TEST(laws_are_found_and_covered_nine_times_in_ten) {
    unsigned right = 0;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct scores scores = run_trials(100 + i, &shapes[i], (struct conditions){5, 10});
        /* An odd power can pass for a round one with a logarithm or a constant, so those count only in the whole. */
        bool is_round = 2 * shapes[i].exponent == round(2 * shapes[i].exponent);
        if ((is_round && scores.right < 0.9 * TRIALS) || scores.covered < 0.9 * TRIALS || scores.bent > 0.04 * TRIALS)
            fail_msg("%s: %u right, %u covered, %u bent", shapes[i].name, scores.right, scores.covered, scores.bent);
        /* Any interval covers if it is wide enough. */
        assert_true(shapes[i].exponent <= 0 || exp(scores.log_widths / TRIALS) < 1.7);
        right += scores.right;
    }
    assert_true(right * 10 >= 9 * TRIALS * COUNT_OF(shapes));
}

TEST(narrow_ranges_and_single_runs_are_covered_too) {
    static const struct conditions conditions[] = {{5, 2}, {2, 10}, {1, 10}};
    for (size_t k = 0; k < COUNT_OF(conditions); k++) {
        unsigned covered = 0, right = 0;
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            struct scores scores = run_trials(200 + i, &shapes[i], conditions[k]);
            covered += scores.covered, right += scores.right;
        }
        assert_true(covered * 10 >= 9 * TRIALS * COUNT_OF(shapes));
        assert_true(right * 10 >= 8 * TRIALS * COUNT_OF(shapes));
    }
}

static struct law_fit fit_function(double (*truth)(double), size_t count, double noise, double target) {
    struct law_point points[12];
    uint64_t seed = 3;
    for (size_t i = 0; i < count; i++)
        points[i] = measure(&seed, 1000 << i, truth(1000 << i), 5, noise);
    return law_fit(points, count, target);
}

static double sorting(double size) {
    return 5e4 + 3 * size * log2(size);
}

static double cache_cliff(double size) {
    return size < 1e4 ? size : 4 * size;
}

TEST(exact_figures_give_their_own_law) {
    struct law_fit fit = fit_function(sorting, 6, 0, 1e6);
    assert_int_equal(fit.quality, LAW_GOOD);
    assert_int_equal(fit.law.terms[0].logs, 1);
    assert_near(fit.law.terms[0].exponent, 1, 0);
    assert_near(fit.law.constant, 5e4, 1e-3);
    assert_near(fit.law.terms[0].factor, 3, 1e-9);
    assert_near(fit.predicted.value, sorting(1e6), 1);
}

TEST(three_points_give_no_law) {
    struct law_fit fit = fit_function(sorting, 3, 0.01, 1e6);
    assert_int_equal(fit.quality, LAW_TOO_FEW);
    assert_true(isnan(fit.law.terms[0].exponent) && isnan(fit.predicted.value) && isnan(fit.predicted.high));
}

TEST(past_a_bend_the_law_is_that_of_the_upper_end) {
    struct law_fit fit = fit_function(cache_cliff, 9, 0.02, 1e7);
    assert_int_equal(fit.quality, LAW_BENDS);
    assert_near(fit.from, 16000, 0);
    assert_near(fit.law.terms[0].exponent, 1, 0);
    assert_true(fit.predicted.low < 4e7 && 4e7 < fit.predicted.high);
    assert_true(isnan(fit_function(cache_cliff, 9, 0.02, 3000).predicted.value));
}

TEST(a_second_term_is_found_or_covered) {
    unsigned covered = 0, bent = 0, trials = 0;
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        struct scores scores = run_trials(300 + i, &sums[i], (struct conditions){5, 10});
        covered += scores.covered, bent += scores.bent, trials += scores.trials;
    }
    assert_true(covered >= 0.85 * trials && bent >= 0.65 * trials);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(laws_are_found_and_covered_nine_times_in_ten),
        cmocka_unit_test(narrow_ranges_and_single_runs_are_covered_too),
        cmocka_unit_test(a_second_term_is_found_or_covered),
        cmocka_unit_test(exact_figures_give_their_own_law),
        cmocka_unit_test(three_points_give_no_law),
        cmocka_unit_test(past_a_bend_the_law_is_that_of_the_upper_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
