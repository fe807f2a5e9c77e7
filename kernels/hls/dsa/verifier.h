/* Verification from mu (FIPS 204, Algorithm 8), a row at a time, with no stored matrix. Everything
 * here is public.
 */
#ifndef PQCHA_DSA_VERIFIER_H
#define PQCHA_DSA_VERIFIER_H

#include "../status.h"
#include "ring.h"
#include "rounding.h"
#include "sample.h"

/* Algorithm 18, for line 9: a row of -t1 2^d. t1 2^d is at most q - 1. */
static inline void decode_negated_t1(const uint64_t words[], coefficient f[N]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        f[i] = field_subtract(0, take_bits(&box, words, T1_BITS) << DROPPED_BITS);
    }
}

/* Line 10 and Algorithm 28: a row of w1Encode(UseHint(h, w)). */
static inline void encode_hinted(const coefficient w[N], const uint64_t hints[HINT_ROW_WORDS],
                                 uint64_t words[]) {
    HLS_MODULE
    gearbox hint_box, w1_box;
    gearbox_start(&hint_box);
    gearbox_start(&w1_box);
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        put_bits(&w1_box, words, use_hint(take_bits(&hint_box, hints, 1), w[i]), W1_BITS);
    }
}

/* Algorithm 8, given mu. Returns the PE's status. */
static inline int verify_mu(sponge *hash, const uint64_t key[PK_WORDS], const uint64_t mu[MU_WORDS],
                            const uint64_t body[BODY_WORDS], const uint8_t hint_bytes[HINT_BYTES]) {
    HLS_INLINE
    coefficient z_hat[COLUMNS][N], c_hat[N], w[N], term[N];
    uint64_t hints[ROWS][HINT_ROW_WORDS], w1[W1_WORDS], challenge_hash[CHALLENGE_WORDS];

    if (!decode_hints(hint_bytes, hints)) {
        return PE_REFUSED_SIGNATURE;
    }
    for (unsigned j = 0; j < COLUMNS; j++) {
        decode_signed(&body[BODY_Z + j * POLY_WORDS(Z_BITS)], GAMMA1, Z_BITS, z_hat[j]);
        if (!norm_is_below(z_hat[j], GAMMA1 - BETA)) {
            return PE_REFUSED_SIGNATURE;
        }
        ntt(z_hat[j]);
    }
    if (!sample_challenge(hash, body, c_hat)) {
        return PE_LOOP_BOUND;
    }
    ntt(c_hat);

    for (unsigned i = 0; i < ROWS; i++) {
        decode_negated_t1(&key[PK_T1 + i * POLY_WORDS(T1_BITS)], term);
        ntt(term);
        multiply_add(w, term, c_hat, true);
        for (unsigned j = 0; j < COLUMNS; j++) {
            if (!sample_matrix_entry(hash, key, i, j, term)) {
                return PE_LOOP_BOUND;
            }
            multiply_add(w, term, z_hat[j], false);
        }
        inverse_ntt(w);
        encode_hinted(w, hints[i], &w1[i * POLY_WORDS(W1_BITS)]);
    }
    shake256_pair(hash, mu, MU_WORDS, w1, W1_WORDS, challenge_hash, CHALLENGE_WORDS);
    return difference_mask(challenge_hash, body, CHALLENGE_WORDS) == 0 ? PE_DONE
                                                                       : PE_REFUSED_SIGNATURE;
}

#endif
