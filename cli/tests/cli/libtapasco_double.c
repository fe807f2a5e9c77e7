/* A test double of libtapasco's C ABI. It makes the same driver calls as the real library, so it
 * runs under `pqcha exec`. It aborts on every use that would hang or corrupt the real one.
 *
 * -DRELEASE=2022, 2024 or 2025 picks the symbols. Set when it runs, DOUBLE_VENDOR replaces the
 * card's vendor id and gives it a clock, and DOUBLE_ERRNO makes opening the driver fail. Of the
 * real library's settings it takes the driver's files and the sizes of the DMA buffers, from
 * variables.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEFAULT_BUFFER = 256 << 10, BUFFERS = 4, MOST_PES = 128, MOST_BLOCKS = 4096 };
#define MEMORY (UINT64_C(4) << 30)

typedef struct {
    char name[80];
    uint64_t id, offset;
    volatile uint32_t *registers;
    int interrupt;
    bool taken, running;
} pe;

/* The DMA buffers of one direction, which transfers take in turn. */
typedef struct {
    struct {
        uint64_t size, from_device, id, address;
    } buffers[BUFFERS];
    uint8_t *mapped[BUFFERS];
    size_t next;
    pthread_mutex_t lock;
} ring;

typedef struct {
    int driver, file, interrupts[2];
    bool exclusive;
    size_t count;
    pe pes[MOST_PES];
    volatile uint64_t *dma;
    ring to_card, from_card;
    struct {
        uint64_t start, end;
    } blocks[MOST_BLOCKS];
    size_t used;
    pthread_mutex_t lock;
    bool is_refused; /* The driver has refused something while the device was opened. */
} device;

typedef struct {
    uint32_t id, vendor, product;
    char *name;
} card;
typedef struct {
    uint64_t count;
    struct {
        uint32_t id, vendor, product;
        char name[32];
    } of[10];
} cards;
typedef struct {
    size_t count;
    uint64_t values[32];
} parameters;

static _Thread_local char error[16384];

#define FAIL(result, ...) (snprintf(error, sizeof error, __VA_ARGS__), result)
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fputs("misuse: " #condition "\n", stderr), abort()))

int tapasco_last_error_length(void) {
    return error[0] ? (int)strlen(error) + 1 : 0;
}

int tapasco_last_error_message(char *buffer, int length) {
    const int needed = snprintf(buffer, (size_t)length, "%s", error);
    error[0] = '\0';
    return needed < length ? needed : -1;
}

static int open_file(const char *variable, const char *usual, const char *number) {
    char path[256];
    snprintf(path, sizeof path, "%s%s", getenv(variable) ? getenv(variable) : usual, number);
    const int fd =
        getenv("DOUBLE_ERRNO") ? (errno = atoi(getenv("DOUBLE_ERRNO")), -1) : open(path, O_RDWR);
    return fd >= 0 ? fd
                   : FAIL(-1, "Could not open %s: %s (os error %d)", path, strerror(errno), errno);
}

int *tapasco_tlkm_new(void) {
    const int fd = open_file("TAPASCO__TLKM__MAIN_DRIVER_FILE", "/dev/tlkm", "");
    return fd < 0 ? NULL : memcpy(malloc(sizeof fd), &fd, sizeof fd);
}

void tapasco_tlkm_destroy(int *driver) {
    close(*driver);
    free(driver);
}

ssize_t tapasco_tlkm_device_len(int *driver) {
    cards all = {0};
    return ioctl(*driver, 0xc1c07402, &all) == 0 ? (ssize_t)all.count : FAIL(-1, "no list");
}

ssize_t tapasco_tlkm_devices(int *driver, card *list, size_t length) {
    cards all = {0};
    REQUIRE(ioctl(*driver, 0xc1c07402, &all) == 0 && all.count <= length);
    for (size_t i = 0; i < all.count; i++) {
        const uint32_t vendor =
            getenv("DOUBLE_VENDOR") ? (uint32_t)atoi(getenv("DOUBLE_VENDOR")) : all.of[i].vendor;
        list[i] = (card){all.of[i].id, vendor, all.of[i].product, strdup(all.of[i].name)};
    }
    return 0;
}

ssize_t tapasco_tlkm_devices_destroy(card *list, size_t length) {
    while (length--) {
        free(list[length].name);
    }
    return 0;
}

static uint64_t varint(const uint8_t **at) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        value |= (uint64_t)(**at & 127) << shift;
        if (*(*at)++ < 128) {
            return value;
        }
    }
}

/* The `nth` field `number` of the protobuf message that follows its length, or a zero. */
static const uint8_t *field(const uint8_t *message, uint64_t number, size_t nth) {
    const uint64_t length = varint(&message);
    for (const uint8_t *end = message + length; message < end;) {
        const uint64_t key = varint(&message);
        if (key >> 3 == number && nth-- == 0) {
            return message;
        }
        const uint64_t value = varint(&message);
        message += (key & 7) == 2 ? value : 0;
    }
    return (const uint8_t *)"";
}

static uint64_t number_in(const uint8_t *message, uint64_t number) {
    const uint8_t *at = field(message, number, 0);
    return varint(&at);
}

static void *map(device *d, uint64_t bytes, uint64_t page) {
    void *mapped =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, d->file, (off_t)(4096 * page));
    d->is_refused |= mapped == MAP_FAILED;
    return mapped;
}

static int bind_interrupt(device *d, size_t number) {
    int32_t binding[2] = {(int32_t)number, eventfd(0, EFD_NONBLOCK)};
    d->is_refused |= ioctl(d->file, 0xc0086414, binding) != 0;
    return binding[1];
}

static void make_ring(device *d, ring *r, const char *size) {
    pthread_mutex_init(&r->lock, NULL);
    for (size_t i = 0; i < BUFFERS; i++) {
        r->buffers[i].size = size ? strtoull(size, NULL, 10) : DEFAULT_BUFFER;
        r->buffers[i].from_device = r == &d->from_card;
        d->is_refused |= ioctl(d->file, 0xc0206440, &r->buffers[i]) != 0;
        r->mapped[i] = map(d, r->buffers[i].size, 4 + r->buffers[i].id);
    }
}

/* A driver that is out of resources is no misuse. The real library then returns an error too. */
static device *give_up(device *d) {
    close(d->file);
    free(d);
    return FAIL(NULL, "The driver has refused a mapping, an interrupt or a DMA buffer");
}

device *tapasco_tlkm_device_alloc(int *driver, uint32_t id) {
    REQUIRE(id == 0);
    device *d = calloc(1, sizeof *d);
    *d = (device){.driver = *driver, .lock = PTHREAD_MUTEX_INITIALIZER};
    d->file = open_file("TAPASCO__TLKM__DEVICE_DRIVER_FILE", "/dev/tlkm_", "00");
    const uint8_t *status = map(d, 8192, 0);
    if (d->is_refused) {
        return give_up(d);
    }
    uint8_t *arch = map(d, number_in(field(status, 2, 0), 2), 1);
    uint8_t *platform = map(d, number_in(field(status, 3, 0), 2), 2);
    d->dma = (volatile uint64_t *)(platform + number_in(field(status, 5, 0), 2));
    for (const uint8_t *entry; *(entry = field(status, 4, d->count)); d->count++) {
        pe *p = &d->pes[d->count];
        const uint8_t *name = field(entry, 1, 0);
        memcpy(p->name, name + 1, name[0]);
        p->id = number_in(entry, 2);
        p->registers = (volatile uint32_t *)(arch + number_in(entry, 3));
        p->interrupt = bind_interrupt(d, 4 + d->count);
    }
    make_ring(d, &d->to_card, getenv("TAPASCO__DMA__WRITE_BUFFER_SIZE"));
    make_ring(d, &d->from_card, getenv("TAPASCO__DMA__READ_BUFFER_SIZE"));
    d->interrupts[0] = bind_interrupt(d, 0);
    d->interrupts[1] = bind_interrupt(d, 1);
    return d->is_refused ? give_up(d) : d;
}

void tapasco_tlkm_device_destroy(device *d) {
    for (size_t i = 0; i < d->count; i++) {
        REQUIRE(!d->pes[i].taken || d->pes[i].running);
    }
    close(d->file);
    free(d);
}

ssize_t tapasco_device_access(device *d, int mode) {
    uint32_t request[2] = {0, (uint32_t)mode};
    if (ioctl(d->driver, 0xc0087403, request) != 0) {
        return FAIL(-1, "Could not acquire desired mode: %s", errno == EBUSY ? "EBUSY" : "?");
    }
    for (size_t i = 0; i < d->count; i++) {
        d->pes[i].registers[1] = d->pes[i].registers[2] = 1;
    }
    d->exclusive = mode == 0;
    return 0;
}

float tapasco_device_design_frequency(device *d) {
    return d && getenv("DOUBLE_VENDOR") ? 250 : 0;
}

ssize_t tapasco_device_num_pes(device *d, size_t id) {
    ssize_t count = 0;
    for (size_t i = 0; i < d->count; i++) {
        count += d->pes[i].id == id;
    }
    return count;
}

size_t tapasco_device_get_pe_id(device *d, const char *name) {
    char *end = error + sprintf(error, "PE with name %s is unknown. Possible values are [", name);
    for (size_t i = 0; i < d->count; i++) {
        if (strcmp(d->pes[i].name, name) == 0) {
            return error[0] = '\0', d->pes[i].id;
        }
        end += i > 0 && d->pes[i].id == d->pes[i - 1].id ? 0
                                                         : sprintf(end, "\"%s\", ", d->pes[i].name);
    }
    return SIZE_MAX;
}

device **tapasco_get_default_memory(device *d) {
    return memcpy(malloc(sizeof d), &d, sizeof d);
}

void tapasco_memory_destroy(device **memory) {
    free(memory);
}

uint64_t tapasco_memory_allocate(device **memory, size_t bytes) {
    device *d = *memory;
    pthread_mutex_lock(&d->lock);
    uint64_t start = 0;
    size_t i = 0;
    for (; i < d->used && d->blocks[i].start - start < bytes; i++) {
        start = (d->blocks[i].end + 63) / 64 * 64;
    }
    if (bytes == 0 || bytes > MEMORY - start || d->used == MOST_BLOCKS) {
        start =
            FAIL(UINT64_MAX,
                 bytes ? "No memory of size %zu available." : "Invalid memory size %zu.", bytes);
    } else {
        memmove(&d->blocks[i + 1], &d->blocks[i], (d->used++ - i) * sizeof d->blocks[0]);
        d->blocks[i].start = start;
        d->blocks[i].end = start + bytes;
    }
    pthread_mutex_unlock(&d->lock);
    return start;
}

ssize_t tapasco_memory_free(device **memory, uint64_t address) {
    device *d = *memory;
    pthread_mutex_lock(&d->lock);
    size_t i = 0;
    while (i < d->used && d->blocks[i].start != address) {
        i++;
    }
    const bool known = i < d->used;
    if (known) {
        memmove(&d->blocks[i], &d->blocks[i + 1], (--d->used - i) * sizeof d->blocks[0]);
    }
    pthread_mutex_unlock(&d->lock);
    return known ? 0 : FAIL(-1, "Can't free unknown memory address.");
}

/* Like the real library, it writes command after command, and only then waits for interrupts. The
 * two directions share nothing but the engine's registers. */
static ssize_t copy(device *d, const uint8_t *in, uint8_t *out, uint64_t address, size_t length) {
    ring *r = in ? &d->to_card : &d->from_card;
    pthread_mutex_lock(&r->lock);
    const size_t size = r->buffers[0].size;
    for (size_t done = 0; done < length; done += BUFFERS * size) {
        size_t sizes[BUFFERS], n = 0;
        for (size_t at = done; n < BUFFERS && at < length; at += sizes[n++]) {
            const size_t turn = (r->next + n) % BUFFERS;
            sizes[n] = length - at < size ? length - at : size;
            REQUIRE(ioctl(d->file, 0xc0086443, &r->buffers[turn].id) == 0);
            if (in) {
                memcpy(r->mapped[turn], in + at, sizes[n]);
            }
            REQUIRE(ioctl(d->file, 0xc0086442, &r->buffers[turn].id) == 0);
            pthread_mutex_lock(&d->lock);
            d->dma[0] = r->buffers[turn].address;
            d->dma[1] = address + at;
            d->dma[2] = sizes[n];
            __atomic_store_n(&d->dma[4], in ? 0x10000001 : 0x10001000, __ATOMIC_RELEASE);
            pthread_mutex_unlock(&d->lock);
        }
        for (eventfd_t seen = 0, more; seen < n; sched_yield()) {
            seen += eventfd_read(d->interrupts[in != NULL], &more) == 0 ? more : 0;
        }
        for (size_t i = 0; out && i < n; i++) {
            memcpy(out + done + i * size, r->mapped[(r->next + i) % BUFFERS], sizes[i]);
        }
        r->next = (r->next + n) % BUFFERS;
    }
    pthread_mutex_unlock(&r->lock);
    return 0;
}

ssize_t tapasco_memory_copy_to(device **memory, const uint8_t *data, uint64_t address,
                               size_t length) {
    REQUIRE(length > 0);
    return copy(*memory, data, NULL, address, length);
}

ssize_t tapasco_memory_copy_from(device **memory, uint64_t address, uint8_t *data, size_t length) {
    return copy(*memory, NULL, data, address, length);
}

parameters *tapasco_job_param_new(void) {
    return calloc(1, sizeof(parameters));
}

parameters *tapasco_job_param_single64(uint64_t value, parameters *list) {
    list->values[list->count++] = value;
    return list;
}

ssize_t tapasco_job_start(pe *job, parameters **list) {
    REQUIRE(job->taken && !job->running);
    for (size_t i = 0; i < (*list)->count; i++) {
        ((volatile uint64_t *)job->registers)[4 + 2 * i] = (*list)->values[i];
    }
    free(*list);
    *list = NULL;
    job->running = true;
    __atomic_store_n(&job->registers[0], 1, __ATOMIC_RELEASE);
    return 0;
}

/* The real one blocks while the PE runs, and what it does without `release` differs by version. */
ssize_t tapasco_job_release(pe *job, uint64_t *value, bool release) {
    REQUIRE(job->taken && !job->running && release && value == NULL);
    job->taken = false;
    return 0;
}

#if RELEASE >= 2024
bool tapasco_device_try_acquire_pe(device *d, size_t id, pe **job) {
    REQUIRE(d->exclusive);
    *job = NULL;
    for (size_t i = 0; i < d->count && *job == NULL; i++) {
        if (d->pes[i].id == id && !d->pes[i].taken) {
            (*job = &d->pes[i])->taken = true;
        }
    }
    return tapasco_device_num_pes(d, id) > 0 || FAIL(false, "PE Type %zu is unknown.", id);
}

ssize_t tapasco_job_try_release(pe *job, uint64_t *value, bool release) {
    eventfd_t count;
    REQUIRE(job->taken && !release);
    if (job->running && eventfd_read(job->interrupt, &count) != 0) {
        return 1;
    }
    job->running = false;
    job->registers[3] = 1;
    if (value) {
        *value = ((volatile uint64_t *)job->registers)[2];
    }
    return 0;
}
#endif

#if RELEASE >= 2025
void *tapasco_get_nvme_plugin(device *d) {
    return d;
}
#endif
