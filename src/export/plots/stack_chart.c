#include "export/plots/stack_chart.h"

#include "export/plots/bands.h"

#include <math.h>
#include <stdlib.h>

enum { WIDEST_BAND = 28, TALLEST_PLOT = 720 };

struct stack *stack_chart_add(struct stack_chart *chart, const struct text *name) {
    struct stack stack = {.name = pool_copy_text(&chart->pool, text_string(name), name->length)};
    return stack.name && ARRAY_PUSH(&chart->stacks, stack) ? &chart->stacks.items[chart->stacks.count - 1] : NULL;
}

void stack_chart_free(struct stack_chart *chart) {
    free(chart->stacks.items);
    pool_free(&chart->pool);
}

static double sum_of(const struct stack *stack) {
    double sum = 0;
    for (size_t part = 0; part < STACK_PART_LIMIT; part++)
        sum += stack->parts[part];
    return sum;
}

static double draw_legend(struct canvas *canvas, const struct stack_chart *chart, double top) {
    struct legend_entry entries[STACK_PART_LIMIT];
    size_t count = 0;
    for (size_t part = 0; part < chart->part_count; part++) {
        bool used = false;
        for (size_t i = 0; i < chart->stacks.count; i++)
            used |= chart->stacks.items[i].parts[part] > 0;
        if (used)
            entries[count++] =
                (struct legend_entry){chart->parts[part].name, chart->parts[part].colour->fill, .shape = 0};
    }
    return count ? chart_legend(canvas, top, entries, count) : top;
}

/* A part carries its name where that fits, so that colour is not the only key. */
static void draw_stack(struct canvas *canvas, const struct stack_chart *chart, const struct axis *axis,
                       const struct stack *stack, struct box bar) {
    double sum = 0, baseline = (bar.top + bar.bottom) / 2 + 4;
    for (size_t i = 0; i < chart->part_count; i++) {
        const struct stack_part *part = &chart->parts[i];
        bar.left = axis_place(axis, sum);
        bar.right = axis_place(axis, sum += stack->parts[i]);
        if (!(bar.right - bar.left >= 0.1))
            continue;
        struct text *tip = canvas_phrase(canvas);
        text_printf(tip, "%s: ", part->name);
        chart_write_quantity(tip, canvas, stack->parts[i], chart->unit);
        bar.right -= bar.right - bar.left > 4; /* a gap, for print in grey */
        canvas_box(canvas, part->colour->fill, bar, text_string(tip));
        if (bar.bottom - bar.top >= 14 && chart->part_count > 1)
            canvas_whole_text(canvas, part->colour->text, (bar.left + bar.right) / 2, baseline, part->name,
                              bar.right - bar.left - 6);
    }
}

static const char *total_of(struct canvas *canvas, const struct stack_chart *chart, const struct stack *stack) {
    struct text *total = canvas_phrase(canvas);
    chart_write_quantity(total, canvas, sum_of(stack), chart->unit);
    return text_string(total);
}

static const char *name_of(struct canvas *canvas, const void *chart, size_t index) {
    (void)canvas;
    return ((const struct stack_chart *)chart)->stacks.items[index].name;
}

static double draw_key(struct canvas *canvas, const struct stack_chart *chart, size_t shown) {
    double top = chart_title(canvas, chart->heading);
    for (size_t i = 0; i < COUNT_OF(chart->remarks); i++)
        top = chart->remarks[i] ? chart_remark(canvas, top, chart->remarks[i]) : top;
    for (size_t i = 0; i < COUNT_OF(chart->omissions); i++)
        top = chart->omissions[i] ? chart_omission(canvas, top, chart->omissions[i]) : top;
    if (shown < chart->stacks.count) {
        struct text *remark = canvas_phrase(canvas);
        text_printf(remark, "The first %zu of %zu bars; --where chooses others.", shown, chart->stacks.count);
        top = chart_omission(canvas, top, text_string(remark));
    }
    return (chart->part_count > 1 ? draw_legend(canvas, chart, top) : top) + 6;
}

void stack_chart_draw(struct canvas *canvas, const struct stack_chart *chart) {
    size_t count = chart->stacks.count < STACK_LIMIT ? chart->stacks.count : STACK_LIMIT;
    double total_width = 0, shortest = INFINITY, longest = 0;
    for (const struct stack *stack = chart->stacks.items; stack < chart->stacks.items + count; stack++) {
        total_width = fmax(total_width, canvas_measure(canvas, "", total_of(canvas, chart, stack)));
        shortest = fmin(shortest, sum_of(stack));
        longest = fmax(longest, sum_of(stack));
    }
    struct bands bands = {count, name_of, chart, fmin(WIDEST_BAND, TALLEST_PLOT / (double)count),
                          .right_width = fmin(total_width, canvas->width * 0.3)};
    bands_lay_out(canvas, &bands, draw_key(canvas, chart, count));
    struct axis axis = {chart->quantity, chart->unit, bands.plot, .options = AXIS_GRID | AXIS_TIGHT};
    /* On a logarithmic axis the lengths of parts would mean nothing. */
    bands_cover(canvas, &axis, chart->part_count > 1 ? 0 : shortest, longest);
    axis_draw(canvas, &axis);
    for (size_t i = 0; i < count; i++) {
        const struct stack *stack = &chart->stacks.items[i];
        struct box bar = bands_bar(&bands, i);
        draw_stack(canvas, chart, &axis, stack, bar);
        double x = axis_place(&axis, sum_of(stack)) + 6;
        if (bands.named_every == 1)
            canvas_whole_text(canvas, "faint", x, (bar.top + bar.bottom) / 2 + 4, total_of(canvas, chart, stack),
                              canvas->width - x - 4);
    }
    bands_draw_names(canvas, &bands);
    canvas->height = bands.plot.bottom + AXIS_HEIGHT + 4;
}
