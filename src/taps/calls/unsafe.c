#include "taps/calls/unsafe.h"

#include "base/memory.h"
#include "os/loader/modules.h"
#include "taps/calls/choice.h"
#include "taps/calls/wrapper.h"
#include "unwind/rules.h"

#define LOOKS_AT_CALLER "looks at who called it"

static const struct {
    const char *symbols, *reason;
} known[] = {
    {"setjmp _setjmp sigsetjmp __sigsetjmp getcontext vfork __vfork", "may return twice"},
    {"longjmp _longjmp siglongjmp __longjmp_chk setcontext _exit _Exit quick_exit __libc_start_main execl execle "
     "execlp "
     "execv execve execveat execvp execvpe fexecve",
     "does not return"},
    {"swapcontext jump_fcontext ontop_fcontext __morestack*", "switches stacks"},
    {"clone __clone _Fork syscall", "may start a process or thread that the C library does not know of"},
    {"dlopen dlmopen dlsym dlvsym dl_iterate_phdr backtrace mcount _mcount __fentry__ _dl_mcount* unw_* __unw_* "
     "_Ux86_64_* "
     "_Uaarch64_* _ULx86_64_* _ULaarch64_* __asan_* __hwasan_* __msan_* __tsan_* __ubsan_* __sanitizer_*",
     LOOKS_AT_CALLER},
    {"_Unwind_* __gxx_personality_v0 __gcc_personality_v0", "is part of the unwinding of stacks"},
    {"__tls_get_addr", "is part of the use of a thread's variables"},
};

/* An instruction that reads the stack, or takes an address in it, by way of a register. */
struct stack_access {
    bool exists;
    bool is_word; /* it loads a whole word */
    uint8_t base;
    int64_t offset;
};

#if defined(__x86_64__)

enum { INSTRUCTION_STEP = 1 };

static bool is_rex(uint8_t byte) {
    return (byte & 0xf0) == 0x40;
}

/* mov, lea, movsxd and fld, push, and the plain loads of SSE. A REX prefix with its lowest bit means r12 or r13. */
static struct stack_access access_at(const uint8_t *code, const uint8_t *start) {
    uint8_t before = code > start ? code[-1] : 0;
    bool is_sse = code[0] == 0x0f && (code[1] == 0x10 || code[1] == 0x28 || code[1] == 0x6f);
    const uint8_t *operand = code + 1 + is_sse;
    bool is_push = code[0] == 0xff && (*operand & 0x38) == 0x30;
    bool is_wide = is_rex(before) && before & 8;
    if (!(is_sse || is_push || code[0] == 0x8b || code[0] == 0xdb ||
          (is_wide && (code[0] == 0x8d || code[0] == 0x63))) ||
        (is_rex(before) && before & 3))
        return (struct stack_access){0};
    unsigned mode = *operand >> 6;
    bool uses_sp = mode < 3 && (*operand & 7) == 4 && operand[1] == 0x24;
    bool uses_fp = (mode == 1 || mode == 2) && (*operand & 7) == 5;
    int32_t offset = mode == 1 ? (int8_t)operand[1 + uses_sp] : 0;
    if (mode == 2)
        memcpy(&offset, operand + 1 + uses_sp, sizeof offset);
    return (struct stack_access){uses_sp || uses_fp, is_push || (is_wide && code[0] == 0x8b),
                                 uses_sp ? REGISTER_SP : REGISTER_FP, offset};
}

/* sub $N, %rsp */
static bool makes_frame(const uint8_t *code) {
    return code[0] == 0x48 && (code[1] == 0x81 || code[1] == 0x83) && code[2] == 0xec;
}

static bool takes_return_address(const uint8_t *code) {
    (void)code;
    return false;
}

static bool is_frameless(const struct rule *cfa) {
    return cfa->base == REGISTER_SP && cfa->offset == sizeof(void *);
}

static bool is_return_address(struct stack_access access, int64_t from_arguments) {
    return access.is_word && from_arguments == -(int64_t)sizeof(void *);
}

#elif defined(__aarch64__)

enum { INSTRUCTION_STEP = 4 };

/* ldr of a word, or of half of one, with an offset. */
static struct stack_access access_at(const uint8_t *code, const uint8_t *start) {
    (void)start;
    uint32_t word = *(const uint32_t *)code;
    return (struct stack_access){(word & 0xbbc00000) == 0xb9400000, false, word >> 5 & 31,
                                 (word >> 10 & 0xfff) << (word >> 30)};
}

/* sub sp, sp, N */
static bool makes_frame(const uint8_t *code) {
    return (*(const uint32_t *)code & 0xff8003ff) == 0xd10003ff;
}

/* xpaclri or xpaci, with which compilers take the signature off a return address that the program asks for. */
static bool takes_return_address(const uint8_t *code) {
    return *(const uint32_t *)code == 0xd50320ff || (*(const uint32_t *)code & ~31U) == 0xdac143e0;
}

static bool is_frameless(const struct rule *cfa) {
    return cfa->base == REGISTER_SP && cfa->offset == 0;
}

static bool is_return_address(struct stack_access access, int64_t from_arguments) {
    (void)access, (void)from_arguments;
    return false;
}

#endif

/*
 * The unwind table tells where in the stack each access lies, unless it omits a frame, as code in assembly may. The
 * bytes are not decoded from the start, so a chance match is possible. That would only leave a function untimed. A
 * match may reach a few bytes past the function, where at least the module's _fini lies.
 */
__attribute__((noinline)) static const char *search_code(const struct frame_description *function,
                                                         const uint8_t *start) {
    enum { LARGEST_ARGUMENT_BYTES = 1 << 16 };
    struct rule_table table;
    const struct rule *cfa = &table.row.cfa;
    bool has_frame = false;
    for (const uint8_t *code = start; code < start + function->size; code += INSTRUCTION_STEP) {
        if (takes_return_address(code))
            return LOOKS_AT_CALLER;
        has_frame |= makes_frame(code);
        struct stack_access access = access_at(code, start);
        if (!access.exists || access.offset < 0 || !rules_find(&table, function, (uintptr_t)code) ||
            cfa->kind != RULE_REGISTER_PLUS || cfa->base != access.base || (has_frame && is_frameless(cfa)))
            continue;
        int64_t from_arguments = access.offset - cfa->offset;
        if (is_return_address(access, from_arguments))
            return LOOKS_AT_CALLER;
        if (from_arguments >= STACK_ARGUMENT_BYTES && from_arguments < LARGEST_ARGUMENT_BYTES)
            return "has more than 256 bytes of arguments on the stack";
    }
    return NULL;
}

const char *unsafe_find_reason(const char *symbol, const void *code) {
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (words_have(known[i].symbols, symbol))
            return known[i].reason;
    struct loaded_module module;
    struct frame_description function;
    struct unwind_target self = {.view_table = target_view_own_table};
    return code && module_at((uintptr_t)code, &module) &&
                   eh_frame_find(&self, module.unwind_table, (uintptr_t)code, &function) &&
                   function.start == (uintptr_t)code
               ? search_code(&function, code)
               : NULL;
}
