/* The sentences about ranks' calls. Times are means for one process. */
#include "query/summary/sentences.h"

#include "profile/quantity.h"

enum { MOST_NAMED_RANKS = 8, MOST_NAMED_CALLS = 3 };
/* Of a rank's life. A call with less is named only if it is the most costly. */
#define LEAST_SHARE_OF_CALL 0.01
/* Ranks whose work is this near to that of the busiest count as its equals. */
#define EQUAL_WORK_MARGIN 0.05

static double share_of(const struct summary_rank *rank) {
    return rank->communication / rank->life;
}

static double work_of(const struct summary_rank *rank) {
    return (rank->life - rank->communication) / rank->processes;
}

static int ranks_by_name(const void *left_address, const void *right_address) {
    const char *left = (*(struct summary_rank *const *)left_address)->name;
    const char *right = (*(struct summary_rank *const *)right_address)->name;
    return natural_compare(left ? left : "", right ? right : "");
}

static int ranks_by_share(const void *left_address, const void *right_address) {
    double left = share_of(*(struct summary_rank *const *)left_address);
    double right = share_of(*(struct summary_rank *const *)right_address);
    return left != right ? (left > right) - (left < right) : ranks_by_name(left_address, right_address);
}

static void write_rank_share(struct text *out, const char *before, const struct summary_rank *rank) {
    text_printf(out, "%s%.1f%% %s%s", before, 100 * share_of(rank), rank->name ? "on rank " : "without a rank",
                rank->name ? rank->name : "");
}

static void write_whole_share(struct text *out, const struct summary_case *sums) {
    double communication = 0;
    for (size_t i = 0; i < sums->ranks.count; i++)
        communication += sums->ranks.items[i]->communication;
    text_printf(out, "communication takes %.1f%%", 100 * communication / sums->life);
    sentence_add_time(out, " of ", sums->life / sums->processes);
    if (sums->ranks.count == 1 && sums->ranks.items[0]->name)
        text_printf(out, " on rank %s", sums->ranks.items[0]->name);
    if (sums->has_many_callers)
        text_add(out, ", added up over the threads of a rank");
    if (sums->has_open_calls)
        text_add(out, ", without the calls that never returned");
}

void sentence_of_each_rank(struct text *out, const struct summary_case *sums) {
    struct summary_rank **ranks = sums->ranks.items;
    write_whole_share(out, sums);
    array_sort(ranks, sums->ranks.count, sizeof *ranks, ranks_by_name);
    for (size_t i = 0; sums->ranks.count > 1 && i < sums->ranks.count; i++)
        write_rank_share(out, i ? ", " : ": ", ranks[i]);
}

void sentence_of_ranks(struct text *out, const struct summary_case *sums) {
    struct summary_rank **ranks = sums->ranks.items;
    size_t count = sums->ranks.count;
    if (count <= MOST_NAMED_RANKS) {
        sentence_of_each_rank(out, sums);
        return;
    }
    write_whole_share(out, sums);
    array_sort(ranks, count, sizeof *ranks, ranks_by_share);
    write_rank_share(out, ": from ", ranks[0]);
    write_rank_share(out, " to ", ranks[count - 1]);
    text_printf(out, ", with a median of %.1f%%; --by rank gives all %zu",
                50 * (share_of(ranks[(count - 1) / 2]) + share_of(ranks[count / 2])), count);
}

static int calls_by_time(const void *left_address, const void *right_address) {
    const struct summary_construct *left = *(struct summary_construct *const *)left_address;
    const struct summary_construct *right = *(struct summary_construct *const *)right_address;
    return left->waited != right->waited ? (left->waited < right->waited) - (left->waited > right->waited)
                                         : natural_compare(left->element->name, right->element->name);
}

void sentence_of_costly_calls(struct text *out, const struct summary_case *sums) {
    struct summary_construct **calls = sums->constructs.items;
    array_sort(calls, sums->constructs.count, sizeof *calls, calls_by_time);
    size_t count = sums->constructs.count > 0 && calls[0]->waited > 0;
    while (count < sums->constructs.count && count < MOST_NAMED_CALLS &&
           calls[count]->waited >= LEAST_SHARE_OF_CALL * sums->life)
        count++;
    for (size_t i = 0; i < count; i++) {
        text_add(out, i ? "; " : count > 1 ? "the most costly calls are " : "the most costly call is ");
        sentence_add_construct(out, calls[i]->element);
        sentence_add_time(out, ", ", calls[i]->waited / sums->processes);
        text_add(out, i || sums->ranks.count == 1 ? "" : " for each rank");
    }
}

/* The calls of several threads may overlap, and work then only puts the ranks in order. */
static size_t count_equals(const struct summary_case *sums, const struct summary_rank *busiest) {
    double margin = EQUAL_WORK_MARGIN * (sums->has_many_callers ? sums->life / sums->processes : work_of(busiest));
    size_t equals = 0;
    for (size_t i = 0; i < sums->ranks.count; i++)
        equals += work_of(sums->ranks.items[i]) >= work_of(busiest) - margin;
    return equals;
}

void sentence_of_awaited_rank(struct text *out, const struct summary_case *sums) {
    const struct summary_rank *busiest = sums->ranks.items[0];
    double total = 0;
    size_t count = sums->ranks.count;
    for (size_t i = 0; i < count; i++) {
        total += work_of(sums->ranks.items[i]);
        busiest = work_of(sums->ranks.items[i]) > work_of(busiest) ? sums->ranks.items[i] : busiest;
    }
    if (count < 2 || sums->has_open_calls || !busiest->name)
        return;
    size_t equals = count_equals(sums, busiest);
    if (equals == count) {
        text_printf(out, "no one rank holds up the others: each works within %.0f%% of the busiest",
                    100 * EQUAL_WORK_MARGIN);
        return;
    }
    text_printf(out, "the others wait for rank %s", busiest->name);
    if (!sums->has_many_callers) {
        sentence_add_time(out, ", which works ", work_of(busiest));
        text_printf(out, ", %.0f%% above the mean", 100 * (work_of(busiest) * (double)count / total - 1));
    }
    if (equals > 1)
        text_printf(out, ", and for %zu more within %.0f%% of it", equals - 1, 100 * EQUAL_WORK_MARGIN);
}
