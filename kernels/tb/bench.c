/* The testbench's main loop, the buffers of each call, and the checks on them. */
#include "bench.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_MISMATCH 1

/* Every new buffer is filled with this byte. */
#define PATTERN 0xa5

/* Only this many records, the first of the file, are also run with altered inputs. */
#define RECORDS_TO_ALTER 10

/* Further failures are counted, but not printed. */
#define MAX_FAILURES_SHOWN 20

/* A heap buffer, in the list of all buffers of the current record. */
typedef struct buffer {
    struct buffer *older;
    uint8_t *data;
    size_t size;
    /* The name of the argument, if the buffer belongs to the next call. Otherwise it is NULL. */
    const char *name;
    /* What an argument's buffer held before the call. */
    const uint8_t *before;
    bool is_output;
} buffer;

static struct {
    bool hedged;
    rsp_file *file;
    buffer *newest;
    /* The name of the last call, for failure messages. */
    const char *call_name;
    unsigned long calls;
    unsigned long failures;
} bench;

/* Counts a failure of the last call, and prints it. */
__attribute__((format(printf, 1, 2))) static void fail(const char *format, ...) {
    bench.failures++;
    if (bench.failures > MAX_FAILURES_SHOWN) {
        return;
    }
    fprintf(stderr, "FAIL record %lu, %s: ", rsp_count(bench.file), bench.call_name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

/* Returns how many unused bytes lie before a buffer of `size` bytes. malloc(0) may return NULL or a
 * usable byte, so an empty buffer is placed at the end of a one-byte block. */
static size_t leading_bytes(size_t size) {
    return size == 0 ? 1 : 0;
}

/* Makes a buffer that is filled with the pattern, and lasts until the record ends. */
static buffer *allocate(size_t size) {
    buffer *fresh = calloc(1, sizeof *fresh);
    uint8_t *block = malloc(leading_bytes(size) + size);
    if (fresh == NULL || block == NULL) {
        fputs("error: out of memory\n", stderr);
        exit(EXIT_BAD_INPUT);
    }
    fresh->data = block + leading_bytes(size);
    fresh->size = size;
    memset(fresh->data, PATTERN, size);
    fresh->older = bench.newest;
    bench.newest = fresh;
    return fresh;
}

static void free_buffers(void) {
    while (bench.newest != NULL) {
        buffer *spent = bench.newest;
        bench.newest = spent->older;
        free(spent->data - leading_bytes(spent->size));
        free(spent);
    }
}

uint8_t *copy_of(bytes content) {
    const buffer *copy = allocate(content.size);
    memcpy(copy->data, content.data, content.size);
    return copy->data;
}

bytes keep(const void *data, size_t size) {
    const uint8_t *copy = copy_of(view(data, size));
    return view(copy, size);
}

bytes join(bytes first, bytes second) {
    const buffer *both = allocate(first.size + second.size);
    memcpy(both->data, first.data, first.size);
    memcpy(both->data + first.size, second.data, second.size);
    return view(both->data, both->size);
}

bytes flip_bit(bytes content, size_t byte, unsigned bit) {
    uint8_t *altered = copy_of(content);
    altered[byte] ^= (uint8_t)(1u << bit);
    return view(altered, content.size);
}

/* Makes a buffer for the next call, and remembers `content` to compare with afterwards. */
static void *argument(const char *name, bytes content, bool is_output) {
    buffer *fresh = allocate(content.size);
    fresh->name = name;
    fresh->before = content.data;
    fresh->is_output = is_output;
    memcpy(fresh->data, content.data, content.size);
    return fresh->data;
}

const void *input(const char *name, bytes content) {
    return argument(name, content, false);
}

void *output(const char *name, size_t size) {
    const buffer *pattern = allocate(size);
    return argument(name, view(pattern->data, size), true);
}

uint64_t *length_output(void) {
    return (void *)allocate(sizeof(uint64_t))->data;
}

/* Returns the index of the first byte that differs, or the size if none does. */
static size_t first_difference(const uint8_t *actual, bytes expected) {
    size_t i = 0;
    while (i < expected.size && actual[i] == expected.data[i]) {
        i++;
    }
    return i;
}

/* Fails if the call has changed the buffer of an argument. */
static void expect_unchanged(const buffer *checked) {
    const size_t at = first_difference(checked->data, view(checked->before, checked->size));
    if (at < checked->size) {
        const char *reason = checked->is_output ? "despite an error" : "an input";
        fail("wrote byte %zu of %s, %s", at, checked->name, reason);
    }
}

void expect_status(const char *what, int status, int expected) {
    bench.call_name = what;
    bench.calls++;
    if (status != expected) {
        fail("returned %d, expected %d", status, expected);
    }
    for (buffer *each = bench.newest; each != NULL; each = each->older) {
        const bool may_change = each->is_output && status == DONE;
        if (each->name != NULL && !may_change) {
            expect_unchanged(each);
        }
        each->name = NULL;
    }
}

void expect_bytes(const char *name, const void *actual, bytes expected) {
    const uint8_t *data = actual;
    const size_t at = first_difference(data, expected);
    if (at < expected.size) {
        fail("byte %zu of %s is %02X, expected %02X", at, name, (unsigned)data[at],
             (unsigned)expected.data[at]);
    }
}

void expect_other_than(const char *name, const void *actual, bytes unexpected) {
    if (first_difference(actual, unexpected) == unexpected.size) {
        fail("%s did not change", name);
    }
}

void expect_length(const char *name, uint64_t actual, size_t expected) {
    if (actual != expected) {
        fail("%s is %llu, expected %zu", name, (unsigned long long)actual, expected);
    }
}

bool is_hedged(void) {
    return bench.hedged;
}

drbg record_generator(rsp_file *record) {
    const bytes seed = rsp_bytes(record, "seed", DRBG_SEED_BYTES);
    return drbg_start(seed.data);
}

int main(int argc, char **argv) {
    const char *path = NULL;
    int paths = 0;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--hedged") == 0) {
            bench.hedged = true;
        } else {
            path = argv[i];
            paths++;
        }
    }
    if (paths != 1 || path[0] == '-') {
        fprintf(stderr, "usage: %s [--hedged] FILE.rsp\n", argv[0]);
        return EXIT_BAD_INPUT;
    }

    bench.file = rsp_open(path);
    unsigned long records = 0;
    while (rsp_next(bench.file)) {
        check_record(bench.file);
        /* After a failure, the altered records would only repeat it. */
        if (records < RECORDS_TO_ALTER && bench.failures == 0) {
            check_altered_record(bench.file);
        }
        free_buffers();
        records++;
    }
    rsp_close(bench.file);

    if (bench.calls == 0) {
        fprintf(stderr, "error: %s has no records, so nothing was tested\n", path);
        return EXIT_BAD_INPUT;
    }
    printf("%s: %lu records, %lu calls, %lu mismatches\n",
           bench.failures == 0 ? "passed" : "FAILED", records, bench.calls, bench.failures);
    return bench.failures == 0 ? EXIT_SUCCESS : EXIT_MISMATCH;
}
