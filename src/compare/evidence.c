#include "compare/evidence.h"

#include "compare/functions.h"
#include "compare/slopes.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TAIL_MIN_SAMPLES = 20, INDEPENDENT_SAMPLE_LIMIT = 10000000 };

/* A command's peak is at least the size of the process that started it, which is less than this but varies. */
static const double LAUNCHER_BYTES = 3 << 20;

static const struct metric item_rate = {"items_per_second", "/s", BETTER_HIGHER, .main = false};

static bool is_same_row(const void *item, const void *key) {
    const struct evidence_row *a = item, *b = key;
    return a->labels == b->labels && a->path == b->path && a->metric == b->metric;
}

static uint64_t hash_row(const struct evidence_row *row) {
    return hash_combine(hash_combine(hash_pointer(row->path), row->labels->index), row->metric->index);
}

/* A total has no path. Without `rows` it makes none. */
static struct evidence_row *find_row(struct evidence *evidence, evidence_rows *rows, const struct label_set *labels,
                                     const struct path *path, const struct metric *metric) {
    struct profile *names = &evidence->comparison.profile;
    struct evidence_row key = {.labels = profile_labels(names, NULL, labels->items, labels->count),
                               .path = path ? profile_import_path(names, path) : NULL,
                               .metric = profile_metric(names, metric),
                               .index = rows ? rows->count : 0};
    if (!key.labels || (path && !key.path) || !key.metric)
        return NULL;
    uint64_t hash = hash_row(&key);
    struct evidence_row *row = hash_set_find(&evidence->index, hash, is_same_row, &key);
    if (row || !rows || !(row = pool_allocate(&names->pool, sizeof *row)))
        return row;
    *row = key;
    row->gates = metric->main;
    return ARRAY_PUSH(rows, row) && hash_set_add(&evidence->index, hash, row) == 0 ? row : NULL;
}

struct evidence_row *evidence_row(struct evidence *evidence, const struct label_set *labels, const struct path *path,
                                  const struct metric *metric) {
    return find_row(evidence, &evidence->rows, labels, path, metric);
}

static const struct comparison_row *find_sibling(const struct evidence *evidence, const struct evidence_row *row,
                                                 bool wants_main) {
    const struct profile *names = &evidence->comparison.profile;
    struct evidence_row key = {.labels = row->labels, .path = row->path};
    for (size_t i = 0; row->path && i < names->metrics.count; i++) {
        key.metric = names->metrics.items[i];
        const struct evidence_row *other = hash_set_find(&evidence->index, hash_row(&key), is_same_row, &key);
        if (other && other != row &&
            (wants_main ? other->metric->main : other->role == ROLE_CPU || other->role == ROLE_USER_CPU))
            return &evidence->comparison.rows.items[other->index];
    }
    return NULL;
}

const struct comparison_row *evidence_main(const struct evidence *evidence, const struct evidence_row *row) {
    return find_sibling(evidence, row, true);
}

const struct comparison_row *evidence_cpu_time(const struct evidence *evidence, const struct evidence_row *row) {
    return find_sibling(evidence, row, false);
}

static bool is_same_path(const struct path *a, const struct path *b) {
    for (; a && b && strcmp(a->name, b->name) == 0; a = a->parent)
        b = b->parent;
    return !a && !b;
}

static bool has_labels(const struct label_set *labels, const struct label_set *wanted) {
    for (size_t i = 0; i < wanted->count; i++) {
        const char *value = label_set_value(labels, wanted->items[i].key);
        if (value && strcmp(value, wanted->items[i].value) != 0)
            return false;
    }
    return true;
}

bool evidence_wants(const struct evidence *evidence, const struct path *path, const struct label_set *labels) {
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        if (!row->settled && is_same_path(row->path, path) && has_labels(labels, row->labels))
            return true;
    }
    return evidence->rows.count == 0;
}

size_t evidence_run_bound(const struct evidence *evidence) {
    size_t bound = 0;
    for (size_t i = 0; i < evidence->rows.count && !evidence->settings.independent; i++)
        for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
            for (size_t k = 0; k < evidence->rows.items[i]->sides[side].count; k++)
                if (evidence->rows.items[i]->sides[side].items[k].run >= bound)
                    bound = evidence->rows.items[i]->sides[side].items[k].run + 1;
    return bound;
}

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

/* Without pairs, interning gives each run a small number. */
static size_t run_number(struct collector *collector, const struct row *run) {
    struct comparison *comparison = &collector->evidence->comparison;
    if (comparison->paired)
        return collector->pair;
    const char *name = !run->run ? "" : run->run->whole ? run->run->whole : run->run->id;
    const struct label_set *id = profile_labels(&comparison->profile, NULL, &(struct label){"run", name}, 1);
    collector->short_of_memory |= !id;
    return id ? id->index : 0;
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
        struct observation observation = {
            run_number(collector, run),
            isnan(paired_figure) ? row_statistic(run, &collector->row->statistic) : paired_figure,
            samples >= TAIL_MIN_SAMPLES ? row_value(run, "p99") : NAN, run->run ? run->run->cpu_wait_ns : 0};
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

int evidence_check_options(const struct evidence *evidence, struct error *error) {
    const text_list *names = &evidence->settings.higher_is_better;
    const struct view *view = evidence->settings.view;
    for (size_t i = 0; i < names->count; i++)
        if (!view_names(&evidence->matched, names->items[i]))
            return error_set(error, EINVAL, "--higher-is-better: no row or metric that is compared is named '%s'",
                             names->items[i]);
    for (size_t i = 0; i < view->metrics.count; i++) {
        if (!view_names(&evidence->matched, view->metrics.items[i]))
            return error_set(error, EINVAL, "--metric: no row on either side has the metric '%s'",
                             view->metrics.items[i]);
    }
    if (evidence->rows.count == 0 && (view->filter || view->where.count))
        return error_set(error, EINVAL, "%s leaves no row on either side", view->filter ? "--filter" : "--where");
    return 0;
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
            is_paired ? find_row(collector.evidence, NULL, row->labels, row->path, &item_rate) : NULL;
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
    struct evidence_row *known = collector->row =
        row->is_total ? find_row(evidence, &evidence->totals, row->labels, NULL, &metric)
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

static int add_rows(struct collector collector, const struct table *table, struct error *error) {
    int status = 0;
    const text_list *named = &collector.evidence->settings.view->metrics;
    collector.names = &table->names;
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

static struct view view_of_runs(const struct evidence *evidence) {
    struct view view = *evidence->settings.view;
    view.metrics = evidence->table_metrics;
    view.keep_runs = true;
    /* Under pairing the command's own row gates in place of a total, unless a filter leaves that out. */
    view.total = !evidence->settings.independent && (!evidence->comparison.paired || view.filter || view.total);
    view.top = 0;
    return view;
}

static int add_profile(struct collector collector, struct profile *profile, struct error *error) {
    functions_count_threads(collector.evidence, collector.side, profile);
    if (slopes_add_calls(profile) < 0 || functions_flatten(profile) < 0 || !choose_table_metrics(collector.evidence))
        return error_no_memory(error);
    struct evidence *evidence = collector.evidence;
    struct view view = view_of_runs(evidence);
    struct profile sound;
    struct table table = {0}, ratios = {0};
    collector.ratios = &ratios;
    int status = leave_out_failures(&sound, profile, evidence, collector.side)
                     ? table_build(&table, &view, &sound, error)
                     : error_no_memory(error);
    const char *ratio_metric = NULL;
    for (size_t i = 0; evidence->settings.trades_samples && i < profile->metrics.count; i++)
        if (profile->metrics.items[i]->role == ROLE_PAIRED_RATIO)
            ratio_metric = profile->metrics.items[i]->name;
    struct view ratio_view = view;
    ratio_view.metrics = (text_list){&ratio_metric, 1, 1};
    if (status == 0 && ratio_metric && collector.side == SIDE_NEW && !evidence->settings.statistic.name[0])
        status = table_build(&ratios, &ratio_view, &sound, error);
    if (status == 0)
        status = add_rows(collector, &table, error);
    if (status == 0 && add_facts(evidence, collector.side, profile) < 0)
        status = error_no_memory(error);
    table_free(&table);
    table_free(&ratios);
    free(sound.series.items);
    return status;
}

int evidence_side_begin(struct evidence_side *runs, struct evidence *evidence, enum side side, struct error *error) {
    *runs = (struct evidence_side){.evidence = evidence, .side = side};
    if (!choose_table_metrics(evidence))
        return error_no_memory(error);
    runs->view = view_of_runs(evidence);
    return table_begin(&runs->table, &runs->view, error);
}

int evidence_side_take(struct evidence_side *runs, struct profile *profile, struct error *error) {
    struct profile sound = {0};
    functions_count_threads(runs->evidence, runs->side, profile);
    bool has_room = slopes_add_calls(profile) == 0 && functions_flatten(profile) == 0 &&
                    leave_out_failures(&sound, profile, runs->evidence, runs->side) &&
                    add_facts(runs->evidence, runs->side, profile) == 0;
    int status = has_room ? table_add(&runs->table, &sound, error) : error_no_memory(error);
    free(sound.series.items);
    return table_release(&runs->table, profile, status, error);
}

int evidence_side_end(struct evidence_side *runs, int status, struct error *error) {
    struct table no_ratios = {0};
    struct collector collector = {.evidence = runs->evidence, .side = runs->side, .ratios = &no_ratios};
    if (status == 0 && (status = table_finish(&runs->table, error)) == 0)
        status = add_rows(collector, &runs->table, error);
    table_free(&runs->table);
    return status;
}

int evidence_add_pair(struct evidence *evidence, size_t pair, struct profile profiles[SIDE_COUNT],
                      struct error *error) {
    int status = 0;
    for (enum side side = SIDE_OLD; side < SIDE_COUNT && status == 0; side++)
        status =
            add_profile((struct collector){.evidence = evidence, .side = side, .pair = pair}, &profiles[side], error);
    return status;
}

static void free_row(struct evidence_row *row) {
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
        free(row->sides[side].items);
        free(row->waits[side].each.items);
    }
    free(row->rounding.samples.items);
}

void evidence_free(struct evidence *evidence) {
    for (size_t i = 0; i < evidence->rows.count; i++)
        free_row(evidence->rows.items[i]);
    for (size_t i = 0; i < evidence->totals.count; i++)
        free_row(evidence->totals.items[i]);
    free_row(&evidence->spans);
    free_row(&evidence->lengths);
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
        profile_free(&evidence->failures[side]);
        summary_free(&evidence->summaries[side]);
    }
    free(evidence->rows.items);
    free(evidence->matched.items);
    free(evidence->table_metrics.items);
    free(evidence->totals.items);
    hash_set_free(&evidence->index);
    free(evidence->comparison.rows.items);
    profile_free(&evidence->comparison.profile);
}

/* Without the escapes that only a program needs. */
static void describe_path(struct text *out, const struct path *path) {
    if (path->parent) {
        describe_path(out, path->parent);
        text_add_char(out, ';');
    }
    path_write_element(out, path);
}

void describe_row(struct text *out, const struct label_set *labels, const struct path *path) {
    describe_path(out, path);
    for (size_t i = 0; i < labels->count; i++)
        text_printf(out, "%s%s=%s", i ? ", " : " with ", labels->items[i].key, labels->items[i].value);
}
