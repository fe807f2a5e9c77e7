/* Drives the PE that seals with AES-256-GCM. */
#include "gcm.h"

int PE_NAME(uint64_t *ct, uint64_t *tag, const uint64_t *pt, uint64_t len, const uint64_t *aad,
            uint64_t aadlen, const uint64_t *iv, uint64_t ivlen, const uint64_t *key);

typedef struct {
    uint64_t *ct;
    uint64_t *tag;
} outputs;

static outputs seal(const char *label, gcm_inputs inputs, bytes pt, int expected_status) {
    const outputs out = {output("ct", padded_size(pt.size)), output("tag", TAG_BYTES)};
    const int status = PE_NAME(
        out.ct, out.tag, padded_input("pt", pt), pt.size, padded_input("aad", inputs.aad),
        inputs.aad.size, padded_input("iv", inputs.iv), inputs.iv.size, input("key", inputs.key));
    expect_status(label, status, expected_status);
    return out;
}

void check_record(rsp_file *record) {
    /* A forged record has no plaintext to seal. */
    if (rsp_has(record, "fail")) {
        return;
    }
    const gcm_inputs inputs = record_inputs(record);
    const outputs out = seal("as given", inputs, rsp_bytes(record, "pt", inputs.ct.size), DONE);
    expect_bytes("ct", out.ct, inputs.ct);
    /* The PE always writes a whole tag, of which the record may hold only the start. */
    const size_t tag_size = inputs.tag.size < TAG_BYTES ? inputs.tag.size : TAG_BYTES;
    expect_bytes("tag", out.tag, slice(inputs.tag, 0, tag_size));
}

void check_altered_record(rsp_file *record) {
    gcm_inputs inputs = record_inputs(record);
    inputs.iv.size = 0;
    /* Any bytes will do as the plaintext, and every record has a ciphertext. */
    seal("an empty IV", inputs, inputs.ct, BAD_ARGUMENT);
}
