#include "os/loader/load_time.h"

#include <sys/syscall.h>
#include <time.h>

static struct timespec loaded;

static uint64_t give_load_ns(void) {
    return (uint64_t)loaded.tv_sec * 1000000000 + (uint64_t)loaded.tv_nsec;
}

/* The loader calls it as it relocates. The program may have a clock_gettime of its own, which cannot run yet. */
__attribute__((used, no_sanitize("address", "thread", "undefined"))) static uint64_t (*note_load_time(void))(void) {
#if defined(__x86_64__)
    long call = SYS_clock_gettime;
    __asm__ volatile("syscall" : "+a"(call) : "D"(CLOCK_MONOTONIC), "S"(&loaded) : "rcx", "r11", "memory");
#elif defined(__aarch64__)
    register long call __asm__("x8") = SYS_clock_gettime, clock __asm__("x0") = CLOCK_MONOTONIC;
    register struct timespec *result __asm__("x1") = &loaded;
    __asm__ volatile("svc 0" : "+r"(clock) : "r"(call), "r"(result) : "memory");
#endif
    return give_load_ns;
}

static uint64_t load_ns(void) __attribute__((ifunc("note_load_time")));

uint64_t module_load_ns(void) {
    return load_ns();
}
