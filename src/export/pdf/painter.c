#include "export/pdf/painter.h"

#include "export/pdf/style.h"

#include <cairo-pdf.h>
#include <ctype.h>
#include <pango/pangocairo.h>
#include <string.h>

/* Pango has whole numbers of 1/1024 of a unit, and may round some to whole units, so text is laid out enlarged. */
enum { TEXT_ZOOM = 64 };

struct page {
    cairo_t *cairo;
    PangoLayout *layout;
    const char *sheet;
    GHashTable *path_styles, *text_styles; /* by their classes */
};

static bool has_fonts(void) {
    PangoFontMap *fonts = pango_cairo_font_map_get_default();
    PangoContext *context = pango_font_map_create_context(fonts);
    PangoFont *font = pango_font_map_load_font(fonts, context, pango_context_get_font_description(context));
    if (font)
        g_object_unref(font);
    g_object_unref(context);
    return font != NULL;
}

/* NULL if the sheet is not understood. */
static const struct style *style_of(const struct page *page, const char *classes, bool is_text) {
    GHashTable *styles = is_text ? page->text_styles : page->path_styles;
    struct style *style = g_hash_table_lookup(styles, classes);
    if (style)
        return style;
    g_hash_table_insert(styles, (char *)classes, style = g_new(struct style, 1));
    return style_compute(style, page->sheet, is_text ? "text" : "path", classes) ? style : NULL;
}

/* The commands that the canvas uses. Returns where the step ends, or NULL for any other. */
static const char *trace_step(cairo_t *cairo, char command, const char *at) {
    double x = 0, y = 0, numbers[6] = {0};
    cairo_get_current_point(cairo, &x, &y);
    size_t count = command == 'c' ? 6 : strchr("MmLl", command) ? 2 : strchr("HhVv", command) ? 1 : 0;
    for (size_t i = 0; i < count; i++)
        numbers[i] = number_parse(at, (char **)&at);
    double from_x = islower(command) ? x : 0, from_y = islower(command) ? y : 0;
    switch (toupper(command)) {
    case 'M':
        return cairo_move_to(cairo, from_x + numbers[0], from_y + numbers[1]), at;
    case 'L':
        return cairo_line_to(cairo, from_x + numbers[0], from_y + numbers[1]), at;
    case 'H':
        return cairo_line_to(cairo, from_x + numbers[0], y), at;
    case 'V':
        return cairo_line_to(cairo, x, from_y + numbers[0]), at;
    case 'C':
        return cairo_rel_curve_to(cairo, numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]), at;
    case 'Z':
        return cairo_close_path(cairo), at;
    default:
        return NULL;
    }
}

static bool paint_path(cairo_t *cairo, const struct style *style, const char *data) {
    while (data && *data)
        data = trace_step(cairo, *data, data + 1);
    if (style->fill.kind != PAINT_NONE) {
        cairo_set_source_rgba(cairo, style->fill.red, style->fill.green, style->fill.blue, style->fill_opacity);
        cairo_fill_preserve(cairo);
    }
    if (style->stroke.kind != PAINT_NONE) {
        cairo_set_source_rgb(cairo, style->stroke.red, style->stroke.green, style->stroke.blue);
        cairo_set_line_width(cairo, style->stroke_width);
        cairo_set_line_join(cairo, style->has_round_joins ? CAIRO_LINE_JOIN_ROUND : CAIRO_LINE_JOIN_MITER);
        cairo_set_dash(cairo, style->dashes, style->dashes[0] > 0 ? 2 : 0, 0);
        cairo_stroke_preserve(cairo);
    }
    cairo_new_path(cairo);
    return data != NULL;
}

/* The layout was made for a font like Helvetica. Text in a wider one is narrowed, so that it overlaps nothing. */
static void paint_text(const struct page *page, const struct style *style, bool is_turned, const char *place,
                       const char *text) {
    double x = number_parse(place, (char **)&place), y = number_parse(place, (char **)&place);
    double room = number_parse(place, NULL);
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_family(font, style->font_families);
    pango_font_description_set_weight(font, style->is_bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_font_description_set_absolute_size(font, style->font_size * TEXT_ZOOM * PANGO_SCALE);
    pango_layout_set_font_description(page->layout, font);
    pango_font_description_free(font);
    pango_layout_set_text(page->layout, text, -1);
    int units;
    pango_layout_get_size(page->layout, &units, NULL);
    double width = pango_units_to_double(units) / TEXT_ZOOM, narrowing = width > room + 1 ? room / width : 1;
    cairo_save(page->cairo);
    cairo_rotate(page->cairo, is_turned ? -G_PI_2 : 0);
    cairo_move_to(page->cairo, x - width * narrowing * style->anchor, y);
    cairo_scale(page->cairo, narrowing / TEXT_ZOOM, 1.0 / TEXT_ZOOM);
    cairo_set_source_rgb(page->cairo, style->fill.red, style->fill.green, style->fill.blue);
    pango_cairo_show_layout_line(page->cairo, pango_layout_get_line_readonly(page->layout, 0));
    cairo_restore(page->cairo);
    cairo_new_path(page->cairo);
}

static const char *paint_records(const struct page *page, const char *at, const char *end) {
    while (at < end) {
        const char *classes = at, *data = classes + strlen(classes) + 1, *text = data + strlen(data) + 1;
        const struct style *style = style_of(page, classes, *text);
        if (!style)
            return "plot.css has a rule that pdf.so does not know";
        if (*text)
            paint_text(page, style, style_has_class(classes, "turned", strlen("turned")), data, text);
        else if (!paint_path(page->cairo, style, data))
            return "a path has a command that pdf.so does not know";
        at = text + strlen(text) + 1;
    }
    return NULL;
}

/* Hinting is for screens, and would change the widths. */
static PangoLayout *make_layout(void) {
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    PangoLayout *layout = pango_layout_new(context);
    g_object_unref(context);
    pango_layout_set_single_paragraph_mode(layout, true);
    pango_layout_set_auto_dir(layout, false); /* as in SVG, a name in Hebrew does not turn its whole line round */
    return layout;
}

static cairo_status_t take_bytes(void *out, const unsigned char *bytes, unsigned length) {
    text_add_bytes(out, (const char *)bytes, length);
    return CAIRO_STATUS_SUCCESS;
}

static const char *paint(struct text *out, const struct painting *painting) {
    cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(take_bytes, out, painting->width, painting->height);
    cairo_pdf_surface_restrict_to_version(surface, CAIRO_PDF_VERSION_1_5); /* pdflatex warns of later ones */
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE, painting->title);
    struct page page = {cairo_create(surface), make_layout(), painting->style_sheet,
                        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    cairo_set_source_rgb(page.cairo, 1, 1, 1);
    cairo_paint(page.cairo);
    cairo_scale(page.cairo, painting->width / painting->pixels, painting->width / painting->pixels);
    cairo_set_miter_limit(page.cairo, 4); /* SVG's */
    const char *failure = paint_records(&page, painting->records, painting->records + painting->length);
    cairo_status_t status = cairo_status(page.cairo);
    cairo_destroy(page.cairo);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    g_object_unref(page.layout);
    g_hash_table_destroy(page.path_styles);
    g_hash_table_destroy(page.text_styles);
    return failure ? failure : status ? cairo_status_to_string(status) : NULL;
}

__attribute__((visibility("default"))) const struct painter stint_painter = {has_fonts, paint};
