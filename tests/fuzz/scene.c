/* Leaves every kind of record in an arena, for the fuzzer to damage. */
#include <stint/stint.h>

#include <pthread.h>
#include <unistd.h>

static uint64_t fake_clock(void) {
    static uint64_t now, reads;
    return now += 100U << reads++ % 5;
}

static void step(int depth) {
    STINT_ZONE("step");
    STINT_ITEMS(3);
    STINT_COUNT("cells", 12);
    STINT_VALUE("queue", depth * 1.37);
    for (int i = 0; i < 3; i++) {
        STINT_HOT("hot");
    }
    if (depth)
        step(depth - 1);
}

static void *work(void *context) {
    stint_thread_name("worker");
    stint_adopt(*(__typeof__(stint_context()) *)context);
    step(0);
    return NULL;
}

int main(void) {
    stint_set_clock(fake_clock);
    stint_label("size", "8");
    uint64_t start = stint_now();
    stint_phase_begin("phase");
    step(1);
    step(1);
    __typeof__(stint_context()) context = stint_context();
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, &context) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    stint_phase_end("phase");
    stint_record("span", start);
    stint_mark("mark");
    stint_begin("open");
    _exit(0);
}
