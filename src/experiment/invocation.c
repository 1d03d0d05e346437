#include "experiment/invocation.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *keep(struct pool *pool, struct text *text) {
    const char *copy = text->failure ? NULL : pool_copy_text(pool, text_string(text), text->length);
    text_finish(text);
    return copy;
}

/* A copy that ends with NULL. */
static const char *const *keep_list(struct pool *pool, const text_list *list) {
    const char **copy = pool_allocate(pool, (list->count + 1) * sizeof *copy);
    for (size_t i = 0; copy && i < list->count; i++)
        copy[i] = list->items[i];
    return copy;
}

static bool add_kept(text_list *list, const char *text) {
    return text && ARRAY_PUSH(list, text);
}

/* Moves past {NAME} if it starts at `*at`. ${NAME} belongs to the shell. */
static bool take_placeholder(const struct grid *grid, const char *template, const char **at, size_t *parameter) {
    if ((*at > template && (*at)[-1] == '$') || !grid_find_placeholder(grid, *at, parameter))
        return false;
    *at = strchr(*at, '}') + 1;
    return true;
}

const char *substitute(const struct substitution *substitution, const char *template) {
    struct text out = {0};
    size_t parameter;
    for (const char *at = template; *at;)
        if (take_placeholder(substitution->grid, template, &at, &parameter))
            text_add(&out, grid_value(substitution->grid, substitution->cell, parameter));
        else
            text_add_char(&out, *at++);
    return keep(substitution->pool, &out);
}

/* What is open at a place in a shell command, innermost last: ' " ` or (. */
static char innermost(const struct text *open) {
    return *(open->length ? &open->bytes[open->length - 1] : "(");
}

/* Follows the quoting over the piece that starts at `at`, and returns its length. */
static size_t follow_quoting(struct text *open, const char *at) {
    char inside = innermost(open);
    if (open->length && *at == (inside == '(' ? ')' : inside)) {
        open->length--;
    } else if (inside == '\'') {
        return 1;
    } else if (*at == '\\' && at[1]) {
        return 2;
    } else if (*at == '$' && at[1] == '(') {
        text_add_char(open, '(');
        return 2;
    } else if (strchr(inside == '"' ? "`" : "`'\"(", *at)) {
        text_add_char(open, *at);
    }
    return 1;
}

#define PLAIN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,:/@%"

static bool is_plain_word(const char *value) {
    return *value && !value[strspn(value, PLAIN_CHARACTERS)];
}

const char *paste_words(const struct substitution *substitution, const char *template) {
    struct text out = {0};
    size_t parameter;
    for (const char *at = template; *at;) {
        const char *start = at;
        if (!take_placeholder(substitution->grid, template, &at, &parameter)) {
            text_add_char(&out, *at++);
            continue;
        }
        const char *value = grid_value(substitution->grid, substitution->cell, parameter);
        bool is_command = start == template && !*at, is_plain = !value[strspn(value, PLAIN_CHARACTERS "= ")];
        if (substitution->grid->parameters.items[parameter].pasted && (is_command || is_plain))
            text_add(&out, value);
        else
            text_add_bytes(&out, start, (size_t)(at - start));
    }
    return keep(substitution->pool, &out);
}

/* Other values than plain words travel in the environment, so that the shell never parses them. */
static const char *write_script(const struct substitution *substitution, const char *template, text_list *environment) {
    struct text script = {0}, open = {0};
    size_t parameter;
    bool fine = true;
    for (const char *at = template; *at;) {
        if (!take_placeholder(substitution->grid, template, &at, &parameter)) {
            size_t length = follow_quoting(&open, at);
            text_add_bytes(&script, at, length);
            at += length;
            continue;
        }
        const char *value = grid_value(substitution->grid, substitution->cell, parameter);
        if (is_plain_word(value)) {
            text_add(&script, value);
            continue;
        }
        char inside = innermost(&open);
        text_printf(&script,
                    inside == '"'    ? "${STINT_PARAM_%zu}"
                    : inside == '\'' ? "'\"${STINT_PARAM_%zu}\"'"
                                     : "\"${STINT_PARAM_%zu}\"",
                    parameter);
        struct text entry = {0};
        text_printf(&entry, "STINT_PARAM_%zu=%s", parameter, value);
        fine = add_kept(environment, keep(substitution->pool, &entry)) && fine;
    }
    const char *kept = keep(substitution->pool, &script);
    return text_finish(&open) == 0 && fine ? kept : NULL;
}

static bool is_in_path(const char *name) {
    struct text candidate = {0};
    bool found = false;
    for (const char *folder = getenv("PATH"); folder && *folder && !found; folder += strspn(folder, ":")) {
        size_t length = strcspn(folder, ":");
        text_clear(&candidate);
        text_printf(&candidate, "%.*s/%s", (int)length, folder, name);
        found = access(text_string(&candidate), X_OK) == 0;
        folder += length;
    }
    text_finish(&candidate);
    return found;
}

const char *invocation_program(const struct substitution *substitution, const char *template) {
    text_list words = {0};
    struct error ignored;
    const char *program = NULL;
    if (words_split(template, substitution->pool, &words, &ignored) == 0 && words.count)
        program = substitute(substitution, words.items[0]);
    free(words.items);
    return program;
}

bool invocation_needs_shell(const struct substitution *substitution, const char *template) {
    size_t parameter;
    for (const char *at = template; *at;)
        if (!take_placeholder(substitution->grid, template, &at, &parameter) && strchr("|&;<>()$`\\*?[#~{\n", *at++))
            return true;
    const char *program = invocation_program(substitution, template);
    /* An assignment, a keyword or a built-in command is no file. */
    return !program || strchr(program, '=') || !(strchr(program, '/') || is_in_path(program));
}

static int make_arguments(text_list *arguments, text_list *environment, const struct substitution *substitution,
                          const char *template, const char *shell, struct error *error) {
    int status = words_split(shell ? shell : template, substitution->pool, arguments, error);
    if (status < 0)
        return status;
    if (arguments->count == 0)
        return error_set(error, EINVAL, "the %s is empty", shell ? "shell's name" : "command");
    if (shell)
        return add_kept(arguments, "-c") && add_kept(arguments, write_script(substitution, template, environment))
                   ? 0
                   : error_no_memory(error);
    for (size_t i = 0; i < arguments->count; i++)
        if (!(arguments->items[i] = substitute(substitution, arguments->items[i])))
            return error_no_memory(error);
    return 0;
}

int invocation_make(struct invocation *invocation, const struct substitution *substitution, const char *template,
                    const char *shell, const text_list *environment, struct error *error) {
    text_list arguments = {0}, entries = {0};
    int status = make_arguments(&arguments, &entries, substitution, template, shell, error);
    for (size_t i = 0; i < environment->count && status == 0; i++)
        if (!add_kept(&entries, substitute(substitution, environment->items[i])))
            status = error_no_memory(error);
    invocation->arguments = keep_list(substitution->pool, &arguments);
    invocation->environment = keep_list(substitution->pool, &entries);
    invocation->given_variables = entries.count;
    if (status == 0 && (!invocation->arguments || !invocation->environment))
        status = error_no_memory(error);
    free(arguments.items);
    free(entries.items);
    return status;
}

static bool add_all(text_list *list, const char *const *entries) {
    while (*entries && add_kept(list, *entries))
        entries++;
    return !*entries;
}

static int extend(const char *const **list, const char *const *entries, struct pool *pool) {
    text_list all = {0};
    *list = add_all(&all, *list) && add_all(&all, entries) ? keep_list(pool, &all) : NULL;
    free(all.items);
    return *list ? 0 : -ENOMEM;
}

int invocation_add_arguments(struct invocation *invocation, const char *const *entries, struct pool *pool) {
    return extend(&invocation->arguments, entries, pool);
}

int invocation_add_environment(struct invocation *invocation, const char *const *entries, struct pool *pool) {
    return extend(&invocation->environment, entries, pool);
}

static void write_word(struct text *out, const char *word, bool may_assign) {
    if (*word && !word[strspn(word, may_assign ? PLAIN_CHARACTERS : PLAIN_CHARACTERS "=")]) {
        text_add(out, word);
        return;
    }
    text_add_char(out, '\'');
    for (; *word; word++)
        text_add_bytes(out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_add_char(out, '\'');
}

void invocation_write(struct text *out, const struct invocation *invocation) {
    text_add(out, invocation->given_variables ? "env " : "");
    for (size_t i = 0; i < invocation->given_variables; i++) {
        write_word(out, invocation->environment[i], false);
        text_add_char(out, ' ');
    }
    for (const char *const *word = invocation->arguments; *word; word++) {
        text_add(out, word == invocation->arguments ? "" : " ");
        write_word(out, *word, word == invocation->arguments);
    }
}

static bool lists_equal(const char *const *left, const char *const *right) {
    if (!left || !right)
        return left == right;
    for (; *left && *right; left++, right++)
        if (strcmp(*left, *right) != 0)
            return false;
    return !*left && !*right;
}

bool invocation_equals(const struct invocation *left, const struct invocation *right) {
    return lists_equal(left->arguments, right->arguments) && lists_equal(left->environment, right->environment);
}
