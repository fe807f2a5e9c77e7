/* Polynomials: the NTT and the arithmetic around it (FIPS 203, 4.3).
 *
 * Even and odd coefficients never meet in this NTT, so a polynomial lies in two banks and each bank
 * has its own butterfly. The layers have constant geometry: pair j meets pair j + 64, and the
 * results go to pairs 2j and 2j + 1 of another buffer. That rotates the 7-bit index of a pair by
 * one place, so all layers share one addressing and the seventh restores the standard's order.
 */
#ifndef PQCHA_KEM_RING_H
#define PQCHA_KEM_RING_H

#include <stdbool.h>

#include "field.h"
#include "zetas.h"

/* Layer 0 to 6 of Algorithm 9. The low `layer` bits of j number the standard's block. */
static inline void forward_layer(const coefficient from[N], coefficient to[N], unsigned layer) {
    HLS_MODULE
    const unsigned blocks = 1u << layer;
    for (unsigned j = 0; j < N / 4; j++) {
        HLS_PIPELINE
        const coefficient zeta = ZETAS[blocks + (j & (blocks - 1))];
        HLS_UNROLL
        for (unsigned bank = 0; bank < 2; bank++) {
            const coefficient upper = from[2 * j + bank];
            const coefficient lower = field_multiply(zeta, from[2 * j + N / 2 + bank]);
            to[4 * j + bank] = field_add(upper, lower);
            to[4 * j + 2 + bank] = field_subtract(upper, lower);
        }
    }
}

/* Undoes forward_layer. Halving in each layer replaces the last pass of Algorithm 10. */
static inline void inverse_layer(const coefficient from[N], coefficient to[N], unsigned layer) {
    HLS_MODULE
    const unsigned blocks = 1u << layer;
    for (unsigned j = 0; j < N / 4; j++) {
        HLS_PIPELINE
        const coefficient zeta = ZETAS[2 * blocks - 1 - (j & (blocks - 1))];
        HLS_UNROLL
        for (unsigned bank = 0; bank < 2; bank++) {
            const coefficient upper = from[4 * j + bank];
            const coefficient lower = from[4 * j + 2 + bank];
            to[2 * j + bank] = field_halve(field_add(upper, lower));
            to[2 * j + N / 2 + bank] =
                field_multiply(zeta, field_halve(field_subtract(lower, upper)));
        }
    }
}

/* FIPS 203, Algorithm 9: NTT. f is the other half of the ping-pong, and is lost. */
static inline void ntt(coefficient f[N], coefficient f_hat[N]) {
    HLS_INLINE
    for (unsigned layer = 0; layer < 6; layer += 2) {
        forward_layer(f, f_hat, layer);
        forward_layer(f_hat, f, layer + 1);
    }
    forward_layer(f, f_hat, 6);
}

/* FIPS 203, Algorithm 10: the inverse NTT. f_hat is lost. */
static inline void inverse_ntt(coefficient f_hat[N], coefficient f[N]) {
    HLS_INLINE
    for (unsigned layer = 6; layer > 0; layer -= 2) {
        inverse_layer(f_hat, f, layer);
        inverse_layer(f, f_hat, layer - 1);
    }
    inverse_layer(f_hat, f, 0);
}

/* FIPS 203, Algorithms 11 and 12: sum += a * b in the NTT domain, or sum = a * b if `fresh`.
 * The modulus of pair i is X^2 - gamma, with gamma = +-ZETAS[64 + i / 2]. Each argument of
 * reduce is at most 2(q - 1)^2 + q - 1. */
static inline void multiply_add(coefficient sum[N], const coefficient a[N], const coefficient b[N],
                                bool fresh) {
    HLS_MODULE
    for (unsigned i = 0; i < N / 2; i++) {
        HLS_PIPELINE
        const coefficient zeta = ZETAS[64 + (i >> 1)];
        const coefficient gamma = (i & 1) ? (coefficient)(Q - zeta) : zeta;
        const coefficient a0 = a[2 * i], a1 = a[2 * i + 1];
        const coefficient b0 = b[2 * i], b1 = b[2 * i + 1];
        const uint32_t even = fresh ? 0 : sum[2 * i];
        const uint32_t odd = fresh ? 0 : sum[2 * i + 1];
        sum[2 * i] =
            reduce(even + wide_product(a0, b0) + wide_product(field_multiply(a1, b1), gamma));
        sum[2 * i + 1] = reduce(odd + wide_product(a0, b1) + wide_product(a1, b0));
    }
}

/* f += g. */
static inline void add_to(coefficient f[N], const coefficient g[N]) {
    HLS_MODULE
    for (unsigned i = 0; i < N; i += 2) {
        HLS_PIPELINE
        f[i] = field_add(f[i], g[i]);
        f[i + 1] = field_add(f[i + 1], g[i + 1]);
    }
}

/* f -= g. */
static inline void subtract_from(coefficient f[N], const coefficient g[N]) {
    HLS_MODULE
    for (unsigned i = 0; i < N; i += 2) {
        HLS_PIPELINE
        f[i] = field_subtract(f[i], g[i]);
        f[i + 1] = field_subtract(f[i + 1], g[i + 1]);
    }
}

#endif
