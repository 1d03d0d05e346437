/* Adds a profile's series to a table's rows. */
#include "query/mapping.h"
#include "query/slowest/listing.h"

#include <errno.h>
#include <string.h>

/* Part of a zone's own cost lies inside its time, so below this many costs the error passes a few percent. */
enum { TRUSTED_ZONE_COSTS = 10 };

struct aggregation {
    struct mapping *mapping;
    const struct mapped_set *set;
    const struct run *run;             /* the table's copy, made when a row needs it */
    const struct table_member *member; /* under --across */

    struct row_feed feed;
    enum projection projection;
    bool keeps_runs, keeps_figures;
    const struct idle_entry *life; /* of the set's thread, in a table of samples */
    struct table_sum *sum;         /* the last one used */
};

/* Gives the row this run, unless it has one. */
static int aggregation_find_run(struct aggregation *aggregation, struct row *row) {
    const struct mapped_set *set = aggregation->set;
    if (row->run || !set->identity[IDENTITY_RUN])
        return 0;
    if (!aggregation->run)
        aggregation->run = profile_import_run(&aggregation->mapping->table->names,
                                              set->run ? set->run : &(struct run){.id = set->identity[IDENTITY_RUN]});
    return (row->run = aggregation->run) ? 0 : -ENOMEM;
}

/* The part of `row` that is this run alone. */
static struct row *aggregation_run_row(struct aggregation *aggregation, struct row *row) {
    struct pool *pool = &aggregation->mapping->table->names.pool;
    if (row_own_parts(row, pool) < 0)
        return NULL;
    struct row_parts *parts = row->parts;
    for (size_t i = parts->runs.count; i-- > 0 && (aggregation->set->thread->is_joined || i + 1 == parts->runs.count);)
        if (parts->runs.items[i]->thread->run == aggregation->set->thread->run)
            return parts->runs.items[i];
    struct row *part = row_make(pool, row->labels, row->path, row->metric);
    if (!part || !ARRAY_PUSH(&parts->runs, part))
        return NULL;
    part->node = row->node;
    part->thread = aggregation->set->thread;
    return part;
}

/* Only its sum and its wall, which is all that a total has. */
static int aggregation_add_to_total_of_run(struct aggregation *aggregation, struct row *total, struct thread_sum part) {
    struct pool *pool = &aggregation->mapping->table->names.pool;
    struct row *run = aggregation_run_row(aggregation, total);
    if (!run || row_own_measures(run, pool) < 0 || row_own_parts(run, pool) < 0 ||
        aggregation_find_run(aggregation, run) < 0)
        return -ENOMEM;
    run->has_sum = true;
    run->sum = wide_add(run->sum, wide_of(part.sum));
    return thread_sums_add(&run->parts->threads, part);
}

/* Whether the total has the series only as a part of one further out. */
static bool aggregation_is_inside_total(const struct mapping *mapping, const struct series *series) {
    for (const struct path *path = series->path->parent; path && mapping->paths[path->index].covered;
         path = path->parent) {
        const struct series *outer = profile_find_series(mapping->profile, series->labels, path, series->metric);
        if (outer && series_is_in_total(outer) && outer->measures.distribution.moments.count)
            return true;
    }
    return false;
}

/* Self times hold each moment once, whatever the nesting, the recursion and the threads. */
static int aggregation_count_sums(struct aggregation *aggregation, const struct series *series,
                                  const struct metric *metric) {
    const struct measures *measures = aggregation->feed.measures;
    if (!series_is_in_total(series) || metric->combine != COMBINE_SUM || !measures_have_sum(measures))
        return 0;
    if (!aggregation->sum || aggregation->sum->metric != metric)
        aggregation->sum = table_sum(aggregation->mapping->table, aggregation->set->labels, metric);
    if (!aggregation->sum)
        return -ENOMEM;
    struct wide self = measures_self(measures), spent = measures_outside_children(measures);
    aggregation->sum->whole = wide_add(aggregation->sum->whole, self);
    double sequential =
        series->pooled && spent.high != 0 ? aggregation->feed.chain / measures->distribution.moments.sum.high : 1;
    const struct thread_sum part = {aggregation->set->thread, spent.high, spent.high * sequential, 0, 0};
    if (aggregation->sum->threads && thread_sums_add(aggregation->sum->threads, part) < 0)
        return -ENOMEM;
    if (aggregation->mapping->table->view->total && aggregation->mapping->paths[series->path->index].covered) {
        struct row *total = aggregation->sum->total;
        /* Its threads are only in its runs. */
        if (aggregation->mapping->table->view->keep_runs &&
            row_own_parts(total, &aggregation->mapping->table->names.pool) < 0)
            return -ENOMEM;
        total->has_sum = true;
        total->sum = wide_add(total->sum, spent);
        total->self = wide_add(total->self, self);
        total->overhead += measures->self_overhead;
        if (!aggregation_is_inside_total(aggregation->mapping, series)) {
            const struct moments later = moments_without(&measures->distribution.moments, &measures->first);
            moments_merge(&total->measures->first, &measures->first);
            moments_merge(&aggregation->sum->later, &later);
            /* A worker lacks the calls that it works under, and an interval those that were still open. */
            aggregation->sum->lacks_passes |=
                series->path->parent && aggregation->mapping->paths[series->path->parent->index].covered;
        }
        total->sum_estimated |= (measures->distribution.flags & ESTIMATED_SUM) != 0;
        total->measures->distribution.moments.count += measures->distribution.moments.count;
        total->measures->distribution.flags |= measures->distribution.flags & TOTALS_ONLY;
        if (aggregation->mapping->table->view->keep_runs)
            return aggregation_add_to_total_of_run(aggregation, total, part);
    }
    return 0;
}

static int aggregation_feed(struct aggregation *aggregation, struct row *row, const struct series *series) {
    const struct mapped_set *set = aggregation->set;
    if (aggregation_find_run(aggregation, row) < 0)
        return -ENOMEM;

    const struct distribution *distribution = &series->measures.distribution;
    if (set->run && set->run->zone_cost_ns > 0 && series->metric->main && series->metric->each == SAMPLE_CALL &&
        !(distribution->flags & ESTIMATED_SUM)) {
        double least = TRUSTED_ZONE_COSTS * set->run->zone_cost_ns * (double)distribution->moments.count;
        row->trust += distribution->moments.sum.high - least;
        row->too_short = row->trust < 0;
    }
    return row_feed(row, &aggregation->feed, aggregation->mapping->table->view->across,
                    &aggregation->mapping->table->names.pool);
}

static int aggregation_add_measures(struct aggregation *aggregation, const struct series *series,
                                    const struct metric *metric) {
    const struct mapped_path *to = &aggregation->mapping->paths[series->path->index];
    int status =
        aggregation->projection <= PROJECT_COLUMN_NAME ? aggregation_count_sums(aggregation, series, metric) : 0;
    if (status || !to->path || !to->chosen)
        return status;
    struct row *row = table_row(aggregation->mapping->table, aggregation->set->labels, to->path, metric);
    if (!row)
        return -ENOMEM;
    aggregation->feed.in_total = series_is_in_total(series);
    aggregation->feed.failed = series->failed;
    aggregation->feed.has_estimated_child = to->has_estimated_child && series->metric->main;
    status = aggregation_feed(aggregation, row, series);
    double self = aggregation->life && series->measures.distribution.flags & ESTIMATED_SUM
                      ? measures_self(aggregation->feed.measures).high
                      : 0;
    if (!status && self > 0)
        status = idle_add_self(aggregation->mapping->table, aggregation->life, row, self);
    /* A run's sum and wall are known in any case, and so is a figure that is its only sample. */
    bool needs_samples = metric->figure != FIGURE_SUM && metric->figure != FIGURE_WALL && metric->each != SAMPLE_RUN;
    if (status || !(aggregation->keeps_runs || (aggregation->keeps_figures && needs_samples)))
        return status;
    struct row *part = aggregation_run_row(aggregation, row);
    return part ? aggregation_feed(aggregation, part, series) : -ENOMEM;
}

static int aggregation_add_in_cycles(struct aggregation *aggregation, const struct series *series,
                                     const struct metric *metric) {
    const struct run *run = aggregation->set->run;
    if (!run || !(run->cycle_ns > 0))
        return -EDOM;
    struct measures scaled;
    int status = measures_scale(&scaled, &series->measures, 1 / run->cycle_ns);
    aggregation->feed.measures = &scaled;
    aggregation->feed.recursion.error /= run->cycle_ns;
    aggregation->feed.chain /= run->cycle_ns;
    aggregation->feed.is_lent = false;
    status = status ? status : aggregation_add_measures(aggregation, series, metric);
    aggregation->feed.measures = NULL;
    distribution_free(&scaled.distribution);
    return status;
}

static int aggregation_count_calls(struct aggregation *aggregation, const struct series *series) {
    struct table *table = aggregation->mapping->table;
    const struct mapped_path *to = &aggregation->mapping->paths[series->path->index];
    if (series->metric->each != SAMPLE_CALL || !series->metric->main || !to->path || !to->chosen || table->view->across)
        return 0;
    uint64_t count = series->measures.distribution.moments.count;
    int status = table_count_calls(table, aggregation->set->labels, to->path, 0, count);
    const struct table_thread *thread = aggregation->set->thread;
    bool per_run = aggregation->keeps_runs && (aggregation->mapping->has_counters || thread->is_joined);
    return status || !per_run ? status
                              : table_count_calls(table, aggregation->set->labels, to->path, thread->run, count);
}

/* A thread could have had a part in the rows under each path that it recorded in, but not in those of an outer team. */
static int aggregation_note_thread(struct aggregation *aggregation, const struct series *series) {
    struct mapping *mapping = aggregation->mapping;
    const struct mapped_set *set = aggregation->set;
    if (series->metric->each == SAMPLE_INTERVAL || !measures_have_sum(&series->measures))
        return 0;
    int status = 0;
    const struct mapped_path *own = &mapping->paths[series->path->index];
    bool is_tree = aggregation->projection == PROJECT_TREE;
    const struct table_member *member = aggregation->member;
    enum presence itself = series->pooled ? PRESENT_POOLED : PRESENT_ITSELF;
    enum presence below = series->pooled ? PRESENT_POOLED : PRESENT_BELOW;
    if (is_tree && own->has_children && series->metric->main)
        status = teams_note_presence(mapping->table, set->labels, own->path, member, itself);
    const struct path *region = mapping->table->state->has_states ? path_region(series->path) : NULL;
    for (const struct path *path = series->path->parent; !status && is_tree && path; path = path->parent) {
        if (region && path->depth < region->depth && path_region(path))
            continue;
        struct mapped_path *outer = &mapping->paths[path->index];
        if (outer->latest_below == set)
            return 0;
        outer->latest_below = set;
        status = teams_note_presence(mapping->table, set->labels, outer->path, member, below);
    }
    return status ? status : teams_note_presence(mapping->table, set->labels, NULL, member, below);
}

static int aggregation_add_series(struct aggregation *aggregation, struct series *series, bool across_threads) {
    struct table *table = aggregation->mapping->table;
    const struct metric *metric = aggregation->mapping->metrics[series->metric->index];
    struct row_feed *feed = &aggregation->feed;
    *feed = (struct row_feed){
        .measures = &series->measures,
        .member = across_threads && series->pooled ? NULL : aggregation->member,
        .thread = aggregation->set->thread,
        .recursion = mapping_recursion(aggregation->mapping, aggregation->set->run, series),
        .chain = series->chain,
        .not_work = aggregation->mapping->not_work ? mapping_take_not_work(aggregation->mapping, series) : 0,
        .is_lent = aggregation->mapping->borrows,
        .is_pooled = series->pooled};
    if (aggregation->mapping->not_work)
        feed->place = crews_place(&aggregation->mapping->crews, series->labels, series->path);
    int status = across_threads ? aggregation_note_thread(aggregation, series) : 0;
    if (!status && metric && across_threads && series->pooled)
        status =
            profile_note(&table->names, NOTE_REMARK, "Threads that were pooled as they ended are in the sums only.");
    if (!status && metric && table->view->unit == VIEW_UNIT_CYCLES && unit_is_time(series->metric->unit))
        status = aggregation_add_in_cycles(aggregation, series, metric);
    else if (!status && metric)
        status = aggregation_add_measures(aggregation, series, metric);
    return status ? status : aggregation_count_calls(aggregation, series);
}

static int aggregation_add_set(struct aggregation *aggregation, const struct mapped_set *set) {
    struct table *table = aggregation->mapping->table;
    const char *across = table->view->across;
    const struct run *run = set->run;
    aggregation->set = set;
    aggregation->run = NULL;
    aggregation->sum = NULL;
    aggregation->life = NULL;
    if (across && !(aggregation->member = table_add_member(table, set->member, set->thread->run)))
        return -ENOMEM;
    int status = 0;
    if (set->is_wanted && table->view->unit == VIEW_UNIT_CYCLES && run && run->cycle_ns > 0)
        status = profile_note(&table->names, NOTE_REMARK, "Cycles: %s.",
                              run->cycle_kind ? run->cycle_kind : "of unknown kind");
    bool across_threads = across && strcmp(across, "thread") == 0;
    if (!status && across && !across_threads && label_names_participants(across))
        status = teams_note_presence(table, set->labels, NULL, aggregation->member, PRESENT_BELOW);
    if (!status && table->state->has_samples && set->is_wanted) {
        aggregation->life = idle_add_thread(table, set);
        status = aggregation->life ? mapped_set_keep_lines(table, set) : -ENOMEM;
    }
    if (aggregation->mapping->children)
        mapping_sum_children(aggregation->mapping, set);
    if (aggregation->mapping->not_work)
        mapping_find_not_work(aggregation->mapping, set);
    for (size_t i = 0; !status && i < set->count; i++)
        status = aggregation_add_series(aggregation, set->series[i], across_threads);
    return status || !table->view->slowest ? status : listing_add_set(aggregation->mapping, set);
}

static int table_aggregate(struct mapping *mapping, enum projection projection, enum table_loan loan) {
    const struct view *view = mapping->table->view;
    struct aggregation aggregation = {.mapping = mapping,
                                      .projection = projection,
                                      .keeps_runs = view->keep_runs || view_uses_format(view, FORMAT_GBENCH),
                                      .keeps_figures =
                                          view_needs_figures(view) && (loan != LOAN_FREE || mapping->run_count > 1)};
    int status = mapping_project(mapping, projection);
    for (size_t i = 0; !status && i < mapping->profile->label_sets.count; i++)
        status = mapping->sets[i].labels ? aggregation_add_set(&aggregation, &mapping->sets[i]) : 0;
    return status;
}

/* A column's name may be a last name, one with its detail, or a whole path, and a series may answer to several. */
static int table_aggregate_columns(struct mapping *mapping, enum table_loan loan) {
    bool has_detail = false, has_path = false;
    for (size_t i = 0; i < mapping->table->view->columns.count; i++) {
        has_detail |= strchr(mapping->table->view->columns.items[i].name, '(') != NULL;
        has_path |= strchr(mapping->table->view->columns.items[i].name, ';') != NULL;
    }
    int status = table_aggregate(mapping, PROJECT_COLUMN_NAME, loan);
    status = status || !has_detail ? status : table_aggregate(mapping, PROJECT_COLUMN_DETAIL, loan);
    return status || !has_path ? status : table_aggregate(mapping, PROJECT_COLUMN_PATH, loan);
}

static int table_add_as_it_is(struct table *table, const struct profile *profile, enum table_loan loan, bool *borrowed,
                              struct error *error) {
    bool matches_text = table->view->filter || table->view->where.count;
    locale_t before = matches_text ? locale_use_utf8() : (locale_t)0;
    struct mapping mapping;
    int status = mapping_begin(&mapping, table, profile);
    /* A profile whose threads or runs are pooled is much larger than its rows. */
    *borrowed = mapping.borrows =
        loan == LOAN_FREE || (loan == LOAN_IF_WORTH_KEEPING && 2 * mapping.least_rows > profile->series.count);
    if (!status && table->view->columns.count)
        status = table_aggregate_columns(&mapping, loan);
    else if (!status)
        status = table_aggregate(&mapping, table->view->flat ? PROJECT_FLAT : PROJECT_TREE, loan);
    /* The summary and the warnings have seen the parts. */
    bool is_new = profile != &table->state->wholes;
    if (!status && is_new && table->state->has_states && !table->view->callers)
        status = summary_add(&table->state->summary, table->view, profile);
    /* Commands are timed to be set against each other. The waits of a profiled program are a part of what happened. */
    bool has_alternatives = false;
    for (size_t i = 0; i < profile->metrics.count; i++)
        has_alternatives |= profile->metrics.items[i]->each == SAMPLE_RUN;
    for (size_t i = 0; is_new && has_alternatives && i < profile->runs.count; i++)
        disturbance_add(&table->state->disturbance, profile->runs.items[i]);
    uselocale(before);
    int failure = mapping_free(&mapping);
    status = status ? status : failure;
    if (status == -EDOM)
        return error_set(error, EINVAL,
                         "--unit cycles: these times do not say how long a cycle was; only benchmarks, and zones timed "
                         "with the CPU's counter, do");
    return status ? error_system(error, -status, "cannot make the table") : 0;
}

int table_add_on_loan(struct table *table, const struct profile *profile, enum table_loan loan, bool *borrowed,
                      struct error *error) {
    if (!table->view->callers || profile == &table->state->wholes)
        return table_add_as_it_is(table, profile, loan, borrowed, error);
    struct profile inverted = {0};
    int status = callers_invert(&inverted, profile, table->view->callers);
    table->state->has_callee |= inverted.series.count > 0;
    status = status ? error_system(error, -status, "cannot make the table")
                    : table_add_as_it_is(table, &inverted, LOAN_NONE, borrowed, error);
    profile_free(&inverted);
    return status;
}
