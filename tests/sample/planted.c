/* Spends CPU time in known places, and prints NAME MILLISECONDS for what it has measured itself. */
#include "program.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stint/stint.h>
#include <sys/resource.h>

#define MEASURED(call)                                 \
    do {                                               \
        double start_ = cpu_ms();                      \
        call();                                        \
        printf("%s %.3f\n", #call, cpu_ms() - start_); \
    } while (0)

FRAME void large(void) {
    burn(180);
}

FRAME void small(void) {
    burn(60);
}

FRAME void in_kernel(void) {
    static char buffer[1 << 20];
    int file = open("/dev/zero", O_RDONLY);
    FOR_CPU_MS(120)
        CHECK(read(file, buffer, sizeof buffer) > 0);
}

static void shares(void) {
    MEASURED(large);
    MEASURED(in_kernel);
    MEASURED(small);
}

static void *work_in_thread(void *unused) {
    MEASURED(small);
    return unused;
}

static void only_small(void) {
    MEASURED(small);
}

static void *fork_from_thread(void *unused) {
    pid_t child = fork();
    if (child == 0) {
        MEASURED(large);
        exit(0);
    }
    CHECK(status_of(child) == 0);
    return unused;
}

static void family(void) {
    MEASURED(small);
    pthread_join(start_thread(work_in_thread, NULL), NULL);
    pthread_join(start_thread(fork_from_thread, NULL), NULL);
    pid_t child = fork();
    if (child == 0)
        exec_scene("only_small");
    CHECK(status_of(child) == 0);
}

static void last_link(void) {
    MEASURED(small);
    printf("process %.3f\n", ms_on(CLOCK_PROCESS_CPUTIME_ID));
}

static void middle_link(void) {
    MEASURED(large);
    exec_scene("last_link");
}

static void chain(void) {
    MEASURED(small);
    exec_scene("middle_link");
}

static void *exec_in_thread(void *unused) {
    middle_link();
    return unused;
}

static void chain_through_thread(void) {
    MEASURED(small);
    pthread_join(start_thread(exec_in_thread, NULL), NULL);
}

FRAME void *brief(void *total_ms) {
    burn(0.3);
    *(double *)total_ms += cpu_ms();
    return NULL;
}

static void short_threads(void) {
    double total_ms = 0;
    for (int i = 0; i < 1000; i++)
        pthread_join(start_thread(brief, &total_ms), NULL);
    printf("brief %.3f\nprocess %.3f\n", total_ms, ms_on(CLOCK_PROCESS_CPUTIME_ID));
}

static void plugins(void) {
    for (int i = 0; i < 4; i++) {
        void *library = dlopen(arguments[2 + i % 2], RTLD_NOW);
        CHECK(library);
        double start = cpu_ms();
        ((void (*)(double))dlsym(library, "enter"))(i % 2 ? 80 : 40);
        printf("%s_work %.3f\n", i % 2 ? "other" : "first", cpu_ms() - start);
        CHECK(dlclose(library) == 0);
    }
}

FRAME void odd(unsigned long path, int depth);

/* Each path through these is another stack. */
FRAME void even(unsigned long path, int depth) {
    if (depth == 0)
        burn(0.05);
    else
        (path % 2 ? odd : even)(path / 2, depth - 1);
}

FRAME void odd(unsigned long path, int depth) {
    (path % 2 ? odd : even)(path / 2, depth - (depth > 0));
}

/* What is resident of the arena, which has no file on a disk, and of the program's own. */
static double resident_kib(void) {
    FILE *status = fopen("/proc/self/status", "r");
    double total = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "RssAnon:", 8) == 0 || strncmp(line, "RssShmem:", 9) == 0)
            total += strtod(strchr(line, ':') + 1, NULL);
    fclose(status);
    return total;
}

static void recursion(void) {
    double before = 0;
    for (int round = 0; round < 2; round++) {
        before = resident_kib();
        for (double end = cpu_ms() + 150; cpu_ms() < end;)
            even((unsigned long)random() << 31 ^ (unsigned long)random(), 60);
    }
    printf("growth %.0f\n", resident_kib() - before);
}

FRAME void forgotten(void) {
    burn(100);
    usleep(200000);
}

static void *forget_in_thread(void *unused) {
    forgotten();
    return unused;
}

static void since(double start) {
    printf("life %.3f\n", ms_on(CLOCK_MONOTONIC) - start);
}

static void reset(void) {
    pthread_t thread = start_thread(forget_in_thread, NULL);
    forgotten();
    pthread_join(thread, NULL);
    double start = ms_on(CLOCK_MONOTONIC);
    stint_reset();
    MEASURED(small);
    usleep(50000);
    since(start);
}

static void pause_recording(void) {
    MEASURED(small);
    stint_enable(0);
    forgotten();
    stint_enable(1);
    MEASURED(small);
}

static uint64_t fake_ns;

static uint64_t read_fake_clock(void) {
    return fake_ns;
}

static void fake_clock(void) {
    CHECK(stint_set_clock(read_fake_clock) == 0);
    STINT_ZONE("zone");
    MEASURED(small);
    fake_ns += 5000000000;
}

int main(int argc, char **argv) {
    (void)argc;
    static const struct scene scenes[] = {
        SCENE(shares),    SCENE(only_small),           SCENE(family),        SCENE(chain),   SCENE(middle_link),
        SCENE(last_link), SCENE(chain_through_thread), SCENE(short_threads), SCENE(plugins), SCENE(recursion),
        SCENE(reset),     SCENE(pause_recording),      SCENE(fake_clock),
    };
    return play(scenes, COUNT(scenes), argv);
}
