/* Reading and checking --speedup, --weak, --model and --predict. */
#ifndef STINT_QUERY_INFERENCE_OPTIONS_H
#define STINT_QUERY_INFERENCE_OPTIONS_H

#include "query/table.h"

/* Each sets an option of the struct view at `field`. */
int view_set_speedup(void *field, const char *const *values, struct error *error);
int view_set_model(void *field, const char *const *values, struct error *error);
int view_set_predict(void *field, const char *const *values, struct error *error);

/* Refuses options that contradict those. */
int view_check_relations(const struct view *view, struct error *error);
/* Refuses a statistic without the option that it needs. */
int view_check_relative(const struct view *view, const struct statistic *statistic, struct error *error);
/* Refuses a baseline that no row has, and a model over a label without numbers. */
int table_check_relations(const struct table *table, struct error *error);

#endif
