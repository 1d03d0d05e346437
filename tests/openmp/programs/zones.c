/* The user's own zones in, around and across OpenMP's constructs. */
#include <stint/stint.h>

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void step(void) {
    STINT_ZONE("step");
#pragma omp parallel num_threads(3)
    {
        STINT_ZONE("inside");
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 12; i++) {
            STINT_ZONE("cell");
            usleep(1000);
        }
    }
}

static void items(void) {
    {
        STINT_ZONE("outer");
#pragma omp parallel for schedule(dynamic) num_threads(2)
        for (int i = 0; i < 4; i++) {
            STINT_ITEMS(1000);
            STINT_ZONE("inner");
#pragma omp critical
            STINT_ITEMS(7);
        }
    }
#pragma omp single nowait
    usleep(1000);
    step();
}

static void crossing(void) {
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 2; round++) {
#pragma omp master
        STINT_BEGIN("timed by master");
#pragma omp barrier
        usleep(10000);
#pragma omp master
        STINT_END();
        STINT_BEGIN("until inside");
#pragma omp critical
        STINT_END();
        {
            STINT_ZONE("around single");
#pragma omp single nowait
            usleep(1000);
        }
#pragma omp barrier
    }
}

static void divide(int depth) {
    STINT_FUNCTION();
    if (depth == 0)
        return;
#pragma omp task
    divide(depth - 1);
#pragma omp task
    divide(depth - 1);
#pragma omp taskwait
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Prints the longest that the child can have lived. */
static void fork_after_reset(void) {
    stint_reset();
    usleep(100000);
    double start = seconds();
    if (fork() == 0) {
#pragma omp parallel num_threads(2)
        usleep(1000);
        return;
    }
    wait(NULL);
    printf("%f\n", seconds() - start);
}

/* The tap has these names too. */
static void namesakes(void) {
    STINT_ZONE("omp barrier");
    STINT_COUNT("omp_loops", 1000);
    step();
#pragma omp parallel num_threads(2)
    { STINT_ZONE("omp overhead"); }
}

static void untied(void) {
#pragma omp parallel num_threads(3)
#pragma omp single
    for (int i = 0; i < 6; i++) {
#pragma omp task untied
        {
            STINT_ZONE("whole");
            usleep(5000);
#pragma omp task
            { STINT_ZONE("child"); }
#pragma omp taskwait
            usleep(5000);
        }
    }
}

static void exit_in_smaller_team(void) {
    step();
#pragma omp parallel num_threads(2)
#pragma omp master
    exit(0);
}

int main(int argc, char **argv) {
    const char *scene = argc > 1 ? argv[1] : "";
    if (strcmp(scene, "crossing") == 0) {
        crossing();
    } else if (strcmp(scene, "namesakes") == 0) {
        namesakes();
    } else if (strcmp(scene, "items") == 0) {
        items();
    } else if (strcmp(scene, "untied") == 0) {
        untied();
    } else if (strcmp(scene, "exit") == 0) {
        exit_in_smaller_team();
    } else if (strcmp(scene, "fork") == 0) {
        fork_after_reset();
    } else if (strcmp(scene, "divide") == 0) {
#pragma omp parallel num_threads(2)
#pragma omp single
        divide(10);
    } else {
        stint_enable(strcmp(scene, "pause") != 0);
        step();
        stint_enable(1);
        if (strcmp(scene, "reset") == 0)
            stint_reset();
        step();
    }
    return 0;
}
