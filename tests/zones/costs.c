/* Zones whose own cost matters, and hot zones whose long calls are rare. */
#include "scenario.h"

#include <stdbool.h>

enum { CALLS = 1000000, MS = 1000000 };

static volatile int sink;

static void short_children(void) {
    {
        STINT_ZONE("block");
        for (int i = 0; i < 200000; i++) {
            STINT_ZONE("child");
            sink = i;
        }
    }
    STINT_BEGIN("named");
    for (int i = 0; i < 200000; i++)
        zone_of("run-time child", 0);
    STINT_NEXT("steps");
    STINT_BEGIN("step");
    for (int i = 1; i < 200000; i++)
        STINT_NEXT("step");
    STINT_END();
    STINT_NEXT("hot");
    for (int i = 0; i < 200000; i++) {
        STINT_HOT("hot child");
        sink = i;
    }
    STINT_NEXT("phases");
    for (int i = 0; i < 100; i++) {
        STINT_PHASE("phase");
    }
    STINT_END();
}

static bool has(const char *word) {
    return strstr(argument, word) != NULL;
}

static uint64_t long_call(int call) {
    return has("periodic") && call % 100000 == 0                    ? 20 * MS
           : has("random") && lrand48() % 50000 == 0                ? (uint64_t)(MS + lrand48() % (9 * MS))
           : has("doubling") && !(call & (call - 1))                ? (uint64_t)call * 100
           : has("resumes") && call % 20000 == 5001                 ? 2 * MS
           : has("once") && call == 600000                          ? 300 * MS
           : has("slower") && call > 500000 && call <= 500000 + 999 ? MS
                                                                    : 0;
}

/* The words of the argument say which calls are long, and what lies between calls. Prints the sum and the clock reads.
 */
static void rare_calls(void) {
    uint64_t sum = 0;
    srand48(1);
    for (int call = 1; call <= CALLS; call++) {
        {
            STINT_HOT("push");
            uint64_t ns = 10 + (uint64_t)(lrand48() % 20) + long_call(call);
            pass(ns);
            sum += ns;
        }
        if (has("pauses") && call % 20000 == 5000)
            pass(200 * MS);
        if (has("sibling") && call == 300000)
            zone_of("sibling", 1000 * MS);
    }
    printf("%llu %lu\n", (unsigned long long)sum, clock_reads);
}

/* The argument has the calls, the long ones' length and rarity, and the time between calls. A trial is a row. */
static void trials_of_long_calls(void) {
    char *rest, name[16];
    long calls = strtol(argument, &rest, 10), length = strtol(rest, &rest, 10), rarity = strtol(rest, &rest, 10),
         between = strtol(rest, NULL, 10);
    for (int trial = 0; trial < 20; trial++) {
        uint64_t sum = 0;
        snprintf(name, sizeof name, "%d", trial);
        STINT_ZONE_NAMED(name);
        for (long call = 0; call < calls; call++, pass((uint64_t)between)) {
            STINT_HOT("push");
            uint64_t ns = (uint64_t)(10 + lrand48() % 20 + (lrand48() % rarity ? 0 : length));
            pass(ns);
            sum += ns;
        }
        printf("%llu\n", (unsigned long long)sum);
    }
}

/* The last call is long, and no timed call comes after it. */
static void long_last_call(void) {
    for (int call = 1; call <= 10000; call++) {
        STINT_HOT("outer");
        for (int i = 0; i < (call == 10000 ? CALLS : 1); i++) {
            pass(30);
            STINT_HOT("inner");
            pass(10);
        }
    }
}

static void first_passes(void) {
    for (int call = 0; call < 100000; call++) {
        STINT_HOT("op");
        bool is_first = call % 1000 == 0;
        if (is_first && has("early"))
            STINT_FIRST();
        pass(is_first ? 700 + (uint64_t)call / 1000 * 2 : 10);
        if (is_first && has("late"))
            STINT_FIRST();
    }
    printf("%lu\n", clock_reads);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {SCENARIO(short_children),       SCENARIO(rare_calls),
                                                SCENARIO(trials_of_long_calls), SCENARIO(long_last_call),
                                                SCENARIO(first_passes),         {0}};
    return play(scenarios, argc, argv);
}
