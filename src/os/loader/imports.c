#include "os/loader/imports.h"

#include "os/loader/modules.h"

#include <dlfcn.h>
#include <link.h>

struct import_search {
    library_test *is_wanted;
    bool (*is_exempt)(const char *function);
};

const char *libraries_next(library_test *is_wanted, const void **cursor) {
    const struct link_map *object = *cursor ? ((const struct link_map *)*cursor)->l_next : _r_debug.r_map;
    while (object && !is_wanted(object->l_name))
        object = object->l_next;
    *cursor = object;
    return object ? object->l_name : NULL;
}

void *library_find_symbol(const char *library, const char *symbol) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void *found = handle ? dlsym(handle, symbol) : NULL;
    if (handle)
        dlclose(handle);
    return found;
}

/* 0 if the object has no such entry. */
static uintptr_t dynamic_value(const struct link_map *object, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader adds the object's base to some of these tables' addresses, and leaves others as they are. */
static const void *dynamic_table(const struct link_map *object, ElfW(Sxword) tag) {
    uintptr_t address = dynamic_value(object, tag);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    return (const void *)(address && address < object->l_addr ? address + object->l_addr : address);
}

static bool needs_library(const struct link_map *object, library_test *is_wanted) {
    const char *strings = dynamic_table(object, DT_STRTAB);
    for (const ElfW(Dyn) *entry = object->l_ld; strings && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && is_wanted(strings + entry->d_un.d_val))
            return true;
    return false;
}

bool libraries_are_needed(library_test *is_wanted) {
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next)
        if (needs_library(object, is_wanted))
            return true;
    return false;
}

/* The name of a version that the object wants from such a library, by its number; otherwise NULL. */
static const char *wanted_version(const struct link_map *object, library_test *is_wanted, unsigned number) {
    const char *strings = dynamic_table(object, DT_STRTAB);
    for (const char *at = dynamic_table(object, DT_VERNEED); at;) {
        const ElfW(Verneed) *library = (const ElfW(Verneed) *)at;
        const char *next = at + library->vn_aux;
        for (size_t i = 0; is_wanted(strings + library->vn_file) && i < library->vn_cnt; i++) {
            const ElfW(Vernaux) *version = (const ElfW(Vernaux) *)next;
            if (version->vna_other == number)
                return strings + version->vna_name;
            next += version->vna_next;
        }
        at = library->vn_next ? at + library->vn_next : NULL;
    }
    return NULL;
}

static bool is_replaced(const char *function, const char *version, library_test *is_wanted) {
    struct loaded_module source;
    bool is_found = module_at((uintptr_t)dlvsym(RTLD_NEXT, function, version), &source);
    dlerror();
    return is_found && !is_wanted(source.name);
}

/* By its relocations, because nothing says how many symbols an object has that exports none. */
static const char *search_relocations(const struct import_search *search, const struct link_map *object,
                                      ElfW(Sxword) table, ElfW(Sxword) size) {
    const char *strings = dynamic_table(object, DT_STRTAB);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const ElfW(Versym) *versions = dynamic_table(object, DT_VERSYM);
    const ElfW(Rela) *relocations = dynamic_table(object, table);
    size_t count = versions && relocations ? dynamic_value(object, size) / sizeof *relocations : 0;
    for (size_t i = 0; i < count; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        const char *version = symbol ? wanted_version(object, search->is_wanted, versions[symbol]) : NULL;
        const char *name = strings + symbols[symbol].st_name;
        if (version && !search->is_exempt(name) && !is_replaced(name, version, search->is_wanted))
            return name;
    }
    return NULL;
}

const char *imports_find_unreplaced(library_test *is_wanted, bool (*is_exempt)(const char *function)) {
    struct import_search search = {is_wanted, is_exempt};
    const char *name = NULL;
    for (const struct link_map *object = _r_debug.r_map; object && !name; object = object->l_next)
        if (needs_library(object, is_wanted) && !(name = search_relocations(&search, object, DT_JMPREL, DT_PLTRELSZ)))
            name = search_relocations(&search, object, DT_RELA, DT_RELASZ);
    return name;
}
