#include "scan/declarations.h"

#include "base/name_filter.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char *const fact_options[] = {"better",   "combine",  "each",   "figure",
                                           "category", "overlaps", "failed", "contains"};

static int add(void *list, struct declaration declaration, struct error *error) {
    return ARRAY_PUSH((declaration_list *)list, declaration) ? 0 : error_no_memory(error);
}

/* [SUBJECT=]WORD */
static int add_choice(void *list, enum declared_fact fact, const char *text, const char *words, struct error *error) {
    const char *equals = strrchr(text, '=');
    int choice = option_choose(equals ? equals + 1 : text, words, error);
    return choice < 0 ? choice
                      : add(list,
                            (struct declaration){fact, equals ? text : NULL, equals ? (size_t)(equals - text) : 0,
                                                 .choice = choice},
                            error);
}

int declare_better(void *field, const char *const *values, struct error *error) {
    return add_choice(field, FACT_BETTER, values[0], BETTER_WORDS, error);
}

int declare_combine(void *field, const char *const *values, struct error *error) {
    return add_choice(field, FACT_COMBINE, values[0], COMBINE_WORDS, error);
}

int declare_each(void *field, const char *const *values, struct error *error) {
    return add_choice(field, FACT_EACH, values[0], SAMPLE_WORDS, error);
}

int declare_figure(void *field, const char *const *values, struct error *error) {
    return add_choice(field, FACT_FIGURE, values[0], FIGURE_WORDS, error);
}

int declare_category(void *field, const char *const *values, struct error *error) {
    if (!strchr(values[0], '='))
        return error_set(error, EINVAL, "'%s' is not like REGEX=waiting", values[0]);
    return add_choice(field, FACT_CATEGORY, values[0], CATEGORY_WORDS, error);
}

int declare_overlaps(void *field, const char *const *values, struct error *error) {
    return add(field, (struct declaration){FACT_OVERLAPS, values[0], .length = strlen(values[0])}, error);
}

int declare_failed(void *field, const char *const *values, struct error *error) {
    const char *equals = strchr(values[0], '=');
    if (!equals || equals == values[0])
        return error_set(error, EINVAL, "'%s' is not LABEL=GLOB, such as status=5*", values[0]);
    return add(field, (struct declaration){FACT_FAILED, values[0], (size_t)(equals - values[0]), .glob = equals + 1},
               error);
}

int declare_contains(void *field, const char *const *values, struct error *error) {
    const char *equals = strchr(values[0], '=');
    size_t length = equals ? (size_t)(equals - values[0]) : strlen(values[0]);
    if (!length)
        return error_set(error, EINVAL, "'%s' is not NAME or NAME=REGEX, such as 'step=^(forces|waves)$'", values[0]);
    return add(field, (struct declaration){FACT_CONTAINS, values[0], length, .glob = equals ? equals + 1 : NULL},
               error);
}

static bool is_listed(const char *name, const char *const *names, size_t count) {
    while (count && strcmp(names[count - 1], name) != 0)
        count--;
    return count;
}

/* A regex goes before a name that contains all others. No name lies in itself, or in one of the `inner` ones. */
static const char *find_container(const struct declarations *declarations, const char *name, const char *const *inner,
                                  size_t inner_count) {
    const char *of_all = NULL;
    for (size_t index = declarations->items.count; index--;) {
        const struct prepared_declaration *declaration = &declarations->items.items[index];
        const char *container = declaration->given.subject;
        if (declaration->given.fact != FACT_CONTAINS || is_listed(container, inner, inner_count))
            continue;
        if (!declaration->names && !of_all)
            of_all = container;
        else if (declaration->names && regexec(declaration->names, name, 0, NULL, 0) == 0)
            return container;
    }
    return of_all;
}

size_t declarations_find_containers(const struct declarations *declarations, const char *name,
                                    const char **containers) {
    const char *chain[CONTAINER_DEPTH_LIMIT + 1] = {name};
    size_t count = 0;
    for (; count < CONTAINER_DEPTH_LIMIT; count++)
        if (!(containers[count] = chain[count + 1] = find_container(declarations, chain[count], chain, count + 1)))
            break;
    return count;
}

static int refuse_cycles(const struct declarations *declarations, struct error *error) {
    for (size_t index = 0; index < declarations->items.count; index++) {
        const struct declaration *given = &declarations->items.items[index].given;
        const char *containers[CONTAINER_DEPTH_LIMIT];
        size_t count =
            given->fact == FACT_CONTAINS ? declarations_find_containers(declarations, given->subject, containers) : 0;
        for (size_t i = 0; i < count; i++) {
            const char *outer = find_container(declarations, containers[i], &containers[i], 1);
            if (outer && strcmp(outer, given->subject) == 0)
                return error_set(error, EINVAL,
                                 "--contains: '%s' and '%s' would contain each other; give the inner one a regex that "
                                 "matches only its parts",
                                 given->subject, containers[i]);
        }
    }
    return 0;
}

int declarations_add(struct declarations *declarations, const declaration_list *list, struct error *error) {
    for (size_t index = 0; index < list->count; index++) {
        struct declaration given = list->items[index];
        bool has_regex =
            given.fact == FACT_CATEGORY || given.fact == FACT_OVERLAPS || (given.fact == FACT_CONTAINS && given.glob);
        regex_t *names = has_regex ? pool_allocate(&declarations->pool, sizeof *names) : NULL;
        if ((has_regex && !names) || !ARRAY_RESERVE(&declarations->items, declarations->items.count + 1) ||
            (given.subject && !(given.subject = pool_copy_text(&declarations->pool, given.subject, given.length))))
            return error_no_memory(error);
        int status =
            names ? name_filter_compile(names, given.fact == FACT_CONTAINS ? given.glob : given.subject, error) : 0;
        if (status < 0)
            return error_set(error, -status, "--%s: %s", fact_options[given.fact], error->message);
        declarations->items.items[declarations->items.count++] = (struct prepared_declaration){given, names};
    }
    return refuse_cycles(declarations, error);
}

void declarations_free(struct declarations *declarations) {
    for (size_t index = 0; index < declarations->items.count; index++)
        if (declarations->items.items[index].names)
            regfree(declarations->items.items[index].names);
    free(declarations->items.items);
    pool_free(&declarations->pool);
}

static bool is_about_metric(const struct declaration *given, const struct metric *metric) {
    return given->fact <= FACT_FIGURE &&
           (given->subject ? metric->name && strcmp(given->subject, metric->name) == 0 : metric->main);
}

/* What is not declared follows from what is: a rate is a level, a peak counts by its largest, and calls and parts by
 * their sum. */
struct metric declarations_apply_to_metric(const struct declarations *declarations, struct metric metric) {
    int said[FACT_FIGURE + 1] = {-1, -1, -1, -1};
    bool has_parts = false;
    for (size_t index = 0; index < declarations->items.count; index++) {
        const struct declaration *given = &declarations->items.items[index].given;
        has_parts |= given->fact == FACT_CONTAINS && metric.main && metric.combine == COMBINE_SUM &&
                     !metric_has_alternatives(&metric);
        if (is_about_metric(given, &metric))
            said[given->fact] = given->choice;
    }
    int each = said[FACT_EACH];
    bool is_amount = each == SAMPLE_CALL || each == SAMPLE_WEIGHT || each == SAMPLE_INTERVAL;
    if (said[FACT_COMBINE] < 0)
        said[FACT_COMBINE] = is_amount                                                    ? COMBINE_SUM
                             : said[FACT_BETTER] == BETTER_HIGHER || each == SAMPLE_BATCH ? COMBINE_LEVEL
                                                                                          : -1;
    if (said[FACT_FIGURE] < 0)
        said[FACT_FIGURE] = each == SAMPLE_RUN || said[FACT_COMBINE] == COMBINE_LEVEL ? FIGURE_MEDIAN
                            : said[FACT_COMBINE] == COMBINE_PEAK                      ? FIGURE_MAX
                            : is_amount || has_parts                                  ? FIGURE_SUM
                                                                                      : -1;
    metric.better = said[FACT_BETTER] < 0 ? metric.better : (enum better)said[FACT_BETTER];
    metric.combine = said[FACT_COMBINE] < 0 ? metric.combine : (enum combination)said[FACT_COMBINE];
    metric.each = each < 0 ? metric.each : (enum sample_kind)each;
    metric.figure = said[FACT_FIGURE] < 0 ? metric.figure : (enum figure)said[FACT_FIGURE];
    return metric;
}

static bool is_about_series(const struct prepared_declaration *declaration, const struct series *series) {
    const struct declaration *given = &declaration->given;
    if (given->fact == FACT_CONTAINS)
        return strcmp(given->subject, series->path->name) == 0;
    if (given->fact != FACT_FAILED)
        return declaration->names && regexec(declaration->names, series->path->name, 0, NULL, 0) == 0;
    const char *value = label_set_value(series->labels, given->subject);
    return value && fnmatch(given->glob, value, 0) == 0;
}

int declarations_apply_to_series(const struct declarations *declarations, struct profile *profile,
                                 struct series *series) {
    struct path_state state = {0}, *declared = NULL;
    for (size_t index = 0; index < declarations->items.count; index++) {
        const struct prepared_declaration *declaration = &declarations->items.items[index];
        if (!is_about_series(declaration, series))
            continue;
        series->failed |= declaration->given.fact == FACT_FAILED;
        series->overlaps |= declaration->given.fact == FACT_OVERLAPS;
        if (declaration->given.fact == FACT_CATEGORY)
            state.category = (enum category)declaration->given.choice, declared = &state;
    }
    return profile_set_state(profile, series->path, declared);
}

static bool is_container(const struct declarations *declarations, const struct path *path) {
    for (size_t index = 0; path && index < declarations->items.count; index++) {
        const struct declaration *given = &declarations->items.items[index].given;
        if (given->fact == FACT_CONTAINS && strcmp(given->subject, path->name) == 0)
            return true;
    }
    return false;
}

/* Printed times are rounded, so the parts may come to a little more than the whole. */
static int limit_nested(struct profile *profile, struct series *series) {
    struct wide sum = series->measures.distribution.moments.sum;
    double nested = series->measures.nested.high;
    if (nested <= sum.high)
        return 0;
    series->measures.nested = sum.high > 0 ? sum : wide_of(0);
    if (nested <= 1.05 * sum.high)
        return 0;
    return profile_note(profile, NOTE_WARNING,
                        "--contains: the names in '%.200s' add up to more than it does, so "
                        "some of them overlap or lie outside it",
                        series->path->name);
}

int declarations_nest_containers(const struct declarations *declarations, struct profile *profile) {
    if (!declarations->items.count || !profile->series.count)
        return 0;
    struct series **first = profile->series.items, **end = first + profile->series.count;
    for (struct series **series = first; series < end; series++)
        if (is_container(declarations, (*series)->path))
            (*series)->measures.nested = wide_of(0);
    for (struct series **series = first; series < end; series++) {
        const struct series *child = *series;
        if (child->metric->combine != COMBINE_SUM || child->overlaps ||
            !is_container(declarations, child->path->parent))
            continue;
        /* A container that overlaps is in no total, so the one around it has to hold this time as well. */
        struct series *parent = NULL;
        for (const struct path *path = child->path->parent;
             (!parent || parent->overlaps) && is_container(declarations, path); path = path->parent)
            if ((parent = profile_find_series(profile, child->labels, path, child->metric)))
                parent->measures.nested = wide_add(parent->measures.nested, child->measures.distribution.moments.sum);
    }
    int status = 0;
    for (struct series **series = first; series < end && status == 0; series++)
        if (is_container(declarations, (*series)->path))
            status = limit_nested(profile, *series);
    return status;
}

/* No row need have failed, but a label that says so must exist. */
static bool is_used(const struct prepared_declaration *declaration, const struct profile *profile) {
    const struct declaration *given = &declaration->given;
    for (size_t index = 0; index < profile->series.count; index++) {
        const struct series *series = profile->series.items[index];
        if (is_about_metric(given, series->metric) || is_about_series(declaration, series) ||
            (given->fact == FACT_FAILED && label_set_value(series->labels, given->subject)))
            return true;
    }
    return false;
}

static const char *describe_subject(const struct declaration *given) {
    static const char *const kinds[] = {[FACT_CATEGORY] = "name that matches",
                                        [FACT_OVERLAPS] = "name that matches",
                                        [FACT_FAILED] = "label",
                                        [FACT_CONTAINS] = "name"};
    if (given->fact > FACT_FIGURE)
        return kinds[given->fact];
    return given->subject ? "metric" : "main metric";
}

int declarations_check_use(const struct declarations *declarations, size_t first, const struct profile *profile,
                           struct error *error) {
    for (size_t index = first; index < declarations->items.count; index++) {
        const struct prepared_declaration *declaration = &declarations->items.items[index];
        const struct declaration *given = &declaration->given;
        if (!is_used(declaration, profile))
            return error_set(error, EINVAL, "--%s: no log has a %s%s%s. A saved profile keeps what it declares",
                             fact_options[given->fact], describe_subject(given), given->subject ? " " : "",
                             given->subject ? given->subject : "");
    }
    return 0;
}
