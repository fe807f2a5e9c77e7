/* A pair is two coefficients in one 64-bit word, 32 bits apart.
 *
 * A polynomial is an array of PAIRS pairs. So one access to a RAM feeds two lanes of arithmetic,
 * and the array needs no directive to partition it.
 */
#ifndef PQCHA_DSA_PAIR_H
#define PQCHA_DSA_PAIR_H

#include "../wipe.h"
#include "field.h"

typedef uint64_t pair;

#define PAIRS (N / 2)

/* Returns coefficient `index`, which is 0 or 1. */
static inline coefficient lane(pair two, unsigned index) {
    HLS_INLINE
    return (coefficient)(two >> 32 * index) & COEFFICIENT_MASK;
}

/* Returns the pair that has `value` as coefficient `index`, and zero as the other one. */
static inline pair in_lane(coefficient value, unsigned index) {
    HLS_INLINE
    return (pair)value << 32 * index;
}

/* Sets coefficient i of f, and keeps the other coefficient of its pair. */
static inline void set_coefficient(pair f[PAIRS], unsigned i, coefficient value) {
    HLS_INLINE
    const unsigned at = i & 1;
    f[i >> 1] = in_lane(lane(f[i >> 1], at ^ 1), at ^ 1) | in_lane(value, at);
}

/* Wipes a vector of `count` polynomials. */
static inline void wipe_vector(pair vector[][PAIRS], unsigned count) {
    HLS_INLINE
    for (unsigned i = 0; i < count; i++) {
        HLS_TRIPS(4, 15)
        wipe_words(vector[i], PAIRS);
    }
}

#endif
