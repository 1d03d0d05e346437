#include "runtime/results.h"

#include "base/file_pattern.h"
#include "base/output_file.h"
#include "os/pages.h"
#include "os/stack.h"
#include "record/line.h"
#include "record/threads.h"

#include <string.h>
#include <unistd.h>

int results_take(struct profile *profile, enum open_zones open_zones, const struct node_selection *selection,
                 struct error *error) {
    struct run *run = profile_add_run(profile, &(struct run){.source = "zones", .program = program_invocation_name});
    const struct label_set *labels = profile_run_labels(profile, NULL, run);
    if (!labels)
        return error_no_memory(error);
    const struct process_record *process = recorder_start() ? LOAD(recorder->process) : NULL;
    if (!process)
        return 0;
    if (open_zones != OPEN_ZONES_NAMED && !selection)
        threads_note_names();
    struct snapshot_request request = {
        &recorder->arena,      process, labels, run, NULL, open_zones, recorder_tick_ns(), recorder_ticks(),
        .selection = selection};
    return snapshot_take(&request, profile) < 0 ? error_no_memory(error) : 0;
}

int results_make(int (*work)(void *context), void *context) {
    GUARDED_IO;
    recorder_start();
    return stack_call_with_room(work, context);
}

/* NULL, for the current one, where its path leads nowhere now, as after chroot. */
static const char *start_folder(void) {
    return recorder->folder && access(recorder->folder, X_OK) == 0 ? recorder->folder : NULL;
}

/* The user named STINT_OUTPUT from where the program started, wherever it has gone since. */
static void write_output_pattern(struct text *pattern) {
    const char *folder = recorder->output[0] == '/' ? NULL : start_folder();
    for (const char *at = folder; at && *at; at++)
        text_add_bytes(pattern, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
    text_printf(pattern, "%s%s", folder ? "/" : "", recorder->output);
}

int results_write_path(struct text *path, const char *name, struct error *error) {
    struct text output = {0}, pattern = {0};
    if (!name)
        write_output_pattern(&output);
    char suffix[32] = "";
    if (!name && getpid() != recorder->output_owner && !strstr(recorder->output, "%p"))
        snprintf(suffix, sizeof suffix, "-%%p");
    /* The other copy writes a file too. */
    if (!name && LOAD(recorder->has_other_layout))
        snprintf(suffix + strlen(suffix), sizeof suffix - strlen(suffix), "-layout%d", ARENA_LAYOUT);
    file_pattern_set_apart(&pattern, name ? name : text_string(&output), suffix);
    int status = output.failure || pattern.failure
                     ? error_no_memory(error)
                     : output_path_expand(path, text_string(&pattern), program_invocation_short_name, getpid(), error);
    text_finish(&output);
    text_finish(&pattern);
    return status;
}

int results_write_profile(struct text *out, const void *profile, struct error *error) {
    return profile_write(out, profile, error);
}

void results_rescue(const struct profile *profile, const char *cause) {
    struct text path = {0}, outcome = {0};
    struct error error;
    if (output_file_rescue(&path, start_folder(), program_invocation_short_name, profile->runs.items[0]->id,
                           results_write_profile, profile, &error) == 0)
        text_printf(&outcome, "the profile is saved for `stint report` as %s", text_string(&path));
    else
        text_printf(&outcome, "the results are lost: %s", error.message);
    line_complain(cause, text_string(&outcome));
    text_finish(&path);
    text_finish(&outcome);
}

static void set_whole(struct profile *profile) {
    profile->runs.items[0]->whole = recorder->whole[0] ? recorder->whole : NULL;
}

static int make_file(void *name) {
    struct profile profile = {0};
    struct error error;
    int status = results_take(&profile, OPEN_ZONES_COUNTED, NULL, &error);
    if (status == 0 && recorder_start()) {
        set_whole(&profile);
        status = results_save(name, &profile, &error);
    }
    profile_free(&profile);
    return status;
}

int stint_save(const char *path) {
    return path ? results_make(make_file, (void *)path) : -EINVAL;
}

static bool hand_over(const struct profile *profile) {
    struct text saved = {0};
    struct error error;
    bool is_given = (!LOAD(recorder->process) || profile_write(&saved, profile, &error) == 0) && !saved.failure &&
                    handover_end(&recorder->handover, &saved);
    text_finish(&saved);
    return is_given;
}

static int make_last_report(void *unused) {
    (void)unused;
    struct profile profile = {0};
    struct error error;
    int status = results_take(&profile, OPEN_ZONES_NAMED, NULL, &error);
    if (status < 0) {
        line_complain(error.message, "there are no results");
    } else {
        set_whole(&profile);
        bool is_given = recorder->handover.id && hand_over(&profile);
        /* An idle rank has no table to print, but a file of its own makes it count among the others. */
        bool is_wanted =
            profile.series.count || profile.notes.count ||
            (profile.participants.count && recorder->rank >= 0 && (recorder->output || !results_have_tables));
        if (is_wanted && results_are_shown(is_given))
            results_show(&profile);
    }
    profile_free(&profile);
    return status;
}

void results_report_at_exit(void) {
    if (!results_are_due())
        return;
    /* The program's own exit handlers are over, and the results may need more than it is allowed to lock. */
    pages_stop_locking();
    results_make(make_last_report, NULL);
}
