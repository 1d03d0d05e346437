/* Whether the dynamic loader will put a module into a program. */
#ifndef STINT_OS_LOADER_PROGRAM_H
#define STINT_OS_LOADER_PROGRAM_H

enum program_kind { PROGRAM_OTHER, PROGRAM_STATIC, PROGRAM_PRIVILEGED };

/* `command` is a path, a name in PATH, or a command line that starts with one. */
enum program_kind program_classify(const char *command);

#endif
