/*
 * Files of format version 1 declare little. Their meaning lay in the name of their source, and in the names that
 * stint 0.1.0 gave its own metrics, labels and zones. This file is the only place that knows those names.
 */
#include "profile/intern.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool text_is(const char *text, const char *wanted) {
    return text && strcmp(text, wanted) == 0;
}

static const struct {
    const char *name;
    enum category category;
    enum construct construct;
} openmp_states[] = {
    {"omp serial", CATEGORY_WORK, CONSTRUCT_SERIAL},     {"omp parallel", CATEGORY_WORK, CONSTRUCT_REGION},
    {"omp loop", CATEGORY_WORK, CONSTRUCT_LOOP},         {"omp task", CATEGORY_WORK, CONSTRUCT_NONE},
    {"omp single", CATEGORY_WORK, CONSTRUCT_NONE},       {"omp master", CATEGORY_WORK, CONSTRUCT_NONE},
    {"omp critical", CATEGORY_WORK, CONSTRUCT_LOCK},     {"omp critical wait", CATEGORY_WAITING, CONSTRUCT_LOCK},
    {"omp overhead", CATEGORY_OVERHEAD, CONSTRUCT_NONE}, {"omp scheduling", CATEGORY_OVERHEAD, CONSTRUCT_NONE},
    {"omp barrier", CATEGORY_WAITING, CONSTRUCT_NONE},   {"omp lock wait", CATEGORY_WAITING, CONSTRUCT_NONE},
    {"omp taskwait", CATEGORY_WAITING, CONSTRUCT_NONE},  {"omp idle", CATEGORY_WAITING, CONSTRUCT_IDLE},
};

static const struct {
    const char *name, *noun;
} openmp_counters[] = {
    {"omp_parallel_regions", "parallel region"},
    {"omp_serial_regions", "serial region"},
    {"omp_nested_regions", "nested region"},
    {"omp_loops", "loop"},
    {"omp_barriers", "barrier"},
    {"omp_criticals", "critical"},
    {"omp_tasks", "task"},
};

static const struct {
    const char *name;
    enum metric_role role;
} roles[] = {
    {"time", ROLE_TIME},
    {"cpu", ROLE_CPU},
    {"user", ROLE_USER_CPU},
    {"system", ROLE_SYSTEM_CPU},
    {"exit_code", ROLE_EXIT_CODE},
    {"iterations", ROLE_ITERATIONS},
    {"slope", ROLE_SLOPE},
    {"slope_low", ROLE_SLOPE_LOW},
    {"slope_high", ROLE_SLOPE_HIGH},
    {"intercept", ROLE_INTERCEPT},
    {"point", ROLE_POINT},
};

static int declare_openmp(struct profile *profile) {
    int status = 0;
    for (size_t i = 0; status == 0 && i < profile->paths.count; i++) {
        const struct path *path = profile->paths.items[i];
        for (size_t k = 0; path->name[0] == 'o' && k < COUNT_OF(openmp_states); k++)
            if (text_is(path->name, openmp_states[k].name))
                status = profile_set_state(
                    profile, path,
                    &(struct path_state){openmp_states[k].category, openmp_states[k].construct, "OpenMP"});
    }
    for (size_t i = 0; status == 0 && i < profile->metrics.count; i++) {
        struct metric *metric = profile->metrics.items[i];
        metric->role = text_is(metric->name, "omp_missed_regions") ? ROLE_MISSED : metric->role;
        for (size_t k = 0; k < COUNT_OF(openmp_counters); k++)
            if (text_is(metric->name, openmp_counters[k].name))
                metric->noun = openmp_counters[k].noun, metric->auxiliary = true;
        status = intern_string(profile, &metric->noun) ? 0 : -ENOMEM;
    }
    return status;
}

/* Views make these sentences now, from the rows that they show. */
static void drop_summaries(struct profile *profile) {
    size_t kept = 0;
    for (size_t i = 0; i < profile->notes.count; i++) {
        const char *text = profile->notes.items[i].text;
        bool is_summary = strncmp(text, "OpenMP: ", 8) == 0 || strncmp(text, "OpenMP, ", 8) == 0 ||
                          (text[0] == '\'' && strstr(text, " times as long as '"));
        if (!is_summary || profile->notes.items[i].kind != NOTE_REMARK)
            profile->notes.items[kept++] = profile->notes.items[i];
    }
    profile->notes.count = kept;
}

/* What the series of one label set have in common. */
struct origin {
    const struct label_set *labels;
    enum sample_kind each;
    bool is_sweep, says_failed, is_pooled, has_rate_unit;
};

static struct origin origin_of(const struct profile *profile, const struct label_set *labels) {
    const struct run *run = profile_run_of(profile, labels);
    const char *source = run ? run->source : NULL, *thread = label_set_value(labels, "thread");
    const char *status = label_set_value(labels, "status");
    bool has_zones = text_is(source, "zones") || (text_is(source, "sweep") && thread);
    struct origin origin = {
        .labels = labels,
        .each = has_zones                  ? SAMPLE_CALL
                : text_is(source, "bench") ? SAMPLE_BATCH
                                           : SAMPLE_VALUE,
        .is_sweep = text_is(source, "sweep") && !thread,
        .says_failed = !text_is(source, "zones") && (text_is(status, "failed") || text_is(status, "timeout")),
        .is_pooled = has_zones && text_is(thread, "pooled"),
    };
    for (size_t i = 0; i < labels->count; i++)
        origin.has_rate_unit |= label_says_rate(&labels->items[i]);
    return origin;
}

static bool is_mark(const struct series *series) {
    return series->overlaps && series->path->parent && text_is(series->path->parent->name, "(marks)");
}

static bool is_of_log(struct origin origin) {
    return origin.each == SAMPLE_VALUE && !origin.is_sweep && !origin.says_failed;
}

/* Whether the rows of a log were parts of a run: some lay inside another, or overlapped the rest. */
static bool log_has_parts(const struct profile *profile) {
    /* The label sets are far fewer than the series. */
    bool has_log = false;
    for (size_t i = 0; !has_log && i < profile->label_sets.count; i++)
        has_log = is_of_log(origin_of(profile, profile->label_sets.items[i]));
    struct origin origin = {0};
    for (size_t i = 0; has_log && i < profile->series.count; i++) {
        const struct series *series = profile->series.items[i];
        if (series->overlaps || (series->path->parent && series->path->parent->first_series)) {
            origin = origin.labels == series->labels ? origin : origin_of(profile, series->labels);
            if (is_of_log(origin))
                return true;
        }
    }
    return false;
}

static enum metric_role role_of(const struct metric *metric) {
    bool may_be_users = metric->unit[0] == '\0' && !metric->auxiliary && !metric->main;
    for (size_t i = 0; !may_be_users && i < COUNT_OF(roles); i++)
        if (text_is(metric->name, roles[i].name))
            return roles[i].role;
    return metric->role;
}

/* All that a series tells of its metric's meaning. It has no padding, so that memcmp can compare two. */
struct series_clues {
    uint8_t each; /* the enum sample_kind of its origin */
    bool is_command, is_mark, is_counter, has_parts, says_rate;
};

static void declare_combination(struct metric *metric, bool is_counter, bool has_parts) {
    bool is_log = metric->each == SAMPLE_VALUE;
    bool is_plain_cost = is_log && metric->better == BETTER_LOWER && !metric->unit[0];
    bool adds_up = is_plain_cost || text_is(metric->unit, UNIT_TIME) || (metric->main && !strchr(metric->unit, '/'));
    if ((text_is(metric->name, "max_rss") && (metric->unit[0] || !is_counter)) ||
        (!is_log && metric->unit[0] && strstr(metric->name, "_since_start")))
        metric->combine = COMBINE_PEAK;
    else if (is_counter || (adds_up && metric->each != SAMPLE_BATCH && metric->better != BETTER_HIGHER))
        metric->combine = COMBINE_SUM;

    if (metric_has_alternatives(metric) || metric->combine == COMBINE_LEVEL)
        metric->figure = FIGURE_MEDIAN;
    else if (metric->combine == COMBINE_PEAK)
        metric->figure = FIGURE_MAX;
    else if (!is_log)
        metric->figure = metric->main ? FIGURE_WALL : FIGURE_SUM;
    else if (is_counter || has_parts || text_is(metric->name, "compile") || text_is(metric->name, "schedule"))
        metric->figure = FIGURE_SUM;
}

static struct metric declare_metric(struct metric metric, const struct series_clues *clues) {
    metric.each = clues->is_command                              ? SAMPLE_RUN
                  : clues->each == SAMPLE_CALL && clues->is_mark ? SAMPLE_INTERVAL
                                                                 : (enum sample_kind)clues->each;
    metric.role = role_of(&metric);
    metric.derived = clues->each == SAMPLE_BATCH && !metric.main;
    metric.rounded = clues->each == SAMPLE_VALUE && !clues->is_counter &&
                     (metric.main || text_is(metric.unit, UNIT_TIME) || text_is(metric.unit, UNIT_BYTES));
    if (clues->each != SAMPLE_BATCH && !metric.unit[0] &&
        (name_says_rate(metric.name) || (metric.main && clues->says_rate)))
        metric.better = BETTER_HIGHER;
    declare_combination(&metric, clues->is_counter, clues->has_parts);
    if (metric.each == SAMPLE_CALL && metric.combine == COMBINE_LEVEL)
        metric.each = SAMPLE_VALUE;
    return metric;
}

/* A metric as the file has it, and what it has become. */
struct translation {
    struct metric saved;
    const struct metric *latest; /* NULL until a series uses it */
    struct series_clues clues;   /* from which `latest` was declared */
};

/* NULL when memory is short. */
static const struct metric *translate_metric(struct profile *profile, struct translation *translation,
                                             const struct series_clues *clues) {
    if (translation->latest && memcmp(clues, &translation->clues, sizeof *clues) == 0)
        return translation->latest;
    const struct metric metric = declare_metric(translation->saved, clues);
    /* The first meaning takes the metric's place, so that the metrics keep their order. */
    struct metric *original = profile->metrics.items[metric.index];
    if (!translation->latest)
        *original = metric;
    translation->clues = *clues;
    return translation->latest = metrics_are_equal(&metric, original) ? original : profile_metric(profile, &metric);
}

int version1_translate(struct profile *profile) {
    drop_summaries(profile);
    profile_name_thread_counts(profile);
    size_t count = profile->metrics.count;
    struct translation *metrics = pool_allocate(&profile->pool, (count + 1) * sizeof *metrics);
    if (!metrics || declare_openmp(profile) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        metrics[i].saved = *profile->metrics.items[i];

    const struct metric **declared = calloc(profile->series.count + 1, sizeof *declared);
    const struct metric *user_time = profile_find_metric(profile, "user", UNIT_TIME);
    bool has_parts = log_has_parts(profile);
    struct origin origin = {0};
    bool whole = declared, some_moved = false;
    for (size_t i = 0; whole && i < profile->series.count; i++) {
        struct series *series = profile->series.items[i];
        origin = origin.labels == series->labels ? origin : origin_of(profile, series->labels);
        const struct series_clues clues = {
            .each = (uint8_t)origin.each,
            .is_command = origin.is_sweep && !series->path->parent &&
                          (!user_time || profile_find_series(profile, series->labels, series->path, user_time)),
            .is_mark = is_mark(series),
            .is_counter = series->measures.distribution.flags & TOTALS_ONLY,
            .has_parts = has_parts && !origin.is_sweep,
            .says_rate = !series->metric->unit[0] && (origin.has_rate_unit || name_says_rate(series->path->name)),
        };
        whole = (declared[i] = translate_metric(profile, &metrics[series->metric->index], &clues));
        some_moved |= declared[i] != series->metric;
        series->failed = (series->overlaps && origin.says_failed) || (whole && declared[i]->role == ROLE_EXIT_CODE);
        series->overlaps &= !series->failed;
        series->pooled = origin.is_pooled;
        /* Of pooled threads, all that is known is that one was busy for their longest call. */
        series->chain = series->pooled ? series->measures.distribution.max : 0;
    }
    for (size_t i = 0; whole && some_moved && i < profile->series.count; i++)
        profile->series.items[i]->metric = declared[i];
    free(declared);
    return !whole ? -ENOMEM : profile->metrics.count > count ? profile_index_series(profile) : 0;
}
