/* The full library's reports: tables, and a zone's figures for the program itself. */
#include "os/clock.h"
#include "os/thread_times.h"
#include "record/line.h"
#include "record/recorder.h"
#include "render/present.h"
#include "runtime/results.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

const bool results_have_tables = true;

static int save_profile(const char *name, const struct view *view, const struct profile *profile, struct error *error) {
    struct text path = {0};
    int status = results_write_path(&path, name, error);
    if (status == 0)
        status =
            present_file(text_string(&path), view_format_of_path(name ? name : recorder->output), view, profile, error);
    text_finish(&path);
    return status;
}

int results_save(const char *name, const struct profile *profile, struct error *error) {
    return save_profile(name, &(struct view){0}, profile, error);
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

static int make_report(void *context) {
    const struct results_call *call = context;
    struct profile profile = {0};
    struct view view = {0};
    struct error error;
    int status = view_parse(&view, call->text, &error);
    if (status == 0)
        status = results_take(&profile, OPEN_ZONES_COUNTED, &error);
    if (status == 0 && recorder_start())
        status = show_profile(call->stream, &view, &profile, &error);
    if (status < 0)
        line_complain(error.message, "stint_report failed");
    view_free(&view);
    profile_free(&profile);
    return status;
}

int stint_report(FILE *stream, const char *options) {
    return results_make(make_report, &(struct results_call){stream ? stream : stderr, .text = options});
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
    int status = results_take(&profile, OPEN_ZONES_COUNTED, &error);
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
    int status = results_make(make_stats, &(struct results_call){.text = zone, .stats = &found});
    memset(stats, 0, size);
    memcpy(stats, &found, size < sizeof found ? size : sizeof found);
    return status;
}

/* Whatever fails, the figures still reach the user: in the default view, on standard error. */
/* The threads that are left speak for those that have ended, unless they did too little of the work. */
static void note_cpu_wait(struct run *run) {
    if (getpid() != recorder->output_owner)
        return;
    run->elapsed_ns = (double)(clock_read_ns(CLOCK_MONOTONIC) - recorder->origin.ns);
    struct thread_times alive = thread_times_of_self();
    double busy_ns = (double)clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (!(alive.running_ns > busy_ns / 4))
        return;
    run->busy_ns = busy_ns;
    run->cpu_wait_ns = alive.waiting_ns * fmax(busy_ns / alive.running_ns, 1);
}

void results_show(struct profile *profile) {
    if (recorder->output)
        note_cpu_wait(profile->runs.items[0]);
    FILE *stream = standard_error_is_kept() ? stderr : NULL;
    struct view view = {0};
    struct error error;
    int status = view_parse(&view, recorder->view, &error);
    if (status < 0) {
        line_complain(error.message, "STINT_VIEW is ignored");
        view_free(&view);
        view = (struct view){0};
    }
    status =
        recorder->output ? save_profile(NULL, &view, profile, &error) : show_profile(stream, &view, profile, &error);
    if (status == 0 && recorder->output && view.outputs.count)
        status = show_profile(NULL, &view, profile, &error);
    if (status < 0) {
        line_complain(error.message, "the table follows");
        show_profile(stream, &(struct view){0}, profile, &error);
    }
    view_free(&view);
}
