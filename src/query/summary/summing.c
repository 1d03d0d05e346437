#include "query/summary/summing.h"

#include "query/table_state.h"

static bool has_key(const void *item, const void *key) {
    const struct summing_key *one = item, *other = key;
    return one->owner == other->owner && one->subject == other->subject;
}

void *summing_entry(struct summing *summing, struct hash_set *set, struct pool *pool, struct summing_key key,
                    size_t size) {
    uint64_t hash = hash_combine(key.owner, (uintptr_t)key.subject);
    struct summing_key *entry = hash_set_find(set, hash, has_key, &key);
    if (!entry && (entry = pool_allocate(pool, size))) {
        *entry = key;
        entry = hash_set_add(set, hash, entry) == 0 ? entry : NULL;
    }
    summing->failed |= !entry;
    return entry;
}

uint64_t summing_process(const struct label_set *labels) {
    uint64_t hash = 0;
    for (size_t i = 0; i < labels->count; i++)
        if (strcmp(labels->items[i].key, "thread") != 0)
            hash = hash_combine(hash_combine(hash, (uintptr_t)labels->items[i].key), (uintptr_t)labels->items[i].value);
    return hash;
}

const char *summing_text(struct summing *summing, const char *text) {
    const char *kept = text ? profile_text(&summing->summary->names, text, strlen(text)) : NULL;
    summing->failed |= text && !kept;
    return kept;
}

static const char *title_of(struct summing *summing, const struct label_set *labels, bool has_runtime,
                            bool joins_ranks) {
    struct text words = {0};
    const struct run *run = profile_run_of(summing->profile, labels);
    bool is_in_parts = summing->profile == &summing->summary->parts || (run && run->whole);
    for (const struct label *label = labels->items; label < labels->items + labels->count; label++) {
        bool is_kept = view_keeps_label(summing->view, run, label->key);
        /* A runtime's states are about a whole process, and each rank has a runtime of its own. */
        if (has_runtime && strcmp(label->key, "thread") == 0)
            is_kept = false;
        if (joins_ranks && label_names_participants(label->key) && !run_owns_label(run, label->key))
            continue;
        /* Rows name the parts of such a run, and none has the id of the whole. */
        if (is_kept && is_in_parts && strcmp(label->key, "run") == 0)
            text_printf(&words, "%swhole runs", words.length ? ", " : "");
        else if (is_kept || (has_runtime && strcmp(label->key, "rank") == 0))
            text_printf(&words, "%s%s=%s", words.length ? ", " : "", label->key, label->value);
    }
    const char *title = summing_text(summing, text_string(&words));
    summing->failed |= text_finish(&words) < 0;
    return title;
}

struct summary_case *summing_case(struct summing *summing, const struct label_set *labels, const char *runtime,
                                  bool joins_ranks) {
    const char *title = title_of(summing, labels, runtime != NULL, joins_ranks);
    runtime = summing_text(summing, runtime);
    struct summary *summary = summing->summary;
    struct {
        struct summing_key key;
        struct summary_case sums;
    } *entry = summing_entry(summing, &summary->index, &summary->names.pool,
                             (struct summing_key){(uintptr_t)runtime * 2 + joins_ranks, title}, sizeof *entry);
    if (entry && !entry->sums.title) {
        entry->sums.title = title;
        entry->sums.runtime = runtime;
        summing->failed |= !ARRAY_PUSH(&summary->cases, &entry->sums);
    }
    return summing->failed ? NULL : &entry->sums;
}

struct summary_construct *summing_construct(struct summing *summing, struct summary_case *sums,
                                            const struct path *path) {
    struct profile *names = &summing->summary->names;
    const struct path *element = profile_path(names, NULL, path->name, path->detail);
    /* Waiting for a lock and holding it have two names, and the lock goes by the second. */
    const struct path *key =
        path_construct(path) == CONSTRUCT_LOCK ? profile_path(names, NULL, "", path->detail) : element;
    summing->failed |= !key || profile_describe_like(names, element, path) < 0;
    if (summing->failed)
        return NULL;
    struct {
        struct summing_key key;
        struct summary_construct sums;
    } *entry = summing_entry(summing, &summing->summary->index, &names->pool,
                             (struct summing_key){(uintptr_t)sums, key}, sizeof *entry);
    if (entry && !entry->sums.element) {
        entry->sums.element = element;
        summing->failed |= !ARRAY_PUSH(&sums->constructs, &entry->sums);
    }
    if (entry && path->state->category == CATEGORY_WORK)
        entry->sums.element = element;
    return summing->failed ? NULL : &entry->sums;
}
