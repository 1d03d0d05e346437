/* The statistics of a relation, and what speedups and laws both need to know of rows. */
#include "query/inference/relation.h"

#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

struct row_relation *row_relate(struct table *table, struct row *row) {
    if (!row->relation && (row->relation = pool_allocate(&table->names.pool, sizeof *row->relation)))
        *row->relation = (struct row_relation){row, .low = NAN, .high = NAN};
    return row->relation;
}

double relation_ratio(const struct row_relation *relation) {
    double own = row_figures(relation->row).median, base = row_figures(relation->baseline).median;
    double ratio = relation->row->metric->better == BETTER_HIGHER ? own / base : base / own;
    return isfinite(ratio) ? ratio : NAN;
}

static double relation_speedup(const struct row_relation *relation, enum statistic_kind kind) {
    if (!relation->baseline)
        return NAN;
    double scale = relation->row->node->scale;
    double ratio = kind == STATISTIC_SPEEDUP_LOW    ? relation->low
                   : kind == STATISTIC_SPEEDUP_HIGH ? relation->high
                                                    : relation_ratio(relation);
    double speedup = relation->is_weak ? ratio * scale : ratio;
    if (kind == STATISTIC_EFFICIENCY)
        return relation->is_weak ? ratio : scale != 0 ? ratio / scale : NAN;
    if (kind != STATISTIC_SERIAL_FRACTION)
        return speedup;
    if (!(scale > 1 && speedup != 0))
        return NAN;
    /* The fraction for which Gustafson's law gives this speedup, or after Karp and Flatt, Amdahl's. */
    return relation->is_weak ? (scale - speedup) / (scale - 1) : (1 / speedup - 1 / scale) / (1 - 1 / scale);
}

static double relation_growth(const struct growth *growth, enum statistic_kind kind) {
    switch (kind) {
    case STATISTIC_MODEL_CONSTANT:
        return growth->fit.law.constant;
    case STATISTIC_MODEL_FACTOR:
        return growth->fit.law.terms[0].factor;
    case STATISTIC_EXPONENT:
        return growth->fit.law.terms[0].exponent;
    case STATISTIC_LOG_EXPONENT:
        return law_is_found(&growth->fit) ? (double)growth->fit.law.terms[0].logs : NAN;
    case STATISTIC_MEASURED:
        return growth->measured;
    case STATISTIC_PREDICTED:
        return growth->fit.predicted.value;
    case STATISTIC_PREDICTED_LOW:
        return growth->fit.predicted.low;
    case STATISTIC_PREDICTED_HIGH:
        return growth->fit.predicted.high;
    default:
        return growth->share;
    }
}

double relation_value(const struct row *row, enum statistic_kind kind) {
    if (!row->relation || statistic_type(kind) == TYPE_TEXT)
        return NAN;
    if (kind < STATISTIC_MODEL)
        return relation_speedup(row->relation, kind);
    return row->relation->growth ? relation_growth(row->relation->growth, kind) : NAN;
}

const char *relation_text(const struct row *row, enum statistic_kind kind) {
    const struct row_relation *relation = row->relation;
    if (relation && kind == STATISTIC_VERDICT)
        return relation->baseline == row ? "baseline" : isnan(relation->low) ? NULL : verdict_name(relation->verdict);
    const struct growth *growth = relation ? relation->growth : NULL;
    return !growth                    ? NULL
           : kind == STATISTIC_MODEL  ? growth->symbols
           : kind == STATISTIC_GROWTH ? growth->words
                                      : growth->doubt;
}

const char *relation_oddity(const struct row *row) {
    const double rounding = 0.0005;
    double fraction = relation_value(row, STATISTIC_SERIAL_FRACTION);
    return fraction < -rounding ? "superlinear" : fraction > 1 + rounding ? "no gain" : NULL;
}

struct figure_collector {
    run_figures *figures;
    bool failed;
};

static void figures_add(struct figure_collector *collector, double figure) {
    collector->failed |= isfinite(figure) && !ARRAY_PUSH(collector->figures, figure);
}

static void figures_add_tallies(void *collector, const struct tally *tallies, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (uint64_t copy = 0; copy < tallies[i].count; copy++)
            figures_add(collector, tallies[i].value);
}

int row_run_figures(struct row *row, run_figures *figures) {
    struct figure_collector collector = {figures, false};
    const struct row_parts *parts = row->parts;
    enum figure figure = row->metric->figure;
    const struct statistic statistic =
        row->is_total && figure != FIGURE_WALL ? statistic_named("sum") : metric_figure(row->metric);
    int status = 0;
    figures->count = 0;
    if (!row->is_total && !row_is_undivided(row) && (figure == FIGURE_SUM || figure == FIGURE_WALL))
        for (size_t i = 0; i < parts->threads.walls.count; i++)
            figures_add(&collector,
                        figure == FIGURE_WALL ? parts->threads.walls.items[i] : parts->threads.sums.items[i]);
    else if (row->metric->each == SAMPLE_RUN && row_has_samples(row) && !parts->members.count)
        status = distribution_visit(&row->measures->distribution, figures_add_tallies, &collector);
    else if (parts->runs.count > (row->is_total ? 0 : 1))
        for (size_t i = 0; i < parts->runs.count; i++)
            figures_add(&collector, row_statistic(parts->runs.items[i], &statistic));
    else
        figures_add(&collector, row_statistic(row, &statistic));
    return collector.failed ? -ENOMEM : status;
}

double row_figure_step(const struct row *row, size_t runs) {
    const struct distribution *samples = &row->measures->distribution;
    double step = row->metric->rounded ? row->measures->step : 0;
    if ((row->metric->figure != FIGURE_SUM && row->metric->figure != FIGURE_WALL) || samples->moments.count <= runs)
        return step;
    /* Among samples that vary, rounding averages out. */
    return samples->max - samples->min > step ? 0 : step * (double)samples->moments.count / (double)runs;
}

double row_sampling_error(const struct row *row) {
    return row->sum_estimated && row->sum.high > 0 ? sqrt(row->parts->sum_variance) / row->sum.high : 0;
}

const struct label_set *row_labels_without(struct table *table, const struct row *row, const text_list *keys) {
    return profile_labels_without(&table->names, row->labels, keys->items, keys->count);
}

int row_note_cores(struct table *table, const struct row *row, const char *key, double number) {
    /* A rank knows only the cores that it is bound to, and its job may span machines. */
    unsigned cores =
        row->run && !row->run->job && !view_names(&table->state->seen_labels, "rank") ? row->run->cores : 0;
    if (cores == 0 || !(number > cores) || !profile_label_counts_threads(&table->names, key))
        return 0;
    return profile_note(&table->names, NOTE_REMARK,
                        "More threads than cores: the machine had %u, so %s above %u do not show how the work scales.",
                        cores, key, cores);
}

void row_write_name(struct text *out, const struct row *row, const struct label_set *labels) {
    text_add_char(out, '\'');
    path_write_element(out, row->path);
    text_add_char(out, '\'');
    for (size_t i = 0; i < labels->count; i++)
        text_printf(out, "%s%s=%s", i ? ", " : " with ", labels->items[i].key, labels->items[i].value);
}
