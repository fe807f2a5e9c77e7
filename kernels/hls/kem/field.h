/* Arithmetic modulo q = 3329.
 *
 * Every coefficient is kept in [0, q), so memories and multipliers are 12 bits wide and no result
 * needs a final reduction. There is no division and no branch, because they would cost area and
 * leak time.
 */
#ifndef PQCHA_KEM_FIELD_H
#define PQCHA_KEM_FIELD_H

#include <stdint.h>

#include "../directives.h"
#include "params.h"

typedef uint16_t coefficient;

/* Returns x mod q, for x in [0, 2q). The mask tells an HLS compiler how wide the result is. */
static inline coefficient reduce_once(uint32_t x) {
    HLS_INLINE
    const uint32_t less = x - Q;
    return (coefficient)((less + (Q & (0 - (less >> 31)))) & 0xfff);
}

/* Returns Barrett's estimate of floor(x / q), for x in [0, 2q^2]. The estimate is exact or one too
 * small: 5039 is below 2^24 / q by less than 0.72, so x * 5039 / 2^24 is below x / q by less than
 * 0.96. */
static inline uint32_t estimate_quotient(uint32_t x) {
    HLS_INLINE
    return (uint32_t)((uint64_t)x * 5039 >> 24);
}

/* Returns x mod q, for x in [0, 2q^2]. */
static inline coefficient reduce(uint32_t x) {
    HLS_INLINE
    return reduce_once((x - estimate_quotient(x) * Q) & 0x1fff);
}

/* Returns the product without reducing it. It is at most (q - 1)^2. */
static inline uint32_t wide_product(coefficient a, coefficient b) {
    HLS_INLINE
    return (uint32_t)(a & 0xfff) * (uint32_t)(b & 0xfff);
}

static inline coefficient field_add(coefficient a, coefficient b) {
    HLS_INLINE
    return reduce_once((uint32_t)a + b);
}

static inline coefficient field_subtract(coefficient a, coefficient b) {
    HLS_INLINE
    return reduce_once((uint32_t)a + Q - b);
}

static inline coefficient field_multiply(coefficient a, coefficient b) {
    HLS_INLINE
    return reduce(wide_product(a, b));
}

/* Returns a / 2 mod q. An odd a is first made even by adding q. */
static inline coefficient field_halve(coefficient a) {
    HLS_INLINE
    return (coefficient)((a + (Q & (0 - (a & 1u)))) >> 1);
}

/* FIPS 203, 4.2.1: Compress_d, for d in [1, 11]. */
static inline uint32_t compress(coefficient x, unsigned d) {
    HLS_INLINE
    const uint32_t scaled = ((uint32_t)x << d) + (Q - 1) / 2;
    const uint32_t estimate = estimate_quotient(scaled);
    const uint32_t shortfall = (Q - 1 - (scaled - estimate * Q)) >> 31;
    return (estimate + shortfall) & ((UINT32_C(1) << d) - 1);
}

/* FIPS 203, 4.2.1: Decompress_d, for d in [1, 11] and y below 2^d. */
static inline coefficient decompress(uint32_t y, unsigned d) {
    HLS_INLINE
    return (coefficient)((y * Q + (UINT32_C(1) << (d - 1))) >> d);
}

#endif
