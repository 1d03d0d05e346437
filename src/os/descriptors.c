#include "os/descriptors.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int descriptor_in_folder(const char *path, const char *folder) {
    if (strncmp(path, folder, strlen(folder)) != 0)
        return -1;
    char *end;
    long descriptor = strtol(path + strlen(folder), &end, 10);
    return *end || end[-1] == '/' || descriptor < 0 || descriptor > INT_MAX ? -1 : (int)descriptor;
}

int descriptor_of_path(const char *path) {
    if (strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    int descriptor = descriptor_in_folder(path, "/dev/fd/");
    return descriptor >= 0 ? descriptor : descriptor_in_folder(path, "/proc/self/fd/");
}

int memory_file_open(const char *title) {
    return memfd_create(title, MFD_CLOEXEC);
}
