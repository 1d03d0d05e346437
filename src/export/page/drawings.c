/* A block of drawings is a list with an item for each row, which lists that row's drawings. */
#include "export/page/page.h"

#include <errno.h>
#include <math.h>

/* A drawing is a list of its shapes and then its height. */
static void keep_drawing(struct page *page, bool is_first) {
    struct canvas *canvas = &page->canvas;
    text_add(&page->drawings, !is_first ? ",[" : page->drawing_count % DRAWING_BLOCK_ROWS ? ",[[" : "[[[");
    text_add_bytes(&page->drawings, canvas->shapes.bytes, canvas->shapes.length);
    text_add_number(&page->drawings, canvas->height);
    text_add_char(&page->drawings, ']');
    page_check(page, canvas->shapes.failure);
    text_clear(&canvas->shapes);
}

void page_finish_drawings(struct page *page) {
    page_check(page, page->drawings.failure);
    if (page->drawings.length == 0)
        return;
    text_add_char(&page->drawings, ']');
    text_add(&page->drawing_blocks, page->drawing_blocks.length ? "," : "");
    text_add_integer(&page->drawing_blocks, page_add_block(page, &page->drawings));
}

double page_draw_row(struct page *page, struct members *members, struct row *row) {
    if (row->is_total)
        return NAN;
    int status = histogram_draw(&page->canvas, row);
    page_check(page, status == -ENODATA ? 0 : status);
    if (!status)
        keep_drawing(page, true);
    struct row *twin = members_find(members, row);
    if (twin) {
        members_draw(&page->canvas, members, twin);
        keep_drawing(page, status != 0);
    }
    if (status && !twin)
        return NAN;
    text_add_char(&page->drawings, ']');
    if (++page->drawing_count % DRAWING_BLOCK_ROWS == 0)
        page_finish_drawings(page);
    return (double)page->drawing_count - 1;
}
