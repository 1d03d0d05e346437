#include "bench/protocol.h"

#include <errno.h>
#include <string.h>

/* Raise it with any change to a message's layout, since the two sides of a comparison may be built from different
 * releases. */
enum { BENCH_PROTOCOL_VERSION = 1 };

struct registry_head {
    uint64_t version, count;
};

struct registry_entry {
    uint64_t threads, smallest, largest;
    char texts[BENCH_NAME_LIMIT + 1]; /* the name, then keys and values, each with its NUL */
};

int request_send(int channel, const struct request *request) {
    return channel_send(channel, request, sizeof *request);
}

int request_receive(int channel, struct request *request) {
    int length = channel_receive(channel, request, sizeof *request, sizeof *request);
    if (length < 0)
        return length;
    bool is_sound = request->kind != REQUEST_SAMPLE ||
                    (request->iterations && request->count && request->count <= BENCH_BATCH_LIMIT);
    return is_sound ? 0 : -EPROTO;
}

static size_t answer_length(const struct answer *answer) {
    return offsetof(struct answer, samples) + answer->count * sizeof *answer->samples;
}

int answer_send(int channel, const struct answer *answer) {
    return channel_send(channel, answer, answer_length(answer));
}

int answer_receive(int channel, struct answer *answer) {
    int length = channel_receive(channel, answer, offsetof(struct answer, samples), sizeof *answer);
    if (length < 0)
        return length;
    if (answer->kind != ANSWER_SAMPLES)
        answer->reason[sizeof answer->reason - 1] = '\0';
    return (size_t)length == answer_length(answer) ? 0 : -EPROTO;
}

/* The texts take one byte more than the full name. */
static int registry_send_entry(int channel, const struct benchmark *benchmark) {
    struct registry_entry entry = {benchmark->threads, benchmark->smallest, benchmark->largest, ""};
    char *end = stpcpy(entry.texts, benchmark->name) + 1;
    for (size_t i = 0; i < benchmark->label_count; i++) {
        end = stpcpy(end, benchmark->labels[i].key) + 1;
        end = stpcpy(end, benchmark->labels[i].value) + 1;
    }
    return channel_send(channel, &entry, (size_t)(end - (char *)&entry));
}

int registry_send(int channel, const struct registry *registry) {
    struct registry_head head = {BENCH_PROTOCOL_VERSION, registry->benchmarks.count};
    int status = channel_send(channel, &head, sizeof head);
    for (size_t i = 0; i < head.count && status == 0; i++)
        status = registry_send_entry(channel, registry->benchmarks.items[i]);
    return status;
}

static int registry_receive_entry(int channel, struct registry *registry) {
    struct registry_entry entry;
    int length = channel_receive(channel, &entry, offsetof(struct registry_entry, texts) + 1, sizeof entry);
    if (length < 0)
        return length;
    const char *end = (const char *)&entry + length;
    if (end[-1])
        return -EPROTO;
    struct label labels[BENCH_LABEL_LIMIT];
    struct benchmark like = {.name = entry.texts,
                             .labels = labels,
                             .threads = (unsigned)entry.threads,
                             .smallest = entry.smallest,
                             .largest = entry.largest};
    for (const char *key = strchr(entry.texts, '\0') + 1; key < end;) {
        const char *value = strchr(key, '\0') + 1;
        if (value == end || like.label_count == BENCH_LABEL_LIMIT)
            return -EPROTO;
        labels[like.label_count++] = (struct label){key, value};
        key = strchr(value, '\0') + 1;
    }
    struct error cause;
    return registry_add(registry, &like, &cause);
}

int registry_receive(int channel, struct registry *registry) {
    struct registry_head head;
    int length = channel_receive(channel, &head, sizeof head, sizeof head);
    if (length < 0)
        return length;
    int status = head.version == BENCH_PROTOCOL_VERSION ? 0 : -EPROTO;
    for (size_t i = 0; i < head.count && status == 0; i++)
        status = registry_receive_entry(channel, registry);
    return status;
}
