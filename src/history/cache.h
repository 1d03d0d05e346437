/*
 * What a history keeps between its runs. One folder has all for one way of building: the folder
 * COMMIT.built or the file COMMIT.failed once a build has ended, and a file for each comparison. The folder COMMIT is
 * there only while it is built or run.
 */
#ifndef STINT_HISTORY_CACHE_H
#define STINT_HISTORY_CACHE_H

#include "history/build.h"

struct cache {
    struct file_path folder;
    size_t existing_length; /* of the part of that path which was there before */
    uint64_t results_key;
    int lock;
};

struct cache_settings {
    const char *place;    /* NULL for the user's own folder of caches */
    bool is_fresh;        /* what is there is dropped */
    uint64_t options_key; /* of all options that bear on a result */
};

/* Refuses a folder that another history is using. Call cache_close whether or not this succeeds. */
int cache_open(struct cache *cache, const struct cache_settings *settings, const struct builder *builder,
               const char *command, struct error *error);
/* Leaves nothing if no commit has ever been built. */
void cache_close(struct cache *cache);

/* The commit's copy, or with a `suffix` a file beside it. */
struct file_path cache_path(const struct cache *cache, const struct commit *commit, const char *suffix);

/* Whether the span's rows and warnings were kept. A damaged file counts as none. */
bool cache_load(const struct cache *cache, struct history *history, struct history_span *span);
int cache_save(const struct cache *cache, const struct history *history, const struct history_span *span,
               struct error *error);

#endif
