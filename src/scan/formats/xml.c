#include "scan/formats/xml.h"

#include "libraries.h"
#include "scan/engine/scanner.h"
#include "scan/input/clean.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

struct span xml_attribute(const char **attributes, const char *name) {
    for (; attributes[0]; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return span_trim(span_of(attributes[1]));
    return span_of("");
}

#if HAVE_EXPAT
#include <expat.h>

/* It is loaded only here, so that no other command takes longer to start. */
#define EXPAT_LIBRARY "libexpat.so.1"
#define EXPAT_FUNCTIONS(each)                                                                                     \
    each(XML_ParserCreate) each(XML_ParserFree) each(XML_SetUserData) each(XML_SetElementHandler) each(XML_Parse) \
        each(XML_GetErrorCode) each(XML_ErrorString) each(XML_GetCurrentLineNumber) each(XML_GetCurrentByteIndex)

enum { BUFFER_SIZE = 1 << 20, DECLARATION_LENGTH = 100 };

struct expat {
#define DECLARE(name) __typeof__(name) *(name);
    EXPAT_FUNCTIONS(DECLARE)
};

struct xml_walk {
    struct scan_file *file;
    struct xml_visitor visitor;
    void *context;
    int status;
};

static bool load_expat(struct expat *expat) {
    void *library = dlopen(EXPAT_LIBRARY, RTLD_LAZY);
#define FIND(name) &&(*(void **)&expat->name = dlsym(library, #name))
    return library EXPAT_FUNCTIONS(FIND);
}

static void start_element(void *context, const char *element, const char **attributes) {
    struct xml_walk *walk = context;
    if (walk->status == 0)
        walk->status = walk->visitor.start(walk->file, walk->context, element, attributes);
}

static void end_element(void *context, const char *element) {
    struct xml_walk *walk = context;
    if (walk->status == 0)
        walk->status = walk->visitor.end(walk->file, walk->context, element);
}

/* XML forbids them, but test runners copy a program's colour codes as they are. */
static void blank_control_characters(char *bytes, size_t length) {
    for (size_t index = 0; index < length; index++)
        bytes[index] = (char)((unsigned char)bytes[index] < ' ' && bytes[index] != '\n' ? ' ' : bytes[index]);
}

static int refuse(const struct expat *expat, XML_Parser parser, struct scan_file *file) {
    enum XML_Error code = expat->XML_GetErrorCode(parser);
    if (code == XML_ERROR_NO_MEMORY)
        return error_no_memory(scan_error(file));
    if (clean_prefix_length(input_head(file->input), file->prefixes))
        return scan_fail(file, EINVAL, "XML is not read with a timestamp or a container's name before its lines");
    return error_at(scan_error(file), EINVAL, scan_file_name(file), expat->XML_GetCurrentLineNumber(parser),
                    "the XML is damaged or cut short: %s%s", expat->XML_ErrorString(code),
                    code == XML_ERROR_INVALID_TOKEN ? "; if it is not UTF-8, give --encoding" : "");
}

static int feed(const struct expat *expat, XML_Parser parser, struct xml_walk *walk, char *buffer) {
    int64_t given = 0;
    for (ssize_t length = 1; length > 0 && walk->status == 0;) {
        if ((length = scan_read(walk->file, buffer, BUFFER_SIZE)) < 0)
            return (int)length;
        blank_control_characters(buffer, (size_t)length);
        struct span text = {buffer, (size_t)length};
        while (!given && (span_skip(&text, " ") || span_skip(&text, "\n"))) {
        }
        if (expat->XML_Parse(parser, text.bytes, (int)text.length, length == 0) != XML_STATUS_OK && walk->status == 0)
            return refuse(expat, parser, walk->file);
        given += (int64_t)text.length;
        int64_t taken = expat->XML_GetCurrentByteIndex(parser);
        if (taken >= 0 && given - taken > LINE_LENGTH_LIMIT)
            return scan_fail(walk->file, E2BIG, "a tag is longer than the limit of %d MiB", LINE_LENGTH_LIMIT >> 20);
    }
    return walk->status;
}

/* Bytes that were converted, or that say UTF-16 and are not, are UTF-8 whatever the declaration says. */
static const char *encoding_of(const struct scan_file *file) {
    struct span head = input_head(file->input);
    head.length = head.length < DECLARATION_LENGTH ? head.length : DECLARATION_LENGTH;
    return !input_encoding(file->input) && span_find(head, "-8859-1") ? NULL : "UTF-8";
}

int xml_read(struct scan_file *file, struct xml_visitor visitor, void *context) {
    struct expat expat;
    if (!load_expat(&expat))
        return scan_fail(file, ENOENT, "XML needs the library expat: %s", dlerror());
    struct xml_walk walk = {file, visitor, context, 0};
    XML_Parser parser = expat.XML_ParserCreate(encoding_of(file));
    if (!parser)
        return error_no_memory(scan_error(file));
    expat.XML_SetUserData(parser, &walk);
    expat.XML_SetElementHandler(parser, start_element, end_element);
    char *buffer = malloc(BUFFER_SIZE);
    int status = buffer ? feed(&expat, parser, &walk, buffer) : error_no_memory(scan_error(file));
    free(buffer);
    expat.XML_ParserFree(parser);
    return status;
}
#else
int xml_read(struct scan_file *file, struct xml_visitor visitor, void *context) {
    (void)visitor, (void)context;
    return scan_fail(file, ENOTSUP, "it is XML, and " LACKS_EXPAT);
}
#endif
