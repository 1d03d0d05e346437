#include "record/line.h"

#include "os/file_io.h"
#include "record/recorder.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An escape makes four bytes of one. */
enum { LINE_PIECE = 64, LINE_SPARE = 4 * LINE_PIECE + 512 };

void standard_error_note(void) {
    STORE(recorder->standard_error, descriptor_identity(STDERR_FILENO));
}

/* glibc's freopen leaves the stream buffered. */
static bool stream_was_reopened(void) {
#ifdef __GLIBC__
    enum { UNBUFFERED = 2 };
    return fileno(stderr) == STDERR_FILENO && !(stderr->_flags & UNBUFFERED);
#else
    return false;
#endif
}

/* The kernel does not say whether another file came by dup2 or by accident, so it must look like a log, which /dev/null
 * does not. */
bool standard_error_is_kept(void) {
    uint64_t file = descriptor_identity(STDERR_FILENO);
    if (!file || file == LOAD(recorder->standard_error))
        return file != 0;
    struct stat status;
    if (fstat(STDERR_FILENO, &status) != 0 || (S_ISCHR(status.st_mode) && !isatty(STDERR_FILENO)))
        return false;
    return file == descriptor_identity(STDOUT_FILENO) || fcntl(STDERR_FILENO, F_GETFL) & O_APPEND ||
           stream_was_reopened();
}

/* Past the stream if it can, because a stream allocates its buffer, and whoever holds its lock may be in malloc. */
static void line_flush(struct line *line) {
    size_t length = line->text.length;
    text_clear(&line->text);
    if (line->stream == stderr && !standard_error_is_kept())
        return;
    int descriptor = fileno(line->stream);
    if (descriptor < 0) {
        fwrite(line->bytes, 1, length, line->stream);
        fflush(line->stream);
        return;
    }
    if (ftrylockfile(line->stream) == 0) {
        fflush(line->stream);
        funlockfile(line->stream);
    }
    descriptor_write_all(descriptor, line->bytes, length);
}

void line_begin(struct line *line, FILE *stream) {
    line->text = (struct text){.bytes = line->bytes, .capacity = sizeof line->bytes};
    line->stream = stream;
}

void line_add_printable(struct line *line, const char *string) {
    do {
        char piece[LINE_PIECE + 4] = "";
        size_t length = strnlen(string, LINE_PIECE);
        while (length < sizeof piece - 1 && (string[length] & 0xc0) == 0x80) /* the rest of a character */
            length++;
        text_add_printable(&line->text, memcpy(piece, string, length));
        string += length;
        if (line->text.length + LINE_SPARE > sizeof line->bytes)
            line_flush(line);
    } while (*string);
}

void line_end(struct line *line) {
    text_add_char(&line->text, '\n');
    line_flush(line);
}

static void line_tell(const char *opening, const char *cause, const char *consequence) {
    GUARDED_IO;
    struct line line;
    line_begin(&line, stderr);
    text_add(&line.text, opening);
    line_add_printable(&line, cause);
    text_add(&line.text, "; ");
    line_add_printable(&line, consequence);
    line_end(&line);
}

void line_complain(const char *cause, const char *consequence) {
    line_tell("stint: ", cause, consequence);
}

void line_warn(const char *cause, const char *consequence) {
    line_tell("stint: warning: ", cause, consequence);
}
