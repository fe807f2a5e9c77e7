/* The encapsulation PE of ML-KEM and round-3 Kyber. */
#include "../ports.h"
#include "../status.h"
#include "../wipe.h"
#include "pke.h"

int PE_NAME(uint64_t *ct, uint64_t *ss, const uint64_t *pk, const uint64_t *buf);

/* FIPS 203, Algorithm 17: ML-KEM.Encaps_internal, after the modulus check of 7.2. Returns the PE's
 * status.
 *
 * Round 3 does not check the key, hashes `message` first, and hashes the secret with the
 * ciphertext. */
HOST_OWN_FRAME static int encapsulate(sponge *hash, pke_memory *work, const uint64_t key[PK_WORDS],
                                      uint64_t message[SEED_WORDS], uint64_t noise_seed[SEED_WORDS],
                                      uint64_t ciphertext[CT_WORDS], uint64_t secret[SEED_WORDS]) {
    HLS_INLINE
#if FIPS
    if (!passes_modulus_check(key)) {
        return PE_REFUSED_KEY;
    }
#else
    hash_h(hash, message, SEED_WORDS, message);
#endif
    uint64_t *const key_hash = work->scratch;
    hash_h(hash, key, PK_WORDS, key_hash);
    derive_secret(hash, message, key_hash, secret, noise_seed);
    if (!pke_encrypt(hash, work, key, message, noise_seed, ciphertext)) {
        return PE_LOOP_BOUND;
    }
#if !FIPS
    bind_to_ciphertext(hash, ciphertext, secret, work->scratch);
#endif
    return PE_DONE;
}

/* Encapsulates to `pk`. `buf` holds the random message m. */
int PE_NAME(uint64_t *ct, uint64_t *ss, const uint64_t *pk, const uint64_t *buf) {
    HLS_ONE_INSTANCE(keccak_permute)
    sponge hash;
    HLS_REGISTERS(hash.lanes)
    pke_memory work;
    uint64_t key[PK_WORDS], ciphertext[CT_WORDS];
    uint64_t message[SEED_WORDS], secret[SEED_WORDS], noise_seed[SEED_WORDS];

    read_words(key, pk, PK_WORDS);
    read_words(message, buf, SEED_WORDS);
    const int status = encapsulate(&hash, &work, key, message, noise_seed, ciphertext, secret);
    if (status == PE_DONE) {
        write_words(ct, ciphertext, CT_WORDS);
        write_words(ss, secret, SEED_WORDS);
    }

    /* Only the public key stays. */
    sponge_wipe(&hash);
    pke_wipe(&work);
    wipe_words(ciphertext, CT_WORDS);
    wipe_words(message, SEED_WORDS);
    wipe_words(secret, SEED_WORDS);
    wipe_words(noise_seed, SEED_WORDS);
    wipe_stack();
    return status;
}
