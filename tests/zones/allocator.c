/* An allocator with zones, which libc calls at moments when a program's own code never runs. */
#include "scenario.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void __libc_free(void *memory);

__attribute__((visibility("default"))) void *malloc(size_t size) {
    STINT_ZONE("malloc");
    return __libc_malloc(size);
}

__attribute__((visibility("default"))) void free(void *memory) {
    STINT_ZONE("free");
    __libc_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)

static void *work(void *has_zone) {
    if (has_zone)
        zone_of("work", 1);
    return NULL;
}

static void threads(void) {
    for (int i = 0; i < 900; i++)
        run_thread(work, i % 3 ? &i : NULL);
}

int main(int argc, char **argv) {
    return play((const struct scenario[]){SCENARIO(threads), {0}}, argc, argv);
}
