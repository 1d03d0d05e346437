#include "top/relay.h"

#include "os/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum { RELAY_PIECE = 4096, MOST_LEFT_AT_THE_END = 1 << 20 };

/* The real terminal echoes, and turns the ends of lines. */
static bool make_transparent(const struct relay *relay) {
    struct termios modes;
    struct winsize size;
    if (tcgetattr(relay->theirs, &modes) != 0 || ioctl(relay->terminal, TIOCGWINSZ, &size) != 0)
        return false;
    modes.c_oflag &= ~(tcflag_t)OPOST;
    modes.c_lflag &= ~(tcflag_t)ECHO;
    return tcsetattr(relay->theirs, TCSANOW, &modes) == 0 && ioctl(relay->theirs, TIOCSWINSZ, &size) == 0;
}

int relay_open(struct relay *relay, int terminal, struct process_spec *spec, struct error *error) {
    *relay = (struct relay){.theirs = -1, .terminal = terminal, .takes_input = isatty(STDIN_FILENO)};
    relay->ours = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    const char *name = relay->ours >= 0 && unlockpt(relay->ours) == 0 ? ptsname(relay->ours) : NULL;
    relay->theirs = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    if (relay->theirs < 0 || !make_transparent(relay))
        return error_system(error, errno, "cannot make a pseudo-terminal for the program");
    relay->held = tmpfile();
    if (!relay->held || fcntl(fileno(relay->held), F_SETFD, FD_CLOEXEC) != 0)
        return error_system(error, errno, "cannot make a file for the program's output");
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (isatty(stream))
            spec->descriptors[spec->descriptor_count++] = (struct process_descriptor){relay->theirs, stream};
    return 0;
}

bool relay_take_output(struct relay *relay) {
    if (relay->tail_length > RELAY_TAIL_SIZE - RELAY_PIECE) {
        memmove(relay->tail, relay->tail + relay->tail_length - RELAY_TAIL_SIZE / 2, RELAY_TAIL_SIZE / 2);
        relay->tail_length = RELAY_TAIL_SIZE / 2;
    }
    char *piece = relay->tail + relay->tail_length;
    ssize_t length = read(relay->ours, piece, RELAY_PIECE);
    if (length <= 0)
        return false;
    relay->tail_length += (size_t)length;
    relay->unheld = descriptor_write_all(relay->held ? fileno(relay->held) : relay->terminal, piece, (size_t)length);
    return true;
}

void relay_release(struct relay *relay) {
    if (!relay->held)
        return;
    char piece[RELAY_PIECE];
    ssize_t length;
    for (off_t at = 0; (length = pread(fileno(relay->held), piece, sizeof piece, at)) > 0; at += length)
        descriptor_write_all(relay->terminal, piece, (size_t)length);
    descriptor_write_all(relay->terminal, relay->tail + relay->tail_length - relay->unheld, relay->unheld);
    fclose(relay->held);
    relay->held = NULL;
}

void relay_give_input(struct relay *relay) {
    char typed[RELAY_PIECE];
    ssize_t length = read(STDIN_FILENO, typed, sizeof typed - 1);
    struct termios modes;
    relay->takes_input = length >= 0 && isatty(STDIN_FILENO) && tcgetattr(relay->theirs, &modes) == 0;
    if (!relay->takes_input)
        return;
    /* Only the end-of-file key ends a read before the end of a line. */
    if (length == 0 || typed[length - 1] != '\n')
        typed[length++] = (char)modes.c_cc[VEOF];
    descriptor_write_all(relay->ours, typed, (size_t)length);
}

void relay_close(struct relay *relay) {
    relay_release(relay);
    /* Something that the program left behind may write for ever. */
    for (size_t pieces = 0; pieces < MOST_LEFT_AT_THE_END / RELAY_PIECE && relay_take_output(relay);)
        pieces++;
    if (relay->ours >= 0)
        close(relay->ours);
    if (relay->theirs >= 0)
        close(relay->theirs);
}
