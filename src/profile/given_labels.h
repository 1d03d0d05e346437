/* --set-label, which every command that measures has. */
#ifndef STINT_PROFILE_GIVEN_LABELS_H
#define STINT_PROFILE_GIVEN_LABELS_H

#include "base/options.h"
#include "profile/profile.h"

enum { GIVEN_LABEL_LIMIT = 32, GIVEN_KEY_SIZE = 64 };

/* All zeros is none. It points into the options' own text. */
struct given_labels {
    size_t count;
    struct given_label {
        char key[GIVEN_KEY_SIZE];
        const char *value;
    } items[GIVEN_LABEL_LIMIT];
};

int given_labels_add(void *labels, const char *const *values, struct error *error);

/* An entry of an option table, for the struct given_labels at `offset`. */
#define GIVEN_LABELS_OPTION(offset)                                     \
    {                                                                   \
        "set-label", 0, "KEY=VALUE", given_labels_add, offset,          \
            "a label on all results, such as a commit; may be repeated" \
    }

/*
 * Puts them on every series, participant and run. A label that the profile has under such a key becomes `label.KEY`,
 * so that no rows are pooled. Call it once for each profile.
 */
int given_labels_apply(const struct given_labels *labels, struct profile *profile, struct error *error);

#endif
