/* Labels that follow another one, as a computed parameter follows those that it is computed from. */
#include "query/inference/relation.h"

#include "query/table_state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Among the groups of rows that have both labels. */
struct following {
    const struct table *table;
    const char *leader, *follower;
    text_list fixed;  /* further labels, whose values are told apart too */
    uint64_t *hashes; /* room for one a group */
};

static int followers_order(const void *left, const void *right) {
    return order_of(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Values are interned. */
static uint64_t followers_hash(uint64_t hash, const struct label_set *labels, const char *key) {
    return key ? hash_combine(hash, hash_pointer(label_set_value(labels, key))) : hash;
}

/* How many combinations of values the fixed labels and these two have. Either may be NULL. */
static size_t followers_count(const struct following *following, const char *one, const char *other) {
    const struct table_state *state = following->table->state;
    size_t count = 0, distinct = 0;
    for (size_t i = 0; i < state->groups.count; i++) {
        const struct label_set *labels = state->groups.items[i]->labels;
        uint64_t hash = followers_hash(followers_hash(0, labels, one), labels, other);
        for (size_t k = 0; k < following->fixed.count; k++)
            hash = followers_hash(hash, labels, following->fixed.items[k]);
        if (label_set_value(labels, following->leader) && label_set_value(labels, following->follower))
            following->hashes[count++] = hash;
    }
    array_sort(following->hashes, count, sizeof *following->hashes, followers_order);
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || following->hashes[i] != following->hashes[i - 1];
    return distinct;
}

/* While the fixed labels stay the same. */
static bool followers_go_one_for_one(const struct following *following) {
    size_t both = followers_count(following, following->leader, following->follower);
    return both == followers_count(following, following->leader, NULL) &&
           both == followers_count(following, following->follower, NULL) &&
           both > followers_count(following, NULL, NULL);
}

/*
 * With n = b * p, b goes with p at a fixed n just as n does at a fixed b. The computed one has more values, so only
 * labels with fewer are held fixed. Returns 1, 0 or -ENOMEM.
 */
static int followers_test(struct following *following, const text_list *known) {
    const struct table *table = following->table;
    const struct following plain = {table, following->leader, following->follower, .hashes = following->hashes};
    size_t values = followers_count(&plain, plain.follower, NULL);
    if (values < 2)
        return 0;
    if (followers_go_one_for_one(&plain))
        return 1;
    if (!table_label_has_numbers(table, following->follower))
        return 0;
    /* A computed number may be rounded, and so the same for several numbers of ranks. A law must not pool such rows. */
    if (!table->view->model &&
        followers_count(&plain, plain.leader, plain.follower) == followers_count(&plain, plain.leader, NULL))
        return 1;
    following->fixed.count = 0;
    for (size_t i = 0; i < table->label_keys.count; i++) {
        const char *key = table->label_keys.items[i];
        if (strcmp(key, plain.leader) != 0 && !view_names(known, key) && followers_count(&plain, key, NULL) < values &&
            !ARRAY_PUSH(&following->fixed, key))
            return -ENOMEM;
    }
    return followers_go_one_for_one(following);
}

int table_find_followers(const struct table *table, const char *key, text_list *followers) {
    struct following following = {table, key, .hashes = calloc(table->state->groups.count + 1, sizeof(uint64_t))};
    int status = following.hashes ? 0 : -ENOMEM;
    /* Each that is found may uncover one that is computed from it. */
    for (size_t before = SIZE_MAX; !status && before != followers->count;) {
        before = followers->count;
        for (size_t i = 0; !status && i < table->label_keys.count; i++) {
            const char *other = following.follower = table->label_keys.items[i];
            if (strcmp(other, key) != 0 && !view_relates_by(table->view, other) && !view_names(followers, other) &&
                !view_names(&table->view->by, other) && (status = followers_test(&following, followers)) > 0)
                status = ARRAY_PUSH(followers, other) ? 0 : -ENOMEM;
        }
    }
    free(following.fixed.items);
    free(following.hashes);
    return status;
}
