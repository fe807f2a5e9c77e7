/* The Galois/Counter Mode (NIST SP 800-38D). It takes inputs of any length, one burst at a time.
 *
 * A port holds whole 64-bit words. The bytes that pad its last word are ignored.
 */
#ifndef PQCHA_GCM_GCM_H
#define PQCHA_GCM_GCM_H

#include <stdbool.h>

#include "../ports.h"
#include "../wipe.h"
#include "aes.h"

#define CHUNK_WORDS (CHUNK_BYTES / 8)

/* An element of GF(2^128). The top bit of `first` is the coefficient of x^0. */
typedef struct {
    uint64_t first, second;
} element;

typedef struct {
    round_keys keys;
    /* The hash subkey H, and the running value of GHASH. */
    element hash_key, sum;
    /* The pre-counter block J0. */
    element start;
    /* The block that AES works on. */
    block stream;
    uint32_t counter;
} gcm;

/* Wipes the state. The counter starts from J0, which for most lengths of the IV depends on H. */
static void gcm_wipe(WIPED gcm *state) {
    HLS_MODULE
    if (!WIPE) {
        return;
    }
    const uint64_t zero = opaque_zero();
    for (unsigned round = 0; round <= ROUNDS; round++) {
        HLS_PIPELINE
        state->keys.c0[round] = (uint32_t)zero;
        state->keys.c1[round] = (uint32_t)zero;
        state->keys.c2[round] = (uint32_t)zero;
        state->keys.c3[round] = (uint32_t)zero;
    }
    state->hash_key.first = zero;
    state->hash_key.second = zero;
    state->sum.first = zero;
    state->sum.second = zero;
    state->start.first = zero;
    state->start.second = zero;
    state->stream.low = zero;
    state->stream.high = zero;
    state->counter = (uint32_t)zero;
}

/* SP 800-38D, 5.2.1.1: says whether the lengths of the text, the additional data and the IV are
 * allowed. All three are in bytes. */
static inline bool lengths_are_allowed(uint64_t text, uint64_t aad, uint64_t iv) {
    HLS_INLINE
    return text <= ((uint64_t)1 << 36) - 32 && aad >> 61 == 0 && iv >> 61 == 0 && iv != 0;
}

/* Reverses the bytes of a word. Ports are little-endian, and GCM is big-endian. */
static inline uint64_t reversed(uint64_t word) {
    HLS_INLINE
    word = (word & 0x00ff00ff00ff00ff) << 8 | (word >> 8 & 0x00ff00ff00ff00ff);
    word = (word & 0x0000ffff0000ffff) << 16 | (word >> 16 & 0x0000ffff0000ffff);
    return word << 32 | word >> 32;
}

/* Takes word `index` of a text, and clears whatever lies beyond the first `bytes` bytes of that
 * text. */
static inline uint64_t within(uint64_t word, unsigned index, unsigned bytes) {
    HLS_INLINE
    const uint64_t part = ((uint64_t)1 << 8 * (bytes & 7)) - 1;
    return index < bytes / 8 ? word : index == bytes / 8 ? word & part : 0;
}

/* SP 800-38D, Algorithm 2: one step of GHASH, on the block first || second. The product of
 * Algorithm 1 is computed 16 bits at a time. */
static void ghash(gcm *state, uint64_t first, uint64_t second) {
    HLS_MODULE
    uint64_t x0 = state->sum.first ^ first, x1 = state->sum.second ^ second;
    uint64_t v0 = state->hash_key.first, v1 = state->hash_key.second, z0 = 0, z1 = 0;
    for (unsigned digit = 0; digit < 8; digit++) {
        HLS_PIPELINE
        HLS_UNROLL
        for (unsigned bit = 0; bit < 16; bit++) {
            HLS_UNROLL_BODY
            const uint64_t taken = 0 - (x0 >> (63 - bit) & 1), carry = 0 - (v1 & 1);
            z0 ^= v0 & taken;
            z1 ^= v1 & taken;
            v1 = v1 >> 1 | v0 << 63;
            v0 = v0 >> 1 ^ (carry & (uint64_t)0xe1 << 56);
        }
        x0 = x0 << 16 | x1 >> 48;
        x1 <<= 16;
    }
    state->sum.first = z0;
    state->sum.second = z1;
}

/* Returns the size of the next burst, when `done` of `length` bytes have been moved. */
static inline unsigned burst_bytes(uint64_t length, uint64_t done) {
    HLS_INLINE
    return length - done < CHUNK_BYTES ? (unsigned)(length - done) : CHUNK_BYTES;
}

/* Reads `bytes` bytes from a port into `chunk`, and pads the last 16-byte block with zeros. */
static inline void read_blocks(uint64_t chunk[], const uint64_t *port, unsigned bytes) {
    HLS_INLINE
    const unsigned last = (bytes - 1) / 8;
    chunk[last | 1] = 0;
    read_words(chunk, port, last + 1);
    chunk[last] = within(chunk[last], last, bytes);
}

/* Feeds the blocks that hold the first `bytes` bytes of `chunk` to GHASH. */
static inline void absorb_chunk(gcm *state, const uint64_t chunk[], unsigned bytes) {
    HLS_INLINE
    for (unsigned i = 0; 8 * i < bytes; i += 2) {
        HLS_TRIPS(1, 16)
        ghash(state, reversed(chunk[i]), reversed(chunk[i + 1]));
    }
}

/* Feeds `length` bytes of a port to GHASH, padded with zeros to whole blocks. They pass through
 * `chunk`. */
static inline void absorb_port(gcm *state, uint64_t chunk[CHUNK_WORDS], const uint64_t *port,
                               uint64_t length) {
    HLS_INLINE
    for (uint64_t done = 0; done < length; done += CHUNK_BYTES) {
        HLS_TRIPS(0, 256)
        const unsigned bytes = burst_bytes(length, done);
        read_blocks(chunk, port + done / 8, bytes);
        absorb_chunk(state, chunk, bytes);
    }
}

/* Puts a block of keystream in `state->stream`, by encrypting J0 with `counter` as its last 32
 * bits. */
static inline void keystream(gcm *state, uint32_t counter) {
    HLS_INLINE
    state->stream.low = reversed(state->start.first);
    state->stream.high = reversed(state->start.second >> 32 << 32 | counter);
    aes_encrypt(&state->keys, &state->stream);
}

/* Takes a state that has been wiped through AES and GHASH, where that is needed. */
static inline void gcm_flush(gcm *state) {
    HLS_INLINE
    if (FLUSHES_MODULES) {
        keystream(state, 0);
        ghash(state, 0, 0);
        keep_result(state->stream.low ^ state->sum.first);
    }
}

/* SP 800-38D, Algorithm 3: GCTR. It encrypts or decrypts the next `bytes` bytes of a text, in
 * place. */
static inline void crypt_chunk(gcm *state, uint64_t chunk[], unsigned bytes) {
    HLS_INLINE
    for (unsigned i = 0; 8 * i < bytes; i += 2) {
        HLS_TRIPS(1, 16)
        keystream(state, ++state->counter);
        chunk[i] ^= within(state->stream.low, i, bytes);
        chunk[i + 1] ^= within(state->stream.high, i + 1, bytes);
    }
}

/* SP 800-38D, Algorithm 4, steps 1 and 2: expands the key, and derives H and J0. The key and the IV
 * pass through `chunk`. */
static inline void begin(gcm *state, uint64_t chunk[CHUNK_WORDS], const uint64_t *key_port,
                         const uint64_t *iv_port, uint64_t iv_bytes) {
    HLS_INLINE
    read_words(chunk, key_port, KEY_WORDS);
    expand_key(&state->keys, chunk);
    state->stream.low = state->stream.high = 0;
    state->sum.first = state->sum.second = 0;
    aes_encrypt(&state->keys, &state->stream);
    state->hash_key.first = reversed(state->stream.low);
    state->hash_key.second = reversed(state->stream.high);
    if (iv_bytes == 12) {
        read_blocks(chunk, iv_port, 12);
        state->start.first = reversed(chunk[0]);
        state->start.second = reversed(chunk[1]) | 1;
    } else {
        absorb_port(state, chunk, iv_port, iv_bytes);
        ghash(state, 0, 8 * iv_bytes);
        state->start.first = state->sum.first;
        state->start.second = state->sum.second;
        state->sum.first = state->sum.second = 0;
    }
    state->counter = (uint32_t)state->start.second;
}

/* SP 800-38D, Algorithm 4, steps 5 and 6: computes the tag. The additional data and the ciphertext
 * must already be absorbed. */
static inline void make_tag(gcm *state, uint64_t aad_bytes, uint64_t text_bytes, uint64_t tag[2]) {
    HLS_INLINE
    ghash(state, 8 * aad_bytes, 8 * text_bytes);
    keystream(state, (uint32_t)state->start.second);
    tag[0] = state->stream.low ^ reversed(state->sum.first);
    tag[1] = state->stream.high ^ reversed(state->sum.second);
}

#endif
