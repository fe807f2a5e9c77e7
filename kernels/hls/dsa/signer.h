/* Signs the message representative mu. Line numbers refer to FIPS 204, Algorithm 7.
 *
 * Every attempt uses the matrix and the NTTs of the secrets, so these are stored. An attempt ends
 * at the first polynomial that fails a check. Its time therefore shows which polynomial failed, but
 * not which coefficient failed or what value that had.
 */
#ifndef PQCHA_DSA_SIGNER_H
#define PQCHA_DSA_SIGNER_H

#include "../status.h"
#include "../wipe.h"
#include "ring.h"
#include "rounding.h"
#include "sample.h"

/* What signing works on. The top function owns it, so that it can wipe it once. */
typedef struct {
    /* These serve every attempt. s_hat holds s1, and then s2. */
    pair a_hat[ROWS][COLUMNS][PAIRS];
    pair s_hat[COLUMNS + ROWS][PAIRS];
    pair t0_hat[ROWS][PAIRS];
    /* These belong to one attempt. */
    pair y_hat[COLUMNS][PAIRS];
    pair w[ROWS][PAIRS];
    uint64_t w1[W1_WORDS];
    pair c_hat[PAIRS];
    uint64_t hints[ROWS][HINT_ROW_WORDS];
    /* One row of c s2 or c t0. */
    pair product[PAIRS];
    /* The second buffer of the NTT. Between NTTs it holds the input or the output of a hash. */
    pair scratch[PAIRS];
} signer_memory;

/* Wipes all of `work`. The matrix is public, but it would tell which key has signed. */
static inline void signer_wipe(signer_memory *work) {
    HLS_INLINE
    for (unsigned i = 0; i < ROWS; i++) {
        wipe_vector(work->a_hat[i], COLUMNS);
        wipe_words(work->hints[i], HINT_ROW_WORDS);
    }
    wipe_vector(work->s_hat, COLUMNS + ROWS);
    wipe_vector(work->t0_hat, ROWS);
    wipe_vector(work->y_hat, COLUMNS);
    wipe_vector(work->w, ROWS);
    wipe_words(work->w1, W1_WORDS);
    wipe_words(work->c_hat, PAIRS);
    wipe_words(work->product, PAIRS);
    wipe_words(work->scratch, PAIRS);
}

/* Lines 1 to 4: decodes s1, s2 and t0, and computes their NTTs. Returns false if s1 or s2 has a
 * coefficient outside [-eta, eta]. The encoding allows such a coefficient (see Algorithm 25), but a
 * signature made with it would leak the key. */
static inline bool expand_secrets(signer_memory *work, const uint64_t key[SK_WORDS]) {
    HLS_INLINE
    bool in_range = true;
    for (unsigned i = 0; i < COLUMNS + ROWS; i++) {
        in_range &= decode_signed(&key[SK_S1 + i * POLY_WORDS(S_BITS)], ETA, S_BITS, ETA + 1,
                                  work->s_hat[i]);
        ntt(work->s_hat[i], work->scratch);
    }
    for (unsigned i = 0; i < ROWS; i++) {
        decode_signed(&key[SK_T0 + i * POLY_WORDS(T0_BITS)], 1 << (T0_BITS - 1), T0_BITS, ANY_NORM,
                      work->t0_hat[i]);
        ntt(work->t0_hat[i], work->scratch);
    }
    return in_range;
}

/* Line 5: ExpandA. Returns false if a loop bound is reached. */
static inline bool expand_matrix(sponge *hash, const uint64_t rho[SEED_WORDS],
                                 pair a_hat[ROWS][COLUMNS][PAIRS]) {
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

/* Line 13 and Algorithm 28: writes one row of w1Encode(HighBits(w)). */
static inline void encode_high_bits(const pair w[PAIRS], uint64_t words[]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < PAIRS; i++) {
        HLS_PIPELINE
        const uint32_t highs = high_bits(lane(w[i], 0)) | high_bits(lane(w[i], 1)) << W1_BITS;
        put_bits(&box, words, highs, 2 * W1_BITS);
    }
}

/* Lines 11 to 15: samples the mask y, and computes the commitment w = A y and its hash c~. */
static inline void commit(sponge *hash, signer_memory *work, const uint64_t mu[MU_WORDS],
                          const uint64_t mask_seed[LONG_SEED_WORDS], unsigned kappa,
                          uint64_t challenge_hash[CHALLENGE_WORDS]) {
    HLS_INLINE
    for (unsigned j = 0; j < COLUMNS; j++) {
        sample_mask(hash, mask_seed, kappa + j, work->y_hat[j], work->scratch);
        ntt(work->y_hat[j], work->scratch);
    }
    for (unsigned i = 0; i < ROWS; i++) {
        for (unsigned j = 0; j < COLUMNS; j++) {
            multiply_add(work->w[i], work->a_hat[i][j], work->y_hat[j], j == 0);
        }
        inverse_ntt(work->w[i], work->scratch);
        encode_high_bits(work->w[i], &work->w1[i * POLY_WORDS(W1_BITS)]);
    }
    shake256_pair(hash, mu, MU_WORDS, work->w1, W1_WORDS, challenge_hash, CHALLENGE_WORDS);
}

/* Lines 18, 20 and 23: encodes z = y + c s1, or returns false if z is too large. The sum is taken
 * in the NTT domain and overwrites y_hat, so y itself need not be kept. */
static inline bool respond(signer_memory *work, uint64_t z_words[]) {
    HLS_INLINE
    for (unsigned j = 0; j < COLUMNS; j++) {
        multiply_add(work->y_hat[j], work->c_hat, work->s_hat[j], false);
        inverse_ntt(work->y_hat[j], work->scratch);
        if (!encode_signed(work->y_hat[j], GAMMA1, Z_BITS, GAMMA1 - BETA,
                           &z_words[j * POLY_WORDS(Z_BITS)])) {
            return false;
        }
    }
    return true;
}

/* Lines 21 and 23: subtracts c s2 from w. Returns false if the low bits of the difference are too
 * large. */
static inline bool subtract_and_check(pair w[PAIRS], const pair cs2[PAIRS]) {
    HLS_MODULE
    uint32_t reached = 0;
    for (unsigned i = 0; i < PAIRS; i++) {
        HLS_PIPELINE
        pair differences = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 2; at++) {
            HLS_UNROLL_BODY
            const coefficient r = field_subtract(lane(w[i], at), lane(cs2[i], at));
            reached |= reaches(low_bits(r, high_bits(r)), GAMMA2 - BETA);
            differences |= in_lane(r, at);
        }
        w[i] = differences;
    }
    return reached == 0;
}

/* Line 26 and Algorithm 39: computes one row of MakeHint(-c t0, r + c t0), where r = w - c s2.
 * Returns the number of hints. If c t0 is too large (line 28), it returns more than omega, so that
 * the check on the number of hints rejects the attempt. */
static inline unsigned make_hints(const pair r[PAIRS], const pair ct0[PAIRS],
                                  uint64_t hints[HINT_ROW_WORDS]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    unsigned count = 0;
    uint32_t reached = 0;
    for (unsigned i = 0; i < PAIRS; i++) {
        HLS_PIPELINE
        uint32_t both = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 2; at++) {
            HLS_UNROLL_BODY
            const coefficient before = lane(r[i], at), change = lane(ct0[i], at);
            const uint32_t hint =
                is_below(0, high_bits(before) ^ high_bits(field_add(before, change)));
            both |= hint << at;
            count += hint;
            reached |= reaches(change, GAMMA2);
        }
        put_bits(&box, hints, both, 2);
    }
    return count + reached * (OMEGA + 1);
}

/* Lines 19 to 28, apart from z: computes the hints, or returns false if the attempt is rejected. It
 * overwrites w. */
static inline bool find_hints(signer_memory *work) {
    HLS_INLINE
    for (unsigned i = 0; i < ROWS; i++) {
        multiply_add(work->product, work->c_hat, work->s_hat[COLUMNS + i], true);
        inverse_ntt(work->product, work->scratch);
        if (!subtract_and_check(work->w[i], work->product)) {
            return false;
        }
    }
    unsigned count = 0;
    for (unsigned i = 0; i < ROWS; i++) {
        multiply_add(work->product, work->c_hat, work->t0_hat[i], true);
        inverse_ntt(work->product, work->scratch);
        count += make_hints(work->w[i], work->product, work->hints[i]);
    }
    return count <= OMEGA;
}

/* Runs Algorithm 7, given mu and rho''. Returns the PE's status. Unless that is PE_DONE, `body` may
 * hold part of a rejected attempt, which must not leave the PE. */
static inline int sign_mu(sponge *hash, signer_memory *work, const uint64_t key[SK_WORDS],
                          const uint64_t mu[MU_WORDS], const uint64_t mask_seed[LONG_SEED_WORDS],
                          uint64_t body[BODY_WORDS], uint8_t hint_bytes[HINT_BYTES]) {
    HLS_INLINE
    if (!expand_secrets(work, key)) {
        return PE_REFUSED_KEY;
    }
    if (!expand_matrix(hash, key, work->a_hat)) {
        return PE_LOOP_BOUND;
    }
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        HLS_TRIPS(1, 1000)
        commit(hash, work, mu, mask_seed, attempt * COLUMNS, body);
        if (!sample_challenge(hash, body, work->c_hat)) {
            return PE_LOOP_BOUND;
        }
        ntt(work->c_hat, work->scratch);
        if (respond(work, &body[BODY_Z]) && find_hints(work)) {
            encode_hints(work->hints, hint_bytes);
            return PE_DONE;
        }
    }
    return PE_LOOP_BOUND;
}

#endif
