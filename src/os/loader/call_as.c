#include "os/loader/call_as.h"

#include "os/loader/images.h"

#include <string.h>

struct return_code {
    const char *bytes;
    size_t size;
};

// clang-format off
#define DEFINE_CALL_AS(code)                                                                                   \
    __asm__(".pushsection .text\n.balign 16\n.globl call_as\n.hidden call_as\n.type call_as, %function\n"      \
            "call_as:\n.cfi_startproc\n" code ".cfi_endproc\n.size call_as, . - call_as\n.popsection\n")
#if defined(__x86_64__)
/* ret. The stack gets this function's end, and then that code, which also keeps it aligned. */
static const struct return_code return_codes[] = {{"\xc3", 1}};
enum { INSTRUCTION_STEP = 1 };
DEFINE_CALL_AS("call 1f\n ret\n 1: .cfi_def_cfa_offset 16\n push %r8\n .cfi_def_cfa_offset 24\n jmp *%rcx\n");
#elif defined(__aarch64__)
/* ldp x29, x30, [sp], 16, then maybe autiasp, and ret. If the second is no branch, the address has to be signed. */
static const struct return_code return_codes[] = {{"\xfd\x7b\xc1\xa8" "\xc0\x03\x5f\xd6", 8},
                                                  {"\xfd\x7b\xc1\xa8" "\xbf\x23\x03\xd5" "\xc0\x03\x5f\xd6", 12}};
enum { INSTRUCTION_STEP = 4 };
DEFINE_CALL_AS("ldr w16, [x4, 4]\n tbnz w16, 25, 1f\n hint 25\n"
               "1: stp x29, x30, [sp, -16]!\n .cfi_def_cfa_offset 16\n .cfi_undefined x30\n"
               "mov x17, x3\n mov x30, x4\n mov x16, x5\n br x17\n");
#endif
// clang-format on

static const void *find_ending_at(struct image_part code, size_t end) {
    for (size_t i = 0; i < sizeof return_codes / sizeof *return_codes; i++) {
        struct return_code wanted = return_codes[i];
        if (end >= wanted.size && memcmp(code.start + end - wanted.size, wanted.bytes, wanted.size) == 0)
            return code.start + end - wanted.size;
    }
    return NULL;
}

/* The last is usually that of _fini, which has no unwind table, so an unwinder stops there and is not misled. */
const void *call_as_find_return(const struct link_map *module) {
    const void *found = NULL;
    size_t cursor = 0;
    for (struct image_part code; !found && image_next_code(module, &cursor, &code);)
        for (size_t end = code.size / INSTRUCTION_STEP * INSTRUCTION_STEP; !found && end; end -= INSTRUCTION_STEP)
            found = find_ending_at(code, end);
    return found;
}
