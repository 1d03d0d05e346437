/* The process whose stack is unwound, which may be this one or another. */
#ifndef STINT_UNWIND_TARGET_H
#define STINT_UNWIND_TARGET_H

#include "os/stack.h"

#include <string.h>

struct unwind_module {
    uint32_t id;     /* the target's own number for it, which goes into frames. It is not 0 */
    uintptr_t bias;  /* what the loader added to the file's addresses */
    uintptr_t table; /* its .eh_frame_hdr; 0 if it has none */
};

/* Addresses that can be read, and where their bytes are in this process. */
struct memory_window {
    uintptr_t start;
    size_t size;
    const char *bytes;
};

struct unwind_target {
    /* False if no module holds the address. */
    bool (*find_module)(struct unwind_target *target, uintptr_t address, struct unwind_module *module);
    /* Makes `window` hold the word at any address, or gives false. */
    bool (*move_window)(struct unwind_target *target, uintptr_t address);
    /* Bytes of a module's unwind tables, which hold until the stack is done; or NULL. */
    const uint8_t *(*view_table)(struct unwind_target *target, uintptr_t address, size_t size);
    struct memory_window window; /* of whole words */
};

/* For `view_table` within this process. The loader has mapped them, and the program's exceptions rely on them too. */
static inline const uint8_t *target_view_own_table(struct unwind_target *target, uintptr_t address, size_t size) {
    (void)target, (void)size;
    return (const uint8_t *)address; // NOLINT(performance-no-int-to-ptr): tables hold addresses as numbers
}

/* False if the address is not aligned, or cannot be read. */
READS_FRAMES static inline bool target_read_word(struct unwind_target *target, uintptr_t address, uintptr_t *word) {
    if (__builtin_expect(address - target->window.start >= target->window.size || address % sizeof *word, 0) &&
        (address % sizeof *word || !target->move_window(target, address)))
        return false;
    *word = *(const uintptr_t *)(target->window.bytes + (address - target->window.start));
    return true;
}

/* The eight bytes at an address that need not be aligned, as code is not. */
static inline bool target_read_bytes(struct unwind_target *target, uintptr_t address, uint8_t bytes[static 8]) {
    uintptr_t words[2] = {0}, skipped = address % sizeof *words;
    if (!target_read_word(target, address - skipped, &words[0]) ||
        (skipped && !target_read_word(target, address - skipped + sizeof *words, &words[1])))
        return false;
    memcpy(bytes, (const char *)words + skipped, sizeof *words);
    return true;
}

#endif
