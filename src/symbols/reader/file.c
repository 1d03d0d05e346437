#include "symbols/reader/file.h"

#include "base/hash.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_of_same_build(Dwfl_Module *module, int descriptor) {
    const unsigned char *ours = NULL;
    const void *theirs = NULL;
    GElf_Addr address = 0;
    int length = dwfl_module_build_id(module, &ours, &address);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool same = length > 0 && dwelf_elf_gnu_build_id(elf, &theirs) == length && !memcmp(ours, theirs, (size_t)length);
    elf_end(elf);
    return same;
}

/* By build id, or by the link to a file nearby. libdw's standard search would go on to ask a debuginfod server. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *path,
                           const char *link, GElf_Word checksum, char **found) {
    int descriptor = dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
    const char *slash = path ? strrchr(path, '/') : NULL, *const folders[] = {"/", "/.debug/"};
    for (size_t i = 0; descriptor < 0 && link && slash && i < COUNT_OF(folders); i++) {
        char nearby[PATH_MAX];
        snprintf(nearby, sizeof nearby, "%.*s%s%s", (int)(slash - path), path, folders[i], link);
        descriptor = open(nearby, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (descriptor >= 0 && !is_of_same_build(module, descriptor)) {
            close(descriptor);
            descriptor = -1;
        }
    }
    return descriptor;
}

static int compare_starts(const void *left, const void *right) {
    const struct extent *one = left, *other = right;
    if (one->start != other->start)
        return one->start < other->start ? -1 : 1;
    return one->rank != other->rank || !one->name ? one->rank - other->rank : strcmp(other->name, one->name);
}

void extents_sort(extent_list *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_starts);
}

static bool has_name(const void *function, const void *name) {
    return strcmp(((const struct extent *)function)->name, name) == 0;
}

/* Names of C++ share long beginnings, so hashing them is quicker than sorting them. */
static bool mark_namesakes(extent_list *list) {
    struct hash_set firsts = {0};
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < list->count; i++) {
        struct extent *function = &list->items[i];
        uint64_t hash = hash_bytes(function->name, strlen(function->name));
        struct extent *first = hash_set_find(&firsts, hash, has_name, function->name);
        if (!first)
            has_memory = hash_set_add(&firsts, hash, function) == 0;
        else if (first->start != function->start)
            first->has_namesake = function->has_namesake = true;
    }
    hash_set_free(&firsts);
    return has_memory;
}

/* Of `read`, `__read` and `__GI___libc_read`, a programmer knows the first, and `free` rather than `cfree`. */
static int rank_of(const GElf_Sym *symbol, const char *name) {
    int rank = (GELF_ST_BIND(symbol->st_info) != STB_LOCAL ? 256 : 0) - (int)strspn(name, "_") % 256;
    return rank * 256 - (int)(strcspn(name, "@") % 256);
}

static bool index_functions(struct symbol_file *file) {
    extent_list *list = &file->functions;
    int count = dwfl_module_getsymtab(file->module);
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        const char *name = dwfl_module_getsym_info(file->module, i, &symbol, &start, NULL, NULL, NULL);
        if (!name || !*name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !start)
            continue;
        /* A program's stub for a library's function has no size, yet may stand for its address. */
        struct extent function = {
            .start = start, .size = symbol.st_size ? symbol.st_size : 1, .name = name, .rank = rank_of(&symbol, name)};
        if (!ARRAY_PUSH(list, function))
            return false;
    }
    extents_sort(list);
    return mark_namesakes(list);
}

static void index_units(struct symbol_file *file) {
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(file->module, unit, &file->dwarf_bias));) {
        Dwarf_Addr base = 0, start = 0, end = 0;
        struct unit_index *index = pool_allocate(&file->pool, sizeof *index);
        for (ptrdiff_t at = 0; index && (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
            struct extent part = {
                .start = start + file->dwarf_bias, .size = end - start, .entry = *unit, .index = index};
            if (start && end > start && !ARRAY_PUSH(&file->units, part))
                break;
        }
    }
    extents_sort(&file->units);
}

struct extent *unit_at(struct symbol_file *file, uint64_t address) {
    if (!file->has_units)
        index_units(file);
    file->has_units = true;
    return extent_at(&file->units, address);
}

struct symbol_file *symbol_file_open(const char *path, int descriptor) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    struct symbol_file *file = calloc(1, sizeof *file);
    if (file && (file->session = dwfl_begin(&callbacks)))
        file->module = dwfl_report_elf(file->session, path, path, descriptor, 0, true);
    if (!file || !file->module)
        close(descriptor);
    else if (dwfl_report_end(file->session, NULL, NULL) == 0 && index_functions(file))
        return file;
    symbol_file_close(file);
    return NULL;
}

void symbol_file_close(struct symbol_file *file) {
    if (!file)
        return;
    dwfl_end(file->session);
    free(file->functions.items);
    for (size_t i = 0; i < file->units.count; i++) {
        free(file->units.items[i].index->functions.items);
        file->units.items[i].index->functions.items = NULL;
    }
    pool_free(&file->pool);
    free(file->units.items);
    free(file->name);
    free(file);
}

struct extent *extent_at(const extent_list *list, uint64_t address) {
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct extent *last = low ? &list->items[low - 1] : NULL;
    return last && address - last->start < last->size ? last : NULL;
}
