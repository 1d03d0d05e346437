/* --across: who took part in each path of a run, and so who did nothing in a row. */
#include "query/table_state.h"

#include "profile/intern.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A deep tree has one for each series. Memory runs out long before a table has 2^32 sets of labels. */
struct team_entry {
    uint32_t labels;   /* the index of the member's */
    uint32_t presence; /* the bits of enum presence */
};

/* Those who took part in one path of one run. */
struct team {
    const struct label_set *labels;
    const struct path *path;
    uint64_t run;
    ARRAY(struct team_entry) entries;  /* once it is settled, sorted and one for each member */
    uint64_t below, only_itself, both; /* `both` have calls of the path as well as rows below it */
    bool has_pooled;
};

static bool team_matches(const void *item, const void *key) {
    return memcmp(item, key, offsetof(struct team, entries)) == 0;
}

static uint64_t team_hash(const struct team *team) {
    return hash_combine(hash_combine((uintptr_t)team->labels, (uintptr_t)team->path), team->run);
}

static struct team *team_find(const struct table *table, const struct label_set *labels, const struct path *path,
                              uint64_t run) {
    const struct team key = {labels, path, .run = run};
    return hash_set_find(&table->state->team_index, team_hash(&key), team_matches, &key);
}

int teams_note_presence(struct table *table, const struct label_set *labels, const struct path *path,
                        const struct table_member *member, enum presence presence) {
    struct team *team = team_find(table, labels, path, member->run);
    if (!team) {
        const struct team empty = {labels, path, .run = member->run};
        team = intern_add(&table->names, &table->state->team_index, team_hash(&empty), &empty, sizeof empty);
        if (!team || !ARRAY_PUSH(&table->state->teams, team))
            return -ENOMEM;
    }
    if (presence == PRESENT_POOLED) {
        team->has_pooled = true;
        return 0;
    }
    const struct team_entry entry = {(uint32_t)member->labels->index, presence};
    size_t count = team->entries.count;
    if (count == 0 || team->entries.items[count - 1].labels != entry.labels)
        return ARRAY_PUSH(&team->entries, entry) ? 0 : -ENOMEM;
    team->entries.items[count - 1].presence |= presence;
    return 0;
}

static int team_entries_compare(const void *left, const void *right) {
    return order_of(((const struct team_entry *)left)->labels, ((const struct team_entry *)right)->labels);
}

static void team_settle(struct team *team) {
    struct team_entry *entries = team->entries.items;
    array_sort(entries, team->entries.count, sizeof *entries, team_entries_compare);
    size_t count = team->entries.count > 0;
    for (size_t i = 1; i < team->entries.count; i++) {
        if (entries[i].labels == entries[count - 1].labels)
            entries[count - 1].presence |= entries[i].presence;
        else
            entries[count++] = entries[i];
    }
    team->entries.count = count;
    for (size_t i = 0; i < count; i++) {
        team->below += entries[i].presence != PRESENT_ITSELF;
        team->only_itself += entries[i].presence == PRESENT_ITSELF;
        team->both += entries[i].presence == (PRESENT_BELOW | PRESENT_ITSELF);
    }
}

void teams_settle(struct table *table) {
    for (size_t i = 0; i < table->state->teams.count; i++)
        team_settle(table->state->teams.items[i]);
}

/* 0 for one who is not in the team. */
static unsigned team_presence(const struct team *team, const struct table_member *member) {
    const struct team_entry key = {(uint32_t)member->labels->index, 0};
    const struct team_entry *entry =
        team->entries.count ? bsearch(&key, team->entries.items, team->entries.count, sizeof key, team_entries_compare)
                            : NULL;
    return entry ? entry->presence : 0;
}

/* Whether any of them has calls of the path itself, as one who only works under it has not. */
static bool team_has_caller(const struct team *team, const struct row_member *members, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (team_presence(team, members[i].who) & PRESENT_ITSELF)
            return true;
    return false;
}

/*
 * A thread that hands its zone to workers is not idle where only workers are in the row; one that is in the zone just
 * as they are, is. A region has only its team.
 */
uint64_t teams_count_idle(const struct table *table, struct row *row, const struct row_member *members, size_t count) {
    bool of_threads = strcmp(table->view->across, "thread") == 0;
    /* One thread notes a phase's CPU time for them all. */
    if (of_threads && (path_is_region(row->path) || row->metric->role == ROLE_CPU))
        return 0;
    const struct path *parent = of_threads ? row->path->parent : NULL;
    const struct team *team = team_find(table, row->labels, parent, members->who->run);
    if (!team || !row_adds_up(row) || !team_presence(team, members->who))
        return 0;
    row->parts->lacks_members |= team->has_pooled;
    bool has_callers = team->both && team_has_caller(team, members, count);
    uint64_t left_out = has_callers ? 0 : team->both;
    uint64_t size = team->below + (has_callers ? team->only_itself : 0) - left_out;
    /* Nor is a worker idle in the zone that it works under. */
    const struct team *own = team_find(table, row->labels, row->path, members->who->run);
    uint64_t busy = count + (own && row->metric->main ? own->below - own->both : 0);
    /* Nor is the thread that handed the zone out, in what only its workers counted. */
    uint64_t callers = own ? own->only_itself + own->both : 0;
    if (callers > left_out && of_threads && !row->metric->main && !team_has_caller(own, members, count))
        busy += callers - left_out;
    return size > busy ? size - busy : 0;
}

void teams_free(struct table_state *state) {
    for (size_t i = 0; i < state->teams.count; i++)
        free(state->teams.items[i]->entries.items);
    free(state->teams.items);
    hash_set_free(&state->team_index);
}
