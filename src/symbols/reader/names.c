#include "symbols/reader/names.h"

#include "base/demangle.h"
#include "base/hash.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>

static bool replace_name(struct symbol_file *file, char *name) {
    if (name) {
        free(file->name);
        file->name = name;
    }
    return name;
}

/* The first `length` bytes, with as many ends as they need. NULL if no number will do. */
static char *demangle_start(const char *symbol, size_t length) {
    static const char ends[] = "EEEEEEEE";
    char *name = NULL, *start;
    for (int count = 0; !name && ends[count] && asprintf(&start, "%.*s%.*s", (int)length, symbol, count, ends) > 0;
         count++) {
        name = cplus_demangle_v3(start, DEMANGLE_PARAMETERS);
        free(start);
    }
    return name;
}

/*
 * Since version 18, clang mangles a template's constraints, as Tn, Tk and Q, which older demanglers do not know. The
 * name is then cut before them, and a hash in place of the parameters keeps the instances apart.
 */
static char *demangle_constrained(const char *symbol) {
    char *best = NULL, *name = NULL;
    for (const char *at = symbol + 2, *end = at + strlen(at); at < end; at++) {
        char *after;
        if (*at >= '1' && *at <= '9') {
            unsigned long length = strtoul(at, &after, 10);
            at = after - 1 + (strchr("E_", *after) || length > (size_t)(end - after) ? 0 : length);
            continue;
        }
        bool is_unknown = *at == 'Q' || (*at == 'T' && (at[1] == 'n' || at[1] == 'k'));
        char *longer = is_unknown || *at == 'I' ? demangle_start(symbol, (size_t)(at - symbol)) : NULL;
        if (longer) {
            free(best);
            best = longer;
        }
        if (!is_unknown)
            continue;
        char *arguments_end = best ? strrchr(best, '>') : NULL;
        if (arguments_end && arguments_end[1] == ' ')
            arguments_end[1] = '\0'; /* a qualifier would stand before the parameters */
        if (best && asprintf(&name, "%s(#%06x)", best, (unsigned)hash_bytes(symbol, strlen(symbol)) & 0xffffff) < 0)
            name = NULL;
        break;
    }
    free(best);
    return name;
}

const char *readable_name(struct symbol_file *file, const char *name, size_t length) {
    if (!replace_name(file, strndup(name, length)))
        return NULL;
    if (strncmp(file->name, "_Z", 2) == 0 && !replace_name(file, cplus_demangle_v3(file->name, DEMANGLE_PARAMETERS)))
        replace_name(file, demangle_constrained(file->name));
    return file->name;
}

/* Rust's older names look like those of C++, and may hold dots. Of the suffixes, only an OpenMP body's is worth
 * showing. */
void name_by_symbol(struct symbol_file *file, const char *symbol, struct source_place *place) {
    const char *suffix = strstr(symbol, ".llvm.");
    char *whole = strndup(symbol, suffix ? (size_t)(suffix - symbol) : strcspn(symbol, "@"));
    if (whole && replace_name(file, rust_demangle(whole, 0))) {
        place->function = file->name;
        place->language = LANGUAGE_RUST;
    } else {
        bool is_outlined = strstr(symbol + stem_length(symbol), "omp_");
        place->function = readable_name(file, symbol, is_outlined ? strcspn(symbol, "@") : stem_length(symbol));
        place->language = place->function && strchr(place->function, '(') ? LANGUAGE_CPP : LANGUAGE_OTHER;
    }
    free(whole);
}

const char *text_of(Dwarf_Die *entry, unsigned attribute) {
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &(Dwarf_Attribute){0}));
}

/* dwarf_decl_file takes entry 0 for "none", but from DWARF 5 on it is the unit's own file. */
const char *file_in(Dwarf_Die *function, unsigned attribute_name) {
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(function, attribute_name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}

const char *file_of(Dwarf_Die *function) {
    return file_in(function, DW_AT_decl_file);
}
