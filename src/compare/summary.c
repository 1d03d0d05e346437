/* Totals and geometric means. Rows of one run move together, so their intervals come from a figure for each run. */
#include "compare/judge.h"
#include "compare/waiting.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* The total of samples has all functions, whichever of them gate. */
static bool counts_in_total(const struct evidence_row *row) {
    return metric_is_sampled(row->metric) ? row->may_gate : row->gates;
}

static bool is_member(const struct evidence *evidence, size_t index, const struct metric *metric,
                      enum comparison_row_kind kind) {
    const struct evidence_row *row = evidence->rows.items[index];
    const struct comparison_row *judged = &evidence->comparison.rows.items[index];
    if (row->metric != metric || !row->gates || row->outside_total || isnan(judged->change))
        return false;
    return kind == COMPARISON_TOTAL ? !row->path->parent : judged->old > 0 && judged->new > 0;
}

static double term(double figure, enum comparison_row_kind kind) {
    return kind == COMPARISON_TOTAL ? figure : log(figure);
}

static double combine(double sum, size_t members, enum comparison_row_kind kind) {
    return kind == COMPARISON_TOTAL ? sum : exp(sum / (double)members);
}

struct members {
    ARRAY(const struct evidence_row *) rows;
    double sums[SIDE_COUNT];
    double margins;  /* the rows' half intervals as logarithms, weighted by their figures in a total */
    double rounding; /* the part of that which is from rounded rows */
    double plain;    /* the part which is from rows that show plain means */
    size_t runs;     /* above the number of every run */
    bool add_up;
    bool are_runs; /* the rows are totals of whole runs */
    bool gate;
};

/* As a logarithm. An interval of differences is lopsided on that scale, and may have no lower end. */
static double margin_of(const struct comparison_row *row) {
    return row->low > -1 ? (log1p(row->high) - log1p(row->low)) / 2 : log1p(row->high) - log1p(row->change);
}

static int find_members(struct members *members, const struct evidence *evidence, const struct metric *metric,
                        enum comparison_row_kind kind) {
    *members = (struct members){.runs = evidence_run_bound(evidence), .add_up = true};
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        if (!is_member(evidence, i, metric, kind))
            continue;
        if (!ARRAY_PUSH(&members->rows, row))
            return -ENOMEM;
        members->add_up &= row->adds_up;
        const struct comparison_row *judged = &evidence->comparison.rows.items[i];
        members->sums[SIDE_OLD] += term(judged->old, kind);
        members->sums[SIDE_NEW] += term(judged->new, kind);
        double margin = margin_of(judged) * (kind == COMPARISON_TOTAL ? judged->new : 1);
        members->margins += margin;
        if (row->rare.finding == RARE_PROVED)
            members->plain += margin;
        else if (judged->rounded && isfinite(margin))
            members->rounding += margin;
    }
    return 0;
}

static bool has_other_figure(const struct statistic *asked) {
    return asked->name[0] && asked->kind != STATISTIC_SUM && asked->kind != STATISTIC_WALL;
}

/* A sampled function may have traded time with one that --filter leaves out. */
static bool may_have_crossed_filter(const struct evidence *evidence, const struct evidence_row *row) {
    return evidence->settings.view->filter && metric_is_sampled(row->metric) &&
           (row->function.has_absorbed ||
            (row->function.kind != FUNCTION_PLAIN && row->function.kind != FUNCTION_NONE));
}

/*
 * Where the rows are parts of a run, the total is that of whole runs, so that a new or renamed row counts. Sets of
 * labels that only one side has are other programs or other sizes, and stay out.
 */
static int use_whole_runs(struct members *members, const struct evidence *evidence, const struct metric *metric) {
    size_t parts = 0;
    bool are_parts = false, is_closed = true;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        bool counts = row->metric == metric && counts_in_total(row) && row->is_summed && !row->outside_total;
        are_parts |= counts && row->are_parts;
        is_closed &= !counts || !may_have_crossed_filter(evidence, row);
        parts += counts && (!row->path->parent || evidence->settings.view->filter);
    }
    if (!are_parts || evidence->failures[SIDE_OLD].series.count || evidence->failures[SIDE_NEW].series.count)
        return 0;
    const struct evidence_settings *settings = &evidence->settings;
    double sum_of_rows = members->sums[SIDE_NEW];
    for (size_t i = 0; i < evidence->totals.count; i++) {
        const struct evidence_row *total = evidence->totals.items[i];
        struct change change;
        if (total->metric != metric || !total->sides[SIDE_OLD].count || !total->sides[SIDE_NEW].count)
            continue;
        if (!members->are_runs)
            members->rows.count = 0, members->plain = members->sums[SIDE_OLD] = members->sums[SIDE_NEW] = 0;
        members->are_runs = members->add_up = true;
        if (change_estimate(&change, total, evidence->comparison.paired, OBSERVED_FIGURE) < 0 ||
            !ARRAY_PUSH(&members->rows, total))
            return -ENOMEM;
        members->sums[SIDE_OLD] += change.old;
        members->sums[SIDE_NEW] += change.new;
    }
    /* Medians and flat names do not add up to the total, so only their relative margins carry over. */
    if ((settings->statistic.name[0] || settings->view->flat) && sum_of_rows > 0) {
        members->margins *= members->sums[SIDE_NEW] / sum_of_rows;
        members->rounding *= members->sums[SIDE_NEW] / sum_of_rows;
    }
    /* The total of one row would only say the same again, unless the row shows another figure. */
    members->gate = members->are_runs && is_closed &&
                    (parts > 1 || metric_is_sampled(metric) || has_other_figure(&settings->statistic)) &&
                    (!evidence->comparison.paired || settings->view->filter);
    return 0;
}

/* Trimming would drop the runs that make a plain mean uncertain, so such a row stands still and brings its own margin.
 */
static double member_figure(const struct evidence *evidence, const struct evidence_row *row, enum side side,
                            size_t run) {
    if (!row->path || row->rare.finding != RARE_PROVED)
        return row->sides[side].items[run].figure;
    const struct comparison_row *judged = &evidence->comparison.rows.items[row->index];
    return side == SIDE_OLD ? judged->old : judged->new;
}

/* A figure for each run that had all the members. */
static int observe_whole(struct evidence_row *whole, enum side side, const struct evidence *evidence,
                         const struct members *members, enum comparison_row_kind kind) {
    struct {
        double sum;
        size_t members;
    } *runs = calloc(members->runs + 1, sizeof *runs);
    bool fine = runs;
    for (size_t i = 0; fine && members->runs && i < members->rows.count; i++)
        for (size_t k = 0; k < members->rows.items[i]->sides[side].count; k++) {
            size_t run = members->rows.items[i]->sides[side].items[k].run;
            runs[run].sum += term(member_figure(evidence, members->rows.items[i], side, k), kind);
            runs[run].members++;
        }
    for (size_t run = 0; fine && run < members->runs; run++)
        if (runs[run].members == members->rows.count)
            fine =
                ARRAY_PUSH(&whole->sides[side],
                           (struct observation){run, combine(runs[run].sum, members->rows.count, kind), .tail = NAN});
    free(runs);
    return fine ? 0 : -ENOMEM;
}

/* A stall in a new row shows nowhere else. Each set of labels has its own runs, so each is searched by itself. */
static int judge_rare_totals(const struct evidence *evidence, const struct members *members,
                             struct comparison_row *judged, struct risks risks) {
    bool is_slower = judged->verdict == VERDICT_SLOWER;
    for (size_t i = 0; i < evidence->totals.count; i++) {
        struct evidence_row *total = evidence->totals.items[i];
        struct change change;
        struct comparison_row own;
        if (total->metric != judged->metric)
            continue;
        total->rare = (struct rare_runs){.finding = RARE_NONE};
        if (is_slower || !total->gates)
            continue;
        if (change_estimate(&change, total, evidence->comparison.paired, OBSERVED_FIGURE) < 0 ||
            judge_rows(&own, &total, &change, 1, evidence->comparison.threshold, risks) < 0)
            return -ENOMEM;
        judge_rare_runs(evidence, total, &own, risks);
        if (total->rare.finding == RARE_PROVED && members->rows.count == 1) {
            own.labels = judged->labels, own.path = judged->path, own.kind = judged->kind;
            own.outside_total = false;
            *judged = own;
        } else if (total->rare.finding >= RARE_SUSPECTED) {
            total->rare.finding = RARE_SUSPECTED;
            judged->verdict = VERDICT_UNCLEAR;
        }
    }
    return 0;
}

/* A total of whole runs has their waits. For any other, what explains the change of its rows explains its own. */
static bool is_disturbed(const struct evidence *evidence, const struct members *members,
                         const struct comparison_row *judged) {
    bool by_itself = members->are_runs && comparison_row_has_moved(judged);
    if (by_itself && waiting_explains(evidence, members->rows.items[0], judged))
        return true;
    if (members->are_runs && members->rows.count == 1 && waiting_hides(evidence, members->rows.items[0], judged))
        return true;
    if (judged->verdict == VERDICT_SAME || (by_itself && members->rows.count == 1))
        return false;
    for (size_t i = 0; i < evidence->rows.count; i++)
        if (evidence->comparison.rows.items[i].disturbed && evidence->comparison.rows.items[i].metric == judged->metric)
            return true;
    return false;
}

static int add_summary(struct evidence *evidence, const struct members *members, const struct metric *metric,
                       enum comparison_row_kind kind, struct risks risks) {
    struct comparison *comparison = &evidence->comparison;
    const char *name = kind == COMPARISON_TOTAL ? "total" : "geomean";
    struct evidence_row whole = {.labels = profile_labels(&comparison->profile, NULL, NULL, 0),
                                 .path = profile_path(&comparison->profile, NULL, name, NULL),
                                 .metric = metric,
                                 .gates = members->gate};
    struct change change;
    struct comparison_row judged;
    bool fine = whole.labels && whole.path && observe_whole(&whole, SIDE_OLD, evidence, members, kind) == 0 &&
                observe_whole(&whole, SIDE_NEW, evidence, members, kind) == 0 &&
                change_estimate(&change, &whole, comparison->paired, OBSERVED_FIGURE) == 0;
    if (fine) {
        /* The runs give the error, and the centre is that of the rows as they are shown. */
        change.old = combine(members->sums[SIDE_OLD], members->rows.count, kind);
        change.new = combine(members->sums[SIDE_NEW], members->rows.count, kind);
        change.estimate.centre = change.logarithmic ? log(change.new / change.old) : change.new - change.old;
        double weight = kind == COMPARISON_TOTAL ? change.new : (double)members->rows.count;
        if (!change.logarithmic) {
            change.estimate.bias += members->plain * (kind == COMPARISON_TOTAL ? 1 : change.new / weight);
        } else if (change.estimate.error > 0 || metric_is_sampled(metric)) {
            change.estimate.bias = (members->rounding + members->plain) / weight;
        } else {
            /* The rows come from different runs, or rounding hides their spread. At worst they all err together. */
            double margin = members->margins / weight;
            change.estimate.freedom = 1000; /* any number gives the margin back */
            change.estimate.error = margin / student_critical(risks.interval, change.estimate.freedom);
        }
        fine = judge_rows(&judged, &(struct evidence_row *){&whole}, &change, 1, comparison->threshold, risks) == 0;
        judged.kind = kind;
        fine = fine && (!members->gate || judge_rare_totals(evidence, members, &judged, risks) == 0);
        if (fine && is_disturbed(evidence, members, &judged))
            judged.verdict = VERDICT_UNCLEAR, judged.disturbed = true;
        if (kind == COMPARISON_GEOMEAN)
            judged.old = judged.new = NAN;
    }
    free(whole.sides[SIDE_OLD].items);
    free(whole.sides[SIDE_NEW].items);
    return fine && ARRAY_PUSH(&comparison->rows, judged) ? 0 : -ENOMEM;
}

int judge_summaries(struct evidence *evidence, bool total, struct risks risks) {
    struct comparison *comparison = &evidence->comparison;
    /* Finding members takes a pass over the rows, which is in vain for the many metrics that do not gate. */
    bool *gates = calloc(comparison->profile.metrics.count + 1, sizeof *gates);
    int status = gates ? 0 : -ENOMEM;
    for (size_t i = 0; gates && i < evidence->rows.count; i++)
        gates[evidence->rows.items[i]->metric->index] |= counts_in_total(evidence->rows.items[i]);
    for (size_t i = 0; i < comparison->profile.metrics.count && status == 0; i++)
        for (enum comparison_row_kind kind = COMPARISON_TOTAL; status == 0 && gates[i] && kind <= COMPARISON_GEOMEAN;
             kind++) {
            const struct metric *metric = comparison->profile.metrics.items[i];
            if ((kind == COMPARISON_GEOMEAN && (metric_is_sampled(metric) || metric->exact)) ||
                metric_is_of_heap(metric))
                continue;
            struct members members;
            status = find_members(&members, evidence, metric, kind);
            if (status == 0 && kind == COMPARISON_TOTAL)
                status = use_whole_runs(&members, evidence, metric);
            bool wanted = members.are_runs ? members.gate : members.rows.count > 1;
            /* Paired runs have the command's own time, which zones on several threads would add up beyond. */
            bool natural = wanted && members.add_up && (!comparison->paired || members.gate);
            if (kind == COMPARISON_TOTAL) /* flat names lie inside one another */
                wanted =
                    (members.are_runs || !evidence->settings.view->flat) && (total ? members.rows.count > 0 : natural);
            if (status == 0 && wanted)
                status = add_summary(evidence, &members, metric, kind, risks);
            free(members.rows.items);
        }
    free(gates);
    return status;
}
