/* K-PKE (FIPS 203, section 5).
 *
 * Each entry of the matrix is used once, so it is sampled when it is needed and is never stored.
 * Each row of a result is encoded as soon as it is complete.
 */
#ifndef PQCHA_KEM_PKE_H
#define PQCHA_KEM_PKE_H

#include "encode.h"
#include "hash.h"
#include "multiply.h"
#include "ring.h"
#include "sample.h"

/* FIPS 203, Algorithm 13: K-PKE.KeyGen. Returns false if a loop bound is reached. */
static inline bool pke_generate(sponge *hash, const uint64_t d[SEED_WORDS],
                                uint64_t public_key[PK_WORDS], uint64_t secret_key[VECTOR_WORDS]) {
    HLS_INLINE
    uint64_t sigma[SEED_WORDS];
    quad s_hat[KEM_K][QUADS], t_hat[QUADS];

    derive_key_seeds(hash, d, &public_key[PK_RHO], sigma);
    for (unsigned i = 0; i < KEM_K; i++) {
        sample_noise(hash, sigma, i, ETA1, s_hat[i], true);
        ntt(s_hat[i]);
        encode_exact(s_hat[i], &secret_key[i * POLY_WORDS(12)]);
    }
    for (unsigned i = 0; i < KEM_K; i++) {
        sample_noise(hash, sigma, KEM_K + i, ETA1, t_hat, true);
        ntt(t_hat);
        for (unsigned j = 0; j < KEM_K; j++) {
            if (!multiply_matrix_entry(hash, t_hat, &public_key[PK_RHO], i, j, s_hat[j], false)) {
                return false;
            }
        }
        encode_exact(t_hat, &public_key[i * POLY_WORDS(12)]);
    }
    return true;
}

/* FIPS 203, Algorithm 14: K-PKE.Encrypt. It treats t as one more row of the transposed matrix, so
 * that u and v share their hardware. Returns false if a loop bound is reached, which depends on the
 * public key alone. */
static inline bool pke_encrypt(sponge *hash, const uint64_t public_key[PK_WORDS],
                               const uint64_t message[SEED_WORDS],
                               const uint64_t noise_seed[SEED_WORDS],
                               uint64_t ciphertext[CT_WORDS]) {
    HLS_INLINE
    quad y_hat[KEM_K][QUADS], row[QUADS];

    for (unsigned i = 0; i < KEM_K; i++) {
        sample_noise(hash, noise_seed, i, ETA1, y_hat[i], true);
        ntt(y_hat[i]);
    }
    for (unsigned i = 0; i <= KEM_K; i++) {
        const bool is_v = i == KEM_K;
        for (unsigned j = 0; j < KEM_K; j++) {
            if (is_v) {
                multiply_encoded(row, &public_key[j * POLY_WORDS(12)], y_hat[j], j == 0);
            } else if (!multiply_matrix_entry(hash, row, &public_key[PK_RHO], j, i, y_hat[j],
                                              j == 0)) {
                return false;
            }
        }
        inverse_ntt(row);
        sample_noise(hash, noise_seed, KEM_K + i, ETA2, row, false);
        if (is_v) {
            /* The width is hidden from the optimiser. If clang knows that a field has one bit, it
             * branches on that bit of the secret message. */
            HOST_OPAQUE const unsigned width = 1;
            decode_compressed(message, width, row, F_PLUS_G);
        }
        encode_compressed(row, is_v ? DV : DU, &ciphertext[i * POLY_WORDS(DU)]);
    }
    return true;
}

/* FIPS 203, Algorithm 15: K-PKE.Decrypt. */
static inline void pke_decrypt(const uint64_t secret_key[VECTOR_WORDS],
                               const uint64_t ciphertext[CT_WORDS], uint64_t message[SEED_WORDS]) {
    HLS_INLINE
    quad u[QUADS], w[QUADS];

    for (unsigned i = 0; i < KEM_K; i++) {
        decode_compressed(&ciphertext[i * POLY_WORDS(DU)], DU, u, F_IS_G);
        ntt(u);
        multiply_encoded(w, &secret_key[i * POLY_WORDS(12)], u, i == 0);
    }
    inverse_ntt(w);
    decode_compressed(&ciphertext[CT_V], DV, w, G_MINUS_F);
    encode_compressed(w, 1, message);
}

#endif
