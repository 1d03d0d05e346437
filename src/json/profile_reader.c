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

static bool read_version(struct field_reader *reader, void *is_version1) {
    uint64_t version = 0;
    if (json_read_count(&reader->json, &version) && version > PROFILE_FORMAT_VERSION)
        return field_fail(reader,
                          "this profile has format version %" PRIu64 ", from a newer stint; stint " STINT_VERSION
                          " reads up to version %d, so upgrade it",
                          version, PROFILE_FORMAT_VERSION);
    *(bool *)is_version1 = version == 1;
    return version > 0 || field_fail(reader, "there is no format version 0");
}

static bool read_ordered_value(struct field_reader *reader, void *values) {
    const char *value;
    return field_text(reader, &value) && field_allocated(reader, ARRAY_PUSH((text_list *)values, value));
}

static bool read_label_key(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"key", field_text, AT(label_key, key), FIELD_REQUIRED},
        {"counts_threads", field_flag, AT(label_key, counts_threads), 0},
        {"order", read_ordered_value, AT(label_key, order), FIELD_LIST},
        {.name = ""},
    };
    struct label_key key = {0};
    bool good = field_object(reader, fields, &key) &&
                field_allocated(reader, profile_import_label_key(reader->profile, &key) == 0);
    free(key.order.items);
    return good;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a tag
#define CHOICE_READER(type, words)                                      \
    static bool read_##type(struct field_reader *reader, void *place) { \
        *(enum type *)place = (enum type)field_choice(reader, words);   \
        return !reader->json.failure;                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)
CHOICE_READER(better, BETTER_WORDS)
CHOICE_READER(combination, COMBINE_WORDS)
CHOICE_READER(sample_kind, SAMPLE_WORDS)
CHOICE_READER(figure, FIGURE_WORDS)
CHOICE_READER(metric_role, ROLE_WORDS)
CHOICE_READER(category, CATEGORY_WORDS)
CHOICE_READER(construct, CONSTRUCT_WORDS)
CHOICE_READER(note_kind, "remark|warning")

static bool read_metric(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"name", field_text, AT(metric, name), FIELD_REQUIRED},
        {"unit", field_text, AT(metric, unit), FIELD_REQUIRED},
        {"better", read_better, AT(metric, better), FIELD_REQUIRED},
        {"combine", read_combination, AT(metric, combine), 0},
        {"each", read_sample_kind, AT(metric, each), 0},
        {"figure", read_figure, AT(metric, figure), 0},
        {"role", read_metric_role, AT(metric, role), 0},
        {"noun", field_text, AT(metric, noun), 0},
        {"main", field_flag, AT(metric, main), 0},
        {"auxiliary", field_flag, AT(metric, auxiliary), 0},
        {"rounded", field_flag, AT(metric, rounded), 0},
        {"derived", field_flag, AT(metric, derived), 0},
        {"exact", field_flag, AT(metric, exact), 0},
        {.name = ""},
    };
    struct metric metric = {0};
    return field_object(reader, fields, &metric) && field_allocated(reader, profile_metric(reader->profile, &metric));
}

static bool read_note(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"kind", read_note_kind, AT(note, kind), FIELD_REQUIRED},
        {"text", field_text, AT(note, text), FIELD_REQUIRED},
        {.name = ""},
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

struct path_entry {
    struct path path;
    struct path_state state;
    struct path_position position;
};

static bool read_state(struct field_reader *reader, void *place) {
    struct path_entry *entry = place;
    entry->path.state = &entry->state;
    return read_category(reader, &entry->state.category);
}

static bool read_path(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"name", field_text, AT(path_entry, path.name), FIELD_REQUIRED},
        {"parent", read_parent, AT(path_entry, path.parent), 0},
        {"detail", field_text, AT(path_entry, path.detail), 0},
        {"file", field_text, AT(path_entry, position.file), 0},
        {"line", field_small_count, AT(path_entry, position.line), 0},
        {"full_name", field_text, AT(path_entry, position.full_name), 0},
        {"category", read_state, 0, 0},
        {"construct", read_construct, AT(path_entry, state.construct), 0},
        {"runtime", field_text, AT(path_entry, state.runtime), 0},
        {.name = ""},
    };
    struct path_entry entry = {.path.position = &entry.position};
    const struct path *given = &entry.path;
    if (!field_object(reader, fields, &entry))
        return false;
    if (given->parent && given->parent->depth >= PATH_DEPTH_LIMIT)
        return field_fail(reader, "a path is deeper than the limit of %d names", PATH_DEPTH_LIMIT);
    size_t index = reader->profile->paths.count;
    const struct path *path = profile_path(reader->profile, given->parent, given->name, given->detail);
    return field_allocated(reader, profile_describe_like(reader->profile, path, given) == 0) &&
           (path->index == index || field_fail(reader, "this path is listed twice"));
}

static bool read_run_labels(struct field_reader *reader, void *place) {
    struct run *run = place;
    const struct label_set *labels;
    if (!labels_read(reader, &labels))
        return false;
    run->labels = labels->items;
    run->label_count = labels->count;
    return true;
}

static bool read_participant(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"labels", labels_read, AT(participant, labels), FIELD_REQUIRED},
        {"start", field_count, AT(participant, start_ns), 0},
        {"end", field_count, AT(participant, end_ns), 0},
        {.name = ""},
    };
    struct participant entry = {0};
    return field_object(reader, fields, &entry) &&
           (entry.start_ns <= entry.end_ns || field_fail(reader, "this participant ends before it starts")) &&
           field_allocated(reader, profile_add_participant(reader->profile, entry) == 0);
}

static bool read_run(struct field_reader *reader, void *unused) {
    (void)unused;
    static const struct field fields[] = {
        {"id", field_text, AT(run, id), FIELD_REQUIRED},
        {"whole", field_text, AT(run, whole), 0},
        {"source", field_text, AT(run, source), 0},
        {"program", field_text, AT(run, program), 0},
        {"arguments", field_text, AT(run, arguments), 0},
        {"failure", field_text, AT(run, failure), 0},
        {"unreached", field_text, AT(run, unreached), 0},
        {"job", field_text, AT(run, job), 0},
        {"host", field_text, AT(run, host), 0},
        {"cpu", field_text, AT(run, cpu), 0},
        {"cores", field_small_count, AT(run, cores), 0},
        {"date", field_text, AT(run, date), 0},
        {"clock", field_text, AT(run, clock), 0},
        {"cycle_kind", field_text, AT(run, cycle_kind), 0},
        {"cycle_ns", field_amount, AT(run, cycle_ns), 0},
        {"zone_cost_ns", field_amount, AT(run, zone_cost_ns), 0},
        {"elapsed_ns", field_amount, AT(run, elapsed_ns), 0},
        {"interval_ns", field_amount, AT(run, interval_ns), 0},
        {"busy_ns", field_amount, AT(run, busy_ns), 0},
        {"cpu_wait_ns", field_amount, AT(run, cpu_wait_ns), 0},
        {"unread_lines", field_count, AT(run, unread_lines), 0},
        {"sweep", field_text, AT(run, sweep.id), 0},
        {"cell", field_count, AT(run, sweep.cell), 0},
        {"sweep_ns", field_amount, AT(run, sweep.spent_ns), 0},
        {"ends_cell", field_flag, AT(run, sweep.ends_cell), 0},
        {"labels", read_run_labels, 0, 0},
        {.name = ""},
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

static bool read_document(struct series_reader *reader) {
    static const struct field fields[] = {
        {"format", read_format, 0, FIELD_REQUIRED},
        {"version", read_version, AT(series_reader, is_version1), FIELD_REQUIRED},
        {"journal", field_flag, AT(series_reader, is_journal), 0},
        {"labels", read_label_key, 0, FIELD_LIST},
        {"metrics", read_metric, 0, FIELD_LIST},
        {"notes", read_note, 0, FIELD_LIST},
        {"paths", read_path, 0, FIELD_LIST},
        {"runs", read_run, 0, FIELD_LIST},
        {"participants", read_participant, 0, FIELD_LIST},
        {"series", series_read, 0, FIELD_LIST | FIELD_REQUIRED},
        {.name = ""},
    };
    return field_object(&reader->base, fields, reader) && series_place_waiting(reader);
}

/* Adds the documents after a journal's first. A kill may have cut the last one short, and a crash left anything. */
static int read_journal(struct series_reader *first, const char *name, struct error *error) {
    struct json *json = &first->base.json;
    struct profile *whole = first->base.profile;
    int status = 0;
    while (status == 0 && !json->failure && !json_at_end(json)) {
        struct profile part = {0};
        struct series_reader reader = {.base = {.json = *json, .profile = &part}};
        if (!read_document(&reader))
            json_report(&reader.base.json, name, error);
        else if ((status = profile_leave_out_runs(&part, whole, name)) == 0)
            status = profile_absorb(whole, &part, NULL, 0);
        *json = reader.base.json;
        reader.base.json = (struct json){0};
        series_reader_free(&reader);
        profile_free(&part);
    }
    if (status == 0 && json->failure && (!json->problem || json->failure == -ENOMEM))
        return json_report(json, name, error);
    if (status == 0 && json->failure && !json->cut_short)
        status = profile_note(whole, NOTE_WARNING, "%s; the runs from there on are left out", error->message);
    return status < 0 ? error_system(error, -status, "cannot merge %s", name) : 0;
}

int profile_read(struct profile *profile, const char *name, json_source *source, void *context, struct error *error) {
    struct profile read = {0};
    struct series_reader reader = {.base.profile = &read};
    struct json *json = &reader.base.json;
    json_open_stream(json, source, context);
    if (json_peek(json) != JSON_OBJECT)
        field_fail(&reader.base, "other text stands before the profile; remove it");
    if (read_document(&reader) && !reader.is_journal)
        json_expect_end(json);
    int status = json_report(json, name, error);
    if (status == 0 && reader.is_journal)
        status = read_journal(&reader, name, error);
    bool is_read = status == 0;
    if (status == 0 && reader.is_version1)
        status = version1_translate(&read);
    if (status == 0 && (status = profile_leave_out_runs(&read, profile, name)) == 0)
        status = profile_absorb(profile, &read, NULL, 0);
    if (status < 0 && is_read)
        error_system(error, -status, "cannot merge %s", name);
    series_reader_free(&reader);
    profile_free(&read);
    return status;
}
