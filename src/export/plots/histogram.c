/* A row's samples on a logarithmic axis, with its percentiles, and its first calls against the later ones. */
#include "export/plots/plots.h"

#include <errno.h>
#include <math.h>

enum { BIN_LIMIT = 60, PLOT_HEIGHT = 150, ZERO_WIDTH = 30, PANEL_LIMIT = 12, MARK_COUNT = 3, PASS_HEIGHT = 16 };

struct histogram {
    double least, least_positive, most;
    struct axis values, counts;
    size_t bin_count;
    uint64_t bins[BIN_LIMIT];
    uint64_t zeros; /* which a logarithmic axis has no place for: they stand to its left */
};

static void find_range(void *context, const struct tally *tallies, size_t count) {
    struct histogram *histogram = context;
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        if (tally->value < histogram->least)
            histogram->least = tally->value;
        if (tally->value > histogram->most)
            histogram->most = tally->value;
        if (tally->value > 0 && tally->value < histogram->least_positive)
            histogram->least_positive = tally->value;
    }
}

static void fill_bins(void *context, const struct tally *tallies, size_t count) {
    struct histogram *histogram = context;
    const struct axis *axis = &histogram->values;
    double bins_per_pixel = (double)histogram->bin_count / (axis->plot.right - axis->plot.left);
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        if (tally->value == 0 && axis->options & AXIS_LOGARITHMIC) {
            histogram->zeros += tally->count;
            continue;
        }
        double bin = (axis_place(axis, tally->value) - axis->plot.left) * bins_per_pixel;
        size_t last = histogram->bin_count - 1;
        histogram->bins[bin >= (double)last ? last : bin > 0 ? (size_t)bin : 0] += tally->count;
    }
}

static int count_samples(struct histogram *histogram, const struct row *row, struct box plot) {
    const struct distribution *distribution = &row->measures->distribution;
    *histogram = (struct histogram){INFINITY, INFINITY, -INFINITY, .bin_count = BIN_LIMIT};
    int status = distribution_visit(distribution, find_range, histogram);
    if (status || histogram->least > histogram->most || row->metric->each == SAMPLE_WEIGHT)
        return status ? status : -ENODATA;
    if (distribution->moments.count < 200)
        histogram->bin_count /= 2;
    bool logarithmic = histogram->least >= 0 && histogram->most > 0;
    histogram->values = (struct axis){row->metric->name, row->metric->unit, plot, .options = 0};
    if (logarithmic) {
        histogram->values.options = AXIS_LOGARITHMIC;
        histogram->values.plot.left += histogram->least == 0 ? ZERO_WIDTH : 0;
    }
    axis_cover(&histogram->values, logarithmic ? histogram->least_positive : histogram->least, histogram->most);
    status = distribution_visit(distribution, fill_bins, histogram);
    uint64_t tallest = histogram->zeros;
    for (size_t i = 0; i < histogram->bin_count; i++)
        tallest = histogram->bins[i] > tallest ? histogram->bins[i] : tallest;
    histogram->counts = (struct axis){row->metric->each == SAMPLE_CALL ? "calls" : "samples", UNIT_NONE, plot,
                                      .options = AXIS_UPRIGHT | AXIS_WHOLE | AXIS_GRID};
    axis_cover(&histogram->counts, 0, (double)tallest);
    return status;
}

/* One slow call in a million is what the reader looks for, so no bar is too low to see. */
static double bar_top(const struct histogram *histogram, uint64_t count) {
    double base = histogram->counts.plot.bottom;
    return count ? fmin(round(axis_place(&histogram->counts, (double)count)), base - 2) : base;
}

static void draw_bars(struct canvas *canvas, const struct histogram *histogram) {
    struct box plot = histogram->values.plot;
    double width = (plot.right - plot.left) / (double)histogram->bin_count, y = plot.bottom;
    canvas_begin_path(canvas, "fill sky");
    canvas_step(canvas, 'M', plot.left, y);
    for (size_t i = 0; i <= histogram->bin_count; i++) {
        double top = bar_top(histogram, i < histogram->bin_count ? histogram->bins[i] : 0);
        if (top == y)
            continue;
        canvas_step(canvas, 'H', round(plot.left + width * (double)i), 0);
        canvas_step(canvas, 'V', 0, y = top);
    }
    double zero = plot.left - ZERO_WIDTH + 2;
    if (histogram->zeros)
        canvas_step_box(canvas, (struct box){zero, bar_top(histogram, histogram->zeros), zero + 10, plot.bottom});
    canvas_end_path(canvas, NULL);
    if (histogram->zeros)
        canvas_text(canvas, "faint middle", zero + 3, plot.bottom + 17, "0", ZERO_WIDTH);
}

static double place_value(const struct histogram *histogram, double value) {
    const struct axis *axis = &histogram->values;
    if (histogram->zeros && value < axis->low)
        return value > 0 ? axis->plot.left : axis->plot.left - ZERO_WIDTH + 7;
    return round(axis_place(axis, value < axis->low ? axis->low : value > axis->high ? axis->high : value));
}

/* Each label stands above its line, unless its neighbours or the edges push it aside. */
static void spread_labels(double *labels, const double *lines, size_t count, double room, double left, double right) {
    double rightwards[MARK_COUNT], leftwards[MARK_COUNT];
    for (size_t i = 0, k = count - 1; i < count; i++, k--) {
        rightwards[i] = i ? fmax(lines[i], rightwards[i - 1] + room) : lines[i];
        leftwards[k] = i ? fmin(lines[k], leftwards[k + 1] - room) : lines[k];
    }
    for (size_t i = 0; i < count; i++)
        labels[i] = fmin(fmax(round((rightwards[i] + leftwards[i]) / 2), left + room * (double)i),
                         right - room * (double)(count - 1 - i));
}

static int draw_percentiles(struct canvas *canvas, const struct histogram *histogram, struct row *row) {
    static const double fractions[MARK_COUNT] = {0.5, 0.9, 0.99};
    static const char *const names[MARK_COUNT] = {"p50 ", "p90 ", "p99 "};
    const struct box *plot = &histogram->counts.plot;
    double values[MARK_COUNT], lines[MARK_COUNT], labels[MARK_COUNT], room = 0;
    int status = distribution_quantiles(&row->measures->distribution, fractions, MARK_COUNT, values);
    if (status)
        return status;
    /* A percentile is marked only where the samples are enough for one to lie beyond it. */
    uint64_t samples = histogram->most > histogram->least ? row->measures->distribution.moments.count : 1;
    size_t count = samples >= 100 ? 3 : samples >= 10 ? 2 : 1, starts[MARK_COUNT];
    struct text *texts = canvas_phrase(canvas);
    for (size_t i = 0; i < count; i++) {
        starts[i] = texts->length;
        text_add(texts, names[i]);
        if (row_is_estimated(row, &(struct statistic){.kind = STATISTIC_QUANTILE}))
            text_add_char(texts, '~');
        chart_write_quantity(texts, canvas, values[i], row->metric->unit);
        text_add_char(texts, '\0');
        if (texts->failure)
            return texts->failure;
        room = fmax(room, ceil(canvas_measure(canvas, "", texts->bytes + starts[i])) + 6);
        lines[i] = place_value(histogram, values[i]);
    }
    room = fmin(room, floor(canvas->width / MARK_COUNT) - 4);
    spread_labels(labels, lines, count, room, room / 2 + 4, canvas->width - room / 2 - 4);
    canvas_begin_path(canvas, "mark");
    for (size_t i = 0; i < count; i++) {
        canvas_step(canvas, 'M', lines[i], plot->bottom);
        canvas_step(canvas, 'V', 0, plot->top - 2);
        canvas_step(canvas, 'L', labels[i], plot->top - 14);
    }
    canvas_end_path(canvas, NULL);
    for (size_t i = 0; i < count; i++)
        canvas_text(canvas, "middle", labels[i], plot->top - 18, texts->bytes + starts[i], room);
    return 0;
}

/* Only the moments of the first calls are kept, so each side is a marker at its mean. */
static void draw_pass(struct canvas *canvas, const struct histogram *histogram, const struct moments *moments,
                      bool first, double y) {
    double mean = moments_mean(moments), x = place_value(histogram, mean);
    canvas_marker(canvas, chart_colours[first ? COLOUR_VERMILION : COLOUR_BLUE].fill,
                  first ? SHAPE_DIAMOND : SHAPE_DISC, x, y, NULL);
    struct text *label = canvas_phrase(canvas);
    quantity_write_count(label, moments->count);
    text_add(label, first ? " first: mean " : " later: mean ");
    chart_write_quantity(label, canvas, mean, histogram->values.unit);
    if (moments->count > 1 && canvas->numbers.digits <= 3 && canvas->numbers.unit == VIEW_UNIT_AUTOMATIC) {
        text_add(label, ", sd ");
        chart_write_quantity(label, canvas, moments_sd(moments), histogram->values.unit);
    }
    if (x < canvas->width / 2)
        canvas_text(canvas, "", x + 8, y + 4, text_string(label), canvas->width - x - 8);
    else
        canvas_text(canvas, "end", x - 8, y + 4, text_string(label), x - 8);
}

int histogram_draw(struct canvas *canvas, struct row *row) {
    const struct measures *measures = row->measures;
    struct moments later = moments_without(&measures->distribution.moments, &measures->first);
    bool has_passes = measures->first.count > 0 && later.count > 0;
    struct box plot = {CHART_MARGIN + AXIS_WIDTH, 64, canvas->width - 2 * CHART_MARGIN, 64 + PLOT_HEIGHT};
    struct histogram histogram;
    int status = count_samples(&histogram, row, plot);
    if (status)
        return status;

    axis_draw(canvas, &histogram.counts);
    draw_bars(canvas, &histogram);
    axis_draw(canvas, &histogram.values);
    canvas->height = plot.bottom + AXIS_HEIGHT + 4;
    if (has_passes) {
        draw_pass(canvas, &histogram, &measures->first, true, canvas->height + 6);
        draw_pass(canvas, &histogram, &later, false, canvas->height + 6 + PASS_HEIGHT);
        canvas->height += 2 * PASS_HEIGHT + 6;
    }
    return draw_percentiles(canvas, &histogram, row);
}

struct panels {
    const struct subject *subject;
    struct row *rows[PANEL_LIMIT];
};

static int draw_panel(struct canvas *canvas, size_t index, void *context) {
    const struct panels *panels = context;
    plot_heading(canvas, panels->subject, panels->rows[index]);
    return histogram_draw(canvas, panels->rows[index]);
}

int plot_histograms(struct canvas *canvas, const struct subject *subject, struct error *error) {
    struct panels panels = {.subject = subject};
    size_t count = 0;
    for (size_t i = 0; i < subject->branches.count; i++) {
        struct row *row = subject->branches.items[i]->row;
        const struct distribution *samples = row ? &row->measures->distribution : NULL;
        if (samples && row->metric->each != SAMPLE_WEIGHT && (samples->tallies.count > 0 || samples->stored) &&
            count++ < PANEL_LIMIT)
            panels.rows[count - 1] = row;
    }
    if (count == 0)
        return error_set(error, ENODATA, "no row has samples for a histogram");
    int status = chart_panels(canvas, count, PANEL_LIMIT, draw_panel, &panels);
    return status ? error_system(error, -status, "cannot read the samples") : 0;
}
