/* What the drivers of the signature PEs share: the sizes of FIPS 204, Table 2 and of Dilithium 3.1,
 * in bytes, and the harness's messages.
 */
#ifndef PQCHA_TB_DSA_H
#define PQCHA_TB_DSA_H

#include "bench.h"

#define BY_LEVEL(two, three, five) (DSA_LEVEL == 2 ? (two) : DSA_LEVEL == 3 ? (three) : (five))

#define ROWS     BY_LEVEL(4, 6, 8)
#define OMEGA    BY_LEVEL(80, 55, 75)
#define PK_BYTES BY_LEVEL(1312, 1952, 2592)
#if FIPS
#define SK_BYTES        BY_LEVEL(2560, 4032, 4896)
#define SIGNATURE_BYTES BY_LEVEL(2420, 3309, 4627)
#define TR_BYTES        64
#else
#define SK_BYTES        BY_LEVEL(2528, 4000, 4864)
#define SIGNATURE_BYTES BY_LEVEL(2420, 3293, 4595)
#define TR_BYTES        32
#endif
#define MU_BYTES 64

/* What is signed. Dilithium 3.1 has only `m`. */
typedef struct {
    bytes prefix, m;
    uint64_t mode;
} message;

/* The harness signs the pure form with an empty context: 00 00 || msg. */
static inline message record_message(rsp_file *record) {
    const message given = {view("\0\0", FIPS ? 2 : 0),
                           rsp_bytes(record, "msg", rsp_number(record, "mlen")), 0};
    return given;
}

static inline bytes record_signature(rsp_file *record) {
    const bytes sm = rsp_bytes(record, "sm", SIGNATURE_BYTES + rsp_number(record, "mlen"));
    return slice(sm, 0, SIGNATURE_BYTES);
}

/* The same prefix || m, with the first `at` bytes of it in the prefix. */
static inline message split_at(message given, size_t at) {
    const bytes whole = join(given.prefix, given.m);
    const message split = {slice(whole, 0, at), slice(whole, at, whole.size), 0};
    return split;
}

/* `m` under another mode. The prefix is one that no record has, since mode 1 must ignore it. */
static inline message in_mode(uint64_t mode, bytes m) {
    const message other = {view("ignored", 7), m, mode};
    return other;
}

#endif
