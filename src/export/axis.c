#include "export/axis.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum {
    TICK_LIMIT = 64,
    TICK_LENGTH = 4,
    DAY = 86400,
    LABEL_WIDTH = AXIS_WIDTH - 19,
    PIXELS_PER_TICK = 70,
    UPRIGHT_PIXELS_PER_TICK = 36,
    TITLE_OVERHANG = 12, /* of an upright title, at each end of its plot */
};

/* A logarithmic axis that spans less has evenly spaced numbers, and one that spans more has only powers. */
#define NARROW_RATIO 4
#define WIDE_RATIO 1000

static bool is_fraction(const struct axis *axis) {
    return strcmp(axis->unit, UNIT_FRACTION) == 0 || strcmp(axis->unit, UNIT_CHANGE) == 0;
}

static bool is_clock(const struct axis *axis) {
    return strcmp(axis->unit, UNIT_CLOCK) == 0;
}

static double pixels_of(const struct axis *axis) {
    return axis->options & AXIS_UPRIGHT ? axis->plot.top - axis->plot.bottom : axis->plot.right - axis->plot.left;
}

/* The nearest of 1, 2 and 5 times a power of ten, in one direction. */
static double round_number(double value, bool upwards) {
    double power = exp10(floor(log10(value))), digit = value / power;
    if (upwards)
        return power * (digit <= 1.0001 ? 1 : digit <= 2.0001 ? 2 : digit <= 5.0001 ? 5 : 10);
    return power * (digit >= 4.9999 ? 5 : digit >= 1.9999 ? 2 : 1);
}

/* Bytes are round in KiB or MiB. */
static double binary_unit(const struct axis *axis, double value) {
    bool is_bytes = axis->unit[0] == 'B' && (axis->unit[1] == '\0' || axis->unit[1] == '/');
    return is_bytes && value >= 1000 ? pow(1024, floor(log2(value * 1.024) / 10)) : 1;
}

/* The next step that is round on a clock, in seconds. */
static double round_on_clock(double seconds) {
    static const double steps[] = {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200};
    for (size_t i = 0; seconds > 0.5 && i < COUNT_OF(steps); i++)
        if (steps[i] >= seconds)
            return steps[i];
    return seconds <= 0.5 ? round_number(seconds, true) : DAY * round_number(fmax(seconds / DAY, 1), true);
}

static double round_step(const struct axis *axis, double ticks) {
    double unit = binary_unit(axis, fmax(fabs(axis->low), fabs(axis->high))), span = axis->high - axis->low;
    double step = is_clock(axis) ? round_on_clock(fmax(span / ticks * 1.3, 1e-3))
                                 : unit * round_number(span / unit / ticks * 0.8, true);
    return axis->options & AXIS_WHOLE ? fmax(step, 1) : step;
}

static void round_evenly(struct axis *axis) {
    double ticks = fabs(pixels_of(axis)) / (axis->options & AXIS_UPRIGHT ? UPRIGHT_PIXELS_PER_TICK : PIXELS_PER_TICK);
    axis->step = round_step(axis, ticks = fmax(ticks, 2));
    /* One tick gives no scale. */
    for (int tries = 0;
         tries < 4 && floor(axis->high / axis->step) <= ceil(axis->low / axis->step) && axis->options & AXIS_TIGHT;
         tries++)
        axis->step = round_step(axis, ticks *= 1.4);
    if (axis->options & AXIS_TIGHT)
        return;
    double low = floor(axis->low / axis->step + 1e-9) * axis->step;
    if (low > 0 || !(axis->options & AXIS_LOGARITHMIC))
        axis->low = low + 0.0; /* not -0 */
    axis->high = ceil(axis->high / axis->step - 1e-3) * axis->step;
}

static double transform(const struct axis *axis, double value) {
    return axis->options & AXIS_LOGARITHMIC ? log(value > 0 ? value : axis->low) : value;
}

static enum plot_side side_of(const struct axis *axis) {
    return axis->options & AXIS_UPRIGHT ? PLOT_Y : PLOT_X;
}

bool axis_choose_scale(const struct canvas *canvas, struct axis *axis, double least, bool suited) {
    enum plot_scale scale = canvas->options.scales[side_of(axis)];
    if ((scale == SCALE_AUTOMATIC ? suited : scale == SCALE_LOGARITHMIC) && least > 0 && isfinite(least))
        axis->options |= AXIS_LOGARITHMIC;
    return axis->options & AXIS_LOGARITHMIC;
}

void axis_cover(struct axis *axis, double low, double high) {
    if (!(high > low + (is_clock(axis) ? 0 : fabs(low) * 1e-6))) {
        double margin = low == 0 ? 0 : fabs(low) * 0.1;
        high = low != 0 ? high + margin : axis->options & AXIS_WHOLE || is_fraction(axis) ? 1 : 10;
        low -= margin;
    }
    axis->low = low;
    axis->high = high;
    axis->step = 0;
    if (!axis->ticks && (!(axis->options & AXIS_LOGARITHMIC) || high < low * NARROW_RATIO)) {
        round_evenly(axis);
    } else if (!axis->ticks) {
        bool binary = binary_unit(axis, high) > 1;
        axis->low = binary ? exp2(floor(log2(low))) : round_number(low, false);
        axis->high = binary ? exp2(ceil(log2(high))) : round_number(high, true);
    }
    axis->origin = transform(axis, axis->low);
    axis->factor = pixels_of(axis) / (transform(axis, axis->high) - axis->origin);
}

void axis_cover_numbers(const struct canvas *canvas, struct axis *axis, double least, double most, bool suits_log) {
    axis_cover(axis, axis_choose_scale(canvas, axis, least, suits_log) ? least : fmin(least, 0), fmax(most, 0));
}

double axis_place(const struct axis *axis, double value) {
    double start = axis->options & AXIS_UPRIGHT ? axis->plot.bottom : axis->plot.left;
    return start + (transform(axis, value) - axis->origin) * axis->factor;
}

static size_t list_powers(const struct axis *axis, double *ticks) {
    static const double multiples[] = {1, 2, 5};
    bool binary = binary_unit(axis, axis->high) > 1;
    double base = binary ? 2 : 10;
    int first = (int)floor(log(axis->low) / log(base)), last = (int)ceil(log(axis->high) / log(base));
    /* The pixels from one power to the next, and those that a label takes. */
    double apart = fabs(axis->factor) * log(base), needed = axis->options & AXIS_UPRIGHT ? 16 : 50;
    bool has_multiples = !binary && (axis->high < axis->low * 100 ||
                                     (axis->high <= axis->low * WIDE_RATIO && apart * log10(2) >= needed));
    int stride = (int)fmax(ceil(needed / fmax(apart, 1e-3)), 1 + (last - first) / 10.0);
    size_t count = 0, each = has_multiples ? COUNT_OF(multiples) : 1;
    for (int exponent = first; exponent <= last; exponent += has_multiples ? 1 : stride)
        for (size_t i = 0; i < each && count < TICK_LIMIT; i++) {
            double value = multiples[i] * pow(base, exponent);
            if (value >= fmax(axis->low, axis->options & AXIS_WHOLE ? 1 : 0) * 0.999 && value <= axis->high * 1.001)
                ticks[count++] = value;
        }
    return count;
}

static size_t list_round_ticks(const struct axis *axis, double *ticks) {
    if (axis->step == 0)
        return list_powers(axis, ticks);
    double first = ceil(axis->low / axis->step - 1e-6);
    size_t count = 0;
    for (; count < TICK_LIMIT && first + (double)count <= axis->high / axis->step + 1e-6; count++)
        ticks[count] = (first + (double)count) * axis->step + 0.0;
    return count;
}

static bool has_unit_on_ticks(const struct axis *axis) {
    return !axis->ticks && axis->step == 0;
}

static const char *name_of(const struct canvas *canvas, const struct axis *axis) {
    const struct plot_options *options = &canvas->options;
    if (axis->options & AXIS_UPRIGHT)
        return axis->panel < options->y_titles.count ? options->y_titles.items[axis->panel] : axis->name;
    return options->x_title && axis->name[0] ? options->x_title : axis->name;
}

/* Leaves the title in the canvas' phrase, and returns the size of the unit that it names. */
static double compose_title(struct canvas *canvas, const struct axis *axis) {
    struct text *title = canvas_phrase(canvas);
    text_add(title, name_of(canvas, axis));
    double size = is_fraction(axis) ? 0.01 : 1;
    if (!is_fraction(axis) && !is_clock(axis) && !axis->ticks && !has_unit_on_ticks(axis)) {
        size_t name_length = title->length;
        text_add(title, name_length ? " (" : "(");
        size_t start = title->length;
        size = quantity_write_scale(title, fmax(fabs(axis->low), fabs(axis->high) * 0.9), axis->unit, canvas->numbers);
        if (title->length > start)
            text_add_char(title, ')');
        else if (!title->failure)
            title->bytes[title->length = name_length] = '\0';
    }
    if (axis->options & AXIS_LOGARITHMIC)
        text_add(title, title->length ? ", log scale" : "log scale");
    return size;
}

static double upright_title_room(const struct axis *axis) {
    return axis->plot.bottom - axis->plot.top + 2 * TITLE_OVERHANG;
}

/* Returns the pixels that a second line takes from the labels of an upright axis. */
static double draw_title(struct canvas *canvas, const struct axis *axis, const char *title) {
    const struct box *plot = &axis->plot;
    if (axis->options & AXIS_UPRIGHT)
        return fmax(canvas_wrap(canvas, "middle turned", -(plot->top + plot->bottom) / 2,
                                plot->left - AXIS_WIDTH - axis->widening + 13, title, upright_title_room(axis),
                                axis->options & AXIS_WRAPS ? 2 : 1) -
                        CANVAS_LINE,
                    0);
    double half = fmin(canvas_measure(canvas, "", title), canvas->width - 8) / 2;
    double middle = fmin(fmax((plot->left + plot->right) / 2, half + 4), canvas->width - half - 4);
    canvas_text(canvas, "middle", middle, plot->bottom + 35, title, 2 * half);
    return 0;
}

/* Midnight has its date. */
static const char *clock_label(struct text *label, const struct axis *axis, double seconds) {
    double milliseconds = round(seconds * 1e3), whole = floor(milliseconds / 1e3);
    const char *form = fmod(milliseconds, DAY * 1e3) == 0 ? "%Y-%m-%d" : axis->step < 60 ? "%H:%M:%S" : "%H:%M";
    char time[32] = "";
    struct tm parts;
    if (fabs(whole) < 0x1p40 && gmtime_r(&(time_t){(time_t)whole}, &parts))
        strftime(time, sizeof time, form, &parts);
    text_add(label, time);
    if (axis->step < 1 && strchr(time, ':'))
        text_printf(label, ".%03.0f", milliseconds - whole * 1e3);
    return text_string(label);
}

static const char *tick_label(struct canvas *canvas, const struct axis *axis, double value, double size) {
    struct text *label = canvas_phrase(canvas);
    if (is_clock(axis))
        return clock_label(label, axis, value);
    if (has_unit_on_ticks(axis)) {
        size = quantity_write_scale(label, value, axis->unit, canvas->numbers);
        label = canvas_phrase(canvas);
    }
    if (value != 0 && (value < 0 || strcmp(axis->unit, UNIT_CHANGE) == 0))
        text_add(label, value < 0 ? "−" : "+");
    double number = fabs(value) / size, decimals = axis->step > 0 ? ceil(-log10(axis->step / size) - 1e-6) : 0;
    if (decimals > 0 && decimals < 8 && value != 0)
        quantity_write_fixed(label, number, (unsigned)decimals);
    else
        text_printf(label, axis->options & AXIS_UPRIGHT ? "%.6g" : "%.12g", number);
    if (is_fraction(axis))
        text_add_char(label, '%');
    if (has_unit_on_ticks(axis)) {
        size_t length = label->length;
        text_add_char(label, ' ');
        quantity_write_scale(label, value, axis->unit, canvas->numbers);
        if (label->length == length + 1)
            label->bytes[--label->length] = '\0';
    }
    return text_string(label);
}

static void draw_rules(struct canvas *canvas, const struct axis *axis, const double *ticks, size_t count, bool grid) {
    const struct box *plot = &axis->plot;
    bool upright = axis->options & AXIS_UPRIGHT;
    canvas_begin_path(canvas, grid ? "grid" : "axis");
    if (!grid) {
        canvas_step(canvas, 'M', plot->left, plot->bottom);
        canvas_step(canvas, upright ? 'V' : 'H', plot->right, plot->top);
    }
    for (size_t i = 0; i < count; i++) {
        double at = axis_place(axis, ticks[i]);
        canvas_step(canvas, 'M', upright ? plot->left : at, upright ? at : plot->bottom);
        canvas_step(canvas, upright ? 'H' : 'V', grid ? plot->right : plot->left - TICK_LENGTH,
                    grid ? plot->top : plot->bottom + TICK_LENGTH);
    }
    canvas_end_path(canvas, NULL);
}

/* A label that would touch the one before it, or the edge, is left out: a number with a gap would mislead. */
static void draw_labels(struct canvas *canvas, const struct axis *axis, const double *ticks, size_t count) {
    double size = compose_title(canvas, axis), free_from = -INFINITY;
    double room = LABEL_WIDTH + axis->widening - draw_title(canvas, axis, text_string(&canvas->phrase));
    for (size_t i = 0; i < count; i++) {
        const char *label = tick_label(canvas, axis, ticks[i], size);
        double at = axis_place(axis, ticks[i]), width = canvas_measure(canvas, "", label);
        if (axis->options & AXIS_UPRIGHT && -at - 7 >= free_from && width <= room) {
            canvas_text(canvas, "faint end", axis->plot.left - 7, at + 4, label, width);
            free_from = -at + 8;
        } else if (!(axis->options & AXIS_UPRIGHT) && at - width / 2 >= fmax(free_from, 0) &&
                   at + width / 2 <= canvas->width) {
            canvas_text(canvas, "faint middle", at, axis->plot.bottom + 17, label, width);
            free_from = at + width / 2 + 6;
        }
    }
}

void axis_widen(struct canvas *canvas, struct axis *axis) {
    double ticks[TICK_LIMIT], size = compose_title(canvas, axis), widest = axis->options & AXIS_SNUG ? 0 : LABEL_WIDTH;
    double gap = axis->options & AXIS_SNUG ? 10 : 0;
    bool wraps = canvas_measure(canvas, "", text_string(&canvas->phrase)) > upright_title_room(axis);
    for (size_t i = list_round_ticks(axis, ticks); i-- > 0;)
        widest = fmax(widest, ceil(canvas_measure(canvas, "", tick_label(canvas, axis, ticks[i], size))) + gap);
    double spare = fmax(axis->plot.right - axis->plot.left - NARROWEST_PLOT, 0);
    axis->widening = fmin(widest - LABEL_WIDTH + (wraps ? CANVAS_LINE : 0), spare);
    axis->options |= wraps && widest - LABEL_WIDTH + CANVAS_LINE <= spare ? AXIS_WRAPS : 0;
    axis->plot.left += axis->widening;
}

void axis_draw(struct canvas *canvas, const struct axis *axis) {
    canvas->axis_counts[side_of(axis)]++;
    canvas->has_logarithmic_axis[side_of(axis)] |= (axis->options & AXIS_LOGARITHMIC) != 0;
    if (!canvas_begin_part(canvas, axis, sizeof *axis))
        return;
    double round_ticks[TICK_LIMIT];
    const double *ticks = axis->ticks ? axis->ticks : round_ticks;
    size_t count = axis->ticks ? axis->tick_count : list_round_ticks(axis, round_ticks);
    if (axis->options & AXIS_GRID)
        draw_rules(canvas, axis, ticks, count, true);
    draw_rules(canvas, axis, ticks, count, false);
    draw_labels(canvas, axis, ticks, count);
    canvas_end_part(canvas);
}
