#include "symbols/short_name.h"

#include "base/text.h"

#include <string.h>

static void add_character(char *name, size_t *length, char character) {
    if (*length + 1 < SIGNATURE_PART_SIZE)
        name[(*length)++] = character;
    name[*length] = '\0';
}

/* `<a::Type<T> as b::Trait>::run::<U>` becomes `a::Type::run`. */
static void shorten_rust(char *name, const char *full) {
    size_t length = 0, own = strspn(full, "<"), depth = own;
    bool is_trait = false;
    *name = '\0';
    for (const char *at = full + own; *at; at++) {
        bool closes = *at == '>' && (at == full || at[-1] != '-');
        depth += (size_t)(*at == '<') - (size_t)(closes && depth);
        is_trait |= own && depth == own && strncmp(at, " as ", 4) == 0;
        if (closes && depth < own) {
            own = depth;
            is_trait = false;
        }
        if (*at == '<' && depth == own + 1 && !is_trait && length >= 2 && at[-1] == ':')
            name[length -= 2] = '\0';
        if (depth == own && !closes && !is_trait)
            add_character(name, &length, *at);
    }
}

/* The demangler puts tags such as [abi:cxx11] after a name, which a signature does not have. */
static size_t tag_length(const char *at) {
    return *at == '[' && strncmp(at, "[abi:", strlen("[abi:")) == 0 && strchr(at, ']') ? strcspn(at, "]") + 1 : 0;
}

/* clang calls the class of a lambda `$_0` if no other file can see it. */
static size_t lambda_class_length(const char *at) {
    size_t length = at[0] == '$' && at[1] == '_' ? 2 + strspn(at + 2, "0123456789") : 0;
    return length > 2 && strncmp(at + length, "::operator()", strlen("::operator()")) == 0 ? length : 0;
}

/* Without lines, lambdas are told apart by the numbers in their names, as in `{lambda()#2}` and `$_1`. */
static void number_lambdas(char *detail, const char *full) {
    size_t length = 0;
    for (const char *at = full; (at = strpbrk(at, "#$")); at++) {
        const char *number = at + 1 + (at[0] == '$' && at[1] == '_');
        for (size_t i = 0, digits = strspn(number, "0123456789"); i < digits; i++) {
            if (i == 0)
                add_character(detail, &length, length ? '.' : '#');
            add_character(detail, &length, number[i]);
        }
    }
}

static void shorten_cpp(struct signature *signature, const struct source_place *source) {
    struct text usual = {0};
    for (const char *at = source->function; *at;) {
        size_t lambda = lambda_class_length(at), dropped = lambda + tag_length(at), kept = 1 + strcspn(at + 1, "[$");
        if (lambda)
            text_add(&usual, "{lambda()#1}");
        else if (!dropped)
            text_add_bytes(&usual, at, kept);
        at += dropped ? dropped : kept;
    }
    text_add(&usual, source->language == LANGUAGE_CPP_SCOPES ? "()" : "");
    signature_parse(signature, text_string(&usual), source->function, source->line);
    text_finish(&usual);
    if (signature->is_ambiguous && !source->line)
        number_lambdas(signature->detail, source->function);
    if (source->language == LANGUAGE_CPP_SCOPES && !signature->is_ambiguous)
        signature->detail[0] = '\0';
    else if (!signature->detail[0])
        strcpy(signature->detail, "void");
}

void short_name_find(struct signature *signature, const struct source_place *source) {
    if (source->language == LANGUAGE_CPP || source->language == LANGUAGE_CPP_SCOPES) {
        shorten_cpp(signature, source);
        return;
    }
    snprintf(signature->name, sizeof signature->name, "%s", source->function);
    snprintf(signature->detail, sizeof signature->detail, "%s",
             source->language == LANGUAGE_RUST ? source->function : "");
    if (source->language == LANGUAGE_RUST)
        shorten_rust(signature->name, source->function);
}
