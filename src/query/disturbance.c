#include "query/disturbance.h"

void disturbance_add(struct disturbance *disturbance, const struct run *run) {
    const double full_machine = 0.9;
    if (!(run->elapsed_ns > 0))
        return;
    bool waits_for_itself = run->cores && run->busy_ns >= full_machine * run->cores * run->elapsed_ns;
    disturbance->elapsed_ns += run->elapsed_ns;
    disturbance->busy_ns += run->busy_ns;
    disturbance->wait_ns += waits_for_itself ? 0 : run->cpu_wait_ns;
    disturbance->runs++;
}

static double disturbance_share(const struct disturbance *disturbance) {
    return disturbance->wait_ns / (disturbance->wait_ns + disturbance->busy_ns);
}

bool disturbance_is_high(const struct disturbance *disturbance, double least_wait_ns) {
    const double least_share = 0.25;
    return disturbance->wait_ns >= least_wait_ns && disturbance->wait_ns >= least_share * disturbance->elapsed_ns &&
           disturbance_share(disturbance) >= least_share;
}

int disturbance_note(const struct disturbance *disturbance, const char *whose, struct profile *notes) {
    /* Even an idle machine keeps a short run waiting now and then. */
    const double least_wait_ns = 2e8;
    if (!disturbance_is_high(disturbance, least_wait_ns))
        return 0;
    return profile_note(notes, NOTE_WARNING,
                        "%s waited for a CPU %.0f%% of the time that they could have run, so their times are too long; "
                        "the machine was busy, or a quota held them back",
                        whose, 100 * disturbance_share(disturbance));
}
