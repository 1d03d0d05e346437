/* Taking the terminal, giving it back, and the keys. */
#include "top/display.h"

#include <curses.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

enum { ESCAPE = 27, DELETE = 127, ESCAPE_WAIT_MS = 25 };

/* Those that end a process and that supervise_begin does not block. */
static const int sudden_ends[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS, SIGTRAP, SIGVTALRM, SIGPROF, SIGIO, SIGPWR};

static void end_suddenly(int number) {
    endwin();
    raise(number);
}

int display_open(struct display *display, FILE *stream, struct error *error) {
    display->stream = stream;
    display->curses = newterm(NULL, stream, stream);
    if (!display->curses || !tigetstr("cup")) {
        display_close(display);
        const char *kind = getenv("TERM");
        return error_set(error, ENOTTY, "the terminal (TERM=%s) cannot show a live view; use --once", kind ? kind : "");
    }
    struct sigaction action = {.sa_handler = end_suddenly, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(sudden_ends); i++)
        sigaction(sudden_ends[i], &action, NULL);
    cbreak();
    noecho();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    set_escdelay(ESCAPE_WAIT_MS);
    curs_set(0);
    if (display->terminal.colour && start_color() == OK && use_default_colors() == OK)
        for (short colour = COLOR_RED; colour <= COLOR_CYAN; colour++)
            init_pair(colour, colour, -1);
    return 0;
}

void display_close(struct display *display) {
    if (!display->curses)
        return;
    for (size_t i = 0; i < COUNT_OF(sudden_ends); i++)
        signal(sudden_ends[i], SIG_DFL);
    signal(SIGTSTP, SIG_DFL); /* the handler of ncurses would take the terminal again */
    endwin();
    delscreen(display->curses);
    display->curses = NULL;
    text_finish(&display->message);
}

static void type_filter(struct display *display, int key) {
    struct text *filter = &display->outline->filter;
    if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
        while (filter->length && (filter->bytes[--filter->length] & 0xc0) == 0x80)
            continue;
        if (filter->bytes)
            filter->bytes[filter->length] = '\0';
    } else if (key == ESCAPE) {
        text_clear(filter);
    } else if (key >= ' ' && key <= UINT8_MAX) {
        text_add_char(filter, (char)key);
    }
    display->typing = key != '\n' && key != KEY_ENTER && key != ESCAPE;
}

static void move_choice(struct display *display, ptrdiff_t lines) {
    ptrdiff_t last = (ptrdiff_t)display->outline->lines.count - 1, line = (ptrdiff_t)display->chosen_line + lines;
    if (last < 0)
        return;
    display->chosen_line = (size_t)(line < 0 ? 0 : line > last ? last : line);
    display->chosen = display->outline->lines.items[display->chosen_line];
}

static bool move_by_key(struct display *display, int key) {
    ptrdiff_t page = (ptrdiff_t)display->page_lines, all = (ptrdiff_t)display->outline->lines.count;
    const struct {
        int key, letter;
        ptrdiff_t lines;
    } moves[] = {{KEY_UP, 'k', -1},      {KEY_DOWN, 'j', 1},    {KEY_PPAGE, 'b', -page},
                 {KEY_NPAGE, 'f', page}, {KEY_HOME, 'g', -all}, {KEY_END, 'G', all}};
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        if (key == moves[i].key || key == moves[i].letter) {
            move_choice(display, moves[i].lines);
            return true;
        }
    return false;
}

static void fold_by_key(struct display *display, int key) {
    struct outline *outline = display->outline;
    for (size_t i = 0; (key == '-' || key == '+') && i < outline->nodes.count; i++)
        outline->nodes.items[i].folded = key == '-';
    bool closes = key == KEY_LEFT || key == 'h', opens = key == KEY_RIGHT || key == 'l';
    if (!outline->lines.count || !(closes || opens || key == ' ' || key == '\n'))
        return;
    move_choice(display, 0);
    struct outline_node *node = &outline->nodes.items[display->chosen->index];
    if (node->first_child && !(closes && node->folded))
        node->folded = closes || (!opens && !node->folded);
    else if (closes && display->chosen->parent)
        display->chosen = display->chosen->parent;
}

static void sort_by_key(struct display *display, int key) {
    struct outline *outline = display->outline;
    size_t columns = outline_column_count(outline);
    if (key == 'r')
        outline->reversed = !outline->reversed;
    if (key == '>' || key == '.' || key == '<' || key == ',') {
        outline->sort = (outline->sort + (key == '>' || key == '.' ? 1 : columns - 1)) % columns;
        outline->reversed = false;
    }
}

enum request display_take_key(struct display *display) {
    int key = getch();
    if (key == ERR)
        return REQUEST_NOTHING;
    if (key == KEY_RESIZE)
        return REQUEST_DRAW;
    text_clear(&display->message);
    if (display->typing || key == ESCAPE) {
        type_filter(display, key);
    } else if (key == 'q' || key == 's') {
        return key == 'q' ? REQUEST_QUIT : REQUEST_SAVE;
    } else if (move_by_key(display, key)) {
        return REQUEST_DRAW;
    } else {
        display->typing = key == '/';
        display->paused ^= key == 'p';
        display->output_is_large ^= key == 'o';
        fold_by_key(display, key);
        sort_by_key(display, key);
    }
    if (outline_arrange(display->outline) < 0)
        text_add(&display->message, "out of memory");
    return REQUEST_DRAW;
}
