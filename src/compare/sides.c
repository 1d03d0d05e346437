/* Taking in the profiles of a side: their failures, the facts of their runs, and their tables. */
#include "compare/functions.h"
#include "compare/observe.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A shell has these statuses for a program that it could not start, or that a signal ended. */
static bool says_broken(double exit_code) {
    return exit_code >= 126 && exit_code <= 128 + 64;
}

/*
 * Without the label that says how it failed, since that may differ between the sides. But a command that crashes or is
 * not found has not done the work of one that merely reports a failure, so that is a second failure.
 */
static bool remember_failure(struct profile *failures, const struct profile *profile, const struct series *series) {
    const struct run *run = profile_run_of(profile, series->labels);
    const struct label_set *labels = profile_labels(failures, NULL, NULL, 0);
    for (size_t i = 0; i < series->labels->count && labels; i++) {
        const struct label *label = &series->labels->items[i];
        if (run_owns_label(run, label->key) || (!label_is_automatic(label->key) && strcmp(label->key, "status") != 0))
            labels = profile_labels(failures, labels, label, 1);
    }
    const struct path *path = profile_import_path(failures, series->path);
    const struct metric *metric = profile_metric(failures, &metric_call_time);
    if (!profile_series(failures, labels, path, metric))
        return false;
    if (series->metric->role != ROLE_EXIT_CODE || !says_broken(series->measures.distribution.max))
        return true;
    char code[8];
    snprintf(code, sizeof code, "%.0f", series->measures.distribution.max);
    return profile_series(failures, profile_labels(failures, labels, &(struct label){"exit_code", code}, 1), path,
                          metric);
}

/* `sound` borrows all of `profile` but for its array of series, which lacks the failed ones. */
static bool leave_out_failures(struct profile *sound, const struct profile *profile, struct evidence *evidence,
                               enum side side) {
    struct profile *failures = &evidence->failures[side];
    *sound = *profile;
    memset(&sound->series, 0, sizeof sound->series);
    for (size_t i = 0; i < profile->series.count; i++) {
        struct series *series = profile->series.items[i];
        if (!(series->failed ? remember_failure(failures, profile, series) : ARRAY_PUSH(&sound->series, series)))
            return false;
    }

    return true;
}

/* The participants of a run follow one another. */
static int add_spans(struct evidence_row *spans, enum side side, const struct profile *profile) {
    const struct participant *item = profile->participants.items;
    for (size_t i = 0; i < profile->participants.count;) {
        const struct run *run = profile_run_of(profile, item[i].labels);
        double start = INFINITY, end = 0;
        for (; i < profile->participants.count && profile_run_of(profile, item[i].labels) == run; i++)
            if (item[i].end_ns)
                start = fmin(start, (double)item[i].start_ns), end = fmax(end, (double)item[i].end_ns);
        if (end > start && !ARRAY_PUSH(&spans->sides[side], (struct observation){.figure = end - start}))
            return -ENOMEM;
    }
    return 0;
}

static int add_facts(struct evidence *evidence, enum side side, const struct profile *profile) {
    struct profile *notes = &evidence->comparison.profile;
    const char *name = side == SIDE_OLD ? "old" : "new";
    int status = summary_add(&evidence->summaries[side], evidence->settings.view, profile);
    status = status ? status : add_spans(&evidence->spans, side, profile);
    for (size_t i = 0; i < profile->runs.count && status == 0; i++) {
        const struct run *run = profile->runs.items[i];
        const struct run *kept = profile_import_run(notes, run);
        if (!kept)
            return -ENOMEM;
        if (kept->program && !evidence->programs[side])
            evidence->programs[side] = kept->program;
        evidence->mixes_programs |=
            kept->program && strcmp(basename(kept->program), basename(evidence->programs[side])) != 0;
        evidence->logs[side].runs++;
        evidence->logs[side].unread_lines += run->unread_lines;
        struct observation length = {.figure = run->elapsed_ns};
        if (length.figure > 0 && !ARRAY_PUSH(&evidence->lengths.sides[side], length))
            return -ENOMEM;
        if (!run->failure)
            continue;
        evidence->crashed = true;
        status = profile_note(notes, NOTE_WARNING, "the %s side failed: %s %s", name,
                              run->program ? run->program : "it", run->failure);
    }
    for (size_t i = 0; i < profile->notes.count && status == 0; i++) {
        evidence->logs[side].warnings += profile->notes.items[i].kind == NOTE_WARNING;
        status = profile_note(notes, profile->notes.items[i].kind, "%s: %s", name, profile->notes.items[i].text);
    }
    return status;
}

/* Turns a profile into the rows that are compared. `sound` is as from leave_out_failures. */
static bool prepare(struct profile *sound, struct profile *profile, struct evidence *evidence, enum side side,
                    size_t pair) {
    return slopes_add_calls(profile) == 0 && functions_flatten(evidence, side, pair, profile) == 0 &&
           leave_out_failures(sound, profile, evidence, side);
}

static int build_ratios(struct table *ratios, struct view *view, const char **name, const struct profile *profile,
                        struct error *error) {
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (profile->metrics.items[i]->role == ROLE_PAIRED_RATIO)
            *name = profile->metrics.items[i]->name;
    view->metrics = (text_list){name, 1, 1};
    return *name ? table_build(ratios, view, profile, error) : 0;
}

static int add_run(struct evidence *evidence, enum side side, size_t pair, struct profile *profile,
                   struct error *error) {
    struct view view = {0};
    struct profile sound = {0};
    struct table table = {0}, ratios = {0};
    int status = observe_choose_view(&view, evidence) && prepare(&sound, profile, evidence, side, pair)
                     ? table_build(&table, &view, &sound, error)
                     : error_no_memory(error);
    struct view ratio_view = view;
    const char *ratio_metric = NULL;
    if (status == 0 && evidence->settings.trades_samples && side == SIDE_NEW && !evidence->settings.statistic.name[0])
        status = build_ratios(&ratios, &ratio_view, &ratio_metric, &sound, error);
    if (status == 0)
        status = observe_table(evidence, side, pair, &table, &ratios, error);
    if (status == 0 && add_facts(evidence, side, profile) < 0)
        status = error_no_memory(error);
    table_free(&table);
    table_free(&ratios);
    free(sound.series.items);
    return status;
}

int evidence_add_pair(struct evidence *evidence, size_t pair, struct profile profiles[SIDE_COUNT],
                      struct error *error) {
    int status = 0;
    for (enum side side = SIDE_OLD; side < SIDE_COUNT && status == 0; side++)
        status = add_run(evidence, side, pair, &profiles[side], error);
    return status;
}

int evidence_side_begin(struct evidence_side *runs, struct evidence *evidence, enum side side, struct error *error) {
    *runs = (struct evidence_side){.evidence = evidence, .side = side};
    return observe_choose_view(&runs->view, evidence) ? table_begin(&runs->table, &runs->view, error)
                                                      : error_no_memory(error);
}

int evidence_side_take(struct evidence_side *runs, struct profile *profile, struct error *error) {
    struct profile sound = {0};
    bool has_room =
        prepare(&sound, profile, runs->evidence, runs->side, 0) && add_facts(runs->evidence, runs->side, profile) == 0;
    int status = has_room ? table_add(&runs->table, &sound, error) : error_no_memory(error);
    free(sound.series.items);
    return table_release(&runs->table, profile, status, error);
}

int evidence_side_end(struct evidence_side *runs, int status, struct error *error) {
    struct table no_ratios = {0};
    if (status == 0 && (status = table_finish(&runs->table, error)) == 0)
        status = observe_table(runs->evidence, runs->side, 0, &runs->table, &no_ratios, error);
    table_free(&runs->table);
    return status;
}
