/* Formatted rows as tabulars with the rules of booktabs. */
#include "render/latex.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    LATEX_PAGE_LINES = 35,     /* what a page of the standard classes holds in 12 points, less the header */
    LATEX_WIDEST_CELL = 2600,  /* in hundredths of an em; wider text gets several lines of 20 em */
    LATEX_FILLED_LINE = 1500,  /* what such a line holds at least */
    LATEX_LONGEST_CELL = 400,  /* in bytes; it may then fill a page */
    LATEX_LONGEST_LINE = 8000, /* in bytes; escaped, it must fit TeX's buffer */
    LATEX_MOST_PIECES = 100,   /* that get one size, for which TeX must hold them all in its memory */
};

/*
 * A document may define any of them first. \stintpieces measures the pieces of a table before it sets them, so that all
 * shrink alike. A font encoding that has \ng, as T1 does, has all that \stintlatin is given. In a tabular, a rule with
 * no height or depth fills its row.
 */
void latex_write_start(struct text *out) {
    text_add(out,
             "% Written by stint. It needs the package booktabs, and graphicx to shrink a table that is too wide.\n"
             "\\providecommand{\\stinttable}[1]{\\par\\smallskip\\noindent{\\sbox0{#1}%\n"
             "  \\ifdim\\wd0<\\stintwidest\\relax\\wd0=\\stintwidest\\relax\\fi\n"
             "  \\ifdefined\\resizebox\\ifdim\\wd0>\\linewidth\\sbox0{\\resizebox{\\linewidth}{!}{\\usebox0}}\\fi\\fi\n"
             "  \\usebox0}\\par\\smallskip}%\n"
             "\\providecommand{\\stintnote}[1]{{\\par\\noindent\\raggedright#1\\par}}%\n"
             "\\providecommand{\\stintheading}[1]{{\\par\\noindent\\raggedright#1\\par}}%\n"
             "\\providecommand{\\stintwidest}{0pt}%\n"
             "\\providecommand{\\stintmeasure}[1]{\\sbox0{#1}\\ifdim\\wd0>\\stintwidest\\relax"
             "\\edef\\stintwidest{\\the\\wd0}\\fi}%\n"
             "\\providecommand{\\stintpieces}[1]{{\\let\\stintsaved\\stinttable\\let\\stinttable\\stintmeasure#1%\n"
             "  \\let\\stinttable\\stintsaved#1}}%\n"
             "\\providecommand{\\stintchar}[2]{\\PackageWarning{stint}{U+#1 is printed as its number}"
             "\\mbox{\\scriptsize[U+#1]}}%\n"
             "\\providecommand{\\stintlatin}[2]{\\ifcsname\\csname f@encoding\\endcsname\\string\\ng\\endcsname"
             "#2\\else\\stintchar{#1}{#2}\\fi}%\n"
             "\\providecommand{\\stintgap}{\\hspace*{1em}}%\n"
             "\\providecommand{\\stintpipe}{\\hspace*{.2em}\\vrule width.04em\\hspace*{.76em}}%\n"
             "\\providecommand{\\stintarm}{\\vrule width.5em height.6ex depth-.5ex\\hspace*{.26em}}%\n"
             "\\providecommand{\\stinttee}{\\hspace*{.2em}\\vrule width.04em\\stintarm}%\n"
             "\\providecommand{\\stintend}{\\hspace*{.2em}\\vrule width.04em depth-.5ex\\stintarm}%\n");
}

/* Text of over `limit` bytes loses its middle. */
static void latex_write_long(struct text *out, const char *text, size_t length, size_t limit) {
    size_t head = length > limit ? limit / 2 : length, tail = length > limit ? length - limit / 2 : length;
    while (head < length && (text[head] & 0xc0) == 0x80)
        head--;
    while (tail < length && (text[tail] & 0xc0) == 0x80)
        tail++;
    latex_escape(out, text, head, true);
    text_add(out, head < tail ? "$\\ldots$" : "");
    latex_escape(out, text + tail, length - tail, true);
}

static bool latex_is_bold(enum cell_tone tone) {
    return tone == TONE_BAD || tone == TONE_STRONG;
}

void latex_write_prose(struct text *out, const char *line, enum cell_tone tone, bool is_heading) {
    if (!line[0])
        return;
    text_add(out, is_heading ? "\\stintheading{" : "\\stintnote{");
    text_add(out, latex_is_bold(tone) ? "\\textbf{" : "");
    latex_write_long(out, line, strlen(line), LATEX_LONGEST_LINE);
    text_add(out, latex_is_bold(tone) ? "}}%\n" : "}%\n");
}

/* "±~1,234.5 ms" has the signs "±~", the digits "1,234.5" with two places, and the unit " ms". */
struct latex_number {
    const char *digits, *unit;
    size_t places; /* the point and what follows it */
};

/* False for other text, such as that of --missing. */
static bool latex_split_number(const char *text, struct latex_number *number) {
    const char *at = text + (strncmp(text, "±", strlen("±")) == 0 ? strlen("±") : 0);
    number->digits = at += strspn(at, "~x+-");
    size_t whole = strspn(at, "0123456789,");
    number->places = at[whole] == '.' ? 1 + strspn(at + whole + 1, "0123456789") : 0;
    number->unit = at + whole + number->places;
    return whole > 0;
}

/* In hundredths of an em, and a little over Computer Modern's. A character counts at its first byte. */
static size_t latex_estimate_byte(unsigned char byte) {
    const unsigned char first_cyrillic = 0xd0, signs_and_blocks = 0xe2;
    if (byte >= 0x80)
        return byte < 0xc0 ? 0 : byte >= first_cyrillic && byte != signs_and_blocks ? 400 : 62;
    return byte == ' ' || strchr("fijlrst.,:;", byte) ? 39
           : strchr("mMW%", byte)                     ? 95
           : byte >= 'A' && byte <= 'Z'               ? 76
                                                      : 55;
}

static size_t latex_estimate_width(const char *text, size_t length) {
    size_t width = 0;
    for (size_t i = 0; i < length; i++)
        width += latex_estimate_byte((unsigned char)text[i]);
    return width;
}

/*
 * Numbers in one unit are aligned on the point, by padding. Numbers in several units are aligned on their last digit,
 * since their points say nothing about their sizes.
 */
struct latex_column {
    const char *unit; /* that of its first number */
    size_t places, unit_width;
    bool units_differ;
};

static void latex_survey_cell(struct latex_column *column, const char *text) {
    struct latex_number number;
    if (!latex_split_number(text, &number))
        return;
    size_t width = latex_estimate_width(number.unit, strlen(number.unit));
    column->unit = column->unit ? column->unit : number.unit;
    column->units_differ |= strcmp(column->unit, number.unit) != 0;
    column->places = number.places > column->places ? number.places : column->places;
    column->unit_width = width > column->unit_width ? width : column->unit_width;
}

static void latex_write_signs(struct text *out, const char *signs, const char *end) {
    if (signs == end)
        return;
    text_add_char(out, '$');
    for (const char *at = signs; at < end; at++)
        text_add(out, *at == '~'      ? "{\\sim}"
                      : *at == 'x'    ? "{\\times}"
                      : *at == '+'    ? "{+}"
                      : *at == '-'    ? "{-}"
                      : *at == "±"[0] ? "{\\pm}"
                                      : "");
    text_add_char(out, '$');
}

static void latex_pad(struct text *out, size_t places, size_t most) {
    if (places == most)
        return;
    text_add(out, places ? "\\phantom{" : "\\phantom{.");
    text_repeat(out, "0", most - (places ? places : 1));
    text_add_char(out, '}');
}

static void latex_write_unit(struct text *out, const char *unit) {
    bool has_space = unit[0] == ' ';
    text_add(out, has_space ? "\\," : "");
    latex_escape(out, unit + has_space, strlen(unit + has_space), false);
}

static void latex_write_number(struct text *out, const struct latex_column *column, const char *text,
                               const struct latex_number *number, bool is_bold) {
    latex_write_signs(out, text, number->digits);
    text_add(out, is_bold ? "\\textbf{" : "");
    text_add_bytes(out, number->digits, (size_t)(number->unit - number->digits));
    text_add(out, is_bold ? "}" : "");
    if (column->units_differ) {
        text_printf(out, "\\makebox[%.2fem][l]{", (double)column->unit_width / 100);
        latex_write_unit(out, number->unit);
        text_add_char(out, '}');
    } else if (number->unit[0] == ' ') {
        latex_pad(out, number->places, column->places);
        latex_write_unit(out, number->unit);
    } else { /* a percent sign stays with its digits */
        latex_write_unit(out, number->unit);
        latex_pad(out, number->places, column->places);
    }
}

static size_t latex_count_lines(struct formatted_cell cell) {
    size_t width = latex_estimate_width(cell.text, cell.length < LATEX_LONGEST_CELL ? cell.length : LATEX_LONGEST_CELL);
    return width <= LATEX_WIDEST_CELL ? 1 : 1 + width / LATEX_FILLED_LINE;
}

static void latex_write_words(struct text *out, struct formatted_cell cell, uint32_t guides) {
    static const char *const branches[] = {"\\stintgap ", "\\stintpipe ", "\\stintend ", "\\stinttee "};
    for (unsigned level = 2; level <= cell.depth; level++)
        text_add(out, branches[(level == cell.depth && cell.length ? 2 : 0) + (guides >> level & 1)]);
    bool is_long = latex_count_lines(cell) > 1, is_bold = cell.length && latex_is_bold(cell.tone);
    text_add(out, is_long ? "\\parbox[t]{20em}{\\raggedright\\strut " : "");
    text_add(out, is_bold ? "\\textbf{" : "");
    if (is_long)
        latex_write_long(out, cell.text, cell.length, LATEX_LONGEST_CELL);
    else
        latex_escape(out, cell.text, cell.length, false);
    text_add(out, is_bold ? "}" : "");
    text_add(out, is_long ? "\\strut}" : "");
}

struct latex_table {
    struct text *out;
    const struct formatted *formatted;
    struct latex_column *columns;
};

static void latex_begin_tabular(const struct latex_table *table) {
    const struct formatted_column *first = table->formatted->columns.items,
                                  *end = first + table->formatted->columns.count;
    text_add(table->out, "\\stinttable{\\begin{tabular}{@{}");
    for (const struct formatted_column *column = first; column < end; column++)
        text_add(table->out, !formatted_shows(column) ? "" : column->numeric ? "r" : "l");
    text_add(table->out, "@{}}\n\\toprule\n");
    const char *before = "";
    for (const struct formatted_column *column = first; column < end; column++) {
        if (!formatted_shows(column))
            continue;
        text_add(table->out, before);
        latex_write_words(table->out, (struct formatted_cell){column->header, .length = strlen(column->header)}, 0);
        before = " & ";
    }
    text_add(table->out, " \\\\\n\\midrule\n");
}

static void latex_end_tabular(const struct latex_table *table) {
    text_add(table->out, "\\bottomrule\n\\end{tabular}}%\n");
}

/* Each of these two moves `*at` past a row. The first returns the lines that it takes. */
static size_t latex_survey_row(const struct latex_table *table, const char **at) {
    size_t most = 1;
    for (size_t i = 0; i < table->formatted->columns.count; i++) {
        struct formatted_cell cell = formatted_next_cell(at);
        size_t lines = latex_count_lines(cell);
        most = lines > most ? lines : most;
        if (table->formatted->columns.items[i].numeric)
            latex_survey_cell(&table->columns[i], cell.text);
    }
    return most;
}

static void latex_write_row(const struct latex_table *table, const char **at, uint32_t guides) {
    const char *before = "";
    for (size_t i = 0; i < table->formatted->columns.count; i++) {
        const struct formatted_column *column = &table->formatted->columns.items[i];
        struct formatted_cell cell = formatted_next_cell(at);
        struct latex_number number;
        if (!formatted_shows(column))
            continue;
        text_add(table->out, before);
        before = " & ";
        if (column->numeric && latex_split_number(cell.text, &number))
            latex_write_number(table->out, &table->columns[i], cell.text, &number, latex_is_bold(cell.tone));
        else if (column->given.has_laws && cell.length < LATEX_LONGEST_CELL)
            latex_write_law(table->out, cell.text);
        else
            latex_write_words(table->out, cell, guides);
    }
    text_add(table->out, " \\\\\n");
}

/* In a tree, the further rows of a name do not repeat it. */
static bool latex_is_nameless(const struct formatted *formatted, size_t row) {
    return row < formatted->depths.count && formatted->depths.items[0] > 0 && formatted->depths.items[row] == 0;
}

/*
 * A long table becomes several of about one length, between which a page may end. A longtable would need one more
 * package, and fails in two columns.
 */
static void latex_write_rows(const struct latex_table *table, const uint32_t *guides) {
    const struct formatted *formatted = table->formatted;
    const char *at = formatted->cells.bytes;
    size_t total = 0;
    for (size_t row = 0; row < formatted->depths.count; row++)
        total += latex_survey_row(table, &at);
    size_t pieces = total ? (total + LATEX_PAGE_LINES - 1) / LATEX_PAGE_LINES : 1, room = (total + pieces - 1) / pieces;
    bool are_measured = pieces > 1 && pieces <= LATEX_MOST_PIECES;
    text_add(table->out, are_measured ? "\\stintpieces{%\n" : "");
    latex_begin_tabular(table);
    at = formatted->cells.bytes;
    for (size_t row = 0, used = 0; row < formatted->depths.count && !table->out->failure; row++) {
        const char *ahead = at;
        bool is_named = !latex_is_nameless(formatted, row);
        size_t lines = latex_survey_row(table, &ahead), needed = lines;
        for (size_t next = row + 1; is_named && latex_is_nameless(formatted, next); next++)
            needed += latex_survey_row(table, &ahead);
        if (used > 0 && ((is_named && used >= room) || used + needed > LATEX_PAGE_LINES)) {
            latex_end_tabular(table);
            latex_begin_tabular(table);
            used = 0;
        }
        used += lines;
        latex_write_row(table, &at, guides[row]);
    }
    latex_end_tabular(table);
    text_add(table->out, are_measured ? "}%\n" : "");
}

void latex_write(struct text *out, const struct formatted *formatted) {
    struct latex_table table = {out, formatted, calloc(formatted->columns.count + 1, sizeof *table.columns)};
    uint32_t *guides = formatted_find_guides(formatted);
    if (table.columns && guides)
        latex_write_rows(&table, guides);
    else
        out->failure = -ENOMEM;
    free(table.columns);
    free(guides);
}
