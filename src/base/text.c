#include "base/text.h"

#include "base/memory.h"
#include "os/file_io.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { TEXT_FIRST_CAPACITY = 128, TEXT_DRAIN_LENGTH = 1 << 16 };

/* A stream that has carried wide characters takes no bytes, but its descriptor does. */
static bool stream_write(FILE *stream, const char *bytes, size_t length) {
    if (fwide(stream, 0) <= 0)
        return fwrite(bytes, 1, length, stream) == length;
    return fflush(stream) == 0 && descriptor_write_all(fileno(stream), bytes, length) == 0;
}

static void text_drain(struct text *text) {
    errno = 0;
    if (text->length > 0 && !stream_write(text->stream, text->bytes, text->length))
        text->failure = errno ? -errno : -EIO;
    text_clear(text);
}

static bool text_make_room(struct text *text, size_t extra) {
    if (text->stream && text->length + extra >= TEXT_DRAIN_LENGTH)
        text_drain(text);
    size_t wanted = text->length + extra + 1;
    if (wanted < TEXT_FIRST_CAPACITY)
        wanted = TEXT_FIRST_CAPACITY;
    if (!text->failure && wanted > text->capacity && !array_grow(&text->bytes, &text->capacity, wanted, 1))
        text->failure = -ENOMEM;
    return !text->failure;
}

/* Room for `extra` bytes and a NUL. */
static inline bool text_reserve(struct text *text, size_t extra) {
    return !text->failure && (extra < text->capacity - text->length || text_make_room(text, extra));
}

void text_add_bytes(struct text *text, const char *bytes, size_t length) {
    if (length == 0 || !text_reserve(text, length))
        return;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_add_char(struct text *text, char character) {
    if (!text_reserve(text, 1))
        return;
    text->bytes[text->length++] = character;
    text->bytes[text->length] = '\0';
}

void text_repeat(struct text *text, const char *string, size_t times) {
    size_t length = strlen(string);
    if (length == 1 && text_reserve(text, times)) {
        memset(text->bytes + text->length, string[0], times);
        text->length += times;
        text->bytes[text->length] = '\0';
        return;
    }
    for (; times > 0 && !text->failure; times--)
        text_add_bytes(text, string, length);
}

/* glibc and musl both keep the C locale in static memory, so entering it allocates nothing and cannot fail. */
static locale_t c_locale_enter(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void c_locale_leave(locale_t previous) {
    freelocale(uselocale(previous));
}

void text_vprintf(struct text *text, const char *format, va_list arguments) {
    locale_t previous = c_locale_enter();
    for (size_t wanted = 64; text_reserve(text, wanted);) {
        va_list copy;
        va_copy(copy, arguments);
        size_t room = text->capacity - text->length;
        int length = vsnprintf(text->bytes + text->length, room, format, copy);
        va_end(copy);
        if (length >= 0 && (size_t)length < room) {
            text->length += (size_t)length;
            break;
        }
        text->bytes[text->length] = '\0';
        if (length < 0)
            text->failure = -errno;
        wanted = (size_t)length;
    }
    c_locale_leave(previous);
}

void text_printf(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

double number_parse(const char *string, char **end) {
    locale_t previous = c_locale_enter();
    double number = strtod(string, end);
    c_locale_leave(previous);
    return number;
}

const char *text_string(const struct text *text) {
    return text->length > 0 ? text->bytes : "";
}

void text_clear(struct text *text) {
    text->length = 0;
}

int text_finish(struct text *text) {
    /* Whoever writes a message has nobody left to tell that it failed. */
    if (text->stream == stderr && text->failure == -ENOMEM)
        fputs("stint: out of memory\n", stderr);
    if (text->stream && !text->failure)
        text_drain(text);
    if (text->stream && !text->failure && fflush(text->stream) != 0)
        text->failure = -errno;
    int failure = text->failure;
    free(text->bytes);
    *text = (struct text){0};
    return failure;
}

static locale_t utf8_locale;

static void utf8_locale_load(void) {
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

bool locale_wants_utf8(void) {
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *locale = getenv(names[i]);
        if (locale && locale[0])
            return strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8");
    }
    return false;
}

locale_t locale_use_utf8(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, utf8_locale_load);
    return uselocale(utf8_locale);
}
