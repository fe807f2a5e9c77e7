/* The message representative mu = H(tr || M') (FIPS 204, Algorithm 7, line 6), and tr itself.
 *
 * M' is prefix || m, of any length, and streams from its ports through one chunk of local memory.
 * The functions that hand a port on to a copy loop are all inlined.
 */
#ifndef PQCHA_DSA_MESSAGE_H
#define PQCHA_DSA_MESSAGE_H

#include <stdbool.h>

#include "../keccak/sponge.h"
#include "../ports.h"
#include "params.h"

/* In this mode, the PE hashes prefix || m to get mu. */
#define MODE_MESSAGE 0
/* In this mode, the caller has computed mu, and passes it as m. */
#define MODE_MU 1

/* Says whether `mode` is known, and allows a message of `length` bytes. */
static inline bool suits_mode(uint64_t mode, uint64_t length) {
    HLS_INLINE
    return mode == MODE_MESSAGE || (mode == MODE_MU && length == 8 * MU_WORDS);
}

/* FIPS 204, Algorithm 6, line 9: tr = H(pk). */
static inline void hash_public_key(sponge *hash, const uint64_t public_key[PK_WORDS],
                                   uint64_t tr[TR_WORDS]) {
    HLS_INLINE
    shake_seed(hash, SHAKE256_RATE, public_key, PK_WORDS, 0, 0);
    sponge_squeeze(hash, tr, TR_WORDS);
}

/* Returns the first `count` bytes of word `index` of a chunk, with zeros above them. `count` is at
 * most 8. */
static inline uint64_t gather_word(const uint8_t chunk[CHUNK_BYTES], unsigned index,
                                   unsigned count) {
    HLS_INLINE
    uint64_t word = 0;
    HLS_UNROLL
    for (unsigned i = 0; i < 8; i++) {
        HLS_UNROLL_BODY
        if (i < count) {
            word |= (uint64_t)chunk[8 * index + i] << 8 * i;
        }
    }
    return word;
}

/* Absorbs the first `count` words of a chunk. */
static inline void absorb_chunk(sponge *hash, const uint8_t chunk[CHUNK_BYTES], unsigned count) {
    HLS_INLINE
    uint64_t words[CHUNK_BYTES / 8];
    for (unsigned i = 0; i < count; i++) {
        HLS_PIPELINE
        HLS_TRIPS(0, 32)
        words[i] = gather_word(chunk, i, 8);
    }
    sponge_absorb(hash, words, count);
}

/* Appends `length` bytes of a port to a chunk that already holds `filled` bytes, and absorbs the
 * chunk whenever it is full. Returns how many bytes the chunk holds afterwards, which is below
 * CHUNK_BYTES. */
static inline unsigned stream_in(sponge *hash, uint8_t chunk[CHUNK_BYTES], unsigned filled,
                                 const uint8_t *port, uint64_t length) {
    HLS_INLINE
    for (uint64_t done = 0; done < length;) {
        HLS_TRIPS(0, 14)
        const unsigned room = CHUNK_BYTES - filled;
        const unsigned count = length - done < room ? (unsigned)(length - done) : room;
        read_bytes(&chunk[filled], port + done, count);
        done += count;
        filled += count;
        if (filled == CHUNK_BYTES) {
            absorb_chunk(hash, chunk, CHUNK_BYTES / 8);
            filled = 0;
        }
    }
    return filled;
}

/* Computes mu = H(tr || prefix || m). Dilithium 3.1 has no prefix. */
static inline void hash_message(sponge *hash, const uint64_t tr[TR_WORDS],
#if FIPS
                                const uint8_t *prefix_port, uint64_t prefix_length,
#endif
                                const uint8_t *message_port, uint64_t message_length,
                                uint64_t mu[MU_WORDS]) {
    HLS_INLINE
    uint8_t chunk[CHUNK_BYTES];
    HLS_BANKS(chunk, 8, 1)
    unsigned filled = 0;

    sponge_start(hash, SHAKE256_RATE);
    sponge_absorb(hash, tr, TR_WORDS);
#if FIPS
    filled = stream_in(hash, chunk, filled, prefix_port, prefix_length);
#endif
    filled = stream_in(hash, chunk, filled, message_port, message_length);
    absorb_chunk(hash, chunk, filled >> 3);
    sponge_finish(hash, gather_word(chunk, filled >> 3, filled & 7), filled & 7, SHAKE_SUFFIX);
    sponge_squeeze(hash, mu, MU_WORDS);
}

#endif
