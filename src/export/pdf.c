#include "export/pdf.h"

#include "assets.h"
#include "export/pdf/painter.h"
#include "os/loader/modules.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

enum readiness { PDF_READY, PDF_LACKS_MODULE, PDF_LACKS_LIBRARIES, PDF_LACKS_FONTS };

static enum readiness load_painter(const struct painter **painter) {
    char path[PATH_MAX];
    if (!module_find_file(STINT_TAP_FOLDER, PAINTER_MODULE, path))
        return PDF_LACKS_MODULE;
    *painter = module_load_symbol(path, PAINTER_SYMBOL);
    return !*painter ? PDF_LACKS_LIBRARIES : (*painter)->has_fonts() ? PDF_READY : PDF_LACKS_FONTS;
}

static int refuse(enum readiness readiness, struct error *error) {
    static const char *const cures[] = {
        [PDF_LACKS_MODULE] = "this stint was built without cairo and pango. Install libcairo2-dev and libpango1.0-dev "
                             "(on conda-forge: cairo and pango), and build it again",
        [PDF_LACKS_LIBRARIES] = "cairo and pango cannot be loaded. Install libpangocairo-1.0-0 (on conda-forge: pango)",
        [PDF_LACKS_FONTS] = "there are no fonts. Install fonts-liberation (on conda-forge: fonts-conda-ecosystem)"};
    return error_set(error, ENOTSUP, "cannot write PDF: %s; or use .svg", cures[readiness]);
}

/*
 * A child does the loading. The libraries start threads and take several MiB, and a command that stint starts later
 * would have those in its peak memory. Where the child cannot tell, pdf_write will.
 */
int pdf_check(struct error *error) {
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        const struct painter *painter;
        _exit((int)load_painter(&painter));
    }
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    int readiness = WIFEXITED(status) ? WEXITSTATUS(status) : PDF_READY;
    return readiness == PDF_READY || readiness > PDF_LACKS_FONTS ? 0 : refuse((enum readiness)readiness, error);
}

int pdf_write(struct text *out, const struct canvas *canvas, const char *title, struct error *error) {
    const struct painter *painter = NULL;
    enum readiness readiness = load_painter(&painter);
    if (readiness != PDF_READY)
        return refuse(readiness, error);
    struct text printable = {0};
    text_add_printable(&printable, title);
    struct painting painting = {canvas->shapes.bytes, canvas->shapes.length, plot_style, text_string(&printable),
                                .pixels = canvas->width};
    canvas_measure_on_paper(canvas, &painting.width, &painting.height);
    const char *failure = canvas->shapes.failure ? NULL : painter->paint(out, &painting);
    if (text_finish(&printable) || canvas->shapes.failure)
        return error_no_memory(error);
    return failure ? error_set(error, EIO, "cannot write PDF: %s", failure) : 0;
}

/* For a build with LeakSanitizer. fontconfig keeps offsets in place of pointers, so its live blocks look lost. */
const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
