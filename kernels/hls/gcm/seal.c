/* The PE that encrypts and authenticates with AES-256-GCM. */
#include "../status.h"
#include "../wipe.h"
#include "gcm.h"

int PE_NAME(uint64_t *ct, uint64_t *tag, const uint64_t *pt, uint64_t len, const uint64_t *aad,
            uint64_t aadlen, const uint64_t *iv, uint64_t ivlen, const uint64_t *key);

/* SP 800-38D, Algorithm 4, in one pass. The tag has 16 bytes. */
HOST_OWN_FRAME static int seal(gcm *state, uint64_t chunk[CHUNK_WORDS], uint64_t *ct, uint64_t *tag,
                               const uint64_t *pt, uint64_t len, const uint64_t *aad,
                               uint64_t aadlen, const uint64_t *iv, uint64_t ivlen,
                               const uint64_t *key) {
    HLS_INLINE
    if (!lengths_are_allowed(len, aadlen, ivlen)) {
        return PE_BAD_ARGUMENT;
    }
    begin(state, chunk, key, iv, ivlen);
    absorb_port(state, chunk, aad, aadlen);
    for (uint64_t done = 0; done < len; done += CHUNK_BYTES) {
        HLS_TRIPS(0, 256)
        const unsigned bytes = burst_bytes(len, done);
        read_blocks(chunk, pt + done / 8, bytes);
        crypt_chunk(state, chunk, bytes);
        absorb_chunk(state, chunk, bytes);
        write_words(ct + done / 8, chunk, (bytes + 7) / 8);
    }
    make_tag(state, aadlen, len, chunk);
    write_words(tag, chunk, 2);
    return PE_DONE;
}

/* Seals `pt`, and wipes the round keys, H and the last chunk. */
int PE_NAME(uint64_t *ct, uint64_t *tag, const uint64_t *pt, uint64_t len, const uint64_t *aad,
            uint64_t aadlen, const uint64_t *iv, uint64_t ivlen, const uint64_t *key) {
    HLS_ONE_INSTANCE(aes_encrypt)
    HLS_ONE_INSTANCE(ghash)
    gcm state;
    uint64_t chunk[CHUNK_WORDS];

    const int status = seal(&state, chunk, ct, tag, pt, len, aad, aadlen, iv, ivlen, key);

    gcm_wipe(&state);
    gcm_flush(&state);
    wipe_words(chunk, CHUNK_WORDS);
    wipe_stack();
    return status;
}
