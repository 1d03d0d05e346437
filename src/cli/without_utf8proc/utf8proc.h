/* Stands in for the header of utf8proc in a build that lacks it. Characters then have the C library's widths. */
#ifndef STINT_CLI_WITHOUT_UTF8PROC_H
#define STINT_CLI_WITHOUT_UTF8PROC_H

#include "render/terminal.h"

static inline int utf8proc_charwidth(int32_t code_point) {
    return terminal_of(NULL, NULL).width(code_point);
}

#endif
