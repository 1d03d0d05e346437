/* From an address to its function and line. */
#include "symbols/reader/names.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* The row that is `skipped` after the first at or beyond the address. NULL if there is none. */
static Dwarf_Line *row_from(Dwarf_Die *unit, Dwarf_Addr address, size_t skipped) {
    Dwarf_Lines *rows = NULL;
    size_t low = 0, high = 0;
    if (dwarf_getsrclines(unit, &rows, &high) != 0)
        return NULL;
    Dwarf_Addr start = 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        bool ends_code = false;
        dwarf_lineaddr(dwarf_onesrcline(rows, middle), &start);
        dwarf_lineendsequence(dwarf_onesrcline(rows, middle), &ends_code);
        if (start < address || (start == address && ends_code))
            low = middle + 1;
        else
            high = middle;
    }
    return dwarf_onesrcline(rows, low + skipped);
}

/*
 * Of the rows for one address libdw gives the last, which at a function's entry lies in its body. The very first may be
 * one that gcc left over from the function before, and that one is no statement.
 */
static Dwarf_Line *first_row_at(Dwarf_Die *unit, Dwarf_Addr address) {
    Dwarf_Line *first = NULL, *row = NULL;
    Dwarf_Addr start = 0;
    for (size_t i = 0; dwarf_lineaddr(row = row_from(unit, address, i), &start) == 0 && start == address; i++) {
        bool is_statement = false;
        if (dwarf_linebeginstatement(row, &is_statement) == 0 && is_statement)
            return row;
        first = first ? first : row;
    }
    return first;
}

static void take_line(struct source_place *place, Dwarf_Line *row) {
    int line = 0;
    if (dwarf_lineno(row, &line) == 0 && line > 0 && (place->file = dwarf_linesrc(row, NULL, NULL)))
        place->line = (uint32_t)line;
}

static struct source_place find_function(struct symbol_file *file, uint64_t address) {
    struct source_place place = {0};
    const struct extent *function = extent_at(&file->functions, address);
    if (function) {
        name_by_symbol(file, function->name, &place);
        place.has_namesake = function->has_namesake;
    }
    struct extent *part = unit_at(file, address);
    Dwarf_Line *row = NULL;
    if (part && function && address == function->start)
        row = first_row_at(&part->entry, address - file->dwarf_bias);
    if (part && !row)
        row = dwarf_getsrc_die(&part->entry, address - file->dwarf_bias);
    take_line(&place, row);
    return place;
}

/* NULL unless it is a name of C++. */
static const char *mangled_name_of(Dwarf_Die *function) {
    const char *name = text_of(function, DW_AT_linkage_name);
    return name && strncmp(name, "_Z", 2) == 0 ? name : NULL;
}

/* The length of a function's name without its template arguments. */
static size_t plain_length(const char *name) {
    return strncmp(name, "operator", strlen("operator")) == 0 && strchr("<>", name[strlen("operator")])
               ? strlen(name)
               : strcspn(name, "<");
}

/* gfortran adds C's `main` to a main program, and gives it the line of a `use` statement. It is not marked artificial.
 */
static bool is_fortran_start_up(Dwarf_Die *function, const char *name) {
    Dwarf_Die unit;
    if (strcmp(name, "main") != 0 || !dwarf_hasattr(function, DW_AT_external) ||
        dwarf_hasattr(function, DW_AT_main_subprogram) || text_of(function, DW_AT_linkage_name) ||
        !dwarf_diecu(function, &unit, NULL, NULL))
        return false;
    const char *producer = text_of(&unit, DW_AT_producer);
    return producer && strncmp(producer, "GNU Fortran", strlen("GNU Fortran")) == 0;
}

/*
 * The body of a region or a task is a function that the compiler made, with a name that no language allows. A lambda or
 * a method of a local class ends within another function, so its lines count as that one's.
 */
static bool can_hold_lines(Dwarf_Die *function) {
    const char *name = text_of(function, DW_AT_name), *mangled = mangled_name_of(function);
    if (!name || memchr(name, '.', plain_length(name)) || dwarf_hasattr(function, DW_AT_declaration) ||
        is_fortran_start_up(function, name))
        return false;
    return mangled ? strncmp(mangled, "_ZZ", 3) != 0 : !dwarf_hasattr_integrate(function, DW_AT_artificial);
}

static bool is_same_file(const char *one, const char *other) {
    return one && strcmp(basename(one), basename(other)) == 0;
}

struct holder_search {
    const struct source_place *place;
    Dwarf_Die holder;
    int line;
};

/* The function that begins last before the line.  */
static void find_holder(struct holder_search *search, Dwarf_Die *scope) {
    Dwarf_Die entry;
    for (int end = dwarf_child(scope, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry), line = 0;
        if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram)
            find_holder(search, &entry);
        if (tag != DW_TAG_subprogram || dwarf_decl_line(&entry, &line) != 0 || line <= search->line ||
            (uint32_t)line > search->place->line || !can_hold_lines(&entry))
            continue;
        if (is_same_file(file_of(&entry), search->place->file)) {
            search->holder = entry;
            search->line = line;
        }
    }
}

/* Where a relative call leads, given its last four bytes and the address after it. 0 if it is plainly none. */
static uint64_t call_target(const unsigned char *bytes, uint64_t after) {
    int32_t word = 0;
    memcpy(&word, bytes, sizeof word);
#if defined(__aarch64__)
    bool is_call = after % 4 == 0 && (uint32_t)word >> 26 == 0x25;
    return is_call ? after - 4 + (uint64_t)(int64_t)((int32_t)((uint32_t)word << 6) >> 4) : 0;
#else
    return after + (uint64_t)(int64_t)word;
#endif
}

/* A call without a line has that of the code before it. Where that code was inlined, an earlier row is the caller's. */
static Dwarf_Line *row_of_call(struct symbol_file *file, struct extent *unit, const struct extent *function,
                               uint64_t address) {
    Dwarf_Addr next = 0;
    dwarf_lineaddr(row_from(&unit->entry, address + 1 - file->dwarf_bias, 0), &next);
    uint64_t own = skip_inlined_before_call(unit, address - file->dwarf_bias, next) + file->dwarf_bias;
    return own < function->start ? first_row_at(&unit->entry, function->start - file->dwarf_bias)
                                 : dwarf_getsrc_die(&unit->entry, own - file->dwarf_bias);
}

static bool is_from_gcc(Dwarf_Die *unit) {
    const char *producer = text_of(unit, DW_AT_producer);
    return producer && strncmp(producer, "GNU", 3) == 0;
}

/*
 * gcc gives its calls to the OpenMP runtime no line, so each has that of the code before it, which two constructs can
 * share. They are told apart by their order in the function, which does not depend on which of them ran.
 */
static uint32_t count_earlier_twins(struct symbol_file *file, struct extent *unit, const struct extent *function,
                                    uint64_t address, uint32_t line) {
    Dwarf_Addr offset = function->start, bias = 0;
    Elf_Data *code = elf_getdata(dwfl_module_address_section(file->module, &offset, &bias), NULL);
    size_t size = address + 1 - function->start;
    if (!code || !code->d_buf || size < 4 || offset + size > code->d_size)
        return 0;
    const unsigned char *bytes = (const unsigned char *)code->d_buf + offset;
    uint64_t target = call_target(bytes + size - 4, address + 1);
    uint32_t twins = 0;
    for (size_t end = 4; target && end < size; end++) {
        int other = 0;
        uint64_t after = function->start + end;
        if (call_target(bytes + end - 4, after) == target)
            dwarf_lineno(row_of_call(file, unit, function, after - 1), &other);
        twins += (uint32_t)other == line;
    }
    return twins;
}

struct entry_search {
    Dwarf_Addr address;
    struct source_place *place;
};

/* An optimised body's first instruction may come from any line, even one in another file. */
static int take_declared_line(Dwarf_Die *function, void *context) {
    const struct entry_search *search = context;
    Dwarf_Addr entry = 0;
    int line = 0;
    if (dwarf_entrypc(function, &entry) != 0 || entry != search->address)
        return DWARF_CB_OK;
    if (dwarf_decl_line(function, &line) == 0 && line > 0 && file_of(function)) {
        search->place->file = file_of(function);
        search->place->line = (uint32_t)line;
    }
    return DWARF_CB_ABORT;
}

/* The function that a symbol of C++ belongs to, which for a lambda is the one around it. NULL for any other symbol. */
static const char *outermost_function(struct symbol_file *file, const char *symbol) {
    size_t length = stem_length(symbol);
    if (strncmp(symbol, "_Z", 2) != 0)
        return NULL;
    if (symbol[2] != 'Z')
        return readable_name(file, symbol, length);
    /* Such a name is _ZZ, that function, E and the rest. The function's part is the shortest that can be demangled. */
    char *outer = strndup(symbol + strspn(symbol + 2, "Z"), length - strspn(symbol + 2, "Z"));
    const char *name = NULL;
    if (outer)
        outer[0] = '_';
    for (const char *end = outer; end && !name && (end = strchr(end + 1, 'E'));)
        if ((name = readable_name(file, outer, (size_t)(end - outer))) && strncmp(name, "_Z", 2) == 0)
            name = NULL;
    free(outer);
    return name;
}

static bool is_name_of(const char *demangled, const char *name) {
    size_t length = plain_length(name);
    for (const char *at = demangled; (at = memmem(at, strlen(at), name, length)); at++)
        if ((at == demangled || strchr(": ", at[-1])) && strchr("(<[", at[length]))
            return true;
    return false;
}

/*
 * The same name whichever compiler made the code. The symbol goes first, because it tells a template's instances apart,
 * and gcc's debug information has no full name for a static function. Each compiler spells a lambda's type its own way.
 */
static const char *name_holder(struct symbol_file *file, Dwarf_Die *holder, const struct extent *function) {
    const char *plain = text_of(holder, DW_AT_name), *mangled = mangled_name_of(holder);
    const char *name = function ? outermost_function(file, function->name) : NULL;
    if (!name || !is_name_of(name, plain))
        name = mangled ? readable_name(file, mangled, strlen(mangled)) : NULL;
    return name && !strstr(name, "{lambda") && !strstr(name, "$_") ? name
                                                                   : readable_name(file, plain, plain_length(plain));
}

static struct source_place find_statement(struct symbol_file *file, uint64_t address) {
    struct source_place place = find_function(file, address);
    struct holder_search search = {.place = &place};
    struct extent *part = unit_at(file, address), *function = extent_at(&file->functions, address);
    if (part && function && function->start == address)
        dwarf_getfuncs(&part->entry, take_declared_line, &(struct entry_search){address - file->dwarf_bias, &place}, 0);
    if (part && place.file && function && function->start != address && is_from_gcc(&part->entry)) {
        take_line(&place, row_of_call(file, part, function, address));
        place.earlier_twins = count_earlier_twins(file, part, function, address, place.line);
    }
    if (part && place.file)
        find_holder(&search, &part->entry);
    if (search.line) {
        place.function = name_holder(file, &search.holder, function);
        place.function_line = (uint32_t)search.line;
    } else if (function) {
        place.function = readable_name(file, function->name, stem_length(function->name));
    }
    return place;
}

__attribute__((visibility("default"))) const struct symbol_reader symbol_reader = {
    symbol_file_open, find_function, find_statement, find_frames, symbol_file_close};
