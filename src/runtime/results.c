#include "runtime/results.h"

#include "base/file_pattern.h"
#include "base/output_file.h"
#include "os/stack.h"
#include "record/line.h"
#include "record/recorder.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

int results_take(struct profile *profile, enum open_zones open_zones, struct error *error) {
    struct run *run = profile_add_run(profile, &(struct run){.source = "zones", .program = program_invocation_name});
    const struct label_set *labels = profile_run_labels(profile, NULL, run);
    if (!labels)
        return error_no_memory(error);
    const struct process_record *process = recorder_start() ? LOAD(recorder->process) : NULL;
    if (!process)
        return 0;
    struct snapshot_request request = {&recorder->arena,   process,         labels, run, NULL, open_zones,
                                       recorder_tick_ns(), recorder_ticks()};
    return snapshot_take(&request, profile) < 0 ? error_no_memory(error) : 0;
}

int results_make(int (*work)(void *context), void *context) {
    SHELTERED;
    recorder_start();
    return stack_call_with_room(work, context);
}

/* The user named STINT_OUTPUT from where the program started, wherever it has gone since. */
static void write_output_pattern(struct text *pattern) {
    const char *folder = recorder->output[0] == '/' ? NULL : recorder->folder;
    for (const char *at = folder; at && *at; at++)
        text_add_bytes(pattern, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
    text_printf(pattern, "%s%s", folder ? "/" : "", recorder->output);
}

int results_write_path(struct text *path, const char *name, struct error *error) {
    struct text output = {0}, pattern = {0};
    if (!name)
        write_output_pattern(&output);
    bool adds_pid = !name && getpid() != recorder->output_owner && !strstr(recorder->output, "%p");
    file_pattern_set_apart(&pattern, name ? name : text_string(&output), adds_pid ? "-%p" : "");
    int status = output.failure || pattern.failure
                     ? error_no_memory(error)
                     : output_path_expand(path, text_string(&pattern), program_invocation_short_name, getpid(), error);
    text_finish(&output);
    text_finish(&pattern);
    return status;
}

static int make_file(void *name) {
    struct profile profile = {0};
    struct error error;
    int status = results_take(&profile, OPEN_ZONES_COUNTED, &error);
    if (status == 0 && recorder_start())
        status = results_save(name, &profile, &error);
    profile_free(&profile);
    return status;
}

int stint_save(const char *path) {
    return path ? results_make(make_file, (void *)path) : -EINVAL;
}

static int make_last_report(void *unused) {
    (void)unused;
    struct profile profile = {0};
    struct error error;
    int status = results_take(&profile, OPEN_ZONES_NAMED, &error);
    if (status < 0)
        line_complain(error.message, "there is no table");
    else if (profile.series.count || profile.notes.count)
        results_show(&profile);
    profile_free(&profile);
    return status;
}

void results_report_at_exit(void) {
    bool reader_reports = recorder->has_reader && !LOAD(recorder->arena.header->closed);
    if (recorder->output ? strcasecmp(recorder->output, "none") != 0 : !reader_reports)
        results_make(make_last_report, NULL);
}
