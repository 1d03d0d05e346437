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
    size_t variety = input.length % 7;
    struct scan_settings settings = {.format = format,
                                     .take = variety == 1   ? TAKE_SUM
                                             : variety == 2 ? TAKE_LAST
                                                            : TAKE_UNSET,
                                     .decimal_mark = variety == 2 ? "comma" : NULL,
                                     .skip = variety == 3,
                                     .input_units.general = variety == 3 ? "us" : NULL,
                                     .strict = variety == 4};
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
