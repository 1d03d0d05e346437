#include "json/series_reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Each key is a column of every row, so their number multiplies the size of a table. */
enum { SERIES_LABEL_LIMIT = 256, LABEL_KEY_LIMIT = 1024 };

#define ANY_METRIC UINT64_MAX
#define READER(base) ((struct series_reader *)(base))

bool labels_read(struct field_reader *base, void *set) {
    struct series_reader *reader = READER(base);
    struct json_text key;
    size_t known = reader->labels.count;
    reader->labels.count = 0;
    for (json_enter_object(&base->json); json_next_member(&base->json, &key);) {
        /* Each is likely to be the one that the last set had in its place. */
        struct label label =
            reader->labels.count < known ? reader->labels.items[reader->labels.count] : (struct label){0};
        label.key = field_intern(base, key, label.key);
        if (reader->labels.count == SERIES_LABEL_LIMIT)
            return field_fail(base, "a series has more than the limit of %d labels", SERIES_LABEL_LIMIT);
        if (field_likely_text(base, &label.value))
            field_allocated(base, label.key && ARRAY_PUSH(&reader->labels, label));
    }
    if (base->json.failure)
        return false;
    /* Series mostly come grouped by their labels. */
    const struct profile *profile = base->profile;
    const struct label_set *labels =
        profile->series.count ? profile->series.items[profile->series.count - 1]->labels : NULL;
    size_t count = reader->labels.count;
    if (!labels || count == 0 || labels->count != count ||
        memcmp(labels->items, reader->labels.items, count * sizeof(struct label)) != 0)
        labels = profile_labels(base->profile, NULL, reader->labels.items, count);
    if (profile->label_keys.count > LABEL_KEY_LIMIT)
        return field_fail(base, "the file has more than the limit of %d label keys", LABEL_KEY_LIMIT);
    *(const struct label_set **)set = labels;
    return field_allocated(base, labels) && (labels->count == count || field_fail(base, "a label is given twice"));
}

/* A sum that overflowed is null. */
static bool read_sum(struct field_reader *reader, void *sum) {
    *(double *)sum = NAN;
    return json_peek(&reader->json) == JSON_NULL ? json_skip(&reader->json) : json_read_number(&reader->json, sum);
}

static bool read_first(struct field_reader *reader, void *moments) {
    static const struct field fields[] = {
        {"count", field_count, AT(moments, count), FIELD_REQUIRED},
        {"sum", read_sum, AT(moments, sum.high), FIELD_REQUIRED},
        {"sum_low", field_number, AT(moments, sum.low), 0},
        {"squares", read_sum, AT(moments, squares.high), 0},
        {"squares_low", field_number, AT(moments, squares.low), 0},
        {.name = ""},
    };
    return field_object(reader, fields, moments);
}

static bool read_self_times(struct field_reader *reader, void *distribution) {
    static const struct field fields[] = {
        {"count", field_count, AT(self_times, moments.count), FIELD_REQUIRED},
        {"sum", field_amount, AT(self_times, moments.sum.high), FIELD_REQUIRED},
        {"sum_low", field_number, AT(self_times, moments.sum.low), 0},
        {"squares", read_sum, AT(self_times, moments.squares.high), 0},
        {"squares_low", field_number, AT(self_times, moments.squares.low), 0},
        {"min", field_amount, AT(self_times, min), FIELD_REQUIRED},
        {"max", field_amount, AT(self_times, max), FIELD_REQUIRED},
        {.name = ""},
    };
    struct self_times times = {0};
    return field_object(reader, fields, &times) &&
           field_allocated(reader, distribution_add_self_times(distribution, &times) == 0);
}

static bool read_self_variance(struct field_reader *reader, void *distribution) {
    struct self_times times = {0};
    return field_amount(reader, &times.variance) &&
           field_allocated(reader, distribution_add_self_times(distribution, &times) == 0);
}

static bool read_estimate(struct field_reader *reader, void *flags) {
    *(unsigned *)flags |= 1U << field_choice(reader, "quantiles|extremes|sum");
    return !reader->json.failure;
}

static bool read_value(struct field_reader *reader, void *unused) {
    (void)unused;
    double value;
    return json_read_number(&reader->json, &value) &&
           field_allocated(reader, ARRAY_PUSH(&READER(reader)->values, value));
}

static bool read_value_count(struct field_reader *reader, void *unused) {
    (void)unused;
    uint64_t count;
    return json_read_count(&reader->json, &count) &&
           field_allocated(reader, ARRAY_PUSH(&READER(reader)->counts, count));
}

static bool read_slow_call(struct field_reader *reader, void *list) {
    static const struct field fields[] = {
        {"value", field_number, AT(slow_call, value), FIELD_REQUIRED},
        {"start", field_number, AT(slow_call, start_ns), 0},
        {"unix_us", field_count, AT(slow_call, unix_us), 0},
        {"tid", field_small_count, AT(slow_call, thread_id), 0},
        {"suspended", field_flag, AT(slow_call, was_suspended), 0},
        {"tag", field_text, AT(slow_call, tag), 0},
        {"file", field_text, AT(slow_call, file), 0},
        {"line", field_count, AT(slow_call, line), 0},
        {.name = ""},
    };
    struct slow_call call = {.start_ns = NAN};
    return field_object(reader, fields, &call) &&
           field_allocated(reader, slow_calls_add(list, reader->profile, &call) == 0);
}

#define MEASURE(member) AT(series_entry, measures.member)

static const struct field series_fields[] = {
    {"name", field_ignore, 0, 0},
    {"path", field_count, AT(series_entry, path), FIELD_REQUIRED},
    {"labels", labels_read, AT(series_entry, labels), FIELD_REQUIRED},
    {"metric", field_likely_text, AT(series_entry, metric), FIELD_REQUIRED},
    {"unit", field_likely_text, AT(series_entry, unit), FIELD_REQUIRED},
    {"metric_index", field_count, AT(series_entry, metric_index), 0},
    {"outside_total", field_flag, AT(series_entry, outside_total), 0},
    {"failed", field_flag, AT(series_entry, failed), 0},
    {"pooled", field_flag, AT(series_entry, pooled), 0},
    {"chain", field_number, AT(series_entry, chain), 0},
    {"count", field_count, MEASURE(distribution.moments.count), FIELD_REQUIRED},
    {"sum", read_sum, MEASURE(distribution.moments.sum.high), FIELD_REQUIRED},
    {"sum_low", field_number, MEASURE(distribution.moments.sum.low), 0},
    {"squares", read_sum, MEASURE(distribution.moments.squares.high), 0},
    {"squares_low", field_number, MEASURE(distribution.moments.squares.low), 0},
    {"min", field_number, MEASURE(distribution.min), 0},
    {"max", field_number, MEASURE(distribution.max), 0},
    {"sum_variance", field_amount, MEASURE(distribution.sum_variance), 0},
    {"estimated", field_flag, AT(series_entry, estimated), FIELD_REQUIRED},
    {"estimates", read_estimate, MEASURE(distribution.flags), FIELD_LIST},
    {"totals_only", field_flag, AT(series_entry, totals_only), 0},
    {"values", read_value, 0, FIELD_LIST},
    {"counts", read_value_count, 0, FIELD_LIST},
    {"first", read_first, MEASURE(first), 0},
    {"self_variance", read_self_variance, MEASURE(distribution), 0},
    {"self", read_self_times, MEASURE(distribution), 0},
    {"overhead", field_amount, MEASURE(overhead), 0},
    {"self_overhead", field_amount, MEASURE(self_overhead), 0},
    {"nested", read_sum, MEASURE(nested.high), 0},
    {"nested_low", field_number, MEASURE(nested.low), 0},
    {"items", read_sum, MEASURE(items.high), 0},
    {"items_low", field_number, MEASURE(items.low), 0},
    {"open", field_count, MEASURE(open), 0},
    {"step", field_amount, MEASURE(step), 0},
    {"slowest", read_slow_call, AT(series_entry, slowest), FIELD_LIST},
    {.name = ""},
};

static bool fill_tallies(struct series_reader *reader, struct distribution *distribution) {
    size_t count = reader->values.count;
    if (reader->counts.count > 0 && reader->counts.count != count)
        return field_fail(&reader->base, "\"counts\" and \"values\" differ in length");
    if (!field_allocated(&reader->base, count <= UINT32_MAX && ARRAY_RESERVE(&distribution->tallies, count)))
        return false;
    uint64_t samples = 0;
    bool fits = true;
    for (size_t index = 0; index < count; index++) {
        struct tally tally = {reader->values.items[index] + 0.0,
                              reader->counts.count ? reader->counts.items[index] : 1};
        if (index > 0 && tally.value <= reader->values.items[index - 1])
            return field_fail(&reader->base, "\"values\" must rise");
        fits &= tally.count > 0 && !__builtin_add_overflow(samples, tally.count, &samples);
        distribution->tallies.items[index] = tally;
    }
    distribution->tallies.count = distribution->settled = (uint32_t)count;
    return (fits && samples == (distribution->flags & TOTALS_ONLY ? 0 : distribution->moments.count)) ||
           field_fail(&reader->base, "the counts of \"values\" do not add up to \"count\"");
}

static bool is_wide(struct wide number) {
    return number.low == 0 || fabs(number.low) <= 0x1p-50 * fabs(number.high);
}

static bool check_measures(struct field_reader *reader, const struct measures *measures) {
    const struct moments *all = &measures->distribution.moments, *first = &measures->first;
    const char *contradiction = distribution_contradiction(&measures->distribution);
    if (contradiction)
        return field_fail(reader, "%s", contradiction);
    if (first->count > all->count)
        return field_fail(reader, "\"first\" counts more samples than the series has");
    const struct self_times *self = measures->distribution.self;
    if (self && (self->moments.count > all->count || self->min > self->max))
        return field_fail(reader, "\"self\" counts more samples than the series has, or its extremes are out of order");
    if (measures->self_overhead > measures->overhead)
        return field_fail(reader, "\"self_overhead\" is larger than \"overhead\"");
    return ((!self || (is_wide(self->moments.sum) && is_wide(self->moments.squares))) && is_wide(all->sum) &&
            is_wide(all->squares) && is_wide(first->sum) && is_wide(first->squares) && is_wide(measures->nested) &&
            is_wide(measures->items)) ||
           field_fail(reader, "a member that ends in _low is too large for what it refines");
}

/* Completes the measures of an entry that has just been read. */
static bool fill_measures(struct series_reader *reader, struct series_entry *entry) {
    struct distribution *distribution = &entry->measures.distribution;
    if (entry->estimated != (distribution->flags != 0))
        return field_fail(&reader->base, "\"estimated\" disagrees with \"estimates\"");
    distribution->flags |= entry->totals_only ? TOTALS_ONLY : 0;
    if (distribution->moments.count == 0 || distribution->flags & (ESTIMATED_SUM | TOTALS_ONLY)) {
        distribution->min = reader->values.count > 0 ? reader->values.items[0] : 0;
        distribution->max = reader->values.count > 0 ? reader->values.items[reader->values.count - 1] : 0;
    }
    return fill_tallies(reader, distribution) && check_measures(&reader->base, &entry->measures);
}

static bool is_metric_of(const struct metric *metric, const struct series_entry *entry) {
    return metric && metric->name == entry->metric && metric->unit == entry->unit;
}

/* NULL if the profile has none with the entry's name and unit at its index. */
static const struct metric *find_metric(struct series_reader *reader, const struct series_entry *entry) {
    const struct profile *profile = reader->base.profile;
    if (entry->metric_index != ANY_METRIC) {
        const struct metric *metric =
            entry->metric_index < profile->metrics.count ? profile->metrics.items[entry->metric_index] : NULL;
        return is_metric_of(metric, entry) ? metric : NULL;
    }
    if (!is_metric_of(reader->named, entry))
        reader->named = profile_find_metric(profile, entry->metric, entry->unit);
    return reader->named;
}

/* Moves the entry's measures into the profile. */
static bool place(struct field_reader *reader, struct series_entry *entry) {
    struct profile *profile = reader->profile;
    if (entry->path >= profile->paths.count)
        return field_fail(reader, "path %" PRIu64 " is not listed in \"paths\"", entry->path);
    const struct metric *metric = find_metric(READER(reader), entry);
    if (!metric)
        return field_fail(reader, "the metric %s is not listed in \"metrics\" with this unit", entry->metric);
    size_t known = profile->series.count;
    struct series *series = profile_series(profile, entry->labels, profile->paths.items[entry->path], metric);
    if (!series)
        return field_allocated(reader, false);
    if (profile->series.count == known)
        return field_fail(reader, "a series of %s is listed twice", series->path->name);
    series->failed = entry->failed;
    series->overlaps = entry->outside_total && !entry->failed;
    series->pooled = entry->pooled;
    series->chain = entry->chain;
    series->slowest = entry->slowest;
    series->measures = entry->measures;
    entry->measures = (struct measures){0};
    return true;
}

bool series_read(struct field_reader *base, void *unused) {
    (void)unused;
    struct series_reader *reader = READER(base);
    struct series_entry entry = {.metric_index = ANY_METRIC, .measures.distribution = {.min = NAN, .max = NAN}};
    if (reader->named)
        entry.metric = reader->named->name, entry.unit = reader->named->unit;
    reader->values.count = reader->counts.count = 0;
    bool waits = base->profile->paths.count == 0 || base->profile->metrics.count == 0;
    bool good = field_object(base, series_fields, &entry) && fill_measures(reader, &entry) &&
                (waits ? field_allocated(base, ARRAY_PUSH(&reader->waiting, entry)) : place(base, &entry));
    if (!good)
        distribution_free(&entry.measures.distribution);
    return good;
}

bool series_place_waiting(struct series_reader *reader) {
    bool good = true;
    for (size_t index = 0; good && index < reader->waiting.count; index++)
        good = place(&reader->base, &reader->waiting.items[index]);
    return good;
}

void series_reader_free(struct series_reader *reader) {
    for (size_t index = 0; index < reader->waiting.count; index++)
        distribution_free(&reader->waiting.items[index].measures.distribution);
    free(reader->waiting.items);
    free(reader->labels.items);
    free(reader->values.items);
    free(reader->counts.items);
    json_close(&reader->base.json);
}
