#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/*
 * Formats into a copy, since callers add to a message by passing it as an argument. One that is too long loses its
 * middle, since the cause often follows the user's text.
 */
static struct error error_format(const char *format, va_list arguments) {
    struct error copy;
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(copy.message, sizeof copy.message, format, arguments);
    char *whole;
    if (length >= (int)sizeof copy.message && vasprintf(&whole, format, again) >= 0) {
        size_t half = sizeof copy.message / 2;
        snprintf(copy.message + half, half, "...%s", whole + length - (half - sizeof "..."));
        free(whole);
    }
    va_end(again);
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
