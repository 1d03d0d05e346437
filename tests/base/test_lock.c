#include "os/guards.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "unit.h"

enum { WAITERS = 8 };

static struct lock lock;
static int entries;

static void *enter(void *sleeps) {
    struct rusage before, after;
    getrusage(RUSAGE_THREAD, &before);
    bool is_taken = lock_take(&lock);
    entries += is_taken;
    getrusage(RUSAGE_THREAD, &after);
    lock_release(&lock);
    *(long *)sleeps = after.ru_nvcsw - before.ru_nvcsw;
    return NULL;
}

static void waiters_sleep_and_do_not_poll(void **state) {
    (void)state;
    pthread_t threads[WAITERS];
    long sleeps[WAITERS];
    assert_true(lock_take(&lock));
    assert_false(lock_take(&lock));
    for (int i = 0; i < WAITERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, enter, &sleeps[i]), 0);
    usleep(300000);
    assert_int_equal(entries, 0);
    lock_release(&lock);
    for (int i = 0; i < WAITERS; i++) {
        pthread_join(threads[i], NULL);
        assert_in_range(sleeps[i], 0, 200);
    }
    assert_int_equal(entries, WAITERS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(waiters_sleep_and_do_not_poll)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
