#include "render/sheet.h"

#include "profile/quantity.h"
#include "render/latex.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void sheet_add_column(struct sheet *sheet, struct sheet_column column) {
    if (!ARRAY_PUSH(&sheet->columns, column))
        sheet->failure = -ENOMEM;
}

void sheet_add(struct sheet *sheet, struct cell cell) {
    if (!ARRAY_PUSH(&sheet->cells, cell))
        sheet->failure = -ENOMEM;
}

const char *sheet_keep(struct sheet *sheet, const char *text) {
    const char *copy = pool_copy_text(&sheet->pool, text, strlen(text));
    if (!copy)
        sheet->failure = -ENOMEM;
    return copy ? copy : "";
}

void sheet_free(struct sheet *sheet) {
    free(sheet->columns.items);
    free(sheet->cells.items);
    pool_free(&sheet->pool);
    *sheet = (struct sheet){0};
}

void sheet_drop_scratch(struct text *out, struct text *scratch) {
    int failure = text_finish(scratch);
    out->failure = out->failure ? out->failure : failure;
}

bool cell_is_number(const struct cell *cell) {
    return cell->kind >= CELL_COUNT;
}

bool cell_is_empty(const struct cell *cell) {
    return cell->kind <= CELL_BLANK || (cell->kind == CELL_TEXT && !cell->text) ||
           (cell->kind >= CELL_QUANTITY && !isfinite(cell->number));
}

const char *sheet_header(const struct sheet *sheet, size_t column, struct text *header) {
    const struct sheet_column *columns = sheet->columns.items;
    text_clear(header);
    for (size_t other = 0; columns[column].is_label && other < sheet->columns.count && !header->length; other++)
        if (!columns[other].is_label && strcmp(columns[other].header, columns[column].header) == 0)
            text_add(header, "label.");
    text_add(header, columns[column].header);
    return text_string(header);
}

/* The raw text of a cell that is not a number. */
static const char *cell_words(const struct cell *cell, const struct view *view, bool in_tree, struct text *scratch) {
    if (cell->kind == CELL_TEXT)
        return cell->text;
    text_clear(scratch);
    if (cell->kind == CELL_UNIT)
        quantity_write_unit(scratch, cell->unit, view->unit);
    else if (in_tree)
        path_write_element(scratch, cell->path);
    else
        path_write(scratch, cell->path);
    return text_string(scratch);
}

static void cell_write_number(struct text *out, const struct cell *cell, const struct view *view, bool utf8) {
    if (cell->kind == CELL_COUNT) {
        quantity_write_count(out, cell->count);
    } else if (cell->kind == CELL_QUANTITY) {
        quantity_write(out, cell->number, cell->unit, (struct quantity_style){view->unit, view->digits, utf8});
    } else if (cell->kind == CELL_RATIO) {
        text_add_char(out, 'x');
        if (view->digits)
            quantity_write_rounded(out, cell->number, view->digits);
        else
            quantity_write_fixed(out, cell->number, 2);
    } else {
        double percent = cell->number * 100;
        if (cell->kind == CELL_CHANGE && percent > 0)
            text_add_char(out, '+');
        if (view->digits)
            quantity_write_rounded(out, percent, view->digits);
        else
            quantity_write_fixed(out, percent, cell->kind == CELL_CHANGE && fabs(percent) < 0.995 ? 2 : 1);
        text_add_char(out, '%');
    }
}

void cell_write(struct text *out, const struct cell *cell, const struct view *view, bool utf8, struct text *scratch) {
    if (cell_is_empty(cell)) {
        if (view->missing && cell->kind != CELL_BLANK)
            text_add_printable(out, view->missing);
        return;
    }
    if (cell->spread)
        text_add(out, utf8 ? "±" : "+-");
    if (cell->estimated)
        text_add_char(out, '~');
    if (cell->depth > SHEET_DEEPEST_INDENT)
        text_printf(out, "[%u] ", (unsigned)cell->depth);
    if (cell_is_number(cell))
        cell_write_number(out, cell, view, utf8);
    else if (cell->kind == CELL_TEXT && cell->shown)
        text_add_printable(out, cell->shown);
    else
        text_add_printable(out, cell_words(cell, view, cell->depth > 0, scratch));
}

/* CSV and TSV. */

struct delimited {
    struct text *out;
    const struct view *view;
    char delimiter;
    bool controls_are_escaped; /* TSV has no quoting, and a terminal would obey them */
    bool numbers_are_plain;    /* none can hold the delimiter, so none needs quotes */
    struct text words, safe;
};

static bool delimited_looks_like_formula(const char *text) {
    const char *start = text + strspn(text, " \t\r\n");
    return text[0] == '\t' || text[0] == '\r' || (*start && strchr("=+-@", *start) && isnan(number_parse_whole(start)));
}

static void delimited_write_field(struct delimited *writer, const char *text) {
    const char special[] = {'"', '\n', '\r', writer->delimiter, '\0'};
    if (text[strcspn(text, special)] == '\0') {
        text_add(writer->out, text);
        return;
    }
    text_add_char(writer->out, '"');
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        text_add_bytes(writer->out, text, (size_t)(quote - text));
        text_add(writer->out, "\"\"");
    }
    text_add(writer->out, text);
    text_add_char(writer->out, '"');
}

static void delimited_write_text(struct delimited *writer, const char *text) {
    text_clear(&writer->safe);
    if (delimited_looks_like_formula(text))
        text_add_char(&writer->safe, '\'');
    if (writer->controls_are_escaped)
        text_add_printable(&writer->safe, text);
    else
        text_add(&writer->safe, text);
    delimited_write_field(writer, text_string(&writer->safe));
}

static void delimited_write_number(struct text *out, const struct cell *cell, const struct view *view) {
    if (cell->kind == CELL_COUNT) {
        text_add_integer(out, cell->count);
        return;
    }
    bool rounds = view->digits && cell->kind == CELL_QUANTITY && unit_is_time(cell->unit);
    if (cell->kind == CELL_QUANTITY && !cell->estimated && !rounds &&
        quantity_write_exact(out, (struct wide){cell->number, cell->low}, cell->unit, view->unit))
        return;
    double number = cell->kind == CELL_QUANTITY ? quantity_convert(cell->number, cell->unit, view->unit) : cell->number;
    if (view->digits)
        quantity_write_rounded(out, number, view->digits);
    else
        text_add_number(out, number);
}

static void delimited_write_cell(struct delimited *writer, const struct cell *cell) {
    if (cell_is_empty(cell)) {
        if (writer->view->missing)
            delimited_write_field(writer, writer->view->missing);
    } else if (!cell_is_number(cell)) {
        delimited_write_text(writer, cell_words(cell, writer->view, false, &writer->words));
    } else if (writer->numbers_are_plain) {
        delimited_write_number(writer->out, cell, writer->view);
    } else {
        text_clear(&writer->words);
        delimited_write_number(&writer->words, cell, writer->view);
        delimited_write_field(writer, text_string(&writer->words));
    }
}

static void sheet_write_delimited(struct delimited *writer, const struct sheet *sheet) {
    size_t columns = sheet->columns.count;
    for (size_t column = 0; !sheet->continued && column < columns; column++) {
        delimited_write_text(writer, sheet_header(sheet, column, &writer->words));
        text_add_char(writer->out, (char)(column + 1 < columns ? writer->delimiter : '\n'));
    }
    for (size_t row = 0; row < sheet->cells.count / columns; row++) {
        for (size_t column = 0; column < columns; column++) {
            delimited_write_cell(writer, &sheet->cells.items[row * columns + column]);
            text_add_char(writer->out, (char)(column + 1 < columns ? writer->delimiter : '\n'));
        }
    }
    sheet_drop_scratch(writer->out, &writer->words);
    sheet_drop_scratch(writer->out, &writer->safe);
}

void sheet_write(struct text *out, const struct sheet *sheet, enum view_format format, const struct view *view,
                 const struct terminal *terminal) {
    out->failure = out->failure ? out->failure : sheet->failure;
    if (out->failure || sheet->columns.count == 0)
        return;
    if (view_format_is_for_people(format)) {
        struct formatted formatted = {format, view, .terminal = terminal};
        formatted_add(&formatted, sheet);
        formatted_write(out, &formatted);
        formatted_clear(&formatted);
    } else {
        struct delimited writer = {.out = out, .view = view, .delimiter = '\t'};
        if (format == FORMAT_CSV)
            writer.delimiter = (char)(view->delimiter ? view->delimiter : ',');
        writer.controls_are_escaped = format == FORMAT_TSV || terminal->interactive;
        writer.numbers_are_plain = strchr(",;|\t ", writer.delimiter) != NULL;
        sheet_write_delimited(&writer, sheet);
    }
}

static void sheet_write_prose(struct text *out, const char *line, enum cell_tone tone, bool is_heading,
                              enum view_format format, const struct terminal *terminal) {
    struct text printable = {0};
    text_add_printable(&printable, line);
    if (format == FORMAT_TABLE)
        aligned_write_prose(out, text_string(&printable), tone, terminal);
    else if (format == FORMAT_MARKDOWN)
        markdown_write_prose(out, text_string(&printable));
    else if (format == FORMAT_LATEX)
        latex_write_prose(out, text_string(&printable), tone, is_heading);
    sheet_drop_scratch(out, &printable);
}

void sheet_write_line(struct text *out, const char *line, enum cell_tone tone, enum view_format format,
                      const struct terminal *terminal) {
    sheet_write_prose(out, line, tone, false, format, terminal);
}

void sheet_write_heading(struct text *out, const char *line, enum cell_tone tone, enum view_format format,
                         const struct terminal *terminal) {
    sheet_write_prose(out, line, tone, true, format, terminal);
}
