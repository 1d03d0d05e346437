/* The elements of a file that holds one XML document. Nothing that the document refers to is ever opened. */
#ifndef STINT_SCAN_FORMATS_XML_H
#define STINT_SCAN_FORMATS_XML_H

#include "scan/reader.h"

/* `attributes` has names and values in turn, and ends with NULL. Each returns 0 or a negative errno. */
struct xml_visitor {
    int (*start)(struct scan_file *file, void *context, const char *element, const char **attributes);
    int (*end)(struct scan_file *file, void *context, const char *element);
};

int xml_read(struct scan_file *file, struct xml_visitor visitor, void *context);

/* Empty if it is not there. */
struct span xml_attribute(const char **attributes, const char *name);

#endif
