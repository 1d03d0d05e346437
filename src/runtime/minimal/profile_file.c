/* The reports of a tap, and of a build that only records: they can write a profile, and no table. */
#include "base/output_file.h"
#include "record/line.h"
#include "record/recorder.h"
#include "runtime/results.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define NO_TABLES "this build of the library only records"

const bool results_have_tables = false;

static int write_profile(struct text *out, const void *profile, struct error *error) {
    return profile_write(out, profile, error);
}

int results_save(const char *name, const struct profile *profile, struct error *error) {
    const char *given = name ? name : recorder->output, *extension = strrchr(given, '.');
    if (!extension || strcasecmp(extension, ".json") != 0)
        return error_set(error, ENOTSUP, NO_TABLES ", so it cannot write %s", given);
    struct text path = {0};
    int status = results_write_path(&path, name, error);
    if (status == 0)
        status = output_file_write(text_string(&path), write_profile, profile, error);
    text_finish(&path);
    return status;
}

/* Nobody asked for this file, so it must be a new one. */
static int save_new_file(struct text *path, const struct profile *profile, struct error *error) {
    text_printf(path, "%s/stint-%.100s-%s.json", recorder->folder ? recorder->folder : ".",
                program_invocation_short_name, profile->runs.items[0]->id);
    if (path->failure)
        return error_no_memory(error);
    int file = open(text_string(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return error_system(error, errno, "cannot write %s", text_string(path));
    close(file);
    int status = output_file_write(text_string(path), write_profile, profile, error);
    if (status < 0)
        unlink(text_string(path));
    return status;
}

void results_show(struct profile *profile) {
    struct error cause = {.message = "no `stint run` is there to report"}, error;
    if (recorder->output && results_save(NULL, profile, &cause) == 0)
        return;
    struct text path = {0}, outcome = {0};
    if (save_new_file(&path, profile, &error) == 0)
        text_printf(&outcome, "the profile is saved for `stint report` as %s", text_string(&path));
    else
        text_printf(&outcome, "the results are lost: %s", error.message);
    line_complain(cause.message, text_string(&outcome));
    text_finish(&path);
    text_finish(&outcome);
}

int stint_report(FILE *stream, const char *options) {
    (void)stream;
    (void)options;
    if (!recorder_start())
        return 0;
    line_complain(NO_TABLES, "stint_report failed");
    return -ENOTSUP;
}

int stint_read(const char *zone, struct stint_stats *stats, size_t size) {
    if (!zone || !stats)
        return -EINVAL;
    memset(stats, 0, size);
    return -ENOTSUP;
}
