/* Formatted rows as aligned text, fitted to the terminal. */
#include "render/formatted.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGN_GAP = 2,
    ALIGN_COMFORTABLE = 32, /* text is cut to this before a column is dropped */
    ALIGN_NARROWEST = 12,   /* and to this when none is left to drop */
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

void aligned_write_prose(struct text *out, const char *line, enum cell_tone tone, const struct terminal *terminal) {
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

/* Moves the cell's text to `scratch`, behind its branch of the tree. */
static void aligned_indent(struct formatted_cell *cell, uint32_t guides, bool utf8, struct text *scratch) {
    static const char shapes[2][4][8] = {{"   ", "|  ", "`- ", "|- "}, {"   ", "│  ", "└─ ", "├─ "}};
    char indent[SHEET_DEEPEST_INDENT * sizeof shapes[0][0]], *end = indent;
    for (unsigned level = 2; level <= cell->depth; level++)
        end = stpcpy(end, shapes[utf8][(level == cell->depth && cell->length ? 2 : 0) + (guides >> level & 1)]);
    text_clear(scratch);
    text_add_bytes(scratch, indent, (size_t)(end - indent));
    text_add_bytes(scratch, cell->text, cell->length);
    cell->text = text_string(scratch);
    cell->length = scratch->length;
}

/* The least that a column may take when text may be cut to `floor`. */
static size_t aligned_least(const struct formatted_column *column, size_t floor) {
    floor = floor > ALIGN_NARROWEST ? floor : ALIGN_NARROWEST;
    floor = floor > column->header_width ? floor : column->header_width;
    return column->numeric || column->width < floor ? column->width : floor;
}

static bool aligned_fits(const struct formatted *formatted, size_t floor, unsigned drop_order) {
    size_t total = 0;
    for (size_t i = 0; i < formatted->columns.count; i++)
        if (formatted_shows(&formatted->columns.items[i]) && formatted->columns.items[i].given.drop_order <= drop_order)
            total += aligned_least(&formatted->columns.items[i], floor) + ALIGN_GAP;
    return total <= formatted->terminal->columns + ALIGN_GAP;
}

bool formatted_has_room(const struct formatted *formatted, unsigned drop_order) {
    return !formatted->terminal->columns || aligned_fits(formatted, ALIGN_COMFORTABLE, drop_order);
}

static bool aligned_drop_column(struct formatted *formatted, struct text *dropped) {
    struct formatted_column *worst = NULL;
    for (size_t i = 0; i < formatted->columns.count; i++) {
        struct formatted_column *column = &formatted->columns.items[i];
        if (formatted_shows(column) && column->given.drop_order >= (worst ? worst->given.drop_order : 1))
            worst = column;
    }
    if (!worst)
        return false;
    text_add(dropped, dropped->length ? ", " : "No room for: ");
    text_add(dropped, worst->header);
    worst->dropped = true;
    return true;
}

/* Numbers are never cut, so a very narrow terminal wraps. */
static void aligned_fit(struct formatted *formatted, struct text *dropped) {
    while (!aligned_fits(formatted, ALIGN_COMFORTABLE, UINT_MAX) && aligned_drop_column(formatted, dropped))
        continue;
    size_t floor = formatted->terminal->columns < UINT16_MAX ? formatted->terminal->columns : UINT16_MAX;
    while (floor > ALIGN_NARROWEST && !aligned_fits(formatted, floor, UINT_MAX))
        floor--;
    for (size_t i = 0; i < formatted->columns.count; i++)
        formatted->columns.items[i].width = aligned_least(&formatted->columns.items[i], floor);
}

/* Cuts out the middle, since names that differ at all mostly do so at their ends. Returns the width. */
static size_t aligned_write_cut(struct text *out, struct formatted_cell cell, size_t whole, size_t width,
                                const struct terminal *terminal) {
    const char *bytes = cell.text;
    size_t room = width - (terminal->utf8 ? 1 : 2);
    size_t head = terminal_fit(terminal, bytes, cell.length, room - room / 3);
    size_t tail = terminal_fit(terminal, bytes, cell.length, whole - room / 3 + 1);
    aligned_write_toned(out, bytes, head, cell.tone, terminal);
    text_add(out, terminal->utf8 ? "…" : "..");
    aligned_write_toned(out, bytes + tail, cell.length - tail, cell.tone, terminal);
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

struct aligned {
    struct text *out;
    const struct terminal *terminal;
    size_t owed; /* spaces wait until text follows them, so that no line ends in any */
    struct text scratch;
};

static void aligned_write_cell(struct aligned *aligned, const struct formatted_column *column,
                               struct formatted_cell cell, uint32_t guides) {
    const struct terminal *terminal = aligned->terminal;
    size_t width = terminal_measure(terminal, cell.text, cell.length);
    if (cell.depth > 1) {
        width += FORMATTED_INDENT * (cell.depth - 1);
        aligned_indent(&cell, guides, terminal->utf8, &aligned->scratch);
    }
    if (cell.length == 0) {
        aligned->owed += column->width + ALIGN_GAP;
        return;
    }
    size_t spare = column->width > width ? column->width - width : 0;
    aligned_pad(aligned->out, aligned->owed + (column->numeric ? spare : 0));
    if (width > column->width && terminal->columns)
        spare = column->width - aligned_write_cut(aligned->out, cell, width, column->width, terminal);
    else
        aligned_write_toned(aligned->out, cell.text, cell.length, cell.tone, terminal);
    aligned->owed = (column->numeric ? 0 : spare) + ALIGN_GAP;
}

void aligned_write(struct text *out, struct formatted *formatted) {
    struct aligned aligned = {out, .terminal = formatted->terminal};
    struct text dropped = {0};
    uint32_t *guides = formatted_find_guides(formatted);
    if (!guides)
        out->failure = -ENOMEM;
    if (formatted->terminal->columns)
        aligned_fit(formatted, &dropped);
    const char *at = formatted->cells.bytes;
    for (size_t line = 0; guides && !out->failure && line <= formatted->depths.count; line++) {
        for (size_t i = 0; i < formatted->columns.count; i++) {
            const struct formatted_column *column = &formatted->columns.items[i];
            struct formatted_cell cell =
                line ? formatted_next_cell(&at)
                     : (struct formatted_cell){column->header, strlen(column->header), TONE_STRONG, 0};
            if (formatted_shows(column))
                aligned_write_cell(&aligned, column, cell, line ? guides[line - 1] : 0);
        }
        text_add_char(out, '\n');
        aligned.owed = 0;
    }
    if (dropped.length)
        aligned_write_prose(out, text_string(&dropped), TONE_FAINT, formatted->terminal);
    free(guides);
    sheet_drop_scratch(out, &aligned.scratch);
    sheet_drop_scratch(out, &dropped);
}
