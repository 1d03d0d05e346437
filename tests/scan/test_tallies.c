#include "base/random.h"
#include "scan/store/tallies.h"
#include "unit.h"

#include <stdlib.h>

enum { FEW = 200000, MANY = 1500000, PIECE = 5000 };

static struct parsed_sample samples[MANY];

static int compare_samples(const void *first, const void *second) {
    const struct parsed_sample *left = first, *right = second;
    if (left->owner != right->owner)
        return left->owner < right->owner ? -1 : 1;
    return (left->value > right->value) - (left->value < right->value);
}

static void check_series(struct distribution *distribution, const struct parsed_sample *sorted, size_t count) {
    assert_int_equal(distribution->moments.count, count);
    assert_true(distribution->min == sorted[0].value && distribution->max == sorted[count - 1].value);
    struct moments moments = {0};
    for (size_t index = 0; index < count; index++)
        moments_add(&moments, sorted[index].value, 1);
    assert_near(distribution->moments.sum.high, moments.sum.high, 0);
    assert_near(distribution->moments.squares.high, moments.squares.high, 0);
    uint64_t ranks[] = {0, count / 7, count / 2, count - 1};
    double values[4];
    assert_int_equal(distribution_select(distribution, ranks, 4, values), 0);
    for (size_t index = 0; index < 4; index++)
        assert_near(values[index], sorted[ranks[index]].value, 0);
}

/* Counts through two small tables, and compares with sorting. */
static void check(size_t count, size_t owners, double (*draw)(uint64_t *seed), size_t byte_limit, bool spills) {
    uint64_t seed = owners;
    for (size_t index = 0; index < count; index++)
        samples[index] = (struct parsed_sample){draw(&seed), (uint32_t)(index % owners), 0};
    struct spill *spill = spill_new();
    struct tally_table tables[2] = {{.set = {spill, .byte_limit = byte_limit}},
                                    {.set = {spill, .byte_limit = byte_limit}}};
    for (size_t piece = 0; piece < count / PIECE; piece++) {
        tables[piece % 2].set.byte_limit <<= piece == 15; /* as when more series come */
        assert_int_equal(tally_table_add(&tables[piece % 2], samples + piece * PIECE, PIECE, owners), 0);
    }
    struct series *series = calloc(owners, sizeof *series), **pointers = calloc(owners, sizeof *pointers);
    for (size_t owner = 0; owner < owners; owner++)
        pointers[owner] = &series[owner];
    assert_int_equal(tally_table_merge(&tables[0], &tables[1]), 0);
    assert_int_equal(tally_table_hand_over(&tables[0], pointers), 0);
    assert_int_equal(spill_is_used(spill), spills);
    assert_int_equal(spill_hand_over(spill, pointers, 2), 0);

    qsort(samples, count, sizeof *samples, compare_samples);
    for (size_t owner = 0; owner < owners; owner++) {
        check_series(&series[owner].measures.distribution, samples + owner * (count / owners), count / owners);
        distribution_free(&series[owner].measures.distribution);
    }
    tally_table_free(&tables[0]);
    spill_free(spill);
    free(series);
    free(pointers);
}

static double any_fraction(uint64_t *seed) {
    return random_fraction(seed) - 0.25;
}

static double recurring_fraction(uint64_t *seed) {
    return (double)random_below(seed, random_below(seed, 4) ? 30 : 3000) * M_PI;
}

static double mostly_one_value(uint64_t *seed) {
    return random_below(seed, 20) ? 7 : (double)random_below(seed, 100);
}

static double mixed_precision(uint64_t *seed) {
    return (double)random_below(seed, 2000) / (random_below(seed, 10) ? 10 : 1000) -
           (random_below(seed, 500) ? 0 : 1e6);
}

static double whole_of_any_width(uint64_t *seed) {
    return random_below(seed, 4) ? (double)random_below(seed, 1ULL << random_below(seed, 41)) : 0;
}

static double seldom_not_whole(uint64_t *seed) {
    static const double others[] = {-3, 0.5, 0x1p40, 1e30};
    return random_below(seed, 999) ? (double)random_below(seed, 1 << 24) : others[random_below(seed, COUNT_OF(others))];
}

TEST(a_dense_count_may_pass_its_width) {
    check(FEW, 1, mostly_one_value, 1 << 20, false);
}

TEST(dense_counts_get_finer_and_lose_nothing) {
    check(FEW, 4, mixed_precision, 4 << 20, false);
}

TEST(distinct_values_spill) {
    check(FEW, 2, any_fraction, 256 << 10, true);
}

TEST(the_spill_goes_on_from_memory_to_its_file) {
    check(MANY, 2, any_fraction, 4 << 20, true);
}

TEST(recurring_values_are_hashed) {
    check(FEW, 2, recurring_fraction, 1 << 20, false);
    check(FEW, 10, recurring_fraction, 64 << 10, true); /* more than the table holds */
}

TEST(many_series_share_chains_and_are_separated) {
    check(FEW, 500, any_fraction, 64 << 10, true);
    check(FEW, 250, any_fraction, 64 << 10, true); /* one chain, with more values than are separated at once */
}

TEST(packed_values_come_back_exactly) {
    for (size_t owners = 2; owners <= 2000; owners *= 10) {
        check(FEW, owners, whole_of_any_width, 64 << 10, true);
        check(FEW, owners, seldom_not_whole, 64 << 10, true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dense_count_may_pass_its_width),
        cmocka_unit_test(dense_counts_get_finer_and_lose_nothing),
        cmocka_unit_test(distinct_values_spill),
        cmocka_unit_test(many_series_share_chains_and_are_separated),
        cmocka_unit_test(the_spill_goes_on_from_memory_to_its_file),
        cmocka_unit_test(recurring_values_are_hashed),
        cmocka_unit_test(packed_values_come_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
