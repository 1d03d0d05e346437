#include "base/progress.h"

#include "base/text.h"
#include "os/clock.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PROGRESS_BAR_WIDTH = 24 };

static const double progress_delay = 0.5, progress_interval = 0.1;

static double progress_now(void) {
    return (double)clock_read_ns(CLOCK_MONOTONIC) / 1e9;
}

void progress_start(struct progress *progress) {
    const char *terminal = getenv("TERM");
    double now = progress_now();
    *progress = (struct progress){
        .enabled = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
        .started = now,
        .next_draw = now + progress_delay,
    };
}

static void progress_add_bar(struct text *line, double fraction, double elapsed) {
    size_t filled = (size_t)(fraction * PROGRESS_BAR_WIDTH);
    text_add_char(line, '[');
    text_repeat(line, "#", filled);
    text_repeat(line, "-", PROGRESS_BAR_WIDTH - filled);
    text_printf(line, "] %3d%%  ", (int)(fraction * 100));
    if (fraction > 0)
        text_printf(line, "%.0f s left  ", elapsed * (1 - fraction) / fraction);
}

void progress_update(struct progress *progress, const char *title, uint64_t done, uint64_t total) {
    if (!progress->enabled)
        return;
    double now = progress_now();
    if (now < progress->next_draw)
        return;
    progress->next_draw = now + progress_interval;
    progress->shown = true;

    /* Wrapping is off while the line is drawn, so the terminal cuts a long title and one erasure wipes it all. */
    struct text line = {.stream = stderr};
    text_add(&line, "\r\033[K\033[?7l");
    if (total)
        progress_add_bar(&line, done < total ? (double)done / (double)total : 1, now - progress->started);
    else
        text_printf(&line, "%.0f s  ", now - progress->started);
    text_add_printable(&line, title);
    text_add(&line, "\033[?7h");
    text_finish(&line);
}

void progress_clear(struct progress *progress) {
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
