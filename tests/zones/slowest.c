/* Calls with planted lengths and tags. */
#include "scenario.h"

#include <time.h>

#define US UINT64_C(1000)

static void query(uint64_t us) {
    STINT_ZONE("db");
    pass(us * US / 4);
    zone_of("lock", us * US - us * US / 4);
}

/* Request n lasts 100 + (37 n mod 100) µs, so each length comes once. Only the even ones have a tag. */
static void requests(void) {
    for (uint64_t n = 0; n < 100; n++) {
        STINT_ZONE("request");
        if (n % 2 == 0)
            STINT_TAG(n);
        zone_of("parse", 10 * US);
        query(40 + n * 37 % 100);
        pass(50 * US);
    }
}

static void tagged(const char *name, const char *tag) {
    stint_begin(name);
    stint_tag("replaced");
    stint_tag(tag);
    pass(20 * US);
    stint_end();
}

static void tags(void) {
    stint_tag("outside zones");
    STINT_TAG(1);
    char changing[] = "copied";
    stint_begin("copy");
    stint_tag(changing);
    changing[0] = 'X';
    pass(20 * US);
    stint_end();
    tagged("long", "123456789 123456789 123456789 123456789 123456789 1234\u00e9 and more");
    tagged("null", NULL);
    tagged("empty", "");
    tagged("hostile", "=1+1,\"\033[2J");
    zone_of("over", 10 * US + 1);
    stint_begin("largest");
    STINT_TAG(UINT64_MAX);
    uint64_t start = stint_now();
    pass(20 * US);
    stint_record("span", start);
    stint_begin("own");
    STINT_TAG(0);
    pass(20 * US);
    stint_end();
    stint_end();
    for (int i = 0; i < 2; i++) {
        STINT_HOT("hot");
        if (i == 0)
            STINT_TAG(5);
        pass((uint64_t)(30 - i) * US);
    }
}

static void sleep_us(long us) {
    nanosleep(&(struct timespec){.tv_nsec = us * 1000}, NULL);
}

/* For the real clock: the tagged calls end on the fast path, and the slow ones come among them. */
static void stalls(void) {
    for (uint64_t n = 0; n < 3000; n++) {
        STINT_ZONE("request");
        if (n != 2000)
            STINT_TAG(n);
        STINT_VALUE("queue", 1);
        STINT_COUNT("bytes", 1);
        STINT_ZONE("db");
        if (n == 1000 || n == 2000)
            sleep_us(30000);
    }
}

static pthread_barrier_t both;

/* Every thread's clock starts at the same moment, so only a thread tells whose `db` lay in which request. */
static void *one_request(void *number) {
    STINT_ZONE("request");
    STINT_TAG((uintptr_t)number);
    pthread_barrier_wait(&both);
    pass(100 * US);
    zone_of("db", (100 + (uintptr_t)number) * US);
    return NULL;
}

static void many_threads(void) {
    pthread_barrier_init(&both, NULL, 2);
    for (uintptr_t n = 0; n < 300; n += 2) {
        pthread_t other = start_thread(one_request, (void *)n); // NOLINT(performance-no-int-to-ptr)
        run_thread(one_request, (void *)(n + 1));               // NOLINT(performance-no-int-to-ptr)
        pthread_join(other, NULL);
    }
}

static void reset(void) {
    STINT_ZONE("open");
    STINT_TAG(7);
    for (int i = 0; i < 20; i++)
        zone_of("work", 900 * US);
    stint_reset();
    zone_of("work", 30 * US);
}

static void suspended(void) {
    stint_begin("request");
    STINT_TAG(1);
    pass(100 * US);
    void *token = stint_suspend();
    stint_begin("request");
    zone_of("db", 60 * US);
    stint_end();
    stint_resume(token);
    pass(20 * US);
    stint_end();
}

/* Each byte of input brings 20 calls, which are faster than all before them. */
static void serves(void) {
    printf("%d\n", getpid());
    fflush(stdout);
    for (uint64_t us = 1000; getchar() != EOF;) {
        for (int i = 0; i < 20; i++, us--) {
            STINT_ZONE("request");
            STINT_TAG(us);
            pass(us * US);
        }
        puts("done");
        fflush(stdout);
    }
}

static void memory(void) {
    enum { BYTES = 32 << 20 };
    char *kept = NULL;
    STINT_PHASE("all");
    {
        STINT_PHASE("load");
        CHECK((kept = malloc(BYTES)));
        memset(kept, 1, BYTES);
        __asm__ volatile("" ::"r"(kept) : "memory");
    }
    { STINT_PHASE("idle"); }
    STINT_PHASE("free");
    free(kept);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {SCENARIO(requests),     SCENARIO(tags),   SCENARIO(stalls),
                                                SCENARIO(many_threads), SCENARIO(reset),  SCENARIO(suspended),
                                                SCENARIO(serves),       SCENARIO(memory), {0}};
    return play(scenarios, argc, argv);
}
