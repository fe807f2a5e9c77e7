/* The verification PE of ML-DSA and Dilithium 3.1. */
#include "../ports.h"
#include "message.h"
#include "verifier.h"

#if FIPS
#define PARAMETERS                                                                                 \
    uint8_t *m, uint64_t *mlen, const uint8_t *sm, uint64_t smlen, const uint64_t *pk,             \
        const uint8_t *prefix, uint64_t prefixlen, uint64_t mode
#else
#define PARAMETERS uint8_t *m, uint64_t *mlen, const uint8_t *sm, uint64_t smlen, const uint64_t *pk
#endif

int PE_NAME(PARAMETERS);

/* FIPS 204, Algorithm 8: ML-DSA.Verify_internal, of sm = signature || message. The message is
 * copied to m only if the signature is valid. Otherwise *mlen is 0 and m is not written. */
int PE_NAME(PARAMETERS) {
    HLS_ONE_INSTANCE(keccak_permute)
    sponge hash;
    HLS_REGISTERS(hash.lanes)
    uint64_t key[PK_WORDS], tr[TR_WORDS], mu[MU_WORDS], body[BODY_WORDS];
    uint8_t hint_bytes[HINT_BYTES];

    *mlen = 0;
#if FIPS
    if (mode > MODE_MU) {
        return PE_BAD_ARGUMENT;
    }
#endif
    if (smlen < SIGNATURE_BYTES) {
        return PE_REFUSED_SIGNATURE;
    }
    const uint64_t length = smlen - SIGNATURE_BYTES;
#if FIPS
    if (!suits_mode(mode, length)) {
        return PE_BAD_ARGUMENT;
    }
#endif

    read_words(key, pk, PK_WORDS);
    read_words_bytewise(body, sm, BODY_WORDS);
    read_bytes(hint_bytes, sm + BODY_BYTES, HINT_BYTES);
#if FIPS
    if (mode == MODE_MU) {
        read_words_bytewise(mu, sm + SIGNATURE_BYTES, MU_WORDS);
    } else {
        hash_public_key(&hash, key, tr);
        hash_message(&hash, tr, prefix, prefixlen, sm + SIGNATURE_BYTES, length, mu);
    }
#else
    hash_public_key(&hash, key, tr);
    hash_message(&hash, tr, sm + SIGNATURE_BYTES, length, mu);
#endif

    const int status = verify_mu(&hash, key, mu, body, hint_bytes);
    if (status != PE_DONE) {
        return status;
    }
    forward_bytes(m, sm + SIGNATURE_BYTES, length);
    *mlen = length;
    return PE_DONE;
}
