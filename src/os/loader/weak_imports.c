#include "os/loader/weak_imports.h"

#include "os/loader/dynamic.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers
static const ElfW(Phdr) * find_segment(const struct dl_phdr_info *object, ElfW(Word) type) {
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type)
            return &object->dlpi_phdr[i];
    return NULL;
}

/* The loader has made the whole pages of RELRO read-only. */
static void clear_slot(const struct dl_phdr_info *object, void *slot) {
    const ElfW(Phdr) *fixed = find_segment(object, PT_GNU_RELRO);
    uintptr_t size = getauxval(AT_PAGESZ), page = (uintptr_t)slot & -size;
    uintptr_t start = fixed ? object->dlpi_addr + fixed->p_vaddr : 0;
    bool is_fixed = fixed && page >= (start & -size) && page < ((start + fixed->p_memsz) & -size);
    if (is_fixed && mprotect((void *)page, size, PROT_READ | PROT_WRITE) != 0)
        return;
    memset(slot, 0, sizeof(void *));
    if (is_fixed)
        mprotect((void *)page, size, PROT_READ);
}

struct clearing {
    bool (*is_missing)(const void *target);
    bool has_begun;
};

/* One thread at a time runs under dl_iterate_phdr. */
static int clear_module(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    static unsigned long long loads;
    struct clearing *clearing = context;
    if (!clearing->has_begun && loads == object->dlpi_adds)
        return 1;
    clearing->has_begun = true;
    loads = object->dlpi_adds;
    const ElfW(Phdr) *dynamic = find_segment(object, PT_DYNAMIC);
    if (!dynamic)
        return 0;
    struct link_map module = {.l_addr = object->dlpi_addr, .l_ld = (ElfW(Dyn) *)(object->dlpi_addr + dynamic->p_vaddr)};
    size_t cursor = 0;
    for (struct dynamic_import import; dynamic_next_import(&module, &cursor, &import);)
        if (clearing->is_missing(import.target))
            clear_slot(object, import.slot);
    return 0;
}
// NOLINTEND(performance-no-int-to-ptr)

void weak_imports_clear(bool (*is_missing)(const void *target)) {
    dl_iterate_phdr(clear_module, &(struct clearing){is_missing, false});
}
