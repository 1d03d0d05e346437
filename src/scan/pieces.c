#include "scan/pieces.h"

#include "os/unnamed_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The numbers have one width, so that a shell lists the pieces in order. */
enum { SECTION_LIMIT = 999999, NAME_LENGTH = 120 };

static int make_folders(const char *folder, struct error *error) {
    char *path = strdup(folder);
    if (!path)
        return error_no_memory(error);
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777); /* if this one was needed and fails, the last one says why */
        *slash = '/';
    }
    free(path);
    return mkdir(folder, 0777) == 0 || errno == EEXIST ? 0 : error_system(error, errno, "cannot make '%s'", folder);
}

/* Keeps letters of any script, but nothing that a path, a shell or a terminal gives a meaning to. */
static void add_safe_name(struct text *path, struct span name) {
    for (size_t at = 0, size; at < name.length && at < NAME_LENGTH; at += size ? size : 1) {
        uint32_t code_point;
        char first = name.bytes[at];
        size = utf8_decode(name.bytes + at, name.length - at, &code_point);
        bool repeats_dot = first == '.' && (at + 1 == name.length || name.bytes[at + 1] == '.');
        bool plain = is_letter(first) || is_digit(first) || (first && strchr(".-+=,@", first) && !repeats_dot);
        if (plain || (size > 1 && code_point > 0xa0))
            text_add_bytes(path, name.bytes + at, size);
        else
            text_add_char(path, '_');
    }
}

static int write_failure(const struct pieces *pieces, struct error *error) {
    return error_system(error, errno, "cannot write %s", pieces->paths->bytes + pieces->last_path);
}

/* The path is not ours, so it leaves the list of those to remove. */
static int naming_failure(struct pieces *pieces, struct error *error) {
    int status = errno == EEXIST ? error_set(error, EEXIST, "%s exists already; give --into a new folder",
                                             pieces->paths->bytes + pieces->last_path)
                                 : write_failure(pieces, error);
    pieces->paths->length = pieces->last_path;
    return status;
}

static int close_piece(struct pieces *pieces, bool is_whole, struct error *error) {
    if (pieces->descriptor < 0)
        return 0;
    const char *path = pieces->paths->bytes + pieces->last_path;
    int status = pieces->unnamed && (!is_whole || unnamed_file_link(pieces->descriptor, path) < 0)
                     ? naming_failure(pieces, error)
                     : 0;
    if (close(pieces->descriptor) != 0 && status == 0)
        status = write_failure(pieces, error);
    pieces->descriptor = -1;
    return status;
}

/* A piece has no name until it is whole, so a kill leaves no part of one. NFS, for one, cannot do that. */
static int create_piece(struct pieces *pieces, const char *path) {
    int descriptor = unnamed_file_open(pieces->folder, 0666);
    pieces->unnamed = descriptor >= 0;
    /* Like a link, O_EXCL refuses a symbolic link too. */
    return pieces->unnamed ? descriptor : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static int open_piece(struct pieces *pieces, struct span name, struct error *error) {
    int status = pieces->descriptor < 0 ? make_folders(pieces->folder, error) : close_piece(pieces, true, error);
    if (status < 0)
        return status;
    struct text *paths = pieces->paths;
    pieces->last_path = paths->length;
    text_printf(paths, "%s%s%06u%s", pieces->folder, span_ends(span_of(pieces->folder), "/") ? "" : "/",
                pieces->sections, name.length ? "-" : "");
    add_safe_name(paths, name);
    text_add_bytes(paths, ".log", sizeof ".log");
    if (paths->failure) {
        paths->length = pieces->last_path;
        return error_no_memory(error);
    }
    pieces->descriptor = create_piece(pieces, paths->bytes + pieces->last_path);
    return pieces->descriptor < 0 ? naming_failure(pieces, error) : 0;
}

int pieces_start_section(struct pieces *pieces, struct span name, struct error *error) {
    if (pieces->sections++ == SECTION_LIMIT)
        return error_set(error, E2BIG, "there are more than %d sections; give a narrower --section", SECTION_LIMIT);
    return open_piece(pieces, name, error);
}

int pieces_write(struct pieces *pieces, struct span bytes, struct error *error) {
    int status = bytes.length && pieces->descriptor < 0 ? open_piece(pieces, span_of("preamble"), error) : 0;
    while (status == 0 && bytes.length) {
        ssize_t length = TEMP_FAILURE_RETRY(write(pieces->descriptor, bytes.bytes, bytes.length));
        if (length < 0)
            return write_failure(pieces, error);
        bytes = span_from(bytes, (size_t)length);
    }
    return status;
}

int pieces_finish(struct pieces *pieces, int status, struct error *error) {
    struct error later;
    int closed = close_piece(pieces, status == 0, status < 0 ? &later : error);
    if (status == 0 && closed == 0)
        return 0;
    for (size_t at = 0; at < pieces->paths->length; at += strlen(pieces->paths->bytes + at) + 1)
        unlink(pieces->paths->bytes + at);
    text_clear(pieces->paths);
    return status < 0 ? status : closed;
}
