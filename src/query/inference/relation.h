/* What a row's runs say beside those of other rows: its speedup and verdict, and its law of growth. */
#ifndef STINT_QUERY_INFERENCE_RELATION_H
#define STINT_QUERY_INFERENCE_RELATION_H

#include "query/inference/change.h"
#include "query/inference/law.h"
#include "query/table.h"

/* Shared by the rows that differ only in the label of --model. */
struct growth {
    struct law_fit fit;
    struct row *largest;   /* the row at the largest size, which stands for them all; NULL if none is shown */
    double size, measured; /* of that row */
    double share;          /* of its self time at the size of --predict */
    const char *symbols, *words, *doubt;
};

struct row_relation {
    struct row *row;
    struct row *baseline;  /* NULL if there is none */
    double low, high;      /* the 95% interval of relation_ratio; NaN where a side has only one run */
    enum verdict verdict;  /* if there is an interval */
    bool is_weak;          /* under --weak, unless its figure counts the added work already */
    struct growth *growth; /* under --model */
};

/* Finds or makes it. NULL when memory is short. */
struct row_relation *row_relate(struct table *table, struct row *row);
/* How many times better the row's figure is than the baseline's. */
double relation_ratio(const struct row_relation *relation);

/* The statistics for which statistic_is_relative holds. They give NaN and NULL where the row has none. */
double relation_value(const struct row *row, enum statistic_kind kind);
const char *relation_text(const struct row *row, enum statistic_kind kind);
/* NULL, or in a few words why the serial fraction is not between 0 and 1. */
const char *relation_oddity(const struct row *row);

typedef ARRAY(double) run_figures;

/* Replaces them by the figure of each run that has the row. Returns 0 or a negative errno. */
int row_run_figures(struct row *row, run_figures *figures);
/* The step in which those figures move because a log printed few digits; else 0. */
double row_figure_step(const struct row *row, size_t runs);
/* Where its sum is an estimate, the standard error as a fraction of it; else 0. */
double row_sampling_error(const struct row *row);

/*
 * Gives intervals and verdicts to relations that have baselines. They share one risk, which is divided by `choices`
 * where the data chose the baseline. Returns 0 or a negative errno.
 */
int relations_judge(const struct table *table, struct row_relation *const *relations, size_t count, double choices);
/* The change below which a verdict is `same`, as a fraction. */
double table_threshold(const struct table *table);

/* The steps of table_finish. Each returns 0 or a negative errno. The last two follow the ordering of the rows. */
int table_fit_laws(struct table *table);
int table_find_baselines(struct table *table);
int table_explain_speedups(struct table *table);
int table_rank_alternatives(struct table *table);
/* A part of table_find_baselines, for --reference. */
int table_relate_to_reference(struct table *table);

bool table_label_has_numbers(const struct table *table, const char *key);
/* Adds the labels that change one for one with `key` while the others stay the same. Returns 0 or -ENOMEM. */
int table_find_followers(const struct table *table, const char *key, text_list *followers);
/* The row's labels without these keys. NULL when memory is short. */
const struct label_set *row_labels_without(struct table *table, const struct row *row, const text_list *keys);
/* Remarks on it if the label counts threads, and `number` is more than the row's machine had cores. */
int row_note_cores(struct table *table, const struct row *row, const char *key, double number);
/* "'sort' with mode=fast". */
void row_write_name(struct text *out, const struct row *row, const struct label_set *labels);

#endif
