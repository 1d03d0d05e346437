/* A short name for a C++ function, from the signature that gcc or clang gives as __PRETTY_FUNCTION__. */
#ifndef STINT_BASE_SIGNATURE_H
#define STINT_BASE_SIGNATURE_H

#include <stdbool.h>

enum { SIGNATURE_PART_SIZE = 1024 };

struct signature {
    char name[SIGNATURE_PART_SIZE];   /* such as Parser::run */
    char detail[SIGNATURE_PART_SIZE]; /* its parameters, qualifiers and template arguments, or a lambda's line */
    bool is_ambiguous;                /* as with a lambda, another function may have the very same */
};

/* `plain` is its __func__. Does not allocate. */
void signature_parse(struct signature *signature, const char *pretty, const char *plain, unsigned line);

#endif
