#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Formats into a copy, since callers add to a message by passing it as an argument. */
static struct error error_format(const char *format, va_list arguments) {
    struct error copy;
    vsnprintf(copy.message, sizeof copy.message, format, arguments);
    return copy;
}

int error_set(struct error *error, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *error = error_format(format, arguments);
    va_end(arguments);
    return -code;
}

int error_at(struct error *error, int code, const char *file, uint64_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct error cause = error_format(format, arguments);
    va_end(arguments);
    if (line == 0)
        return error_set(error, code, "%s: %s", file, cause.message);
    return error_set(error, code, "%s:%" PRIu64 ": %s", file, line, cause.message);
}

int error_system(struct error *error, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct error action = error_format(format, arguments);
    va_end(arguments);
    return error_set(error, code, "%s: %s", action.message, strerror(code));
}

int error_no_memory(struct error *error) {
    return error_set(error, ENOMEM, "out of memory");
}
