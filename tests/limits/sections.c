/* Goes on with a split that is two sections short of the limit, since a million files take too long for a test. */
#include "scan/pieces.h"

int main(void) {
    struct text paths = {0};
    struct pieces pieces = {.folder = "pieces", .paths = &paths, .sections = 999997, .descriptor = -1};
    struct error error;
    int status;
    while ((status = pieces_start_section(&pieces, span_of("part"), &error)) == 0)
        puts(paths.bytes + pieces.last_path);
    pieces_finish(&pieces, status, &error);
    text_finish(&paths);
    fputs(error.message, stderr);
    return 2;
}
