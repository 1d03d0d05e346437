#include "query/inference/options.h"

#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* A value may have commas, so it ends only at one that LABEL= follows. */
static char *baseline_find_end(char *item) {
    char *end = item + strcspn(item, "=,");
    if (*end != '=')
        return end;
    for (end += strcspn(end, ","); *end; end += 1 + strcspn(end + 1, ","))
        if (end[1] != '-' && end[1 + strcspn(end + 1, "=,")] == '=')
            break;
    return end;
}

int view_set_speedup(void *field, const char *const *values, struct error *error) {
    struct view *view = field;
    char *item = pool_copy_text(&view->pool, values[0], strlen(values[0]));
    if (!item)
        return error_no_memory(error);
    view->baseline.count = 0;
    for (char *next; item; item = next) {
        char *end = baseline_find_end(item);
        next = *end ? end + 1 : NULL;
        *end = '\0';
        char *equals = strchr(item, '=');
        if (equals)
            *equals = '\0';
        if (!*item)
            return error_set(error, EINVAL, "'%s' is not LABEL[=VALUE],..., such as threads=1,build=serial", values[0]);
        for (size_t i = 0; i < view->baseline.count; i++)
            if (strcmp(view->baseline.items[i].key, item) == 0)
                return error_set(error, EINVAL, "'%s' names %s twice", values[0], item);
        if (!ARRAY_PUSH(&view->baseline, (struct label){item, equals ? equals + 1 : NULL}))
            return error_no_memory(error);
    }
    view->speedup = view->baseline.items[0].key;
    return 0;
}

static int view_choose_model(struct view *view, const char *label, size_t length, struct error *error) {
    const char *copy = pool_copy_text(&view->pool, label, length);
    if (!copy)
        return error_no_memory(error);
    if (view->model && strcmp(view->model, copy) != 0)
        return error_set(error, EINVAL, "a law has one label, so give either %s or %s", view->model, copy);
    view->model = copy;
    view->keep_runs = true;
    return 0;
}

int view_set_model(void *field, const char *const *values, struct error *error) {
    if (!values[0][0] || strchr(values[0], '='))
        return error_set(error, EINVAL, "'%s' is not a label, such as size; --predict takes LABEL=VALUE", values[0]);
    return view_choose_model(field, values[0], strlen(values[0]), error);
}

int view_set_predict(void *field, const char *const *values, struct error *error) {
    struct view *view = field;
    const char *equals = strchr(values[0], '=');
    if (!equals || equals == values[0] || !label_number(equals + 1, &view->predict) || !(view->predict > 0))
        return error_set(error, EINVAL, "'%s' is not LABEL=VALUE with a number above 0, such as size=1e9", values[0]);
    return view_choose_model(view, values[0], (size_t)(equals - values[0]), error);
}

bool view_relates_by(const struct view *view, const char *key) {
    for (size_t i = 0; i < view->baseline.count; i++)
        if (strcmp(view->baseline.items[i].key, key) == 0)
            return true;
    return view->model && strcmp(view->model, key) == 0;
}

bool view_shows(const struct view *view, enum statistic_kind kind) {
    bool shows = !view->statistics.count && !view->columns.count;
    for (size_t i = 0; i < view->statistics.count; i++)
        shows |= view->statistics.items[i].kind == kind;
    for (size_t i = 0; i < view->columns.count; i++)
        shows |= view->columns.items[i].statistic.kind == kind;
    return shows;
}

static int view_check_kept(const struct view *view, const char *option, const char *key, struct error *error) {
    if (view_names(&view->merge, key) || (view->across && strcmp(view->across, key) == 0))
        return error_set(error, EINVAL, "%s needs the label %s kept apart, not pooled", option, key);
    return 0;
}

int view_check_relations(const struct view *view, struct error *error) {
    if (view->weak && !view->speedup)
        return error_set(error, EINVAL, "--weak needs --speedup LABEL");
    if (view->model && (view->columns.count || view->slowest))
        return error_set(error, EINVAL, "--model has a row for each name, so it does not go with %s",
                         view->slowest ? "--slowest" : "--column");
    int status = view->model ? view_check_kept(view, "--model", view->model, error) : 0;
    for (size_t i = 0; !status && i < view->baseline.count; i++)
        status = view_check_kept(view, "--speedup", view->baseline.items[i].key, error);
    return status;
}

int view_check_relative(const struct view *view, const struct statistic *statistic, struct error *error) {
    enum statistic_kind kind = statistic->kind;
    const char *lacking = NULL;
    if (statistic_is_relative(kind) && kind >= STATISTIC_PREDICTED)
        lacking = view->predict > 0 ? NULL : "--predict LABEL=VALUE";
    else if (statistic_is_relative(kind) && kind >= STATISTIC_MODEL)
        lacking = view->model ? NULL : "--model LABEL";
    else if (statistic_is_relative(kind) && !view->speedup)
        lacking = kind > STATISTIC_VERDICT ? "--speedup LABEL"
                  : view->reference        ? NULL
                                           : "--speedup LABEL or --reference NAME";
    return lacking ? error_set(error, EINVAL, "the statistic %s needs %s", statistic->name, lacking) : 0;
}

static int table_check_sizes(const struct table *table, struct error *error) {
    const char *key = table->view->model, *example = NULL;
    double size;
    for (size_t i = 0; key && i < table->state->groups.count; i++) {
        const char *value = label_set_value(table->state->groups.items[i]->labels, key);
        if (value && label_number(value, &size) && size > 0)
            return 0;
        example = example ? example : value;
    }
    return example ? error_set(error, EINVAL, "--model: the values of %s must be numbers above 0, and not such as '%s'",
                               key, example)
                   : 0;
}

int table_check_relations(const struct table *table, struct error *error) {
    const struct view *view = table->view;
    struct text named = {0};
    for (size_t i = 0; !table->state->speedup_base && i < view->baseline.count; i++)
        if (view->baseline.items[i].value)
            text_printf(&named, "%s%s=%s", named.length ? " and " : "", view->baseline.items[i].key,
                        view->baseline.items[i].value);
    int status = named.length ? error_set(error, EINVAL, "--speedup: no row has %s%s", text_string(&named),
                                          strchr(text_string(&named), ',') ? "; put a label without a value first" : "")
                              : table_check_sizes(table, error);
    return text_finish(&named) < 0 && !status ? error_no_memory(error) : status;
}
