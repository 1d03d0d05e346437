#include "base/file_pattern.h"

#include "base/rank.h"

#include <string.h>
#include <sys/stat.h>

void file_pattern_set_apart(struct text *out, const char *pattern, const char *suffix) {
    struct stat status;
    bool is_descriptor = strncmp(pattern, "/dev/std", 8) == 0 || strncmp(pattern, "/dev/fd/", 8) == 0;
    if (is_descriptor || (stat(pattern, &status) == 0 && !S_ISREG(status.st_mode))) {
        text_add(out, pattern);
        return;
    }
    const char *dot = strrchr(pattern, '.');
    bool has_extension = dot && !strchr(dot, '/') && dot != pattern && dot[-1] != '/';
    size_t stem = has_extension ? (size_t)(dot - pattern) : strlen(pattern);
    text_add_bytes(out, pattern, stem);
    /* Two machines may give out the same process id. */
    bool names_process = strstr(pattern, "%p") && strstr(pattern, "%h");
    if (host_rank() >= 0 && !strstr(pattern, "%r") && !names_process)
        text_add(out, "-%r");
    /* A job may spawn many others, and MPICH gives them no names. */
    if (host_is_spawned() && !names_process)
        text_add(out, "-spawned-%h-%p");
    text_add(out, suffix);
    text_add(out, pattern + stem);
}
