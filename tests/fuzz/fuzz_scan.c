/* Logs, and the recipes that say how to read them. */
#include "fuzz.h"

#include "scan/recipe.h"

static void scan_log(struct span log, struct scan_settings settings) {
    struct profile profile = {0};
    struct error error = {""};
    settings.jobs = 1;
    int status = scan_stream(&profile, &settings, &(struct scan_stream){.name = "log", .memory = log}, &error);
    REQUIRE(status == 0 || error.message[0]);
    if (status == 0)
        require_usable(&profile, log.length);
    profile_free(&profile);
}

/* The length picks the settings, so that any log is a seed as it is. */
void fuzz_scan(struct span input, const char *format) {
    static const struct scan_settings varieties[] = {{0},
                                                     {0},
                                                     {.take = TAKE_SUM},
                                                     {.take = TAKE_LAST, .decimal_mark = "comma"},
                                                     {.skip = 1, .input_unit = "us"},
                                                     {0},
                                                     {.strict = true}};
    struct scan_settings settings = varieties[input.length % COUNT_OF(varieties)];
    settings.format = format;
    scan_log(input, settings);
}

/* A recipe, a form feed, and a log. */
void fuzz_recipe(struct span input) {
    struct recipe recipe = {0};
    struct error error = {""};
    int status = recipe_parse(&recipe, "recipe", take_part(&input, '\f'), &error);
    REQUIRE(status == 0 || error.message[0]);
    bool names_file = recipe.settings.format && strpbrk(recipe.settings.format, "/.");
    if (status == 0 && !names_file)
        scan_log(input, recipe.settings);
    recipe_free(&recipe);
}
