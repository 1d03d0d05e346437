#include "profile/given_labels.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int given_labels_add(void *labels, const char *const *values, struct error *error) {
    struct given_labels *given = labels;
    size_t length = strcspn(values[0], "=,<>");
    if (length == 0 || values[0][length] != '=')
        return error_set(error, EINVAL, "'%s' is not like KEY=VALUE, with no comma, < or > in KEY", values[0]);
    if (length >= GIVEN_KEY_SIZE || given->count == GIVEN_LABEL_LIMIT)
        return error_set(error, E2BIG, "give at most %d labels, with keys of at most %d bytes", GIVEN_LABEL_LIMIT,
                         GIVEN_KEY_SIZE - 1);
    struct given_label label = {.value = values[0] + length + 1};
    memcpy(label.key, values[0], length);
    if (!*label.value)
        return error_set(error, EINVAL, "the value of %s is empty", label.key);
    if (label_is_automatic(label.key) || strcmp(label.key, "status") == 0 || strcmp(label.key, INTERVAL_LABEL) == 0)
        return error_set(error, EINVAL, "stint sets the label %s itself; choose another key", label.key);
    for (size_t i = 0; i < given->count; i++)
        if (strcmp(given->items[i].key, label.key) == 0)
            return error_set(error, EINVAL, "the label %s is given twice", label.key);
    given->items[given->count++] = label;
    return 0;
}

/* `label.KEY`, with the prefix as often as it takes to be new. NULL when memory is short. */
static const char *given_spare_key(struct profile *profile, const char *key) {
    struct text spare = {0};
    text_printf(&spare, "label.%s", key);
    key = profile_text(profile, text_string(&spare), spare.length);
    if (text_finish(&spare) < 0 || !key)
        return NULL;
    for (size_t i = 0; i < profile->label_keys.count; i++)
        if (profile->label_keys.items[i].key == key)
            return given_spare_key(profile, key);
    return key;
}

/* `added` has `count` labels, and room for as many more. `spares` has a spare key for each. */
static bool given_label_series(struct profile *profile, struct label *added, const char *const *spares, size_t count) {
    size_t set_count = profile->label_sets.count;
    const struct label_set **sets = calloc(set_count + 1, sizeof *sets);
    bool whole = sets != NULL;
    for (size_t i = 0; whole && i < set_count; i++) {
        const struct label_set *old = profile->label_sets.items[i];
        size_t total = count;
        for (size_t k = 0; k < count; k++) {
            added[total] = (struct label){spares[k], label_set_value(old, added[k].key)};
            total += added[total].value != NULL;
        }
        whole = (sets[i] = profile_labels(profile, old, added, total));
    }
    for (size_t i = 0; whole && i < profile->series.count; i++)
        profile->series.items[i]->labels = sets[profile->series.items[i]->labels->index];
    for (size_t i = 0; whole && i < profile->participants.count; i++)
        profile->participants.items[i].labels = sets[profile->participants.items[i].labels->index];
    free(sets);
    return whole && profile_index_series(profile) == 0;
}

/* They replace the run's own values. */
static bool given_label_run(struct profile *profile, struct run *run, const struct label *added, size_t count) {
    const struct label *own = run->labels;
    size_t own_count = run->label_count;
    run->label_count = 0;
    return profile_label_run(profile, run, added, count) == 0 && profile_label_run(profile, run, own, own_count) == 0;
}

int given_labels_apply(const struct given_labels *labels, struct profile *profile, struct error *error) {
    if (labels->count == 0)
        return 0;
    struct label added[2 * GIVEN_LABEL_LIMIT];
    const char *spares[GIVEN_LABEL_LIMIT];
    bool whole = true;
    for (size_t i = 0; whole && i < labels->count; i++) {
        added[i] = (struct label){labels->items[i].key, labels->items[i].value};
        const struct label_key key = {added[i].key, .counts_threads = name_says_threads(added[i].key)};
        whole = (spares[i] = given_spare_key(profile, key.key)) && profile_import_label_key(profile, &key) == 0;
    }
    whole = whole && given_label_series(profile, added, spares, labels->count);
    for (size_t i = 0; whole && i < profile->runs.count; i++)
        whole = given_label_run(profile, profile->runs.items[i], added, labels->count);
    return whole ? 0 : error_no_memory(error);
}
