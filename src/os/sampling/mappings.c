#include "os/sampling/mappings.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_file(const char *path) {
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

bool mappings_open(struct mapping_reader *reader, pid_t thread) {
    if (thread)
        snprintf(reader->text, sizeof reader->text, "/proc/%d/maps", thread);
    reader->file = open_file(thread ? reader->text : "/proc/thread-self/maps");
    reader->start = reader->end = 0;
    return reader->file >= 0;
}

/* NULL at the end, and at a line that does not fit. */
static char *next_line(struct mapping_reader *reader) {
    char *end = NULL;
    while (!(end = memchr(reader->text + reader->start, '\n', reader->end - reader->start))) {
        reader->end -= reader->start;
        memmove(reader->text, reader->text + reader->start, reader->end);
        reader->start = 0;
        long length = syscall(SYS_read, reader->file, reader->text + reader->end, sizeof reader->text - reader->end);
        if (length <= 0)
            return NULL;
        reader->end += (size_t)length;
    }
    char *line = reader->text + reader->start;
    *end = '\0';
    reader->start = (size_t)(end + 1 - reader->text);
    return line;
}

static uint64_t read_hexadecimal(const char *digit) {
    uint64_t number = 0;
    for (; *digit >= '0'; digit++)
        number = number * 16 + (uint64_t)(*digit >= 'a' ? *digit - 'a' + 10 : *digit - '0');
    return number;
}

static const char *next_field(const char *field) {
    field += strcspn(field, " ");
    return field + strspn(field, " ");
}

/* A line is START-END PERMISSIONS OFFSET DEVICE INODE NAME. */
bool mappings_next(struct mapping_reader *reader, struct mapping *mapping) {
    const char *line = next_line(reader), *dash = line ? strchr(line, '-') : NULL;
    if (!dash)
        return false;
    const char *permissions = next_field(line), *offset = next_field(permissions);
    *mapping = (struct mapping){read_hexadecimal(line), read_hexadecimal(dash + 1), read_hexadecimal(offset),
                                memchr(permissions, 'x', (size_t)(offset - permissions)) != NULL,
                                next_field(next_field(next_field(offset)))};
    return true;
}

void mappings_close(struct mapping_reader *reader) {
    syscall(SYS_close, reader->file);
}
