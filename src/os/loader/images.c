#include "os/loader/images.h"

#include "os/loader/newer_system.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers

const struct link_map *image_at(const void *address) {
    struct dl_find_object found;
    return find_object(address, &found) ? found.dlfo_link_map : NULL;
}

const struct link_map *image_of_program(void) {
    return _r_debug.r_map;
}

static int call_once(struct dl_phdr_info *unused, size_t size, void *work) {
    (void)unused, (void)size;
    ((void (*)(void))work)();
    return 1;
}

void images_hold(void (*work)(void)) {
    dl_iterate_phdr(call_once, (void *)work);
}

/* The list also has what another thread's dlopen has only mapped so far. */
const struct link_map *image_next(const struct link_map *module) {
    do
        module = module->l_next;
    while (module && image_at(module->l_ld) != module);
    return module;
}

bool image_is_system(const struct link_map *module) {
    return module == image_at((const void *)_r_debug.r_brk) ||
           module == image_at((const void *)getauxval(AT_SYSINFO_EHDR));
}

uintptr_t image_bias(const struct link_map *module) {
    return module->l_addr;
}

struct segments {
    const ElfW(Phdr) * items;
    size_t count;
};

/* A program's segments may lie apart, and the loader then gives the start of each by itself. */
static struct segments segments_of(const struct link_map *module) {
    if (module == image_of_program())
        return (struct segments){(const ElfW(Phdr) *)getauxval(AT_PHDR), getauxval(AT_PHNUM)};
    struct dl_find_object found;
    if (!find_object(module->l_ld, &found) || memcmp(found.dlfo_map_start, ELFMAG, SELFMAG) != 0)
        return (struct segments){0};
    const ElfW(Ehdr) *header = found.dlfo_map_start;
    return (struct segments){(const ElfW(Phdr) *)((const char *)header + header->e_phoff), header->e_phnum};
}

static struct image_part part_of(const struct link_map *module, const ElfW(Phdr) * segment) {
    return (struct image_part){(const uint8_t *)(module->l_addr + segment->p_vaddr), segment->p_memsz};
}

struct image_part image_extent(const struct link_map *module) {
    struct segments segments = segments_of(module);
    struct image_part whole = {0};
    for (size_t i = 0; i < segments.count; i++) {
        if (segments.items[i].p_type != PT_LOAD)
            continue;
        struct image_part part = part_of(module, &segments.items[i]);
        whole.start = whole.start ? whole.start : part.start;
        whole.size = (size_t)(part.start - whole.start) + part.size;
    }
    return whole;
}

bool image_next_code(const struct link_map *module, size_t *cursor, struct image_part *code) {
    struct segments segments = segments_of(module);
    while (*cursor < segments.count) {
        const ElfW(Phdr) *segment = &segments.items[(*cursor)++];
        *code = part_of(module, segment);
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_X)) == (PF_R | PF_X))
            return true;
    }
    return false;
}

/* The pages around the address that have its protection. RELRO is the start of a writable segment, in whole pages. */
static struct image_pages pages_at(const struct link_map *module, uintptr_t address) {
    struct segments segments = segments_of(module);
    struct image_pages found = {0};
    uintptr_t within_page = getauxval(AT_PAGESZ) - 1;
    for (size_t i = 0; i < segments.count; i++) {
        const ElfW(Phdr) *segment = &segments.items[i];
        uintptr_t start = module->l_addr + segment->p_vaddr, end = start + segment->p_memsz;
        int protection =
            PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);
        if (segment->p_type == PT_GNU_RELRO && address >= (start & ~within_page) && address < (end & ~within_page))
            return (struct image_pages){start & ~within_page, (end & ~within_page) - (start & ~within_page), PROT_READ};
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            found = (struct image_pages){start & ~within_page, end - (start & ~within_page), protection};
    }
    return found;
}

static bool open_pages(struct image_edit *edit, uintptr_t address) {
    for (size_t i = 0; i < edit->count; i++)
        if (address - edit->opened[i].start < edit->opened[i].size)
            return true;
    struct image_pages pages = pages_at(edit->module, address);
    if (pages.protection & PROT_WRITE)
        return true;
    if (edit->count == sizeof edit->opened / sizeof *edit->opened)
        image_end_edit(edit);
    if (!pages.size || mprotect((void *)pages.start, pages.size, pages.protection | PROT_WRITE) != 0)
        return false;
    edit->opened[edit->count++] = pages;
    return true;
}

bool image_store(struct image_edit *edit, const void *place, uintptr_t value) {
    if (!open_pages(edit, (uintptr_t)place))
        return false;
    __atomic_store_n((uintptr_t *)place, value, __ATOMIC_RELEASE);
    return true;
}

void image_end_edit(struct image_edit *edit) {
    while (edit->count) {
        const struct image_pages *pages = &edit->opened[--edit->count];
        mprotect((void *)pages->start, pages->size, pages->protection);
    }
}

// NOLINTEND(performance-no-int-to-ptr)
