/* Constructs beside inlined code and short bodies, whose lines gcc's debug information mixes with theirs. */
#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif

struct graph {
    long nodes;
};

volatile long sink;

static inline long nodes_of(const struct graph *graph) {
    return graph->nodes;
}

APART void visit(const struct graph *graph, long node) {
    sink = graph->nodes + node;
}

APART void rank(const struct graph *graph) {
#pragma omp parallel for schedule(dynamic) num_threads(2)
    for (long node = 0; node < nodes_of(graph); node++)
        sink = node;
}

APART void spawn(const struct graph *graph, long node) {
#pragma omp task
    visit(graph, node + 1);
#pragma omp task
    visit(graph, node + 2);
#pragma omp task
    visit(graph, node + 3);
}

static inline __attribute__((always_inline)) void orphan(long count) {
    sink = count;
#pragma omp for schedule(guided)
    for (long node = 0; node < count; node++)
        sink = node;
}

int main(int argc, char **argv) {
    struct graph graphs[] = {{9}, {9}, {9}};
    (void)argv;
    rank(graphs);
    spawn(graphs, argc);
#pragma omp parallel num_threads(2)
    orphan(argc + 8);
}
