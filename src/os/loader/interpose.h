/* For a preloaded module that defines another library's functions, and passes the calls on. */
#ifndef STINT_OS_LOADER_INTERPOSE_H
#define STINT_OS_LOADER_INTERPOSE_H

#include <dlfcn.h>
#include <stdint.h>

/*
 * NEXT(name) is the function that this module stands in front of. It is looked up at the first call, which another
 * library's constructor may make before this module's has run.
 */
#define NEXT_ADDRESS(name)                                                       \
    ({                                                                           \
        static void *found;                                                      \
        if (__builtin_expect(!__atomic_load_n(&found, __ATOMIC_ACQUIRE), 0))     \
            __atomic_store_n(&found, dlsym(RTLD_NEXT, #name), __ATOMIC_RELEASE); \
        __atomic_load_n(&found, __ATOMIC_ACQUIRE);                               \
    })
#define NEXT(name) ((__typeof__(&(name)))NEXT_ADDRESS(name))

// NOLINTBEGIN(bugprone-macro-parentheses): it defines a function
/*
 * FORWARD(name, statements) defines a function that runs the statements, and then jumps to the address that they
 * return, with the stack as it was. They see the call's first arguments as a1 to a3. C cannot pass on a variable list
 * of arguments, nor the return address.
 */
#define FORWARD(name, ...)                                                                          \
    __attribute__((used, visibility("hidden"))) void *choose_##name(void *a1, void *a2, void *a3) { \
        (void)a1, (void)a2, (void)a3;                                                               \
        __VA_ARGS__;                                                                                \
    }                                                                                               \
    __asm__(".pushsection .text\n.balign 16\n.globl " #name "\n.type " #name ", %function\n" #name  \
            ":\n" CALL_AND_JUMP("choose_" #name) ".size " #name ", . - " #name "\n.popsection\n")
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
#if defined(__x86_64__)
#define CALL_AND_JUMP(chooser)                                                       \
    "endbr64\n push %rdi\n push %rsi\n push %rdx\n push %rcx\n push %r8\n push %r9\n push %rax\n" \
    "call " chooser "\n mov %rax, %r11\n"                                           \
    "pop %rax\n pop %r9\n pop %r8\n pop %rcx\n pop %rdx\n pop %rsi\n pop %rdi\n jmp *%r11\n"
#elif defined(__aarch64__)
#define CALL_AND_JUMP(chooser)                                                       \
    "hint 34\n stp x29, x30, [sp, -80]!\n stp x0, x1, [sp, 16]\n stp x2, x3, [sp, 32]\n"          \
    "stp x4, x5, [sp, 48]\n stp x6, x7, [sp, 64]\n bl " chooser "\n mov x16, x0\n"  \
    "ldp x0, x1, [sp, 16]\n ldp x2, x3, [sp, 32]\n ldp x4, x5, [sp, 48]\n"           \
    "ldp x6, x7, [sp, 64]\n ldp x29, x30, [sp], 80\n br x16\n"
#endif
// clang-format on

#endif
