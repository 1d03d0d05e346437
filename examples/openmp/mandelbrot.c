/*
 * One picture under two schedules. The middle rows cost the most, so the static loop leaves threads waiting.
 *
 *     clang -O2 -g -fopenmp mandelbrot.c -o mandelbrot
 *     OMP_NUM_THREADS=4 stint run --openmp -o report.html -- ./mandelbrot
 *     stint sweep --openmp --param threads=1..4 --env OMP_NUM_THREADS={threads} --speedup threads ./mandelbrot
 */
#include <stdio.h>
#include <stdlib.h>

enum { MOST_STEPS = 500 };

static int is_in_set(double real, double imaginary) {
    double x = 0, y = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        double next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
        if (x * x + y * y > 4)
            return 0;
    }
    return 1;
}

static long points_in_row(int row, int size) {
    long points = 0;
    for (int column = 0; column < size; column++)
        points += is_in_set(3.0 * column / size - 2, 3.0 * row / size - 1);
    return points;
}

static long draw_in_blocks(int size) {
    long points = 0;
#pragma omp parallel for schedule(static) reduction(+ : points)
    for (int row = 0; row < size; row++)
        points += points_in_row(row, size);
    return points;
}

static long draw_on_demand(int size) {
    long points = 0;
#pragma omp parallel for schedule(dynamic, 4) reduction(+ : points)
    for (int row = 0; row < size; row++)
        points += points_in_row(row, size);
    return points;
}

int main(int argc, char **argv) {
    int size = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1000;
    long in_blocks = draw_in_blocks(size), on_demand = draw_on_demand(size);
    printf("area %.3f\n", 9.0 * (double)in_blocks / size / size);
    return in_blocks != on_demand;
}
