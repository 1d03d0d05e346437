#include "experiment/journal.h"

#include "base/output_file.h"
#include "experiment/runner.h"
#include "os/file_io.h"
#include "os/guards.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNFINISHED_WARNING "the sweep has not finished: these are its runs so far, and `stint sweep --resume` goes on"

/* These are true of the file, and not of the sweep that goes on from it. */
static void drop_passing_notes(struct profile *profile) {
    size_t kept = 0;
    for (size_t i = 0; i < profile->notes.count; i++) {
        struct note note = profile->notes.items[i];
        if (strcmp(note.text, UNFINISHED_WARNING) != 0 && strcmp(note.text, RUNNER_INTERRUPT_WARNING) != 0)
            profile->notes.items[kept++] = note;
    }
    profile->notes.count = kept;
}

/* Only of a damaged profile, plain or compressed, is the reader's own message of use. */
static bool starts_like_profile(int descriptor) {
    char head[64] = "";
    return pread(descriptor, head, sizeof head - 1, 0) < 0 || strstr(head, "\"stint\"") ||
           strncmp(head, "\x1f\x8b", 2) == 0;
}

static int load(const char *path, int descriptor, struct profile *profile, struct error *error) {
    struct profile saved = {0};
    int status = scan_stream(&saved, &(struct scan_settings){0},
                             &(struct scan_stream){.name = path, .descriptor = &descriptor}, error);
    drop_passing_notes(&saved);
    if (status == 0 ? saved.series.count && !saved.runs.count : status == -ENODATA || !starts_like_profile(descriptor))
        status =
            error_set(error, EINVAL,
                      "%s is not a sweep's profile; choose another file, or leave out --resume to replace it", path);
    /* With something in it, the profile does not take over the other's index, which still has those notes. */
    if (status == 0 && (!profile_text(profile, "", 0) || profile_absorb(profile, &saved, NULL, 0) < 0))
        status = error_no_memory(error);
    profile_free(&saved);
    return status;
}

int journal_load(const struct journal *journal, struct profile *profile, struct error *error) {
    int descriptor = open(journal->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT ? 0 : error_system(error, errno, "cannot read %s", journal->path);
    struct stat facts;
    int status =
        fstat(descriptor, &facts) == 0 && facts.st_size == 0 ? 0 : load(journal->path, descriptor, profile, error);
    close(descriptor);
    return status;
}

static int write_start(struct text *out, const void *context, struct error *error) {
    const struct profile *const *profiles = context;
    text_printf(out,
                "{\"format\":\"stint\",\"version\":%d,\"journal\":true,\n"
                "\"notes\":[{\"kind\":\"warning\",\"text\":\"" UNFINISHED_WARNING "\"}],\"series\":[]}\n",
                PROFILE_FORMAT_VERSION);
    int status = profile_write(out, profiles[0], error);
    return status < 0 ? status : profile_write(out, profiles[1], error);
}

/* Replaces the file in one step. */
static int start(struct journal *journal, const struct profile *earlier, const struct profile *part,
                 struct error *error) {
    int status = output_file_write(journal->path, write_start, (const struct profile *[]){earlier, part}, error);
    struct stat facts;
    journal->size = status == 0 && stat(journal->path, &facts) == 0 ? facts.st_size : 0;
    return status;
}

/* Closes the descriptor, which is when a network file system sends the data and reports a failure. */
static int append(struct journal *journal, int descriptor, const struct profile *part, struct error *error) {
    GUARDED_IO;
    struct text out = {0};
    int status = profile_write(&out, part, error);
    if (status == 0 && out.failure)
        status = error_no_memory(error);
    if (status == 0 && descriptor_write_all(descriptor, out.bytes, out.length) > 0)
        status = error_system(error, errno, "cannot write %s", journal->path);
    if (close(descriptor) < 0 && status == 0)
        status = error_system(error, errno, "cannot write %s", journal->path);
    journal->size += (off_t)out.length;
    text_finish(&out);
    return status;
}

/* -1 unless the file is as it was left. A hook such as `git clean` may have removed it. */
static int reopen(const struct journal *journal) {
    int descriptor = journal->size ? open(journal->path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    struct stat facts;
    if (descriptor < 0 || (fstat(descriptor, &facts) == 0 && facts.st_size == journal->size))
        return descriptor;
    close(descriptor);
    return -1;
}

static bool is_another_sweep_s(const struct journal *journal) {
    char head[128];
    return journal->size && file_read_start(journal->path, head, sizeof head) && strstr(head, "\"journal\":true");
}

int journal_add(struct journal *journal, const struct profile *earlier, const struct profile *part,
                struct error *error) {
    if (!journal->path || journal->failed || part->runs.count == 0)
        return 0;
    int descriptor = reopen(journal);
    /* Each would else replace the other's runs. */
    if ((journal->failed = descriptor < 0 && is_another_sweep_s(journal)))
        return error_set(error, EBUSY, "another sweep is writing to %s, so this one stops", journal->path);
    int status = descriptor < 0 ? start(journal, earlier, part, error) : append(journal, descriptor, part, error);
    journal->failed = status < 0;
    if (status < 0 && earlier->runs.count)
        return error_set(error, -status, "%s; the sweep stops here, and --resume goes on from the runs that were saved",
                         error->message);
    return status;
}
