/* The statistics on seeded data, where the truth is known. */
#include "base/random.h"
#include "compare/stopping.h"
#include "unit.h"

#include <stdio.h>

/* All are sizes of a logarithm of time. */
struct world {
    const char *name;
    double noise;    /* of each run */
    double drift;    /* the step of a random walk that both runs of a pair share */
    double outliers; /* the share of runs that a neighbour slows by up to a half */
    double modes;    /* each process lands, by the luck of its memory, this far up or not */
};

static const struct world worlds[] = {
    {"noise", 0.01, 0, 0, 0},
    {"drift", 0.01, 0.05, 0, 0},
    {"outliers", 0.01, 0, 0.05, 0},
    {"bias", 0.005, 0, 0, 0.02},
    {"everything", 0.01, 0.05, 0.05, 0.02},
};

static uint64_t seed;

static double normal(void) {
    double radius = sqrt(-2 * log(1 - random_fraction(&seed)));
    return radius * cos(2 * M_PI * random_fraction(&seed));
}

static double luck(const struct world *world) {
    double sum = world->noise * normal();
    if (random_fraction(&seed) < world->outliers)
        sum += random_fraction(&seed) / 2;
    return sum + world->modes * (double)random_below(&seed, 2);
}

struct trial {
    struct evidence evidence;
    double level;
    uint64_t pairs;
};

static void begin(struct trial *trial, size_t rows, bool paired, double threshold) {
    *trial = (struct trial){.evidence.comparison = {.paired = paired, .threshold = threshold}};
    struct profile *names = &trial->evidence.comparison.profile;
    for (size_t i = 0; i < rows; i++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", i);
        assert_non_null(evidence_row(&trial->evidence, profile_labels(names, NULL, NULL, 0),
                                     profile_path(names, NULL, name, NULL), profile_metric(names, &metric_call_time)));
    }
}

/* The first row changes by `first`, and the others by `rest`. */
static void add_pair(struct trial *trial, const struct world *world, double first, double rest) {
    trial->level += world->drift * normal();
    for (size_t i = 0; i < trial->evidence.rows.count; i++)
        for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
            double figure = 1e6 * exp(trial->level + luck(world)) * (side == SIDE_OLD ? 1 : 1 + (i ? rest : first));
            assert_true(ARRAY_PUSH(&trial->evidence.rows.items[i]->sides[side],
                                   (struct observation){trial->pairs, figure, .tail = NAN}));
        }
    trial->pairs++;
}

/* A pair takes 1 ns on this clock. */
static void run_to_the_end(struct trial *trial, const struct world *world, double first, double rest, double budget) {
    struct stopping stopping = {.min_pairs = 10, .max_pairs = UINT64_MAX, .max_time_ns = budget};
    int state;
    do
        add_pair(trial, world, first, rest);
    while ((state = stopping_check(&stopping, &trial->evidence, trial->pairs, (double)trial->pairs)) == 0);
    assert_int_equal(state, 1);
}

static size_t count_covered(const struct trial *trial, double truth) {
    size_t covered = 0;
    for (size_t i = 0; i < trial->evidence.comparison.rows.count; i++)
        covered += trial->evidence.comparison.rows.items[i].low <= truth &&
                   truth <= trial->evidence.comparison.rows.items[i].high;
    return covered;
}

static void assert_share(const char *what, const char *name, size_t hits, size_t trials, double low, double high) {
    double share = (double)hits / (double)trials;
    print_message("%s, %s: %.4f\n", what, name, share);
    assert_true(share >= low && share <= high);
}

static void check_fixed_coverage(const struct world *world, bool paired, uint64_t runs) {
    enum { TRIALS = 4000 };
    struct trial trial;
    begin(&trial, TRIALS, paired, 0.01);
    while (trial.pairs < runs)
        add_pair(&trial, world, 0.03, 0.03);
    assert_int_equal(judge(&trial.evidence, RISKS_FIXED), 0);
    assert_share(paired ? "paired coverage" : "unpaired coverage", world->name, count_covered(&trial, 0.03), TRIALS,
                 0.93, 0.97);
    evidence_free(&trial.evidence);
}

TEST(intervals_of_a_fixed_count_cover_the_truth) {
    seed = 1;
    for (size_t i = 0; i < COUNT_OF(worlds); i++)
        for (uint64_t runs = 6; runs < 60; runs *= 3) {
            check_fixed_coverage(&worlds[i], true, runs);
            if (worlds[i].drift == 0)
                check_fixed_coverage(&worlds[i], false, runs);
        }
}

TEST(intervals_cover_the_truth_after_stopping) {
    enum { TRIALS = 2000 };
    static const double truths[] = {0, 0.005, 0.02, 0.03, 0.1};
    seed = 2;
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        size_t covered = 0;
        for (size_t t = 0; t < TRIALS; t++) {
            struct trial trial;
            begin(&trial, 1, true, 0.01);
            run_to_the_end(&trial, &worlds[i], truths[t % COUNT_OF(truths)], 0, 100);
            covered += count_covered(&trial, truths[t % COUNT_OF(truths)]);
            evidence_free(&trial.evidence);
        }
        assert_share("coverage after stopping", worlds[i].name, covered, TRIALS, 0.93, 0.97);
    }
}

static size_t count_trials_with(enum verdict verdict, size_t trials, size_t rows, double threshold, double first,
                                double rest, double budget) {
    size_t hits = 0;
    for (size_t t = 0; t < trials; t++) {
        struct trial trial;
        begin(&trial, rows, true, threshold);
        run_to_the_end(&trial, &worlds[COUNT_OF(worlds) - 1], first, rest, budget);
        hits += comparison_count(&trial.evidence.comparison, verdict) > 0;
        evidence_free(&trial.evidence);
    }
    return hits;
}

/* With a threshold of 0 the truth sits right at it, which is the worst case. */
TEST(looking_again_and_again_raises_few_alarms) {
    seed = 3;
    assert_share("false alarms", "one row", count_trials_with(VERDICT_SLOWER, 3000, 1, 0, 0, 0, 100), 3000, 0, 0.01);
    assert_share("false alarms", "50 rows", count_trials_with(VERDICT_SLOWER, 300, 50, 0.01, 0, 0, 40), 300, 0, 0.01);
}

TEST(fifty_rows_share_the_risk_of_one) {
    enum { TRIALS = 600 };
    seed = 4;
    size_t alarms = 0, uncorrected = 0;
    for (size_t t = 0; t < TRIALS; t++) {
        struct trial trial;
        begin(&trial, 50, true, 0);
        while (trial.pairs < 9)
            add_pair(&trial, &worlds[0], 0, 0);
        assert_int_equal(judge(&trial.evidence, RISKS_FIXED), 0);
        alarms += comparison_count(&trial.evidence.comparison, VERDICT_SLOWER) > 0;
        uncorrected += count_covered(&trial, 0) < 50;
        evidence_free(&trial.evidence);
    }
    assert_share("false alarms", "50 rows at the threshold", alarms, TRIALS, 0, 0.05);
    assert_share("an interval misses", "50 rows", uncorrected, TRIALS, 0.8, 1);
}

TEST(real_changes_are_found) {
    seed = 5;
    assert_share("found", "+3%", count_trials_with(VERDICT_SLOWER, 200, 1, 0.01, 0.03, 0, 250), 200, 0.97, 1);
    assert_share("found", "-3%", count_trials_with(VERDICT_FASTER, 200, 1, 0.01, -0.03, 0, 250), 200, 0.97, 1);
    assert_share("found", "no change", count_trials_with(VERDICT_SAME, 200, 1, 0.01, 0, 0, 500), 200, 0.97, 1);
    assert_share("found", "one of 50", count_trials_with(VERDICT_SLOWER, 20, 50, 0.01, 0.05, 0, 100), 20, 1, 1);
}

TEST(a_clear_case_stops_at_the_first_look_and_a_doubtful_one_at_the_budget) {
    seed = 6;
    for (int doubtful = 0; doubtful < 2; doubtful++) {
        struct trial trial;
        begin(&trial, 1, true, 0.01);
        run_to_the_end(&trial, &worlds[0], doubtful ? 0.01 : 0.5, 0, 77);
        assert_int_equal(trial.pairs, doubtful ? 77 : 10);
        assert_int_equal(trial.evidence.comparison.rows.items[0].verdict, doubtful ? VERDICT_UNCLEAR : VERDICT_SLOWER);
        evidence_free(&trial.evidence);
    }
}

TEST(a_regression_cuts_short_the_wait_for_a_doubtful_row) {
    seed = 7;
    struct trial trial;
    begin(&trial, 2, true, 0.01);
    run_to_the_end(&trial, &worlds[0], 0.5, 0.01, 1000);
    assert_int_equal(trial.pairs, 28); /* after looks at 10, 14 and 20 */
    assert_int_equal(trial.evidence.comparison.rows.items[1].verdict, VERDICT_UNCLEAR);
    evidence_free(&trial.evidence);
}

TEST(a_slower_function_ends_the_search_at_the_next_look) {
    struct trial trial = {.evidence.comparison = {.paired = true, .threshold = 0.01}};
    struct profile *names = &trial.evidence.comparison.profile;
    const struct metric on_cpu = {"on_cpu", UNIT_TIME, BETTER_LOWER, .role = ROLE_ON_CPU, .main = true};
    struct evidence_row *rows[2];
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rows[i] = evidence_row(&trial.evidence, profile_labels(names, NULL, NULL, 0),
                               profile_path(names, NULL, i ? "noisy" : "slower", NULL), &on_cpu);
        rows[i]->may_gate = true;
    }
    struct stopping stopping = {.min_pairs = 10, .max_pairs = UINT64_MAX, .max_time_ns = 1000};
    do {
        const double figures[][SIDE_COUNT] = {{3e7, 4e7}, {7e7, trial.pairs % 2 ? 6e7 : 8e7}};
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
                assert_true(ARRAY_PUSH(&rows[i]->sides[side],
                                       (struct observation){trial.pairs, figures[i][side], .tail = NAN}));
        trial.pairs++;
    } while (stopping_check(&stopping, &trial.evidence, trial.pairs, (double)trial.pairs) == 0);
    assert_int_equal(trial.pairs, 14);
    assert_int_equal(trial.evidence.comparison.rows.items[0].verdict, VERDICT_SLOWER);
    evidence_free(&trial.evidence);
}

/* A steady command of 1e6, and in it a zone of this size that swings by a fifth around its change. */
static uint64_t count_pairs_with_zone(double size, double change, bool every_row_matters, enum verdict expected) {
    struct trial trial;
    begin(&trial, 2, true, 0.01);
    struct evidence_row **rows = trial.evidence.rows.items;
    rows[1]->adds_up = true;
    struct stopping stopping = {
        .min_pairs = 10, .max_pairs = UINT64_MAX, .max_time_ns = 500, .every_row_matters = every_row_matters};
    do {
        double swing = trial.pairs % 2 ? 1.2 : 1 / 1.2;
        const double figures[][SIDE_COUNT] = {{1e6, 1e6}, {size, size * swing * (1 + change)}};
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
                assert_true(ARRAY_PUSH(&rows[i]->sides[side],
                                       (struct observation){trial.pairs, figures[i][side], .tail = NAN}));
        trial.pairs++;
    } while (stopping_check(&stopping, &trial.evidence, trial.pairs, (double)trial.pairs) == 0);
    assert_int_equal(trial.evidence.comparison.rows.items[1].verdict, expected);
    evidence_free(&trial.evidence);
    return trial.pairs;
}

TEST(a_tiny_noisy_zone_gets_a_tenth_of_the_time_unless_it_looks_slower) {
    assert_int_equal(count_pairs_with_zone(1e3, 0, false, VERDICT_UNCLEAR), 56); /* the first look after 50 */
    assert_int_equal(count_pairs_with_zone(1e3, 0, true, VERDICT_UNCLEAR), 500);
    assert_int_equal(count_pairs_with_zone(5e5, 0, false, VERDICT_UNCLEAR), 500);
    assert_true(count_pairs_with_zone(1e3, 0.1, false, VERDICT_SLOWER) > 56);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_of_a_fixed_count_cover_the_truth),
        cmocka_unit_test(intervals_cover_the_truth_after_stopping),
        cmocka_unit_test(looking_again_and_again_raises_few_alarms),
        cmocka_unit_test(fifty_rows_share_the_risk_of_one),
        cmocka_unit_test(real_changes_are_found),
        cmocka_unit_test(a_clear_case_stops_at_the_first_look_and_a_doubtful_one_at_the_budget),
        cmocka_unit_test(a_regression_cuts_short_the_wait_for_a_doubtful_row),
        cmocka_unit_test(a_slower_function_ends_the_search_at_the_next_look),
        cmocka_unit_test(a_tiny_noisy_zone_gets_a_tenth_of_the_time_unless_it_looks_slower),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
