/* Polynomials from seeds (FIPS 203, 4.2.2). */
#ifndef PQCHA_KEM_SAMPLE_H
#define PQCHA_KEM_SAMPLE_H

#include <stdbool.h>

#include "../bits.h"
#include "../keccak/sponge.h"
#include "quad.h"

/* Appends those 12-bit fields of a SHAKE128 block that are below q to f, through the gearbox `out`,
 * until f is full. */
static inline void accept_uniform(const uint64_t lanes[KECCAK_LANES], gearbox *out, quad f[QUADS]) {
    HLS_INLINE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < SHAKE128_RATE * 64 / 48 && out->next < QUADS; i++) {
        HLS_PIPELINE
        HLS_TRIPS(1, 28)
        const uint64_t fields = take_wide(&box, lanes, 4 * 12);
        quad accepted = 0;
        unsigned count = 0;
        HLS_UNROLL
        for (unsigned at = 4; at > 0; at--) {
            const uint32_t candidate = field_of(fields, at - 1, 12);
            accepted = candidate < Q ? accepted << 16 | candidate : accepted;
            count += candidate < Q;
        }
        put_bits(out, f, accepted, 16 * count);
    }
}

/* FIPS 203, Algorithm 7: SampleNTT(rho || column || row), an entry of the public matrix.
 * False if the loop bound is reached. */
static inline bool sample_matrix_entry(sponge *hash, const uint64_t rho[SEED_WORDS], unsigned row,
                                       unsigned column, quad a_hat[QUADS]) {
    HLS_INLINE
    shake_seed(hash, SHAKE128_RATE, rho, SEED_WORDS, column | row << 8, 2);
    gearbox out;
    gearbox_start(&out);
    for (unsigned block = 0; block < MAX_MATRIX_BLOCKS && out.next < QUADS; block++) {
        HLS_TRIPS(3, 5)
        sponge_next_block(hash);
        accept_uniform(hash->lanes, &out, a_hat);
    }
    return out.next == QUADS;
}

/* The number of ones in x, which is below 8. */
static inline coefficient count_ones(uint32_t x) {
    HLS_INLINE
    return (coefficient)((x & 1) + (x >> 1 & 1) + (x >> 2));
}

/* FIPS 203, Algorithm 8: SamplePolyCBD, for eta 2 or 3. */
static inline void centred_binomial(const uint64_t words[], unsigned eta, quad f[QUADS]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < QUADS; i++) {
        HLS_PIPELINE
        const uint64_t fields = take_wide(&box, words, 4 * 2 * eta);
        quad four = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 4; at++) {
            const coefficient plus = count_ones(field_of(fields, 2 * at, eta));
            const coefficient minus = count_ones(field_of(fields, 2 * at + 1, eta));
            four |= in_lane(field_subtract(plus, minus), at);
        }
        f[i] = four;
    }
}

/* SamplePolyCBD_eta(PRF_eta(seed, nonce)), with the PRF of FIPS 203, 4.1. eta is at most ETA1. */
static inline void sample_noise(sponge *hash, const uint64_t seed[SEED_WORDS], unsigned nonce,
                                unsigned eta, quad f[QUADS]) {
    HLS_INLINE
    uint64_t stream[POLY_WORDS(2 * ETA1)];
    shake_seed(hash, SHAKE256_RATE, seed, SEED_WORDS, nonce, 1);
    sponge_squeeze(hash, stream, POLY_WORDS(2 * eta));
    centred_binomial(stream, eta, f);
}

#endif
