/* Each thread's life, by the states that its paths declare. */
#include "export/plots/plots.h"
#include "export/plots/stack_chart.h"
#include "query/summary.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Work is in cool colours, and waiting in warm ones. Each list ends with the colour of all further states. */
static const size_t work_colours[] = {COLOUR_INDIGO, COLOUR_SKY,    COLOUR_BLUE, COLOUR_GREEN,
                                      COLOUR_MINT,   COLOUR_PURPLE, COLOUR_ICE},
                    overhead_colours[] = {COLOUR_YELLOW, COLOUR_SLATE},
                    waiting_colours[] = {COLOUR_ORANGE, COLOUR_VERMILION, COLOUR_SAND, COLOUR_WINE},
                    idle_colours[] = {COLOUR_GREY};

/* In the order of the bars' parts. */
enum group { GROUP_WORK, GROUP_OVERHEAD, GROUP_WAITING, GROUP_IDLE, GROUP_COUNT };

static const struct palette {
    const size_t *colours;
    size_t count;
    const char *rest; /* the name of the last colour, where it stands for several states */
} palettes[GROUP_COUNT] = {{work_colours, COUNT_OF(work_colours), "other work"},
                           {overhead_colours, COUNT_OF(overhead_colours), "other overhead"},
                           {waiting_colours, COUNT_OF(waiting_colours), "other waiting"},
                           {idle_colours, COUNT_OF(idle_colours), "idle"}};

/* The nearest path at or above this one that declares a state; NULL if there is none. */
static const struct path *state_path_of(const struct path *path) {
    while (path && !path->state)
        path = path->parent;
    return path;
}

static enum group group_of(const struct path_state *state) {
    return state->construct == CONSTRUCT_IDLE     ? GROUP_IDLE
           : state->category == CATEGORY_WORK     ? GROUP_WORK
           : state->category == CATEGORY_OVERHEAD ? GROUP_OVERHEAD
                                                  : GROUP_WAITING;
}

/* Each group has a fixed stretch of the chart's parts, which its states take as they come. */
static size_t part_of(struct stack_chart *chart, const char *name, enum group group) {
    size_t part = 0;
    for (enum group earlier = GROUP_WORK; earlier < group; earlier++)
        part += palettes[earlier].count;
    size_t last = part + palettes[group].count - 1;
    while (part < last && chart->parts[part].name[0] && strcmp(chart->parts[part].name, name) != 0)
        part++;
    bool is_shared = chart->parts[part].name[0] && strcmp(chart->parts[part].name, name) != 0;
    chart->parts[part].name = is_shared ? palettes[group].rest : name;
    return part;
}

/* NULL if no path declares a state. */
static const struct path_state *first_state(const struct profile *profile) {
    for (size_t i = 0; profile && i < profile->paths.count; i++)
        if (profile->paths.items[i]->state)
            return profile->paths.items[i]->state;
    return NULL;
}

static int add_threads(struct canvas *canvas, struct stack_chart *chart, const struct table *table, bool has_runtime) {
    const struct label_set *labels = NULL;
    struct stack *stack = NULL;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = table->rows.items[i];
        const struct path *state = state_path_of(row->path);
        /* A runtime puts all of its threads' time in states. Elsewhere, what has no category is work. */
        if (!row->metric->main || !row->in_total || !row_adds_up(row) || row_is_command(row) || (!state && has_runtime))
            continue;
        if (!stack || row->labels != labels) {
            struct text *name = canvas_phrase(canvas);
            labels = row->labels;
            if (labels->count == 1)
                text_add(name, label_set_shown(labels, labels->items[0].key));
            else if (labels->count)
                name_write_labels(name, labels);
            else
                text_add(name, table->rows.items[0]->labels == table->rows.items[table->rows.count - 1]->labels
                                   ? "all"
                                   : "(no labels)");
            if (!(stack = stack_chart_add(chart, name)))
                return -ENOMEM;
        }
        size_t runs = summary_group_means(table, row).runs;
        if (runs > 1)
            chart->remarks[0] = "Means of the runs";
        chart->unit = row->metric->unit;
        stack
            ->parts[state ? part_of(chart, state->name, group_of(state->state)) : part_of(chart, "work", GROUP_WORK)] +=
            fmax(row_counted(row, row->self.high), 0) / (double)runs;
    }
    return 0;
}

static bool pools_threads(const struct table *table) {
    for (size_t i = 0; i < table->rows.count; i++)
        if (summary_group_means(table, table->rows.items[i]).most_threads > 1)
            return true;
    return false;
}

int plot_states(struct canvas *canvas, const struct subject *subject, struct error *error) {
    const struct path_state *state = first_state(subject->profile);
    char heading[128];
    snprintf(heading, sizeof heading, "%.100s%s by state", state && state->runtime ? state->runtime : "",
             state && state->runtime ? " threads" : "Time");
    struct stack_chart chart = {
        heading, "time",
        .remarks[1] = "A part is one thread's time in a state, without the states inside it. " PLOT_TOTALS_DIFFER};
    for (const struct palette *palette = palettes; palette < palettes + GROUP_COUNT; palette++)
        for (size_t i = 0; i < palette->count; i++)
            chart.parts[chart.part_count++] = (struct stack_part){"", &chart_colours[palette->colours[i]]};
    /* A life is all of a thread's rows, whichever of them the view chooses. */
    const char *by[] = {"thread", "rank", NULL};
    struct view view = {.unit = subject->view->unit,
                        .where = subject->view->where,
                        .merge = subject->view->merge,
                        .keep_figures = true};
    view.by.items = by;
    view.by.count = subject_count_values(subject, "rank") > 1 ? 2 : 1;
    struct table table = {0};
    int status = state ? table_build(&table, &view, subject->profile, error) : 0;
    /* A pid changes from run to run, so it divides the bars only where one run has two threads of one name. */
    if (!status && pools_threads(&table)) {
        table_free(&table);
        by[view.by.count++] = "pid";
        status = table_build(&table, &view, subject->profile, error);
    }
    if (!status && state && add_threads(canvas, &chart, &table, state->runtime))
        status = error_no_memory(error);
    if (!status && chart.stacks.count == 0)
        status = error_set(
            error, ENODATA,
            "there are no states to draw; record them with stint run --openmp, or give a log's names a --category");
    if (!status)
        stack_chart_draw(canvas, &chart);
    stack_chart_free(&chart);
    table_free(&table);
    return status;
}
