/* What a reader can ask of the file's scan, but for scan_emit and scan_bad_line. */
#include "scan/engine/scanner.h"
#include "scan/engine/vector.h"

#include <errno.h>
#include <stdarg.h>

enum { PROGRESS_STEPS = 1000 };

int scan_check(struct scan_file *file, int status) {
    if (file->status == 0 && status < 0)
        file->status = status;
    return file->status;
}

int scan_no_memory(struct scan_file *file) {
    return file->status < 0 ? file->status : scan_check(file, error_no_memory(file->error));
}

int scan_fail(struct scan_file *file, int code, const char *format, ...) {
    if (file->status < 0)
        return file->status;
    char message[sizeof file->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return scan_check(file, error_at(file->error, code, file->name, scan_line_number(file), "%s", message));
}

void scan_note(struct scan_file *file, enum note_kind kind, const char *format, ...) {
    char message[sizeof file->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (profile_note(file->scanner->profile, kind, "%s: %s", file->name, message) < 0)
        scan_no_memory(file);
}

/* Lines are counted only when someone asks, from the last one asked about. */
uint64_t scan_line_number(struct scan_file *file) {
    if (!file->line)
        return 0;
    if (file->line >= file->counted_to)
        file->lines_before += vector_best()->survey(span_between(file->counted_to, file->line)).newlines;
    else
        file->lines_before -= vector_best()->survey(span_between(file->line, file->counted_to)).newlines;
    file->counted_to = file->line;
    return file->lines_before + 1;
}

/* Fails unless the text can be a name or a label. */
static bool is_fit(struct scan_file *file, struct span text) {
    if (text.length > NAME_LENGTH_LIMIT)
        scan_fail(file, E2BIG, "the name '%.*s...' is longer than the limit of %d KiB", SPAN_SHOWN(text),
                  NAME_LENGTH_LIMIT >> 10);
    else if (text.length && memchr(text.bytes, 0, text.length))
        scan_fail(file, EILSEQ, "a name holds a NUL byte; mend the file, or if it is UTF-16, give --encoding UTF-16LE");
    else if (!utf8_is_valid(text.bytes, text.length))
        scan_fail(file, EILSEQ, "the name '%.*s' is not UTF-8; name the file's encoding, as in --encoding windows-1252",
                  SPAN_SHOWN(text));
    return file->status == 0;
}

static const void *checked(struct scan_file *file, const void *made) {
    if (!made)
        scan_no_memory(file);
    return made;
}

const char *scan_text(struct scan_file *file, struct span text) {
    if (!is_fit(file, text))
        return NULL;
    return checked(file, profile_text(file->scanner->profile, text.length ? text.bytes : "", text.length));
}

struct wanted_path {
    const struct path *parent;
    struct span name;
};

static bool path_matches(const void *item, const void *key) {
    const struct path *path = item;
    const struct wanted_path *wanted = key;
    return path->parent == wanted->parent && span_is(wanted->name, path->name);
}

/* Readers ask for each line, so a path that is known skips the checks and the interning. */
const struct path *scan_path(struct scan_file *file, const struct path *parent, struct span name) {
    if (file->status < 0)
        return NULL;
    struct hash_set *known = &file->scanner->paths;
    uint64_t hash = hash_combine(hash_bytes(name.bytes, name.length), (uintptr_t)parent);
    const struct path *path = hash_set_find(known, hash, path_matches, &(struct wanted_path){parent, name});
    if (path)
        return path;
    if (parent && parent->depth >= PATH_DEPTH_LIMIT)
        scan_fail(file, E2BIG, "names are nested deeper than the limit of %d; is an end missing?", PATH_DEPTH_LIMIT);
    const char *text = scan_text(file, name);
    path = text ? checked(file, profile_path(file->scanner->profile, parent, text, NULL)) : NULL;
    return path && hash_set_add(known, hash, (void *)path) < 0 ? checked(file, NULL) : path;
}

/* A group called `thread`, `pid` or `rank` says who did the work, but stint has no use for another `file`. */
static bool is_users_own(const struct scan_file *file, const char *key) {
    const text_list *asked = &file->plan->settings.labels;
    bool is_asked = false;
    for (size_t index = 0; index < asked->count; index++)
        is_asked |= asked->items[index] == key;
    return is_asked ? label_is_automatic(key) && strcmp(key, "run") != 0 : strcmp(key, "file") == 0;
}

const struct label_set *scan_labels(struct scan_file *file, const struct label_set *base, const char *key,
                                    struct span value) {
    if (base && base->count >= LABEL_LIMIT) {
        scan_fail(file, E2BIG, "a series has more than the limit of %d labels", LABEL_LIMIT);
        return NULL;
    }
    struct label label = {key, scan_text(file, value)};
    if (key && label.value && file->run && is_users_own(file, key) &&
        profile_label_run(file->scanner->profile, file->run, &label, 1) < 0)
        scan_no_memory(file);
    return key && label.value ? checked(file, profile_labels(file->scanner->profile, base, &label, 1)) : NULL;
}

const struct metric metric_logged_time = {"time",       UNIT_TIME,      BETTER_LOWER, COMBINE_SUM, .role = ROLE_TIME,
                                          .main = true, .rounded = true};
const struct metric metric_part_time = {
    "time",       UNIT_TIME,      BETTER_LOWER, COMBINE_SUM, .figure = FIGURE_SUM, .role = ROLE_TIME,
    .main = true, .rounded = true};

const struct metric *scan_metric(struct scan_file *file, const struct metric *like) {
    if (file->status < 0)
        return NULL;
    struct metric declared = declarations_apply_to_metric(&file->plan->declarations, *like);
    return checked(file, profile_metric(file->scanner->profile, &declared));
}

int scan_add_layout(struct scan_file *file, struct layout layout) {
    if (layout.metric && !layout.field)
        layout.kind = meaning_of(span_of(layout.metric), (struct span){0}).kind;
    const char **texts[] = {&layout.metric, &layout.field, &layout.unit};
    for (size_t index = 0; index < COUNT_OF(texts); index++) /* series are told apart by the metric's address */
        *texts[index] = *texts[index] ? scan_text(file, span_of(*texts[index])) : NULL;
    return ARRAY_PUSH(&file->layouts, layout) ? file->status : scan_no_memory(file);
}

void scan_add_rate_layouts(struct scan_file *file, size_t count) {
    for (size_t index = 0; index < count && file->status == 0; index++) {
        struct layout twin = file->layouts.items[index];
        twin.keys_have_units = true;
        twin.kind = FIELD_RATE;
        if (!ARRAY_PUSH(&file->layouts, twin))
            scan_no_memory(file);
    }
}

void scan_show_progress(struct scan_file *file, uint64_t position) {
    struct scanner *scanner = file->scanner;
    uint64_t size = input_size(file->input),
             part = size ? (position < size ? position : size) * PROGRESS_STEPS / size : 0;
    progress_update(&scanner->progress, file->name, scanner->file_index * PROGRESS_STEPS + part,
                    size || scanner->file_count > 1 ? scanner->file_count * PROGRESS_STEPS : 0);
}

ssize_t scan_read(struct scan_file *file, char *buffer, size_t size) {
    if (scan_stop_if_strict(file) < 0)
        return file->status;
    ssize_t length = input_read(file->input, buffer, size, file->error);
    scan_show_progress(file, input_position(file->input));
    return length < 0 ? scan_check(file, (int)length) : length;
}

bool scan_ignores_status(const struct scan_file *file, double status) {
    const bool *ignored = file->plan->settings.ignored_statuses;
    return ignored && status >= 0 && status < 256 && ignored[(int)status];
}

const char *scan_file_name(const struct scan_file *file) {
    return file->name;
}

struct error *scan_error(struct scan_file *file) {
    return file->error;
}
