/* From an address to its function and those that are inlined there. */
#include "symbols/reader/names.h"

#include "base/hash.h"
#include "base/text.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { SCOPE_DEPTH_LIMIT = 256, NESTED_FUNCTION_LIMIT = 8 };

static bool add_ranges(extent_list *list, Dwarf_Die *function) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;)
        if (start && end > start &&
            !ARRAY_PUSH(list, (struct extent){.start = start, .size = end - start, .entry = *function}))
            return false;
    return true;
}

/* Most of a C++ unit is the members of classes, and few functions with code lie among those. */
static void index_scope(extent_list *list, Dwarf_Die *scope, bool is_thorough, unsigned depth) {
    Dwarf_Die entry;
    for (int end = depth < SCOPE_DEPTH_LIMIT ? dwarf_child(scope, &entry) : 1; !end;
         end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram && !add_ranges(list, &entry))
            return;
        if (tag == DW_TAG_namespace || tag == DW_TAG_module || is_thorough)
            index_scope(list, &entry, is_thorough, depth + 1);
    }
}

/* `address` is the debug information's own. NULL if no function there has it. */
static Dwarf_Die *find_subprogram(struct unit_index *index, Dwarf_Die *unit, Dwarf_Addr address) {
    struct extent *function = NULL;
    while (!(function = extent_at(&index->functions, address)) && index->passes < 2) {
        index->functions.count = 0;
        index_scope(&index->functions, unit, index->passes++ > 0, 0);
        extents_sort(&index->functions);
    }
    return function ? &function->entry : NULL;
}

/* The entry that the others complete, which is the one that lies in the function's scopes. */
static Dwarf_Die first_declaration(Dwarf_Die entry) {
    Dwarf_Attribute attribute;
    for (int step = 0; step < 4; step++)
        if (dwarf_attr(&entry, DW_AT_abstract_origin, &attribute) ||
            dwarf_attr(&entry, DW_AT_specification, &attribute))
            dwarf_formref_die(&attribute, &entry);
    return entry;
}

/* Entries lie in the order of a walk of their tree, so the last child before the target holds it. */
static bool enter_child_towards(Dwarf_Die *scope, Dwarf_Off target) {
    Dwarf_Die child, next;
    if (dwarf_child(scope, &child) != 0 || dwarf_dieoffset(&child) > target)
        return false;
    while (dwarf_siblingof(&child, &next) == 0 && dwarf_dieoffset(&next) <= target)
        child = next;
    *scope = child;
    return dwarf_dieoffset(&child) != target;
}

static bool is_call_operator(const char *name) {
    return name && strncmp(name, "operator()", strlen("operator()")) == 0;
}

/* The entry with the function's file and line. gcc gives a lambda's only to its class. */
static Dwarf_Die entry_with_position(Dwarf_Die *function, const char *name) {
    Dwarf_Die declaration = first_declaration(*function), scope;
    if (!is_call_operator(name) || dwarf_hasattr_integrate(function, DW_AT_decl_line) ||
        !dwarf_diecu(&declaration, &scope, NULL, NULL))
        return *function;
    for (Dwarf_Die child = scope; enter_child_towards(&child, dwarf_dieoffset(&declaration));)
        scope = child;
    return scope;
}

/* gcc gives a function of internal linkage no mangled name. This writes its scopes as the demangler would. */
static void write_scoped_name(struct text *out, Dwarf_Die *function, const char *name, unsigned depth) {
    Dwarf_Die declaration = first_declaration(*function), scope;
    for (bool is_inside = dwarf_diecu(&declaration, &scope, NULL, NULL);
         is_inside && enter_child_towards(&scope, dwarf_dieoffset(&declaration));) {
        const char *own = text_of(&scope, DW_AT_name);
        int tag = dwarf_tag(&scope);
        bool is_class = tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
        if (own ? strncmp(own, "<lambda", strlen("<lambda")) == 0 : is_class && is_call_operator(name)) {
            text_add(out, "{lambda()#1}::");
        } else if (own && tag == DW_TAG_subprogram && depth < NESTED_FUNCTION_LIMIT) {
            /* A function's body may lie outside its class and namespace. */
            text_clear(out);
            write_scoped_name(out, &scope, own, depth + 1);
            text_add(out, "()::");
        } else if (own) {
            text_printf(out, "%s::", own);
        }
    }
    text_add(out, name);
}

static bool is_cpp(Dwarf_Die *entry) {
    Dwarf_Die unit;
    int language = dwarf_diecu(entry, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

/* `symbol` and `entry` may be NULL. A symbol goes first, since it names the function as its callers do. */
static void visit_function(struct symbol_file *file, const struct extent *symbol, Dwarf_Die *entry,
                           source_visitor *visit, void *context) {
    struct source_place place = {.has_namesake = symbol && symbol->has_namesake, .start = symbol ? symbol->start : 0};
    const char *name = symbol ? symbol->name : entry ? text_of(entry, DW_AT_linkage_name) : NULL;
    const char *plain = entry ? text_of(entry, DW_AT_name) : NULL;
    struct text scoped = {0};
    if (name && *name && (symbol || !plain || (name[0] == '_' && (name[1] == 'Z' || name[1] == 'R')))) {
        name_by_symbol(file, name, &place);
    } else if (plain && is_cpp(entry)) {
        write_scoped_name(&scoped, entry, plain, 0);
        place.function = scoped.failure ? plain : text_string(&scoped);
        place.language = LANGUAGE_CPP_SCOPES;
    } else {
        place.function = plain;
    }
    int line = 0;
    Dwarf_Die declared = entry ? entry_with_position(entry, plain) : (Dwarf_Die){0};
    if (entry && (place.file = file_of(&declared)) && dwarf_decl_line(&declared, &line) == 0)
        place.line = (uint32_t)line;
    Dwarf_Word call_line = 0;
    if (entry && dwarf_formudata(dwarf_attr(entry, DW_AT_call_line, &(Dwarf_Attribute){0}), &call_line) == 0 &&
        call_line) {
        place.call_file = file_in(entry, DW_AT_call_file);
        place.call_line = (uint32_t)call_line;
    }
    if (place.function)
        visit(context, &place);
    text_finish(&scoped);
}

/* Moves `scope` to its child that has the address. */
static bool enter_child_at(Dwarf_Die *scope, Dwarf_Addr address) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) && dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

/* gcc may split a function, and inline one part in the other. Its symbol may be an alias, so the names could differ. */
static bool is_same_function(Dwarf_Die *one, Dwarf_Die *other) {
    return first_declaration(*one).addr == first_declaration(*other).addr;
}

static bool is_in_stubs(struct symbol_file *file, Dwarf_Addr address) {
    Dwarf_Addr bias = 0;
    size_t names = 0;
    GElf_Shdr header;
    Elf *elf = dwfl_module_getelf(file->module, &bias);
    for (Elf_Scn *section = NULL; elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));) {
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && strncmp(name, ".plt", 4) == 0 && address - header.sh_addr < header.sh_size)
            return true;
    }
    return false;
}

/* The unwinder's index has 12 bytes, and then for each function its offset from there and that of its entry. */
static uint64_t hash_layout(Elf *elf) {
    size_t count = 0;
    GElf_Phdr segment = {0};
    for (int i = 0; elf_getphdrnum(elf, &count) == 0 && (size_t)i < count && segment.p_type != PT_GNU_EH_FRAME; i++)
        gelf_getphdr(elf, i, &segment);
    Elf_Data *index = segment.p_type == PT_GNU_EH_FRAME
                          ? elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_BYTE)
                          : NULL;
    uint64_t hash = 0;
    for (size_t at = 12; index && at + 8 <= index->d_size; at += 8) {
        int32_t offset = 0;
        memcpy(&offset, (const char *)index->d_buf + at, sizeof offset);
        hash = hash_combine(hash, segment.p_vaddr + (uint64_t)(int64_t)offset);
    }
    return hash;
}

static uint64_t layout_of(struct symbol_file *file) {
    if (!file->has_layout)
        file->layout = hash_layout(dwfl_module_getelf(file->module, &(Dwarf_Addr){0}));
    file->has_layout = true;
    return file->layout;
}

struct source_place find_frames(struct symbol_file *file, uint64_t address, source_visitor *visit, void *context) {
    struct extent *symbol = extent_at(&file->functions, address), *unit = unit_at(file, address);
    Dwarf_Addr own = address - file->dwarf_bias;
    Dwarf_Die *function = unit ? find_subprogram(unit->index, &unit->entry, own) : NULL;
    if (!symbol && !function && is_in_stubs(file, address))
        visit(context, &(struct source_place){.function = "(PLT)", .file = "(PLT)"});
    visit_function(file, symbol, function, visit, context);
    /* The entry stands for the function as a whole, whatever its first instruction came from. */
    Dwarf_Die scope = function ? *function : (Dwarf_Die){0};
    for (unsigned depth = 0;
         function && !(symbol && address == symbol->start) && depth < SCOPE_DEPTH_LIMIT && enter_child_at(&scope, own);
         depth++)
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine && !is_same_function(&scope, function))
            visit_function(file, NULL, &scope, visit, context);
    struct source_place place = {.layout = symbol ? 0 : layout_of(file)};
    Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->entry, own) : NULL;
    int line = 0;
    if (dwarf_lineno(row, &line) == 0 && line > 0 && (place.file = dwarf_linesrc(row, NULL, NULL)))
        place.line = (uint32_t)line;
    return place;
}

static bool is_call_returning_to(Dwarf_Die *entry, Dwarf_Addr address) {
    int tag = dwarf_tag(entry);
    Dwarf_Addr after = 0;
    return (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site) &&
           dwarf_formaddr(
               dwarf_attr(entry, tag == DW_TAG_call_site ? DW_AT_call_return_pc : DW_AT_low_pc, &(Dwarf_Attribute){0}),
               &after) == 0 &&
           after == address;
}

/* Moves `scope` to the innermost function, inlined or not, that has the call's entry. */
static bool enter_caller(Dwarf_Die *scope, Dwarf_Addr return_address, unsigned depth) {
    Dwarf_Die child;
    for (int end = depth < SCOPE_DEPTH_LIMIT ? dwarf_child(scope, &child) : 1; !end;
         end = dwarf_siblingof(&child, &child)) {
        Dwarf_Die inner = child;
        int tag = dwarf_tag(&child);
        if (is_call_returning_to(&child, return_address))
            return true;
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            enter_caller(&inner, return_address, depth + 1)) {
            *scope = dwarf_tag(&inner) == DW_TAG_inlined_subroutine ? inner : *scope;
            return true;
        }
    }
    return false;
}

/* Where the piece of inlined code within `scope` that has the address begins. 0 if the address is the scope's own. */
static Dwarf_Addr start_of_inlined(Dwarf_Die scope, Dwarf_Addr address) {
    for (unsigned depth = 0; depth < SCOPE_DEPTH_LIMIT && enter_child_at(&scope, address); depth++) {
        Dwarf_Addr base = 0, start = 0, end = 0;
        for (ptrdiff_t at = 0; dwarf_tag(&scope) == DW_TAG_inlined_subroutine &&
                               (at = dwarf_ranges(&scope, at, &base, &start, &end)) > 0;)
            if (start <= address && address < end)
                return start;
    }
    return 0;
}

/*
 * The ranges of inlined code take in a call without a line that follows it. So an inlined function counts as making the
 * call only if it has the call's entry, or goes on after the call.
 */
Dwarf_Addr skip_inlined_before_call(struct extent *unit, Dwarf_Addr call, Dwarf_Addr next) {
    Dwarf_Die *function = find_subprogram(unit->index, &unit->entry, call);
    Dwarf_Die caller = function ? *function : (Dwarf_Die){0};
    if (!function || !enter_caller(&caller, call + 1, 0))
        return call;
    Dwarf_Die scope = caller;
    for (unsigned depth = 0; depth < SCOPE_DEPTH_LIMIT && enter_child_at(&scope, call); depth++)
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine && dwarf_haspc(&scope, next) > 0)
            caller = scope;
    for (Dwarf_Addr start = 0; (start = start_of_inlined(caller, call));)
        call = start - 1;
    return call;
}
