/* Keccak-f[1600] (FIPS 202, section 3). Lane (x, y) has the index x + 5y. */
#ifndef PQCHA_KECCAK_PERMUTATION_H
#define PQCHA_KECCAK_PERMUTATION_H

#include <stdint.h>

#include "../directives.h"

#define KECCAK_LANES  25
#define KECCAK_ROUNDS 24

/* FIPS 202, 3.2.5: RC for each round, from the shift register of Algorithm 5. */
static const uint64_t IOTA_CONSTANTS[KECCAK_ROUNDS] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

/* FIPS 202, 3.2.2: the offset of each lane, (t + 1)(t + 2) / 2 mod 64. */
static const uint8_t RHO_OFFSETS[KECCAK_LANES] = {
    0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14,
};

/* Rotates a lane by `by` bits, in [0, 64). After unrolling, `by` is a constant, so the rotation is
 * wiring and costs no logic. */
static inline uint64_t rotate_left(uint64_t lane, unsigned by) {
    HLS_INLINE
    return lane << by | lane >> ((64 - by) & 63);
}

/* FIPS 202, 3.3: Rnd. Unrolled, it is one layer of logic and every index is a constant. */
static inline void keccak_round(uint64_t state[KECCAK_LANES], uint64_t constant) {
    HLS_INLINE
    uint64_t parity[5];
    uint64_t moved[KECCAK_LANES];
    HLS_REGISTERS(parity)
    HLS_REGISTERS(moved)

    HLS_UNROLL
    for (unsigned x = 0; x < 5; x++) {
        HLS_UNROLL_BODY
        parity[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
    }
    /* Apply theta and rho, and then pi, which takes lane (x, y) to (y, 2x + 3y). */
    HLS_UNROLL
    for (unsigned i = 0; i < KECCAK_LANES; i++) {
        HLS_UNROLL_BODY
        const unsigned x = i % 5;
        const unsigned y = i / 5;
        const uint64_t mixed = state[i] ^ parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
        moved[y + 5 * ((2 * x + 3 * y) % 5)] = rotate_left(mixed, RHO_OFFSETS[i]);
    }
    /* Apply chi, and then iota. */
    HLS_UNROLL
    for (unsigned i = 0; i < KECCAK_LANES; i++) {
        HLS_UNROLL_BODY
        const unsigned row = i - i % 5;
        state[i] = moved[i] ^ (~moved[row + (i + 1) % 5] & moved[row + (i + 2) % 5]);
    }
    state[0] ^= constant;
}

/* FIPS 202, 3.4: the permutation, one round a cycle.
 *
 * Vitis shares a module only among calls from one function. So every function between a PE's top
 * and this one is HLS_INLINE, and the top asks for one instance. */
static void keccak_permute(uint64_t lanes[KECCAK_LANES]) {
    HLS_MODULE
    uint64_t state[KECCAK_LANES];
    HLS_REGISTERS(state)

    HLS_UNROLL
    for (unsigned i = 0; i < KECCAK_LANES; i++) {
        HLS_UNROLL_BODY
        state[i] = lanes[i];
    }
    for (unsigned round = 0; round < KECCAK_ROUNDS; round++) {
        HLS_PIPELINE
        keccak_round(state, IOTA_CONSTANTS[round]);
    }
    HLS_UNROLL
    for (unsigned i = 0; i < KECCAK_LANES; i++) {
        HLS_UNROLL_BODY
        lanes[i] = state[i];
    }
}

#endif
