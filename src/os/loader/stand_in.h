/*
 * For a preloaded module that stands in for many functions of one library, and chooses at each call where it goes.
 * Their arguments must all be integers or pointers.
 */
#ifndef STINT_OS_LOADER_STAND_IN_H
#define STINT_OS_LOADER_STAND_IN_H

#include "os/loader/interpose.h"

#include <stdbool.h>

typedef void *symbol_finder(void *library, const char *symbol);

/* The C library's dlsym, for a module that defines its own. A sanitizer may call it before it has started. */
symbol_finder *stand_in_real_dlsym(void);
/* Whether a script has preloaded the C library before this module. No call of its functions comes here then. */
static inline bool stand_in_follows_libc(void) {
    return !stand_in_real_dlsym();
}

/* The first loaded library that has this version of a symbol, or NULL. It is never unloaded afterwards. */
void *stand_in_find_library(const char *symbol, const char *version);

enum { STAND_IN_SIZE = 16 };

// clang-format off
#if defined(__x86_64__)
#define STAND_IN_ENTER "endbr64\n mov $.Lstand_in_index, %r11d\n jmp .Lstand_in\n"
#define STAND_IN_ASK(route) "mov %r11d, %edi\n jmp " route "\n"
#elif defined(__aarch64__)
#define STAND_IN_ENTER "hint 34\n mov x17, .Lstand_in_index\n b .Lstand_in\n"
#define STAND_IN_ASK(route) "mov x0, x17\n b " route "\n"
#endif

/*
 * It is not the default version, so it takes only the calls of code that was linked with the real library. Neither
 * dlsym nor a weak reference finds it, and it hides no variable of the same name.
 */
#define STAND_IN(name, version)                                                             \
    ".balign 16\n.globl \"" #name "@" version "\"\n.type \"" #name "@" version "\", %function\n" \
    "\"" #name "@" version "\":\n" STAND_IN_ENTER ".set .Lstand_in_index, .Lstand_in_index + 1\n"

/*
 * `functions` is a row of STAND_IN(). They lie STAND_IN_SIZE bytes apart from `first` on, and each jumps to the address
 * that `void *route(unsigned index)` gives, with the stack as it was.
 */
#define DEFINE_STAND_INS(first, route, functions)                                           \
    __asm__(".pushsection .text\n.set .Lstand_in_index, 0\n.balign 16\n"                     \
            ".globl " #first "\n.hidden " #first "\n" #first ":\n" functions                 \
            ".Lstand_in:\n" CALL_AND_JUMP(".Lstand_in_ask") ".Lstand_in_ask:\n" STAND_IN_ASK(#route) ".popsection\n")

/*
 * Defines dlsym, which jumps to what `symbol_finder *choose(void *library, const char *symbol)` gives. A call would
 * not do, since RTLD_NEXT goes by the return address.
 */
#define DEFINE_DLSYM(choose)                                                                \
    __asm__(".pushsection .text\n.balign 16\n.globl dlsym\n.type dlsym, %function\ndlsym:\n" \
            CALL_AND_JUMP(#choose) ".size dlsym, . - dlsym\n.popsection\n")
// clang-format on

#endif
