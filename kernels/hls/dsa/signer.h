/* Signing from mu (FIPS 204, Algorithm 7).
 *
 * The matrix and the transformed secrets serve every attempt, so they are stored. An attempt ends
 * at the first polynomial that fails a check. That shows which polynomial it was, but neither which
 * coefficient nor its value.
 */
#ifndef PQCHA_DSA_SIGNER_H
#define PQCHA_DSA_SIGNER_H

#include "../status.h"
#include "ring.h"
#include "rounding.h"
#include "sample.h"

/* Lines 1 to 4: the transforms of s1, s2 and t0. False if s1 or s2 leaves [-eta, eta], which their
 * encoding allows (see Algorithm 25) and under which a signature would leak the key. */
static inline bool expand_secrets(const uint64_t key[SK_WORDS],
                                  coefficient s_hat[COLUMNS + ROWS][N],
                                  coefficient t0_hat[ROWS][N]) {
    HLS_INLINE
    bool in_range = true;
    for (unsigned i = 0; i < COLUMNS + ROWS; i++) {
        decode_signed(&key[SK_S1 + i * POLY_WORDS(S_BITS)], ETA, S_BITS, s_hat[i]);
        in_range &= norm_is_below(s_hat[i], ETA + 1);
        ntt(s_hat[i]);
    }
    for (unsigned i = 0; i < ROWS; i++) {
        decode_signed(&key[SK_T0 + i * POLY_WORDS(T0_BITS)], 1 << (T0_BITS - 1), T0_BITS,
                      t0_hat[i]);
        ntt(t0_hat[i]);
    }
    return in_range;
}

/* Line 5: ExpandA. False if a loop bound is reached. */
static inline bool expand_matrix(sponge *hash, const uint64_t rho[SEED_WORDS],
                                 coefficient a_hat[ROWS][COLUMNS][N]) {
    HLS_INLINE
    for (unsigned i = 0; i < ROWS; i++) {
        for (unsigned j = 0; j < COLUMNS; j++) {
            if (!sample_matrix_entry(hash, rho, i, j, a_hat[i][j])) {
                return false;
            }
        }
    }
    return true;
}

/* Line 13 and Algorithm 28: a row of w1Encode(HighBits(w)). */
static inline void encode_high_bits(const coefficient w[N], uint64_t words[]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        put_bits(&box, words, high_bits(w[i]), W1_BITS);
    }
}

/* Lines 11 to 15: the mask y, the commitment w = A y and its hash c~. */
static inline void commit(sponge *hash, coefficient a_hat[ROWS][COLUMNS][N],
                          const uint64_t mu[MU_WORDS], const uint64_t mask_seed[LONG_SEED_WORDS],
                          unsigned kappa, coefficient y_hat[COLUMNS][N], coefficient w[ROWS][N],
                          uint64_t challenge_hash[CHALLENGE_WORDS]) {
    HLS_INLINE
    uint64_t w1[W1_WORDS];
    for (unsigned j = 0; j < COLUMNS; j++) {
        sample_mask(hash, mask_seed, kappa + j, y_hat[j]);
        ntt(y_hat[j]);
    }
    for (unsigned i = 0; i < ROWS; i++) {
        for (unsigned j = 0; j < COLUMNS; j++) {
            multiply_add(w[i], a_hat[i][j], y_hat[j], j == 0);
        }
        inverse_ntt(w[i]);
        encode_high_bits(w[i], &w1[i * POLY_WORDS(W1_BITS)]);
    }
    shake256_pair(hash, mu, MU_WORDS, w1, W1_WORDS, challenge_hash, CHALLENGE_WORDS);
}

/* Lines 18, 20 and 23: encodes z = y + c s1, or returns false if it is too large. The sum is taken
 * in the NTT domain, in place of y_hat, so y itself need not be kept. */
static inline bool respond(const coefficient c_hat[N], coefficient s_hat[COLUMNS + ROWS][N],
                           coefficient y_hat[COLUMNS][N], uint64_t z_words[]) {
    HLS_INLINE
    for (unsigned j = 0; j < COLUMNS; j++) {
        multiply_add(y_hat[j], c_hat, s_hat[j], false);
        inverse_ntt(y_hat[j]);
        if (!norm_is_below(y_hat[j], GAMMA1 - BETA)) {
            return false;
        }
        encode_signed(y_hat[j], GAMMA1, Z_BITS, &z_words[j * POLY_WORDS(Z_BITS)]);
    }
    return true;
}

/* Lines 21 and 23: w -= c s2. False if the low bits of the difference are too large. */
static inline bool subtract_and_check(coefficient w[N], const coefficient cs2[N]) {
    HLS_MODULE
    uint32_t reached = 0;
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        const coefficient r = field_subtract(w[i], cs2[i]);
        reached |= reaches(low_bits(r, high_bits(r)), GAMMA2 - BETA);
        w[i] = r;
    }
    return reached == 0;
}

/* Line 26 and Algorithm 39: a row of MakeHint(-c t0, r + c t0), where r = w - c s2. Returns the
 * number of hints, or more than omega if c t0 is too large (line 28): both reject the attempt. */
static inline unsigned make_hints(const coefficient r[N], const coefficient ct0[N],
                                  uint64_t hints[HINT_ROW_WORDS]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    unsigned count = 0;
    uint32_t reached = 0;
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        const uint32_t hint = is_below(0, high_bits(r[i]) ^ high_bits(field_add(r[i], ct0[i])));
        put_bits(&box, hints, hint, 1);
        count += hint;
        reached |= reaches(ct0[i], GAMMA2);
    }
    return count + reached * (OMEGA + 1);
}

/* Lines 19 to 28, apart from z: the hints, or false if the attempt is rejected. w is lost. */
static inline bool find_hints(const coefficient c_hat[N], coefficient s_hat[COLUMNS + ROWS][N],
                              coefficient t0_hat[ROWS][N], coefficient w[ROWS][N],
                              uint64_t hints[ROWS][HINT_ROW_WORDS]) {
    HLS_INLINE
    coefficient product[N];
    for (unsigned i = 0; i < ROWS; i++) {
        multiply_add(product, c_hat, s_hat[COLUMNS + i], true);
        inverse_ntt(product);
        if (!subtract_and_check(w[i], product)) {
            return false;
        }
    }
    unsigned count = 0;
    for (unsigned i = 0; i < ROWS; i++) {
        multiply_add(product, c_hat, t0_hat[i], true);
        inverse_ntt(product);
        count += make_hints(w[i], product, hints[i]);
    }
    return count <= OMEGA;
}

/* Algorithm 7, given mu and rho''. Returns the PE's status. Unless that is PE_DONE, `body` may hold
 * part of a rejected attempt, which must not leave the PE. */
static inline int sign_mu(sponge *hash, const uint64_t key[SK_WORDS], const uint64_t mu[MU_WORDS],
                          const uint64_t mask_seed[LONG_SEED_WORDS], uint64_t body[BODY_WORDS],
                          uint8_t hint_bytes[HINT_BYTES]) {
    HLS_INLINE
    coefficient a_hat[ROWS][COLUMNS][N];
    coefficient s_hat[COLUMNS + ROWS][N]; /* s1, then s2 */
    coefficient t0_hat[ROWS][N], y_hat[COLUMNS][N], w[ROWS][N], c_hat[N];
    uint64_t hints[ROWS][HINT_ROW_WORDS];

    if (!expand_secrets(key, s_hat, t0_hat)) {
        return PE_REFUSED_KEY;
    }
    if (!expand_matrix(hash, key, a_hat)) {
        return PE_LOOP_BOUND;
    }
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        HLS_TRIPS(1, 1000)
        commit(hash, a_hat, mu, mask_seed, attempt * COLUMNS, y_hat, w, body);
        if (!sample_challenge(hash, body, c_hat)) {
            return PE_LOOP_BOUND;
        }
        ntt(c_hat);
        if (respond(c_hat, s_hat, y_hat, &body[BODY_Z]) &&
            find_hints(c_hat, s_hat, t0_hat, w, hints)) {
            encode_hints(hints, hint_bytes);
            return PE_DONE;
        }
    }
    return PE_LOOP_BOUND;
}

#endif
