/*
 * How a copy of the library that cannot join the arena gives its results to the command. docs/reference/run.md
 * describes it. Every version speaks it, so nothing here may ever change.
 */
#ifndef STINT_ARENA_HANDOVER_FORMAT_H
#define STINT_ARENA_HANDOVER_FORMAT_H

#include <inttypes.h>

#define HANDOVER_VARIABLE "STINT_HANDOVER" /* TOKEN:PATH, with the token in hexadecimal */
#define HANDOVER_FILE_NAME "stint-handover"

/* The file's first line, with the token. */
#define HANDOVER_GREETING "stint-handover %016" PRIx64 "\n"

/* Each message is appended with one write. It starts with a byte that no profile has, so a cut one hides no other. */
#define HANDOVER_SEPARATOR "\036"
/* A process's random id, its pid, the library's version and the program's name. */
#define HANDOVER_START "start %" PRIx64 " %ld %s %.*s\n"
/* That id, and the length of the profile that follows the line. */
#define HANDOVER_END "end %" PRIx64 " %zu\n"

#endif
