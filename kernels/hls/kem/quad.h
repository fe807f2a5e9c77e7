/* A quad is four coefficients in one 64-bit word, 16 bits apart.
 *
 * A polynomial is an array of QUADS quads. So one access to a RAM feeds four lanes of arithmetic,
 * and the array needs no directive to partition it.
 */
#ifndef PQCHA_KEM_QUAD_H
#define PQCHA_KEM_QUAD_H

#include "field.h"

typedef uint64_t quad;

#define QUADS (N / 4)

/* Returns coefficient `index`, which is 0 to 3. */
static inline coefficient lane(quad four, unsigned index) {
    HLS_INLINE
    return (coefficient)(four >> 16 * index & 0xfff);
}

/* Returns coefficients 0 and 1 if `half` is 0, and coefficients 2 and 3 if it is 1. */
static inline uint32_t half_of(quad four, unsigned half) {
    HLS_INLINE
    return (uint32_t)(four >> 32 * half);
}

static inline quad from_halves(uint32_t low, uint32_t high) {
    HLS_INLINE
    return (quad)high << 32 | low;
}

/* Returns the quad that has `value` as coefficient `index`, and zero as the other three. */
static inline quad in_lane(coefficient value, unsigned index) {
    HLS_INLINE
    return (quad)value << 16 * index;
}

#endif
