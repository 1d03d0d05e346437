// A library with operators of its own, for a program in C to load.
#include <cstdlib>

static int calls;

void *operator new(size_t size) {
    calls++;
    return malloc(size);
}

void operator delete(void *block) noexcept {
    calls++;
    free(block);
}

void operator delete(void *block, size_t) noexcept {
    calls++;
    free(block);
}

static __attribute__((noinline)) void NAME() {
    int *volatile number = new int;
    delete number;
} // NOLINT(clang-analyzer-unix.Malloc): the operator above frees it

extern "C" __attribute__((visibility("default"))) int run() {
    calls = 0;
    NAME();
    __asm__ volatile("" : : : "memory");
    return calls;
}
