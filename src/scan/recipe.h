/* A recipe: a small text file with a scan option on each line. */
#ifndef STINT_SCAN_RECIPE_H
#define STINT_SCAN_RECIPE_H

#include "scan/scan.h"

/* All zeros is an empty one. */
struct recipe {
    struct scan_settings settings;
    const char *summary;
    const char *recognise;      /* a regex for a line near the start of a file; only built-in recipes are tried */
    const char *recognise_name; /* a shell pattern for the name of a file, where that line may come late */
    struct pool pool;
};

/* The files of recipes/, ended by a NULL name. */
extern const struct builtin_recipe { const char *name, *text; } builtin_recipes[];

int recipe_parse(struct recipe *recipe, const char *name, struct span text, struct error *error);
int recipe_load(struct recipe *recipe, const char *path, struct error *error);
void recipe_free(struct recipe *recipe);

/* The recipe's settings, but for those that `given` sets. The result owns nothing. */
struct scan_settings recipe_under(const struct recipe *recipe, const struct scan_settings *given);

#endif
