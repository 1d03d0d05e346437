#include "os/control/other_process.h"

#include <dirent.h>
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

/* The first number in a folder of /proc that is `wanted`, or 0. */
static pid_t find_id(const char *path, bool (*wanted)(pid_t id, const void *context), const void *context) {
    DIR *folder = opendir(path);
    pid_t found = 0;
    for (const struct dirent *entry; folder && !found && (entry = readdir(folder));) {
        pid_t id = atoi(entry->d_name);
        found = id > 0 && wanted(id, context) ? id : 0;
    }
    if (folder)
        closedir(folder);
    return found;
}

static bool is_living(pid_t thread, const void *unused) {
    (void)unused;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/exe", thread);
    return access(path, F_OK) == 0;
}

pid_t other_process_living_thread(pid_t pid) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    pid_t thread = find_id(path, is_living, NULL);
    return thread ? thread : pid;
}

static bool has_inherited(pid_t pid, const void *setting) {
    char *rest = pid > getpid() ? other_process_variable(pid, setting) : NULL;
    bool is_found = rest;
    free(rest);
    return is_found;
}

bool other_process_has_inherited(const char *setting) {
    return find_id("/proc", has_inherited, setting) != 0;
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
    return find_entry(other_process_living_thread(pid), "cmdline", '\0', "");
}

char *other_process_variable(pid_t pid, const char *prefix) {
    return find_entry(other_process_living_thread(pid), "environ", '\0', prefix);
}
