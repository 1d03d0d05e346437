/* A thread's registers, numbered as DWARF does, and where Linux saves them for a signal handler. */
#ifndef STINT_OS_SAMPLING_REGISTERS_H
#define STINT_OS_SAMPLING_REGISTERS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_RETURN = 16, REGISTER_COUNT = 17 };
#elif defined(__aarch64__)
enum { REGISTER_FP = 29, REGISTER_RETURN = 30, REGISTER_SP = 31, REGISTER_COUNT = 32 };
#endif

struct registers {
    uintptr_t pc;
    bool is_return; /* pc follows a call or a system call, and may be the start of another function */
    uint64_t known; /* a bit for each value */
    uintptr_t values[REGISTER_COUNT];
};

static inline bool register_is_known(const struct registers *registers, uint64_t number) {
    return number < REGISTER_COUNT && registers->known >> number & 1;
}

static inline void register_set(struct registers *registers, unsigned number, uintptr_t value) {
    registers->values[number] = value;
    registers->known |= UINT64_C(1) << number;
}

/* `context` is the third argument of a signal handler. */
static inline void registers_from_context(struct registers *registers, const void *context) {
    const mcontext_t *saved = &((const ucontext_t *)context)->uc_mcontext;
    registers->is_return = false;
    registers->known = (UINT64_C(1) << REGISTER_COUNT) - 1;
#if defined(__x86_64__)
    static const uint8_t places[REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                   REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                   REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        registers->values[i] = (uintptr_t)saved->gregs[places[i]];
    registers->pc = (uintptr_t)saved->gregs[REG_RIP];
#else
    for (size_t i = 0; i < REGISTER_SP; i++)
        registers->values[i] = saved->regs[i];
    registers->values[REGISTER_SP] = saved->sp;
    registers->pc = saved->pc;
#endif
}

/* Those that calls preserve, as they are here. They can be unwound for as long as the calling function runs. */
static inline __attribute__((always_inline)) void registers_capture(struct registers *registers) {
    registers->is_return = false;
    // clang-format off
#if defined(__x86_64__)
    registers->known = 1 << 3 | 1 << REGISTER_FP | 1 << REGISTER_SP | 0xf << 12;
    __asm__ volatile("mov %%rbx, 3*8(%2)\n mov %%rbp, 6*8(%2)\n mov %%rsp, 7*8(%2)\n mov %%r12, 12*8(%2)\n"
                     "mov %%r13, 13*8(%2)\n mov %%r14, 14*8(%2)\n mov %%r15, 15*8(%2)\n lea -1(%%rip), %0"
                     : "=a"(registers->pc), "=m"(registers->values) : "r"(registers->values));
#else
    registers->known = UINT64_C(0x1fff) << 19;
    __asm__ volatile("stp x19, x20, [%2, 19*8]\n stp x21, x22, [%2, 21*8]\n stp x23, x24, [%2, 23*8]\n"
                     "stp x25, x26, [%2, 25*8]\n stp x27, x28, [%2, 27*8]\n stp x29, x30, [%2, 29*8]\n"
                     "mov %0, sp\n str %0, [%2, 31*8]\n adr %0, ."
                     : "=&r"(registers->pc), "=m"(registers->values) : "r"(registers->values));
#endif
    // clang-format on
}

#if defined(__aarch64__)
/* A handler returns to these two instructions, which have no unwind information: mov x8, 139, and svc 0. */
#define SIGNAL_RETURN_CODE UINT64_C(0xd4000001d2801168)
/* From the stack pointer there to the saved registers, which the program counter follows. */
enum { SIGNAL_FRAME_REGISTERS = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs) };
#endif

#endif
