#include "taps/calls/wrapper.h"

#include <stddef.h>

_Static_assert(sizeof(struct call_frame) == 512 && offsetof(struct call_frame, vectors) == 256 &&
                   offsetof(struct call_frame, registers) == 384 && offsetof(struct call_frame, callee) == 464 &&
                   offsetof(struct call_frame, target) == 472,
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

#define FRAME_RULES ".cfi_def_cfa_offset 512\n"
/* These moves leave the upper parts of the vector registers as they are. Other languages return more than C does. */
#define EACH_REGISTER(word, vector)                                                                      \
    ".set .Lat, 384\n .irp name, rdi, rsi, rdx, rcx, r8, r9, rax, r10\n" word "\n .set .Lat, .Lat + 8\n .endr\n" \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n" vector "\n .endr\n"
#define SAVE EACH_REGISTER("mov %\\name, .Lat(%rsp)", "movups %xmm\\n, 256 + 16 * \\n(%rsp)")
#define RESTORE EACH_REGISTER("mov .Lat(%rsp), %\\name", "movups 256 + 16 * \\n(%rsp), %xmm\\n")
#define END_FRAME "add $504, %rsp\n .cfi_def_cfa_offset 8\n"

FUNCTION(wrapper,
         "sub $504, %rsp\n" FRAME_RULES SAVE
         "mov %r11, 464(%rsp)\n mov %rsp, %rdi\n call call_enter\n test %al, %al\n" RESTORE "jz 1f\n"
         UNWINDABLE("call *472(%rsp)\n")
         SAVE "mov %rsp, %rdi\n call call_leave\n" RESTORE END_FRAME "ret\n"
         "1:\n" FRAME_RULES "mov 472(%rsp), %r11\n" END_FRAME "jmp *%r11\n");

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
#define FRAME_RULES ".cfi_def_cfa_offset 512\n .cfi_offset x29, -16\n .cfi_offset x30, -8\n"
/* x8 is where a large result goes, and x16 tells the loader which slot to bind. */
#define EACH_REGISTER(move)                                                                              \
    move " x0, x1, [sp, 384]\n" move " x2, x3, [sp, 400]\n" move " x4, x5, [sp, 416]\n"                   \
    move " x6, x7, [sp, 432]\n" move " x8, x16, [sp, 448]\n" move " q0, q1, [sp, 256]\n"                  \
    move " q2, q3, [sp, 288]\n" move " q4, q5, [sp, 320]\n" move " q6, q7, [sp, 352]\n"
#define END_FRAME                                                                                        \
    "ldp x29, x30, [sp, 496]\n add sp, sp, 512\n .cfi_def_cfa_offset 0\n .cfi_restore x29\n .cfi_restore x30\n"

FUNCTION(wrapper,
         "sub sp, sp, 512\n .cfi_def_cfa_offset 512\n stp x29, x30, [sp, 496]\n" FRAME_RULES "add x29, sp, 496\n"
         EACH_REGISTER("stp") "str x17, [sp, 464]\n mov x0, sp\n bl call_enter\n tst w0, 255\n"
         EACH_REGISTER("ldp") "ldr x17, [sp, 472]\n b.eq 1f\n"
         UNWINDABLE("blr x17\n")
         EACH_REGISTER("stp") "mov x0, sp\n bl call_leave\n" EACH_REGISTER("ldp") END_FRAME "ret\n"
         "1:\n" FRAME_RULES END_FRAME "br x17\n");
// clang-format on

/* The wrapper has saved all that the usual convention passes. */
bool wrapper_keep_registers(struct call_frame *frame, bool (*work)(struct call_frame *frame)) {
    return work(frame);
}

void wrapper_start(void) {
}

#endif
