/* From evidence to changes, intervals and verdicts. */
#ifndef STINT_COMPARE_JUDGE_H
#define STINT_COMPARE_JUDGE_H

#include "compare/evidence.h"
#include "compare/statistics.h"

/* A change that no user would call slight. */
#define LARGE_LOSS 0.1

/* The threshold is small beside a sampled row's error, so it stops no false alarm. Only a lower risk does. */
#define SAMPLED_RISK 0.005

/* How much proof a verdict takes. Each is a one-sided chance of being wrong. */
struct risks {
    double change;   /* for `slower`, and for `faster`, shared among all rows */
    double same;     /* for `same`, in each row */
    double interval; /* beyond each end of an interval */
};

/* For a number of runs that was fixed beforehand. */
#define RISKS_FIXED ((struct risks){0.025, 0.025, 0.025})

enum observed { OBSERVED_FIGURE, OBSERVED_TAIL };

/* Returns 0 or -ENOMEM, as do all below. */
int change_estimate(struct change *change, const struct evidence_row *row, bool paired, enum observed what);

/* Of the difference between a sampled row's means, if nothing has changed and its samples fell independently. */
double sampling_error(const struct evidence_row *row);

/* Gives a row a figure of 0 for each run that had the rows around it but not it. */
int absences_fill(struct evidence *evidence);
/* Finds each row's rounding step. */
int rounding_settle(struct evidence *evidence);

/* Fills `judged[i]` for each of the rows. Those that gate share their risk, and so do the others. */
int judge_rows(struct comparison_row *judged, struct evidence_row *const *rows, const struct change *changes,
               size_t count, double threshold, struct risks risks);

/* Replaces the rows of evidence->comparison, which then match evidence->rows one for one. */
int judge(struct evidence *evidence, struct risks risks);

/* The last step for a row or a total: with clearly more runs that lie far out it is slower, and if it may have,
 * unclear. */
void judge_rare_runs(const struct evidence *evidence, struct evidence_row *row, struct comparison_row *judged,
                     struct risks risks);

/*
 * The runs of one side in which a rate was `factor` times worse than the usual old one, and lost over twice as much as
 * the main metric. The machine slows both alike, so it cannot cause those. The row must have a main metric beside it.
 */
size_t count_collapses(const struct evidence *evidence, const struct evidence_row *rate, enum side side, double factor);
/* Whether the row is a rate whose runs can be held against those of a main metric. */
bool can_count_collapses(const struct evidence *evidence, const struct evidence_row *row);

/* The step after that: a rate, or a size inside a slope, gates if it lost much that no other row shows. */
int judge_large_losses(struct evidence *evidence, struct risks risks);
/* After `judge`: whether more runs may show such a loss. */
bool large_loss_is_doubtful(const struct evidence *evidence, size_t index);

/* After `judge`: notes on rows whose slowest samples changed although their verdict does not say so. */
int judge_tails(struct evidence *evidence);
/* After `judge`: whether the new side of a row has more slow samples, but not yet clearly so. */
bool tail_is_doubtful(const struct evidence *evidence, size_t index);

/* After `judge`: adds the total of each main metric, where wanted or where it means something, and its geomean. */
int judge_summaries(struct evidence *evidence, bool total, struct risks risks);

/* Whether it is unclear, but worse by more than the threshold and with an interval that leaves out 0. */
bool comparison_row_is_suspect(const struct comparison_row *row, double threshold);
/* The same, but not where it may be one of many sampled rows that chance has moved. */
bool comparison_row_looks_slower(const struct comparison_row *row, double threshold);

/* The sampled wait that is slower and has most of so large a loss, or NULL. Of several it is the one that grew by the
 * largest factor, since the others tend to be waits for it. */
const struct comparison_row *comparison_find_wait(const struct comparison *comparison, double loss);

/* How many rows that gate have this verdict. A total is not among them. */
size_t comparison_count(const struct comparison *comparison, enum verdict verdict);

#endif
