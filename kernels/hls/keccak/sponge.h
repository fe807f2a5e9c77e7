/* The sponge (FIPS 202, sections 4 to 6), which takes or gives one 64-bit word a cycle. A PE has
 * only one sponge, so it finishes each hash before it starts the next.
 */
#ifndef PQCHA_KECCAK_SPONGE_H
#define PQCHA_KECCAK_SPONGE_H

#include "../wipe.h"
#include "permutation.h"

/* The rate of each function, in 64-bit words. */
#define SHAKE128_RATE 21
#define SHAKE256_RATE 17
#define SHA3_256_RATE 17
#define SHA3_512_RATE 9

/* FIPS 202, B.2: the domain bits and the first bit of the padding. */
#define SHA3_SUFFIX  0x06
#define SHAKE_SUFFIX 0x1f

typedef struct {
    uint64_t lanes[KECCAK_LANES];
    unsigned rate;
    /* The index of the next lane. It is below `rate` while absorbing, and at most `rate` while
     * squeezing. */
    unsigned next;
} sponge;

static inline void sponge_start(sponge *hash, unsigned rate) {
    HLS_INLINE
    HLS_UNROLL
    for (unsigned i = 0; i < KECCAK_LANES; i++) {
        HLS_UNROLL_BODY
        hash->lanes[i] = 0;
    }
    hash->rate = rate;
    hash->next = 0;
}

/* Wipes the state. The loop is unrolled, because Vitis holds the lanes in registers. */
static inline void sponge_wipe(sponge *hash) {
    HLS_INLINE
    volatile sponge *const wiped = hash;
    if (WIPE) {
        HLS_UNROLL
        for (unsigned i = 0; i < KECCAK_LANES; i++) {
            HLS_UNROLL_BODY
            wiped->lanes[i] = 0;
        }
    }
    if (FLUSHES_MODULES) {
        keccak_permute(hash->lanes);
        keep_result(hash->lanes[0]);
    }
}

/* Returns how many of `wanted` words fit in the rest of the current block. */
static inline unsigned sponge_room(const sponge *hash, unsigned wanted) {
    HLS_INLINE
    const unsigned room = hash->rate - hash->next;
    return wanted < room ? wanted : room;
}

/* Permutes the state to start the next block. A sampler can then read the block straight from the
 * first `rate` lanes. */
static inline void sponge_next_block(sponge *hash) {
    HLS_INLINE
    keccak_permute(hash->lanes);
    hash->next = 0;
}

/* FIPS 202, Algorithm 8, step 6: absorbs `count` words. */
static inline void sponge_absorb(sponge *hash, const uint64_t words[], unsigned count) {
    HLS_INLINE
    for (unsigned done = 0; done < count;) {
        HLS_TRIPS(1, 20)
        const unsigned run = sponge_room(hash, count - done);
        for (unsigned i = 0; i < run; i++) {
            HLS_PIPELINE
            HLS_TRIPS(1, 21)
            hash->lanes[hash->next + i] ^= words[done + i];
        }
        done += run;
        hash->next += run;
        if (hash->next == hash->rate) {
            sponge_next_block(hash);
        }
    }
}

/* FIPS 202, 5.1: ends the input. It absorbs the last `tail_bytes` bytes, the suffix and the
 * padding. `tail_bytes` is at most 7, and `tail` is zero above those bytes. The next squeeze starts
 * with a permutation. */
static inline void sponge_finish(sponge *hash, uint64_t tail, unsigned tail_bytes, uint8_t suffix) {
    HLS_INLINE
    hash->lanes[hash->next] ^= tail | (uint64_t)suffix << 8 * tail_bytes;
    hash->lanes[hash->rate - 1] ^= UINT64_C(1) << 63;
    hash->next = hash->rate;
}

/* FIPS 202, Algorithm 8, steps 8 to 10: squeezes `count` words. A further call continues the
 * output. */
static inline void sponge_squeeze(sponge *hash, uint64_t words[], unsigned count) {
    HLS_INLINE
    for (unsigned done = 0; done < count;) {
        HLS_TRIPS(1, 5)
        if (hash->next == hash->rate) {
            sponge_next_block(hash);
        }
        const unsigned run = sponge_room(hash, count - done);
        for (unsigned i = 0; i < run; i++) {
            HLS_PIPELINE
            HLS_TRIPS(1, 17)
            words[done + i] = hash->lanes[hash->next + i];
        }
        done += run;
        hash->next += run;
    }
}

/* Starts SHAKE on seed || index, where the index has `index_bytes` bytes, low byte first. */
static inline void shake_seed(sponge *hash, unsigned rate, const uint64_t seed[],
                              unsigned seed_words, unsigned index, unsigned index_bytes) {
    HLS_INLINE
    sponge_start(hash, rate);
    sponge_absorb(hash, seed, seed_words);
    sponge_finish(hash, index, index_bytes, SHAKE_SUFFIX);
}

/* FIPS 202, 6.2: SHAKE256(first || second). */
static inline void shake256_pair(sponge *hash, const uint64_t first[], unsigned first_words,
                                 const uint64_t second[], unsigned second_words, uint64_t out[],
                                 unsigned out_words) {
    HLS_INLINE
    sponge_start(hash, SHAKE256_RATE);
    sponge_absorb(hash, first, first_words);
    sponge_absorb(hash, second, second_words);
    sponge_finish(hash, 0, 0, SHAKE_SUFFIX);
    sponge_squeeze(hash, out, out_words);
}

#endif
