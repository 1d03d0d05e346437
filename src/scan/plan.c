#include "scan/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

static int compile_optional(struct regex **regex, const char *pattern, const char *option, struct error *error) {
    return pattern ? regex_compile(regex, pattern, option, error) : 0;
}

static int field_rank(const char *group) {
    return strcmp(group, "name") == 0 ? 0 : group[0] != '_' ? 1 : 2;
}

static int make_pattern(struct pattern *pattern, const char *regex, const char *option, const char *value_group,
                        struct error *error) {
    int status = regex_compile(&pattern->regex, regex, option, error);
    if (status < 0)
        return status;
    pattern->value = regex_find_group(pattern->regex, value_group);
    pattern->unit = regex_find_group(pattern->regex, "unit");
    if (pattern->value < 0)
        return error_set(error, EINVAL, "%s: '%.400s' has no group `%s`; put the number in one, as in (?<%s>\\S+)",
                         option, regex, value_group, value_group);
    size_t count;
    const struct regex_group *groups = pattern->groups = regex_groups(pattern->regex, &count);
    if (count > FIELD_LIMIT)
        return error_set(error, E2BIG, "%s: more named groups than the limit of %d", option, FIELD_LIMIT);
    for (int rank = 0; rank < 3; rank++)
        for (int group = 0; group < (int)count; group++) {
            if (group == pattern->value || group == pattern->unit || field_rank(groups[group].name) != rank)
                continue;
            pattern->keys[pattern->field_count] = groups[group].name;
            pattern->fields[pattern->field_count++] = (size_t)group;
            pattern->name_count += rank == 0;
            pattern->label_count += rank == 1;
        }
    return 0;
}

static int make_patterns(struct plan *plan, struct error *error) {
    const pattern_list *list = &plan->settings.patterns;
    if (list->count && !(plan->patterns = calloc(list->count, sizeof *plan->patterns)))
        return error_no_memory(error);
    const char *metric = NULL;
    for (size_t index = 0; index < list->count; index++) {
        if (list->items[index].metric) {
            metric = list->items[index].metric;
            plan->metric = plan->metric ? plan->metric : metric;
            continue;
        }
        struct pattern *pattern = &plan->patterns[plan->pattern_count++];
        const char *first = plan->patterns[0].metric;
        pattern->metric = metric;
        pattern->main = pattern == plan->patterns || metric == first || (metric && first && strcmp(metric, first) == 0);
        pattern->plain_unit = metric ? plan_unit_of(plan, span_of(metric)) : NULL;
        int status = make_pattern(pattern, list->items[index].regex, "--pattern", "value", error);
        if (status < 0)
            return status;
    }
    if (plan->pattern_count && list->items[list->count - 1].metric)
        return error_set(error, EINVAL, "--metric-name %s: no --pattern follows it; put it before its patterns",
                         metric);
    return 0;
}

static int check_combination(const struct plan *plan, struct error *error) {
    const struct scan_settings *settings = &plan->settings;
    if (!settings->begin != !settings->end)
        return error_set(error, EINVAL, "--begin and --end go together; give both");
    if (plan_has_regexes(plan) && plan_has_fields(plan))
        return error_set(
            error, EINVAL,
            "--name, --value and --label are for tables, JSON Lines and logfmt; in a regex, use named groups");
    if (settings->expect && !plan_has_regexes(plan))
        return error_set(error, EINVAL, "--expect goes with --pattern, or with --begin and --end");
    if (settings->names.count + settings->values.count + settings->labels.count > FIELD_LIMIT - 2)
        return error_set(error, E2BIG, "more of --name, --value and --label than the limit of %d", FIELD_LIMIT - 2);
    return 0;
}

static int read_unit(const char *word, struct unit *unit, struct error *error) {
    if (unit_parse(span_of(word), unit))
        return 0;
    return error_set(error, EINVAL,
                     "--input-unit: '%s' is unknown; use ps, ns, us, ms, s, min, h, B, kB, KiB, MB, MiB, GB or GiB",
                     word);
}

static int read_units(struct plan *plan, struct error *error) {
    const struct input_units *given = &plan->settings.input_units;
    int status = given->general ? read_unit(given->general, &plan->notation.unit, error) : 0;
    if (given->of_fields.count && !(plan->field_units = calloc(given->of_fields.count, sizeof *plan->field_units)))
        return error_no_memory(error);
    for (size_t index = 0; index < given->of_fields.count && status == 0; index++) {
        const char *text = given->of_fields.items[index], *equals = strrchr(text, '=');
        plan->field_units[index].field = span_trim(span_between(text, equals));
        status = read_unit(equals + 1, &plan->field_units[index].unit, error);
    }
    return status;
}

const struct unit *plan_unit_of(const struct plan *plan, struct span field) {
    for (size_t index = plan->settings.input_units.of_fields.count; index--;) {
        struct field_unit *given = &plan->field_units[index];
        if (given->field.length == field.length && !strncasecmp(given->field.bytes, field.bytes, field.length)) {
            given->used = true;
            return &given->unit;
        }
    }
    return NULL;
}

int plan_check_use(const struct plan *plan, const struct profile *profile, struct error *error) {
    for (size_t index = 0; index < plan->settings.input_units.of_fields.count; index++) {
        const struct field_unit *given = &plan->field_units[index];
        if (!given->used)
            return error_set(error, EINVAL,
                             "--input-unit %s: this unit went to no value; name a field that --value "
                             "reads, or a --metric-name, and name it once",
                             plan->settings.input_units.of_fields.items[index]);
    }
    /* A recipe's own declarations need not all apply to every log. */
    return declarations_check_use(&plan->declarations, plan->settings.inherited.count, profile, error);
}

int plan_make(struct plan *plan, const struct scan_settings *settings, struct error *error) {
    *plan = (struct plan){.settings = *settings, .notation = {PLAIN_NUMBER, .mark = MARK_UNKNOWN}};
    if (settings->decimal_mark)
        plan->notation.mark = strcmp(settings->decimal_mark, "comma") == 0 ? MARK_COMMA : MARK_POINT;
    int status = read_units(plan, error);
    if (status == 0)
        status = compile_optional(&plan->section, settings->section, "--section", error);
    if (status == 0)
        status = compile_optional(&plan->file_pattern, settings->file_pattern, "--file-pattern", error);
    if (status == 0)
        status = declarations_add(&plan->declarations, &settings->inherited, error);
    if (status == 0)
        status = declarations_add(&plan->declarations, &settings->declarations, error);
    if (status == 0)
        status = make_patterns(plan, error);
    if (status == 0 && settings->begin)
        status = make_pattern(&plan->begin, settings->begin, "--begin", "at", error);
    if (status == 0 && settings->end)
        status = make_pattern(&plan->end, settings->end, "--end", "at", error);
    return status < 0 ? status : check_combination(plan, error);
}

void plan_free(struct plan *plan) {
    for (size_t index = 0; index < plan->pattern_count; index++)
        regex_free(plan->patterns[index].regex);
    free(plan->patterns);
    free(plan->field_units);
    declarations_free(&plan->declarations);
    regex_free(plan->begin.regex);
    regex_free(plan->end.regex);
    regex_free(plan->section);
    regex_free(plan->file_pattern);
}

bool plan_has_regexes(const struct plan *plan) {
    return plan->pattern_count || plan->begin.regex;
}

bool plan_has_fields(const struct plan *plan) {
    return plan->settings.names.count || plan->settings.values.count || plan->settings.labels.count;
}
