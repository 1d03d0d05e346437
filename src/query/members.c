/* --across: each thread's, rank's or other member's part of a row in one run becomes one sample. */
#include "query/table_state.h"

#include "profile/intern.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With a member, how that one took part in a path. Without, how many did. */
struct team {
    const struct label_set *labels;
    const struct path *path;
    uint64_t run;
    const struct label_set *member;
    unsigned presence;
    uint64_t below, only_itself, both; /* `both` have calls of the path as well as rows below it */
};

static bool team_matches(const void *item, const void *key) {
    return memcmp(item, key, offsetof(struct team, presence)) == 0;
}

static uint64_t team_hash(const struct team *team) {
    return hash_combine(intern_hash(team->labels, team->path, team->member), team->run);
}

static struct team *team_find(const struct table *table, struct team key) {
    return hash_set_find(&table->state->teams, team_hash(&key), team_matches, &key);
}

static struct team *team_make(struct table *table, struct team key) {
    struct team *team = team_find(table, key);
    return team ? team : intern_add(&table->names, &table->state->teams, team_hash(&key), &key, sizeof key);
}

int members_note_presence(struct table *table, const struct label_set *labels, const struct path *path, uint64_t run,
                          const struct label_set *member, enum presence presence) {
    struct team *own = team_make(table, (struct team){labels, path, run, .member = member});
    if (!own || own->presence & presence)
        return own ? 0 : -ENOMEM;
    struct team *team = team_make(table, (struct team){labels, path, run, .member = NULL});
    if (!team)
        return -ENOMEM;
    team->only_itself -= own->presence == PRESENT_ITSELF;
    own->presence |= presence;
    team->only_itself += own->presence == PRESENT_ITSELF;
    team->below += presence == PRESENT_BELOW;
    team->both += own->presence == (PRESENT_BELOW | PRESENT_ITSELF);
    return 0;
}

bool label_names_participants(const char *label) {
    return strcmp(label, "thread") == 0 || strcmp(label, "pid") == 0 || strcmp(label, "rank") == 0;
}

/* Whether any of them has calls of the path itself, as one who only works under it has not. */
static bool members_call(const struct table *table, const struct row *row, const struct path *path,
                         const struct row_member *members, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct team *own =
            team_find(table, (struct team){row->labels, path, members->run, .member = members[i].labels});
        if (own && own->presence & PRESENT_ITSELF)
            return true;
    }
    return false;
}

/*
 * Those who could have had a part in the row and had none. A thread that hands its zone to workers is not one of
 * them where only workers are in the row; one that is in the zone just as they are, is. A region has only its team.
 */
static uint64_t members_count_idle(const struct table *table, const struct row *row, const struct row_member *members,
                                   size_t count) {
    bool of_threads = strcmp(table->view->across, "thread") == 0;
    /* One thread notes a phase's CPU time for them all. */
    if (of_threads && (path_is_region(row->path) || row->metric->role == ROLE_CPU))
        return 0;
    const struct path *parent = of_threads ? row->path->parent : NULL;
    const struct team *team = team_find(table, (struct team){row->labels, parent, members->run, .member = NULL});
    if (!team || !row_adds_up(row) ||
        !team_find(table, (struct team){row->labels, parent, members->run, .member = members->labels}))
        return 0;
    bool has_callers = team->both && members_call(table, row, parent, members, count);
    uint64_t left_out = has_callers ? 0 : team->both;
    uint64_t size = team->below + (has_callers ? team->only_itself : 0) - left_out;
    /* Nor is a worker idle in the zone that it works under. */
    const struct team *own = team_find(table, (struct team){row->labels, row->path, members->run, .member = NULL});
    uint64_t busy = count + (own && row->metric->main ? own->below - own->both : 0);
    /* Nor is the thread that handed the zone out, in what only its workers counted. */
    uint64_t callers = own ? own->only_itself + own->both : 0;
    if (callers > left_out && of_threads && !row->metric->main && !members_call(table, row, row->path, members, count))
        busy += callers - left_out;
    return size > busy ? size - busy : 0;
}

static void member_grow(const struct row *row, struct row_member *member, const struct row_member *part) {
    bool is_peak = row->metric->combine == COMBINE_PEAK;
    member->sum = is_peak ? wide_of(fmax(member->sum.high, part->sum.high)) : wide_add(member->sum, part->sum);
    member->count += part->count;
    member->work += part->work;
}

int members_add(struct row *row, const struct row_feed *feed) {
    const struct distribution *samples = &feed->measures->distribution;
    struct row_member part = {
        feed->member, row->metric->combine == COMBINE_PEAK ? wide_of(samples->max) : row_feed_sum(feed),
        feed->thread->run, samples->moments.count, row_feed_sum(feed).high * (1 - feed->not_work)};
    size_t count = row->parts->members.count;
    struct row_member *members = row->parts->members.items;
    if (count == 0 || members[count - 1].labels != part.labels || members[count - 1].run != part.run)
        return ARRAY_PUSH(&row->parts->members, part) ? 0 : -ENOMEM;
    member_grow(row, &members[count - 1], &part);
    return 0;
}

static int members_by_labels(const void *left_address, const void *right_address) {
    const struct label_set *left = ((const struct row_member *)left_address)->labels;
    const struct label_set *right = ((const struct row_member *)right_address)->labels;
    for (size_t i = 0; left != right && i < left->count && i < right->count; i++) {
        int order = natural_compare(left->items[i].value, right->items[i].value);
        if (order)
            return order;
    }
    return order_of(left->index, right->index);
}

static int members_by_run(const void *left, const void *right) {
    int order = order_of(((const struct row_member *)left)->run, ((const struct row_member *)right)->run);
    return order ? order : members_by_labels(left, right);
}

static int members_by_sum(const void *left, const void *right) {
    double difference =
        wide_subtract(((const struct row_member *)left)->sum, ((const struct row_member *)right)->sum).high;
    return difference != 0 ? (difference > 0) - (difference < 0) : members_by_labels(right, left);
}

static int members_by_labels_and_sum(const void *left, const void *right) {
    int order = members_by_labels(left, right);
    return order ? order : members_by_sum(left, right);
}

/* Leaves one for each member in each run, run by run. */
static void members_merge(struct row *row) {
    struct row_member *members = row->parts->members.items;
    array_sort(members, row->parts->members.count, sizeof *members, members_by_run);
    size_t count = 1;
    for (size_t i = 1; i < row->parts->members.count; i++) {
        if (members[i].labels == members[count - 1].labels && members[i].run == members[count - 1].run)
            member_grow(row, &members[count - 1], &members[i]);
        else
            members[count++] = members[i];
    }
    row->parts->members.count = count;
    for (size_t i = 0; i < count && row->metric->combine == COMBINE_LEVEL; i++)
        members[i].sum = wide_of(members[i].sum.high / fmax((double)members[i].count, 1));
}

static struct wide median_of_members(const struct row_member *sorted, size_t count) {
    return wide_multiply(wide_add(sorted[(count - 1) / 2].sum, sorted[count / 2].sum), wide_of(0.5));
}

/* A node or a file is the same one in every run, so each gets its median over the runs that it was in. */
static void members_keep_medians(struct row *row) {
    struct row_member *members = row->parts->members.items;
    size_t count = row->parts->members.count, kept = 0;
    array_sort(members, count, sizeof *members, members_by_labels_and_sum);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && members[end].labels == members[first].labels)
            end++;
        double work = (members[(first + end - 1) / 2].work + members[(first + end) / 2].work) / 2;
        members[kept++] =
            (struct row_member){members[first].labels, median_of_members(members + first, end - first), .work = work};
    }
    row->parts->members.count = kept;
}

/* The members of one run, with the largest sum last. */
struct member_run {
    struct row_member *members;
    size_t count;
    uint64_t idle;
};

static int member_runs_by_largest(const void *left_address, const void *right_address) {
    const struct member_run *left = left_address, *right = right_address;
    return members_by_sum(&left->members[left->count - 1], &right->members[right->count - 1]);
}

/*
 * Which thread is the slowest may change from run to run, and medians for each thread would hide the imbalance. So the
 * middle run is kept, and its largest sum becomes the median of the like runs' largest, and so on down.
 */
static int members_keep_middle_run(struct table *table, struct row *row, struct member_run *runs, size_t count) {
    struct row_member *places = calloc(count, sizeof *places);
    if (!places)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        qsort(runs[i].members, runs[i].count, sizeof *places, members_by_sum);
    qsort(runs, count, sizeof *runs, member_runs_by_largest);
    const struct member_run middle = runs[count / 2];
    for (size_t place = 0; place < middle.count; place++) {
        size_t alike = 0;
        for (size_t i = 0; i < count; i++)
            if (runs[i].count == middle.count && runs[i].idle == middle.idle)
                places[alike++] = runs[i].members[place];
        qsort(places, alike, sizeof *places, members_by_sum);
        middle.members[place].sum = median_of_members(places, alike);
    }
    free(places);
    qsort(middle.members, middle.count, sizeof *middle.members, members_by_labels);
    memmove(row->parts->members.items, middle.members, middle.count * sizeof *middle.members);
    row->parts->members.count = middle.count;
    row->parts->idle = middle.idle;
    for (size_t i = 0; i < count; i++)
        if (runs[i].count + runs[i].idle != middle.count + middle.idle)
            return profile_note(
                &table->names, NOTE_WARNING,
                "--across %s: the runs differ in how many took part, so a row shows only the runs like its middle one; "
                "give them a label, or --by run",
                table->view->across);
    return 0;
}

/* Sets `*run_count` to the number of runs that the row's sums were of, if they are now for one. */
static int members_choose(struct table *table, struct row *row, size_t *run_count) {
    ARRAY(struct member_run) runs = {0};
    struct row_member *members = row->parts->members.items;
    const char *label = table->view->across;
    bool are_teams = strcmp(label, "thread") == 0 && label_set_value(members->labels, "pid");
    int status = 0;
    for (size_t first = 0, end = 0; !status && first < row->parts->members.count; first = end) {
        while (end < row->parts->members.count && members[end].run == members[first].run)
            end++;
        struct member_run run = {members + first, end - first,
                                 members_count_idle(table, row, members + first, end - first)};
        are_teams |= run.count + run.idle > 1;
        status = ARRAY_PUSH(&runs, run) ? 0 : -ENOMEM;
    }
    *run_count = runs.count;
    if (!status && runs.count == 1)
        row->parts->idle = runs.items[0].idle;
    else if (!status && are_teams && label_names_participants(label) && !run_owns_label(row->run, label))
        status = members_keep_middle_run(table, row, runs.items, runs.count);
    else if (!status)
        members_keep_medians(row);
    free(runs.items);
    return status;
}

static struct wide members_total(const struct row *row) {
    struct wide total = {0};
    for (size_t i = 0; i < row->parts->members.count; i++)
        total = wide_add(total, row->parts->members.items[i].sum);
    return total;
}

int members_close(struct table *table, struct row *row) {
    members_merge(row);
    struct wide all = members_total(row);
    size_t runs;
    int status = members_choose(table, row, &runs);
    struct distribution *samples = &row->measures->distribution;
    for (size_t i = 0; !status && i < row->parts->members.count; i++)
        status = distribution_add(samples, row->parts->members.items[i].sum.high, 1);
    status = status || !row->parts->idle ? status : distribution_add(samples, 0, row->parts->idle);
    struct wide kept = members_total(row);
    if (!row_adds_up(row)) {
        row->sum = row->self = kept;
    } else if (runs > 1 && kept.high != all.high && row->sum.high != 0) {
        /* Pooled threads are in the sum, but are no members. */
        struct wide sum = wide_add(kept, wide_of(wide_subtract(row->sum, all).high / (double)runs));
        double factor = sum.high / row->sum.high;
        row->self = row->self.high == row->sum.high ? sum : wide_of(row->self.high * factor);
        row->sum = sum;
        row->overhead *= factor;
        row->self_overhead *= factor;
        row->measures->items = wide_of(row->measures->items.high * factor);
        row->parts->sum_variance *= factor * factor * (double)runs;
    }
    return status;
}
