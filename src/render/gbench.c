/* Google Benchmark's JSON, with each run as one repetition. Some readers take aggregates for results, so they come only
 * on request. */
#include "base/doubles.h"
#include "profile/quantity.h"
#include "render/layout.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void gbench_write_text(struct text *out, const char *key, const char *value) {
    text_printf(out, "\"%s\": ", key);
    text_add_json(out, value ? value : "");
    text_add(out, ", ");
}

static void gbench_write_number(struct text *out, const char *key, double value) {
    if (!isfinite(value))
        return;
    text_add_json(out, key);
    text_add(out, ": ");
    text_add_number(out, value);
    text_add(out, ", ");
}

/* From KEY=VALUE,KEY=VALUE. */
static void gbench_write_pairs(struct text *out, const char *pairs) {
    struct text word = {0};
    for (bool is_key = true; *pairs || !is_key; is_key = !is_key) {
        size_t length = strcspn(pairs, is_key ? "=" : ",");
        text_clear(&word);
        text_add_bytes(&word, pairs, length);
        text_add_json(out, text_string(&word));
        text_add(out, is_key ? ": " : ", ");
        pairs += length + (pairs[length] != '\0');
    }
    if (text_finish(&word) < 0)
        out->failure = -ENOMEM;
}

static void gbench_write_context(struct text *out, const struct run *run, const char *pairs) {
    text_add(out, "{\n  \"context\": {");
    gbench_write_text(out, "date", run->date);
    gbench_write_text(out, "host_name", run->host);
    gbench_write_text(out, "executable", run->program);
    gbench_write_number(out, "num_cpus", run->cores);
    gbench_write_number(out, "mhz_per_cpu", run->cycle_ns > 0 ? round(1000 / run->cycle_ns) : 0);
    gbench_write_pairs(out, pairs ? pairs : "");
    text_add(out, "\"caches\": []},\n  \"benchmarks\": [");
}

/* The part of `row` from the same run. Metrics mostly have the same runs, so that is the same place. */
static struct row *gbench_same_run(struct row *row, const struct row *part, size_t place) {
    for (size_t i = 0; row && i < row->parts->runs.count; i++) {
        struct row *other = row->parts->runs.items[(place + i) % row->parts->runs.count];
        if (other->thread->run == part->thread->run)
            return other;
    }
    return NULL;
}

/* The time of one iteration: a benchmark's median sample, else the mean call, as Google Benchmark has it. */
static double gbench_figure(struct row *part) {
    return part ? row_value(part, part->metric->each == SAMPLE_BATCH ? "median" : "mean") : NAN;
}

static double gbench_sibling_figure(const struct row *row, enum metric_role role, const struct row *part,
                                    size_t place) {
    return gbench_figure(gbench_same_run(row_sibling_with_role(row, role), part, place));
}

static bool gbench_is_reserved(const char *name) {
    static const char *const keys[] = {"name",
                                       "run_name",
                                       "run_type",
                                       "repetitions",
                                       "threads",
                                       "iterations",
                                       "repetition_index",
                                       "real_time",
                                       "cpu_time",
                                       "time_unit",
                                       "error_occurred",
                                       "error_message",
                                       "label",
                                       "aggregate_name",
                                       "aggregate_unit",
                                       "family_index",
                                       "per_family_instance_index"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(name, keys[i]) == 0)
            return true;
    return false;
}

static bool gbench_is_counter(const struct metric *metric) {
    return !metric->main && !metric->auxiliary && metric->role != ROLE_CPU && metric->role != ROLE_ITERATIONS;
}

/* No key may come twice in an entry. */
static void gbench_write_counter(struct text *out, const struct row *row, double value) {
    size_t namesakes = 0;
    for (const struct row *other = row->node->rows; other != row; other = other->next)
        namesakes += gbench_is_counter(other->metric) && strcmp(other->metric->name, row->metric->name) == 0;
    struct text key = {0};
    text_printf(&key, "%s%s", gbench_is_reserved(row->metric->name) ? "counter." : "", row->metric->name);
    if (namesakes)
        text_printf(&key, " (%zu)", namesakes + 1);
    gbench_write_number(out, text_string(&key), value);
    if (text_finish(&key) < 0)
        out->failure = -ENOMEM;
}

/* An entry is one run of a row, or an aggregate of them all. */
enum gbench_aggregate { GBENCH_MEAN, GBENCH_MEDIAN, GBENCH_STDDEV, GBENCH_CV, GBENCH_AGGREGATES };

struct gbench_entry {
    struct row *row;
    size_t place;    /* of the run, or the aggregate */
    double *scratch; /* NULL for a run; else it has room for a value from each */
};

/* With no `metric_row`, the CPU time. */
static double gbench_run_value(const struct row *row, struct row *metric_row, size_t place) {
    struct row *part = row->parts->runs.items[place];
    if (metric_row)
        return gbench_figure(metric_row == row ? part : gbench_same_run(metric_row, part, place));
    double cpu = gbench_sibling_figure(row, ROLE_CPU, part, place);
    if (isnan(cpu))
        cpu = gbench_sibling_figure(row, ROLE_USER_CPU, part, place) +
              gbench_sibling_figure(row, ROLE_SYSTEM_CPU, part, place);
    return isnan(cpu) ? gbench_figure(part) : cpu;
}

static double gbench_value(const struct gbench_entry *entry, struct row *metric_row) {
    if (!entry->scratch)
        return gbench_run_value(entry->row, metric_row, entry->place);
    size_t count = 0;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < entry->row->parts->runs.count; i++)
        if (!isnan(entry->scratch[count] = gbench_run_value(entry->row, metric_row, i)))
            sum += entry->scratch[count++];
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (entry->scratch[i] - mean) * (entry->scratch[i] - mean);
    double deviation = count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
    const double values[] = {mean, doubles_median(entry->scratch, count), deviation, mean != 0 ? deviation / mean : 0};
    return count ? values[entry->place] : NAN;
}

static void gbench_write_times(struct text *out, const struct gbench_entry *entry, enum view_unit unit) {
    enum view_unit scale = entry->scratch && entry->place == GBENCH_CV ? VIEW_UNIT_NS : unit;
    gbench_write_number(out, "real_time", quantity_convert(gbench_value(entry, entry->row), UNIT_TIME, scale));
    gbench_write_number(out, "cpu_time", quantity_convert(gbench_value(entry, NULL), UNIT_TIME, scale));
    for (struct row *other = entry->row->node->rows; other; other = other->next)
        if (gbench_is_counter(other->metric))
            gbench_write_counter(out, other, gbench_value(entry, other));
    text_add(out, "\"time_unit\": \"");
    quantity_write_unit(out, UNIT_TIME, unit);
    text_add(out, "\"}");
}

static void gbench_write_name(struct text *name, const struct row *row) {
    text_clear(name);
    if (row->path->parent)
        path_write(name, row->path);
    else
        path_write_element(name, row->path);
    for (size_t i = 0; i < row->labels->count; i++)
        text_printf(name, "/%s:%s", row->labels->items[i].key, row->labels->items[i].value);
    if (row != row->node->rows)
        text_printf(name, "/metric:%s", row->metric->name);
}

/* `aggregate` is NULL for a run. */
static void gbench_begin_entry(struct text *out, const char *name, const char *aggregate, size_t *entries) {
    struct text full_name = {0};
    text_printf(&full_name, "%s%s%s", name, aggregate ? "_" : "", aggregate ? aggregate : "");
    text_add(out, (*entries)++ ? ",\n    {" : "\n    {");
    gbench_write_text(out, "name", text_string(&full_name));
    gbench_write_text(out, "run_name", name);
    gbench_write_text(out, "run_type", aggregate ? "aggregate" : "iteration");
    if (text_finish(&full_name) < 0)
        out->failure = -ENOMEM;
}

static double gbench_count_threads(const struct table *table, const struct row *row) {
    for (size_t i = 0; i < row->labels->count; i++)
        if (profile_label_counts_threads(&table->names, row->labels->items[i].key))
            return fmax(1, (double)strtol(row->labels->items[i].value, NULL, 10));
    return 1;
}

static void gbench_write_aggregates(struct text *out, const struct table *table, struct row *row, const char *name,
                                    enum view_unit unit, size_t *entries) {
    static const char *const names[] = {"mean", "median", "stddev", "cv"};
    size_t runs = row->parts->runs.count;
    double *scratch = calloc(runs + 1, sizeof *scratch);
    if (!scratch)
        out->failure = -ENOMEM;
    for (size_t i = 0; i < GBENCH_AGGREGATES && scratch; i++) {
        gbench_begin_entry(out, name, names[i], entries);
        gbench_write_number(out, "repetitions", (double)runs);
        gbench_write_number(out, "threads", gbench_count_threads(table, row));
        gbench_write_text(out, "aggregate_name", names[i]);
        gbench_write_text(out, "aggregate_unit", i == GBENCH_CV ? "percentage" : "time");
        gbench_write_number(out, "iterations", (double)runs);
        gbench_write_times(out, &(struct gbench_entry){row, i, scratch}, unit);
    }
    free(scratch);
}

static void gbench_write_runs(struct text *out, const struct table *table, struct row *row, const char *name,
                              enum view_unit unit, size_t *entries) {
    size_t repetitions = 0, index = 0;
    for (size_t i = 0; i < row->parts->runs.count; i++)
        repetitions += row->parts->runs.items[i]->measures->distribution.moments.count > 0;
    for (size_t i = 0; i < row->parts->runs.count; i++) {
        struct row *part = row->parts->runs.items[i];
        if (part->measures->distribution.moments.count == 0)
            continue;
        gbench_begin_entry(out, name, NULL, entries);
        gbench_write_number(out, "repetitions", (double)repetitions);
        gbench_write_number(out, "repetition_index", (double)index++);
        gbench_write_number(out, "threads", gbench_count_threads(table, row));
        double iterations = gbench_sibling_figure(row, ROLE_ITERATIONS, part, i);
        gbench_write_number(out, "iterations", isnan(iterations) ? row_value(part, "count") : round(iterations));
        gbench_write_times(out, &(struct gbench_entry){row, i, NULL}, unit);
    }
}

/* Without it, a reader would take what failed for a benchmark that was removed. */
static void gbench_write_error(struct text *out, const char *name, const char *message, size_t *entries) {
    gbench_begin_entry(out, name, NULL, entries);
    gbench_write_text(out, "error_message", message);
    text_add(out, "\"error_occurred\": true, \"iterations\": 0, \"real_time\": 0, \"cpu_time\": 0, "
                  "\"time_unit\": \"ns\"}");
}

int gbench_write(struct text *out, struct table *table) {
    const struct view *view = table->view;
    gbench_write_context(out, table->names.runs.count ? table->names.runs.items[0] : &(struct run){0},
                         view->gbench_context);
    struct text name = {0};
    size_t entries = 0;
    enum view_unit unit = view->unit ? view->unit : VIEW_UNIT_NS;
    for (size_t i = 0; i < table->rows.count; i++) {
        struct row *row = table->rows.items[i];
        if (!(row->metric->main || view->metrics.count) || !unit_is_time(row->metric->unit))
            continue;
        gbench_write_name(&name, row);
        const char *failure = label_set_value(row->labels, "status");
        if (row->failed)
            gbench_write_error(out, text_string(&name), failure ? failure : "failed", &entries);
        else if (view->gbench_aggregates)
            gbench_write_aggregates(out, table, row, text_string(&name), unit, &entries);
        else
            gbench_write_runs(out, table, row, text_string(&name), unit, &entries);
    }
    for (size_t i = 0; i < table->names.runs.count; i++) {
        const char *failure = table->names.runs.items[i]->failure;
        if (!failure)
            continue;
        text_clear(&name);
        text_printf(&name, "a run that %s", failure);
        gbench_write_error(out, text_string(&name), failure, &entries);
    }
    text_add(out, "\n  ]\n}\n");
    return text_finish(&name);
}
