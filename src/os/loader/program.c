#include "os/loader/program.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_program(const char *program, size_t length) {
    const char *folders = memchr(program, '/', length) ? "" : getenv("PATH");
    for (const char *end = NULL; folders; folders = *end ? end + 1 : NULL) {
        end = strchrnul(folders, ':');
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s%.*s", (int)(end - folders), folders, end > folders ? "/" : "", (int)length,
                 program);
        if (access(path, X_OK) == 0)
            return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    return -1;
}

static bool is_statically_linked(int program) {
    ElfW(Ehdr) header;
    if (pread(program, &header, sizeof header, 0) != sizeof header || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phentsize != sizeof(ElfW(Phdr)))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (pread(program, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return false;
    }
    return true;
}

enum program_kind program_classify(const char *command) {
    int file = open_program(command, strlen(command));
    if (file < 0)
        file = open_program(command, strcspn(command, " "));
    if (file < 0)
        return PROGRAM_OTHER;
    struct stat status;
    bool is_privileged = fstat(file, &status) == 0 && status.st_mode & (S_ISUID | S_ISGID);
    bool is_static = is_statically_linked(file);
    close(file);
    return is_static ? PROGRAM_STATIC : is_privileged ? PROGRAM_PRIVILEGED : PROGRAM_OTHER;
}
