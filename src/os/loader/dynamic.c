#include "os/loader/dynamic.h"

#include <link.h>
#include <stdint.h>
#include <string.h>

enum { VERSION_IS_HIDDEN = 0x8000 };

/* 0 if the module has no such entry. */
static uintptr_t value_of(const struct link_map *module, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

static void *pointer_to(uintptr_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    return (void *)address;
}

/* The loader adds the module's base to some of these tables' addresses, and leaves others as they are. */
static const void *find_table(const struct link_map *module, ElfW(Sxword) tag) {
    uintptr_t address = value_of(module, tag);
    return pointer_to(address && address < module->l_addr ? address + module->l_addr : address);
}

/* A symbol without a version stands for all. */
static bool has_version(const struct link_map *module, size_t symbol, const char *version) {
    const ElfW(Versym) *numbers = find_table(module, DT_VERSYM);
    if (!numbers || numbers[symbol] <= VER_NDX_GLOBAL)
        return true;
    const char *strings = find_table(module, DT_STRTAB);
    for (const char *at = find_table(module, DT_VERDEF); at;) {
        const ElfW(Verdef) *defined = (const ElfW(Verdef) *)at;
        if (defined->vd_ndx == (numbers[symbol] & ~VERSION_IS_HIDDEN))
            return strcmp(strings + ((const ElfW(Verdaux) *)(at + defined->vd_aux))->vda_name, version) == 0;
        at = defined->vd_next ? at + defined->vd_next : NULL;
    }
    return false;
}

struct symbol_range {
    size_t first, end;
};

/* The symbols among which the name must be: one chain of a GNU hash table, or else all of them. */
static struct symbol_range candidates_for(const struct link_map *module, const char *name) {
    const struct {
        uint32_t bucket_count, first_symbol, filter_size, filter_shift;
        ElfW(Addr) filter[];
    } *table = find_table(module, DT_GNU_HASH);
    if (!table || !table->bucket_count) {
        const Elf_Symndx *old_table = find_table(module, DT_HASH);
        return (struct symbol_range){0, old_table ? old_table[1] : 0};
    }
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_size);
    const uint32_t *chains = buckets + table->bucket_count;
    size_t first = buckets[hash % table->bucket_count], last = first;
    while (first && !(chains[last - table->first_symbol] & 1))
        last++;
    return (struct symbol_range){first, first ? last + 1 : 0};
}

void *dynamic_find_function(const struct link_map *module, const char *name, const char *version) {
    const char *strings = find_table(module, DT_STRTAB);
    const ElfW(Sym) *symbols = find_table(module, DT_SYMTAB);
    struct symbol_range range = candidates_for(module, name);
    for (size_t i = range.first; i < range.end; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            strcmp(strings + symbols[i].st_name, name) == 0 && has_version(module, i, version))
            return pointer_to(module->l_addr + symbols[i].st_value);
    return NULL;
}

const char *dynamic_next_needed(const struct link_map *module, size_t *cursor) {
    while (module->l_ld && module->l_ld[*cursor].d_tag != DT_NULL) {
        const ElfW(Dyn) *entry = &module->l_ld[(*cursor)++];
        if (entry->d_tag == DT_NEEDED)
            return (const char *)find_table(module, DT_STRTAB) + entry->d_un.d_val;
    }
    return NULL;
}

bool dynamic_needs(const struct link_map *module, const struct link_map *library) {
    const char *own_name = (const char *)find_table(library, DT_STRTAB) + value_of(library, DT_SONAME);
    size_t cursor = 0;
    for (const char *needed = NULL; (needed = dynamic_next_needed(module, &cursor));)
        if (strcmp(needed, own_name) == 0 || strcmp(basename(needed), basename(library->l_name)) == 0)
            return true;
    return false;
}

/* The cursor runs through the relocations of the PLT, and then through the others that may have a symbol. */
bool dynamic_next_import(const struct link_map *module, size_t *cursor, struct dynamic_import *import) {
    const char *strings = find_table(module, DT_STRTAB);
    const ElfW(Sym) *symbols = find_table(module, DT_SYMTAB);
    const ElfW(Rela) *calls = find_table(module, DT_JMPREL), *others = find_table(module, DT_RELA);
    size_t call_count = value_of(module, DT_PLTRELSZ) / sizeof *calls, relative = value_of(module, DT_RELACOUNT);
    size_t count = call_count + value_of(module, DT_RELASZ) / sizeof *others - relative;
    while (*cursor < count) {
        size_t at = (*cursor)++;
        const ElfW(Rela) *relocation = at < call_count ? &calls[at] : &others[at - call_count + relative];
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocation->r_info)];
        if (symbol->st_shndx != SHN_UNDEF || !symbol->st_name)
            continue;
        *import = (struct dynamic_import){strings + symbol->st_name, pointer_to(module->l_addr + relocation->r_offset),
                                          .is_function = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC};
        memcpy(&import->target, import->slot, sizeof import->target);
        return true;
    }
    return false;
}
