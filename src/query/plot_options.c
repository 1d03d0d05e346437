#include "query/plot_options.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* In PostScript's points, of which an inch has 72. */
#define PLOT_CENTIMETRE (72 / 2.54)
#define PLOT_LEAST_POINTS (6 * PLOT_CENTIMETRE)
enum { PLOT_MOST_PIXELS = 20000 };

int plot_set_scale(void *field, const char *const *values, struct error *error) {
    int choice = option_choose(values[0], "linear|log", error);
    if (choice >= 0)
        *(enum plot_scale *)field = (enum plot_scale)(SCALE_LINEAR + choice);
    return choice < 0 ? choice : 0;
}

/* Moves `*text` past a number and its unit. `*points` is the size of that unit, 0 for pixels, or NaN if it has none. */
static double plot_parse_length(const char **text, double *points) {
    /* A point is TeX's, as \the\columnwidth prints it. */
    static const struct {
        char name[3];
        double points;
    } units[] = {{"px", 0}, {"pt", 72 / 72.27}, {"mm", PLOT_CENTIMETRE / 10}, {"cm", PLOT_CENTIMETRE}, {"in", 72}};
    char *end;
    double number = number_parse(*text, &end);
    *text = end;
    *points = NAN;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strncmp(end, units[i].name, 2) == 0)
            *points = units[i].points, *text = end + 2;
    return number;
}

int plot_set_size(void *field, const char *const *values, struct error *error) {
    const char *text = values[0];
    double width_unit, height_unit = NAN, width = plot_parse_length(&text, &width_unit), height = 0;
    bool has_height = *text == 'x';
    if (has_height) {
        text++;
        height = plot_parse_length(&text, &height_unit);
    }
    width_unit = isnan(width_unit) ? fmax(height_unit, 0) : width_unit;
    height_unit = isnan(height_unit) ? width_unit : height_unit;
    if (*text || !(width > 0) || (has_height && !(height > 0)) || (width_unit > 0) != (height_unit > 0))
        return error_set(error, EINVAL, "'%s' is not a size, such as 8.5cm, 3.3x2in, 241pt or 600x400px", values[0]);
    if (width_unit > 0 ? width * width_unit < PLOT_LEAST_POINTS - 0.01 : width < PLOT_NARROWEST)
        return error_set(error, EINVAL, "a figure needs a width of 6cm, or of %dpx", PLOT_NARROWEST);
    struct plot_size size = {width, height, 0};
    if (width_unit > 0) {
        double scale = fmin(PLOT_POINTS_PER_PIXEL, width * width_unit / PLOT_NARROWEST);
        size = (struct plot_size){width * width_unit / scale, height * height_unit / scale, scale};
    }
    if (fmax(size.width, size.height) > PLOT_MOST_PIXELS)
        return error_set(error, EINVAL, "a figure is at most 470cm, or %dpx, on a side", PLOT_MOST_PIXELS);
    *(struct plot_size *)field = size;
    return 0;
}

const char *plot_options_name_one(const struct plot_options *options) {
    return options->title            ? "--title"
           : options->x_title        ? "--x-title"
           : options->y_titles.count ? "--y-title"
           : options->scales[PLOT_X] ? "--x-scale"
           : options->scales[PLOT_Y] ? "--y-scale"
           : options->size.width > 0 ? "--plot-size"
           : options->no_remarks     ? "--no-remarks"
                                     : NULL;
}
