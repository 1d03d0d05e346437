/* What a benchmark program and its controller send each other. */
#include "fuzz.h"

#include "bench/protocol.h"

#include <sys/socket.h>
#include <unistd.h>

/* Packets, each after a byte that gives its length, where the highest ones stand for more. */
static void send_packets(int channel, struct span input) {
    while (input.length) {
        size_t length = (uint8_t)input.bytes[0];
        input = span_from(input, 1);
        length = length < 128 ? length : (length - 112) * 8;
        length = length < input.length && length < 1024 ? length : input.length;
        if (send(channel, input.bytes, length, MSG_DONTWAIT) < 0)
            return;
        input = span_from(input, length);
    }
}

void fuzz_protocol(struct span input) {
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    send_packets(ends[0], input);
    close(ends[0]);

    struct registry registry = {0};
    registry_receive(ends[1], &registry);
    for (size_t i = 0; i < registry.benchmarks.count; i++) {
        const struct benchmark *benchmark = registry.benchmarks.items[i];
        REQUIRE(registry_find(&registry, benchmark->full_name) == benchmark);
    }
    struct profile profile = {0};
    REQUIRE(registry_order_labels(&registry, &profile) == 0);
    profile_free(&profile);
    registry_free(&registry);

    struct answer answer;
    if (answer_receive(ends[1], &answer) == 0)
        REQUIRE(answer.count <= BENCH_BATCH_LIMIT && strlen(answer.reason) < sizeof answer.reason);
    struct request request;
    if (request_receive(ends[1], &request) == 0 && request.kind == REQUEST_SAMPLE)
        REQUIRE(request.count <= BENCH_BATCH_LIMIT);
    close(ends[1]);
}
