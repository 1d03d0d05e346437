/* A JSON object on each line. The field a.b is the member b of the member a, or a member with that dotted name. */
#include "scan/general/json_records.h"
#include "json/json.h"

#include <errno.h>
#include <stdlib.h>

enum { LINES_SAMPLED = 200, CANDIDATE_DEPTH_LIMIT = 8 };

static void collect_candidates(struct scan_file *file, struct json *json, candidate_list *candidates,
                               struct span prefix) {
    struct json_text key, cell;
    for (json_enter_object(json); json_next_member(json, &key);) {
        char dotted[256];
        snprintf(dotted, sizeof dotted, "%.*s%s%.*s", SPAN_SHOWN(prefix), prefix.length ? "." : "", SPAN_SHOWN(key));
        enum json_type type = json_peek(json);
        if (type == JSON_OBJECT && json->depth < CANDIDATE_DEPTH_LIMIT) {
            collect_candidates(file, json, candidates, span_of(dotted));
        } else if (type == JSON_OBJECT || type == JSON_ARRAY) {
            json_skip(json);
        } else if (json_read_raw(json, &cell, NULL) &&
                   !candidates_add(candidates, &file->pool, span_of(dotted), (struct span){cell.bytes, cell.length})) {
            scan_no_memory(file);
        }
    }
}

static int begin(struct scan_file *file, void *state, struct span head) {
    candidate_list candidates = {0};
    struct span line, rest = head, first = head;
    span_take_line(&rest, &first);
    for (int count = 0; count < LINES_SAMPLED && span_take_line(&head, &line); count++) {
        struct json json;
        line = json_record_trim(line);
        json_open(&json, line.bytes, line.length);
        collect_candidates(file, &json, &candidates, span_of(""));
        json_close(&json);
    }
    if (!candidates.count && (span_is(first, "[") || span_is(first, "{") || span_starts(first, "[{")))
        scan_fail(file, EINVAL, "this is one JSON document; `jq -c '.[]'` turns an array into a record on each line");
    struct json_records *records = state;
    fields_choose(&records->fields, file, &candidates, false);
    json_records_prepare(records);
    free(candidates.items);
    return file->status;
}

static enum confidence recognise(struct span head) {
    size_t records = 0, lines = 0, arrays = 0;
    bool cut = head.length > HEAD_SIZE / 2;
    for (struct span line; lines < LINES_SAMPLED && span_take_line(&head, &line);) {
        line = json_record_trim(line);
        lines += line.length > 0;
        arrays += span_ends(line, ": [");
        records += span_starts(line, "{") && span_find(line, "\"") && (span_ends(line, "}") || (cut && !head.length));
    }
    /* In a document with several arrays, the records are of several kinds. */
    return records && records * 4 >= lines && arrays < 2 ? CONFIDENCE_GENERAL : CONFIDENCE_NONE;
}

const struct reader reader_jsonl = {
    .name = "jsonl",
    .summary = "a JSON object on each line; takes --name, --value and --label, where a.b reaches inside",
    .recognise = recognise,
    .state_size = sizeof(struct json_records),
    .takes_fields = true,
    .begin = begin,
    .parse_lines = json_records_parse,
};
