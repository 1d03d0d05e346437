#include "export/page/page_data.h"

#include "export/page/page_drawings.h"
#include "export/writers.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { COLUMN_LIMIT = STATISTIC_LIMIT + SECTION_SIDE_LIMIT + 1 };

struct page {
    struct text *out;
    const struct subject *subject;
    struct table *table; /* not constant, since finding a quantile sorts a row's samples */
    struct sections sections;
    struct canvas canvas;
    struct sheet sheet; /* holds the cells' texts */
    struct text words;
    struct page_column {
        const char *header;
        size_t width; /* in bytes; 0 while all its cells are empty */
    } columns[COLUMN_LIMIT];
    size_t column_count, row_count;
};

static void write_printable(struct page *page, const char *string) {
    text_clear(&page->words);
    text_add_printable(&page->words, string);
    text_add_json(page->out, text_string(&page->words));
}

static void write_number(struct text *out, double number) {
    text_add_char(out, ',');
    text_add_json_number(out, number);
}

static void write_branch(struct page *page, const struct branch *branch) {
    struct text *out = page->out, *phrase = canvas_phrase(&page->canvas);
    text_add(out, branch->index ? ",\n[" : "\n[");
    name_write_branch(phrase, branch);
    write_printable(page, text_string(phrase));
    write_number(out, branch->parent ? (double)branch->parent->index : -1);
    write_number(out, branch->start);
    write_number(out, branch->total);
    text_add(out, ",\"");
    text_add(out, flame_style(page->subject, branch));
    text_add(out, "\",");
    flame_write_number(phrase = canvas_phrase(&page->canvas), &page->canvas, page->subject, branch);
    text_add_json(out, text_string(phrase));
    if (branch->path && branch->path->position) {
        text_printf(phrase = canvas_phrase(&page->canvas), "%s:%u", branch->path->position->file,
                    branch->path->position->line);
        text_add_char(out, ',');
        write_printable(page, text_string(phrase));
    }
    text_add_char(out, ']');
}

static void begin_sheet(struct page *page, const char *title, bool is_first) {
    text_add(page->out, is_first ? "\n{\"title\":" : ",\n{\"title\":");
    write_printable(page, title);
    text_add(page->out, ",\"rows\":[");
    page->column_count = page->row_count = 0;
}

static void add_column(struct page *page, const char *header) {
    page->columns[page->column_count++] = (struct page_column){header, 0};
}

/* Its branch, its metric where that must be named, its cells joined with tabs, and what each is sorted by. */
static void write_row(struct page *page, const struct branch *branch, const char *metric, const struct cell *cells) {
    struct text *out = page->out, *line = canvas_phrase(&page->canvas);
    text_add(out, page->row_count++ ? ",\n[" : "\n[");
    text_add_integer(out, branch->index);
    text_add_char(out, ',');
    write_printable(page, metric);
    for (size_t i = 0; i < page->column_count; i++) {
        size_t start = line->length;
        if (!cell_is_empty(&cells[i]))
            cell_write(line, &cells[i], page->subject->view, true, &page->words);
        if (line->length - start > page->columns[i].width)
            page->columns[i].width = line->length - start;
        text_add_char(line, '\t');
    }
    text_add_char(out, ',');
    text_add_json(out, text_string(line));
    for (size_t i = 0; i < page->column_count; i++)
        write_number(out, !cell_is_number(&cells[i])    ? NAN
                          : cells[i].kind == CELL_COUNT ? (double)cells[i].count
                                                        : cells[i].number);
    text_add_char(out, ']');
}

static void end_sheet(struct page *page) {
    text_add(page->out, "],\n\"columns\":[");
    for (size_t i = 0; i < page->column_count; i++) {
        text_add(page->out, i ? ",[" : "[");
        write_printable(page, page->columns[i].header);
        text_printf(page->out, ",%zu]", page->columns[i].width);
    }
    text_add(page->out, "]}");
}

static struct cell note_of(struct page *page, const struct row *row) {
    struct text *note = canvas_phrase(&page->canvas);
    section_write_note(note, page->table, row);
    return (struct cell){CELL_TEXT, .text = note->length ? sheet_keep(&page->sheet, note->bytes + strlen(", ")) : NULL};
}

static const char *title_of(const struct page *page, const struct section *section) {
    static const char *const kinds[] = {
        [SAMPLE_VALUE] = "values", [SAMPLE_CALL] = "zones",       [SAMPLE_INTERVAL] = "marks",
        [SAMPLE_RUN] = "commands", [SAMPLE_BATCH] = "benchmarks", [SAMPLE_WEIGHT] = "samples"};
    if (!section->metric)
        return "others";
    for (const struct section *other = page->sections.items; other < page->sections.items + SECTION_LIMIT; other++)
        if (other != section && other->metric && metrics_are_comparable(other->metric, section->metric))
            return kinds[section->metric->each];
    return section->metric->name;
}

static int write_section(struct page *page, const struct section *section, bool is_first) {
    const struct statistic_list *statistics = &section->statistics;
    begin_sheet(page, title_of(page, section), is_first);
    for (size_t i = 0; i < statistics->count; i++)
        add_column(page, section->columns[i].header);
    for (size_t i = 0; i < section->side_count; i++)
        add_column(page, section->sides[i]->name);
    add_column(page, "note");
    int status = 0;
    for (size_t index = 0; !status && index < section->rows.count; index++) {
        struct row *row = section->rows.items[index];
        struct cell cells[COLUMN_LIMIT], *cell = cells;
        double values[STATISTIC_LIMIT];
        status = row_statistics(row, statistics->items, statistics->count, values);
        for (size_t i = 0; i < statistics->count; i++)
            *cell++ = section_hides(section, row, values, i)
                          ? (struct cell){0}
                          : row_cell(&page->sheet, page->table, row, &statistics->items[i], values[i]);
        for (size_t i = 0; i < section->side_count; i++)
            *cell++ = section_side_cell(&page->sheet, page->table, row, section->sides[i]);
        *cell = note_of(page, row);
        write_row(page, subject_find(page->subject, row->labels, row->path), section->metric ? "" : row->metric->name,
                  cells);
    }
    end_sheet(page);
    return status;
}

static void write_changes(struct page *page, const struct comparison *comparison) {
    static const char *const headers[] = {"old", "new", "change", "low", "high", "verdict"};
    begin_sheet(page, "changes", true);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        add_column(page, headers[i]);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        const struct cell cells[] = {
            {CELL_QUANTITY, .number = row->old, .unit = row->metric->unit},
            {CELL_QUANTITY, .number = row->new, .unit = row->metric->unit},
            {CELL_CHANGE, .number = row->change},
            {CELL_CHANGE, .number = row->low},
            {CELL_CHANGE, .number = row->high},
            {CELL_TEXT, .text = verdict_name(row->verdict)},
        };
        write_row(page, subject_find(page->subject, row->labels, row->path),
                  row->metric == page->subject->metric ? "" : row->metric->name, cells);
    }
    end_sheet(page);
}

static int write_tables(struct page *page) {
    const struct subject *subject = page->subject;
    text_printf(page->out,
                "<script type=\"application/json\" id=\"data\">{\"rowHeight\":%d,\"thinnest\":%d,\"drawingWidth\":%d,"
                "\"blockRows\":%d,\"branches\":[",
                FLAME_ROW_HEIGHT, FLAME_THINNEST, DRAWING_WIDTH, DRAWING_BLOCK_ROWS);
    for (size_t i = 0; i < subject->branches.count; i++)
        write_branch(page, subject->branches.items[i]);
    text_add(page->out, "],\n\"sheets\":[");
    if (subject->comparison)
        write_changes(page, subject->comparison);
    int status = subject->comparison ? 0 : sections_choose(&page->sections, page->table);
    for (size_t i = 0, written = 0; !status && i < COUNT_OF(page->sections.items); i++)
        if (page->sections.items[i].rows.count)
            status = write_section(page, &page->sections.items[i], written++ == 0);
    text_add(page->out, "]}</script>\n");
    return status;
}

int page_write_data(struct text *out, const struct subject *subject, struct error *error) {
    struct page page = {out, subject, (struct table *)&subject->table,
                        .canvas = subject_canvas(subject, CANVAS_LIST, 0)};
    int failure = write_tables(&page);
    if (canvas_free(&page.canvas) | text_finish(&page.words) | page.sheet.failure)
        failure = -ENOMEM;
    int status = failure ? error_system(error, -failure, "cannot make the table")
                         : page_write_drawings(out, subject, &page.sections, error);
    sections_free(&page.sections);
    sheet_free(&page.sheet);
    return status;
}
