// Prints the mean and the quantiles of the numbers in a file. docs/tutorial.md finds out why it is slow.
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

struct numbers {
    double *values;
    size_t count, capacity;
};

static char *read_file(const char *path) {
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;
    if (!file)
        err(1, "%s", path);
    if (getdelim(&text, &capacity, '\0', file) < 0)
        errx(1, "%s is empty or cannot be read", path);
    fclose(file);
    return text;
}

static void append(struct numbers *numbers, double value) {
    if (numbers->count == numbers->capacity) {
        numbers->capacity = 2 * numbers->capacity + 16;
        numbers->values = reallocarray(numbers->values, numbers->capacity, sizeof value);
        if (!numbers->values)
            err(1, "cannot hold the numbers");
    }
    numbers->values[numbers->count++] = value;
}

static struct numbers parse(const char *text) {
    struct numbers numbers = {0};
    double value;
    int length;
    while (sscanf(text, "%lf%n", &value, &length) == 1) {
        append(&numbers, value);
        text += length;
    }
    if (sscanf(text, " %*c") != EOF)
        errx(1, "item %zu is not a number", numbers.count + 1);
    return numbers;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void sort(struct numbers *numbers) {
    qsort(numbers->values, numbers->count, sizeof *numbers->values, ascending);
}

static void print(const struct numbers *sorted) {
    double sum = 0;
    for (size_t i = 0; i < sorted->count; i++)
        sum += sorted->values[i];
    size_t last = sorted->count - 1;
    printf("count %zu, mean %.2f, median %.2f, p99 %.2f, max %.2f\n", sorted->count, sum / (double)sorted->count,
           sorted->values[last / 2], sorted->values[last * 99 / 100], sorted->values[last]);
}

int main(int argc, char **argv) {
    if (argc != 2)
        errx(2, "usage: summary FILE");
    char *text = read_file(argv[1]);
    struct numbers numbers = parse(text);
    if (!numbers.count)
        errx(1, "%s has no numbers", argv[1]);
    sort(&numbers);
    print(&numbers);
    free(numbers.values);
    free(text);
}
