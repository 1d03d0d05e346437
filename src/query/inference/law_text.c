/* A law for people. */
#include "query/inference/law.h"

#include "base/memory.h"

#include <math.h>

/* The factor of a high power lies far below the smallest prefix. */
static void law_write_quantity(struct text *out, double value, const char *unit, struct quantity_style style) {
    struct text name = {0};
    double scaled = value / quantity_write_scale(&name, value, unit, style);
    if (value != 0 && fabs(scaled) < 1e-3)
        text_printf(out, "%.*e%s%s", (int)(style.digits ? style.digits : 3) - 1, scaled, name.length ? " " : "",
                    text_string(&name));
    else
        quantity_write(out, value, unit, style);
    int failure = text_finish(&name);
    out->failure = out->failure ? out->failure : failure;
}

static void law_write_term(struct text *out, const struct law_term *term, const char *unit,
                           struct quantity_style style) {
    law_write_quantity(out, fabs(term->factor), unit, style);
    if (term->exponent != 0)
        text_add(out, term->exponent < 0 ? " / n" : " * n");
    if (term->exponent != 0 && fabs(term->exponent) != 1)
        text_printf(out, "^%g", fabs(term->exponent));
    if (term->logs)
        text_add(out, " * log2(n)");
    if (term->logs > 1)
        text_printf(out, "^%d", term->logs);
}

void law_write_symbols(struct text *out, const struct law *law, const char *unit, struct quantity_style style) {
    bool has_begun = law->constant != 0 || law->terms[0].factor == 0;
    if (has_begun)
        law_write_quantity(out, law->constant, unit, style);
    for (size_t k = LAW_TERMS; k-- > 0;) {
        if (law->terms[k].factor == 0)
            continue;
        text_add(out, !has_begun ? "" : law->terms[k].factor < 0 ? " - " : " + ");
        law_write_term(out, &law->terms[k], unit, style);
        has_begun = true;
    }
}

static void law_write_power(struct text *out, double exponent) {
    static const struct {
        double exponent;
        const char *name;
    } powers[] = {{-2, "inverse square"}, {-1, "inverse"}, {-0.5, "inverse square root"},
                  {0.5, "square root"},   {1, "linear"},   {2, "quadratic"},
                  {3, "cubic"},           {4, "quartic"}};
    for (size_t i = 0; i < COUNT_OF(powers); i++)
        if (powers[i].exponent == exponent) {
            text_add(out, powers[i].name);
            return;
        }
    text_printf(out, "power of %g", exponent);
}

static void law_name_term(struct text *out, const struct law_term *term) {
    if (term->factor <= 0) {
        text_add(out, term->factor == 0 ? "constant" : "levels off");
    } else if (term->exponent == 0) {
        text_add(out, term->logs == 1 ? "logarithmic" : "log squared");
    } else if (term->exponent == 1 && term->logs == 1) {
        text_add(out, "n log n");
    } else {
        law_write_power(out, term->exponent);
        text_add(out, term->logs == 0 ? "" : term->logs == 1 ? " times log" : " times log squared");
    }
}

void law_write_words(struct text *out, const struct law *law) {
    if (law_is_sum(law)) {
        law_name_term(out, &law->terms[1]);
        text_add(out, ", then ");
    }
    law_name_term(out, &law->terms[0]);
}
