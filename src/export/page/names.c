/* A name is its text, its frame's style, and where they are known its place in the source and its full form. */
#include "export/page/page.h"

#include <errno.h>
#include <stdlib.h>

static void write_position(struct page *page, struct text *out, const struct path_position *position) {
    text_add_char(out, ',');
    page_write_text(page, out, position->file);
    page_write_number(out, position->line);
    text_add_char(out, ',');
    page_write_text(page, out, position->full_name);
}

size_t page_name(struct page *page, const struct path *path) {
    struct text *name = &page->words, *out = &page->names.entries;
    size_t number;
    path_write_element(name, path);
    if (numbering_add(&page->names, text_string(name), name->length, &number)) {
        text_add_char(out, '[');
        page_write_text(page, out, text_string(name));
        text_add_char(out, ',');
        text_add_json(out, flame_style(page->subject, &(struct branch){.path = path}));
        if (path->position)
            write_position(page, out, path->position);
        text_add_char(out, ']');
    }
    page_check(page, name->failure);
    text_clear(name);
    return number;
}

static const struct path *outer_namesake(const struct path *path) {
    const struct path *outer = path->parent;
    while (outer && (outer->name != path->name || outer->detail != path->detail))
        outer = outer->parent;
    return outer;
}

/*
 * The script takes a path below its own name for a recursive call. --callers does so only if the outer call was on the
 * same thread and has ended, which pooled rows do not say.
 */
static bool is_tangled(const struct profile *profile, const struct path *const *namesakes,
                       const struct series *series) {
    const struct path *outer = namesakes[series->path->index];
    for (const struct path *path = outer; path; path = namesakes[path->index]) {
        const struct series *call = profile_find_series(profile, series->labels, path, series->metric);
        if (call && (call->measures.distribution.moments.count || call->measures.distribution.moments.sum.high != 0))
            return false;
    }
    return outer && series->metric->combine == COMBINE_SUM && series->measures.distribution.moments.sum.high != 0;
}

void page_write_tangled_names(struct page *page, struct text *out) {
    const struct profile *profile = page->subject->profile;
    const struct path **namesakes = calloc(profile->paths.count + 1, sizeof *namesakes);
    struct numbering tangled = {0};
    for (size_t i = 0; namesakes && i < profile->paths.count; i++)
        namesakes[i] = outer_namesake(profile->paths.items[i]);
    for (size_t i = 0; namesakes && i < profile->series.count; i++) {
        if (!is_tangled(profile, namesakes, profile->series.items[i]))
            continue;
        size_t name = page_name(page, profile->series.items[i]->path), unused;
        if (numbering_add(&tangled, &name, sizeof name, &unused))
            text_add_integer(&tangled.entries, name);
    }
    text_printf(out, "[%s]", text_string(&tangled.entries));
    page_check(page, numbering_free(&tangled) < 0 || !namesakes ? -ENOMEM : 0);
    free(namesakes);
}
