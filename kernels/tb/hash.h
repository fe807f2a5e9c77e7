/* SHA3-256 and SHAKE256 (FIPS 202), a byte at a time. Drivers use them for expected values that a
 * file implies but does not hold.
 *
 * Only the permutation is shared with the kernels. If it were wrong, no record would pass.
 */
#ifndef PQCHA_TB_HASH_H
#define PQCHA_TB_HASH_H

#include "../hls/keccak/permutation.h"
#include "bench.h"

/* The rate of both functions, in bytes. */
#define HASH_RATE 136

/* FIPS 202, B.2: the domain bits and the first bit of the padding. */
#define HASH_SHA3_SUFFIX  0x06
#define HASH_SHAKE_SUFFIX 0x1f
#define HASH_LAST_PADDING 0x80

static inline void xor_byte(uint64_t lanes[KECCAK_LANES], size_t position, uint8_t byte) {
    lanes[position / 8] ^= (uint64_t)byte << (8 * (position % 8));
}

/* Returns the first `size` bytes of the hash of `text`. `size` is at most HASH_RATE. */
static inline bytes keccak_hash(bytes text, uint8_t suffix, size_t size) {
    uint64_t lanes[KECCAK_LANES] = {0};
    size_t position = 0;
    for (size_t i = 0; i < text.size; i++) {
        xor_byte(lanes, position, text.data[i]);
        position++;
        if (position == HASH_RATE) {
            keccak_permute(lanes);
            position = 0;
        }
    }
    xor_byte(lanes, position, suffix);
    xor_byte(lanes, HASH_RATE - 1, HASH_LAST_PADDING);
    keccak_permute(lanes);
    return keep(lanes, size);
}

static inline bytes sha3_256(bytes text) {
    return keccak_hash(text, HASH_SHA3_SUFFIX, 32);
}

static inline bytes shake256(bytes text, size_t size) {
    return keccak_hash(text, HASH_SHAKE_SUFFIX, size);
}

#endif
