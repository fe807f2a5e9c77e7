/* Samples noise polynomials from a seed (FIPS 203, 4.2.2). */
#ifndef PQCHA_KEM_SAMPLE_H
#define PQCHA_KEM_SAMPLE_H

#include <stdbool.h>

#include "../bits.h"
#include "../keccak/sponge.h"
#include "ring.h"

/* Returns the number of one bits in x. x must be below 8. */
static inline coefficient count_ones(uint32_t x) {
    HLS_INLINE
    return (coefficient)((x & 1) + (x >> 1 & 1) + (x >> 2));
}

/* FIPS 203, Algorithm 8: SamplePolyCBD, for eta 2 or 3. The sample is added to f. If `fresh`, it
 * replaces f. */
static inline void centred_binomial(const uint64_t words[], unsigned eta, quad f[QUADS],
                                    bool fresh) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < QUADS; i++) {
        HLS_PIPELINE
        const quad old = f[i];
        const uint64_t fields = take_bits(&box, words, 4 * 2 * eta);
        quad four = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 4; at++) {
            HLS_UNROLL_BODY
            const coefficient plus = count_ones(field_of(fields, 2 * at, eta));
            const coefficient minus = count_ones(field_of(fields, 2 * at + 1, eta));
            four |= in_lane(field_subtract(plus, minus), at);
        }
        f[i] = add_quads(fresh ? 0 : old, four);
    }
}

/* Adds SamplePolyCBD_eta(PRF_eta(seed, nonce)) to f, with the PRF of FIPS 203, 4.1. If `fresh`, the
 * sample replaces f. eta is at most ETA1. The PRF's output passes through `stream`. */
static inline void sample_noise(sponge *hash, const uint64_t seed[SEED_WORDS], unsigned nonce,
                                unsigned eta, quad f[QUADS], bool fresh,
                                uint64_t stream[POLY_WORDS(2 * ETA1)]) {
    HLS_INLINE
    shake_seed(hash, SHAKE256_RATE, seed, SEED_WORDS, nonce, 1);
    sponge_squeeze(hash, stream, POLY_WORDS(2 * eta));
    centred_binomial(stream, eta, f, fresh);
}

#endif
