/* The tree as a flame graph that hangs from its roots, coloured by name or by change. */
#include "export/plots/plots.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { FLAME_ROW_HEIGHT = 20, FLAME_THINNEST = 2 };

enum { FRAME_PADDING = 4, SHADE_COUNT = 3, SHORTEST_NAME = 42, FEWEST_ROWS = 3 };

/* Each shade of a change starts here; the first starts at the threshold. */
static const double shade_starts[SHADE_COUNT] = {0, 0.1, 0.3};
#define SHADES(direction, edge) \
    { "frame " direction "1" edge, "frame " direction "2" edge, "frame " direction "3" edge }
/* By whether the verdict is unclear, and then by the shade. */
static const char *const worse_styles[2][SHADE_COUNT] = {SHADES("worse", ""), SHADES("worse", " unclear")};
static const char *const better_styles[2][SHADE_COUNT] = {SHADES("better", ""), SHADES("better", " unclear")};

/* 0 for the top row; negative for a lone root, which is not drawn. */
static int flame_level(const struct subject *subject, const struct branch *branch) {
    return (branch->path ? (int)branch->path->depth : 0) - (subject->roots == subject->last_root);
}

/* With one run a side every verdict is unclear, so the colour follows the change, and the outline the verdict. */
static const char *change_style(const struct comparison_row *row, double threshold) {
    if (!row || row->verdict == VERDICT_SAME)
        return "frame plain";
    if (row->verdict == VERDICT_ADDED || row->verdict == VERDICT_REMOVED)
        return "frame added";
    bool unclear = row->verdict == VERDICT_UNCLEAR;
    if (unclear && !(fabs(row->change) > threshold))
        return "frame plain unclear";
    size_t shade = SHADE_COUNT - 1;
    while (shade > 0 && fabs(row->change) < shade_starts[shade])
        shade--;
    bool worse = unclear ? (row->change > 0) != (row->metric->better == BETTER_HIGHER) : row->verdict == VERDICT_SLOWER;
    return (worse ? worse_styles : better_styles)[unclear][shade];
}

const char *flame_style(const struct subject *subject, const struct branch *branch) {
    static const char *const tints[] = {"frame tint1", "frame tint2", "frame tint3",
                                        "frame tint4", "frame tint5", "frame tint6"};
    if (subject->comparison)
        return change_style(branch->change, subject->comparison->threshold);
    if (!branch->path)
        return "frame plain";
    return tints[hash_bytes(branch->path->name, strlen(branch->path->name)) % COUNT_OF(tints)];
}

/* Under --flat a frame is the row's own part. Commands and benchmarks are no parts, and have their `figure`. */
static bool shows_sum(const struct subject *subject, const struct branch *branch) {
    return branch->row && branch->row->has_sum && row_adds_up(branch->row) && subject->has_parts &&
           !row_is_command(branch->row);
}

static double number_of(const struct subject *subject, const struct branch *branch) {
    if (branch->change && isfinite(branch->change->new))
        return branch->change->new;
    const struct row *row = shows_sum(subject, branch) ? branch->row : NULL;
    return !row ? branch->total : subject->view->flat ? row->self.high : row->sum.high;
}

/* What follows a frame's name: its row's number in the table, or its change. */
static void flame_write_number(struct text *out, const struct canvas *canvas, const struct subject *subject,
                               const struct branch *branch) {
    if (branch->change && isfinite(branch->change->change)) {
        change_write(out, subject->view, branch->change->change);
        return;
    }
    enum statistic_kind kind = subject->view->flat ? STATISTIC_SELF : STATISTIC_SUM;
    if (branch->row && row_is_estimated(branch->row, &(struct statistic){.kind = kind}))
        text_add_char(out, '~');
    chart_write_quantity(out, canvas, number_of(subject, branch), subject->metric->unit);
}

/* Says why, where the width of some frame is visibly not its number. */
static double draw_reasons(struct canvas *canvas, const struct subject *subject, double top) {
    bool is_wider = false, is_narrower = false, has_overhead = false, has_outsiders = false;
    for (size_t i = 0; i < subject->branches.count; i++) {
        const struct branch *branch = subject->branches.items[i];
        double excess = branch->total > 0 ? branch->total - number_of(subject, branch) : 0;
        is_wider |= excess > subject->total * 0.002;
        is_narrower |= excess < -subject->total * 0.002;
        if (shows_sum(subject, branch)) {
            has_overhead |= branch->row->self_overhead > 0;
            has_outsiders |= !branch->row->in_total || branch->row->parts->outside_total > 0;
        }
    }
    if (is_wider)
        top = chart_remark(canvas, top,
                           "A frame is wider than its number where its children add up to more, as on other threads.");
    if (!is_narrower)
        return top;
    if (has_overhead && !has_outsiders)
        return chart_remark(canvas, top, "Widths leave out stint's own overhead, and numbers do not.");
    return chart_omission(canvas, top,
                          has_overhead ? "Widths leave out stint's own overhead and what is not in the total."
                                       : "Widths leave out what is not in the total, and numbers do not.");
}

static double draw_change_legend(struct canvas *canvas, double top) {
    const struct legend_entry entries[] = {
        {"≥ 30% faster", better_styles[0][2], SWATCH_BOX, 0},
        {"≥ 10% faster", better_styles[0][1], SWATCH_BOX, 0},
        {"faster", better_styles[0][0], SWATCH_BOX, 0},
        {"same", "frame plain", SWATCH_BOX, 0},
        {"slower", worse_styles[0][0], SWATCH_BOX, 0},
        {"≥ 10% slower", worse_styles[0][1], SWATCH_BOX, 0},
        {"≥ 30% slower", worse_styles[0][2], SWATCH_BOX, 0},
        {"dashed: unclear", "frame plain unclear", SWATCH_BOX, 0},
        {"added", "frame added", SWATCH_BOX, 0},
    };
    return chart_legend(canvas, top, entries, COUNT_OF(entries));
}

/* A metric's own name may be a plural, or no word at all. */
static void write_heading(struct text *out, const struct subject *subject) {
    enum metric_role role = subject->metric->role;
    const char *new = subject->comparison ? "new " : "";
    const char *noun = role == ROLE_TIME                         ? "time"
                       : role == ROLE_ON_CPU || role == ROLE_CPU ? "CPU time"
                       : role == ROLE_OFF_CPU                    ? "time off the CPU"
                                                                 : NULL;
    if (noun)
        text_printf(out, "Where the %s%s goes", new, noun);
    else
        text_printf(out, "Breakdown of %s%s", new, subject->metric->name);
}

/* The heading, the remarks and the legend; returns where they end. */
static double flame_draw_key(struct canvas *canvas, const struct subject *subject) {
    struct text *heading = canvas_phrase(canvas);
    write_heading(heading, subject);
    double top = chart_title(canvas, text_string(heading));
    if (subject->comparison)
        return draw_change_legend(canvas, draw_reasons(canvas, subject, top));
    struct text *remark = canvas_phrase(canvas);
    chart_write_quantity(remark, canvas, subject->total, subject->metric->unit);
    const struct view *view = subject->view;
    text_add(remark, view->filter || view->top || view->where.count ? " in the chosen rows" : " in all");
    bool threads = subject_count_values(subject, "thread") > 1, runs = subject_count_values(subject, "run") > 1;
    if (subject->has_parts && (threads || runs))
        text_printf(remark, ", summed over %s", !runs ? "threads" : threads ? "threads and runs" : "runs");
    top = (view->filter || view->top ? chart_omission : chart_remark)(canvas, top, text_string(remark));
    if (!subject->has_parts) {
        text_printf(remark = canvas_phrase(canvas), "A frame is a row's %s.", plot_name_figure(subject->metric));
        top = chart_remark(canvas, top, text_string(remark));
    } else if (view->flat) {
        top = chart_remark(canvas, top, "A frame is a row's self, without what it calls.");
    }
    return draw_reasons(canvas, subject, top) + 4;
}

struct flame {
    struct canvas *canvas;
    const struct subject *subject;
    double top, bottom, scale;
    double floor; /* no frame goes below it */
    bool is_cut;
};

static struct box place_frame(struct flame *flame, const struct branch *branch, double total) {
    double left = CHART_MARGIN + branch->start * flame->scale;
    double top = flame->top + flame_level(flame->subject, branch) * FLAME_ROW_HEIGHT;
    flame->bottom = fmax(flame->bottom, top + FLAME_ROW_HEIGHT);
    return (struct box){left, top, left + total * flame->scale, top + FLAME_ROW_HEIGHT};
}

static void draw_frame(struct flame *flame, const struct branch *branch) {
    struct canvas *canvas = flame->canvas;
    struct box box = place_frame(flame, branch, branch->total);
    struct text *label = canvas_phrase(canvas);
    name_write_branch(label, branch);
    text_add(label, " · ");
    flame_write_number(label, canvas, flame->subject, branch);
    canvas_box(canvas, flame_style(flame->subject, branch), box, text_string(label));
    double room = box.right - box.left - 2 * FRAME_PADDING;
    if (canvas_measure(canvas, "", text_string(label)) > room)
        name_write_branch(label = canvas_phrase(canvas), branch);
    /* A letter or two of a name would say nothing. */
    if (room >= SHORTEST_NAME)
        canvas_text(canvas, "", box.left + FRAME_PADDING, box.top + 14, text_string(label), room);
    else
        canvas_whole_text(canvas, "", box.left + FRAME_PADDING, box.top + 14, text_string(label), room);
}

/* Neighbours that are too thin to see become one frame, or their time would look like their parent's own. */
static const struct branch *draw_crowd(struct flame *flame, const struct branch *first) {
    const struct branch *next = first;
    double total = 0;
    size_t count = 0;
    for (; next && !(next->total * flame->scale >= FLAME_THINNEST); next = next->sibling, count++)
        total += next->total;
    if (count > 0 && total * flame->scale >= FLAME_THINNEST) {
        struct box box = place_frame(flame, first, total);
        struct text *label = canvas_phrase(flame->canvas);
        quantity_write_count(label, count);
        text_add(label, " small rows");
        canvas_box(flame->canvas, "frame plain", box, text_string(label));
        canvas_whole_text(flame->canvas, "", box.left + FRAME_PADDING, box.top + 14, text_string(label),
                          box.right - box.left - 2 * FRAME_PADDING);
    }
    return next;
}

static void draw_siblings(struct flame *flame, const struct branch *branch) {
    if (branch && flame->top + (flame_level(flame->subject, branch) + 1) * FLAME_ROW_HEIGHT > flame->floor) {
        for (; branch; branch = branch->sibling)
            flame->is_cut |= branch->total * flame->scale >= FLAME_THINNEST;
        return;
    }
    while ((branch = draw_crowd(flame, branch))) {
        if (flame_level(flame->subject, branch) >= 0)
            draw_frame(flame, branch);
        draw_siblings(flame, branch->children);
        branch = branch->sibling;
    }
}

/* Rows cannot shrink, so a figure of a given height has as many as fit. */
static double find_floor(const struct canvas *canvas, double top) {
    double height = canvas->options.size.height,
           below = 4 + AXIS_HEIGHT + (canvas->options.no_remarks ? 0 : CHART_LINE);
    return height > 0 ? fmax(height - below, top + FEWEST_ROWS * FLAME_ROW_HEIGHT) : INFINITY;
}

int plot_flame(struct canvas *canvas, const struct subject *subject, struct error *error) {
    if (!subject->metric)
        return error_set(error, ENODATA, "there are no rows to draw");
    int status = subject_check_weights(subject, error);
    if (status)
        return status;
    if (subject->has_parts && !(subject->total > 0))
        return error_set(error, ENODATA, "the metric %s has no total to divide", subject->metric->name);
    double top = flame_draw_key(canvas, subject), right = canvas->width - CHART_MARGIN;
    struct flame flame = {canvas,
                          subject,
                          top,
                          top,
                          subject->total > 0 ? (right - CHART_MARGIN) / subject->total : 0,
                          .floor = find_floor(canvas, top)};
    draw_siblings(&flame, subject->roots);
    struct axis axis = {subject->metric->name,
                        subject->metric->unit,
                        {CHART_MARGIN, top, right, flame.bottom + 4},
                        .options = AXIS_TIGHT};
    axis_cover(&axis, 0, subject->total);
    axis_draw(canvas, &axis);
    canvas->height = axis.plot.bottom + AXIS_HEIGHT;
    if (flame.is_cut)
        canvas->height = chart_omission(canvas, canvas->height, "Deeper frames are left out.");
    return 0;
}
