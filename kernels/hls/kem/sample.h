/* Polynomials from seeds (FIPS 203, 4.2.2). */
#ifndef PQCHA_KEM_SAMPLE_H
#define PQCHA_KEM_SAMPLE_H

#include <stdbool.h>

#include "../bits.h"
#include "../keccak/sponge.h"
#include "field.h"

/* Appends those 12-bit fields of a SHAKE128 block that are below q to the `count` coefficients of
 * f, and returns the new count, at most N. The next field overwrites a rejected one. */
static inline unsigned accept_uniform(const uint64_t lanes[KECCAK_LANES], coefficient f[N],
                                      unsigned count) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < SHAKE128_RATE * 64 / 12 && count < N; i++) {
        HLS_PIPELINE
        HLS_TRIPS(1, 112)
        const uint32_t candidate = take_bits(&box, lanes, 12);
        f[count] = (coefficient)candidate;
        count += candidate < Q;
    }
    return count;
}

/* FIPS 203, Algorithm 7: SampleNTT(rho || column || row), an entry of the public matrix.
 * False if the loop bound is reached. */
static inline bool sample_matrix_entry(sponge *hash, const uint64_t rho[SEED_WORDS], unsigned row,
                                       unsigned column, coefficient a_hat[N]) {
    HLS_INLINE
    shake_seed(hash, SHAKE128_RATE, rho, SEED_WORDS, column | row << 8, 2);
    unsigned count = 0;
    for (unsigned block = 0; block < MAX_MATRIX_BLOCKS && count < N; block++) {
        HLS_TRIPS(3, 5)
        sponge_next_block(hash);
        count = accept_uniform(hash->lanes, a_hat, count);
    }
    return count == N;
}

/* The number of ones in x, which is below 8. */
static inline coefficient count_ones(uint32_t x) {
    HLS_INLINE
    return (coefficient)((x & 1) + (x >> 1 & 1) + (x >> 2));
}

/* FIPS 203, Algorithm 8: SamplePolyCBD, for eta 2 or 3. */
static inline void centred_binomial(const uint64_t words[], unsigned eta, coefficient f[N]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        const uint32_t field = take_bits(&box, words, 2 * eta);
        f[i] = field_subtract(count_ones(field & ((1u << eta) - 1)), count_ones(field >> eta));
    }
}

/* SamplePolyCBD_eta(PRF_eta(seed, nonce)), with the PRF of FIPS 203, 4.1. eta is at most ETA1. */
static inline void sample_noise(sponge *hash, const uint64_t seed[SEED_WORDS], unsigned nonce,
                                unsigned eta, coefficient f[N]) {
    HLS_INLINE
    uint64_t stream[POLY_WORDS(2 * ETA1)];
    shake_seed(hash, SHAKE256_RATE, seed, SEED_WORDS, nonce, 1);
    sponge_squeeze(hash, stream, POLY_WORDS(2 * eta));
    centred_binomial(stream, eta, f);
}

#endif
