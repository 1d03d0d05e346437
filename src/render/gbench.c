/* Google Benchmark's JSON, with each run as one repetition. No aggregates: some readers would take them for results. */
#include "profile/quantity.h"
#include "render/layout.h"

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

static void gbench_write_context(struct text *out, const struct run *run) {
    text_add(out, "{\n  \"context\": {");
    gbench_write_text(out, "date", run->date);
    gbench_write_text(out, "host_name", run->host);
    gbench_write_text(out, "executable", run->program);
    gbench_write_number(out, "num_cpus", run->cores);
    gbench_write_number(out, "mhz_per_cpu", run->cycle_ns > 0 ? round(1000 / run->cycle_ns) : 0);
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
    static const char *const keys[] = {"name",       "run_name",         "run_type",  "repetitions",   "threads",
                                       "iterations", "repetition_index", "real_time", "cpu_time",      "time_unit",
                                       "cpu",        "error_occurred",   "label",     "aggregate_name"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(name, keys[i]) == 0)
            return true;
    return false;
}

static void gbench_write_times(struct text *out, const struct row *row, struct row *part, size_t place,
                               enum view_unit unit) {
    double real = gbench_figure(part), cpu = gbench_sibling_figure(row, ROLE_CPU, part, place);
    if (isnan(cpu))
        cpu = gbench_sibling_figure(row, ROLE_USER_CPU, part, place) +
              gbench_sibling_figure(row, ROLE_SYSTEM_CPU, part, place);
    double iterations = gbench_sibling_figure(row, ROLE_ITERATIONS, part, place);
    gbench_write_number(out, "iterations", isnan(iterations) ? row_value(part, "count") : round(iterations));
    gbench_write_number(out, "real_time", quantity_convert(real, UNIT_TIME, unit));
    gbench_write_number(out, "cpu_time", quantity_convert(isnan(cpu) ? real : cpu, UNIT_TIME, unit));
    for (struct row *other = row->node->rows; other; other = other->next)
        if (!other->metric->main && !other->metric->auxiliary && !gbench_is_reserved(other->metric->name))
            gbench_write_number(out, other->metric->name, gbench_figure(gbench_same_run(other, part, place)));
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

static void gbench_write_row(struct text *out, const struct table *table, const struct row *row, const char *name,
                             enum view_unit unit, size_t *entries) {
    size_t repetitions = 0, index = 0;
    for (size_t i = 0; i < row->parts->runs.count; i++)
        repetitions += row->parts->runs.items[i]->measures->distribution.moments.count > 0;
    const char *threads = NULL;
    for (size_t i = 0; !threads && i < row->labels->count; i++)
        if (profile_label_counts_threads(&table->names, row->labels->items[i].key))
            threads = row->labels->items[i].value;
    for (size_t i = 0; i < row->parts->runs.count; i++) {
        if (row->parts->runs.items[i]->measures->distribution.moments.count == 0)
            continue;
        text_add(out, (*entries)++ ? ",\n    {" : "\n    {");
        gbench_write_text(out, "name", name);
        gbench_write_text(out, "run_name", name);
        gbench_write_text(out, "run_type", "iteration");
        gbench_write_number(out, "repetitions", (double)repetitions);
        gbench_write_number(out, "repetition_index", (double)index++);
        gbench_write_number(out, "threads", threads ? fmax(1, (double)strtol(threads, NULL, 10)) : 1);
        gbench_write_times(out, row, row->parts->runs.items[i], i, unit);
    }
}

/* Without it, a reader would take what failed for a benchmark that was removed. */
static void gbench_write_error(struct text *out, const char *name, const char *message, size_t *entries) {
    text_add(out, (*entries)++ ? ",\n    {" : "\n    {");
    gbench_write_text(out, "name", name);
    gbench_write_text(out, "run_name", name);
    gbench_write_text(out, "run_type", "iteration");
    gbench_write_text(out, "error_message", message);
    text_add(out, "\"error_occurred\": true, \"iterations\": 0, \"real_time\": 0, \"cpu_time\": 0, "
                  "\"time_unit\": \"ns\"}");
}

int gbench_write(struct text *out, struct table *table) {
    const struct view *view = table->view;
    gbench_write_context(out, table->names.runs.count ? table->names.runs.items[0] : &(struct run){0});
    struct text name = {0};
    size_t entries = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = table->rows.items[i];
        if (!(row->metric->main || view->metrics.count) || !unit_is_time(row->metric->unit))
            continue;
        gbench_write_name(&name, row);
        const char *failure = label_set_value(row->labels, "status");
        if (row->failed)
            gbench_write_error(out, text_string(&name), failure ? failure : "failed", &entries);
        else
            gbench_write_row(out, table, row, text_string(&name), view->unit ? view->unit : VIEW_UNIT_NS, &entries);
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
