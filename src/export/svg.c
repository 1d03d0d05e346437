/* A picture as an SVG file of its own: on white, with no script, as a paper needs it. */
#include "export/writers.h"

#include "assets.h"

#include <errno.h>
#include <string.h>

enum { SVG_WIDTH = 960 };

static const struct plot {
    const char *name, *description;
    plot_drawer *draw;
    bool uses_weights;
} plots[] = {
    {"flame", "Flame graph", plot_flame, true},
    {"histogram", "Histograms", plot_histograms, false},
    {"threads", "Sums by thread or rank", plot_threads, false},
    {"scaling", "Scaling", plot_scaling, false},
    {"phases", "Stacked bars of the phases", plot_phases, true},
    {"states", "Threads by state", plot_states, false},
    {"slope", "Points and fitted lines", plot_slope, false},
    {"change", "Changes with their intervals", plot_change, false},
    {"time", "Intervals by the time of day", plot_over_time, false},
};

static const struct plot *find_plot(const char *name, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(plots); i++)
        if (strcmp(plots[i].name, name) == 0)
            return &plots[i];
    error_set(error, EINVAL,
              "unknown plot '%s'; use flame, histogram, threads, scaling, phases, states, slope, change or time", name);
    return NULL;
}

int plot_check(const char *plot, struct error *error) {
    return find_plot(plot, error) ? 0 : -EINVAL;
}

bool plot_uses_weights(const char *name) {
    struct error unused;
    const struct plot *plot = name ? find_plot(name, &unused) : NULL;
    return !plot || plot->uses_weights;
}

struct canvas subject_canvas(const struct subject *subject, enum canvas_encoding encoding, double width) {
    return (struct canvas){encoding, {subject->view->unit, subject->view->digits, true}, .width = width};
}

int plot_draw(struct text *out, const char *name, const struct subject *subject, double width, const char *preamble,
              struct error *error) {
    const struct plot *plot = find_plot(name, error);
    struct canvas canvas = subject_canvas(subject, CANVAS_SVG, width);
    int status = plot ? plot->draw(&canvas, subject, error) : -EINVAL;
    if (!status)
        canvas_write_svg(out, &canvas, plot->description, preamble);
    return canvas_free(&canvas) && !status ? error_no_memory(error) : status;
}

static const char *usual_plot(const struct subject *subject) {
    if (!subject->has_parts)
        return subject->branches.count > 2 ? "phases" : "histogram";
    for (size_t i = 0; !subject->table.is_tree && i < subject->table.rows.count; i++)
        if (subject->table.rows.items[i]->measures->distribution.moments.count > 1)
            return "histogram";
    return "flame";
}

int svg_write(struct text *out, const struct subject *subject, struct error *error) {
    struct text preamble = {0};
    text_printf(&preamble, "<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
                plot_style);
    /* Without --plot, the first that suits the subject. */
    const char *const choices[] = {"change", "slope", "scaling", usual_plot(subject), "flame"};
    int status = -ENODATA;
    for (size_t i = 0; status == -ENODATA && i < (subject->view->plot ? 1 : COUNT_OF(choices)); i++)
        status = plot_draw(out, subject->view->plot ? subject->view->plot : choices[i], subject, SVG_WIDTH,
                           text_string(&preamble), error);
    return scratch_free(&preamble, status, error);
}
