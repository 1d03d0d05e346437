/* The tree as a flame graph that hangs from its roots, coloured by name or by change. */
#include "export/plots/plots.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { FRAME_PADDING = 4, SHADE_COUNT = 3 };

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

void flame_write_number(struct text *out, const struct canvas *canvas, const struct subject *subject,
                        const struct branch *branch) {
    if (branch->change && isfinite(branch->change->change)) {
        change_write(out, subject, branch->change->change);
        return;
    }
    if (branch->row && (branch->row->measures->distribution.flags & ESTIMATED_SUM))
        text_add_char(out, '~');
    chart_write_quantity(out, canvas, branch->total, subject->metric->unit);
}

static double draw_change_legend(struct canvas *canvas, double top) {
    const struct legend_entry entries[] = {
        {"faster by 30% or more", better_styles[0][2], SWATCH_BOX, 0},
        {"by 10%", better_styles[0][1], SWATCH_BOX, 0},
        {"by less", better_styles[0][0], SWATCH_BOX, 0},
        {"same", "frame plain", SWATCH_BOX, 0},
        {"slower by 30% or more", worse_styles[0][2], SWATCH_BOX, 0},
        {"by 10%", worse_styles[0][1], SWATCH_BOX, 0},
        {"by less", worse_styles[0][0], SWATCH_BOX, 0},
        {"dashed: unclear", "frame plain unclear", SWATCH_BOX, 0},
        {"added", "frame added", SWATCH_BOX, 0},
    };
    return chart_legend(canvas, top, entries, COUNT_OF(entries));
}

double flame_draw_key(struct canvas *canvas, const struct subject *subject) {
    struct text *heading = canvas_phrase(canvas);
    text_printf(heading, subject->comparison ? "Where the new %s goes" : "Where the %s goes", subject->metric->name);
    double top = chart_heading(canvas, 0, text_string(heading));
    if (subject->comparison)
        return draw_change_legend(canvas, top);
    struct text *remark = canvas_phrase(canvas);
    chart_write_quantity(remark, canvas, subject->total, subject->metric->unit);
    const struct view *view = subject->view;
    text_add(remark, view->filter || view->top || view->where.count ? " in the chosen rows" : " in all");
    bool threads = subject_count_values(subject, "thread") > 1, runs = subject_count_values(subject, "run") > 1;
    if (subject->has_parts && (threads || runs))
        text_printf(remark, ", summed over %s", !runs ? "threads" : threads ? "threads and runs" : "runs");
    return chart_remark(canvas, top, text_string(remark)) + 4;
}

struct flame {
    struct canvas *canvas;
    const struct subject *subject;
    double top, bottom, scale;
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
    canvas_text(canvas, "", box.left + FRAME_PADDING, box.top + 14, text_string(label), room);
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
        double room = box.right - box.left - 2 * FRAME_PADDING;
        if (canvas_measure(flame->canvas, "", text_string(label)) <= room)
            canvas_text(flame->canvas, "", box.left + FRAME_PADDING, box.top + 14, text_string(label), room);
    }
    return next;
}

static void draw_siblings(struct flame *flame, const struct branch *branch) {
    while ((branch = draw_crowd(flame, branch))) {
        if (flame_level(flame->subject, branch) >= 0)
            draw_frame(flame, branch);
        draw_siblings(flame, branch->children);
        branch = branch->sibling;
    }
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
    struct flame flame = {canvas, subject, top, top, subject->total > 0 ? (right - CHART_MARGIN) / subject->total : 0};
    draw_siblings(&flame, subject->roots);
    struct axis axis = {subject->metric->name,
                        subject->metric->unit,
                        {CHART_MARGIN, top, right, flame.bottom + 4},
                        .options = AXIS_TIGHT};
    axis_cover(&axis, 0, subject->total);
    axis_draw(canvas, &axis);
    canvas->height = axis.plot.bottom + AXIS_HEIGHT;
    return 0;
}
