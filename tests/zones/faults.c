/* Programs that misuse zones, or strain the recorder. */
#include "scenario.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

static NOINLINE void leaky(int leaks) {
    STINT_BEGIN("leaky");
    pass(10);
    if (leaks)
        return;
    STINT_END();
}

static void missing_end_in_block(void) {
    for (int i = 0; i < 10; i++) {
        STINT_ZONE("frame");
        leaky(i % 2);
    }
    zone_of("later", 7);
}

static void missing_end_in_loop(void) {
    for (int i = 0; i < 10000; i++) {
        leaky(i % 2);
        zone_of("later", 7);
    }
}

static void extra_end(void) {
    for (int i = 0; i < 10; i++) {
        STINT_ZONE("frame");
        zone_of("inner", 3);
        STINT_END();
        pass(4);
    }
    stint_end();
    zone_of("later", 7);
}

static void wrong_phase(void) {
    stint_phase_begin("outer");
    stint_phase_begin("inner");
    stint_phase_end("other");
    pass(5);
    stint_phase_end("outer");
    zone_of("later", 7);
}

static jmp_buf escape;

static NOINLINE void jump_out(void) {
    STINT_ZONE("jumped");
    zone_of("finished", 3);
    longjmp(escape, 1);
}

static NOINLINE void go_on(void) {
    STINT_ZONE("later");
    pass(7);
}

static void jumps(void) {
    STINT_BEGIN("outer");
    for (volatile int i = 0; i < 2000; i++) {
        if (!setjmp(escape))
            jump_out();
        if (i % 3 == 0)
            go_on();
    }
    if (!setjmp(escape))
        jump_out();
    STINT_END();
}

static NOINLINE void jump_from_depth(size_t bytes) {
    volatile char *padding = __builtin_alloca(bytes + 1);
    *padding = 0;
    jump_out();
    *padding = 1;
}

/* The argument moves the frame that is left, so that it comes to lie in, between and below the frames of exit. */
static void last_call_jumps(void) {
    if (!setjmp(escape))
        jump_from_depth(strtoul(argument, NULL, 10));
    pass(1000);
}

static void jumps_and_exits(void) {
    STINT_ZONE("running");
    last_call_jumps();
    exit(0);
}

static NOINLINE void hot_call(int jumps_out) {
    STINT_HOT("hot");
    pass(2);
    if (jumps_out)
        longjmp(escape, 1);
}

static void hot_call_jumps(void) {
    for (volatile int i = 0; i < 100; i++)
        if (!setjmp(escape))
            hot_call(i == 10);
    pass(1000);
}

static NOINLINE void jump_after_hot_call(int jumps_out) {
    STINT_ZONE("jumped");
    hot_call(0);
    if (jumps_out)
        longjmp(escape, 1);
}

/* Of every four calls, the argument says how many jump. */
static void jumps_over_hot_calls(void) {
    STINT_ZONE("outer");
    for (volatile int i = 0; i < 8; i++)
        if (!setjmp(escape))
            jump_after_hot_call(i % 4 < atoi(argument));
}

static void deep_by_hand(void) {
    STINT_BEGIN("outer");
    for (int i = 0; i < 5000; i++)
        stint_begin("level");
    for (int i = 0; i < 5000; i++)
        stint_end();
    zone_of("later", 7);
    STINT_END();
}

static void many_names(void) {
    char name[32];
    for (int i = 0; i < 100000; i++) {
        snprintf(name, sizeof name, "name %d", i);
        stint_begin(name);
        pass((uint64_t)i);
        stint_end();
    }
    zone_of("name 0", 7);
}

static void odd_names(void) {
    static char huge[100000];
    memset(huge, 'x', sizeof huge - 1);
    const char *names[] = {NULL, "", "a;b", "\xff\xfe", "日本語", huge};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        zone_of(names[i], 1);
}

static void reads_latin1(void) {
    stint_begin("caf\xe9");
    zone_of("th\xe9", 1);
    stint_end();
    struct stint_stats stats;
    const char *names[] = {"caf\xe9", "th\xe9", "caf\xe9;th\xe9"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        CHECK(stint_read(names[i], &stats, sizeof stats) == 0 && stats.count == 1);
    CHECK(stint_read("caf\xe8", &stats, sizeof stats) == -ENOENT);
}

static void step_back(void) {
    pass(1000);
    zone_of("zone", 100);
    zone_of("zone", (uint64_t)-500);
}

static volatile sig_atomic_t alarms;

static void on_alarm(int number) {
    (void)number;
    STINT_ZONE("handler");
    alarms++;
}

/* Prints how many handlers ran, each of which must be counted or reported as dropped. */
static void signals(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    char name[32];
    for (int i = 0; i < 200000; i++) {
        snprintf(name, sizeof name, "name %d", i % 5000);
        zone_of(name, 1);
    }
    signal(SIGALRM, SIG_IGN);
    printf("%d\n", alarms);
}

static void keeps_errno(void) {
    errno = EDOM;
    {
        STINT_PHASE("phase");
        STINT_HOT("hot");
        STINT_COUNT("count", 1);
        STINT_VALUE("value", 1);
        stint_record("span", stint_now());
        stint_label("key", "value");
    }
    STINT_END();
    STINT_MARK("mark");
    stint_save("/no/such/folder.json");
    stint_report(stderr, NULL);
    struct stint_stats stats;
    stint_read("absent", &stats, sizeof stats);
    stint_reset();
    zone_of("later", 7);
    CHECK(errno == EDOM);
}

/* Damages the part of the arena around the first zones, and dies. */
static void scribble(void) {
    srand48(strtol(argument, NULL, 10));
    unsigned char *root = stint_context();
    for (int i = 0; i < 300; i++) {
        STINT_PHASE("phase");
        STINT_HOT("hot");
        STINT_COUNT("count", 1);
        STINT_VALUE("value", i);
        zone_of("zone", (uint64_t)i * 100);
    }
    for (int i = 0; i < 200; i++)
        root[lrand48() % 16000 - 800] = (unsigned char)lrand48();
    _exit(0);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {SCENARIO(missing_end_in_block),
                                                SCENARIO(missing_end_in_loop),
                                                SCENARIO(extra_end),
                                                SCENARIO(wrong_phase),
                                                SCENARIO(jumps),
                                                SCENARIO(last_call_jumps),
                                                SCENARIO(jumps_and_exits),
                                                SCENARIO(hot_call_jumps),
                                                SCENARIO(jumps_over_hot_calls),
                                                SCENARIO(deep_by_hand),
                                                SCENARIO(many_names),
                                                SCENARIO(odd_names),
                                                SCENARIO(reads_latin1),
                                                SCENARIO(step_back),
                                                SCENARIO(signals),
                                                SCENARIO(keeps_errno),
                                                SCENARIO(scribble),
                                                {0}};
    return play(scenarios, argc, argv);
}
