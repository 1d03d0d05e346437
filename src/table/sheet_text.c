/* A sheet as aligned text, fitted to the terminal. */
#include "table/sheet_cells.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGN_GAP = 2,
    ALIGN_WIDEST = 160,     /* one longer cell sticks out, rather than pad every other row */
    ALIGN_COMFORTABLE = 32, /* text is cut to this before a column is dropped */
    ALIGN_NARROWEST = 12,   /* and to this when none is left to drop */
};

struct aligned_column {
    size_t index, width, header_width;
    bool numeric;
    unsigned dispense;
};

struct aligned_cell {
    uint32_t length, width;
};

/* Every shown cell's text, row by row, after the headers. */
struct aligned {
    const struct sheet *sheet;
    const struct terminal *terminal;
    ARRAY(struct aligned_column) columns;
    struct text contents;
    ARRAY(struct aligned_cell) cells;
    struct text dropped; /* the headers of columns that did not fit */
    uint32_t *guides;    /* for each row, a bit for each level of the tree that goes on below it */
};

static const char *const aligned_tones[] = {
    [TONE_FAINT] = "\033[2m", [TONE_STRONG] = "\033[1m",   [TONE_GOOD] = "\033[32m",
    [TONE_BAD] = "\033[31m",  [TONE_WARNING] = "\033[33m",
};

static void aligned_write_toned(struct text *out, const char *bytes, size_t length, enum cell_tone tone,
                                const struct terminal *terminal) {
    bool coloured = terminal->colour && tone != TONE_PLAIN && length > 0;
    if (coloured)
        text_add(out, aligned_tones[tone]);
    text_add_bytes(out, bytes, length);
    if (coloured)
        text_add(out, "\033[0m");
}

void sheet_write_text_line(struct text *out, const char *line, enum cell_tone tone, const struct terminal *terminal) {
    size_t length = strlen(line);
    for (size_t fit; terminal->columns && (fit = terminal_fit(terminal, line, length, terminal->columns)) < length;) {
        const char *space = memrchr(line, ' ', fit + 1);
        if (!space)
            break;
        aligned_write_toned(out, line, (size_t)(space - line), tone, terminal);
        text_add_char(out, '\n');
        length -= (size_t)(space + 1 - line);
        line = space + 1;
    }
    aligned_write_toned(out, line, length, tone, terminal);
    text_add_char(out, '\n');
}

static unsigned aligned_depth(const struct cell *cell) {
    return cell->depth < SHEET_DEEPEST_INDENT ? cell->depth : SHEET_DEEPEST_INDENT;
}

static bool aligned_find_guides(struct aligned *aligned) {
    const struct sheet *sheet = aligned->sheet;
    aligned->guides = calloc(sheet_row_count(sheet) + 1, sizeof *aligned->guides);
    uint32_t below = 0;
    for (size_t i = sheet->cells.count; aligned->guides && i-- > 0;) {
        unsigned depth = aligned_depth(&sheet->cells.items[i]);
        if (depth > 0) {
            aligned->guides[i / sheet->columns.count] = below;
            below = (below & ((1U << depth) - 1)) | 1U << depth;
        }
    }
    return aligned->guides;
}

static struct aligned_cell aligned_add_guides(struct aligned *aligned, const struct cell *cell, uint32_t guides) {
    static const char shapes[2][4][8] = {{"   ", "|  ", "`- ", "|- "}, {"   ", "│  ", "└─ ", "├─ "}};
    unsigned depth = aligned_depth(cell);
    if (depth < 2)
        return (struct aligned_cell){0};
    char indent[SHEET_DEEPEST_INDENT * sizeof shapes[0][0]], *end = indent;
    for (unsigned level = 2; level <= depth; level++)
        end = stpcpy(end, shapes[aligned->terminal->utf8][(level == depth ? 2 : 0) + (guides >> level & 1)]);
    text_add_bytes(&aligned->contents, indent, (size_t)(end - indent));
    return (struct aligned_cell){(uint32_t)(end - indent), (uint32_t)strlen(shapes[0][0]) * (depth - 1)};
}

/* Takes the text from `start` on, which begins with `indent`, as the next cell. */
static void aligned_end_cell(struct aligned *aligned, struct aligned_column *column, size_t start,
                             struct aligned_cell indent) {
    size_t length = aligned->contents.length - start, width = indent.width;
    if (length > indent.length)
        width += terminal_measure(aligned->terminal, aligned->contents.bytes + start + indent.length,
                                  length - indent.length);
    aligned->cells.items[aligned->cells.count++] = (struct aligned_cell){(uint32_t)length, (uint32_t)width};
    if (width > column->width && (width <= ALIGN_WIDEST || aligned->terminal->columns))
        column->width = width;
}

static bool aligned_gather(struct aligned *aligned, const struct view *view, struct text *scratch) {
    const struct sheet *sheet = aligned->sheet;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        if (!sheet_column_is_shown(sheet, i))
            continue;
        struct aligned_column column = {i, 0, 0, sheet_column_is_numeric(sheet, i), sheet->columns.items[i].dispense};
        if (!ARRAY_PUSH(&aligned->columns, column))
            return false;
    }
    if (!aligned->columns.items)
        return true;
    struct aligned_column *first = aligned->columns.items, *end = first + aligned->columns.count;
    size_t rows = sheet_row_count(sheet);
    if (!ARRAY_RESERVE(&aligned->cells, (rows + 1) * aligned->columns.count + 1) || !aligned_find_guides(aligned))
        return false;
    for (struct aligned_column *column = first; column < end; column++) {
        size_t start = aligned->contents.length;
        text_add_printable(&aligned->contents, sheet_header(sheet, column->index, scratch));
        aligned_end_cell(aligned, column, start, (struct aligned_cell){0});
        column->header_width = column->width;
    }
    for (size_t row = 0; row < rows; row++) {
        for (struct aligned_column *column = first; column < end; column++) {
            const struct cell *cell = &sheet->cells.items[row * sheet->columns.count + column->index];
            size_t start = aligned->contents.length;
            struct aligned_cell indent = aligned_add_guides(aligned, cell, aligned->guides[row]);
            cell_write(&aligned->contents, cell, view, aligned->terminal->utf8, scratch);
            aligned_end_cell(aligned, column, start, indent);
        }
    }
    return aligned->contents.failure == 0;
}

/* The least that a column may take when text may be cut to `floor`. A dropped one has the index SIZE_MAX. */
static size_t aligned_least(const struct aligned_column *column, size_t floor) {
    floor = floor > ALIGN_NARROWEST ? floor : ALIGN_NARROWEST;
    floor = floor > column->header_width ? floor : column->header_width;
    return column->numeric || column->width < floor ? column->width : floor;
}

static bool aligned_fits(const struct aligned *aligned, size_t floor) {
    size_t total = 0;
    for (size_t i = 0; i < aligned->columns.count; i++)
        if (aligned->columns.items[i].index != SIZE_MAX)
            total += aligned_least(&aligned->columns.items[i], floor) + ALIGN_GAP;
    return total <= aligned->terminal->columns + ALIGN_GAP;
}

static bool aligned_drop_column(struct aligned *aligned) {
    struct aligned_column *worst = NULL;
    for (size_t i = 0; i < aligned->columns.count; i++) {
        struct aligned_column *column = &aligned->columns.items[i];
        if (column->index != SIZE_MAX && column->dispense > 0 && (!worst || column->dispense >= worst->dispense))
            worst = column;
    }
    if (!worst)
        return false;
    text_add(&aligned->dropped, aligned->dropped.length ? ", " : "No room for: ");
    text_add_printable(&aligned->dropped, aligned->sheet->columns.items[worst->index].header);
    worst->index = SIZE_MAX;
    return true;
}

/* Numbers are never cut, so a very narrow terminal wraps. */
static void aligned_fit(struct aligned *aligned) {
    while (!aligned_fits(aligned, ALIGN_COMFORTABLE) && aligned_drop_column(aligned))
        continue;
    size_t floor = aligned->terminal->columns < UINT16_MAX ? aligned->terminal->columns : UINT16_MAX;
    while (floor > ALIGN_NARROWEST && !aligned_fits(aligned, floor))
        floor--;
    for (size_t i = 0; i < aligned->columns.count; i++)
        aligned->columns.items[i].width = aligned_least(&aligned->columns.items[i], floor);
}

/* Cuts out the middle, since names that differ at all mostly do so at their ends. Returns the width. */
static size_t aligned_write_cut(struct text *out, const char *bytes, struct aligned_cell cell, size_t width,
                                enum cell_tone tone, const struct terminal *terminal) {
    size_t room = width - (terminal->utf8 ? 1 : 2);
    size_t head = terminal_fit(terminal, bytes, cell.length, room - room / 3);
    size_t tail = terminal_fit(terminal, bytes, cell.length, cell.width - room / 3 + 1);
    aligned_write_toned(out, bytes, head, tone, terminal);
    text_add(out, terminal->utf8 ? "…" : "..");
    aligned_write_toned(out, bytes + tail, cell.length - tail, tone, terminal);
    return terminal_measure(terminal, bytes, head) + (width - room) +
           terminal_measure(terminal, bytes + tail, cell.length - tail);
}

static void aligned_pad(struct text *out, size_t count) {
    static const char spaces[] = "                                ";
    for (size_t some; count > 0; count -= some) {
        some = count < sizeof spaces - 1 ? count : sizeof spaces - 1;
        text_add_bytes(out, spaces, some);
    }
}

/* Line 0 is the header. Spaces are owed until text follows them, so that no line ends in any. */
static const char *aligned_write_line(struct text *out, const struct aligned *aligned, size_t line, const char *bytes) {
    const struct sheet *sheet = aligned->sheet;
    size_t owed = 0;
    for (size_t i = 0; i < aligned->columns.count; i++) {
        const struct aligned_column *column = &aligned->columns.items[i];
        struct aligned_cell cell = aligned->cells.items[line * aligned->columns.count + i];
        const char *content = bytes;
        bytes += cell.length;
        if (column->index == SIZE_MAX)
            continue;
        if (cell.length == 0) {
            owed += column->width + ALIGN_GAP;
            continue;
        }
        enum cell_tone tone =
            line ? sheet->cells.items[(line - 1) * sheet->columns.count + column->index].tone : TONE_STRONG;
        size_t spare = column->width > cell.width ? column->width - cell.width : 0;
        aligned_pad(out, owed + (column->numeric ? spare : 0));
        if (cell.width > column->width && aligned->terminal->columns)
            spare = column->width - aligned_write_cut(out, content, cell, column->width, tone, aligned->terminal);
        else
            aligned_write_toned(out, content, cell.length, tone, aligned->terminal);
        owed = (column->numeric ? 0 : spare) + ALIGN_GAP;
    }
    text_add_char(out, '\n');
    return bytes;
}

static void aligned_free(struct aligned *aligned, struct text *out, struct text *scratch) {
    sheet_drop_scratch(out, scratch);
    sheet_drop_scratch(out, &aligned->contents);
    sheet_drop_scratch(out, &aligned->dropped);
    free(aligned->columns.items);
    free(aligned->cells.items);
    free(aligned->guides);
}

/* If memory is short, the writing says so. */
bool sheet_has_room(const struct sheet *sheet, unsigned dispense, const struct view *view,
                    const struct terminal *terminal) {
    struct aligned aligned = {.sheet = sheet, .terminal = terminal};
    struct text scratch = {0}, unused = {0};
    bool is_measured = terminal->columns && !sheet->failure && aligned_gather(&aligned, view, &scratch);
    for (size_t i = 0; i < aligned.columns.count; i++)
        if (aligned.columns.items[i].dispense > dispense)
            aligned.columns.items[i].index = SIZE_MAX;
    bool fits = !is_measured || aligned_fits(&aligned, ALIGN_COMFORTABLE);
    aligned_free(&aligned, &unused, &scratch);
    return fits;
}

void sheet_write_text(struct text *out, const struct sheet *sheet, const struct view *view,
                      const struct terminal *terminal) {
    struct aligned aligned = {.sheet = sheet, .terminal = terminal};
    struct text scratch = {0};
    if (aligned_gather(&aligned, view, &scratch)) {
        if (terminal->columns)
            aligned_fit(&aligned);
        const char *bytes = text_string(&aligned.contents);
        for (size_t line = 0; aligned.columns.count && line <= sheet_row_count(sheet); line++)
            bytes = aligned_write_line(out, &aligned, line, bytes);
        if (aligned.dropped.length)
            sheet_write_text_line(out, text_string(&aligned.dropped), TONE_FAINT, terminal);
    } else {
        out->failure = -ENOMEM;
    }
    aligned_free(&aligned, out, &scratch);
}
