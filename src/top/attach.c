#include "top/attach.h"

#include "snapshot/walk.h"
#include "symbols/symbols.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ARENA_LINK "/memfd:" ARENA_FILE_NAME " (deleted)"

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

static int check_user(pid_t pid, struct error *error) {
    char *users = find_entry(pid, "status", '\n', "Uid:"), *next = users;
    if (!users)
        return errno == ENOENT ? error_set(error, ESRCH, "there is no process %d", pid)
                               : error_system(error, errno, "cannot look at process %d", pid);
    unsigned long real = strtoul(next, &next, 10), effective = strtoul(next, &next, 10);
    free(users);
    if (real == geteuid() && effective == geteuid())
        return 0;
    return error_set(error, EPERM, "process %d belongs to another user; run `stint top` as that user", pid);
}

static int open_own(struct arena *arena, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return -errno;
    return status.st_uid == geteuid() ? arena_open(arena, path, false) : -EPERM;
}

/* Under STINT=live, and in `stint run` itself. */
static int open_held_arena(struct target *target) {
    char path[64 + NAME_MAX];
    snprintf(path, sizeof path, "/proc/%d/fd", target->pid);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return -errno;
    int status = -ENODATA;
    for (const struct dirent *entry; status == -ENODATA && (entry = readdir(descriptors));) {
        char link[sizeof ARENA_LINK + 1] = "";
        snprintf(path, sizeof path, "/proc/%d/fd/%s", target->pid, entry->d_name);
        if (readlink(path, link, sizeof link - 1) > 0 && strcmp(link, ARENA_LINK) == 0)
            status = open_own(&target->arena, path);
    }
    closedir(descriptors);
    return status;
}

/* Under `stint run`. A process with no zones of its own, such as a shell, stands for the whole run. */
static int open_named_arena(struct target *target) {
    char *setting = find_entry(target->pid, "environ", '\0', ARENA_VARIABLE "="), *path = NULL;
    if (!setting)
        return -errno;
    uint64_t token = strtoull(setting, &path, 16);
    int status = *path == ':' ? open_own(&target->arena, path + 1) : -ENOENT;
    free(setting);
    if (status < 0 || target->arena.header->token != token)
        return status < 0 ? status : -ENOENT;
    struct walk walk = {.arena = &target->arena};
    do
        target->process = walk_next_process(&walk, target->process);
    while (target->process && target->process->pid != (uint32_t)target->pid);
    walk_free(&walk);
    return 0;
}

int target_attach(struct target *target, pid_t pid, struct error *error) {
    *target = (struct target){.pid = pid};
    int status = check_user(pid, error);
    if (status < 0)
        return status;
    char *program = find_entry(pid, "cmdline", '\0', "");
    snprintf(target->program, sizeof target->program, "%s", program ? program : "");
    free(program);
    symbols_enable();
    status = open_held_arena(target);
    if (status == -ENODATA)
        status = open_named_arena(target);
    if (status == 0)
        return 0;
    target_close(target);
    if (status == -ENODATA || status == -ESRCH)
        return error_set(error, ENODATA,
                         "process %d does not share its zones: link it with stint and start it with STINT=live, or use "
                         "`stint top -- PROGRAM`",
                         pid);
    if (status == -ENOENT)
        return error_set(error, ENOENT, "the `stint run` that started process %d has ended; use STINT=live", pid);
    if (status == -EPROTO)
        return error_set(error, EPROTO, "process %d was built with another version of stint", pid);
    return error_system(error, -status, "cannot read the zones of process %d", pid);
}

void target_close(struct target *target) {
    arena_close(&target->arena);
}

int target_snapshot(struct target *target, struct snapshot_history *history, struct profile *profile,
                    struct error *error) {
    struct snapshot_request request = {.arena = &target->arena,
                                       .process = target->process,
                                       .history = history,
                                       .open_zones = history ? OPEN_ZONES_IGNORED : OPEN_ZONES_COUNTED};
    request.run = profile_add_run(profile, &(struct run){.source = "zones", .program = target->program});
    request.labels = profile_run_labels(profile, NULL, request.run);
    return request.labels && snapshot_take(&request, profile) == 0 ? 0 : error_no_memory(error);
}
