/* The demanglers of libiberty, whose own header not every system has. */
#ifndef STINT_BASE_DEMANGLE_H
#define STINT_BASE_DEMANGLE_H

#include <stddef.h>

/* The option for a function's parameters. */
enum { DEMANGLE_PARAMETERS = 1 };

/* The caller frees the name. NULL if the symbol is not of that language. */
char *cplus_demangle_v3(const char *symbol, int options);
char *rust_demangle(const char *symbol, int options);

/* These give the name in pieces, and do not allocate. 0 if the symbol is not of that language. */
typedef void demangled_piece(const char *piece, size_t length, void *context);
int cplus_demangle_v3_callback(const char *symbol, int options, demangled_piece *take, void *context);
int rust_demangle_callback(const char *symbol, int options, demangled_piece *take, void *context);

#endif
