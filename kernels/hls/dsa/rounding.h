/* Splits a coefficient into its high and low bits (FIPS 204, 7.4). A low part is held as a
 * coefficient too, so a negative one has q added to it.
 */
#ifndef PQCHA_DSA_ROUNDING_H
#define PQCHA_DSA_ROUNDING_H

#include "field.h"

/* HighBits divides by 2 gamma2, which is 93 * 2^11 or 1023 * 2^9. It shifts out the power of two,
 * and multiplies by the reciprocal of the odd part. */
#define STEP_SHIFT      (HIGH_VALUES == 44 ? 11 : 9)
#define STEP_ODD_PART   (2 * GAMMA2 >> STEP_SHIFT)
#define STEP_RECIPROCAL ((1 << 25) / STEP_ODD_PART + 1)

/* FIPS 204, Algorithm 35: the high part of Power2Round, in [0, 2^10). */
static inline uint32_t power2round_high(coefficient r) {
    HLS_INLINE
    return (r + (1 << (DROPPED_BITS - 1)) - 1) >> DROPPED_BITS;
}

/* FIPS 204, Algorithm 37: HighBits, in [0, HIGH_VALUES). Multiplying by the reciprocal gives the
 * exact quotient, because `steps` times STEP_ODD_PART is below 2^25. A quotient of HIGH_VALUES
 * wraps to zero. */
static inline uint32_t high_bits(coefficient r) {
    HLS_INLINE
    const uint32_t steps = (r + GAMMA2 - 1) >> STEP_SHIFT;
    const uint32_t high = steps * STEP_RECIPROCAL >> 25;
    return high & (0 - is_below(high, HIGH_VALUES));
}

/* FIPS 204, Algorithm 38: LowBits, in [-gamma2, gamma2], given high = HighBits(r). Where the high
 * part has wrapped this gives r - q, which is the standard's r0 - 1. */
static inline coefficient low_bits(coefficient r, uint32_t high) {
    HLS_INLINE
    return field_subtract(r, high * (2 * GAMMA2));
}

/* FIPS 204, Algorithm 40: UseHint. Only verification calls it, so it may branch. */
static inline uint32_t use_hint(uint32_t hint, coefficient r) {
    HLS_INLINE
    const uint32_t high = high_bits(r);
    const coefficient low = low_bits(r, high);
    if (hint == 0) {
        return high;
    }
    if (low != 0 && low <= GAMMA2) {
        return high == HIGH_VALUES - 1 ? 0 : high + 1;
    }
    return high == 0 ? HIGH_VALUES - 1 : high - 1;
}

#endif
