#include "export/frames.h"

#include <errno.h>
#include <stdlib.h>

int frames_build(struct frames *frames, const struct subject *subject) {
    *frames = (struct frames){.of_branch = calloc(subject->branches.count + 1, sizeof *frames->of_branch)};
    struct text name = {0}, printable = {0};
    int status = frames->of_branch ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < subject->branches.count; i++) {
        const struct path *path = subject->branches.items[i]->path;
        if (!path)
            continue;
        text_clear(&name);
        text_clear(&printable);
        path_write_element(&name, path);
        text_add_printable(&printable, text_string(&name));
        const struct path *frame = profile_path(&frames->names, NULL, text_string(&printable), NULL);
        status = profile_set_position(&frames->names, frame, path->position);
        frames->of_branch[i] = frame ? frame->index : 0;
    }
    return text_finish(&name) | text_finish(&printable) ? -ENOMEM : status;
}

void frames_free(struct frames *frames) {
    profile_free(&frames->names);
    free(frames->of_branch);
}
