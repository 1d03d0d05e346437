/* The overview's two sheets. */
#include "render/layout.h"

#include "query/summary.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* The last two are for a table with several sets of labels, such as a sweep's. */
enum { OVERVIEW_REGIONS = 10, OVERVIEW_REGION_LINES = 15, OVERVIEW_STATE_LINES = 50 };

static const char *const overview_categories[] = {"work", "waiting", "communication", "overhead"};

struct overview_text {
    const struct overview *overview;
    const struct table *table;
    struct sheet sheet;
};

static void overview_add_columns(struct overview_text *text, const struct sheet_column *columns, size_t count) {
    for (size_t i = 0; i < text->table->label_keys.count; i++)
        sheet_add_column(&text->sheet, (struct sheet_column){text->table->label_keys.items[i], true, .optional = true});
    for (size_t i = 0; i < count; i++)
        sheet_add_column(&text->sheet, columns[i]);
}

static void overview_add_name(struct overview_text *text, const struct overview_line *line, struct cell name) {
    for (size_t i = 0; i < text->table->label_keys.count; i++)
        sheet_add(&text->sheet, label_cell(line->labels, text->table->label_keys.items[i]));
    sheet_add(&text->sheet, name);
    sheet_add(&text->sheet, summary_count_is_whole(line->calls)
                                ? (struct cell){CELL_COUNT, .count = (uint64_t)round(line->calls)}
                                : (struct cell){CELL_QUANTITY, .number = line->calls, .unit = UNIT_NONE});
}

static void overview_add_time(struct overview_text *text, const struct overview_line *line, double time) {
    sheet_add(&text->sheet, (struct cell){CELL_QUANTITY, .estimated = line->is_estimated, .number = time,
                                          .unit = text->overview->metric->unit});
}

static void overview_add_region(struct overview_text *text, const struct overview_line *line, struct cell name) {
    overview_add_name(text, line, name);
    overview_add_time(text, line, line->wall);
    sheet_add(&text->sheet, (struct cell){CELL_PERCENT, .number = line->share});
    for (size_t i = 0; i < COUNT_OF(line->by_category); i++)
        overview_add_time(text, line,
                          i == CATEGORY_COMMUNICATION && line->by_category[i] == 0 ? NAN : line->by_category[i]);
    sheet_add(&text->sheet, (struct cell){CELL_RATIO, .number = line->mean > 0 ? line->busiest / line->mean : NAN});
}

/* The regions from `first` on become one line for each set of labels. Its `weight` counts them. */
static void overview_add_other_regions(struct overview_text *text, size_t first) {
    const overview_lines *regions = &text->overview->regions;
    size_t ranks = 0;
    for (size_t i = first; i < regions->count; i++)
        ranks = regions->items[i]->group_rank >= ranks ? regions->items[i]->group_rank + 1 : ranks;
    struct overview_line *others = calloc(ranks + 1, sizeof *others);
    if (!others) {
        text->sheet.failure = -ENOMEM;
        return;
    }
    for (size_t i = first; i < regions->count; i++) {
        const struct overview_line *line = regions->items[i];
        struct overview_line *sums = &others[line->group_rank];
        sums->labels = line->labels;
        sums->weight++;
        sums->is_estimated |= line->is_estimated;
        sums->wall = NAN;
        sums->calls += line->calls;
        sums->share += line->share;
        for (size_t k = 0; k < COUNT_OF(line->by_category); k++)
            sums->by_category[k] += line->by_category[k];
    }
    for (size_t i = 0; i < ranks; i++) {
        char name[48];
        snprintf(name, sizeof name, "(%.0f %s)", others[i].weight, first ? "more" : "in all");
        if (others[i].labels)
            overview_add_region(text, &others[i], (struct cell){CELL_TEXT, .text = sheet_keep(&text->sheet, name)});
    }
    free(others);
}

static void overview_fill_regions(struct overview_text *text) {
    static const struct sheet_column columns[] = {{.header = "region"},
                                                  {"calls", .drop_order = 3},
                                                  {"wall", .drop_order = 2},
                                                  {"share", .drop_order = 1},
                                                  {.header = "work"},
                                                  {.header = "waiting"},
                                                  {"communication", .optional = true},
                                                  {.header = "overhead"},
                                                  {"imbalance", .optional = true}};
    const overview_lines *regions = &text->overview->regions;
    size_t room = OVERVIEW_REGION_LINES / text->overview->group_count, shown = 0;
    room = room < OVERVIEW_REGIONS ? room : OVERVIEW_REGIONS;
    overview_add_columns(text, columns, COUNT_OF(columns));
    for (size_t names = 0; shown < regions->count; shown++) {
        const struct overview_line *line = regions->items[shown];
        names += shown == 0 || line->element != regions->items[shown - 1]->element;
        if (names > room)
            break;
        overview_add_region(text, line, (struct cell){CELL_PATH, .depth = 1, .path = line->element});
    }
    overview_add_other_regions(text, shown);
}

static void overview_fill_states(struct overview_text *text) {
    static const struct sheet_column columns[] = {
        {.header = "state"}, {.header = "calls"},        {"category", .drop_order = 2},
        {.header = "self"},  {"share", .drop_order = 1}, {"min", .optional = true},
        {.header = "mean"},  {"max", .optional = true},  {"sd", .optional = true}};
    overview_add_columns(text, columns, COUNT_OF(columns));
    for (size_t i = 0; i < text->overview->states.count; i++) {
        const struct overview_line *line = text->overview->states.items[i];
        overview_add_name(text, line, (struct cell){CELL_PATH, .depth = 1, .path = line->element});
        sheet_add(&text->sheet, (struct cell){CELL_TEXT, .text = overview_categories[line->category]});
        overview_add_time(text, line, line->time);
        sheet_add(&text->sheet, (struct cell){CELL_PERCENT, .number = line->share});
        /* An older profile has only the sum of the calls' own times. */
        double mean = row_value(line->pooled, "self.mean");
        overview_add_time(text, line, row_value(line->pooled, "self.min"));
        overview_add_time(text, line, isnan(mean) ? line->time / line->calls : mean);
        overview_add_time(text, line, row_value(line->pooled, "self.max"));
        overview_add_time(text, line, row_value(line->pooled, "self.sd"));
    }
}

void overview_write(struct text *out, const struct overview *overview, const struct table *table,
                    enum view_format format, const struct terminal *terminal) {
    struct overview_text text = {overview, .table = table};
    bool has_regions = overview->regions.count > 0;
    if (has_regions) {
        overview_fill_regions(&text);
        sheet_write(out, &text.sheet, format, table->view, terminal);
        sheet_free(&text.sheet);
    }
    if (has_regions && overview->group_count > 1 && overview->states.count > OVERVIEW_STATE_LINES) {
        sheet_write_line(out, "Choose fewer labels with --where to get a line for each state.", TONE_FAINT, format,
                         terminal);
    } else {
        if (has_regions)
            sheet_write_line(out, "", TONE_PLAIN, format, terminal);
        overview_fill_states(&text);
        sheet_write(out, &text.sheet, format, table->view, terminal);
        sheet_free(&text.sheet);
    }
    if (overview->has_several_runs)
        sheet_write_line(out, "These calls and sums are means for one run. Those of the tree are totals over all runs.",
                         TONE_FAINT, format, terminal);
}
