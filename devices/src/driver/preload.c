/* Stands in for TaPaSCo's kernel driver, inside a program that `pqcha exec` runs.
 *
 * Opening one of the driver's files connects to the card's socket instead. Each ioctl and mmap on
 * such a descriptor becomes one request and one answer there. Closing it hangs up, and the card
 * then drops what the driver would drop. Everything else goes on to the C library.
 */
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

#define MAP_REQUEST    0u /* ours: the payload is an offset and a length */
#define LOCK_REQUEST   1u /* ours too */
#define BIND_INTERRUPT 0xc0086414u
#define TAKE_BUFFER    0xc0086443u

/* A request has its ioctl number in `code`, and an answer 0 or an errno. */
struct message {
    uint32_t code;
    unsigned char payload[512];
};

static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
static struct sockaddr_un card = {.sun_family = AF_UNIX};

/* Read once, since the program may clear its environment. */
__attribute__((constructor)) static void find_card(void) {
    const char *path = getenv("PQCHA_DRIVER");
    if (path != NULL && strlen(path) < sizeof card.sun_path) {
        strcpy(card.sun_path, path);
    }
}

/* The C library's function of that name. */
#define NEXT(name) (__extension__(__typeof__(&name)) dlsym(RTLD_NEXT, #name))

/* Whether `path` is `main_file`, or card 0's file beside it. */
static bool is_file_of(const char *main_file, const char *path) {
    const size_t length = strlen(main_file);
    return strncmp(path, main_file, length) == 0 &&
           (path[length] == '\0' || strcmp(path + length, "_00") == 0);
}

static bool is_driver_path(const char *path) {
    return card.sun_path[0] != '\0' &&
           (is_file_of("/dev/tlkm", path) || is_file_of(card.sun_path, path));
}

static bool is_driver(int fd) {
    struct sockaddr_un peer = {0};
    socklen_t size = sizeof peer - 1;
    const int before = errno;
    const bool ours = getpeername(fd, (struct sockaddr *)&peer, &size) == 0 &&
                      peer.sun_family == AF_UNIX && peer.sun_path[0] != '\0' &&
                      strcmp(peer.sun_path, card.sun_path) == 0;
    errno = before;
    return ours;
}

static int open_driver(int flags) {
    const int fd = socket(AF_UNIX, SOCK_SEQPACKET | (flags & O_CLOEXEC ? SOCK_CLOEXEC : 0), 0);
    if (fd >= 0 && connect(fd, (const struct sockaddr *)&card, sizeof card) != 0) {
        close(fd);
        errno = ENXIO;
        return -1;
    }
    return fd;
}

/* Sends `size` bytes and the descriptor `*passed`, if there is one, and replaces both by the
 * answer's. */
static int ask(int fd, uint32_t code, void *payload, size_t size, int *passed) {
    struct message message = {.code = code};
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {.header = {.cmsg_len = CMSG_LEN(sizeof(int)),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    struct iovec data = {&message, sizeof message.code + size};
    struct msghdr parts = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = &control};
    if (size > sizeof message.payload || payload == NULL) {
        errno = EINVAL;
        return -1;
    }
    memcpy(message.payload, payload, size);
    memcpy(CMSG_DATA(&control.header), passed, sizeof *passed);
    parts.msg_controllen = *passed >= 0 ? sizeof control : 0;

    pthread_mutex_lock(&one_at_a_time);
    ssize_t result = TEMP_FAILURE_RETRY(sendmsg(fd, &parts, MSG_NOSIGNAL));
    parts.msg_controllen = sizeof control;
    if (result > 0) {
        result = TEMP_FAILURE_RETRY(recvmsg(fd, &parts, MSG_CMSG_CLOEXEC));
    }
    pthread_mutex_unlock(&one_at_a_time);

    if (result <= 0 || message.code != 0) {
        errno = result <= 0 ? ENODEV : (int)message.code;
        return -1;
    }
    /* The kernel drops a descriptor that the program has no number left for. */
    if (parts.msg_flags & MSG_CTRUNC) {
        errno = EMFILE;
        return -1;
    }
    memcpy(payload, message.payload, size);
    *passed = -1;
    if (parts.msg_controllen > 0) {
        memcpy(passed, CMSG_DATA(&control.header), sizeof *passed);
    }
    return 0;
}

#define DEFINE_OPEN(name, parameters, ...)                                                         \
    int name parameters {                                                                          \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;                \
        const mode_t mode = creates ? va_arg(rest, mode_t) : 0;                                    \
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
    if ((_IOC_TYPE(code) != 't' && _IOC_TYPE(code) != 'd') || !is_driver(fd)) {
        return NEXT(ioctl)(fd, request, payload);
    }
    /* Shared memory needs no synchronising. */
    if (code == TAKE_BUFFER) {
        return 0;
    }
    int passed = code == BIND_INTERRUPT && payload != NULL ? ((const int32_t *)payload)[1] : -1;
    return ask(fd, code, payload, _IOC_SIZE(code), &passed);
}

/* Every open is a socket of its own, so the card keeps the lock, until the file is closed. */
int flock(int fd, int operation) {
    int none = -1;
    if (operation != (LOCK_EX | LOCK_NB) || !is_driver(fd)) {
        return NEXT(flock)(fd, operation);
    }
    return ask(fd, LOCK_REQUEST, &operation, sizeof operation, &none);
}

void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset) {
    if (fd < 0 || (flags & MAP_ANONYMOUS) || !is_driver(fd)) {
        return NEXT(mmap)(address, length, protection, flags, fd, offset);
    }
    uint64_t wanted[2] = {(uint64_t)offset, length};
    int region = -1;
    if (ask(fd, MAP_REQUEST, wanted, sizeof wanted, &region) != 0) {
        return MAP_FAILED;
    }
    void *mapped = NEXT(mmap)(address, length, protection, flags, region, 0);
    close(region);
    return mapped;
}

void *mmap64(void *address, size_t length, int protection, int flags, int fd, off64_t offset) {
    return mmap(address, length, protection, flags, fd, offset);
}
