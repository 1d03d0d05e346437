#include "os/control/other_process.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What follows `prefix` in the first entry of /proc/PID/FILE that has it, to be freed. Else NULL, with errno. */
static char *find_entry(pid_t pid, const char *file, char separator, const char *prefix) {
    char path[64], *entry = NULL;
    snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return NULL;
    size_t capacity = 0, length = strlen(prefix);
    bool found = false;
    errno = ENODATA;
    while (!found && getdelim(&entry, &capacity, separator, stream) > 0)
        found = strncmp(entry, prefix, length) == 0;
    char *rest = found ? strdup(entry + length) : NULL;
    int cause = errno;
    free(entry);
    fclose(stream);
    errno = cause;
    return rest;
}

int other_process_check_user(pid_t pid) {
    char *users = find_entry(pid, "status", '\n', "Uid:"), *next = users;
    if (!users)
        return errno == ENOENT ? -ESRCH : -errno;
    unsigned long real = strtoul(next, &next, 10), effective = strtoul(next, &next, 10);
    free(users);
    return real == geteuid() && effective == geteuid() ? 0 : -EPERM;
}

char *other_process_program(pid_t pid) {
    return find_entry(pid, "cmdline", '\0', "");
}

char *other_process_variable(pid_t pid, const char *prefix) {
    return find_entry(pid, "environ", '\0', prefix);
}
