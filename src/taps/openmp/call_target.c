#include "taps/openmp/call_target.h"

#include "os/stack.h"

#include <stdbool.h>
#include <string.h>

// NOLINTBEGIN(performance-no-int-to-ptr): the addresses come from instructions
/* Bytes that only look like a call may lead anywhere. What cannot be read counts as 0. */
static uint64_t read_at(uintptr_t address, size_t size) {
    uint64_t value = 0;
    uintptr_t word = ~(sizeof(uintptr_t) - 1);
    if (address && stack_word_is_readable((const uintptr_t *)(address & word)) &&
        stack_word_is_readable((const uintptr_t *)((address + size - 1) & word)))
        memcpy(&value, (const void *)address, size);
    return value;
}
// NOLINTEND(performance-no-int-to-ptr)

#if defined(__x86_64__)
enum { CALL = 0xe8, CALL_BY_SLOT = 0x15ff, JUMP_BY_SLOT = 0x25ff, BND = 0xf2, MOVE_TO_R11 = 0xbb41 };
#define ENDBR64 0xfa1e0ff3

static uintptr_t relative_to(uintptr_t end) {
    return end + (uintptr_t)(int32_t)read_at(end - 4, 4);
}

uintptr_t call_target_before(uintptr_t return_address) {
    if (read_at(return_address - 6, 2) == CALL_BY_SLOT)
        return read_at(relative_to(return_address), sizeof(uintptr_t));
    if (read_at(return_address - 5, 1) != CALL)
        return 0;
    uintptr_t target = relative_to(return_address), at = target;
    at += read_at(at, 4) == ENDBR64 ? 4 : 0;
    at += read_at(at, 2) == MOVE_TO_R11 ? 6 : 0; /* mold's stubs */
    at += read_at(at, 1) == BND;
    return read_at(at, 2) == JUMP_BY_SLOT ? read_at(relative_to(at + 6), sizeof(uintptr_t)) : target;
}
#elif defined(__aarch64__)
#define BTI_C 0xd503245f

static uintptr_t signed_field(uint64_t word, int first, int bits) {
    return (uintptr_t)((int64_t)(word << (64 - first - bits)) >> (64 - bits));
}

uintptr_t call_target_before(uintptr_t return_address) {
    uint64_t call = read_at(return_address - 4, 4);
    if (call >> 26 != 0x25) /* bl */
        return 0;
    uintptr_t target = return_address - 4 + signed_field(call, 0, 26) * 4;
    uintptr_t at = target + (read_at(target, 4) == BTI_C ? 4 : 0);
    uint64_t page = read_at(at, 4), load = read_at(at + 4, 4);
    bool is_stub = (page & 0x9f00001f) == 0x90000010 && (load & 0xffc003ff) == 0xf9400211; /* adrp x16; ldr x17 */
    uintptr_t pages = (at >> 12) + signed_field(page, 5, 19) * 4 + (page >> 29 & 3);
    return is_stub ? read_at((pages << 12) + (load >> 10 & 0xfff) * 8, sizeof(uintptr_t)) : target;
}
#else
uintptr_t call_target_before(uintptr_t return_address) {
    (void)return_address;
    return 0;
}
#endif
