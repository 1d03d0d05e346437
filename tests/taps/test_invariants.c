/* The checks of a thread's tree pass on what the recorder makes, and find each kind of damage. */
#include "unit.h"

#include "record/checks.h"
#include "record/threads.h"

static const char *fault(void) {
    return tree_fault(&recorder->arena, thread_self());
}

TEST(random_trees_are_sound) {
    srand48(11);
    void *context = NULL;
    for (int step = 0, depth = 0; step < 3000; step++) {
        char name[16];
        snprintf(name, sizeof name, "%ld", lrand48() % 40);
        long choice = lrand48() % 8;
        if (choice < 3)
            stint_begin(name), depth++;
        else if (choice == 3)
            stint_count(name, 1), context = stint_context();
        else if (choice == 4)
            stint_adopt(context);
        else if (depth > 0)
            stint_end(), depth--;
        assert_null(fault());
    }
}

#define ASSERT_FOUND(field, damaged, words)                \
    do {                                                   \
        __typeof__(field) sound = (field);                 \
        (field) = (damaged);                               \
        const char *found = fault();                       \
        (field) = sound;                                   \
        assert_true(found &&strstr(found, words) != NULL); \
    } while (0)

TEST(damage_is_found) {
    STINT_ZONE("outer");
    STINT_ZONE("inner");
    struct thread *thread = thread_self();
    struct node *inner = current_node(thread), *outer = inner->parent;
    stint_count("counter", 1);
    ASSERT_FOUND(inner->parent, thread->root, "parent is an earlier record");
    ASSERT_FOUND(inner->depth, outer->depth, "one deeper");
    ASSERT_FOUND(inner->kind, KIND_PHASE, "kind of its name");
    ASSERT_FOUND(outer->child_count, 2, "half full");
    ASSERT_FOUND(node_slot(outer->head.slots, outer->head.mask, node_name(inner)->id)->id, 0, "in its parent's slots");
    ASSERT_FOUND(inner->next, inner->parent_offset, "towards later records");
    ASSERT_FOUND(inner->next, 0, "each child");
    ASSERT_FOUND(thread->head.current, &thread->newest_node->head, "the current node");
    assert_null(fault());
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(damage_is_found), cmocka_unit_test(random_trees_are_sound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
