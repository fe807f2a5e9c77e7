/* Polynomials: the NTT and the arithmetic around it (FIPS 203, 4.3).
 *
 * Even and odd coefficients never meet in this NTT, so it works on pairs. The layers have constant
 * geometry: pair j meets pair j + 64, and the results go to pairs 2j and 2j + 1 of another buffer.
 * That rotates the 7-bit index of a pair by one place, so all layers share one addressing and the
 * seventh restores the standard's order. Four butterflies read two quads and write two.
 */
#ifndef PQCHA_KEM_RING_H
#define PQCHA_KEM_RING_H

#include <stdbool.h>

#include "quad.h"
#include "zetas.h"

/* The butterflies of the pairs in half 0 or 1 of two quads. */
static inline quad forward_pair(quad uppers, quad lowers, unsigned half, coefficient zeta) {
    HLS_INLINE
    quad both = 0;
    HLS_UNROLL
    for (unsigned i = 0; i < 2; i++) {
        const coefficient upper = lane(uppers, 2 * half + i);
        const coefficient lower = field_multiply(zeta, lane(lowers, 2 * half + i));
        both |= in_lane(field_add(upper, lower), i) | in_lane(field_subtract(upper, lower), 2 + i);
    }
    return both;
}

/* Layer 0 to 6 of Algorithm 9. The low `layer` bits of a pair's index number the standard's block.
 */
static inline void forward_layer(const quad from[QUADS], quad to[QUADS], unsigned layer) {
    HLS_MODULE
    const unsigned blocks = 1u << layer;
    for (unsigned j = 0; j < QUADS / 2; j++) {
        HLS_PIPELINE
        const quad uppers = from[j], lowers = from[j + QUADS / 2];
        const coefficient first = ZETAS[blocks + (2 * j & (blocks - 1))];
        const coefficient second = ZETAS[blocks + ((2 * j + 1) & (blocks - 1))];
        to[2 * j] = forward_pair(uppers, lowers, 0, first);
        to[2 * j + 1] = forward_pair(uppers, lowers, 1, second);
    }
}

/* Undoes forward_layer. Halving in each layer replaces the last pass of Algorithm 10. */
static inline void inverse_layer(const quad from[QUADS], quad to[QUADS], unsigned layer) {
    HLS_MODULE
    const unsigned blocks = 1u << layer;
    for (unsigned j = 0; j < QUADS / 2; j++) {
        HLS_PIPELINE
        quad uppers = 0, lowers = 0;
        HLS_UNROLL
        for (unsigned i = 0; i < 4; i++) {
            const unsigned pair = 2 * j + i / 2;
            const coefficient zeta = ZETAS[2 * blocks - 1 - (pair & (blocks - 1))];
            const coefficient upper = lane(from[pair], i % 2), lower = lane(from[pair], 2 + i % 2);
            uppers |= in_lane(field_halve(field_add(upper, lower)), i);
            lowers |= in_lane(field_multiply(zeta, field_halve(field_subtract(lower, upper))), i);
        }
        to[j] = uppers;
        to[j + QUADS / 2] = lowers;
    }
}

/* FIPS 203, Algorithm 9: NTT. f is the other half of the ping-pong, and is lost. */
static inline void ntt(quad f[QUADS], quad f_hat[QUADS]) {
    HLS_INLINE
    for (unsigned layer = 0; layer < 6; layer += 2) {
        forward_layer(f, f_hat, layer);
        forward_layer(f_hat, f, layer + 1);
    }
    forward_layer(f, f_hat, 6);
}

/* FIPS 203, Algorithm 10: the inverse NTT. f_hat is lost. */
static inline void inverse_ntt(quad f_hat[QUADS], quad f[QUADS]) {
    HLS_INLINE
    for (unsigned layer = 6; layer > 0; layer -= 2) {
        inverse_layer(f_hat, f, layer);
        inverse_layer(f, f_hat, layer - 1);
    }
    inverse_layer(f_hat, f, 0);
}

/* FIPS 203, Algorithms 11 and 12: sum += a * b in the NTT domain, or sum = a * b if `fresh`.
 * The moduli of quad i's two pairs are X^2 - gamma and X^2 + gamma, with gamma = ZETAS[64 + i].
 * Each argument of reduce is at most 2(q - 1)^2 + q - 1. */
static inline void multiply_add(quad sum[QUADS], const quad a[QUADS], const quad b[QUADS],
                                bool fresh) {
    HLS_MODULE
    for (unsigned i = 0; i < QUADS; i++) {
        HLS_PIPELINE
        const quad old = fresh ? 0 : sum[i];
        quad result = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 4; at += 2) {
            const coefficient gamma = at == 0 ? ZETAS[64 + i] : (coefficient)(Q - ZETAS[64 + i]);
            const coefficient a0 = lane(a[i], at), a1 = lane(a[i], at + 1);
            const coefficient b0 = lane(b[i], at), b1 = lane(b[i], at + 1);
            const uint32_t even =
                wide_product(a0, b0) + wide_product(field_multiply(a1, b1), gamma);
            const uint32_t odd = wide_product(a0, b1) + wide_product(a1, b0);
            result |= in_lane(reduce(lane(old, at) + even), at);
            result |= in_lane(reduce(lane(old, at + 1) + odd), at + 1);
        }
        sum[i] = result;
    }
}

/* f += g. */
static inline void add_to(quad f[QUADS], const quad g[QUADS]) {
    HLS_MODULE
    for (unsigned i = 0; i < QUADS; i++) {
        HLS_PIPELINE
        quad sums = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 4; at++) {
            sums |= in_lane(field_add(lane(f[i], at), lane(g[i], at)), at);
        }
        f[i] = sums;
    }
}

/* f -= g. */
static inline void subtract_from(quad f[QUADS], const quad g[QUADS]) {
    HLS_MODULE
    for (unsigned i = 0; i < QUADS; i++) {
        HLS_PIPELINE
        quad differences = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 4; at++) {
            differences |= in_lane(field_subtract(lane(f[i], at), lane(g[i], at)), at);
        }
        f[i] = differences;
    }
}

#endif
