#include "profile/intern.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LABELS_FEW = 16 };

struct label_key_place {
    const char *key;
    size_t index; /* in profile.label_keys */
};

static bool label_key_matches(const void *item, const void *key) {
    return ((const struct label_key_place *)item)->key == key;
}

/* Finds or makes the place of an interned key. */
static const struct label_key_place *label_key_place(struct profile *profile, const char *key) {
    uint64_t hash = intern_hash(key, NULL, NULL);
    struct label_key_place wanted = {key, profile->label_keys.count};
    struct label_key_place *place = hash_set_find(&profile->label_key_index, hash, label_key_matches, key);
    if (!place && ARRAY_RESERVE(&profile->label_keys, profile->label_keys.count + 1) &&
        (place = intern_add(profile, &profile->label_key_index, hash, &wanted, sizeof wanted)))
        profile->label_keys.items[profile->label_keys.count++] = (struct label_key){.key = key};
    return place;
}

static bool label_set_matches(const void *item, const void *key) {
    const struct label_set *labels = item, *wanted = key;
    return labels->count == wanted->count &&
           memcmp(labels->items, wanted->items, wanted->count * sizeof *wanted->items) == 0;
}

/* Puts a label in its place in a set that has room for it. */
static bool label_set_put(struct profile *profile, struct label_set *set, struct label label) {
    if (!label.key || !label.value || !intern_string(profile, &label.key) || !intern_string(profile, &label.value))
        return false;
    const struct label_key_place *place = label_key_place(profile, label.key), *other;
    if (!place)
        return false;
    size_t at = set->count;
    while (at > 0 && (other = label_key_place(profile, set->items[at - 1].key)) && other->index >= place->index)
        at--;
    if (at == set->count || set->items[at].key != label.key)
        memmove(&set->items[at + 1], &set->items[at], (set->count++ - at) * sizeof label);
    set->items[at] = label;
    return true;
}

static const struct label_set *label_set_intern(struct profile *profile, struct label_set *wanted) {
    size_t size = wanted->count * sizeof *wanted->items;
    uint64_t hash = hash_bytes(wanted->items, size);
    wanted->index = profile->label_sets.count;
    struct label_set *set = hash_set_find(&profile->label_set_index, hash, label_set_matches, wanted);
    if (!set && ARRAY_RESERVE(&profile->label_sets, profile->label_sets.count + 1) &&
        (set = intern_add(profile, &profile->label_set_index, hash, wanted, sizeof *wanted + size)))
        profile->label_sets.items[profile->label_sets.count++] = set;
    return set;
}

const struct label_set *profile_labels(struct profile *profile, const struct label_set *base,
                                       const struct label *labels, size_t count) {
    union {
        struct label_set set;
        char room[sizeof(struct label_set) + LABELS_FEW * sizeof(struct label)];
    } few;
    size_t inherited = base ? base->count : 0, most = inherited + count;
    struct label_set *wanted = most <= LABELS_FEW ? &few.set : malloc(sizeof *wanted + most * sizeof *labels);
    if (!wanted)
        return NULL;
    *wanted = (struct label_set){0};
    bool whole = true;
    for (size_t index = 0; whole && index < most; index++)
        whole = label_set_put(profile, wanted, index < inherited ? base->items[index] : labels[index - inherited]);
    const struct label_set *set = whole ? label_set_intern(profile, wanted) : NULL;
    if (wanted != &few.set)
        free(wanted);
    return set;
}

const struct label_set *profile_labels_without(struct profile *profile, const struct label_set *labels,
                                               const char *const *keys, size_t key_count) {
    struct label *kept = calloc(labels->count + 1, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; kept && i < labels->count; i++) {
        bool is_dropped = false;
        for (size_t k = 0; k < key_count; k++)
            is_dropped |= strcmp(labels->items[i].key, keys[k]) == 0;
        if (!is_dropped)
            kept[count++] = labels->items[i];
    }
    const struct label_set *rest = kept ? profile_labels(profile, NULL, kept, count) : NULL;
    free(kept);
    return rest;
}

static bool label_matches(const void *item, const void *key) {
    return memcmp(item, key, sizeof(struct label)) == 0;
}

int profile_order_label(struct profile *profile, const char *key, const char *next_value) {
    struct label label = {key, next_value};
    if (!intern_string(profile, &label.key) || !intern_string(profile, &label.value))
        return -ENOMEM;
    const struct label_key_place *place = label_key_place(profile, label.key);
    if (!place)
        return -ENOMEM;
    uint64_t hash = intern_hash(label.key, label.value, NULL);
    if (!label.value || hash_set_find(&profile->label_order_index, hash, label_matches, &label))
        return 0;
    struct label_key *entry = &profile->label_keys.items[place->index];
    if (!ARRAY_RESERVE(&entry->order, entry->order.count + 1) ||
        !intern_add(profile, &profile->label_order_index, hash, &label, sizeof label))
        return -ENOMEM;
    entry->order.items[entry->order.count++] = label.value;
    return 0;
}

int profile_import_label_key(struct profile *profile, const struct label_key *foreign) {
    const char *key = foreign->key;
    const struct label_key_place *place = intern_string(profile, &key) ? label_key_place(profile, key) : NULL;
    if (!place)
        return -ENOMEM;
    profile->label_keys.items[place->index].counts_threads |= foreign->counts_threads;
    int status = 0;
    for (size_t value = 0; status == 0 && value < foreign->order.count; value++)
        status = profile_order_label(profile, key, foreign->order.items[value]);
    return status;
}

void profile_name_thread_counts(struct profile *profile) {
    for (size_t index = 0; index < profile->label_keys.count; index++) {
        struct label_key *key = &profile->label_keys.items[index];
        key->counts_threads |= !label_is_automatic(key->key) && name_says_threads(key->key);
    }
}

const char *label_set_value(const struct label_set *labels, const char *key) {
    for (size_t index = 0; index < labels->count; index++)
        if (labels->items[index].key == key || strcmp(labels->items[index].key, key) == 0)
            return labels->items[index].value;
    return NULL;
}

const char *label_set_shown(const struct label_set *labels, const char *key) {
    return labels->run_name && strcmp(key, "run") == 0 ? labels->run_name : label_set_value(labels, key);
}

bool label_says_rate(const struct label *label) {
    return strncasecmp(label->key, "unit", 4) == 0 && name_says_rate(label->value);
}

bool profile_label_counts_threads(const struct profile *profile, const char *key) {
    for (size_t index = 0; index < profile->label_keys.count; index++)
        if (strcmp(profile->label_keys.items[index].key, key) == 0)
            return profile->label_keys.items[index].counts_threads;
    return false;
}

bool label_is_automatic(const char *key) {
    static const char *const automatic[] = {"thread", "pid", "rank", "run", "file"};
    for (size_t index = 0; index < COUNT_OF(automatic); index++)
        if (strcmp(key, automatic[index]) == 0)
            return true;
    return false;
}

const char *label_set_automatic(const struct label_set *labels, const struct run *run, const char *key) {
    return run_owns_label(run, key) ? NULL : label_set_value(labels, key);
}
