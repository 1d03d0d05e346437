#include "export/plots/stack_chart.h"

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
        double room = bar.right - bar.left - 6;
        if (bar.bottom - bar.top >= 14 && chart->part_count > 1 && canvas_measure(canvas, "", part->name) <= room)
            canvas_text(canvas, part->colour->text, (bar.left + bar.right) / 2, baseline, part->name, room);
    }
}

static const char *total_of(struct canvas *canvas, const struct stack_chart *chart, const struct stack *stack) {
    struct text *total = canvas_phrase(canvas);
    chart_write_quantity(total, canvas, sum_of(stack), chart->unit);
    return text_string(total);
}

void stack_chart_draw(struct canvas *canvas, const struct stack_chart *chart) {
    size_t count = chart->stacks.count < STACK_LIMIT ? chart->stacks.count : STACK_LIMIT;
    double name_width = 0, total_width = 0, longest = 0, band = fmin(WIDEST_BAND, TALLEST_PLOT / (double)count);
    for (size_t i = 0; i < count; i++) {
        name_width = fmax(name_width, canvas_measure(canvas, "", chart->stacks.items[i].name));
        total_width = fmax(total_width, canvas_measure(canvas, "", total_of(canvas, chart, &chart->stacks.items[i])));
        longest = fmax(longest, sum_of(&chart->stacks.items[i]));
    }
    name_width = fmin(name_width, canvas->width * 0.35);
    total_width = fmin(total_width, canvas->width * 0.2);
    double top = chart_heading(canvas, 0, chart->heading);
    for (size_t i = 0; i < COUNT_OF(chart->remarks); i++)
        top = chart->remarks[i] ? chart_remark(canvas, top, chart->remarks[i]) : top;
    if (count < chart->stacks.count) {
        struct text *remark = canvas_phrase(canvas);
        text_printf(remark, "The first %zu of %zu bars; --where chooses others.", count, chart->stacks.count);
        top = chart_remark(canvas, top, text_string(remark));
    }
    top = (chart->part_count > 1 ? draw_legend(canvas, chart, top) : top) + 6;
    struct box plot = {CHART_MARGIN + name_width + 8, top, canvas->width - CHART_MARGIN - total_width,
                       top + band * (double)count + 4};
    struct axis axis = {chart->quantity, chart->unit, plot, .options = AXIS_GRID | AXIS_TIGHT};
    axis_cover(&axis, 0, longest);
    axis_draw(canvas, &axis);
    for (size_t i = 0; i < count; i++) {
        const struct stack *stack = &chart->stacks.items[i];
        struct box bar = chart_bar(plot, i, count);
        draw_stack(canvas, chart, &axis, stack, bar);
        if (i % chart_named_every(band))
            continue;
        double baseline = (bar.top + bar.bottom) / 2 + 4;
        canvas_text(canvas, "end", plot.left - 8, baseline, stack->name, name_width);
        if (chart_named_every(band) == 1)
            canvas_text(canvas, "faint", axis_place(&axis, sum_of(stack)) + 6, baseline, total_of(canvas, chart, stack),
                        total_width);
    }
    canvas->height = plot.bottom + AXIS_HEIGHT + 4;
}
