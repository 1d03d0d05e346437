/* A span is its start after the one before, its length and its path. A merged one is listed apart, with its calls. */
#include "query/timeline/timeline.h"

#include "export/page/page.h"

#include <inttypes.h>
#include <math.h>

static size_t number_path(struct page *page, struct numbering *paths, const struct path *path) {
    size_t number;
    if (numbering_find(paths, &path->index, sizeof path->index, &number))
        return number;
    double parent = path->parent ? (double)number_path(page, paths, path->parent) : -1;
    numbering_add(paths, &path->index, sizeof path->index, &number);
    text_add_json_number(&paths->entries, parent);
    page_write_number(&paths->entries, (double)page_name(page, path));
    return number;
}

/* The last of an id wins, since a process that has called exec has a record for each program. */
static const struct timeline_thread *thread_of(const struct timeline *timeline, struct track_id track) {
    for (size_t i = timeline->threads.count; i-- > 0;)
        if (timeline->threads.items[i].pid == track.pid && timeline->threads.items[i].thread == track.thread)
            return &timeline->threads.items[i];
    return NULL;
}

static void write_lane(struct page *page, const struct timeline *timeline, const struct timeline_lane *lane,
                       struct numbering *paths) {
    static const char *const kinds[] = {
        [TRACK_ZONES] = "zones", [TRACK_SPANS] = "spans", [TRACK_MARKS] = "marks", [TRACK_SAMPLES] = "samples"};
    const struct timeline_thread *thread = thread_of(timeline, lane->track);
    struct text *out = &page->block;
    text_printf(out, "{\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"kind\":\"%s\",\"depth\":%" PRIu32 ",\"program\":",
                lane->track.pid, lane->track.thread, kinds[lane->track.kind], lane->depth);
    page_write_text(page, out, thread ? thread->program : NULL);
    text_add(out, ",\"thread\":");
    page_write_text(page, out, thread ? thread->name : NULL);
    text_add(out, ",\"spans\":[");
    for (size_t i = 0; i < lane->spans.count; i++) {
        const struct timeline_span *span = &lane->spans.items[i];
        text_add(out, i ? ",[" : "[");
        text_add_json_number(out, (double)span->start_ns - (i ? (double)span[-1].start_ns : 0));
        page_write_number(out, span->end_ns == TIMELINE_NEVER ? NAN : (double)(span->end_ns - span->start_ns));
        page_write_number(out, (double)number_path(page, paths, span->path));
        if (span->count > 1)
            text_printf(out, ",%" PRIu64 ",%" PRIu64 ",%d", span->count, span->busy_ns, span->is_mixed);
        text_add_char(out, ']');
    }
    text_add(out, "]}");
}

double page_write_timeline(struct page *page) {
    const struct timeline *timeline = page->subject->profile ? timeline_of(page->subject->profile) : NULL;
    if (!timeline || !timeline->is_whole)
        return NAN;
    struct numbering paths = {0};
    struct text *out = &page->block;
    text_printf(out,
                "{\"grain\":%" PRIu64 ",\"leftOut\":%" PRIu64 ",\"dropped\":%" PRIu64 ",\"over\":%" PRIu64
                ",\"hasNumbers\":%d,\"lanes\":[",
                timeline->grain_ns, timeline->left_out, timeline->dropped, timeline->over_ns, timeline->has_numbers);
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        text_add(out, i ? "," : "");
        write_lane(page, timeline, timeline->lanes.items[i], &paths);
    }
    text_printf(out, "],\"paths\":[%s]}", text_string(&paths.entries));
    page_check(page, numbering_free(&paths));
    return (double)page_add_block(page, out);
}
