#include "taps/calls/wrapper.h"

#include <stddef.h>

_Static_assert(sizeof(struct call_frame) == 384 && offsetof(struct call_frame, registers) == 256 &&
                   offsetof(struct call_frame, callee) == 336 && offsetof(struct call_frame, target) == 344,
               "the assembly has these numbers");

// clang-format off
#define FUNCTION(name, code)                                                                             \
    __asm__(".pushsection .text\n.balign 64\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" \
            #name ":\n.cfi_startproc\n" code ".cfi_endproc\n.size " #name ", . - " #name "\n.popsection\n")

/* The call has an unwind table to itself, so that only an exception from the function reaches call_unwind. */
#define NEXT_TABLE ".cfi_endproc\n.cfi_startproc\n" FRAME_RULES
#define UNWINDABLE(call) NEXT_TABLE ".cfi_personality 0x1b, call_unwind\n" call NEXT_TABLE

#if defined(__x86_64__)

#include <cpuid.h>

#define FRAME_RULES ".cfi_def_cfa_offset 384\n"
#define EACH(names, move) ".set .Lat, 256\n .irp name, " names "\n" move "\n .set .Lat, .Lat + 8\n .endr\n"
#define SAVE(names) EACH(names, "mov %\\name, .Lat(%rsp)")
#define RESTORE(names) EACH(names, "mov .Lat(%rsp), %\\name")
#define ARGUMENTS "rdi, rsi, rdx, rcx, r8, r9, rax, r10"
/* Other languages than C return results in the second two. */
#define RESULTS "rax, rdx, rcx, r8"
#define END_FRAME "add $376, %rsp\n .cfi_def_cfa_offset 8\n"

FUNCTION(wrapper,
         "sub $376, %rsp\n" FRAME_RULES SAVE(ARGUMENTS)
         "mov %r11, 336(%rsp)\n mov %rsp, %rdi\n call call_enter\n test %al, %al\n" RESTORE(ARGUMENTS) "jz 1f\n"
         UNWINDABLE("call *344(%rsp)\n")
         SAVE(RESULTS) "mov %rsp, %rdi\n call call_leave\n" RESTORE(RESULTS) END_FRAME "ret\n"
         "1:\n" FRAME_RULES "mov 344(%rsp), %r11\n" END_FRAME "jmp *%r11\n");

/* What XSAVE needs for the x87 stack, and for the first 16 vector registers at any width. 0 where there is only FXSAVE. */
__attribute__((used, visibility("hidden"))) size_t wrapper_state_bytes;

/* XRSTOR wants the header, 512 bytes in, cleared beforehand. C code expects the x87 stack to be empty. */
FUNCTION(wrapper_keep_registers,
         "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
         "mov wrapper_state_bytes(%rip), %rax\n test %rax, %rax\n jz 1f\n"
         "sub %rax, %rsp\n and $-64, %rsp\n xor %edx, %edx\n"
         ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n mov %rdx, 512 + 8 * \\n(%rsp)\n .endr\n"
         "mov $0x47, %eax\n xsave64 (%rsp)\n emms\n call *%rsi\n"
         "mov %eax, %ecx\n mov $0x47, %eax\n xor %edx, %edx\n xrstor64 (%rsp)\n mov %ecx, %eax\n jmp 2f\n"
         "1: sub $512, %rsp\n and $-64, %rsp\n fxsave64 (%rsp)\n emms\n call *%rsi\n fxrstor64 (%rsp)\n"
         "2: leave\n .cfi_def_cfa %rsp, 8\n ret\n");
// clang-format on

void wrapper_start(void) {
    enum { STATE_LEAF = 0xd, AVX_STATE = 2, AVX_512_STATE = 6, BYTES_WITH_HEADER = 576 };
    unsigned size = 0, offset = 0, features = 0, unused = 0;
    if (!__get_cpuid(1, &unused, &unused, &features, &unused) || !(features & bit_OSXSAVE))
        return;
    wrapper_state_bytes = BYTES_WITH_HEADER;
    for (unsigned state = AVX_STATE; state <= AVX_512_STATE; state += AVX_512_STATE - AVX_STATE)
        if (__get_cpuid_count(STATE_LEAF, state, &size, &offset, &unused, &unused) && size)
            wrapper_state_bytes = offset + size;
}

#elif defined(__aarch64__)

// clang-format off
#define FRAME_RULES ".cfi_def_cfa_offset 384\n .cfi_offset x29, -16\n .cfi_offset x30, -8\n"
/* x8 is where a large result goes, and x16 tells the loader which slot to bind. */
#define EACH_WORD(move)                                                                                  \
    move " x0, x1, [sp, 256]\n" move " x2, x3, [sp, 272]\n" move " x4, x5, [sp, 288]\n"                   \
    move " x6, x7, [sp, 304]\n" move " x8, x16, [sp, 320]\n"
#define EACH_VECTOR(move)                                                                                \
    move " q0, q1, [sp, 16]\n" move " q2, q3, [sp, 48]\n" move " q4, q5, [sp, 80]\n" move " q6, q7, [sp, 112]\n"
#define END_FRAME                                                                                        \
    "ldp x29, x30, [sp, 368]\n add sp, sp, 384\n .cfi_def_cfa_offset 0\n .cfi_restore x29\n .cfi_restore x30\n"

FUNCTION(wrapper,
         "sub sp, sp, 384\n .cfi_def_cfa_offset 384\n stp x29, x30, [sp, 368]\n" FRAME_RULES "add x29, sp, 368\n"
         EACH_WORD("stp") "str x17, [sp, 336]\n mov x0, sp\n bl call_enter\n tst w0, 255\n"
         EACH_WORD("ldp") "ldr x17, [sp, 344]\n b.eq 1f\n"
         UNWINDABLE("blr x17\n")
         EACH_WORD("stp") "mov x0, sp\n bl call_leave\n" EACH_WORD("ldp") END_FRAME "ret\n"
         "1:\n" FRAME_RULES END_FRAME "br x17\n");

FUNCTION(wrapper_keep_registers,
         "stp x29, x30, [sp, -144]!\n .cfi_def_cfa_offset 144\n .cfi_offset x29, -144\n .cfi_offset x30, -136\n"
         "mov x29, sp\n" EACH_VECTOR("stp") "blr x1\n" EACH_VECTOR("ldp")
         "ldp x29, x30, [sp], 144\n .cfi_def_cfa_offset 0\n .cfi_restore x29\n .cfi_restore x30\n ret\n");
// clang-format on

void wrapper_start(void) {
}

#endif
