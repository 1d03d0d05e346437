#include "record/handover.h"

#include "arena/handover_format.h"
#include "base/random.h"
#include "os/file_io.h"
#include "os/guards.h"
#include "os/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* The file is opened each time, because the program may close any descriptor. */
static bool handover_send(const struct handover *handover, const char *line, const char *body, size_t length) {
    GUARDED_IO;
    int file = shared_file_open(handover->path, O_WRONLY | O_APPEND);
    if (file < 0)
        return false;
    struct iovec parts[] = {{(void *)line, strlen(line)}, {(void *)body, length}};
    bool is_sent =
        descriptor_identity(file) == handover->file && writev(file, parts, 2) == (ssize_t)(strlen(line) + length);
    close(file);
    return is_sent;
}

void handover_open(struct handover *handover, uint64_t token, const char *path) {
    int file = shared_file_open(path, O_RDONLY);
    if (file < 0)
        return;
    char expected[64], found[sizeof expected] = "";
    size_t length = (size_t)snprintf(expected, sizeof expected, HANDOVER_GREETING, token);
    if (pread(file, found, length, 0) > 0 && strcmp(found, expected) == 0)
        *handover = (struct handover){.path = path, .file = descriptor_identity(file)};
    close(file);
}

void handover_start(struct handover *handover) {
    if (!handover->path || handover->id)
        return;
    GUARDED_IO;
    uint64_t id = random_seed() | 1;
    size_t length = strcspn(program_invocation_short_name, "\n" HANDOVER_SEPARATOR);
    char line[256];
    snprintf(line, sizeof line, HANDOVER_SEPARATOR HANDOVER_START, id, (long)getpid(), STINT_VERSION,
             length < 128 ? (int)length : 128, program_invocation_short_name);
    handover->id = handover_send(handover, line, NULL, 0) ? id : 0;
}

bool handover_end(const struct handover *handover, const struct text *profile) {
    char line[64];
    snprintf(line, sizeof line, HANDOVER_SEPARATOR HANDOVER_END, handover->id, profile->length);
    return handover_send(handover, line, profile->bytes, profile->length);
}
