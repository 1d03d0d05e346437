/* Loading symbols.so, and opening files with it. The command and a tap's module both do. */
#ifndef STINT_SYMBOLS_LOADER_H
#define STINT_SYMBOLS_LOADER_H

#include "arena/places.h"
#include "symbols/symbol_reader.h"

/* `folder` is as for module_find_file. NULL if it, or libdw, cannot be loaded. Any thread may call it. */
const struct symbol_reader *symbol_reader_load(const char *folder);

/* The file of the place; NULL if that is gone or has changed. It holds until the next call. For one thread at a time.
 */
struct symbol_file *symbol_file_of(const struct symbol_reader *reader, const struct place *place);

#endif
