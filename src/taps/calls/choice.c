#include "taps/calls/choice.h"

#include "base/demangle.h"
#include "taps/calls/matcher.h"
#include "taps/calls/variables.h"

#include <stdlib.h>
#include <string.h>

static struct matcher wanted;

static struct title {
    char text[4096];
    size_t length;
} title;

bool choice_start(void) {
    const char *pattern = getenv(CALLS_VARIABLE);
    return pattern && *pattern && matcher_compile(&wanted, pattern);
}

bool choice_is_mangled(const char *symbol) {
    return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

static void add_to_title(const char *piece, size_t length, void *unused) {
    (void)unused;
    size_t room = sizeof title.text - 1 - title.length, taken = length < room ? length : room;
    memcpy(title.text + title.length, piece, taken);
    title.text[title.length += taken] = '\0';
}

/* These demanglers do not allocate. Rust's older names look like those of C++. */
static const char *demangle(const char *symbol) {
    title.length = 0;
    if (rust_demangle_callback(symbol, 0, add_to_title, NULL))
        return title.text;
    title.length = 0;
    return cplus_demangle_v3_callback(symbol, DEMANGLE_PARAMETERS, add_to_title, NULL) ? title.text : symbol;
}

const char *choice_title(const char *symbol) {
    const char *shown = choice_is_mangled(symbol) ? demangle(symbol) : symbol;
    return matcher_finds(&wanted, shown) || (shown != symbol && matcher_finds(&wanted, symbol)) ? shown : NULL;
}

bool words_have(const char *words, const char *text) {
    for (size_t length = 0; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        bool is_prefix = words[length - 1] == '*';
        if (strncmp(words, text, length - is_prefix) == 0 && (is_prefix || !text[length]))
            return true;
    }
    return false;
}
