/*
 * A row's level at each commit. Figures from different moments differ by the machine's drift, and a chain of changes
 * adds up their errors. So the levels are the weighted least-squares fit to all changes, and the figures, with a weight
 * of 1 against thousands, only set the scale.
 */
#include "history/spans.h"

#include <errno.h>
#include <stdlib.h>

struct link {
    size_t old, new;
    double weight;
};

/* The normal equations, in logarithms. */
struct system {
    ARRAY(struct link) links;
    struct node {
        double figures; /* how many it has */
        double level, residual, direction, image;
    } * nodes;
    size_t count;
};

/* Sets each `image` to the matrix times the directions, and returns their product with the directions. */
static double multiply(struct system *system) {
    struct node *nodes = system->nodes;
    for (size_t i = 0; i < system->count; i++)
        nodes[i].image = nodes[i].figures * nodes[i].direction;
    for (size_t i = 0; i < system->links.count; i++) {
        const struct link *link = &system->links.items[i];
        double pull = link->weight * (nodes[link->new].direction - nodes[link->old].direction);
        nodes[link->new].image += pull;
        nodes[link->old].image -= pull;
    }
    double product = 0;
    for (size_t i = 0; i < system->count; i++)
        product += nodes[i].direction * nodes[i].image;
    return product;
}

/* By conjugate gradients, from levels of 0. */
static void solve(struct system *system) {
    struct node *const first = system->nodes, *const end = first + system->count;
    double previous = INFINITY;
    for (size_t round = 0; round < 20 * system->links.count + 20; round++) {
        double squares = 0;
        for (struct node *node = first; node < end; node++)
            squares += node->residual * node->residual;
        if (squares < 1e-12)
            return;
        for (struct node *node = first; node < end; node++)
            node->direction = node->residual + squares / previous * node->direction;
        double step = squares / multiply(system);
        for (struct node *node = first; node < end; node++) {
            node->level += step * node->direction;
            node->residual -= step * node->image;
        }
        previous = squares;
    }
}

/* `places` gives the node of each commit. */
static int fit_row(const struct history *history, struct history_row *row, struct system *system,
                   const size_t *places) {
    for (size_t i = 0; i < history->spans.count; i++) {
        const struct history_span *span = history->spans.items[i];
        const struct comparison_row *own = span_row(span, row->row);
        for (enum side side = SIDE_OLD; own && side < SIDE_COUNT; side++) {
            size_t commit = side == SIDE_OLD ? span->old : span->new;
            double figure = side == SIDE_OLD ? own->old : own->new;
            row->levels[commit] = isnan(figure) ? row->levels[commit] : figure;
            system->nodes[places[commit]].figures += figure > 0;
            system->nodes[places[commit]].residual += figure > 0 ? log(figure) : 0;
        }
        struct log_change change = log_change_of(own, history->threshold);
        if (!isfinite(change.centre + change.variance))
            continue;
        if (!ARRAY_PUSH(&system->links, (struct link){places[span->old], places[span->new], 1 / change.variance}))
            return -ENOMEM;
        system->nodes[places[span->new]].residual += change.centre / change.variance;
        system->nodes[places[span->old]].residual -= change.centre / change.variance;
    }
    solve(system);
    for (size_t i = 0; i < history->commits.count; i++)
        if (row->levels[i] > 0)
            row->levels[i] = exp(system->nodes[places[i]].level);
    return 0;
}

int history_fit_levels(struct history *history) {
    size_t commits = history->commits.count, *places = calloc(commits, sizeof *places);
    struct system system = {.nodes = calloc(commits, sizeof *system.nodes)};
    int status = places && system.nodes ? 0 : -ENOMEM;
    for (size_t i = 0; i < commits && status == 0; i++)
        places[i] = history->commits.items[i].is_measured ? system.count++ : 0;
    for (size_t i = 0; i < history->rows.count && status == 0; i++) {
        struct history_row *row = &history->rows.items[i];
        row->levels = pool_allocate(&history->profile.pool, commits * sizeof *row->levels);
        for (size_t k = 0; row->levels && k < commits; k++) {
            row->levels[k] = NAN;
            system.nodes[k] = (struct node){0};
        }
        system.links.count = 0;
        status = row->levels ? fit_row(history, row, &system, places) : -ENOMEM;
    }
    free(places);
    free(system.nodes);
    free(system.links.items);
    return status;
}
