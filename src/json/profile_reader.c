#include "json/profile_reader.h"

#include "base/options.h"
#include "json/series_reader.h"

#include <inttypes.h>
#include <stdlib.h>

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

static bool read_parent(struct field_reader *reader, void *path) {
    uint64_t index;
    if (!json_read_count(&reader->json, &index))
        return false;
    if (index >= reader->profile->paths.count)
        return field_fail(reader, "path %" PRIu64 " is not listed before its child", index);
    *(const struct path **)path = reader->profile->paths.items[index];
    return true;
}

static bool read_path(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"name", field_text, AT(path, name), FIELD_REQUIRED}, {"parent", read_parent, AT(path, parent), 0},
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
        {"job", field_text, AT(run, job), 0},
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

static bool has_our_format(const char *head, size_t length) {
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

/* A profile below other text must be refused as one, since its lines would also pass for JSON Lines. */
bool profile_recognise(const char *head, size_t length) {
    static const char later_start[] = "\n{\"format\":\"stint\",";
    return has_our_format(head, length) || (length > 0 && memmem(head, length, later_start, strlen(later_start)));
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
        {"series", series_read, 0, FIELD_LIST | FIELD_REQUIRED},
        {0},
    };
    struct profile read = {0};
    struct series_reader reader = {.base.profile = &read};
    struct json *json = &reader.base.json;
    json_open_stream(json, source, context);
    if (json_peek(json) != JSON_OBJECT)
        field_fail(&reader.base, "other text stands before the profile; remove it");
    if (field_object(&reader.base, fields, &reader) && series_place_waiting(&reader))
        json_expect_end(json);
    int status = json_report(json, name, error);
    if (status == 0 && (status = profile_leave_out_runs(&read, profile, name)) == 0)
        status = profile_absorb(profile, &read, NULL, 0);
    if (status < 0 && !json->failure)
        error_system(error, -status, "cannot merge %s", name);
    series_reader_free(&reader);
    profile_free(&read);
    return status;
}
