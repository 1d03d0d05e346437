/* The names of functions, from symbols and from debug information. Each text holds until the file's next one. */
#ifndef STINT_SYMBOLS_READER_NAMES_H
#define STINT_SYMBOLS_READER_NAMES_H

#include "symbols/reader/file.h"

#include <string.h>

/* What follows a dot is the compiler's, as in .constprop.0 or .llvm.123. */
static inline size_t stem_length(const char *symbol) {
    return 1 + strcspn(symbol + 1, ".@");
}

/* The first `length` bytes, demangled if they are C++. */
const char *readable_name(struct symbol_file *file, const char *name, size_t length);
/* Sets the function and its language. */
void name_by_symbol(struct symbol_file *file, const char *symbol, struct source_place *place);

/* NULL if the entry, and those that it completes, lack the attribute. */
const char *text_of(Dwarf_Die *entry, unsigned attribute);
/* Where it is declared, or NULL. */
const char *file_of(Dwarf_Die *function);
/* The same for any attribute that names a file. */
const char *file_in(Dwarf_Die *function, unsigned attribute_name);

struct source_place find_frames(struct symbol_file *file, uint64_t address, source_visitor *visit, void *context);
/*
 * The last address up to `call`, a call's last byte, that is not of a function which was inlined before that call.
 * `next` is where the next row of lines begins. Addresses are the debug information's own.
 */
Dwarf_Addr skip_inlined_before_call(struct extent *unit, Dwarf_Addr call, Dwarf_Addr next);

#endif
