/*
 * An array interpreter's table of cycles for each operation. An instruction's first execution also sets up its result,
 * so first passes are kept apart from later ones.
 */
#include <stint/stint.h>

#include <stdlib.h>

enum { LENGTH = 4096, PASSES = 500 };

enum opcode { IOTA, ADD, MULTIPLY, SCAN, REVERSE };
static const char *const opcode_names[] = {"iota", "add", "multiply", "scan", "reverse"};

/* Its operands are the results of earlier instructions. */
struct instruction {
    enum opcode opcode;
    size_t left, right;
    double *result;
};

static void compute(enum opcode opcode, const double *left, const double *right, double *result) {
    double total = 0;
    for (size_t i = 0; i < LENGTH; i++) {
        switch (opcode) {
        case IOTA:
            result[i] = (double)i;
            break;
        case ADD:
            result[i] = left[i] + right[i];
            break;
        case MULTIPLY:
            result[i] = left[i] * right[i];
            break;
        case SCAN:
            result[i] = total += left[i];
            break;
        case REVERSE:
            result[i] = left[LENGTH - 1 - i];
            break;
        }
    }
}

static void execute(struct instruction *program, struct instruction *instruction) {
    stint_begin(opcode_names[instruction->opcode]);
    if (!instruction->result) {
        STINT_FIRST();
        instruction->result = calloc(LENGTH, sizeof(double));
        if (!instruction->result)
            abort();
    }
    compute(instruction->opcode, program[instruction->left].result, program[instruction->right].result,
            instruction->result);
    STINT_ITEMS(LENGTH);
    stint_end();
}

int main(int argc, char **argv) {
    static struct instruction program[] = {
        {IOTA, 0, 0, NULL}, {REVERSE, 0, 0, NULL},  {MULTIPLY, 0, 1, NULL}, {ADD, 2, 0, NULL},
        {ADD, 3, 1, NULL},  {MULTIPLY, 4, 4, NULL}, {ADD, 5, 2, NULL},      {SCAN, 6, 0, NULL},
    };
    size_t length = sizeof program / sizeof *program;
    for (int pass = 0; pass < PASSES; pass++)
        for (size_t i = 0; i < length; i++)
            execute(program, &program[i]);

    /* Without a trusted counter there are no cycles: pass "--unit ns". */
    char options[256];
    snprintf(options, sizeof options,
             "--stats first.count,first.mean,first.cv,later.count,later.mean,later.cv,items,per_item --unit cycles %s",
             argc > 1 ? argv[1] : "");
    int status = stint_report(stdout, options);
    /* The table has been shown, so none is wanted at exit. */
    stint_reset();
    return status < 0;
}
