/* Arithmetic modulo q = 8380417.
 *
 * Every coefficient is kept in [0, q), so memories and multipliers are 23 bits wide and no result
 * needs a final reduction. There is no division and no branch, because they would cost area and
 * leak time.
 */
#ifndef PQCHA_DSA_FIELD_H
#define PQCHA_DSA_FIELD_H

#include <stdint.h>

#include "../directives.h"
#include "params.h"

typedef uint32_t coefficient;

/* Masking a value with this tells an HLS compiler how wide a coefficient is. */
#define COEFFICIENT_MASK 0x7fffff

/* Returns 1 if a < b, and otherwise 0. Both must be below 2^31. */
static inline uint32_t is_below(uint32_t a, uint32_t b) {
    HLS_INLINE
    return (a - b) >> 31;
}

/* Returns x mod q, for x in [0, 2q). */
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

/* Returns a b + c mod q, by Barrett's method on x = a b + c < 2^46.
 *
 * 8396807 is floor(2^46 / q). Multiplying by it, as by q, takes only a few shifts and additions.
 * Rounding that constant down lowers the quotient by less than 0.01, and dropping 22 bits of x
 * lowers it by less than 0.51. So the quotient is exact or one too small. */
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

/* Returns a / 2 mod q. An odd a is first made even by adding q. */
static inline coefficient field_halve(coefficient a) {
    HLS_INLINE
    return (a + (Q & (0 - (a & 1)))) >> 1;
}

/* FIPS 204, 2.3: returns 1 if |a mod+- q| >= bound, and otherwise 0. `bound` is in [1, q / 2). */
static inline uint32_t reaches(coefficient a, uint32_t bound) {
    HLS_INLINE
    return is_below(bound - 1, a) & is_below(a, Q - bound + 1);
}

#endif
