/* The sheets that stand for sampled stacks. */
#include "render/layout.h"

#include "profile/quantity.h"
#include "query/hot_spots.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* A chain of calls keeps as many of its last names as fit the first. The second is for each of a sweep's cells. */
enum { CHAIN_WIDTH = 64, FUNCTIONS_OF_CELL = 5 };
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
};

static void hot_say(struct hot_text *text, const char *line, enum cell_tone tone) {
    sheet_write_line(text->out, line, tone, text->format, text->terminal);
}

static void hot_add_words(struct hot_text *text, uint16_t depth) {
    const char *kept = text->words.length ? sheet_keep(&text->sheet, text_string(&text->words)) : NULL;
    sheet_add(&text->sheet, (struct cell){kept ? CELL_TEXT : CELL_BLANK, .depth = depth, .text = kept});
    text_clear(&text->words);
}

static void hot_add_time(struct hot_text *text, double time) {
    sheet_add(&text->sheet, (struct cell){CELL_QUANTITY, .number = time, .unit = text->spots.on_cpu->unit});
}

static void hot_add_figures(struct hot_text *text, const struct hot_spot *spot, double whole) {
    hot_add_time(text, spot->time);
    sheet_add(&text->sheet, (struct cell){CELL_PERCENT, .number = spot->time / whole});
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
        sheet_add(&text->sheet, (struct cell){CELL_PATH, .depth = 1, .path = function->path});
        hot_add_figures(text, function, text->spots.on_ns);
        hot_add_time(text, function->sum);
        hot_write_lines(&text->words, function);
        hot_add_words(text, 0);
    }
    hot_end_sheet(text);
}

/* A function without a symbol is named after its module. */
static bool hot_is_unnamed(const struct path *path) {
    const char *module = path->position ? basename(path->position->file) : NULL;
    return module && !path->position->line && strncmp(path->name, module, strlen(module)) == 0;
}

/* The names before `last`, back to `first`, which may be NULL. Those of functions without a symbol are not worth room.
 */
static void hot_write_callers(struct text *out, const struct path *first, const struct path *last, size_t room) {
    const struct path *caller = last == first ? NULL : last->parent, *named = caller;
    while (named && hot_is_unnamed(named))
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
    hot_write_callers(out, first, last, width > strlen(last->name) ? width - strlen(last->name) : 0);
    path_write_element(out, last);
}

static void hot_write_paths_within(struct hot_text *text, const struct hot_spot *parent, uint16_t depth) {
    for (const struct hot_spot *path = text->spots.paths; path < text->spots.paths + text->spots.path_count; path++) {
        if (path->parent != parent)
            continue;
        hot_write_chain(&text->words, path->first, path->path, CHAIN_WIDTH - 2 * (size_t)depth);
        hot_add_words(text, depth);
        hot_add_figures(text, path, text->spots.on_ns);
        hot_write_paths_within(text, path, (uint16_t)(depth + 1));
    }
}

static void hot_write_waits(struct hot_text *text, const char *title, const hot_spot_list *waits, double whole) {
    hot_begin_sheet(text, title, "time");
    for (size_t i = 0; i < waits->count && waits->items[i].time >= LEAST_WAIT_SHARE * whole; i++) {
        hot_write_chain(&text->words, NULL, waits->items[i].path, CHAIN_WIDTH);
        hot_add_words(text, 0);
        hot_add_figures(text, &waits->items[i], whole);
    }
    hot_end_sheet(text);
}

static void hot_write_time(struct hot_text *text, const char *before, double time) {
    text_add(&text->words, before);
    quantity_write(&text->words, time, text->spots.on_cpu->unit,
                   (struct quantity_style){text->table->view->unit, text->table->view->digits, text->terminal->utf8});
}

static void hot_write_title(struct hot_text *text, const struct label_set *labels) {
    const struct hot_spots *spots = &text->spots;
    labels_write(&text->words, labels);
    hot_write_time(text, labels->count ? ": " : "", spots->on_ns);
    hot_write_time(text, " on the CPU and ", spots->off_ns + spots->idle_ns);
    text_add(&text->words, " off it");
    if (spots->idle_threads && spots->off_ns > 0) {
        hot_write_time(text, ", of which ", spots->idle_ns);
        text_printf(&text->words, " in %zu idle thread%s", spots->idle_threads, spots->idle_threads == 1 ? "" : "s");
    }
    text_add_char(&text->words, '.');
    hot_say(text, text_string(&text->words), TONE_STRONG);
    text_clear(&text->words);
}

static void hot_write_group(struct hot_text *text, const struct label_set *labels, bool is_only) {
    const struct hot_spots *spots = &text->spots;
    hot_write_title(text, labels);
    hot_write_functions(text, is_only ? HOT_FUNCTION_LIMIT : FUNCTIONS_OF_CELL);
    if (!is_only)
        return;
    hot_begin_sheet(text, "hot path", "total");
    hot_write_paths_within(text, NULL, 1);
    hot_end_sheet(text);
    hot_write_waits(text, "wait", &spots->waits, spots->on_ns + spots->off_ns);
    hot_write_waits(text, spots->off_ns > 0 ? "wait of idle threads" : "wait", &spots->idle_waits, spots->idle_ns);
}

int hot_spots_write(struct text *out, struct table *table, bool follows, enum view_format format,
                    const struct terminal *terminal) {
    struct hot_text text = {out, table, format, .terminal = terminal};
    struct row **rows = table->rows.items;
    int status = 0;
    for (size_t first = 0, end = 0; !status && first < table->rows.count; first = end) {
        while (end < table->rows.count && rows[end]->labels == rows[first]->labels)
            end++;
        text.spots = (struct hot_spots){0};
        status = hot_spots_find(&text.spots, table, rows + first, end - first);
        if (!status && text.spots.on_cpu) {
            if (follows)
                hot_say(&text, "", TONE_PLAIN);
            hot_write_group(&text, rows[first]->labels, end - first == table->rows.count);
            follows = true;
        }
        hot_spots_free(&text.spots);
    }
    hot_say(&text, "error is for a 95% interval. --all shows the whole tree, and --callers NAME who calls a function.",
            TONE_FAINT);
    return text_finish(&text.words) < 0 ? -ENOMEM : status;
}
