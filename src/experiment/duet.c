#include "experiment/duet.h"

#include "base/options.h"
#include "base/random.h"
#include "bench/results.h"
#include "process/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { OLD, NEW, SIDES };

/* Processes differ more than samples do, so a round is brief, and the time goes into more rounds. */
#define SAMPLING_NS 2.5e6
#define SLOPE_SAMPLING_NS 10e6
#define SET_UP_SHARE 0.1
#define LEAST_SAMPLES 5
#define DEFAULT_TIMEOUT_NS 60e9

struct listener {
    int socket;
    char variable[64];
};

struct duet {
    struct listener probes;
    struct catalogue serial; /* the benchmarks that have shown no threads or children */
    uint64_t random, rounds;
};

/* One side, for one round. */
struct player {
    const struct duet_side *side;
    const char *title;
    double timeout_ns;
    struct listener listener;
    int output; /* what it prints, for a message about its failure */
    struct process process;
    struct process_result end; /* once the process has been waited for */
    int channel;               /* to its current benchmark program, or -1 */
    struct catalogue catalogue;
    struct results_run results;
};

/* Binding to no name has the kernel choose one, in the abstract namespace. */
static int listener_open(struct listener *listener, const char *role, struct error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;
    listener->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->socket < 0 || bind(listener->socket, (struct sockaddr *)&address, sizeof(sa_family_t)) < 0 ||
        listen(listener->socket, SOMAXCONN) < 0 ||
        getsockname(listener->socket, (struct sockaddr *)&address, &size) < 0)
        return error_system(error, errno, "cannot make a channel for benchmark programs");
    snprintf(listener->variable, sizeof listener->variable, BENCH_CHANNEL_VARIABLE "=%s:%.16s", role,
             address.sun_path + 1);
    return 0;
}

/* A waiting connection from a process of this user, or -1. */
static int listener_accept(const struct listener *listener) {
    for (int channel; (channel = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(channel)) {
        struct ucred peer;
        socklen_t size = sizeof peer;
        if (getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid())
            return channel;
    }
    return -1;
}

static void close_descriptor(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

int duet_open(struct duet **duet, struct error *error) {
    *duet = calloc(1, sizeof **duet);
    if (!*duet)
        return error_no_memory(error);
    (*duet)->random = random_seed();
    (*duet)->rounds = random_below(&(*duet)->random, SIDES);
    int status = listener_open(&(*duet)->probes, "probe", error);
    if (status < 0) {
        duet_close(*duet);
        *duet = NULL;
    }
    return status;
}

void duet_close(struct duet *duet) {
    if (!duet)
        return;
    close_descriptor(&duet->probes.socket);
    catalogue_free(&duet->serial);
    free(duet);
}

const char *duet_probe_variable(const struct duet *duet) {
    return duet->probes.variable;
}

bool duet_probe_answered(struct duet *duet) {
    bool answered = false;
    for (int channel; (channel = listener_accept(&duet->probes)) >= 0; close(channel))
        answered = true;
    return answered;
}

static int player_start(struct player *player, struct error *error) {
    int status = listener_open(&player->listener, "duet", error);
    if (status < 0)
        return status;
    player->output = memfd_create("output", MFD_CLOEXEC);
    if (player->output < 0)
        return error_system(error, errno, "cannot keep a benchmark program's output");
    text_list environment = {0};
    bool whole = true;
    for (const char *const *entry = player->side->environment; entry && *entry; entry++)
        whole = whole && ARRAY_PUSH(&environment, *entry);
    whole = whole && ARRAY_PUSH(&environment, player->listener.variable) && ARRAY_PUSH(&environment, NULL);
    struct process_spec spec = {.mode = PROCESS_APART,
                                .arguments = player->side->arguments,
                                .environment = environment.items,
                                .descriptors = {{player->output, STDERR_FILENO}},
                                .descriptor_count = 1};
    status = whole ? process_start(&player->process, &spec, error) : error_no_memory(error);
    free(environment.items);
    return status;
}

static void player_hang_up(struct player *player) {
    close_descriptor(&player->channel);
    catalogue_free(&player->catalogue);
}

static void player_free(struct player *player) {
    struct error ignored;
    process_signal(&player->process, SIGKILL);
    if (player->process.pid)
        process_wait(&player->process, 0, &player->end, &ignored);
    player_hang_up(player);
    close_descriptor(&player->listener.socket);
    close_descriptor(&player->output);
}

/* The last line that it printed often says why it failed. */
static void player_quote_output(const struct player *player, struct text *out) {
    char tail[300];
    off_t size = lseek(player->output, 0, SEEK_END), room = sizeof tail - 1;
    ssize_t length = pread(player->output, tail, (size_t)room, size > room ? size - room : 0);
    while (length > 0 && tail[length - 1] == '\n')
        length--;
    if (length <= 0)
        return;
    tail[length] = '\0';
    const char *line = strrchr(tail, '\n');
    text_printf(out, "; it printed: %s", line ? line + 1 : tail);
}

/* Says how the side ended or fell silent; `loss` is as from answer_receive. `benchmark` may be NULL. */
static int player_fail(struct player *player, int loss, const struct benchmark *benchmark, struct error *error) {
    const double grace_ns = 1e9;
    if (loss == -ENOMEM)
        return error_no_memory(error);
    if (loss == -EPIPE && player->process.pid && process_wait(&player->process, grace_ns, &player->end, error) < 0)
        return -ECHILD;
    struct text how = {0};
    if (loss == -ETIMEDOUT)
        text_printf(&how, "gave no answer for %g s (--timeout)", player->timeout_ns / NS_PER_SECOND);
    else if (loss == -EPROTO)
        text_add(&how, "was built with a release of stint that this one cannot conduct");
    else if (player->end.timed_out || (process_succeeded(&player->end) && benchmark))
        text_add(&how, "broke off");
    else
        process_describe_end(&how, &player->end);
    if (benchmark)
        text_printf(&how, " in %s", benchmark->full_name);
    player_quote_output(player, &how);
    int status = error_set(error, ECHILD, "the %s side, %s, %s", player->title, player->side->name, text_string(&how));
    text_finish(&how);
    return status;
}

/* Waits for the side's next benchmark program, since a script may run several, or for its end. */
static int player_greet(struct player *player, struct error *error) {
    double start = process_clock_ns();
    while (player->process.pid && (player->channel = listener_accept(&player->listener)) < 0) {
        if (process_poll(&player->process, &player->end))
            return process_succeeded(&player->end) ? 0 : player_fail(player, -EPIPE, NULL, error);
        double waited = process_clock_ns() - start;
        if (waited > player->timeout_ns)
            return player_fail(player, -ETIMEDOUT, NULL, error);
        /* Its end is noticed within an eighth of the wait so far. */
        struct timespec pause = {.tv_nsec = waited < 1e8 ? 50000 + (long)waited / 8 : 10000000};
        ppoll(&(struct pollfd){.fd = player->listener.socket, .events = POLLIN}, 1, &pause, NULL);
    }
    if (player->channel < 0)
        return 0;
    channel_set_timeout(player->channel, player->timeout_ns);
    int status = catalogue_receive(player->channel, &player->catalogue);
    if (status == 0)
        status = catalogue_order_labels(&player->catalogue, player->results.profile);
    return status < 0 ? player_fail(player, status, NULL, error) : 0;
}

/* Adds a take to its side's profile, or says why that cannot be. */
static int player_keep(struct player *player, const struct take *take, bool is_whole, struct error *error) {
    const char *name = take->benchmark->full_name;
    struct results_slope slope;
    int status = 0;
    if (take->outcome == TAKE_LOST)
        return player_fail(player, take->loss, take->benchmark, error);
    if (take->outcome == TAKE_FAILED)
        return error_set(error, ECHILD, "the %s side, %s, failed in %s: %s", player->title, player->side->name, name,
                         take->reason);
    if (take->outcome == TAKE_SKIPPED)
        status = profile_note(player->results.profile, NOTE_REMARK, "the %s side skipped %s: %s", player->title, name,
                              take->reason);
    else if (is_whole)
        status = results_add(&player->results, take, &slope);
    return status < 0 ? error_no_memory(error) : 0;
}

static int conduct(struct duet *duet, struct take *takes, size_t count, struct error *error) {
    struct take_plan plan = {.time_ns = takes->benchmark->largest ? SLOPE_SAMPLING_NS : SAMPLING_NS,
                             .set_up_share = SET_UP_SHARE,
                             .least_samples = LEAST_SAMPLES,
                             .visits = 1,
                             .is_serial = catalogue_find(&duet->serial, takes->benchmark->full_name) != NULL,
                             .random = &duet->random};
    if (takes_conduct(takes, count, &plan) < 0)
        return error_no_memory(error);
    bool is_serial = true;
    for (size_t i = 0; i < count; i++)
        is_serial = is_serial && takes[i].outcome == TAKE_DONE && !takes[i].parallel;
    return is_serial && !plan.is_serial ? catalogue_add(&duet->serial, takes->benchmark, error) : 0;
}

static int play_alone(struct duet *duet, struct player *player, const struct benchmark *benchmark,
                      struct error *error) {
    struct take take = {benchmark, .channel = player->channel};
    int status = conduct(duet, &take, 1, error);
    if (status == 0)
        status = player_keep(player, &take, true, error);
    take_free(&take);
    return status;
}

static int play_together(struct duet *duet, struct player players[SIDES], const struct benchmark *old,
                         const struct benchmark *new, struct error *error) {
    struct take takes[SIDES] = {{old, .channel = players[OLD].channel}, {new, .channel = players[NEW].channel}};
    int status = conduct(duet, takes, SIDES, error);
    bool old_done = takes[OLD].outcome == TAKE_DONE, new_done = takes[NEW].outcome == TAKE_DONE;
    for (size_t side = 0; side < SIDES && status == 0; side++)
        status = player_keep(&players[side], &takes[side], old_done && new_done, error);
    if (status == 0 && old_done && new_done && !old->largest &&
        results_add_ratios(&players[NEW].results, &takes[OLD], &takes[NEW]) < 0)
        status = error_no_memory(error);
    if (status == 0 && old_done && !new_done)
        status = error_set(error, ECHILD, "the new side, %s, skips %s, which the old side runs: %s",
                           players[NEW].side->name, new->full_name, takes[NEW].reason);
    if (status == 0 && new_done && !old_done)
        status = play_alone(duet, &players[NEW], new, error);
    take_free(&takes[OLD]);
    take_free(&takes[NEW]);
    return status;
}

/* Either benchmark may be NULL. */
static int play_benchmark(struct duet *duet, const struct duet_round *round, struct player players[SIDES],
                          const struct benchmark *old, const struct benchmark *new, struct error *error) {
    const struct benchmark *either = old ? old : new;
    if (round->wanted) {
        struct profile *profile = round->sides[OLD].profile;
        const struct path *path = profile_path(profile, NULL, either->name, NULL);
        const struct label_set *labels = profile_labels(profile, NULL, either->labels, either->label_count);
        if (!path || !labels)
            return error_no_memory(error);
        if (!round->wanted(round->context, path, labels))
            return 0;
    }
    if (old && new && old->smallest == new->smallest && old->largest == new->largest)
        return play_together(duet, players, old, new, error);
    if (old && new &&profile_note(round->sides[NEW].profile, NOTE_WARNING,
                                  "the two sides measure %s at different sizes", new->full_name) < 0)
        return error_no_memory(error);
    int status = old ? play_alone(duet, &players[OLD], old, error) : 0;
    return status == 0 && new ? play_alone(duet, &players[NEW], new, error) : status;
}

static int play_catalogues(struct duet *duet, const struct duet_round *round, struct player players[SIDES],
                           struct error *error) {
    const struct catalogue *old = &players[OLD].catalogue, *new = &players[NEW].catalogue;
    int status = 0;
    for (size_t i = 0; i < old->benchmarks.count && status == 0; i++) {
        const struct benchmark *benchmark = old->benchmarks.items[i];
        status = play_benchmark(duet, round, players, benchmark, catalogue_find(new, benchmark->full_name), error);
    }
    for (size_t i = 0; i < new->benchmarks.count &&status == 0; i++)
        if (!catalogue_find(old, new->benchmarks.items[i]->full_name))
            status = play_benchmark(duet, round, players, NULL, new->benchmarks.items[i], error);
    return status;
}

static int play_programs(struct duet *duet, const struct duet_round *round, struct player players[SIDES],
                         struct error *error) {
    for (size_t offered = 0;;) {
        int status = player_greet(&players[OLD], error);
        if (status == 0)
            status = player_greet(&players[NEW], error);
        if (status < 0)
            return status;
        if (players[OLD].channel < 0 && players[NEW].channel < 0)
            return offered ? 0 : error_set(error, ENOENT, "neither side has a benchmark; check their filters");
        offered += players[OLD].catalogue.benchmarks.count + players[NEW].catalogue.benchmarks.count;
        status = play_catalogues(duet, round, players, error);
        if (status < 0)
            return status;
        player_hang_up(&players[OLD]);
        player_hang_up(&players[NEW]);
    }
}

int duet_play(struct duet *duet, const struct duet_round *round, struct error *error) {
    struct player players[SIDES];
    int status = 0;
    for (size_t side = 0; side < SIDES; side++) {
        players[side] = (struct player){.side = &round->sides[side],
                                        .title = side == OLD ? "old" : "new",
                                        .timeout_ns = round->timeout_ns > 0 ? round->timeout_ns : DEFAULT_TIMEOUT_NS,
                                        .listener.socket = -1,
                                        .output = -1,
                                        .channel = -1,
                                        .results.profile = round->sides[side].profile};
        if (results_begin_run(&players[side].results, basename(round->sides[side].arguments[0])) < 0)
            status = error_no_memory(error);
    }
    duet->rounds++;
    for (size_t turn = 0; turn < SIDES && status == 0; turn++)
        status = player_start(&players[(duet->rounds + turn) % SIDES], error);
    if (status == 0)
        status = play_programs(duet, round, players, error);
    player_free(&players[OLD]);
    player_free(&players[NEW]);
    return status;
}
