/* speedscope's own format: a sampled profile for each set of labels, with one weighted sample for each path. */
#include "export/frames.h"
#include "export/writers.h"

#include <string.h>

static void write_frames(struct text *out, const struct frames *frames) {
    for (size_t i = 0; i < frames->names.paths.count; i++) {
        const struct path *frame = frames->names.paths.items[i];
        text_add(out, i ? ",\n{\"name\":" : "\n{\"name\":");
        text_add_json(out, frame->name);
        if (frame->position) {
            text_add(out, ",\"file\":");
            text_add_json(out, frame->position->file);
            text_printf(out, ",\"line\":%u", frame->position->line);
        }
        text_add_char(out, '}');
    }
}

static void write_stack(struct text *out, const struct frames *frames, const struct branch *branch) {
    if (branch->parent->path) {
        write_stack(out, frames, branch->parent);
        text_add_char(out, ',');
    }
    text_add_integer(out, frames->of_branch[branch->index]);
}

/* The weights go to a text of their own, since they are a second list. */
static void write_samples(struct text *out, struct text *weights, const struct frames *frames,
                          const struct branch *branch) {
    if (branch->self > 0) {
        text_add(out, weights->length ? ",[" : "[");
        write_stack(out, frames, branch);
        text_add_char(out, ']');
        text_add(weights, weights->length ? "," : "");
        text_add_number(weights, branch->self);
    }
    for (const struct branch *child = branch->children; child; child = child->sibling)
        write_samples(out, weights, frames, child);
}

static void write_profile(struct text *out, struct text *scratch, const struct subject *subject,
                          const struct frames *frames, const struct branch *root) {
    const char *unit = subject->metric->unit;
    text_clear(scratch);
    name_write_branch(scratch, root);
    text_add(out, "\n{\"type\":\"sampled\",\"name\":");
    text_add_json(out, root->labels->count || subject->roots->sibling ? text_string(scratch) : subject->metric->name);
    text_printf(out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":",
                strcmp(unit, UNIT_TIME) == 0    ? "nanoseconds"
                : strcmp(unit, UNIT_BYTES) == 0 ? "bytes"
                                                : "none");
    text_add_number(out, root->total);
    text_add(out, ",\n\"samples\":[");
    text_clear(scratch);
    write_samples(out, scratch, frames, root);
    text_add(out, "],\n\"weights\":[");
    text_add_bytes(out, scratch->bytes, scratch->length);
    text_add(out, "]}");
}

int speedscope_write(struct text *out, const struct subject *subject, struct error *error) {
    struct frames frames;
    struct text scratch = {0};
    int status = frames_build(&frames, subject) ? error_no_memory(error) : 0;
    /* The viewer knows its format by this text; nothing is fetched from there. */
    text_add(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                  "\"exporter\":\"stint " STINT_VERSION "\",\"name\":");
    text_add_json(out, subject_name(subject));
    text_add(out, ",\n\"shared\":{\"frames\":[");
    write_frames(out, &frames);
    text_add(out, "]},\n\"profiles\":[");
    const char *separator = "";
    for (const struct branch *root = subject->roots; !status && root; root = root->sibling) {
        if (root->total == 0 && subject->total > 0)
            continue;
        text_add(out, separator);
        write_profile(out, &scratch, subject, &frames, root);
        separator = ",";
    }
    text_add(out, "]}\n");
    frames_free(&frames);
    return scratch_free(&scratch, status, error);
}
