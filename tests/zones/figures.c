/* Correct programs, whose figures are known. */
#include "scenario.h"

#include <stdbool.h>
#include <time.h>

static void step(uint64_t frame) {
    STINT_FUNCTION();
    pass(100);
    STINT_BEGIN("waves");
    pass(1000 * frame);
    STINT_COUNT("field_mul", 1);
    STINT_NEXT("pressure");
    pass(5000);
    STINT_ITEMS(50);
    STINT_COUNT("field_mul", 12);
    STINT_VALUE("queue", frame);
    STINT_END();
}

static void frames(void) {
    stint_label("ship", "old");
    stint_label("ship", "aurora");
    for (uint64_t frame = 1; frame <= 10; frame++)
        step(frame);
}

static void first_passes(void) {
    for (uint64_t call = 0; call < 10; call++) {
        STINT_ZONE("op");
        if (call == 5)
            STINT_FIRST();
        pass(call == 0 ? 900 : call == 5 ? 700 : 100);
    }
}

static void descend(long levels) {
    STINT_ZONE("descend");
    pass(10);
    if (levels > 1)
        descend(levels - 1);
}

static void recursion(void) {
    descend(strtol(argument, NULL, 10));
    zone_of("later", 7);
}

static void next_in_block(void) {
    for (int i = 0; i < 3; i++) {
        STINT_ZONE("one");
        pass(10);
        STINT_NEXT("two");
        pass(20);
    }
    zone_of("later", 7);
}

static void *worker(void *context) {
    stint_adopt(context);
    stint_thread_name("worker");
    static uint64_t workers;
    STINT_ZONE("work");
    STINT_COUNT("ops", 5);
    pass(1000 * ++workers);
    return NULL;
}

static void *stranger(void *unused) {
    STINT_COUNT("ops", 100);
    return unused;
}

static void workers(void) {
    STINT_ZONE("job");
    STINT_PHASE("phase");
    for (int i = 0; i < 3; i++)
        run_thread(worker, stint_context());
    run_thread(stranger, NULL);
    worker(stint_context());
    stint_thread_name("boss");
}

static void *pool_thread(void *contexts) {
    STINT_BEGIN("serve");
    pass(5);
    for (int i = 0; i < 4; i++) {
        stint_adopt(((void **)contexts)[i % 2]);
        zone_of("task", 100);
    }
    stint_adopt(NULL);
    zone_of("idle", 30);
    stint_adopt(((void **)contexts)[0]);
    STINT_END();
    zone_of("after", 1);
    return NULL;
}

static void pool(void) {
    void *contexts[2];
    STINT_BEGIN("left");
    contexts[0] = stint_context();
    STINT_NEXT("right");
    contexts[1] = stint_context();
    STINT_END();
    run_thread(pool_thread, contexts);
}

static void spans(void) {
    STINT_ZONE("serve");
    uint64_t one = stint_now();
    pass(100);
    uint64_t other = stint_now();
    pass(200);
    stint_record("request", one);
    pass(400);
    stint_record("request", other);
}

static void burn_cpu(void) {
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 50;)
        continue;
}

static void phases(void) {
    stint_phase_begin("outer");
    stint_count("ops", 2);
    stint_phase_begin("inner\033[31m");
    static char *volatile memory;
    memory = malloc(64 << 20);
    CHECK(memory);
    memset(memory, 1, 64 << 20);
    burn_cpu();
    free(memory);
    stint_count("ops", 3);
    pass(2000000);
    stint_phase_end("inner\033[31m");
    /* This makes the kernel's peak fall, as it may by itself. */
    FILE *references = fopen("/proc/self/clear_refs", "w");
    CHECK(!references || (fputs("5", references) >= 0 && fclose(references) == 0));
    zone_of("plain", 1000000);
    stint_phase_end("outer");
    STINT_MARK("loaded");
    stint_count("ops", 4);
    pass(500000);
    STINT_MARK("done");
}

/* The name is the argument. */
static void long_log_lines(void) {
    char name[16];
    stint_log(stdout);
    printf("before\n");
    stint_phase_begin(argument);
    for (int i = 0; i < 500; i++) {
        snprintf(name, sizeof name, "counter%d", i);
        stint_count(name, 1);
    }
    stint_phase_end(argument);
}

static void enable(void) {
    STINT_BEGIN("on");
    stint_enable(0);
    STINT_BEGIN("off");
    STINT_COUNT("ops", 100);
    { STINT_HOT("hot while off"); }
    stint_enable(1);
    zone_of("inside", 10);
    STINT_END();
    pass(5);
    stint_enable(0);
    STINT_END();
    stint_enable(1);
    zone_of("later", 7);
}

static void reset(void) {
    STINT_ZONE("open");
    run_thread(worker, NULL);
    for (int i = 0; i < 70000; i++) {
        STINT_ZONE("kept");
        STINT_COUNT("ops", 1);
        STINT_VALUE("level", 1e6);
        pass(1);
    }
    zone_of("forgotten", 99999);
    stint_reset();
    for (uint64_t i = 1; i <= 3; i++) {
        STINT_ZONE("kept");
        STINT_COUNT("ops", 1);
        STINT_VALUE("level", -1);
        pass(i * 1000);
    }
}

/* Prints the true sum. */
static void hot(void) {
    STINT_ZONE("outer");
    uint64_t sum = 0;
    srand48(1);
    for (int call = 0; call < 1000000; call++) {
        STINT_HOT("hot");
        STINT_ITEMS(2);
        STINT_COUNT("ops", 1);
        uint64_t ns = strcmp(argument, "periodic") == 0 ? (call % 128 < 64 ? 50U : 150U)
                      : strcmp(argument, "tail") == 0   ? (drand48() < 0.001 ? 30000U : 100U)
                      : strcmp(argument, "long") == 0   ? 5000 + (uint64_t)(lrand48() % 5000)
                                                        : 13 + (uint64_t)(lrand48() % 174);
        pass(ns);
        sum += ns;
    }
    pass(sum);
    printf("%llu\n", (unsigned long long)sum);
}

/* One timed call of `child` is as long as if it had been preempted. `rare` runs when `parent` is seldom timed. */
static void hot_family(void) {
    STINT_ZONE("outer");
    bool preempts = strcmp(argument, "preempted") == 0;
    for (int call = 0; call < 1000000; call++) {
        STINT_HOT("parent");
        pass(10);
        {
            unsigned long before = clock_reads;
            STINT_HOT("child");
            pass(20);
            if (preempts && call > 500000 && clock_reads != before) {
                pass(4000000);
                preempts = false;
            }
        }
        {
            STINT_HOT("sibling");
            pass(30);
        }
        if (strcmp(argument, "rare") == 0 && call == 500000)
            zone_of("rare", 500000000);
    }
}

/* The long calls come last, where the outer zones time hardly any call. */
static void hot_late_calls(void) {
    STINT_HOT("all");
    for (uint64_t call = 0; call < 780; call++) {
        STINT_HOT("dispatch");
        STINT_HOT("call");
        if (call < 777) {
            STINT_HOT("fast");
            pass(10 + call % 7 * 30);
        } else {
            STINT_HOT("slow");
            pass(30000000);
        }
    }
}

static void *hot_calls(void *start_ns) {
    fake_ns = *(const uint64_t *)start_ns;
    for (int call = 0; call < 20000; call++) {
        STINT_HOT("parse");
        pass(50);
    }
    return NULL;
}

static void hot_in_turn(void) {
    hot_calls(&fake_ns);
    pthread_join(start_thread(hot_calls, &fake_ns), NULL);
    pass(2000000);
}

/* The first timed call after the certain ones sleeps, and stands for 128 others. */
static void hot_alone(void) {
    for (int call = 0; call < 1000000; call++) {
        STINT_HOT("alone");
        static bool has_slept;
        if (call > 1000 && !has_slept && stint_thread_v1->current->due <= stint_thread_v1->current->tally)
            has_slept = usleep(100000) == 0;
    }
}

static void *count_in_frames(void *unused) {
    for (int frame = 0; frame < 10; frame++) {
        STINT_ZONE("frame");
        for (int i = 0; i < 100; i++) {
            STINT_ZONE("body");
            static const char *const names[] = {"ops", "a", "b", "c", "d", "e", "f", "g", "h", "i"};
            for (size_t name = 0; name < sizeof names / sizeof *names; name++)
                stint_count(names[name], 1);
        }
    }
    return unused;
}

static void counted_frames(void) {
    for (long threads = strtol(argument, NULL, 10); threads > 0; threads--)
        run_thread(count_in_frames, NULL);
}

static void *handle_items(void *context) {
    stint_adopt(context);
    STINT_ITEMS(5);
    return NULL;
}

static void workers_items(void) {
    STINT_ZONE("job");
    pass(100);
    run_thread(handle_items, stint_context());
    run_thread(handle_items, stint_context());
}

static void share_of_work(void) {
    STINT_ITEMS(5);
    STINT_COUNT("direct", 2);
    STINT_VALUE("level", 1);
    for (int i = 0; i < 10; i++) {
        STINT_ZONE("task");
        STINT_COUNT("ops", 1);
    }
}

static struct {
    pthread_barrier_t turn;
    void *context;
} hire;

static void *work_once(void *context) {
    stint_adopt(context);
    share_of_work();
    return NULL;
}

/* It adopts for each piece of work or only for the first, and is still waiting for more at exit. */
static _Noreturn void *work_on_call(void *unused) {
    (void)unused;
    for (bool is_first = true;; is_first = false) {
        pthread_barrier_wait(&hire.turn);
        if (is_first || strcmp(argument, "once") != 0)
            stint_adopt(hire.context);
        share_of_work();
        pthread_barrier_wait(&hire.turn);
    }
}

/* 10 frames of 3 solves, whose work a new thread does, or a hired one; if that is to stay "idle", only the first. */
static void delegates(void) {
    CHECK(pthread_barrier_init(&hire.turn, NULL, 2) == 0);
    pthread_detach(start_thread(work_on_call, NULL));
    for (int frame = 0; frame < 10; frame++) {
        STINT_ZONE("frame");
        for (int i = 0; i < 3; i++) {
            STINT_ZONE("solve");
            hire.context = stint_context();
            pass(100);
            if (strcmp(argument, "new") == 0 || (strcmp(argument, "idle") == 0 && frame + i > 0)) {
                run_thread(work_once, hire.context);
            } else {
                pthread_barrier_wait(&hire.turn);
                pthread_barrier_wait(&hire.turn);
            }
        }
    }
}

static void *count_in_one_context(void *context) {
    stint_adopt(context);
    for (int64_t amount = 100; amount <= 200; amount += 100) {
        pthread_barrier_wait(&hire.turn);
        stint_count("bytes", amount);
        pthread_barrier_wait(&hire.turn);
    }
    return NULL;
}

static void namesake_phases(void) {
    CHECK(pthread_barrier_init(&hire.turn, NULL, 2) == 0);
    for (int file = 0; file < 2; file++) {
        STINT_ZONE_NAMED(file ? "b" : "a");
        STINT_PHASE("work");
        if (!file)
            pthread_detach(start_thread(count_in_one_context, stint_context()));
        pthread_barrier_wait(&hire.turn);
        pthread_barrier_wait(&hire.turn);
    }
}

static void *serve_requests(void *fails) {
    for (int i = 0; i < 100; i++) {
        STINT_ZONE("request");
        STINT_COUNT("retries", 0);
        if (fails)
            STINT_COUNT("errors", 1);
    }
    return NULL;
}

static void one_thread_counts(void) {
    for (int i = 0; i < 4; i++)
        run_thread(serve_requests, i == 2 ? &i : NULL);
}

static void mark_after_reset(void) {
    stint_count("ops", 100);
    pass(5000);
    stint_reset();
    stint_count("ops", 3);
    pass(1000);
    STINT_MARK("done");
}

static void span_and_zone(void) {
    uint64_t start = stint_now();
    zone_of("request", 10);
    stint_record("request", start);
}

static void moves(void) {
    zone_of("moved", 1);
    CHECK(chdir(argument) == 0);
}

static void values(void) {
    for (int i = -500; i <= 1000; i++)
        stint_value("level", i * 1.37);
    stint_value("level", strtod("nan", NULL));
    stint_value("shared", 3);
    stint_count("shared", -4);
}

static void results(void) {
    frames();
    struct stint_stats stats;
    CHECK(stint_read("step;waves", &stats, sizeof stats) == 0 && stats.count == 10 && stats.max == 1e-5);
    CHECK(stint_read("pressure", &stats, sizeof stats) == 0 && stats.items == 500 && stats.per_item == 1e-7);
    CHECK(stint_read("absent", &stats, sizeof stats) == -ENOENT);
    stats.sum = 42;
    CHECK(stint_read("step", &stats, sizeof stats.count) == 0 && stats.count == 10 && stats.sum == 42);
    CHECK(stint_report(stdout, "--format csv --stats count --metric time") == 0);
    CHECK(stint_report(stdout, "--no-such-option") == -EINVAL);
    CHECK(stint_save("saved-%e.json") == 0);
    CHECK(stint_save("no/such/folder.json") == -ENOENT);
    CHECK(stint_set_clock(fake_clock) == -EBUSY);
}

static void sleeps(void) {
    uint64_t outside = 0;
    for (int i = 0; i < 3; i++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        STINT_BEGIN("sleep");
        usleep(20000);
        STINT_END();
        clock_gettime(CLOCK_MONOTONIC, &end);
        outside += (uint64_t)((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
    }
    printf("%llu\n", (unsigned long long)outside);
}

static void tight(void) {
    for (int i = 0; i < 300000; i++) {
        STINT_ZONE("outer");
        STINT_BEGIN("one");
        STINT_NEXT("two");
        STINT_ITEMS(1);
        STINT_END();
    }
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {SCENARIO(frames),
                                                SCENARIO(first_passes),
                                                SCENARIO(recursion),
                                                SCENARIO(next_in_block),
                                                SCENARIO(workers),
                                                SCENARIO(pool),
                                                SCENARIO(spans),
                                                SCENARIO(phases),
                                                SCENARIO(enable),
                                                SCENARIO(reset),
                                                SCENARIO(hot),
                                                SCENARIO(values),
                                                SCENARIO(results),
                                                SCENARIO(sleeps),
                                                SCENARIO(tight),
                                                SCENARIO(hot_family),
                                                SCENARIO(hot_late_calls),
                                                SCENARIO(hot_in_turn),
                                                SCENARIO(hot_alone),
                                                SCENARIO(counted_frames),
                                                SCENARIO(mark_after_reset),
                                                SCENARIO(span_and_zone),
                                                SCENARIO(moves),
                                                SCENARIO(workers_items),
                                                SCENARIO(delegates),
                                                SCENARIO(namesake_phases),
                                                SCENARIO(one_thread_counts),
                                                SCENARIO(long_log_lines),
                                                {0}};
    return play(scenarios, argc, argv);
}
