/* What the drivers of the KEM PEs share: the sizes in bytes (FIPS 203, Table 3), the harness's
 * random draws, and access to a key's 12-bit coefficients.
 */
#ifndef PQCHA_TB_KEM_H
#define PQCHA_TB_KEM_H

#include "bench.h"

#define Q            3329
#define COEFFICIENTS (256 * KEM_K)
#define SEED_BYTES   32
#define VECTOR_BYTES (384 * KEM_K)
#define PK_BYTES     (VECTOR_BYTES + SEED_BYTES)
#define SK_BYTES     (2 * VECTOR_BYTES + 3 * SEED_BYTES)
#define CT_BYTES     (KEM_K == 2 ? 768 : KEM_K == 3 ? 1088 : 1568)
#define SS_BYTES     32

/* The largest value that the 12 bits of an encoded coefficient can hold. */
#define MAX_FIELD 0xfff

/* Draws d || z for key generation. The harness takes one draw for ML-KEM, and two for round 3. */
static inline bytes draw_key_coins(drbg *generator) {
    uint8_t coins[2 * SEED_BYTES];
    if (FIPS) {
        drbg_draw(generator, coins, sizeof coins);
    } else {
        drbg_draw(generator, coins, SEED_BYTES);
        drbg_draw(generator, coins + SEED_BYTES, SEED_BYTES);
    }
    return keep(coins, sizeof coins);
}

/* Returns coefficient `index` of the vector with which `key` starts. It lies in two bytes. */
static inline unsigned coefficient_at(bytes key, size_t index) {
    const size_t byte = 12 * index / 8;
    const size_t shift = 12 * index % 8;
    const unsigned two_bytes = (unsigned)key.data[byte] | ((unsigned)key.data[byte + 1] << 8);
    return (two_bytes >> shift) & MAX_FIELD;
}

/* Returns a copy of `key` in which coefficient `index` is `value`. */
static inline bytes with_coefficient(bytes key, size_t index, unsigned value) {
    const size_t byte = 12 * index / 8;
    const size_t shift = 12 * index % 8;
    const unsigned change = (coefficient_at(key, index) ^ value) << shift;
    uint8_t *altered = copy_of(key);
    altered[byte] ^= (uint8_t)change;
    altered[byte + 1] ^= (uint8_t)(change >> 8);
    return view(altered, key.size);
}

#endif
