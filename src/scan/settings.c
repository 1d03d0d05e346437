#include "scan/scan.h"

#include <errno.h>
#include <stdlib.h>

#define TAKE_CHOICES "all|first|last|sum"
#define MARK_CHOICES "point|comma"

static int add_pattern(void *field, const char *const *values, struct error *error) {
    return ARRAY_PUSH((pattern_list *)field, (struct pattern_setting){.regex = values[0]}) ? 0 : error_no_memory(error);
}

static int add_metric_name(void *field, const char *const *values, struct error *error) {
    if (!*values[0])
        return error_set(error, EINVAL, "the name is empty");
    return ARRAY_PUSH((pattern_list *)field, (struct pattern_setting){.metric = values[0]}) ? 0
                                                                                            : error_no_memory(error);
}

static int set_take(void *field, const char *const *values, struct error *error) {
    int choice = option_choose(values[0], TAKE_CHOICES, error);
    if (choice >= 0)
        *(enum take *)field = (enum take)(TAKE_ALL + choice);
    return choice < 0 ? choice : 0;
}

static int set_mark(void *field, const char *const *values, struct error *error) {
    int choice = option_choose(values[0], MARK_CHOICES, error);
    return choice < 0 ? choice : option_set_text(field, values, error);
}

static int add_input_unit(void *field, const char *const *values, struct error *error) {
    struct input_units *units = field;
    return strchr(values[0], '=') ? option_add_text(&units->of_fields, values, error)
                                  : option_set_text(&units->general, values, error);
}

#define FIELD(name) offsetof(struct scan_settings, name)

const struct option_spec scan_options[] = {
    {"as", 0, "FORMAT|FILE", option_set_text, FIELD(format), "a format or a recipe file; by default, recognised"},
    {"name", 0, "FIELD", option_add_text, FIELD(names), "the column or key with the name; repeat it to nest"},
    {"value", 0, "FIELD", option_add_text, FIELD(values),
     "the column or key with the value; repeat it for more metrics"},
    {"label", 0, "FIELD", option_add_text, FIELD(labels), "a column or key to keep as a label; may be repeated"},
    {"pattern", 0, "REGEX", add_pattern, FIELD(patterns),
     "groups name, value and unit; others are labels; may be repeated"},
    {"metric-name", 0, "NAME", add_metric_name, FIELD(patterns),
     "the metric of the patterns after it, in place of time"},
    {"begin", 0, "REGEX", option_set_text, FIELD(begin), "a line that starts a duration, with its time in group at"},
    {"end", 0, "REGEX", option_set_text, FIELD(end), "the line with equal groups that ends it"},
    {"expect", 0, "TEXT", option_set_text, FIELD(expect), "a line with this text that no regex matches is a bad line"},
    {"section", 0, "REGEX", option_set_text, FIELD(section),
     "its groups apply to all that follows, until its next match"},
    {"file-pattern", 0, "REGEX", option_set_text, FIELD(file_pattern), "its groups in a file's path apply to the file"},
    {"take", 0, TAKE_CHOICES, set_take, FIELD(take), "which samples of a name count in each section or file"},
    {"skip", 0, "N", option_set_count, FIELD(skip), "drop the first N samples of each name in each file"},
    {"input-unit", 0, "UNIT", add_input_unit, FIELD(input_units),
     "of numbers that carry none: ns, us, ms, s, B, KiB...; or FIELD=UNIT"},
    {"better", 0, "WAY", declare_better, FIELD(declarations),
     "which way is better: lower, higher or neither; or METRIC=WAY"},
    {"combine", 0, "HOW", declare_combine, FIELD(declarations), "sum for what adds up, peak, or level; or METRIC=HOW"},
    {"each", 0, "KIND", declare_each, FIELD(declarations),
     "one sample is a value, call, interval, run, batch or weight; or METRIC=KIND"},
    {"figure", 0, "STAT", declare_figure, FIELD(declarations),
     "what stands for a run: median, mean, sum, wall or max; or METRIC=STAT"},
    {"category", 0, "REGEX=KIND", declare_category, FIELD(declarations),
     "these names are work, waiting, communication or overhead"},
    {"overlaps", 0, "REGEX", declare_overlaps, FIELD(declarations),
     "these names hold time that others hold too, so no total has them"},
    {"contains", 0, "NAME", declare_contains, FIELD(declarations),
     "this name holds the time of all others; or NAME=REGEX, of those that match"},
    {"failed", 0, "LABEL=GLOB", declare_failed, FIELD(declarations),
     "samples with such a label are of something that failed"},
    {"decimal-mark", 0, MARK_CHOICES, set_mark, FIELD(decimal_mark), "settles what 1,234 means"},
    {"encoding", 0, "NAME", option_set_text, FIELD(encoding), "of text that is not UTF-8 and has no byte-order mark"},
    {"jobs", 0, "N", option_set_count, FIELD(jobs), "threads to use; by default one for each core, up to 16"},
    {"strict", 0, NULL, option_set_flag, FIELD(strict), "fail if a line should have given a sample and did not"},
    {0},
};

void scan_settings_free(struct scan_settings *settings) {
    free(settings->names.items);
    free(settings->values.items);
    free(settings->labels.items);
    free(settings->patterns.items);
    free(settings->input_units.of_fields.items);
    free(settings->declarations.items);
}
