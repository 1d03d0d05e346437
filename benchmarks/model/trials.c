/*
 * trials SEED TRIALS RUNS RATIO [sums] prints a line for each planted shape: the shares of trials with the right
 * exponent, with an interval that covers and with a bend, and the interval's typical high end over its low end.
 */
#include "laws.h"

#include "base/memory.h"

#include <stdlib.h>

int main(int count, char **words) {
    size_t runs = count >= 5 ? strtoul(words[3], NULL, 10) : 0;
    if (runs < 1 || runs > MOST_RUNS)
        return 2;
    uint64_t seed = strtoull(words[1], NULL, 10);
    const struct shape *shape = count > 5 ? sums : shapes;
    for (size_t left = count > 5 ? COUNT_OF(sums) : COUNT_OF(shapes); left > 0; left--, shape++) {
        struct scores scores = {0};
        while (scores.trials < strtoul(words[2], NULL, 10))
            run_trial(&scores, &seed, shape, (struct conditions){runs, strtod(words[4], NULL)});
        double trials = scores.trials;
        printf("%s\t%.4f\t%.4f\t%.4f\t%.3f\n", shape->name, scores.right / trials, scores.covered / trials,
               scores.bent / trials, exp(scores.log_widths / trials));
    }
    return 0;
}
