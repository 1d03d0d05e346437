/* Operands to files: a file, `-`, a folder, or a template such as `logs/{node}/run[-{threads=1}].log`. */
#ifndef STINT_SCAN_INPUT_TEMPLATE_H
#define STINT_SCAN_INPUT_TEMPLATE_H

#include "profile/profile.h"

struct listed_file {
    const char *path;           /* "-" is standard input */
    const struct label *labels; /* from a template, in the order of its placeholders */
    size_t label_count;
    bool from_folder; /* the user did not pick it, so it may be no log at all */
};

/* All zeros is an empty list. It owns all of its text. */
struct file_list {
    ARRAY(struct listed_file) files;
    ARRAY(struct label) listed_values; /* from each `{key:a,b}`, in order */
    struct pool pool;
};

/* Adds an operand's files, by their labels' listed or natural order and then by path. Finding none is an error. */
int file_list_add(struct file_list *list, const char *operand, struct error *error);

/* Tells the profile the order of the listed values. Returns 0 or -ENOMEM. */
int file_list_order_labels(const struct file_list *list, struct profile *profile);

void file_list_free(struct file_list *list);

#endif
