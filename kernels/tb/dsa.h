/* What the drivers of the signature PEs share: the sizes in bytes (FIPS 204, Table 2, and Dilithium
 * 3.1), and the messages that they pass to a PE.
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
#define SEED_BYTES 32
#define MU_BYTES   64

/* The values of an ML-DSA PE's `mode`: it either hashes prefix || m, or takes m as mu. */
enum { MESSAGE_MODE = 0, MU_MODE = 1, FIRST_UNKNOWN_MODE = 2 };

/* The arguments that say what is signed. Dilithium 3.1 has only `m`. */
typedef struct {
    bytes prefix;
    bytes m;
    uint64_t mode;
} message;

/* Returns the record's message. For ML-DSA, the harness signs the pure form with an empty context,
 * which is 00 00 || msg. */
static inline message record_message(rsp_file *record) {
    const bytes prefix = view("\0\0", FIPS ? 2 : 0);
    const bytes m = rsp_bytes(record, "msg", rsp_number(record, "mlen"));
    const message given = {prefix, m, MESSAGE_MODE};
    return given;
}

static inline bytes record_signature(rsp_file *record) {
    const bytes sm = rsp_bytes(record, "sm", SIGNATURE_BYTES + rsp_number(record, "mlen"));
    return slice(sm, 0, SIGNATURE_BYTES);
}

/* Returns a message with the same prefix || m as `given`, whose prefix has `prefix_size` bytes. */
static inline message split_at(message given, size_t prefix_size) {
    const bytes whole = join(given.prefix, given.m);
    const bytes prefix = slice(whole, 0, prefix_size);
    const bytes m = slice(whole, prefix_size, whole.size);
    const message split = {prefix, m, MESSAGE_MODE};
    return split;
}

/* Returns `m` as a message in `mode`. It gets a prefix that no record has, because the PE must
 * ignore the prefix in MU_MODE. */
static inline message message_in_mode(uint64_t mode, bytes m) {
    const message other = {view("ignored", 7), m, mode};
    return other;
}

#endif
