/*
 * A prediction's interval spans what every law predicts that the points do not reject, with any real exponent. It is
 * thus a profile likelihood interval, and holds the doubt about which law is right.
 */
#include "query/inference/law_data.h"

#include <math.h>

struct law_exploration {
    const struct law_data *data;
    struct prediction *predicted;
    double target;
    double limit; /* on the squares of a law that is not rejected */
};

/* What a law leaves of the limit, its constant and factors may use up, as far as they stay above 0. */
static void law_widen(const struct law_exploration *exploration, struct law_trial trial) {
    const struct law_data *data = exploration->data;
    const struct law_term *leading = &trial.law.terms[0];
    const struct law_point *last = &data->points[data->count - 1];
    double left = exploration->limit - trial.squares;
    if (!(left >= 0 && exploration->target > 0))
        return;
    struct law_value at = law_evaluate(data, &trial, log2(exploration->target)),
                     now = law_evaluate(data, &trial, last->log_size);
    double margin = sqrt(left * at.variance), low = at.value - margin;
    if (leading->exponent != 0 && leading->factor > 0)
        low = fmax(low, (leading->factor - sqrt(left * trial.covariances[0][0])) * at.terms[0]);
    if (leading->exponent >= 0 && trial.law.terms[1].exponent >= 0 && exploration->target > last->size)
        low = fmax(low, now.value - sqrt(left * now.variance));
    exploration->predicted->low = fmin(exploration->predicted->low, fmax(low, 0));
    exploration->predicted->high = fmax(exploration->predicted->high, at.value + margin);
}

/* How far from the best law's towards `outside` the exponent can go before it is rejected. */
static double law_find_edge(const struct law_exploration *exploration, const struct law_term *best, double outside) {
    enum { HALVINGS = 14 };
    double inside = best->exponent;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (inside + outside) / 2;
        *(law_try_power(exploration->data, middle, best->logs).squares <= exploration->limit ? &inside : &outside) =
            middle;
    }
    return inside;
}

/* Returns the range of exponents. */
static double law_explore_powers(const struct law_exploration *exploration, struct law_trial best, double least,
                                 double most) {
    enum { STEPS = 16 };
    if (!(best.squares <= exploration->limit))
        return 0;
    const struct law_term *term = &best.law.terms[0];
    double low = law_find_edge(exploration, term, least), high = law_find_edge(exploration, term, most);
    law_widen(exploration, best);
    for (int i = 0; exploration->target > 0 && i <= STEPS; i++)
        law_widen(exploration, law_try_power(exploration->data, low + (high - low) * i / STEPS, term->logs));
    return high - low;
}

/*
 * Any points could hide a high power with a tiny factor. So a single term counts only within one power of the chosen
 * law, and a sum only where it fits well and the points hint at both its terms.
 */
bool law_explore(struct prediction *predicted, const struct law_data *data, const struct law *chosen, double target) {
    const double doubtful_range = 0.7;
    const struct law_term *leading = &chosen->terms[0];
    double least = chosen->terms[law_is_sum(chosen)].exponent - 1, most = leading->exponent + 1, lowest = INFINITY;
    double allowance = data->dispersion * pow(student_critical(0.025, data->freedom), 2);
    struct law_trial powers[LAW_MOST_LOGS + 1];
    for (int logs = 0; logs <= LAW_MOST_LOGS; logs++)
        lowest = fmin(lowest, (powers[logs] = law_search(data, logs, least, most)).squares);
    if (law_is_sum(chosen))
        lowest = fmin(lowest, law_try(data, *chosen, chosen->constant != 0).squares);
    const struct law_exploration exploration = {data, predicted, target, lowest + allowance};
    bool is_doubtful = false;
    for (int logs = 0; logs <= LAW_MOST_LOGS; logs++)
        is_doubtful |=
            law_explore_powers(&exploration, powers[logs], least, most) > doubtful_range && logs == leading->logs;
    for (size_t i = 0; target > 0 && i < LAW_SUM_COUNT; i++) {
        struct law_trial sum = law_try_sum(data, i);
        bool is_shown = sum.law.terms[0].exponent <= fmax(most, 1) && sum.squares <= lowest + allowance / 2;
        for (size_t k = 0; k < LAW_TERMS; k++)
            is_shown &= pow(sum.law.terms[k].factor, 2) > allowance / 2 * sum.covariances[k][k];
        if (is_shown)
            law_widen(&exploration, sum);
    }
    return is_doubtful && leading->exponent != 0;
}
