#include "os/loader/call_as.h"

#include "os/loader/images.h"

#include <string.h>

// clang-format off
#define DEFINE_CALL_AS(code)                                                                                   \
    __asm__(".pushsection .text\n.balign 16\n.globl call_as\n.hidden call_as\n.type call_as, %function\n"      \
            "call_as:\n.cfi_startproc\n" code ".cfi_endproc\n.size call_as, . - call_as\n.popsection\n")
#if defined(__x86_64__)
/* ret. The stack gets this function's end, and then that code, which also keeps it aligned. */
static const uint8_t return_code[] = {0xc3};
DEFINE_CALL_AS("call 1f\n ret\n 1: .cfi_def_cfa_offset 16\n push %r8\n .cfi_def_cfa_offset 24\n jmp *%rcx\n");
#elif defined(__aarch64__)
/* ldp x29, x30, [sp], 16, and ret. */
static const uint32_t return_code[] = {0xa8c17bfd, 0xd65f03c0};
DEFINE_CALL_AS("stp x29, x30, [sp, -16]!\n .cfi_def_cfa_offset 16\n .cfi_offset x29, -16\n .cfi_offset x30, -8\n"
               "mov x17, x3\n mov x30, x4\n mov x16, x5\n br x17\n");
#endif
// clang-format on

/* The last is usually that of _fini, which has no unwind table, so an unwinder stops there and is not misled. */
const void *call_as_find_return(const struct link_map *module) {
    size_t cursor = 0, step = sizeof *return_code;
    for (struct image_part code; image_next_code(module, &cursor, &code);)
        for (size_t end = code.size / step * step; end >= sizeof return_code; end -= step)
            if (memcmp(code.start + end - sizeof return_code, return_code, sizeof return_code) == 0)
                return code.start + end - sizeof return_code;
    return NULL;
}
