#include "os/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *scratch_folder(void) {
    const char *folder = secure_getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int scratch_open(const char *folder) {
    char *path;
    if (asprintf(&path, "%s/.stint-XXXXXX", folder) < 0)
        return -ENOMEM;
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        descriptor = -errno;
    else
        unlink(path);
    free(path);
    return descriptor;
}

int scratch_write(int descriptor, const void *bytes, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t length = pwrite(descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (length < 0 && errno != EINTR)
            return -errno;
        done += length < 0 ? 0 : (size_t)length;
    }
    return 0;
}

int scratch_read(int descriptor, void *bytes, size_t size, uint64_t offset) {
    ssize_t length;
    do
        length = pread(descriptor, bytes, size, (off_t)offset);
    while (length < 0 && errno == EINTR);
    return length < 0 ? -errno : (size_t)length < size ? -EIO : 0;
}
