/* What the drivers of the two GCM PEs share. They read CAVP's files. */
#ifndef PQCHA_TB_GCM_H
#define PQCHA_TB_GCM_H

#include "bench.h"

#define KEY_BYTES 32
#define TAG_BYTES 16

/* The fields of a record that both sealing and opening use. */
typedef struct {
    bytes key;
    bytes iv;
    bytes aad;
    bytes ct;
    bytes tag;
} gcm_inputs;

static inline gcm_inputs record_inputs(rsp_file *record) {
    gcm_inputs inputs;
    inputs.key = rsp_bytes(record, "key", KEY_BYTES);
    inputs.iv = rsp_any_bytes(record, "iv");
    inputs.aad = rsp_any_bytes(record, "aad");
    inputs.ct = rsp_any_bytes(record, "ct");
    inputs.tag = rsp_any_bytes(record, "tag");
    return inputs;
}

/* Rounds `size` up to whole 64-bit words, which is what the PEs read and write. */
static inline size_t padded_size(size_t size) {
    return (size + 7) / 8 * 8;
}

/* Makes an input whose last word is padded with bytes that are not zero. The PE must ignore them.
 */
static inline const void *padded_input(const char *name, bytes content) {
    const bytes padding = view("filling", padded_size(content.size) - content.size);
    return input(name, join(content, padding));
}

#endif
