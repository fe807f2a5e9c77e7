/* A library for LD_PRELOAD that makes two transfers meet inside libtapasco.
 *
 * In the middle of each transfer, libtapasco takes a DMA buffer from the device. Here the second
 * such call for a buffer to the card and the first for a buffer from it wait for each other. So the
 * program goes on only if it has both directions under way at once, and aborts if it does not.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NEW_BUFFER  0xc0206440
#define TAKE_BUFFER 0xc0086443
enum { MOST_BUFFERS = 32, PATIENCE_MS = 60000 };

typedef struct {
    uint64_t size;
    bool from_device;
    uint64_t id, address;
} new_buffer;

static bool is_from_device[MOST_BUFFERS];
static atomic_int transfers_in, transfers_out, arrived;

static void meet(void) {
    if (++arrived == 2) {
        fputs("the transfers have met\n", stderr);
    }
    for (int waited_ms = 0; arrived < 2; waited_ms++) {
        if (waited_ms == PATIENCE_MS) {
            fputs("no transfer has begun in the other direction\n", stderr);
            abort();
        }
        usleep(1000);
    }
}

int ioctl(int fd, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *payload = va_arg(arguments, void *);
    va_end(arguments);

    if ((uint32_t)request == TAKE_BUFFER) {
        const uint64_t *id = payload;
        if (is_from_device[*id] ? ++transfers_out == 1 : ++transfers_in == 2) {
            meet();
        }
    }
    int (*next_ioctl)(int, unsigned long, ...);
    *(void **)&next_ioctl = dlsym(RTLD_NEXT, "ioctl");
    const int result = next_ioctl(fd, request, payload);
    if ((uint32_t)request == NEW_BUFFER && result == 0) {
        const new_buffer *buffer = payload;
        is_from_device[buffer->id] = buffer->from_device;
    }
    return result;
}
