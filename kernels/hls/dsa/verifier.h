/* Verifies a signature on the message representative mu. Line numbers refer to FIPS 204, Algorithm
 * 8.
 *
 * It works one row at a time, and does not store the matrix. All of its data is public.
 */
#ifndef PQCHA_DSA_VERIFIER_H
#define PQCHA_DSA_VERIFIER_H

#include "../status.h"
#include "ring.h"
#include "rounding.h"
#include "sample.h"

/* Line 9 and Algorithm 18: decodes one row of t1, and gives -t1 2^d. The product t1 2^d is at most
 * q - 1, so it needs no reduction. */
static inline void decode_negated_t1(const uint64_t words[], pair f[PAIRS]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < PAIRS; i++) {
        HLS_PIPELINE
        const uint64_t fields = take_bits(&box, words, 2 * T1_BITS);
        f[i] = in_lane(field_subtract(0, field_of(fields, 0, T1_BITS) << DROPPED_BITS), 0) |
               in_lane(field_subtract(0, field_of(fields, 1, T1_BITS) << DROPPED_BITS), 1);
    }
}

/* Line 10 and Algorithm 28: writes one row of w1Encode(UseHint(h, w)). */
static inline void encode_hinted(const pair w[PAIRS], const uint64_t hints[HINT_ROW_WORDS],
                                 uint64_t words[]) {
    HLS_MODULE
    gearbox hint_box, w1_box;
    gearbox_start(&hint_box);
    gearbox_start(&w1_box);
    for (unsigned i = 0; i < PAIRS; i++) {
        HLS_PIPELINE
        const uint64_t both = take_bits(&hint_box, hints, 2);
        const uint32_t first = use_hint(field_of(both, 0, 1), lane(w[i], 0));
        const uint32_t second = use_hint(field_of(both, 1, 1), lane(w[i], 1));
        put_bits(&w1_box, words, first | second << W1_BITS, 2 * W1_BITS);
    }
}

/* Runs Algorithm 8, given mu. Returns the PE's status. */
static inline int verify_mu(sponge *hash, const uint64_t key[PK_WORDS], const uint64_t mu[MU_WORDS],
                            const uint64_t body[BODY_WORDS], const uint8_t hint_bytes[HINT_BYTES]) {
    HLS_INLINE
    pair z_hat[COLUMNS][PAIRS], c_hat[PAIRS], w[PAIRS], term[PAIRS], scratch[PAIRS];
    uint64_t hints[ROWS][HINT_ROW_WORDS], w1[W1_WORDS], challenge_hash[CHALLENGE_WORDS];

    if (!decode_hints(hint_bytes, hints)) {
        return PE_REFUSED_SIGNATURE;
    }
    for (unsigned j = 0; j < COLUMNS; j++) {
        if (!decode_signed(&body[BODY_Z + j * POLY_WORDS(Z_BITS)], GAMMA1, Z_BITS, GAMMA1 - BETA,
                           z_hat[j])) {
            return PE_REFUSED_SIGNATURE;
        }
        ntt(z_hat[j], scratch);
    }
    if (!sample_challenge(hash, body, c_hat)) {
        return PE_LOOP_BOUND;
    }
    ntt(c_hat, scratch);

    for (unsigned i = 0; i < ROWS; i++) {
        decode_negated_t1(&key[PK_T1 + i * POLY_WORDS(T1_BITS)], term);
        ntt(term, scratch);
        multiply_add(w, term, c_hat, true);
        if (!multiply_matrix_row(hash, key, i, z_hat, w, false)) {
            return PE_LOOP_BOUND;
        }
        inverse_ntt(w, scratch);
        encode_hinted(w, hints[i], &w1[i * POLY_WORDS(W1_BITS)]);
    }
    shake256_pair(hash, mu, MU_WORDS, w1, W1_WORDS, challenge_hash, CHALLENGE_WORDS);
    return difference_mask(challenge_hash, body, CHALLENGE_WORDS) == 0 ? PE_DONE
                                                                       : PE_REFUSED_SIGNATURE;
}

#endif
