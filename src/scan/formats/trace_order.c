#include "scan/formats/trace_order.h"

#include "os/scratch.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A run is 4 MiB. The merge shares that room among the runs, which allows 17 billion intervals. */
enum { RUN_LENGTH = 1 << 17, INSERTION_LENGTH = 12 };

bool trace_order_leads(const struct trace_order *order, const struct interval *one, const struct interval *other) {
    return ((int32_t)(one->sequence - other->sequence) < 0) == order->parents_first;
}

static inline bool precedes(const struct trace_order *order, const struct interval *one, const struct interval *other) {
    if (one->track != other->track)
        return one->track < other->track;
    if (one->start != other->start)
        return one->start < other->start;
    return one->end != other->end ? one->end > other->end : trace_order_leads(order, one, other);
}

static void insertion_sort(const struct trace_order *order, struct interval *items, size_t count) {
    for (size_t next = 1; next < count; next++) {
        struct interval item = items[next];
        size_t place = next;
        for (; place > 0 && precedes(order, &item, &items[place - 1]); place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Traces are nearly sorted, so a merge leaves alone the ends that are in place. That beats qsort several times. */
static void merge_sort(const struct trace_order *order, struct interval *items, size_t count) {
    if (count <= INSERTION_LENGTH) {
        insertion_sort(order, items, count);
        return;
    }
    struct interval *right = items + count / 2, *end = items + count, *out = items;
    merge_sort(order, items, count / 2);
    merge_sort(order, right, count - count / 2);
    for (struct interval *high = right; out < high;) {
        struct interval *middle = out + (high - out) / 2;
        if (precedes(order, right, middle))
            high = middle;
        else
            out = middle + 1;
    }
    const struct interval *left = order->scratch, *left_end = left + (right - out);
    memcpy(order->scratch, out, (size_t)(right - out) * sizeof *out);
    while (left < left_end)
        *out++ = right < end && precedes(order, right, left) ? *right++ : *left++;
}

static int prepare_sorting(struct trace_order *order, struct error *error) {
    if (!order->decided) {
        order->decided = true;
        order->parents_first = order->keeps_file_order || order->parent_first_votes > 0;
        order->scratch = malloc((order->held.count / 2 + 1) * sizeof *order->scratch);
    }
    return order->scratch ? 0 : error_no_memory(error);
}

static int spill_failure(int code, struct error *error) {
    return error_system(error, code, "cannot sort the trace in %s (TMPDIR chooses another folder)", scratch_folder());
}

/* Sorts and writes one run on another core, while the next is being read. */
struct spiller {
    struct trace_order order; /* a copy, whose `held` is the run */
    int descriptor, status;
    pthread_t thread;
    bool busy;
};

static void *spill_run(void *context) {
    struct spiller *spiller = context;
    const struct trace_order *order = &spiller->order;
    merge_sort(order, order->held.items, order->held.count);
    spiller->status = scratch_write(spiller->descriptor, order->held.items, order->held.count * sizeof(struct interval),
                                    order->runs * RUN_LENGTH * sizeof(struct interval));
    return NULL;
}

static int await_spiller(struct spiller *spiller) {
    if (spiller->busy)
        pthread_join(spiller->thread, NULL);
    spiller->busy = false;
    return spiller->status;
}

static int spill_held(struct trace_order *order, struct error *error) {
    if (order->runs == RUN_LENGTH)
        return error_set(error, E2BIG, "the trace has more than 17 billion events, which is the limit");
    if (prepare_sorting(order, error) < 0 || (!order->spiller && !(order->spiller = calloc(1, sizeof *order->spiller))))
        return error_no_memory(error);
    struct spiller *spiller = order->spiller;
    int status = order->runs ? await_spiller(spiller) : (spiller->descriptor = scratch_open(scratch_folder()));
    if (status < 0)
        return spill_failure(-status, error);
    __typeof__(order->held) spare = spiller->order.held;
    spiller->order = *order;
    order->held = spare;
    order->held.count = 0;
    order->runs++;
    spiller->busy = pthread_create(&spiller->thread, NULL, spill_run, spiller) == 0;
    if (!spiller->busy)
        spill_run(spiller);
    return 0;
}

static bool encloses(const struct interval *outer, const struct interval *inner) {
    return outer->start <= inner->start && inner->end <= outer->end && inner->start < inner->end;
}

int trace_order_add(struct trace_order *order, struct interval interval, struct error *error) {
    int status = order->held.count == RUN_LENGTH ? spill_held(order, error) : 0;
    if (!order->decided && order->count && order->last.track == interval.track)
        order->parent_first_votes += encloses(&order->last, &interval) - encloses(&interval, &order->last);
    order->count++;
    order->last = interval;
    return status < 0 || ARRAY_PUSH(&order->held, interval) ? status : error_no_memory(error);
}

/* One run's part of the merge. */
struct cursor {
    struct interval *buffer, *next, *end;
    uint64_t position, limit; /* in intervals, of what is still in the file */
};

static int refill(const struct trace_order *order, struct cursor *cursor, struct error *error) {
    size_t room = RUN_LENGTH / order->runs;
    size_t count = cursor->limit - cursor->position < room ? cursor->limit - cursor->position : room;
    int status = scratch_read(order->spiller->descriptor, cursor->buffer, count * sizeof(struct interval),
                              cursor->position * sizeof(struct interval));
    cursor->position += count;
    cursor->next = cursor->buffer;
    cursor->end = cursor->buffer + count;
    return status < 0 ? spill_failure(-status, error) : 0;
}

static void sift_down(const struct trace_order *order, struct cursor *heap, size_t count, size_t place) {
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && precedes(order, heap[child + 1].next, heap[child].next);
        if (!precedes(order, heap[child].next, heap[place].next))
            break;
        struct cursor parent = heap[place];
        heap[place] = heap[child];
        heap[child] = parent;
    }
}

static int merge_runs(const struct trace_order *order, struct cursor *heap, interval_visitor *visit, void *context,
                      struct error *error) {
    int status = 0;
    for (size_t run = order->runs; status == 0 && run-- > 0;) {
        heap[run] = (struct cursor){.buffer = order->held.items + run * (RUN_LENGTH / order->runs),
                                    .position = run * RUN_LENGTH,
                                    .limit = run + 1 < order->runs ? (run + 1) * RUN_LENGTH : order->count};
        status = refill(order, &heap[run], error);
        sift_down(order, heap, order->runs, run);
    }
    for (size_t count = order->runs; status == 0 && count;) {
        status = visit(context, heap->next++);
        if (heap->next == heap->end && heap->position == heap->limit)
            *heap = heap[--count];
        else if (heap->next == heap->end && status == 0)
            status = refill(order, heap, error);
        if (status == 0)
            sift_down(order, heap, count, 0);
    }
    return status;
}

int trace_order_visit(struct trace_order *order, interval_visitor *visit, void *context, struct error *error) {
    int status = order->runs ? spill_held(order, error) : prepare_sorting(order, error);
    if (status == 0 && !order->runs)
        merge_sort(order, order->held.items, order->held.count);
    for (size_t index = 0; status == 0 && index < order->held.count; index++)
        status = visit(context, &order->held.items[index]);
    if (status < 0 || !order->runs)
        return status;
    if ((status = await_spiller(order->spiller)) < 0)
        return spill_failure(-status, error);
    struct cursor *heap = calloc(order->runs, sizeof *heap);
    status = heap ? merge_runs(order, heap, visit, context, error) : error_no_memory(error);
    free(heap);
    return status;
}

void trace_order_free(struct trace_order *order) {
    if (order->runs) {
        await_spiller(order->spiller);
        close(order->spiller->descriptor);
        free(order->spiller->order.held.items);
    }
    free(order->spiller);
    free(order->held.items);
    free(order->scratch);
}
