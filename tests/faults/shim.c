/*
 * Preloaded, it makes things go wrong in the program named FAULT_PROGRAM, and not in those that it starts.
 *
 *   FAULT_ALLOCATION=N   the Nth allocation fails; with N+, so do all after it
 *   FAULT_WRITE=N        SIGKILL comes halfway through the Nth write to a regular file
 *   FAULT_COUNTS=FILE    gets the number of allocations and of such writes
 */
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static bool is_chosen, keeps_failing;
static long allocations, writes, failing_allocation, fatal_write;

__attribute__((constructor)) static void read_orders(void) {
    const char *program = getenv("FAULT_PROGRAM"), *allocation = getenv("FAULT_ALLOCATION");
    const char *write = getenv("FAULT_WRITE");
    failing_allocation = allocation ? atol(allocation) : 0;
    keeps_failing = allocation && strchr(allocation, '+');
    fatal_write = write ? atol(write) : 0;
    is_chosen = program && strcmp(program, program_invocation_short_name) == 0;
}

__attribute__((destructor)) static void tell_counts(void) {
    const char *path = is_chosen ? getenv("FAULT_COUNTS") : NULL;
    is_chosen = false;
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%ld %ld\n", allocations, writes);
        fclose(file);
    }
}

static bool allocation_fails(void) {
    long number = is_chosen ? __atomic_add_fetch(&allocations, 1, __ATOMIC_RELAXED) : 0;
    if (!number || (number != failing_allocation && !(keeps_failing && number > failing_allocation)))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return allocation_fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    return allocation_fails() ? NULL : __libc_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return allocation_fails() ? NULL : __libc_memalign(alignment, size);
}

static void die_if_due(int descriptor, const void *bytes, size_t length) {
    struct stat status;
    if (!is_chosen || fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        __atomic_add_fetch(&writes, 1, __ATOMIC_RELAXED) != fatal_write)
        return;
    syscall(SYS_write, descriptor, bytes, length / 2);
    raise(SIGKILL);
}

ssize_t write(int descriptor, const void *bytes, size_t length) {
    die_if_due(descriptor, bytes, length);
    return syscall(SYS_write, descriptor, bytes, length);
}

/* Inside libc, stdio does not go through the function above. */
size_t fwrite(const void *bytes, size_t size, size_t count, FILE *stream) {
    die_if_due(fileno(stream), bytes, size * count);
    flockfile(stream);
    size_t written = fwrite_unlocked(bytes, size, count, stream);
    funlockfile(stream);
    return written;
}
