#include "base/random.h"
#include "bench/batches.h"
#include "unit.h"

enum { COUNT = 2000, ITERATIONS = 100 };

static struct batch batches[COUNT];

static void set_batch(size_t index, double own, double waited) {
    double time = own + waited;
    batches[index] = (struct batch){{time, own, time, time * ITERATIONS}, waited / time};
}

/* A hog takes as much time as the benchmark, in turns of 4 ms, so a long batch always waits. Returns the true mean. */
static double fill_beside_a_hog(uint64_t *random, size_t every, double cost) {
    const double turn = 4e6 / ITERATIONS;
    size_t phase = random_below(random, every);
    for (size_t i = 0; i < COUNT; i++) {
        double own = 1000 + (i % every == phase ? cost : 0);
        set_batch(i, own, turn * floor(own / turn + random_fraction(random)));
    }
    return 1000 + cost / (double)every;
}

static struct batches_summary summarise(void) {
    struct batches_summary summary;
    assert_int_equal(batches_summarise(&summary, batches, COUNT, (struct batch_shape){ITERATIONS, 1}, NULL), 0);
    return summary;
}

TEST(waiting_is_no_cost) {
    uint64_t random = 1;
    fill_beside_a_hog(&random, 1, 0);
    struct batches_summary summary = summarise();
    assert_false(summary.has_spikes || summary.stays_skewed);
    assert_near(summary.mean, 1000, 1e-6);
    assert_near(summary.elapsed, 1000.0 * ITERATIONS * COUNT, 1);
}

TEST(each_merged_sample_holds_whole_cycles_and_no_waiting) {
    uint64_t random = 2;
    for (int trial = 0; trial < 200; trial++) {
        size_t every = 3 + random_below(&random, 200);
        double mean = fill_beside_a_hog(&random, every, 5000 + 1000 * (double)every * random_fraction(&random));
        struct batches_summary summary = summarise();
        assert_true(summary.can_merge && summary.has_spikes == (mean > 1000 / (1 - BATCHES_TOLERANCE)));
        for (size_t i = 0; i < BATCHES_MERGED; i++)
            assert_near(summary.merged[i].time, mean, 1e-6);
    }
}

TEST(one_thread_loses_its_waiting_but_never_its_cpu_time) {
    set_batch(0, 1000, 3000);
    batch_remove_waiting(&batches[0], ITERATIONS);
    assert_near(batches[0].sample.time, 1000, 1e-9);
    /* The waiting was in an untimed part. */
    struct batch batch = {{1000, 1000, 1000, 5e6}, 1};
    batch_remove_waiting(&batch, ITERATIONS);
    assert_near(batch.sample.time, 1000, 1e-9);
}

TEST(a_slowness_that_has_passed_is_no_cost) {
    for (size_t i = 0; i < COUNT; i++)
        set_batch(i, i < COUNT / 3 ? 2000 : 1000, 0);
    struct batches_summary summary = summarise();
    assert_false(summary.has_spikes || summary.stays_skewed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waiting_is_no_cost),
        cmocka_unit_test(each_merged_sample_holds_whole_cycles_and_no_waiting),
        cmocka_unit_test(one_thread_loses_its_waiting_but_never_its_cpu_time),
        cmocka_unit_test(a_slowness_that_has_passed_is_no_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
