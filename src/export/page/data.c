/*
 * The tables that the page switches between. A scope is all rows, or those of one thread, process or rank as --by gives
 * them. Each scope has the view's own table, that of --flat, and that of the source lines.
 */
#include "export/page/page.h"
#include "export/writers.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Beyond these, the tables of single threads would be most of a very large page. */
enum { SCOPE_LIMIT = 1024, SCOPE_SERIES_LIMIT = 500000 };

enum table_kind { TABLE_OWN, TABLE_FLAT, TABLE_LINES, TABLE_KINDS };

struct scope {
    const char *key, *value; /* NULL for all rows */
    double blocks[TABLE_KINDS];
    __typeof__(((struct table *)0)->rows) rows;
};

struct data {
    struct page page;
    ARRAY(struct scope) scopes;
    text_list line_metrics;
    struct text unoffered; /* the labels that have too many values */
    struct error *error;
};

/* Whether its rows are paths as they were recorded. */
static bool is_call_tree(const struct subject *subject) {
    const struct view *view = subject->view;
    return subject->table.is_tree && !view->callers && !view->model;
}

/* False if the page has no such table. */
static bool view_of(const struct data *data, enum table_kind kind, struct view *view) {
    const struct view *own = data->page.subject->view;
    *view = *own;
    view->flat |= kind == TABLE_FLAT;
    if (kind == TABLE_LINES)
        *view = (struct view){
            .unit = own->unit, .by = own->by, .merge = own->merge, .where = own->where, .metrics = data->line_metrics};
    return kind == TABLE_OWN || (kind == TABLE_FLAT ? is_call_tree(data->page.subject)
                                                    : data->line_metrics.count && !own->across && !own->model);
}

static bool add_scope(struct data *data, const char *key, const char *value) {
    return ARRAY_PUSH(&data->scopes, (struct scope){key, value, .blocks = {NAN, NAN, NAN}});
}

/* A name that only one path has shares that path's drawings. Returns NULL if no name has several. */
static bool *find_shared_names(struct page *page, struct table *flat) {
    const struct profile *names = &page->subject->table.names;
    size_t count = flat->names.paths.count;
    bool *is_shared = calloc(2 * count + 1, sizeof *is_shared), *is_seen = is_shared + count, any = false;
    page_check(page, is_shared ? 0 : -ENOMEM);
    for (size_t i = 0; !page->failure && i < names->paths.count; i++) {
        const struct path *name =
            profile_path(&flat->names, NULL, names->paths.items[i]->name, names->paths.items[i]->detail);
        page_check(page, name ? 0 : -ENOMEM);
        if (is_shared && name && name->index < count) {
            any |= is_shared[name->index] = is_seen[name->index];
            is_seen[name->index] = true;
        }
    }
    if (!any)
        free(is_shared);
    return any ? is_shared : NULL;
}

/* `draws` is as in struct page_table_choice. */
static int write_drawn_table(struct data *data, enum table_kind kind, const struct subject *subject,
                             const bool *draws) {
    struct members members;
    int status = members_build(&members, subject, data->error);
    if (!status)
        data->scopes.items[0].blocks[kind] =
            (double)page_write_table(&data->page, &subject->table, (struct page_table_choice){&members, draws, false});
    members_free(&members);
    return status;
}

static int write_other_table(struct data *data, enum table_kind kind) {
    struct view view;
    if (!view_of(data, kind, &view))
        return 0;
    struct subject subject = {.view = &view, .profile = data->page.subject->profile};
    int status = table_build(&subject.table, &view, subject.profile, data->error);
    bool *draws = !status && kind == TABLE_FLAT ? find_shared_names(&data->page, &subject.table) : NULL;
    if (draws)
        status = write_drawn_table(data, kind, &subject, draws);
    else if (!status)
        data->scopes.items[0].blocks[kind] = (double)page_write_table(
            &data->page, &subject.table, (struct page_table_choice){.are_lines = kind == TABLE_LINES});
    free(draws);
    subject_free(&subject);
    return status;
}

static struct scope *find_scope(struct data *data, size_t first, const char *value) {
    for (size_t i = first; value && i < data->scopes.count; i++)
        if (strcmp(data->scopes.items[i].value, value) == 0)
            return &data->scopes.items[i];
    return NULL;
}

/* The scopes from `first` on are those of one label. */
static void write_parts_of_table(struct data *data, size_t first, enum table_kind kind, struct table table) {
    struct scope *scope = NULL;
    for (size_t i = 0; i < table.rows.count; i++) {
        struct row *row = table.rows.items[i];
        if (i == 0 || row->labels != table.rows.items[i - 1]->labels)
            scope = find_scope(data, first, label_set_value(row->labels, data->scopes.items[first].key));
        if (scope && !ARRAY_PUSH(&scope->rows, row))
            page_check(&data->page, -ENOMEM);
    }
    for (scope = data->scopes.items + first; scope < data->scopes.items + data->scopes.count; scope++) {
        table.rows = scope->rows;
        if (table.rows.count)
            scope->blocks[kind] = (double)page_write_table(
                &data->page, &table, (struct page_table_choice){.are_lines = kind == TABLE_LINES});
        free(scope->rows.items);
        memset(&scope->rows, 0, sizeof scope->rows);
    }
}

static int compare_scopes(const void *left, const void *right) {
    return natural_compare(((const struct scope *)left)->value, ((const struct scope *)right)->value);
}

/* False if there are too many. */
static bool add_scopes(struct data *data, const char *key) {
    const struct profile *profile = data->page.subject->profile;
    size_t first = data->scopes.count;
    for (size_t i = 0; i < profile->label_sets.count && data->scopes.count - first <= SCOPE_LIMIT; i++) {
        const char *value = label_set_value(profile->label_sets.items[i], key);
        if (value && !find_scope(data, first, value) && !add_scope(data, key, value))
            page_check(&data->page, -ENOMEM);
    }
    array_sort(data->scopes.items + first, data->scopes.count - first, sizeof *data->scopes.items, compare_scopes);
    if (data->scopes.count - first <= SCOPE_LIMIT && profile->series.count <= SCOPE_SERIES_LIMIT)
        return true;
    data->scopes.count = first;
    return false;
}

static int write_scopes(struct data *data, const char *key) {
    const struct subject *subject = data->page.subject;
    size_t first = data->scopes.count;
    if (!add_scopes(data, key))
        text_printf(&data->unoffered, "%s\"%s\"", data->unoffered.length ? "," : "", key);
    text_list by = {0};
    int status = 0;
    for (size_t i = 0; !status && i <= subject->view->by.count; i++)
        status = ARRAY_PUSH(&by, i ? subject->view->by.items[i - 1] : key) ? 0 : error_no_memory(data->error);
    for (enum table_kind kind = 0; !status && data->scopes.count > first && kind < TABLE_KINDS; kind++) {
        struct view view;
        struct table table;
        if (!view_of(data, kind, &view))
            continue;
        view.by = by;
        status = table_build(&table, &view, subject->profile, data->error);
        if (!status)
            write_parts_of_table(data, first, kind, table);
        table_free(&table);
    }
    free(by.items);
    return status;
}

static bool divides_rows(const struct subject *subject, const char *key) {
    const struct view *view = subject->view;
    /* The processes of several runs or ranks only repeat those. */
    bool is_needless = strcmp(key, "pid") == 0 && subject->profile->runs.count > 1;
    return !is_needless && !view->across && !view->model && !view->speedup && !view_names(&view->merge, key) &&
           !view_names(&subject->table.label_keys, key) && subject_count_values(subject, key) > 1;
}

static int write_tables(struct data *data) {
    static const char *const labels[] = {"rank", "pid", "thread"};
    const struct subject *subject = data->page.subject;
    if (!add_scope(data, NULL, NULL))
        return error_no_memory(data->error);
    if (subject->comparison) {
        data->scopes.items[0].blocks[TABLE_OWN] = (double)page_write_changes(&data->page);
        return 0;
    }
    for (size_t i = 0; i < subject->profile->metrics.count; i++) {
        const struct metric *metric = subject->profile->metrics.items[i];
        if (metric->role == ROLE_BY_LINE && !ARRAY_PUSH(&data->line_metrics, metric->name))
            return error_no_memory(data->error);
    }
    int status = write_drawn_table(data, TABLE_OWN, subject, NULL);
    status = status ? status : write_other_table(data, TABLE_FLAT);
    status = status ? status : write_other_table(data, TABLE_LINES);
    for (size_t i = 0; !status && i < COUNT_OF(labels); i++)
        status = divides_rows(subject, labels[i]) ? write_scopes(data, labels[i]) : 0;
    return status;
}

static void write_scope_list(struct data *data, struct text *out) {
    for (const struct scope *scope = data->scopes.items; scope < data->scopes.items + data->scopes.count; scope++) {
        if (isnan(scope->blocks[TABLE_OWN]))
            continue;
        text_add(out, scope->key ? ",[" : "[");
        page_write_text(&data->page, out, scope->key);
        text_add_char(out, ',');
        page_write_text(&data->page, out, scope->value);
        for (size_t kind = 0; kind < TABLE_KINDS; kind++)
            page_write_number(out, scope->blocks[kind]);
        text_add_char(out, ']');
    }
}

/* All that the script needs in order to find and to read the blocks. */
static void write_contents(struct data *data, struct text *out) {
    struct page *page = &data->page;
    const struct subject *subject = page->subject;
    const struct view *view = subject->view;
    bool is_whole = !view->filter && !view->top, is_invertible = is_call_tree(subject) && is_whole && !view->across;
    bool threads = subject_count_values(subject, "thread") > 1 || subject_count_values(subject, "pid") > 1;
    bool runs = subject_count_values(subject, "run") > 1;
    text_printf(out, "{\"pooled\":\"%s%s%s\",\"scopes\":[", threads ? "threads" : "", threads && runs ? " and " : "",
                runs ? "runs" : "");
    write_scope_list(data, out);
    text_printf(
        out, "],\"unoffered\":[%s],\"isComparison\":%d,\"isFlat\":%d,\"isWhole\":%d,\"isInvertible\":%d,\"tangled\":",
        text_string(&data->unoffered), subject->comparison != NULL, view->flat, is_whole, is_invertible);
    if (is_invertible)
        page_write_tangled_names(page, out);
    text_add(out, is_invertible ? ",\"timeline\":" : "[],\"timeline\":");
    text_add_json_number(out, page_write_timeline(page));
    const struct comparison *comparison = subject->comparison;
    text_add(out, ",\"namedRow\":");
    text_add_json_number(out,
                         comparison && comparison->named ? (double)(comparison->named - comparison->rows.items) : NAN);
    page_finish_drawings(page);
    text_printf(out, ",\"drawingWidth\":%d,\"blockRows\":%d,\"drawings\":[%s],\"digits\":%u,\"timeUnit\":\"",
                DRAWING_WIDTH, DRAWING_BLOCK_ROWS, text_string(&page->drawing_blocks), view->digits);
    if (view->unit != VIEW_UNIT_AUTOMATIC && view->unit != VIEW_UNIT_CYCLES)
        quantity_write_unit(out, UNIT_TIME, view->unit);
    text_printf(out, "\",\"parts\":%zu", page_add_block(page, &page->canvas.parts));
    text_printf(&page->block, "[%s]", text_string(&page->names.entries));
    text_printf(out, ",\"names\":%zu}", page_add_block(page, &page->block));
}

int page_write_data(struct text *out, const struct subject *subject, struct error *error) {
    struct data data = {{out, subject, .canvas = subject_canvas(subject, CANVAS_LIST, DRAWING_WIDTH)}, .error = error};
    struct page *page = &data.page;
    struct text contents = {0};
    int status = write_tables(&data);
    if (!status)
        write_contents(&data, &contents);
    text_printf(out, "<script type=\"application/json\" id=\"contents\">%s</script>\n", text_string(&contents));
    struct text *const texts[] = {&contents,        &data.unoffered, &page->block,    &page->packed,
                                  &page->printable, &page->words,    &page->drawings, &page->drawing_blocks};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        page_check(page, text_finish(texts[i]));
    page_check(page, canvas_free(&page->canvas));
    page_check(page, numbering_free(&page->names));
    free(data.scopes.items);
    free(data.line_metrics.items);
    return page->failure && !status ? error_system(error, -page->failure, "cannot make the report") : status;
}
