#include "base/signature.h"

#include <stdio.h>
#include <string.h>

static void part_add(char part[SIGNATURE_PART_SIZE], const char *separator, const char *from, const char *to) {
    size_t used = strlen(part);
    if (from < to)
        snprintf(part + used, SIGNATURE_PART_SIZE - used, "%s%.*s", used ? separator : "", (int)(to - from), from);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Passes over one character, or over a literal such as ';'. A file's name may hold a lone quote. */
static const char *past_token(const char *at) {
    if (*at != '"' && (*at != '\'' || !at[1] || (at[1] != '\\' && at[2] != '\'')))
        return at + (*at != '\0');
    const char *end = at + 1;
    while (*end && *end != *at)
        end += 1 + (*end == '\\' && end[1]);
    return *end ? end + 1 : at + 1;
}

/* Passes over what the bracket at `at` encloses. Between parentheses, < and > may be operators. */
static const char *past_group(const char *at) {
    int round = 0, angle = 0;
    do {
        round += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
        angle += round ? 0 : (*at == '<') - (*at == '>');
    } while (*(at = past_token(at)) && (round > 0 || angle > 0));
    return at;
}

/* Passes over a name, such as `run` or `operator<<`. gcc calls a lambda `<lambda(int)>`, which has none. */
static const char *past_word(const char *at) {
    size_t length = strcspn(at, "<({: *&");
    if (length != strlen("operator") || !starts_with(at, "operator"))
        return at + length;
    at += length;
    return starts_with(at, "()") ? at + 2 : at + strcspn(at, "(");
}

/* clang 14 writes a lambda as the call operator of an anonymous class, and the demangler as that of `{lambda()#1}`. */
static bool is_lambda(const char *at) {
    return starts_with(at, "<lambda") || starts_with(at, "{lambda") || starts_with(at, "(lambda") ||
           starts_with(at, "(anonymous class)::operator()");
}

/* From `[with T = int; std::string = std::basic_string<char>]`, without the typedefs that gcc spells out. */
static void add_template_arguments(char *detail, const char *at) {
    const char *end = at + strlen(at) - 1;
    for (at += starts_with(at, " [with ") ? 7 : 2; at < end; at += 2) {
        const char *next = at;
        while (next < end && *next != ';')
            next = past_token(next);
        if (at[strcspn(at, ":=")] != ':' || starts_with(at, "auto:"))
            part_add(detail, ", ", at, next);
        at = next;
    }
}

/* Passes over what may follow a member function's parameters. */
static const char *past_qualifiers(const char *at) {
    static const char *const words[] = {" const", " volatile", " &&", " &", "&&", "&"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        at += starts_with(at, words[i]) ? strlen(words[i]) : 0;
    return at;
}

/* Adds the scopes and the name, and gives the parameters. Whatever came before a blank was the return type. */
static const char *parse_name(struct signature *signature, const char *at, bool has_arguments, bool *in_lambda) {
    static const char lambda[] = "lambda";
    for (bool follows_lambda = false; *at;) {
        const char *word = at, *end = past_word(at), *parameters = *end == '<' && end > word ? past_group(end) : end;
        bool is_named = end > word && !follows_lambda;
        follows_lambda = is_lambda(word) && *word != '<';
        if (is_lambda(word))
            part_add(signature->name, "::", lambda, lambda + strlen(lambda));
        else if (is_named)
            part_add(signature->name, "::", word, end);
        *in_lambda = is_lambda(word) || (*in_lambda && !is_named);
        if (!has_arguments)
            part_add(signature->detail, ", ", end, parameters);
        /* In `int (*find(int))(char)`, the name lies between the parentheses. */
        bool is_declarator = starts_with(parameters, "(*") || starts_with(parameters, "(&");
        bool has_group = *parameters && strchr("<({", *parameters) && !is_declarator;
        at = has_group ? past_group(parameters) : parameters;
        const char *scope = has_group ? past_qualifiers(at) : at;
        if (starts_with(scope, "::")) {
            at = scope + 2;
        } else if (has_group && (end > word || *in_lambda) && !starts_with(word, "decltype(")) {
            return parameters;
        } else {
            at += *at != '\0';
            signature->name[0] = signature->detail[0] = '\0';
        }
    }
    return NULL;
}

/* clang leaves the scope and the template arguments out of the type, as in `operator vector`. */
static bool may_be_cut_conversion(const char *name) {
    const char *type = strstr(name, "operator ");
    return type && !strchr(type, '<') && !starts_with(type, "operator new") && !starts_with(type, "operator delete");
}

void signature_parse(struct signature *signature, const char *pretty, const char *plain, unsigned line) {
    signature->name[0] = signature->detail[0] = '\0';
    signature->is_ambiguous =
        strstr(pretty, "<lambda") || strstr(pretty, "(lambda") || strstr(pretty, "(anonymous class)");
    const char *end = pretty + strlen(pretty), *arguments = strstr(pretty, " [with ");
    if (!arguments && end > pretty && end[-1] == ']' && (arguments = strstr(pretty, ") ")))
        arguments = strstr(arguments, " [");
    bool in_lambda = false;
    const char *parameters = parse_name(signature, pretty, arguments, &in_lambda);
    if (!parameters) {
        part_add(signature->name, "", plain, plain + strlen(plain));
        part_add(signature->detail, "", pretty, end);
        return;
    }
    if (!in_lambda) {
        const char *qualifiers = past_group(parameters);
        part_add(signature->detail, ", ", parameters + 1, qualifiers - 1);
        if (*qualifiers == ' ')
            part_add(signature->detail, ", ", qualifiers + 1, arguments ? arguments : end);
    }
    if (in_lambda || may_be_cut_conversion(signature->name)) {
        char place[24];
        part_add(signature->detail, ", ", place, place + snprintf(place, sizeof place, "line %u", line));
        signature->is_ambiguous = true;
    }
    if (arguments)
        add_template_arguments(signature->detail, arguments);
}
