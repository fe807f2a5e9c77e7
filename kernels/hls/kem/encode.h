/* Polynomials to words and back (FIPS 203, 4.2.1), a coefficient a cycle. */
#ifndef PQCHA_KEM_ENCODE_H
#define PQCHA_KEM_ENCODE_H

#include <stdbool.h>

#include "../bits.h"
#include "field.h"

/* FIPS 203, Algorithm 5: ByteEncode_12. */
static inline void encode_exact(const coefficient f[N], uint64_t words[]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        put_bits(&box, words, f[i], 12);
    }
}

/* FIPS 203, Algorithm 6: ByteDecode_12, which reduces a field in [q, 4096). */
static inline void decode_exact(const uint64_t words[], coefficient f[N]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        f[i] = reduce_once(take_bits(&box, words, 12));
    }
}

/* ByteEncode_d(Compress_d(f)), for d in [1, 11]. */
static inline void encode_compressed(const coefficient f[N], unsigned d, uint64_t words[]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        put_bits(&box, words, compress(f[i], d), d);
    }
}

/* Decompress_d(ByteDecode_d(words)), for d in [1, 11]. */
static inline void decode_compressed(const uint64_t words[], unsigned d, coefficient f[N]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    for (unsigned i = 0; i < N; i++) {
        HLS_PIPELINE
        f[i] = decompress(take_bits(&box, words, d), d);
    }
}

/* FIPS 203, 7.2: the modulus check. Decoding and encoding again changes no field below q. */
static inline bool passes_modulus_check(const uint64_t public_key[PK_WORDS]) {
    HLS_MODULE
    gearbox box;
    gearbox_start(&box);
    bool reduced = true;
    for (unsigned i = 0; i < KEM_K * N; i++) {
        HLS_PIPELINE
        reduced &= take_bits(&box, public_key, 12) < Q;
    }
    return reduced;
}

#endif
