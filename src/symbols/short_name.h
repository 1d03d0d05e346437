/* A function's name without its parameters and template arguments. */
#ifndef STINT_SYMBOLS_SHORT_NAME_H
#define STINT_SYMBOLS_SHORT_NAME_H

#include "base/signature.h"
#include "symbols/symbol_reader.h"

/* The detail is what was left out. It is empty only where the function has no such thing, or that is not known. */
void short_name_find(struct signature *signature, const struct source_place *source);

#endif
