/* The full library's reports: tables, and a zone's figures for the program itself. */
#include "os/clock.h"
#include "os/thread_times.h"
#include "record/line.h"
#include "record/recorder.h"
#include "render/present.h"
#include "runtime/results.h"
#include "runtime/zone_index.h"

#include <math.h>
#include <stdlib.h>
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
        status = results_take(&profile, OPEN_ZONES_COUNTED, NULL, &error);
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

/* With `any_detail`, a last name also stands for the first row that has a detail after it. */
static struct row *find_zone_row(const struct table *table, const char *zone, bool any_detail) {
    struct row *found = NULL;
    struct text path = {0};
    for (size_t i = 0; i < table->rows.count; i++) {
        struct row *row = table->rows.items[i];
        if (!row->metric->main)
            continue;
        text_clear(&path);
        (table->view->flat ? path_write_element : path_write)(&path, row->path);
        if (strcmp(text_string(&path), zone) == 0 || (!found && any_detail && strcmp(row->path->name, zone) == 0))
            found = row;
    }
    text_finish(&path);
    return found;
}

static int read_stats(struct stint_stats *stats, const struct profile *profile, const char *options, const char *zone,
                      bool any_detail) {
    struct view view = {0};
    struct table table = {0};
    struct error error;
    int status = view_parse(&view, options, &error);
    if (status == 0)
        status = table_build(&table, &view, profile, &error);
    struct row *row = status == 0 ? find_zone_row(&table, zone, any_detail) : NULL;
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

/* A profile has an escape for each byte that is not UTF-8, and a path doubles its backslash. */
static void write_as_shown(struct text *out, const char *zone, bool is_path) {
    for (size_t left = strlen(zone), size; left; zone += size, left -= size) {
        uint32_t code;
        size = utf8_decode(zone, left, &code);
        if (size)
            text_add_bytes(out, zone, size);
        else
            text_printf(out, "%sx%02x", is_path ? "\\\\" : "\\", (unsigned char)*zone);
        size += !size;
    }
}

static int read_selection(const struct results_call *call, bool is_path, enum function_naming naming) {
    struct node_selection selection = {.naming = naming, .asked = call->text};
    struct profile profile = {0};
    struct error error;
    struct text shown = {0};
    write_as_shown(&shown, call->text, is_path);
    int status = shown.failure ? -ENOMEM : zone_index_select(&selection, call->text, is_path);
    if (status == 0)
        status = results_take(&profile, OPEN_ZONES_COUNTED, &selection, &error);
    if (status == 0)
        status = read_stats(call->stats, &profile, is_path ? "--by none" : "--by none --flat", text_string(&shown),
                            !is_path && naming == NAMING_PLAIN);
    profile_free(&profile);
    text_finish(&shown);
    free(selection.keys.items);
    return status;
}

/* By path before last name, and by the plain names of C++ functions before those that a table shows. */
static int make_stats(void *context) {
    const struct results_call *call = context;
    int status = -ENOENT;
    static const enum function_naming namings[] = {NAMING_PLAIN, NAMING_FULL, NAMING_SHORT, NAMING_AS_ASKED};
    for (int is_path = strchr(call->text, ';') != NULL; is_path >= 0; is_path--)
        for (size_t i = 0; status == -ENOENT && i < COUNT_OF(namings); i++)
            status = read_selection(call, is_path, namings[i]);
    return status;
}

int stint_read(const char *zone, struct stint_stats *stats, size_t size) {
    if (!zone || !stats)
        return -EINVAL;
    struct stint_stats found = {0};
    int status = results_make(make_stats, &(struct results_call){.text = zone, .stats = &found});
    memset(stats, 0, size);
    memcpy(stats, &found, size < sizeof found ? size : sizeof found);
    sanitizer_note_written(stats, size);
    return status;
}

/* The threads that are left speak for those that have ended, unless they did too little. Real waiting says nothing of a
 * replaced clock. */
static void note_cpu_wait(struct run *run) {
    if (getpid() != recorder->output_owner)
        return;
    run->elapsed_ns = (double)(clock_read_ns(CLOCK_MONOTONIC) - recorder->origin.ns);
    struct thread_times alive = thread_times_of_self();
    double busy_ns = (double)clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (!(alive.running_ns > busy_ns / 4) || recorder->clock_kind == CLOCK_KIND_REPLACED)
        return;
    run->busy_ns = busy_ns;
    run->cpu_wait_ns = alive.waiting_ns * fmax(busy_ns / alive.running_ns, 1);
}

/* A reader that has closed its pipe wants no more. */
static int show_on_standard_error(const struct view *view, const struct profile *profile, struct error *error) {
    int status = show_profile(stderr, view, profile, error);
    return status == -EPIPE ? 0 : status;
}

static int show_as_asked(const struct view *view, const struct profile *profile, struct error *error) {
    bool is_saving_rank = recorder->rank >= 0 && view->outputs.count;
    if (!recorder->output && !is_saving_rank && standard_error_is_kept())
        return show_on_standard_error(view, profile, error);
    if (!recorder->output && !view->outputs.count)
        return error_set(error, EBADF, "standard error cannot take the table");
    int status = recorder->output ? save_profile(NULL, view, profile, error) : 0;
    return status == 0 && view->outputs.count ? show_profile(NULL, view, profile, error) : status;
}

/* Whatever fails, the figures still reach the user: in the default view, or else in a new file. */
void results_show(struct profile *profile) {
    if (recorder->output)
        note_cpu_wait(profile->runs.items[0]);

    struct view view = {0};
    struct error error, later;
    if (view_parse(&view, recorder->view, &error) < 0) {
        line_complain(error.message, "STINT_VIEW is ignored");
        view_free(&view);
        view = (struct view){0};
    }
    int status = show_as_asked(&view, profile, &error);
    view_free(&view);
    if (status == 0)
        return;
    if (standard_error_is_kept() && !ferror(stderr) && show_on_standard_error(&(struct view){0}, profile, &later) == 0)
        line_complain(error.message, "the table above has the results");
    else
        results_rescue(profile, error.message);
}
