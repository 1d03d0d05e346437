/* How a sum is spread over threads and runs: each run's wall time, and its busiest thread. */
#include "query/table_state.h"

#include "base/doubles.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { THREAD_SUMS_FEW = 16 };

/* The sums of one thread come together, and those of one clock in the order in which their lives end. */
static int thread_sums_compare(const void *left_address, const void *right_address) {
    const struct table_thread *left = ((const struct thread_sum *)left_address)->thread;
    const struct table_thread *right = ((const struct thread_sum *)right_address)->thread;
    if (left->run != right->run)
        return order_of(left->run, right->run);
    if (left->clock != right->clock)
        return order_of((uintptr_t)left->clock, (uintptr_t)right->clock);
    return left->end_ns != right->end_ns ? order_of(left->end_ns, right->end_ns)
                                         : order_of(left->number, right->number);
}

/*
 * The largest sum along a chain of threads whose lives do not overlap, by weighted interval scheduling. Each part's
 * `chain` becomes the largest among the threads up to it.
 */
static double longest_chain(struct thread_sum *parts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t ended = 0;
        for (size_t high = i; ended < high;) {
            size_t middle = (ended + high) / 2;
            if (parts[middle].thread->end_ns <= parts[i].thread->start_ns)
                ended = middle + 1;
            else
                high = middle;
        }
        parts[i].chain += ended ? fmax(parts[ended - 1].chain, 0) : 0;
        parts[i].chain = i ? fmax(parts[i].chain, parts[i - 1].chain) : parts[i].chain;
    }
    return parts[count - 1].chain;
}

static void thread_sum_grow(struct thread_sum *into, const struct thread_sum *part) {
    into->sum += part->sum;
    into->chain += part->chain;
    into->not_work += part->not_work;
    into->leads = into->leads ? into->leads : part->leads;
}

static int thread_sums_by_lead(const void *left, const void *right) {
    return order_of(((const struct thread_sum *)left)->leads, ((const struct thread_sum *)right)->leads);
}

/* There is one part for each thread. It overwrites them. */
static struct work_balance thread_sums_balance(struct thread_sum *parts, size_t count) {
    struct work_balance balance = {0};
    size_t leaders = 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].leads)
            parts[leaders++] = parts[i];
        else
            work_balance_add(&balance, parts[i].sum - parts[i].not_work);
    }
    array_sort(parts, leaders, sizeof *parts, thread_sums_by_lead);
    for (size_t i = 0; i < leaders; i++) {
        if (i + 1 < leaders && parts[i + 1].leads == parts[i].leads)
            thread_sum_grow(&parts[i + 1], &parts[i]);
        else
            work_balance_add(&balance, parts[i].sum - parts[i].not_work);
    }
    return balance;
}

/* The parts are sorted, and all of one run. Ranks that have clocks of their own ran side by side. */
static int thread_sums_count_run(struct thread_sums *sums, struct thread_sum *parts, size_t count) {
    size_t threads = 1;
    for (size_t i = 1; i < count; i++) {
        if (parts[i].thread != parts[threads - 1].thread)
            parts[threads++] = parts[i];
        else
            thread_sum_grow(&parts[threads - 1], &parts[i]);
    }
    double sum = 0, longest = -INFINITY, wall = -INFINITY;
    for (size_t i = 0, first = 0; i < threads; i++) {
        sum += parts[i].sum;
        longest = fmax(longest, parts[i].sum);
        if (i + 1 == threads || parts[i + 1].thread->clock != parts[i].thread->clock) {
            wall = fmax(wall, longest_chain(parts + first, i + 1 - first));
            first = i + 1;
        }
    }
    struct work_balance balance = thread_sums_balance(parts, threads);
    sums->some_chained |= wall > longest;
    sums->busiest += balance.busiest;
    sums->means += work_balance_mean(&balance);
    sums->most = threads > sums->most ? (uint32_t)threads : sums->most;
    sums->total = wide_add(sums->total, wide_of(sum));
    return ARRAY_PUSH(&sums->walls, wall) && (!sums->keeps_sums || ARRAY_PUSH(&sums->sums, sum)) ? 0 : -ENOMEM;
}

static struct thread_sum thread_sums_open_part(const struct thread_sums *sums, size_t index) {
    const struct open_sum *open = &sums->open.items[index];
    struct open_detail detail =
        sums->details.count ? sums->details.items[index] : (struct open_detail){open->sum, 0, 0};
    return (struct thread_sum){open->thread, open->sum, detail.chain, detail.not_work, detail.leads};
}

/* `index` is that of the last open part, which it replaces, or of a new one. */
static int thread_sums_put(struct thread_sums *sums, size_t index, struct thread_sum part) {
    if (!ARRAY_RESERVE(&sums->open, index + 1))
        return -ENOMEM;
    if (sums->details.count || part.chain != part.sum || part.not_work != 0 || part.leads) {
        if (!ARRAY_RESERVE(&sums->details, index + 1))
            return -ENOMEM;
        for (size_t i = sums->details.count; i < index; i++)
            sums->details.items[i] = (struct open_detail){sums->open.items[i].sum, 0, 0};
        sums->details.items[index] = (struct open_detail){part.chain, part.not_work, part.leads};
        sums->details.count = index + 1;
    }
    sums->open.items[index] = (struct open_sum){part.thread, part.sum};
    sums->open.count = index + 1;
    return 0;
}

/* Closes the runs of the open parts from `start` on. */
static int thread_sums_close_from(struct thread_sums *sums, size_t start) {
    size_t count = sums->open.count - start;
    if (count == 0)
        return 0;
    struct thread_sum few[THREAD_SUMS_FEW], *parts = count <= COUNT_OF(few) ? few : malloc(count * sizeof *parts);
    if (!parts)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        parts[i] = thread_sums_open_part(sums, start + i);
    array_sort(parts, count, sizeof *parts, thread_sums_compare);
    sums->open.count = start;
    sums->details.count = sums->details.count ? start : 0;
    int status = 0;
    for (size_t first = 0, end = 0; !status && first < count; first = end) {
        while (end < count && parts[end].thread->run == parts[first].thread->run)
            end++;
        status = thread_sums_count_run(sums, parts + first, end - first);
    }
    if (parts != few)
        free(parts);
    return status;
}

int thread_sums_add(struct thread_sums *sums, struct thread_sum part) {
    size_t start = sums->open.count;
    const struct table_thread *last = start ? sums->open.items[start - 1].thread : NULL;
    if (last && last == part.thread) {
        struct thread_sum grown = thread_sums_open_part(sums, start - 1);
        thread_sum_grow(&grown, &part);
        return thread_sums_put(sums, start - 1, grown);
    }
    if (last && !last->is_joined && last->run != part.thread->run) {
        while (start > 0 && sums->open.items[start - 1].thread->run == last->run)
            start--;
        if (thread_sums_close_from(sums, start) < 0)
            return -ENOMEM;
    }
    return thread_sums_put(sums, start, part);
}

int thread_sums_close(struct thread_sums *sums) {
    int status = thread_sums_close_from(sums, 0);
    free(sums->open.items);
    free(sums->details.items);
    sums->open.items = NULL, sums->open.capacity = 0;
    sums->details.items = NULL, sums->details.capacity = 0;
    doubles_sort(sums->walls.items, sums->walls.count);
    doubles_sort(sums->sums.items, sums->sums.count);
    return status;
}

void thread_sums_free(struct thread_sums *sums) {
    free(sums->open.items);
    free(sums->details.items);
    free(sums->walls.items);
    free(sums->sums.items);
}
