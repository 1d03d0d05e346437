/* The distinct names of a tree, numbered, for viewers that add a name up wherever it is called. */
#ifndef STINT_EXPORT_FRAMES_H
#define STINT_EXPORT_FRAMES_H

#include "export/subject.h"

struct frames {
    struct profile names; /* its paths are the frames: printable, and with their first positions */
    size_t *of_branch;    /* by branch.index; roots have none */
};

/* Returns 0 or -ENOMEM. Call frames_free either way. */
int frames_build(struct frames *frames, const struct subject *subject);
void frames_free(struct frames *frames);

#endif
