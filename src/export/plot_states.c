/* Each OpenMP thread's life, by state. */
#include "export/plots.h"
#include "export/stack_chart.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define STATE_PREFIX "omp "

/* Work comes first and in cool colours; then what the runtime costs; then waiting, in warm ones. */
static const struct {
    const char *name;
    size_t colour;
} states[] = {
    {"serial", COLOUR_INDIGO},   {"parallel", COLOUR_SKY},
    {"loop", COLOUR_BLUE},       {"task", COLOUR_GREEN},
    {"single", COLOUR_MINT},     {"master", COLOUR_ICE},
    {"critical", COLOUR_PURPLE}, {"scheduling", COLOUR_YELLOW},
    {"overhead", COLOUR_SLATE},  {"critical wait", COLOUR_VERMILION},
    {"lock wait", COLOUR_WINE},  {"taskwait", COLOUR_SAND},
    {"barrier", COLOUR_ORANGE},  {"idle", COLOUR_GREY},
};

/* The nearest state at or above `path`; -1 if there is none. */
static int state_of(const struct path *path) {
    for (; path; path = path->parent) {
        if (strncmp(path->name, STATE_PREFIX, strlen(STATE_PREFIX)) != 0)
            continue;
        for (size_t i = 0; i < COUNT_OF(states); i++)
            if (strcmp(path->name + strlen(STATE_PREFIX), states[i].name) == 0)
                return (int)i;
    }
    return -1;
}

static bool has_states(const struct profile *profile) {
    for (size_t i = 0; profile && i < profile->paths.count; i++)
        if (strncmp(profile->paths.items[i]->name, STATE_PREFIX, strlen(STATE_PREFIX)) == 0)
            return true;
    return false;
}

static int add_threads(struct canvas *canvas, struct stack_chart *chart, const struct table *table) {
    const struct label_set *labels = NULL;
    struct stack *stack = NULL;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = table->rows.items[i];
        int state = row->metric->main && !row->outside_total ? state_of(row->path) : -1;
        if (state < 0)
            continue;
        if (!stack || row->labels != labels) {
            struct text *name = canvas_phrase(canvas);
            labels = row->labels;
            if (labels->count == 1)
                text_add(name, labels->items[0].value);
            else
                name_write_labels(name, labels);
            if (!(stack = stack_chart_add(chart, name)))
                return -ENOMEM;
        }
        chart->unit = row->metric->unit;
        stack->parts[state] += fmax(row->self.high, 0);
    }
    return 0;
}

int plot_states(struct canvas *canvas, const struct subject *subject, struct error *error) {
    struct stack_chart chart = {"OpenMP threads by state", "time", .part_count = COUNT_OF(states)};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        chart.parts[i] = (struct stack_part){states[i].name, &chart_colours[states[i].colour]};
    /* A life is all of a thread's rows, whichever of them the view chooses. */
    const char *by[] = {"thread", "rank"};
    struct view view = {.unit = subject->view->unit, .where = subject->view->where, .merge = subject->view->merge};
    view.by.items = by;
    view.by.count = subject_count_values(subject, "rank") > 1 ? 2 : 1;
    struct table table = {0};
    bool applies = has_states(subject->profile) && subject_count_values(subject, "thread") > 0;
    int status = applies ? table_build(&table, &view, subject->profile, error) : 0;
    if (!status && add_threads(canvas, &chart, &table))
        status = error_no_memory(error);
    if (!status && chart.stacks.count == 0)
        status = error_set(error, ENODATA, "there are no OpenMP states to draw; record them with stint run --openmp");
    if (!status)
        stack_chart_draw(canvas, &chart);
    stack_chart_free(&chart);
    table_free(&table);
    return status;
}
