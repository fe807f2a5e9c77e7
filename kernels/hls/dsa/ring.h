/* The NTT and products of polynomials (FIPS 204, 7.5 and 7.6).
 *
 * The layers have constant geometry: a butterfly takes coefficients j and j + 128, and writes
 * coefficients 2j and 2j + 1 of another buffer. That rotates the 8-bit index by one place. So all
 * layers use the same addresses, and the eighth layer restores the standard's order.
 *
 * The layers are computed two at a time: coefficients j, j + 64, j + 128 and j + 192 become 4j to
 * 4j + 3.
 */
#ifndef PQCHA_DSA_RING_H
#define PQCHA_DSA_RING_H

#include <stdbool.h>

#include "pair.h"
#include "zetas.h"

/* FIPS 204, Algorithm 41, lines 12 to 14: one butterfly. */
static inline void butterfly(coefficient *upper, coefficient *lower, coefficient zeta) {
    HLS_INLINE
    const coefficient product = field_multiply(zeta, *lower);
    *lower = field_subtract(*upper, product);
    *upper = field_add(*upper, product);
}

/* FIPS 204, Algorithm 42, lines 12 to 15: one inverse butterfly. It halves its results, which
 * replaces the algorithm's final multiplication by 1/256. */
static inline void inverse_butterfly(coefficient *upper, coefficient *lower, coefficient zeta) {
    HLS_INLINE
    const coefficient difference = field_subtract(*lower, *upper);
    *upper = field_halve(field_add(*upper, *lower));
    *lower = field_multiply(zeta, field_halve(difference));
}

/* Computes two layers of the NTT. The first has `blocks` blocks (1, 4, 16 or 64), each with a zeta
 * of its own. The low bits of a coefficient's index say which block it belongs to. */
static inline void forward_layers(const pair from[PAIRS], pair to[PAIRS], unsigned blocks) {
    HLS_MODULE
    for (unsigned j = 0; j < PAIRS / 4; j++) {
        HLS_PIPELINE
        const pair p0 = from[j], p1 = from[j + 32], p2 = from[j + 64], p3 = from[j + 96];
        HLS_UNROLL
        for (unsigned at = 0; at < 2; at++) {
            HLS_UNROLL_BODY
            const unsigned k = blocks + ((2 * j + at) & (blocks - 1));
            coefficient x0 = lane(p0, at), x1 = lane(p1, at), x2 = lane(p2, at), x3 = lane(p3, at);
            butterfly(&x0, &x2, ZETAS[k]);
            butterfly(&x1, &x3, ZETAS[k]);
            butterfly(&x0, &x1, ZETAS[2 * k]);
            butterfly(&x2, &x3, ZETAS[2 * k + 1]);
            to[4 * j + 2 * at] = in_lane(x0, 0) | in_lane(x1, 1);
            to[4 * j + 2 * at + 1] = in_lane(x2, 0) | in_lane(x3, 1);
        }
    }
}

/* Undoes forward_layers. */
static inline void inverse_layers(const pair from[PAIRS], pair to[PAIRS], unsigned blocks) {
    HLS_MODULE
    for (unsigned j = 0; j < PAIRS / 4; j++) {
        HLS_PIPELINE
        pair p0 = 0, p1 = 0, p2 = 0, p3 = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 2; at++) {
            HLS_UNROLL_BODY
            const unsigned k = 2 * blocks - 1 - ((2 * j + at) & (blocks - 1));
            const pair first = from[4 * j + 2 * at], second = from[4 * j + 2 * at + 1];
            coefficient x0 = lane(first, 0), x1 = lane(first, 1);
            coefficient x2 = lane(second, 0), x3 = lane(second, 1);
            inverse_butterfly(&x0, &x1, ZETAS[2 * k + 1]);
            inverse_butterfly(&x2, &x3, ZETAS[2 * k]);
            inverse_butterfly(&x0, &x2, ZETAS[k]);
            inverse_butterfly(&x1, &x3, ZETAS[k]);
            p0 |= in_lane(x0, at);
            p1 |= in_lane(x1, at);
            p2 |= in_lane(x2, at);
            p3 |= in_lane(x3, at);
        }
        to[j] = p0;
        to[j + 32] = p1;
        to[j + 64] = p2;
        to[j + 96] = p3;
    }
}

/* FIPS 204, Algorithm 41: NTT, in place. It overwrites `other`. */
static inline void ntt(pair f[PAIRS], pair other[PAIRS]) {
    HLS_MODULE
    forward_layers(f, other, 1);
    forward_layers(other, f, 4);
    forward_layers(f, other, 16);
    forward_layers(other, f, 64);
}

/* FIPS 204, Algorithm 42: the inverse NTT, in place. It overwrites `other`. */
static inline void inverse_ntt(pair f[PAIRS], pair other[PAIRS]) {
    HLS_MODULE
    inverse_layers(f, other, 64);
    inverse_layers(other, f, 16);
    inverse_layers(f, other, 4);
    inverse_layers(other, f, 1);
}

/* Returns sum + a * b, coefficient by coefficient. */
static inline pair multiply_pairs(pair sum, pair a, pair b) {
    HLS_INLINE
    return in_lane(field_multiply_add(lane(a, 0), lane(b, 0), lane(sum, 0)), 0) |
           in_lane(field_multiply_add(lane(a, 1), lane(b, 1), lane(sum, 1)), 1);
}

/* FIPS 204, Algorithms 44 and 45: adds a * b to sum, in the NTT domain. If `fresh`, the product
 * replaces sum. Each step takes two pairs, to use both ports of each RAM. */
static inline void multiply_add(pair sum[PAIRS], const pair a[PAIRS], const pair b[PAIRS],
                                bool fresh) {
    HLS_MODULE
    for (unsigned i = 0; i < PAIRS; i += 2) {
        HLS_PIPELINE
        const pair old = sum[i], next = sum[i + 1];
        const pair first = multiply_pairs(fresh ? 0 : old, a[i], b[i]);
        const pair second = multiply_pairs(fresh ? 0 : next, a[i + 1], b[i + 1]);
        sum[i] = first;
        sum[i + 1] = second;
    }
}

#endif
