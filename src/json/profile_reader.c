#include "json/profile_reader.h"

#include "base/options.h"
#include "json/fields.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { SERIES_LABEL_LIMIT = 256 };

struct reader {
    struct field_reader base; /* first, so that a field's function can find the rest */
    struct profile profile;
    ARRAY(struct label) labels;
    ARRAY(double) values;
    ARRAY(uint64_t) counts;
};

#define READER(base) ((struct reader *)(base))
#define AT(type, member) offsetof(struct type, member)

static bool read_format(struct field_reader *reader, void *unused) {
    (void)unused;
    struct json_text format;
    return json_read_string(&reader->json, &format) &&
           (json_text_is(format, "stint") || field_fail(reader, "this is not a profile of stint's"));
}

static bool read_version(struct field_reader *reader, void *unused) {
    (void)unused;
    uint64_t version;
    if (json_read_count(&reader->json, &version) && version > PROFILE_FORMAT_VERSION)
        return field_fail(reader,
                          "this profile has format version %" PRIu64 ", from a newer stint; stint " STINT_VERSION
                          " reads up to version %d, so upgrade it",
                          version, PROFILE_FORMAT_VERSION);
    return version > 0 || field_fail(reader, "there is no format version 0");
}

static bool read_ordered_value(struct field_reader *reader, void *values) {
    const char *value;
    return field_text(reader, &value) && field_allocated(reader, ARRAY_PUSH((text_list *)values, value));
}

static bool read_label_key(struct field_reader *reader, void *unused) {
    (void)unused;
    struct entry {
        const char *key;
        text_list order;
    } entry = {0};
    static const struct field fields[] = {
        {"key", field_text, AT(entry, key), FIELD_REQUIRED},
        {"order", read_ordered_value, AT(entry, order), FIELD_LIST},
        {0},
    };
    bool good = field_object(reader, fields, &entry) &&
                field_allocated(reader, profile_order_label(reader->profile, entry.key, NULL) == 0);
    for (size_t index = 0; good && index < entry.order.count; index++)
        good = field_allocated(reader, profile_order_label(reader->profile, entry.key, entry.order.items[index]) == 0);
    free(entry.order.items);
    return good;
}

static bool read_better(struct field_reader *reader, void *better) {
    *(enum better *)better = (enum better)field_choice(reader, "neither|lower|higher");
    return !reader->json.failure;
}

static bool read_metric(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"name", field_text, AT(metric, name), FIELD_REQUIRED},
        {"unit", field_text, AT(metric, unit), FIELD_REQUIRED},
        {"better", read_better, AT(metric, better), FIELD_REQUIRED},
        {"main", field_flag, AT(metric, main), 0},
        {"auxiliary", field_flag, AT(metric, auxiliary), 0},
        {0},
    };
    struct metric metric = {0};
    return field_object(reader, fields, &metric) && field_allocated(reader, profile_metric(reader->profile, &metric));
}

static bool read_note_kind(struct field_reader *reader, void *kind) {
    *(enum note_kind *)kind = (enum note_kind)field_choice(reader, "remark|warning");
    return !reader->json.failure;
}

static bool read_note(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"kind", read_note_kind, AT(note, kind), FIELD_REQUIRED},
        {"text", field_text, AT(note, text), FIELD_REQUIRED},
        {0},
    };
    struct note note = {0};
    return field_object(reader, fields, &note) &&
           field_allocated(reader, profile_note(reader->profile, note.kind, "%s", note.text) == 0);
}

static bool read_path_index(struct field_reader *reader, void *path) {
    uint64_t index;
    if (!json_read_count(&reader->json, &index))
        return false;
    if (index >= reader->profile->paths.count)
        return field_fail(reader, "path %" PRIu64 " is not listed in \"paths\" before this place", index);
    *(const struct path **)path = reader->profile->paths.items[index];
    return true;
}

static bool read_path(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"name", field_text, AT(path, name), FIELD_REQUIRED}, {"parent", read_path_index, AT(path, parent), 0},
        {"detail", field_text, AT(path, detail), 0},          {"file", field_text, AT(path, file), 0},
        {"line", field_small_count, AT(path, line), 0},       {0},
    };
    struct path entry = {0};
    if (!field_object(reader, fields, &entry))
        return false;
    if (entry.parent && entry.parent->depth >= PATH_DEPTH_LIMIT)
        return field_fail(reader, "a path is deeper than the limit of %d names", PATH_DEPTH_LIMIT);
    size_t index = reader->profile->paths.count;
    const struct path *path = profile_path(reader->profile, entry.parent, entry.name, entry.detail);
    return field_allocated(reader, profile_set_position(reader->profile, path, entry.file, entry.line) == 0) &&
           (path->index == index || field_fail(reader, "this path is listed twice"));
}

static bool read_run(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"id", field_text, AT(run, id), FIELD_REQUIRED},
        {"source", field_text, AT(run, source), 0},
        {"program", field_text, AT(run, program), 0},
        {"arguments", field_text, AT(run, arguments), 0},
        {"failure", field_text, AT(run, failure), 0},
        {"host", field_text, AT(run, host), 0},
        {"cpu", field_text, AT(run, cpu), 0},
        {"cores", field_small_count, AT(run, cores), 0},
        {"date", field_text, AT(run, date), 0},
        {"clock", field_text, AT(run, clock), 0},
        {"cycle_kind", field_text, AT(run, cycle_kind), 0},
        {"cycle_ns", field_amount, AT(run, cycle_ns), 0},
        {"zone_cost_ns", field_amount, AT(run, zone_cost_ns), 0},
        {0},
    };
    struct run run = {0};
    return field_object(reader, fields, &run) &&
           (!profile_find_run(reader->profile, run.id) || field_fail(reader, "the run %s is listed twice", run.id)) &&
           field_allocated(reader, profile_import_run(reader->profile, &run));
}

static bool read_labels(struct field_reader *base, void *set) {
    struct reader *reader = READER(base);
    struct json_text key;
    reader->labels.count = 0;
    for (json_enter_object(&base->json); json_next_member(&base->json, &key);) {
        struct label label = {profile_text(base->profile, key.bytes, key.length), NULL};
        if (reader->labels.count == SERIES_LABEL_LIMIT)
            return field_fail(base, "a series has more than the limit of %d labels", SERIES_LABEL_LIMIT);
        if (field_text(base, &label.value))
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
        {0},
    };
    return field_object(reader, fields, moments);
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

struct series_entry {
    struct series series;
    struct metric metric;
    bool estimated, totals_only;
};

#define MEASURE(member) AT(series_entry, series.measures.member)

static const struct field series_fields[] = {
    {"name", field_ignore, 0, 0},
    {"path", read_path_index, AT(series_entry, series.path), FIELD_REQUIRED},
    {"labels", read_labels, AT(series_entry, series.labels), FIELD_REQUIRED},
    {"metric", field_text, AT(series_entry, metric.name), FIELD_REQUIRED},
    {"unit", field_text, AT(series_entry, metric.unit), FIELD_REQUIRED},
    {"outside_total", field_flag, AT(series_entry, series.outside_total), 0},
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
    {"nested", read_sum, MEASURE(nested.high), 0},
    {"nested_low", field_number, MEASURE(nested.low), 0},
    {"items", read_sum, MEASURE(items.high), 0},
    {"items_low", field_number, MEASURE(items.low), 0},
    {"open", field_count, MEASURE(open), 0},
    {0},
};

static bool fill_tallies(struct reader *reader, struct distribution *distribution) {
    size_t count = reader->values.count;
    if (reader->counts.count > 0 && reader->counts.count != count)
        return field_fail(&reader->base, "\"counts\" and \"values\" differ in length");
    if (!field_allocated(&reader->base, ARRAY_RESERVE(&distribution->tallies, count)))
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
    distribution->settled = distribution->tallies.count = count;
    return (fits && samples == (distribution->flags & TOTALS_ONLY ? 0 : distribution->moments.count)) ||
           field_fail(&reader->base, "the counts of \"values\" do not add up to \"count\"");
}

/* The tolerance lets a script that writes profiles add in plain doubles. */
static bool agrees(double given, double computed, double scale) {
    return !(fabs(given - computed) > 1e-9 * scale);
}

/* Where the values are the samples themselves, they give every other figure, and so betray damage to either. */
static const char *find_contradiction(const struct distribution *distribution) {
    if (distribution->moments.count == 0 || distribution->flags & (ESTIMATED_SUM | TOTALS_ONLY))
        return NULL;
    if (!(distribution->min <= distribution->max))
        return "\"min\" and \"max\" are missing or out of order";
    if (distribution->flags)
        return NULL;
    const struct tally *tallies = distribution->tallies.items, *last = &tallies[distribution->tallies.count - 1];
    double sum = 0, magnitude = 0, squares = 0;
    for (const struct tally *tally = tallies; tally <= last; tally++) {
        double part = tally->value * (double)tally->count;
        sum += part;
        magnitude += fabs(part);
        squares += part * tally->value;
    }
    if (!agrees(distribution->min, tallies->value, fabs(tallies->value)) ||
        !agrees(distribution->max, last->value, fabs(last->value)))
        return "\"min\" or \"max\" disagrees with \"values\"";
    if (!agrees(distribution->moments.sum.high, sum, magnitude) ||
        !agrees(distribution->moments.squares.high, squares, squares + 1e-290))
        return "\"sum\" or \"squares\" disagrees with \"values\"";
    return NULL;
}

static bool is_wide(struct wide number) {
    return number.low == 0 || fabs(number.low) <= 0x1p-50 * fabs(number.high);
}

static bool check_measures(struct field_reader *reader, const struct measures *measures) {
    const struct moments *all = &measures->distribution.moments, *first = &measures->first;
    const char *contradiction = find_contradiction(&measures->distribution);
    if (contradiction)
        return field_fail(reader, "%s", contradiction);
    if (first->count > all->count)
        return field_fail(reader, "\"first\" counts more samples than the series has");
    return (is_wide(all->sum) && is_wide(all->squares) && is_wide(first->sum) && is_wide(first->squares) &&
            is_wide(measures->nested) && is_wide(measures->items)) ||
           field_fail(reader, "a member that ends in _low is too large for what it refines");
}

static bool read_series(struct field_reader *base, void *unused) {
    (void)unused;
    struct reader *reader = READER(base);
    struct series_entry entry = {.series.measures.distribution = {.min = NAN, .max = NAN}};
    reader->values.count = reader->counts.count = 0;
    if (!field_object(base, series_fields, &entry))
        return false;
    struct distribution *distribution = &entry.series.measures.distribution;
    if (entry.estimated != (distribution->flags != 0))
        return field_fail(base, "\"estimated\" disagrees with \"estimates\"");
    distribution->flags |= entry.totals_only ? TOTALS_ONLY : 0;
    if (distribution->moments.count == 0 || distribution->flags & (ESTIMATED_SUM | TOTALS_ONLY)) {
        distribution->min = reader->values.count > 0 ? reader->values.items[0] : 0;
        distribution->max = reader->values.count > 0 ? reader->values.items[reader->values.count - 1] : 0;
    }
    size_t metrics = base->profile->metrics.count, known = base->profile->series.count;
    const struct metric *metric = profile_metric(base->profile, &entry.metric);
    struct series *series = profile_series(base->profile, entry.series.labels, entry.series.path, metric);
    if (!series)
        return field_allocated(base, false);
    if (base->profile->metrics.count > metrics)
        return field_fail(base, "the metric %s is not listed in \"metrics\" before this place", metric->name);
    if (base->profile->series.count == known)
        return field_fail(base, "this series is listed twice");
    series->measures = entry.series.measures;
    series->outside_total = entry.series.outside_total;
    return fill_tallies(reader, &series->measures.distribution) && check_measures(base, &series->measures);
}

bool profile_recognise(const char *head, size_t length) {
    struct json json;
    struct json_text key, value;
    bool ours = false;
    json_open(&json, head, length);
    for (json_enter_object(&json); !ours && json_next_member(&json, &key);)
        if (json_text_is(key, "format"))
            ours = json_read_string(&json, &value) && json_text_is(value, "stint");
        else
            json_skip(&json);
    json_close(&json);
    return ours;
}

int profile_read(struct profile *profile, const char *name, json_source *source, void *context, struct error *error) {
    static const struct field fields[] = {
        {"format", read_format, 0, FIELD_REQUIRED},
        {"version", read_version, 0, FIELD_REQUIRED},
        {"labels", read_label_key, 0, FIELD_LIST},
        {"metrics", read_metric, 0, FIELD_LIST},
        {"notes", read_note, 0, FIELD_LIST},
        {"paths", read_path, 0, FIELD_LIST},
        {"runs", read_run, 0, FIELD_LIST},
        {"series", read_series, 0, FIELD_LIST | FIELD_REQUIRED},
        {0},
    };
    struct reader reader = {.base.profile = &reader.profile};
    json_open_stream(&reader.base.json, source, context);
    if (field_object(&reader.base, fields, &reader))
        json_expect_end(&reader.base.json);
    int status = json_report(&reader.base.json, name, error);
    if (status == 0 && (status = profile_leave_out_runs(&reader.profile, profile, name)) == 0)
        status = profile_absorb(profile, &reader.profile, NULL, 0);
    if (status < 0 && !reader.base.json.failure)
        error_system(error, -status, "cannot merge %s", name);
    json_close(&reader.base.json);
    profile_free(&reader.profile);
    free(reader.labels.items);
    free(reader.values.items);
    free(reader.counts.items);
    return status;
}
