/* Encodes polynomials as words and decodes them (FIPS 203, 4.2.1), four coefficients at a time. */
#ifndef PQCHA_KEM_ENCODE_H
#define PQCHA_KEM_ENCODE_H

#include <stdbool.h>

#include "../bits.h"
#include "ring.h"

/* FIPS 203, Algorithm 5: ByteEncode_12. */
static inline void encode_exact(const quad f[QUADS], uint64_t words[]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < QUADS; i++) {
        HLS_PIPELINE
        uint64_t fields = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 4; at++) {
            HLS_UNROLL_BODY
            fields |= (uint64_t)lane(f[i], at) << 12 * at;
        }
        put_bits(&box, words, fields, 4 * 12);
    }
}

/* Writes ByteEncode_d(Compress_d(f)) to `words`, for d in [1, 11]. */
static inline void encode_compressed(const quad f[QUADS], unsigned d, uint64_t words[]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < QUADS; i++) {
        HLS_PIPELINE
        uint64_t fields = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 4; at++) {
            HLS_UNROLL_BODY
            fields |= (uint64_t)compress(lane(f[i], at), d) << d * at;
        }
        put_bits(&box, words, fields, 4 * d);
    }
}

/* How decode_compressed combines the polynomial g, which it decodes, with f. */
typedef enum { F_IS_G, F_PLUS_G, G_MINUS_F } combination;

/* Computes g = Decompress_d(ByteDecode_d(words)), for d in [1, 11]. It then replaces f by g, f + g
 * or g - f, as `result` says. */
static inline void decode_compressed(const uint64_t words[], unsigned d, quad f[QUADS],
                                     combination result) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < QUADS; i++) {
        HLS_PIPELINE
        const quad old = f[i];
        const uint64_t fields = take_bits(&box, words, 4 * d);
        quad four = 0;
        HLS_UNROLL
        for (unsigned at = 0; at < 4; at++) {
            HLS_UNROLL_BODY
            four |= in_lane(decompress(field_of(fields, at, d), d), at);
        }
        f[i] = result == G_MINUS_F ? subtract_quads(four, old)
                                   : add_quads(four, result == F_PLUS_G ? old : 0);
    }
}

/* FIPS 203, 7.2: the modulus check. The standard decodes the key and encodes it again. That leaves
 * the key unchanged exactly if every 12-bit field is below q, which is what this tests. */
static inline bool passes_modulus_check(const uint64_t public_key[PK_WORDS]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    bool reduced = true;
    for (unsigned i = 0; i < KEM_K * QUADS; i++) {
        HLS_PIPELINE
        const uint64_t fields = take_bits(&box, public_key, 4 * 12);
        HLS_UNROLL
        for (unsigned at = 0; at < 4; at++) {
            HLS_UNROLL_BODY
            reduced &= field_of(fields, at, 12) < Q;
        }
    }
    return reduced;
}

#endif
