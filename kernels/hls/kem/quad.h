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

/* The quad with `value` as coefficient `index`, and zeros beside it. */
static inline quad in_lane(coefficient value, unsigned index) {
    HLS_INLINE
    return (quad)value << 16 * index;
}

/* Field `index` of several that lie close together. */
static inline uint32_t field_of(uint64_t fields, unsigned index, unsigned width) {
    HLS_INLINE
    return (uint32_t)(fields >> width * index) & ((UINT32_C(1) << width) - 1);
}

#endif
