#include "base/output_file.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/rank.h"
#include "os/descriptors.h"
#include "os/guards.h"
#include "os/scratch.h"
#include "os/unnamed_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { OUTPUT_LINK_LIMIT = 40 };

struct output_job {
    const char *path;
    output_writer *writer;
    const void *context;
    struct error *error;
};

static int output_fail(const struct output_job *job, int code) {
    return error_system(job->error, code, "cannot write %s", job->path);
}

/* Closing a copy of the descriptor reports what a network file system held back, and leaves the file open. */
static int output_fill(const struct output_job *job, int descriptor) {
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy < 0 ? NULL : fdopen(copy, "w");
    if (!stream) {
        int status = output_fail(job, errno);
        if (copy >= 0)
            close(copy);
        return status;
    }
    struct text out = {.stream = stream};
    int status = job->writer(&out, job->context, job->error);
    int failure = text_finish(&out);
    if (fclose(stream) != 0 && failure == 0)
        failure = -errno;
    return failure < 0 ? output_fail(job, -failure) : status;
}

static int output_in_place(const struct output_job *job) {
    int descriptor = open(job->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return output_fail(job, errno);
    int status = output_fill(job, descriptor);
    close(descriptor);
    return status;
}

/* With its final slash. */
static int output_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Follows symbolic links, dangling ones too, so that the link stays and its target is replaced. */
static int output_resolve(const char *path, char target[PATH_MAX]) {
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return -ENAMETOOLONG;
    for (int links = 0; links < OUTPUT_LINK_LIMIT; links++) {
        char link[PATH_MAX];
        ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0)
            return 0;
        int kept = link[0] == '/' ? 0 : output_folder_length(target);
        if (kept + length >= PATH_MAX)
            return -ENAMETOOLONG;
        memcpy(target + kept, link, (size_t)length);
        target[kept + length] = '\0';
    }
    return -ELOOP;
}

/* Where the file system allows, the new file has no name until it is whole, so a kill leaves nothing behind. */
static int output_replace(const struct output_job *job, const char *target, const struct stat *old) {
    char temporary[PATH_MAX + 32];
    int folder_length = output_folder_length(target);
    snprintf(temporary, sizeof temporary, "%.*s.", folder_length, target);
    mode_t mode = old ? old->st_mode & 0777 : 0666;
    int descriptor = unnamed_file_open(temporary, mode);
    snprintf(temporary, sizeof temporary, "%.*s.stint-%016" PRIx64, folder_length, target, random_seed());
    bool named = descriptor < 0;
    if (named && (descriptor = open(temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode)) < 0)
        return output_fail(job, errno);
    if (old)
        fchmod(descriptor, mode);
    int status = output_fill(job, descriptor);
    if (status == 0 && !named && unnamed_file_link(descriptor, temporary) != 0)
        status = output_fail(job, errno);
    if (status == 0 && rename(temporary, target) != 0)
        status = output_fail(job, errno);
    if (status != 0)
        unlink(temporary);
    close(descriptor);
    return status;
}

static int output_write(const struct output_job *job) {
    /* Whoever holds such a descriptor would not see a file that replaced it. */
    int descriptor = descriptor_of_path(job->path);
    if (descriptor >= 0)
        return output_fill(job, descriptor);
    struct stat old;
    bool exists = stat(job->path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return output_in_place(job);
    if (exists && access(job->path, W_OK) != 0)
        return output_fail(job, errno);
    char target[PATH_MAX];
    int status = output_resolve(job->path, target);
    return status < 0 ? output_fail(job, -status) : output_replace(job, target, exists ? &old : NULL);
}

int output_file_write(const char *path, output_writer *writer, const void *context, struct error *error) {
    sigset_t previous;
    output_signals_hold(&previous);
    int status = output_write(&(struct output_job){path, writer, context, error});
    output_signals_release(&previous);
    return status;
}

static void output_add_time(struct text *path) {
    time_t now = time(NULL);
    struct tm parts;
    char stamp[32];
    text_add_bytes(path, stamp, strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &parts)));
}

static bool output_add_escape(struct text *path, char letter, const char *program, long pid) {
    char host[256] = "";
    switch (letter) {
    case 'p':
        text_printf(path, "%ld", pid);
        return true;
    case 'e':
        text_add(path, program ? program + output_folder_length(program) : "stint");
        return true;
    case 't':
        output_add_time(path);
        return true;
    case 'h':
        gethostname(host, sizeof host - 1);
        text_add(path, host);
        return true;
    case 'r':
        text_printf(path, "%ld", host_rank() < 0 ? 0 : host_rank());
        return true;
    case '%':
        text_add_char(path, '%');
        return true;
    default:
        return false;
    }
}

int output_path_expand(struct text *path, const char *pattern, const char *program, long pid, struct error *error) {
    for (const char *at = pattern; *at; at++) {
        if (*at != '%')
            text_add_char(path, *at);
        else if (!output_add_escape(path, *++at, program, pid))
            return error_set(error, EINVAL, "%s: only p, e, t, h, r or %% may follow %% in a file name", pattern);
    }
    return path->failure ? error_no_memory(error) : 0;
}

int output_file_rescue(struct text *path, const char *folder, const char *program, const char *run,
                       output_writer *writer, const void *context, struct error *error) {
    const char *folders[] = {folder ? folder : ".", scratch_folder(), "."}, *slash = strrchr(program, '/');
    int status = -1;
    for (size_t i = 0; status < 0 && i < COUNT_OF(folders); i++) {
        text_clear(path);
        text_printf(path, "%s/stint-%.100s-%s.json", folders[i], slash ? slash + 1 : program, run);
        if (path->failure)
            return error_no_memory(error);
        int file = open(text_string(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0)
            status = error_system(error, errno, "cannot write %s", text_string(path));
        else if (close(file), (status = output_file_write(text_string(path), writer, context, error)) < 0)
            unlink(text_string(path));
    }
    return status;
}
