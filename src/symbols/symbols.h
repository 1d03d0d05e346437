/* Functions, files and lines for the zones that taps name by address. For the main thread only. */
#ifndef STINT_SYMBOLS_SYMBOLS_H
#define STINT_SYMBOLS_SYMBOLS_H

#include "arena/places.h"
#include "profile/profile.h"
#include "symbols/symbol_reader.h"

/* As find_frames in symbol_reader.h. If the file cannot be read, it only adds a note. Returns 0 or -ENOMEM. */
int symbols_find_frames(const struct place *place, source_visitor *visit, void *context, struct source_place *line,
                        struct profile *notes);

/* From now on every walk of an arena gives names, not addresses. Nothing is loaded until one meets an address. */
void symbols_enable(void);

#endif
