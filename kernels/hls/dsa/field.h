/* Arithmetic modulo q = 8380417. Every coefficient is kept in [0, q), so memories and multipliers
 * are 23 bits wide and nothing needs a last reduction. No division and no branch: they would cost
 * area and leak time.
 */
#ifndef PQCHA_DSA_FIELD_H
#define PQCHA_DSA_FIELD_H

#include <stdint.h>

#include "../directives.h"
#include "params.h"

typedef uint32_t coefficient;

/* Masks with this tell an HLS compiler how wide a coefficient is. */
#define COEFFICIENT_MASK 0x7fffff

/* 1 if a < b, else 0. Both are below 2^31. */
static inline uint32_t is_below(uint32_t a, uint32_t b) {
    HLS_INLINE
    return (a - b) >> 31;
}

/* x mod q, for x in [0, 2q). */
static inline coefficient reduce_once(uint32_t x) {
    HLS_INLINE
    return (x - Q + (Q & (0 - is_below(x, Q)))) & COEFFICIENT_MASK;
}

static inline coefficient field_add(coefficient a, coefficient b) {
    HLS_INLINE
    return reduce_once(a + b);
}

static inline coefficient field_subtract(coefficient a, coefficient b) {
    HLS_INLINE
    return reduce_once(a + Q - b);
}

/* a b + c mod q, by Barrett's method on x = a b + c < 2^46. 8396807 is floor(2^46 / q), and like q
 * it is a few shifts and additions. Its rounding costs the quotient less than 0.01 and the 22
 * dropped bits less than 0.51, so the quotient is exact or one too small. */
static inline coefficient field_multiply_add(coefficient a, coefficient b, coefficient c) {
    HLS_INLINE
    const uint64_t x = (uint64_t)(a & COEFFICIENT_MASK) * (b & COEFFICIENT_MASK) + c;
    const uint32_t quotient = (uint32_t)((x >> 22) * 8396807 >> 24);
    return reduce_once(((uint32_t)x - quotient * Q) & 0xffffff);
}

static inline coefficient field_multiply(coefficient a, coefficient b) {
    HLS_INLINE
    return field_multiply_add(a, b, 0);
}

/* a / 2 mod q: an odd a is made even by adding q. */
static inline coefficient field_halve(coefficient a) {
    HLS_INLINE
    return (a + (Q & (0 - (a & 1)))) >> 1;
}

/* FIPS 204, 2.3: 1 if |a mod+- q| >= bound, else 0. `bound` is in [1, q / 2). */
static inline uint32_t reaches(coefficient a, uint32_t bound) {
    HLS_INLINE
    return is_below(bound - 1, a) & is_below(a, Q - bound + 1);
}

#endif
