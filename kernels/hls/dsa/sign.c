/* The signing PE of ML-DSA and Dilithium 3.1. */
#include "../ports.h"
#include "../wipe.h"
#include "message.h"
#include "signer.h"

#if FIPS
#define PARAMETERS                                                                                 \
    uint8_t *sm, uint64_t *smlen, const uint8_t *m, uint64_t mlen, const uint64_t *sk,             \
        const uint8_t *prefix, uint64_t prefixlen, uint64_t mode, const uint64_t *rnd
#define ARGUMENTS sm, smlen, m, mlen, sk, prefix, prefixlen, mode, rnd
#else
#define PARAMETERS uint8_t *sm, uint64_t *smlen, const uint8_t *m, uint64_t mlen, const uint64_t *sk
#define ARGUMENTS  sm, smlen, m, mlen, sk
#endif

int PE_NAME(PARAMETERS);

/* FIPS 204, Algorithm 7: ML-DSA.Sign_internal. It writes signature || m to sm. On an error, *smlen
 * is 0 and sm is not written. */
HOST_OWN_FRAME static int sign(sponge *hash, signer_memory *work, uint64_t key[SK_WORDS],
                               uint64_t mu[MU_WORDS], uint64_t mask_seed[LONG_SEED_WORDS],
                               uint64_t body[BODY_WORDS], uint8_t hint_bytes[HINT_BYTES],
                               PARAMETERS) {
    HLS_INLINE
    *smlen = 0;
#if FIPS
    if (!suits_mode(mode, mlen)) {
        return PE_BAD_ARGUMENT;
    }
    read_words(key, sk, SK_WORDS);
    if (mode == MODE_MU) {
        read_words_bytewise(mu, m, MU_WORDS);
    } else {
        hash_message(hash, &key[SK_TR], prefix, prefixlen, m, mlen, mu);
    }
    /* Line 7: rho'' = H(K || rnd || mu). */
    uint64_t *const hedged_key = work->scratch;
    copy_words(hedged_key, &key[SK_K], SEED_WORDS);
    read_words(&hedged_key[SEED_WORDS], rnd, SEED_WORDS);
    shake256_pair(hash, hedged_key, 2 * SEED_WORDS, mu, MU_WORDS, mask_seed, LONG_SEED_WORDS);
#else
    read_words(key, sk, SK_WORDS);
    hash_message(hash, &key[SK_TR], m, mlen, mu);
    shake256_pair(hash, &key[SK_K], SEED_WORDS, mu, MU_WORDS, mask_seed, LONG_SEED_WORDS);
#endif

    const int status = sign_mu(hash, work, key, mu, mask_seed, body, hint_bytes);
    if (status != PE_DONE) {
        return status;
    }
    write_words_bytewise(sm, body, BODY_WORDS);
    write_bytes(sm + BODY_BYTES, hint_bytes, HINT_BYTES);
    forward_bytes(sm + SIGNATURE_BYTES, m, mlen);
    *smlen = SIGNATURE_BYTES + mlen;
    return PE_DONE;
}

/* Signs `m` with `sk`, and wipes what that has left in local memory. */
int PE_NAME(PARAMETERS) {
    HLS_ONE_INSTANCE(keccak_permute)
    sponge hash;
    HLS_REGISTERS(hash.lanes)
    signer_memory work;
    uint64_t key[SK_WORDS], mu[MU_WORDS], mask_seed[LONG_SEED_WORDS], body[BODY_WORDS];
    uint8_t hint_bytes[HINT_BYTES];

    const int status = sign(&hash, &work, key, mu, mask_seed, body, hint_bytes, ARGUMENTS);

    sponge_wipe(&hash);
    signer_wipe(&work);
    wipe_words(key, SK_WORDS);
    wipe_words(mu, MU_WORDS);
    wipe_words(mask_seed, LONG_SEED_WORDS);
    wipe_words(body, BODY_WORDS);
    wipe_bytes(hint_bytes, HINT_BYTES);
    wipe_stack();
    return status;
}
