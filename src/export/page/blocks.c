#include "export/gzip.h"
#include "export/page/page.h"

#include <errno.h>
#include <string.h>

struct numbered {
    const void *key;
    size_t size, number;
};

static bool has_key(const void *item, const void *key) {
    const struct numbered *known = item, *wanted = key;
    return known->size == wanted->size && memcmp(known->key, wanted->key, known->size) == 0;
}

bool numbering_find(const struct numbering *numbering, const void *key, size_t size, size_t *number) {
    const struct numbered *known =
        hash_set_find(&numbering->index, hash_bytes(key, size), has_key, &(struct numbered){key, size, 0});
    *number = known ? known->number : numbering->index.count;
    return known;
}

bool numbering_add(struct numbering *numbering, const void *key, size_t size, size_t *number) {
    if (numbering_find(numbering, key, size, number))
        return false;
    struct numbered *added = pool_allocate(&numbering->pool, sizeof *added + size);
    if (added)
        *added = (struct numbered){memcpy(added + 1, key, size), size, *number};
    numbering->failed |= !added || hash_set_add(&numbering->index, hash_bytes(key, size), added) < 0;
    text_add(&numbering->entries, *number ? "," : "");
    return true;
}

int numbering_free(struct numbering *numbering) {
    hash_set_free(&numbering->index);
    pool_free(&numbering->pool);
    return text_finish(&numbering->entries) < 0 || numbering->failed ? -ENOMEM : 0;
}

/* The script's decoder needs no padding. */
static void write_base64(struct text *out, const struct text *bytes) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes->length; at += 3) {
        size_t count = bytes->length - at < 3 ? bytes->length - at : 3;
        unsigned bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (unsigned)(unsigned char)bytes->bytes[at + i] << (16 - 8 * i);
        const char digits[] = {alphabet[bits >> 18], alphabet[bits >> 12 & 63], alphabet[bits >> 6 & 63],
                               alphabet[bits & 63]};
        text_add_bytes(out, digits, count + 1);
    }
}

size_t page_add_block(struct page *page, struct text *content) {
    page_check(page, gzip_move(&page->packed, content));
    page_check(page, page->packed.failure);
    text_printf(page->out, "<script type=\"text/plain\" id=\"block%zu\">", page->block_count);
    write_base64(page->out, &page->packed);
    text_add(page->out, "</script>\n");
    text_clear(&page->packed);
    return page->block_count++;
}

void page_write_text(struct page *page, struct text *out, const char *text) {
    if (!text) {
        text_add(out, "null");
        return;
    }
    text_add_printable(&page->printable, text);
    text_add_json(out, text_string(&page->printable));
    page_check(page, page->printable.failure);
    text_clear(&page->printable);
}

void page_write_number(struct text *out, double number) {
    text_add_char(out, ',');
    text_add_json_number(out, number);
}
