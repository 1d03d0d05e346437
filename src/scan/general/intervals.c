#include "scan/general/intervals.h"

#include <errno.h>
#include <stdlib.h>

enum { OPEN_LIMIT = 1000000, FIRST_CAPACITY = 64, TEXT_KEPT = 120 };
enum side { BEGIN, END };

/* A line's event. Its fields are those of its side's pattern. */
struct mark {
    struct instant at;
    uint64_t hash; /* of the shared fields */
    enum side side;
    bool also_begins; /* so the first such line has nothing to end */
    struct span fields[];
};

/* A begin, followed in memory by its mark and the mark's texts. */
struct open_interval {
    struct open_interval *next;
    struct mark *mark;
    struct span line;
    uint64_t line_number;
    struct scope scope;
} __attribute__((aligned(16)));

static const struct pattern *pattern_of(const struct plan *plan, enum side side) {
    return side == BEGIN ? &plan->begin : &plan->end;
}

int intervals_begin(struct intervals *intervals, struct scan_file *file) {
    const struct pattern *begin = &file->plan->begin, *end = &file->plan->end;
    for (size_t first = 0; first < begin->field_count; first++)
        for (size_t second = 0; second < end->field_count; second++)
            if (strcmp(begin->keys[first], end->keys[second]) == 0) {
                intervals->shared[BEGIN][intervals->shared_count] = first;
                intervals->shared[END][intervals->shared_count++] = second;
            }
    const char *metric = file->plan->pattern_count ? NULL : file->plan->metric;
    intervals->layout = (struct layout){.metric = metric ? scan_text(file, span_of(metric)) : NULL, .main = true};
    return file->status;
}

static bool parse_side(const struct intervals *intervals, const struct pattern *pattern, enum side side,
                       struct batch *batch, struct span line) {
    struct instant at;
    if (!batch_match(batch, pattern->regex, line))
        return false;
    const struct unit *unit = pattern_unit(pattern, batch, line);
    if (!unit)
        return true;
    struct notation notation = {*unit, .mark = batch->notation.mark};
    if (!instant_parse(pattern_text(pattern, batch->matcher, (size_t)pattern->value), notation, &at)) {
        batch_bad_line(batch, line,
                       "has neither a number nor an ISO 8601 time in the group `at` (09:26 needs --input-unit min for "
                       "hours and minutes, or s for minutes and seconds)");
        return true;
    }
    struct mark *mark =
        batch_add_event(batch, &batch->events, line, sizeof *mark + pattern->field_count * sizeof(struct span));
    if (!mark)
        return true;
    *mark = (struct mark){.at = at, .side = side};
    for (size_t field = 0; field < pattern->field_count; field++) {
        struct span text = pattern_text(pattern, batch->matcher, pattern->fields[field]);
        mark->fields[field] = text.bytes ? span_trim(text) : span_of("");
    }
    for (size_t index = 0; index < intervals->shared_count; index++) {
        struct span text = mark->fields[intervals->shared[side][index]];
        mark->hash = hash_combine(mark->hash, hash_bytes(text.bytes, text.length));
    }
    return true;
}

/* A line that both match, such as a frame's mark, ends one interval and begins the next. */
bool intervals_parse(const struct intervals *intervals, const struct plan *plan, struct batch *batch,
                     struct span line) {
    size_t before = batch->events.count;
    bool ends = parse_side(intervals, &plan->end, END, batch, line);
    size_t after_end = batch->events.count;
    bool begins = parse_side(intervals, &plan->begin, BEGIN, batch, line);
    if (begins && after_end > before)
        ((struct mark *)(batch->payloads.items + batch->events.items[before].payload))->also_begins = true;
    return begins || ends;
}

static bool grow(struct intervals *intervals) {
    size_t old = intervals->capacity, capacity = old ? 2 * old : FIRST_CAPACITY;
    struct open_interval **buckets = calloc(capacity, sizeof *buckets);
    if (!buckets)
        return false;
    for (size_t bucket = 0; bucket < old; bucket++) {
        struct open_interval **ends[] = {&buckets[bucket], &buckets[bucket + old]};
        for (struct open_interval *open = intervals->buckets[bucket]; open; open = open->next) {
            bool upper = open->mark->hash & old;
            *ends[upper] = open;
            ends[upper] = &open->next;
        }
        *ends[0] = *ends[1] = NULL;
    }
    free(intervals->buckets);
    intervals->buckets = buckets;
    intervals->capacity = capacity;
    return true;
}

static struct span copy_text(char **storage, struct span text) {
    char *start = *storage;
    *storage = mempcpy(start, text.bytes, text.length);
    return (struct span){start, text.length};
}

static int open_interval(struct intervals *intervals, struct scan_file *file, struct span line,
                         const struct mark *mark) {
    if (intervals->count == OPEN_LIMIT)
        return scan_fail(file, E2BIG,
                         "more than the limit of %d begins have no end yet; check that --end matches, "
                         "and that its groups equal those of --begin",
                         OPEN_LIMIT);
    size_t count = file->plan->begin.field_count, mark_size = sizeof *mark + count * sizeof(struct span);
    line.length = line.length < TEXT_KEPT ? line.length : TEXT_KEPT;
    size_t size = sizeof(struct open_interval) + mark_size + line.length;
    for (size_t field = 0; field < count; field++)
        size += mark->fields[field].length;
    struct open_interval *open = intervals->count < intervals->capacity || grow(intervals) ? malloc(size) : NULL;
    if (!open)
        return scan_no_memory(file);
    struct open_interval **bucket = &intervals->buckets[mark->hash & (intervals->capacity - 1)];
    char *storage = (char *)(open + 1) + mark_size;
    *open = (struct open_interval){*bucket, memcpy(open + 1, mark, mark_size), copy_text(&storage, line),
                                   scan_line_number(file), file->scope};
    for (size_t field = 0; field < count; field++)
        open->mark->fields[field] = copy_text(&storage, mark->fields[field]);
    *bucket = open;
    intervals->count++;
    return 0;
}

static bool belong_together(const struct intervals *intervals, const struct mark *begin, const struct mark *end) {
    bool equal = begin->hash == end->hash;
    for (size_t index = 0; equal && index < intervals->shared_count; index++)
        equal = span_equal(begin->fields[intervals->shared[BEGIN][index]], end->fields[intervals->shared[END][index]]);
    return equal;
}

static void add_fields(struct scan_file *file, const struct mark *mark, struct route *route) {
    const struct pattern *pattern = pattern_of(file->plan, mark->side);
    for (size_t field = 0; field < pattern->name_count + pattern->label_count; field++)
        if (mark->fields[field].length && field < pattern->name_count)
            route->path = scan_path(file, NULL, mark->fields[field]);
        else if (mark->fields[field].length)
            route->labels = scan_labels(file, route->labels, pattern->keys[field], mark->fields[field]);
}

/* An interval belongs to the section in which it began. With no `end`, it is counted as open. */
static void emit(struct intervals *intervals, struct scan_file *file, const struct open_interval *open,
                 const struct mark *end) {
    struct route route = {.layout = &intervals->layout, .dimension = open->mark->at.dimension};
    add_fields(file, open->mark, &route);
    if (end && file->plan->end.field_count > intervals->shared_count)
        add_fields(file, end, &route);
    struct scope scope = file->scope;
    file->scope = open->scope;
    struct target *target = collect_general_target(file, &route);
    struct sample sample = {.open = !end};
    if (end) {
        __int128 billionths = end->at.billionths - open->mark->at.billionths;
        sample.value = unit_scale(general_plain_unit(file, &route), (double)((long double)billionths / 1e9L));
    }
    file->scope = scope;
    if (target)
        collect_sample(file, target, &sample);
}

static int close_interval(struct intervals *intervals, struct scan_file *file, struct span line,
                          const struct mark *end) {
    struct open_interval **link = intervals->count ? &intervals->buckets[end->hash & (intervals->capacity - 1)] : NULL;
    while (link && *link && !belong_together(intervals, (*link)->mark, end))
        link = &(*link)->next;
    struct open_interval *open = link ? *link : NULL;
    if (!open) {
        if (!end->also_begins)
            scan_bad_line(file, 0, line, "ends what never began");
        return 0;
    }
    *link = open->next;
    intervals->count--;
    if (end->at.dimension != open->mark->at.dimension)
        scan_bad_line(file, 0, line, "has a time whose unit clashes with its begin's");
    else if (end->at.billionths < open->mark->at.billionths)
        scan_bad_line(file, 0, line, "ends before it began");
    else
        emit(intervals, file, open, end);
    free(open);
    return file->status;
}

int intervals_apply(struct intervals *intervals, struct scan_file *file, struct span line, const void *event) {
    const struct mark *mark = event;
    return (mark->side == BEGIN ? open_interval : close_interval)(intervals, file, line, mark);
}

int intervals_end(struct intervals *intervals, struct scan_file *file) {
    for (size_t bucket = 0; bucket < intervals->capacity; bucket++)
        for (const struct open_interval *open = intervals->buckets[bucket]; open; open = open->next) {
            scan_bad_line(file, open->line_number, open->line, "begins what never ends");
            emit(intervals, file, open, NULL);
        }
    return file->status;
}

void intervals_free(struct intervals *intervals) {
    for (size_t bucket = 0; bucket < intervals->capacity; bucket++)
        for (struct open_interval *open = intervals->buckets[bucket], *next; open; open = next) {
            next = open->next;
            free(open);
        }
    free(intervals->buckets);
}
