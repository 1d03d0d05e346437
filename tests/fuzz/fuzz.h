/* What the fuzz targets share. */
#ifndef STINT_TESTS_FUZZ_H
#define STINT_TESTS_FUZZ_H

#include "profile/profile.h"
#include "scan/span.h"

/* Ends the program, with the condition's text, unless it holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *what);

typedef void fuzz_target(struct span input);
fuzz_target fuzz_arena, fuzz_formula, fuzz_json, fuzz_names, fuzz_options, fuzz_profile, fuzz_protocol, fuzz_recipe,
    fuzz_regex, fuzz_template, fuzz_unwind, fuzz_value;
/* `format` is NULL to have it recognised. */
void fuzz_scan(struct span input, const char *format);

/* Whatever made it, a profile can be shown, and can be saved and read again. `variety` picks the view. */
void require_usable(const struct profile *profile, size_t variety);

/* A copy that ends with NUL, to be freed. */
char *string_of(struct span span);
/* Takes what lies before the first `separator`, or everything. */
struct span take_part(struct span *rest, char separator);

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
