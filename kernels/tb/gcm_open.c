/* Drives the PE that opens with AES-256-GCM. */
#include "gcm.h"

#define SHORTEST_TAG_BYTES 4

int PE_NAME(uint64_t *pt, const uint64_t *ct, uint64_t len, const uint64_t *tag, uint64_t taglen,
            const uint64_t *aad, uint64_t aadlen, const uint64_t *iv, uint64_t ivlen,
            const uint64_t *key);

static const uint64_t *open_sealed(const char *what, gcm_inputs inputs, int expected) {
    uint64_t *pt = output("pt", padded_size(inputs.ct.size));
    const int status =
        PE_NAME(pt, padded_input("ct", inputs.ct), inputs.ct.size, padded_input("tag", inputs.tag),
                inputs.tag.size, padded_input("aad", inputs.aad), inputs.aad.size,
                padded_input("iv", inputs.iv), inputs.iv.size, input("key", inputs.key));
    expect_status(what, status, expected);
    return pt;
}

void check_record(rsp_file *record) {
    const gcm_inputs inputs = record_inputs(record);
    if (rsp_has(record, "fail")) {
        open_sealed("a forgery", inputs, REFUSED_TAG);
    } else {
        const uint64_t *pt = open_sealed("as given", inputs, DONE);
        expect_bytes("pt", pt, rsp_bytes(record, "pt", inputs.ct.size));
    }
}

/* The PE must notice a change in the last bit of each input, and must not accept too short a tag.
 */
void check_altered_record(rsp_file *record) {
    gcm_inputs inputs = record_inputs(record);
    bytes *const parts[] = {&inputs.key, &inputs.iv, &inputs.aad, &inputs.ct, &inputs.tag};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        const bytes given = *parts[i];
        if (given.size > 0) {
            *parts[i] = flip_bit(given, given.size - 1, 7);
            open_sealed("an altered input", inputs, REFUSED_TAG);
            *parts[i] = given;
        }
    }
    for (size_t size = 0; size < SHORTEST_TAG_BYTES; size++) {
        inputs.tag.size = size;
        open_sealed("too short a tag", inputs, BAD_ARGUMENT);
    }
}
