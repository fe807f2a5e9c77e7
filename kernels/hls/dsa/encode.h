/* Encodes and decodes polynomials and hints (FIPS 204, 7.1). Polynomials move two coefficients at a
 * time.
 */
#ifndef PQCHA_DSA_ENCODE_H
#define PQCHA_DSA_ENCODE_H

#include <stdbool.h>

#include "../bits.h"
#include "pair.h"

/* A row of hints is held as one bit for each coefficient. */
#define HINT_ROW_WORDS POLY_WORDS(1)

/* A caller that ignores the check of the norm passes this as `bound`. */
#define ANY_NORM ((Q - 1) / 2)

/* FIPS 204, Algorithm 17: BitPack, of coefficients in (top - 2^width, top]. Returns whether the
 * infinity norm of f is below `bound`. It does not stop early at a coefficient that is too large.
 */
static inline bool encode_signed(const pair f[PAIRS], uint32_t top, unsigned width, uint32_t bound,
                                 uint64_t words[]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    uint32_t reached = 0;
    for (unsigned i = 0; i < PAIRS; i++) {
        HLS_PIPELINE
        uint64_t fields = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 2; at++) {
            HLS_UNROLL_BODY
            const coefficient value = lane(f[i], at);
            reached |= reaches(value, bound);
            fields |= (uint64_t)field_of(field_subtract(top, value), 0, width) << width * at;
        }
        put_bits(&box, words, fields, 2 * width);
    }
    return reached == 0;
}

/* FIPS 204, Algorithm 19: BitUnpack. Returns whether the infinity norm of f is below `bound`. */
static inline bool decode_signed(const uint64_t words[], uint32_t top, unsigned width,
                                 uint32_t bound, pair f[PAIRS]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    uint32_t reached = 0;
    for (unsigned i = 0; i < PAIRS; i++) {
        HLS_PIPELINE
        const uint64_t fields = take_bits(&box, words, 2 * width);
        pair two = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 2; at++) {
            HLS_UNROLL_BODY
            const coefficient value = field_subtract(top, field_of(fields, at, width));
            reached |= reaches(value, bound);
            two |= in_lane(value, at);
        }
        f[i] = two;
    }
    return reached == 0;
}

/* FIPS 204, Algorithm 20: HintBitPack, of at most omega hints. It runs only on an accepted
 * signature, whose hints are public. */
static inline void encode_hints(uint64_t hints[ROWS][HINT_ROW_WORDS], uint8_t bytes[HINT_BYTES]) {
    HLS_MODULE
    for (unsigned i = 0; i < OMEGA; i++) {
        HLS_PIPELINE
        bytes[i] = 0;
    }
    unsigned count = 0;
    for (unsigned row = 0; row < ROWS; row++) {
        for (unsigned i = 0; i < N; i++) {
            HLS_PIPELINE
            if (hints[row][i >> 6] >> (i & 63) & 1) {
                bytes[count++] = (uint8_t)i;
            }
        }
        bytes[OMEGA + row] = (uint8_t)count;
    }
}

/* FIPS 204, Algorithm 21: HintBitUnpack. Returns false unless `bytes` is the only valid encoding of
 * its hints: the rows' ends must be in order and at most omega, the positions in a row must ascend,
 * and the unused bytes must be zero. */
static inline bool decode_hints(const uint8_t bytes[HINT_BYTES],
                                uint64_t hints[ROWS][HINT_ROW_WORDS]) {
    HLS_MODULE
    bool well_formed = true;
    unsigned start = 0;
    for (unsigned row = 0; row < ROWS; row++) {
        const unsigned end = bytes[OMEGA + row];
        if (end < start || end > OMEGA) {
            return false;
        }
        for (unsigned i = 0; i < HINT_ROW_WORDS; i++) {
            HLS_PIPELINE
            hints[row][i] = 0;
        }
        unsigned least = 0;
        for (unsigned i = start; i < end; i++) {
            HLS_TRIPS(0, 80)
            const unsigned place = bytes[i];
            well_formed &= place >= least;
            least = place + 1;
            hints[row][place >> 6] |= UINT64_C(1) << (place & 63);
        }
        start = end;
    }
    for (unsigned i = 0; i < OMEGA; i++) {
        HLS_PIPELINE
        well_formed &= i < start || bytes[i] == 0;
    }
    return well_formed;
}

#endif
