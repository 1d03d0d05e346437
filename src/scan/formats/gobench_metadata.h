/* What the other lines of Go's benchmark format say of its results: `key: value` and `Unit NAME key=value`. */
#ifndef STINT_SCAN_FORMATS_GOBENCH_METADATA_H
#define STINT_SCAN_FORMATS_GOBENCH_METADATA_H

#include "scan/formats/formats.h"

/* All zeros is empty. */
struct go_metadata {
    ARRAY(struct go_setting) settings;
    bool has_results, has_changed, has_suspects;
    const struct label_set *labels;

    struct hash_set units;
    struct pool pool;
};

/* Each returns 0 or a negative errno. An empty value removes the key. */
int go_configure(struct scan_file *file, struct go_metadata *metadata, struct span key, struct span value);
/* `words` follow `Unit`. */
int go_declare_unit(struct scan_file *file, struct go_metadata *metadata, struct span words);

/*
 * Go runs a benchmark once before it prints its name, so what that prints looks like a setting. A key that comes
 * between a name and its result is a suspect, and the result proves it to be the benchmark's own.
 */
void go_suspect_key(struct scan_file *file, struct go_metadata *metadata, struct span key);
void go_settle_suspects(struct go_metadata *metadata, bool are_printed);

/*
 * Call it for each result. The labels are `pkg` and the keys that have differed between results. One that never does,
 * such as `commit`, would only keep the rows of two files from being compared.
 */
const struct label_set *go_labels(struct scan_file *file, struct go_metadata *metadata);
/* The same for a failure, which Go may print before its settings, and so is no proof that they differ. */
const struct label_set *go_present_labels(struct scan_file *file, const struct go_metadata *metadata);
/* `is_main` is for the first figure of a result that has no ns/op. */
const struct metric *go_metric(struct scan_file *file, struct go_metadata *metadata, const char *unit, bool is_main);

/* Goes back to the start of the file, still knowing the units and which keys differ. */
void go_metadata_rewind(struct go_metadata *metadata);
void go_metadata_free(struct go_metadata *metadata);

#endif
