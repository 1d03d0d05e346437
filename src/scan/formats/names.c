/* Names that a reader makes out of those in its file. */
#include "scan/formats/formats.h"

static const char *finish_name(struct scan_file *file, struct text *name) {
    const char *kept = scan_text(file, span_of_text(name));
    if (text_finish(name) == 0)
        return kept;
    scan_fail(file, ENOMEM, "out of memory");
    return NULL;
}

const struct path *formatted_path(struct scan_file *file, const char *format, ...) {
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *name = finish_name(file, &text);
    return name ? scan_path(file, NULL, span_of(name)) : NULL;
}

struct name_count {
    const struct path *path;
    const struct label_set *labels;
    size_t count;
};

static bool is_same_name(const void *item, const void *key) {
    return memcmp(item, key, offsetof(struct name_count, count)) == 0;
}

const struct path *numbered_path(struct scan_file *file, struct name_counts *counts, const struct label_set *labels,
                                 struct span name) {
    struct name_count wanted = {scan_path(file, NULL, name), labels, 1};
    uint64_t hash = hash_bytes(&wanted, offsetof(struct name_count, count));
    struct name_count *known = hash_set_find(&counts->known, hash, is_same_name, &wanted);
    if (known)
        return wanted.path ? formatted_path(file, "%s #%zu", wanted.path->name, ++known->count) : NULL;
    known = pool_allocate(&counts->pool, sizeof *known);
    if (!known || hash_set_add(&counts->known, hash, memcpy(known, &wanted, sizeof wanted)) < 0)
        scan_fail(file, ENOMEM, "out of memory");
    return wanted.path;
}

void name_counts_clear(struct name_counts *counts) {
    hash_set_free(&counts->known);
    pool_free(&counts->pool);
    *counts = (struct name_counts){0};
}

const char *foreign_label_key(struct scan_file *file, const char *prefix, struct span key) {
    const char *plain = scan_text(file, key);
    if (!plain || !(label_is_automatic(plain) || span_is(key, "status") || span_is(key, "name") ||
                    span_is(key, "metric") || span_is(key, "unit")))
        return plain;
    struct text text = {0};
    text_printf(&text, "%s%s", prefix, plain);
    return finish_name(file, &text);
}
