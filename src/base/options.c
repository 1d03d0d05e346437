/* The parser. It keeps no global state, unlike getopt, so that it can run inside a user's program. */
#include "base/options.h"

#include "base/suggest.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_VALUE_LIMIT = 8 };

struct option_parser {
    const struct option_group *groups;
    char *settings;
    const char *const *words;
    size_t next, count;
    text_list *operands;
    struct error *error;
};

/* By name, or by letter when `length` is 0. Sets `field` to where its value goes. */
static const struct option_spec *option_find(const struct option_parser *parser, const char *name, size_t length,
                                             void **field) {
    for (const struct option_group *group = parser->groups; group && group->title; group++)
        for (const struct option_spec *option = group->options; option->name; option++)
            if (length ? strncmp(option->name, name, length) == 0 && !option->name[length] : option->letter == *name) {
                *field = parser->settings + group->offset + option->offset;
                return option;
            }
    return NULL;
}

static int option_refuse_unknown(const struct option_parser *parser, const char *word) {
    char name[64];
    const char *start = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    struct suggestion suggestion = {.typed = name};
    for (const struct option_group *group = parser->groups; group && group->title; group++)
        for (const struct option_spec *option = group->options; option->name; option++)
            suggestion_offer(&suggestion, option->name);
    int length = (int)strcspn(word, "=");
    if (!suggestion.best)
        return error_set(parser->error, EINVAL, "unknown option %.*s", length, word);
    return error_set(parser->error, EINVAL, "unknown option %.*s; did you mean --%s?", length, word, suggestion.best);
}

static size_t option_values_needed(const struct option_spec *option) {
    if (!option->argument || option->argument[0] == '[')
        return 0;
    size_t count = 1;
    for (const char *at = option->argument; *at; at++)
        count += *at == ' ';
    return count < OPTION_VALUE_LIMIT ? count : OPTION_VALUE_LIMIT;
}

/* `attached` is the value that came in the option's own word, or NULL. */
static int option_apply(struct option_parser *parser, const struct option_spec *option, void *field,
                        const char *attached) {
    if (attached && !option->argument)
        return error_set(parser->error, EINVAL, "--%s takes no value", option->name);
    const char *values[OPTION_VALUE_LIMIT + 1] = {attached};
    for (size_t count = attached ? 1 : 0; count < option_values_needed(option); count++) {
        if (parser->next == parser->count)
            return error_set(parser->error, EINVAL, "--%s needs %s", option->name, option->argument);
        values[count] = parser->words[parser->next++];
    }
    if (option->set == option_set_position)
        *(size_t *)field = parser->operands->count;
    int status = option->set(field, values, parser->error);
    return status < 0 ? error_set(parser->error, -status, "--%s: %s", option->name, parser->error->message) : 0;
}

static int option_parse_long(struct option_parser *parser, const char *word) {
    const char *name = word + 2;
    size_t length = strcspn(name, "=");
    void *field;
    const struct option_spec *option = option_find(parser, name, length, &field);
    if (!option)
        return option_refuse_unknown(parser, word);
    return option_apply(parser, option, field, name[length] ? name + length + 1 : NULL);
}

static int option_parse_letters(struct option_parser *parser, const char *word) {
    void *field;
    /* Otherwise `-output x` would quietly write a file named "utput". */
    if (word[2] && option_find(parser, word + 1, strcspn(word + 1, "="), &field))
        return option_refuse_unknown(parser, word);
    for (const char *letter = word + 1; *letter; letter++) {
        const struct option_spec *option = option_find(parser, letter, 0, &field);
        if (!option)
            return option_refuse_unknown(parser, word);
        int status = option_apply(parser, option, field, option->argument && letter[1] ? letter + 1 : NULL);
        if (status < 0 || option->argument)
            return status;
    }
    return 0;
}

static int option_parse_words(struct option_parser *parser, bool stop_at_operand) {
    bool only_operands = false;
    int status = 0;
    while (status == 0 && parser->next < parser->count) {
        const char *word = parser->words[parser->next++];
        if (only_operands || word[0] != '-' || word[1] == '\0') {
            only_operands |= stop_at_operand;
            status = ARRAY_PUSH(parser->operands, word) ? 0 : error_no_memory(parser->error);
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else {
            status = word[1] == '-' ? option_parse_long(parser, word) : option_parse_letters(parser, word);
        }
    }
    return status;
}

int options_parse(const struct option_group *groups, void *settings, int argc, char **argv, bool stop_at_operand,
                  text_list *operands, struct error *error) {
    struct option_parser parser = {groups, settings, (const char *const *)argv, 1, (size_t)argc, operands, error};
    return option_parse_words(&parser, stop_at_operand);
}

int options_parse_text(const struct option_group *groups, void *settings, const char *string, struct pool *pool,
                       struct error *error) {
    text_list words = {0}, operands = {0};
    int status = words_split(string, pool, &words, error);
    struct option_parser parser = {groups, settings, words.items, 0, words.count, &operands, error};
    if (status == 0)
        status = option_parse_words(&parser, false);
    if (status == 0 && operands.count > 0)
        status = error_set(error, EINVAL, "'%s' is not an option; quote a value that holds spaces", operands.items[0]);
    free(words.items);
    free(operands.items);
    return status;
}

/* Copies one word without its quotes, and returns what follows it, or NULL if a quote stays open. */
static const char *word_unquote(const char *string, char **out) {
    char quote = 0;
    for (; *string && (quote || !strchr(" \t\r\n", *string)); string++) {
        if (*string == quote) {
            quote = 0;
        } else if (!quote && (*string == '\'' || *string == '"')) {
            quote = *string;
        } else if (*string == '\\' && string[1] && (!quote || (quote == '"' && strchr("$`\"\\\n", string[1])))) {
            if (*++string != '\n')
                *(*out)++ = *string;
        } else {
            *(*out)++ = *string;
        }
    }
    *(*out)++ = '\0';
    return quote ? NULL : string;
}

int words_split(const char *string, struct pool *pool, text_list *words, struct error *error) {
    char *out = pool_allocate(pool, strlen(string) + 1);
    if (!out)
        return error_no_memory(error);
    for (const char *rest = string; *(rest += strspn(rest, " \t\r\n"));) {
        if (strncmp(rest, "\\\n", 2) == 0) {
            rest += 2;
            continue;
        }
        if (!ARRAY_PUSH(words, out))
            return error_no_memory(error);
        if (!(rest = word_unquote(rest, &out)))
            return error_set(error, EINVAL, "a quote is not closed in: %s", string);
    }
    return 0;
}
