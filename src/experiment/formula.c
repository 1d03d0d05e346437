#include "experiment/formula.h"

#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FORMULA_DEPTH_LIMIT = 100, FORMULA_DIGITS = 15 };

struct parser {
    const char *at;
    formula_lookup *lookup;
    void *context;
    unsigned depth;
    bool failed;
};

/* Drops the error of binary fractions, so that 0.29*100 is 29 and not just below it. */
static double tidy(double value) {
    if (value == floor(value) || !isfinite(value))
        return value;
    char digits[32]; /* written and read in one locale, whichever that is */
    snprintf(digits, sizeof digits, "%.*g", FORMULA_DIGITS, value);
    return strtod(digits, NULL);
}

static bool take(struct parser *parser, const char *word) {
    parser->at += strspn(parser->at, " ");
    bool is_there = !parser->failed && strncmp(parser->at, word, strlen(word)) == 0;
    parser->at += is_there ? strlen(word) : 0;
    return is_there;
}

static double read_sum(struct parser *parser);

static double read_bracketed(struct parser *parser) {
    double value = read_sum(parser);
    parser->failed |= !take(parser, ")");
    return value;
}

static double read_operand(struct parser *parser) {
    static const struct {
        const char *opening;
        double (*apply)(double);
    } functions[] = {{"floor(", floor}, {"ceil(", ceil}, {"round(", round},
                     {"sqrt(", sqrt},   {"cbrt(", cbrt}, {"log2(", log2}};
    if (take(parser, "("))
        return read_bracketed(parser);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (take(parser, functions[i].opening))
            return functions[i].apply(tidy(read_bracketed(parser)));
    double value = NAN;
    if (isdigit((unsigned char)parser->at[0]) && tolower((unsigned char)parser->at[1]) != 'x') {
        char *end;
        value = number_parse(parser->at, &end);
        parser->at = end;
    } else {
        parser->failed |= !parser->lookup(parser->context, &parser->at, &value);
    }
    return value;
}

static double read_power(struct parser *parser) {
    parser->failed |= ++parser->depth > FORMULA_DEPTH_LIMIT;
    double value = take(parser, "-") ? -read_power(parser) : read_operand(parser);
    if (take(parser, "^")) {
        double exponent = read_power(parser);
        value = isnan(value) || isnan(exponent) ? NAN : pow(value, exponent);
    }
    parser->depth--;
    return value;
}

static double read_product(struct parser *parser) {
    for (double value = read_power(parser);;)
        if (take(parser, "*"))
            value *= read_power(parser);
        else if (take(parser, "/"))
            value /= read_power(parser);
        else if (take(parser, "%"))
            value = fmod(tidy(value), tidy(read_power(parser)));
        else
            return value;
}

/* A difference can bring the error of its terms into the digits that are kept. */
static double add(double left, double right) {
    double sum = left + right, largest = fmax(fabs(left), fabs(right));
    if (sum == floor(sum) || !(fabs(sum) < largest))
        return sum;
    double scale = pow(10, FORMULA_DIGITS - 1 - floor(log10(largest)));
    return round(sum * scale) / scale;
}

static double read_sum(struct parser *parser) {
    for (double value = read_product(parser);;)
        if (take(parser, "+"))
            value = add(value, read_product(parser));
        else if (take(parser, "-"))
            value = add(value, -read_product(parser));
        else
            return value;
}

bool formula_read(const char **at, formula_lookup *lookup, void *context, double *value) {
    struct parser parser = {*at, lookup, .context = context};
    *value = tidy(read_sum(&parser));
    *at = parser.at;
    return !parser.failed;
}

bool formula_read_comparison(const char **at, formula_lookup *lookup, void *context, bool *holds) {
    static const struct {
        const char *sign;
        bool if_less, if_equal, if_greater;
    } relations[] = {{"<=", true, true, false}, {">=", false, true, true}, {"==", false, true, false},
                     {"!=", true, false, true}, {"<", true, false, false}, {">", false, false, true},
                     {"=", false, true, false}};
    double left, right;
    if (!formula_read(at, lookup, context, &left))
        return false;
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        if (strncmp(*at, relations[i].sign, strlen(relations[i].sign)) != 0)
            continue;
        *at += strlen(relations[i].sign);
        bool is_read = formula_read(at, lookup, context, &right);
        *holds = left < right   ? relations[i].if_less
                 : left > right ? relations[i].if_greater
                                : left == right && relations[i].if_equal;
        return is_read;
    }
    return false;
}

bool formula_write_value(struct text *out, double value) {
    if (!(fabs(value) < 0x1p53))
        return false;
    int places = value == floor(value) ? 0 : (int)fmax(1, FORMULA_DIGITS - 1 - floor(log10(fabs(value))));
    text_printf(out, "%.*f", places, value == 0 ? 0 : value);
    while (places > 1 && !out->failure && out->bytes[out->length - 1] == '0')
        out->length--, places--;
    return true;
}
