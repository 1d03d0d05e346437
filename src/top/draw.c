/* What the live view looks like. Columns have fixed widths, so that nothing jumps as the figures change. */
#include "top/display.h"

#include "profile/quantity.h"

#include <curses.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

enum { LEAST_NAME_WIDTH = 24, BAR_WIDTH = 10, DEEPEST_INDENT = 12, OUTPUT_LINES = 4, HEAD_LINES = 2, FOOT_LINES = 2 };
enum { BAR_RANK = 3, LAST_RANK = 4 };

struct frame {
    struct display *display;
    const struct interval *interval;
    struct text text, scratch;
    int name_width, bar_width;
    int widths[COLUMN_STATISTICS + STATISTIC_LIMIT];
};

static const char *symbol(const struct frame *frame, const char *utf8, const char *plain) {
    return frame->display->terminal.utf8 ? utf8 : plain;
}

/* Draws `frame->text`, cut to `width` and padded to it; a negative width aligns to the right. Then empties it. */
static void draw_text(struct frame *frame, int line, int column, int width, attr_t style) {
    const struct terminal *terminal = &frame->display->terminal;
    const char *bytes = text_string(&frame->text), *dots = symbol(frame, "…", ">");
    size_t room = (size_t)(width < 0 ? -width : width), length = frame->text.length;
    bool is_cut = terminal_measure(terminal, bytes, length) > room;
    length = is_cut ? terminal_fit(terminal, bytes, length, room ? room - 1 : 0) : length;
    size_t spare = room - terminal_measure(terminal, bytes, length);
    attr_set(style & ~A_COLOR, (short)PAIR_NUMBER((int)style), NULL);
    if (room > 0 && move(line, column) == OK) {
        hline(' ' | style, (int)room);
        move(line, column + (width < 0 && !is_cut ? (int)spare : 0));
        addnstr(bytes, (int)length);
        addstr(is_cut ? dots : "");
    }
    text_clear(&frame->text);
}

static void add_quantity(struct frame *frame, double value, const char *unit) {
    quantity_write(&frame->text, value, unit, (struct quantity_style){.utf8 = frame->display->terminal.utf8});
}

static int column_width(const struct outline *outline, size_t column) {
    int digits = outline->view->digits > 3 ? (int)outline->view->digits - 3 : 0;
    int header = (int)strlen(outline_header(outline, column)) + 2;
    int width = column == COLUMN_CALLS     ? 15
                : column < COLUMN_RATE     ? 8 + digits
                : column == COLUMN_RATE    ? 10 + digits
                : outline->view->unit != 0 ? 14 + digits
                                           : 10 + digits;
    return header > width ? header : width;
}

/* The lower, the longer it stays as the terminal narrows. */
static int column_rank(const struct outline *outline, size_t column) {
    const char *header = outline_header(outline, column);
    if (column == outline->sort || column == COLUMN_SHARE || column == COLUMN_RATE)
        return 0;
    if (column >= COLUMN_STATISTICS && (outline->view->statistics.count || strstr("median p99", header)))
        return 1;
    return column == COLUMN_SELF || column == COLUMN_BUSY ? 2 : column == COLUMN_CALLS ? LAST_RANK : 3;
}

static void lay_out(struct frame *frame) {
    const struct outline *outline = frame->display->outline;
    int room = COLS - MAX(COLS / 4, MIN(COLS / 2, LEAST_NAME_WIDTH)), given = 0;
    for (int rank = 0; rank <= LAST_RANK; rank++) {
        if (rank == BAR_RANK && given + BAR_WIDTH + 1 <= room)
            given += frame->bar_width = BAR_WIDTH + 1;
        for (size_t column = COLUMN_NAME + 1; column < outline_column_count(outline); column++)
            if (outline_shows_column(outline, column) && column_rank(outline, column) == rank &&
                given + column_width(outline, column) <= room)
                given += frame->widths[column] = column_width(outline, column);
    }
    frame->name_width = COLS - given;
}

static void add_name(struct frame *frame, const struct path *path) {
    const struct outline_node *node = &frame->display->outline->nodes.items[path->index];
    size_t most = (size_t)frame->name_width / 4 < DEEPEST_INDENT ? (size_t)frame->name_width / 4 : DEEPEST_INDENT;
    text_repeat(&frame->text, "  ", path->depth - 1 < most ? path->depth - 1 : most);
    if (path->depth - 1 > most)
        text_printf(&frame->text, "[%u]", path->depth);
    text_add(&frame->text, !node->first_child ? "  "
                           : node->folded     ? symbol(frame, "▸ ", "+ ")
                                              : symbol(frame, "▾ ", "- "));
    text_clear(&frame->scratch);
    path_write_element(&frame->scratch, path);
    text_add_printable(&frame->text, text_string(&frame->scratch));
}

/* Its own time is solid, and its children's is light. */
static void add_bar(struct frame *frame, const struct zone_times *times) {
    double whole_ns = frame->interval->length_ns > 0 && !times->outside_total ? frame->interval->whole_ns : 0;
    size_t all = whole_ns > 0 ? (size_t)lround(fmin(times->tree_ns / whole_ns, 1) * BAR_WIDTH) : 0;
    size_t own = whole_ns > 0 ? (size_t)lround(fmin(times->self_ns / whole_ns, 1) * BAR_WIDTH) : 0;
    text_repeat(&frame->text, symbol(frame, "█", "#"), own);
    text_repeat(&frame->text, symbol(frame, "░", "."), all - own);
}

/* `path` is NULL for the headers. */
static void draw_line(struct frame *frame, int line, const struct path *path, attr_t style) {
    const struct outline *outline = frame->display->outline;
    int at = 0;
    for (size_t column = 0; column < outline_column_count(outline); column++) {
        int width = column == COLUMN_NAME ? frame->name_width : frame->widths[column];
        bool sorts = !path && column == outline->sort;
        if (sorts)
            text_add(&frame->text,
                     outline->reversed != (column == COLUMN_NAME) ? symbol(frame, "↑", "^") : symbol(frame, "↓", "v"));
        if (!path) {
            text_add(&frame->text, outline_header(outline, column));
        } else if (column == COLUMN_NAME) {
            add_name(frame, path);
        } else if (width) {
            struct cell cell = outline_cell(outline, path, column);
            cell_write(&frame->text, &cell, outline->view, frame->display->terminal.utf8, &frame->scratch);
        }
        draw_text(frame, line, at, column == COLUMN_NAME ? width : -width, style | (sorts ? A_UNDERLINE : 0));
        at += width;
        if (column == COLUMN_NAME && frame->bar_width) {
            text_add_char(&frame->text, ' ');
            if (path)
                add_bar(frame, &frame->interval->zones.items[path->index]);
            draw_text(frame, line, at, frame->bar_width, style & A_REVERSE ? style : style | COLOR_PAIR(COLOR_CYAN));
            at += frame->bar_width;
        }
    }
}

/* The choice follows its zone as the order changes, or else the nearest one around it that still shows. */
static void find_choice(struct display *display) {
    const struct outline *outline = display->outline;
    size_t count = outline->lines.count, page = display->page_lines, line = count;
    for (const struct path *path = display->chosen; path && line == count; path = path->parent)
        for (line = 0; line < count && outline->lines.items[line] != path;)
            line++;
    display->chosen_line = line = line < count ? line : 0;
    if (display->first_line + page > count)
        display->first_line = count > page ? count - page : 0;
    if (line < display->first_line)
        display->first_line = line;
    if (page && line >= display->first_line + page)
        display->first_line = line + 1 - page;
}

static void draw_tree(struct frame *frame) {
    struct display *display = frame->display;
    const struct outline *outline = display->outline;
    draw_line(frame, HEAD_LINES - 1, NULL, A_BOLD);
    for (size_t i = display->first_line; i < outline->lines.count && i < display->first_line + display->page_lines;
         i++) {
        const struct path *path = outline->lines.items[i];
        const struct zone_times *times = &frame->interval->zones.items[path->index];
        bool is_faint = !outline->nodes.items[path->index].matches || (times->ns == 0 && !times->repeats);
        draw_line(frame, HEAD_LINES + (int)(i - display->first_line), path,
                  i == display->chosen_line ? A_REVERSE
                  : is_faint                ? A_DIM
                                            : A_NORMAL);
    }
    if (outline->lines.count == 0) {
        text_add(&frame->text, frame->interval->zones.count ? "  no zone matches the filter" : "  no zones yet");
        draw_text(frame, HEAD_LINES, 0, COLS, A_DIM);
    }
}

static void add_count(struct frame *frame, size_t count, const char *one, const char *many) {
    text_add(&frame->text, "   ");
    quantity_write_count(&frame->text, count);
    text_printf(&frame->text, " %s", count == 1 ? one : many);
}

static void draw_title(struct frame *frame) {
    const struct interval *interval = frame->interval;
    text_add(&frame->text, frame->display->paused ? "PAUSED   " : "");
    text_add_printable(&frame->text, basename(interval->target->program));
    text_printf(&frame->text, "   pid %d", interval->target->pid);
    if (interval->open.processes > 1)
        add_count(frame, interval->open.processes, "process", "processes");
    add_count(frame, interval->open.threads, "thread", "threads");
    size_t zones = 0;
    for (size_t i = 0; i < interval->zones.count; i++)
        zones += !interval->has_stacks || interval->zones.items[i].has_calls;
    if (zones || !interval->has_stacks)
        add_count(frame, zones, "zone", "zones");
    if (interval->length_ns > 0) {
        text_add(&frame->text, "   last ");
        add_quantity(frame, interval->length_ns, UNIT_TIME);
    }
    draw_text(frame, 0, 0, COLS, A_BOLD | COLOR_PAIR(frame->display->paused ? COLOR_YELLOW : COLOR_CYAN));
}

static void add_details(struct frame *frame, const struct path *path) {
    const struct zone_times *times = &frame->interval->zones.items[path->index];
    struct text *text = &frame->text;
    text_add_printable(text, path->name);
    if (path->position) {
        text_add(text, " at ");
        text_add_printable(text, basename(path->position->file));
        if (path->position->line)
            text_printf(text, ":%u", path->position->line);
    }
    if (times->oldest_open_ns > 0 && !times->time) {
        text_add(text, "   open for ");
        add_quantity(frame, times->oldest_open_ns, UNIT_TIME);
    }
    for (struct row *row = times->rows; row && frame->interval->length_ns > 0; row = row->next) {
        if ((row->metric->main && !metric_is_of_heap(row->metric)) || row->metric->auxiliary)
            continue;
        text_add(text, "   ");
        text_add_printable(text, row->metric->name);
        bool has_rate = row_is_counter(row) || row->metric->each == SAMPLE_WEIGHT;
        text_add(text, has_rate ? " " : " mean ");
        add_quantity(frame,
                     has_rate ? row->sum.high * NS_PER_SECOND / frame->interval->length_ns : row_value(row, "mean"),
                     row_is_counter(row) ? "/s" : row->metric->unit);
        text_add(text, has_rate && !row_is_counter(row) ? "/s" : "");
    }
}

static const char *first_warning(const struct profile *profile) {
    for (size_t i = 0; i < profile->notes.count; i++)
        if (profile->notes.items[i].kind == NOTE_WARNING)
            return profile->notes.items[i].text;
    return NULL;
}

static void draw_foot(struct frame *frame, const char *warning) {
    const struct display *display = frame->display;
    const struct outline *outline = display->outline;
    if (warning) {
        text_add(&frame->text, "warning: ");
        text_add_printable(&frame->text, warning);
        draw_text(frame, LINES - FOOT_LINES - 1, 0, COLS, COLOR_PAIR(COLOR_YELLOW));
    }
    if (display->message.length)
        text_add_printable(&frame->text, text_string(&display->message));
    else if (outline->lines.count)
        add_details(frame, outline->lines.items[display->chosen_line]);
    draw_text(frame, LINES - FOOT_LINES, 0, COLS, display->message.length ? A_BOLD : A_NORMAL);
    if (display->typing || outline->filter.length) {
        text_add(&frame->text, "filter: ");
        text_add_printable(&frame->text, text_string(&outline->filter));
        text_printf(&frame->text, "%s%s   %sEsc clears", display->typing ? "_" : "",
                    outline->filter_is_bad ? "   (not a whole regex)" : "", display->typing ? "Enter keeps   " : "");
    } else {
        text_printf(&frame->text, "q %s  p pause  s save  / filter  < > sort  r reverse  %s - + fold%s",
                    display->relay ? "close" : "quit", symbol(frame, "← →", "h l"), display->relay ? "  o output" : "");
    }
    draw_text(frame, LINES - 1, 0, COLS, A_REVERSE);
}

/* As a terminal would leave the line, but for its colours: after the last return, and without control sequences. */
static void add_output_line(struct frame *frame, const char *start, const char *end) {
    struct text *plain = &frame->scratch;
    text_clear(plain);
    for (const char *at = start; at < end; at++) {
        if (*at == '\033' && at + 1 < end && at[1] == '[') {
            for (at += 2; at < end - 1 && *at < '@';)
                at++;
        } else if (*at == '\r' && at + 1 < end) {
            text_clear(plain);
        } else if (*at != '\r') {
            text_add_char(plain, (char)(*at == '\t' || !*at ? ' ' : *at));
        }
    }
    text_add_printable(&frame->text, text_string(plain));
}

static void draw_output(struct frame *frame, int first, int count) {
    const char *tail = frame->display->relay->tail, *end = tail + frame->display->relay->tail_length;
    text_add(&frame->text, symbol(frame, "── output ", "-- output "));
    text_repeat(&frame->text, symbol(frame, "─", "-"), COLS > 10 ? (size_t)COLS - 10 : 0);
    draw_text(frame, first, 0, COLS, A_DIM);
    end -= end[-1] == '\n';
    for (int line = first + count - 1; line > first && end; line--) {
        const char *before = memrchr(tail, '\n', (size_t)(end - tail));
        add_output_line(frame, before ? before + 1 : tail, end);
        draw_text(frame, line, 0, COLS, A_NORMAL);
        end = before;
    }
}

void display_draw(struct display *display) {
    /* SIGWINCH is blocked, so ncurses does not learn of a new size by itself. */
    struct winsize size;
    if (ioctl(fileno(display->stream), TIOCGWINSZ, &size) == 0 && is_term_resized(size.ws_row, size.ws_col))
        resizeterm(size.ws_row, size.ws_col);
    struct frame frame = {.display = display, .interval = display->outline->interval};
    const char *warning = first_warning(&frame.interval->profile);
    int room = LINES - HEAD_LINES - FOOT_LINES - (warning != NULL), output_lines = 0;
    if (display->relay && display->relay->tail_length && room > 2 * OUTPUT_LINES)
        output_lines = display->output_is_large ? room - OUTPUT_LINES : OUTPUT_LINES;
    display->page_lines = room > 0 ? (size_t)(room - output_lines) : 0;
    lay_out(&frame);
    find_choice(display);
    erase();
    draw_title(&frame);
    draw_tree(&frame);
    if (output_lines)
        draw_output(&frame, HEAD_LINES + room - output_lines, output_lines);
    draw_foot(&frame, warning);
    refresh();
    text_finish(&frame.text);
    text_finish(&frame.scratch);
}
