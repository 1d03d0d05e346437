/* Folding recursion must leave each frame's own time and its total as they were. */
#include "arena/stacks.h"
#include "base/random.h"
#include "unit.h"

enum { KINDS = 8, DEPTH = 60 };

struct times {
    uint64_t self[KINDS], total[KINDS];
};

static void add_stack(struct times *times, unsigned innermost, unsigned present, uint64_t ns) {
    times->self[innermost] += ns;
    for (unsigned kind = 0; kind < KINDS; kind++)
        times->total[kind] += present >> kind & 1 ? ns : 0;
}

static void add_node(struct times *times, struct arena *arena, const struct stack_node *node) {
    unsigned present = 0;
    for (const struct stack_node *outer = node; outer->frame.module; outer = arena_at(arena, outer->parent))
        present |= 1U << outer->frame.address;
    if (node->ns)
        add_stack(times, node->frame.address, present, node->ns);
}

/* Returns the number of nodes. */
static size_t check_random_stacks(uint64_t seed, unsigned kinds, int stacks) {
    static const struct process_record process;
    static const struct thread thread;
    struct arena arena;
    struct stack_tree tree = {0};
    struct times planted = {0}, found = {0};
    assert_int_equal(arena_create_private(&arena), 0);
    for (int i = 0; i < stacks; i++) {
        struct stack_frame frames[DEPTH] = {0};
        size_t count = 1 + (size_t)(random_fraction(&seed) * (DEPTH - 1));
        unsigned present = 0;
        for (size_t j = 0; j < count; j++) {
            frames[j] = (struct stack_frame){1, (uint32_t)(random_fraction(&seed) * kinds), 0};
            present |= 1U << frames[j].address;
        }
        add_stack(&planted, frames[0].address, present, count);
        stack_tree_add(&arena, stack_tree_find(&arena, &tree, &process, &thread, frames, count, true), count, 0);
    }
    size_t nodes = 0;
    for (struct stack_block *block = arena_at(&arena, tree.first_block); block; block = arena_at(&arena, block->next))
        for (size_t i = 0; i < block->count; i++, nodes++)
            add_node(&found, &arena, &block->nodes[i]);
    assert_memory_equal(&found, &planted, sizeof found);
    arena_close(&arena);
    return nodes;
}

TEST(times_are_kept) {
    for (uint64_t seed = 1; seed < 50; seed++)
        check_random_stacks(seed, 1 + (unsigned)(seed % KINDS), 300);
}

TEST(the_tree_stops_growing) {
    assert_int_equal(check_random_stacks(1, 3, 10000), check_random_stacks(1, 3, 40000));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(times_are_kept), cmocka_unit_test(the_tree_stops_growing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
