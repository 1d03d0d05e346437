/* Answers a question on each line of standard input, such as "tail 2.5 7", so that R can be asked the same. */
#include "compare/statistics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void answer(const char *question, double *numbers, size_t count) {
    if (strcmp(question, "tail") == 0) {
        printf("%.17g", student_tail(numbers[0], numbers[1]));
    } else if (strcmp(question, "critical") == 0) {
        printf("%.17g", student_critical(numbers[0], numbers[1]));
    } else if (strcmp(question, "fisher") == 0) {
        printf("%.17g",
               hypergeometric_tail((size_t)numbers[0], (size_t)numbers[1], (size_t)numbers[2], (size_t)numbers[3]));
    } else if (strcmp(question, "holm") == 0 && holm_adjust(numbers, count) == 0) {
        for (size_t i = 0; i < count; i++)
            printf("%.17g ", numbers[i]);
    }
    putchar('\n');
}

int main(void) {
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        double numbers[256] = {0};
        size_t count = 0;
        const char *question = strtok(line, " \n");
        for (const char *word; count < 256 && (word = strtok(NULL, " \n"));)
            numbers[count++] = strtod(word, NULL);
        answer(question, numbers, count);
    }
    return 0;
}
