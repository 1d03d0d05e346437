#include "query/slowest/listing.h"

#include "query/mapping.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A long call holds very many. Those that are listed took a share of it, and are the longest few at each level. */
enum { INSIDE_LEVELS = 8, INSIDE_WIDTH = 5, INSIDE_LEAST_PERCENT = 1 };
/* Starts are rounded to whole nanoseconds. */
enum { START_ROUNDING_NS = 2 };

const char *const listing_caller_keys[CALLER_LABELS] = {"thread", "pid", "rank", "run"};

/* A kept call, in the tree of those of one thread. */
struct placed_call {
    const struct slow_call *call;
    const struct series *series;
    struct placed_call *earlier;               /* the latest before it that had not ended when it began */
    struct placed_call *longest[INSIDE_WIDTH]; /* of those directly inside it */
};

struct listing {
    struct profile *names;
    struct text *scratch;
    ARRAY(struct placed_call) calls;
    double unit_ns; /* of the row at hand */
};

bool listing_wants(const struct view *view, const struct metric *metric) {
    bool is_time = unit_is_time(metric->unit) || strcmp(metric->unit, UNIT_CYCLES) == 0;
    return metric->better != BETTER_HIGHER && metric->each != SAMPLE_WEIGHT && metric->each != SAMPLE_INTERVAL &&
           (metric->main || view->metrics.count || (is_time && metric->each == SAMPLE_VALUE));
}

static bool has_known_span(const struct slow_call *call) {
    return !isnan(call->start_ns) && !call->was_suspended;
}

static double end_of_call(const struct placed_call *placed) {
    return placed->call->start_ns + placed->call->value;
}

/* Thread by thread, a call comes after all those around it. */
static int compare_placed_calls(const void *left, const void *right) {
    const struct placed_call *one = left, *other = right;
    if (has_known_span(one->call) != has_known_span(other->call))
        return has_known_span(one->call) ? -1 : 1;
    if (one->call->thread_id != other->call->thread_id)
        return order_of(one->call->thread_id, other->call->thread_id);
    if (has_known_span(one->call) && one->call->start_ns != other->call->start_ns)
        return one->call->start_ns < other->call->start_ns ? -1 : 1;
    return one->series != other->series ? order_of(one->series->path->index, other->series->path->index)
                                        : order_of((uintptr_t)one->call, (uintptr_t)other->call);
}

static bool call_holds(const struct placed_call *outer, const struct placed_call *inner) {
    if (outer->series->metric != inner->series->metric || end_of_call(inner) > end_of_call(outer) + START_ROUNDING_NS)
        return false;
    const struct path *path = inner->series->path->parent;
    while (path && path->depth > outer->series->path->depth)
        path = path->parent;
    return path == outer->series->path;
}

static void put_inside(struct placed_call *outer, struct placed_call *inner) {
    for (size_t i = 0; inner && i < INSIDE_WIDTH; i++) {
        struct placed_call *held = outer->longest[i];
        if (!held || slow_call_precedes(inner->call, held->call)) {
            outer->longest[i] = inner;
            inner = held;
        }
    }
}

static void nest_calls(struct placed_call *calls, size_t count) {
    array_sort(calls, count, sizeof *calls, compare_placed_calls);
    for (size_t i = 1; i < count && has_known_span(calls[i].call); i++) {
        struct placed_call *outer = calls[i - 1].call->thread_id == calls[i].call->thread_id ? &calls[i - 1] : NULL;
        while (outer && end_of_call(outer) <= calls[i].call->start_ns)
            outer = outer->earlier;
        calls[i].earlier = outer;
        while (outer && !call_holds(outer, &calls[i]))
            outer = outer->earlier;
        if (outer)
            put_inside(outer, &calls[i]);
    }
}

/* Replaces a text, which may be NULL, with the table's copy. */
static bool own_text(struct listing *listing, const char **text) {
    return !*text || (*text = profile_text(listing->names, *text, strlen(*text)));
}

static void write_path_below(struct text *out, const struct path *path, const struct path *above) {
    if (path->parent != above) {
        write_path_below(out, path->parent, above);
        text_add_char(out, ';');
    }
    path_write_element(out, path);
}

static struct slow_call call_in_unit(const struct listing *listing, struct slow_call call) {
    call.value /= listing->unit_ns;
    call.start_ns /= listing->unit_ns;
    return call;
}

/* With the calls inside it that last at least `least`. NULL when memory is short. */
static struct listed_call *list_call(struct listing *listing, const struct placed_call *placed, double least,
                                     unsigned levels) {
    struct listed_call *listed = pool_allocate(&listing->names->pool, sizeof *listed);
    if (!listed)
        return NULL;
    listed->call = call_in_unit(listing, *placed->call);
    if (!listed->call.file && (listed->call.line || !listed->call.thread_id))
        listed->call.file = label_set_value(placed->series->labels, "file");
    if (!own_text(listing, &listed->call.tag) || !own_text(listing, &listed->call.file))
        return NULL;
    struct listed_call **last = &listed->inside;
    for (size_t i = 0; levels && i < INSIDE_WIDTH && placed->longest[i] && placed->longest[i]->call->value >= least;
         i++) {
        if (!(*last = list_call(listing, placed->longest[i], least, levels - 1)))
            return NULL;
        text_clear(listing->scratch);
        write_path_below(listing->scratch, placed->longest[i]->series->path, placed->series->path);
        (*last)->name = text_string(listing->scratch);
        if (!own_text(listing, &(*last)->name))
            return NULL;
        last = &(*last)->next;
    }
    return listed;
}

static int offer_call(struct listing *listing, struct row *row, const struct placed_call *placed, uint64_t room) {
    if (row_own_parts(row, &listing->names->pool) < 0)
        return -ENOMEM;
    const struct slow_call call = call_in_unit(listing, *placed->call);
    struct listed_call **place = &row->parts->slowest;
    for (; room && *place && !slow_call_precedes(&call, &(*place)->call); room--)
        place = &(*place)->next;
    if (!room)
        return 0;
    struct listed_call *listed =
        list_call(listing, placed, placed->call->value * INSIDE_LEAST_PERCENT / 100, INSIDE_LEVELS);
    for (size_t i = 0; listed && i < CALLER_LABELS; i++) {
        listed->caller[i] = label_set_value(placed->series->labels, listing_caller_keys[i]);
        listed = own_text(listing, &listed->caller[i]) ? listed : NULL;
    }
    if (!listed)
        return -ENOMEM;
    listed->next = *place;
    for (*place = listed; room && *place; room--)
        place = &(*place)->next;
    *place = NULL;
    return 0;
}

static int offer_calls(struct listing *listing, struct mapping *mapping, const struct mapped_set *set) {
    const struct view *view = mapping->table->view;
    int status = 0;
    for (size_t i = 0; !status && i < listing->calls.count; i++) {
        const struct placed_call *placed = &listing->calls.items[i];
        const struct mapped_path *to = &mapping->paths[placed->series->path->index];
        const struct metric *metric = mapping->metrics[placed->series->metric->index];
        struct row *row = metric && to->chosen && listing_wants(view, metric)
                              ? table_find(mapping->table, set->labels, to->path, metric)
                              : NULL;
        if (!row)
            continue;
        bool is_cycles = view->unit == VIEW_UNIT_CYCLES && unit_is_time(placed->series->metric->unit);
        listing->unit_ns = is_cycles ? set->run->cycle_ns : 1;
        status = offer_call(listing, row, placed, view->slowest < SLOW_CALL_LIMIT ? view->slowest : SLOW_CALL_LIMIT);
    }
    return status;
}

int listing_add_set(struct mapping *mapping, const struct mapped_set *set) {
    struct listing listing = {&mapping->table->names, &mapping->scratch, .unit_ns = 1};
    int status = 0;
    for (size_t i = 0; i < set->count; i++) {
        const struct series *series = set->series[i];
        for (size_t k = 0; !status && series->slowest && k < series->slowest->count; k++)
            status = ARRAY_PUSH(&listing.calls, (struct placed_call){&series->slowest->items[k], .series = series})
                         ? 0
                         : -ENOMEM;
    }
    nest_calls(listing.calls.items, listing.calls.count);
    status = status ? status : offer_calls(&listing, mapping, set);
    free(listing.calls.items);
    return status;
}
