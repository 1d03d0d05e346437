#include "compare/observe.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { TAIL_MIN_SAMPLES = 20, INDEPENDENT_SAMPLE_LIMIT = 10000000 };

/* A command's peak is at least the size of the process that started it, which is less than this but varies. */
static const double LAUNCHER_BYTES = 3 << 20;

static const struct metric item_rate = {"items_per_second", "/s", BETTER_HIGHER, .main = false};

static bool is_compared(const struct view *view, const struct row *row) {
    if (row->is_total)
        return row->parts->runs.count && (row->metric->main || view->metrics.count) &&
               !metric_has_alternatives(row->metric) &&
               (row->metric->figure == FIGURE_WALL || row->metric->figure == FIGURE_SUM);
    if (row->measures->distribution.moments.count == 0)
        return false;

    return view->metrics.count || row->metric->main || row->metric->better;
}

struct collector {
    struct evidence *evidence;
    enum side side;
    size_t pair;
    const struct profile *names; /* of the table that is being added */
    struct table *ratios;        /* of the ratio metric alone */
    struct evidence_row *row;
    bool short_of_memory;
};

static void observe(struct collector *collector, struct observation observation) {
    if (isfinite(observation.figure) && !ARRAY_PUSH(&collector->row->sides[collector->side], observation))
        collector->short_of_memory = true;
}

static void observe_samples(void *context, const struct tally *tallies, size_t count) {
    struct collector *collector = context;
    for (size_t i = 0; i < count; i++) {
        collector->short_of_memory |=
            !rounding_add_run(&collector->row->rounding, tallies[i].value, tallies[i].value, 1);
        for (uint64_t copy = 0; copy < tallies[i].count; copy++)
            observe(collector, (struct observation){SIZE_MAX, tallies[i].value, .tail = NAN});
    }
}

/* Samples taken back to back have the same luck, so their ratios say more than the two sides' medians. */
static double figure_from_ratios(const struct collector *collector) {
    const struct evidence_row *known = collector->row;
    struct profile *names = &collector->ratios->names;
    size_t count = known->sides[SIDE_OLD].count;
    if (!collector->ratios->rows.count || !known->metric->main || !count ||
        known->sides[SIDE_OLD].items[count - 1].run != collector->pair)
        return NAN;
    const struct label_set *labels = profile_labels(names, NULL, known->labels->items, known->labels->count);
    const struct path *path = profile_import_path(names, known->path);
    struct row *ratios =
        labels && path ? table_find(collector->ratios, labels, path, collector->ratios->rows.items[0]->metric) : NULL;
    return ratios ? known->sides[SIDE_OLD].items[count - 1].figure * row_value(ratios, "median") : NAN;
}

struct slow_count {
    double above;
    struct slow_samples *counts;
};

static void count_slow(void *context, const struct tally *tallies, size_t count) {
    const struct slow_count *slow = context;
    for (size_t i = 0; i < count; i++) {
        slow->counts->all += tallies[i].count;
        slow->counts->slow += tallies[i].value > slow->above ? tallies[i].count : 0;
    }
}

static size_t run_number(struct collector *collector, const struct row *run) {
    size_t number = evidence_run_number(collector->evidence, run->run, collector->pair);
    collector->short_of_memory |= number == SIZE_MAX;
    return number;
}

/* Pairs share the machine, so only saved runs need this. */
static void observe_waits(struct collector *collector, const struct row *row) {
    struct run_waits *waits = &collector->row->waits[collector->side];
    for (size_t i = 0; i < row->labels->count; i++)
        collector->row->names_threads |= profile_label_counts_threads(collector->names, row->labels->items[i].key) &&
                                         strcmp(row->labels->items[i].value, "1") != 0;
    for (size_t i = 0; !collector->evidence->comparison.paired && i < row->parts->runs.count; i++) {
        const struct run *run = row->parts->runs.items[i]->run;
        struct disturbance before = waits->all;
        if (run)
            disturbance_add(&waits->all, run);
        if (waits->all.runs > before.runs && !ARRAY_PUSH(&waits->each, waits->all.wait_ns - before.wait_ns))
            collector->short_of_memory = true;
    }
}

static void observe_runs(struct collector *collector, const struct row *row) {
    double paired_figure = row->is_total ? NAN : figure_from_ratios(collector);
    for (size_t i = 0; i < row->parts->runs.count; i++) {
        struct row *run = row->parts->runs.items[i];
        uint64_t samples = run->measures->distribution.moments.count;
        struct observation observation = {run_number(collector, run),
                                          isnan(paired_figure) ? row_statistic(run, &collector->row->statistic)
                                                               : paired_figure,
                                          samples >= TAIL_MIN_SAMPLES ? row_value(run, "p99") : NAN,
                                          run->run ? run->run->cpu_wait_ns : 0, run->parts->self_variance};
        collector->row->needs_lives |= collector->row->statistic.kind == STATISTIC_WALL &&
                                       (run->parts->threads.some_chained || (run->run && run->run->whole));
        collector->row->has_threads |= run->parts->threads.most > 1;
        collector->row->sums[collector->side] += run->sum.high;
        if (samples > 1 && collector->row->statistic.kind == STATISTIC_QUANTILE)
            collector->row->adds_up = false;
        collector->row->is_typical |=
            row->metric->each == SAMPLE_BATCH ||
            (samples >= TAIL_MIN_SAMPLES && collector->row->statistic.kind == STATISTIC_QUANTILE &&
             collector->row->statistic.fraction <= 0.5);
        if (collector->evidence->settings.trades_samples && samples > 1) {
            struct slow_count slow = {row_value(run, "median") * SLOW_FACTOR, &collector->row->traded[collector->side]};
            distribution_visit(&run->measures->distribution, count_slow, &slow);
        }
        if (!row->is_total && row->metric->main &&
            (row->metric->each == SAMPLE_VALUE || row->metric->each == SAMPLE_CALL)) {
            uint64_t *least = &collector->row->least_samples[collector->side],
                     *most = &collector->row->most_samples[collector->side];
            *least = *least && *least < samples ? *least : samples;
            *most = *most > samples ? *most : samples;
        }
        collector->short_of_memory |= !rounding_add_run(&collector->row->rounding, run->measures->distribution.min,
                                                        run->measures->distribution.max, samples);
        observe(collector, observation);
    }
}

/* Whether the figures are amounts of the metric itself, and not counts, rates or the like. */
static bool keeps_unit(const struct statistic *statistic, const char *unit) {
    enum statistic_kind kind = statistic->kind;
    return !statistic->name[0] || (statistic_type(kind) == TYPE_QUANTITY && kind != STATISTIC_RATE &&
                                   strcmp(statistic_unit(kind, unit), unit) == 0);
}

/* A run's total has no median or the like, so it then keeps the figure that its source declares. */
static struct statistic choose_statistic(const struct statistic *asked, const struct row *row) {
    if (asked->name[0] && row->is_total && asked->kind == STATISTIC_SELF)
        return (struct statistic){"sum", STATISTIC_SUM, 0};
    bool applies = !row->is_total || asked->kind == STATISTIC_SUM || asked->kind == STATISTIC_WALL;
    return asked->name[0] && applies ? *asked : metric_figure(row->metric);
}

static void begin_row(const struct evidence *evidence, struct evidence_row *known, const struct row *row) {
    const struct evidence_settings *settings = &evidence->settings;
    known->statistic = choose_statistic(&settings->statistic, row);
    known->is_inner_point = row->metric->role == ROLE_POINT && !row->metric->auxiliary;
    known->may_gate = known->gates =
        !known->is_inner_point && (row->metric->main || row->metric->exact || settings->view->metrics.count);
    /* The two sides of a pair have the same launcher. */
    if (row->metric->each == SAMPLE_RUN && row->metric->combine == COMBINE_PEAK && !evidence->comparison.paired &&
        strcmp(known->metric->unit, UNIT_BYTES) == 0)
        known->floor = LAUNCHER_BYTES;
    known->derived = row->metric->derived && !known->gates;
    known->role = row->metric->role;
    known->is_batch = row->metric->each == SAMPLE_BATCH;
    known->is_plain_number = row->metric->role == ROLE_TIME && !row->metric->unit[0];
    known->is_summed = !settings->independent && row_adds_up(row) && !metric_has_alternatives(row->metric) &&
                       known->metric->better != BETTER_HIGHER;
    known->adds_up = known->is_summed && !settings->statistic.name[0];
    for (const struct path *outer = known->path; row->metric->each == SAMPLE_VALUE && outer; outer = outer->parent)
        known->whole = outer;
    if (!row->is_total)
        rounding_begin(&known->rounding, row, settings->independent ? STATISTIC_QUANTILE : known->statistic.kind);
}

/* Only what a verdict shows, so that a command, its zones and another tool's log of it can share a total or a row. */
static struct metric compared_metric(const struct evidence_settings *settings, const struct row *row) {
    struct metric metric = {row->metric->name, row->metric->unit, row->metric->better, .main = row->metric->main};
    metric.role = metric_has_stacks(row->metric) ? row->metric->role : ROLE_NONE;
    metric.exact = row->metric->exact;
    bool is_named = view_names(&settings->higher_is_better, metric.name);
    if (is_named || (metric.main && view_names(&settings->higher_is_better, row->path->name)))
        metric.better = BETTER_HIGHER;
    if (!is_named && metric.better == BETTER_HIGHER && row->metric->role == ROLE_TIME)
        metric.name = "score";
    if (keeps_unit(&settings->statistic, metric.unit))
        return metric;
    enum statistic_kind kind = settings->statistic.kind;
    metric.unit = statistic_unit(kind, metric.unit);
    metric.better = kind == STATISTIC_RATE && metric.better != BETTER_HIGHER ? BETTER_HIGHER : BETTER_LOWER;
    return metric;
}

static bool note_match(struct evidence *evidence, const char *name) {
    bool is_new = (view_names(&evidence->settings.higher_is_better, name) ||
                   view_names(&evidence->settings.view->metrics, name)) &&
                  !view_names(&evidence->matched, name);
    return !is_new || ((name = profile_text(&evidence->comparison.profile, name, strlen(name))) &&
                       ARRAY_PUSH(&evidence->matched, name));
}

/* A zone's items are no metric, but their rate is watched as a benchmark's is. Returns false when memory is short. */
static bool observe_item_rates(struct collector collector, const struct row *row) {
    const struct evidence_settings *settings = &collector.evidence->settings;
    bool is_named = view_names(&settings->view->metrics, item_rate.name);
    bool is_watched = !settings->view->metrics.count && keeps_unit(&settings->statistic, row->metric->unit);
    if (row->is_total || row->metric->each != SAMPLE_CALL || !row->metric->main || !unit_is_time(row->metric->unit) ||
        settings->independent || !(is_named || is_watched))
        return true;
    /* Pairs come one at a time, so a run without items counts once its side has had some. */
    if (row->measures->items.high <= 0) {
        bool is_paired = collector.evidence->comparison.paired;
        const struct evidence_row *known =
            is_paired ? evidence_known_row(collector.evidence, row->labels, row->path, &item_rate) : NULL;
        if (!known || !known->sides[collector.side].count)
            return true;
    }
    if (!(collector.row = evidence_row(collector.evidence, row->labels, row->path, &item_rate)) ||
        !note_match(collector.evidence, item_rate.name))
        return false;
    collector.row->gates = is_named;
    collector.row->derived = !is_named;
    observe_waits(&collector, row);
    for (size_t i = 0; i < row->parts->runs.count; i++) {
        struct row *run = row->parts->runs.items[i];
        double items = run->measures->items.high;
        observe(&collector, (struct observation){run_number(&collector, run),
                                                 items * NS_PER_SECOND / row_value(run, "wall"), .tail = NAN});
    }
    return !collector.short_of_memory;
}

/* Pooled, benchmarks of one name in several programs would hide each other's changes. */
static int check_one_program(const struct collector *collector, const struct row *row, struct error *error) {
    if (row->metric->each != SAMPLE_BATCH || row->is_total || !collector->row)
        return 0;
    const char **first = &collector->row->programs[collector->side];
    for (size_t i = 0; i < row->parts->runs.count; i++) {
        const struct run *run = row->parts->runs.items[i]->run;
        const char *program = run && run->program ? basename(run->program) : NULL;
        if (program && !*first &&
            !(*first = profile_text(&collector->evidence->comparison.profile, program, strlen(program))))
            return error_no_memory(error);
        if (program && strcmp(*first, program) != 0)
            return error_set(error, EINVAL, "%s and %s both have a benchmark named %s; compare each program by itself",
                             *first, program, row->path->name);
    }
    return 0;
}

static int add_row(struct collector *collector, const struct row *row, struct error *error) {
    const struct evidence_settings *settings = &collector->evidence->settings;
    if (row->is_total && !keeps_unit(&settings->statistic, row->metric->unit))
        return 0;
    enum statistic_kind kind = settings->statistic.kind;
    if (row->metric->each == SAMPLE_BATCH && settings->statistic.name[0] &&
        (kind == STATISTIC_SUM || kind == STATISTIC_SELF || kind == STATISTIC_WALL))
        return error_set(
            error, EINVAL,
            "--stat %s does not apply to benchmarks, since it follows how many samples they happened to take",
            settings->statistic.name);
    struct metric metric = compared_metric(settings, row);
    struct evidence *evidence = collector->evidence;
    struct evidence_row *known = collector->row = row->is_total
                                                      ? evidence_total(evidence, row->labels, &metric)
                                                      : evidence_row(evidence, row->labels, row->path, &metric);
    if (!known || !note_match(collector->evidence, row->metric->name) ||
        (!row->is_total && !note_match(collector->evidence, row->path->name)))
        return error_no_memory(error);

    known->are_parts |=
        row->metric->each == SAMPLE_CALL || row->metric->each == SAMPLE_WEIGHT || row->self.high != row->sum.high;
    if (!known->statistic.name[0])
        begin_row(collector->evidence, known, row);
    if (row->metric->each == SAMPLE_VALUE && !row->is_total && known->gates && !settings->independent &&
        row->measures->distribution.moments.count > row->parts->runs.count &&
        profile_note(&collector->evidence->comparison.profile, NOTE_REMARK,
                     "Where a run has several samples of %s, their %s is compared; --stat chooses.", row->metric->name,
                     known->statistic.name) < 0)
        return error_no_memory(error);
    known->outside_total |= !row->in_total;
    known->is_command |= row->metric->each == SAMPLE_RUN;
    known->rounding.printed = step_merge(known->rounding.printed, row->measures->step);
    const struct distribution *samples = &row->measures->distribution;
    int status = 0;
    observe_waits(collector, row);
    if (!settings->independent)
        observe_runs(collector, row);
    else if (samples->moments.count > INDEPENDENT_SAMPLE_LIMIT)
        return error_set(error, E2BIG, "--independent takes at most %d samples of a row", INDEPENDENT_SAMPLE_LIMIT);
    else if ((status = distribution_visit(samples, observe_samples, collector)) < 0)
        return error_system(error, -status, "cannot read the samples again");
    return collector->short_of_memory ? error_no_memory(error) : 0;
}

int observe_table(struct evidence *evidence, enum side side, size_t pair, const struct table *table,
                  struct table *ratios, struct error *error) {
    struct collector collector = {evidence, side, pair, &table->names, .ratios = ratios};
    int status = 0;
    const text_list *named = &collector.evidence->settings.view->metrics;
    for (size_t i = 0; i < table->rows.count && status == 0; i++) {
        const struct row *row = table->rows.items[i];
        if (!is_compared(table->view, row))
            continue;
        bool is_named = !named->count || view_names(named, row->metric->name);
        if (is_named)
            status = add_row(&collector, row, error);
        if (status == 0 && is_named)
            status = check_one_program(&collector, row, error);
        if (status == 0 && !observe_item_rates(collector, row))
            status = error_no_memory(error);
    }
    return status;
}

/* The rate of a zone's items is in no profile, and needs the zone's time. False when memory is short. */
static bool choose_table_metrics(struct evidence *evidence) {
    const text_list *named = &evidence->settings.view->metrics;
    evidence->table_metrics.count = 0;
    for (size_t i = 0; i < named->count; i++)
        if (!ARRAY_PUSH(&evidence->table_metrics, named->items[i]))
            return false;
    return !view_names(named, item_rate.name) || ARRAY_PUSH(&evidence->table_metrics, metric_call_time.name);
}

bool observe_choose_view(struct view *view, struct evidence *evidence) {
    if (!choose_table_metrics(evidence))
        return false;
    *view = *evidence->settings.view;
    view->metrics = evidence->table_metrics;
    view->keep_runs = true;
    /* Under pairing the command's own row gates in place of a total, unless a filter leaves that out. */
    view->total = !evidence->settings.independent && (!evidence->comparison.paired || view->filter || view->total);
    view->top = 0;
    return true;
}
