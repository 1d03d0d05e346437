#include "taps/calls/references.h"

#include "base/memory.h"
#include "os/loader/dynamic.h"
#include "os/loader/images.h"
#include "os/pages.h"

#include <string.h>

enum { KEPT_MODULES = 256 };

static struct references {
    const struct link_map *module;
    struct image_part extent;
    uint8_t *bits; /* one for each byte */
} kept[KEPT_MODULES];

static void mark(void *context, uintptr_t address) {
    const struct references *references = context;
    uintptr_t offset = address - (uintptr_t)references->extent.start;
    if (offset < references->extent.size)
        references->bits[offset / 8] |= (uint8_t)(1 << offset % 8);
}

#if defined(__x86_64__)
/* The operands that may be relative to the instruction pointer, but for calls and jumps. Only lea takes one in code. */
static void mark_code(struct references *references, struct image_part code) {
    for (const uint8_t *at = code.start + 1; at + 5 <= code.start + code.size; at++) {
        if ((*at & 0xc7) != 5 || (at[-1] == 0xff && (*at == 0x15 || *at == 0x25)))
            continue;
        int32_t distance = 0;
        memcpy(&distance, at + 1, sizeof distance);
        uintptr_t address = (uintptr_t)at + 5 + (uintptr_t)(intptr_t)distance;
        if (at[-1] == 0x8d || address - (uintptr_t)code.start >= code.size)
            mark(references, address);
    }
}
#elif defined(__aarch64__)
/* adr, and an add or ldr from the page that the latest adrp gave its register. A call through a slot starts alike. */
static void mark_code(struct references *references, struct image_part code) {
    uintptr_t pages[32] = {0};
    for (const uint32_t *at = (const uint32_t *)code.start; (const uint8_t *)(at + 1) <= code.start + code.size; at++) {
        uintptr_t distance = (uintptr_t)((int32_t)(*at << 8) >> 13) << 2 | (*at >> 29 & 3);
        uintptr_t page = pages[*at >> 5 & 31], offset = *at >> 10 & 0xfff;
        if ((*at & 0x9f000000) == 0x90000000)
            pages[*at & 31] = ((uintptr_t)at & ~(uintptr_t)0xfff) + (distance << 12);
        else if ((*at & 0x9f000000) == 0x10000000)
            mark(references, (uintptr_t)at + distance);
        else if ((*at & 0xffc00000) == 0x91000000)
            mark(references, page + offset);
        else if ((*at & 0xffc00000) == 0xf9400000)
            mark(references, page + offset * 8);
    }
}
#endif

static void release(struct references *references) {
    struct references old = *references;
    *references = (struct references){0};
    pages_free(old.bits, old.extent.size / 8 + 1);
}

static struct references *find_kept(const struct link_map *module) {
    for (size_t i = 0; i < KEPT_MODULES; i++)
        if (kept[i].module == module)
            return &kept[i];
    return NULL;
}

static struct references *search(const struct link_map *module) {
    static size_t searches;
    struct references *references = &kept[searches++ % KEPT_MODULES];
    release(references);
    references->extent = image_extent(module);
    if (!references->extent.size || !(references->bits = pages_allocate(references->extent.size / 8 + 1)))
        return NULL;
    size_t cursor = 0;
    for (struct image_part code; image_next_code(module, &cursor, &code);)
        mark_code(references, code);
    dynamic_visit_own_pointers(module, mark, references);
    references->module = module;
    return references;
}

bool references_have(const struct link_map *module, const void *address) {
    const struct references *references = find_kept(module);
    if (!references && !(references = search(module)))
        return true;
    uintptr_t offset = (uintptr_t)address - (uintptr_t)references->extent.start;
    return offset >= references->extent.size || references->bits[offset / 8] >> offset % 8 & 1;
}

void references_forget(const struct link_map *module) {
    struct references *references = find_kept(module);
    if (references)
        release(references);
}
