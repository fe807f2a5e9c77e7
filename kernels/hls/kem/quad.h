/* Four coefficients in one word, 16 bits apart. A polynomial is QUADS of them, so one access to a
 * RAM serves four lanes of arithmetic, with no directive to partition it.
 */
#ifndef PQCHA_KEM_QUAD_H
#define PQCHA_KEM_QUAD_H

#include "field.h"

typedef uint64_t quad;

#define QUADS (N / 4)

/* Coefficient 0 to 3. */
static inline coefficient lane(quad four, unsigned index) {
    HLS_INLINE
    return (coefficient)(four >> 16 * index & 0xfff);
}

/* Coefficients 0 and 1, or 2 and 3. */
static inline uint32_t half_of(quad four, unsigned half) {
    HLS_INLINE
    return (uint32_t)(four >> 32 * half);
}

static inline quad from_halves(uint32_t low, uint32_t high) {
    HLS_INLINE
    return (quad)high << 32 | low;
}

/* The quad with `value` as coefficient `index`, and zeros beside it. */
static inline quad in_lane(coefficient value, unsigned index) {
    HLS_INLINE
    return (quad)value << 16 * index;
}

#endif
