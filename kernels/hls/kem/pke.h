/* K-PKE (FIPS 203, section 5).
 *
 * Each entry of the matrix is used once, so it is sampled when it is needed and is never stored.
 * Each row of a result is encoded as soon as it is complete.
 */
#ifndef PQCHA_KEM_PKE_H
#define PQCHA_KEM_PKE_H

#include "../wipe.h"
#include "encode.h"
#include "hash.h"
#include "multiply.h"
#include "ring.h"
#include "sample.h"

/* The polynomials that K-PKE works on. The top function owns them, and wipes them once. */
typedef struct {
    /* The NTT of the secret vector: s in key generation, and y in encryption. */
    quad vector[KEM_K][QUADS];
    /* The row of the result that is being computed. */
    quad row[QUADS];
    /* The second buffer of the NTT. Between NTTs it holds the output of a hash. */
    quad scratch[QUADS];
} pke_memory;

static inline void pke_wipe(pke_memory *work) {
    HLS_INLINE
    for (unsigned i = 0; i < KEM_K; i++) {
        wipe_words(work->vector[i], QUADS);
    }
    wipe_words(work->row, QUADS);
    wipe_words(work->scratch, QUADS);
}

/* FIPS 203, Algorithm 13: K-PKE.KeyGen. It leaves the seed of the noise in `sigma`. Returns false
 * if a loop bound is reached. */
static inline bool pke_generate(sponge *hash, pke_memory *work, const uint64_t d[SEED_WORDS],
                                uint64_t sigma[SEED_WORDS], uint64_t public_key[PK_WORDS],
                                uint64_t secret_key[VECTOR_WORDS]) {
    HLS_INLINE
    derive_key_seeds(hash, d, &public_key[PK_RHO], sigma);
    for (unsigned i = 0; i < KEM_K; i++) {
        sample_noise(hash, sigma, i, ETA1, work->vector[i], true, work->scratch);
        ntt(work->vector[i], work->scratch);
        encode_exact(work->vector[i], &secret_key[i * POLY_WORDS(12)]);
    }
    for (unsigned i = 0; i < KEM_K; i++) {
        sample_noise(hash, sigma, KEM_K + i, ETA1, work->row, true, work->scratch);
        ntt(work->row, work->scratch);
        for (unsigned j = 0; j < KEM_K; j++) {
            if (!multiply_matrix_entry(hash, work->row, &public_key[PK_RHO], i, j, work->vector[j],
                                       false)) {
                return false;
            }
        }
        encode_exact(work->row, &public_key[i * POLY_WORDS(12)]);
    }
    return true;
}

/* FIPS 203, Algorithm 14: K-PKE.Encrypt. It treats t as one more row of the transposed matrix, so
 * that u and v share their hardware. Returns false if a loop bound is reached, which depends on the
 * public key alone. */
static inline bool pke_encrypt(sponge *hash, pke_memory *work, const uint64_t public_key[PK_WORDS],
                               const uint64_t message[SEED_WORDS],
                               const uint64_t noise_seed[SEED_WORDS],
                               uint64_t ciphertext[CT_WORDS]) {
    HLS_INLINE
    for (unsigned i = 0; i < KEM_K; i++) {
        sample_noise(hash, noise_seed, i, ETA1, work->vector[i], true, work->scratch);
        ntt(work->vector[i], work->scratch);
    }
    for (unsigned i = 0; i <= KEM_K; i++) {
        const bool is_v = i == KEM_K;
        for (unsigned j = 0; j < KEM_K; j++) {
            if (is_v) {
                multiply_encoded(work->row, &public_key[j * POLY_WORDS(12)], work->vector[j],
                                 j == 0);
            } else if (!multiply_matrix_entry(hash, work->row, &public_key[PK_RHO], j, i,
                                              work->vector[j], j == 0)) {
                return false;
            }
        }
        inverse_ntt(work->row, work->scratch);
        sample_noise(hash, noise_seed, KEM_K + i, ETA2, work->row, false, work->scratch);
        if (is_v) {
            /* The width is hidden from the optimiser. If clang knows that a field has one bit, it
             * branches on that bit of the secret message. */
            HOST_OPAQUE const unsigned width = 1;
            decode_compressed(message, width, work->row, F_PLUS_G);
        }
        encode_compressed(work->row, is_v ? DV : DU, &ciphertext[i * POLY_WORDS(DU)]);
    }
    return true;
}

/* FIPS 203, Algorithm 15: K-PKE.Decrypt. */
static inline void pke_decrypt(pke_memory *work, const uint64_t secret_key[VECTOR_WORDS],
                               const uint64_t ciphertext[CT_WORDS], uint64_t message[SEED_WORDS]) {
    HLS_INLINE
    quad *const u = work->vector[0];
    quad *const w = work->row;

    for (unsigned i = 0; i < KEM_K; i++) {
        decode_compressed(&ciphertext[i * POLY_WORDS(DU)], DU, u, F_IS_G);
        ntt(u, work->scratch);
        multiply_encoded(w, &secret_key[i * POLY_WORDS(12)], u, i == 0);
    }
    inverse_ntt(w, work->scratch);
    decode_compressed(&ciphertext[CT_V], DV, w, G_MINUS_F);
    encode_compressed(w, 1, message);
}

#endif
