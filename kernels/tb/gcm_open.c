/* Drives the PE that opens with AES-256-GCM. */
#include "gcm.h"

int PE_NAME(uint64_t *pt, const uint64_t *ct, uint64_t len, const uint64_t *tag, uint64_t taglen,
            const uint64_t *aad, uint64_t aadlen, const uint64_t *iv, uint64_t ivlen,
            const uint64_t *key);

static const uint64_t *open_sealed(const char *what, sealed it, int expected) {
    uint64_t *pt = output("pt", whole_words(it.ct.size));
    const int status = PE_NAME(pt, word_input("ct", it.ct), it.ct.size, word_input("tag", it.tag),
                               it.tag.size, word_input("aad", it.aad), it.aad.size,
                               word_input("iv", it.iv), it.iv.size, input("key", it.key));
    expect_status(what, status, expected);
    return pt;
}

void check_vector(rsp_file *record) {
    const sealed it = sealed_in(record);
    if (rsp_has(record, "fail")) {
        open_sealed("a forgery", it, REFUSED_TAG);
    } else {
        expect_bytes("pt", open_sealed("as given", it, DONE), rsp_bytes(record, "pt", it.ct.size));
    }
}

/* The last bit of each input counts, and a tag may not be cut at will. */
void check_beyond(rsp_file *record) {
    sealed it = sealed_in(record);
    bytes *const parts[] = {&it.key, &it.iv, &it.aad, &it.ct, &it.tag};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        const bytes given = *parts[i];
        if (given.size > 0) {
            *parts[i] = flip_bit(given, given.size - 1, 7);
            open_sealed("an altered input", it, REFUSED_TAG);
            *parts[i] = given;
        }
    }
    for (it.tag.size = 0; it.tag.size < 4; it.tag.size++) {
        open_sealed("too short a tag", it, BAD_ARGUMENT);
    }
}
