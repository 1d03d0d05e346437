/* An ELF file, indexed by address: libdw's own look-ups are linear, and miss units that lack .debug_aranges. */
#ifndef STINT_SYMBOLS_READER_FILE_H
#define STINT_SYMBOLS_READER_FILE_H

#include "base/memory.h"
#include "symbols/symbol_reader.h"

#include <elfutils/libdwfl.h>

/* A function or a part of a compilation unit. */
struct extent {
    uint64_t start, size;
    const char *name;
    int rank; /* of the names for one address, the highest is shown */
    bool has_namesake;
    Dwarf_Die entry;
    struct unit_index *index; /* of a unit */
};

typedef ARRAY(struct extent) extent_list;

/* A unit's functions, which are listed when one is first wanted. */
struct unit_index {
    extent_list functions;
    unsigned passes;
};

struct symbol_file {
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf_Addr dwarf_bias;
    extent_list functions, units;
    bool has_units, has_layout;
    uint64_t layout;
    struct pool pool;
    char *name; /* the latest that was handed out */
};

struct symbol_file *symbol_file_open(const char *path, int descriptor);
void symbol_file_close(struct symbol_file *file);

void extents_sort(extent_list *list);
/* Each gives NULL if none holds the address. The first reads the debug information, which can take long. */
struct extent *unit_at(struct symbol_file *file, uint64_t address);
struct extent *extent_at(const extent_list *list, uint64_t address);

#endif
