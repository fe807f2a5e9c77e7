/* Polynomials: the NTT and the arithmetic around it (FIPS 204, 7.5 and 7.6).
 *
 * The layers have constant geometry: coefficient j meets coefficient j + 128, and the results go to
 * places 2j and 2j + 1 of another buffer. That rotates the 8-bit index by one place, so all layers
 * share one addressing and the eighth restores the standard's order. A butterfly a cycle needs two
 * reads of one RAM and two writes to the other.
 */
#ifndef PQCHA_DSA_RING_H
#define PQCHA_DSA_RING_H

#include <stdbool.h>

#include "field.h"
#include "zetas.h"

/* Layer 0 to 7 of Algorithm 41. The low `layer` bits of j number the standard's block. */
static inline void forward_layer(const coefficient from[N], coefficient to[N], unsigned layer) {
    HLS_MODULE
    const unsigned blocks = 1u << layer;
    for (unsigned j = 0; j < N / 2; j++) {
        HLS_PIPELINE
        const coefficient zeta = ZETAS[blocks + (j & (blocks - 1))];
        const coefficient upper = from[j];
        const coefficient lower = field_multiply(zeta, from[j + N / 2]);
        to[2 * j] = field_add(upper, lower);
        to[2 * j + 1] = field_subtract(upper, lower);
    }
}

/* Undoes forward_layer. Halving in each layer replaces the last pass of Algorithm 42. */
static inline void inverse_layer(const coefficient from[N], coefficient to[N], unsigned layer) {
    HLS_MODULE
    const unsigned blocks = 1u << layer;
    for (unsigned j = 0; j < N / 2; j++) {
        HLS_PIPELINE
        const coefficient zeta = ZETAS[2 * blocks - 1 - (j & (blocks - 1))];
        const coefficient upper = from[2 * j];
        const coefficient lower = from[2 * j + 1];
        to[j] = field_halve(field_add(upper, lower));
        to[j + N / 2] = field_multiply(zeta, field_halve(field_subtract(lower, upper)));
    }
}

/* FIPS 204, Algorithm 41: NTT, in place. */
static inline void ntt(coefficient f[N]) {
    HLS_MODULE
    coefficient other[N];
    for (unsigned layer = 0; layer < 8; layer += 2) {
        forward_layer(f, other, layer);
        forward_layer(other, f, layer + 1);
    }
}

/* FIPS 204, Algorithm 42: the inverse NTT, in place. */
static inline void inverse_ntt(coefficient f[N]) {
    HLS_MODULE
    coefficient other[N];
    for (unsigned layer = 8; layer > 0; layer -= 2) {
        inverse_layer(f, other, layer - 1);
        inverse_layer(other, f, layer - 2);
    }
}

/* FIPS 204, Algorithms 44 and 45: sum += a * b in the NTT domain, or sum = a * b if `fresh`. */
static inline void multiply_add(coefficient sum[N], const coefficient a[N], const coefficient b[N],
                                bool fresh) {
    HLS_MODULE
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        sum[i] = field_multiply_add(a[i], b[i], fresh ? 0 : sum[i]);
    }
}

/* Whether the infinity norm of f is below `bound`. It looks at every coefficient regardless. */
static inline bool norm_is_below(const coefficient f[N], uint32_t bound) {
    HLS_MODULE
    uint32_t reached = 0;
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        reached |= reaches(f[i], bound);
    }
    return reached == 0;
}

#endif
