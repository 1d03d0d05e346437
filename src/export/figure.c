#include "export/figure.h"

#include "assets.h"
#include "export/pdf.h"

#include <errno.h>
#include <math.h>

enum { USUAL_WIDTH = 960, PAGE_POINTS = 700 /* the height of the text on a full page of A4 */ };

static struct canvas blank_canvas(enum view_format format, const struct view *view, double stretch) {
    const struct plot_options *options = &view->plot_options;
    return (struct canvas){format == FORMAT_PDF ? CANVAS_RECORDS : CANVAS_SVG,
                           {view->unit, view->digits, true},
                           .width = options->size.width > 0 ? options->size.width : USUAL_WIDTH,
                           .options = *options,
                           .stretch = stretch};
}

/* Text takes the height that it needs, and the plots share the rest. Two trial drawings tell how much that is. */
static int find_stretch(const struct view *view, const struct figure_source *source, double *stretch,
                        struct error *error) {
    const double trial = 0.01;
    double heights[2];
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        struct canvas canvas = blank_canvas(FORMAT_SVG, view, (double)i * trial);
        int status = source->draw(&canvas, source->context, error);
        heights[i] = canvas.height;
        if (canvas_free(&canvas) || status)
            return status ? status : error_no_memory(error);
    }
    double missing = view->plot_options.size.height - heights[0];
    *stretch = heights[1] > heights[0] ? missing / (heights[1] - heights[0]) * trial : 0;
    return 0;
}

static void set_height(struct canvas *canvas) {
    const struct plot_size *size = &canvas->options.size;
    struct text *warning = canvas_phrase(canvas);
    double points = canvas->height * size->points_per_pixel;
    if (size->height == 0 && points > PAGE_POINTS)
        text_printf(warning, "the figure is %.0f cm high, which is more than a page; choose fewer rows",
                    points / 72 * 2.54);
    else if (size->height > 0 && canvas->height >= size->height + 1)
        text_printf(warning, "the figure is %.0f%% higher than --plot-size says, so that its plots keep room",
                    ceil((canvas->height / size->height - 1) * 100));
    else if (size->height > 0)
        canvas->height = size->height;
    if (warning->length)
        canvas_warn(canvas, text_string(warning));
}

static int check_options_were_obeyed(const struct canvas *canvas, struct error *error) {
    const struct plot_options *options = &canvas->options;
    if (!canvas->axis_counts[PLOT_Y] && (options->y_titles.count || options->scales[PLOT_Y]))
        return error_set(error, EINVAL, "%s: this plot has no vertical axis",
                         options->y_titles.count ? "--y-title" : "--y-scale");
    for (enum plot_side side = PLOT_X; side < PLOT_SIDE_COUNT; side++)
        if (options->scales[side] == SCALE_LOGARITHMIC && !canvas->has_logarithmic_axis[side])
            return error_set(
                error, EINVAL,
                "--%c-scale log: this axis shows parts of a whole, dates, or numbers that are not positive",
                "xy"[side]);
    return 0;
}

static void write_svg(struct text *out, struct canvas *canvas, const char *name) {
    struct text preamble = {0};
    text_printf(&preamble, "<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
                plot_style);
    canvas_write_svg(out, canvas, name, text_string(&preamble));
    canvas->failure = text_finish(&preamble) ? -ENOMEM : canvas->failure;
}

int figure_write(struct text *out, enum view_format format, const struct view *view, const struct figure_source *source,
                 struct error *error) {
    const char *title = view->plot_options.title, *name = title && *title ? title : source->description;
    double stretch = 0;
    int status = view->plot_options.size.height > 0 ? find_stretch(view, source, &stretch, error) : 0;
    struct canvas canvas = blank_canvas(format, view, stretch);
    status = status ? status : source->draw(&canvas, source->context, error);
    status = status ? status : check_options_were_obeyed(&canvas, error);
    if (!status)
        set_height(&canvas);
    if (!status && format == FORMAT_PDF)
        status = pdf_write(out, &canvas, name, error);
    else if (!status)
        write_svg(out, &canvas, name);
    if (!status)
        fputs(text_string(&canvas.warnings), stderr);
    return canvas_free(&canvas) && !status ? error_no_memory(error) : status;
}
