/* Options as tables, which give the parser, the help, the man pages and the completions. */
#ifndef STINT_BASE_OPTIONS_H
#define STINT_BASE_OPTIONS_H

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

typedef ARRAY(const char *) text_list;

/* Stores an option's values, one for each word of its `argument`, in `field`. A message need not name the option. */
typedef int option_setter(void *field, const char *const *values, struct error *error);

int option_set_flag(void *field, const char *const *values, struct error *error);     /* bool */
int option_set_text(void *field, const char *const *values, struct error *error);     /* const char * */
int option_add_text(void *field, const char *const *values, struct error *error);     /* text_list */
int option_set_count(void *field, const char *const *values, struct error *error);    /* uint64_t */
int option_set_number(void *field, const char *const *values, struct error *error);   /* double */
int option_set_fraction(void *field, const char *const *values, struct error *error); /* double, from 2% or 0.02 */
int option_set_duration(void *field, const char *const *values, struct error *error); /* double ns, from 60s or 60 */
/* size_t: one more than the number of operands before it, for a flag that divides them as in `A B --vs C` */
int option_set_position(void *field, const char *const *values, struct error *error);

/* For a setter: the index of `value` among `choices`, which are "a|b|c", or a failure that lists them. */
int option_choose(const char *value, const char *choices, struct error *error);

struct option_spec {
    const char *name; /* without dashes; NULL ends a table */
    char letter;      /* 0 for none */
    /* NULL for a flag; "FILE"; "a|b|c" for choices; "NAME MIN MAX" for several values; "[=hot]" gives NULL if absent */
    const char *argument;
    option_setter *set;
    size_t offset; /* of the field, within the group's settings */
    const char *help;
};

struct option_group {
    const char *title; /* NULL ends a list */
    const struct option_spec *options;
    size_t offset; /* of the group's settings, within the whole */
};

/*
 * Applies a command line, from argv[1] on, by GNU's rules but without abbreviations. Operands are added to `operands`,
 * which points into `argv`; with `stop_at_operand`, all that follows the first one is an operand too.
 */
int options_parse(const struct option_group *groups, void *settings, int argc, char **argv, bool stop_at_operand,
                  text_list *operands, struct error *error);

/* Applies options from one string, quoted as in a shell. Values live in `pool`. */
int options_parse_text(const struct option_group *groups, void *settings, const char *string, struct pool *pool,
                       struct error *error);

/* Splits `string` into words as a shell does, with no expansion. The words live in `pool`. */
int words_split(const char *string, struct pool *pool, text_list *words, struct error *error);

/* `common` is NULL, or the names of the options that come first, and then NULL. */
void options_describe(const struct option_group *groups, const char *const *common, struct text *help);

/* Fills lines with paragraphs of words, given the column that the text has reached. */
void help_wrap(struct text *help, const char *words, size_t column, size_t indent);

#endif
