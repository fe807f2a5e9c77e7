/* The copy loops, which are the only code that touches device memory. Each loop becomes one burst,
 * because it is ascending, gap-free, unconditional and on one port.
 *
 * A parameter named `port` must never be given a local array, and no other parameter may be given a
 * port. Bambu silently builds wrong hardware for a parameter that is given both.
 */
#ifndef PQCHA_PORTS_H
#define PQCHA_PORTS_H

#include <stdint.h>

#include "directives.h"

/* A message moves in bursts of at most this many bytes. It must be a multiple of 8. */
#define CHUNK_BYTES 256

static inline void read_words(uint64_t words[], const uint64_t *port, unsigned count) {
    HLS_INLINE
    for (unsigned i = 0; i < count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(4, 612)
        words[i] = port[i];
    }
}

static inline void write_words(uint64_t *port, const uint64_t words[], unsigned count) {
    HLS_INLINE
    for (unsigned i = 0; i < count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(4, 612)
        port[i] = words[i];
    }
}

static inline void read_bytes(uint8_t bytes[], const uint8_t *port, unsigned count) {
    HLS_INLINE
    for (unsigned i = 0; i < count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(1, 256)
        bytes[i] = port[i];
    }
}

static inline void write_bytes(uint8_t *port, const uint8_t bytes[], unsigned count) {
    HLS_INLINE
    for (unsigned i = 0; i < count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(1, 256)
        port[i] = bytes[i];
    }
}

/* Reads `count` little-endian words from a port that is a byte wide. */
static inline void read_words_bytewise(uint64_t words[], const uint8_t *port, unsigned count) {
    HLS_INLINE
    uint64_t word = 0;
    for (unsigned i = 0; i < 8 * count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(64, 4544)
        word = word >> 8 | (uint64_t)port[i] << 56;
        words[i >> 3] = word;
    }
}

/* Writes `count` little-endian words to a port that is a byte wide. */
static inline void write_words_bytewise(uint8_t *port, const uint64_t words[], unsigned count) {
    HLS_INLINE
    for (unsigned i = 0; i < 8 * count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(2336, 4544)
        port[i] = (uint8_t)(words[i >> 3] >> 8 * (i & 7));
    }
}

/* Copies a message of any length from one port to another, a burst at a time. */
static inline void forward_bytes(uint8_t *to_port, const uint8_t *from_port, uint64_t length) {
    HLS_INLINE
    uint8_t chunk[CHUNK_BYTES];
    for (uint64_t done = 0; done < length;) {
        HLS_TRIPS(0, 13)
        const unsigned count =
            length - done < CHUNK_BYTES ? (unsigned)(length - done) : CHUNK_BYTES;
        read_bytes(chunk, from_port + done, count);
        write_bytes(to_port + done, chunk, count);
        done += count;
    }
}

#endif
