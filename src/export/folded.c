/* Folded stacks, as flamegraph.pl reads them: the frames joined with `;`, a space, and the self time. A
 * comparison has the old and the new self time, from which it draws a differential graph. */
#include "export/writers.h"

#include <math.h>
#include <string.h>

struct folding {
    struct text stack, name, printable;
};

/* The format has no escapes, and flamegraph.pl takes a number at the end of a name for a second count. */
static void add_frame(struct folding *folding, const struct branch *branch) {
    text_clear(&folding->name);
    text_clear(&folding->printable);
    name_write_branch(&folding->name, branch);
    text_add_printable(&folding->printable, text_string(&folding->name));
    const char *name = text_string(&folding->printable), *space = strrchr(name, ' ');
    if (space && space[1 + strspn(space + 1, "0123456789.")] != '\0')
        space = NULL;
    if (folding->stack.length)
        text_add_char(&folding->stack, ';');
    if (!*name)
        text_add_char(&folding->stack, '_');
    for (; *name; name++)
        if (*name == ';')
            text_add(&folding->stack, "\\x3b");
        else
            text_add_bytes(&folding->stack, name == space ? "_" : name, 1);
}

/* The same for the old side as subject.c does for the new. */
static double old_total(const struct branch *branch, double *self) {
    double children = 0;
    for (const struct branch *child = branch->children; child; child = child->sibling)
        children += child->change ? fmax(child->change->old, 0) : old_total(child, self);
    *self = branch->change ? fmax(branch->change->old - children, 0) : 0;
    return children + *self;
}

static void write_stacks(struct text *out, struct folding *folding, const struct branch *branch, bool named,
                         bool whole) {
    size_t length = folding->stack.length;
    if (named)
        add_frame(folding, branch);
    double old = 0;
    if (branch->change)
        old_total(branch, &old);
    if (branch->self > 0 || old > 0) {
        text_add_bytes(out, folding->stack.bytes, folding->stack.length);
        if (branch->change)
            text_printf(out, whole ? " %.0f" : " %.9f", old);
        text_printf(out, whole ? " %.0f\n" : " %.9f\n", branch->self);
    }
    for (const struct branch *child = branch->children; child; child = child->sibling)
        write_stacks(out, folding, child, true, whole);
    folding->stack.length = length;
}

int folded_write(struct text *out, const struct subject *subject, struct error *error) {
    struct folding folding = {0};
    bool whole = !subject_has_fractions(subject);
    for (const struct branch *root = subject->roots; root; root = root->sibling)
        write_stacks(out, &folding, root, subject->roots != subject->last_root, whole);
    int status = scratch_free(&folding.stack, 0, error);
    return scratch_free(&folding.name, scratch_free(&folding.printable, status, error), error);
}
