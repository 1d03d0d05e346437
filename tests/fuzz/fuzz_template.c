/* Templates of paths, matched against the few files of one folder. */
#include "fuzz.h"

#include "scan/input/template.h"

#include <stdlib.h>
#include <unistd.h>

void fuzz_template(struct span input) {
    char *template = string_of(input);
    char *operand = NULL;
    REQUIRE(asprintf(&operand, "%s/%s", TEMPLATE_FOLDER, template) > 0);
    struct file_list list = {0};
    struct profile profile = {0};
    struct error error = {""};
    bool leaves_folder = strstr(template, "..");
    if (!leaves_folder && file_list_add(&list, operand, &error) == 0) {
        REQUIRE(list.files.count > 0 && file_list_order_labels(&list, &profile) == 0);
        for (size_t i = 0; i < list.files.count; i++)
            REQUIRE(access(list.files.items[i].path, F_OK) == 0);
    }
    profile_free(&profile);
    file_list_free(&list);
    free(operand);
    free(template);
}
