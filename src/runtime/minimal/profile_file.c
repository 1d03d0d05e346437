/* The reports of a tap, and of a build that only records: they can write a profile, and no table. */
#include "base/output_file.h"
#include "record/line.h"
#include "record/recorder.h"
#include "runtime/results.h"

#include <string.h>
#include <strings.h>

#define NO_TABLES "this build of the library only records"

const bool results_have_tables = false;

int results_save(const char *name, const struct profile *profile, struct error *error) {
    const char *given = name ? name : recorder->output, *extension = strrchr(given, '.');
    if (!extension || strcasecmp(extension, ".json") != 0)
        return error_set(error, ENOTSUP, NO_TABLES ", so it cannot write %s", given);
    struct text path = {0};
    int status = results_write_path(&path, name, error);
    if (status == 0)
        status = output_file_write(text_string(&path), results_write_profile, profile, error);
    text_finish(&path);
    return status;
}

void results_show(struct profile *profile) {
    struct error cause = {.message = "no `stint run` is there to report"};
    if (!recorder->output || results_save(NULL, profile, &cause) < 0)
        results_rescue(profile, cause.message);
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
