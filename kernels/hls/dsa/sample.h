/* Polynomials from seeds (FIPS 204, 7.3). A sampler that rejects returns false at its loop bound.
 */
#ifndef PQCHA_DSA_SAMPLE_H
#define PQCHA_DSA_SAMPLE_H

#include "../keccak/sponge.h"
#include "encode.h"

/* FIPS 204, Algorithm 14: CoeffFromThreeBytes, over a SHAKE128 block. Appends to the `count`
 * coefficients of f and returns the new count, at most N. The next candidate overwrites a rejected
 * one. */
static inline unsigned accept_uniform(const uint64_t lanes[KECCAK_LANES], coefficient f[N],
                                      unsigned count) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < SHAKE128_RATE * 64 / 24 && count < N; i++) {
        HLS_PIPELINE
        HLS_TRIPS(1, 56)
        const uint32_t candidate = take_bits(&box, lanes, 24) & COEFFICIENT_MASK;
        f[count] = candidate;
        count += is_below(candidate, Q);
    }
    return count;
}

/* FIPS 204, Algorithms 30 and 32: RejNTTPoly(rho || column || row), an entry of ExpandA. */
static inline bool sample_matrix_entry(sponge *hash, const uint64_t rho[SEED_WORDS], unsigned row,
                                       unsigned column, coefficient a_hat[N]) {
    HLS_INLINE
    shake_seed(hash, SHAKE128_RATE, rho, SEED_WORDS, column | row << 8, 2);
    unsigned count = 0;
    for (unsigned block = 0; block < MAX_MATRIX_BLOCKS && count < N; block++) {
        HLS_TRIPS(5, 6)
        sponge_next_block(hash);
        count = accept_uniform(hash->lanes, a_hat, count);
    }
    return count == N;
}

/* FIPS 204, Algorithm 15: CoeffFromHalfByte, over a SHAKE256 block, in the manner of
 * accept_uniform. Which candidates are rejected says nothing about those that are kept. */
static inline unsigned accept_small(const uint64_t lanes[KECCAK_LANES], coefficient f[N],
                                    unsigned count) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < SHAKE256_RATE * 64 / 4 && count < N; i++) {
        HLS_PIPELINE
        HLS_TRIPS(1, 272)
        const uint32_t nibble = take_bits(&box, lanes, 4);
#if ETA == 2
        const uint32_t fives = nibble * 13 >> 6; /* floor(nibble / 5), for a nibble below 15 */
        f[count] = field_subtract(ETA, nibble - 5 * fives);
        count += is_below(nibble, 15);
#else
        f[count] = field_subtract(ETA, nibble);
        count += is_below(nibble, 9);
#endif
    }
    return count;
}

/* FIPS 204, Algorithms 31 and 33: RejBoundedPoly(rho' || index), an entry of s1 || s2. */
static inline bool sample_secret(sponge *hash, const uint64_t seed[LONG_SEED_WORDS], unsigned index,
                                 coefficient s[N]) {
    HLS_INLINE
    shake_seed(hash, SHAKE256_RATE, seed, LONG_SEED_WORDS, index, 2);
    unsigned count = 0;
    for (unsigned block = 0; block < MAX_SECRET_BLOCKS && count < N; block++) {
        HLS_TRIPS(1, 4)
        sponge_next_block(hash);
        count = accept_small(hash->lanes, s, count);
    }
    return count == N;
}

/* FIPS 204, Algorithm 34: an entry of ExpandMask, in (-gamma1, gamma1]. `index` is below 2^16. */
static inline void sample_mask(sponge *hash, const uint64_t seed[LONG_SEED_WORDS], unsigned index,
                               coefficient y[N]) {
    HLS_INLINE
    uint64_t stream[POLY_WORDS(Z_BITS)];
    shake_seed(hash, SHAKE256_RATE, seed, LONG_SEED_WORDS, index, 2);
    sponge_squeeze(hash, stream, POLY_WORDS(Z_BITS));
    decode_signed(stream, GAMMA1, Z_BITS, y);
}

/* FIPS 204, Algorithm 29: SampleInBall. Its time depends on the challenge hash, which is the
 * output of a hash and, for the accepted attempt, public. Each step reads what the last may have
 * written, so the loop is not pipelined. */
static inline bool sample_challenge(sponge *hash, const uint64_t seed[CHALLENGE_WORDS],
                                    coefficient c[N]) {
    HLS_INLINE
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        c[i] = 0;
    }
    shake_seed(hash, SHAKE256_RATE, seed, CHALLENGE_WORDS, 0, 0);
    sponge_next_block(hash);
    uint64_t signs = hash->lanes[0];
    unsigned at = 8; /* the next byte of the block */
    unsigned i = N - TAU;
    for (unsigned used = 8; used < MAX_CHALLENGE_BYTES && i < N; used++) {
        HLS_TRIPS(39, 264)
        if (at == 8 * SHAKE256_RATE) {
            sponge_next_block(hash);
            at = 0;
        }
        const unsigned j = (unsigned)(hash->lanes[at >> 3] >> 8 * (at & 7)) & 0xff;
        at++;
        if (j <= i) {
            c[i++] = c[j];
            c[j] = 1 + ((Q - 2) & (0 - (uint32_t)(signs & 1)));
            signs >>= 1;
        }
    }
    return i == N;
}

#endif
