/* What the drivers of the two GCM PEs share. They read CAVP's files. */
#ifndef PQCHA_TB_GCM_H
#define PQCHA_TB_GCM_H

#include "bench.h"

#define KEY_BYTES 32
#define TAG_BYTES 16

typedef struct {
    bytes key, iv, aad, ct, tag;
} sealed;

static inline sealed sealed_in(rsp_file *record) {
    const sealed all = {rsp_bytes(record, "key", KEY_BYTES), rsp_any_bytes(record, "iv"),
                        rsp_any_bytes(record, "aad"), rsp_any_bytes(record, "ct"),
                        rsp_any_bytes(record, "tag")};
    return all;
}

static inline size_t whole_words(size_t size) {
    return (size + 7) / 8 * 8;
}

/* An input whose last word is filled up with bytes that must not count. */
static inline const void *word_input(const char *name, bytes content) {
    return input(name, join(content, view("filling", whole_words(content.size) - content.size)));
}

#endif
