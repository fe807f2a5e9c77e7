/* The hash functions H and G (FIPS 203, 4.1). */
#ifndef PQCHA_KEM_HASH_H
#define PQCHA_KEM_HASH_H

#include "../keccak/sponge.h"
#include "params.h"

/* Computes H, which is SHA3-256. `digest` may be the same array as `words`. */
static inline void hash_h(sponge *hash, const uint64_t words[], unsigned count,
                          uint64_t digest[SEED_WORDS]) {
    HLS_INLINE
    sponge_start(hash, SHA3_256_RATE);
    sponge_absorb(hash, words, count);
    sponge_finish(hash, 0, 0, SHA3_SUFFIX);
    sponge_squeeze(hash, digest, SEED_WORDS);
}

/* FIPS 203, Algorithm 13, line 1: (rho, sigma) = G(d || k). Round 3 has G(d). */
static inline void derive_key_seeds(sponge *hash, const uint64_t d[SEED_WORDS],
                                    uint64_t rho[SEED_WORDS], uint64_t sigma[SEED_WORDS]) {
    HLS_INLINE
    sponge_start(hash, SHA3_512_RATE);
    sponge_absorb(hash, d, SEED_WORDS);
    sponge_finish(hash, FIPS ? KEM_K : 0, FIPS ? 1 : 0, SHA3_SUFFIX);
    sponge_squeeze(hash, rho, SEED_WORDS);
    sponge_squeeze(hash, sigma, SEED_WORDS);
}

/* FIPS 203, Algorithm 17, line 1: (K, r) = G(m || H(ek)). */
static inline void derive_secret(sponge *hash, const uint64_t message[SEED_WORDS],
                                 const uint64_t key_hash[SEED_WORDS], uint64_t secret[SEED_WORDS],
                                 uint64_t noise_seed[SEED_WORDS]) {
    HLS_INLINE
    sponge_start(hash, SHA3_512_RATE);
    sponge_absorb(hash, message, SEED_WORDS);
    sponge_absorb(hash, key_hash, SEED_WORDS);
    sponge_finish(hash, 0, 0, SHA3_SUFFIX);
    sponge_squeeze(hash, secret, SEED_WORDS);
    sponge_squeeze(hash, noise_seed, SEED_WORDS);
}

/* The last step of round 3, which FIPS 203 drops: secret = SHAKE256(secret || H(c)). It leaves H(c)
 * in `digest`. */
static inline void bind_to_ciphertext(sponge *hash, const uint64_t ciphertext[CT_WORDS],
                                      uint64_t secret[SEED_WORDS], uint64_t digest[SEED_WORDS]) {
    HLS_INLINE
    hash_h(hash, ciphertext, CT_WORDS, digest);
    shake256_pair(hash, secret, SEED_WORDS, digest, SEED_WORDS, secret, SEED_WORDS);
}

#endif
