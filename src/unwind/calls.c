#include "unwind/calls.h"

static int32_t number_at(const uint8_t *bytes) {
    int32_t number = 0;
    memcpy(&number, bytes, sizeof number);
    return number;
}

#if defined(__x86_64__)
enum { PROLOGUE_BYTES = 64 };

/* `code` is the last four bytes of an instruction that ends at `end`, and takes its target from memory. */
static uintptr_t target_in_memory(struct unwind_target *target, const uint8_t *code, uintptr_t end) {
    uintptr_t word = 0;
    return target_read_word(target, end + (uintptr_t)number_at(code), &word) ? word : 0;
}

/* A stub is `jmp *slot(%rip)`, which may follow endbr64 and a bnd prefix. */
static uintptr_t past_stub(struct unwind_target *target, uintptr_t start) {
    uint8_t code[8];
    if (!target_read_bytes(target, start, code))
        return start;
    uintptr_t jump = start + (memcmp(code, "\xf3\x0f\x1e\xfa", 4) != 0 ? 0 : code[4] == 0xf2 ? 5 : 4);
    return target_read_bytes(target, jump, code) && code[0] == 0xff && code[1] == 0x25
               ? target_in_memory(target, code + 2, jump + 6)
               : start;
}

/* The length of `call *operand`, given the two bytes after its opcode; or 0 if it is another instruction. */
static size_t indirect_call_length(uint8_t operand, uint8_t index) {
    unsigned mode = operand >> 6, base = operand & 7;
    bool has_index = mode != 3 && base == 4, is_absolute = mode == 0 && (has_index ? index & 7 : base) == 5;
    size_t displacement = mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0;
    return (operand >> 3 & 7) == 2 ? 2 + (size_t)has_index + displacement : 0;
}

bool call_ends_at(struct unwind_target *target, uintptr_t address, uintptr_t *callee) {
    uint8_t code[9] = {0};
    *callee = 0;
    if (!target_read_bytes(target, address - 8, code))
        return false;
    if (code[3] == 0xe8)
        *callee = past_stub(target, address + (uintptr_t)number_at(code + 4));
    if (code[2] == 0xff && code[3] == 0x15)
        *callee = target_in_memory(target, code + 4, address);
    for (size_t at = 1; at < 7; at++)
        if (code[at] == 0xff && indirect_call_length(code[at + 1], code[at + 2]) == 8 - at)
            return true;
    return code[3] == 0xe8;
}

/* It adds up each `sub $n, %rsp`. A large frame has one for each page, and gcc writes 128 as `add $-128`. */
size_t prologue_size_of_variables(struct unwind_target *target, uintptr_t function, uintptr_t pc) {
    size_t size = 0;
    uint8_t code[8];
    for (uintptr_t at = function; at < pc && at < function + PROLOGUE_BYTES && target_read_bytes(target, at, code);
         at++) {
        if (memcmp(code, "\x48\x81\xec", 3) == 0 && number_at(code + 3) > 0)
            size += (size_t)number_at(code + 3);
        else if ((memcmp(code, "\x48\x83\xec", 3) == 0 && code[3] < 0x80) || memcmp(code, "\x48\x83\xc4\x80", 4) == 0)
            size += code[3];
    }
    return size;
}
#else
/* A stub begins with `adrp x16`, which may follow `bti c`. */
static bool is_stub(struct unwind_target *target, uintptr_t start) {
    uint8_t code[8];
    return target_read_bytes(target, start, code) && (((uint32_t)number_at(code) & 0x9f00001f) == 0x90000010 ||
                                                      ((uint32_t)number_at(code + 4) & 0x9f00001f) == 0x90000010);
}

bool call_ends_at(struct unwind_target *target, uintptr_t address, uintptr_t *callee) {
    uint8_t code[8];
    *callee = 0;
    if (address % 4 || !target_read_bytes(target, address - 8, code))
        return false;
    uint32_t instruction = (uint32_t)number_at(code + 4);
    if (instruction >> 26 != 0x25)                       /* bl */
        return (instruction & 0xfefff000) == 0xd63f0000; /* blr, also with authentication */
    uintptr_t start = address - 4 + (uintptr_t)((int32_t)(instruction << 6) >> 4);
    *callee = is_stub(target, start) ? 0 : start;
    return true;
}

/* Here the search for a frame pointer goes by the calls alone. */
size_t prologue_size_of_variables(struct unwind_target *target, uintptr_t function, uintptr_t pc) {
    (void)target, (void)function, (void)pc;
    return 0;
}
#endif
