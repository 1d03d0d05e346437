#include "runtime/results.h"

#include "base/file_pattern.h"
#include "base/output_file.h"
#include "os/stack.h"
#include "record/line.h"
#include "record/recorder.h"
#include "render/present.h"
#include "snapshot/snapshot.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static int take_profile(struct profile *profile, enum open_zones open_zones, struct error *error) {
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

static int save_profile(const char *pattern, bool is_child, const struct view *view, const struct profile *profile,
                        struct error *error) {
    struct text apart = {0}, path = {0};
    file_pattern_set_apart(&apart, pattern, is_child && !strstr(pattern, "%p") ? "-%p" : "");
    int status = apart.failure
                     ? error_no_memory(error)
                     : output_path_expand(&path, text_string(&apart), program_invocation_short_name, getpid(), error);
    if (status == 0)
        status = present_file(text_string(&path), view_format_of_path(pattern), view, profile, error);
    text_finish(&apart);
    text_finish(&path);
    return status;
}

/* `stream` may be NULL. */
static int show_profile(FILE *stream, const struct view *view, const struct profile *profile, struct error *error) {
    struct presentation presentation = {
        .view = view, .profile = profile, .lacks_stderr = stream != stderr && !standard_error_is_kept()};
    return present(stream, &presentation, error);
}

/* The arguments of a call for results. */
struct results_call {
    FILE *stream;
    const char *text;
    struct stint_stats *stats;
};

static int make_results(int (*work)(void *call), struct results_call call) {
    SHELTERED;
    recorder_start();
    return stack_call_with_room(work, &call);
}

static int make_report(void *context) {
    const struct results_call *call = context;
    struct profile profile = {0};
    struct view view = {0};
    struct error error;
    int status = view_parse(&view, call->text, &error);
    if (status == 0)
        status = take_profile(&profile, OPEN_ZONES_COUNTED, &error);
    if (status == 0 && recorder_start())
        status = show_profile(call->stream, &view, &profile, &error);
    if (status < 0)
        line_complain(error.message, "stint_report failed");
    view_free(&view);
    profile_free(&profile);
    return status;
}

int stint_report(FILE *stream, const char *options) {
    return make_results(make_report, (struct results_call){stream ? stream : stderr, .text = options});
}

static int make_file(void *context) {
    const char *path = ((const struct results_call *)context)->text;
    struct profile profile = {0};
    struct error error;
    int status = take_profile(&profile, OPEN_ZONES_COUNTED, &error);
    if (status == 0 && recorder_start())
        status = save_profile(path, false, &(struct view){0}, &profile, &error);
    profile_free(&profile);
    return status;
}

int stint_save(const char *path) {
    return path ? make_results(make_file, (struct results_call){.text = path}) : -EINVAL;
}

static struct row *find_zone_row(const struct table *table, const char *zone) {
    struct row *found = NULL;
    struct text path = {0};
    for (size_t i = 0; !found && i < table->rows.count; i++) {
        struct row *row = table->rows.items[i];
        text_clear(&path);
        if (row->metric->main)
            path_write(&path, row->path);
        if (row->metric->main && strcmp(table->view->flat ? row->path->name : text_string(&path), zone) == 0)
            found = row;
    }
    text_finish(&path);
    return found;
}

static int read_stats(struct stint_stats *stats, const struct profile *profile, const char *options, const char *zone) {
    struct view view = {0};
    struct table table = {0};
    struct error error;
    int status = view_parse(&view, options, &error);
    if (status == 0)
        status = table_build(&table, &view, profile, &error);
    struct row *row = status == 0 ? find_zone_row(&table, zone) : NULL;
    if (row) {
        *stats =
            (struct stint_stats){.count = row->measures->distribution.moments.count, .items = row_value(row, "items")};
        const char *names[] = {"sum", "self", "min", "max", "mean", "sd", "median", "p90", "p99", "per_item", "error"};
        double *times[] = {&stats->sum,    &stats->self, &stats->min, &stats->max,      &stats->mean, &stats->sd,
                           &stats->median, &stats->p90,  &stats->p99, &stats->per_item, &stats->error};
        for (size_t i = 0; i < COUNT_OF(names); i++)
            *times[i] = row_value(row, names[i]) / NS_PER_SECOND;
    }
    table_free(&table);
    view_free(&view);
    return status == 0 && !row ? -ENOENT : status;
}

static int make_stats(void *context) {
    const struct results_call *call = context;
    struct profile profile = {0};
    struct error error;
    int status = take_profile(&profile, OPEN_ZONES_COUNTED, &error);
    if (status == 0)
        status = strchr(call->text, ';') ? read_stats(call->stats, &profile, "--by none", call->text) : -ENOENT;
    if (status == -ENOENT)
        status = read_stats(call->stats, &profile, "--by none --flat", call->text);
    profile_free(&profile);
    return status;
}

int stint_read(const char *zone, struct stint_stats *stats, size_t size) {
    if (!zone || !stats)
        return -EINVAL;
    struct stint_stats found = {0};
    int status = make_results(make_stats, (struct results_call){.text = zone, .stats = &found});
    memset(stats, 0, size);
    memcpy(stats, &found, size < sizeof found ? size : sizeof found);
    return status;
}

/* The user named the file from where the program started, wherever it has gone since. */
static int save_output(const struct view *view, const struct profile *profile, struct error *error) {
    struct text pattern = {0};
    for (const char *at = recorder->folder; at && *at; at++)
        text_add_bytes(&pattern, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
    text_printf(&pattern, "%s%s", recorder->folder ? "/" : "", recorder->output);
    int status = pattern.failure
                     ? error_no_memory(error)
                     : save_profile(text_string(&pattern), getpid() != recorder->output_owner, view, profile, error);
    text_finish(&pattern);
    return status;
}

/* Whatever fails, the figures still reach the user: in the default view, on standard error. */
static void show_profile_at_exit(const struct profile *profile) {
    FILE *stream = standard_error_is_kept() ? stderr : NULL;
    struct view view = {0};
    struct error error;
    int status = view_parse(&view, recorder->view, &error);
    if (status < 0) {
        line_complain(error.message, "STINT_VIEW is ignored");
        view_free(&view);
        view = (struct view){0};
    }
    status = recorder->output ? save_output(&view, profile, &error) : show_profile(stream, &view, profile, &error);
    if (status == 0 && recorder->output && view.outputs.count)
        status = show_profile(NULL, &view, profile, &error);
    if (status < 0) {
        line_complain(error.message, "the table follows");
        show_profile(stream, &(struct view){0}, profile, &error);
    }
    view_free(&view);
}

static int make_last_report(void *unused) {
    (void)unused;
    struct profile profile = {0};
    struct error error;
    int status = take_profile(&profile, OPEN_ZONES_NAMED, &error);
    if (status < 0)
        line_complain(error.message, "there is no table");
    else if (profile.series.count || profile.notes.count)
        show_profile_at_exit(&profile);
    profile_free(&profile);
    return status;
}

void results_show_at_exit(void) {
    bool reader_reports = recorder->has_reader && !LOAD(recorder->arena.header->closed);
    if (recorder->output ? strcasecmp(recorder->output, "none") != 0 : !reader_reports)
        make_results(make_last_report, (struct results_call){0});
}
