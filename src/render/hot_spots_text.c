/* The sheets that stand for stacks of samples and of allocations. */
#include "render/layout.h"

#include "profile/quantity.h"
#include "profile/stack_names.h"
#include "query/hot_spots.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* A chain of calls keeps as many of its last names as fit the first. The second is for each of a sweep's cells. */
enum { CHAIN_WIDTH = 64, FUNCTIONS_OF_CELL = 5 };
/* A name that is too long keeps its end, where a cut signature has its hash. */
enum { NAME_WIDTH = 56, NAME_END = 8 };
/* Of all the time of the threads that worked. */
#define LEAST_WAIT_SHARE 0.005

struct hot_text {
    struct text *out;
    const struct table *table;
    enum view_format format;
    const struct terminal *terminal;
    struct hot_spots spots;
    struct sheet sheet;
    struct text words;
    bool follows; /* something has been written */
};

static void hot_say(struct hot_text *text, const char *line, enum cell_tone tone) {
    sheet_write_line(text->out, line, tone, text->format, text->terminal);
}

static void hot_add_words(struct hot_text *text, uint16_t depth) {
    const char *kept = text->words.length ? sheet_keep(&text->sheet, text_string(&text->words)) : NULL;
    sheet_add(&text->sheet, (struct cell){kept ? CELL_TEXT : CELL_BLANK, .depth = depth, .text = kept});
    text_clear(&text->words);
}

static void hot_write_name(struct text *out, const struct path *path) {
    struct text name = {0};
    path_write_element(&name, path);
    const char *bytes = text_string(&name);
    size_t head = name.length, end = name.length;
    if (name.length > NAME_WIDTH) {
        head = NAME_WIDTH - NAME_END - strlen("...");
        end -= NAME_END;
    }
    while (head && (bytes[head] & 0xc0) == 0x80)
        head--;
    while ((bytes[end] & 0xc0) == 0x80)
        end++;
    text_printf(out, "%.*s%s%s", (int)head, bytes, head < end ? "..." : "", bytes + end);
    sheet_drop_scratch(out, &name);
}

static void hot_add_time(struct hot_text *text, double time) {
    sheet_add(&text->sheet, (struct cell){CELL_QUANTITY, .number = time, .unit = text->spots.on_cpu.metric->unit});
}

static void hot_add_figures(struct hot_text *text, const struct hot_spot *spot, double whole) {
    hot_add_time(text, spot->amount);
    sheet_add(&text->sheet, (struct cell){CELL_PERCENT, .number = spot->amount / whole});
    sheet_add(&text->sheet,
              (struct cell){CELL_PERCENT, .spread = true, .number = NORMAL_95 * sqrt(spot->variance) / whole});
}

static void hot_begin_sheet(struct hot_text *text, const char *name, const char *time) {
    const struct sheet_column columns[] = {
        {.header = name}, {time, .drop_order = 1}, {.header = "share"}, {.header = "error"}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        sheet_add_column(&text->sheet, columns[i]);
}

static void hot_end_sheet(struct hot_text *text) {
    if (text->sheet.cells.count || text->sheet.failure) {
        hot_say(text, "", TONE_PLAIN);
        sheet_write(text->out, &text->sheet, text->format, text->table->view, text->terminal);
    }
    sheet_free(&text->sheet);
}

/* "lex.c:12, 40, util.h:7". */
static void hot_write_lines(struct text *out, const struct hot_spot *function) {
    for (size_t i = 0; i < HOT_LINE_LIMIT && function->lines[i]; i++) {
        const char *line = function->lines[i]->name, *colon = strrchr(line, ':');
        bool is_same_file = i && colon && strncmp(line, function->lines[i - 1]->name, (size_t)(colon + 1 - line)) == 0;
        text_printf(out, "%s%s", i ? ", " : "", is_same_file ? colon + 1 : line);
    }
}

static void hot_write_functions(struct hot_text *text, size_t limit) {
    hot_begin_sheet(text, "function", "self");
    sheet_add_column(&text->sheet, (struct sheet_column){"total", .drop_order = 2});
    sheet_add_column(&text->sheet, (struct sheet_column){"hottest lines", .optional = true, .drop_order = 3});
    for (size_t i = 0; i < text->spots.functions.count && i < limit; i++) {
        const struct hot_spot *function = &text->spots.functions.items[i];
        hot_write_name(&text->words, function->path);
        hot_add_words(text, 1);
        hot_add_figures(text, function, text->spots.on_cpu.whole);
        hot_add_time(text, function->sum);
        hot_write_lines(&text->words, function);
        hot_add_words(text, 0);
    }
    hot_end_sheet(text);
}

/* The names before `last`, back to `first`, which may be NULL. Those of functions without a symbol are not worth room.
 */
static void hot_write_callers(struct text *out, const struct path *first, const struct path *last, size_t room) {
    const struct path *caller = last == first ? NULL : last->parent, *named = caller;
    while (named && path_is_unnamed(named))
        named = named == first ? NULL : named->parent;
    size_t length = named ? strlen(named->name) + strlen(named == caller ? " > " : " > ... > ") : 0;
    bool fits = named && length + strlen("... > ") <= room;
    if (fits) {
        hot_write_callers(out, first, named, room - length);
        text_printf(out, "%s > ", named->name);
    }
    text_add(out, caller && (!fits || named != caller) ? "... > " : "");
}

static void hot_write_chain(struct text *out, const struct path *first, const struct path *last, size_t width) {
    struct text name = {0};
    hot_write_name(&name, last);
    hot_write_callers(out, first, last, width > name.length ? width - name.length : 0);
    text_add(out, text_string(&name));
    sheet_drop_scratch(out, &name);
}

static const struct path *hot_caller(const struct hot_spot *spot, const struct path *path) {
    return path == spot->first ? NULL : path->parent;
}

/* The innermost of its names in which it differs from `other`; its outermost if there is none. */
static const struct path *hot_find_difference(const struct hot_spot *spot, const struct hot_spot *other) {
    const struct path *own = spot->path;
    for (const struct path *theirs = other->path;
         theirs && own->name == theirs->name && own->detail == theirs->detail && hot_caller(spot, own);
         theirs = hot_caller(other, theirs))
        own = own->parent;
    return own;
}

/* The `count` paths in `shown`, outermost first, with dots for the rest of the chain. */
static void hot_write_chosen(struct text *out, const struct hot_spot *spot, const struct path **shown, size_t count) {
    for (const struct path *previous = NULL; previous != spot->path;) {
        const struct path *next = spot->path;
        for (size_t i = 0; i < count; i++)
            if ((!previous || shown[i]->depth > previous->depth) && shown[i]->depth < next->depth)
                next = shown[i];
        text_add(out, hot_caller(spot, next) == previous ? "" : "... > ");
        hot_write_name(out, next);
        text_add(out, next == spot->path ? "" : " > ");
        previous = next;
    }
}

/* Where another of `spots` would look the same, the room goes to the names that tell them apart. */
static void hot_write_spot(struct text *out, const struct hot_spot *spot, const struct hot_spot *spots, size_t count,
                           size_t width) {
    const struct path *shown[HOT_PATH_LIMIT + HOT_WAIT_LIMIT];
    size_t twins = 0;
    struct text theirs = {0};
    hot_write_chain(out, spot->first, spot->path, width);
    for (const struct hot_spot *other = spots; other < spots + count; other++) {
        text_clear(&theirs);
        hot_write_chain(&theirs, other->first, other->path, width);
        if (other != spot && strcmp(text_string(&theirs), text_string(out)) == 0)
            shown[twins++] = hot_find_difference(spot, other);
    }
    text_finish(&theirs);
    if (!twins || !strstr(text_string(out), "... > "))
        return;
    const struct path *named = hot_caller(spot, spot->path);
    while (named && path_is_unnamed(named))
        named = hot_caller(spot, named);
    shown[twins++] = named ? named : spot->path;
    text_clear(out);
    hot_write_chosen(out, spot, shown, twins);
}

/* Of one run, on average. A count keeps all its digits. */
static struct cell hot_heap_cell(const struct hot_text *text, enum heap_tree tree, double sum) {
    double amount = sum / (double)text->spots.heap.runs;
    if (tree == HEAP_TREE_ALLOCATIONS && (amount >= 1000 || amount == floor(amount)))
        return (struct cell){CELL_COUNT, .count = (uint64_t)fmin(fmax(round(amount), 0), 0x1p63)};
    return (struct cell){CELL_QUANTITY, .number = amount,
                         .unit = tree == HEAP_TREE_ALLOCATIONS ? UNIT_NONE : UNIT_BYTES};
}

static void hot_write_paths_within(struct hot_text *text, const struct hot_tree *tree, const struct hot_spot *parent,
                                   uint16_t depth) {
    for (const struct hot_spot *path = tree->paths; path < tree->paths + tree->path_count; path++) {
        if (path->parent != parent)
            continue;
        hot_write_spot(&text->words, path, tree->paths, tree->path_count, CHAIN_WIDTH - 2 * (size_t)depth);
        hot_add_words(text, depth);
        if (tree == &text->spots.on_cpu) {
            hot_add_figures(text, path, tree->whole);
        } else {
            sheet_add(&text->sheet, hot_heap_cell(text, (enum heap_tree)(tree - text->spots.heap.trees), path->amount));
            sheet_add(&text->sheet, (struct cell){CELL_PERCENT, .number = path->amount / tree->whole});
        }
        hot_write_paths_within(text, tree, path, (uint16_t)(depth + 1));
    }
}

static void hot_write_waits(struct hot_text *text, const char *title, const hot_spot_list *waits, double whole) {
    hot_begin_sheet(text, title, "time");
    for (size_t i = 0; i < waits->count && waits->items[i].amount >= LEAST_WAIT_SHARE * whole; i++) {
        hot_write_spot(&text->words, &waits->items[i], waits->items, waits->count, CHAIN_WIDTH);
        hot_add_words(text, 0);
        hot_add_figures(text, &waits->items[i], whole);
    }
    hot_end_sheet(text);
}

static void hot_write_time(struct hot_text *text, const char *before, double time) {
    text_add(&text->words, before);
    quantity_write(&text->words, time, text->spots.on_cpu.metric->unit,
                   (struct quantity_style){text->table->view->unit, text->table->view->digits, text->terminal->utf8});
}

static void hot_write_title(struct hot_text *text, const struct label_set *labels) {
    const struct hot_spots *spots = &text->spots;
    labels_write(&text->words, labels);
    hot_write_time(text, labels->count ? ": " : "", spots->on_cpu.whole);
    hot_write_time(text, " on the CPU and ", spots->off_ns + spots->idle_ns);
    text_add(&text->words, " off it");
    if (spots->idle_threads && spots->off_ns > 0) {
        hot_write_time(text, ", of which ", spots->idle_ns);
        text_printf(&text->words, " in %zu idle thread%s", spots->idle_threads, spots->idle_threads == 1 ? "" : "s");
    }
    text_add_char(&text->words, '.');
    sheet_write_heading(text->out, text_string(&text->words), TONE_STRONG, text->format, text->terminal);
    text_clear(&text->words);
}

static void hot_write_samples(struct hot_text *text, const struct label_set *labels, bool is_only) {
    const struct hot_spots *spots = &text->spots;
    hot_write_title(text, labels);
    hot_write_functions(text, is_only ? HOT_FUNCTION_LIMIT : FUNCTIONS_OF_CELL);
    if (!is_only)
        return;
    hot_begin_sheet(text, "hot path", "total");
    hot_write_paths_within(text, &spots->on_cpu, NULL, 1);
    hot_end_sheet(text);
    hot_write_waits(text, "wait", &spots->waits, spots->on_cpu.whole + spots->off_ns);
    hot_write_waits(text, spots->off_ns > 0 ? "wait of idle threads" : "wait", &spots->idle_waits, spots->idle_ns);
}

static void hot_write_heap_sum(struct hot_text *text, const char *before, enum heap_tree tree, double sum) {
    struct cell cell = hot_heap_cell(text, tree, sum);
    struct text scratch = {0};
    text_add(&text->words, before);
    cell_write(&text->words, &cell, text->table->view, text->terminal->utf8, &scratch);
    text_finish(&scratch);
}

static void hot_write_heap_title(struct hot_text *text, const struct label_set *labels) {
    const struct hot_heap *heap = &text->spots.heap;
    const struct hot_tree *trees = heap->trees;
    labels_write(&text->words, labels);
    hot_write_heap_sum(text, labels->count ? ": " : "", HEAP_TREE_ALLOCATIONS, trees[HEAP_TREE_ALLOCATIONS].whole);
    text_add(&text->words, trees[HEAP_TREE_ALLOCATIONS].whole == (double)heap->runs ? " allocation" : " allocations");
    hot_write_heap_sum(text, " of ", HEAP_TREE_ALLOCATED, trees[HEAP_TREE_ALLOCATED].whole);
    text_add(&text->words, heap->runs > 1 ? " in the average run. " : ". ");
    size_t processes = (heap->processes + heap->runs - 1) / heap->runs;
    if (processes > 1)
        text_printf(&text->words, "The peaks of %zu processes add up to ", processes);
    hot_write_heap_sum(text, processes > 1 ? "" : "The peak was ", HEAP_TREE_PEAK, trees[HEAP_TREE_PEAK].whole);
    hot_write_heap_sum(text, ", and ", HEAP_TREE_LEAKED, trees[HEAP_TREE_LEAKED].whole);
    text_add(&text->words, " was left at the end.");
    sheet_write_heading(text->out, text_string(&text->words), TONE_STRONG, text->format, text->terminal);
    text_clear(&text->words);
    if (heap->unexplained <= 0)
        return;
    hot_write_heap_sum(text, "Resident memory peaked ", HEAP_TREE_PEAK, heap->unexplained);
    text_add(&text->words, " above the heap: code, stacks, mmap and the allocator's own.");
    hot_say(text, text_string(&text->words), TONE_PLAIN);
    text_clear(&text->words);
}

static void hot_write_allocating_functions(struct hot_text *text, size_t limit) {
    const struct sheet_column columns[] = {
        {.header = "function"},  {.header = "allocations"}, {"allocated", .drop_order = 1},
        {.header = "heap_peak"}, {.header = "leaked"},      {"lines", .optional = true, .drop_order = 2}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        sheet_add_column(&text->sheet, columns[i]);
    for (size_t i = 0; i < text->spots.heap.functions.count && i < limit; i++) {
        const struct hot_spot *function = &text->spots.heap.functions.items[i];
        hot_write_name(&text->words, function->path);
        hot_add_words(text, 1);
        for (enum heap_tree tree = 0; tree < HEAP_TREES; tree++)
            sheet_add(&text->sheet, function->heap[tree] > 0 ? hot_heap_cell(text, tree, function->heap[tree])
                                                             : (struct cell){.kind = CELL_BLANK});
        hot_write_lines(&text->words, function);
        hot_add_words(text, 0);
    }
    hot_end_sheet(text);
}

static void hot_write_heap_paths(struct hot_text *text, enum heap_tree tree, const char *title) {
    const struct sheet_column columns[] = {{.header = title}, {.header = "total"}, {"share", .drop_order = 1}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        sheet_add_column(&text->sheet, columns[i]);
    hot_write_paths_within(text, &text->spots.heap.trees[tree], NULL, 1);
    hot_end_sheet(text);
}

static void hot_write_heap(struct hot_text *text, const struct label_set *labels, bool is_only) {
    hot_write_heap_title(text, labels);
    hot_write_allocating_functions(text, is_only ? HEAP_FUNCTION_LIMIT : FUNCTIONS_OF_CELL);
    if (!is_only || text->spots.on_cpu.metric)
        return;
    hot_write_heap_paths(text, HEAP_TREE_ALLOCATIONS, "allocated most often");
    hot_write_heap_paths(text, HEAP_TREE_PEAK, "held at the peak");
    hot_write_heap_paths(text, HEAP_TREE_LEAKED, "left at the end");
}

static void hot_begin_part(struct hot_text *text) {
    if (text->follows)
        hot_say(text, "", TONE_PLAIN);
    text->follows = true;
}

int hot_spots_write(struct text *out, struct table *table, bool follows, enum view_format format,
                    const struct terminal *terminal) {
    struct hot_text text = {out, table, format, .terminal = terminal, .follows = follows};
    struct row **rows = table->rows.items;
    bool has_errors = false;
    int status = 0;
    for (size_t first = 0, end = 0; !status && first < table->rows.count; first = end) {
        while (end < table->rows.count && rows[end]->labels == rows[first]->labels)
            end++;
        text.spots = (struct hot_spots){0};
        status = hot_spots_find(&text.spots, table, rows + first, end - first);
        if (!status && text.spots.on_cpu.metric) {
            hot_begin_part(&text);
            hot_write_samples(&text, rows[first]->labels, end - first == table->rows.count);
            has_errors = true;
        }
        if (!status && text.spots.heap.runs) {
            hot_begin_part(&text);
            hot_write_heap(&text, rows[first]->labels, end - first == table->rows.count);
        }
        hot_spots_free(&text.spots);
    }
    text_printf(&text.words, "%s--all shows the whole tree, and --callers NAME who calls a function.",
                has_errors ? "error is for a 95% interval. " : "");
    hot_say(&text, text_string(&text.words), TONE_FAINT);
    return text_finish(&text.words) < 0 ? -ENOMEM : status;
}

int hot_spots_write_titles(struct text *out, struct table *table) {
    struct row **rows = table->rows.items;
    if (!hot_spots_are_wanted(table) || rows[0]->labels != rows[table->rows.count - 1]->labels)
        return 0;
    struct hot_text text = {out, table, FORMAT_TABLE, .terminal = &(struct terminal){.utf8 = true}};
    int status = hot_spots_find(&text.spots, table, rows, table->rows.count);
    if (!status && text.spots.on_cpu.metric)
        hot_write_title(&text, rows[0]->labels);
    if (!status && text.spots.heap.runs)
        hot_write_heap_title(&text, rows[0]->labels);
    hot_spots_free(&text.spots);
    return text_finish(&text.words) < 0 ? -ENOMEM : status;
}
