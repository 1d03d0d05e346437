/* Which functions the user has asked for. For one thread at a time. */
#ifndef STINT_TAPS_CALLS_CHOICE_H
#define STINT_TAPS_CALLS_CHOICE_H

#include <stdbool.h>

/* False if the user has asked for none. */
bool choice_start(void);
/* Whether choice_title needs a large stack for the symbol. */
bool choice_is_mangled(const char *symbol);
/* The function's name for its zone, which holds until the next call. NULL unless that or the symbol matches. */
const char *choice_title(const char *symbol);

/* Whether the text is one of the words, which have spaces between them. A word may end with * for any rest. */
bool words_have(const char *words, const char *text);

#endif
