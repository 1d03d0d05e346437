#include "scan/engine/scanner.h"

#include <errno.h>

/*
 * Where a key's samples need only be counted, its cached route has the section's number above the series'. It is kept
 * apart from the full route, so that those of many keys fit in the cache.
 */
enum { OWNER_BITS = 20 };
_Static_assert(SERIES_LIMIT <= 1 << OWNER_BITS, "a cached route holds any series' number");

/* Logs that were joined end to end may have a byte-order mark at the start of each. */
static struct span trim_field(struct span field) {
    span_skip(&field, "\xef\xbb\xbf");
    return span_trim(field);
}

/* The last field keeps any further separator, and so is refused as not being UTF-8. */
static struct span take_field(struct span *rest, bool last) {
    const char *separator = last ? NULL : memchr(rest->bytes, FIELD_SEPARATOR, rest->length);
    struct span field = separator ? span_between(rest->bytes, separator) : *rest;
    *rest = span_from(*rest, field.length + (separator != NULL));
    return trim_field(field);
}

static void decode_key(struct scan_file *file, const struct key *key, struct route *route) {
    const struct layout *layout = &file->layouts.items[key->tag >> 2];
    *route = (struct route){.layout = layout, .dimension = key->tag & 3};
    struct span rest = key_text(key);
    size_t count = layout->name_count + layout->label_count;
    for (size_t index = 0; index < count; index++) {
        struct span field = take_field(&rest, index + 1 == count && !layout->keys_have_units);
        if (field.length && index < layout->name_count)
            route->path = scan_path(file, route->path, field);
        else if (field.length)
            route->labels = scan_labels(file, route->labels, layout->label_keys[index - layout->name_count], field);
    }
    if (layout->keys_have_units)
        route->unit = scan_text(file, count ? rest : span_from(rest, 1));
}

/* For a key's first sample in a section, and for those that --skip or --take bear on. */
static void route_slowly(struct scan_file *file, struct worker *worker, struct parsed_sample sample) {
    struct route *route = &worker->routes.items[sample.owner];
    file->line = worker->batch.text.bytes + sample.offset;
    if (!route->layout)
        decode_key(file, &worker->batch.keys.keys[sample.owner], route);
    if (route->section != file->section_number) {
        route->target = collect_general_target(file, route);
        route->scale = general_plain_unit(file, route);
    }
    if (file->status < 0)
        return;
    collect_sample(file, route->target, &(struct sample){.value = unit_scale(route->scale, sample.value)});
    route->section = file->section_number;
    uint32_t owner = route->scale.dimension == DIMENSION_NONE ? collect_owner(route->target) : NO_KEY;
    if (owner != NO_KEY)
        worker->cached_routes.items[sample.owner] = file->section_number << OWNER_BITS | owner;
}

/* Where the routing of a batch's samples has got to. Those to be counted move up to `out`; offsets stay. */
struct routing {
    const struct parsed_sample *next, *end;
    struct parsed_sample *out;
};

/* Stops at a sample that needs more than a new owner. It makes no call, so that all it needs stays in registers. */
static __attribute__((noinline)) void route_quickly(struct routing *samples, const uint64_t *cached_routes,
                                                    uint64_t section, size_t before_offset) {
    const struct parsed_sample *next = samples->next, *end = samples->end;
    struct parsed_sample *out = samples->out;
    for (; next != end && next->offset < before_offset; next++) {
        uint64_t owner = cached_routes[next->owner] ^ section << OWNER_BITS;
        if (!LIKELY(owner < 1 << OWNER_BITS))
            break;
        out->value = next->value;
        out++->owner = (uint32_t)owner;
    }
    samples->next = next;
    samples->out = out;
}

/* The same for plain numbers whose unit comes from their name or their section. */
static void route_scaled(struct routing *samples, const struct route *routes, uint64_t section, size_t before_offset) {
    for (; samples->next != samples->end && samples->next->offset < before_offset; samples->next++) {
        const struct route *route = &routes[samples->next->owner];
        uint32_t owner = route->section == section ? collect_owner(route->target) : NO_KEY;
        if (owner == NO_KEY)
            break;
        samples->out->value = unit_scale(route->scale, samples->next->value);
        samples->out++->owner = owner;
    }
}

static void reject_samples(struct scan_file *file, const struct worker *worker, struct routing *samples,
                           size_t before_offset) {
    for (; samples->next != samples->end && samples->next->offset < before_offset; samples->next++) {
        struct span rest = span_from(worker->batch.text, samples->next->offset), line;
        bool is_last = samples->next + 1 == samples->end || samples->next[1].offset != samples->next->offset;
        file->line = rest.bytes;
        if (is_last && span_take_line(&rest, &line))
            scan_bad_line(file, 0, line, "is not under the table's header");
    }
}

static void route_samples(struct scan_file *file, struct worker *worker, struct routing *samples,
                          size_t before_offset) {
    if (file->ignores_samples)
        reject_samples(file, worker, samples, before_offset);
    while (file->status == 0) {
        struct routing before = *samples;
        route_quickly(samples, worker->cached_routes.items, file->section_number, before_offset);
        route_scaled(samples, worker->routes.items, file->section_number, before_offset);
        if (file->scanner->slowest_series)
            slowest_offer_routed(file, before.next, before.out, (size_t)(samples->out - before.out));
        if (samples->next == samples->end || samples->next->offset >= before_offset)
            return;
        route_slowly(file, worker, *samples->next++);
    }
}

struct scope scope_from_groups(struct scan_file *file, struct scope scope, const struct regex *regex,
                               const struct span *texts) {
    size_t count;
    const struct regex_group *groups = regex_groups(regex, &count);
    for (size_t index = 0; index < count; index++) {
        const char *key = groups[index].name;
        struct span text = texts[index].bytes ? trim_field(texts[index]) : texts[index];
        if (!text.length || key[0] == '_')
            continue;
        if (strcmp(key, "name") == 0)
            scope.path = scan_path(file, scope.path, text);
        else if (strcmp(key, "unit") != 0)
            scope.labels = scan_labels(file, scope.labels, key, text);
        else if (!unit_parse(text, &scope.unit))
            scan_fail(file, EINVAL, "'%.*s' is not a unit; narrow the group `unit`", SPAN_SHOWN(text));
    }
    return scope;
}

static void route_in_order(struct scan_file *file, struct worker *worker) {
    struct batch *batch = &worker->batch;
    const struct reader *reader = file->reader;
    struct parsed_sample none, *first = batch->samples.count ? batch->samples.items : &none;
    struct routing samples = {first, first + batch->samples.count, first};
    for (size_t event = 0, section = 0; file->status == 0;) {
        const struct event *next = event < batch->events.count ? &batch->events.items[event] : NULL;
        bool is_section =
            section < batch->sections.count && (!next || batch->sections.items[section].line.bytes <= next->line.bytes);
        next = is_section ? &batch->sections.items[section] : next;
        size_t offset = next ? (size_t)(next->line.bytes - batch->text.bytes) : SIZE_MAX;
        route_samples(file, worker, &samples, offset);
        if (!next || file->status < 0)
            break;
        file->line = next->line.bytes;
        const void *payload = batch->payloads.items + next->payload;
        if (is_section) {
            collect_end_section(file);
            file->scope = scope_from_groups(file, file->file_scope, file->plan->section, payload);
            while (reader->skips_section_lines && samples.next != samples.end && samples.next->offset == offset)
                samples.next++;
            section++;
        } else {
            scan_check(file, reader->apply(file, file->state, next->line, payload));
            event++;
        }
    }
    batch->samples.count = (size_t)(samples.out - first);
    file->sample_count += batch->samples.count;
}

void route_batch(struct scan_file *file, struct worker *worker) {
    struct batch *batch = &worker->batch;
    size_t key_count = batch->keys.count;
    file->worker = worker;
    file->counted_to = batch->text.bytes;
    if (!ARRAY_RESERVE(&worker->routes, key_count) || !ARRAY_RESERVE(&worker->cached_routes, key_count)) {
        scan_no_memory(file);
        return;
    }
    while (worker->routes.count < key_count) {
        worker->cached_routes.items[worker->routes.count] = 0;
        worker->routes.items[worker->routes.count++] = (struct route){0};
    }

    if (batch->status < 0) {
        file->line = batch->failed_at;
        scan_fail(file, -batch->status, "%s", batch->error.message);
    } else if (batch->bad_count) {
        if (batch->lost_line.bytes && file->bad_count + batch->bad_before_lost < BAD_LINES_SEARCHED) {
            file->line = batch->lost_line.bytes;
            scan_keep_lost_line(file, batch->lost_line, batch->lost_reason);
        }
        file->line = batch->bad_line.bytes;
        scan_bad_line(file, 0, batch->bad_line, batch->bad_reason);
        file->bad_count += batch->bad_count - 1;
    }
    if (batch->short_clock.bytes)
        scan_report_short_clock(file, batch->short_clock);
    file->fields_seen |= batch->fields_seen;
    route_in_order(file, worker);
    worker->owner_count = file->scanner->series.count;
    file->line = NULL;
}
