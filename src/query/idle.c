/* Which sampled threads were idle. That is known only at the end, since a thread may come in many intervals. */
#include "query/mapping.h"

#include "profile/intern.h"

#include <errno.h>
#include <string.h>

/* A thread is idle if it was on a CPU for less than this part of its life. */
#define IDLE_SHARE 0.01

/* What one thread has in one row; or in all its life, where `subject` is the labels of its group. */
struct idle_entry {
    const struct table_thread *thread;
    const void *subject;
    const struct idle_entry *life; /* NULL in a life */
    struct row *row;
    double on_ns, ns;
};

static bool idle_entry_matches(const void *item, const void *key) {
    return memcmp(item, key, offsetof(struct idle_entry, life)) == 0;
}

static struct idle_entry *idle_entry_of(struct table *table, struct idle_entry key) {
    uint64_t hash = hash_combine(hash_pointer(key.thread), (uintptr_t)key.subject);
    struct idle_entry *entry = hash_set_find(&table->state->idle, hash, idle_entry_matches, &key);
    return entry ? entry : intern_add(&table->names, &table->state->idle, hash, &key, sizeof key);
}

const struct idle_entry *idle_add_thread(struct table *table, const struct mapped_set *set) {
    struct idle_entry *life = idle_entry_of(table, (struct idle_entry){set->thread, .subject = set->labels});
    for (size_t i = 0; life && i < set->count; i++) {
        const struct series *series = set->series[i];
        if (series->path->parent || !metric_is_sampled(series->metric))
            continue;
        life->ns += series->measures.distribution.moments.sum.high;
        life->on_ns += series->metric->role == ROLE_ON_CPU ? series->measures.distribution.moments.sum.high : 0;
    }
    return life;
}

int idle_add_self(struct table *table, const struct idle_entry *life, struct row *row, double self) {
    struct idle_entry *entry = idle_entry_of(table, (struct idle_entry){life->thread, row, life, .row = row});
    if (entry)
        entry->ns += self;
    return entry ? 0 : -ENOMEM;
}

void idle_settle(struct table *table) {
    for (size_t i = 0; i < table->state->idle.capacity; i++) {
        const struct idle_entry *entry = table->state->idle.slots[i].item;
        const struct idle_entry *life = entry && entry->life ? entry->life : entry;
        if (!life || life->on_ns >= IDLE_SHARE * life->ns)
            continue;
        if (entry->row)
            entry->row->parts->self_when_idle += entry->ns;
        else
            table_group(table, entry->subject)->idle_threads++;
    }
}
