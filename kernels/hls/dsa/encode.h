/* Polynomials and hints to words or bytes, and back (FIPS 204, 7.1), a coefficient a cycle. */
#ifndef PQCHA_DSA_ENCODE_H
#define PQCHA_DSA_ENCODE_H

#include <stdbool.h>

#include "../bits.h"
#include "field.h"

/* A row of hints is held as one bit for each coefficient. */
#define HINT_ROW_WORDS POLY_WORDS(1)

/* FIPS 204, Algorithm 17: BitPack. Each coefficient is in (top - 2^width, top]. */
static inline void encode_signed(const coefficient f[N], uint32_t top, unsigned width,
                                 uint64_t words[]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        put_bits(&box, words, field_subtract(top, f[i]), width);
    }
}

/* FIPS 204, Algorithm 19: BitUnpack. Each coefficient is in (top - 2^width, top]. */
static inline void decode_signed(const uint64_t words[], uint32_t top, unsigned width,
                                 coefficient f[N]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        f[i] = field_subtract(top, take_bits(&box, words, width));
    }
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

/* FIPS 204, Algorithm 21: HintBitUnpack. False unless this is the one encoding of its hints: the
 * rows end in order and within omega, a row's places ascend, and the unused bytes are zero. */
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
