/* SHA3-256 and SHAKE256 a byte at a time (FIPS 202), for expected values that a file implies but
 * does not hold. Only the permutation is the kernels', and no record passes if that is wrong.
 */
#ifndef PQCHA_TB_HASH_H
#define PQCHA_TB_HASH_H

#include "../hls/keccak/permutation.h"
#include "bench.h"

#define HASH_RATE 136

/* `size` is at most HASH_RATE. */
static inline bytes keccak512(bytes text, uint8_t suffix, size_t size) {
    uint64_t lanes[KECCAK_LANES] = {0};
    for (size_t i = 0; i <= text.size; i++) {
        const size_t at = i % HASH_RATE;
        if (i > 0 && at == 0) {
            keccak_permute(lanes);
        }
        lanes[at / 8] ^= (uint64_t)(i < text.size ? text.data[i] : suffix) << 8 * (at % 8);
    }
    lanes[HASH_RATE / 8 - 1] ^= UINT64_C(1) << 63;
    keccak_permute(lanes);
    return view(copy_of(view(lanes, size)), size);
}

static inline bytes sha3_256(bytes text) {
    return keccak512(text, 0x06, 32);
}

static inline bytes shake256(bytes text, size_t size) {
    return keccak512(text, 0x1f, size);
}

#endif
