/* Fibers whose zones cross, and a scheduler that keeps them apart. */
#include "scenario.h"

#include <ucontext.h>

enum { FIBERS = 3, STACK_BYTES = 1 << 16 };

static ucontext_t scheduler, fibers[FIBERS];
static char static_stacks[FIBERS][STACK_BYTES];
static int running, suspends;

static void switch_to(ucontext_t *from, ucontext_t *to) {
    void *token = suspends ? stint_suspend() : NULL;
    swapcontext(from, to);
    stint_resume(token);
}

static NOINLINE void yield(void) {
    switch_to(&fibers[running], &scheduler);
}

static NOINLINE void by_hand(void) {
    stint_begin((const char *[]){"a", "b", "c"}[running]);
    pass(10);
    yield();
    pass(5);
    stint_end();
}

static NOINLINE void in_block(void) {
    STINT_ZONE("request");
    STINT_ITEMS(2);
    zone_of("parse", 3);
    pass(10 * (uint64_t)running);
    yield();
    STINT_ITEMS(1);
    zone_of("reply", 4);
    pass(1);
}

static NOINLINE void in_phase(void) {
    STINT_PHASE("phase");
    STINT_ZONE("first");
    pass(1);
    yield();
    pass(2);
    STINT_NEXT("second");
    STINT_COUNT("ops", 1);
    pass(4);
    yield();
    pass(8);
}

static void take_turns(char (*stacks)[STACK_BYTES], int turns) {
    void (*body)(void) = strstr(argument, "hand") ? by_hand : strstr(argument, "phase") ? in_phase : in_block;
    STINT_ZONE("scheduler");
    for (int i = 0; i < FIBERS; i++) {
        getcontext(&fibers[i]);
        fibers[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_BYTES};
        fibers[i].uc_link = &scheduler;
        makecontext(&fibers[i], body, 0);
    }
    for (int turn = 0; turn < (body == in_phase ? turns + 1 : turns); turn++) {
        for (running = 0; running < FIBERS; running++)
            switch_to(&scheduler, &fibers[running]);
        pass(100);
    }
}

static void cross(void) {
    take_turns(static_stacks, 2);
}

static void cross_within_the_stack(void) {
    char stacks[FIBERS][STACK_BYTES];
    take_turns(stacks, 2);
}

static void suspend(void) {
    suspends = 1;
    take_turns(static_stacks, 2);
}

static void never_resume(void) {
    suspends = 1;
    take_turns(static_stacks, 1);
}

static void *finish_elsewhere(void *token) {
    STINT_ZONE("worker");
    pass(1000);
    stint_resume(token);
    pass(7);
    STINT_END();
    return NULL;
}

static void move(void) {
    STINT_BEGIN("moved");
    pass(20);
    if (argument)
        stint_reset();
    void *token = stint_suspend();
    pass(500);
    CHECK(token && !stint_suspend());
    if (argument)
        stint_reset();
    run_thread(finish_elsewhere, token);
}

static NOINLINE void begin_in_large_frame(int number) {
    char name[1 << 15];
    snprintf(name, sizeof name, "step %d", number);
    stint_begin(name);
}

static NOINLINE void end_in_large_frame(void) {
    volatile char room[1 << 16];
    room[0] = 0;
    stint_end();
    pass((uint64_t)room[0]);
}

/* One stack, on which begins and ends lie far apart. */
static void distant_frames(void) {
    STINT_BEGIN("all");
    for (int i = 0; i < 6; i++) {
        begin_in_large_frame(1);
        pass(10);
        if (i % 2)
            end_in_large_frame();
        else
            STINT_END();
    }
    STINT_END();
}

static void next_while_paused(void) {
    for (int i = 0; i < 3; i++) {
        STINT_ZONE("block");
        pass(10);
        stint_enable(i != 1);
        STINT_NEXT("next");
        stint_enable(1);
    }
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        SCENARIO(cross), SCENARIO(cross_within_the_stack), SCENARIO(suspend),           SCENARIO(never_resume),
        SCENARIO(move),  SCENARIO(distant_frames),         SCENARIO(next_while_paused), {0}};
    return play(scenarios, argc, argv);
}
