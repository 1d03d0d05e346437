/* The profile file. */
#include "drip.h"
#include "fuzz.h"

#include "render/present.h"
#include "json/profile_reader.h"

void require_usable(const struct profile *profile, size_t variety) {
    static const char *const views[] = {"", "--flat --total --histogram", "--format csv --across thread",
                                        "--unit cycles", "--format markdown --sort p99 --top 3"};
    struct error error = {""};
    struct text saved = {0};
    struct profile again = {0};
    if (profile_write(&saved, profile, &error) < 0 ||
        profile_read(&again, "saved", drip_give, &(struct drip){saved.bytes, saved.length, SIZE_MAX}, &error) < 0) {
        puts(text_string(&saved));
        fuzz_fail(__FILE__, __LINE__, error.message);
    }
    REQUIRE(again.series.count == profile->series.count);
    text_finish(&saved);
    profile_free(&again);

    struct view view = {0};
    REQUIRE(view_parse(&view, views[variety % COUNT_OF(views)], &error) == 0);
    REQUIRE(present_file("/dev/null", view.format, &view, profile, &error) == 0 || error.message[0]);
    view_free(&view);
}

void fuzz_profile(struct span input) {
    struct profile profile = {0};
    struct error error;
    profile_recognise(input.bytes, input.length);
    if (profile_read(&profile, "file", drip_give, &(struct drip){input.bytes, input.length, 100}, &error) == 0)
        require_usable(&profile, input.length);
    profile_free(&profile);
}
