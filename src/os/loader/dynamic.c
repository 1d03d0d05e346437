#include "os/loader/dynamic.h"

#include <link.h>
#include <stdint.h>
#include <string.h>

#ifdef __aarch64__
#define RELOCATION_TYPE(name) R_AARCH64_##name
#define ABSOLUTE_RELOCATION R_AARCH64_ABS64
#else
#define RELOCATION_TYPE(name) R_X86_64_##name
#define ABSOLUTE_RELOCATION R_X86_64_64
#endif

enum { VERSION_IS_HIDDEN = 0x8000 };
/* DT_RELRSZ and DT_RELR, which the headers have only from glibc 2.36 on. */
enum { PACKED_TABLE_SIZE = 35, PACKED_TABLE = 36 };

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

/* The next definition of the name within the range, or NULL. */
static const ElfW(Sym) * next_definition(const struct link_map *module, const char *name, struct symbol_range *range) {
    const char *strings = find_table(module, DT_STRTAB);
    const ElfW(Sym) *symbols = find_table(module, DT_SYMTAB);
    while (range->first < range->end) {
        const ElfW(Sym) *symbol = &symbols[range->first++];
        if (symbol->st_shndx != SHN_UNDEF && strcmp(strings + symbol->st_name, name) == 0)
            return symbol;
    }
    return NULL;
}

void *dynamic_find_function(const struct link_map *module, const char *name, const char *version) {
    struct symbol_range range = candidates_for(module, name);
    for (const ElfW(Sym) *symbol = NULL; (symbol = next_definition(module, name, &range));)
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && has_version(module, range.first - 1, version))
            return pointer_to(module->l_addr + symbol->st_value);
    return NULL;
}

/* On AArch64, a function with vectors of SVE or of the vector ABI expects more registers to be kept. */
static bool has_own_convention(const ElfW(Sym) * symbol) {
#ifdef __aarch64__
    return symbol->st_other & 0x80; /* STO_AARCH64_VARIANT_PCS */
#else
    (void)symbol;
    return false;
#endif
}

struct dynamic_function dynamic_describe_function(const struct link_map *module, const char *name,
                                                  const void *address) {
    struct dynamic_function found = {0};
    struct symbol_range range = candidates_for(module, name);
    for (const ElfW(Sym) *symbol = NULL; !found.code && (symbol = next_definition(module, name, &range));) {
        const void *start = pointer_to(module->l_addr + symbol->st_value);
        if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
            found = (struct dynamic_function){true, has_own_convention(symbol), NULL};
        else if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && (!address || address == start))
            found = (struct dynamic_function){true, has_own_convention(symbol), start};
    }
    return found;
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

static enum relocation_kind kind_of(const ElfW(Rela) * entry) {
    switch (ELF64_R_TYPE(entry->r_info)) {
    case RELOCATION_TYPE(JUMP_SLOT):
        return RELOCATION_CALL;
    case RELOCATION_TYPE(GLOB_DAT):
        return RELOCATION_GOT;
    case ABSOLUTE_RELOCATION:
        return entry->r_addend ? RELOCATION_OTHER : RELOCATION_POINTER;
    case RELOCATION_TYPE(COPY):
        return RELOCATION_COPY;
    default:
        return RELOCATION_OTHER;
    }
}

/* The cursor runs through the relocations of the PLT, and then through the others that may have a symbol. */
bool dynamic_next_relocation(const struct link_map *module, size_t *cursor, struct dynamic_relocation *relocation) {
    const char *strings = find_table(module, DT_STRTAB);
    const ElfW(Sym) *symbols = find_table(module, DT_SYMTAB);
    const ElfW(Rela) *calls = find_table(module, DT_JMPREL), *others = find_table(module, DT_RELA);
    size_t call_count = value_of(module, DT_PLTRELSZ) / sizeof *calls, relative = value_of(module, DT_RELACOUNT);
    size_t count = call_count + value_of(module, DT_RELASZ) / sizeof *others - relative;
    while (*cursor < count) {
        size_t at = (*cursor)++;
        const ElfW(Rela) *entry = at < call_count ? &calls[at] : &others[at - call_count + relative];
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(entry->r_info)];
        if (!symbol->st_name)
            continue;
        unsigned type = ELF64_ST_TYPE(symbol->st_info);
        *relocation = (struct dynamic_relocation){.kind = kind_of(entry),
                                                  .name = strings + symbol->st_name,
                                                  .slot = pointer_to(module->l_addr + entry->r_offset),
                                                  .size = symbol->st_size,
                                                  .offset = &entry->r_offset,
                                                  .is_defined = symbol->st_shndx != SHN_UNDEF,
                                                  .is_function = type == STT_FUNC,
                                                  .is_data = type == STT_OBJECT,
                                                  .has_own_convention = has_own_convention(symbol)};
        return true;
    }
    return false;
}

bool dynamic_next_import(const struct link_map *module, size_t *cursor, struct dynamic_import *import) {
    for (struct dynamic_relocation relocation; dynamic_next_relocation(module, cursor, &relocation);) {
        if (relocation.is_defined)
            continue;
        *import = (struct dynamic_import){relocation.name, relocation.slot, .is_function = relocation.is_function};
        memcpy(&import->target, import->slot, sizeof import->target);
        return true;
    }
    return false;
}

/* Packed relocations are an address, and then bitmaps of the 63 words that follow, which have their low bit set. */
static void visit_packed_pointers(const struct link_map *module, void (*visit)(void *, uintptr_t), void *context) {
    const uintptr_t *packed = find_table(module, PACKED_TABLE), *next = NULL;
    for (size_t i = 0; i < value_of(module, PACKED_TABLE_SIZE) / sizeof *packed; i++) {
        bool is_bitmap = packed[i] & 1;
        next = is_bitmap ? next : pointer_to(module->l_addr + packed[i]);
        for (uintptr_t bits = is_bitmap ? packed[i] >> 1 : 1; next && bits; bits &= bits - 1)
            visit(context, next[__builtin_ctzl(bits)]);
        next += is_bitmap ? 63 : 1;
    }
}

void dynamic_visit_own_pointers(const struct link_map *module, void (*visit)(void *context, uintptr_t address),
                                void *context) {
    const ElfW(Rela) *entries = find_table(module, DT_RELA);
    for (size_t i = 0; i < value_of(module, DT_RELASZ) / sizeof *entries; i++)
        if (ELF64_R_TYPE(entries[i].r_info) == RELOCATION_TYPE(RELATIVE))
            visit(context, module->l_addr + (uintptr_t)entries[i].r_addend);
    visit_packed_pointers(module, visit, context);
}

const uintptr_t *dynamic_spare_word(const struct link_map *module) {
    const ElfW(Dyn) *entry = module->l_ld;
    while (entry && entry->d_tag != DT_NULL)
        entry++;
    return entry ? &entry->d_un.d_ptr : NULL;
}
