/* Which sheets a table has, and which cells each of their rows. The columns are those of the terminal under --all. */
#include "export/page/page.h"
#include "query/slowest/listing.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef __typeof__(((struct table *)0)->rows) row_list;

struct sheets {
    struct page_table json;
    struct table table; /* a copy, whose rows and view change */
    struct view view;
    struct page_table_choice choice;
    struct sheet texts;
};

/* Whether each row is a part of a whole, as a zone's time is and a command's is not. */
static bool has_parts(const struct metric *metric) {
    return metric && metric->combine == COMBINE_SUM && !metric_has_alternatives(metric);
}

/* Metrics of one name are told apart by what their samples are, and then by their number. */
static void write_title(struct text *out, const struct profile *names, const struct metric *metric) {
    static const char *const kinds[] = {
        [SAMPLE_VALUE] = "values", [SAMPLE_CALL] = "zones",       [SAMPLE_INTERVAL] = "marks",
        [SAMPLE_RUN] = "commands", [SAMPLE_BATCH] = "benchmarks", [SAMPLE_WEIGHT] = "samples"};
    size_t namesakes = 0, earlier_twins = 0;
    for (size_t i = 0; i < names->metrics.count; i++) {
        const struct metric *other = names->metrics.items[i];
        namesakes += other->name == metric->name && other->each != metric->each;
        earlier_twins += other->name == metric->name && other->each == metric->each && i < metric->index;
    }
    text_printf(out, namesakes ? "%s of %s" : "%s", metric->name, kinds[metric->each]);
    if (earlier_twins)
        text_printf(out, " (%zu)", earlier_twins + 1);
}

/* A call is its depth, name, duration, start, time of day, thread, rank, tag, file and line. */
static void write_calls(struct page *page, const struct listed_call *listed, unsigned depth) {
    struct text *out = &page->block;
    for (; listed; listed = listed->next) {
        text_printf(out, ",[%u,", depth);
        page_write_text(page, out, depth ? listed->name : NULL);
        page_write_number(out, listed->call.value);
        page_write_number(out, listed->call.start_ns);
        page_write_number(out, listed->call.unix_us ? (double)listed->call.unix_us : NAN);
        const char *const texts[] = {listed->caller[CALLER_THREAD], listed->caller[CALLER_RANK], listed->call.tag,
                                     listed->call.file};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            text_add_char(out, ',');
            page_write_text(page, out, texts[i]);
        }
        page_write_number(out, (double)listed->call.line);
        text_add_char(out, ']');
        write_calls(page, listed->inside, depth + 1);
    }
}

static struct cell note_of(struct sheets *sheets, const struct row *row) {
    struct text *note = canvas_phrase(&sheets->json.page->canvas);
    section_write_note(note, &sheets->table, row);
    return (struct cell){CELL_TEXT, .text = note->length ? text_string(note) + strlen(", ") : NULL};
}

static void write_row(struct sheets *sheets, const struct section *section, const struct statistic_list *statistics,
                      struct row *row) {
    struct page *page = sheets->json.page;
    const struct page_table_choice *choice = &sheets->choice;
    bool is_drawn = choice->members && !row->is_total && (!choice->draws || choice->draws[row->path->index]);
    double drawing = is_drawn ? page_draw_row(page, choice->members, row) : NAN;

    struct page_cell cells[PAGE_COLUMN_LIMIT], *cell = cells;
    double values[STATISTIC_LIMIT];
    page_check(page, row_statistics(row, statistics->items, statistics->count, values));
    for (size_t i = 0; i < statistics->count; i++)
        *cell++ = (struct page_cell){row_cell(&sheets->texts, &sheets->table, row, &statistics->items[i], values[i]),
                                     i < section->statistics.count && section_hides(section, row, values, i)};
    for (size_t i = 0; i < section->side_count; i++)
        *cell++ = (struct page_cell){section_side_cell(&sheets->texts, &sheets->table, row, section->sides[i]), false};
    *cell++ = (struct page_cell){note_of(sheets, row), false};
    double counted = row->in_total ? row_counted(row, 1) : 0;
    *cell++ = (struct page_cell){{CELL_RATIO, .number = row->is_total ? NAN : counted}, true};
    page_begin_row(&sheets->json, row->labels, row->path, row->metric, cells, (size_t)(cell - cells), drawing);
    write_calls(page, row->parts->slowest, 0);
    text_add_char(&page->block, ']');
}

/* Source lines divide the main metric of stacks that has their unit. */
static const struct metric *titled_metric(const struct profile *names, const struct metric *metric) {
    for (size_t i = 0; metric->role == ROLE_BY_LINE && i < names->metrics.count; i++) {
        const struct metric *other = names->metrics.items[i];
        if (other->main && metric_has_stacks(other) && other->unit == metric->unit)
            return other;
    }
    return metric;
}

static void begin_section(struct sheets *sheets, const struct section *section,
                          const struct statistic_list *statistics) {
    const struct profile *names = &sheets->table.names;
    struct text title = {0};
    if (section->metric)
        write_title(&title, names, sheets->choice.are_lines ? titled_metric(names, section->metric) : section->metric);
    page_begin_sheet(&sheets->json, section->metric ? text_string(&title) : "other metrics");
    page_check(sheets->json.page, text_finish(&title));
    for (size_t i = 0; i < statistics->count; i++)
        page_add_column(&sheets->json, statistics->items[i].name,
                        i < section->statistics.count ? section->columns[i].header : NULL);
    /* No statistic starts with this mark, so a user's metric cannot be taken for one. */
    for (size_t i = 0; i < section->side_count; i++) {
        struct text *key = canvas_phrase(&sheets->json.page->canvas);
        text_printf(key, "@%s", section->sides[i]->name);
        page_add_column(&sheets->json, text_string(key), section->sides[i]->name);
    }
    page_add_column(&sheets->json, "note", "note");
    page_add_column(&sheets->json, "counted", NULL);
    page_begin_rows(&sheets->json);
}

static void write_section(struct sheets *sheets, const struct section *section, bool is_repeated) {
    if (section->rows.count == 0)
        return;
    const struct metric *metric = section->metric;
    struct statistic_list statistics = section->statistics;
    statistic_list_add(&statistics, has_parts(metric) ? "count,sum,self,error,self.error" : "");
    begin_section(sheets, section, &statistics);
    for (size_t i = 0; i < section->rows.count; i++) {
        rows_prefetch(section->rows.items, i, section->rows.count);
        write_row(sheets, section, &statistics, section->rows.items[i]);
    }
    const struct metric *leading = sheets->json.page->subject->metric;
    bool leads = metric && leading && strcmp(metric->name, leading->name) == 0;
    /* The order in which a sampler first met its stacks means nothing. */
    bool is_unordered = metric && metric->each == SAMPLE_WEIGHT && !sheets->view.sort.name[0];
    text_printf(&sheets->json.page->block,
                "],\"hasParts\":%d,\"isUnordered\":%d,\"leads\":%d,\"isRepeated\":%d,\"isMixed\":%d",
                has_parts(metric) && !sheets->view.model, is_unordered, leads, is_repeated, !metric);
}

/* The caller frees `sections`. */
static void choose_sections(struct sheets *sheets, struct sections *sections, row_list rows) {
    memset(sections, 0, sizeof *sections);
    sheets->table.rows = rows;
    page_check(sheets->json.page, sections_choose(sections, &sheets->table));
}

static void write_rows_alone(struct sheets *sheets, row_list rows, bool is_repeated) {
    struct sections sections;
    choose_sections(sheets, &sections, rows);
    for (size_t i = 0; !sheets->json.page->failure && i <= SECTION_LIMIT; i++)
        write_section(sheets, &sections.items[i], is_repeated);
    sections_free(&sections);
}

struct metric_rows {
    row_list rows;
    bool has_sheet, is_side;
};

/* In a tree, whatever has parts gets a sheet and so a flame graph, also if the terminal has it only as a column. */
static bool needs_own_sheet(const struct sheets *sheets, const struct metric_rows *metrics,
                            const struct metric *metric) {
    return sheets->json.page->subject->table.is_tree && !sheets->view.model && has_parts(metric) &&
           !metrics[metric->index].has_sheet;
}

static void write_sheets(struct sheets *sheets, struct metric_rows *metrics) {
    struct page *page = sheets->json.page;
    const row_list all = sheets->table.rows;
    struct sections sections;
    choose_sections(sheets, &sections, all);
    for (const struct section *section = sections.items; !page->failure && section < sections.items + SECTION_LIMIT;
         section++) {
        write_section(sheets, section, false);
        if (section->rows.count && section->metric)
            metrics[section->metric->index].has_sheet = true;
        for (size_t i = 0; i < section->side_count; i++)
            metrics[section->sides[i]->index].is_side = true;
    }
    for (size_t i = 0; i < all.count; i++)
        if (needs_own_sheet(sheets, metrics, all.items[i]->metric) &&
            !ARRAY_PUSH(&metrics[all.items[i]->metric->index].rows, all.items[i]))
            page_check(page, -ENOMEM);
    struct section *rest = &sections.items[SECTION_LIMIT];
    size_t kept = 0;
    for (size_t i = 0; i < rest->rows.count; i++)
        if (!needs_own_sheet(sheets, metrics, rest->rows.items[i]->metric))
            rest->rows.items[kept++] = rest->rows.items[i];
    rest->rows.count = kept;
    for (size_t i = 0; !page->failure && i < sheets->table.names.metrics.count; i++) {
        sheets->view.metrics = (text_list){&sheets->table.names.metrics.items[i]->name, 1, 1};
        if (metrics[i].rows.count)
            write_rows_alone(sheets, metrics[i].rows, metrics[i].is_side);
    }
    /* The title of a metric that has a sheet already is taken. */
    page->has_mixed_sheet |= rest->rows.count && (!rest->metric || metrics[rest->metric->index].has_sheet);
    rest->metric = page->has_mixed_sheet && !sheets->choice.are_lines ? NULL : rest->metric;
    if (!page->failure)
        write_section(sheets, rest, false);
    sections_free(&sections);
}

size_t page_write_table(struct page *page, const struct table *table, struct page_table_choice choice) {
    struct sheets sheets = {page_begin_table(page), *table, *table->view, .choice = choice};
    sheets.view.all = true;
    sheets.view.sort.kind = STATISTIC_MAX; /* a reader may sort by it, so every row shows it */
    sheets.table.view = &sheets.view;
    struct metric_rows *metrics = calloc(table->names.metrics.count + 1, sizeof *metrics);
    if (metrics)
        write_sheets(&sheets, metrics);
    for (size_t i = 0; metrics && i < table->names.metrics.count; i++)
        free(metrics[i].rows.items);
    page_check(page, metrics ? sheets.texts.failure : -ENOMEM);
    free(metrics);
    sheet_free(&sheets.texts);
    return page_end_table(&sheets.json);
}

static struct cell figure_of(const struct comparison_row *row, double figure) {
    return comparison_figure_is_count(row, figure)
               ? (struct cell){CELL_COUNT, .count = (uint64_t)round(figure)}
               : (struct cell){CELL_QUANTITY, .number = figure, .unit = row->metric->unit};
}

static void write_change(struct page_table *table, const struct comparison_row *row) {
    const struct subject *subject = table->page->subject;
    const struct branch *branch = subject_find(subject, row->labels, row->path);
    bool is_frame = branch->change == row;
    const struct page_cell cells[] = {
        {.cell = figure_of(row, row->old)},
        {.cell = figure_of(row, row->new)},
        {.cell = {CELL_CHANGE, .number = row->change}},
        {.cell = {CELL_CHANGE, .number = row->low}},
        {.cell = {CELL_CHANGE, .number = row->high}},
        {.cell = {CELL_TEXT, .text = verdict_name(row->verdict)}},
        {.cell = {CELL_RATIO, .number = is_frame ? branch->self : NAN}},
        {.cell = {CELL_RATIO, .number = is_frame}},
        {.cell = {CELL_TEXT, .text = is_frame ? flame_style(subject, branch) : NULL}},
    };
    page_begin_row(table, row->labels, row->path, row->metric, cells, COUNT_OF(cells), NAN);
    text_add_char(&table->page->block, ']');
}

size_t page_write_changes(struct page *page) {
    static const char *const shown[] = {"old", "new", "change", "low", "high", "verdict"};
    static const char *const hidden[] = {"self", "counted", "style"};
    const struct subject *subject = page->subject;
    struct page_table table = page_begin_table(page);
    page_begin_sheet(&table, subject->metric ? subject->metric->name : "changes");
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        page_add_column(&table, shown[i], shown[i]);
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        page_add_column(&table, hidden[i], NULL);
    page_begin_rows(&table);
    for (size_t i = 0; i < subject->comparison->rows.count; i++)
        write_change(&table, &subject->comparison->rows.items[i]);
    text_printf(&page->block, "],\"hasParts\":%d", subject->branches.count > 2);
    return page_end_table(&table);
}
