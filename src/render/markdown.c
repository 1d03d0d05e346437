/* Formatted rows as a table of GitHub's Markdown. */
#include "render/formatted.h"

#include <string.h>

static bool markdown_is_word(char character) {
    return (character >= '0' && character <= '9') || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

/* GitHub also makes links of addresses, mentions of @names and references of #numbers; an empty comment parts them. */
static void markdown_escape(struct text *out, const char *text) {
    for (const char *at = text; *at; at++) {
        bool inside_word = at > text && markdown_is_word(at[-1]) && markdown_is_word(at[1]);
        if (strchr("\\`*[]<>|~&$#!", *at) || (*at == '_' && !inside_word))
            text_add_char(out, '\\');
        text_add_char(out, *at);
        bool starts_link = (*at == ':' && at[1] == '/') || (*at == 'w' && strncmp(at + 1, "w.", 2) == 0);
        if (starts_link || ((*at == '@' || *at == '#') && markdown_is_word(at[1])))
            text_add(out, "<!-- -->");
    }
}

static void markdown_write_cell(struct text *out, struct formatted_cell cell) {
    const char *emphasis = cell.text[0] && (cell.tone == TONE_BAD || cell.tone == TONE_STRONG) ? "**" : "";
    text_add(out, "| ");
    text_repeat(out, "&emsp;", cell.depth && cell.length ? cell.depth - 1 : 0);
    text_add(out, emphasis);
    markdown_escape(out, cell.text);
    text_add(out, emphasis);
    text_add_char(out, ' ');
}

void markdown_write(struct text *out, const struct formatted *formatted) {
    const struct formatted_column *first = formatted->columns.items, *end = first + formatted->columns.count;
    for (const struct formatted_column *column = first; column < end; column++)
        if (formatted_shows(column))
            markdown_write_cell(out, (struct formatted_cell){.text = column->header});
    text_add(out, "|\n");
    for (const struct formatted_column *column = first; column < end; column++)
        text_add(out, !formatted_shows(column) ? "" : column->numeric ? "|--:" : "|:--");
    text_add(out, "|\n");
    const char *at = formatted->cells.bytes;
    for (size_t row = 0; row < formatted->depths.count; row++) {
        for (const struct formatted_column *column = first; column < end; column++) {
            struct formatted_cell cell = formatted_next_cell(&at);
            if (formatted_shows(column))
                markdown_write_cell(out, cell);
        }
        text_add(out, "|\n");
    }
}

/* A paragraph of its own, or a table above would take it for a row. */
void markdown_write_prose(struct text *out, const char *line) {
    text_add_char(out, '\n');
    markdown_escape(out, line);
    text_add(out, line[0] ? "\n\n" : "");
}
