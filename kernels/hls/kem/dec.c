/* The decapsulation PE of ML-KEM and round-3 Kyber. */
#include "../ports.h"
#include "../status.h"
#include "../wipe.h"
#include "pke.h"

int PE_NAME(uint64_t *ss, const uint64_t *ct, const uint64_t *sk);

/* Replaces `secret` where `mask` is all ones and keeps it where it is zero, with no branch. */
static void replace_if(uint64_t mask, uint64_t secret[SEED_WORDS],
                       const uint64_t replacement[SEED_WORDS]) {
    HLS_INLINE
    for (unsigned i = 0; i < SEED_WORDS; i++) {
        HLS_PIPELINE
        secret[i] ^= mask & (secret[i] ^ replacement[i]);
    }
}

/* FIPS 203, Algorithm 18: ML-KEM.Decaps_internal, after the hash check of 7.3. Returns the PE's
 * status.
 *
 * Round 3 does not check the key. When it rejects a ciphertext, it takes z itself as the secret. It
 * then hashes the secret with the ciphertext, whether that was rejected or not. */
HOST_OWN_FRAME static int decapsulate(sponge *hash, pke_memory *work, const uint64_t key[SK_WORDS],
                                      const uint64_t ciphertext[CT_WORDS],
                                      uint64_t message[SEED_WORDS], uint64_t noise_seed[SEED_WORDS],
                                      uint64_t reencrypted[CT_WORDS], uint64_t secret[SEED_WORDS]) {
    HLS_INLINE
#if FIPS
    uint64_t *const key_hash = work->scratch;
    hash_h(hash, &key[SK_PK], PK_WORDS, key_hash);
    if (difference_mask(key_hash, &key[SK_HASH], SEED_WORDS) != 0) {
        return PE_REFUSED_KEY;
    }
#endif
    pke_decrypt(work, key, ciphertext, message);
    derive_secret(hash, message, &key[SK_HASH], secret, noise_seed);
    if (!pke_encrypt(hash, work, &key[SK_PK], message, noise_seed, reencrypted)) {
        return PE_LOOP_BOUND;
    }

    const uint64_t rejected = difference_mask(ciphertext, reencrypted, CT_WORDS);
#if FIPS
    /* The secret of implicit rejection is J(z || c). */
    uint64_t *const fallback = work->scratch;
    shake256_pair(hash, &key[SK_Z], SEED_WORDS, ciphertext, CT_WORDS, fallback, SEED_WORDS);
    replace_if(rejected, secret, fallback);
#else
    replace_if(rejected, secret, &key[SK_Z]);
    bind_to_ciphertext(hash, ciphertext, secret, work->scratch);
#endif
    return PE_DONE;
}

/* Decapsulates `ct` with `sk`. */
int PE_NAME(uint64_t *ss, const uint64_t *ct, const uint64_t *sk) {
    HLS_ONE_INSTANCE(keccak_permute)
    sponge hash;
    HLS_REGISTERS(hash.lanes)
    pke_memory work;
    uint64_t key[SK_WORDS], ciphertext[CT_WORDS], reencrypted[CT_WORDS];
    uint64_t message[SEED_WORDS], secret[SEED_WORDS], noise_seed[SEED_WORDS];

    read_words(key, sk, SK_WORDS);
    read_words(ciphertext, ct, CT_WORDS);
    const int status =
        decapsulate(&hash, &work, key, ciphertext, message, noise_seed, reencrypted, secret);
    if (status == PE_DONE) {
        write_words(ss, secret, SEED_WORDS);
    }

    sponge_wipe(&hash);
    pke_wipe(&work);
    wipe_words(key, SK_WORDS);
    wipe_words(ciphertext, CT_WORDS);
    wipe_words(reencrypted, CT_WORDS);
    wipe_words(message, SEED_WORDS);
    wipe_words(secret, SEED_WORDS);
    wipe_words(noise_seed, SEED_WORDS);
    wipe_stack();
    return status;
}
