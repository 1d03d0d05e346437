/* What the dynamic section of a loaded module says. Nothing here takes a lock of the loader's. */
#ifndef STINT_OS_LOADER_DYNAMIC_H
#define STINT_OS_LOADER_DYNAMIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct link_map;

/* The function that a call to `name` of this version would reach in the module, or NULL. */
void *dynamic_find_function(const struct link_map *module, const char *name, const char *version);

struct dynamic_function {
    bool exists;
    bool has_own_convention; /* its callers expect registers to be kept that usual ones do not */
    const void *code;        /* NULL for an IFUNC, whose resolver chooses that */
};

/* The module's function of that name, in any version, that may lie at `address`; with NULL, anywhere. */
struct dynamic_function dynamic_describe_function(const struct link_map *module, const char *name, const void *address);

/* The name of the next library that the module was linked with, or NULL. `*cursor` starts as 0. */
const char *dynamic_next_needed(const struct link_map *module, size_t *cursor);
/* Whether the module was linked with that library. */
bool dynamic_needs(const struct link_map *module, const struct link_map *library);

enum relocation_kind {
    RELOCATION_OTHER,
    RELOCATION_CALL,    /* a slot of the PLT, which is only called through */
    RELOCATION_GOT,     /* a slot that code may call through, or take as the symbol's address */
    RELOCATION_POINTER, /* a variable that starts as that address */
    RELOCATION_COPY,    /* the program's copy of a library's variable, of `size` bytes */
};

struct dynamic_relocation {
    enum relocation_kind kind;
    const char *name;
    void *slot;
    size_t size;
    const uintptr_t *offset; /* of the slot, where the loader reads it when it binds a call lazily */
    bool is_defined;         /* by this module, although another's definition may come first */
    bool is_function, is_data, has_own_convention;
};

/* Gives the next of the module's relocations that has a symbol, or false. `*cursor` starts as 0. */
bool dynamic_next_relocation(const struct link_map *module, size_t *cursor, struct dynamic_relocation *relocation);

struct dynamic_import {
    const char *name;
    void *slot, *target; /* where the module keeps its address, and what that is now */
    bool is_function;
};

/* Gives the next of the module's imports, or false. `*cursor` starts as 0. */
bool dynamic_next_import(const struct link_map *module, size_t *cursor, struct dynamic_import *import);

/* Visits the addresses within the module that its data holds by way of no symbol. */
void dynamic_visit_own_pointers(const struct link_map *module, void (*visit)(void *context, uintptr_t address),
                                void *context);

/* The value of the section's last entry, which nothing uses. It is read anew each time that the module is loaded. */
const uintptr_t *dynamic_spare_word(const struct link_map *module);

#endif
