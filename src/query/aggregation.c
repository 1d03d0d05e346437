/* Pouring a profile's series into a table's rows. */
#include "query/mapping.h"

#include <errno.h>
#include <string.h>

/* Part of a zone's own cost lies inside its time, so below this many costs the error passes a few percent. */
enum { TRUSTED_ZONE_COSTS = 10 };

struct pouring {
    struct intake *intake;
    const struct intake_set *set;
    const struct run *run; /* the table's copy, made when a row needs it */
    enum row_source source;
    struct row_feed feed;
    bool counts_sums, keeps_runs;
    struct table_sum *sum; /* the last one used */
};

static enum row_source pouring_source(const struct intake_set *set) {
    const char *source = set->run && set->run->source ? set->run->source : "";
    if (strcmp(source, "bench") == 0)
        return SOURCE_BENCH;
    if (strcmp(source, "sweep") == 0)
        return set->identity[IDENTITY_THREAD] ? SOURCE_ZONES : SOURCE_SWEEP;
    return strcmp(source, "zones") == 0 ? SOURCE_ZONES : SOURCE_LOG;
}

static bool pouring_adds_up(const struct pouring *pouring, const struct series *series) {
    const struct metric *metric = series->metric;
    if (pouring->source == SOURCE_BENCH)
        return false;
    /* A log's plain costs, such as operation counts, come as samples. */
    bool is_cost = pouring->source == SOURCE_LOG && metric->better == BETTER_LOWER && !metric->unit[0];
    return is_cost || series->measures.distribution.flags & TOTALS_ONLY || strcmp(metric->unit, UNIT_TIME) == 0 ||
           (metric->main && !strchr(metric->unit, '/'));
}

/* Self times hold each moment once, whatever the nesting, the recursion and the threads. */
static int pouring_count_sums(struct pouring *pouring, const struct series *series, const struct metric *metric) {
    const struct measures *measures = pouring->feed.measures;
    if (series->outside_total || !pouring_adds_up(pouring, series) || !measures_have_sum(measures))
        return 0;
    if (!pouring->sum || pouring->sum->metric != metric)
        pouring->sum = table_sum(pouring->intake->table, pouring->set->labels, metric, pouring->source == SOURCE_SWEEP);
    if (!pouring->sum)
        return -ENOMEM;
    struct wide self = measures_self(measures);
    pouring->sum->whole = wide_add(pouring->sum->whole, self);
    if (pouring->intake->table->view->total && pouring->intake->paths[series->path->index].covered) {
        struct row *total = pouring->sum->total;
        total->has_sum = true;
        total->source = pouring->source;
        total->sum = wide_add(total->sum, self);
        total->sum_estimated |= (measures->distribution.flags & ESTIMATED_SUM) != 0;
        total->measures->distribution.moments.count += measures->distribution.moments.count;
        total->measures->distribution.flags |= measures->distribution.flags & TOTALS_ONLY;
    }
    return 0;
}

static int pouring_feed(struct pouring *pouring, struct row *row, const struct series *series) {
    const struct intake_set *set = pouring->set;
    if (!row->run && set->identity[IDENTITY_RUN]) {
        if (!pouring->run)
            pouring->run = profile_import_run(&pouring->intake->table->names,
                                              set->run ? set->run : &(struct run){.id = set->identity[IDENTITY_RUN]});
        if (!(row->run = pouring->run))
            return -ENOMEM;
    }
    const struct path *parent = series->path->parent;
    bool is_mark = series->outside_total && parent && strcmp(parent->name, MARKS_PATH) == 0;
    row->is_mark = is_mark && (row->is_mark || !row->has_sum);
    if (!row->has_sum)
        row->source = pouring->source;
    row->adds_up |= pouring_adds_up(pouring, series);
    const struct distribution *distribution = &series->measures.distribution;
    if (set->run && set->run->zone_cost_ns > 0 && series->metric->main && !(distribution->flags & ESTIMATED_SUM)) {
        double least = TRUSTED_ZONE_COSTS * set->run->zone_cost_ns * (double)distribution->moments.count;
        row->trust += distribution->moments.sum.high - least;
        row->too_short = row->trust < 0 && pouring->source == SOURCE_ZONES;
    }
    return row_feed(row, &pouring->feed, pouring->intake->table->view->across, &pouring->intake->table->names.pool);
}

/* The part of `row` that is this run alone. */
static struct row *pouring_run_row(struct pouring *pouring, struct row *row) {
    struct pool *pool = &pouring->intake->table->names.pool;
    if (row_own_parts(row, pool) < 0)
        return NULL;
    struct row_parts *parts = row->parts;
    for (size_t i = parts->runs.count; i-- > 0 && (pouring->feed.is_launch || i + 1 == parts->runs.count);)
        if (parts->runs.items[i]->run_stamp == pouring->feed.run_stamp)
            return parts->runs.items[i];
    struct row *part = row_make(pool, row->labels, row->path, row->metric);
    if (!part || !ARRAY_PUSH(&parts->runs, part))
        return NULL;
    part->node = row->node;
    part->run_stamp = pouring->feed.run_stamp;
    return part;
}

static int pouring_add_measures(struct pouring *pouring, const struct series *series, const struct metric *metric) {
    const struct intake_path *to = &pouring->intake->paths[series->path->index];
    int status = pouring->counts_sums ? pouring_count_sums(pouring, series, metric) : 0;
    if (status || !to->path || !to->chosen)
        return status;
    struct row *row = table_row(pouring->intake->table, pouring->set->labels, to->path, metric);
    if (!row)
        return -ENOMEM;
    pouring->feed.in_total = !series->outside_total;
    pouring->feed.is_recursion = to->outer_namesake && intake_is_recursion(pouring->intake, series);
    pouring->feed.has_estimated_child = to->has_estimated_child && series->metric->main;
    status = pouring_feed(pouring, row, series);
    if (status || !pouring->keeps_runs)
        return status;
    struct row *part = pouring_run_row(pouring, row);
    return part ? pouring_feed(pouring, part, series) : -ENOMEM;
}

static int pouring_add_in_cycles(struct pouring *pouring, const struct series *series, const struct metric *metric) {
    const struct run *run = pouring->set->run;
    if (!run || !(run->cycle_ns > 0))
        return -EDOM;
    struct measures scaled;
    int status = measures_scale(&scaled, &series->measures, 1 / run->cycle_ns);
    pouring->feed.measures = &scaled;
    pouring->feed.is_lent = false;
    status = status ? status : pouring_add_measures(pouring, series, metric);
    pouring->feed.measures = NULL;
    distribution_free(&scaled.distribution);
    return status;
}

static int pouring_count_calls(struct pouring *pouring, const struct series *series) {
    struct table *table = pouring->intake->table;
    const struct intake_path *to = &pouring->intake->paths[series->path->index];
    if (pouring->source != SOURCE_ZONES || !series->metric->main || !to->path || !to->chosen || table->view->across)
        return 0;
    uint64_t count = series->measures.distribution.moments.count;
    int status = table_count_calls(table, pouring->set->labels, to->path, 0, count);
    /* Within one run, only --flat pools paths that counted with those that did not. */
    bool per_run = pouring->keeps_runs && table->view->flat;
    return status || !per_run
               ? status
               : table_count_calls(table, pouring->set->labels, to->path, pouring->feed.run_stamp, count);
}

static int pouring_add_notes(struct pouring *pouring) {
    struct table *table = pouring->intake->table;
    const struct run *run = pouring->set->run;
    if (table->view->unit == VIEW_UNIT_CYCLES && run && run->cycle_ns > 0 &&
        profile_note(&table->names, NOTE_REMARK, "Cycles: %s.", run->cycle_kind ? run->cycle_kind : "of unknown kind"))
        return -ENOMEM;
    if (pouring->set->member && !pouring->feed.member)
        return profile_note(&table->names, NOTE_REMARK, "Threads that were pooled as they ended are in the sums only.");
    return 0;
}

static int pouring_add_set(struct pouring *pouring, const struct intake_set *set) {
    const struct view *view = pouring->intake->table->view;
    const char *thread = set->identity[IDENTITY_THREAD];
    pouring->set = set;
    pouring->run = NULL;
    pouring->sum = NULL;
    pouring->source = pouring_source(set);
    pouring->feed.is_pooled = thread && strcmp(thread, POOLED_THREADS) == 0;
    bool is_no_member = pouring->feed.is_pooled && view->across && strcmp(view->across, "thread") == 0;
    pouring->feed.member = is_no_member ? NULL : set->member;
    int status = set->is_wanted ? pouring_add_notes(pouring) : 0;
    for (size_t i = 0; !status && i < set->count; i++) {
        struct series *series = set->series[i];
        const struct metric *metric = pouring->intake->metrics[series->metric->index];
        pouring->feed.measures = &series->measures;
        pouring->feed.is_lent = pouring->intake->borrows;
        if (metric && view->unit == VIEW_UNIT_CYCLES && unit_is_time(series->metric->unit))
            status = pouring_add_in_cycles(pouring, series, metric);
        else if (metric)
            status = pouring_add_measures(pouring, series, metric);
        status = status ? status : pouring_count_calls(pouring, series);
    }
    return status;
}

static int table_pour(struct intake *intake, enum intake_projection projection) {
    const struct view *view = intake->table->view;
    struct pouring pouring = {.intake = intake,
                              .counts_sums = projection <= PROJECT_COLUMN_NAME,
                              .keeps_runs = view->keep_runs || view_uses_format(view, FORMAT_GBENCH)};
    int status = intake_project(intake, projection);
    const struct intake_set *before = NULL;
    uint64_t run_stamp = 0;
    for (size_t i = 0; !status && i < intake->profile->label_sets.count; i++) {
        const struct intake_set *set = &intake->sets[i];
        if (!set->labels)
            continue;
        if (!before || before->identity[IDENTITY_RUN] != set->identity[IDENTITY_RUN])
            run_stamp = ++intake->table->state->stamp;
        pouring.feed.is_launch = set->launch_stamp != 0;
        pouring.feed.run_stamp = set->launch_stamp ? set->launch_stamp : run_stamp;
        if (!before || memcmp(before->identity, set->identity, sizeof set->identity) != 0)
            pouring.feed.thread_stamp = ++intake->table->state->stamp;
        status = pouring_add_set(&pouring, set);
        before = set;
    }
    return status;
}

/* A column's name may be a last name, one with its detail, or a whole path, and a series may answer to several. */
static int table_pour_columns(struct intake *intake) {
    bool has_detail = false, has_path = false;
    for (size_t i = 0; i < intake->table->view->columns.count; i++) {
        has_detail |= strchr(intake->table->view->columns.items[i].name, '(') != NULL;
        has_path |= strchr(intake->table->view->columns.items[i].name, ';') != NULL;
    }
    int status = table_pour(intake, PROJECT_COLUMN_NAME);
    status = status || !has_detail ? status : table_pour(intake, PROJECT_COLUMN_DETAIL);
    return status || !has_path ? status : table_pour(intake, PROJECT_COLUMN_PATH);
}

int table_add_on_loan(struct table *table, const struct profile *profile, enum table_loan loan, bool *borrowed,
                      struct error *error) {
    bool matches_text = table->view->filter || table->view->where.count;
    locale_t before = matches_text ? locale_use_utf8() : (locale_t)0;
    struct intake intake;
    int status = intake_begin(&intake, table, profile);
    /* A profile whose threads or runs are pooled is much larger than its rows. */
    *borrowed = intake.borrows =
        loan == LOAN_FREE || (loan == LOAN_IF_WORTH_KEEPING && 2 * intake.least_rows > profile->series.count);
    if (!status && table->view->columns.count)
        status = table_pour_columns(&intake);
    else if (!status)
        status = table_pour(&intake, table->view->flat ? PROJECT_FLAT : PROJECT_TREE);
    uselocale(before);
    int failure = intake_free(&intake);
    status = status ? status : failure;
    if (status == -EDOM)
        return error_set(error, EINVAL,
                         "--unit cycles: these times do not say how long a cycle was; only benchmarks, and zones timed "
                         "with the CPU's counter, do");
    return status ? error_system(error, -status, "cannot make the table") : 0;
}
