/* A run of bytes that belongs to someone else. */
#ifndef PQCHA_TB_BYTES_H
#define PQCHA_TB_BYTES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} bytes;

static inline bytes view(const void *data, size_t size) {
    const bytes run = {data, size};
    return run;
}

/* The bytes of `run` from `start` up to `end`. */
static inline bytes slice(bytes run, size_t start, size_t end) {
    return view(run.data + start, end - start);
}

#endif
