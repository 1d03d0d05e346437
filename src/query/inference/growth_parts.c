/* --predict for rows that are parts of a whole. One that is small today may be most of it at another size. */
#include "query/inference/growth.h"

#include <errno.h>
#include <math.h>

/* Whether its figure is all that a run spent in it, and not one call's. */
static bool curve_adds_up(const struct curve *curve) {
    const struct row *row = curve->growth.largest;
    return row_adds_up(row) && row->in_total && !metric_has_alternatives(row->metric) &&
           (row->is_total || row->metric->figure == FIGURE_SUM || row->metric->figure == FIGURE_WALL ||
            row->measures->distribution.moments.count <= row->parts->runs.count);
}

static void curve_consider_heaviest(struct curve *whole, const struct curve *part) {
    if (part && part->growth.fit.predicted.value > (whole->heaviest ? whole->heaviest->growth.fit.predicted.value : 0))
        whole->heaviest = part;
}

/* Flat names lie inside one another, so their predictions have no sum. */
static void curve_add_part(struct curve *whole, const struct curve *part, bool is_flat) {
    const struct prediction *predicted = &part->growth.fit.predicted;
    if (!curve_adds_up(part))
        return;
    whole->is_unbounded |= part->is_unbounded;
    curve_consider_heaviest(whole, isnan(predicted->value) ? part->heaviest : part);
    if (isnan(predicted->value) || is_flat)
        return;
    whole->parts.value += predicted->value, whole->parts.low += predicted->low, whole->parts.high += predicted->high;
    whole->last_parts += part->last;
}

/* Raises its prediction if that is below the one of these parts, which came to `last` at the largest size. */
static void curve_cover(struct curve *whole, const struct prediction *parts, double last) {
    const double unremarkable = 1.05;
    struct prediction *own = &whole->growth.fit.predicted;
    if (!(last > 0 && whole->last > 0))
        return;
    /* Parts on several threads may add up to more than the whole. */
    double scale = fmin(whole->last / last, 1), rest = fmax(1 - last / whole->last, 0);
    if (!(scale * parts->value > own->value))
        return;
    struct prediction raised = {scale * parts->value + rest * own->value, fmax(scale * parts->low, own->low),
                                fmax(scale * parts->high + rest * own->high, own->high)};
    whole->is_outgrown |= raised.value > unremarkable * own->value;
    *own = raised;
}

/*
 * A sum of several laws is not a law, and the fit of a whole misses a steep part that is still small. Where parts ran
 * side by side, the whole need not cover their sum, but it must still cover each.
 */
static void curve_heed_parts(struct curve *whole, const struct curve *sums) {
    whole->is_unbounded |= sums->is_unbounded;
    if (whole->is_unbounded)
        whole->growth.fit.predicted = (struct prediction){NAN, NAN, NAN};
    curve_cover(whole, &sums->parts, sums->last_parts);
    if (sums->heaviest)
        curve_cover(whole, &sums->heaviest->growth.fit.predicted, sums->heaviest->last);
}

/* Returns the sums of the outermost. Children come after their parents, and a total before them all. */
static struct curve curves_sum_up(const struct table *table, struct curve *curves, size_t count) {
    struct curve outermost = {0};
    for (struct curve *curve = curves + count; curve-- > curves;) {
        const struct row *row = curve->growth.largest;
        if (curve_adds_up(curve))
            curve_heed_parts(curve, row->is_total ? &outermost : curve);
        const struct row *parent =
            row->path->parent ? table_find(table, row->labels, row->path->parent, row->metric) : NULL;
        if (parent && parent->relation && parent->relation->growth && parent->relation->growth->largest == parent)
            curve_add_part((struct curve *)parent->relation->growth, curve, false);
        else if (!parent && !row->is_total)
            curve_add_part(&outermost, curve, table->view->flat);
    }
    return outermost;
}

static int curves_note_leader(struct table *table, const struct curve *leader) {
    struct text name = {0};
    row_write_name(&name, leader->growth.largest, leader->others);
    int status = profile_note(&table->names, NOTE_REMARK, "At %s=%.10g, %s leads with %.0f%%. At %.10g it had %.0f%%.",
                              table->view->model, table->view->predict, text_string(&name), leader->growth.share * 100,
                              leader->growth.size, leader->growth.largest->share * 100);
    return text_finish(&name) < 0 ? -ENOMEM : status;
}

/* There are none where --filter, or the want of a law, leaves out more than a little. */
static int curves_share(struct table *table, struct curve *curves, size_t count) {
    const double least_known = 0.95;
    double whole = 0, known = 0;
    struct curve *leader = NULL;
    size_t parts = 0;
    for (struct curve *curve = curves; curve < curves + count; curve++)
        if (curve->hides_shares) {
            return 0;
        } else if (!isnan(curve->self)) {
            whole += curve->self, known += curve->growth.largest->share, parts++;
            leader = !leader || curve->self > leader->self ? curve : leader;
        }
    if (!leader || known < least_known || !(whole > 0) || table->view->filter)
        return 0;
    for (struct curve *curve = curves; curve < curves + count; curve++)
        curve->growth.share = curve->growth.largest->is_total ? 1 : curve->self / whole;
    return parts > 1 && leader->growth.largest->metric->main ? curves_note_leader(table, leader) : 0;
}

int curves_relate_parts(struct table *table, struct curve *curves, size_t count) {
    int status = 0;
    for (size_t start = 0, end = 1; !status && end <= count; end++) {
        const struct metric *metric = curves[start].growth.largest->metric;
        if (end < count && curves[end].growth.largest->metric == metric)
            continue;
        struct curve outermost = curves_sum_up(table, curves + start, end - start);
        /* A command's time holds that of its zones. */
        for (struct curve *command = curves; metric->main && command < curves + count; command++)
            if (command->growth.largest->metric->each == SAMPLE_RUN &&
                metrics_are_comparable(command->growth.largest->metric, metric))
                curve_heed_parts(command, &outermost);
        status = curves_share(table, curves + start, end - start);
        start = end;
    }
    return status;
}
