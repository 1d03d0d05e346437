#include "os/loader/program.h"

#include "os/this_thread.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel's limits on a script's first line, and on scripts that are each other's interpreters. */
enum { SCRIPT_LINE_SIZE = 256, SCRIPT_DEPTH = 5 };

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden"))); // NOLINT: the linker's name for our own

bool program_find(const char *name, size_t length, char path[static PATH_MAX]) {
    const char *folders = memchr(name, '/', length) ? "" : getenv("PATH");
    folders = folders ? folders : "/bin:/usr/bin";
    for (const char *end = NULL; folders; folders = *end ? end + 1 : NULL) {
        end = strchrnul(folders, ':');
        size_t used = (size_t)(end - folders);
        if (used + length + 2 > PATH_MAX)
            continue;
        char *rest = mempcpy(mempcpy(path, folders, used), "/", used ? 1 : 0);
        *(char *)mempcpy(rest, name, length) = '\0';
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return true;
    }
    return false;
}

/* The loader has no interpreter either, but it preloads when it is run as a program. Only it has a library's name. */
static bool has_library_name(int file, const ElfW(Phdr) * dynamic) {
    ElfW(Dyn) entry;
    for (size_t at = 0; at < dynamic->p_filesz; at += sizeof entry)
        if (pread(file, &entry, sizeof entry, (off_t)(dynamic->p_offset + at)) != sizeof entry ||
            entry.d_tag == DT_SONAME)
            return true;
    return false;
}

static enum miss_cause elf_obstacle(int file, const ElfW(Ehdr) * header) {
    if (header->e_machine != __ehdr_start.e_machine || header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])
        return MISS_FOREIGN;
    for (size_t i = 0; i < header->e_phnum; i++) {
        ElfW(Phdr) segment;
        if (pread(file, &segment, sizeof segment, (off_t)(header->e_phoff + i * sizeof segment)) != sizeof segment ||
            segment.p_type == PT_INTERP || (segment.p_type == PT_DYNAMIC && has_library_name(file, &segment)))
            return MISS_NONE;
    }
    return MISS_STATIC;
}

/* The loader is in its secure mode only if the program gains something by its bits or capabilities. */
static bool gains_privileges(const char *path) {
    struct stat status;
    struct statvfs mount;
    if (stat(path, &status) != 0)
        return false;
    bool gains = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                 (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid()) ||
                 (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
    return gains && syscall(SYS_prctl, PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) != 1 &&
           !(statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID);
}

static enum miss_cause find_obstacle(const char *path, int depth) {
    union {
        ElfW(Ehdr) elf;
        char line[SCRIPT_LINE_SIZE + 1];
    } head = {.line = ""};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return MISS_NONE;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_elf = file >= 0 && pread(file, &head, SCRIPT_LINE_SIZE, 0) >= (ssize_t)sizeof head.elf &&
                  memcmp(head.elf.e_ident, ELFMAG, SELFMAG) == 0;
    enum miss_cause cause = is_elf ? elf_obstacle(file, &head.elf) : MISS_NONE;
    if (file >= 0)
        close(file);
    if (strncmp(head.line, "#!", 2) != 0)
        return cause == MISS_NONE && gains_privileges(path) ? MISS_PRIVILEGED : cause;
    char *interpreter = head.line + 2 + strspn(head.line + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return depth ? find_obstacle(interpreter, depth - 1) : MISS_NONE;
}

enum miss_cause program_file_obstacle(const char *path) {
    return find_obstacle(path, SCRIPT_DEPTH);
}

enum miss_cause program_obstacle(const char *command) {
    char path[PATH_MAX];
    bool is_found = program_find(command, strlen(command), path) || program_find(command, strcspn(command, " "), path);
    return is_found ? program_file_obstacle(path) : MISS_NONE;
}

const char *program_path_at(int folder, const char *name, char room[static PATH_MAX]) {
    if (*name == '/' || folder == AT_FDCWD)
        return name;
    snprintf(room, PATH_MAX, SELF_FILE("fd/%d%s%s"), folder, *name ? "/" : "", name);
    return room;
}
