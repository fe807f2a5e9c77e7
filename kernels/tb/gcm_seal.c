/* Drives the PE that seals with AES-256-GCM. */
#include "gcm.h"

int PE_NAME(uint64_t *ct, uint64_t *tag, const uint64_t *pt, uint64_t len, const uint64_t *aad,
            uint64_t aadlen, const uint64_t *iv, uint64_t ivlen, const uint64_t *key);

typedef struct {
    uint64_t *ct, *tag;
} answer;

static answer seal(const char *what, sealed it, bytes pt, int expected) {
    const answer out = {output("ct", whole_words(pt.size)), output("tag", TAG_BYTES)};
    const int status =
        PE_NAME(out.ct, out.tag, word_input("pt", pt), pt.size, word_input("aad", it.aad),
                it.aad.size, word_input("iv", it.iv), it.iv.size, input("key", it.key));
    expect_status(what, status, expected);
    return out;
}

void check_vector(rsp_file *record) {
    if (rsp_has(record, "fail")) {
        return;
    }
    const sealed it = sealed_in(record);
    const answer out = seal("as given", it, rsp_bytes(record, "pt", it.ct.size), DONE);
    expect_bytes("ct", out.ct, it.ct);
    expect_bytes("tag", out.tag,
                 slice(it.tag, 0, it.tag.size < TAG_BYTES ? it.tag.size : TAG_BYTES));
}

void check_beyond(rsp_file *record) {
    sealed it = sealed_in(record);
    it.iv.size = 0;
    seal("an empty IV", it, it.ct, BAD_ARGUMENT);
}
