/* The PE that checks and decrypts with AES-256-GCM. */
#include "../status.h"
#include "../wipe.h"
#include "gcm.h"

int PE_NAME(uint64_t *pt, const uint64_t *ct, uint64_t len, const uint64_t *tag, uint64_t taglen,
            const uint64_t *aad, uint64_t aadlen, const uint64_t *iv, uint64_t ivlen,
            const uint64_t *key);

/* SP 800-38D, Algorithm 5. A first pass checks the tag, so a forgery leaves pt as it was. `right`
 * gets the tag that the inputs should have. */
HOST_OWN_FRAME static int check_and_decrypt(gcm *state, uint64_t chunk[CHUNK_WORDS],
                                            uint64_t right[2], uint64_t *pt, const uint64_t *ct,
                                            uint64_t len, const uint64_t *tag, uint64_t taglen,
                                            const uint64_t *aad, uint64_t aadlen,
                                            const uint64_t *iv, uint64_t ivlen,
                                            const uint64_t *key) {
    HLS_INLINE
    const bool is_tag = taglen == 4 || taglen == 8 || (taglen >= 12 && taglen <= 16);
    if (!is_tag || !lengths_are_allowed(len, aadlen, ivlen)) {
        return PE_BAD_ARGUMENT;
    }
    begin(state, chunk, key, iv, ivlen);
    absorb_port(state, chunk, aad, aadlen);
    absorb_port(state, chunk, ct, len);
    make_tag(state, aadlen, len, right);
    const unsigned tag_bytes = (unsigned)taglen;
    read_blocks(chunk, tag, tag_bytes);
    if ((within(chunk[0] ^ right[0], 0, tag_bytes) | within(chunk[1] ^ right[1], 1, tag_bytes)) !=
        0) {
        return PE_REFUSED_TAG;
    }
    for (uint64_t done = 0; done < len; done += CHUNK_BYTES) {
        HLS_TRIPS(0, 256)
        const unsigned bytes = burst_bytes(len, done);
        read_blocks(chunk, ct + done / 8, bytes);
        crypt_chunk(state, chunk, bytes);
        write_words(pt + done / 8, chunk, (bytes + 7) / 8);
    }
    return PE_DONE;
}

/* Opens `ct`, and wipes the round keys, H, the last chunk and the right tag. */
int PE_NAME(uint64_t *pt, const uint64_t *ct, uint64_t len, const uint64_t *tag, uint64_t taglen,
            const uint64_t *aad, uint64_t aadlen, const uint64_t *iv, uint64_t ivlen,
            const uint64_t *key) {
    HLS_ONE_INSTANCE(aes_encrypt)
    HLS_ONE_INSTANCE(ghash)
    gcm state;
    uint64_t chunk[CHUNK_WORDS], right[2];

    const int status = check_and_decrypt(&state, chunk, right, pt, ct, len, tag, taglen, aad,
                                         aadlen, iv, ivlen, key);

    gcm_wipe(&state);
    gcm_flush(&state);
    wipe_words(chunk, CHUNK_WORDS);
    wipe_words(right, 2);
    wipe_stack();
    return status;
}
