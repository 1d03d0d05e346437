/* One error value, carried up to whoever can show it. */
#ifndef STINT_BASE_ERROR_H
#define STINT_BASE_ERROR_H

#include <stdint.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

struct error {
    char message[1024]; /* the cause and the cure; may hold users' text, so escape it when shown */
};

/* Each fills `error` and returns -code, where `code` is an errno value. */
int error_set(struct error *error, int code, const char *format, ...) PRINTF_LIKE(3);
/* Starts the message with "FILE:LINE: ", or with "FILE: " when `line` is 0. */
int error_at(struct error *error, int code, const char *file, uint64_t line, const char *format, ...) PRINTF_LIKE(5);
/* Ends the message with ": " and the system's text for `code`. */
int error_system(struct error *error, int code, const char *format, ...) PRINTF_LIKE(3);
int error_no_memory(struct error *error);

#endif
