/* The files that a split writes: numbered, safely named, and never in place of another. */
#ifndef STINT_SCAN_PIECES_H
#define STINT_SCAN_PIECES_H

#include "base/text.h"
#include "scan/span.h"

struct pieces {
    const char *folder;
    struct text *paths; /* of those made so far, each with a final NUL */
    size_t last_path;   /* an offset in `paths` */
    unsigned sections;
    int descriptor; /* -1 before the first piece */
    bool unnamed;   /* the open piece has yet to get its path */
};

/* Bytes written before the first section make the preamble. */
int pieces_write(struct pieces *pieces, struct span bytes, struct error *error);
int pieces_start_section(struct pieces *pieces, struct span name, struct error *error);

/* Closes the last piece. If that fails or `status` is negative, removes them all. Returns the first failure. */
int pieces_finish(struct pieces *pieces, int status, struct error *error);

#endif
