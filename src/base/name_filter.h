/* The POSIX extended regexes with which users choose names. */
#ifndef STINT_BASE_NAME_FILTER_H
#define STINT_BASE_NAME_FILTER_H

#include "base/error.h"

#include <regex.h>

/* Refuses what would cost regcomp or regexec unbounded time or memory. After success, call regfree. */
int name_filter_compile(regex_t *regex, const char *pattern, struct error *error);

enum { NAME_FILTER_LIST_SIZE = 8192 };

/* For an option that may be repeated. Its field is text of that size, which gets all the regexes, joined by |. */
int name_filter_add(void *field, const char *const *values, struct error *error);

#endif
