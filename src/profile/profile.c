/* Interning texts, paths, metrics and series. */
#include "profile/profile.h"

#include "profile/intern.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void profile_free(struct profile *profile) {
    for (size_t index = 0; index < profile->series.count; index++)
        distribution_free(&profile->series.items[index]->measures.distribution);
    for (size_t index = 0; index < profile->label_keys.count; index++)
        free(profile->label_keys.items[index].order.items);
    for (size_t index = profile->attachments.count; index-- > 0;)
        profile->attachments.items[index].release(profile->attachments.items[index].resource);
    void *arrays[] = {profile->series.items,     profile->paths.items,       profile->label_sets.items,
                      profile->label_keys.items, profile->metrics.items,     profile->runs.items,
                      profile->notes.items,      profile->attachments.items, profile->participants.items};
    for (size_t index = 0; index < COUNT_OF(arrays); index++)
        free(arrays[index]);
    struct hash_set *sets[] = {&profile->text_index,   &profile->path_index,      &profile->label_set_index,
                               &profile->metric_index, &profile->series_index,    &profile->run_index,
                               &profile->note_index,   &profile->label_key_index, &profile->label_order_index};
    for (size_t index = 0; index < COUNT_OF(sets); index++)
        hash_set_free(sets[index]);
    pool_free(&profile->pool);
    *profile = (struct profile){0};
}

void *intern_add(struct profile *profile, struct hash_set *index, uint64_t hash, const void *item, size_t size) {
    void *copy = pool_allocate(&profile->pool, size);
    return copy && hash_set_add(index, hash, copy) == 0 ? memcpy(copy, item, size) : NULL;
}

struct text_key {
    const char *bytes;
    size_t length;
};

static bool text_key_matches(const void *item, const void *key) {
    const struct text_key *wanted = key;
    return strnlen(item, wanted->length + 1) == wanted->length && memcmp(item, wanted->bytes, wanted->length) == 0;
}

static const char *profile_escaped_text(struct profile *profile, const char *bytes, size_t length) {
    struct text escaped = {0};
    for (size_t offset = 0, size; offset<length; offset += size> 0 ? size : 1) {
        uint32_t code;
        size = bytes[offset] ? utf8_decode(bytes + offset, length - offset, &code) : 0;
        if (size > 0)
            text_add_bytes(&escaped, bytes + offset, size);
        else
            text_printf(&escaped, "\\x%02x", (unsigned char)bytes[offset]);
    }
    const char *text = escaped.failure ? NULL : profile_text(profile, escaped.bytes, escaped.length);
    text_finish(&escaped);
    return text;
}

const char *profile_text(struct profile *profile, const char *bytes, size_t length) {
    struct text_key key = {length > 0 ? bytes : "", length};
    uint64_t hash = hash_bytes(key.bytes, length);
    char *text = hash_set_find(&profile->text_index, hash, text_key_matches, &key);
    if (text)
        return text;
    if (memchr(key.bytes, '\0', length) || !utf8_is_valid(key.bytes, length))
        return profile_escaped_text(profile, key.bytes, length);
    text = pool_copy_text(&profile->pool, key.bytes, length);
    return text && hash_set_add(&profile->text_index, hash, text) == 0 ? text : NULL;
}

bool intern_string(struct profile *profile, const char **string) {
    return !*string || (*string = profile_text(profile, *string, strlen(*string)));
}

static bool path_matches(const void *item, const void *key) {
    const struct path *path = item, *wanted = key;
    return path->parent == wanted->parent && path->name == wanted->name && path->detail == wanted->detail;
}

static const char *find_text(const struct profile *profile, const char *string) {
    struct text_key key = {string, strlen(string)};
    return hash_set_find(&profile->text_index, hash_bytes(string, key.length), text_key_matches, &key);
}

static const struct path *find_lent_path(const struct profile *lender, const struct path *like) {
    struct path wanted = {like->parent, find_text(lender, like->name),
                          .detail = like->detail ? find_text(lender, like->detail) : NULL};
    if (!wanted.name || (like->detail && !wanted.detail))
        return NULL;
    return hash_set_find(&lender->path_index, intern_hash(wanted.parent, wanted.name, wanted.detail), path_matches,
                         &wanted);
}

int profile_borrow_paths(struct profile *profile, const struct profile *lender) {
    if (!ARRAY_RESERVE(&profile->paths, lender->paths.count))
        return -ENOMEM;
    for (size_t index = 0; index < lender->paths.count; index++)
        profile->paths.items[profile->paths.count++] = lender->paths.items[index];
    profile->lender = lender;
    return 0;
}

const struct path *profile_path(struct profile *profile, const struct path *parent, const char *name,
                                const char *detail) {
    const struct path *lent = name && profile->lender
                                  ? find_lent_path(profile->lender, &(struct path){parent, name, .detail = detail})
                                  : NULL;
    if (lent)
        return lent;
    if (!name || !intern_string(profile, &name) || !intern_string(profile, &detail))
        return NULL;
    struct path wanted = {parent, name, detail, .depth = parent ? parent->depth + 1 : 1, .index = profile->paths.count};
    uint64_t hash = intern_hash(parent, name, detail);
    struct path *path = hash_set_find(&profile->path_index, hash, path_matches, &wanted);
    if (!path && ARRAY_RESERVE(&profile->paths, profile->paths.count + 1) &&
        (path = intern_add(profile, &profile->path_index, hash, &wanted, sizeof wanted)))
        profile->paths.items[profile->paths.count++] = path;
    return path;
}

int profile_set_position(struct profile *profile, const struct path *path, const struct path_position *position) {
    if (path && (path->position || !position || !position->file))
        return 0;
    struct path_position *copy = path ? pool_allocate(&profile->pool, sizeof *copy) : NULL;
    if (!copy)
        return -ENOMEM;
    *copy = *position;
    if (!intern_string(profile, &copy->file) || !intern_string(profile, &copy->full_name))
        return -ENOMEM;
    profile->paths.items[path->index]->position = copy;
    return 0;
}

int profile_set_state(struct profile *profile, const struct path *path, const struct path_state *state) {
    if (path && (path->state || !state))
        return 0;
    struct path_state *copy = path ? pool_allocate(&profile->pool, sizeof *copy) : NULL;
    if (!copy)
        return -ENOMEM;
    *copy = *state;
    if (!intern_string(profile, &copy->runtime))
        return -ENOMEM;
    profile->paths.items[path->index]->state = copy;
    return 0;
}

bool metrics_are_equal(const struct metric *one, const struct metric *other) {
    return metrics_are_comparable(one, other) && one->better == other->better && one->combine == other->combine &&
           one->each == other->each && one->figure == other->figure && one->role == other->role &&
           one->noun == other->noun && one->main == other->main && one->auxiliary == other->auxiliary &&
           one->rounded == other->rounded && one->derived == other->derived && one->exact == other->exact;
}

static bool metric_matches(const void *item, const void *key) {
    return metrics_are_equal(item, key);
}

static bool metric_is_named(const void *item, const void *key) {
    return metrics_are_comparable(item, key);
}

const struct metric *profile_metric(struct profile *profile, const struct metric *like) {
    struct metric wanted = *like;
    wanted.unit = like->unit ? like->unit : UNIT_NONE;
    wanted.index = profile->metrics.count;
    if (!wanted.name || !intern_string(profile, &wanted.name) || !intern_string(profile, &wanted.unit) ||
        !intern_string(profile, &wanted.noun))
        return NULL;
    uint64_t hash = intern_hash(wanted.name, wanted.unit, NULL);
    struct metric *metric = hash_set_find(&profile->metric_index, hash, metric_matches, &wanted);
    if (!metric && ARRAY_RESERVE(&profile->metrics, profile->metrics.count + 1) &&
        (metric = intern_add(profile, &profile->metric_index, hash, &wanted, sizeof wanted)))
        profile->metrics.items[profile->metrics.count++] = metric;
    return metric;
}

const struct metric *profile_find_metric(const struct profile *profile, const char *name, const char *unit) {
    const struct metric wanted = {.name = find_text(profile, name), .unit = find_text(profile, unit)};
    return hash_set_find(&profile->metric_index, intern_hash(wanted.name, wanted.unit, NULL), metric_is_named, &wanted);
}

static bool series_matches(const void *item, const void *key) {
    const struct series *series = item, *wanted = key;
    return series->labels == wanted->labels && series->path == wanted->path && series->metric == wanted->metric;
}

struct series *profile_find_series(const struct profile *profile, const struct label_set *labels,
                                   const struct path *path, const struct metric *metric) {
    struct series *first = path->first_series, wanted;
    if (!first || (first->labels == labels && first->metric == metric))
        return first;
    wanted.labels = labels, wanted.path = path, wanted.metric = metric;
    return hash_set_find(&profile->series_index, intern_hash(labels, path, metric), series_matches, &wanted);
}

static int index_series(struct profile *profile, struct series *series) {
    struct path *path = profile->paths.items[series->path->index];
    if (path->first_series)
        return hash_set_add(&profile->series_index, intern_hash(series->labels, path, series->metric), series);
    path->first_series = series;
    return 0;
}

struct series *profile_series(struct profile *profile, const struct label_set *labels, const struct path *path,
                              const struct metric *metric) {
    if (!labels || !path || !metric)
        return NULL;
    struct series *series = profile_find_series(profile, labels, path, metric);
    if (series || !ARRAY_RESERVE(&profile->series, profile->series.count + 1) ||
        !(series = pool_allocate(&profile->pool, sizeof *series)))
        return series;
    series->labels = labels, series->path = path, series->metric = metric;
    return index_series(profile, series) == 0 ? profile->series.items[profile->series.count++] = series : NULL;
}

int profile_index_series(struct profile *profile) {
    hash_set_free(&profile->series_index);
    for (size_t index = 0; index < profile->paths.count; index++)
        profile->paths.items[index]->first_series = NULL;
    for (size_t index = 0; index < profile->series.count; index++)
        if (index_series(profile, profile->series.items[index]) < 0)
            return -ENOMEM;
    return 0;
}

int profile_leave_out_runs(struct profile *profile, const struct profile *known, const char *name) {
    bool repeats = false;
    for (size_t index = 0; index < profile->runs.count; index++)
        repeats |= profile_find_run(known, profile->runs.items[index]->id) != NULL;
    if (!repeats)
        return 0;
    size_t count = profile->series.count;
    profile->series.count = 0;
    for (size_t index = 0; index < count; index++) {
        struct series *series = profile->series.items[index];
        if (profile_run_of(known, series->labels))
            distribution_free(&series->measures.distribution);
        else
            profile->series.items[profile->series.count++] = series;
    }
    count = profile->participants.count;
    profile->participants.count = 0;
    for (size_t index = 0; index < count; index++)
        if (!profile_run_of(known, profile->participants.items[index].labels))
            profile->participants.items[profile->participants.count++] = profile->participants.items[index];
    if (profile_index_series(profile) < 0)
        return -ENOMEM;
    return profile_note(profile, NOTE_WARNING, "%s repeats a run that was read before; it is counted once", name);
}

int profile_note(struct profile *profile, enum note_kind kind, const char *format, ...) {
    struct text words = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&words, format, arguments);
    va_end(arguments);
    const char *text = profile_text(profile, words.bytes, words.length);
    if (text_finish(&words) < 0 || !text || !ARRAY_RESERVE(&profile->notes, profile->notes.count + 1))
        return -ENOMEM;
    uint64_t hash = intern_hash(text, NULL, NULL);
    if (hash_set_find(&profile->note_index, hash, hash_is_key, text))
        return 0;
    if (hash_set_add(&profile->note_index, hash, (void *)text) < 0)
        return -ENOMEM;
    profile->notes.items[profile->notes.count++] = (struct note){kind, text};
    return 0;
}

int profile_attach(struct profile *profile, struct attachment attachment) {
    return ARRAY_PUSH(&profile->attachments, attachment) ? 0 : -ENOMEM;
}

void path_write_element(struct text *out, const struct path *path) {
    text_add(out, path->name);
    if (path->detail)
        text_printf(out, " (%s)", path->detail);
}

static void path_write_escaped(struct text *out, const char *name) {
    for (size_t plain; name[plain = strcspn(name, ";\\")]; name += plain + 1) {
        text_add_bytes(out, name, plain);
        text_add(out, name[plain] == ';' ? "\\;" : "\\\\");
    }
    text_add(out, name);
}

void path_write(struct text *out, const struct path *path) {
    if (path->parent) {
        path_write(out, path->parent);
        text_add_char(out, ';');
    }
    path_write_escaped(out, path->name);
    if (path->detail) {
        text_add(out, " (");
        path_write_escaped(out, path->detail);
        text_add_char(out, ')');
    }
}
