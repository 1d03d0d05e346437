/* A bar for each set of labels, divided into the outermost zones that differ. */
#include "export/plots/plots.h"
#include "export/plots/stack_chart.h"
#include "query/summary.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { REMARK_STATISTIC, REMARK_THREADS, REMARK_TOTALS, REMARK_SELF, REMARK_CONTINUED };
enum { OMISSION_OUTSIDE, OMISSION_UNCHOSEN, OMISSION_FAILED };

struct phases {
    const struct subject *subject;
    struct stack_chart chart;
    const struct path *whole; /* whose children divide every bar; NULL for the outermost zones */
    double *weights;          /* of each path, over all bars */
    const struct path *chosen[CHART_COLOUR_COUNT];
};

/* Workers are idle during the phases of the thread that starts their regions. */
static bool is_phase(const struct branch *branch) {
    const struct row *row = branch->row;
    if ((row && !row_adds_up(row)) || (branch->path->state && branch->path->state->construct == CONSTRUCT_IDLE))
        return false;
    return branch->total > 0 || (row && row->in_total && !row_is_command(row));
}

static double self_fraction(const struct row *row) {
    return row->sum.high > 0 ? row->self.high / row->sum.high : 1;
}

/* The mean over the runs, since the medians of parts do not add up to that of their whole. */
static double length_of(const struct subject *subject, const struct branch *branch) {
    struct row *row = branch->row;
    if (row && row_is_command(row))
        return fmax(row_value(row, "mean"), 0);
    /* Flat names lie inside one another, so each stands for its own part alone. */
    if (row)
        return fmax(row_counted(row, summary_row_means(&subject->table, row).wall) *
                        (subject->view->flat ? self_fraction(row) : 1),
                    0);
    double length = 0;
    for (const struct branch *child = branch->children; child; child = child->sibling)
        length += is_phase(child) ? length_of(subject, child) : 0;
    return length;
}

static bool has_phases(const struct branch *root) {
    for (const struct branch *child = root->children; child; child = child->sibling)
        if (is_phase(child))
            return true;
    return false;
}

/* A zone that holds everything, such as `main`, is no phase: its children are. */
static const struct branch *whole_of(const struct branch *branch) {
    const struct branch *only = NULL;
    for (const struct branch *child = branch->children; child; child = child->sibling) {
        if (is_phase(child) && only)
            return branch;
        only = is_phase(child) ? child : only;
    }
    return only && has_phases(only) ? whole_of(only) : branch;
}

static const struct path *common_path(const struct path *one, const struct path *other) {
    while (one && other && one != other)
        if (one->depth > other->depth)
            one = one->parent;
        else
            other = other->parent;
    return one == other ? one : NULL;
}

/* Bars can be compared only if they are divided at one level, so that is the deepest which all of them have. */
static const struct path *find_whole(const struct subject *subject) {
    const struct path *whole = NULL;
    bool is_first = true;
    for (const struct branch *root = subject->roots; root; root = root->sibling) {
        if (!has_phases(root))
            continue;
        whole = is_first ? whole_of(root)->path : common_path(whole, whole_of(root)->path);
        is_first = false;
    }
    return whole;
}

/* NULL for a set of labels that has no bar. */
static const struct branch *whole_under(const struct phases *phases, const struct branch *root) {
    return has_phases(root) ? subject_find(phases->subject, root->labels, phases->whole) : NULL;
}

/* The heaviest paths get a colour, and keep the order in which the program first met them. */
static int choose_parts(struct phases *phases, struct canvas *canvas) {
    const struct profile *names = &phases->subject->table.names;
    bool *taken = calloc(names->paths.count + 1, sizeof *taken);
    for (size_t round = 0; taken && round < CHART_COLOUR_COUNT; round++) {
        size_t best = names->paths.count;
        for (size_t i = 0; i < names->paths.count; i++)
            if (!taken[i] && phases->weights[i] > phases->weights[best])
                best = i;
        taken[best] = true;
    }
    struct stack_chart *chart = &phases->chart;
    bool failed = !taken;
    for (size_t i = 0; !failed && i < names->paths.count; i++) {
        if (!taken[i])
            continue;
        struct text *name = canvas_phrase(canvas);
        path_write_element(name, phases->chosen[chart->part_count] = names->paths.items[i]);
        const char *kept = pool_copy_text(&chart->pool, text_string(name), name->length);
        chart->parts[chart->part_count] = (struct stack_part){kept, &chart_colours[chart->part_count]};
        chart->part_count++;
        failed = !kept;
    }
    chart->parts[chart->part_count++] = (struct stack_part){"other", &chart_colours[COLOUR_GREY]};
    free(taken);
    return failed ? -ENOMEM : 0;
}

/* The zone or the command around the phases; 0 if there is none. */
static double length_around(const struct subject *subject, const struct branch *root, const struct branch *whole) {
    double length = 0;
    for (const struct branch *outer = whole; outer != root; outer = outer->parent)
        length = outer->row ? fmax(length, length_of(subject, outer)) : length;
    for (const struct branch *child = root->children; child; child = child->sibling)
        length = child->row && row_is_command(child->row) ? fmax(length, length_of(subject, child)) : length;
    return length;
}

/* How much of the phases' time is known to have passed one moment after another. */
static double room_for_phases(const struct subject *subject, const struct branch *whole, double around) {
    const double allowance = 1.02; /* for threads that keep nearly in step, and for rounded and estimated times */
    double room = around > 0 ? around : INFINITY;
    if (whole->row) {
        struct run_means means = summary_row_means(&subject->table, whole->row);
        if (means.sum > 0)
            room = fmin(room, fmin(means.wall, means.sum * (1 - self_fraction(whole->row))));
    }
    double wall = NAN;
    for (const struct branch *child = whole->children; child; child = child->sibling)
        if (child->row && is_phase(child))
            wall = fmax(wall, summary_group_means(&subject->table, child->row).wall);
    return fmin(room, wall) * allowance;
}

/*
 * What the phases leave of the zone or the command around them counts as `other`. A profile has sums and no timeline,
 * so of phases that do not fit it cannot say whether they overlapped others or were waited for. They go on in a bar
 * below.
 */
static int divide(struct phases *phases, const struct branch *root, struct text *name) {
    const struct branch *whole = whole_under(phases, root);
    size_t other = phases->chart.part_count - 1, first = phases->chart.stacks.count;
    double around = length_around(phases->subject, root, whole), room = room_for_phases(phases->subject, whole, around);
    double used = 0, used_of_first = 0;
    bool is_partial = around == 0 && (phases->subject->view->filter || phases->subject->view->top);
    if (is_partial)
        phases->chart.omissions[OMISSION_UNCHOSEN] = "A bar has only the chosen rows.";
    if (is_partial && !root->labels->count)
        text_add(name, "chosen rows");
    else
        name_write_branch(name, root);
    struct stack *stack = stack_chart_add(&phases->chart, name);
    text_add(name, ", continued");
    for (const struct branch *child = whole->children; stack && child; child = child->sibling) {
        size_t part = 0;
        while (part < other && phases->chosen[part] != child->path)
            part++;
        double length = is_phase(child) ? length_of(phases->subject, child) : 0;
        if (used > 0 && length > 0 && used + length > room) {
            if (!(stack = stack_chart_add(&phases->chart, name)))
                break;
            used = 0;
            phases->chart.remarks[REMARK_CONTINUED] =
                "Whether the zones of a continued bar ran meanwhile or in turn is not known.";
        }
        stack->parts[part] += length;
        used += length;
        used_of_first = phases->chart.stacks.count == first + 1 ? used : used_of_first;
    }
    if (stack)
        phases->chart.stacks.items[first].parts[other] += fmax(around - used_of_first, 0);
    return stack ? 0 : -ENOMEM;
}

/* Says how the length of a part differs from its row's total in the table. */
static void explain(struct phases *phases, const struct row *row) {
    const char **remarks = phases->chart.remarks;
    struct run_means means = summary_row_means(&phases->subject->table, row);
    if (means.runs > 1)
        remarks[REMARK_STATISTIC] = "Means of the runs";
    if (plot_numbers_differ(means.wall, means.sum))
        remarks[REMARK_THREADS] = "A part is wall time: threads that ran side by side count once.";
    if (remarks[REMARK_STATISTIC] || remarks[REMARK_THREADS])
        remarks[REMARK_TOTALS] = PLOT_TOTALS_DIFFER;
    if (phases->subject->view->flat && plot_numbers_differ(self_fraction(row), 1))
        remarks[REMARK_SELF] = "A part is a row's self, without what it calls.";
    if (row->parts->outside_total > 0)
        phases->chart.omissions[OMISSION_OUTSIDE] = "What is not in the total is left out.";
}

static int add_phases(struct phases *phases, struct canvas *canvas) {
    const struct subject *subject = phases->subject;
    phases->weights = calloc(subject->table.names.paths.count + 1, sizeof *phases->weights);
    if (!phases->weights)
        return -ENOMEM;
    phases->whole = find_whole(subject);
    for (const struct branch *root = subject->roots; root; root = root->sibling) {
        const struct branch *whole = whole_under(phases, root);
        for (const struct branch *child = whole ? whole->children : NULL; child; child = child->sibling) {
            phases->weights[child->path->index] += is_phase(child) ? length_of(subject, child) : 0;
            if (is_phase(child) && child->row)
                explain(phases, child->row);
        }
    }
    int status = choose_parts(phases, canvas);
    for (const struct branch *root = subject->roots; !status && root; root = root->sibling) {
        if (has_phases(root))
            status = divide(phases, root, canvas_phrase(canvas));
    }
    return status;
}

/* Commands and benchmarks are no parts of a whole, so each has a bar of its own. */
static int add_plain_bars(struct phases *phases, struct canvas *canvas) {
    phases->chart.parts[phases->chart.part_count++] = (struct stack_part){phases->chart.quantity, chart_colours};
    for (size_t i = 0; i < phases->subject->branches.count; i++) {
        const struct branch *branch = phases->subject->branches.items[i];
        if (!branch->row || branch->row->failed)
            continue;
        struct text *name = canvas_phrase(canvas);
        name_write_row(name, phases->subject, branch->labels, branch->path, NULL);
        struct stack *stack = stack_chart_add(&phases->chart, name);
        if (!stack)
            return -ENOMEM;
        stack->parts[0] = fmax(row_figures(branch->row).median, 0);
        if (plot_figure_is_not_total(branch->row))
            phases->chart.remarks[REMARK_TOTALS] = "Each is that of one run. " PLOT_TOTALS_DIFFER;
    }
    /* --title takes the place of the heading, which names the statistic. */
    phases->chart.remarks[REMARK_STATISTIC] = canvas->options.title ? phases->chart.heading : NULL;
    return 0;
}

static const char *heading_of(const struct subject *subject) {
    static const char *const figures[] = {[FIGURE_MEDIAN] = "Medians",
                                          [FIGURE_MEAN] = "Means",
                                          [FIGURE_SUM] = "Sums",
                                          [FIGURE_WALL] = "Wall times",
                                          [FIGURE_MAX] = "Maxima"};
    /* A command has one sample in each run, and a bar is the median of the runs. */
    return subject->has_parts ? "Phases"
                              : figures[subject->metric->each == SAMPLE_RUN ? FIGURE_MEDIAN : subject->metric->figure];
}

int plot_phases(struct canvas *canvas, const struct subject *subject, struct error *error) {
    if (!subject->profile || !subject->metric)
        return error_set(error, ENODATA, "there are no phases to draw");
    struct phases phases = {
        subject, {heading_of(subject), subject->metric->name, subject->metric->unit, .part_count = 0}, .weights = NULL};
    int status = (subject->has_parts ? add_phases : add_plain_bars)(&phases, canvas) ? error_no_memory(error) : 0;
    for (size_t i = 0; i < subject->table.rows.count; i++)
        if (subject->table.rows.items[i]->failed &&
            metrics_are_comparable(subject->table.rows.items[i]->metric, subject->metric))
            phases.chart.omissions[OMISSION_FAILED] = "Failed runs are left out.";
    if (!status && phases.chart.stacks.count == 0)
        status = error_set(error, ENODATA, "there are no phases to draw: every row failed or is outside the total");
    if (!status)
        stack_chart_draw(canvas, &phases.chart);
    stack_chart_free(&phases.chart);
    free(phases.weights);
    return status;
}
