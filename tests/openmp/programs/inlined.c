/* Constructs beside inlined code and short bodies, whose lines gcc's debug information mixes with theirs. */
struct graph {
    long nodes;
};

volatile long sink;

static inline long nodes_of(const struct graph *graph) {
    return graph->nodes;
}

__attribute__((noipa)) void visit(const struct graph *graph, long node) {
    sink = graph->nodes + node;
}

__attribute__((noipa)) void rank(const struct graph *graph) {
#pragma omp parallel for schedule(dynamic) num_threads(2)
    for (long node = 0; node < nodes_of(graph); node++)
        sink = node;
}

__attribute__((noipa)) void spawn(const struct graph *graph, long node) {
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
