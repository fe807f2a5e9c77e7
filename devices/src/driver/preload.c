/* Stands in for TaPaSCo's kernel driver, inside a program that `pqcha exec` runs.
 *
 * Opening one of the driver's files connects to the card's socket instead. Each ioctl, flock and
 * mmap on such a descriptor becomes one request and one answer there (see message.rs). Closing it
 * hangs up, and the card then drops what the driver would drop. Every other call goes on to the C
 * library.
 */

/* With these two macros, the headers would redefine or rename the functions that this file
 * defines. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Our own requests, for mmap and flock. Every other request is an ioctl number of the driver. */
#define MAP_REQUEST  0u
#define LOCK_REQUEST 1u

/* The ioctls that need more than being passed on. */
#define BIND_INTERRUPT 0xc0086414u
#define TAKE_BUFFER    0xc0086443u

/* The types of the driver's ioctls, on its main file and on a card's file. */
#define MAIN_IOCTL_TYPE 't'
#define CARD_IOCTL_TYPE 'd'

#define MAX_PAYLOAD_BYTES 512
#define NO_DESCRIPTOR     (-1)

/* Finds the C library's function of that name, which this file hides. */
#define NEXT(name) (__extension__(__typeof__(&name)) dlsym(RTLD_NEXT, #name))

/* In a request, `code` is the ioctl number. In an answer, it is 0 or an errno. */
struct message {
    uint32_t code;
    unsigned char payload[MAX_PAYLOAD_BYTES];
};

/* The payload of MAP_REQUEST. */
struct map_payload {
    uint64_t offset;
    uint64_t length;
};

/* The payload of BIND_INTERRUPT. */
struct bind_payload {
    int32_t interrupt;
    int32_t eventfd;
};

/* Ancillary data that passes one descriptor. */
union descriptor_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

/* It is held from a request to its answer, so that no thread takes another's answer. */
static pthread_mutex_t exchange_lock = PTHREAD_MUTEX_INITIALIZER;

/* The card's socket. Its path is empty if there is no card. */
static struct sockaddr_un card_address = {.sun_family = AF_UNIX};

/* Reads the socket's path when the library is loaded, since the program may clear its environment
 * later. */
__attribute__((constructor)) static void find_card(void) {
    const char *path = getenv("PQCHA_DRIVER");
    if (path != NULL && strlen(path) < sizeof card_address.sun_path) {
        strcpy(card_address.sun_path, path);
    }
}

/* Tells whether `path` is `main_file`, or the file of card 0 beside it. */
static bool is_main_or_card_file(const char *path, const char *main_file) {
    const size_t length = strlen(main_file);
    if (strncmp(path, main_file, length) != 0) {
        return false;
    }
    const char *suffix = path + length;
    return suffix[0] == '\0' || strcmp(suffix, "_00") == 0;
}

/* Tells whether `path` is a file of the driver, under its usual name or under ours. */
static bool is_driver_path(const char *path) {
    if (card_address.sun_path[0] == '\0') {
        return false;
    }
    return is_main_or_card_file(path, "/dev/tlkm") ||
           is_main_or_card_file(path, card_address.sun_path);
}

/* Tells whether `fd` is connected to the card. It leaves errno as it was. */
static bool is_driver_descriptor(int fd) {
    struct sockaddr_un peer = {0};
    /* The last byte stays 0, so the path is always terminated. */
    socklen_t size = sizeof peer - 1;
    const int saved_errno = errno;
    const bool has_peer = getpeername(fd, (struct sockaddr *)&peer, &size) == 0;
    errno = saved_errno;
    if (!has_peer || peer.sun_family != AF_UNIX || peer.sun_path[0] == '\0') {
        return false;
    }
    return strcmp(peer.sun_path, card_address.sun_path) == 0;
}

/* Connects to the card, in place of an `open` with `flags`. */
static int open_driver(int flags) {
    const int close_on_exec = (flags & O_CLOEXEC) ? SOCK_CLOEXEC : 0;
    const int fd = socket(AF_UNIX, SOCK_SEQPACKET | close_on_exec, 0);
    if (fd < 0) {
        return -1;
    }
    if (connect(fd, (const struct sockaddr *)&card_address, sizeof card_address) != 0) {
        close(fd);
        errno = ENXIO;
        return -1;
    }
    return fd;
}

/* Sends `packet`, and receives the answer into it. Returns false if the card has gone. */
static bool exchange(int fd, struct msghdr *packet) {
    pthread_mutex_lock(&exchange_lock);
    ssize_t bytes = TEMP_FAILURE_RETRY(sendmsg(fd, packet, MSG_NOSIGNAL));
    if (bytes > 0) {
        /* The answer may pass a descriptor even if the request did not. */
        packet->msg_controllen = sizeof(union descriptor_space);
        bytes = TEMP_FAILURE_RETRY(recvmsg(fd, packet, MSG_CMSG_CLOEXEC));
    }
    pthread_mutex_unlock(&exchange_lock);
    return bytes > 0;
}

/* Makes one request with the `size` bytes of `payload`, and passes `*descriptor` unless that is
 * NO_DESCRIPTOR. The answer replaces both. Returns 0, or sets errno and returns -1. */
static int ask_card(int fd, uint32_t code, void *payload, size_t size, int *descriptor) {
    if (size > MAX_PAYLOAD_BYTES || payload == NULL) {
        errno = EINVAL;
        return -1;
    }
    struct message message = {.code = code};
    memcpy(message.payload, payload, size);
    struct iovec data = {.iov_base = &message, .iov_len = sizeof message.code + size};

    union descriptor_space ancillary = {.header = {.cmsg_len = CMSG_LEN(sizeof(int)),
                                                   .cmsg_level = SOL_SOCKET,
                                                   .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&ancillary.header), descriptor, sizeof *descriptor);
    struct msghdr packet = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = &ancillary};
    packet.msg_controllen = *descriptor >= 0 ? sizeof ancillary : 0;

    if (!exchange(fd, &packet)) {
        errno = ENODEV;
        return -1;
    }
    if (message.code != 0) {
        errno = (int)message.code;
        return -1;
    }
    /* The kernel drops a descriptor that the program has no number left for. */
    if (packet.msg_flags & MSG_CTRUNC) {
        errno = EMFILE;
        return -1;
    }
    memcpy(payload, message.payload, size);
    *descriptor = NO_DESCRIPTOR;
    if (packet.msg_controllen > 0) {
        memcpy(descriptor, CMSG_DATA(&ancillary.header), sizeof *descriptor);
    }
    return 0;
}

/* Tells whether an `open` with `flags` may create a file. Only then does it have a mode. */
static bool has_mode(int flags) {
    return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

/* Defines one function of the `open` family. Its `parameters` include `path` and `flags`, and the
 * further arguments are those that the C library's function takes before the mode. */
#define DEFINE_OPEN(name, parameters, ...)                                                         \
    int name parameters {                                                                          \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        const mode_t mode = has_mode(flags) ? va_arg(rest, mode_t) : 0;                            \
        va_end(rest);                                                                              \
        return is_driver_path(path) ? open_driver(flags) : NEXT(name)(__VA_ARGS__, mode);          \
    }

DEFINE_OPEN(open, (const char *path, int flags, ...), path, flags)
DEFINE_OPEN(open64, (const char *path, int flags, ...), path, flags)
DEFINE_OPEN(openat, (int folder, const char *path, int flags, ...), folder, path, flags)
DEFINE_OPEN(openat64, (int folder, const char *path, int flags, ...), folder, path, flags)

int ioctl(int fd, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *payload = va_arg(rest, void *);
    va_end(rest);

    const uint32_t code = (uint32_t)request;
    const bool has_driver_type =
        _IOC_TYPE(code) == MAIN_IOCTL_TYPE || _IOC_TYPE(code) == CARD_IOCTL_TYPE;
    if (!has_driver_type || !is_driver_descriptor(fd)) {
        return NEXT(ioctl)(fd, request, payload);
    }
    /* This ioctl only synchronises a DMA buffer for the host, which shared memory does not need. */
    if (code == TAKE_BUFFER) {
        return 0;
    }
    int descriptor = NO_DESCRIPTOR;
    if (code == BIND_INTERRUPT && payload != NULL) {
        const struct bind_payload *binding = payload;
        descriptor = binding->eventfd;
    }
    return ask_card(fd, code, payload, _IOC_SIZE(code), &descriptor);
}

/* Every open file of the driver is a socket of its own, so the kernel's locks on them would never
 * conflict. The card keeps the lock instead, until the file is closed. */
int flock(int fd, int operation) {
    if (operation != (LOCK_EX | LOCK_NB) || !is_driver_descriptor(fd)) {
        return NEXT(flock)(fd, operation);
    }
    int descriptor = NO_DESCRIPTOR;
    return ask_card(fd, LOCK_REQUEST, &operation, sizeof operation, &descriptor);
}

/* The card answers with the descriptor of a shared file, which is mapped in place of `fd`. */
void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset) {
    if (fd < 0 || (flags & MAP_ANONYMOUS) || !is_driver_descriptor(fd)) {
        return NEXT(mmap)(address, length, protection, flags, fd, offset);
    }
    struct map_payload payload = {.offset = (uint64_t)offset, .length = length};
    int shared_file = NO_DESCRIPTOR;
    if (ask_card(fd, MAP_REQUEST, &payload, sizeof payload, &shared_file) != 0) {
        return MAP_FAILED;
    }
    void *mapped = NEXT(mmap)(address, length, protection, flags, shared_file, 0);
    close(shared_file);
    return mapped;
}

void *mmap64(void *address, size_t length, int protection, int flags, int fd, off64_t offset) {
    return mmap(address, length, protection, flags, fd, offset);
}
