/* Any profile that is accepted can be shown, and can be saved and read again. */
#include "drip.h"
#include "fuzz.h"

#include "table/present.h"
#include "json/profile_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const views[] = {"", "--flat --total --histogram", "--format csv --across thread",
                                        "--unit cycles"};
    struct profile profile = {0}, again = {0};
    struct error error;
    profile_recognise((const char *)data, size);
    if (profile_read(&profile, "file", drip_give, &(struct drip){data, size, SIZE_MAX}, &error) == 0) {
        struct text saved = {0};
        REQUIRE(profile_write(&saved, &profile, &error) == 0);
        REQUIRE(profile_read(&again, "saved", drip_give, &(struct drip){saved.bytes, saved.length, 100}, &error) == 0);
        text_finish(&saved);
        struct view view = {0};
        REQUIRE(view_parse(&view, views[size % COUNT_OF(views)], &error) == 0);
        present_file("/dev/null", view.format, &view, &profile, &error);
        view_free(&view);
    }
    profile_free(&profile);
    profile_free(&again);
    return 0;
}
