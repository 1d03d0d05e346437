#include "os/control/affinity.h"

#include "unit.h"

/* One thread stands for many that woke on one CPU. */
static void threads_spread_over_the_cpus_and_stay_free(void **state) {
    (void)state;
    struct affinity allowed, after, taken = {0};
    assert_true(affinity_get(&allowed));
    for (int count = 1; count <= CPU_COUNT(&allowed.cpus); count++) {
        assert_true(affinity_take_own_cpu(&taken));
        assert_int_equal(CPU_COUNT(&taken.cpus), count);
    }
    assert_false(affinity_take_own_cpu(&taken));
    assert_true(affinity_get(&after));
    assert_true(CPU_EQUAL(&after.cpus, &allowed.cpus));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_spread_over_the_cpus_and_stay_free)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
