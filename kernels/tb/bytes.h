/* A view of bytes. It does not own the memory that it points to. */
#ifndef PQCHA_TB_BYTES_H
#define PQCHA_TB_BYTES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} bytes;

static inline bytes view(const void *data, size_t size) {
    const bytes result = {data, size};
    return result;
}

/* Returns the bytes of `whole` from `start` up to, but not including, `end`. */
static inline bytes slice(bytes whole, size_t start, size_t end) {
    return view(whole.data + start, end - start);
}

#endif
