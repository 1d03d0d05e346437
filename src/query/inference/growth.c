/* --model: a law for the rows that differ only in one label, of which the row at the largest size then stays. */
#include "query/inference/growth.h"

#include "base/doubles.h"
#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct sized_row {
    struct row *row;
    const struct label_set *others;
    double size;
};

struct modelling {
    struct table *table;
    text_list keys; /* the label and those that follow it */
    ARRAY(struct sized_row) rows;
    ARRAY(struct law_point) points;
    ARRAY(size_t) runs; /* by the index of a set of labels: the most that any of its rows has */
    run_figures figures;
    double largest; /* of all sizes */
};

static int growth_add_row(struct modelling *modelling, struct row *row) {
    struct table *table = modelling->table;
    const char *value = label_set_value(row->labels, table->view->model);
    struct sized_row sized = {.row = row};
    if (row->is_total && metric_has_alternatives(row->metric))
        return 0;
    if (row->failed)
        return profile_note(&table->names, NOTE_REMARK, "Failed runs are left out of the laws.");
    if (!value || !label_number(value, &sized.size) || !(sized.size > 0))
        return profile_note(&table->names, NOTE_REMARK, "Rows whose %s is not a number above 0 are left out.",
                            table->view->model);
    if (!ARRAY_EXTEND(&modelling->runs, row->labels->index + 1))
        return -ENOMEM;
    modelling->largest = fmax(modelling->largest, sized.size);
    size_t *runs = &modelling->runs.items[row->labels->index];
    *runs = row->parts->runs.count > *runs ? row->parts->runs.count : *runs;
    sized.others = row_labels_without(table, row, &modelling->keys);
    return sized.others && row_relate(table, row) && ARRAY_PUSH(&modelling->rows, sized) ? 0 : -ENOMEM;
}

static int growth_compare_curves(const struct sized_row *left, const struct sized_row *right) {
    return left->others != right->others                 ? order_of(left->others->index, right->others->index)
           : left->row->metric != right->row->metric     ? order_of(left->row->metric->index, right->row->metric->index)
           : left->row->is_total != right->row->is_total ? order_of(right->row->is_total, left->row->is_total)
                                                         : order_of(left->row->path->index, right->row->path->index);
}

static int growth_compare_rows(const void *left_address, const void *right_address) {
    const struct sized_row *left = left_address, *right = right_address;
    int order = growth_compare_curves(left, right);
    return order ? order : (left->size > right->size) - (left->size < right->size);
}

static int growth_gather_rows(struct modelling *modelling) {
    const struct table_state *state = modelling->table->state;
    int status = 0;
    for (size_t i = 0; !status && i < state->rows.count; i++)
        status = growth_add_row(modelling, state->rows.items[i]);
    for (size_t i = 0; i < state->groups.count; i++)
        for (struct row *total = state->groups.items[i]->totals ? state->groups.items[i]->totals->rows : NULL;
             !status && total; total = total->next)
            status = growth_add_row(modelling, total);
    array_sort(modelling->rows.items, modelling->rows.count, sizeof *modelling->rows.items, growth_compare_rows);
    return status;
}

static int growth_list_self_times(struct row *row, run_figures *figures) {
    figures->count = 0;
    for (size_t i = 0; i < row->parts->runs.count; i++)
        if (row->parts->runs.items[i]->has_sum && !ARRAY_PUSH(figures, row->parts->runs.items[i]->self.high))
            return -ENOMEM;
    return 0;
}

/* A run in which no sample fell on a row has 0 of it. Few samples may also come out alike, and hide their error. */
static int growth_estimate(struct modelling *modelling, const struct row *row, struct law_point *point) {
    run_figures *figures = &modelling->figures;
    if (row->metric->each == SAMPLE_WEIGHT && !ARRAY_EXTEND(figures, modelling->runs.items[row->labels->index]))
        return -ENOMEM;
    point->runs = figures->count;
    point->figure = (row->metric->each == SAMPLE_WEIGHT ? estimate_mean : estimate_one)(figures->items, figures->count);
    if (point->runs == 0)
        return 0;
    double sampling = pow(point->figure.centre * row_sampling_error(row), 2);
    point->unseen_variance =
        pow(row_figure_step(row, point->runs), 2) / 12 + fmax(sampling - fmax(pow(point->figure.error, 2), 0), 0);
    return 0;
}

/* As a - b * n does. Every law that falls flattens out, and would predict too much. */
static bool growth_falls_ever_faster(const struct law_point *points, size_t count) {
    const double steeper = 2.5, least_noise = 0.01, deviations = 6;
    if (count < LAW_LEAST_POINTS)
        return false;
    const struct law_point *middle = &points[count / 2], *last = &points[count - 1];
    double early = log(middle->figure.centre / points->figure.centre) / log(middle->size / points->size);
    double width = log(last->size / middle->size), late = log(last->figure.centre / middle->figure.centre) / width;
    double noise = hypot(middle->figure.error / middle->figure.centre, last->figure.error / last->figure.centre);
    bool always_falls = true;
    for (size_t i = 1; i < count; i++)
        always_falls &= points[i].figure.centre < points[i - 1].figure.centre;
    /* One run has no error to go by. */
    return (isnan(noise) ? always_falls : early <= 0) && late < steeper * early &&
           (early - late) * width > deviations * fmax(noise, least_noise);
}

/*
 * Errors are relative, so a figure of 0 is no point. But no law falls to 0 from the height at which the curve ends.
 * `last` gets the figure at the largest size.
 */
static int growth_fit(struct modelling *modelling, const struct sized_row *rows, size_t count,
                      int (*list)(struct row *, run_figures *), struct law_fit *fit, double *last) {
    double target = modelling->table->view->predict;
    size_t zeros = 0;
    double peak = 0, fallen_from = 0;
    modelling->points.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct law_point point = {.size = rows[i].size};
        int status = list(rows[i].row, &modelling->figures);
        status = status ? status : growth_estimate(modelling, rows[i].row, &point);
        if (status)
            return status;
        *last = point.figure.centre;
        zeros += *last == 0;
        peak = fmax(peak, *last);
        fallen_from = *last <= 0 ? peak : fallen_from;
        if (*last > 0 && !ARRAY_PUSH(&modelling->points, point))
            return -ENOMEM;
    }
    double zero = target > 0 ? 0 : NAN;
    *fit = zeros == count && count >= LAW_LEAST_POINTS
               ? (struct law_fit){.quality = LAW_GOOD, rows[0].size, {zero, zero, zero}}
           : (count >= LAW_LEAST_POINTS && fallen_from > 0 && 2 * fallen_from >= *last) ||
                   growth_falls_ever_faster(modelling->points.items, modelling->points.count)
               ? law_absent(LAW_NONE)
               : law_fit(modelling->points.items, modelling->points.count, target);
    return 0;
}

/* Whether the points of the last fit end with this figure, and none is higher. */
static bool growth_ends_highest(const struct modelling *modelling, double last) {
    for (size_t i = 0; i < modelling->points.count; i++)
        if (modelling->points.items[i].figure.centre > last)
            return false;
    return true;
}

static int growth_make_curve(struct modelling *modelling, struct curve *curve, const struct sized_row *rows,
                             size_t count) {
    struct growth *growth = &curve->growth;
    struct row *largest = rows[count - 1].row;
    *curve = (struct curve){
        {.largest = largest, .size = rows[count - 1].size, .share = NAN}, rows->others, rows->size, .self = NAN};
    for (size_t i = 0; i < count; i++)
        rows[i].row->relation->growth = growth;
    int status = growth_fit(modelling, rows, count, row_run_figures, &growth->fit, &curve->last);
    /* A total has no `figure`, so it gets the median of its runs, which the fit has just listed. */
    growth->measured = largest->is_total && modelling->figures.count
                           ? doubles_median(modelling->figures.items, modelling->figures.count)
                           : row_figures(largest).median;
    bool has_none = growth->fit.quality == LAW_NONE;
    curve->is_unbounded = has_none && growth_ends_highest(modelling, curve->last);
    if (!status && modelling->table->view->predict > 0 && !largest->is_total && !isnan(largest->share)) {
        const double least_share = 0.001; /* the self time of a mere wrapper is noise */
        struct law_fit fit = {0};
        status = growth_fit(modelling, rows, count, growth_list_self_times, &fit, &(double){0});
        curve->self = status ? NAN : row_counted(largest, fit.predicted.value);
        curve->hides_shares = fit.quality == LAW_NONE && (has_none || largest->share >= least_share);
    }
    return status ? status : row_note_cores(modelling->table, largest, modelling->table->view->model, growth->size);
}

static const char *growth_keep_text(struct table *table, struct text *text) {
    const char *kept = profile_text(&table->names, text_string(text), text->length);
    return text_finish(text) < 0 ? NULL : kept;
}

/* `largest` is the largest size of any row with its labels. */
static int growth_describe(const struct modelling *modelling, struct curve *curve, double largest) {
    struct table *table = modelling->table;
    enum { OUTGROWN = LAW_BENDS + 1, UNBOUNDED, ENDS_EARLY, TOO_FAR };
    static const struct {
        const char *word, *meaning;
    } doubts[] = {
        [LAW_GOOD] = {"good", NULL},
        [LAW_TOO_FEW] = {"too few points", "a law needs a figure above 0 at 4 or more values of the label."},
        [LAW_NONE] = {"no law", "no power or logarithm explains the points, so nothing is predicted. The curve may be "
                                "exponential, have a step, swing or fall towards 0, or it needs more runs."},
        [UNBOUNDED] = {"open-ended", "one of its parts rises by no law, so nothing is predicted."},
        [LAW_UNSURE] = {"unsure", "quite different exponents fit as well. Measure a wider range, or more runs."},
        [LAW_BENDS] = {"bends", "no law of one term fits the whole curve, and it may bend again."},
        [OUTGROWN] = {"outgrown", "its parts grow faster than its own law, so its prediction comes from theirs."},
        [ENDS_EARLY] = {"ends early", "the row is missing at the largest values of the label."},
        [TOO_FAR] = {"too far", "one law fits, but the prediction's interval spans more than a factor of 10. Measure "
                                "nearer to the predicted value."},
    };
    struct growth *growth = &curve->growth;
    const struct view *view = table->view;
    bool has_law = law_is_found(&growth->fit);
    if (growth->fit.quality == LAW_TOO_FEW && growth->size < largest &&
        !metric_has_alternatives(growth->largest->metric)) {
        growth->largest = NULL;
        return profile_note(&table->names, NOTE_REMARK,
                            "Rows that occur only at a few of the smaller values are left out.");
    }
    size_t doubt = has_law && growth->size < modelling->largest ? ENDS_EARLY
                   : has_law && curve->is_unbounded             ? UNBOUNDED
                   : curve->is_outgrown                         ? OUTGROWN
                                                                : (size_t)growth->fit.quality;
    if (doubt == LAW_GOOD && growth->fit.predicted.high > 10 * growth->fit.predicted.low)
        doubt = TOO_FAR;
    growth->doubt = doubts[doubt].word;
    if (has_law) {
        struct text symbols = {0}, words = {0};
        law_write_symbols(&symbols, &growth->fit.law, growth->largest->metric->unit,
                          (struct quantity_style){view->unit, view->digits, false});
        if (growth->fit.from > curve->least_size)
            text_printf(&symbols, " for n >= %.10g", growth->fit.from);
        law_write_words(&words, &growth->fit.law);
        growth->symbols = growth_keep_text(table, &symbols), growth->words = growth_keep_text(table, &words);
        if (!growth->symbols || !growth->words)
            return -ENOMEM;
    }
    return doubts[doubt].meaning
               ? profile_note(&table->names, NOTE_REMARK, "%s: %s", growth->doubt, doubts[doubt].meaning)
               : 0;
}

/* For rows with the same other labels. */
static int growth_make_curves(struct modelling *modelling, const struct sized_row *rows, size_t count) {
    size_t made = 1;
    double largest = rows[0].size;
    for (size_t i = 1; i < count; i++) {
        made += growth_compare_curves(&rows[i - 1], &rows[i]) != 0;
        largest = fmax(largest, rows[i].size);
    }
    struct curve *curves = pool_allocate(&modelling->table->names.pool, made * sizeof *curves), *next = curves;
    int status = curves ? 0 : -ENOMEM;
    for (size_t start = 0, end = 1; !status && end <= count; end++)
        if (end == count || growth_compare_curves(&rows[start], &rows[end]) != 0) {
            status = growth_make_curve(modelling, next++, rows + start, end - start);
            start = end;
        }
    if (!status && modelling->table->view->predict > 0)
        status = curves_relate_parts(modelling->table, curves, made);
    for (size_t i = 0; !status && i < made; i++)
        status = growth_describe(modelling, &curves[i], largest);
    return status;
}

static bool growth_is_largest(const struct row *row) {
    return row->relation && row->relation->growth && row->relation->growth->largest == row;
}

static int growth_hide_other_sizes(struct modelling *modelling) {
    struct table *table = modelling->table;
    struct table_state *state = table->state;
    if (!ARRAY_RESERVE(&state->other_sizes, state->rows.count + 1))
        return -ENOMEM;
    size_t kept = 0;
    for (size_t i = 0; i < state->rows.count; i++)
        if (growth_is_largest(state->rows.items[i]))
            state->rows.items[kept++] = state->rows.items[i];
        else
            state->other_sizes.items[state->other_sizes.count++] = state->rows.items[i];
    state->rows.count = kept;
    for (size_t i = 0; i < state->groups.count; i++) {
        struct row_node *totals = state->groups.items[i]->totals;
        for (struct row **link = totals ? &totals->rows : NULL; link && *link;)
            if (growth_is_largest(*link))
                link = &(*link)->next;
            else
                *link = (*link)->next;
    }
    state->grand_totals = NULL;
    kept = 0;
    for (size_t i = 0; i < table->label_keys.count; i++)
        if (!view_names(&modelling->keys, table->label_keys.items[i]))
            table->label_keys.items[kept++] = table->label_keys.items[i];
    table->label_keys.count = kept;
    return 0;
}

static int growth_note_range(const struct modelling *modelling) {
    const struct view *view = modelling->table->view;
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < modelling->rows.count; i++)
        least = fmin(least, modelling->rows.items[i].size), most = fmax(most, modelling->rows.items[i].size);
    struct text note = {0};
    text_printf(&note, "The laws are over %s%s, from %.10g to %.10g.", view->model,
                strcmp(view->model, "n") != 0 ? " (n)" : "", least, most);
    if (view->predict > 0)
        text_printf(&note, " Predictions are for %.10g; their 95%% intervals hold if nothing new sets in on the way.",
                    view->predict);
    int status =
        modelling->rows.count ? profile_note(&modelling->table->names, NOTE_REMARK, "%s", text_string(&note)) : 0;
    return text_finish(&note) < 0 ? -ENOMEM : status;
}

int table_fit_laws(struct table *table) {
    if (!table->view->model)
        return 0;
    struct modelling modelling = {.table = table};
    int status = ARRAY_PUSH(&modelling.keys, table->view->model) ? 0 : -ENOMEM;
    status = status ? status : table_find_followers(table, table->view->model, &modelling.keys);
    status = status ? status : growth_gather_rows(&modelling);
    status = status ? status : growth_note_range(&modelling);
    const struct sized_row *rows = modelling.rows.items;
    for (size_t start = 0, end = 1; !status && end <= modelling.rows.count; end++)
        if (end == modelling.rows.count || rows[end].others != rows[start].others) {
            status = growth_make_curves(&modelling, rows + start, end - start);
            start = end;
        }
    status = status || table->view->keep_sizes ? status : growth_hide_other_sizes(&modelling);
    free(modelling.keys.items);
    free(modelling.rows.items);
    free(modelling.points.items);
    free(modelling.runs.items);
    free(modelling.figures.items);
    return status;
}
