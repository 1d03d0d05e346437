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

const char *foreign_label_key(struct scan_file *file, const char *prefix, struct span key) {
    const char *plain = scan_text(file, key);
    if (!plain || !(label_is_automatic(plain) || span_is(key, "status") || span_is(key, "name") ||
                    span_is(key, "metric") || span_is(key, "unit")))
        return plain;
    struct text text = {0};
    text_printf(&text, "%s%s", prefix, plain);
    return finish_name(file, &text);
}
