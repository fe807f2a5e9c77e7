/* What the drivers of the KEM PEs share: the sizes of FIPS 203, Table 3, in bytes, the harness's
 * draws, and access to 12-bit coefficients.
 */
#ifndef PQCHA_TB_KEM_H
#define PQCHA_TB_KEM_H

#include "bench.h"

#define Q            3329
#define COEFFICIENTS (256 * KEM_K)
#define VECTOR_BYTES (384 * KEM_K)
#define PK_BYTES     (VECTOR_BYTES + 32)
#define SK_BYTES     (2 * VECTOR_BYTES + 96)
#define CT_BYTES     (KEM_K == 2 ? 768 : KEM_K == 3 ? 1088 : 1568)
#define SS_BYTES     32

/* d || z: one draw for ML-KEM, two for round 3. */
static inline bytes draw_key_coins(drbg *generator) {
    uint8_t coins[64];
    const size_t draw = FIPS ? 64 : 32;
    for (size_t done = 0; done < sizeof coins; done += draw) {
        drbg_draw(generator, coins + done, draw);
    }
    return view(copy_of(view(coins, sizeof coins)), sizeof coins);
}

static inline unsigned coefficient_at(bytes key, size_t index) {
    const uint8_t *pair = &key.data[3 * index / 2];
    return ((unsigned)pair[0] | (unsigned)pair[1] << 8) >> 4 * (index % 2) & 0xfff;
}

static inline bytes with_coefficient(bytes key, size_t index, unsigned value) {
    uint8_t *altered = copy_of(key);
    const unsigned change = (coefficient_at(key, index) ^ value) << 4 * (index % 2);
    altered[3 * index / 2] ^= (uint8_t)change;
    altered[3 * index / 2 + 1] ^= (uint8_t)(change >> 8);
    return view(altered, key.size);
}

#endif
