/* Two coefficients in one word, 32 bits apart. A polynomial is PAIRS of them, so one access to a
 * RAM serves two lanes of arithmetic, with no directive to partition it.
 */
#ifndef PQCHA_DSA_PAIR_H
#define PQCHA_DSA_PAIR_H

#include "field.h"

typedef uint64_t pair;

#define PAIRS (N / 2)

/* Coefficient 0 or 1. */
static inline coefficient lane(pair two, unsigned index) {
    HLS_INLINE
    return (coefficient)(two >> 32 * index) & COEFFICIENT_MASK;
}

/* The pair with `value` as coefficient `index`, and zero beside it. */
static inline pair in_lane(coefficient value, unsigned index) {
    HLS_INLINE
    return (pair)value << 32 * index;
}

/* Sets coefficient i of f alone. */
static inline void set_coefficient(pair f[PAIRS], unsigned i, coefficient value) {
    HLS_INLINE
    const unsigned at = i & 1;
    f[i >> 1] = in_lane(lane(f[i >> 1], at ^ 1), at ^ 1) | in_lane(value, at);
}

#endif
