#include "render/terminal.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

static int terminal_libc_width(int32_t code_point) {
    locale_t before = locale_use_utf8();
    int width = wcwidth((wchar_t)code_point);
    uselocale(before);
    return width < 0 ? 1 : width;
}

static const char *terminal_variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

struct terminal terminal_of(FILE *stream, character_width *width) {
    struct terminal terminal = {.utf8 = locale_wants_utf8(), .width = width ? width : terminal_libc_width};
    if (!stream || !isatty(fileno(stream)))
        return terminal;
    const char *kind = terminal_variable("TERM"), *columns = terminal_variable("COLUMNS");
    terminal.interactive = true;
    terminal.colour = !terminal_variable("NO_COLOR") && !(kind && strcmp(kind, "dumb") == 0);
    terminal.columns = columns ? strtoul(columns, NULL, 10) : 0;
    struct winsize size;
    if (terminal.columns == 0 && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0)
        terminal.columns = size.ws_col;
    return terminal;
}

/* Takes characters while they fit in `limit`. Returns their bytes, and their columns in `*used`. */
static size_t terminal_take(const struct terminal *terminal, const char *bytes, size_t length, size_t limit,
                            size_t *used) {
    size_t taken = 0, columns = 0;
    while (taken < length) {
        uint32_t code_point;
        size_t size = (unsigned char)bytes[taken] < 0x80 ? 1 : utf8_decode(bytes + taken, length - taken, &code_point);
        size_t width = size > 1 ? (size_t)terminal->width((int32_t)code_point) : 1;
        if (width > limit - columns)
            break;
        columns += width;
        taken += size ? size : 1;
    }
    *used = columns;
    return taken;
}

size_t terminal_measure(const struct terminal *terminal, const char *bytes, size_t length) {
    size_t columns;
    terminal_take(terminal, bytes, length, SIZE_MAX, &columns);
    return columns;
}

size_t terminal_fit(const struct terminal *terminal, const char *bytes, size_t length, size_t columns) {
    return terminal_take(terminal, bytes, length, columns, &columns);
}
