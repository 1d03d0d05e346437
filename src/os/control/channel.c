#include "os/control/channel.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum { CHANNEL_TYPE = SOCK_SEQPACKET | SOCK_CLOEXEC };

int channel_pair(int ends[2]) {
    return socketpair(AF_UNIX, CHANNEL_TYPE, 0, ends);
}

static int channel_give_up(int channel) {
    int code = errno;
    if (channel >= 0)
        close(channel);
    errno = code;
    return -1;
}

/* Binding to no name makes the kernel choose one in the abstract namespace, where names start with a NUL. */
int channel_listen(char name[CHANNEL_NAME_SIZE]) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;
    int listener = socket(AF_UNIX, CHANNEL_TYPE | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof(sa_family_t)) < 0 ||
        listen(listener, SOMAXCONN) < 0 || getsockname(listener, (struct sockaddr *)&address, &size) < 0)
        return channel_give_up(listener);
    snprintf(name, CHANNEL_NAME_SIZE, "%.*s", CHANNEL_NAME_SIZE - 1, address.sun_path + 1);
    return listener;
}

static bool channel_credentials(int channel, struct ucred *peer) {
    socklen_t size = sizeof *peer;
    return getsockopt(channel, SOL_SOCKET, SO_PEERCRED, peer, &size) == 0;
}

int channel_accept(int listener) {
    struct ucred peer;
    for (int channel; (channel = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(channel))
        if (channel_credentials(channel, &peer) && peer.uid == geteuid())
            return channel;
    return -1;
}

int channel_connect(const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof address.sun_path - 1);
    memcpy(address.sun_path + 1, name, length);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
    int channel = socket(AF_UNIX, CHANNEL_TYPE, 0);
    return channel >= 0 && connect(channel, (struct sockaddr *)&address, size) == 0 ? channel
                                                                                    : channel_give_up(channel);
}

pid_t channel_peer(int channel) {
    struct ucred peer;
    return channel_credentials(channel, &peer) ? peer.pid : 0;
}

int channel_send(int channel, const void *bytes, size_t length) {
    while (send(channel, bytes, length, MSG_NOSIGNAL) < 0)
        if (errno != EINTR)
            return -EPIPE;
    return 0;
}

int channel_receive(int channel, void *bytes, size_t least, size_t most) {
    ssize_t length;
    do
        length = recv(channel, bytes, most, MSG_TRUNC);
    while (length < 0 && errno == EINTR);
    if (length <= 0)
        return length < 0 && errno == EAGAIN ? -ETIMEDOUT : -EPIPE;
    return (size_t)length < least || (size_t)length > most ? -EPROTO : (int)length;
}

void channel_set_timeout(int channel, double timeout_ns) {
    uint64_t microseconds = timeout_ns > 0 && timeout_ns < 1e18 ? (uint64_t)(timeout_ns / 1000) + 1 : 0;
    struct timeval timeout = {(time_t)(microseconds / 1000000), (suseconds_t)(microseconds % 1000000)};
    setsockopt(channel, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
}

union descriptor_message {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int[CHANNEL_DESCRIPTOR_LIMIT]))];
};

bool channel_send_descriptors(int channel, const int *descriptors, size_t count) {
    char byte = 0;
    socklen_t size = (socklen_t)(count * sizeof *descriptors);
    union descriptor_message control = {.bytes = {0}};
    control.header.cmsg_len = CMSG_LEN(size);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), descriptors, size);
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = count ? CMSG_SPACE(size) : 0};
    return sendmsg(channel, &message, MSG_NOSIGNAL) == 1;
}

int channel_receive_descriptors(int channel, int descriptors[CHANNEL_DESCRIPTOR_LIMIT]) {
    char byte;
    union descriptor_message control;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(channel, &message, MSG_CMSG_CLOEXEC) != 1 || (message.msg_flags & MSG_CTRUNC))
        return -1;
    size_t size = message.msg_controllen ? control.header.cmsg_len - CMSG_LEN(0) : 0;
    memcpy(descriptors, CMSG_DATA(&control.header), size);
    return (int)(size / sizeof *descriptors);
}
