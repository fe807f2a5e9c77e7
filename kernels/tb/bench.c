/* The bench's main loop, its buffers and its verdict. */
#include "bench.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_MISMATCH  1
#define PATTERN        0xa5
#define RECORDS_BEYOND 10 /* so many records are also altered */
#define FAILURES_SHOWN 20

/* A heap buffer. If it belongs to the call being prepared, it has a name and `before`. */
typedef struct buffer {
    struct buffer *older;
    uint8_t *data;
    size_t size;
    const char *name;
    const uint8_t *before;
    bool is_output;
} buffer;

static struct {
    bool hedged;
    rsp_file *file;
    buffer *newest;
    const char *call;
    unsigned long calls, failures;
} bench;

__attribute__((format(printf, 1, 2))) static void fail(const char *format, ...) {
    if (++bench.failures > FAILURES_SHOWN) {
        return;
    }
    fprintf(stderr, "FAIL record %lu, %s: ", rsp_count(bench.file), bench.call);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

static buffer *allocate(size_t size) {
    buffer *fresh = calloc(1, sizeof *fresh);
    /* An empty buffer is the end of a one-byte block: malloc(0) may give a byte, or NULL. */
    uint8_t *block = malloc(size == 0 ? 1 : size);
    if (fresh == NULL || block == NULL) {
        fputs("error: out of memory\n", stderr);
        exit(EXIT_BAD_INPUT);
    }
    fresh->data = block + (size == 0);
    fresh->size = size;
    fresh->older = bench.newest;
    memset(fresh->data, PATTERN, size);
    return bench.newest = fresh;
}

static void free_buffers(void) {
    while (bench.newest != NULL) {
        buffer *spent = bench.newest;
        bench.newest = spent->older;
        free(spent->data - (spent->size == 0));
        free(spent);
    }
}

uint8_t *copy_of(bytes content) {
    return memcpy(allocate(content.size)->data, content.data, content.size);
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

static void *argument(const char *name, bytes content, bool is_output) {
    buffer *fresh = allocate(content.size);
    fresh->name = name;
    fresh->before = content.data;
    fresh->is_output = is_output;
    return memcpy(fresh->data, content.data, content.size);
}

const void *input(const char *name, bytes content) {
    return argument(name, content, false);
}

void *output(const char *name, size_t size) {
    return argument(name, view(allocate(size)->data, size), true);
}

uint64_t *length_output(void) {
    return (void *)allocate(sizeof(uint64_t))->data;
}

/* The index of the first byte that differs, or the size if none does. */
static size_t first_difference(const uint8_t *actual, bytes expected) {
    size_t i = 0;
    while (i < expected.size && actual[i] == expected.data[i]) {
        i++;
    }
    return i;
}

void expect_status(const char *what, int status, int expected) {
    bench.call = what;
    bench.calls++;
    if (status != expected) {
        fail("returned %d, expected %d", status, expected);
    }
    for (buffer *each = bench.newest; each != NULL; each = each->older) {
        if (each->name != NULL && (!each->is_output || status != DONE)) {
            const size_t at = first_difference(each->data, view(each->before, each->size));
            if (at < each->size) {
                fail("wrote byte %zu of %s, %s", at, each->name,
                     each->is_output ? "despite an error" : "an input");
            }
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
    return drbg_start(rsp_bytes(record, "seed", DRBG_SEED_BYTES).data);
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
    for (; rsp_next(bench.file); records++) {
        check_vector(bench.file);
        /* What follows from a record that failed would only repeat the failure. */
        if (records < RECORDS_BEYOND && bench.failures == 0) {
            check_beyond(bench.file);
        }
        free_buffers();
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
