#include "os/loader/jump_buffer.h"

#include <setjmp.h>
#include <stdbool.h>

/* glibc mixes the stack pointer with a secret of the process, and on x86-64 then rotates it. */
static uintptr_t mixed_stack_pointer(const void *buffer) {
#ifdef __aarch64__
    return ((const uintptr_t *)buffer)[13];
#else
    uintptr_t word = ((const uintptr_t *)buffer)[6];
    return word >> 17 | word << 47;
#endif
}

__attribute__((noinline)) static uintptr_t callers_stack_pointer(void) {
    __asm__ volatile("");
    return (uintptr_t)__builtin_dwarf_cfa();
}

__attribute__((noinline)) static uintptr_t find_secret(void) {
    jmp_buf own;
    _setjmp(own);
    return mixed_stack_pointer(own) ^ callers_stack_pointer();
}

/* If the layout is as assumed, the secret is the same at any depth. */
__attribute__((noinline)) static bool is_secret(uintptr_t secret) {
    volatile char deeper[80] = {0};
    return find_secret() == secret && !deeper[0];
}

uintptr_t jump_buffer_stack_pointer(const void *buffer) {
    uintptr_t secret = find_secret();
    return is_secret(secret) ? mixed_stack_pointer(buffer) ^ secret : 0;
}
