/* --across: each thread's, rank's or other member's part of a row in one run becomes one sample. */
#include "query/table_state.h"

#include "base/doubles.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool label_names_participants(const char *label) {
    return strcmp(label, "thread") == 0 || strcmp(label, "pid") == 0 || strcmp(label, "rank") == 0;
}

const struct table_member *table_add_member(struct table *table, const struct label_set *labels, uint64_t run) {
    struct table_member *member = pool_allocate(&table->names.pool, sizeof *member);
    if (!member || !ARRAY_PUSH(&table->state->members, member))
        return NULL;
    *member = (struct table_member){labels, run, 0};
    return member;
}

static int member_labels_compare(const void *left_address, const void *right_address) {
    const struct label_set *left = *(const struct label_set *const *)left_address;
    const struct label_set *right = *(const struct label_set *const *)right_address;
    for (size_t i = 0; i < left->count && i < right->count; i++) {
        int order = natural_compare(left->items[i].value, right->items[i].value);
        if (order)
            return order;
    }
    return order_of(left->index, right->index);
}

/* Natural order is slow to find, so it is found once and not for each row. */
int table_order_members(struct table *table) {
    struct table_member **members = table->state->members.items;
    size_t count = table->state->members.count, distinct = 0;
    if (count == 0)
        return 0;
    const struct label_set **sorted = calloc(table->names.label_sets.count, sizeof *sorted);
    size_t *places = calloc(table->names.label_sets.count, sizeof *places);
    int status = sorted && places ? 0 : -ENOMEM;
    if (!status) {
        for (size_t i = 0; i < count; i++)
            if (places[members[i]->labels->index]++ == 0)
                sorted[distinct++] = members[i]->labels;
        array_sort(sorted, distinct, sizeof *sorted, member_labels_compare);
        for (size_t i = 0; i < distinct; i++)
            places[sorted[i]->index] = i;
        for (size_t i = 0; i < count; i++)
            members[i]->place = places[members[i]->labels->index];
    }
    free(sorted);
    free(places);
    return status;
}

static bool members_are_one(const struct row_member *one, const struct row_member *other) {
    return one->who->labels == other->who->labels && one->who->run == other->who->run;
}

/* A level such as a rate gives a member its mean, unless its sum is what stands for a run. */
static bool members_take_means(const struct row *row) {
    return row->metric->combine == COMBINE_LEVEL && row->metric->figure != FIGURE_SUM;
}

static void member_grow(const struct row *row, struct row_member *member, const struct row_member *part) {
    bool is_peak = row->metric->combine == COMBINE_PEAK;
    member->sum = is_peak ? wide_of(fmax(member->sum.high, part->sum.high)) : wide_add(member->sum, part->sum);
    if (members_take_means(row))
        member->count += part->count;
    else
        member->work += part->work;
}

int members_add(struct row *row, const struct row_feed *feed) {
    const struct distribution *samples = &feed->measures->distribution;
    const struct wide sum = row_feed_sum(feed);
    struct row_member part = {feed->member, row->metric->combine == COMBINE_PEAK ? wide_of(samples->max) : sum,
                              .work = sum.high * (1 - feed->not_work)};
    if (members_take_means(row))
        part.count = samples->moments.count;
    size_t count = row->parts->members.count;
    struct row_member *members = row->parts->members.items;
    if (count == 0 || !members_are_one(&members[count - 1], &part))
        return ARRAY_PUSH(&row->parts->members, part) ? 0 : -ENOMEM;
    member_grow(row, &members[count - 1], &part);
    return 0;
}

static int members_by_labels(const void *left, const void *right) {
    return order_of(((const struct row_member *)left)->who->place, ((const struct row_member *)right)->who->place);
}

static int members_by_run(const void *left, const void *right) {
    int order = order_of(((const struct row_member *)left)->who->run, ((const struct row_member *)right)->who->run);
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
        if (members_are_one(&members[i], &members[count - 1]))
            member_grow(row, &members[count - 1], &members[i]);
        else
            members[count++] = members[i];
    }
    row->parts->members.count = count;
    for (size_t i = 0; i < count && members_take_means(row); i++)
        members[i] = (struct row_member){members[i].who,
                                         wide_of(members[i].sum.high / fmax((double)members[i].count, 1)), .work = 0};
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
        while (end < count && members[end].who->labels == members[first].who->labels)
            end++;
        double work = (members[(first + end - 1) / 2].work + members[(first + end) / 2].work) / 2;
        members[kept++] =
            (struct row_member){members[first].who, median_of_members(members + first, end - first), .work = work};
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

/* A member's sum in one run, by the name that it has in every run. */
struct named_sum {
    const char *name;
    double sum;
    const struct table_member *who;
    size_t place;
};

static int named_sums_by_name(const void *left_address, const void *right_address) {
    const struct named_sum *left = left_address, *right = right_address;
    return left->name != right->name ? order_of((uintptr_t)left->name, (uintptr_t)right->name)
                                     : doubles_compare(&left->sum, &right->sum);
}

static int named_sums_by_sum(const void *left_address, const void *right_address) {
    const struct named_sum *left = left_address, *right = right_address;
    int order = doubles_compare(&left->sum, &right->sum);
    return order ? order : order_of(left->place, right->place);
}

/* Gives the middle run's rising sums to its members in the order of their own medians over all runs. */
static int members_order_names(const struct table *table, const struct row *row, struct member_run middle) {
    size_t count = row->parts->members.count, kept = 0;
    struct named_sum *all = calloc(count, sizeof *all);
    if (!all)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        const struct row_member *member = &row->parts->members.items[i];
        all[i] = (struct named_sum){label_set_value(member->who->labels, table->view->across), member->sum.high,
                                    member->who, i};
    }
    qsort(all, count, sizeof *all, named_sums_by_name);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].name == all[first].name)
            end++;
        double median = (all[(first + end - 1) / 2].sum + all[(first + end) / 2].sum) / 2;
        for (size_t i = first; i < end; i++) {
            if (all[i].who->run == middle.members->who->run) {
                all[kept] = all[i];
                all[kept++].sum = median;
            }
        }
    }
    qsort(all, kept, sizeof *all, named_sums_by_sum);
    for (size_t i = 0; i < kept; i++)
        middle.members[i].who = all[i].who;
    free(all);
    return 0;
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
    if (members_order_names(table, row, middle) < 0) {
        free(places);
        return -ENOMEM;
    }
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
    /* Each start of a program has processes of its own, while a log may be the only one of its process. */
    bool are_teams = strcmp(label, "thread") == 0 ? label_set_value(members->who->labels, "pid") != NULL
                                                  : strcmp(label, "pid") == 0 && row->run && row->run->program;
    int status = 0;
    for (size_t first = 0, end = 0; !status && first < row->parts->members.count; first = end) {
        while (end < row->parts->members.count && members[end].who->run == members[first].who->run)
            end++;
        struct member_run run = {members + first, end - first,
                                 teams_count_idle(table, row, members + first, end - first)};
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
