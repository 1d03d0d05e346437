/* Local sockets that carry whole packets. Each is a descriptor that closes on exec. */
#ifndef STINT_OS_CONTROL_CHANNEL_H
#define STINT_OS_CONTROL_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { CHANNEL_NAME_SIZE = 16, CHANNEL_DESCRIPTOR_LIMIT = 4 };

/* These four return -1 and set errno on failure. */
int channel_pair(int ends[2]);
/* The listener gets a fresh name. That leaves no file behind, and reaches past wrappers that close descriptors. */
int channel_listen(char name[CHANNEL_NAME_SIZE]);
/* Does not wait, and accepts only processes of this user. */
int channel_accept(int listener);
int channel_connect(const char *name);

/* The process at the other end, or 0 if it is unknown. */
pid_t channel_peer(int channel);

/* Returns 0, or -EPIPE if the other end has gone. */
int channel_send(int channel, const void *bytes, size_t length);
/* Returns the packet's length, -EPIPE, -ETIMEDOUT, or -EPROTO for a length that is not from `least` to `most`. */
int channel_receive(int channel, void *bytes, size_t least, size_t most);
/* Makes receiving give up after so long; 0 for never. */
void channel_set_timeout(int channel, double timeout_ns);

/* One packet with up to CHANNEL_DESCRIPTOR_LIMIT descriptors, or none. Sending sets errno on failure. */
bool channel_send_descriptors(int channel, const int *descriptors, size_t count);
/* Returns how many came, or -1. */
int channel_receive_descriptors(int channel, int descriptors[CHANNEL_DESCRIPTOR_LIMIT]);

#endif
