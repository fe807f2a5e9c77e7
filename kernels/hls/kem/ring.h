/* The NTT, sums and differences of polynomials (FIPS 203, 4.3).
 *
 * This NTT never combines an even coefficient with an odd one. So it works on pairs of neighbouring
 * coefficients, which are the halves of a quad.
 *
 * The layers have constant geometry: a butterfly takes pairs j and j + 64, and writes pairs 2j and
 * 2j + 1 of another buffer. That rotates the 7-bit index of a pair by one place. So all layers use
 * the same addresses, and the seventh layer restores the standard's order.
 *
 * Layers 0 to 5 are computed two at a time: pairs j, j + 32, j + 64 and j + 96 become pairs 4j to
 * 4j + 3.
 */
#ifndef PQCHA_KEM_RING_H
#define PQCHA_KEM_RING_H

#include "quad.h"
#include "zetas.h"

/* FIPS 203, Algorithm 9, lines 8 to 10: a butterfly on each coefficient of two pairs. */
static inline void butterflies(uint32_t *upper, uint32_t *lower, coefficient zeta) {
    HLS_INLINE
    quad sums = 0, differences = 0;
    HLS_UNROLL
    for (unsigned at = 0; at < 2; at++) {
        HLS_UNROLL_BODY
        const coefficient product = field_multiply(zeta, lane(*lower, at));
        sums |= in_lane(field_add(lane(*upper, at), product), at);
        differences |= in_lane(field_subtract(lane(*upper, at), product), at);
    }
    *upper = half_of(sums, 0);
    *lower = half_of(differences, 0);
}

/* FIPS 203, Algorithm 10, lines 8 to 10: an inverse butterfly on each coefficient of two pairs. It
 * halves its results, which replaces the algorithm's final multiplication by 1/128. */
static inline void inverse_butterflies(uint32_t *upper, uint32_t *lower, coefficient zeta) {
    HLS_INLINE
    quad sums = 0, products = 0;
    HLS_UNROLL
    for (unsigned at = 0; at < 2; at++) {
        HLS_UNROLL_BODY
        const coefficient a = lane(*upper, at), b = lane(*lower, at);
        sums |= in_lane(field_halve(field_add(a, b)), at);
        products |= in_lane(field_multiply(zeta, field_halve(field_subtract(b, a))), at);
    }
    *upper = half_of(sums, 0);
    *lower = half_of(products, 0);
}

/* Computes two layers of the NTT. The first has `blocks` blocks (1, 4 or 16), each with a zeta of
 * its own. The low bits of a pair's index say which block the pair belongs to. */
static inline void forward_layers(const quad from[QUADS], quad to[QUADS], unsigned blocks) {
    HLS_MODULE
    for (unsigned j = 0; j < QUADS / 4; j++) {
        HLS_PIPELINE
        const quad q0 = from[j], q1 = from[j + 16], q2 = from[j + 32], q3 = from[j + 48];
        HLS_UNROLL
        for (unsigned half = 0; half < 2; half++) {
            HLS_UNROLL_BODY
            const unsigned k = blocks + ((2 * j + half) & (blocks - 1));
            uint32_t x0 = half_of(q0, half), x1 = half_of(q1, half);
            uint32_t x2 = half_of(q2, half), x3 = half_of(q3, half);
            butterflies(&x0, &x2, ZETAS[k]);
            butterflies(&x1, &x3, ZETAS[k]);
            butterflies(&x0, &x1, ZETAS[2 * k]);
            butterflies(&x2, &x3, ZETAS[2 * k + 1]);
            to[4 * j + 2 * half] = from_halves(x0, x1);
            to[4 * j + 2 * half + 1] = from_halves(x2, x3);
        }
    }
}

/* Undoes forward_layers. */
static inline void inverse_layers(const quad from[QUADS], quad to[QUADS], unsigned blocks) {
    HLS_MODULE
    for (unsigned j = 0; j < QUADS / 4; j++) {
        HLS_PIPELINE
        quad q0 = 0, q1 = 0, q2 = 0, q3 = 0;
        HLS_UNROLL
        for (unsigned half = 0; half < 2; half++) {
            HLS_UNROLL_BODY
            const unsigned k = 2 * blocks - 1 - ((2 * j + half) & (blocks - 1));
            const quad first = from[4 * j + 2 * half], second = from[4 * j + 2 * half + 1];
            uint32_t x0 = half_of(first, 0), x1 = half_of(first, 1);
            uint32_t x2 = half_of(second, 0), x3 = half_of(second, 1);
            inverse_butterflies(&x0, &x1, ZETAS[2 * k + 1]);
            inverse_butterflies(&x2, &x3, ZETAS[2 * k]);
            inverse_butterflies(&x0, &x2, ZETAS[k]);
            inverse_butterflies(&x1, &x3, ZETAS[k]);
            q0 |= (quad)x0 << 32 * half;
            q1 |= (quad)x1 << 32 * half;
            q2 |= (quad)x2 << 32 * half;
            q3 |= (quad)x3 << 32 * half;
        }
        to[j] = q0;
        to[j + 16] = q1;
        to[j + 32] = q2;
        to[j + 48] = q3;
    }
}

/* FIPS 203, Algorithm 9: NTT, in place. It overwrites `other`. */
static inline void ntt(quad f[QUADS], quad other[QUADS]) {
    HLS_MODULE
    forward_layers(f, other, 1);
    forward_layers(other, f, 4);
    forward_layers(f, other, 16);
    for (unsigned j = 0; j < QUADS / 2; j++) {
        HLS_PIPELINE
        const quad uppers = other[j], lowers = other[j + QUADS / 2];
        HLS_UNROLL
        for (unsigned half = 0; half < 2; half++) {
            HLS_UNROLL_BODY
            uint32_t upper = half_of(uppers, half), lower = half_of(lowers, half);
            butterflies(&upper, &lower, ZETAS[64 + 2 * j + half]);
            f[2 * j + half] = from_halves(upper, lower);
        }
    }
}

/* FIPS 203, Algorithm 10: the inverse NTT, in place. It overwrites `other`. */
static inline void inverse_ntt(quad f[QUADS], quad other[QUADS]) {
    HLS_MODULE
    for (unsigned j = 0; j < QUADS / 2; j++) {
        HLS_PIPELINE
        quad uppers = 0, lowers = 0;
        HLS_UNROLL
        for (unsigned half = 0; half < 2; half++) {
            HLS_UNROLL_BODY
            const quad both = f[2 * j + half];
            uint32_t upper = half_of(both, 0), lower = half_of(both, 1);
            inverse_butterflies(&upper, &lower, ZETAS[127 - 2 * j - half]);
            uppers |= (quad)upper << 32 * half;
            lowers |= (quad)lower << 32 * half;
        }
        other[j] = uppers;
        other[j + QUADS / 2] = lowers;
    }
    inverse_layers(other, f, 16);
    inverse_layers(f, other, 4);
    inverse_layers(other, f, 1);
}

/* Returns a + b, coefficient by coefficient. */
static inline quad add_quads(quad a, quad b) {
    HLS_INLINE
    quad sums = 0;
    HLS_UNROLL
    for (unsigned at = 0; at < 4; at++) {
        HLS_UNROLL_BODY
        sums |= in_lane(field_add(lane(a, at), lane(b, at)), at);
    }
    return sums;
}

/* Returns a - b, coefficient by coefficient. */
static inline quad subtract_quads(quad a, quad b) {
    HLS_INLINE
    quad differences = 0;
    HLS_UNROLL
    for (unsigned at = 0; at < 4; at++) {
        HLS_UNROLL_BODY
        differences |= in_lane(field_subtract(lane(a, at), lane(b, at)), at);
    }
    return differences;
}

#endif
