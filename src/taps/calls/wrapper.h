/*
 * The code that stands between a caller and a library's function. It leaves the return address alone: it has a frame
 * and an unwind table of its own, with a copy of the arguments on the stack, and calls the function from there.
 */
#ifndef STINT_TAPS_CALLS_WRAPPER_H
#define STINT_TAPS_CALLS_WRAPPER_H

#include <stdbool.h>
#include <stdint.h>
#include <unwind.h>

enum { STACK_ARGUMENT_BYTES = 256 };
/* Where `registers` has x16, on AArch64. */
enum { SLOT_REGISTER = 9 };

/* The caller's arguments follow it. Its size is a multiple of 64, so their copy is aligned as they are. */
struct call_frame {
    char arguments[STACK_ARGUMENT_BYTES];
    uintptr_t registers[10]; /* the arguments first, in their order */
    struct callee *callee;
    const void *target; /* where the call goes on to */
    uintptr_t unused[3];
    const void *returns_to;
};

/* It borrows a vector register that carries no argument. */
static inline __attribute__((always_inline)) void wrapper_copy_arguments(struct call_frame *frame) {
    // clang-format off
#if defined(__x86_64__)
#define COPY_PIECE "movups %c1 + .Lat(%0), %%xmm15\n movups %%xmm15, .Lat(%0)\n"
#elif defined(__aarch64__)
#define COPY_PIECE "ldr q31, [%0, %c1 + .Lat]\n str q31, [%0, .Lat]\n"
#endif
    __asm__ volatile(".set .Lat, 0\n .rept %c2\n" COPY_PIECE ".set .Lat, .Lat + 16\n .endr"
                     : : "r"(frame), "i"(sizeof *frame), "i"(STACK_ARGUMENT_BYTES / 16) : "memory");
    // clang-format on
}

#pragma GCC visibility push(hidden)

/* A stub jumps here, with its callee in the scratch register. */
extern const char wrapper[];

/* Runs a slow path, which may use any register. The wrapper itself saves only the general ones. */
bool wrapper_keep_registers(struct call_frame *frame, bool (*work)(struct call_frame *frame));
/* Before the first use of either. */
void wrapper_start(void);

/*
 * The wrapper calls these three. The first sets the target. If it gives false, the wrapper gives up its frame and jumps
 * there. Otherwise the second is called as the function returns, or the third as an exception leaves it.
 */
bool call_enter(struct call_frame *frame);
void call_leave(struct call_frame *frame);
_Unwind_Reason_Code call_unwind(int version, _Unwind_Action actions);

#pragma GCC visibility pop

#endif
