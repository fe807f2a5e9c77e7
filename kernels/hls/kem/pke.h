/* K-PKE (FIPS 203, section 5). Each entry of the matrix is used once, so it is sampled when it is
 * due and never stored; a row of the result is encoded as soon as it is complete.
 */
#ifndef PQCHA_KEM_PKE_H
#define PQCHA_KEM_PKE_H

#include "encode.h"
#include "hash.h"
#include "ring.h"
#include "sample.h"

/* FIPS 203, Algorithm 13: K-PKE.KeyGen. False if a loop bound is reached. */
static inline bool pke_generate(sponge *hash, const uint64_t d[SEED_WORDS],
                                uint64_t public_key[PK_WORDS], uint64_t secret_key[VECTOR_WORDS]) {
    HLS_INLINE
    uint64_t sigma[SEED_WORDS];
    quad s_hat[KEM_K][QUADS], t_hat[QUADS], term[QUADS];

    derive_key_seeds(hash, d, &public_key[PK_RHO], sigma);
    for (unsigned i = 0; i < KEM_K; i++) {
        sample_noise(hash, sigma, i, ETA1, term);
        ntt(term, s_hat[i]);
        encode_exact(s_hat[i], &secret_key[i * POLY_WORDS(12)]);
    }
    for (unsigned i = 0; i < KEM_K; i++) {
        sample_noise(hash, sigma, KEM_K + i, ETA1, term);
        ntt(term, t_hat);
        for (unsigned j = 0; j < KEM_K; j++) {
            if (!sample_matrix_entry(hash, &public_key[PK_RHO], i, j, term)) {
                return false;
            }
            multiply_add(t_hat, term, s_hat[j], false);
        }
        encode_exact(t_hat, &public_key[i * POLY_WORDS(12)]);
    }
    return true;
}

/* FIPS 203, Algorithm 14: K-PKE.Encrypt. t is treated as one more row under the transposed matrix,
 * so that u and v share their hardware. False if a loop bound is reached, which depends on the
 * public key alone. */
static inline bool pke_encrypt(sponge *hash, const uint64_t public_key[PK_WORDS],
                               const uint64_t message[SEED_WORDS],
                               const uint64_t noise_seed[SEED_WORDS],
                               uint64_t ciphertext[CT_WORDS]) {
    HLS_INLINE
    quad y_hat[KEM_K][QUADS], sum_hat[QUADS], row[QUADS], term[QUADS];

    for (unsigned i = 0; i < KEM_K; i++) {
        sample_noise(hash, noise_seed, i, ETA1, term);
        ntt(term, y_hat[i]);
    }
    for (unsigned i = 0; i <= KEM_K; i++) {
        const bool is_v = i == KEM_K;
        for (unsigned j = 0; j < KEM_K; j++) {
            if (is_v) {
                decode_exact(&public_key[j * POLY_WORDS(12)], term);
            } else if (!sample_matrix_entry(hash, &public_key[PK_RHO], j, i, term)) {
                return false;
            }
            multiply_add(sum_hat, term, y_hat[j], j == 0);
        }
        inverse_ntt(sum_hat, row);
        sample_noise(hash, noise_seed, KEM_K + i, ETA2, term);
        add_to(row, term);
        if (is_v) {
            /* If clang sees that a field has one bit, it branches on that bit of the secret. */
            HOST_OPAQUE const unsigned width = 1;
            decode_compressed(message, width, term);
            add_to(row, term);
        }
        encode_compressed(row, is_v ? DV : DU, &ciphertext[i * POLY_WORDS(DU)]);
    }
    return true;
}

/* FIPS 203, Algorithm 15: K-PKE.Decrypt. */
static inline void pke_decrypt(const uint64_t secret_key[VECTOR_WORDS],
                               const uint64_t ciphertext[CT_WORDS], uint64_t message[SEED_WORDS]) {
    HLS_INLINE
    quad u_hat[QUADS], sum_hat[QUADS], w[QUADS], term[QUADS];

    for (unsigned i = 0; i < KEM_K; i++) {
        decode_compressed(&ciphertext[i * POLY_WORDS(DU)], DU, term);
        ntt(term, u_hat);
        decode_exact(&secret_key[i * POLY_WORDS(12)], term);
        multiply_add(sum_hat, term, u_hat, i == 0);
    }
    inverse_ntt(sum_hat, term);
    decode_compressed(&ciphertext[CT_V], DV, w);
    subtract_from(w, term);
    encode_compressed(w, 1, message);
}

#endif
