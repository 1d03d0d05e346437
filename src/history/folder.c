#include "history/folder.h"

#include "base/output_file.h"
#include "os/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct file_path path_join(const char *folder, const char *name) {
    struct file_path path;
    if (!*folder || snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

int folder_make(const char *path, struct error *error) {
    struct file_path copy = path_join(path, "");
    if (!copy.text[0])
        return error_system(error, ENAMETOOLONG, "cannot make a folder");
    for (char *slash = copy.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(copy.text, 0777) < 0 && errno != EEXIST)
            return error_system(error, errno, "cannot make the folder %s", copy.text);
    }
    return 0;
}

static void remove_at(int parent, const char *name) {
    struct stat facts;
    if (unlinkat(parent, name, 0) == 0 || fstatat(parent, name, &facts, AT_SYMLINK_NOFOLLOW) < 0 ||
        !S_ISDIR(facts.st_mode))
        return;
    fchmodat(parent, name, S_IRWXU, 0); /* Go, for one, makes folders that may not be written */
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *entries = descriptor < 0 ? NULL : fdopendir(descriptor);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_at(descriptor, entry->d_name);
    if (entries)
        closedir(entries);
    else if (descriptor >= 0)
        close(descriptor);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void folder_remove(const char *path) {
    remove_at(AT_FDCWD, path);
}

struct bytes {
    const char *start;
    size_t length;
};

static int write_bytes(struct text *out, const void *context, struct error *error) {
    (void)error;
    const struct bytes *bytes = context;
    text_add_bytes(out, bytes->start, bytes->length);
    return 0;
}

int file_save(const char *path, const char *bytes, size_t length, struct error *error) {
    return output_file_write(path, write_bytes, &(struct bytes){bytes, length}, error);
}

int file_read(int descriptor, struct text *content) {
    char bytes[BUFSIZ];
    ssize_t length;
    for (off_t offset = 0; (length = pread(descriptor, bytes, sizeof bytes, offset)) > 0; offset += length)
        text_add_bytes(content, bytes, (size_t)length);
    return length < 0 ? -errno : content->failure;
}

int file_load(const char *path, struct text *content) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return -errno;
    int status = file_read(descriptor, content);
    close(descriptor);
    return status;
}

/* Returns 0 or a negative errno, as does the next. */
static int copy_content(const char *from, const char *to, mode_t mode) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int target = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    int status = target < 0 ? -errno : 0;
    char bytes[1 << 16];
    uint64_t offset = 0;
    for (ssize_t length; status == 0 && (length = read(source, bytes, sizeof bytes)); offset += (uint64_t)length)
        status = length < 0 ? -errno : scratch_write(target, bytes, (size_t)length, offset);
    if (target >= 0 && close(target) < 0 && status == 0)
        status = -errno;
    if (source >= 0)
        close(source);
    return status;
}

static int copy_link(const char *from, const char *to) {
    char target[PATH_MAX] = "";
    return readlink(from, target, sizeof target - 1) < 0 || symlink(target, to) < 0 ? -errno : 0;
}

int file_copy(const char *from, const char *to, struct error *error) {
    struct stat facts;
    int status = lstat(from, &facts) < 0  ? (errno == ENOENT || errno == ENOTDIR ? 0 : -errno)
                 : S_ISLNK(facts.st_mode) ? copy_link(from, to)
                 : S_ISREG(facts.st_mode) ? copy_content(from, to, facts.st_mode & 0777)
                                          : 0;
    return status < 0 ? error_system(error, -status, "cannot copy %s to %s", from, to) : 0;
}

static int copy_entries(const char *from, const char *to, struct error *error) {
    DIR *entries = mkdir(to, S_IRWXU) < 0 ? NULL : opendir(from);
    if (!entries)
        return error_system(error, errno, "cannot copy %s to %s", from, to);
    int status = 0;
    for (const struct dirent *entry; status == 0 && (entry = readdir(entries));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = folder_copy(path_join(from, entry->d_name).text, path_join(to, entry->d_name).text, error);
    closedir(entries);
    return status;
}

int folder_copy(const char *from, const char *to, struct error *error) {
    struct stat facts;
    if (lstat(from, &facts) < 0)
        return error_system(error, errno, "cannot copy %s", from);
    int status = S_ISDIR(facts.st_mode) ? copy_entries(from, to, error) : file_copy(from, to, error);
    if (status == 0 && (S_ISDIR(facts.st_mode) || S_ISREG(facts.st_mode)) &&
        (chmod(to, facts.st_mode & 07777) < 0 ||
         utimensat(AT_FDCWD, to, (const struct timespec[]){facts.st_atim, facts.st_mtim}, 0) < 0))
        return error_system(error, errno, "cannot copy %s to %s", from, to);
    return status;
}

/* A compiler removes its half-written file as it fails, so the space that is left would not always tell. */
bool disk_is_full(const char *folder, const char *output) {
    const unsigned long least_bytes = 1 << 16;
    struct statvfs facts;
    return strcasestr(output, strerror(ENOSPC)) || strcasestr(output, strerror(EDQUOT)) ||
           (statvfs(folder, &facts) == 0 && facts.f_blocks && facts.f_bavail * facts.f_frsize < least_bytes);
}
