/* Functions' names, as compilers and demanglers write them, in each language. */
#include "fuzz.h"

#include "symbols/short_name.h"

#include <stdlib.h>

static void require_ended(const struct signature *signature) {
    REQUIRE(memchr(signature->name, '\0', sizeof signature->name));
    REQUIRE(memchr(signature->detail, '\0', sizeof signature->detail));
}

/* A first line, if there are two, is the function's __func__. */
void fuzz_names(struct span input) {
    char *plain = string_of(take_part(&input, '\n')), *pretty = input.length ? string_of(input) : NULL;
    struct signature signature;
    memset(&signature, 'x', sizeof signature);
    signature_parse(&signature, pretty ? pretty : plain, plain, 1);
    require_ended(&signature);
    for (enum language language = LANGUAGE_OTHER; language <= LANGUAGE_RUST; language++) {
        memset(signature.name, 'x', sizeof signature.name);
        short_name_find(&signature, &(struct source_place){.function = pretty ? pretty : plain, .language = language});
        require_ended(&signature);
    }
    free(plain);
    free(pretty);
}
