#include "scan/formats/gobench_metadata.h"

#include <stdlib.h>

enum { SETTING_LIMIT = 100 };

struct go_setting {
    const char *key;
    struct text value;
    bool differs;
    bool is_printed;     /* by a benchmark, so it is no setting anywhere in the file */
    bool may_be_printed; /* it came after the name of a benchmark whose result is yet to come */
    uint64_t last_hash;  /* of its value at the latest result; 0 for none */
};

struct go_unit {
    const char *name;
    enum better better;
    bool exact;
    const struct metric *metrics[2];
    /* as one figure among others, and as the main one */ /* NULL until a result has it */
};

/* NULL past the limit, or after a failure. */
static struct go_setting *find_setting(struct scan_file *file, struct go_metadata *metadata, struct span key) {
    for (size_t index = 0; index < metadata->settings.count; index++)
        if (span_is(key, metadata->settings.items[index].key))
            return &metadata->settings.items[index];
    if (metadata->settings.count == SETTING_LIMIT) {
        scan_note(file, NOTE_WARNING, "only its first %d configuration keys tell results apart", SETTING_LIMIT);
        return NULL;
    }
    struct go_setting setting = {scan_text(file, key), .differs = span_is(key, "pkg")};
    if (setting.key && ARRAY_PUSH(&metadata->settings, setting))
        return &metadata->settings.items[metadata->settings.count - 1];
    scan_fail(file, ENOMEM, "out of memory");
    return NULL;
}

int go_configure(struct scan_file *file, struct go_metadata *metadata, struct span key, struct span value) {
    struct go_setting *setting = find_setting(file, metadata, key);
    metadata->has_changed = true;
    return setting ? keep_span(file, &setting->value, value) : 0;
}

void go_suspect_key(struct scan_file *file, struct go_metadata *metadata, struct span key) {
    struct go_setting *setting = find_setting(file, metadata, key);
    if (setting)
        metadata->has_suspects = setting->may_be_printed = true;
}

void go_settle_suspects(struct go_metadata *metadata, bool are_printed) {
    for (size_t index = 0; metadata->has_suspects && index < metadata->settings.count; index++) {
        struct go_setting *setting = &metadata->settings.items[index];
        setting->is_printed |= are_printed && setting->may_be_printed;
        setting->may_be_printed = false;
        metadata->has_changed = true;
    }
    metadata->has_suspects = false;
}

const struct label_set *go_present_labels(struct scan_file *file, const struct go_metadata *metadata) {
    const struct label_set *labels = NULL;
    for (size_t index = 0; index < metadata->settings.count; index++) {
        const struct go_setting *setting = &metadata->settings.items[index];
        if (setting->differs && !setting->is_printed && setting->value.length)
            labels = scan_labels(file, labels, foreign_label_key(file, "config_", span_of(setting->key)),
                                 span_of_text(&setting->value));
    }
    return labels;
}

const struct label_set *go_labels(struct scan_file *file, struct go_metadata *metadata) {
    for (size_t index = 0; metadata->has_changed && index < metadata->settings.count; index++) {
        struct go_setting *setting = &metadata->settings.items[index];
        struct span value = span_of_text(&setting->value);
        uint64_t hash = value.length ? hash_bytes(value.bytes, value.length) : 0;
        setting->differs |= metadata->has_results && hash != setting->last_hash;
        setting->last_hash = hash;
    }
    if (metadata->has_changed)
        metadata->labels = go_present_labels(file, metadata);
    metadata->has_changed = false;
    metadata->has_results = true;
    return metadata->labels;
}

static bool unit_matches(const void *unit, const void *name) {
    return ((const struct go_unit *)unit)->name == name;
}

/* `name` is from scan_text. NULL after a failure. */
static struct go_unit *find_unit(struct scan_file *file, struct go_metadata *metadata, const char *name) {
    struct go_unit *unit = hash_set_find(&metadata->units, hash_pointer(name), unit_matches, name);
    if (unit || !name)
        return unit;
    if (!(unit = pool_allocate(&metadata->pool, sizeof *unit)) ||
        hash_set_add(&metadata->units, hash_pointer(name), unit) < 0) {
        scan_fail(file, ENOMEM, "out of memory");
        return NULL;
    }
    unit->name = name;
    unit->better = span_ends(span_of(name), "/op") ? BETTER_LOWER
                   : name_says_rate(name)          ? BETTER_HIGHER
                                                   : BETTER_NEITHER;
    return unit;
}

int go_declare_unit(struct scan_file *file, struct go_metadata *metadata, struct span words) {
    struct go_unit *unit = find_unit(file, metadata, scan_text(file, span_take_word(&words)));
    if (!unit)
        return -EINVAL;
    enum better before = unit->better;
    for (struct span word; (word = span_take_word(&words)).length;) {
        unit->better = span_is(word, "better=lower")    ? BETTER_LOWER
                       : span_is(word, "better=higher") ? BETTER_HIGHER
                                                        : unit->better;
        unit->exact |= span_is(word, "assume=exact");
    }
    if ((unit->metrics[false] || unit->metrics[true]) && unit->better != before)
        scan_note(file, NOTE_WARNING, "the Unit line for %.200s comes too late to count; move it up, or give --better",
                  unit->name);
    return 0;
}

const struct metric *go_metric(struct scan_file *file, struct go_metadata *metadata, const char *name, bool is_main) {
    struct go_unit *unit = find_unit(file, metadata, name);
    if (!unit || unit->metrics[is_main])
        return unit ? unit->metrics[is_main] : NULL;
    struct metric metric = metric_batch_time;
    if (strcmp(name, "ns/op") != 0)
        metric = (struct metric){name, strcmp(name, "B/op") == 0 ? UNIT_BYTES : UNIT_NONE, .each = SAMPLE_BATCH,
                                 .main = is_main};
    metric.better = unit->better;
    metric.rounded = !unit->exact && (metric.main || metric.unit[0]);
    return unit->metrics[is_main] = scan_metric(file, &metric);
}

void go_metadata_rewind(struct go_metadata *metadata) {
    for (size_t index = 0; index < metadata->settings.count; index++)
        text_clear(&metadata->settings.items[index].value);
    go_settle_suspects(metadata, false);
    metadata->has_results = false;
    metadata->has_changed = true;
}

void go_metadata_free(struct go_metadata *metadata) {
    for (size_t index = 0; index < metadata->settings.count; index++)
        text_finish(&metadata->settings.items[index].value);
    free(metadata->settings.items);
    hash_set_free(&metadata->units);
    pool_free(&metadata->pool);
}
