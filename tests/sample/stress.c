/* Usage: stress SECONDS PLUGIN  Does at once all that holds a lock or changes the process. */
#include "program.h"

#include <dlfcn.h>
#include <spawn.h>

int throw_and_catch(void);

static char *again[2];
static const char *plugin;
static double end_ms;

static void allocate(void) {
    void *volatile blocks[64];
    for (size_t i = 0; i < COUNT(blocks); i++)
        blocks[i] = malloc(16 + i * i * 61);
    for (size_t i = 0; i < COUNT(blocks); i++)
        free(blocks[i]);
}

static void load(void) {
    void *library = dlopen(plugin, RTLD_NOW);
    CHECK(library);
    ((void (*)(double))dlsym(library, "enter"))(0.05);
    CHECK(dlclose(library) == 0);
}

static void throw(void) {
    CHECK(throw_and_catch());
}

static void fork_and_work(void) {
    pid_t child = fork();
    if (child == 0) {
        allocate();
        burn(0.3);
        _exit(0);
    }
    CHECK(status_of(child) == 0);
}

static void vfork_and_exec(void) {
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0) {
        execv(again[0], again);
        _exit(1);
    }
    CHECK(status_of(child) == 0);
}

/* A sample that outlived exec would kill a program that has no sampler. */
static void exec_without_sampler(void) {
    pid_t child = fork();
    if (child == 0) {
        burn(0.3);
        execve(again[0], again, (char *[]){NULL});
        _exit(1);
    }
    CHECK(status_of(child) == 0);
}

static void spawn(void) {
    pid_t child = 0;
    CHECK(posix_spawn(&child, again[0], NULL, NULL, again, environ) == 0 && status_of(child) == 0);
}

static void *live_briefly(void *unused) {
    allocate();
    return unused;
}

static void short_thread(void) {
    pthread_join(start_thread(live_briefly, NULL), NULL);
}

static void *repeat(void *scene) {
    long rounds = 0;
    for (; !rounds || ms_on(CLOCK_MONOTONIC) < end_ms; rounds++)
        ((struct scene *)scene)->play();
    printf("%s %ld\n", ((struct scene *)scene)->name, rounds);
    return NULL;
}

int main(int argc, char **argv) {
    static struct scene scenes[] = {SCENE(allocate),      SCENE(load),           SCENE(throw),
                                    SCENE(fork_and_work), SCENE(vfork_and_exec), SCENE(exec_without_sampler),
                                    SCENE(spawn),         SCENE(short_thread)};
    if (argc < 3) {
        burn(0.3);
        return 0;
    }
    again[0] = argv[0];
    plugin = argv[2];
    end_ms = ms_on(CLOCK_MONOTONIC) + 1e3 * strtod(argv[1], NULL);
    pthread_t threads[COUNT(scenes)];
    for (size_t i = 0; i < COUNT(scenes); i++)
        threads[i] = start_thread(repeat, &scenes[i]);
    for (size_t i = 0; i < COUNT(scenes); i++)
        pthread_join(threads[i], NULL);
    return 0;
}
