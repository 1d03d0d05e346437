/*
 * A run records how long it waited, but not where. The CPU is taken in whole time slices, and at the same points of
 * each run, so one row may hold all of one side's waiting and none of the other's.
 */
#include "compare/waiting.h"

#include "compare/judge.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Whoever takes the CPU also takes the caches. */
static const double ALLOWANCE = 1.5;

struct typical_run {
    double wait_ns, busy_ns, elapsed_ns;
};

/* Trimmed as the figures are, so that a disturbed run which does not count excuses nothing. */
static struct typical_run typical_run(const struct evidence_row *known, enum side side) {
    const struct disturbance *all = &known->waits[side].all;
    return (struct typical_run){trimmed_mean(known->waits[side].each.items, known->waits[side].each.count),
                                all->busy_ns / (double)all->runs, all->elapsed_ns / (double)all->runs};
}

static double share_of(struct typical_run run) {
    return run.wait_ns / (run.wait_ns + run.busy_ns);
}

/* A quiet machine keeps both sides waiting a little, which must not excuse every change of a small row. */
static bool is_disturbed(struct typical_run run, struct typical_run other) {
    const double least_wait_ns = 5e5, busy_share = 0.1, least_extra_share = 0.01;
    return run.wait_ns >= least_wait_ns &&
           (share_of(run) >= busy_share || share_of(run) - share_of(other) >= least_extra_share);
}

/* How many of a run's samples must be delayed in order to move the figure. */
static double samples_behind(const struct evidence_row *known, enum side side) {
    double count = fmax((double)known->least_samples[side], 1);
    if (known->statistic.kind == STATISTIC_QUANTILE)
        return fmax(floor(count * (1 - known->statistic.fraction)), 1);
    return known->statistic.kind == STATISTIC_MEAN || known->statistic.kind == STATISTIC_MIN ? count : 1;
}

/* What the rest of the run has no room for. */
static double least_wait_inside(struct typical_run run, double row_ns) {
    double outside_ns = fmax(run.elapsed_ns, run.busy_ns + run.wait_ns) - row_ns;
    return fmax(run.wait_ns - fmax(outside_ns, 0), 0);
}

static bool has_half_the_loss(const struct comparison_row *part, const struct comparison_row *row) {
    return comparison_row_loss(part) / comparison_row_loss(row) >= 0.5;
}

static bool is_rate(const struct metric *metric) {
    return metric->better == BETTER_HIGHER && strstr(metric->unit, "/s");
}

static bool knows_waits(const struct evidence_row *known) {
    return known->waits[SIDE_OLD].all.busy_ns > 0 && known->waits[SIDE_NEW].all.busy_ns > 0;
}

static bool is_cpu_time(const struct evidence_row *known) {
    return known->role == ROLE_CPU || known->role == ROLE_USER_CPU || known->role == ROLE_SYSTEM_CPU ||
           known->role == ROLE_ON_CPU;
}

/* Whether the number of calls has half of a sum's change. */
static bool follows_calls(const struct evidence_row *known, const struct comparison_row *row) {
    enum side more = row->change > 0 ? SIDE_NEW : SIDE_OLD, fewer = more == SIDE_NEW ? SIDE_OLD : SIDE_NEW;
    double factor = (double)known->least_samples[more] / fmax((double)known->most_samples[fewer], 1);
    return known->adds_up && factor > 1 && 2 * log(factor) >= fabs(comparison_row_loss(row));
}

/* CPU time holds no waiting, and the harness takes it out of a benchmark on one thread. */
static bool may_have_lost_by_waiting(const struct evidence *evidence, const struct evidence_row *known,
                                     const struct comparison_row *row) {
    const double parallel_factor = 1.1;
    const struct comparison_row *cpu = evidence_cpu_time(evidence, known);
    if (is_cpu_time(known) || follows_calls(known, row) || (cpu && has_half_the_loss(cpu, row)))
        return false;
    return !known->is_batch || known->names_threads ||
           (cpu && (cpu->old > parallel_factor * row->old || cpu->new > parallel_factor * row->new));
}

bool waiting_explains(const struct evidence *evidence, const struct evidence_row *known,
                      const struct comparison_row *row) {
    if (!(is_rate(row->metric) || unit_is_time(row->metric->unit)) || !knows_waits(known))
        return false;
    enum side slow_side = comparison_row_worsening(row) > 0 ? SIDE_NEW : SIDE_OLD;
    enum side fast_side = slow_side == SIDE_NEW ? SIDE_OLD : SIDE_NEW;
    struct typical_run slow = typical_run(known, slow_side), fast = typical_run(known, fast_side);
    if (!is_disturbed(slow, fast))
        return false;
    if (is_rate(row->metric))
        return true;
    double lost = fabs(row->new - row->old), base = fmin(row->old, row->new);
    /* Any other time still suffers from cold caches and spinning threads, but only by its even share. */
    double stretch = (1 - share_of(fast)) / (1 - share_of(slow)) - 1;
    if (!may_have_lost_by_waiting(evidence, known, row) && lost > ALLOWANCE * stretch * base)
        return false;
    return lost * samples_behind(known, slow_side) <=
           ALLOWANCE * (slow.wait_ns - least_wait_inside(fast, base * samples_behind(known, fast_side)));
}

bool waiting_hides(const struct evidence *evidence, const struct evidence_row *known,
                   const struct comparison_row *row) {
    if (row->verdict == VERDICT_SLOWER || strcmp(row->metric->unit, UNIT_TIME) != 0 || is_cpu_time(known) ||
        !knows_waits(known) || samples_behind(known, SIDE_OLD) > 1)
        return false;
    struct typical_run old = typical_run(known, SIDE_OLD), new = typical_run(known, SIDE_NEW);
    double old_wait_ns = least_wait_inside(old, row->old), limit = fmax(LARGE_LOSS, evidence->comparison.threshold);
    return is_disturbed(old, new) && old_wait_ns > new.wait_ns &&
           row->new - new.wait_ns > (1 + limit) * (row->old - old_wait_ns);
}

/* A rate may also have fallen because less was done, and then its time shows whether the waiting matters. */
static bool explains_row(const struct evidence *evidence, size_t index) {
    const struct evidence_row *known = evidence->rows.items[index];
    const struct comparison_row *rows = evidence->comparison.rows.items, *row = &rows[index];
    if (!waiting_explains(evidence, known, row))
        return false;
    const struct comparison_row *time = row->metric->better == BETTER_HIGHER ? evidence_main(evidence, known) : NULL;
    return !time ||
           (has_half_the_loss(time, row) && waiting_explains(evidence, evidence->rows.items[time - rows], time));
}

void waiting_excuse_rows(struct evidence *evidence) {
    for (size_t i = 0; i < evidence->rows.count; i++) {
        struct comparison_row *row = &evidence->comparison.rows.items[i];
        if ((comparison_row_has_moved(row) && explains_row(evidence, i)) ||
            waiting_hides(evidence, evidence->rows.items[i], row))
            row->verdict = VERDICT_UNCLEAR, row->disturbed = true;
    }
}

static struct disturbance disturbance_of_all(const struct comparison *comparison) {
    struct disturbance all = {0};
    for (size_t i = 0; i < comparison->profile.runs.count; i++)
        disturbance_add(&all, comparison->profile.runs.items[i]);
    return all;
}

int waiting_note(struct comparison *comparison, size_t *count) {
    size_t explained = 0;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        /* A total counts only where it is alone. */
        explained += row->gates && row->disturbed && (row->kind == COMPARISON_SERIES || explained == 0);
    }
    *count += explained;
    struct disturbance both = comparison->paired ? disturbance_of_all(comparison) : (struct disturbance){0};
    struct profile *notes = &comparison->profile;
    if (disturbance_note(&both, "the runs", notes) < 0 ||
        disturbance_note(&comparison->disturbances[SIDE_OLD], "the old runs", notes) < 0 ||
        disturbance_note(&comparison->disturbances[SIDE_NEW], "the new runs", notes) < 0)
        return -ENOMEM;
    return explained
               ? profile_note(notes, NOTE_WARNING,
                              "the runs waited for a CPU long enough to explain or hide a change in %zu %s; measure "
                              "again on a quiet machine, or use --run",
                              explained, explained == 1 ? "row" : "rows")
               : 0;
}

/* The runs of a pair are many if they are short. Saved ones are few, so less waiting tells. */
bool waiting_is_high(const struct comparison *comparison) {
    const double least_paired_ns = 2e8, least_saved_ns = 2e7;
    struct disturbance all = disturbance_of_all(comparison);
    return comparison->paired ? disturbance_is_high(&all, least_paired_ns)
                              : disturbance_is_high(&comparison->disturbances[SIDE_OLD], least_saved_ns) ||
                                    disturbance_is_high(&comparison->disturbances[SIDE_NEW], least_saved_ns);
}
