/* UTF-8, and text made safe for where it goes. */
#include "base/text.h"

#include <string.h>

size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (length == 0)
        return 0;
    uint32_t code = (unsigned char)bytes[0];
    if (code < 0x80) {
        *code_point = code;
        return 1;
    }
    size_t size = code >= 0xf0 ? 4 : code >= 0xe0 ? 3 : 2;
    if (code < 0xc0 || code >= 0xf8 || size > length)
        return 0;
    code &= 0x7fU >> size;
    for (size_t index = 1; index < size; index++) {
        if ((bytes[index] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (uint32_t)(bytes[index] & 0x3f);
    }
    if (code < least[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 0;
    *code_point = code;
    return size;
}

bool utf8_is_valid(const char *bytes, size_t length) {
    for (size_t offset = 0, size; offset < length; offset += size) {
        uint64_t word = UINT64_MAX;
        uint32_t code;
        if (length - offset >= sizeof word)
            memcpy(&word, bytes + offset, sizeof word);
        size = word & 0x8080808080808080 ? utf8_decode(bytes + offset, length - offset, &code) : sizeof word;
        if (size == 0)
            return false;
    }
    return true;
}

/* Also those that end a line in JavaScript or reorder the text around them. */
static bool code_is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static void text_add_escape(struct text *text, uint32_t code, bool json) {
    if (code == '\n' || code == '\r' || code == '\t')
        text_add(text, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
    else if (code == '"' || code == '\\')
        text_add(text, code == '"' ? "\\\"" : "\\\\");
    else if (code == '<') /* Names of C++ have many, and printf is slow. */
        text_add(text, "\\u003c");
    else if (json || code >= 0x80)
        text_printf(text, "\\u%04x", code);
    else
        text_printf(text, "\\x%02x", code);
}

static inline void text_add_escaped(struct text *text, const char *string, bool json) {
    const char *plain = string;
    while (*string) {
        uint32_t code = (unsigned char)*string;
        /* The final NUL is no continuation byte, so decoding stops there. */
        size_t size = code < 0x80 ? 1 : utf8_decode(string, 4, &code);
        if (size > 0 && !code_is_control(code) && !(json && (code == '"' || code == '\\' || code == '<'))) {
            string += size;
            continue;
        }
        text_add_bytes(text, plain, (size_t)(string - plain));
        if (size > 0)
            text_add_escape(text, code, json);
        else
            text_printf(text, json ? "\\\\x%02x" : "\\x%02x", code);
        string += size > 0 ? size : 1;
        plain = string;
    }
    text_add_bytes(text, plain, (size_t)(string - plain));
}

void text_add_printable(struct text *text, const char *string) {
    text_add_escaped(text, string, false);
}

void text_add_json(struct text *text, const char *string) {
    text_add_char(text, '"');
    text_add_escaped(text, string, true);
    text_add_char(text, '"');
}
