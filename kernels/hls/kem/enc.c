/* The encapsulation PE of ML-KEM and round-3 Kyber. */
#include "../ports.h"
#include "../status.h"
#include "pke.h"

int PE_NAME(uint64_t *ct, uint64_t *ss, const uint64_t *pk, const uint64_t *buf);

/* FIPS 203, Algorithm 17: ML-KEM.Encaps_internal, after the modulus check of 7.2. `buf` holds the
 * random message m.
 *
 * Round 3 does not check the key, takes m = H(buf), and hashes the secret with the ciphertext. */
int PE_NAME(uint64_t *ct, uint64_t *ss, const uint64_t *pk, const uint64_t *buf) {
    HLS_ONE_INSTANCE(keccak_permute)
    sponge hash;
    HLS_REGISTERS(hash.lanes)
    uint64_t key[PK_WORDS], ciphertext[CT_WORDS];
    uint64_t message[SEED_WORDS], key_hash[SEED_WORDS], secret[SEED_WORDS], noise_seed[SEED_WORDS];

    read_words(key, pk, PK_WORDS);
    read_words(message, buf, SEED_WORDS);
#if FIPS
    if (!passes_modulus_check(key)) {
        return PE_REFUSED_KEY;
    }
#else
    hash_h(&hash, message, SEED_WORDS, message);
#endif
    hash_h(&hash, key, PK_WORDS, key_hash);
    derive_secret(&hash, message, key_hash, secret, noise_seed);
    if (!pke_encrypt(&hash, key, message, noise_seed, ciphertext)) {
        return PE_LOOP_BOUND;
    }
#if !FIPS
    bind_to_ciphertext(&hash, ciphertext, secret);
#endif

    write_words(ct, ciphertext, CT_WORDS);
    write_words(ss, secret, SEED_WORDS);
    return PE_DONE;
}
